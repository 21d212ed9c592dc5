//! What each line from the host does to the session.

use super::call::{Call, Ending};
use super::channel::UpstreamCommand;
use super::guard::host_label;
use super::host_request::HostRequest;
use super::own_answers;
use super::session::HostSession;
use crate::running::mcp::framing::Line;
use crate::running::mcp::message::{INTERNAL_ERROR, Message, RequestId};
use crate::running::mcp::raw_json::{Fields, field, fields};

const MAX_REQUESTS: usize = 1024;
/// Of all the requests that are not answered yet, together.
const MAX_REQUEST_BYTES: usize = 32 << 20;

impl HostSession<'_> {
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
        self.load.requests += 1;
        self.load.bytes += request.size;
        let is_too_much = self.load.requests > MAX_REQUESTS || self.load.bytes > MAX_REQUEST_BYTES;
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

    /// A gateway that is switched off asks the server nothing. Until the server has listed its tools, an offer comes from the pins.
    fn can_list_now(&mut self) -> bool {
        self.is_server_dead
            || (self.offer.is_some()
                && (self.waiting.is_current() || !self.waiting.has_had_listing()))
            || self.guard.permit().is_err()
    }

    fn cancel(&mut self, mut params: Fields) {
        let Some(host_id) = field::<RequestId>(&params, "requestId") else {
            return;
        };
        params.retain(|key, reason| key == "reason" && reason.get().len() <= 1024);
        let mut cancelled = self.waiting.take(|request| request.id == host_id);
        for (id, call) in self
            .in_flight
            .calls
            .extract_if(|_, call| call.request.id == host_id)
        {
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
}
