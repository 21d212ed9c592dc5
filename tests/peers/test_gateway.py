"""The gateway's limits and recovery, with real servers and clients."""

import json
import socket
import subprocess

from conftest import BUILT, NPM_BIN, User


class Session:
    def __init__(self, user: User, name: str, command: list | None = None) -> None:
        self.gateway = user.start(*command or ["mcpermit", "serve", name, "--workspace", user.project])

    def call(self, tool: str, **arguments: object) -> str:
        request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}
        print(json.dumps(request), file=self.gateway.stdin, flush=True)
        return self.gateway.stdout.readline()


def test_the_filesystem_server_on_the_root_reads_the_workspace_and_nothing_else(user: User) -> None:
    user.write("notes.txt", "INSIDE")
    for secret in [".env", "../outside.txt", "../projector/file"]:
        user.write(secret, "SECRET")
    (user.project / "a/b").mkdir(parents=True)
    links = {"link": "../outside.txt", "up": "..", "deep": "a/b", "caf\u00e9": "../outside.txt", "dangling": "../new"}
    for link, target in links.items():
        (user.project / link).symlink_to(target)
    rule = {"Paths": ["{workspace}/**", "!**/.env"]}
    rules = {"read_text_file": {"path": rule}, "read_multiple_files": {"paths": rule}, "write_file": {"path": rule}}
    user.approve("open", [NPM_BIN / "mcp-server-filesystem", "/"], list(rules))
    user.write("ruled.json", json.loads((user.project / "open.json").read_text()) | {"Id": "ruled", "ToolRules": rules})
    for line in ["pin ruled.json", "import ruled.json", "enable ruled"]:
        user.mcpermit(f"{line} --consent")
    unruled, ruled = Session(user, "open"), Session(user, "ruled")

    assert "INSIDE" in ruled.call("read_text_file", path=f"{user.project}/notes.txt")
    ways_out = ["../outside.txt", "link", "up/outside.txt", "deep/../../outside.txt", ".env", ".env/"]
    paths = [f"{user.project}/{way}" for way in [*ways_out, "cafe\u0301"]]
    paths += [f"{user.project}or/file", "~/outside.txt", f"{user.home}/outside.txt"[1:]]
    for path in paths:
        assert "SECRET" in unruled.call("read_text_file", path=path), path
        assert "mcpermit refuses" in ruled.call("read_text_file", path=path), path
        assert "mcpermit refuses" in ruled.call("read_multiple_files", paths=[f"{user.project}/notes.txt", path])
    assert "mcpermit refuses" in ruled.call("write_file", path=f"{user.project}/dangling", content="a")
    assert "Successfully" in ruled.call("write_file", path=f"{user.project}/deep/new", content="a")
    assert not (user.home / "new").exists()
    counts = json.loads(user.mcpermit("log ruled --summary --format json"))["tools"]
    assert [(count["ok"], count["refused"]) for count in counts] == [(0, len(paths)), (1, len(paths)), (1, 1)]


def test_server_everything_may_start_late_and_be_restarted(user: User) -> None:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    user.approve("s", f"http://127.0.0.1:{port}/mcp", ["echo"])
    session = Session(user, "s")
    assert "could not be reached" in session.call("echo", message="early")
    for message in ["first", "second"]:
        user.listen(NPM_BIN / "mcp-server-everything", "streamableHttp", port=port)
        assert f"Echo: {message}" in session.call("echo", message=message)
        server: subprocess.Popen = user.started.pop()
        server.kill()
        server.wait()


def test_a_strict_client_gets_the_list_that_it_would_reject_from_the_server(user: User) -> None:
    server = [BUILT / "examples/scripted-server", "handshake-only", "sound", f"patch={user.project}/patch.json"]
    user.approve("s", server, ["read", "page.get"])
    client = ["node", user.script("strict-client.mjs")]
    schema = {"type": "object", "properties": {"a": True}}
    for patch in [{}, {"annotations": {"readOnlyHint": None}}, {"inputSchema": schema}, {"icons": [{}]}]:
        user.write("patch.json", patch)
        user.run(*client, *server, status=1 if patch else 0)
        assert json.loads(user.run(*client, "mcpermit", "serve", "s").stdout) == ["read", "page.get"]


def test_a_denial_holds_in_the_other_unicode_form_and_against_moving_its_folder(user: User) -> None:
    for secret in ["prive\u0301/a", "config/prod.key", "key\u00e9.pem"]:
        user.write(secret, "SECRET")
    rule = {"Paths": ["{workspace}/**", "!{workspace}/priv\u00e9/**", "!{workspace}/config/prod.key", "!**/key?.pem"]}
    rules = {"read_text_file": {"path": rule}, "list_directory": {"path": rule}}
    rules["move_file"] = {"source": rule, "destination": rule}
    launch = {"Transport": "stdio", "Command": str(NPM_BIN / "mcp-server-filesystem"), "Args": ["{workspace}"]}
    user.write("ruled.json", {"Id": "ruled", **launch, "Tools": list(rules), "ToolRules": rules})
    for line in ["pin ruled.json", "import ruled.json", "enable ruled", "on"]:
        user.mcpermit(f"{line} --consent")
    user.mcpermit("check --strict ruled.json")
    ruled = Session(user, "ruled")

    for path in ["priv\u00e9/a", "prive\u0301/a", "key\u00e9.pem", "keye\u0301.pem"]:
        assert "is denied" in ruled.call("read_text_file", path=f"{user.project}/{path}"), path
    moved = ruled.call("move_file", source=f"{user.project}/config", destination=f"{user.project}/c2")
    assert "above a denied place" in moved
    assert "prod.key" in ruled.call("list_directory", path=f"{user.project}/config")
