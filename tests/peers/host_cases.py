"""Good and bad files for each host. Each has the server under test, `probe`, and a sound one, `control`."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

# These stand for what is known only when a case runs.
PROBE, CONTROL, HOME, URL = "@HOME@/bin/probe", "@HOME@/bin/control", "@HOME@", "@URL@"
VARIABLES = {"GREETING": "hello"}


@dataclass(frozen=True)
class Case:
    host: str
    name: str
    path: str
    text: str
    # What the author means the server to get, as an argument or in the variable VALUE.
    meant: str | None = None


@dataclass(frozen=True)
class Format:
    """How a host's file is written, and how to spoil it."""

    host: str
    path: str
    key: str = "mcpServers"

    def local(self, command: object = PROBE, args: object = (), env: object = None, **fields: object) -> dict:
        if self.host == "opencode":
            launch = {"type": "local", "command": [command, *args]} | ({"environment": env} if env else {})
        else:
            launch = {"command": command, "args": args} | ({"env": env} if env else {})
        return launch | fields

    def remote(self, url: str = URL, **fields: object) -> dict:
        kind = {"opencode": {"type": "remote"}, "codex": {}}.get(self.host, {"type": "http"})
        return kind | {"url": url} | fields

    def servers(self, entry: dict | None = None) -> dict:
        return {"control": self.local(CONTROL), "probe": self.local() if entry is None else entry}

    def render(self, document: dict) -> str:
        if self.host == "codex":
            return "".join(f"{key} = {toml(value)}\n" for key, value in document.items())
        return json.dumps(document, indent=2)

    def file(self, name: str, content: dict | str, path: str | None = None) -> Case:
        return Case(self.host, name, path or self.path, content if isinstance(content, str) else self.render(content))

    def entry(self, name: str, entry: dict, meant: str | None = None) -> Case:
        return Case(self.host, name, self.path, self.render({self.key: self.servers(entry)}), meant)

    def variable(self, name: str, reference: str) -> Case:
        return self.entry(name, self.local(env={"VALUE": reference}), VARIABLES["GREETING"])

    def files(self, prefix: str = "") -> Iterator[Case]:
        """Cases about the file as a whole."""
        good = self.render({self.key: self.servers()})
        yield self.file(f"{prefix}good", good)
        yield self.file(f"{prefix}bom", f"\ufeff{good}")
        yield self.file(f"{prefix}bare-map", self.servers())
        yield self.file(f"{prefix}wrong-key", {"servers" if self.key == "mcpServers" else "mcpServers": self.servers()})
        yield self.file(f"{prefix}unknown-top-key", {self.key: self.servers(), "note": "x"})
        yield self.entry(f"{prefix}lone-surrogate", self.local(env={"NOTE": "\ud83d"}))
        if self.host == "codex":
            yield self.file(f"{prefix}comment", f"# A comment.\n{good}")
            yield self.file(f"{prefix}trailing-comma", good.removesuffix(" }\n") + ", }\n")
        else:
            yield self.file(f"{prefix}comment", f"// A comment.\n{good}")
            yield self.file(f"{prefix}trailing-comma", good.removesuffix("\n}") + ",\n}")

    def entries(self) -> Iterator[Case]:
        """Cases about one entry, which every host can be asked."""
        yield self.entry("remote", self.remote())
        yield self.entry("url-without-type", {"url": URL})
        yield self.entry("empty-url", self.remote(""))
        yield self.entry("type-stdio", self.local(type="stdio"))
        yield self.entry("type-local", self.local(type="local"))
        yield self.entry("type-streamable-http", self.remote(type="streamable-http"))
        yield self.entry("command-and-url", self.local(url=URL))
        yield self.entry("number-in-env", self.local(env={"VALUE": 8080}), "8080")
        yield self.entry("number-in-args", self.local(args=[8080]), "8080")
        yield self.entry("command-line", self.local(f"{PROBE} --quiet"), "--quiet")
        yield self.entry("tilde-command", self.local("~/bin/probe"))
        yield self.entry("tilde-argument", self.local(args=["~/notes"]), f"{HOME}/notes")
        yield self.entry("unknown-key", self.local(note="x"))
        yield self.variable("variable-braces", "${GREETING}")
        yield self.variable("variable-bare", "$GREETING")
        yield self.variable("variable-env-colon", "${env:GREETING}")
        timeout = "startup_timeout_ms" if self.host == "codex" else "timeout"
        for name, value in {"tiny": 30, "huge": 10**10, "string": "60000"}.items():
            yield self.entry(f"timeout-{name}", self.local(**{timeout: value}))
        if self.host != "opencode":
            yield self.entry("args-string", self.local(args="--quiet"), "--quiet")
            yield self.entry("command-array", {"command": [PROBE]})
            yield self.entry("no-args", {"command": PROBE})


def toml(value: object) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {toml(item)}" for key, item in value.items()) + " }"
    return json.dumps(value)


CLAUDE = Format("claude-code", ".mcp.json")
GEMINI = Format("gemini", ".gemini/settings.json")
OPENCODE = Format("opencode", "opencode.json", "mcp")
CODEX = Format("codex", "../.codex/config.toml", "mcp_servers")
COPILOT = Format("copilot-cli", "../.copilot/mcp-config.json")
COPILOT_WORKSPACE = Format("copilot-cli", ".github/mcp.json")
FORMATS = [CLAUDE, GEMINI, OPENCODE, CODEX, COPILOT]

CASES = [
    *(case for host in FORMATS for case in [*host.files(), *host.entries()]),
    *COPILOT_WORKSPACE.files("workspace-"),
    CLAUDE.file("in-dot-claude", {"mcpServers": CLAUDE.servers()}, ".claude/mcp.json"),
    CLAUDE.file("in-settings", {"mcpServers": CLAUDE.servers()}, ".claude/settings.json"),
    CLAUDE.file("user-good", {"mcpServers": CLAUDE.servers()}, "../.claude.json"),
    CLAUDE.file("user-lone-surrogate", {"mcpServers": CLAUDE.servers(), "note": "\ud83d"}, "../.claude.json"),
    GEMINI.entry("http-url", {"httpUrl": URL}),
    OPENCODE.entry("command-without-type", {"command": [PROBE]}),
    OPENCODE.entry("command-string", {"type": "local", "command": PROBE}),
    OPENCODE.entry("args-key", OPENCODE.local() | {"args": ["--quiet"]}, "--quiet"),
    OPENCODE.entry("env-key", OPENCODE.local() | {"env": {"VALUE": "hello"}}, "hello"),
    OPENCODE.variable("variable-own", "{env:GREETING}"),
    CODEX.entry("timeout-seconds", CODEX.local(startup_timeout_sec=30)),
    CODEX.entry("bearer-token", CODEX.remote(bearer_token="x")),
    COPILOT.entry("tools-string", COPILOT.local(tools="*")),
]
# Some of the shared cases spell the same file for a host, and one run of it is enough.
CASES = list({(case.host, case.path, case.text): case for case in reversed(CASES)}.values())[::-1]
