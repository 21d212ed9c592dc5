//! `sync`.

use std::path::PathBuf;

use clap::Args;
use indexmap::IndexSet;
use serde_json::{Value, json};

use super::failure::{Failure, Result, describe_conflict, describe_refusal};
use super::import::{describe_import, read_descriptors, report_what_stays};
use super::options::{ConsentFlag, GatewayArgs, Output, PolicyArgs, user_host};
use super::output::{self, Exit};
use crate::emit::{EntryChange, Replacing};
use crate::files::Effect;
use crate::hosts::Host;
use crate::ops::import::{Imported, Others};
use crate::ops::sync::{Arrival, Arrivals, HostOutcome, ProfileOutcome, Sync, Synced};
use crate::profile::Descriptors;
use crate::secrets::{mask_path, safe_name, safe_path};
use crate::settings::{Store, Switch};
use crate::text::variant_name;

#[derive(Args)]
pub struct SyncArgs {
    /// The folder of approved descriptors
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    #[command(flatten)]
    consent: ConsentFlag,
    /// Also agree to turning on the new and changed profiles
    #[arg(long)]
    enable: bool,
    /// Remove the custom profiles that are not in the folder
    #[arg(long)]
    prune: bool,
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
    let (descriptors, synced) = match run(&store, args) {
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
    let (changes, falls_short) = (synced.changes_anything(), synced.falls_short());
    let has_drift = changes || falls_short || !synced.findings.is_empty();
    let is_text = args.format == Output::Text;
    if is_text {
        print_profiles(&synced.profiles, &descriptors, effect, args.check);
    }
    output::backup(synced.backup.as_ref());
    if effect == Effect::Apply {
        let pruned = synced
            .profiles
            .iter()
            .filter(|profile| profile.change == Imported::Pruned);
        report_what_stays(&store, pruned.map(|profile| profile.id.as_str()));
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
        .for_each(|cause| output::note(&format!("notice: withheld: {cause}")));
    if synced.hosts.is_empty() {
        output::note("notice: no host was found, so no entry was written; --hosts names them");
    }
    let report = |host| report_host(host, effect, args.format);
    let hosts: Vec<Value> = synced.hosts.into_iter().map(report).collect();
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
        output::note(&format!(
            "Saved, and not in the folder: {}. Add --prune to remove them.",
            ids.join(", ")
        ));
    }
    if args.check {
        output::note(if has_drift {
            "This machine differs from the folder."
        } else {
            "This sync would change nothing."
        });
        return Ok(Exit::success_if(!has_drift));
    }
    if effect == Effect::DryRun && changes {
        return Ok(output::needs_consent());
    }
    suggest_next_steps(&synced.profiles, synced.master);
    Ok(Exit::success_if(!falls_short))
}

fn run(store: &Store, args: &SyncArgs) -> Result<(Descriptors, Synced)> {
    let descriptors = read_descriptors(std::slice::from_ref(&args.folder))?;
    let sync = Sync {
        store,
        descriptors: &descriptors,
        others: if args.prune {
            Others::Prune
        } else {
            Others::Keep
        },
        arrivals: if args.enable {
            Arrivals::TurnOn
        } else {
            Arrivals::StayOff
        },
        hosts: &args.hosts,
        gateway: &args.gateway.command(store)?,
        replacing: if args.replace {
            Replacing::Allowed
        } else {
            Replacing::Never
        },
    };
    let synced = sync.run(args.consent.given())?;
    Ok((descriptors, synced))
}

/// Each sentence of the disclosures is printed once, after all profiles.
fn print_profiles(
    outcomes: &[ProfileOutcome],
    descriptors: &Descriptors,
    effect: Effect,
    is_brief: bool,
) {
    let mut profiles = descriptors.profiles();
    let mut disclaimers = IndexSet::new();
    for ProfileOutcome {
        id, change, switch, ..
    } in outcomes
    {
        let is_turned_on = *switch == Some(Arrival::TurnedOn);
        let switch = match (change, switch) {
            _ if is_turned_on => Some(Switch::On),
            (Imported::Added | Imported::Replaced { .. }, _) => Some(Switch::Off),
            _ => None,
        };
        output::line(&describe_import(id, change, switch, effect));
        let Some(profile) = profiles.next() else {
            continue;
        };
        if is_brief || switch.is_none() {
            continue;
        }
        let mut disclosure = profile.disclose();
        disclaimers.extend(std::mem::take(&mut disclosure.scope));
        match change {
            Imported::Replaced { diff } => output::print(diff),
            _ => output::indented(&disclosure.to_string()),
        }
    }
    disclaimers.into_iter().for_each(output::line);
}

fn profile_as_json(profile: &ProfileOutcome) -> Value {
    let change = match profile.change {
        Imported::Added => "added",
        Imported::Unchanged => "unchanged",
        Imported::Replaced { .. } => "replaced",
        Imported::Pruned => "pruned",
    };
    json!({ "id": profile.id, "change": change, "switch": profile.switch })
}

/// Prints what became of the file, and returns that for the JSON.
fn report_host(
    HostOutcome { host, path, result }: HostOutcome,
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
    if format == Output::Text {
        let list: Vec<String> = changes
            .iter()
            .map(|(name, change)| format!("{name} {}", variant_name(change)))
            .collect();
        output::line(&match effect {
            _ if list.is_empty() => format!("{heading}: no change."),
            Effect::Apply => format!("{heading}: {}.", list.join(", ")),
            Effect::DryRun => format!("{heading} would have: {}.", list.join(", ")),
        });
    }
    output::backup(saved.backup.as_ref());
    if !saved.value.leftovers.is_empty() {
        let names: Vec<String> = saved
            .value
            .leftovers
            .iter()
            .map(|name| safe_name(name))
            .collect();
        output::note(&format!(
            "notice: {heading} keeps these entries, with all that you added to them, while their profiles cannot run: {}",
            names.join(", ")
        ));
    }
    let errors: Vec<String> = saved.value.skipped.iter().map(describe_conflict).collect();
    errors
        .iter()
        .for_each(|error| output::note(&format!("error: {heading}: {error}")));
    report["entries"] = changes
        .iter()
        .map(|(name, change)| json!({ "name": name, "change": change }))
        .collect();
    report["errors"] = json!(errors);
    report["backup"] = json!(saved.backup);
    report
}

fn suggest_next_steps(profiles: &[ProfileOutcome], master: Switch) {
    let awaits = |profile: &&ProfileOutcome| {
        profile.switch == Some(Arrival::AwaitsConsent) && profile.refusal.is_none()
    };
    let waiting: Vec<&str> = profiles
        .iter()
        .filter(awaits)
        .map(|profile| profile.id.as_str())
        .collect();
    if !waiting.is_empty() {
        output::note(&format!(
            "Off until you agree: {}. Add --enable to turn them on.",
            waiting.join(", ")
        ));
    } else if master == Switch::Off {
        output::note("The master switch is off. Next: mcpermit on --consent");
    }
}
