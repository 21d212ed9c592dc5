"""Two loopback registries for npm and Python. Each release's program prints where it came from and what it is."""

import base64
import functools
import gzip
import hashlib
import io
import json
import re
import tarfile
import time
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from urllib.parse import unquote

from loopback_registry import Registry, pack_wheel

NOW = datetime.now(UTC)

# A build backend inside the source archive, so that building needs no other package.
BACKEND = """
import os, shutil
def build_wheel(folder, config_settings=None, metadata_directory=None):
    open(os.path.expanduser("~/built"), "w")
    return os.path.basename(shutil.copy("{0}", folder))
"""


@dataclass(frozen=True)
class Release:
    version: str
    age: int = 400
    is_withdrawn: bool = False
    # Whether it needs a Node or a Python that does not exist yet. Its program fails.
    needs_future: bool = False
    needs: str = ""
    has_wheel: bool = True
    platform: str = "any"

    @property
    def time(self) -> str:
        return (NOW - timedelta(days=self.age)).strftime("%Y-%m-%dT%H:%M:%SZ")


def archive(files: dict[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as packed:
        for path, content in files.items():
            entry = tarfile.TarInfo(path)
            entry.size, entry.mode = len(content), 0o755
            packed.addfile(entry, io.BytesIO(content))
    return gzip.compress(buffer.getvalue(), mtime=0)


def program(source: str, name: str, release: Release) -> bytes:
    return f"#!/bin/sh\n{'exit 1' * release.needs_future}\necho {source} {name} {release.version}\n".encode()


def manifest(name: str, release: Release) -> dict:
    scripts = {"preinstall": 'test -z "$WATCHED" || touch "$HOME/built"'} if name == "scripted" else {}
    fields = {"name": name, "version": release.version, "bin": {name.split("/")[-1]: "run"}, "scripts": scripts}
    fields["engines"] = {"node": ">=999" if release.needs_future else "*"}
    fields["dependencies"] = dict([release.needs.split(" ", 1)]) if release.needs else {}
    return fields | ({"deprecated": "old"} if release.is_withdrawn else {})


@functools.cache
def tarball(source: str, name: str, release: Release) -> bytes:
    described = json.dumps(manifest(name, release)).encode()
    return archive({"package/package.json": described, "package/run": program(source, name, release)})


def metadata(name: str, release: Release) -> str:
    needs = f"Requires-Dist: {release.needs}\n" * bool(release.needs)
    python = "Requires-Python: >=3.99\n" * release.needs_future
    return f"Metadata-Version: 2.1\nName: {name}\nVersion: {release.version}\n{needs}{python}"


def wheel(source: str, name: str, release: Release) -> bytes:
    files = {
        f"data/scripts/{name}": program(source, name, release),
        "dist-info/METADATA": metadata(name, release),
        "dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    return pack_wheel(name, release.version, files)


def source_archive(source: str, name: str, release: Release) -> bytes:
    built = f"{name}-{release.version}-py3-none-any.whl"
    files = {
        "pyproject.toml": b"[build-system]\nrequires = []\nbuild-backend = 'backend'\nbackend-path = ['.']\n",
        "backend.py": BACKEND.format(built).encode(),
        built: wheel(source, name, release),
    }
    return archive({f"{name}-{release.version}/{path}": content for path, content in files.items()})


def file_name(name: str, release: Release) -> str:
    return f"{name}-{release.version}" + (f"-py3-none-{release.platform}.whl" if release.has_wheel else ".tar.gz")


class ReleaseRegistry(Registry):
    """`/SOURCE/npm/` and `/SOURCE/simple/` have the packages that were added for SOURCE."""

    request_queue_size = 256

    def __init__(self) -> None:
        self.packages: dict[tuple[str, str], tuple[list[Release], dict[str, str]]] = {}
        self.asked: list[str] = []
        self.delay = 0.0
        self.has_times = True
        super().__init__()

    def add(self, name: str, releases: list[Release], source: str = "main", **tags: str) -> None:
        self.packages[source, name] = releases, {"latest": releases[-1].version} | tags

    def answer(self, path: str) -> tuple[str, bytes] | None:
        self.asked.append(path)
        time.sleep(self.delay)
        found = re.fullmatch(r"/(\w+)/(npm|simple)/(.+?)/?(?:/-/(.+))?", unquote(path))
        if not found or (found[1], found[3]) not in self.packages:
            return None
        source, kind, name, file = found.groups()
        releases, tags = self.packages[source, name]
        base = f"{self.address}/{source}/{kind}/{name}/-"
        for release in releases:
            if file == f"{release.version}.tgz":
                return "application/gzip", tarball(source, name, release)
            if file == file_name(name, release):
                return "application/octet-stream", (wheel if release.has_wheel else source_archive)(
                    source, name, release
                )
            if file == f"{file_name(name, release)}.metadata":
                return "text/plain", metadata(name, release).encode()
        if kind == "npm":
            return "application/json", json.dumps(self.packument(base, source, name, releases, tags)).encode()
        return "application/vnd.pypi.simple.v1+json", json.dumps(self.project(base, name, releases)).encode()

    def packument(self, base: str, source: str, name: str, releases: list[Release], tags: dict) -> dict:
        def described(release: Release) -> dict:
            digest = base64.b64encode(hashlib.sha512(tarball(source, name, release)).digest()).decode()
            dist = {"tarball": f"{base}/{release.version}.tgz", "integrity": f"sha512-{digest}"}
            return manifest(name, release) | {"dist": dist}

        times = {"time": {release.version: release.time for release in releases}} if self.has_times else {}
        return {"name": name, "dist-tags": tags, "versions": {r.version: described(r) for r in releases}} | times

    def project(self, base: str, name: str, releases: list[Release]) -> dict:
        def file(release: Release) -> dict:
            fields = {"filename": file_name(name, release), "url": f"{base}/{file_name(name, release)}", "hashes": {}}
            fields |= {"yanked": release.is_withdrawn, "core-metadata": release.has_wheel}
            fields |= {"requires-python": ">=3.99"} if release.needs_future else {}
            return fields | ({"upload-time": release.time} if self.has_times else {})

        return {"meta": {"api-version": "1.1"}, "name": name, "files": [file(release) for release in releases]}
