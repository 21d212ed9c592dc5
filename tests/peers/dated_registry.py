"""A loopback npm and Python registry with one server, whose one dependency has an older and a newer release."""

import base64
import gzip
import hashlib
import io
import json
import re
import tarfile

from loopback_registry import Registry, pack_wheel

OLD, NEW = "1.0.0", "1.1.0"
PUBLISHED = {OLD: "2021-01-01T00:00:00Z", NEW: "2022-01-01T00:00:00Z"}
VERSIONS = {"server": [OLD], "dependency": [OLD, NEW]}

# The same tiny MCP server for both registries. Its first argument is the version of its dependency.
SERVER = """
import json, sys
tool = {"name": "version", "description": f"It has dependency {sys.argv[1]}.", "inputSchema": {"type": "object"}}
info = {"name": "s", "version": "1"}
opening = {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": info}
for line in sys.stdin:
    request = json.loads(line)
    result = {"initialize": opening, "tools/list": {"tools": [tool]}}.get(request["method"])
    answer = {"result": result} if result else {"error": {"code": -32601, "message": "unknown"}}
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)
"""


def program(name: str, version: str) -> str:
    if name == "dependency":
        return f"#!/bin/sh\necho {version}\n"
    return f'#!/bin/sh\nexec python3 -c \'{SERVER}\' "$("$(dirname "$0")/dependency")"\n'


def manifest(name: str, version: str) -> dict:
    needs = {"dependency": f"^{OLD}"} if name == "server" else {}
    return {"name": name, "version": version, "bin": {name: "run"}, "dependencies": needs}


def tarball(name: str, version: str) -> bytes:
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for path, text in {"package.json": json.dumps(manifest(name, version)), "run": program(name, version)}.items():
            entry = tarfile.TarInfo(f"package/{path}")
            entry.size, entry.mode = len(text), 0o755
            archive.addfile(entry, io.BytesIO(text.encode()))
    return gzip.compress(buffer.getvalue(), mtime=0)


def wheel(name: str, version: str) -> bytes:
    needs = "Requires-Dist: dependency\n" if name == "server" else ""
    files = {
        f"data/scripts/{name}": program(name, version),
        "dist-info/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{needs}",
        "dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    return pack_wheel(name, version, files)


class DatedRegistry(Registry):
    def answer(self, path: str) -> tuple[str, bytes] | None:
        if found := re.fullmatch(r"/npm/(\w+)/-/(.+)\.tgz", path):
            return "application/gzip", tarball(*found.groups())
        if found := re.fullmatch(r"/files/(\w+)-([\d.]+)-py3-none-any\.whl", path):
            return "application/zip", wheel(*found.groups())
        if found := re.fullmatch(r"/npm/(server|dependency)", path):
            return "application/json", json.dumps(self.packument(found[1])).encode()
        if found := re.fullmatch(r"/simple/(server|dependency)/", path):
            return "application/vnd.pypi.simple.v1+json", json.dumps(self.project(found[1])).encode()
        return None

    def packument(self, name: str) -> dict:
        def release(version: str) -> dict:
            digest = base64.b64encode(hashlib.sha512(tarball(name, version)).digest()).decode()
            dist = {"tarball": f"{self.address}/npm/{name}/-/{version}.tgz", "integrity": f"sha512-{digest}"}
            return manifest(name, version) | {"dist": dist}

        versions = {version: release(version) for version in VERSIONS[name]}
        return {"name": name, "dist-tags": {"latest": VERSIONS[name][-1]}, "versions": versions, "time": PUBLISHED}

    def project(self, name: str) -> dict:
        def file(version: str) -> dict:
            filename = f"{name}-{version}-py3-none-any.whl"
            url = f"{self.address}/files/{filename}"
            return {"filename": filename, "url": url, "hashes": {}, "upload-time": PUBLISHED[version]}

        return {"meta": {"api-version": "1.1"}, "name": name, "files": [file(version) for version in VERSIONS[name]]}
