"""How soon real servers are ready, and what they take, with and without mcpermit."""

import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from cached_registry import CachedRegistry
from host_drivers import CLAUDE, loopback
from measuring import MCPERMIT, PEERS, SCRIPTED, Client, approve, write

MEMORY = ["npx", "-y", "@modelcontextprotocol/server-memory@2026.8.31"]
SQLITE = ["uvx", "mcp-server-sqlite==2025.4.25", "--db-path", "notes.db"]
FROZEN = {"DependenciesAsOf": "2026-09-05T00:00:00Z", "Environment": {"MEMORY_FILE_PATH": "{data}/memory.jsonl"}}


def tree_mb(root: int) -> float:
    """The resident sizes of a process and all its descendants, added up."""
    resident = int(Path(f"/proc/{root}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6
    lists = [path.read_text() for path in Path(f"/proc/{root}/task").glob("*/children")]
    return resident + sum(tree_mb(int(child)) for child in "".join(lists).split())


def medians(measure: Callable[[list[str]], list[float]], commands: dict[str, list[str]], runs: int) -> dict:
    """The commands take turns, after one run of each that fills the caches."""
    rounds = [{name: measure(command) for name, command in commands.items()} for _ in range(runs + 1)][1:]
    columns = {name: zip(*(figures[name] for figures in rounds), strict=True) for name in commands}
    return {name: [statistics.median(column) for column in columns[name]] for name in commands}


def session(tool: str) -> Callable[[list[str]], list[float]]:
    def measure(command: list[str]) -> list[float]:
        began = time.perf_counter()
        client = Client(command)
        to_list = time.perf_counter() - began
        unused = tree_mb(client.child.pid)
        began = time.perf_counter()
        client.ask("tools/call", {"name": tool, "arguments": {}})
        to_result = to_list + time.perf_counter() - began
        in_use = tree_mb(client.child.pid)
        # The SQLite server outlives its input.
        if "uvx" in Path(command[0]).name:
            client.child.terminate()
        client.close()
        return [to_list * 1000, unused, to_result * 1000, in_use]

    return measure


def report(titles: list[str], figures: dict[str, list[float]]) -> None:
    """Each against the first."""
    base = next(iter(figures.values()))
    for name, own in figures.items():
        cells = [f"{title} {value:.1f} ({value / of:.3f})" for title, value, of in zip(titles, own, base, strict=True)]
        print(f"{name}: {', '.join(cells)}")


@contextmanager
def npm_registry() -> Iterator[None]:
    """On loopback, so that npx pays nothing for the network."""
    with CachedRegistry(PEERS / "rollout-cache") as registry:
        write(".npmrc", f"registry={registry.address}\nupdate-notifier=false\naudit=false\n")
        yield
        registry.shutdown()


def pinned(root: str, servers: dict[str, list[str]], tool: str, **keys: object) -> list[str]:
    command = approve(root, servers, tool, **keys)
    for words in [["pin", f"{root}.set"], ["import", f"{root}.set"], ["enable", *servers]]:
        subprocess.run([*command, *words, "--consent"], check=True, capture_output=True)
    return [MCPERMIT, "--root", os.path.abspath(root)]


def start() -> None:
    titles = ["ms to the list", "MB unused", "ms to the first result", "MB in use"]
    with npm_registry():
        commands = {
            "npx": MEMORY,
            "pinned and frozen": [*pinned("frozen", {"s": MEMORY}, "read_graph", **FROZEN), "serve", "s"],
            "and sandboxed": [*pinned("sandboxed", {"s": MEMORY}, "read_graph", **FROZEN, Sandbox={}), "serve", "s"],
        }
        report(titles, medians(session("read_graph"), commands, runs=15))

    date = "2025-05-01T00:00:00Z"
    os.environ |= {"UV_CACHE_DIR": str(PEERS / "uv-cache"), "UV_OFFLINE": "1"}
    # The cache was filled for this Python.
    launch = [str(PEERS / "python/bin/uvx"), "--python", "{}.{}.{}".format(*sys.version_info), *SQLITE[1:]]
    os.environ["PATH"] += f":{Path(sys.executable).resolve().parent}"
    commands = {
        "uvx": [launch[0], "--exclude-newer", date, *launch[1:]],
        "pinned and frozen": [*pinned("uvx", {"s": launch}, "list_tables", DependenciesAsOf=date), "serve", "s"],
    }
    report(titles, medians(session("list_tables"), commands, runs=15))


def sandbox() -> None:
    """What each sandbox adds to a server that starts at once."""
    closed = {"filesystem": {"denyRead": [], "allowWrite": [], "denyWrite": []}}
    settings = write("srt.json", closed | {"network": {"allowedDomains": [], "deniedDomains": []}})
    commands = {
        "alone": [SCRIPTED],
        "sandbox-runtime": [str(PEERS / "npm/node_modules/.bin/srt"), "--settings", settings, SCRIPTED],
        "gateway": [*approve("open", {"s": [SCRIPTED]}, "read"), "serve", "s"],
        "gateway and sandbox": [*approve("closed", {"s": [SCRIPTED]}, "read", Sandbox={}), "serve", "s"],
    }
    figures = medians(session("read"), commands, runs=31)
    alone = figures.pop("alone")
    added = {name: [own[0] - alone[0], own[3] - alone[3]] for name, own in figures.items()}
    report(["ms added", "MB added"], added)


def until_claude_is_ready(command: list[str]) -> list[float]:
    began = time.perf_counter()
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as host:
        while True:
            request = {"type": "control_request", "request_id": str(time.time()), "request": {"subtype": "mcp_status"}}
            print(json.dumps(request), file=host.stdin, flush=True)
            answer = next(json.loads(line) for line in host.stdout if '"control_response"' in line)
            states = {server["status"] for server in answer["response"]["response"]["mcpServers"]}
            assert states <= {"pending", "connected"}, answer
            if "pending" not in states:
                return [(time.perf_counter() - began) * 1000, tree_mb(host.pid)]
            time.sleep(0.02)


def claude() -> None:
    """Until Claude Code has connected to ten copies of the memory server."""
    names = [f"s{number}" for number in range(10)]
    with npm_registry(), loopback() as model:
        gateway = pinned("ten", dict.fromkeys(names, MEMORY), "read_graph", **FROZEN)
        launches = {
            "ten through npx": dict.fromkeys(names, MEMORY),
            "ten through mcpermit": {name: [*gateway, "serve", name] for name in names},
            "no server": {},
        }
        os.environ |= {"ANTHROPIC_BASE_URL": model.address, "ANTHROPIC_API_KEY": "made-up"}
        os.environ["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"] = "1"
        formats = ["-p", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose"]
        commands = {}
        for title, servers in launches.items():
            entries = {name: {"command": words[0], "args": words[1:]} for name, words in servers.items()}
            commands[title] = [CLAUDE, *formats, "--mcp-config", write(f"{title}.json", {"mcpServers": entries})]
        subprocess.run(MEMORY, input="", capture_output=True, check=True)
        report(["ms", "MB"], medians(until_claude_is_ready, commands, runs=5))
