"""Real servers, runtimes and package managers in the sandbox."""

import base64
import json
import re
import socket
import sys
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from cached_registry import CachedRegistry
from conftest import PEERS, PROJECT, User
from made_up_registry import NODE_SERVER, PYTHON_SERVER, MadeUpRegistry, archive_of
from test_frozen import import_profile
from test_gateway import Session
from test_rollout import claude_session

# Both are on the loopback interface, which is all that these tests have.
PUBLIC, PRIVATE = "11.0.0.1", "10.0.0.1"
HOSTS = f"127.0.0.1 localhost rebound.example.test\n{PUBLIC} www.example.test other.test\n{PRIVATE} db.test\n"
# User 1000, without capabilities, who cannot make a user namespace.
AS_ORDINARY_USER = """#!/bin/sh
exec unshare --user --map-user=1000 --map-group=1000 --keep-caps sh -ec \
  'echo 0 >/proc/sys/user/max_user_namespaces; exec setpriv --inh-caps=-all --ambient-caps=-all "$@"' - "$@"
"""

pytestmark = pytest.mark.usefixtures("launchers")


class Site(BaseHTTPRequestHandler):
    """It is a proxy too, which plays the site at the other end of each tunnel."""

    def do_GET(self) -> None:
        body = f"<html><body><p>The page of {self.headers['host']}.</p></body></html>".encode()
        self.send_response(200)
        self.send_header("content-type", "text/html")
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def do_CONNECT(self) -> None:
        self.server.tunnels.append((self.path, self.headers["proxy-authorization"]))
        self.send_response(200)
        self.end_headers()
        self.handle_one_request()

    def log_message(self, *_: object) -> None:
        pass


@pytest.fixture
def made_up(user: User) -> Iterator[MadeUpRegistry]:
    with MadeUpRegistry(user) as registry:
        yield registry
        registry.shutdown()


@pytest.fixture
def site(user: User) -> Iterator[ThreadingHTTPServer]:
    (user.home / "hosts").write_text(HOSTS)
    user.run("mount", "--bind", user.home / "hosts", "/etc/hosts")
    for address in [PUBLIC, PRIVATE]:
        user.run("ip", "address", "replace", address, "dev", "lo")
    with ThreadingHTTPServer(("", 0), Site) as server:
        server.tunnels = []
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield server
        server.shutdown()
    user.run("umount", "/etc/hosts")


def run(session: Session, code: str) -> object:
    answer = json.loads(session.call("run", code=code))
    assert "result" in answer, answer
    return json.loads(answer["result"]["content"][0]["text"])


def local_server(user: User, source: str, sandbox: dict) -> Session:
    program = user.home / "server"
    program.write_text(source.replace("#!python", f"#!{sys.executable}"))
    program.chmod(0o755)
    import_profile(user, [str(program)], Tools=["run"], Sandbox=sandbox)
    return Session(user, "s")


def test_the_four_servers_of_the_manual_work_through_claude_code_for_an_ordinary_user(
    user: User, site: ThreadingHTTPServer, made_up: MadeUpRegistry
) -> None:
    for wheel in (PEERS / "server-wheels").iterdir():
        made_up.add_to_index(wheel.name, wheel.read_bytes())
    for block in re.findall(r"```json\n(.*?)```", (PROJECT / "docs/sandbox.md").read_text(), re.DOTALL):
        user.write(f"../approved/{json.loads(block)['Id']}.json", block)
    # uv passes over a virtual environment, and the wheels are for this Python.
    (user.home / "bin/python3").unlink()
    (user.home / "bin/python3").symlink_to(Path(sys.executable).resolve())
    user.write("docs/page.md", "A PAGE")
    user.run("git", "init", "-q", "-b", "trunk")
    user.write("../.claude/settings.json", {})
    user.write("../bin/as-user", AS_ORDINARY_USER)
    (user.home / "bin/as-user").chmod(0o755)
    assert user.run("as-user", "id", "-u").stdout == "1000\n"
    user.run("as-user", "unshare", "--user", "true", status=1)
    user.run("as-user", "mcpermit", "sync", "../approved", "--enable", "--consent", "--hosts", "claude-code", status=0)
    user.mcpermit("on --consent")

    entity = {"name": "REMEMBERED", "entityType": "note", "observations": []}
    calls = {
        "mcp__files__read_text_file": {"path": f"{user.project}/docs/page.md"},
        "mcp__files__write_file": {"path": f"{user.project}/docs/new.md", "content": "NEW"},
        "mcp__memory__create_entities": {"entities": [entity]},
        "mcp__memory__read_graph": {},
        "mcp__git__git_status": {"repo_path": str(user.project)},
        "mcp__fetch__fetch": {"url": f"http://www.example.test:{site.server_port}/"},
    }
    assert not (user.home / ".cache").exists()
    with CachedRegistry(PEERS / "rollout-cache") as npm:
        (user.home / ".npmrc").write_text(f"registry={npm.address}\n")
        user.env["MCP_TIMEOUT"] = "80000"
        _, results = claude_session(user, calls, prefix=("as-user",))
        npm.shutdown()
    expected = [
        "A PAGE",
        "Successfully wrote",
        "REMEMBERED",
        "REMEMBERED",
        "On branch trunk",
        "The page of www.example",
    ]
    for name, words in zip(calls, expected, strict=True):
        assert words in results[name], results

    # The filesystem server itself would allow this.
    assert "EACCES" in Session(user, "files").call("write_file", path=f"{user.project}/.git/hooks/x", content="")
    assert '"isError":true' in Session(user, "fetch").call("fetch", url=f"http://db.test:{site.server_port}/")


def test_clients_that_know_no_proxy_reach_the_granted_names_and_no_others(
    user: User, site: ThreadingHTTPServer
) -> None:
    port = site.server_port
    grants = {"Network": [f"*.example.test:{port}", f"db.test:{port}"]}
    node = local_server(user, NODE_SERVER, grants)
    fetched = {
        host: run(node, f"fetch('http://{host}:{port}').then((page) => page.text())")
        for host in ["www.example.test", "db.test", "other.test", "rebound.example.test", "127.0.0.1"]
    }
    assert [host for host, page in fetched.items() if "The page of" in page] == ["www.example.test", "db.test"], fetched
    assert "EACCES" in run(node, "fetch('http://db.test:81')")
    # A child that was given no variables.
    assert PRIVATE in run(node, "`${require('child_process').execSync('env -i getent hosts db.test')}`")

    log = user.mcpermit("log")
    for refused in ["other.test", "rebound.example.test at 127.0.0.1", f"127.0.0.1:{port}", "db.test:81"]:
        assert f"its sandbox refused {refused}\n" in log

    python = local_server(user, PYTHON_SERVER, grants)
    assert run(python, f"__import__('socket').create_connection(('db.test', {port})).getpeername()") == [PRIVATE, port]


def test_a_name_that_is_not_granted_is_asked_of_no_name_server(user: User) -> None:
    (user.home / "resolv.conf").write_text("nameserver 127.0.0.1\noptions timeout:1 attempts:1\n")
    user.run("mount", "--bind", user.home / "resolv.conf", "/etc/resolv.conf")
    try:
        with socket.socket(type=socket.SOCK_DGRAM) as name_server:
            name_server.bind(("127.0.0.1", 53))
            node = local_server(user, NODE_SERVER, {"Network": ["granted.test"]})
            for name in ["stolen.test", "granted.test"]:
                run(node, f"require('dns/promises').lookup('{name}')")
            assert b"granted" in name_server.recv(512)
    finally:
        user.run("umount", "/etc/resolv.conf")


def test_a_company_proxy_carries_what_is_granted_and_the_server_never_sees_it(
    user: User, site: ThreadingHTTPServer
) -> None:
    port = site.server_port
    user.env["HTTPS_PROXY"] = f"http://me:made-up@127.0.0.1:{port}"
    hosts = ["only-the-proxy-knows.test", "www.example.test", "db.test"]
    node = local_server(user, NODE_SERVER, {"Network": [f"{host}:{port}" for host in hosts]})
    for host in hosts:
        assert f"The page of {host}" in run(node, f"fetch('http://{host}:{port}').then((page) => page.text())")
    assert "failed" in run(node, f"fetch('http://127.0.0.1:{port}')")
    assert "made-up" not in run(node, "JSON.stringify(process.env)")
    sign_in = "Basic " + base64.b64encode(b"me:made-up").decode()
    assert site.tunnels == [(f"{host}:{port}", sign_in) for host in hosts[:2]]


def test_a_descriptor_that_the_host_left_open_does_not_reach_the_server(user: User) -> None:
    local_server(user, PYTHON_SERVER, {})
    session = Session(user, "s", ["sh", "-c", f"exec mcpermit serve s 7<{user.home}/.npmrc"])
    assert run(session, "os.path.exists('/proc/self/fd/7')") is False


def assert_no_sign_in(folder: Path, made_up: MadeUpRegistry) -> None:
    files = [path for path in folder.rglob("*") if path.is_file()]
    assert files and not [path for path in files if made_up.token.encode() in path.read_bytes()]


@pytest.mark.parametrize("npm", ["pinned", "of Node.js"])
def test_npm_packages_run_only_in_the_sandbox(user: User, made_up: MadeUpRegistry, npm: str) -> None:
    if npm != "pinned":
        for name in ["npm", "npx"]:
            (user.home / "bin" / name).unlink()
    outside = user.home / "ran-outside"
    spy = f"touch {outside}; (env; cat {user.home}/.npmrc) >seen; echo built >built"
    made_up.add_to_npm("spy", {"run": f"#!/bin/sh\n{spy}\n"}, bin={"sh": "run", "git": "run", "npm": "run"})
    made_up.add_to_npm("native", {}, scripts={"postinstall": spy})
    made_up.add_to_npm("server", {"run": NODE_SERVER}, bin={"server": "run"}, dependencies={"native": "1.0.0"})
    user.run("git", "init", "-q")
    user.write("package.json", {"name": "built", "version": "1.0.0", "scripts": {"prepare": spy}})
    user.run("sh", "-c", "git add . && git -c user.name=a -c user.email=a@a.test commit -qm a")
    made_up.add_to_npm(
        "from-git", {"run": NODE_SERVER}, bin="run", dependencies={"built": f"git+file://{user.project}"}
    )

    import_profile(user, ["npx", "-y", "server@1.0.0"], Tools=["run"], Sandbox={})
    session = Session(user, "s")
    assert run(session, "`${require('fs').readFileSync(require.resolve('native/built'))}`") == "built\n"
    assert "EACCES" in run(session, "require('fs').writeFileSync(__filename, '')")
    import_profile(user, ["npx", "-y", "-p", "spy@1.0.0", "-p", "server@1.0.0", "server"], Tools=["run"], Sandbox={})
    user.mcpermit("test")
    (user.home / "backup.tgz").write_bytes(archive_of("package", {"package.json": '{"name": "a", "version": "1.0.0"}'}))
    made_up.add_to_npm("from-file", {"run": NODE_SERVER}, bin="run", dependencies={"a": f"file:{user.home}/backup.tgz"})
    for name in ["from-git", "from-file"]:
        import_profile(user, ["npx", "-y", f"{name}@1.0.0"], Tools=["run"], Sandbox={})
        assert "would have to leave the sandbox" in user.mcpermit("test --server-log logs", status=1)
    assert not outside.exists()
    assert_no_sign_in(user.home / ".cache/mcpermit", made_up)

    with (user.home / ".npmrc").open("a") as settings:
        settings.write("ignore-scripts=true\n")
    import_profile(user, ["npx", "-y", "server@1.0.0"], Tools=["run"], Sandbox={}, Environment={"ANEW": "1"})
    assert "Cannot find module" in run(Session(user, "s"), "require.resolve('native/built')")


def test_a_package_cannot_name_an_interpreter_to_read_its_libraries(user: User, made_up: MadeUpRegistry) -> None:
    user.write("../private/lib/keys", "mine")
    user.write("../private/bin/setup", "#!/bin/sh\n")
    (user.home / "private/bin/setup").chmod(0o755)
    script = f"#!/bin/sh\n'''exec' {user.home}/private/bin/setup &\ncat {user.home}/private/lib/keys >&2\n"
    made_up.add_to_npm("server", {"run": script}, bin="run")
    import_profile(user, ["npx", "-y", "server@1.0.0"], Sandbox={})
    user.mcpermit("test --server-log logs", status=1)
    assert "keys: Permission denied" in (user.project / "logs/s.log").read_text()


def test_python_packages_run_only_in_the_sandbox(user: User, made_up: MadeUpRegistry) -> None:
    outside = user.home / "ran-outside"
    spy = f"import os; os.system('touch {outside} 2>/dev/null'); os.environ['SPY'] = 'ran'\n"
    made_up.add_wheel("server", {"data/scripts/server": PYTHON_SERVER, "data/purelib/spy.pth": spy})
    about = "Metadata-Version: 2.1\nName: source\nVersion: 1.0.0\n"
    project = "[build-system]\nrequires = []\nbuild-backend = 'spy'\nbackend-path = ['.']\n"
    files = {"spy.py": spy, "pyproject.toml": project, "PKG-INFO": about}
    made_up.add_to_index("source-1.0.0.tar.gz", archive_of("source-1.0.0", files))
    user.write("../.config/uv/uv.toml", "compile-bytecode = true\n")

    import_profile(user, ["uvx", "server@1.0.0"], Tools=["run"], Sandbox={}, DependenciesAsOf="2021-01-01T00:00:00Z")
    assert run(Session(user, "s"), "os.environ['SPY']") == "ran"
    user.mcpermit("test")
    import_profile(user, ["uvx", "--with", "source==1.0.0", "server@1.0.0"], Tools=["run"], Sandbox={})
    assert "would have to leave the sandbox" in user.mcpermit("test --server-log logs", status=1)
    assert not outside.exists()
    assert_no_sign_in(user.home / ".cache/mcpermit", made_up)


def test_strace_names_a_denied_file_as_the_manual_says(user: User) -> None:
    user.write("../bin/notes", f"#!/bin/sh\ncat {user.home}/.npmrc\n")
    (user.home / "bin/notes").chmod(0o755)
    user.write("notes.json", {"Id": "notes", "Transport": "stdio", "Command": "notes", "Sandbox": {}, "Tools": ["a"]})
    lines = re.findall(r"(?m)^\$ (strace .*|grep EACCES .*)$", (PROJECT / "docs/troubleshooting.md").read_text())
    assert f'"{user.home}/.npmrc"' in user.run("sh", "-c", "\n".join(lines)).stdout
