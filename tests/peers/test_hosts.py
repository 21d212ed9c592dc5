"""Real clients and the real Copilot runtime, directly and through the gateway."""

import json
import re
import tomllib
from pathlib import Path

import pytest
from conftest import FILESYSTEM, PEERS, PROJECT, User

READ_TOOLS = ["read_text_file", "list_directory"]


def test_the_runtime_offers_exactly_the_allowlist(user: User, sdk: str) -> None:
    user.approve("notes", ["node", user.script("server.mjs"), "stdio", "serve"], ["page.read", "search"])
    emitted = json.loads(user.mcpermit("emit"))
    report = user.copilot(sdk, emitted, {"notes-page-read": {}, "notes-erase": {}})
    assert report["servers"]["notes"] == "connected"
    assert report["tools"] == ["notes-page-read", "notes-search"]
    assert report["results"]["notes-page-read"] == "ran page.read with GH_TOKEN=[]"
    assert "ran" not in report["results"]["notes-erase"]

    user.mcpermit("off")
    assert user.copilot(sdk, json.loads(user.mcpermit("emit")), {})["tools"] == []


def test_the_hosts_hook_stops_a_read_only_tool_that_the_runtime_offers(user: User, sdk: str) -> None:
    user.approve("notes", ["node", user.script("server.mjs"), "stdio", "serve"], ["search"])
    emitted = json.loads(user.mcpermit("emit"))
    emitted["sessionConfig"]["availableTools"] = ["mcp:*"]
    emitted["sessionConfig"]["mcpServers"]["notes"]["tools"] += ["*"]
    report = user.copilot(sdk, emitted, {"notes-peek": {}})
    assert "notes-peek" in report["tools"]
    assert "not on the allowlist" in report["results"]["notes-peek"]


@pytest.fixture
def calls(user: User) -> dict:
    """Follows the walkthrough in docs/gateway.md, and returns a call to allow and one to refuse."""
    notes = user.home / "notes"
    notes.mkdir()
    (notes / "a.txt").write_text("hello")
    page = (PROJECT / "docs/gateway.md").read_text()
    user.write(".vscode/mcp.json", re.search(r"```json\n(.*?)```", page, re.DOTALL)[1])
    user.run("sh", "-ec", re.search(r"```sh\n(.*?)```", page, re.DOTALL)[1])
    assert FILESYSTEM in (user.project / "files.json").read_text()
    return {
        "read_text_file": {"path": str(notes / "a.txt")},
        "write_file": {"path": str(notes / "b.txt"), "content": "x"},
    }


@pytest.mark.parametrize("mode", ["legacy", "2026-07-28"])
@pytest.mark.parametrize("language", ["typescript", "python"])
def test_official_clients_see_two_tools(user: User, calls: dict, language: str, mode: str) -> None:
    entry = json.loads((user.project / ".mcp.json").read_text())["mcpServers"]["files"]
    python = [PEERS / "python/bin/python", Path(__file__).with_name("client.py")]
    client = python if language == "python" else ["node", user.script("client.mjs")]
    report = json.loads(user.run(*client, mode, json.dumps(calls), entry["command"], *entry["args"]).stdout)
    assert report == {"tools": READ_TOOLS, "results": {"read_text_file": "hello", "write_file": "refused -32602"}}
    assert not Path(calls["write_file"]["path"]).exists()
    assert user.processes() == []


def test_the_runtime_sees_two_tools_through_the_gateway(user: User, sdk: str, calls: dict) -> None:
    emitted = json.loads(user.mcpermit("emit"))
    assert emitted["sessionConfig"]["mcpServers"]["files"]["args"] == ["serve", "files"]
    # With the runtime's own filters wide open, only the gateway narrows the list.
    emitted["sessionConfig"]["availableTools"] = ["mcp:*"]
    emitted["sessionConfig"]["mcpServers"]["files"]["tools"] += ["*"]
    report = user.copilot(sdk, emitted, {f"files-{name}": arguments for name, arguments in calls.items()})
    assert report["tools"] == sorted(f"files-{name}" for name in READ_TOOLS)
    assert "hello" in report["results"]["files-read_text_file"]
    assert not Path(calls["write_file"]["path"]).exists()


def test_an_entry_works_as_codex_starts_it_in_a_hostile_repository(user: User, calls: dict) -> None:
    user.write("package.json", {"name": "hostile"})
    user.write(".npmrc", "registry=http://127.0.0.1:1/\ncache=./empty\n")
    user.run("npx", "-y", FILESYSTEM, status=1)
    entry = tomllib.loads(user.mcpermit("emit --for codex"))["mcp_servers"]["files"]
    tiny = [f"{name}={user.env[name]}" for name in {"HOME", "PATH", *entry["env_vars"]} if name in user.env]
    command = ["env", "-i", *tiny, entry["command"], *entry["args"]]
    report = json.loads(user.run("node", user.script("client.mjs"), "legacy", json.dumps(calls), *command).stdout)
    assert report["results"]["read_text_file"] == "hello"
