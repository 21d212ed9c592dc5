//! Turning the server's response to a call into the response for the host.

use super::host_request::HostEra;
use crate::emit::Server;
use crate::mcp::client::{RequestError, RequestOutcome};
use crate::mcp::fault::ServerFault;
use crate::mcp::message::{INTERNAL_ERROR, Message, RequestId, URL_ELICITATION};
use crate::mcp::raw_json::{Fields, RawJson, field, fields, is_object, raw};

/// A call that the server has not answered yet.
pub struct PendingCall {
    /// The ID that the host gave it.
    pub host_id: RequestId,
    pub era: HostEra,
    /// A token has the same two forms as an ID.
    pub progress_token: Option<RequestId>,
}

impl PendingCall {
    pub fn respond(self, outcome: RequestOutcome, server: &Server) -> Message {
        let outcome = match outcome {
            Ok(result) => {
                let members = fields(Some(&result));
                if asks_for_input(&members) {
                    return self.refuse_input_request();
                }
                Ok(adapt_result(members, self.era).unwrap_or(result))
            }
            Err(error) if error.fault() == ServerFault::Refused(URL_ELICITATION) => {
                return self.refuse_input_request();
            }
            Err(RequestError::Rpc(error)) => Err(error),
            Err(RequestError::Fault(fault)) => {
                return self.fail(&format!("The call failed: {}", fault.explain(server)));
            }
        };
        Message::Response {
            id: Some(self.host_id),
            outcome,
        }
    }

    pub fn fail(self, why: &str) -> Message {
        Message::failure(Some(self.host_id), INTERNAL_ERROR, why)
    }

    fn refuse_input_request(self) -> Message {
        self.fail("The server asked for input, which the mcpermit gateway does not relay.")
    }
}

fn asks_for_input(result: &Fields) -> bool {
    result.contains_key("resultType") && field(result, "resultType") != Some("complete")
}

/// The result as a host of `era` needs it, or `None` if the server's own text will do.
fn adapt_result(mut result: Fields, era: HostEra) -> Option<RawJson> {
    match era {
        HostEra::Modern => {
            if result.contains_key("resultType") {
                return None;
            }
            result.insert("resultType".into(), raw(&"complete"));
        }
        HostEra::Handshake => {
            // That era knows only objects as structured content.
            let content = result.get("structuredContent");
            if content.is_none_or(|content| is_object(content)) {
                return None;
            }
            result.shift_remove("structuredContent");
        }
    }
    Some(raw(&result))
}
