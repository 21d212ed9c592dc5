//! `log`.

use clap::Args;
use jiff::civil::Date;
use jiff::tz::Offset;
use jiff::{Span, SpanRelativeTo, Timestamp};
use serde_json::json;

use super::failure::Result;
use super::options::Output;
use super::output::{self, Exit, note, say};
use crate::approving::settings::Store;
use crate::ops::log::{Log, LogQuery, ToolCount, count_by_tool};
use crate::running::call_log::Record;
use crate::text::{counted, variant_name};

#[derive(Args)]
pub struct LogArgs {
    /// The profiles [default: all]
    #[arg(value_name = "ID")]
    ids: Vec<String>,
    /// Only since then: 7d, 12h, 30m, a date in UTC, or an RFC 3339 time
    #[arg(long, value_name = "WHEN", value_parser = past_time)]
    since: Option<Timestamp>,
    /// Count the calls by tool, and name the allowed tools that were never used
    #[arg(long)]
    summary: bool,
    /// How to print it
    #[arg(long, default_value = "text")]
    format: Output,
}

fn past_time(text: &str) -> Result<Timestamp, &'static str> {
    let on_date = || {
        Offset::UTC
            .to_timestamp(text.parse::<Date>().ok()?.into())
            .ok()
    };
    let ago = || {
        let span: Span = text.parse().ok()?;
        let duration = span.to_duration(SpanRelativeTo::days_are_24_hours()).ok()?;
        Timestamp::now().checked_sub(duration.abs()).ok()
    };
    let time = text.parse().ok().or_else(on_date).or_else(ago);
    time.ok_or("give a span such as 7d or 12h, a date, or an RFC 3339 time")
}

pub fn log(store: &Store, args: &LogArgs) -> Result<Exit> {
    let query = LogQuery {
        store,
        ids: &args.ids,
        since: args.since,
    };
    let log = query.read()?;
    match (args.summary, args.format) {
        (false, Output::Json) => output::json(&Signed::here(&log)),
        (false, Output::Text) => print_records(&log),
        (true, format) => print_summary(&query, &log, format)?,
    }
    Ok(Exit::Success)
}

/// A report that says whose it is, so that those of many machines can be gathered.
#[derive(serde::Serialize)]
struct Signed<T> {
    user: Option<String>,
    machine: Option<String>,
    #[serde(flatten)]
    report: T,
}

impl<T> Signed<T> {
    fn here(report: T) -> Self {
        Self {
            // A static build does not find the users of a directory service.
            user: whoami::username().or_else(|_| std::env::var("USER")).ok(),
            machine: whoami::hostname().ok(),
            report,
        }
    }
}

fn print_records(log: &Log) {
    let mut records: Vec<&Record> = log
        .calls
        .iter()
        .chain(&log.withheld)
        .chain(&log.blocked)
        .collect();
    records.sort_by_key(|record| record.time);
    let row = |record: &Record| {
        let outcome = if record.event.is_call() {
            variant_name(record.outcome)
        } else {
            variant_name(record.event)
        };
        [
            format!("{:.0}", record.time),
            record.profile.clone(),
            record.tool.clone(),
            record.host.clone(),
            outcome,
            format!("{} ms", record.milliseconds),
            record
                .arguments
                .iter()
                .map(|(name, value)| format!("{name}={value}"))
                .chain(record.reason.clone())
                .chain(record.unconfined.then(|| "(unconfined)".to_owned()))
                .collect::<Vec<_>>()
                .join("  "),
        ]
    };
    output::table(records.into_iter().map(row));
    note!("{}.", counted(log.calls.len(), "call"));
}

fn print_summary(query: &LogQuery<'_>, log: &Log, format: Output) -> Result<()> {
    let counts = count_by_tool(&log.calls);
    let unused = query.unused_tools(&counts)?;
    if format == Output::Json {
        output::json(&Signed::here(
            json!({ "tools": counts, "unused": unused, "withheld": log.withheld, "blocked": log.blocked }),
        ));
        return Ok(());
    }
    let heading = [
        "PROFILE",
        "TOOL",
        "CALLS",
        "OK",
        "ERROR",
        "REFUSED",
        "CANCELLED",
    ]
    .map(str::to_owned);
    let row = |count: &ToolCount| {
        let [calls, ok, error, refused, cancelled] = [
            count.calls,
            count.ok,
            count.error,
            count.refused,
            count.cancelled,
        ]
        .map(|number| number.to_string());
        [
            count.profile.clone(),
            count.tool.clone(),
            calls,
            ok,
            error,
            refused,
            cancelled,
        ]
    };
    if counts.is_empty() {
        note!("No calls.");
    } else {
        output::table([heading].into_iter().chain(counts.iter().map(row)));
    }
    for tools in unused.chunk_by(|left, right| left.profile == right.profile) {
        let names: Vec<&str> = tools.iter().map(|unused| unused.tool.as_str()).collect();
        say!("Never used in {}: {}", tools[0].profile, names.join(", "));
    }
    let withheld: std::collections::BTreeSet<_> = log
        .withheld
        .iter()
        .map(|record| (&record.profile, &record.tool))
        .collect();
    for (profile, tool) in withheld {
        say!("Withheld in {profile}: {tool}");
    }
    let blocked: std::collections::BTreeSet<_> = log
        .blocked
        .iter()
        .filter_map(|record| Some((&record.profile, record.reason.as_ref()?)))
        .collect();
    for (profile, reason) in blocked {
        say!("Blocked in {profile}: {reason}");
    }
    Ok(())
}
