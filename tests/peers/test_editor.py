"""`lsp` in headless Neovim, set up as docs/editor.md says."""

import json
import re

from conftest import PROJECT, User

SETUP = re.search(r"```lua\n(.*?)```", (PROJECT / "docs/editor.md").read_text(), re.DOTALL)[1]
SESSION = """
local function findings(count)
  assert(vim.wait(20000, function() return #vim.diagnostic.get(0) == count end), "no " .. count .. " findings")
  return vim.diagnostic.get(0)
end
local seen = {}
vim.cmd("filetype on | edit .mcp.json")
vim.api.nvim_buf_set_lines(0, 0, -1, false, {
  '{"mcpServers": {',
  '"a": {"env": {"A": "😀é"}, "command": "npx", "args": ["floating"]},',
  '"b": {"url": "https://b.test/mcp"}',
  '}}',
})
local first, second = unpack(findings(2))
seen.code = first.code
seen.marked = vim.api.nvim_buf_get_text(0, first.lnum, first.col, first.end_lnum, first.end_col, {})[1]
vim.api.nvim_win_set_cursor(0, { first.lnum + 1, first.col + 1 })
local hover = vim.lsp.buf_request_sync(0, "textDocument/hover", vim.lsp.util.make_position_params(0, "utf-16"), 20000)
seen.hover = hover[1].result.contents.value
vim.api.nvim_win_set_cursor(0, { second.lnum + 1, second.col })
vim.lsp.buf.code_action({ apply = true })
findings(1)
seen.fixed = vim.json.decode(table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, false))).mcpServers.b
vim.cmd("new team.code-workspace")
vim.api.nvim_buf_set_lines(0, 0, -1, false, { '{"settings": {"mcp": {"servers": {"a": {"command": "npx", "args": ["a"]}}}}}' })
findings(1)
io.stdout:write(vim.json.encode(seen))
"""


def test_neovim_shows_explains_and_fixes_findings_in_unsaved_text(user: User) -> None:
    user.write(".mcp.json", "{}")
    user.write("../session.lua", SETUP + SESSION)
    seen = json.loads(user.run("nvim", "--headless", "-n", "-l", user.home / "session.lua").stdout)
    assert (seen["code"], seen["marked"]) == ("unpinned-package", '"floating"')
    assert "unpinned-package" in seen["hover"]
    assert seen["fixed"] == {"type": "http", "url": "https://b.test/mcp"}
    assert (user.project / ".mcp.json").read_text() == "{}"
