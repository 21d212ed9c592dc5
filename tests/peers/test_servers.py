"""The probe against real servers, and under the official conformance suite."""

import json
import re

import pytest
from conftest import NPM_BIN, PEERS, PROJECT, User

HANDSHAKE, MODERN = "2025-11-25", "2026-07-28"
TIME_TOOLS = ["get_current_time", "convert_time"]


def test_the_readme(user: User, sdk: str) -> None:
    """Its `cargo` lines are what `.ci/run` and `tests/package` run."""
    for fixture in ["fixtures/team-notes.json", "fixtures/settings/schema-1.json"]:
        user.write(fixture, (PROJECT / fixture).read_text())
    script = "".join(re.findall(r"```sh\n(.*?)```", (PROJECT / "README.md").read_text(), re.DOTALL))
    output = user.run("sh", "-ec", re.sub(r"(?m)^cargo .*", "mcpermit check --strict", script)).stdout
    assert "1 of 1 server passed" in output
    assert "mcp:team-notes-read_graph" in output
    report = user.copilot(sdk, json.loads(user.mcpermit("emit")), {"team-notes-read_graph": {}})
    assert "entities" in report["results"]["team-notes-read_graph"]


def test_real_servers_pass_and_a_tool_that_is_not_there_fails(user: User) -> None:
    everything = NPM_BIN / "mcp-server-everything"
    time = ["--local-timezone", "UTC"]
    servers = {
        "everything": ([everything], ["echo", "get-sum"], HANDSHAKE),
        "everything-http": (user.listen(everything, "streamableHttp"), ["echo", "get-sum"], HANDSHAKE),
        "files": ([NPM_BIN / "mcp-server-filesystem", "{home}"], ["read_text_file", "list_directory"], HANDSHAKE),
        "time": ([PEERS / "python/bin/mcp-server-time", *time], TIME_TOOLS, MODERN),
        "time-0-6-2": ([PEERS / "python-handshake/bin/mcp-server-time", *time], TIME_TOOLS, "2025-03-26"),
    }
    for name, (launch, tools, version) in servers.items():
        user.approve(name, launch, tools)
        assert f"protocol {version}" in user.mcpermit(f"test {name}")
    user.mcpermit("enable azure --consent")
    assert "6 of 6 servers passed" in user.mcpermit("test")

    user.approve("lacking", [everything], ["echo", "no-such-tool"])
    assert "no-such-tool: missing" in user.mcpermit("test lacking", status=1)
    assert user.processes() == []


@pytest.mark.parametrize("transport", ["stdio", "http"])
def test_a_modern_only_server(user: User, transport: str) -> None:
    launch = ["node", user.script("server.mjs"), transport, "reject"]
    user.approve("notes", launch if transport == "stdio" else user.listen(*launch), ["page.read"])
    assert f"protocol {MODERN}" in user.mcpermit("test")


CHECKS = {"initialize": 1, "request-metadata": 5, "http-standard-headers": 1, "json-schema-ref-no-deref": 1}


@pytest.mark.parametrize("scenario", CHECKS)
def test_conformance(user: User, scenario: str) -> None:
    descriptor = json.dumps({"Id": "suite", "Transport": "http", "Url": "%s"})
    user.write("client", f"printf '{descriptor}' \"$1\" > suite.json && exec mcpermit inspect suite.json --consent")
    done = user.run(NPM_BIN / "conformance", "client", "--command", "sh client", "--scenario", scenario)
    counts = re.search(r"Passed: (\d+)/(\d+), (\d+) failed, (\d+) warnings", done.stdout + done.stderr)
    assert [int(count) for count in counts.groups()] == [CHECKS[scenario], CHECKS[scenario], 0, 0]
