//! The side of the gateway that faces the host: what waits, what is sent, and how each request ends.

use tokio::sync::mpsc::UnboundedSender;

use super::call::{Call, Ending};
use super::channel::UpstreamCommand;
use super::guard::Guard;
use super::host_request::HostRequest;
use super::in_flight::InFlight;
use super::offer::Offer;
use super::own_answers;
use super::waiting::{Requests, Waiting};
use crate::reading::model::Connection;
use crate::running::call_log::CallOutcome;
use crate::running::mcp::fault::{Reason, ServerFault};
use crate::running::mcp::framing::Outbox;
use crate::running::mcp::message::{INTERNAL_ERROR, Message};
use crate::running::sandbox::RefusedHosts;

/// The requests that are not answered yet.
#[derive(Default)]
pub struct Load {
    pub requests: usize,
    pub bytes: usize,
}

/// What the gateway's regular look at the switches and policies has found.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Approval {
    Stands,
    /// One refusal may come of a file that was being saved.
    Doubted,
    /// The server has been ended.
    Revoked,
}

pub struct HostSession<'a> {
    pub guard: Guard<'a>,
    pub commands: UnboundedSender<UpstreamCommand>,
    pub output: Outbox,
    /// What the host called itself in the handshake.
    pub host: String,
    /// Absent until the server has listed its tools, unless they are all pinned.
    pub offer: Option<Offer>,
    pub waiting: Waiting,
    pub in_flight: InFlight,
    pub load: Load,
    /// Why the last listing failed, or the server died.
    pub fault: Option<ServerFault>,
    pub is_server_dead: bool,
    /// Whether a request has been answered with that fault.
    has_told_fault: bool,
    pub approval: Approval,
    pub refused: RefusedHosts,
    /// How many of those are in the log.
    pub refused_and_logged: usize,
}

impl<'a> HostSession<'a> {
    /// Unless the pins can stand in for it, the server is started at once, so that it is ready sooner.
    pub fn new(
        guard: Guard<'a>,
        commands: UnboundedSender<UpstreamCommand>,
        output: Outbox,
        refused: RefusedHosts,
    ) -> Self {
        let offer = guard
            .server
            .starts_at_first_call()
            .then(|| Offer::of_pins(guard.server));
        let mut waiting = Waiting::default();
        if offer.is_none() {
            waiting.start_for_nobody();
            let _ = commands.send(UpstreamCommand::List);
        }
        Self {
            guard,
            commands,
            output,
            host: "unknown".to_owned(),
            offer,
            waiting,
            in_flight: InFlight::default(),
            load: Load::default(),
            fault: None,
            is_server_dead: false,
            has_told_fault: false,
            approval: Approval::Stands,
            refused,
            refused_and_logged: 0,
        }
    }

    pub fn log_refused_hosts(&mut self) {
        for refused in self.refused.after(self.refused_and_logged) {
            self.guard.record_blocking(&refused, &self.host);
            self.refused_and_logged += 1;
        }
    }

    pub fn is_idle(&self) -> bool {
        self.load.requests == 0
    }

    /// A server that never started is not given up before the host has heard why.
    pub fn is_over(&self) -> bool {
        self.is_server_dead && (self.offer.is_some() || self.has_told_fault)
    }

    /// Looks at the switches and policies. If the server must end, it ends every request, and returns true.
    pub fn review_approval(&mut self) -> bool {
        let why = match (self.guard.permit(), self.approval) {
            (Err(why), Approval::Doubted) => why,
            (permitted, _) => {
                self.approval = if permitted.is_ok() {
                    Approval::Stands
                } else {
                    Approval::Doubted
                };
                return false;
            }
        };
        self.approval = Approval::Revoked;
        (self.guard.notify)(&format!("ending the server: {why}"));
        let Requests { calls, lists } = self.take_all();
        self.waiting.end_listing();
        self.waiting.mark_stale();
        lists.iter().for_each(|request| self.answer_list(request));
        for call in calls {
            self.end(
                &call,
                call.failure(&format!("the server was ended: {why}"), None),
            );
        }
        if let Connection::Stdio(_) = self.guard.server.connection() {
            self.guard.ended_because = Some(why);
        }
        true
    }

    /// Logs the calls that will now get no answer.
    pub fn close(mut self) {
        self.log_refused_hosts();
        for call in self.take_all().calls {
            self.end(&call, Ending::cancelled("the gateway was closed"));
        }
    }

    pub fn write(&self, message: Message) {
        self.output.push(message.encode());
    }

    /// An HTTP server can be replaced without a word, so its pins are compared before every call.
    fn needs_listing_before_call(&self) -> bool {
        let server = self.guard.server;
        !self.waiting.is_current()
            || (matches!(server.connection(), Connection::Http(_)) && !server.pins().is_empty())
    }

    pub fn admit(&mut self, call: Call) {
        if self.is_server_dead {
            self.fail_all(Requests {
                calls: vec![call],
                lists: Vec::new(),
            });
        } else if !self.needs_listing_before_call() {
            self.send(call);
        } else if let Some(refusal) = self.guard.refusal(&call, self.offer.as_ref()) {
            self.end(&call, refusal);
        } else {
            self.waiting.next.calls.push(call);
        }
    }

    pub fn list_if_needed(&mut self) {
        if self.waiting.start_listing() {
            // Only an HTTP server gets this far after it was revoked, once its profile is on again.
            if self.approval == Approval::Revoked {
                self.approval = Approval::Stands;
            }
            let _ = self.commands.send(UpstreamCommand::List);
        }
    }

    pub fn send(&mut self, call: Call) {
        if let Some(refusal) = self.guard.refusal(&call, self.offer.as_ref()) {
            return self.end(&call, refusal);
        }
        let tool = self
            .offer
            .as_ref()
            .and_then(|offer| offer.ready.by_name.get(&call.tool));
        let headers = tool
            .map(|tool| tool.param_headers.for_call(call.request.arguments()))
            .unwrap_or_default();
        let params = call
            .request
            .call_params(&call.tool, call.request_state.as_ref());
        let id = self.in_flight.add(call);
        let _ = self.commands.send(UpstreamCommand::Call {
            id,
            params,
            headers,
        });
    }

    /// Every call ends here, once. It is in the log before the host hears of it.
    pub fn end(&mut self, call: &Call, ending: Ending) {
        self.guard.record_call(call, &ending, &self.host);
        self.finish(&call.request, ending.response);
    }

    pub fn finish(&mut self, request: &HostRequest, response: Option<Message>) {
        self.load.requests -= 1;
        self.load.bytes -= request.size;
        if let Some(response) = response {
            self.write(response);
        }
    }

    pub fn answer_list(&mut self, request: &HostRequest) {
        let response = match (&self.offer, self.fault) {
            (Some(offer), _) => own_answers::tool_list(request, offer),
            (None, Some(fault)) => {
                self.has_told_fault = true;
                // Claude Code masks each argument of the entry wherever it stands in this text, so it avoids `serve` and the ID.
                let why = format!(
                    "No tools can be listed: {}",
                    fault
                        .explain(self.guard.server)
                        .replace("server", "backend")
                );
                request.refuse(INTERNAL_ERROR, &why)
            }
            (None, None) => {
                let why = self.guard.permit().err();
                request.refuse(
                    INTERNAL_ERROR,
                    why.as_deref().unwrap_or("Too many requests are waiting."),
                )
            }
        };
        self.finish(request, Some(response));
    }

    pub fn take_all(&mut self) -> Requests {
        let mut all = self.waiting.take(|_| true);
        all.calls
            .extend(self.in_flight.calls.drain().map(|(_, call)| call));
        all
    }

    pub fn fail_all(&mut self, Requests { calls, lists }: Requests) {
        lists.iter().for_each(|request| self.answer_list(request));
        for call in calls {
            self.has_told_fault = true;
            self.fail(&call, self.fault.unwrap_or(ServerFault::Exited));
        }
    }

    pub fn fail(&mut self, call: &Call, fault: ServerFault) {
        let (why, step) = (fault.to_string(), fault.next_step(self.guard.server));
        if fault.reason() == Reason::NeedsAuth && self.guard.server.is_custom() {
            let text = format!(
                "The call failed: {why}. Tell the user to do this in a terminal, and then try again: {step}."
            );
            self.end(call, call.result_for_model(&text, CallOutcome::Error, &why));
        } else {
            self.end(call, call.failure(&why, Some(&step)));
        }
    }
}
