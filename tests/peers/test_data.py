"""What a server wrote beside its code follows it to a new `DependenciesAsOf`, with real npx and uvx."""

import json
import subprocess
from collections.abc import Iterator
from pathlib import Path

import pytest
from cached_registry import CachedRegistry
from conftest import PEERS, User
from dated_registry import OLD, DatedRegistry
from test_frozen import import_profile
from test_gateway import Session

MEMORY = ["npx", "-y", "@modelcontextprotocol/server-memory@2026.8.31"]
TOOLS = ["create_entities", "read_graph"]
DATES = [f"2026-09-05T00:00:0{second}Z" for second in range(3)]
ENTITY = {"entities": [{"name": "REMEMBERED", "entityType": "note", "observations": []}]}

pytestmark = pytest.mark.usefixtures("launchers")


@pytest.fixture
def memory_registry(user: User) -> Iterator[None]:
    with CachedRegistry(PEERS / "rollout-cache") as registry:
        (user.home / ".npmrc").write_text(f"registry={registry.address}\nupdate-notifier=false\naudit=false\n")
        yield
        registry.shutdown()


def call(user: User, tool: str, **arguments: object) -> str:
    session = Session(user, "s")
    answer = session.call(tool, **arguments)
    session.gateway.stdin.close()
    session.gateway.wait()
    return answer


def caches(user: User) -> list[str]:
    return sorted(path.name for path in (user.home / ".cache/mcpermit").glob("npm-*"))


@pytest.mark.usefixtures("memory_registry")
def test_the_memory_servers_data_moves_with_its_date_and_the_old_install_goes(user: User) -> None:
    import_profile(user, MEMORY, Tools=TOOLS)
    call(user, "create_entities", **ENTITY)
    for date in DATES[:2]:
        import_profile(user, MEMORY, Tools=TOOLS, DependenciesAsOf=date)
        user.mcpermit("test --from s.json --consent")
        # Two hosts start it at once.
        sessions = [Session(user, "s"), Session(user, "s")]
        for session in sessions:
            assert "REMEMBERED" in session.call("read_graph")
            session.gateway.stdin.close()
            session.gateway.wait()
    assert caches(user) == ["npm-20260905T000001Z"]


@pytest.mark.usefixtures("memory_registry")
def test_data_is_found_in_a_cache_that_has_neither_a_mark_nor_a_record(user: User) -> None:
    cache = user.home / ".cache/mcpermit/npm-20260905T000000Z"
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call"}
    request["params"] = {"name": "create_entities", "arguments": ENTITY}
    frozen = {"npm_config_before": DATES[0], "npm_config_cache": str(cache)}
    user.run(*MEMORY, input=json.dumps(request) + "\n", env=user.env | frozen)
    import_profile(user, MEMORY, Tools=TOOLS, DependenciesAsOf=DATES[2])
    assert "REMEMBERED" in call(user, "read_graph")
    assert caches(user) == ["npm-20260905T000002Z"]


def environments(user: User) -> list[Path]:
    return sorted((user.home / ".cache/uv").glob("archive-v0/*/pyvenv.cfg"), key=lambda path: path.stat().st_mtime_ns)


def test_files_in_a_python_environment_are_copied_to_the_next(user: User) -> None:
    with DatedRegistry() as registry:
        user.use_registry(registry.address)
        launch = ["uvx", f"server@{OLD}"]
        import_profile(user, launch, DependenciesAsOf="2021-06-01T00:00:00Z")
        user.mcpermit("test")
        [first] = environments(user)
        written = next(first.parent.glob("lib/*/site-packages")) / "server/notes.db"
        user.write(str(written), "REMEMBERED")
        import_profile(user, launch, DependenciesAsOf="2022-06-01T00:00:00Z")
        user.mcpermit("test")
        registry.shutdown()
    second = environments(user)[1].parent
    assert (second / written.relative_to(first.parent)).read_text() == "REMEMBERED"
    assert subprocess.check_output([second / "bin/dependency"], text=True).strip() != OLD
