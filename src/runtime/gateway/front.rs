//! The side of the gateway that faces the host.

use std::collections::HashMap;

use tokio::sync::mpsc::{Receiver, Sender, UnboundedSender};

use super::own_answers::{HostEra, Request, relayed_result};
use super::{News, Order};
use crate::runtime::client::{Denial, Incoming};
use crate::runtime::fault::Fault;
use crate::runtime::framing::TooLong;

use crate::runtime::message::{
    Fields, INTERNAL_ERROR, INVALID_PARAMS, INVALID_REQUEST, Id, Malformed, Message, PARSE_ERROR,
    Raw, field, fields,
};
use crate::runtime::{Listing, ToolState};
use crate::sdk::Server;
use crate::text::name_of;

pub const MAX_IN_FLIGHT: usize = 1024;
/// The error by which a server asks the user to open an address.
const URL_ELICITATION: i64 = -32042;

#[derive(Clone, Copy)]
enum Ask {
    List,
    Call,
}

/// A call that the server has not answered yet.
struct Call {
    host_id: Id,
    era: HostEra,
    progress_token: Option<Id>,
}

pub struct Front<'a, G, N> {
    server: &'a Server,
    gate: G,
    notify: N,
    orders: UnboundedSender<Order>,
    output: Sender<Vec<u8>>,
    /// The ready tools, as listed once at the start.
    offered: Option<Listing>,
    fault: Option<String>,
    /// Requests that came before the server was ready.
    early: Vec<(Ask, Request)>,
    /// By the ID that the server knows.
    calls: HashMap<Id, Call>,
    last_call: u64,
}

impl<'a, G: FnMut() -> Result<(), String>, N: Fn(&str)> Front<'a, G, N> {
    pub fn new(
        server: &'a Server,
        gate: G,
        notify: N,
        orders: UnboundedSender<Order>,
        output: Sender<Vec<u8>>,
    ) -> Self {
        // The client's own requests count up from 1, and a listing has at most a thousand.
        let last_call = 10_000;
        Self {
            server,
            gate,
            notify,
            orders,
            output,
            offered: None,
            fault: None,
            early: Vec::new(),
            calls: HashMap::new(),
            last_call,
        }
    }

    /// Whether the server ran without a fault.
    pub fn finish(self) -> bool {
        self.fault.is_none()
    }

    pub async fn run(
        &mut self,
        mut input: Receiver<Result<Vec<u8>, TooLong>>,
        mut news: Receiver<News>,
    ) {
        loop {
            let answers = tokio::select! {
                Some(news) = news.recv() => self.on_news(news),
                line = input.recv() => match line {
                    Some(line) => Vec::from_iter(self.on_line(line)),
                    None => break,
                },
                () = self.output.closed() => return,
            };
            self.write(answers).await;
        }
        while !(self.calls.is_empty() && self.early.is_empty())
            && let Some(news) = news.recv().await
        {
            let answers = self.on_news(news);
            self.write(answers).await;
        }
    }

    async fn write(&self, messages: Vec<Message>) {
        for message in messages {
            let _ = self.output.send(message.encode()).await;
        }
    }

    fn on_line(&mut self, line: Result<Vec<u8>, TooLong>) -> Option<Message> {
        let Ok(line) = line else {
            return Some(Message::failure(
                None,
                INVALID_REQUEST,
                "The message passes the limit of 16 MiB.",
            ));
        };
        match Message::parse(&line) {
            Err(Malformed::NotJson) => {
                Some(Message::failure(None, PARSE_ERROR, "The line is not JSON."))
            }
            Err(Malformed::Foreign(id) | Malformed::Invalid(id)) => Some(Message::failure(
                id,
                INVALID_REQUEST,
                "This is not one JSON-RPC 2.0 message.",
            )),
            Ok(Message::Request { id, method, params }) => {
                match (Request::read(id, params.as_ref()), method.as_str()) {
                    (Err(refusal), _) => Some(refusal),
                    (Ok(request), "tools/list") => self.on_ask(Ask::List, request),
                    (Ok(request), "tools/call") => self.on_ask(Ask::Call, request),
                    (Ok(request), _) => Some(request.answer(&method)),
                }
            }
            Ok(Message::Notification { method, params }) if method == "notifications/cancelled" => {
                self.cancel(fields(params.as_deref()));
                None
            }
            Ok(Message::Notification { .. } | Message::Response { .. }) => None,
        }
    }

    fn on_ask(&mut self, ask: Ask, request: Request) -> Option<Message> {
        let refuse =
            |request: Request, code, why: &str| Some(Message::failure(Some(request.id), code, why));
        match (ask, &self.offered, &self.fault) {
            (Ask::List, Some(offered), _) => {
                Some(request.answer_list(offered.0.values().map(|tool| &tool.definition).collect()))
            }
            (_, _, Some(fault)) => refuse(request, INTERNAL_ERROR, fault),
            _ if self.early.len() + self.calls.len() >= MAX_IN_FLIGHT => {
                refuse(request, INTERNAL_ERROR, "Too many calls are in flight.")
            }
            (_, None, None) => {
                self.early.push((ask, request));
                None
            }
            (Ask::Call, Some(offered), None) => {
                let name: String = field(&request.params, "name").unwrap_or_default();
                let Some(tool) = offered.0.get(&name) else {
                    return refuse(
                        request,
                        INVALID_PARAMS,
                        "Unknown tool: the mcpermit gateway does not offer it.",
                    );
                };
                if let Err(refusal) = (self.gate)() {
                    return refuse(
                        request,
                        INTERNAL_ERROR,
                        &format!("mcpermit refuses this call: {refusal}"),
                    );
                }
                let headers = tool
                    .param_headers
                    .for_call(request.params.get("arguments").map(AsRef::as_ref));
                self.last_call += 1;
                let id = Id::Number(self.last_call.into());
                self.calls.insert(
                    id.clone(),
                    Call {
                        host_id: request.id.clone(),
                        era: request.era,
                        progress_token: field(&request.meta, "progressToken"),
                    },
                );
                let _ = self
                    .orders
                    .send(Order::Call(id, request.into_call_params(&name), headers));
                None
            }
        }
    }

    fn cancel(&mut self, mut params: Fields) {
        let Some(host_id) = field::<Id>(&params, "requestId") else {
            return;
        };
        params.retain(|key, _| key == "reason");
        self.early.retain(|(_, request)| request.id != host_id);
        for (id, _) in self.calls.extract_if(|_, call| call.host_id == host_id) {
            let _ = self.orders.send(Order::Cancel(id, params.clone()));
        }
    }

    fn on_news(&mut self, news: News) -> Vec<Message> {
        match news {
            News::Incoming(Incoming::Progress(params)) => {
                let token: Option<Id> = field(&fields(Some(&params)), "progressToken");
                let is_awaited =
                    token.is_some() && self.calls.values().any(|call| call.progress_token == token);
                Vec::from_iter(is_awaited.then(|| Message::Notification {
                    method: "notifications/progress".into(),
                    params: Some(params),
                }))
            }
            News::Incoming(Incoming::Answer(Some(id), outcome)) => Vec::from_iter(
                self.calls
                    .remove(&id)
                    .map(|call| self.answer(call, outcome)),
            ),
            News::Incoming(Incoming::Answer(None, _)) => {
                self.fail_calls("The server refused a call without saying which.")
            }
            News::Ready(mut listing) => {
                for name in self
                    .server
                    .tools()
                    .iter()
                    .filter(|name| listing.state(name) != ToolState::Ready)
                {
                    (self.notify)(&format!(
                        "withholding the tool {name}: {}",
                        name_of(listing.state(name))
                    ));
                }
                listing.0.retain(|_, tool| tool.state == ToolState::Ready);
                self.offered = Some(listing);
                self.take_up_early()
            }
            News::Faulted(fault) => {
                let explanation = fault.explain(self.server);
                (self.notify)(&explanation);
                let message = format!("The server {} is faulted: {explanation}", self.server.id());
                let mut answers = self.fail_calls(&message);
                self.fault = Some(message);
                answers.extend(self.take_up_early());
                answers
            }
        }
    }

    fn take_up_early(&mut self) -> Vec<Message> {
        std::mem::take(&mut self.early)
            .into_iter()
            .filter_map(|(ask, request)| self.on_ask(ask, request))
            .collect()
    }

    fn fail_calls(&mut self, why: &str) -> Vec<Message> {
        self.calls
            .drain()
            .map(|(_, call)| Message::failure(Some(call.host_id), INTERNAL_ERROR, why))
            .collect()
    }

    fn answer(&self, call: Call, outcome: Result<Raw, Denial>) -> Message {
        let id = Some(call.host_id);
        let asks_for_input = outcome
            .as_ref()
            .is_err_and(|denial| denial.fault() == Fault::Refused(URL_ELICITATION));
        match if asks_for_input {
            Ok(None)
        } else {
            outcome.map(|result| relayed_result(result, call.era))
        } {
            Ok(Some(result)) => Message::Response {
                id,
                outcome: Ok(result),
            },
            Ok(None) => Message::failure(
                id,
                INTERNAL_ERROR,
                "The server asked for input, which the mcpermit gateway does not relay.",
            ),
            Err(Denial::Error(error)) => Message::Response {
                id,
                outcome: Err(error),
            },
            Err(Denial::Fault(fault)) => Message::failure(
                id,
                INTERNAL_ERROR,
                &format!("The call failed: {}", fault.explain(self.server)),
            ),
        }
    }
}
