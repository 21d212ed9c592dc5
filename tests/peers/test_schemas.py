"""mcpermit's reading of JSON Schemas, against Python's jsonschema."""

import copy
import json
import random
import sys
from collections.abc import Iterator
from pathlib import Path

import jsonschema
import jsonschema_specifications
import pytest
import referencing
from conftest import PROJECT, User

DIALECTS = [
    jsonschema.Draft4Validator,
    jsonschema.Draft6Validator,
    jsonschema.Draft7Validator,
    jsonschema.Draft201909Validator,
    jsonschema.Draft202012Validator,
]
META_SCHEMAS = {
    uri: resource.contents for uri, resource in jsonschema_specifications.REGISTRY.items() if "draft-03" not in uri
}
KEYWORDS = sorted({keyword for schema in META_SCHEMAS.values() for keyword in schema.get("properties", {})})
SCALARS = [None, True, -1, 0, 2, 2.0, 0.5, "", "string", "_a", "a:b", "a#", "a#b"]
LISTS = [[], [1], [True], [{}], [{"type": 1}], ["a"], ["a", "a"], ["string", "null"], ["null", "null"]]
MAPS = [{}, {"type": 1}, {"a": True}, {"a": {}}, {"a": {"type": 1}}, {"a": []}, {"a": ["b"]}, {"a": ["b", "b"]}]
VALUES = SCALARS + LISTS + MAPS

SERVER = """
import json, sys
sys.path.insert(0, sys.argv[1])
import probe_server
probe_server.RESULTS["tools/list"] = json.load(open(sys.argv[2]))
probe_server.main()
"""


@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_tools_schema_is_valid_where_its_meta_schema_says_so(user: User, dialect: type) -> None:
    # The two libraries have different editions of draft 7's meta-schema, and only the later one has `writeOnly`.
    keywords = [word for word in KEYWORDS if (word, dialect) != ("writeOnly", jsonschema.Draft7Validator)]
    inner = [{keyword: value} for keyword in keywords for value in VALUES]
    inner += [{bound: 1, f"exclusive{bound.title()}": value} for bound in ["minimum", "maximum"] for value in VALUES]
    top = {"$schema": dialect.META_SCHEMA["$schema"], "type": "object"}
    schemas = {f"t{number}": top | {"properties": {"a": schema}} for number, schema in enumerate(inner)}
    user.write("tools", {"tools": [{"name": name, "inputSchema": schema} for name, schema in schemas.items()]})
    user.write("server.py", SERVER)
    words = [str(path) for path in [user.project / "server.py", Path(__file__).parent, user.project / "tools"]]
    user.write("s.json", {"Id": "s", "Transport": "stdio", "Command": sys.executable, "Args": ["-B", *words]})

    listed = user.mcpermit("inspect s.json --consent").splitlines()
    meta = dialect(dialect.META_SCHEMA)
    expected = {name + ("" if meta.is_valid(schema) else " (invalid-schema)") for name, schema in schemas.items()}
    assert [(line, schemas[line.split()[0]]) for line in expected - set(listed)] == []


DESCRIPTOR = {
    "Id": "notes",
    "Transport": "stdio",
    "Command": "notes",
    "Args": ["a"],
    "Enabled": False,
    "Environment": {"A": "b"},
    "Tools": ["read"],
    "ToolRules": {"read": {"path": {"Paths": ["/a"]}, "kind": {"Values": [1]}}},
    "PinnedTools": [{"name": "read", "other": 1}],
}
SETTINGS = {
    "SchemaVersion": 2,
    "Enabled": True,
    "Servers": [DESCRIPTOR],
    "ReviewRequired": [{"Id": "a", "Reason": "b"}],
    "AwaitingConsent": ["a"],
}


def places(value: object) -> Iterator[tuple[dict | list, str | int]]:
    keys = value.keys() if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else []
    for key in keys:
        yield value, key
        yield from places(value[key])


def damaged(sound: dict, choice: random.Random) -> dict:
    """A blank value counts as absent, and the rules that explain a missing allowlist or a version are others."""
    file = copy.deepcopy(sound)
    parent, key = choice.choice([place for place in places(file) if place[1] not in ("Tools", "SchemaVersion")])
    if isinstance(parent, dict) and choice.random() < 0.3:
        parent["Unknown"] = parent.pop(key)
    else:
        parent[key] = choice.choice([True, 1, "stdio", ["a"], [1]])
    return file


@pytest.mark.parametrize(("kind", "sound"), [("descriptor", DESCRIPTOR), ("settings", SETTINGS)])
def test_the_schema_rule_finds_what_the_published_schema_does(user: User, kind: str, sound: dict) -> None:
    schema = json.loads((PROJECT / f"schemas/{kind}.schema.json").read_text())
    validator = jsonschema.Draft202012Validator(schema, registry=referencing.Registry())
    choice = random.Random(1)
    files = {f"{number}/file.json": damaged(sound, choice) for number in range(400)}
    for path, content in files.items():
        user.write(path, content)

    report = json.loads(user.run("mcpermit", "check", "--as", kind, "--format", "json", *files, status=1).stdout)
    found = [finding["path"] for finding in report["findings"] if finding["rule"] == "schema"]
    for path, content in files.items():
        errors = [error for error in validator.iter_errors(content) if error.validator != "enum"]
        assert found.count(path) == len(errors), content
