//! The stdio transport.

use std::io::Write;

use serde_json::{Value, json};

use crate::{WORDS, hang, has, protocol, record};

fn send(message: Value) {
    let _ = std::io::stdout().write_all(&protocol::spoil(format!("{message}\n")));
}

fn flood(mut stream: impl Write, text: &str) {
    while stream.write_all(text.as_bytes()).is_ok() {}
}

pub fn serve() {
    if has("banner") {
        println!(
            "{WORDS} 0.3 is up\n{}",
            json!({ "level": "info", "message": WORDS })
        );
    }
    if has("noisy-stderr") {
        eprint!("{}", format!("{WORDS}\n").repeat(100_000));
    }
    if has("noisy-stdout") {
        std::thread::spawn(|| flood(std::io::stdout(), &format!("{WORDS}\n").repeat(100)));
    }
    if has("endless-line") {
        flood(std::io::stdout(), &WORDS.repeat(1000));
    }
    let mut held_for_ping = None;
    for line in std::io::stdin().lines().map_while(Result::ok) {
        let mut request: Value = serde_json::from_str(&line).unwrap();
        record(&json!({ "message": request }));
        if has("ping") && request["method"] == "tools/list" {
            held_for_ping = Some(request);
            send(json!({ "jsonrpc": "2.0", "id": "roots", "method": "roots/list" }));
            send(json!({ "jsonrpc": "2.0", "id": "ping", "method": "ping" }));
            continue;
        } else if request["id"] == "ping" && request["result"] == json!({}) {
            request = held_for_ping.take().unwrap();
        }
        let is_last = has("exit-after-call") && request["method"] == "tools/call";
        let is_slow = request["params"]["arguments"]["sleep"].is_number();
        let answer = move || protocol::answer(&request, &send).map(send);
        if is_slow {
            std::thread::spawn(answer);
        } else {
            answer();
        }
        if is_last {
            return;
        }
    }
    record(&json!({ "eof": true }));
    if has("ignore-eof") {
        hang();
    }
}
