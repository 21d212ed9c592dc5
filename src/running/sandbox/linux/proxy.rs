//! The user's proxy. The server is not told of it, so that it has no way around the grants and never sees the proxy's password.

use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::client::legacy::connect::proxy::Tunnel;
use hyper_util::client::proxy::matcher::{Intercept, Matcher};
use tokio::net::TcpStream;
use tower_service::Service;

pub struct Proxies(Matcher);

/// One connection's way through a proxy.
pub struct Passage {
    proxy: Intercept,
    /// The host and the port.
    pub target: String,
}

impl Proxies {
    /// From `HTTPS_PROXY`, `HTTP_PROXY`, `ALL_PROXY` and `NO_PROXY`.
    pub fn of_user() -> Self {
        Self(Matcher::from_env())
    }

    pub fn could_carry(&self, name: &str) -> bool {
        [443, 80]
            .iter()
            .any(|port| self.passage_to(name, *port).is_some())
    }

    pub fn passage_to(&self, host: &str, port: u16) -> Option<Passage> {
        let (scheme, target) = (
            if port == 80 { "http" } else { "https" },
            format!("{host}:{port}"),
        );
        let proxy = self
            .0
            .intercept(&format!("{scheme}://{target}").parse().ok()?)?;
        Some(Passage { proxy, target })
    }
}

impl Passage {
    /// Asks the proxy with `CONNECT`.
    pub async fn open(&self) -> Option<TcpStream> {
        let mut tunnel = Tunnel::new(self.proxy.uri().clone(), HttpConnector::new());
        if let Some(sign_in) = self.proxy.basic_auth() {
            tunnel = tunnel.with_auth(sign_in.clone());
        }
        let stream = tunnel
            .call(format!("https://{}", self.target).parse().ok()?)
            .await
            .ok()?;
        Some(stream.into_inner())
    }
}
