"""What needs more of the machine: the real pre-commit, and the managed settings under /etc."""

import json
import shutil

from conftest import PEERS, PROJECT, User

GOOD = {"Id": "notes", "Transport": "http", "Url": "https://notes.example.com/mcp", "Tools": ["search"]}


def test_pre_commit_blocks_bad_files_and_passes_good_ones(user: User) -> None:
    user.env |= {
        f"GIT_{role}_{part}": "test@example.com" for role in ["AUTHOR", "COMMITTER"] for part in ["NAME", "EMAIL"]
    }
    hooks = user.home / "hooks"
    hooks.mkdir()
    shutil.copy(PROJECT / ".pre-commit-hooks.yaml", hooks)
    user.run("sh", "-ec", "git init -q; git add .; git commit -qm hooks; git tag v1", cwd=hooks)
    # `system` uses the built binary; by default pre-commit would compile one.
    ids = [{"id": name, "language": "system"} for name in ["mcpermit", "mcpermit-descriptors"]]
    user.write(".pre-commit-config.yaml", {"repos": [{"repo": str(hooks), "rev": "v1", "hooks": ids}]})
    user.run("git", "init", "-q")
    user.run(PEERS / "python/bin/pre-commit", "install")

    def commit(path: str, content: object, status: int) -> str:
        user.write(path, content)
        user.run("git", "add", ".")
        return user.run("git", "commit", "-m", "change", status=status).stderr

    def host(package: str) -> dict:
        return {"mcpServers": {"db": {"command": "npx", "args": [package]}}}

    user.write("tsconfig.json", {"files": []})
    user.write("README.md", "Not an agent.")
    commit("mcp/notes.json", GOOD, status=0)
    assert "wildcard-tool" in commit("elsewhere/wiki.json", GOOD | {"Tools": ["*"]}, status=1)
    commit("elsewhere/wiki.json", GOOD, status=0)
    assert "unpinned-package" in commit(".mcp.json", host("db@latest"), status=1)
    commit(".mcp.json", host("db@1.0.0"), status=0)
    assert "duplicate-id" in commit("mcp/copy.json", GOOD, status=1)


def test_the_machines_managed_settings_are_obeyed(user: User) -> None:
    user.approve("notes", GOOD["Url"], GOOD["Tools"])
    denial = json.dumps({"deniedMcpServers": [{"serverUrl": "https://*.example.com/*"}]})
    for folder in ["github-copilot", "claude-code"]:
        for content, cause in [(denial, "deniedMcpServers"), ("{", "malformed")]:
            # A private /etc, so that the real one is not touched.
            script = f'mount -t tmpfs none /etc; mkdir /etc/{folder}; echo "$0" > /etc/{folder}/managed-settings.json'
            done = user.run("unshare", "--mount", "sh", "-ec", f"{script}; mcpermit serve notes", content, status=1)
            assert cause in done.stderr
