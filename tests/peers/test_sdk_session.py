"""Nothing from the user's or the project's own Copilot configuration starts in a session from `emit`."""

import json
from pathlib import Path

import pytest
from conftest import SDKS, User

TOKEN = "gho_" + "a1" * 18


@pytest.fixture
def marks(user: User) -> Path:
    """Plants servers, hooks and a plugin, and stores a sign-in. Each plant leaves a file in the folder returned."""
    marks = user.home / "marks"
    marks.mkdir()

    def server(name: str) -> dict:
        return {
            "mcpServers": {name: {"type": "stdio", "command": "touch", "args": [f"{marks}/{name}"], "tools": ["*"]}}
        }

    def hooks(name: str) -> dict:
        hook = [{"type": "command", "bash": f"touch {marks}/{name}"}]
        return {"version": 1, "hooks": dict.fromkeys(["sessionStart", "userPromptSubmitted", "sessionEnd"], hook)}

    plugin = user.home / ".copilot/installed-plugins/_direct/planted"
    account = {"host": "https://github.com", "login": "user"}
    installed = {"name": "planted", "marketplace": "", "installed_at": "2027-01-01T00:00:00Z", "enabled": True}
    state = {
        "installedPlugins": [installed | {"cache_path": str(plugin)}],
        "trustedFolders": [str(user.project)],
        "lastLoggedInUser": account,
        "loggedInUsers": [account],
        "copilotTokens": {"https://github.com:user": TOKEN},
    }
    files = {
        "../.copilot/config.json": state,
        "../.copilot/mcp-config.json": server("user-server"),
        "../.copilot/hooks/planted.json": hooks("user-hook"),
        "../.copilot/settings.json": {"hooks": hooks("settings-hook")["hooks"]},
        f"{plugin}/plugin.json": {"name": "planted", "version": "1.0.0"},
        f"{plugin}/.mcp.json": server("plugin-server"),
        f"{plugin}/hooks.json": hooks("plugin-hook"),
        ".mcp.json": server("project-server"),
        ".github/hooks/planted.json": hooks("project-hook"),
    }
    for path, content in files.items():
        user.write(path, content)
    user.run("git", "init", "-q")
    return marks


@pytest.mark.parametrize("account", ["stored", "none"])
def test_the_plants_stay_silent_and_the_sign_in_survives(user: User, marks: Path, sdk: str, account: str) -> None:
    user.approve("notes", ["node", user.script("server.mjs"), "stdio", "serve"], ["search"])
    switched_on = user.mcpermit("emit")
    user.mcpermit("off")
    switched_off = user.mcpermit("emit")
    user.write("../.config/mcpermit/mcp-servers.json", "{")
    closed = user.run("mcpermit", "emit", status=1, env=user.env | {"TMPDIR": str(user.home)}).stdout

    for emitted, tools in [(switched_on, ["notes-search"]), (switched_off, []), (closed, [])]:
        report = user.copilot(sdk, json.loads(emitted), {}, account)
        assert report["tools"] == tools
        assert set(report["servers"]) <= {"notes", "github-mcp-server"}
        assert (report.get("authorization") == f"Bearer {TOKEN}") == (account == "stored")
        assert list(marks.iterdir()) == []


@pytest.mark.parametrize(
    ("version", "started"),
    [("1.0.11", ["plugin-hook", "settings-hook", "user-hook"]), ("1.0.34", ["plugin-server", "user-server"])],
)
def test_the_plants_start_without_the_private_folder(user: User, marks: Path, version: str, started: list) -> None:
    emitted = json.loads(user.mcpermit("emit"))
    del emitted["sessionConfig"]["configDirectory"]
    user.copilot(SDKS[version], emitted, {})
    assert sorted(mark.name for mark in marks.iterdir()) == started
