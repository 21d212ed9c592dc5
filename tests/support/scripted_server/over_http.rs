//! The Streamable HTTP transport.

use std::io::{Read, Write};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering};

use serde_json::{Value, json};

use crate::http::{self, Request};
use crate::{WORDS, hang, has, protocol, record, value};

const JSON: &str = "Content-Type: application/json";
const STREAM: &str = "Content-Type: text/event-stream";

static SESSIONS: AtomicU32 = AtomicU32::new(0);
static TO_RESUME: Mutex<Value> = Mutex::new(Value::Null);

pub fn serve() {
    println!("{}/mcp", http::serve(handle));
    let _ = std::io::stdin().read_to_end(&mut Vec::new());
}

fn handle(request: Request) {
    let message: Value = serde_json::from_slice(&request.body).unwrap_or_default();
    record(
        &json!({ "verb": request.method, "target": request.target, "headers": request.headers, "message": message }),
    );
    let header = |name: &str| request.headers.get(name).map_or("", String::as_str);
    let refusal = |code: i64, text: &str| {
        json!({ "jsonrpc": "2.0", "id": null, "error": { "code": code, "message": text } })
            .to_string()
    };
    let is_modern = message["params"]["_meta"]
        .get("io.modelcontextprotocol/protocolVersion")
        .is_some();
    let session = SESSIONS.load(Ordering::SeqCst);
    let then = &message["params"]["arguments"]["then"];
    if value("down").is_some_and(|file| std::path::Path::new(&file).exists()) || then == "hang-up" {
        // The connection is closed without an answer.
    } else if let Some(status) = value("status") {
        request.respond(
            status.parse().unwrap(),
            &[JSON],
            &refusal(-32000, &format!("{WORDS} {}", header("authorization"))),
        );
    } else if let Some(redirect) = value("redirect").filter(|_| request.target == "/mcp") {
        let (status, location) = redirect.split_once(',').unwrap();
        request.respond(
            status.parse().unwrap(),
            &[&format!("Location: {location}")],
            WORDS,
        );
    } else if request.method == "GET" && has("ping") {
        let ping = json!({ "jsonrpc": "2.0", "id": "are-you-there", "method": "ping" });
        request.respond(200, &[STREAM], &format!("data: {ping}\n\n"));
        hang();
    } else if request.method == "GET" {
        request.respond(
            200,
            &[STREAM],
            &format!("data: {}\n\n", TO_RESUME.lock().unwrap()),
        );
    } else if request.method == "DELETE" {
        request.respond(405, &[], "");
    } else if has("echo-authorization") && message["method"] == "tools/call" {
        request.respond(200, &[JSON], &refusal(-32000, header("authorization")));
    } else if has("html") {
        request.respond(
            200,
            &["Content-Type: text/html"],
            &format!("<p>{WORDS}</p>"),
        );
    } else if has("endless-line") {
        request.respond(200, &[if has("stream") { STREAM } else { JSON }], "data: ");
        while request.write(&WORDS.repeat(1000)) {}
    } else if is_modern && has("forbid-discover") {
        request.respond(403, &[], WORDS);
    } else if is_modern && has("handshake-only") {
        request.respond(400, &[JSON], &refusal(-32000, WORDS));
    } else if is_modern
        && (message["method"] != header("mcp-method")
            || message["params"]["name"].as_str().unwrap_or("") != header("mcp-name"))
    {
        request.respond(400, &[JSON], &refusal(-32020, WORDS));
    } else if !is_modern
        && message["method"] != "initialize"
        && (header("mcp-session-id") != session.to_string()
            || header("mcp-protocol-version").is_empty())
    {
        request.respond(
            value("stale").map_or(400, |status| status.parse().unwrap()),
            &[],
            WORDS,
        );
    } else if then == "not-found" {
        record(&json!({ "ran": message["params"]["arguments"] }));
        let error = json!({ "jsonrpc": "2.0", "id": message["id"], "error": { "code": -32602, "message": WORDS } });
        request.respond(404, &[JSON], &error.to_string());
    } else if then == "stall" {
        request.respond(200, &[JSON], &" ".repeat(100_000));
        record(&json!({ "ran": "stall" }));
        hang();
    } else if then == "bad-request" {
        record(&json!({ "ran": message["params"]["arguments"] }));
        request.respond(400, &[], WORDS);
    } else if has("forget-session") && session == 1 && message["method"] == "tools/list" {
        request.respond(404, &[], WORDS);
    } else {
        if message["method"] == "tools/call" {
            record(&json!({ "ran": message["params"]["arguments"] }));
            SESSIONS.fetch_add(u32::from(then == "restart"), Ordering::SeqCst);
        }
        reply(&request, &message);
    }
}

fn reply(request: &Request, message: &Value) {
    let opened = (message["method"] == "initialize").then(|| {
        format!(
            "Mcp-Session-Id: {}",
            SESSIONS.fetch_add(1, Ordering::SeqCst) + 1
        )
    });
    let headers = |media_type| {
        [media_type]
            .into_iter()
            .chain(opened.as_deref())
            .collect::<Vec<_>>()
    };
    if message.get("id").is_none() {
        protocol::answer(message, &drop);
        return request.respond(202, &[], "");
    }
    if !has("stream") && message["method"] != "tools/call" {
        return request.respond(
            200,
            &headers(JSON),
            &protocol::answer(message, &drop)
                .unwrap_or_else(|| hang())
                .to_string(),
        );
    }
    request.respond(200, &headers(STREAM), "id: 1\nretry: 100\ndata:\n\n");
    if message["params"]["arguments"]["sleep"].is_number() {
        let (mut stream, id) = (request.stream.try_clone().unwrap(), message["id"].clone());
        std::thread::spawn(move || {
            record(&json!({ "hung-up": id, "read": stream.read(&mut [0]).ok() }))
        });
    }
    // Laid out on several lines, which a gateway has to join.
    let event = |message: Value| {
        let data = format!("{message:#}").replace('\n', "\ndata: ");
        _ = (&request.stream).write_all(&protocol::spoil(format!(
            "event: message\ndata: {data}\n\n"
        )))
    };
    let answer = protocol::answer(message, &event).unwrap_or_else(|| hang());
    if has("resume") && message["method"] == "tools/list" {
        *TO_RESUME.lock().unwrap() = answer;
    } else {
        event(answer);
    }
    if has("hold-stream") {
        hang();
    }
}
