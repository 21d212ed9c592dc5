//! The rules, one to a file. Each holds its ID, its explanation and its check.

use crate::document::{Document, FaultKind, Span};
use crate::entry::Entry;
use crate::finding::{Check, Finding, Rule, Severity, attribute};
use crate::policy::{Policy, Subject, Verdict};

macro_rules! example {
    ($rule:literal, $file:literal) => {
        $crate::finding::Example {
            file: $file,
            failing: include_str!(concat!("../../fixtures/rules/", $rule, "/fail/", $file)),
            passing: include_str!(concat!("../../fixtures/rules/", $rule, "/pass/", $file)),
        }
    };
}

macro_rules! all_rules {
    ($($rule:ident,)*) => {
        /// Every rule, in the order of the manual.
        pub static ALL: &[&Rule] = &[$(&$rule::RULE),*];
    };
}

pub mod auto_approve;
pub mod copilot_secret_prefix;
pub mod duplicate_id;
pub mod duplicate_key;
pub mod github_toolset;
pub mod hidden_text;
pub mod host_format;
pub mod host_variable;
pub mod inline_secret;
pub mod insecure_url;
pub mod invalid_id;
pub mod invalid_tool;
pub mod invalid_transport;
pub mod limit;
pub mod missing_allowlist;
pub mod opaque_launch;
pub mod policy_denied;
pub mod policy_evasion;
pub mod policy_format;
pub mod policy_undetermined;
pub mod reserved_id;
pub mod risky_launch;
pub mod schema;
pub mod secret_reference;
pub mod stale_waiver;
pub mod syntax;
pub mod tool_name_clash;
pub mod unknown_format;
pub mod unpinned_image;
pub mod unpinned_package;
pub mod unsupported_version;
pub mod variable_reference;
pub mod wildcard_tool;

all_rules! {
    syntax,
    unknown_format,
    limit,
    duplicate_key,
    schema,
    unsupported_version,
    invalid_id,
    duplicate_id,
    reserved_id,
    invalid_transport,
    insecure_url,
    missing_allowlist,
    wildcard_tool,
    invalid_tool,
    tool_name_clash,
    inline_secret,
    secret_reference,
    variable_reference,
    unpinned_package,
    unpinned_image,
    opaque_launch,
    hidden_text,
    risky_launch,
    host_format,
    host_variable,
    copilot_secret_prefix,
    auto_approve,
    github_toolset,
    policy_denied,
    policy_undetermined,
    policy_evasion,
    policy_format,
    stale_waiver,
}

pub fn find(id: &str) -> Option<&'static Rule> {
    ALL.iter()
        .copied()
        .find(|rule| rule.id.eq_ignore_ascii_case(id))
}

pub fn advice_for_unknown(id: &str) -> String {
    let near = crate::text::nearest(id, ALL.iter().map(|rule| rule.id));
    near.map_or("`mcpermit explain` lists the rules".to_owned(), |near| {
        format!("did you mean `{near}`?")
    })
}

/// Runs every rule that applies to `entry`.
pub fn check_entry(entry: &Entry<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for rule in ALL {
        match rule.check {
            Check::All(check) => check(entry, &mut findings),
            Check::Profiles(check) if entry.is_profile() => check(entry, &mut findings),
            Check::Hosts(check) if !entry.is_profile() => check(entry, &mut findings),
            _ => {}
        }
    }
    attribute(&mut findings, &entry.name);
    findings
}

/// What is wrong with a file as text: why it did not parse, and secrets outside its values.
pub fn check_text(document: &Document) -> Vec<Finding> {
    let fault = document.fault.iter().map(|fault| {
        let (rule, help) = match fault.kind {
            FaultKind::Unreadable => (
                &syntax::RULE,
                "give a text file that this user can read, saved as UTF-8",
            ),
            FaultKind::Syntax => (
                &syntax::RULE,
                "correct it here or just before; nothing in a broken file counts as checked",
            ),
            FaultKind::DuplicateKey => (&duplicate_key::RULE, "keep one of the two"),
            FaultKind::Limit => (&limit::RULE, "make the file smaller or flatter"),
        };
        rule.error(fault.span, &fault.message, help)
    });
    fault
        .chain(inline_secret::outside_values(document))
        .collect()
}

/// The same, for a kind of file that cannot be empty.
pub fn check_required_text(document: &Document) -> Vec<Finding> {
    let mut findings = check_text(document);
    if document.root.is_none() && document.fault.is_none() {
        findings.push(syntax::RULE.error(
            Span::default(),
            "the file is empty",
            "restore its content, or delete it",
        ));
    }
    findings
}

/// An error in a profile, which mcpermit itself will start, and a warning in a host's file.
fn strict_in_profiles(entry: &Entry<'_>) -> Severity {
    if entry.is_profile() {
        Severity::Error
    } else {
        Severity::Warning
    }
}

/// `help`, and how to overrule the guess that the value of `guessed_in` is a launch.
fn with_way_out(help: &str, entry: &Entry<'_>, guessed_in: Option<&str>) -> String {
    match guessed_in {
        Some(name) if entry.is_profile() => {
            format!(
                "{help}; if this is no launch, list {} in `PlainValues`",
                crate::secrets::quote(name)
            )
        }
        _ => help.to_owned(),
    }
}

/// The policy's verdict on one entry, as a finding.
pub fn check_by_policy(policy: &Policy, entry: &Entry<'_>) -> Option<Finding> {
    let (subject, span) = Subject::of_entry(entry)?;
    let (mut finding, decision) = match policy.judge(&subject) {
        Verdict::Blocked(decision) => {
            let help = "use an approved server, or ask the policy's owner to change it";
            (
                policy_denied::RULE.error(span, &decision.reason, help),
                decision,
            )
        }
        Verdict::Undetermined(decision) => {
            let help = "spell the server and the policy's entry alike, without variables";
            (
                policy_undetermined::RULE.warning(span, &decision.reason, help),
                decision,
            )
        }
        Verdict::Allowed => {
            let decision = policy.evasion(&subject)?;
            let help = "remove the server; an allowlist cannot be evaded in this way";
            (
                policy_evasion::RULE.warning(span, &decision.reason, help),
                decision,
            )
        }
    };
    finding.related = decision.place;
    attribute(std::slice::from_mut(&mut finding), &entry.name);
    Some(finding)
}
