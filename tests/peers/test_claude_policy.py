"""mcpermit admits a server exactly when the real Claude Code loads it under the same managed settings."""

import json
import re
import shutil

import pytest
from conftest import PEERS, User

CLAUDE = PEERS / "npm/node_modules/@anthropic-ai/claude-code-linux-x64/claude"
BASE, FRAGMENT, LATER = "managed-settings.json", "managed-settings.d/a.json", "managed-settings.d/b.json"
LISTED = "managed-mcp.json"
LOCK = {"allowManagedMcpServersOnly": True}

ADDRESSES = """
    https://a.test/mcp https://a.test/mcp/ https://a.test/mcp// https://a.test https://A.TEST./mcp https://a.test../mcp
    https://a.test:443/mcp https://a.test:8443/mcp https://a.test:80/mcp https://%61.test/mcp https://a.test/mcp#f
    https://a.test/mcp?x=1 https://a.test/mcp/?x=1 https://a.test/mcp? https://a.test/mcp?a=/x https://a.test/MCP
    https://a.test/%6dcp https://a.test/x/../mcp https://a.test/mcp/%2e%2e/admin https://a.test/mcp/x https://a.test/q/x/
    https://a.test/q/x/?a=b https://u@a.test/mcp https://a.test@b.test/mcp https://y.a.test/mcp https://y.a.test:8443/mcp
    https://b.test/y.a.test/mcp https://a.test.b.test/mcp https://x.xn--bcher-kva.test/ https://a.test/é
    http://127.0.0.1:1/mcp http://127.1:1/mcp http://[::1]:1/mcp http://localhost/mcp
""".split()  # noqa: SIM905

PATTERNS = """
    https://a.test/mcp https://a.test/mcp/ https://a.test/mcp/* https://a.test/mcp* https://a.test/* https://a.test
    https://a.test/ https://*.a.test/* https://*.a.test:8443 https://*.a.test:443/* https://a.test:443/mcp
    https://a.test:*/mcp https://a.test:8*/mcp https://a.test* *://a.test/mcp *://a.test:443/mcp *://* https://*/mcp *
    https://*.bücher.test/* https://a.test/mcp?x=1 https://a.test/mcp?* https://a.test/mcp#f https://a.test/%6dcp
    https://u@a.test/mcp https://a.test/*/x https://a.test/*x/ https://a.test?x=1 HTTPS://A.test./mcp https://a.test/é
    https://a.test/q/../mcp http://127.1:1/* http://127.0.0.*/* http://[::1]:*/* http://localhost:80
    https://${HOST}/mcp https://a.test/${WORD} https://a.test/${STAR} https://a.test/${DEEP} ${ORIGIN}/mcp
    https://${UNSET:-a.test}/mcp https://a.test/x/${UP}
""".split()  # noqa: SIM905

VARIABLES = {"HOST": "a.test", "WORD": "mcp", "STAR": "*", "DEEP": "mcp/x", "ORIGIN": "https://a.test", "UP": "../mcp"}


def allow(*programs: str) -> dict:
    return {"allowedMcpServers": [{"serverCommand": [program]} for program in programs]}


def deny(*programs: str) -> dict:
    return {"deniedMcpServers": [{"serverCommand": [program]} for program in programs]}


def plugins_only(value: object) -> dict:
    return {"strictPluginOnlyCustomization": value}


def listing(*programs: str) -> dict:
    return {"mcpServers": {program: {"command": program} for program in programs}}


SETTINGS = [
    {BASE: allow("true")},
    {BASE: LOCK, FRAGMENT: allow()},
    {BASE: LOCK | allow("true"), FRAGMENT: allow("false")},
    {BASE: allow("true"), "managed-settings.d/.a.json": allow("false")},
    {
        "managed-settings.d/.a.json": "{",
        "managed-settings.d/a.JSON": allow(),
        "managed-settings.d/d.json/a.json": allow(),
    },
    {BASE: ""},
    {BASE: allow("true"), FRAGMENT: " \n"},
    {BASE: "{"},
    {BASE: "// A comment.\n{}"},
    {BASE: "\ufeff" + json.dumps(deny("true"))},
    {BASE: {"allowedMcpServers": None}},
    {BASE: {"allowedMcpServers": [{"serverCommand": ["true"], "note": "Approved."}]}},
    {BASE: allow("true", "false"), FRAGMENT: deny("false")},
    {BASE: {"allowedMcpServers": [{"serverName": "true"}]}},
    {BASE: {"allowedMcpServers": [{"serverName": "true"}]}, FRAGMENT: allow("false")},
    {BASE: plugins_only(["mcp"])},
    {BASE: plugins_only(True)},
    {BASE: plugins_only(["hooks"])},
    {BASE: plugins_only(True), FRAGMENT: plugins_only(False)},
    {BASE: plugins_only(True), FRAGMENT: plugins_only(["hooks"])},
    {BASE: plugins_only(["mcp"]), FRAGMENT: plugins_only(["hooks"])},
    {LATER: plugins_only(True), FRAGMENT: plugins_only(False)},
    {LISTED: listing()},
    {LISTED: ""},
    {LISTED: listing("true")},
    {LISTED: "// A comment.\n" + json.dumps(listing("true"))},
    {LISTED: listing("true"), BASE: plugins_only(True)},
    {LISTED: listing("true", "false"), BASE: LOCK | allow()},
    {LISTED: listing("true", "false"), BASE: deny("true")},
]


def run_managed(user: User, files: dict, *words: object) -> str:
    """Runs a program with a private /etc that holds only these managed settings."""
    etc = user.home / "etc"
    shutil.rmtree(etc, ignore_errors=True)
    for path, content in files.items():
        user.write(f"{etc}/claude-code/{path}", content)
    script = f'mount --bind {etc} /etc; "$@" || true'
    env = user.env | VARIABLES | {"MCP_TIMEOUT": "200", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
    return user.run("unshare", "--mount", "sh", "-ec", script, "-", *words, env=env).stdout


def loaded_by_claude(user: User, files: dict) -> set[str]:
    return set(re.findall(r"(?m)^([a-z0-9]+): ", run_managed(user, files, CLAUDE, "mcp", "list")))


def admitted_by_mcpermit(user: User, files: dict) -> set[str]:
    profiles = json.loads(run_managed(user, files, "mcpermit", "list", "--format", "json"))["profiles"]
    return {
        profile["id"] for profile in profiles if profile["kind"] == "custom" and profile["readiness"] == "ready-locally"
    }


def give_both(user: User, servers: dict[str, dict]) -> None:
    user.write("../.claude.json", {"mcpServers": servers})
    for name, server in servers.items():
        launch = {"Url": server["url"]} if "url" in server else {"Command": server["command"]}
        user.write(f"approved/{name}.json", {"Id": name, "Transport": server["type"], **launch, "Tools": ["t"]})
    user.mcpermit("import approved --consent")


def test_managed_settings_merge_as_in_claude_code(user: User) -> None:
    give_both(user, {program: {"type": "stdio", "command": program} for program in ["true", "false"]})
    verdicts = [(files, loaded_by_claude(user, files), admitted_by_mcpermit(user, files)) for files in SETTINGS]
    assert [verdict for verdict in verdicts if verdict[1] != verdict[2]] == []
    assert {len(loaded) for _, loaded, _ in verdicts} == {0, 1, 2}


@pytest.mark.parametrize("key", ["allowedMcpServers", "deniedMcpServers"])
def test_addresses_match_as_in_claude_code(user: User, key: str) -> None:
    give_both(user, {f"s{number}": {"type": "http", "url": url} for number, url in enumerate(ADDRESSES)})
    disagreements, counts = {}, set()
    for pattern in PATTERNS:
        files = {BASE: {key: [{"serverUrl": pattern}]}}
        loaded = loaded_by_claude(user, files)
        counts.add(len(loaded))
        if differing := loaded ^ admitted_by_mcpermit(user, files):
            disagreements[pattern] = sorted(ADDRESSES[int(name[1:])] for name in differing)
    assert not disagreements, json.dumps(disagreements, indent=2)
    assert {0, len(ADDRESSES)} < counts


def test_a_profile_that_is_listed_by_its_gateway_runs_in_claude_code(user: User) -> None:
    for name in ["notes", "unlisted"]:
        user.approve(name, ["node", user.script("server.mjs"), "stdio", "serve"], ["search"])
    gateway = json.loads(user.mcpermit("emit --for claude-code"))["mcpServers"]["notes"]
    files = {LISTED: {"mcpServers": {"notes": gateway}}}
    assert admitted_by_mcpermit(user, files) == {"notes"}
    assert "1 of 1 server passed" in run_managed(user, files, "mcpermit", "test", "notes")
    assert loaded_by_claude(user, files) == {"notes"}
    gateway["args"] += ["--root", "/elsewhere"]
    assert admitted_by_mcpermit(user, files) == set()
