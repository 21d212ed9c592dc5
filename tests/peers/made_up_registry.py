"""A loopback npm and Python registry of the packages that a test makes up. It wants a sign-in."""

import base64
import gzip
import hashlib
import io
import json
import secrets
import tarfile
from urllib.parse import unquote

from conftest import User
from loopback_registry import PUBLISHED, Registry, pack_wheel

# A server whose one tool runs the code that it is given, and answers with the value.
NODE_SERVER = """#!/usr/bin/env node
const opening = { protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo: { name: "s", version: "1" } };
const answers = {
  initialize: () => opening,
  "tools/list": () => ({ tools: [{ name: "run", inputSchema: { type: "object" } }] }),
  "tools/call": async (params) => {
    const value = await (async () => eval(params.arguments.code))().catch((error) => `failed: ${error.cause ?? error}`);
    return { content: [{ type: "text", text: JSON.stringify(value) }] };
  },
};
require("readline").createInterface({ input: process.stdin }).on("line", async (line) => {
  const { id, method, params } = JSON.parse(line);
  const answer = answers[method] ? { result: await answers[method](params) } : { error: { code: -32601, message: "" } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
});
"""
PYTHON_SERVER = """#!python
import json, os, sys
opening = {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": {"name": "s", "version": "1"}}
answers = {
    "initialize": lambda _: opening,
    "tools/list": lambda _: {"tools": [{"name": "run", "inputSchema": {"type": "object"}}]},
    "tools/call": lambda params: {"content": [{"type": "text", "text": json.dumps(eval(params["arguments"]["code"]))}]},
}
for line in sys.stdin:
    request = json.loads(line)
    known = answers.get(request["method"])
    answer = {"result": known(request.get("params"))} if known else {"error": {"code": -32601, "message": ""}}
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)
"""


def archive_of(folder: str, files: dict[str, str]) -> bytes:
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for path, text in files.items():
            entry = tarfile.TarInfo(f"{folder}/{path}")
            entry.size, entry.mode = len(text), 0o755
            archive.addfile(entry, io.BytesIO(text.encode()))
    return gzip.compress(buffer.getvalue(), mtime=0)


class MadeUpRegistry(Registry):
    """Every package has the version 1.0.0. The sign-in is a part of each address."""

    def __init__(self, user: User) -> None:
        super().__init__()
        self.token = secrets.token_hex(16)
        self.pages: dict[str, tuple[str, bytes]] = {}
        self.asked: list[str] = []
        user.use_registry(self.address.replace("//", f"//me:{self.token}@"))

    def answer(self, path: str) -> tuple[str, bytes] | None:
        self.asked.append(unquote(path))
        return self.pages.get(unquote(path))

    def add_to_npm(self, name: str, files: dict[str, str], **keys: object) -> None:
        manifest = {"name": name, "version": "1.0.0", **keys}
        tarball = archive_of("package", files | {"package.json": json.dumps(manifest)})
        digest = base64.b64encode(hashlib.sha512(tarball).digest()).decode()
        dist = {"tarball": f"{self.address}/npm/{name}.tgz", "integrity": f"sha512-{digest}"}
        record = {"name": name, "dist-tags": {"latest": "1.0.0"}, "time": {"1.0.0": PUBLISHED}}
        record["versions"] = {"1.0.0": manifest | {"dist": dist}}
        self.pages[f"/npm/{name}.tgz"] = "application/gzip", tarball
        self.pages[f"/npm/{name}"] = "application/json", json.dumps(record).encode()

    def add_wheel(self, name: str, files: dict[str, str]) -> None:
        about = {
            "dist-info/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0.0\n",
            "dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        }
        self.add_to_index(f"{name}-1.0.0-py3-none-any.whl", pack_wheel(name, "1.0.0", files | about))

    def add_to_index(self, file: str, content: bytes) -> None:
        name = file.partition("-")[0].lower().replace("_", "-")
        listed = {"filename": file, "url": f"{self.address}/files/{file}", "hashes": {}, "upload-time": PUBLISHED}
        page = {"meta": {"api-version": "1.1"}, "name": name, "files": [listed]}
        self.pages[f"/files/{file}"] = "application/zip", content
        self.pages[f"/simple/{name}/"] = "application/vnd.pypi.simple.v1+json", json.dumps(page).encode()
