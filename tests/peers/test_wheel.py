"""The hook of docs/setup.md that needs no Rust. `tests/package` builds the wheel, and runs this."""

import os
import re
import shutil

import pytest
from conftest import PEERS, PROJECT, User


@pytest.mark.skipif("MCPERMIT_WHEELS" not in os.environ, reason="tests/package builds the wheel")
def test_pre_commit_installs_the_wheel_without_rust(user: User) -> None:
    user.env |= {"PATH": "/usr/bin:/bin", "PIP_NO_INDEX": "1"}
    user.env["PIP_FIND_LINKS"] = f"{os.environ['MCPERMIT_WHEELS']} {PEERS}/wheels"
    assert not any(shutil.which(program, path=user.env["PATH"]) for program in ["cargo", "rustc", "mcpermit"])
    blocks = re.findall(r"```yaml\n(.*?)```", (PROJECT / "docs/setup.md").read_text(), re.DOTALL)
    user.write(".pre-commit-config.yaml", next(block for block in blocks if "language: python" in block))
    user.run("git", "init", "-q")
    for package, status in [("a@1.0.0", 0), ("a", 1)]:
        user.write(".mcp.json", {"mcpServers": {"s": {"command": "npx", "args": [package]}}})
        user.run("git", "add", ".")
        output = user.run(PEERS / "python/bin/pre-commit", "run", "--all-files", status=status).stdout
    assert "unpinned-package" in output
