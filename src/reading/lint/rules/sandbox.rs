use crate::reading::document::{Node, Span};
use crate::reading::formats::{Key, Requirement};
use crate::reading::launch::{DATA, OwnSetting, REPOSITORY, WORKSPACE};
use crate::reading::lint::context::Context;
use crate::reading::lint::rule::{Hook, OnError, Rule, example};
use crate::reading::model::{Entry, Transport};
use crate::reading::reach::{HostGrant, check_place};
use crate::reading::secrets::quote;

pub static RULE: Rule = Rule {
    id: "sandbox",
    summary: "`Sandbox` cannot be enforced as it is written, or is missing where it is required.",
    why: "A sandbox that is only partly understood would be a false promise. It holds a process of this machine, so it cannot \
        hold a container. Its packages are downloaded before it starts, which mcpermit can do without running them only \
        for npx and uvx. With `require = [\"sandbox\"]` in `mcpermit.toml`, every descriptor of a local server that is not a \
        container needs the key, without `Optional`.",
    on_error: OnError::BlocksProfile,
    example: example!("sandbox", "descriptor.json"),
    hooks: &[Hook::Profile(check)],
};

fn check(entry: &Entry<'_>, context: &mut Context<'_>) {
    // `invalid-transport` refuses the key on any other transport.
    if entry.transport != Transport::Stdio {
        return;
    }
    let is_required = context.inputs.requirements.contains(&Requirement::Sandbox);
    let Some(sandbox) = entry.node.member(Key::Sandbox.name()) else {
        if is_required && !entry.launch.runs_in_container() {
            context.error(
                entry.name.span,
                "a sandbox is required, and `Sandbox` is missing",
                "add `\"Sandbox\": {}`, and then grant what the server needs",
            );
        }
        return;
    };
    if is_required && sandbox.node.is_true_at("Optional") {
        context.error(
            sandbox.key.span,
            "a sandbox is required, and this one is `Optional`",
            "remove `Optional`",
        );
    }
    check_grants(&sandbox.node, context);
    check_launch(entry, sandbox.key.span, context);
}

fn check_grants(sandbox: &Node, context: &mut Context<'_>) {
    for place in [sandbox.texts_at("Read"), sandbox.texts_at("Write")].concat() {
        if let Err(why) = check_place(&place) {
            context.error(
                place.span,
                format!("this place cannot be granted: {why}"),
                "name one folder or file, such as {workspace}/docs",
            );
        }
    }
    for host in sandbox.texts_at("Network") {
        if let Err(why) = host.parse::<HostGrant>() {
            context.error(
                host.span,
                format!("this host cannot be granted: {why}"),
                "write one such as api.example.com, *.example.com:8443 or 127.0.0.1:5432",
            );
        }
    }
}

fn check_launch(entry: &Entry<'_>, key: Span, context: &mut Context<'_>) {
    let launch = &entry.launch;
    if launch.runs_elsewhere() {
        let problem = "this server runs in a container or on another machine, where the sandbox does not reach";
        return context.error(key, problem, "remove `Sandbox`, and limit it there");
    }
    if launch.fetches.is_empty() {
        return;
    }
    // The launcher runs outside the sandbox, so it must not be a file that a server could have written.
    let is_projects_own = |command: &str| {
        [WORKSPACE, REPOSITORY, DATA]
            .iter()
            .any(|folder| command.starts_with(folder))
    };
    let run = launch.tool_run().filter(|run| {
        run.specs.len() == launch.fetches.len()
            && !entry.command.as_deref().is_some_and(is_projects_own)
    });
    let Some(run) = run else {
        let problem = "what this launch fetches cannot be installed ahead of the sandbox";
        let help = "start a registry's package directly with npx or uvx, or install the program and name it in `Command`";
        return context.error(key, problem, help);
    };
    if let Err(OwnSetting(flag)) = launch.download_flags(&run, entry.variables()) {
        context.error(
            key,
            format!(
                "{} cannot be given to a download, which runs outside the sandbox",
                quote(&flag)
            ),
            "remove it",
        );
    }
}
