"""A frozen or sandboxed launch is installed once, and then runs what the real launcher would, without it."""

import json
import time
from collections.abc import Iterator
from pathlib import Path

import pytest
from conftest import User
from made_up_registry import NODE_SERVER, PYTHON_SERVER, MadeUpRegistry
from test_frozen import import_profile
from test_gateway import Session
from test_sandbox import run

FROZEN = {"DependenciesAsOf": "2021-01-01T00:00:00Z", "Tools": ["run"]}
ODD_WORDS = ["--yes", "a b", "", "it's", '"q"', "*", "a;b", "-p", "--", "ü\\"]
NPX = {
    "one program": ["-y", "single@1.0.0", *ODD_WORDS],
    "a scope, and a program of its name": ["-y", "@scope/several@1.0.0"],
    "aliases of one file": ["--yes", "--", "aliased@1.0.0", "x"],
    "a program by name": ["-y", "-p", "single@1.0.0", "--package=@scope/several@1.0.0", "other", "x"],
    "options for Node.js": ["-y", "--node-options=--stack-trace-limit=7", "single@1.0.0"],
}
WHAT_RUNS = "[process.argv, process.env.PATH, process.cwd(), Error.stackTraceLimit]"

pytestmark = pytest.mark.usefixtures("launchers")


@pytest.fixture
def packages(user: User) -> Iterator[MadeUpRegistry]:
    registry = MadeUpRegistry(user)
    files = {"a": NODE_SERVER, "b": NODE_SERVER}
    registry.add_to_npm("single", files, bin="a")
    registry.add_to_npm("@scope/several", files, bin={"other": "a", "several": "b"})
    registry.add_to_npm("aliased", files, bin={"zebra": "a", "aliased": "a"})
    registry.add_wheel("server", {"data/scripts/server": PYTHON_SERVER, "data/scripts/other": PYTHON_SERVER})
    with registry:
        yield registry
        registry.shutdown()


def through_launcher(user: User) -> Session:
    """The saved profile, as a host starts it from the emitted entry."""
    entry = json.loads(user.mcpermit("emit"))["sessionConfig"]["mcpServers"]["s"]
    variables = [f"{name}={value}" for name, value in entry["env"].items()]
    return Session(user, "s", ["env", "-C", user.project, *variables, entry["command"], *entry["args"]])


@pytest.mark.parametrize("args", NPX.values(), ids=NPX.keys())
def test_it_runs_what_npx_runs(user: User, packages: MadeUpRegistry, args: list[str]) -> None:
    import_profile(user, ["npx", *args], **FROZEN, WorkingDirectory=str(user.project))
    direct = run(Session(user, "s"), WHAT_RUNS)
    assert not [line for line in user.processes() if "npm exec" in line]
    assert direct == run(through_launcher(user), WHAT_RUNS)

    # A sandbox has its install in another place.
    import_profile(user, ["npx", *args], **FROZEN, WorkingDirectory=str(user.project), Sandbox={})
    boxed = run(Session(user, "s"), WHAT_RUNS)
    installs = [ran[1].partition("/node_modules/.bin")[0] for ran in [boxed, direct]]
    assert json.dumps(boxed).replace(*installs) == json.dumps(direct)

    asked = len(packages.asked)
    user.mcpermit("test")
    assert len(packages.asked) == asked


@pytest.mark.usefixtures("packages")
@pytest.mark.parametrize("args", [["server@1.0.0", *ODD_WORDS], ["--from", "server==1.0.0", "other"]])
def test_it_runs_what_uvx_runs(user: User, args: list[str]) -> None:
    import_profile(user, ["uvx", *args], **FROZEN, WorkingDirectory=str(user.project))
    code = "[sys.argv, sys.prefix, os.environ['PATH'], os.getcwd()]"
    direct = run(Session(user, "s"), code)
    assert not [line for line in user.processes() if "tool\0uvx" in line]
    assert direct == run(through_launcher(user), code)


@pytest.mark.usefixtures("packages")
def test_a_copy_in_the_working_directory_is_still_the_one_that_runs(user: User) -> None:
    user.write("package.json", {})
    user.run("npm", "install", "single@1.0.0")
    import_profile(user, ["npx", "-y", "single@1.0.0"], **FROZEN, WorkingDirectory=str(user.project))
    assert run(Session(user, "s"), "__filename") == f"{user.project}/node_modules/single/a"


@pytest.mark.parametrize("keys", [{}, {"Sandbox": {}}], ids=["frozen", "sandboxed"])
def test_many_install_at_once_and_a_killed_install_is_not_used(
    user: User, packages: MadeUpRegistry, keys: dict
) -> None:
    script = "touch began; sleep 3; echo once >>built"
    packages.add_to_npm("slow", {"a": NODE_SERVER}, bin="a", scripts={"postinstall": script})
    import_profile(user, ["npx", "-y", "slow@1.0.0"], **FROZEN, **keys)
    killed = Session(user, "s").gateway
    while not list((user.home / ".cache").rglob("began")):
        assert killed.poll() is None
        time.sleep(0.05)
    killed.kill()

    sessions = [Session(user, "s") for _ in range(6)]
    code = "`${require('fs').readFileSync(`${__dirname}/built`)}`"
    assert [run(session, code) for session in sessions] == ["once\n"] * 6


def test_profiles_of_one_package_share_one_whole_install(user: User, packages: MadeUpRegistry) -> None:
    script = "touch began; sleep 3; echo once >>built"
    for name in ["slow", "other"]:
        packages.add_to_npm(name, {"a": NODE_SERVER}, bin="a", scripts={"postinstall": script})
    launches = {"shell": ["sh", "-c", "npx -y other@1.0.0"]} | {name: ["npx", "-y", "slow@1.0.0"] for name in "ab"}
    for name, (command, *args) in launches.items():
        launch = {"Transport": "stdio", "Command": command, "Args": args, "Environment": {"STAGE": name}}
        user.write(f"approved/{name}.json", {"Id": name, **launch, **FROZEN})
    for line in ["import approved", "enable shell a b", "on"]:
        user.mcpermit(f"{line} --consent")
    sessions = [Session(user, "shell")]
    while not (began := list((user.home / ".cache").rglob("began"))):
        assert sessions[0].gateway.poll() is None
        time.sleep(0.05)
    # An install that npx makes by itself is not taken for a killed one.
    began[0].with_name("kept").touch()
    sessions += [Session(user, name) for name in "ab"]
    code = "`${require('fs').readFileSync(`${__dirname}/built`)}`"
    assert [run(session, code) for session in sessions] == ["once\n"] * 3
    assert began[0].with_name("kept").exists()


@pytest.mark.usefixtures("packages")
def test_uv_does_not_prune_what_runs_and_a_lost_python_is_replaced(user: User) -> None:
    import_profile(user, ["uvx", "server@1.0.0"], **FROZEN)
    session = Session(user, "s")
    python = Path(run(session, "sys.prefix")) / "bin/python"
    user.run("uv", "cache", "prune", env=user.env | {"UV_LOCK_TIMEOUT": "1"}, status=2)
    assert python.exists()

    python.unlink()
    python.symlink_to(user.home / "gone")
    assert run(Session(user, "s"), "1") == 1


def test_sync_installs_ahead(user: User, packages: MadeUpRegistry) -> None:
    launches = {"a": (["npx", "-y", "single@1.0.0"], {}), "b": (["uvx", "server@1.0.0"], {"Sandbox": {}})}
    for name, (words, keys) in launches.items():
        launch = {"Transport": "stdio", "Command": words[0], "Args": words[1:]}
        user.write(f"approved/{name}.json", {"Id": name, **launch, **FROZEN, **keys})
    user.mcpermit("on --consent")
    said = user.run("mcpermit", "sync", "approved", "--enable", "--install", "--consent").stderr
    assert "a is installed.\nb is installed." in said

    packages.pages.clear()
    packages.asked.clear()
    assert "2 of 2 servers passed" in user.mcpermit("test")
    assert packages.asked == []
    user.write("approved/c.json", {"Id": "c", "Transport": "stdio", "Command": "npx", "Args": ["gone@1.0.0"], **FROZEN})
    assert "c: its packages could not be downloaded" in user.mcpermit("sync approved --enable --install --consent", 1)
