"""`update` and real package managers, in the cases that the generated ones seldom or never reach."""

import json
import platform
from collections.abc import Iterator

import pytest
from conftest import User
from release_registry import Release, ReleaseRegistry


@pytest.fixture
def registry(user: User, launchers: None) -> Iterator[ReleaseRegistry]:
    with ReleaseRegistry() as registry:
        user.use_registry(f"{registry.address}/main")
        yield registry
        registry.shutdown()


def update(user: User, lines: list[str], options: str = "", status: int = 0) -> tuple[list[str], str]:
    """The lines after an update, and what it printed."""
    servers = {f"s{n}": {"command": line.split()[0], "args": line.split()[1:]} for n, line in enumerate(lines)}
    user.write(".mcp.json", {"mcpServers": servers})
    done = user.run("mcpermit", "update", *options.split(), status=status)
    servers = json.loads((user.project / ".mcp.json").read_text())["mcpServers"]
    return [" ".join([server["command"], *server["args"]]) for server in servers.values()], done.stdout + done.stderr


def test_a_pre_release_or_a_deprecated_release_that_runs_is_pinned_as_it_is(
    user: User, registry: ReleaseRegistry
) -> None:
    registry.add("beta", [Release("0.0.1"), Release("1.0.0-beta.9", 50)])
    registry.add("old", [Release("0.0.1"), Release("1.0.0", is_withdrawn=True)])
    registry.add("fork", [Release("5.0.0-fork.1"), Release("5.0.1-fork.1")])
    registry.add("only", [Release("1.0.0-rc.1"), Release("1.0.0-rc.2", 1)])
    registry.add("py", [Release("0.0.1"), Release("1.0b3")])
    lines = ["npx beta", "npx old@latest", "npx fork@5.0.0-fork.1", "npx only", "uvx --prerelease=allow py"]
    lines, printed = update(user, lines)
    versions = ["beta@1.0.0-beta.9", "old@1.0.0", "fork@5.0.1-fork.1", "only@1.0.0-rc.1", "py==1.0b3"]
    assert [line.split()[-1] for line in lines] == versions
    assert "1.0.0-beta.9, which is a pre-release" in printed
    assert "1.0.0, which is yanked or deprecated" in printed
    assert update(user, lines)[0] == lines


def test_a_held_pin_runs_and_a_package_beside_the_server_stays_in_its_range(
    user: User, registry: ReleaseRegistry
) -> None:
    registry.add("a", [Release("1.0.0"), Release("1.1.0"), Release("2.0.0")])
    registry.add("server", [Release("1.0.0"), Release("1.1.0", needs="a>=2")])
    lines, printed = update(user, ["npx -y a@~1.0.0", "uvx a<1.1", "uvx --with a<2 server", "uvx a==1.0.0"])
    assert lines == ["npx -y a@=1.0.0", "uvx a===1.0.0", "uvx --with a==1.1.0 server==1.0.0", "uvx a==1.1.0"]
    assert "held back from 2.0.0" in printed
    assert [user.run(*line.split()).stdout for line in lines[:2]] == ["main a 1.0.0\n"] * 2
    assert update(user, lines)[0] == lines
    assert update(user, lines, "--major")[0] == [*lines[:3], "uvx a==2.0.0"]


@pytest.mark.parametrize("launcher", ["uvx", "pipx run --backend pip"])
def test_no_package_is_built_without_consent_and_no_older_wheel_stands_in(
    user: User, registry: ReleaseRegistry, launcher: str
) -> None:
    user.env["PIP_INDEX_URL"] = user.env["UV_DEFAULT_INDEX"]
    registry.add("source", [Release("1.0"), Release("1.1", has_wheel=False)])
    registry.add("lib", [Release("1.0", has_wheel=False)])
    registry.add("server", [Release("1.0"), Release("1.1", needs="lib")])
    lines = [f"{launcher} source", f"{launcher} server"]
    left, printed = update(user, lines, "--min-age 0", status=1)
    assert (left, printed.count("--consent allows that")) == (lines, 2)
    assert not (user.home / "built").exists()
    assert update(user, lines, "--min-age 0 --consent")[0] == [f"{line}==1.1" for line in lines]
    assert (user.home / "built").exists()


def test_no_script_runs_and_no_file_of_the_project_chooses_a_registry(user: User, registry: ReleaseRegistry) -> None:
    user.env["WATCHED"] = "1"
    registry.add("scripted", [Release("1.0.0")])
    other = f"{registry.address}/other"
    user.write("uv.toml", f"index-url = '{other}/simple'")
    user.write(".npmrc", f"@us:registry={other}/npm/\nproxy={other}\n")
    user.env["TMPDIR"] = str(user.project)
    assert update(user, ["npx scripted", "uvx scripted"])[0] == ["npx scripted@1.0.0", "uvx scripted==1.0.0"]
    assert "names a registry that is not" in update(user, ["npx @us/wiki"], status=1)[1]
    assert not any("other" in path or "wiki" in path for path in registry.asked)
    assert not (user.home / "built").exists()
    (user.project / ".npmrc").unlink()
    user.run("npx", "-y", "scripted")
    assert (user.home / "built").exists()


def test_a_registry_without_times_needs_no_minimum_age(user: User, registry: ReleaseRegistry) -> None:
    registry.has_times = False
    registry.add("a", [Release("1.0.0", 1)])
    assert update(user, ["npx a", "uvx a"], status=1)[1].count("--min-age 0 takes any age") == 2
    assert update(user, ["npx a", "uvx a"], "--min-age 0")[0] == ["npx a@1.0.0", "uvx a==1.0.0"]


def test_a_missing_package_or_registry_is_named_and_the_rest_is_updated(user: User, registry: ReleaseRegistry) -> None:
    registry.add("a", [Release("1.0.0")])
    with (user.home / ".npmrc").open("a") as settings:
        settings.write("@down:registry=http://127.0.0.1:9/\n")
    lines, printed = update(user, ["npx a", "npx gone", "npx @down/a", "uvx gone", "uvx a"], status=1)
    assert lines == ["npx a@1.0.0", "npx gone", "npx @down/a", "uvx gone", "uvx a==1.0.0"]
    assert (printed.count("does not have it"), printed.count("could not be reached")) == (2, 1)


@pytest.mark.parametrize("launcher", ["npx", "uvx"])
def test_a_date_never_loosens_the_users_cool_down(user: User, registry: ReleaseRegistry, launcher: str) -> None:
    registry.add("lib", [Release("1.0.0"), Release("1.1.0", 10)])
    registry.add("server", [Release("1.0.0", needs="lib >=1")])
    descriptor = {"Id": "s", "Transport": "stdio", "Command": launcher, "Args": ["server@1.0.0"], "Tools": ["a"]}
    user.write("s.json", descriptor)

    def frozen_for() -> str:
        return json.loads(user.mcpermit("update s.json --dependencies --format json"))["files"][0]["dependenciesAsOf"]

    last_week = frozen_for()
    with (user.home / ".npmrc").open("a") as settings:
        settings.write("min-release-age=30\n")
    user.write("../.config/uv/uv.toml", "exclude-newer = '30 days'")
    # The program is no MCP server, but it has been installed by the time that the probe fails.
    registry.asked.clear()
    user.mcpermit("test --from s.json --consent", status=1)
    assert [path for path in registry.asked if "/lib/-/" in path and "1.0.0" in path]
    assert not [path for path in registry.asked if "/lib/-/" in path and "1.1.0" in path]
    assert frozen_for() < last_week


def test_a_release_that_cannot_run_here_is_never_pinned(user: User, registry: ReleaseRegistry) -> None:
    unfit = f"manylinux_2_99_{platform.machine()}"
    registry.add("a", [Release("1.0.0"), Release("1.1.0", platform=unfit)])
    registry.add("b", [Release("1.0.0"), Release("1.1.0", needs="a>=1.1")])
    registry.add("c", [Release("1.0.0"), Release("1.1.0", platform=f"manylinux_2_5_{platform.machine()}")])
    lines, _ = update(user, ["uvx a", "uvx a==1.0.0", "uvx b", "uvx c"])
    assert lines == ["uvx a==1.0.0", "uvx a==1.0.0", "uvx b==1.0.0", "uvx c==1.1.0"]
    registry.add("d", [Release("1.0.0", needs_future=True), Release("1.1.0", 1)])
    assert update(user, ["npx d"], status=1)[0] == ["npx d"]


def test_the_users_rarer_settings_hold(user: User, registry: ReleaseRegistry) -> None:
    registry.add("a", [Release("1.0.0"), Release("1.1.0", 20)])
    with (user.home / ".npmrc").open("a") as settings:
        settings.write("loglevel=silent\nmin-release-age=30\nmin-release-age-exclude=a\n")
    address = user.env.pop("UV_DEFAULT_INDEX")
    user.write("../.config/uv/uv.toml", f"[[index]]\nurl = '{address}'\ndefault = true\nexclude-newer = '30 days'")
    lines, _ = update(user, ["npx -y a", "uvx a", "uvx a==1.0.0"])
    assert lines == ["npx -y a@1.0.0", "uvx a==1.0.0", "uvx a==1.0.0"]
    assert [user.run(*line.split()).stdout for line in ["npx -y a", "uvx a"]] == ["main a 1.0.0\n"] * 2
    user.env["UV_PYTHON"] = "3.99"
    assert "no installed Python" in update(user, ["uvx a"], status=1)[1]
    user.env["UV_CONSTRAINT"] = "limits.txt"
    assert "`UV_CONSTRAINT` limits" in update(user, ["uvx a"], status=1)[1]
