//! The side of the gateway that faces the host: what waits, what is sent, and how each request ends.

use tokio::sync::mpsc::UnboundedSender;

use super::call::{Call, Ending};
use super::channel::{UpstreamCommand, UpstreamEvent};
use super::guard::{Guard, host_label};
use super::host_request::HostRequest;
use super::in_flight::InFlight;
use super::offer::Offer;
use super::own_answers;
use super::relay::{Relayed, relay};
use super::waiting::{Requests, Waiting};
use crate::mcp::fault::ServerFault;
use crate::mcp::framing::{Line, Outbox};
use crate::mcp::message::{INTERNAL_ERROR, Message, RequestId};
use crate::mcp::raw_json::{Fields, RawJson, field, fields};
use crate::mcp::tools::Listing;
use crate::mcp::transport::{LinkEvent, PROGRESS, TOOLS_CHANGED};
use crate::model::Connection;

const MAX_REQUESTS: usize = 1024;
/// Of all the requests that are not answered yet, together.
const MAX_REQUEST_BYTES: usize = 32 << 20;

/// How many listings one call waits for. Some servers announce a change whenever they are asked.
const MAX_LISTINGS: usize = 3;

pub struct HostSession<'a> {
    guard: Guard<'a>,
    commands: UnboundedSender<UpstreamCommand>,
    pub output: Outbox,
    /// What the host called itself in the handshake.
    host: String,
    /// Absent until the server has listed its tools.
    offer: Option<Offer>,
    waiting: Waiting,
    in_flight: InFlight,
    /// The requests that are not answered yet, and their bytes.
    load: (usize, usize),
    /// Why the last listing failed, or the server died.
    pub fault: Option<ServerFault>,
    pub is_server_dead: bool,
    /// Whether a request has been answered with that fault.
    has_told_fault: bool,
}

impl<'a> HostSession<'a> {
    /// It has the server started at once, so that it is ready sooner.
    pub fn new(
        guard: Guard<'a>,
        commands: UnboundedSender<UpstreamCommand>,
        output: Outbox,
    ) -> Self {
        let _ = commands.send(UpstreamCommand::List);
        Self {
            guard,
            commands,
            output,
            host: "unknown".to_owned(),
            offer: None,
            waiting: Waiting::for_first_listing(),
            in_flight: InFlight::default(),
            load: (0, 0),
            fault: None,
            is_server_dead: false,
            has_told_fault: false,
        }
    }

    pub fn is_idle(&self) -> bool {
        self.load.0 == 0
    }

    /// A server that never started is not given up before the host has heard why.
    pub fn is_over(&self) -> bool {
        self.is_server_dead && (self.offer.is_some() || self.has_told_fault)
    }

    /// Logs the calls that will now get no answer.
    pub fn close(mut self) {
        for call in self.take_all().calls {
            self.end(&call, Ending::cancelled("the gateway was closed"));
        }
    }

    fn write(&self, message: Message) {
        self.output.push(message.encode());
    }

    pub fn on_line(&mut self, line: Line) {
        let line = match line {
            Line::Whole(line) => line,
            Line::TooLong(start) => return self.write(own_answers::long_line(&start)),
        };
        match Message::parse(&line) {
            Err(problem) => self.write(own_answers::malformed_line(problem)),
            Ok(Message::Request { id, method, params }) => {
                match HostRequest::read(id, params.as_ref(), line.len()) {
                    Ok(request) => self.on_request(request, &method),
                    Err(refusal) => self.write(refusal),
                }
            }
            Ok(Message::Notification { method, params }) if method == "notifications/cancelled" => {
                self.cancel(fields(params.as_deref()));
            }
            Ok(Message::Notification { .. } | Message::Response { .. }) => {}
        }
    }

    fn on_request(&mut self, request: HostRequest, method: &str) {
        if !matches!(method, "tools/list" | "tools/call") {
            if let Some(name) = request.host_name() {
                self.host = host_label(&name);
            }
            return self.write(own_answers::other_method(request, method));
        }
        self.load = (self.load.0 + 1, self.load.1 + request.size);
        let is_too_much = self.load.0 > MAX_REQUESTS || self.load.1 > MAX_REQUEST_BYTES;
        match method {
            "tools/list" if is_too_much || self.can_list_now() => self.answer_list(&request),
            "tools/list" => self.waiting.next.lists.push(request),
            _ if is_too_much => {
                let call = Call::new(request);
                self.end(
                    &call,
                    call.refusal(INTERNAL_ERROR, "too many calls are in flight"),
                );
            }
            _ => self.admit(Call::new(request)),
        }
        self.list_if_needed();
    }

    /// A gateway that is switched off asks the server nothing.
    fn can_list_now(&mut self) -> bool {
        self.is_server_dead
            || (self.offer.is_some() && (self.waiting.is_current() || (self.guard.gate)().is_err()))
    }

    /// An HTTP server can be replaced without a word, so its pins are compared before every call.
    fn needs_listing_before_call(&self) -> bool {
        let server = self.guard.server;
        !self.waiting.is_current()
            || (matches!(server.connection(), Connection::Http(_)) && !server.pins().is_empty())
    }

    fn admit(&mut self, call: Call) {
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

    fn list_if_needed(&mut self) {
        if self.waiting.start_listing() {
            let _ = self.commands.send(UpstreamCommand::List);
        }
    }

    fn send(&mut self, call: Call) {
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
    fn end(&mut self, call: &Call, ending: Ending) {
        self.guard.record_call(call, &ending, &self.host);
        self.finish(&call.request, ending.response);
    }

    fn finish(&mut self, request: &HostRequest, response: Option<Message>) {
        self.load = (self.load.0 - 1, self.load.1 - request.size);
        if let Some(response) = response {
            self.write(response);
        }
    }

    fn answer_list(&mut self, request: &HostRequest) {
        let response = match (&self.offer, self.fault) {
            (Some(offer), _) => own_answers::tool_list(request, offer),
            (None, Some(fault)) => {
                self.has_told_fault = true;
                let why = format!(
                    "The server {} lists no tools: {}",
                    self.guard.server.id(),
                    fault.explain(self.guard.server)
                );
                request.refuse(INTERNAL_ERROR, &why)
            }
            (None, None) => request.refuse(INTERNAL_ERROR, "Too many requests are waiting."),
        };
        self.finish(request, Some(response));
    }

    fn cancel(&mut self, mut params: Fields) {
        let Some(host_id) = field::<RequestId>(&params, "requestId") else {
            return;
        };
        params.retain(|key, reason| key == "reason" && reason.get().len() <= 1024);
        let mut cancelled = self.waiting.take(|request| request.id == host_id);
        for (id, call) in self.in_flight.give_up(|call| call.request.id == host_id) {
            let _ = self.commands.send(UpstreamCommand::Cancel {
                id,
                params: params.clone(),
            });
            cancelled.calls.push(call);
        }
        cancelled
            .lists
            .iter()
            .for_each(|request| self.finish(request, None));
        for call in cancelled.calls {
            self.end(&call, Ending::cancelled("the host cancelled it"));
        }
    }

    pub fn on_upstream_event(&mut self, event: UpstreamEvent) {
        match event {
            UpstreamEvent::Listed(Ok(listing)) => self.on_listing(listing),
            UpstreamEvent::Listed(Err(fault)) => {
                self.note_fault(fault);
                let failed = self.waiting.end_listing();
                self.waiting.mark_stale();
                self.fail_all(failed);
            }
            UpstreamEvent::LostResponse => {
                self.in_flight.lose_response();
                self.fail_unanswerable();
            }
            UpstreamEvent::Died(fault) => {
                self.note_fault(fault);
                self.is_server_dead = true;
                let failed = self.take_all();
                self.fail_all(failed);
            }
        }
        self.list_if_needed();
    }

    fn on_listing(&mut self, listing: Listing) {
        self.fault = None;
        let known = self.offer.as_ref().map_or(0, |offer| offer.withheld.len());
        let offer = Offer::new(self.guard.server.tools(), listing, self.offer.take());
        for (tool, state) in offer.withheld.iter().skip(known) {
            self.guard.record_withholding(tool, *state, &self.host);
        }
        self.offer = Some(offer);
        let Requests { calls, lists } = self.waiting.end_listing();
        lists.iter().for_each(|request| self.answer_list(request));
        // The list may have been made before a change that the server has told of meanwhile.
        let is_outdated = !self.waiting.is_current() && !self.guard.server.pins().is_empty();
        for mut call in calls {
            call.listings += 1;
            if is_outdated && call.listings < MAX_LISTINGS {
                self.admit(call);
            } else {
                self.send(call);
            }
        }
    }

    fn note_fault(&mut self, fault: ServerFault) {
        if self.fault.replace(fault) != Some(fault) {
            (self.guard.notify)(&fault.explain(self.guard.server));
        }
    }

    fn take_all(&mut self) -> Requests {
        let mut all = self.waiting.take(|_| true);
        all.calls.extend(
            self.in_flight
                .give_up(|_| true)
                .into_iter()
                .map(|(_, call)| call),
        );
        all
    }

    fn fail_all(&mut self, Requests { calls, lists }: Requests) {
        lists.iter().for_each(|request| self.answer_list(request));
        for call in calls {
            self.has_told_fault = true;
            self.fail(&call, self.fault.unwrap_or(ServerFault::Exited));
        }
    }

    fn fail(&mut self, call: &Call, fault: ServerFault) {
        self.end(
            call,
            call.failure(&fault.to_string(), Some(fault.next_step(self.guard.server))),
        );
    }

    fn fail_unanswerable(&mut self) {
        for call in self.in_flight.take_unanswerable() {
            self.fail(&call, ServerFault::Malformed);
        }
    }

    pub fn on_call_event(&mut self, event: LinkEvent) {
        match event {
            LinkEvent::Message(Message::Response {
                id: Some(id),
                outcome,
            }) => self.on_response(&id, outcome),
            LinkEvent::Message(Message::Notification { method, .. }) if method == TOOLS_CHANGED => {
                self.waiting.mark_stale()
            }
            LinkEvent::Message(Message::Notification {
                params: Some(params),
                ..
            }) if self.awaits_progress(&params) => {
                self.write(Message::Notification {
                    method: PROGRESS.into(),
                    params: Some(params),
                });
            }
            LinkEvent::Rejected => self.waiting.mark_stale(),
            LinkEvent::Failed(Some(id), fault) => self.on_failure(&id, fault),
            _ => {}
        }
        self.fail_unanswerable();
        self.list_if_needed();
    }

    fn on_response(&mut self, id: &RequestId, outcome: Result<RawJson, RawJson>) {
        let Some(mut call) = self.in_flight.remove(id) else {
            return;
        };
        match relay(&call, outcome) {
            Relayed::Ended(ending) => self.end(&call, ending),
            Relayed::Again(state) => {
                (call.request_state, call.rounds) = (Some(state), call.rounds + 1);
                self.admit(call);
            }
        }
    }

    fn on_failure(&mut self, id: &RequestId, fault: ServerFault) {
        let Some(mut call) = self.in_flight.remove(id) else {
            return;
        };
        // One bad message says nothing of the connection. Any other fault may come of a restart.
        if !matches!(fault, ServerFault::Malformed | ServerFault::TooLarge) {
            self.waiting.mark_stale();
        }
        // Only here is it certain that the server did not run the call.
        if fault == ServerFault::SessionEnded && !call.was_returned {
            call.was_returned = true;
            self.admit(call);
        } else {
            self.fail(&call, fault);
        }
    }

    /// Whether a progress notification belongs to a call in flight.
    fn awaits_progress(&self, params: &RawJson) -> bool {
        let token: Option<RequestId> = field(&fields(Some(params)), "progressToken");
        token.is_some()
            && self
                .in_flight
                .calls()
                .any(|call| call.progress_token == token)
    }
}
