"""`check` objects to a file exactly when the real host does, and each host loads what `emit` writes."""

import json
from dataclasses import dataclass
from pathlib import Path

import pytest
from conftest import User
from host_cases import CASES, FORMATS, HOME, URL, VARIABLES, Case, Format
from host_drivers import DRIVERS, install_probe, loopback, output_of

RULES = {"host-format", "invalid-transport", "syntax", "host-variable", "unexpanded-tilde"}
WORKS = "works"


@dataclass(frozen=True)
class Outcome:
    verdict: str
    findings: list[dict]
    details: str


def findings_for(user: User, path: str) -> list[dict]:
    report = json.loads(output_of(user, "mcpermit", "check", "--format", "json", (user.project / path).resolve()))
    return [finding for finding in report["findings"] if finding["rule"] in RULES]


def verdict_of(case: Case, home: Path, connected: set[str]) -> str:
    if "probe" not in connected:
        return "loses the entry" if "control" in connected else "loses the file"
    if case.meant is not None:
        given = json.loads((home / "bin/probe.seen").read_text())
        if case.meant.replace(HOME, str(home)) not in given:
            return f"gives the server {[word for word in given if word]}"
    return WORKS


def try_case(case: Case, user: User) -> Outcome:
    home = user.home
    user.env |= VARIABLES
    for name in ["probe", "control"]:
        install_probe(user, name)
    with loopback() as server:
        text = case.text.replace(HOME, str(home)).replace(URL, f"{server.address}/mcp/probe")
        user.write(case.path, text)
        # A host may rewrite its file, so `check` reads it first.
        findings = findings_for(user, case.path)
        report = DRIVERS[case.host](user, server)
    return Outcome(verdict_of(case, home, report.connected), findings, f"{case.path}:\n{text}\n{report.output}")


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.host}-{case.name}")
def test_check_agrees_with_the_host(case: Case, user: User) -> None:
    outcome = try_case(case, user)
    said = [f"{finding['severity']} {finding['rule']}: {finding['message']}" for finding in outcome.findings]
    summary = f"{case.host} {case.name}: the host {outcome.verdict}, and check says {said}"
    print(summary, outcome.details, sep="\n")
    severities = {finding["severity"] for finding in outcome.findings}
    if case.name.endswith("good") or case.name == "remote":
        assert (outcome.verdict, severities) == (WORKS, set()), summary
    elif outcome.verdict == WORKS:
        assert "error" not in severities, summary
    else:
        assert severities & {"error", "warning"}, summary


@pytest.mark.parametrize("host", FORMATS, ids=lambda host: host.host)
def test_the_host_loads_the_gateway_that_emit_writes(user: User, host: Format) -> None:
    probe = install_probe(user, "probe")
    user.approve("notes", [probe], ["search"])
    file = (user.project / host.path).resolve()
    user.mcpermit(f"emit --for {host.host} --write {file}")
    assert str(probe) not in file.read_text()
    assert findings_for(user, host.path) == []

    with loopback() as server:
        report = DRIVERS[host.host](user, server)
    assert report.connected == {"notes"}, report.output

    user.mcpermit("off")
    probe.with_suffix(".seen").unlink(missing_ok=True)
    with loopback() as server:
        DRIVERS[host.host](user, server)
    assert not probe.with_suffix(".seen").exists()
