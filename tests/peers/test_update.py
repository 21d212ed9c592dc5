"""`update` chooses what real npm, uv, Git and an OCI client do."""

import json
import re
import ssl
import tarfile
import threading
from collections.abc import Iterator
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from conftest import NPM_BIN, PEERS, User
from dated_registry import tarball
from loopback_registry import Registry

NOW = datetime.now(UTC)
MIN_AGE = 30


class ListedRegistry(Registry):
    """Serves exactly the pages that a test gives it, and any release's files."""

    def __init__(self) -> None:
        super().__init__()
        self.pages: dict[str, tuple[str, bytes]] = {}

    def answer(self, path: str) -> tuple[str, bytes] | None:
        if found := re.fullmatch(r"/files/(\w+)/(.+)\.tgz", path):
            return "application/gzip", tarball(*found.groups())
        return self.pages.get(path)

    def add_npm(self, name: str, times: dict[str, str], tags: dict[str, str], deprecated: set[str]) -> None:
        def release(version: str) -> dict:
            dist = {"tarball": f"{self.address}/files/{name}/{version}.tgz"}
            return {"name": name, "version": version, "dist": dist, "deprecated": "old" * (version in deprecated)}

        record = {"name": name, "dist-tags": tags, "time": times, "versions": {v: release(v) for v in times}}
        self.pages[f"/npm/{name.replace('/', '%2f')}"] = "application/json", json.dumps(record).encode()


@pytest.fixture
def registry(user: User, launchers: None) -> Iterator[ListedRegistry]:
    with ListedRegistry() as registry:
        user.use_registry(registry.address)
        yield registry
        registry.shutdown()


def updated(user: User, launches: list[list[str]], min_age: int = MIN_AGE) -> list[str]:
    """The last word of each launch after an update."""
    servers = {f"s{index}": {"command": words[0], "args": words[1:]} for index, words in enumerate(launches)}
    user.write(".mcp.json", {"mcpServers": servers})
    user.mcpermit(f"update .mcp.json --min-age {min_age}")
    servers = json.loads((user.project / ".mcp.json").read_text())["mcpServers"]
    return [server["args"][-1] for server in servers.values()]


def npm_installs(user: User, specs: list[str], before: str) -> list[str]:
    """What npm locks for each specifier, as `name@version`."""
    user.write("package.json", {"name": "project"})
    (user.project / "package-lock.json").unlink(missing_ok=True)
    user.run(NPM_BIN / "npm", "install", "--package-lock-only", "--before", before, *specs)
    locked = json.loads((user.project / "package-lock.json").read_text())["packages"]
    (user.project / "package.json").unlink()
    names = [re.match(r"@?[^@]+", spec)[0] for spec in specs]
    return [f"{name}@{locked[f'node_modules/{name}']['version']}" for name in names]


def age_of(date: str) -> int:
    return (NOW - datetime.fromisoformat(f"{date}T00:00:00Z")).days


def test_the_releases_that_npm_reports_for_real_servers(user: User, registry: ListedRegistry) -> None:
    names = [f"@modelcontextprotocol/server-{name}" for name in ["filesystem", "memory"]]
    for name in names:
        report = json.loads((PEERS / f"reports/{name.split('-')[-1]}.json").read_text())
        registry.add_npm(name, {v: report["time"][v] for v in report["versions"]}, report["dist-tags"], set())
    chosen = set()
    for date in ["2025-10-15", "2026-05-01", "2026-10-01"]:
        ours = updated(user, [["npx", name] for name in names], age_of(date))
        assert ours == npm_installs(user, names, f"{date}T00:00:00Z")
        chosen.update(ours)
    assert len(chosen) > 4


def test_gits_own_list_of_references_gives_gits_commits(user: User, registry: ListedRegistry) -> None:
    def git(line: str) -> str:
        return user.run("git", "-c", "user.name=a", "-c", "user.email=a@example.com", *line.split()).stdout.strip()

    git("init --initial-branch trunk")
    for step in ["tag light", "tag --annotate heavy --message m", "branch feature/x", "status"]:
        git("commit --allow-empty --message m")
        git(step)
    references = user.run("git", "upload-pack", "--stateless-rpc", "--advertise-refs", ".").stdout
    page = f"001e# service=git-upload-pack\n0000{references}".encode()
    registry.pages["/a.git/info/refs?service=git-upload-pack"] = "application/x-git-upload-pack-advertisement", page
    address = f"git+{registry.address}/a.git"
    names = ["HEAD", "trunk", "light", "heavy", "feature/x", "refs/tags/heavy"]
    ours = updated(user, [["uvx", f"{address}@{name}"] for name in names])
    assert ours == [f"{address}@{git(f'rev-parse {name}^{{commit}}')}" for name in names]
    # This one has no name, so only Git itself can find it.
    git("commit --allow-empty --message m")
    git(f"config --global url.{user.project}.insteadOf {registry.address}/a.git")
    assert updated(user, [["uvx", f"{address}@{git('rev-parse --short HEAD~1')}"]]) == [
        f"{address}@{git('rev-parse HEAD~1')}"
    ]
    (user.home / ".gitconfig").unlink()
    assert f"{git('rev-parse heavy^{commit}')}\trefs/tags/heavy^{{}}" in git(f"ls-remote {registry.address}/a.git")


def test_a_real_oci_registry_gives_the_digests_that_its_client_reports(user: User, tmp_path: Path) -> None:
    host = user.listen("sh", "-c", "exec crane registry serve --address 127.0.0.1:$PORT").split("/")[2]
    with tarfile.open(tmp_path / "layer.tar", "w") as layer:
        layer.add(user.home / ".npmrc")
    images = [f"{host}/team/a:{tag}" for tag in ["docker", "oci", "index"]]
    user.run("crane", "append", "--new_layer", tmp_path / "layer.tar", "--new_tag", images[0])
    user.run("crane", "append", "--oci-empty-base", "--new_layer", tmp_path / "layer.tar", "--new_tag", images[1])
    user.run("crane", "index", "append", "--manifest", images[1], "--tag", images[2])
    theirs = [f"{image}@{user.run('crane', 'digest', image).stdout.strip()}" for image in images]
    assert updated(user, [["docker", "run", "-i", image] for image in images]) == theirs


def test_a_registry_on_this_machine_may_have_a_certificate(user: User, tmp_path: Path) -> None:
    def openssl(line: str) -> None:
        user.run("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", *line.split(), cwd=tmp_path)

    openssl("-subj /CN=ca -keyout ca.key -out ca.pem")
    extensions = "-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE"
    openssl(f"-subj /CN=a -keyout a.key -out a.pem -CA ca.pem -CAkey ca.key {extensions}")
    digest = f"sha256:{'a' * 64}"

    class Manifest(BaseHTTPRequestHandler):
        def do_HEAD(self) -> None:
            self.wfile.write(f"HTTP/1.0 200 OK\r\nDocker-Content-Digest: {digest}\r\n\r\n".encode())

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "a.pem", tmp_path / "a.key")
    with ThreadingHTTPServer(("127.0.0.1", 0), Manifest) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        user.env["SSL_CERT_FILE"] = str(tmp_path / "ca.pem")
        image = f"127.0.0.1:{server.server_port}/a:1"
        assert updated(user, [["docker", "run", "-i", image]]) == [f"{image}@{digest}"]
        server.shutdown()
