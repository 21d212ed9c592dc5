"""After `update`, real npx, uvx and pipx start the release that they ran before, or a newer one, from the same source."""

import json
import random
import subprocess
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from datetime import timedelta

import pytest
from conftest import User
from packaging.version import Version
from release_registry import NOW, Release, ReleaseRegistry

MIN_AGE = 7
LAST_MONTH = (NOW - timedelta(days=30)).strftime("%Y-%m-%dT%H:%M:%SZ")


def index(source: str, more: str = "") -> str:
    return f"[[index]]\nurl = 'AT/{source}/simple'\n{more}\n"


NPM = "registry=AT/main/npm/\nupdate-notifier=false\naudit=false\n"
UV, PIP = ".config/uv/uv.toml", ".config/pip/pip.conf"
MAIN = index("main", "default = true")
# The launcher, the number of entries, and the user's files and variables. AT is the registries' address.
USERS = {
    "npm": ("npx", 45, {".npmrc": NPM}),
    "npm-cool-down": ("npx", 20, {".npmrc": f"{NPM}min-release-age=20\n"}),
    "npm-before": ("npx", 12, {".npmrc": f"{NPM}before={LAST_MONTH}\n"}),
    "npm-scope": ("npx", 12, {".npmrc": f"{NPM}@us:registry=AT/other/npm/\nengine-strict=true\n"}),
    "uv": ("uvx", 70, {UV: MAIN}),
    "uv-cool-down": ("uvx", 35, {UV: f"exclude-newer = '20 days'\n{MAIN}"}),
    "uv-pre-releases": ("uvx", 20, {UV: f"prerelease = 'allow'\n{MAIN}"}),
    "uv-index-and-variable": ("uvx", 20, {UV: index("other"), "UV_INDEX_URL": "AT/main/simple"}),
    "uv-best-match": ("uvx", 20, {UV: f"index-strategy = 'unsafe-best-match'\n{index('other')}{MAIN}"}),
    "uv-beside-pip": (
        "uvx",
        20,
        {UV: MAIN + "[pip]\nindex-url = 'AT/other/simple'", PIP: "[global]\nindex-url=AT/other/simple"},
    ),
    "pipx-with-uv": ("pipx", 20, {UV: MAIN, PIP: "[global]\nindex-url=AT/other/simple", "PIPX_COOLDOWN": "20"}),
    "pipx-with-pip": ("pipx", 6, {PIP: "[global]\nindex-url=AT/main/simple", "PIPX_DEFAULT_BACKEND": "pip"}),
}


@dataclass
class Case:
    name: str
    words: list[str]
    is_exact: bool
    env: dict[str, str] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)


@pytest.fixture
def registry(launchers: None) -> Iterator[ReleaseRegistry]:
    with ReleaseRegistry() as registry:
        yield registry
        registry.shutdown()


def history(chance: random.Random, pre_release: str, patch: int) -> list[Release]:
    """Each source has its own last number, so that one version is never in both."""
    numbers = [(major, minor) for major in chance.choice([[0, 1, 2], [1], [0, 2025, 2026]]) for minor in range(4)]
    numbers = sorted(chance.sample(numbers, min(len(numbers), chance.randint(2, 7))))
    ages = sorted((chance.choice([1, 3, 12, 25, 100, 400, 400]) for _ in numbers), reverse=True)
    if chance.random() < 0.2:
        chance.shuffle(ages)
    return [
        Release(
            f"{major}.{minor}.{patch}{pre_release * (chance.random() < 0.2)}",
            age,
            is_withdrawn=chance.random() < 0.15,
            needs_future=chance.random() < 0.12,
        )
        for (major, minor), age in zip(numbers, ages, strict=True)
    ]


def npm_case(chance: random.Random, name: str, registry: ReleaseRegistry) -> Case:
    name = chance.choice(["", "@us/"]) + name
    for patch, source in enumerate(["other", "main"]):
        releases = history(chance, "-beta.1", patch)
        tags = {"latest": chance.choice(releases[-2:]).version, "next": releases[-1].version}
        registry.add(name, releases, source, **tags)
    some = chance.choice(releases).version
    selector = chance.choice(
        ["", "", "@latest", "@latest", "@next", f"@^{some}", f"@~{some}", f"@<={some}", f"@{some}", f"@{some}"]
    )
    case = Case(name, ["npx", "-y", name + selector], selector == f"@{some}")
    other = f"{registry.address}/other/npm/"
    match chance.randrange(16):
        case 0:
            case.words.insert(1, "--min-release-age=50")
        case 1:
            case.env["npm_config_before"] = LAST_MONTH
        case 2:
            case.words.insert(1, f"--registry={other}")
        case 3:
            case.files[".npmrc"] = f"@us:registry={other}\n"
        case 4:
            case.files[".npmrc"] = "min-release-age=50\n"
        case 5:
            case.files["package.json"] = json.dumps({"name": "ours", "bin": {name.split("/")[-1]: "own"}})
            case.files["own"] = f"#!/bin/sh\necho project {name} 0\n"
        case 6:
            case.words = ["npx", "-y", "--package", name + selector, name.split("/")[-1]]
    return case


def python_case(chance: random.Random, name: str, launcher: str, registry: ReleaseRegistry) -> Case:
    registry.add(f"{name}lib", [Release("1.0"), Release("1.5", 100), Release("2.0", 90)])
    for patch, source in enumerate(["other", "main"]):
        releases = history(chance, "b1", patch)
        needs = Release(releases[-1].version, releases[-1].age, needs=f"{name}lib>=2")
        registry.add(name, releases[:-1] + [chance.choice([releases[-1], needs])], source)
    some = chance.choice(releases).version
    selector = chance.choice(["", "", "", f">={some}", f"~={some}", f"<={some}", f"!={some}", f"=={some}", f"=={some}"])
    start = ["uvx", "--from"] if launcher == "uvx" else ["pipx", "run", "--spec"]
    case = Case(name, [*start, name + selector, name], selector.startswith("=="))
    options = [["--with", f"{name}lib<2"], ["--index-url", f"{registry.address}/other/simple"]]
    if launcher == "uvx":
        options += [
            ["--prerelease=allow"],
            ["--resolution=lowest"],
            ["--python", "3.11"],
            ["--exclude-newer", LAST_MONTH],
        ]
    else:
        options += [["--pip-args=--pre"]]
    case.words[len(start) - 1 : len(start) - 1] = chance.choice(options) if chance.random() < 0.5 else []
    return case


def start(user: User, case: Case, words: list[str]) -> tuple[str, Version] | None:
    """The source and the version of what runs."""
    folder = user.project / case.name.split("/")[-1]
    done = subprocess.run(
        words, env=user.env | case.env, cwd=folder, input="", capture_output=True, text=True, check=False
    )
    if done.returncode != 0:
        return None
    source, _, version = done.stdout.split()[-3:]
    return source, Version(version)


def line_of(version: Version) -> int:
    return min(version.major, 1990)


@pytest.mark.parametrize("kind", USERS)
def test_an_entry_runs_what_it_ran_or_a_newer_release(user: User, registry: ReleaseRegistry, kind: str) -> None:
    launcher, count, settings = USERS[kind]
    for place, text in settings.items():
        if place.isupper():
            user.env[place] = text.replace("AT/", f"{registry.address}/")
        else:
            user.write(f"../{place}", text.replace("AT/", f"{registry.address}/"))
    chance = random.Random(kind)
    make = npm_case if launcher == "npx" else lambda chance, name, at: python_case(chance, name, launcher, at)
    cases = [make(chance, f"p{number}", registry) for number in range(count)]
    for number, case in enumerate(cases):
        entry = {"command": case.words[0], "args": case.words[1:], "env": case.env}
        for path, text in ({".mcp.json": json.dumps({"mcpServers": {case.name: entry}})} | case.files).items():
            user.write(f"p{number}/{path}", text)
            (user.project / f"p{number}/{path}").chmod(0o755)

    def written() -> list[list[str]]:
        files = [json.loads((user.project / f"p{number}/.mcp.json").read_text()) for number in range(count)]
        return [[launcher, *entry["args"]] for file in files for entry in file["mcpServers"].values()]

    def update() -> dict:
        # The pip that comes with Python cannot tell a release's age.
        words = [
            "mcpermit",
            "update",
            "--format",
            "json",
            "--min-age",
            "0" if kind == "pipx-with-pip" else str(MIN_AGE),
        ]
        done = subprocess.run(words, env=user.env, cwd=user.project, capture_output=True, text=True, check=False)
        print(done.stderr)
        report = json.loads(done.stdout)
        assert done.returncode == bool(report["unresolved"])
        return report

    with ThreadPoolExecutor(1 if kind == "pipx-with-pip" else 3) as pool:
        before = list(pool.map(lambda case: start(user, case, case.words), cases))
        report = update()
        changed = [
            (case, words, ran) for case, words, ran in zip(cases, written(), before, strict=True) if words != case.words
        ]
        after = list(pool.map(lambda change: start(user, *change[:2]), changed))
    assert update()["files"] == []

    left = {problem["server"] for problem in report["unresolved"]}
    told = {notice["server"] for notice in report["warnings"] if "younger than --min-age" in notice["cause"]}
    for case, words in zip(cases, written(), strict=True):
        assert words != case.words or case.is_exact or case.name in left, case
    for (case, words, ran), runs in zip(changed, after, strict=True):
        if ran is None:
            continue
        context = (case, words, ran, runs, registry.packages.get((ran[0], case.name)))
        assert runs is not None, context
        assert runs[0] == ran[0] or kind == "uv-best-match", context
        assert line_of(runs[1]) == line_of(ran[1]), context
        ages = {
            Version(r.version): r.age for source in ["main", "other"] for r in registry.packages[source, case.name][0]
        }
        if runs[1] < ran[1]:
            assert not case.is_exact, context
            assert ages[ran[1]] < MIN_AGE <= ages[runs[1]], context
            assert case.name in told, context
        elif kind != "pipx-with-pip" and not (case.is_exact and runs == ran):
            assert ages[runs[1]] >= MIN_AGE, context
    # Leaving everything would hold the promise too.
    assert len(changed) >= count // 5
    # An entry that runs an old release from the user's own registry has no reason to be left.
    for case, ran in zip(cases, before, strict=True):
        is_plain = not case.files and not any("/other/" in word for word in case.words) and kind != "pipx-with-pip"
        if ran and is_plain and case.name in left:
            assert any(
                Version(r.version) == ran[1] and r.age < MIN_AGE for r in registry.packages[ran[0], case.name][0]
            ), case
