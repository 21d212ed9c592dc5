"""`update` chooses what real npm, uv, Git and an OCI client do."""

import json
import random
import re
import tarfile
import tomllib
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from conftest import NPM_BIN, PEERS, User
from dated_registry import tarball, wheel
from loopback_registry import Registry

NOW = datetime.now(UTC)
MIN_AGE = 30
CUT_OFF = (NOW - timedelta(days=MIN_AGE)).isoformat()
NPM_RANGES = ["", "@latest", "@next", "@1", "@^1.1", "@~2.1.0", "@1.x || 3", "@>=1.1.0 <3", "@1.0.0 - 2.1", "@^0.1.0"]
PYTHON_RANGES = ["", ">=1.1,<3", "~=1.0", "==2.*", "!=3.1.0,<4", "<2", ">1.0.0"]


class ListedRegistry(Registry):
    """Serves exactly the pages that a test gives it, and any release's files."""

    def __init__(self) -> None:
        super().__init__()
        self.pages: dict[str, tuple[str, bytes]] = {}

    def answer(self, path: str) -> tuple[str, bytes] | None:
        if found := re.fullmatch(r"/files/(\w+)-([^-]+)-py3-none-any\.whl", path):
            return "application/zip", wheel(*found.groups())
        if found := re.fullmatch(r"/files/(\w+)/(.+)\.tgz", path):
            return "application/gzip", tarball(*found.groups())
        return self.pages.get(path)

    def add_npm(self, name: str, times: dict[str, str], tags: dict[str, str], deprecated: set[str]) -> None:
        def release(version: str) -> dict:
            dist = {"tarball": f"{self.address}/files/{name}/{version}.tgz"}
            return {"name": name, "version": version, "dist": dist, "deprecated": "old" * (version in deprecated)}

        record = {"name": name, "dist-tags": tags, "time": times, "versions": {v: release(v) for v in times}}
        self.pages[f"/npm/{name.replace('/', '%2f')}"] = "application/json", json.dumps(record).encode()

    def add_python(self, name: str, times: dict[str, str], yanked: set[str], as_html: bool = False) -> None:
        """`times` and `yanked` are by file name."""
        if as_html:
            links = [
                f'<a href="/files/{file}" data-upload-time="{time}"{" data-yanked" * (file in yanked)}>{file}</a>'
                for file, time in times.items()
            ]
            self.pages[f"/simple/{name}/"] = "text/html", "<br>".join(links).encode()
            return
        files = [
            {"filename": file, "url": f"/files/{file}", "hashes": {}, "upload-time": time, "yanked": file in yanked}
            for file, time in times.items()
        ]
        page = {"meta": {"api-version": "1.1"}, "name": name, "files": files}
        self.pages[f"/simple/{name}/"] = "application/vnd.pypi.simple.v1+json", json.dumps(page).encode()


@pytest.fixture
def registry(user: User) -> Iterator[ListedRegistry]:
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


def history(seed: int, pre_release: str) -> tuple[dict[str, str], set[str]]:
    """Releases with their times, and the withdrawn ones. Each range has a release that is old and good."""
    chance = random.Random(seed)
    sure = ["0.1.0", "1.1.0", "2.1.0"]
    others = chance.sample([f"{a}.{b}.{c}" for a in range(4) for b in [0, 1, 2, 10] for c in [1, 9, 10]], 16)
    others = [version + pre_release * (chance.random() < 0.2) for version in others]
    ages = dict.fromkeys(sure, 900) | {version: chance.choice([1, 29, 31, 200]) for version in others}
    times = {version: (NOW - timedelta(days=age)).strftime("%Y-%m-%dT%H:%M:%SZ") for version, age in ages.items()}
    return times, set(chance.sample(others, 4))


def npm_installs(user: User, specs: list[str], before: str) -> list[str]:
    """What npm locks for each specifier, as `name@version`."""
    user.write("package.json", {"name": "project"})
    (user.project / "package-lock.json").unlink(missing_ok=True)
    user.run(NPM_BIN / "npm", "install", "--package-lock-only", "--before", before, *specs)
    locked = json.loads((user.project / "package-lock.json").read_text())["packages"]
    names = [re.match(r"@?[^@]+", spec)[0] for spec in specs]
    return [f"{name}@{locked[f'node_modules/{name}']['version']}" for name in names]


def test_npm_chooses_the_same_versions(user: User, registry: ListedRegistry) -> None:
    specs = []
    for seed in range(100):
        times, deprecated = history(seed, "-beta.1")
        in_order = sorted(times, key=lambda version: [int(part) for part in re.findall(r"\d+", version)[:3]])
        # npm takes a tagged version even if it is deprecated, which `update` must not.
        good = [version for version in in_order if version not in deprecated]
        tags = {"latest": [version for version in good if "-" not in version][-1], "next": good[-2]}
        registry.add_npm(f"p{seed}", times, tags, deprecated)
        specs.append(f"p{seed}{NPM_RANGES[seed % len(NPM_RANGES)]}")
    assert updated(user, [["npx", spec] for spec in specs]) == npm_installs(user, specs, CUT_OFF)


@pytest.mark.parametrize("as_html", [False, True], ids=["json", "html"])
def test_uv_chooses_the_same_versions(user: User, registry: ListedRegistry, as_html: bool) -> None:
    specs = []
    for seed in range(70):
        times, yanked = history(seed, "rc1")
        files = {version: f"p{seed}-{version}-py3-none-any.whl" for version in times}
        registry.add_python(f"p{seed}", {files[v]: times[v] for v in times}, {files[v] for v in yanked}, as_html)
        specs.append(f"p{seed}{PYTHON_RANGES[seed % len(PYTHON_RANGES)]}")
    programs = PEERS / "python/bin"
    options = ["--python", programs / "python3", "--no-header", "--no-annotate", "--exclude-newer", CUT_OFF]
    locked = user.run(programs / "uv", "pip", "compile", *options, "-", input="\n".join(specs)).stdout
    assert sorted(updated(user, [["uvx", spec] for spec in specs])) == sorted(locked.split())


def age_of(date: str) -> int:
    return (NOW - datetime.fromisoformat(f"{date}T00:00:00Z")).days


def test_the_releases_that_npm_reports_for_real_servers(user: User, registry: ListedRegistry) -> None:
    names = [f"@modelcontextprotocol/server-{name}" for name in ["filesystem", "memory"]]
    for name in names:
        report = json.loads((PEERS / f"reports/{name.split('-')[-1]}.json").read_text())
        registry.add_npm(name, {v: report["time"][v] for v in report["versions"]}, report["dist-tags"], set())
    chosen = set()
    for date in ["2025-06-01", "2025-10-15", "2026-05-01", "2026-10-01"]:
        ours = updated(user, [["npx", name] for name in names], age_of(date))
        assert ours == npm_installs(user, names, f"{date}T00:00:00Z")
        chosen.update(ours)
    assert len(chosen) > 4


def test_the_releases_that_uv_reports_for_a_real_server(user: User, registry: ListedRegistry) -> None:
    reports = {path.stem: tomllib.loads(path.read_text())["packages"][0] for path in PEERS.glob("reports/*.toml")}
    files = [file for report in reports.values() for file in report["wheels"]]
    times = {file["url"].split("/")[-1]: file["upload-time"].isoformat() for file in files}
    registry.add_python("mcp-server-sqlite", times, set())
    assert len({report["version"] for report in reports.values()}) == 3
    for date, report in reports.items():
        assert updated(user, [["uvx", "mcp_server_sqlite"]], age_of(date)) == [
            f"mcp_server_sqlite=={report['version']}"
        ]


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
