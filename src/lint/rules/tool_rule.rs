use crate::arguments::{PathRule, is_plain_command};
use crate::document::{Member, Node};
use crate::lint::context::Context;
use crate::lint::rule::{Hook, Rule, example};
use crate::model::{Entry, Transport};
use crate::secrets::quote;
use crate::text::nearest;

pub static RULE: Rule = Rule {
    id: "tool-rule",
    summary: "An entry of `ToolRules` cannot do what it says.",
    why: "A rule under a misspelt tool would leave the real one without limits. Each argument takes one of `Paths`, \
        `Commands` and `Values`, and `Paths` are judged on this machine's files, so the server must see the same ones. \
        An argument that the tool's pinned schema lacks is a warning: every call without it is refused.",
    example: example!("tool-rule", "descriptor.json"),
    hooks: &[Hook::Profile(check)],
};

fn check(entry: &Entry<'_>, context: &mut Context<'_>) {
    for Member {
        key: tool,
        node: arguments,
    } in entry.node.members_at("ToolRules")
    {
        let allowed = || entry.allowed_tools().iter().map(|tool| tool.value.as_str());
        if !allowed().any(|name| name == tool.value) {
            let help = match nearest(tool, allowed()) {
                Some(near) => format!("did you mean {}?", quote(near)),
                None => "add it to `Tools`, or remove its rules".to_owned(),
            };
            context.error(
                tool.span,
                format!("{} has rules, and is not in `Tools`", quote(tool)),
                help,
            );
        }
        let pin = entry
            .node
            .items_at("PinnedTools")
            .iter()
            .find(|pin| pin.str_at("name") == Some(tool));
        for argument in arguments.members() {
            if let Some(schema) = pin.and_then(|pin| pin.get("inputSchema")) {
                check_against_schema(argument, schema, context);
            }
            check_rule(entry, argument, context);
        }
    }
}

fn check_against_schema(Member { key, .. }: &Member, schema: &Node, context: &mut Context<'_>) {
    let names = || {
        schema
            .members_at("properties")
            .iter()
            .map(|property| property.key.value.as_str())
    };
    if !names().any(|name| name == key.value) {
        let help = match nearest(key, names()) {
            Some(near) => format!("did you mean {}?", quote(near)),
            None => "name an argument of its `inputSchema`".to_owned(),
        };
        context.warning(
            key.span,
            format!("the pinned tool has no argument {}", quote(key)),
            help,
        );
    }
}

fn check_rule(entry: &Entry<'_>, Member { key, node: rule }: &Member, context: &mut Context<'_>) {
    let [
        Member {
            key: kind,
            node: list,
        },
    ] = rule.members()
    else {
        // `schema` reports what is no object.
        if rule.is_object() {
            context.error(
                key.span,
                "an argument takes exactly one rule",
                "give it one of `Paths`, `Commands` and `Values`, with at least one entry",
            );
        }
        return;
    };
    let denies = |item: &Node| item.as_str().is_some_and(|text| text.starts_with('!'));
    if list.is_array() && list.items().iter().all(denies) {
        context.error(
            kind.span,
            "this rule allows nothing",
            "add an entry without `!`, or take the tool out of `Tools`",
        );
    }
    if kind.value == "Paths"
        && (entry.transport == Transport::Http || entry.launch.runs_elsewhere())
    {
        context.error(
            kind.span,
            "this server does not see this machine's files, so its paths cannot be judged",
            "use `Values`, or limit what is mounted",
        );
    }
    for item in list.items() {
        if let Some((message, help)) = problem_with(kind, item) {
            context.error(item.span, message, help);
        }
    }
}

fn problem_with(kind: &str, item: &Node) -> Option<(String, &'static str)> {
    let entry = item
        .as_str()
        .map(|text| text.strip_prefix('!').unwrap_or(text));
    match (kind, entry) {
        ("Values", _) if item.scalar().is_none() => Some((
            format!("a value cannot be {}", item.kind()),
            "write a string, a number or a boolean",
        )),
        ("Commands", Some(command)) if command.trim().is_empty() || !is_plain_command(command) => {
            Some((
                "no command that is let through can start like this".to_owned(),
                "write plain words, such as \"git status\"; there are no wildcards",
            ))
        }
        ("Paths", Some(pattern)) => {
            let error = PathRule::why_malformed(pattern)?;
            Some((
                format!("this pattern is malformed: {error}"),
                "write one such as {workspace}/** or !**/.env",
            ))
        }
        _ => None,
    }
}
