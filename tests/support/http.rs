//! Just enough of an HTTP server: one request to a connection, on loopback.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;

pub struct Request {
    pub method: String,
    pub target: String,
    /// By name in lower case.
    pub headers: BTreeMap<String, String>,
    pub body: Vec<u8>,
    pub stream: TcpStream,
}

impl Request {
    fn read(stream: TcpStream) -> Option<Self> {
        let mut reader = BufReader::new(stream.try_clone().ok()?);
        let lines: Vec<String> = (&mut reader)
            .lines()
            .map_while(Result::ok)
            .take_while(|line| !line.is_empty())
            .collect();
        let mut opening = lines.first()?.split(' ').map(str::to_owned);
        let pairs = lines[1..].iter().filter_map(|line| line.split_once(':'));
        let headers: BTreeMap<_, _> = pairs
            .map(|(name, value)| (name.to_lowercase(), value.trim().to_owned()))
            .collect();
        let mut body = vec![
            0;
            headers
                .get("content-length")
                .map_or(0, |length| length.parse().unwrap())
        ];
        reader.read_exact(&mut body).ok()?;
        Some(Self {
            method: opening.next()?,
            target: opening.next()?,
            headers,
            body,
            stream,
        })
    }

    /// Sends the head, and the start of a body that ends when the request is dropped.
    pub fn respond(&self, status: u16, headers: &[&str], body: &str) {
        let headers: String = headers
            .iter()
            .map(|header| format!("{header}\r\n"))
            .collect();
        self.write(&format!(
            "HTTP/1.1 {status} X\r\nConnection: close\r\n{headers}\r\n{body}"
        ));
    }

    /// Whether the client still listens.
    pub fn write(&self, text: &str) -> bool {
        (&self.stream).write_all(text.as_bytes()).is_ok()
    }
}

/// Serves in the background, and returns the origin.
pub fn serve(handle: impl Fn(Request) + Send + Sync + 'static) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let origin = format!("http://{}", listener.local_addr().unwrap());
    let handle = Arc::new(handle);
    std::thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let handle = handle.clone();
            std::thread::spawn(move || Request::read(stream).map(&*handle));
        }
    });
    origin
}
