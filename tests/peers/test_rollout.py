"""docs/rollout.md as it is written, with real servers and the five real hosts."""

import itertools
import json
import re
import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pytest
from cached_registry import CachedRegistry
from conftest import FILESYSTEM, PEERS, PROJECT, User
from cyclonedx.schema import SchemaVersion
from cyclonedx.validation.json import JsonStrictValidator
from host_drivers import CLAUDE, DRIVERS, codex_in_session, loopback, started
from osv import record, write_archive
from packageurl import PackageURL

PAGE = (PROJECT / "docs/rollout.md").read_text()
DRAFT, RECORD, GENERATE, ONBOARD, UPDATE, TAKE_UPDATE, FINISH_UPDATE, REVOKE, *SIGN_IN = re.findall(
    r"```sh\n(.*?)```", PAGE, re.DOTALL
)
TOOLS = {name: json.loads(tools) for name, tools in re.findall(r"`approved/(\w+)\.json` \| `(.*)`", PAGE)}
HOST_FOLDERS = [".claude", ".codex", ".copilot", ".gemini", ".config/opencode"]


@pytest.fixture
def registry() -> Iterator[CachedRegistry]:
    with CachedRegistry(PEERS / "rollout-cache") as registry:
        yield registry
        registry.shutdown()


def person(home: Path, registry: CachedRegistry) -> User:
    home.mkdir()
    user = User(home)
    (home / ".npmrc").write_text(f"registry={registry.address}\nupdate-notifier=false\naudit=false\n")
    for folder in HOST_FOLDERS:
        (home / folder).mkdir(parents=True)
    return user


@contextmanager
def managed(admin: User) -> Iterator[None]:
    """The generated policy as this test's own /etc/claude-code. The tests have a mount namespace of their own."""
    etc = admin.home / "etc"
    admin.write(f"{etc}/claude-code/managed-settings.json", (admin.project / "managed-settings.json").read_text())
    # What only the superuser can read is not needed.
    subprocess.run(["cp", "-an", "/etc/.", etc], check=False, capture_output=True)
    subprocess.run(["mount", "--bind", etc, "/etc"], check=True)
    try:
        yield
    finally:
        subprocess.run(["umount", "/etc"], check=True)


def pull(laptop: User, admin: User) -> None:
    shutil.rmtree(laptop.project / "approved", ignore_errors=True)
    shutil.copytree(admin.project / "approved", laptop.project / "approved")


def tools_in_claude(user: User) -> list[str]:
    return claude_session(user, {})[0]


def claude_session(
    user: User, calls: dict[str, dict], prefix: tuple[str, ...] = ()
) -> tuple[list[str], dict[str, str]]:
    """The MCP tools that Claude Code offers once its servers have connected or failed, and the results of `calls`."""
    with loopback() as model:
        model.calls = calls
        env = {"ANTHROPIC_BASE_URL": model.address, "ANTHROPIC_API_KEY": "made-up"}
        env |= {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "ENABLE_TOOL_SEARCH": "false"}
        formats = ["--input-format", "stream-json", "--output-format", "stream-json", "--verbose"]
        formats += [f"--allowedTools={name}" for name in calls]
        with started(user, *prefix, CLAUDE, "-p", *formats, **env) as host:

            def ask(message: dict, mark: str) -> dict:
                print(json.dumps(message), file=host.stdin, flush=True)
                return next(json.loads(line) for line in host.stdout if mark in line)

            def is_pending(request_id: int) -> bool:
                request = {
                    "type": "control_request",
                    "request_id": str(request_id),
                    "request": {"subtype": "mcp_status"},
                }
                servers = ask(request, '"control_response"')["response"]["response"]["mcpServers"]
                return any(server["status"] == "pending" for server in servers)

            for _ in itertools.takewhile(is_pending, itertools.count()):
                time.sleep(0.2)
            opening = ask({"type": "user", "message": {"role": "user", "content": "hi"}}, '"subtype":"init"')
            if calls:
                next(line for line in host.stdout if '"type":"result"' in line)
    assert all(server["status"] != "pending" for server in opening["mcp_servers"])
    return sorted(tool for tool in opening["tools"] if tool.startswith("mcp__")), model.results


def approved(*names: str) -> list[str]:
    return sorted(f"mcp__{name}__{tool}" for name in names for tool in TOOLS[name])


def assert_hosts_reach(user: User, names: set[str]) -> None:
    for host, drive in DRIVERS.items():
        with loopback() as model:
            report = drive(user, model)
        if host == "copilot-cli":
            offered = {tool for tool in model.offered if tool.split("-")[0] in TOOLS}
            assert offered == {f"{name}-{tool}" for name in names for tool in TOOLS[name]}, report.output
        else:
            assert report.connected == names, f"{host}: {report.output}"


def test_from_existing_files_to_an_enforced_laptop_an_update_and_a_revocation(
    user: User, registry: CachedRegistry
) -> None:
    admin, first, second = (person(user.home / name, registry) for name in ["admin", "first", "second"])
    existing = json.loads(re.search(r"```json\n(.*?)```", PAGE, re.DOTALL)[1])
    admin.write(".mcp.json", existing)
    registry.unpublished = {FILESYSTEM}
    write_archive(admin.home / "osv", "npm", [record("GHSA-a", "npm", "zod", versions=["0.0.1"])])
    admin.run("sh", "-ec", DRAFT.replace("audit approved", f"audit approved --advisories {admin.home}/osv"))
    for name, tools in TOOLS.items():
        path = admin.project / f"approved/{name}.json"
        admin.write(str(path), json.loads(path.read_text()) | {"Tools": tools})
    admin.run("sh", "-ec", RECORD + GENERATE)
    descriptor = json.loads((admin.project / "approved/files.json").read_text())
    raw = {"command": "npx", "args": [*descriptor["Args"][:-1], str(first.project)]}
    first.write(".mcp.json", {"mcpServers": {"raw": raw}})
    first.run("npx", *raw["args"])
    assert "mcp__raw__write_file" in tools_in_claude(first)

    with managed(admin):
        for laptop in [first, second]:
            pull(laptop, admin)
            laptop.run("sh", "-ec", ONBOARD)
            laptop.mcpermit("test")
        first.write("../.claude/settings.json", {"allowedMcpServers": [{"serverCommand": ["npx", *raw["args"]]}]})
        assert tools_in_claude(first) == approved("files", "memory")
        # The second has the repository's own entries too.
        shutil.copy(admin.project / ".mcp.json", second.project)
        assert tools_in_claude(second) == approved("files", "memory")
        (first.project / ".mcp.json").unlink()
        assert_hosts_reach(first, {"files", "memory"})

        settings = second.home / ".config/mcpermit/mcp-servers.json"
        saved = json.loads(settings.read_text())
        next(profile for profile in saved["Servers"] if profile["Id"] == "files")["Tools"].append("write_file")
        second.write(str(settings), saved)
        assert tools_in_claude(second) == approved("memory")

    registry.unpublished = set()
    checkout = (admin.project / ".mcp.json").read_text()
    admin.run("sh", "-ec", UPDATE)
    assert f"to `{FILESYSTEM.split('@')[-1]}`" in (admin.project / "pull-request.md").read_text()
    admin.mcpermit("check --strict")
    assert (admin.project / ".mcp.json").read_text() == checkout
    with managed(admin):
        # The second still has its widened profile, and then the old one again.
        assert tools_in_claude(second) == approved("memory")
        second.run("sh", "-ec", ONBOARD)
        assert tools_in_claude(second) == approved("files", "memory")
        # The first takes the update, and works in a checkout from before it.
        pull(first, admin)
        first.run("sh", "-ec", TAKE_UPDATE)
        first.mcpermit("test")
        first.write(".mcp.json", checkout)
        assert tools_in_claude(first) == approved("files", "memory")
        (first.project / ".mcp.json").unlink()

    admin.run("sh", "-ec", FINISH_UPDATE)
    with managed(admin):
        assert "policy-denied" in second.mcpermit("status", status=1)
        assert tools_in_claude(second) == approved("memory")
        assert tools_in_claude(first) == approved("files", "memory")

    (admin.project / "approved/memory.json").unlink()
    admin.run("sh", "-ec", GENERATE)
    assert "unapproved-server" in admin.mcpermit("check", status=1)
    with managed(admin):
        assert tools_in_claude(first) == approved("files")
        pull(first, admin)
        first.run("sh", "-ec", REVOKE)
        first.mcpermit("sync approved --prune --check --locked --gateway-command mcpermit")
        assert_hosts_reach(first, {"files"})
    assert "memory" not in first.mcpermit("inventory --user")


@pytest.mark.parametrize("host", DRIVERS)
def test_each_host_starts_the_gateway_in_the_project(user: User, host: str) -> None:
    server = 'touch "$1/started"; exec node "$2" stdio serve'
    user.write("../start", f"#!/bin/sh\n{server}\n")
    (user.home / "start").chmod(0o755)
    launch = {"Command": "{home}/start", "Args": ["{workspace}", str(user.script("server.mjs"))]}
    user.write("approved/s.json", {"Id": "s", "Transport": "stdio", **launch, "Tools": ["search"]})
    user.mcpermit(f"sync approved --consent --enable --hosts {host}")
    user.mcpermit("on --consent")
    with loopback() as model:
        (codex_in_session if host == "codex" else DRIVERS[host])(user, model)
    assert (user.project / "started").exists()


def files_of(home: Path) -> dict[Path, bytes]:
    files = [path for path in home.rglob("*") if path.is_file() and path.suffix not in [".bak", ".lock"]]
    return {path: path.read_bytes() for path in files}


def test_sync_killed_at_any_point_loses_nothing_and_finishes_on_the_next_run(user: User) -> None:
    home = user.home / "home"
    user.env["HOME"] = str(home)
    user.write(f"{home}/.claude.json", {"numStartups": 4, "mcpServers": {"mine": {"command": "mine"}}})
    user.write(f"{home}/.codex/config.toml", "# Mine.\n")
    (home / ".gemini").mkdir()
    sync = "sync approved --consent --enable --prune --locked"

    def approve(name: str, tool: str) -> None:
        user.write(f"approved/{name}.json", {"Id": name, "Transport": "stdio", "Command": name, "Tools": [tool]})

    approve("changed", "a")
    approve("revoked", "a")
    user.mcpermit(f"{sync} --hosts claude-code,codex")
    approve("changed", "b")
    approve("new", "a")
    (user.project / "approved/revoked.json").unlink()
    shutil.copytree(home, user.home / "start")
    before = files_of(home)
    user.mcpermit(sync)
    after = files_of(home)

    kills = 0
    for call in ["openat", "write", "fsync", "fchmod", "mkdir", "flock", "renameat", "renameat2", "unlink", "close"]:
        for count in itertools.count(1):
            shutil.rmtree(home)
            shutil.copytree(user.home / "start", home)
            inject = ["strace", "-o", "/dev/null", "-e", f"inject=?{call}:signal=KILL:when={count}"]
            words = [*inject, "mcpermit", *sync.split()]
            status = subprocess.run(words, env=user.env, cwd=user.project, capture_output=True, check=False).returncode
            if status == 0:
                break
            assert status == -9
            kills += 1
            found = files_of(home)
            for path in after.keys() - {home / ".config/mcpermit/.gitignore"}:
                assert found.get(path) in [before.get(path), after[path]], (call, count)
            user.mcpermit(sync)
            assert files_of(home) == after, (call, count)
    print(f"killed: {kills} times")
    assert kills > 50


def test_an_inventory_is_valid_cyclonedx_with_valid_package_urls(user: User) -> None:
    launches = [
        "npx @a/b@1.0.0+build",
        "npx c@^1",
        "uvx D_e[f]==1!2.0",
        f"docker run -i localhost:5000/a/b:1@sha256:{'a' * 64}",
        "docker run -i b",
        f"uvx git+https://git.test/a/b.git@{'1' * 40}",
        "npx Owner/Repository#main",
        "npx https://files.test/a.tgz",
        "deno run jsr:@a/b@1.0.0",
        "go run example.com/a/b@v1.0.0",
        "dnx A.B@1.0.0",
    ]
    servers = {
        f"s{index}": {"command": line.split()[0], "args": line.split()[1:]} for index, line in enumerate(launches)
    }
    servers |= {"local": {"command": "é"}, "gone": {"command": "mcpermit", "args": ["serve", "gone"]}}
    servers |= {name: {"type": "http", "url": f"https://{name}/mcp"} for name in ["a.test", "${HOST}"]}
    user.write(".mcp.json", {"mcpServers": servers})
    text = user.mcpermit("inventory --format cyclonedx")
    validator = JsonStrictValidator(SchemaVersion.V1_6)
    assert validator.validate_str(text) is None
    assert validator.validate_str(text.replace('"container"', '"box"')) is not None
    purls = [component["purl"] for component in json.loads(text)["components"] if "purl" in component]
    assert len(purls) == len(launches)
    for purl in purls:
        assert PackageURL.from_string(purl).to_string() == purl.replace("%2F", "/")
