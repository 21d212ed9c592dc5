"""The smallest MCP server, with one tool. As a program it records, under its own name, what the host gave it."""

import json
import os
import sys
import time

FOUND = "The probe found it."
RESULTS = {
    "ping": {},
    "tools/list": {"tools": [{"name": "search", "description": "Search.", "inputSchema": {"type": "object"}}]},
    "tools/call": {"content": [{"type": "text", "text": FOUND}]},
}


def answer(request: dict) -> dict:
    reply = {"jsonrpc": "2.0", "id": request["id"]}
    if request["method"] == "initialize":
        about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "probe", "version": "1.0.0"}}
        return reply | {"result": {"protocolVersion": request["params"]["protocolVersion"], **about}}
    if request["method"] in RESULTS:
        return reply | {"result": RESULTS[request["method"]]}
    return reply | {"error": {"code": -32601, "message": "Method not found"}}


def main() -> None:
    for line in sys.stdin:
        request = json.loads(line)
        if request.get("method") == "initialize":
            with open(f"{sys.argv[0]}.seen", "w") as marker:
                json.dump([*sys.argv[1:], os.environ.get("VALUE", "")], marker)
        if "id" in request and "method" in request:
            time.sleep(0.1)  # A timeout of a few milliseconds then always runs out.
            print(json.dumps(answer(request)), flush=True)


if __name__ == "__main__":
    main()
