"""Whenever `import` accepts a command line, the real launcher fetches the pinned packages and no other."""

import hashlib
import json
import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from random import Random

import launch_lines
import pytest
from conftest import NPM_BIN, PEERS, User
from loopback_registry import PINNED, PNPM, Registry, wheel

# MCPERMIT_SEED explores other lines.
SEED = int(os.environ.get("MCPERMIT_SEED", "2027"))
LINES = {"npm": (launch_lines.NPM, 200), "pnpm": (launch_lines.PNPM, 150), "uv": (launch_lines.UV, 200)}


@dataclass
class Outcome:
    line: str
    is_accepted: bool
    has_run: bool
    downloads: set[str]

    def unpinned(self) -> set[str]:
        """What was downloaded although the line does not name it with that version."""
        pins = re.findall(rf"((?:@scope/)?\w+)(?:\[extra\]|>=1,| )*(?:@v?|@=|== ?){PINNED}", self.line.lower())
        # `-wextra` is a short flag with its value.
        return self.downloads - {f"{name.removeprefix('w')}@{PINNED}" for name in pins}


@pytest.fixture
def registry(user: User) -> Iterator[Registry]:
    """Also puts the pinned launchers on the user's path."""
    programs = user.home / "bin"
    programs.mkdir()
    scripts = {"npm": NPM_BIN / "npm", "npx": NPM_BIN / "npx", "pnpm": PNPM, "pn": PNPM}
    scripts |= {"pnpx": f"{PNPM} dlx", "pnx": f"{PNPM} dlx"} | {
        name: PEERS / "python/bin" / name for name in ["uv", "uvx"]
    }
    for name, target in scripts.items():
        (programs / name).write_text(f'#!/bin/sh\nexec {target} "$@"\n')
        (programs / name).chmod(0o755)
    (programs / "python3").symlink_to(PEERS / "python/bin/python3")
    user.env["PATH"] = f"{programs}:{user.env['PATH']}"
    (user.home / ".npmrc").unlink()
    with Registry() as registry:
        yield registry
        registry.shutdown()


def try_line(user: User, registry: Registry, client: str, variables: dict[str, str], words: list[str]) -> Outcome:
    """Imports and runs one line, in a home and with caches of its own."""
    home, mirror = user.home / client, f"{registry.address}/{client}"

    def filled(text: str) -> str:
        return text.replace("FILES", f"{home}/files").replace("MIRROR", mirror)

    line = shlex.join([f"{name}={value}" for name, value in variables.items()] + words)
    variables, words = {name: filled(value) for name, value in variables.items()}, [filled(word) for word in words]
    descriptor = {"Id": "s", "Transport": "stdio", "Command": words[0], "Args": words[1:], "Environment": variables}
    files = {f"files/{path}": filled(text) for path, text in launch_lines.SETTINGS_FILES.items()}
    for path, text in (
        files | {"work/package.json": "{}", "s.json": json.dumps(descriptor | {"Tools": ["t"]})}
    ).items():
        (home / path).parent.mkdir(parents=True, exist_ok=True)
        (home / path).write_text(text)
    env = user.env | {"HOME": str(home), "UV_DEFAULT_INDEX": f"{mirror}/simple/", "npm_config_update_notifier": "false"}
    env |= dict.fromkeys(["npm_config_registry", "pnpm_config_registry"], f"{mirror}/npm/")
    env |= dict.fromkeys(["npm_config_fetch_retries", "pnpm_config_fetch_retries", "UV_HTTP_RETRIES"], "0")
    env |= {"NODE_COMPILE_CACHE": str(user.home / "compiled"), "UV_PYTHON_DOWNLOADS": "never"}

    def succeeds(words: list[str], env: dict[str, str]) -> bool:
        done = subprocess.run(
            words, env=env, cwd=home / "work", input=b"", capture_output=True, timeout=120, check=False
        )
        return done.returncode == 0

    is_accepted = succeeds(["mcpermit", "import", f"{home}/s.json", "--consent"], env)
    has_run = succeeds(words, env | variables)
    shutil.rmtree(home, ignore_errors=True)
    return Outcome(line, is_accepted, has_run, registry.downloads[client])


@pytest.mark.parametrize("name", LINES)
def test_an_accepted_line_fetches_only_what_it_pins(user: User, registry: Registry, name: str) -> None:
    launcher, count = LINES[name]
    random = Random(f"{SEED} {name}")
    lines = [launch_lines.generate(random, launcher) for _ in range(count)]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        outcomes = list(pool.map(lambda number: try_line(user, registry, f"run{number}", *lines[number]), range(count)))

    accepted = [outcome for outcome in outcomes if outcome.is_accepted]
    working = [outcome for outcome in accepted if outcome.has_run and outcome.downloads]
    harmful = [outcome for outcome in outcomes if outcome.unpinned()]
    print(f"{name}: {count} lines, {len(accepted)} accepted, {len(working)} of them ran, {len(harmful)} were harmful")
    escaped = [f"{outcome.line} fetched {outcome.unpinned()}" for outcome in accepted if outcome.unpinned()]
    assert not escaped, "\n".join(escaped)
    # Refusing everything, or generating only harmless lines, would prove nothing.
    assert len(working) > count // 5
    assert len(harmful) > count // 10


def test_pipx_holds_a_wheel_to_its_digest_and_uvx_does_not(user: User, registry: Registry) -> None:
    """When uvx starts to, its `risky-launch` warning can go."""
    address = f"MIRROR/files/good-{PINNED}-py3-none-any.whl#sha256="
    right = hashlib.sha256(wheel("good", PINNED)).hexdigest()
    pipx = [str(PEERS / "python/bin/pipx"), "run", "--spec"]
    cases = [(pipx, right, True), (pipx, "0" * 64, False), (["uvx", "--from"], "0" * 64, True)]
    for number, (launcher, digest, runs) in enumerate(cases):
        outcome = try_line(user, registry, f"run{number}", {}, [*launcher, address + digest, "good"])
        assert (outcome.is_accepted, outcome.has_run) == (True, runs)


def test_pnpm_asks_the_users_own_registry(user: User, registry: Registry) -> None:
    user.approve("s", ["pnpm", "dlx", f"good@{PINNED}"], ["t"])
    user.env["pnpm_config_registry"] = f"{registry.address}/own/npm/"
    assert "exited" in user.mcpermit("test", status=1)
    assert registry.downloads["own"] == {f"good@{PINNED}"}
