//! One request over HTTP, whose response, a JSON body or an event stream, is turned into events.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use futures_util::{StreamExt, TryStreamExt};
use reqwest::Response;
use reqwest::header::CONTENT_TYPE;
use sse_stream::SseByteStream;

use super::event::{EventSender, LinkEvent};
use super::headers::Headers;
use super::http_endpoint::HttpEndpoint;
use crate::document::MAX_BYTES;
use crate::mcp::fault::ServerFault;
use crate::mcp::message::{Message, RequestId};
use crate::mcp::raw_json::RawJson;
use crate::remote::http;

/// The largest message, with room for the framing of its event.
const MAX_EVENT_BYTES: usize = MAX_BYTES + (1 << 20);

pub struct HttpExchange {
    pub endpoint: Arc<HttpEndpoint>,
    pub events: EventSender,
    pub id: RequestId,
    pub headers: Headers,
}

#[derive(PartialEq)]
enum ExchangeState {
    Answered,
    Waiting,
}

/// What a server has said about resuming its event stream.
struct Resumption {
    last_event_id: Option<String>,
    delay: Duration,
}

impl HttpExchange {
    /// Posts `request`. The last event that it reports is the response, or the failure.
    pub async fn run(self, request: Message) {
        if let Err(fault) = self.post_and_read(&request).await {
            let _ = self.events.send(LinkEvent::Failed(self.id, fault)).await;
        }
    }

    async fn post_and_read(&self, request: &Message) -> Result<(), ServerFault> {
        let response = self.endpoint.post(request, &self.headers).await?;
        let status = response.status();
        if status.is_success() && is_event_stream(&response) {
            return self.follow_stream(response).await;
        }
        let body = http::read_body(response, MAX_BYTES).await?;
        if status.is_success() {
            return match self.report_messages(&body).await? {
                ExchangeState::Answered => Ok(()),
                ExchangeState::Waiting => Err(ServerFault::Malformed),
            };
        }
        // Servers put their error under any ID, or none, when they refuse the request as a whole.
        match Message::parse(&self.endpoint.mask_token(&body)) {
            Ok(Message::Response {
                outcome: Err(error),
                ..
            }) => {
                self.report_response(Err(error)).await;
                Ok(())
            }
            _ => Err(ServerFault::Status(status.as_u16())),
        }
    }

    /// Reads up to the response. A server may close the stream first, and expect it to be resumed.
    async fn follow_stream(&self, mut response: Response) -> Result<(), ServerFault> {
        let mut resumption = Resumption {
            last_event_id: None,
            delay: Duration::from_secs(1),
        };
        while self.read_stream(response, &mut resumption).await? == ExchangeState::Waiting {
            let Some(last_event_id) = &resumption.last_event_id else {
                return Err(ServerFault::Malformed);
            };
            tokio::time::sleep(resumption.delay).await;
            response = self
                .endpoint
                .resume_stream(last_event_id, &self.headers)
                .await?;
        }
        Ok(())
    }

    async fn read_stream(
        &self,
        response: Response,
        resumption: &mut Resumption,
    ) -> Result<ExchangeState, ServerFault> {
        // The parser buffers an event of any size, so its input is cut off at the limit.
        let unparsed_bytes = AtomicUsize::new(0);
        let is_too_large = || unparsed_bytes.load(Ordering::Relaxed) > MAX_EVENT_BYTES;
        let bytes = response
            .bytes_stream()
            .inspect_ok(|chunk| {
                unparsed_bytes.fetch_add(chunk.len(), Ordering::Relaxed);
            })
            .take_while(|_| std::future::ready(!is_too_large()));
        let mut stream = std::pin::pin!(SseByteStream::new(bytes));
        while let Some(Ok(event)) = stream.next().await {
            unparsed_bytes.store(0, Ordering::Relaxed);
            if event.id.is_some() {
                resumption.last_event_id = event.id;
            }
            if let Some(milliseconds) = event.retry {
                resumption.delay = Duration::from_millis(milliseconds.clamp(100, 30_000));
            }
            let is_message = matches!(event.event.as_deref(), None | Some("" | "message"));
            if is_message
                && let Some(data) = event.data
                && !data.trim().is_empty()
                && self.report_messages(data.as_bytes()).await? == ExchangeState::Answered
            {
                return Ok(ExchangeState::Answered);
            }
        }
        if is_too_large() {
            return Err(ServerFault::TooLarge);
        }
        Ok(ExchangeState::Waiting)
    }

    /// Reports each message of `body`, up to the response to this request.
    async fn report_messages(&self, body: &[u8]) -> Result<ExchangeState, ServerFault> {
        if body.len() > MAX_BYTES {
            return Err(ServerFault::TooLarge);
        }
        for parsed in Message::parse_all(&self.endpoint.mask_token(body)) {
            match parsed.map_err(|_| ServerFault::Malformed)? {
                Message::Response {
                    id: Some(other), ..
                } if other != self.id => {}
                Message::Response { outcome, .. } => {
                    self.report_response(outcome).await;
                    return Ok(ExchangeState::Answered);
                }
                message => self.report(message).await,
            }
        }
        Ok(ExchangeState::Waiting)
    }

    async fn report_response(&self, outcome: Result<RawJson, RawJson>) {
        let id = Some(self.id.clone());
        self.report(Message::Response { id, outcome }).await;
    }

    async fn report(&self, message: Message) {
        let _ = self.events.send(LinkEvent::Message(message)).await;
    }
}

fn is_event_stream(response: &Response) -> bool {
    let Some(media_type) = response.headers().get(CONTENT_TYPE) else {
        return false;
    };
    media_type
        .as_bytes()
        .to_ascii_lowercase()
        .starts_with(b"text/event-stream")
}
