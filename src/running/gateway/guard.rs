//! What decides whether a call goes through, and what is recorded of it.

use jiff::Timestamp;

use super::call::{Call, Ending};
use super::offer::{Offer, cause};
use crate::approving::map::Server;
use crate::reading::model::is_tool_name;
use crate::reading::secrets::{mask_suspects, safe_name};
use crate::reading::tool_rules::ToolRules;
use crate::running::call_log::{CallLog, CallOutcome, Event, Record, logged_value};
use crate::running::mcp::message::{INTERNAL_ERROR, INVALID_PARAMS};
use crate::running::mcp::tools::ToolState;
use crate::running::sandbox::Protection;

pub struct Guard<'a> {
    pub server: &'a Server,
    /// Asks the switches and the policies. Its error is the refusal that the host gets.
    pub gate: &'a mut dyn FnMut() -> Result<(), String>,
    /// Why its local server was ended, if it was. It is not started again.
    pub ended_because: Option<String>,
    pub rules: ToolRules,
    pub log: CallLog,
    /// The profile's, for the log.
    pub digest: &'a str,
    /// For the log.
    pub workspace: Option<String>,
    /// For the log.
    pub protection: Protection,
    /// Takes a line for the person who reads the host's log.
    pub notify: &'a (dyn Fn(&str) + Sync),
}

impl Guard<'_> {
    /// The error says why the server may not be used now.
    pub fn permit(&mut self) -> Result<(), String> {
        (self.gate)()?;
        match &self.ended_because {
            Some(cause) => Err(format!(
                "its server was ended earlier ({cause}); restart it in the host"
            )),
            None => Ok(()),
        }
    }

    /// Why `call` must not be sent now, if there is a reason. Without an offer, the tool is not judged yet.
    pub fn refusal(&mut self, call: &Call, offer: Option<&Offer>) -> Option<Ending> {
        if let Some(state) = offer.and_then(|offer| offer.withheld.get(&call.tool)) {
            let why = format!(
                "the tool `{}` is withheld, because {}",
                call.tool,
                cause(*state)
            );
            return Some(call.refusal(INVALID_PARAMS, &why));
        }
        if !self.server.tools().contains(&call.tool) {
            return Some(call.refusal(INVALID_PARAMS, "unknown tool: it is not on the allowlist"));
        }
        if let Err(why) = self.permit() {
            return Some(call.refusal(INTERNAL_ERROR, &why));
        }
        let breach = self
            .rules
            .check(&call.tool, call.request.arguments())
            .err()?;
        Some(call.refusal_for_model(&breach.to_string()))
    }

    pub fn record_call(&mut self, call: &Call, ending: &Ending, host: &str) {
        // A model can write anything in the place of a name, an argument too.
        let tool = if self.server.tools().contains(&call.tool) {
            call.tool.clone()
        } else if is_tool_name(&call.tool) {
            mask_suspects(&call.tool)
        } else {
            "(not a name)".to_owned()
        };
        let logged = self.rules.to_log(&call.tool, call.request.arguments());
        let arguments = logged
            .into_iter()
            .map(|(name, value)| (name.to_owned(), logged_value(name, value)))
            .collect();
        let host = call
            .request
            .host_name()
            .map_or_else(|| host.to_owned(), |name| host_label(&name));
        self.append(Record {
            time: call.time,
            tool,
            outcome: ending.outcome,
            milliseconds: u64::try_from(call.started.elapsed().as_millis()).unwrap_or(u64::MAX),
            arguments,
            ..self.record_of(Event::Call, host, ending.reason.clone())
        });
    }

    pub fn record_withholding(&mut self, tool: &str, state: ToolState, host: &str) {
        (self.notify)(&format!(
            "withholding the tool {tool}: {}, as {}",
            crate::text::variant_name(state),
            cause(state)
        ));
        let record = self.record_of(
            Event::Withheld,
            host.to_owned(),
            Some(cause(state).to_owned()),
        );
        self.append(Record {
            tool: tool.to_owned(),
            ..record
        });
    }

    /// `refused` is what the server tried to reach, and `host` is the program that started the gateway.
    pub fn record_blocking(&mut self, refused: &str, host: &str) {
        let reason = format!("its sandbox refused {refused}");
        (self.notify)(&reason);
        self.append(self.record_of(Event::Blocked, host.to_owned(), Some(reason)));
    }

    /// A refusal at this moment, of no tool.
    fn record_of(&self, event: Event, host: String, reason: Option<String>) -> Record {
        Record {
            time: Timestamp::now(),
            event,
            profile: self.server.id().to_string(),
            tool: String::new(),
            host,
            outcome: CallOutcome::Refused,
            reason,
            milliseconds: 0,
            workspace: self.workspace.clone(),
            digest: Some(self.digest.to_owned()),
            unconfined: matches!(self.protection, Protection::Unconfined(_)),
            arguments: serde_json::Map::new(),
        }
    }

    fn append(&mut self, record: Record) {
        if let Some(error) = self.log.append(record) {
            (self.notify)(&format!("calls go on, but are not logged: {error}"));
        }
    }
}

/// A host's name for itself, as the log has it.
pub fn host_label(name: &str) -> String {
    // Most are plain, and this runs for every call of the modern era.
    if name.len() <= 16 && is_tool_name(name) {
        name.to_owned()
    } else {
        safe_name(name)
    }
}
