//! HTTP requests to a server's endpoint, with its headers, its token and its session.

use std::borrow::Cow;

use reqwest::header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE, HeaderMap, HeaderValue};
use reqwest::{Method, RequestBuilder, Response, StatusCode};
use tokio::sync::Mutex;
use url::Url;

use super::headers::{Headers, header_map};
use crate::mcp::fault::ServerFault;
use crate::mcp::limits::GRACE;
use crate::mcp::message::Message;
use crate::model::Endpoint;
use crate::remote::http::{self, Redirects};
use crate::secrets::MASK;
use crate::settings::Token;

const SESSION_HEADER: &str = "Mcp-Session-Id";

pub struct HttpEndpoint {
    client: reqwest::Client,
    url: Url,
    /// Sent with every request.
    headers: HeaderMap,
    token: Option<Token>,
    session: Mutex<Option<HttpSession>>,
}

#[derive(Clone)]
struct HttpSession {
    id: HeaderValue,
    /// The request that opened it, to open another when the server forgets this one.
    initialize: Vec<u8>,
}

impl HttpEndpoint {
    pub fn new(endpoint: &Endpoint, token: Option<Token>) -> Result<Self, ServerFault> {
        let url = Url::parse(&endpoint.url).map_err(|_| ServerFault::Unreachable)?;
        let redirects = if token.is_some() {
            Redirects::Never
        } else {
            Redirects::SameOrigin
        };
        let client = http::client(&url, redirects).map_err(|_| ServerFault::Unreachable)?;
        let mut headers = header_map(&endpoint.headers);
        headers.insert(
            ACCEPT,
            HeaderValue::from_static("application/json, text/event-stream"),
        );
        headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        if let Some(token) = &token
            && let Ok(mut bearer) = HeaderValue::try_from(format!("Bearer {}", token.expose()))
        {
            bearer.set_sensitive(true);
            headers.insert(AUTHORIZATION, bearer);
        }
        Ok(Self {
            client,
            url,
            headers,
            token,
            session: Mutex::new(None),
        })
    }

    /// Posts a message in the present session. `initialize` opens a new one.
    pub async fn post(
        &self,
        message: &Message,
        headers: &Headers,
    ) -> Result<Response, ServerFault> {
        let body = message.encode();
        if matches!(message, Message::Request { method, .. } if method == "initialize") {
            let mut session = self.session.lock().await;
            return self.open_session(&mut session, body).await;
        }
        let session = self.session.lock().await.clone();
        let request = self.request(Method::POST, session.as_ref(), headers);
        let response = send(request.body(body.clone())).await?;
        match session {
            // The server forgot the session and so did not act, which makes one retry safe.
            Some(expired) if response.status() == StatusCode::NOT_FOUND => {
                let renewed = self.renew_session(expired, headers).await?;
                let retry = self.request(Method::POST, renewed.as_ref(), headers);
                send(retry.body(body)).await
            }
            _ => Ok(response),
        }
    }

    /// Asks for the rest of an event stream that the server closed.
    pub async fn resume_stream(
        &self,
        last_event_id: &str,
        headers: &Headers,
    ) -> Result<Response, ServerFault> {
        let session = self.session.lock().await.clone();
        let request = self.request(Method::GET, session.as_ref(), headers);
        let response = send(request.header("Last-Event-ID", last_event_id)).await?;
        if !response.status().is_success() {
            return Err(ServerFault::Status(response.status().as_u16()));
        }
        Ok(response)
    }

    /// The result is ignored: whatever the server says, nothing is left running on this machine.
    pub async fn end_session(&self, headers: &Headers) {
        if let Some(session) = self.session.lock().await.take() {
            let request = self.request(Method::DELETE, Some(&session), headers);
            let _ = request.timeout(GRACE).send().await;
        }
    }

    /// The gateway relays what a server says, and a server may echo its `Authorization` header.
    pub fn mask_token<'a>(&self, body: &'a [u8]) -> Cow<'a, [u8]> {
        match (&self.token, str::from_utf8(body)) {
            (Some(token), Ok(text)) if text.contains(token.expose()) => {
                text.replace(token.expose(), MASK).into_bytes().into()
            }
            _ => body.into(),
        }
    }

    /// Replaces `expired`, unless another request already has, and returns the session to use.
    async fn renew_session(
        &self,
        expired: HttpSession,
        headers: &Headers,
    ) -> Result<Option<HttpSession>, ServerFault> {
        let mut current = self.session.lock().await;
        if current
            .as_ref()
            .is_some_and(|session| session.id == expired.id)
        {
            let mut opened = self.open_session(&mut current, expired.initialize).await?;
            // `initialized` must not arrive before the server has begun to answer `initialize`.
            let _ = opened.chunk().await;
            let request = self.request(Method::POST, current.as_ref(), headers);
            send(request.body(Message::initialized().encode())).await?;
        }
        Ok(current.clone())
    }

    async fn open_session(
        &self,
        session: &mut Option<HttpSession>,
        initialize: Vec<u8>,
    ) -> Result<Response, ServerFault> {
        let response = send(
            self.request(Method::POST, None, &Headers::new())
                .body(initialize.clone()),
        )
        .await?;
        if response.status().is_success() {
            *session = response
                .headers()
                .get(SESSION_HEADER)
                .map(|id| HttpSession {
                    id: id.clone(),
                    initialize,
                });
        }
        Ok(response)
    }

    fn request(
        &self,
        method: Method,
        session: Option<&HttpSession>,
        headers: &Headers,
    ) -> RequestBuilder {
        let mut all = self.headers.clone();
        all.extend(header_map(
            headers.iter().map(|(name, value)| (name, value)),
        ));
        let request = self.client.request(method, self.url.clone()).headers(all);
        match session {
            Some(session) => request.header(SESSION_HEADER, session.id.clone()),
            None => request,
        }
    }
}

async fn send(request: RequestBuilder) -> Result<Response, ServerFault> {
    let response = request.send().await.map_err(|_| ServerFault::Unreachable)?;
    match response.status().as_u16() {
        status @ (401 | 403) => Err(ServerFault::NeedsAuth(status)),
        300..=399 => Err(ServerFault::Redirect),
        _ => Ok(response),
    }
}
