//! `list`, `status` and `show`.

use clap::Args;
use serde_json::json;

use super::failure::{Result, describe_refusal, recovery_advice};
use super::options::{Output, PolicyArgs};
use super::output::{self, Exit, disclose, note, say};
use crate::approving::profile::Disclosure;
use crate::approving::settings::Store;
use crate::ops::status::{NoticeStatus, ProfileStatus, Readiness, Status};
use crate::reading::document::Node;
use crate::reading::formats::for_repair;
use crate::reading::secrets::{MASK, safe_path};
use crate::text::variant_name;

#[derive(Args)]
pub struct StateArgs {
    /// How to print it
    #[arg(long, default_value = "text")]
    pub format: Output,
    #[command(flatten)]
    pub policy: PolicyArgs,
}

#[derive(Args)]
pub struct ShowArgs {
    /// The profile
    id: String,
    /// Print its descriptor, or an entry that was left out, for repair
    #[arg(long)]
    descriptor: bool,
    /// How to print it
    #[arg(long, default_value = "text")]
    format: Output,
}

fn on_or_off(enabled: bool) -> &'static str {
    if enabled { "on" } else { "off" }
}

fn readiness(profile: &ProfileStatus) -> String {
    variant_name(profile.readiness).replace('-', " ")
}

pub fn list(store: &Store, format: Output) -> Result<Exit> {
    report(store, format, |status| {
        let row = |profile: &ProfileStatus| {
            let switch = on_or_off(profile.enabled).to_owned();
            [
                profile.id.to_string(),
                variant_name(profile.kind),
                variant_name(profile.transport),
                profile.tools.len().to_string(),
                switch,
                readiness(profile),
            ]
        };
        let heading =
            ["ID", "KIND", "TRANSPORT", "TOOLS", "SWITCH", "READINESS"].map(str::to_owned);
        output::table([heading].into_iter().chain(status.profiles.iter().map(row)));
        say!("The master switch is {}.", on_or_off(status.enabled));
    })
}

pub fn status(store: &Store, format: Output) -> Result<Exit> {
    report(store, format, |status| {
        let names = |wanted: &dyn Fn(&ProfileStatus) -> bool| {
            let ids: Vec<&str> = status
                .profiles
                .iter()
                .filter(|profile| wanted(profile))
                .map(|profile| profile.id.as_str())
                .collect();
            if ids.is_empty() {
                "none".to_owned()
            } else {
                ids.join(", ")
            }
        };
        let rows = [
            ("Settings:", status.settings.clone()),
            ("Master switch:", on_or_off(status.enabled).to_owned()),
            ("Switched on:", names(&|profile| profile.enabled)),
            (
                "In the map:",
                names(&|profile| {
                    status.enabled
                        && profile.enabled
                        && profile.readiness == Readiness::ReadyLocally
                }),
            ),
            ("Notices:", status.notices.len().to_string()),
        ];
        let sign_ins = status.profiles.iter().flat_map(|profile| {
            profile.sign_in.iter().map(|stored| {
                let remark = if stored.withheld { " (withheld)" } else { "" };
                (
                    "Signed in:",
                    format!("{}, with {}{remark}", profile.id, stored.kind),
                )
            })
        });
        let unconfined = status.profiles.iter().filter_map(|profile| {
            Some((
                "Unconfined:",
                format!("{}, because {}", profile.id, profile.unconfined.as_ref()?),
            ))
        });
        output::table(
            rows.into_iter()
                .chain(sign_ins)
                .chain(unconfined)
                .map(|(heading, value)| [heading.to_owned(), value]),
        );
    })
}

fn report(store: &Store, format: Output, print_text: impl FnOnce(&Status)) -> Result<Exit> {
    let status = match store.status() {
        Err(error) if format == Output::Json => {
            return Ok(output::fail_as_json(
                &error.into(),
                json!({ "enabled": false, "profiles": [], "notices": [] }),
            ));
        }
        status => status?,
    };
    match format {
        Output::Json => output::json(&status),
        Output::Text => print_text(&status),
    }
    for NoticeStatus {
        id,
        reason,
        is_still_saved,
    } in &status.notices
    {
        let mut line = format!("notice: {id}: {reason}");
        if *is_still_saved {
            line += &format!(
                "; until a migration drops it, `mcpermit show {id} --descriptor` exports it"
            );
        } else {
            line += &format!("; {}", recovery_advice(id));
        }
        note!("{line}");
    }
    // A profile that needs review has had its notice above.
    for profile in status
        .profiles
        .iter()
        .filter(|profile| profile.enabled && profile.readiness != Readiness::NeedsReview)
    {
        if let Some(obstacle) = &profile.obstacle {
            note!("notice: {}", describe_refusal(obstacle));
        }
    }
    output::diagnostics(&status.refused_entries);
    Ok(Exit::success_if(!status.needs_attention()))
}

pub fn show(store: &Store, args: &ShowArgs) -> Result<Exit> {
    let settings = store.load()?;
    let left_out = settings.left_out(&args.id);
    if args.descriptor && !left_out.is_empty() {
        return Ok(export_for_repair(&left_out));
    }
    let found = settings.find(&args.id);
    if args.descriptor
        && found.is_err()
        && let Some((backup, written)) = store.last_saved(&args.id)
    {
        note!(
            "notice: it is no longer in the settings, and comes from {}",
            safe_path(&backup)
        );
        return Ok(export_for_repair(&[&written]));
    }
    let (profile, switch) = found?;
    if args.descriptor {
        output::json(profile.descriptor());
        return Ok(Exit::Success);
    }
    let status = store.status_of(profile, switch, &settings, &store.policies());
    if args.format == Output::Json {
        #[derive(serde::Serialize)]
        struct Shown {
            #[serde(flatten)]
            status: ProfileStatus,
            #[serde(flatten)]
            disclosure: Disclosure,
        }
        output::json(&Shown {
            status,
            disclosure: profile.disclose(),
        });
    } else {
        say!(
            "{}: {}, {}, {}",
            status.id,
            variant_name(status.kind),
            on_or_off(status.enabled),
            readiness(&status)
        );
        disclose(&store.disclose(profile));
        if let Some(obstacle) = &status.obstacle {
            note!("{}", describe_refusal(obstacle));
        }
    }
    Ok(Exit::Success)
}

fn export_for_repair(entries: &[&Node]) -> Exit {
    output::json(&for_repair(entries[0]));
    note!(
        "notice: suspected credentials are shown as {MASK}; `mcpermit check` on it says what to repair"
    );
    if entries.len() > 1 {
        note!(
            "notice: {} entries have this ID, and this is the first",
            entries.len()
        );
    }
    Exit::Success
}
