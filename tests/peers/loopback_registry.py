"""A loopback npm and Python registry that has every package, and records which ones are downloaded."""

import base64
import functools
import gzip
import hashlib
import io
import json
import re
import tarfile
import threading
import zipfile
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

from conftest import NPM_BIN, PEERS

PINNED, LATEST = "1.2.3", "2.0.0"
PUBLISHED = "2020-01-01T00:00:00Z"
PNPM = PEERS / "npm/node_modules/@pnpm/exe.linux-x64/pnpm"

# What a package's program does. Any other package's program does nothing.
PROGRAMS = {
    "npm": f'exec {NPM_BIN}/npm "$@"',
    "pnpm": f'exec {PNPM} "$@"',
    "uv": f'exec {PEERS}/python/bin/uv "$@"',
    "gateway": 'exec sh -c "$2"',
}


def program(name: str) -> bytes:
    return f"#!/bin/sh\n{PROGRAMS.get(name, ':')}\n".encode()


def manifest(name: str, version: str) -> dict:
    return {"name": name, "version": version, "bin": {name.split("/")[-1]: "run"}}


@functools.cache
def tarball(name: str, version: str) -> bytes:
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for path, content in {
            "package.json": json.dumps(manifest(name, version)).encode(),
            "run": program(name),
        }.items():
            entry = tarfile.TarInfo(f"package/{path}")
            entry.size, entry.mode = len(content), 0o755
            archive.addfile(entry, io.BytesIO(content))
    return gzip.compress(buffer.getvalue(), mtime=0)


@functools.cache
def wheel(name: str, version: str) -> bytes:
    files = {
        f"data/scripts/{name}": program(name),
        "dist-info/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n",
        "dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    return pack_wheel(name, version, files)


def pack_wheel(name: str, version: str, files: dict) -> bytes:
    """Each path in `files` is what follows `NAME-VERSION.` in the wheel."""
    buffer = io.BytesIO()
    files["dist-info/RECORD"] = "".join(f"{name}-{version}.{path},,\n" for path in [*files, "dist-info/RECORD"])
    with zipfile.ZipFile(buffer, "w") as archive:
        for path, content in files.items():
            entry = zipfile.ZipInfo(f"{name}-{version}.{path}")
            entry.external_attr = 0o100755 << 16
            archive.writestr(entry, content)
    return buffer.getvalue()


class Registry(ThreadingHTTPServer):
    """`/CLIENT/npm/` and `/CLIENT/simple/` are the two registries. CLIENT keeps one run's downloads apart."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.address = f"http://127.0.0.1:{self.server_port}"
        self.downloads: dict[str, set[str]] = defaultdict(set)
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def answer(self, path: str) -> tuple[str, bytes] | None:
        client, _, rest = unquote(path).lstrip("/").partition("/")
        base = f"{self.address}/{client}"
        if found := re.fullmatch(r"npm/(.+)/-/(.+)\.tgz", rest):
            self.downloads[client].add("@".join(found.groups()))
            return "application/gzip", tarball(*found.groups())
        if found := re.fullmatch(r"files/(\w+)-([\d.]+)-py3-none-any\.whl", rest):
            self.downloads[client].add("@".join(found.groups()))
            return "application/zip", wheel(*found.groups())
        if found := re.fullmatch(r"npm/(.+)", rest):
            return "application/json", json.dumps(packument(base, found[1])).encode()
        if found := re.fullmatch(r"simple/([^/]+)/", rest):
            return "application/vnd.pypi.simple.v1+json", json.dumps(project(base, found[1])).encode()
        return None


def packument(base: str, name: str) -> dict:
    def release(version: str) -> dict:
        digest = base64.b64encode(hashlib.sha512(tarball(name, version)).digest()).decode()
        dist = {"tarball": f"{base}/npm/{name}/-/{version}.tgz", "integrity": f"sha512-{digest}"}
        return manifest(name, version) | {"dist": dist}

    versions = {version: release(version) for version in [PINNED, LATEST]}
    return {
        "name": name,
        "dist-tags": {"latest": LATEST},
        "versions": versions,
        "time": dict.fromkeys(versions, PUBLISHED),
    }


def project(base: str, name: str) -> dict:
    names = [f"{name.replace('-', '_')}-{version}-py3-none-any.whl" for version in [PINNED, LATEST]]
    files = [
        {"filename": file, "url": f"{base}/files/{file}", "hashes": {}, "upload-time": PUBLISHED} for file in names
    ]
    return {"meta": {"api-version": "1.1"}, "name": name, "files": files}


class Handler(BaseHTTPRequestHandler):
    server: Registry

    def do_HEAD(self) -> None:
        self.send_error(405)

    def do_GET(self) -> None:
        if not (answer := self.server.answer(self.path)):
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Type", answer[0])
        self.send_header("Content-Length", str(len(answer[1])))
        self.end_headers()
        self.wfile.write(answer[1])

    def log_message(self, *_: object) -> None:
        pass
