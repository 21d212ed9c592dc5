//! `log`: what was called through the gateway.

use std::collections::{BTreeMap, HashSet};

use jiff::Timestamp;
use serde::Serialize;

use crate::approving::settings::{Store, Switch};
use crate::error::{Refusal, Result, all_or_none};
use crate::reading::model::IdKey;
use crate::reading::secrets::safe_name;
use crate::running::call_log::{CallLog, CallOutcome, Event, Record};

pub struct LogQuery<'a> {
    pub store: &'a Store,
    /// An empty list means every profile.
    pub ids: &'a [String],
    pub since: Option<Timestamp>,
}

#[derive(Serialize)]
pub struct Log {
    pub calls: Vec<Record>,
    pub withheld: Vec<Record>,
    /// The hosts that sandboxes refused.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub blocked: Vec<Record>,
}

#[derive(Default, Serialize)]
pub struct ToolCount {
    pub profile: String,
    pub tool: String,
    pub calls: usize,
    pub ok: usize,
    pub error: usize,
    pub refused: usize,
    pub cancelled: usize,
}

#[derive(Serialize)]
pub struct UnusedTool {
    pub profile: String,
    pub tool: String,
}

impl LogQuery<'_> {
    fn names(&self, profile: &str) -> bool {
        self.ids.is_empty() || self.ids.iter().any(|id| id.eq_ignore_ascii_case(profile))
    }

    /// An ID that is neither saved nor in the log is refused, because a typo would look like no calls.
    pub fn read(&self) -> Result<Log> {
        let mut records =
            CallLog::in_root(self.store.root()).read(|record| self.names(&record.profile))?;
        let is_logged = |id: &&String| {
            records
                .iter()
                .any(|record| record.profile.eq_ignore_ascii_case(id))
        };
        let unlogged: Vec<&String> = self.ids.iter().filter(|id| !is_logged(id)).collect();
        if !unlogged.is_empty() {
            let settings = self.store.load()?;
            all_or_none(unlogged.iter().map(|id| {
                settings
                    .find(id)
                    .map_err(|_| Refusal::Unknown(safe_name(id)))
            }))?;
        }
        records.retain(|record| self.since.is_none_or(|since| record.time >= since));
        let (calls, others): (_, Vec<_>) = records
            .into_iter()
            .partition(|record| record.event.is_call());
        let (blocked, withheld) = others
            .into_iter()
            .partition(|record| record.event == Event::Blocked);
        Ok(Log {
            calls,
            withheld,
            blocked,
        })
    }

    /// The allowed tools that no call reached, of the profiles that are on, named or in the log.
    pub fn unused_tools(&self, counts: &[ToolCount]) -> Result<Vec<UnusedTool>> {
        let logged: HashSet<IdKey> = counts
            .iter()
            .map(|count| IdKey::of(&count.profile))
            .collect();
        let reached = counts.iter().filter(|count| count.calls > count.refused);
        let used: HashSet<_> = reached
            .map(|count| (IdKey::of(&count.profile), &count.tool))
            .collect();
        let mut unused = Vec::new();
        for (profile, switch) in self.store.load()?.profiles() {
            let id = profile.id();
            if self.names(id.as_str())
                && (switch == Switch::On || !self.ids.is_empty() || logged.contains(&id.key()))
            {
                let tools = profile
                    .tools()
                    .iter()
                    .filter(|tool| !used.contains(&(id.key(), *tool)));
                unused.extend(tools.map(|tool| UnusedTool {
                    profile: id.to_string(),
                    tool: tool.clone(),
                }));
            }
        }
        Ok(unused)
    }
}

pub fn count_by_tool(calls: &[Record]) -> Vec<ToolCount> {
    let mut counts: BTreeMap<(&str, &str), ToolCount> = BTreeMap::new();
    for Record {
        profile,
        tool,
        outcome,
        ..
    } in calls
    {
        let count = counts.entry((profile, tool)).or_insert_with(|| ToolCount {
            profile: profile.clone(),
            tool: tool.clone(),
            ..ToolCount::default()
        });
        count.calls += 1;
        match outcome {
            CallOutcome::Ok => count.ok += 1,
            CallOutcome::Error => count.error += 1,
            CallOutcome::Refused => count.refused += 1,
            CallOutcome::Cancelled => count.cancelled += 1,
        }
    }
    counts.into_values().collect()
}
