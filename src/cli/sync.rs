//! `sync`.

use std::path::PathBuf;

use clap::Args;
use indexmap::IndexSet;
use serde_json::{Value, json};

use super::credential::point_to_sign_ins;
use super::failure::{Failure, Result, describe_conflict, describe_refusal};
use super::import::{EmptyFolders, describe_import, read_approved, report_what_stays, with_notes};
use super::options::{ConsentFlag, GatewayArgs, Output, PolicyArgs, user_host};
use super::output::{self, Exit, note, say};
use crate::approving::emit::{EntryChange, Replacing};
use crate::approving::map::ServerMap;
use crate::approving::settings::{Consent, Store, Switch};
use crate::files::Effect;
use crate::ops::import::{Imported, Others};
use crate::ops::sync::{
    NewProfiles, SwitchAfterSync, Sync, Synced, SyncedHost, SyncedProfile, install_all,
};
use crate::reading::hosts::Host;
use crate::reading::secrets::{mask_path, safe_name, safe_path};
use crate::text::variant_name;

#[derive(Args)]
pub struct SyncArgs {
    /// The folders of approved descriptors
    #[arg(value_name = "DIR", required = true)]
    folders: Vec<PathBuf>,
    /// Only these of their descriptors
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    only: Vec<String>,
    #[command(flatten)]
    consent: ConsentFlag,
    /// Also agree to turning on the new and changed profiles
    #[arg(long)]
    enable: bool,
    /// Also install the packages of the frozen and the sandboxed profiles that are on
    #[arg(long, conflicts_with = "check")]
    install: bool,
    /// Remove the custom profiles that are not in the folder
    #[arg(long)]
    prune: bool,
    /// Take a folder without any descriptor, to revoke the last server
    #[arg(long)]
    allow_empty: bool,
    /// Change nothing, and fail if anything differs from the folder
    #[arg(long, conflicts_with = "consent")]
    check: bool,
    /// Write for these hosts [default: all that are installed]
    #[arg(long, value_name = "A,B", value_delimiter = ',', value_parser = user_host())]
    hosts: Vec<&'static Host>,
    /// Replace another entry of a profile's name, after a backup
    #[arg(long)]
    replace: bool,
    /// How to print the result
    #[arg(long, default_value = "text")]
    format: Output,
    #[command(flatten)]
    gateway: GatewayArgs,
    #[command(flatten)]
    policy: PolicyArgs,
}

pub fn sync(store: Store, args: &SyncArgs) -> Result<Exit> {
    let store = args.policy.apply(store);
    let synced = match run(&store, args) {
        Err(error) if args.format == Output::Json => {
            return Ok(output::fail_as_json(
                &error,
                json!({ "profiles": [], "hosts": [] }),
            ));
        }
        done => done?,
    };
    let effect = args
        .consent
        .given()
        .map_or(Effect::DryRun, |_| Effect::Apply);
    let (changes, falls_short, has_drift) = (
        synced.changes_anything(),
        synced.falls_short(),
        synced.has_drift(),
    );
    let is_text = args.format == Output::Text;
    if is_text {
        print_profiles(&store, &synced.profiles, effect, args.check);
    }
    output::backup(synced.backup.as_ref());
    if effect == Effect::Apply {
        let pruned = synced
            .profiles
            .iter()
            .filter(|profile| profile.change == Imported::Pruned);
        report_what_stays(&store, pruned.map(|synced| synced.profile.id().as_str()));
    }
    let refusals = synced
        .profiles
        .iter()
        .filter_map(|profile| profile.refusal.as_ref());
    let withheld: Vec<String> = refusals
        .chain(&synced.withheld)
        .map(describe_refusal)
        .collect();
    withheld
        .iter()
        .for_each(|cause| note!("notice: withheld: {cause}"));
    point_to_sign_ins(&store, &synced.map);
    if synced.hosts.is_empty() {
        note!("notice: no host was found, so no entry was written; --hosts names them");
    }
    let report = |host| report_host(host, effect, args.format);
    let hosts: Vec<Value> = synced.hosts.into_iter().map(report).collect();
    let consent_to_install = args.consent.given().filter(|_| args.install);
    let has_all_installs = consent_to_install.is_none_or(|consent| install(&synced.map, consent));
    if is_text {
        output::diagnostics(&synced.findings);
    } else {
        output::json(&json!({
            "written": effect == Effect::Apply && changes,
            "drift": has_drift,
            "enabled": synced.master == Switch::On,
            "profiles": synced.profiles.iter().map(profile_as_json).collect::<Vec<_>>(),
            "notInFolder": synced.others,
            "withheld": withheld,
            "hosts": hosts,
            "findings": synced.findings,
        }));
    }
    if !synced.others.is_empty() {
        let ids: Vec<&str> = synced.others.iter().map(|id| id.as_str()).collect();
        note!(
            "Saved, and not in the folder: {}. Add --prune to remove them.",
            ids.join(", ")
        );
    }
    if args.check {
        if has_drift {
            note!("This machine differs from the folder.");
        } else {
            note!("This sync would change nothing.");
        }
        return Ok(Exit::success_if(!has_drift));
    }
    if effect == Effect::DryRun && changes {
        return Ok(output::needs_consent());
    }
    suggest_next_steps(&synced.profiles, synced.master);
    Ok(Exit::success_if(!falls_short && has_all_installs))
}

/// Returns whether nothing failed.
fn install(map: &ServerMap, consent: Consent) -> bool {
    let outcomes = install_all(map, consent);
    for (server, outcome) in &outcomes {
        match outcome {
            Ok(()) => note!("{} is installed.", server.id()),
            Err(fault) => note!("error: {}: {}", server.id(), fault.explain(server)),
        }
    }
    outcomes.iter().all(|(_, outcome)| outcome.is_ok())
}

fn run(store: &Store, args: &SyncArgs) -> Result<Synced> {
    let empty_folders = if args.allow_empty {
        EmptyFolders::Take
    } else {
        EmptyFolders::Refuse
    };
    let mut descriptors = with_notes(read_approved(&args.folders, empty_folders)?);
    if !args.only.is_empty() {
        descriptors.keep_only(&args.only)?;
    }
    let sync = Sync {
        store,
        descriptors: &descriptors,
        others: if args.prune {
            Others::Prune
        } else {
            Others::Keep
        },
        new_profiles: if args.enable {
            NewProfiles::TurnOn
        } else {
            NewProfiles::StayOff
        },
        hosts: &args.hosts,
        gateway: &args.gateway.command(store)?,
        replacing: if args.replace {
            Replacing::Allowed
        } else {
            Replacing::Never
        },
    };
    Ok(sync.run(args.consent.given())?)
}

/// Each sentence of the disclosures is printed once, after all profiles.
fn print_profiles(store: &Store, outcomes: &[SyncedProfile], effect: Effect, is_brief: bool) {
    let mut disclaimers = IndexSet::new();
    for SyncedProfile {
        profile,
        change,
        switch,
        ..
    } in outcomes
    {
        let is_turned_on = *switch == Some(SwitchAfterSync::TurnedOn);
        let switch = match (change, switch) {
            _ if is_turned_on => Some(Switch::On),
            (Imported::Added | Imported::Replaced { .. }, _) => Some(Switch::Off),
            _ => None,
        };
        say!("{}", describe_import(profile.id(), change, switch, effect));
        if is_brief || switch.is_none() {
            continue;
        }
        let mut disclosure = store.disclose(profile);
        disclaimers.extend(std::mem::take(&mut disclosure.scope));
        match change {
            Imported::Replaced { diff } => output::print(diff),
            _ => output::indented(&disclosure.to_string()),
        }
    }
    disclaimers.into_iter().for_each(|line| say!("{line}"));
}

fn profile_as_json(profile: &SyncedProfile) -> Value {
    let change = match profile.change {
        Imported::Added => "added",
        Imported::Unchanged => "unchanged",
        Imported::Replaced { .. } => "replaced",
        Imported::Pruned => "pruned",
    };
    json!({ "id": profile.profile.id(), "change": change, "switch": profile.switch })
}

/// Prints what became of the file, and returns that for the JSON.
fn report_host(
    SyncedHost {
        host,
        path,
        result,
        if_enabled,
    }: SyncedHost,
    effect: Effect,
    format: Output,
) -> Value {
    let mut report =
        json!({ "host": host.id, "path": mask_path(&path), "entries": [], "errors": [] });
    let heading = format!("{} ({})", host.conventions.title, safe_path(&path));
    let saved = match result {
        Ok(saved) => saved,
        Err(error) => {
            let failure = Failure::from(error);
            output::fail(&failure);
            report["errors"] = json!([failure.message]);
            return report;
        }
    };
    let changes = saved
        .value
        .changes
        .iter()
        .map(|(name, change)| (safe_name(name), *change));
    let changes: Vec<(String, EntryChange)> = changes.collect();
    let if_enabled: Vec<(String, EntryChange)> = if_enabled
        .iter()
        .map(|(name, change)| (safe_name(name), *change))
        .collect();
    if format == Output::Text {
        let list = describe_changes(&changes);
        match effect {
            _ if !if_enabled.is_empty() => say!(
                "{heading} would have: {}. With --enable, also: {}.",
                if list.is_empty() { "no change" } else { &list },
                describe_changes(&if_enabled)
            ),
            _ if list.is_empty() => say!("{heading}: no change."),
            Effect::Apply => say!("{heading}: {}.", list),
            Effect::DryRun => say!("{heading} would have: {}.", list),
        }
    }
    output::backup(saved.backup.as_ref());
    if !saved.value.leftovers.is_empty() {
        let names: Vec<String> = saved
            .value
            .leftovers
            .iter()
            .map(|name| safe_name(name))
            .collect();
        note!(
            "notice: {heading} keeps these entries, with all that you added to them, while their profiles cannot run: {}",
            names.join(", ")
        );
    }
    let errors: Vec<String> = saved.value.skipped.iter().map(describe_conflict).collect();
    errors
        .iter()
        .for_each(|error| note!("error: {heading}: {error}"));
    let as_json =
        |(name, change): &(String, EntryChange)| json!({ "name": name, "change": change });
    report["entries"] = changes.iter().map(as_json).collect();
    report["entriesIfEnabled"] = if_enabled.iter().map(as_json).collect();
    report["errors"] = json!(errors);
    report["backup"] = json!(saved.backup);
    report
}

fn describe_changes(changes: &[(String, EntryChange)]) -> String {
    let list: Vec<String> = changes
        .iter()
        .map(|(name, change)| format!("{name} {}", variant_name(change)))
        .collect();
    list.join(", ")
}

fn suggest_next_steps(profiles: &[SyncedProfile], master: Switch) {
    let awaits = |profile: &&SyncedProfile| {
        profile.switch == Some(SwitchAfterSync::AwaitsConsent) && profile.refusal.is_none()
    };
    let waiting: Vec<&str> = profiles
        .iter()
        .filter(awaits)
        .map(|synced| synced.profile.id().as_str())
        .collect();
    if !waiting.is_empty() {
        note!(
            "Off until you agree: {}. Add --enable to turn them on.",
            waiting.join(", ")
        );
    } else if master == Switch::Off {
        note!("The master switch is off. Next: mcpermit on --consent");
    }
}
