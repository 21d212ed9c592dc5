//! The side of the gateway that faces the host: which calls go through, and which are in flight.

use std::collections::HashMap;

use tokio::sync::mpsc::{Receiver, Sender, UnboundedSender};

use super::channel::{UpstreamCommand, UpstreamEvent};
use super::host_request::HostRequest;
use super::own_answers;
use super::relay::PendingCall;
use crate::emit::Server;
use crate::mcp::client::Incoming;
use crate::mcp::fault::ServerFault;
use crate::mcp::framing::TooLong;
use crate::mcp::limits::MAX_PAGES;
use crate::mcp::message::{INTERNAL_ERROR, INVALID_PARAMS, Message, RequestId};
use crate::mcp::raw_json::{Fields, RawJson, field, fields};
use crate::mcp::tools::{Listing, ToolState};
use crate::text::variant_name;

pub const MAX_IN_FLIGHT: usize = 1024;
/// Above the client's own IDs, which count up from 1 and take one for each page of tools.
const FIRST_CALL_ID: u64 = 10 * MAX_PAGES as u64 + 1;

/// A request that needs the server's list of tools.
struct ToolRequest {
    method: ToolMethod,
    request: HostRequest,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum ToolMethod {
    List,
    Call,
}

pub struct HostSession<'a, Gate, Notify> {
    server: &'a Server,
    /// Asked before each call. Its error is the refusal that the host gets.
    gate: Gate,
    /// Takes a line for the person who reads the log.
    notify: Notify,
    commands: UnboundedSender<UpstreamCommand>,
    output: Sender<Vec<u8>>,
    /// The ready tools, as listed once at the start.
    offered: Option<Listing>,
    /// What the host is told, once the server has failed.
    fault_message: Option<String>,
    /// Requests that came before the server was ready.
    waiting: Vec<ToolRequest>,
    /// By the ID that the server knows.
    calls: HashMap<RequestId, PendingCall>,
    next_call_id: u64,
}

impl<'a, Gate, Notify> HostSession<'a, Gate, Notify>
where
    Gate: FnMut() -> Result<(), String>,
    Notify: Fn(&str),
{
    pub fn new(
        server: &'a Server,
        gate: Gate,
        notify: Notify,
        commands: UnboundedSender<UpstreamCommand>,
        output: Sender<Vec<u8>>,
    ) -> Self {
        Self {
            server,
            gate,
            notify,
            commands,
            output,
            offered: None,
            fault_message: None,
            waiting: Vec::new(),
            calls: HashMap::new(),
            next_call_id: FIRST_CALL_ID,
        }
    }

    pub fn is_faulted(&self) -> bool {
        self.fault_message.is_some()
    }

    /// Runs until the host stops reading, or its input has ended and every request is answered.
    pub async fn run(
        &mut self,
        mut input: Receiver<Result<Vec<u8>, TooLong>>,
        mut events: Receiver<UpstreamEvent>,
    ) {
        loop {
            tokio::select! {
                Some(event) = events.recv() => self.on_event(event).await,
                line = input.recv() => {
                    let Some(line) = line else { break };
                    if let Some(response) = self.on_line(line) {
                        self.write(response).await;
                    }
                }
                () = self.output.closed() => return,
            }
        }
        while self.in_flight() > 0
            && let Some(event) = events.recv().await
        {
            self.on_event(event).await;
        }
    }

    fn in_flight(&self) -> usize {
        self.waiting.len() + self.calls.len()
    }

    async fn write(&self, message: Message) {
        let _ = self.output.send(message.encode()).await;
    }

    /// Returns the response, if there is one already.
    fn on_line(&mut self, line: Result<Vec<u8>, TooLong>) -> Option<Message> {
        let Ok(line) = line else {
            return Some(own_answers::long_line());
        };
        match Message::parse(&line) {
            Err(problem) => Some(own_answers::malformed_line(problem)),
            Ok(Message::Request { id, method, params }) => {
                match HostRequest::read(id, params.as_ref()) {
                    Ok(request) => self.on_request(request, &method),
                    Err(refusal) => Some(refusal),
                }
            }
            Ok(Message::Notification { method, params }) if method == "notifications/cancelled" => {
                self.cancel(fields(params.as_deref()));
                None
            }
            Ok(Message::Notification { .. } | Message::Response { .. }) => None,
        }
    }

    fn on_request(&mut self, request: HostRequest, method: &str) -> Option<Message> {
        match method {
            "tools/list" => self.on_tool_request(ToolMethod::List, request),
            "tools/call" => self.on_tool_request(ToolMethod::Call, request),
            _ => Some(own_answers::other_method(request, method)),
        }
    }

    fn on_tool_request(&mut self, method: ToolMethod, request: HostRequest) -> Option<Message> {
        // The list never changes, not even after a fault.
        if method == ToolMethod::List
            && let Some(offered) = &self.offered
        {
            return Some(own_answers::tool_list(request, offered));
        }
        if let Some(message) = &self.fault_message {
            return Some(request.refuse(INTERNAL_ERROR, message));
        }
        if self.in_flight() >= MAX_IN_FLIGHT {
            return Some(request.refuse(INTERNAL_ERROR, "Too many calls are in flight."));
        }
        let Some(offered) = &self.offered else {
            self.waiting.push(ToolRequest { method, request });
            return None;
        };
        let name: String = field(&request.params, "name").unwrap_or_default();
        let Some(tool) = offered.by_name.get(&name) else {
            let why = "Unknown tool: the mcpermit gateway does not offer it.";
            return Some(request.refuse(INVALID_PARAMS, why));
        };
        if let Err(refusal) = (self.gate)() {
            let why = format!("mcpermit refuses this call: {refusal}");
            return Some(request.refuse(INTERNAL_ERROR, &why));
        }
        let arguments = request.params.get("arguments").map(AsRef::as_ref);
        let headers = tool.param_headers.for_call(arguments);
        let id = self.track_call(&request);
        let params = request.into_call_params(&name);
        let _ = self.commands.send(UpstreamCommand::Call {
            id,
            params,
            headers,
        });
        None
    }

    /// Records a call as pending, and returns the ID that the server will see.
    fn track_call(&mut self, request: &HostRequest) -> RequestId {
        let id = RequestId::Number(self.next_call_id.into());
        self.next_call_id += 1;
        let call = PendingCall {
            host_id: request.id.clone(),
            era: request.era,
            progress_token: field(&request.meta, "progressToken"),
        };
        self.calls.insert(id.clone(), call);
        id
    }

    fn cancel(&mut self, mut params: Fields) {
        let Some(host_id) = field::<RequestId>(&params, "requestId") else {
            return;
        };
        params.retain(|key, _| key == "reason");
        self.waiting.retain(|waiting| waiting.request.id != host_id);
        for (id, _) in self.calls.extract_if(|_, call| call.host_id == host_id) {
            let params = params.clone();
            let _ = self.commands.send(UpstreamCommand::Cancel { id, params });
        }
    }

    async fn on_event(&mut self, event: UpstreamEvent) {
        let messages = match event {
            UpstreamEvent::Ready(listing) => self.on_ready(listing),
            UpstreamEvent::Incoming(incoming) => self.on_incoming(incoming),
            UpstreamEvent::Faulted(fault) => self.on_fault(fault),
        };
        for message in messages {
            self.write(message).await;
        }
    }

    fn on_ready(&mut self, mut listing: Listing) -> Vec<Message> {
        for name in self.server.tools() {
            let state = listing.state(name);
            if state != ToolState::Ready {
                (self.notify)(&format!(
                    "withholding the tool {name}: {}",
                    variant_name(state)
                ));
            }
        }
        listing
            .by_name
            .retain(|_, tool| tool.state == ToolState::Ready);
        self.offered = Some(listing);
        self.resume_waiting()
    }

    fn on_incoming(&mut self, incoming: Incoming) -> Vec<Message> {
        match incoming {
            Incoming::Progress(params) if self.awaits_progress(&params) => {
                vec![Message::Notification {
                    method: "notifications/progress".into(),
                    params: Some(params),
                }]
            }
            Incoming::Progress(_) => Vec::new(),
            Incoming::Response {
                id: Some(id),
                outcome,
            } => match self.calls.remove(&id) {
                Some(call) => vec![call.respond(outcome, self.server)],
                None => Vec::new(),
            },
            Incoming::Response { id: None, .. } => {
                self.fail_calls("The server refused a call without saying which.")
            }
        }
    }

    fn on_fault(&mut self, fault: ServerFault) -> Vec<Message> {
        let explanation = fault.explain(self.server);
        (self.notify)(&explanation);
        let message = format!("The server {} is faulted: {explanation}", self.server.id());
        let mut responses = self.fail_calls(&message);
        self.fault_message = Some(message);
        responses.extend(self.resume_waiting());
        responses
    }

    /// Whether a progress notification belongs to a pending call.
    fn awaits_progress(&self, params: &RawJson) -> bool {
        let token: Option<RequestId> = field(&fields(Some(params)), "progressToken");
        token.is_some() && self.calls.values().any(|call| call.progress_token == token)
    }

    fn resume_waiting(&mut self) -> Vec<Message> {
        std::mem::take(&mut self.waiting)
            .into_iter()
            .filter_map(|waiting| self.on_tool_request(waiting.method, waiting.request))
            .collect()
    }

    fn fail_calls(&mut self, why: &str) -> Vec<Message> {
        self.calls.drain().map(|(_, call)| call.fail(why)).collect()
    }
}
