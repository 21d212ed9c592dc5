"""How the commands that use package managers, the keyring or the library grow from a usual size to ten times that."""

import os
import secrets
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import osv
from measuring import MCPERMIT, RELEASE, SCRIPTED, approve, seconds, write
from release_registry import Release, ReleaseRegistry


def run(*words: str) -> None:
    done = subprocess.run(words, input="", capture_output=True, text=True, check=False)
    assert done.returncode == 0, done


def compare(title: str, usual: int, command: Callable[[int], list[str]], runs: int = 5) -> None:
    """`command` prepares a run of one size, and gives its words. The two sizes take turns."""
    rounds = [[seconds(run, *command(size)) for size in [usual, 10 * usual]] for _ in range(runs)]
    small, large = (statistics.median(times) * 1000 for times in zip(*rounds, strict=True))
    print(f"{title}: {usual} in {small:.0f} ms, {10 * usual} in {large:.0f} ms, {large / small:.1f} times")


def packages() -> None:
    """Each server has a package of its own, and all need one more. Every run starts with empty caches."""
    registry = ReleaseRegistry()
    registry.add("shared", [Release("1.0.0")])
    for number in range(30):
        registry.add(f"p{number}", [Release("1.0.0", needs="shared 1.0.0")])
    osv.write_archive(Path("advisories"), "npm", [osv.record("TEST-1", "npm", "other", versions=["1.0.0"])])
    write(".npmrc", f"registry={registry.address}/main/npm/\nupdate-notifier=false\naudit=false\n")

    def with_servers(line: str, **keys: object) -> Callable[[int], list[str]]:
        def command(count: int) -> list[str]:
            for folder in [".npm", ".cache", "team", "team.root"]:
                shutil.rmtree(folder, ignore_errors=True)
            for number in range(count):
                launch = {"Transport": "stdio", "Command": "npx", "Args": ["-y", f"p{number}@1.0.0"]}
                write(f"team/p{number}.json", {"Id": f"p{number}", **launch, "Tools": ["a"], **keys})
            run(MCPERMIT, "--root", "team.root", "on", "--consent")
            return [MCPERMIT, "--root", "team.root", *line.split()]

        return command

    frozen = {"DependenciesAsOf": "2026-09-05T00:00:00Z"}
    install = "sync team --consent --enable --install --hosts cursor"
    for title, command in {
        "audit": with_servers("audit team --advisories advisories", **frozen),
        "inventory --dependencies": with_servers("inventory team --dependencies --format cyclonedx", **frozen),
        "sync --install, frozen": with_servers(install, **frozen),
        "sync --install, sandboxed": with_servers(install, Sandbox={}),
    }.items():
        compare(f"{title}, servers", 3, command, runs=3)
    registry.shutdown()


@contextmanager
def keyring() -> Iterator[None]:
    """A throwaway gnome-keyring."""
    pipe, quiet = subprocess.PIPE, subprocess.DEVNULL
    with subprocess.Popen(
        ["dbus-daemon", "--session", "--nofork", "--print-address"], stdout=pipe, stderr=quiet, text=True
    ) as bus:
        os.environ |= {"DBUS_SESSION_BUS_ADDRESS": bus.stdout.readline().strip(), "XDG_RUNTIME_DIR": os.getcwd()}
        words = ["gnome-keyring-daemon", "--foreground", "--unlock", "--components=secrets"]
        with subprocess.Popen(words, stdin=pipe, stdout=quiet, stderr=quiet, text=True) as daemon:
            daemon.stdin.write("test")
            daemon.stdin.close()
            time.sleep(2)
            try:
                yield
            finally:
                daemon.terminate()
                bus.terminate()
                del os.environ["DBUS_SESSION_BUS_ADDRESS"]


def signing_in(command: list[str], profile: str) -> list[str]:
    os.environ["MADE_UP"] = secrets.token_hex(20)
    return [*command, "credential", profile, "--variable", "NOTES_TOKEN", "--env", "MADE_UP", "--consent"]


def sign_ins() -> None:
    with keyring():
        roots = {}
        for count in [5, 50]:
            names = [f"s{number}" for number in range(count)]
            roots[count] = approve(f"signed{count}", {name: [SCRIPTED] for name in names}, "read")
            for name in names:
                run(*signing_in(roots[count], name))
        compare("credential, sign-ins", 5, lambda count: signing_in(roots[count], "s0"))
        for word in ["status", "test"]:
            compare(f"{word}, sign-ins", 5, lambda count, word=word: [*roots[count], word])


def library() -> None:
    """`examples/session.rs` builds the map and the session, and probes each server."""
    for count in [10, 100]:
        approve(f"hosted{count}", {f"s{number}": [SCRIPTED] for number in range(count)}, "read")
    compare("the library, servers", 10, lambda count: [str(RELEASE / "examples/session"), f"hosted{count}"])
    boxed = {
        count: approve(f"boxed{count}", {f"s{number}": [SCRIPTED] for number in range(count)}, "read", Sandbox={})
        for count in [10, 100]
    }
    compare("test, sandboxed servers", 10, lambda count: [*boxed[count], "test"])
