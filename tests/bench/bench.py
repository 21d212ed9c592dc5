"""Measures mcpermit. The last lines name the parts. It prints figures, and judges none."""

import contextlib
import itertools
import json
import os
import random
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import zipfile
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from measuring import AGNIX, MCPERMIT, PEERS, SCRATCH, SCRIPTED, Client, approve, median_ms, peak_mb, seconds, write
from release_registry import Release, ReleaseRegistry
from starts import claude, sandbox, start
from teams import keyring, library, packages, run, sign_ins, signing_in


def host_file(servers: int = 1, version: str = "1.4.2") -> dict:
    server = {"command": "npx", "args": ["-y", f"notes-mcp@{version}"], "env": {"API_KEY": "${NOTES_KEY}"}}
    return {"mcpServers": {f"notes{number}": server for number in range(servers)}}


def folders(name: str, count: int, content: object) -> str:
    for number in range(count):
        write(f"{name}/{number}/.mcp.json", content)
    return name


def audit() -> None:
    """Both tools look one package up. It is Go's, so that no package manager takes part."""
    choices = random.Random(2026)
    write("audit/.mcp.json", {"mcpServers": {"s": {"command": "go", "args": ["run", "a.test/p7@v1.0.0"]}}})
    write("audit/go.mod", "module a.test/own\n\nrequire a.test/p7 v1.0.0\n")
    Path("osv-scanner/Go").mkdir(parents=True)
    os.environ["OSV_SCANNER_LOCAL_DB_CACHE_DIRECTORY"] = os.getcwd()
    for count in [25_000, 250_000]:
        with zipfile.ZipFile("osv-scanner/Go/all.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            for number in range(count):
                ranges = [{"type": "SEMVER", "events": [{"introduced": "0"}, {"fixed": "2.0.0"}]}]
                affected = [{"package": {"ecosystem": "Go", "name": f"a.test/p{number}"}, "ranges": ranges}]
                details = " ".join(choices.randbytes(4).hex() for _ in range(80))
                record = {"id": f"TEST-{number}", "modified": "2026-01-01T00:00:00Z", "details": details}
                archive.writestr(f"TEST-{number}.json", json.dumps(record | {"affected": affected}, indent=2))
        ours = ["prlimit", f"--data={512 << 20}", MCPERMIT, "audit", "audit/.mcp.json", "--advisories", "osv-scanner"]
        theirs = ["osv-scanner", "scan", "source", "--offline", "--no-call-analysis=go", "-L", "audit/go.mod"]
        times = [[], []]
        for _, (taken, command) in itertools.product(range(3), zip(times, [ours, theirs], strict=True)):
            started = time.monotonic()
            assert b"TEST-7" in subprocess.run(command, capture_output=True, check=False).stdout, command
            taken.append(time.monotonic() - started)
        own, other = map(statistics.median, times)
        memory = f"{peak_mb(ours):.0f} MB against {peak_mb(theirs):.0f} MB"
        print(f"audit, {count} records: {own:.2f} s against {other:.2f} s, ratio {own / other:.2f}; {memory}")


def check() -> None:
    for version, verdict in [("1.4.2", "clean"), ("latest", "one finding each")]:
        content = host_file(version=version)
        one, many = write(f"{version}/one/.mcp.json", content), folders(f"{version}/many", 1000, content)
        # The floors: starting a process, and reading the same files.
        cases = [("one file", one, ["true"], 1000), ("1,000 folders", many, ["rg", "-uu", "absent", many], 60)]
        for title, path, floor, runs in cases:
            commands = [MCPERMIT, "check", path], [AGNIX, path]
            ours, theirs, least, start = median_ms(*commands, floor, [MCPERMIT, "--version"], runs=runs)
            memory = " against ".join(f"{peak_mb(command):.1f} MB" for command in commands)
            print(
                f"{title}, {verdict}: {ours:.2f} ms against agnix's {theirs:.2f}, ratio {ours / theirs:.2f}; {memory}"
            )
            print(f"  {floor[0]}: {least:.2f} ms, ratio {least / theirs:.2f}; mcpermit --version: {start:.2f} ms")


def walk() -> None:
    tree = str(PEERS / "npm/node_modules")
    ours, theirs = median_ms([MCPERMIT, "check", "--no-ignore", tree], ["rg", "--files", "-uu", tree], runs=40)
    files = sum(len(names) for _, _, names in os.walk(tree))
    print(f"node_modules with {files} files: {ours:.0f} ms against rg's {theirs:.0f}, ratio {ours / theirs:.2f}")


def descriptor(number: int) -> dict:
    return {"Id": f"p{number}", "Transport": "http", "Url": f"https://h{number}.test/", "Tools": ["a", "b"]}


def settings(root: str, descriptors: Iterable[dict], *, is_on: bool = True) -> list[str]:
    """Saves them without indentation, so that more fit in a file, and returns the words that name the root."""
    profiles = [profile | {"Enabled": is_on} for profile in descriptors]
    write(f"{root}/mcp-servers.json", json.dumps({"SchemaVersion": 2, "Enabled": True, "Servers": profiles}))
    return ["--root", root]


def scaling() -> None:
    def words(count: int, word: str) -> dict:
        return {"mcpServers": {"s": {"command": "npx", "args": [word] * count}}}

    cases = {
        "files": lambda n: folders(f"files{n}", n, host_file()),
        "descriptors in a folder": lambda n: [write(f"set{n}/{i}.json", descriptor(i)) for i in range(n)] and f"set{n}",
        "servers in a file": lambda n: write(f"servers{n}/.mcp.json", host_file(n)),
        "profiles in settings": lambda n: write(f"s{n}/mcp-servers.json", {"Servers": list(map(descriptor, range(n)))}),
        "findings on one line": lambda n: write(f"line{n}/.mcp.json", json.dumps(host_file(n, "latest"))),
        "secrets in one server": lambda n: write(f"secrets{n}/.mcp.json", json.dumps(words(n, "--token=tangerine"))),
    }
    for title, make in cases.items():
        small, large = median_ms(*([MCPERMIT, "check", make(count)] for count in [1000, 10_000]), runs=30)
        print(f"{title}: 1,000 in {small:.1f} ms, 10,000 in {large:.1f} ms, {large / small:.1f} times")


def growth_inputs(n: int) -> dict[str, list[str]]:
    """Writes the inputs of size `n` into the current folder, and returns the commands that take them."""

    def policy(name: str, pattern: str, count: int) -> list[str]:
        return ["--policy", write(name, {"allowedMcpServers": [{"serverUrl": pattern % i} for i in range(count)]})]

    for i in range(n):
        write(f"set/p{i}.json", descriptor(i))
        write(f"waived/{i}/.mcp.json", host_file(version="latest"))
        write(f"fixable/{i}/.mcp.json", {"mcpServers": {"s": {"url": f"https://h{i}.test/"}}})
    waiver = "[[waive]]\nrule = 'unpinned-package'\npath = '%d/.mcp.json'\nreason = 'Later.'\n"
    write("waived/mcpermit.toml", "".join(waiver % i for i in range(n)))
    dead = {
        f"p{i}": {"command": "mcpermit", "args": ["serve", f"p{i}", "--root", os.path.abspath("none")]}
        for i in range(n)
    }
    write("dead/.mcp.json", {"mcpServers": dead})
    call = {"time": "2026-01-01T00:00:00Z", "profile": "p0", "host": "h", "outcome": "ok", "milliseconds": 1}
    write("on/log/calls.jsonl", "".join(json.dumps(call | {"tool": f"t{i % 50}"}) + "\n" for i in range(10 * n)))
    document = {"uri": Path(".mcp.json").absolute().as_uri(), "text": json.dumps(host_file(n, "latest"), indent=2)}
    edit = json.dumps({"method": "textDocument/didOpen", "params": {"textDocument": document}})
    write("input", f"Content-Length: {len(edit)}\r\n\r\n{edit}")
    profiles = list(map(descriptor, range(n)))
    on, off = settings("on", profiles), settings("off", profiles, is_on=False)
    few = settings("few", profiles[: n // 10])
    grants = {"Read": [f"/srv/{i}" for i in range(n)], "Network": [f"h{i}.test" for i in range(n)]}
    local = {"Id": "s", "Transport": "stdio", "Command": SCRIPTED, "Tools": ["read"]}
    write("boxed.json", local | {"Sandbox": grants})
    pins = [{"name": f"t{i}", "description": "Reads a note.", "inputSchema": {"type": "object"}} for i in range(n)]
    pinned = settings("pinned", [local | {"Tools": [pin["name"] for pin in pins], "PinnedTools": pins}])
    write("requests", json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/list"}) + "\n")
    return {
        "check, N waivers and N files": ["check", "waived"],
        "emit --write, removing N": [
            *settings("none", []),
            "emit",
            "--for",
            "cursor",
            "--write",
            "dead/.mcp.json",
            "--prune",
            "--dry-run",
        ],
        "emit --write for Codex, N/10 profiles": [
            *few,
            "emit",
            "--for",
            "codex",
            "--write",
            "config.toml",
            "--dry-run",
        ],
        "list, 2N patterns and N/10 profiles": [*few, "list", *policy("patterns.json", "https://*.x%d.test/*", 2 * n)],
        "emit, N profiles and N entries": [*on, "emit", *policy("entries.json", "https://h%d.test/", n)],
        "enable, N IDs": [*off, "enable", *(f"p{i}" for i in range(n)), "--consent"],
        "disable, N IDs": [*settings("to-disable", profiles), "disable", *(f"p{i}" for i in range(n))],
        "check --fix, N files": ["check", "--fix", "--dry-run", "fixable"],
        "sync, N descriptors": ["--root", "new", "sync", "set", "--enable", "--hosts", "cursor"],
        "inventory, N files": ["inventory", "fixable", "--approved", "set"],
        "log, 10N calls": [*on, "log"],
        "lsp, an edit with N findings": ["lsp"],
        "check --approved, N entries": ["check", "fixable", "--approved", "set"],
        "update, N descriptors in one folder": ["update", "set"],
        "draft --out, N servers": ["draft", "fixable", "--out", "drafts"],
        "emit --from --write, N files": [*["emit", "--from", "set"], *["--write", "fixable", "--dry-run"]],
        "policy generate, N descriptors": ["policy", "generate", "set", "--gateway-command", "mcpermit"],
        "check, a sandbox of 2N grants": ["check", "boxed.json"],
        "test, a sandbox of 2N grants": ["test", "--from", "boxed.json", "--consent"],
        "status, N sandboxes": [
            *settings("boxes", (local | {"Id": f"p{i}", "Sandbox": {"Write": ["/srv"]}} for i in range(n))),
            "status",
        ],
        "serve, a list of N pins": [*pinned, "serve", "s"],
    }


def update() -> None:
    registry = ReleaseRegistry()
    registry.delay = 0.2
    for number in range(200):
        # The newest release of one package in five is too young.
        ages = [400] * 19 + [1 if number % 5 == 0 else 30]
        registry.add(f"p{number}", [Release(f"1.{minor}.0", age) for minor, age in enumerate(ages)])
    env = os.environ | {
        "PATH": f"{PEERS}/npm/node_modules/.bin:{PEERS}/python/bin:{os.environ['PATH']}",
        "npm_config_registry": f"{registry.address}/main/npm/",
        "UV_DEFAULT_INDEX": f"{registry.address}/main/simple/",
    }
    for line, count in itertools.product(["npx p%d", "npx p%d@1.0.0", "uvx p%d", "uvx p%d==1.0.0"], [1, 50, 200]):
        launches = [(line % number).split() for number in range(count)]
        servers = {f"s{n}": {"command": words[0], "args": words[1:]} for n, words in enumerate(launches)}
        path, times = write("update/.mcp.json", json.dumps({"mcpServers": servers})), []
        for _ in range(1 if count > 50 else 3):
            with tempfile.TemporaryDirectory() as cache:
                started = time.perf_counter()
                caches = {"npm_config_cache": cache, "UV_CACHE_DIR": cache}
                subprocess.run(
                    [MCPERMIT, "update", "--dry-run", path], env=env | caches, check=True, capture_output=True
                )
                times.append(time.perf_counter() - started)
        print(f"update, {count} of `{line}`: {statistics.median(times):.2f} s")


def growth() -> None:
    def processor_ms(words: list[str]) -> float:
        shutil.copy("saved", "off/mcp-servers.json")
        shutil.rmtree("drafts", ignore_errors=True)
        shutil.copy("on/mcp-servers.json", "to-disable")
        with open("requests" if "serve" in words else "input") as stdin:
            before = resource.getrusage(resource.RUSAGE_CHILDREN)
            done = subprocess.run([MCPERMIT, *words], stdin=stdin, capture_output=True, check=False)
            after = resource.getrusage(resource.RUSAGE_CHILDREN)
        # A refusal would be quick, and say nothing of growth.
        assert done.stdout and b"error:" not in done.stderr, done.stderr[:500]
        return (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime) * 1000

    commands = {}
    for n in [500, 5000]:
        os.mkdir(f"growth{n}")
        with contextlib.chdir(f"growth{n}"):
            commands[n] = growth_inputs(n)
            shutil.copy("off/mcp-servers.json", "saved")
    for title in commands[500]:
        times = {n: [] for n in commands}
        # The two sizes take turns.
        for n in [*commands] * 9:
            with contextlib.chdir(f"growth{n}"):
                times[n].append(processor_ms(commands[n][title]))
        small, large = map(statistics.median, times.values())
        print(f"{title}: 500 in {small:.0f} ms, 5,000 in {large:.0f} ms, {large / small:.1f} times")


def limits() -> None:
    def servers(count: int, server: object) -> str:
        return json.dumps({"mcpServers": {f"s{number}": server for number in range(count)}})

    def script(words: int) -> dict:
        return {"command": "sh", "args": ["-c", "npx a;" * (words // 2)]}

    usual = settings("usual", map(descriptor, range(10_000)))
    numbers = "[" + "0," * 7_500_000 + "0]"
    write("walk/p.json", descriptor(0))
    write("walk/data.json", numbers)
    aliases = "".join(f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 30))
    pinned = descriptor(0) | {"PinnedTools": [{"name": "a", "x": [{"a": 0}] * 49_000}]}
    cases = {
        "50 MB": ["check", write("large/.mcp.json", "[" + "0," * 25_000_000 + "0]")],
        "15 MB of numbers in a host's file": ["check", write("dense/.mcp.json", numbers)],
        "the same in an unrelated file of a folder": ["check", "walk"],
        "10,000 levels": ["check", write("deep/.mcp.json", "[" * 10_000 + "]" * 10_000)],
        "alias bomb": ["check", write("bomb.agent.md", f"---\na0: &a0 x\n{aliases}---\n")],
        "700,000 servers": ["check", write("crowd/.mcp.json", servers(700_000, 0))],
        "a script of 5 million words": ["check", write("script/.mcp.json", servers(1, script(5_000_000)))],
        "seven scripts of 99,000 words": ["check", write("scripts/.mcp.json", servers(7, script(99_000)))],
        "100,000 servers with findings, as SARIF": [
            *["check", "--format", "sarif"],
            write("findings/.mcp.json", servers(100_000, {"command": "npx", "args": ["-y", "a", 1]})),
        ],
        "import, 98,000 pinned values": ["--root", "new", "import", write("pinned.json", pinned), "--consent"],
        "emit --write for Cursor, 10,000 profiles": [*usual, "emit", "--for", "cursor", "--write", "c.json"],
        "the same for Codex": [*usual, "emit", "--for", "codex", "--write", "c.toml"],
        "list, 90,000 profiles": [*settings("many", map(descriptor, range(90_000))), "list"],
        "off, 100,000 profiles with one ID": [*settings("same", [descriptor(0) | {"Tools": ["a"]}] * 100_000), "off"],
        "off, 686,000 pinned values": [*settings("pins", [pinned | {"Id": f"p{n}"} for n in range(7)]), "off"],
    }

    def cap() -> None:
        resource.setrlimit(resource.RLIMIT_AS, (512 << 20, 512 << 20))

    for title, words in cases.items():
        started = time.perf_counter()
        done = subprocess.run([MCPERMIT, *words], capture_output=True, text=True, preexec_fn=cap, check=False)
        elapsed = (time.perf_counter() - started) * 1000
        first_line = (done.stderr or done.stdout).split("\n")[0][:120]
        print(f"{title} under a 512 MB cap: exit {done.returncode} in {elapsed:.0f} ms; {first_line}")


def probe() -> None:
    def test(command: list[str]) -> None:
        subprocess.run([*command, "test"], check=True, capture_output=True)

    everything = [str(PEERS / "npm/node_modules/.bin/mcp-server-everything")]
    command = approve("one", {"everything": everything}, "echo")
    pairs = [(seconds(test, command), seconds(lambda: Client(everything).close())) for _ in range(30)]
    ours, bare = (statistics.median(times) * 1000 for times in zip(*pairs, strict=True))
    print(f"test on server-everything: {ours:.0f} ms against a bare client's {bare:.0f}, ratio {ours / bare:.2f}")
    command = approve("twenty", {f"s{number}": [SCRIPTED, "slow=1000"] for number in range(20)}, "read")
    print(f"twenty servers that each wait 1 s: {statistics.median(seconds(test, command) for _ in range(5)):.2f} s")


def gateway() -> None:
    piped = Client(["sh", "-c", 'cat | "$0" | cat', SCRIPTED])
    served = Client([*approve("gateway", {"s": [SCRIPTED]}, "read"), "serve", "s"])
    with keyring():
        command = approve("boxed", {"s": [SCRIPTED]}, "read", Sandbox={})
        run(*signing_in(command, "s"))
        time_calls(piped, served, Client([*command, "serve", "s"]))


def time_calls(piped: Client, served: Client, boxed: Client) -> None:
    call = "tools/call", {"name": "read", "arguments": {"text": "hello"}}
    times = {piped: [], served: [], boxed: []}
    # Settings that were saved in the last three seconds are read for every call.
    time.sleep(3)
    for _ in range(20):
        for client, taken in times.items():
            taken += [seconds(client.ask, *call) for _ in range(2000)]
    bare, ours, confined = (statistics.median(taken) * 1000 for taken in times.values())
    print(f"median call: {ours:.3f} ms through the gateway, {bare:.3f} ms between two cats, ratio {ours / bare:.2f}")
    print(f"  {confined:.3f} ms with a sandbox and a sign-in")
    for client in times:
        client.close()


def soak() -> None:
    with subprocess.Popen([SCRIPTED, "http", "handshake-only"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as http:
        servers = {"stdio": [SCRIPTED], "http": http.stdout.readline().decode().strip()}
        for transport, server in servers.items():
            command = approve(f"soak-{transport}", {"s": server}, "read")
            many_calls(command, transport)
            unread_results(command, transport)


def many_calls(command: list[str], transport: str) -> None:
    """One call in fifty is given a fault, and ten pass the limit for a message."""
    outcomes = dict.fromkeys(["nan", "latin-1", "garble", "fail", "ask"], "error") | {
        "null-id": "ok",
        "write": "refused",
    }
    outcomes |= {"restart": "ok", "hang-up": "error", "bad-request": "error"} if transport == "http" else {}
    client, choice, expected, samples = Client([*command, "serve", "s"]), random.Random(1), Counter(), []
    for number in range(100_000):
        fault = choice.choice(list(outcomes)) if choice.random() < 0.02 else None
        is_huge = number % 10_000 == 5000
        arguments = {"size": 17 << 20} if is_huge else {"then": fault, "progress": int(fault == "null-id")}
        name = "write" if fault == "write" and not is_huge else "read"
        client.send("tools/call", {"name": name, "arguments": arguments})
        outcome = "error" if is_huge else outcomes.get(fault, "ok")
        assert ("result" in json.loads(client.child.stdout.readline())) == (outcome == "ok"), arguments
        expected[outcome] += 1
        if number % 20_000 == 19_999:
            samples.append(f"{client.megabytes()} MB and {len(os.listdir(f'/proc/{client.child.pid}/fd'))}")
    client.close()
    log = json.loads(subprocess.run([*command, "log", "--format", "json"], check=True, capture_output=True).stdout)
    logged = Counter(call["outcome"] for call in log["calls"])
    print(f"{transport}: memory and descriptors after each 20,000 calls:", "; ".join(samples))
    print(f"{transport}: made {dict(expected)}, logged {dict(logged)}")


def unread_results(command: list[str], transport: str) -> None:
    client = Client([*command, "serve", "s"])
    for _ in range(60):
        client.send("tools/call", {"name": "read", "arguments": {"size": 10_000_000}})
    time.sleep(5)
    whole = sum(len(client.child.stdout.readline()) > 10_000_000 for _ in range(60))
    print(f"{transport}: 60 results of 10 MB, unread for 5 s: {whole} arrive; at most {client.megabytes('VmHWM')} MB")
    client.close()


with SCRATCH as scratch:
    parts = [check, walk, scaling, growth, update, audit, packages, sign_ins, library, limits]
    for part in [*parts, probe, gateway, soak, start, sandbox, claude]:
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            # Each has a home of its own.
            home = tempfile.mkdtemp(dir=scratch)
            os.chdir(home)
            os.environ.clear()
            os.environ |= {"HOME": home, "PATH": f"{PEERS}/node/bin:/usr/bin:/bin"}
            part()
