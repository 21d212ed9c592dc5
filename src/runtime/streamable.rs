//! Streamable HTTP. Each request is a task that turns its response into events.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use futures_util::{StreamExt, TryStreamExt};
use reqwest::header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue};
use reqwest::{Method, RequestBuilder, Response, StatusCode};
use tokio::sync::Mutex;
use tokio::task::{AbortHandle, JoinSet};
use url::Url;

use super::fault::Fault;
use super::link::{Event, Events, GRACE, Headers};
use super::message::{Id, Message};
use crate::connection::Endpoint;
use crate::document::MAX_BYTES;
use crate::http::{self, BodyError, Redirects};
use crate::secrets::MASK;
use crate::settings::Token;

const SESSION: &str = "Mcp-Session-Id";
/// Answers in flight. A server that floods pings gets no more than this.
const MAX_SIDE_POSTS: usize = 64;

pub struct HttpLink {
    shared: Arc<Shared>,
    tasks: JoinSet<()>,
    requests: HashMap<Id, AbortHandle>,
}

struct Shared {
    client: reqwest::Client,
    url: Url,
    headers: HeaderMap,
    token: Option<Token>,
    session: Mutex<Option<Session>>,
    events: Events,
}

#[derive(Clone)]
struct Session {
    id: HeaderValue,
    /// The request that opened it, to open another when the server forgets this one.
    initialize: Vec<u8>,
}

impl From<BodyError> for Fault {
    fn from(error: BodyError) -> Self {
        match error {
            BodyError::TooLarge => Self::TooLarge,
            BodyError::Broken => Self::Unreachable,
        }
    }
}

impl HttpLink {
    pub fn new(endpoint: &Endpoint, token: Option<Token>, events: Events) -> Result<Self, Fault> {
        let url = Url::parse(&endpoint.url).map_err(|_| Fault::Unreachable)?;
        let redirects = if token.is_some() {
            Redirects::Never
        } else {
            Redirects::SameOrigin
        };
        let client = http::client(&url, redirects).map_err(|_| Fault::Unreachable)?;
        let mut headers = header_map(&endpoint.headers);
        headers.insert(
            ACCEPT,
            HeaderValue::from_static("application/json, text/event-stream"),
        );
        headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        if let Some(mut bearer) = token
            .as_ref()
            .and_then(|token| HeaderValue::try_from(format!("Bearer {}", token.expose())).ok())
        {
            bearer.set_sensitive(true);
            headers.insert(AUTHORIZATION, bearer);
        }
        let shared = Arc::new(Shared {
            client,
            url,
            headers,
            token,
            session: Mutex::new(None),
            events,
        });
        Ok(Self {
            shared,
            tasks: JoinSet::new(),
            requests: HashMap::new(),
        })
    }

    pub fn send(&mut self, message: Message, headers: Headers) {
        while self.tasks.try_join_next().is_some() {}
        self.requests.retain(|_, task| !task.is_finished());
        let shared = self.shared.clone();
        if let Message::Request { id, .. } = &message {
            let id = id.clone();
            let key = id.clone();
            let task = self.tasks.spawn(async move {
                if let Err(fault) = shared.exchange(&id, &message, &headers).await {
                    let _ = shared.events.send(Event::Failed(id, fault)).await;
                }
            });
            self.requests.insert(key, task);
        } else if matches!(message, Message::Notification { .. })
            || self.tasks.len() < self.requests.len() + MAX_SIDE_POSTS
        {
            self.tasks
                .spawn(async move { drop(shared.post(&message, &headers).await) });
        }
    }

    pub async fn deliver(&self, message: &Message, headers: &Headers) -> Result<(), Fault> {
        let status = self.shared.post(message, headers).await?.status();
        if status.is_success() {
            Ok(())
        } else {
            Err(Fault::Status(status.as_u16()))
        }
    }

    /// Closes the request's stream, which is how the 2026-07-28 protocol cancels.
    pub fn abandon(&mut self, id: &Id) {
        self.requests.remove(id).inspect(|task| task.abort());
    }

    /// Any answer to the DELETE will do, and so will none: nothing of ours is left running.
    pub async fn close(&mut self, headers: &Headers) {
        self.tasks.shutdown().await;
        if let Some(session) = self.shared.session.lock().await.take() {
            let _ = self
                .shared
                .request(Method::DELETE, Some(&session), headers)
                .timeout(GRACE)
                .send()
                .await;
        }
    }
}

fn header_map<'a>(pairs: impl IntoIterator<Item = (&'a String, &'a String)>) -> HeaderMap {
    let parse = |(name, value): (&String, &String)| {
        Some((
            HeaderName::try_from(name).ok()?,
            HeaderValue::from_bytes(value.as_bytes()).ok()?,
        ))
    };
    pairs.into_iter().filter_map(parse).collect()
}

async fn send(request: RequestBuilder) -> Result<Response, Fault> {
    let response = request.send().await.map_err(|_| Fault::Unreachable)?;
    match response.status().as_u16() {
        status @ (401 | 403) => Err(Fault::NeedsAuth(status)),
        300..=399 => Err(Fault::Redirect),
        _ => Ok(response),
    }
}

#[derive(PartialEq)]
enum Progress {
    Answered,
    Waiting,
}

impl Shared {
    fn request(
        &self,
        method: Method,
        session: Option<&Session>,
        headers: &Headers,
    ) -> RequestBuilder {
        let mut all = self.headers.clone();
        all.extend(header_map(
            headers.iter().map(|(name, value)| (name, value)),
        ));
        let request = self.client.request(method, self.url.clone()).headers(all);
        match session {
            Some(session) => request.header(SESSION, session.id.clone()),
            None => request,
        }
    }

    async fn post(&self, message: &Message, headers: &Headers) -> Result<Response, Fault> {
        let body = message.encode();
        if matches!(message, Message::Request { method, .. } if method == "initialize") {
            return self
                .open_session(&mut *self.session.lock().await, body)
                .await;
        }
        let used = self.session.lock().await.clone();
        let response = send(
            self.request(Method::POST, used.as_ref(), headers)
                .body(body.clone()),
        )
        .await?;
        let Some(forgotten) = used.filter(|_| response.status() == StatusCode::NOT_FOUND) else {
            return Ok(response);
        };
        // The server forgot the session and so did not act: open another, and try once more.
        let mut current = self.session.lock().await;
        if current
            .as_ref()
            .is_some_and(|session| session.id == forgotten.id)
        {
            let mut opened = self
                .open_session(&mut current, forgotten.initialize)
                .await?;
            let _ = opened.chunk().await;
            let initialized = Message::Notification {
                method: "notifications/initialized".into(),
                params: None,
            };
            send(
                self.request(Method::POST, current.as_ref(), headers)
                    .body(initialized.encode()),
            )
            .await?;
        }
        let retry = self
            .request(Method::POST, current.as_ref(), headers)
            .body(body);
        drop(current);
        send(retry).await
    }

    async fn open_session(
        &self,
        session: &mut Option<Session>,
        initialize: Vec<u8>,
    ) -> Result<Response, Fault> {
        let response = send(
            self.request(Method::POST, None, &Headers::new())
                .body(initialize.clone()),
        )
        .await?;
        if response.status().is_success() {
            *session = response.headers().get(SESSION).map(|id| Session {
                id: id.clone(),
                initialize,
            });
        }
        Ok(response)
    }

    async fn exchange(&self, id: &Id, message: &Message, headers: &Headers) -> Result<(), Fault> {
        let response = self.post(message, headers).await?;
        let status = response.status();
        let media_type = response
            .headers()
            .get(CONTENT_TYPE)
            .map(|value| value.as_bytes().to_ascii_lowercase());
        if status.is_success()
            && media_type.is_some_and(|media_type| media_type.starts_with(b"text/event-stream"))
        {
            return self.follow_stream(id, response, headers).await;
        }
        let body = http::read_body(response).await?;
        if status.is_success() {
            return (self.relay(id, &body).await? == Progress::Answered)
                .then_some(())
                .ok_or(Fault::Malformed);
        }
        // Servers put their error under any ID, or none, when they refuse the request as a whole.
        match Message::parse(&self.without_token(&body)) {
            Ok(Message::Response {
                outcome: Err(error),
                ..
            }) => {
                let _ = self
                    .events
                    .send(Event::Message(Message::Response {
                        id: Some(id.clone()),
                        outcome: Err(error),
                    }))
                    .await;
                Ok(())
            }
            _ => Err(Fault::Status(status.as_u16())),
        }
    }

    /// Reads up to the answer, which may come after the server has closed the stream and let it be resumed.
    async fn follow_stream(
        &self,
        id: &Id,
        mut response: Response,
        headers: &Headers,
    ) -> Result<(), Fault> {
        let mut pause = Duration::from_secs(1);
        let mut last_event = None;
        loop {
            let unparsed = AtomicUsize::new(0);
            let is_too_large = || unparsed.load(Ordering::Relaxed) > MAX_BYTES + (1 << 20);
            let bytes = response
                .bytes_stream()
                .inspect_ok(|chunk| _ = unparsed.fetch_add(chunk.len(), Ordering::Relaxed));
            let mut stream = std::pin::pin!(sse_stream::SseByteStream::new(
                bytes.take_while(|_| std::future::ready(!is_too_large()))
            ));
            while let Some(Ok(event)) = stream.next().await {
                unparsed.store(0, Ordering::Relaxed);
                last_event = event.id.or(last_event);
                pause = event.retry.map_or(pause, |milliseconds| {
                    Duration::from_millis(milliseconds.clamp(100, 30_000))
                });
                let is_message = event
                    .event
                    .is_none_or(|name| name == "message" || name.is_empty());
                if let Some(data) = event
                    .data
                    .filter(|data| is_message && !data.trim().is_empty())
                    && self.relay(id, data.as_bytes()).await? == Progress::Answered
                {
                    return Ok(());
                }
            }
            if is_too_large() {
                return Err(Fault::TooLarge);
            }
            let resume_after = last_event.clone().ok_or(Fault::Malformed)?;
            tokio::time::sleep(pause).await;
            let session = self.session.lock().await.clone();
            response = send(
                self.request(Method::GET, session.as_ref(), headers)
                    .header("Last-Event-ID", resume_after),
            )
            .await?;
            if !response.status().is_success() {
                return Err(Fault::Status(response.status().as_u16()));
            }
        }
    }

    async fn relay(&self, request: &Id, body: &[u8]) -> Result<Progress, Fault> {
        if body.len() > MAX_BYTES {
            return Err(Fault::TooLarge);
        }
        for parsed in Message::parse_all(&self.without_token(body)) {
            let (message, progress) = match parsed.map_err(|_| Fault::Malformed)? {
                Message::Response {
                    id: Some(other), ..
                } if other != *request => continue,
                Message::Response { outcome, .. } => (
                    Message::Response {
                        id: Some(request.clone()),
                        outcome,
                    },
                    Progress::Answered,
                ),
                message => (message, Progress::Waiting),
            };
            let _ = self.events.send(Event::Message(message)).await;
            if progress == Progress::Answered {
                return Ok(progress);
            }
        }
        Ok(Progress::Waiting)
    }

    /// The gateway relays what a server says, and a server may echo its `Authorization` header.
    fn without_token<'a>(&self, body: &'a [u8]) -> std::borrow::Cow<'a, [u8]> {
        match (&self.token, str::from_utf8(body)) {
            (Some(token), Ok(text)) if text.contains(token.expose()) => {
                text.replace(token.expose(), MASK).into_bytes().into()
            }
            _ => body.into(),
        }
    }
}
