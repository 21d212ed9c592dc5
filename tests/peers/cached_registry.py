"""A loopback npm registry that serves the real packages which the install left in an npm cache."""

import base64
import json
from pathlib import Path
from urllib.parse import unquote, urlsplit

from loopback_registry import Registry


class CachedRegistry(Registry):
    def __init__(self, cache: Path) -> None:
        super().__init__()
        self.unpublished: set[str] = set()
        self.files: dict[str, Path] = {}
        for index in cache.glob("_cacache/index-v5/*/*/*"):
            entry = json.loads(index.read_text().splitlines()[-1].partition("\t")[2])
            if "url" in entry.get("metadata", {}):
                algorithm, _, digest = entry["integrity"].partition("-")
                name = base64.b64decode(digest).hex()
                content = cache / "_cacache/content-v2" / algorithm / name[:2] / name[2:4] / name[4:]
                self.files[unquote(urlsplit(entry["metadata"]["url"]).path)] = content

    def answer(self, path: str) -> tuple[str, bytes] | None:
        path = unquote(path)
        if path in self.files and path.endswith(".tgz"):
            return "application/gzip", self.files[path].read_bytes()
        # The registry that filled the cache may have had a path before the name.
        for cached, file in self.files.items():
            if cached.endswith(path) and (record := json.loads(file.read_text()))["name"] == path[1:]:
                return "application/json", json.dumps(self.with_cached_releases(record)).encode()
        return None

    def with_cached_releases(self, record: dict) -> dict:
        versions = {}
        for version, release in record["versions"].items():
            path = unquote(urlsplit(release["dist"]["tarball"]).path)
            if path in self.files and f"{record['name']}@{version}" not in self.unpublished:
                versions[version] = release | {"dist": release["dist"] | {"tarball": self.address + path}}
        # An optional dependency has a record, and no release that was downloaded.
        tags = {"latest": max(versions, key=record["time"].get)} if versions else {}
        return record | {"versions": versions, "dist-tags": tags}
