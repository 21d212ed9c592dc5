"""What the parts of the benchmark share."""

import json
import os
import shlex
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

RELEASE = Path(os.environ.get("CARGO_TARGET_DIR", "target")).resolve() / "release"
SCRATCH = tempfile.TemporaryDirectory()
# A copy, as an installer makes: the file that the linker has just written starts more slowly.
MCPERMIT = shutil.copy(RELEASE / "mcpermit", SCRATCH.name)
SCRIPTED = str(RELEASE / "examples/scripted-server")
PEERS = Path(os.environ["MCPERMIT_PEERS"])
AGNIX = str(PEERS / "python/bin/agnix")


def write(path: str, content: object) -> str:
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(content if isinstance(content, str) else json.dumps(content, indent=2))
    return path


def median_ms(*commands: list[str], runs: int) -> list[float]:
    """In ten rounds, so that a machine whose speed drifts slows every command alike."""
    options = ["-N", "--ignore-failure", "--warmup", "2", "--runs", str(runs // 10), "--export-json", "times.out"]
    times = [[] for _ in commands]
    for _ in range(10):
        subprocess.run(["hyperfine", *options, *map(shlex.join, commands)], check=True, capture_output=True)
        for taken, result in zip(times, json.loads(Path("times.out").read_text())["results"], strict=True):
            taken += result["times"]
    return [statistics.median(taken) * 1000 for taken in times]


def peak_mb(command: list[str]) -> float:
    subprocess.run(["/usr/bin/time", "-q", "-f", "%M", "-o", "peak.out", *command], capture_output=True, check=False)
    return int(Path("peak.out").read_text()) / 1000


class Client:
    """The least that a client can do."""

    def __init__(self, command: list[str]) -> None:
        pipe = subprocess.PIPE
        self.child = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)
        about = {"name": "bare", "version": "1"}
        self.ask("initialize", {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": about})
        self.child.stdin.write(b'{"jsonrpc":"2.0","method":"notifications/initialized"}\n')
        self.ask("tools/list", {})

    def send(self, method: str, params: dict) -> None:
        self.child.stdin.write(
            json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).encode() + b"\n"
        )
        self.child.stdin.flush()

    def ask(self, method: str, params: dict) -> None:
        self.send(method, params)
        while b'"result"' not in (line := self.child.stdout.readline()):
            assert line and b'"error"' not in line, line

    def megabytes(self, key: str = "VmRSS") -> str:
        status = Path(f"/proc/{self.child.pid}/status").read_text()
        return f"{int(status.split(key + ':')[1].split()[0]) / 1000:.1f}"

    def close(self) -> None:
        self.child.stdin.close()
        self.child.wait()


def approve(root: str, servers: dict[str, list[str] | str], tool: str, **keys: object) -> list[str]:
    for name, server in servers.items():
        is_local = isinstance(server, list)
        launch = (
            {"Transport": "stdio", "Command": server[0], "Args": server[1:]}
            if is_local
            else {"Transport": "http", "Url": server}
        )
        write(f"{root}.set/{name}.json", {"Id": name, **launch, "Tools": [tool], **keys})
    for words in [["import", f"{root}.set"], ["enable", *servers], ["on"]]:
        subprocess.run([MCPERMIT, "--root", root, *words, "--consent"], check=True, capture_output=True)
    return [MCPERMIT, "--root", root]


def seconds(action: object, *arguments: object) -> float:
    started = time.perf_counter()
    action(*arguments)
    return time.perf_counter() - started
