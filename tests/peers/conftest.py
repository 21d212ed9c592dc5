"""A throwaway user, for tests against real peers."""

import json
import os
import socket
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

import pytest

PROJECT = Path(__file__).resolve().parents[2]
BUILT = PROJECT / os.environ.get("CARGO_TARGET_DIR", "target") / "debug"
PEERS = Path(os.environ["MCPERMIT_PEERS"])
NPM_BIN = PEERS / "npm/node_modules/.bin"
SDKS = {"1.0.11": "@github/copilot-sdk", "1.0.34": "copilot-sdk-newest"}
FILESYSTEM = "@modelcontextprotocol/server-filesystem@2026.8.31"


class User:
    def __init__(self, home: Path) -> None:
        self.home = home
        self.project = home / "project"
        self.project.mkdir()
        self.started: list[subprocess.Popen] = []
        self.env = {
            "HOME": str(home),
            "PATH": f"{os.environ.get('MCPERMIT_BIN', BUILT)}:{PEERS}/node/bin:/usr/local/bin:/usr/bin:/bin",
            "XDG_RUNTIME_DIR": str(home),
            "DOCKER_HOST": f"unix://{home}/no-engine",
            "AZURE_MCP_COLLECT_TELEMETRY": "false",
        }
        (home / ".npmrc").write_text(f"cache={PEERS}/npx-cache\noffline=true\n")

    def run(self, *words: object, status: int = 0, **options: object) -> subprocess.CompletedProcess:
        command = [str(word) for word in words]
        options = {"env": self.env, "cwd": self.project, "input": "", **options}
        started = time.monotonic()
        done = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False, **options)
        print("$", *command, f"({time.monotonic() - started:.1f} s)\n{done.stdout}{done.stderr}", end="")
        assert done.returncode == status
        return done

    def mcpermit(self, line: str, status: int = 0) -> str:
        done = self.run("mcpermit", *line.split(), status=status)
        return done.stdout if status == 0 else done.stdout + done.stderr

    def script(self, name: str) -> Path:
        """The copy of a Node script that `run` has made."""
        return PEERS / "npm" / name

    def copilot(self, sdk: str, emitted: dict, calls: dict, account: str = "none") -> dict:
        """Runs one session of the real SDK, in which the model makes `calls`."""
        words = ["node", self.script("copilot.mjs"), sdk, account, json.dumps(calls)]
        env = self.env | ({"GH_TOKEN": "made-up"} if account == "none" else {})
        return json.loads(self.run(*words, input=json.dumps(emitted), env=env).stdout)

    def start(self, *words: object, **env: str) -> subprocess.Popen:
        pipe = subprocess.PIPE
        command = [str(word) for word in words]
        self.started.append(subprocess.Popen(command, env=self.env | env, stdin=pipe, stdout=pipe, text=True))
        return self.started[-1]

    def listen(self, *words: object, port: int = 0) -> str:
        """Starts an HTTP server that takes its port from PORT, and returns its address."""
        with socket.create_server(("127.0.0.1", port)) as probe:
            port = probe.getsockname()[1]
        self.start(*words, PORT=str(port))
        for _ in range(300):
            with socket.socket() as client:
                if client.connect_ex(("127.0.0.1", port)) == 0:
                    return f"http://127.0.0.1:{port}/mcp"
            time.sleep(0.1)
        raise TimeoutError(words)

    def write(self, path: str, content: object) -> None:
        file = self.project / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(content if isinstance(content, str) else json.dumps(content, indent=2))

    def use_registry(self, address: str) -> None:
        (self.home / ".npmrc").write_text(f"registry={address}/npm/\nupdate-notifier=false\naudit=false\n")
        self.env["UV_DEFAULT_INDEX"] = f"{address}/simple/"

    def approve(self, name: str, launch: list | str, tools: list[str]) -> None:
        if isinstance(launch, str):
            fields = {"Transport": "http", "Url": launch}
        else:
            fields = {"Transport": "stdio", "Command": str(launch[0]), "Args": [str(word) for word in launch[1:]]}
        self.write(f"{name}.json", {"Id": name, **fields, "Tools": tools})
        for line in [f"import {name}.json", f"enable {name}", "on"]:
            self.mcpermit(f"{line} --consent")

    def processes(self) -> list[str]:
        """The command lines of the processes that have this user's home, apart from those that the test started."""
        found = []
        for folder in Path("/proc").glob("[0-9]*"):
            try:
                if f"HOME={self.home}\0" in (folder / "environ").read_text(errors="replace"):
                    is_ours = any(child.pid == int(folder.name) for child in self.started)
                    found += [] if is_ours else [(folder / "cmdline").read_text()]
            except OSError:
                continue
        return found


@pytest.fixture
def user(tmp_path: Path) -> Iterator[User]:
    assert [name for _, name in socket.if_nameindex() if name.startswith(("eth", "en", "wl"))] == []
    user = User(tmp_path)
    yield user
    for child in user.started:
        child.terminate()
        child.wait()


@pytest.fixture(params=SDKS.values(), ids=SDKS.keys())
def sdk(request: pytest.FixtureRequest) -> str:
    return request.param


@pytest.fixture
def launchers(user: User) -> None:
    """Puts the pinned launchers on the user's `PATH`."""
    programs = user.home / "bin"
    programs.mkdir()
    for target in [
        NPM_BIN / "npm",
        NPM_BIN / "npx",
        *(PEERS / "python/bin" / name for name in ["uv", "uvx", "pipx", "python3"]),
    ]:
        (programs / target.name).write_text(f'#!/bin/sh\nexec {target} "$@"\n')
        (programs / target.name).chmod(0o755)
    user.env["PATH"] = f"{programs}:{user.env['PATH']}"


@pytest.fixture
def keyring(user: User) -> subprocess.Popen:
    bus = user.start("dbus-daemon", "--session", "--nofork", "--print-address")
    user.env["DBUS_SESSION_BUS_ADDRESS"] = bus.stdout.readline().strip()
    daemon = user.start("gnome-keyring-daemon", "--foreground", "--unlock", "--components=secrets")
    daemon.stdin.write("test")
    daemon.stdin.close()
    owner = ["dbus-send", "--session", "--print-reply", "--dest=org.freedesktop.DBus", "/"]
    owner += ["org.freedesktop.DBus.NameHasOwner", "string:org.freedesktop.secrets"]
    for _ in range(100):
        if "true" in user.run(*owner).stdout:
            return daemon
        time.sleep(0.1)
    raise TimeoutError("gnome-keyring did not start")
