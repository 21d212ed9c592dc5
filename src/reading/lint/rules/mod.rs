//! The rules, one to a file. Each file holds the rule's ID, its explanation, and all of its checks.
//!
//! To add one, copy a short file such as `insecure_url.rs`, name it in the list below, and put its example under
//! `fixtures/rules/`.

mod shared;

use super::rule::Rule;

/// Declares each rule's module, and lists its `RULE` in `ALL`.
macro_rules! rules {
    ($($rule:ident,)*) => {
        $(mod $rule;)*

        /// Every rule, in the order of the manual.
        pub static ALL: &[&Rule] = &[$(&$rule::RULE),*];
    };
}

rules! {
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
    container_stdio,
    unexpanded_tilde,
    relative_path,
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
    unfrozen_dependencies,
    unpinned_tool,
    tool_rule,
    sandbox,
        tool_instructions,
    opaque_launch,
    hidden_text,
    risky_launch,
    host_format,
    host_variable,
    copilot_secret_prefix,
    auto_approve,
    github_toolset,
    unapproved_server,
    unapproved_tools,
    unapproved_arguments,
    bypassed_profile,
    dead_gateway,
    policy_denied,
    policy_undetermined,
    policy_evasion,
    policy_format,
        known_malware,
    known_vulnerability,
    not_audited,
    stale_waiver,
}

pub use bypassed_profile::RULE as BYPASSED_PROFILE;
pub use dead_gateway::RULE as DEAD_GATEWAY;
pub use inline_secret::RULE as INLINE_SECRET;
pub use not_audited::RULE as NOT_AUDITED;
pub use policy_denied::RULE as POLICY_DENIED;
pub use stale_waiver::RULE as STALE_WAIVER;
pub use syntax::RULE as SYNTAX;

pub use known_malware::RULE as KNOWN_MALWARE;

/// Only `audit` has what these need, and it runs no others.
pub static OF_AUDIT: &[&Rule] = &[
    &known_malware::RULE,
    &known_vulnerability::RULE,
    &not_audited::RULE,
];

pub fn is_of_audit(id: &str) -> bool {
    OF_AUDIT.iter().any(|rule| rule.id.eq_ignore_ascii_case(id))
}

/// Whether the rule's findings are about an advisory, which a waiver must name.
pub fn is_about_advisory(id: &str) -> bool {
    [known_malware::RULE.id, known_vulnerability::RULE.id]
        .iter()
        .any(|own| own.eq_ignore_ascii_case(id))
}

pub fn find(id: &str) -> Option<&'static Rule> {
    ALL.iter()
        .copied()
        .find(|rule| rule.id.eq_ignore_ascii_case(id))
}
