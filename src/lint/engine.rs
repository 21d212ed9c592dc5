//! Calling the rules' hooks.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use super::approval::{Approval, Place};
use super::context::{Context, server_label};
use super::file::{Contents, File};
use super::finding::{Finding, MAX_FINDINGS};
use super::known_servers::{KnownServers, SavedProfiles};
use super::rule::{Hook, ProfileSet};
use super::rules;
use crate::formats::{Descriptor, ProfileReading, Requirement, Waiver, built_in_descriptors};
use crate::model::{Entry, Identity, is_reserved};
use crate::policy::Policy;

static RULE_IDS: LazyLock<Vec<&str>> =
    LazyLock::new(|| rules::ALL.iter().map(|rule| rule.id).collect());

/// Offers each hook of each rule to `call`, which calls those that fit what it has.
fn run_hooks(call: impl Fn(&Hook, &mut Context<'_>)) -> Vec<Finding> {
    let mut findings = Vec::new();
    for rule in rules::ALL {
        for hook in rule.hooks {
            call(hook, &mut Context::new(rule.id, &RULE_IDS, &mut findings));
        }
    }
    findings
}

/// Everything that the rules find in one file. With a policy, each server is also judged by it.
pub fn check_file(file: &File<'_>, policy: Option<&Policy>) -> Vec<Finding> {
    let mut findings = run_hooks(|hook, context| {
        if let Hook::File(check) = hook {
            check(file, context);
        }
    });
    let mut identities = Vec::new();
    for (index, profile) in file.custom_profiles().into_iter().enumerate() {
        let own = check_profile(profile, index);
        identities.push(identity_of(profile, &own));
        if findings.len() > MAX_FINDINGS {
            // One error keeps the profile out. A credential matters most, because a backup would hold it.
            let errors = own.into_iter().filter(Finding::is_error);
            findings.extend(errors.min_by_key(|error| error.rule != rules::INLINE_SECRET.id));
        } else {
            findings.extend(own);
        }
    }
    match &file.contents {
        Contents::Settings(_) => findings.extend(
            check_together(&identities.iter().collect::<Vec<_>>())
                .into_values()
                .flatten(),
        ),
        Contents::Host { reading, .. } => findings.extend(
            reading
                .entries
                .iter()
                .flat_map(check_entry)
                .take(MAX_FINDINGS + 1),
        ),
        _ => {}
    }
    if let Some(policy) = policy {
        findings.extend(
            file.entries()
                .into_iter()
                .flat_map(|entry| check_by_policy(entry, policy)),
        );
    }
    findings
}

fn check_entry(entry: &Entry<'_>) -> Vec<Finding> {
    let findings = run_hooks(|hook, context| match (hook, entry.host()) {
        (Hook::Entry(check), _) | (Hook::Profile(check), None) => check(entry, context),
        (Hook::HostEntry(check), Some(host)) => check(entry, host, context),
        _ => {}
    });
    about_server(findings, &entry.name)
}

fn check_profile(profile: &ProfileReading, index: usize) -> Vec<Finding> {
    let of_descriptor = run_hooks(|hook, context| {
        if let Hook::Descriptor(check) = hook {
            check(profile, context);
        }
    });
    let mut findings = about_server(of_descriptor, &profile.entry.name);
    if profile.entry.node.is_object() {
        findings.extend(check_entry(&profile.entry));
    }
    for finding in &mut findings {
        finding.profile = Some(index);
    }
    findings
}

fn check_by_policy(entry: &Entry<'_>, policy: &Policy) -> Vec<Finding> {
    // A built-in cannot be removed from the settings, so one that is off is nobody's mistake.
    if entry.is_profile() && is_reserved(&entry.name) && !entry.node.is_true_at("Enabled") {
        return Vec::new();
    }
    let descriptor = entry
        .is_profile()
        .then(|| Descriptor::deserialize(entry.node.to_json()).ok());
    let digest = descriptor.flatten().map(|descriptor| descriptor.digest());
    let Some(ruling) = policy.rule_on(entry, digest.as_deref()) else {
        return Vec::new();
    };
    let mut findings = run_hooks(|hook, context| {
        if let Hook::Ruling(check) = hook {
            check(&ruling, context);
        }
    });
    for finding in &mut findings {
        finding.related = ruling.decided_at().cloned();
    }
    about_server(findings, &entry.name)
}

/// How custom profiles collide with each other and with the built-ins. The findings come by the index of their profile.
pub fn check_together(custom: &[&Identity]) -> BTreeMap<usize, Vec<Finding>> {
    let built_ins: Vec<Identity> = built_in_descriptors()
        .iter()
        .map(|built_in| Identity::new(&built_in.id, &built_in.tools))
        .collect();
    let set = ProfileSet {
        custom,
        built_ins: &built_ins,
    };
    let findings = run_hooks(|hook, context| {
        if let Hook::ProfileSet(check) = hook {
            check(&set, context);
        }
    });
    let mut by_profile: BTreeMap<usize, Vec<Finding>> = BTreeMap::new();
    for finding in findings {
        let index = finding
            .profile
            .expect("a hook for a set names the profile that it reports");
        // Most profiles have one at most, and a new list would have room for four.
        by_profile
            .entry(index)
            .or_insert_with(|| Vec::with_capacity(1))
            .push(Finding {
                server: server_label(&custom[index].id),
                ..finding
            });
    }
    by_profile
}

pub fn check_requirements(entry: &Entry<'_>, required: &[Requirement]) -> Vec<Finding> {
    let findings = run_hooks(|hook, context| {
        if let Hook::Required(requirement, check) = hook
            && required.contains(requirement)
        {
            check(entry, context);
        }
    });
    about_server(findings, &entry.name)
}

/// Compares the entries of a host's file with whichever of the two is given.
pub fn compare_entries(
    file: &File<'_>,
    approved: Option<(&KnownServers, Place<'_>)>,
    saved: Option<&SavedProfiles>,
) -> Vec<Finding> {
    let Some(reading) = file.as_host().filter(|reading| !reading.host.is_registry()) else {
        return Vec::new();
    };
    if approved.is_none() && saved.is_none() {
        return Vec::new();
    }
    let compare = |entry: &Entry<'_>| {
        let approval = approved
            .as_ref()
            .map(|(approved, place)| Approval::of(entry, approved, place));
        let findings = run_hooks(|hook, context| match (hook, &approval, saved) {
            (Hook::Approval(check), Some(approval), _) => check(entry, approval, context),
            (Hook::Saved(check), _, Some(saved)) => check(entry, saved, context),
            _ => {}
        });
        about_server(findings, &entry.name)
    };
    reading.entries.iter().flat_map(compare).collect()
}

pub fn check_unused_waiver(waiver: &Waiver) -> Vec<Finding> {
    run_hooks(|hook, context| {
        if let Hook::UnusedWaiver(check) = hook {
            check(waiver, context);
        }
    })
}

/// What a profile with these findings can collide with. A broken one still claims its ID, but offers no tool.
pub fn identity_of(profile: &ProfileReading, findings: &[Finding]) -> Identity {
    let is_broken = findings
        .iter()
        .any(|finding| finding.is_error() && finding.profile.is_some());
    let tools = if is_broken {
        Vec::new()
    } else {
        profile.entry.allowed_tools().to_vec()
    };
    Identity {
        id: profile.entry.name.clone(),
        tools,
    }
}

fn about_server(mut findings: Vec<Finding>, name: &str) -> Vec<Finding> {
    if !findings.is_empty() {
        let label = server_label(name);
        for finding in &mut findings {
            finding.server.clone_from(&label);
        }
    }
    findings
}
