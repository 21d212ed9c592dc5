use crate::document::{Member, Value};
use crate::entry::Entry;
use crate::finding::{Check, Finding, Rule};
use crate::text::listed;

pub static RULE: Rule = Rule {
    id: "auto-approve",
    summary: "Tools run without the user being asked.",
    why: "The question before a call is the last defence against instructions planted in what the model reads. \
        `trust`, `alwaysAllow`, `autoApprove`, Codex's `approve` mode, VS Code's `sandboxEnabled` and Claude Code's \
        `enableAllProjectMcpServers` all remove it. This is a warning.",
    example: example!("auto-approve", ".gemini/settings.json"),
    check: Check::Hosts(check),
};

fn check(entry: &Entry<'_>, findings: &mut Vec<Finding>) {
    let Some(host) = entry.host() else { return };
    let per_tool = entry
        .node
        .members_at("tools")
        .iter()
        .flat_map(|tool| tool.node.members());
    let settings = entry.node.members().iter().chain(per_tool);
    for Member { key, .. } in settings
        .filter(|member| listed(host.approval_keys, &member.key) && approves(&member.node.value))
    {
        let message = format!("`{}` lets tools run without asking", key.value);
        findings.push(RULE.warning(
            key.span,
            message,
            "remove it, unless those tools are harmless with any input",
        ));
    }
}

fn approves(setting: &Value) -> bool {
    match setting {
        Value::Bool(on) => *on,
        Value::Array(tools) => !tools.is_empty(),
        Value::String(mode) => mode == "approve" || mode == "*",
        _ => false,
    }
}
