"""Real npx and uvx give a frozen profile the dependencies of its date, whatever the user has installed."""

import json
import re
from collections.abc import Iterator

import pytest
from conftest import PEERS, User
from dated_registry import NEW, OLD, DatedRegistry

BETWEEN_RELEASES = "2021-06-01T00:00:00Z"
LAUNCHES = {"npx": ["npx", "-y", f"server@{OLD}"], "uvx": ["uvx", f"server@{OLD}"]}


@pytest.fixture
def registry(user: User) -> Iterator[DatedRegistry]:
    with DatedRegistry() as registry:
        user.use_registry(registry.address)
        yield registry
        registry.shutdown()


def import_profile(user: User, launch: list[str], **keys: object) -> None:
    fields = {"Transport": "stdio", "Command": launch[0], "Args": launch[1:], "Tools": ["version"]}
    user.write("s.json", {"Id": "s", **fields, **keys})
    for line in ["import s.json", "enable s", "on"]:
        user.mcpermit(f"{line} --consent")


def dependency_in(output: str) -> str:
    """The server says which version of its dependency it has, in the description of its one tool."""
    found = re.search(r"dependency (\S+?)\.$", output, re.MULTILINE)
    assert found, output
    return found[1]


@pytest.mark.usefixtures("launchers", "registry")
@pytest.mark.parametrize("launch", LAUNCHES.values(), ids=LAUNCHES.keys())
def test_a_frozen_profile_gets_the_dated_tree_although_the_cache_has_a_newer_one(user: User, launch: list[str]) -> None:
    # Both spellings of the user's own cache, and limits of the user's own that are less strict.
    user.env |= dict.fromkeys(["npm_config_cache", "NPM_CONFIG_CACHE"], str(user.home / "npm-cache"))
    with (user.home / ".npmrc").open("a") as settings:
        settings.write("min-release-age=1\n")
    if launch[0] == "uvx":
        user.run("uv", "tool", "install", f"server=={OLD}")
    import_profile(user, launch)
    assert dependency_in(user.mcpermit("inspect s.json --consent")) == NEW

    import_profile(user, launch, DependenciesAsOf=BETWEEN_RELEASES)
    assert dependency_in(user.mcpermit("inspect s.json --consent")) == OLD

    # The gateway, and a host that starts the emitted entry with its own environment around it.
    listing = json.dumps({"jsonrpc": "2.0", "id": 2, "method": "tools/list"})
    opening = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    requests = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": opening}) + f"\n{listing}\n"
    entry = json.loads(user.mcpermit("emit"))["sessionConfig"]["mcpServers"]["s"]
    routes = [(["mcpermit", "serve", "s"], {}), ([entry["command"], *entry["args"]], entry["env"])]
    for words, variables in routes:
        host = user.start(*words, **variables)
        host.stdin.write(requests)
        host.stdin.flush()
        answers = host.stdout.readline() + host.stdout.readline()
        host.stdin.close()
        assert f"dependency {OLD}." in answers


@pytest.mark.usefixtures("launchers")
def test_a_real_server_that_its_newer_dependencies_break_works_when_frozen(user: User) -> None:
    user.env |= {"UV_CACHE_DIR": str(PEERS / "uv-cache"), "UV_OFFLINE": "1"}
    launch = ["uvx", "mcp-server-sqlite==2025.4.25", "--db-path", str(user.home / "test.db")]

    import_profile(user, launch, Tools=["list_tables"], DependenciesAsOf="2026-12-01T00:00:00Z")
    user.mcpermit("test --server-log logs", status=1)
    assert "AttributeError" in next((user.project / "logs").iterdir()).read_text()

    import_profile(user, launch, Tools=["list_tables"], DependenciesAsOf="2025-05-01T00:00:00Z")
    assert "1 of 1 server passed" in user.mcpermit("test")
