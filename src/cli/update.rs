//! `update`.

use clap::Args;
use jiff::SignedDuration;
use serde_json::{Value, json};

use super::failure::{Failure, Result};
use super::options::{DryRunFlag, FileArgs, Output, RetryArgs, WorkspaceFlag};
use super::output::{self, Exit};
use super::tools::describe_change;
use crate::diff;
use crate::files::Effect;
use crate::ops::update::{Cause, Problem, Scope, Update, UpdatedFile};
use crate::remote::packages::LookupError;
use crate::secrets::{Reveal, mask_path, safe_name, safe_path};
use crate::settings::Consent;
use crate::text::counted;

#[derive(Args)]
pub struct UpdateArgs {
    #[command(flatten)]
    files: FileArgs,
    /// Take only releases that are at least this old
    #[arg(long, value_name = "DAYS", default_value_t = 7)]
    min_age: u16,
    /// Leave exact pins as they are
    #[arg(long)]
    floating_only: bool,
    /// Change only this package; repeatable
    #[arg(long, value_name = "NAME")]
    package: Vec<String>,
    /// Move DependenciesAsOf even where no version changes
    #[arg(long)]
    dependencies: bool,
    /// Start the servers of changed descriptors, and pin their tools again
    #[arg(long)]
    consent: bool,
    /// How to print the result
    #[arg(long, default_value = "text")]
    format: Output,
    #[command(flatten)]
    dry_run: DryRunFlag,
    #[command(flatten)]
    retry: RetryArgs,
    #[command(flatten)]
    workspace: WorkspaceFlag,
}

pub fn update(args: UpdateArgs) -> Result<Exit> {
    if args.files.has_standard_input() {
        return Err(Failure::new(
            "standard input cannot be updated; name the file",
        ));
    }
    let effect = args.dry_run.effect();
    let update = Update {
        files: args.files.into_check(),
        scope: Scope {
            names: args.package,
            floating_only: args.floating_only,
            dependencies: args.dependencies,
        },
        min_age: SignedDuration::from_hours(24 * i64::from(args.min_age)),
        retry_policy: args.retry.policy(),
        consent: args.consent.then(Consent::given),
        workspace: args.workspace.or_current(),
        effect,
    };
    let progress = output::progress("looking up");
    let outcome = update.run(|done, all| {
        progress.set_length(all as u64);
        progress.set_position(done as u64);
    });
    progress.finish_and_clear();
    let outcome = match outcome {
        Err(error) if args.format == Output::Json => {
            return Ok(output::fail_as_json(
                &error.into(),
                json!({ "files": [], "unresolved": [] }),
            ));
        }
        outcome => outcome?,
    };
    let exit = Exit::success_if(outcome.problems.is_empty());
    let problems: Vec<Value> = outcome
        .problems
        .into_iter()
        .map(|problem| report(problem, "error"))
        .collect();
    let doubts: Vec<Value> = outcome
        .doubts
        .into_iter()
        .map(|doubt| report(doubt, "warning"))
        .collect();
    outcome.files.iter().for_each(warn);
    if args.format == Output::Json {
        let files: Vec<Value> = outcome.files.iter().map(as_json).collect();
        output::json(
            &json!({ "written": effect == Effect::Apply, "files": files, "unresolved": problems, "warnings": doubts }),
        );
        return Ok(exit);
    }
    for file in &outcome.files {
        print_file(file, effect);
    }
    let files = counted(outcome.files.len(), "file");
    output::line(&match (effect, problems.len()) {
        (_, 0) if outcome.files.is_empty() => "Everything is up to date.".to_owned(),
        (Effect::Apply, 0) => format!("Updated {files}."),
        (Effect::Apply, left) => format!("Updated {files}, with {left} unresolved."),
        (Effect::DryRun, 0) => format!("Would update {files}."),
        (Effect::DryRun, left) => format!("Would update {files}, with {left} unresolved."),
    });
    Ok(exit)
}

/// As Markdown, so that it can be a pull request's description.
fn print_file(file: &UpdatedFile, effect: Effect) {
    output::line(&code(&safe_path(&file.path)));
    for change in &file.packages {
        let from = match change.from.as_str() {
            "" => "no version".to_owned(),
            from => code(from),
        };
        output::line(&format!(
            "- {}: {} from {from} to {}",
            code(&change.server),
            code(&change.name),
            code(&change.to)
        ));
    }
    if let Some(date) = file.dependencies_as_of {
        output::line(&format!("- dependencies frozen as of {date}"));
    }
    if file.tools.as_ref().is_some_and(Vec::is_empty) {
        output::line("- no pinned tool changed");
    }
    for (tool, change) in file.tools.iter().flatten() {
        output::line(&format!(
            "- tool {}: {}",
            code(&safe_name(tool)),
            describe_change(change, code)
        ));
    }
    if effect == Effect::DryRun {
        output::print(&diff::between(&file.old, &file.new, Reveal::Launch));
    }
    output::line("");
}

/// A code span, inside which Markdown finds no link, mention or HTML.
fn code(text: &str) -> String {
    if !text.contains('`') {
        return format!("`{text}`");
    }
    let fence = "`".repeat(text.matches('`').count() + 1);
    format!("{fence} {text} {fence}")
}

fn as_json(file: &UpdatedFile) -> Value {
    let tools = file.tools.as_ref().map(|tools| {
        let tool = |(name, change): &(String, _)| {
            let mut tool = json!(change);
            tool["name"] = safe_name(name).into();
            tool
        };
        tools.iter().map(tool).collect::<Vec<_>>()
    });
    json!({
        "path": mask_path(&file.path),
        "packages": file.packages,
        "dependenciesAsOf": file.dependencies_as_of.map(|date| date.to_string()),
        "tools": tools,
    })
}

fn warn(file: &UpdatedFile) {
    let path = safe_path(&file.path);
    for change in file
        .packages
        .iter()
        .filter(|change| change.has_own_registry)
    {
        output::note(&format!(
            "warning: {path}: `{}` installs from a registry of its own, which was not asked; confirm that it has `{}` {}",
            change.server, change.name, change.to
        ));
    }
    if file.has_pins && file.tools.is_none() {
        output::note(&format!(
            "warning: {path} has the pinned tools of what it ran before; run `mcpermit pin {path} --consent`"
        ));
    }
}

/// Prints the problem, and returns it for the JSON.
fn report(problem: Problem, severity: &str) -> Value {
    let Failure {
        message: cause,
        diagnostics,
    } = match problem.cause {
        Cause::Lookup(error @ LookupError::NoTimes) => {
            Failure::new(format!("{error}; --min-age 0 takes any age"))
        }
        Cause::OwnDate => Failure::new("the entry gives its launcher a date of its own"),
        Cause::NamedTwice => {
            Failure::new("the entry names it twice, with ranges that give different versions")
        }
        Cause::PinNotInRegistry => {
            Failure::new("the registry has neither that version nor a newer one")
        }
        Cause::PinWithdrawn => {
            Failure::new("that version is yanked or deprecated, and no newer one will do")
        }
        Cause::Lookup(error) => Failure::new(error.to_string()),
        Cause::Credential => Failure::new("it holds a credential, and so was not looked up"),
        Cause::Variable => Failure::new("a variable stands in its name or version"),
        Cause::Unread => Failure::new(
            "it is missing, or cannot be read as MCP configuration; `mcpermit check` says why",
        ),
        Cause::Settings => Failure::new(format!(
            "settings change only through an import; `mcpermit draft {} --server ID > ID.json` makes a descriptor to update and import",
            safe_path(&problem.path)
        )),
        Cause::Edit(error) => Failure::new(error.to_string()),
        Cause::Probe(report) => report.into(),
        Cause::Pin(error) => error.into(),
        Cause::Other(error) => error.into(),
    };
    let path = safe_path(&problem.path);
    let what = match (&problem.server, &problem.package) {
        (Some(server), Some(package)) => format!("{path}: `{package}` of `{server}`"),
        _ => path,
    };
    output::diagnostics(&diagnostics);
    for line in format!("{what} was left as it is: {cause}").lines() {
        output::note(&format!("{severity}: {line}"));
    }
    json!({ "path": mask_path(&problem.path), "server": problem.server, "package": problem.package, "cause": cause })
}
