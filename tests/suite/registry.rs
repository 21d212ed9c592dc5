//! `registry check` and `draft --registry`, against loopback registries.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::json;

use crate::draft::record;
use crate::http::{self, Request};
use crate::machine::{Machine, Run};

const CORS: [&str; 3] = [
    "Access-Control-Allow-Origin: *",
    "Access-Control-Allow-Methods: GET, OPTIONS",
    "Access-Control-Allow-Headers: Authorization, Content-Type",
];

#[derive(Clone, Copy, PartialEq)]
enum Flaw {
    None,
    NoCors,
    OnlyV0,
    NoLatest,
    RepeatsCursor,
    PagesForever,
    Html,
    Huge,
    Slow,
    FailsOnce,
}

fn answer(flaw: Flaw, request: &Request, number: usize) {
    let item = json!({ "server": record(json!({ "version": "1.0.0+b1", "remotes": [{ "type": "streamable-http", "url": "https://a.test/mcp" }] })) });
    let route = request.target.strip_prefix(if flaw == Flaw::OnlyV0 {
        "/v0/servers"
    } else {
        "/v0.1/servers"
    });
    let body = match (flaw, route) {
        (Flaw::Html, _) => return request.respond(200, &[], "<html>REGISTRY-WORDS"),
        (Flaw::Huge, _) => return request.respond(200, &[], &" ".repeat(17 << 20)),
        (Flaw::Slow, _) => return std::thread::sleep(std::time::Duration::from_secs(60)),
        (Flaw::FailsOnce, _) if number == 0 => return request.respond(503, &[], ""),
        (_, Some("/com.example%2Fnotes/versions/latest")) if flaw != Flaw::NoLatest => item,
        (_, Some("/com.example%2Fnotes/versions/1.0.0%2Bb1")) => item,
        (_, Some(query)) if !query.starts_with('/') => {
            let is_last = query.ends_with("cursor=a%2Fb%3D") && flaw != Flaw::RepeatsCursor;
            let cursor = if flaw == Flaw::PagesForever {
                json!(number.to_string())
            } else {
                json!((!is_last).then_some("a/b="))
            };
            json!({ "servers": [item], "metadata": { "nextCursor": cursor } })
        }
        _ => return request.respond(404, &[], "REGISTRY-WORDS"),
    };
    request.respond(
        200,
        if flaw == Flaw::NoCors { &[] } else { &CORS },
        &body.to_string(),
    );
}

/// Runs `line` with the registry's address for `URL`, and counts its requests.
fn run(flaw: Flaw, line: &str) -> (Run, usize) {
    let requests = Arc::new(AtomicUsize::new(0));
    let counter = requests.clone();
    let origin =
        http::serve(move |request| answer(flaw, &request, counter.fetch_add(1, Ordering::SeqCst)));
    let run = Machine::new()
        .run(&line.replace("URL", &origin))
        .never_says("REGISTRY-WORDS");
    (run, requests.load(Ordering::SeqCst))
}

#[test]
fn a_correct_registry_passes() {
    insta::assert_snapshot!(run(Flaw::None, "registry check URL/").0.passes().stdout);
    run(Flaw::FailsOnce, "registry check URL").0.passes();
    run(Flaw::FailsOnce, "registry check URL --retries 0")
        .0
        .fails()
        .says("503");
}

#[test]
fn each_flaw_is_named() {
    for (flaw, cause) in [
        (Flaw::NoCors, "Access-Control-Allow-Origin"),
        (Flaw::OnlyV0, "only /v0"),
        (Flaw::NoLatest, "versions/latest: it answered HTTP 404"),
        (Flaw::RepeatsCursor, "repeats a cursor"),
        (Flaw::PagesForever, "1000 pages"),
        (Flaw::Html, "HTML"),
        (Flaw::Huge, "16 MiB"),
    ] {
        let output = run(flaw, "registry check URL").0.fails().says(cause).stdout;
        assert_eq!(output.matches("FAIL").count(), 1, "{output}");
    }
    let (slow, requests) = run(Flaw::Slow, "registry check URL --timeout 0.5 --retries 2");
    slow.fails().says("timeout");
    assert_eq!(requests, 3);
}

#[test]
fn a_base_url_that_cannot_work_is_refused_before_any_request() {
    let (suffixed, requests) = run(Flaw::None, "registry check URL/v0.1/servers");
    suffixed.fails().says("suffix");
    assert_eq!(requests, 0);
}

#[test]
fn a_record_is_drafted_by_name_and_version() {
    for name in ["com.example/notes", "com.example/notes@1.0.0+b1"] {
        assert_eq!(
            run(
                Flaw::None,
                &format!("draft --registry URL {name} --tools a")
            )
            .0
            .passes()
            .json()["Url"],
            "https://a.test/mcp"
        );
    }
    run(Flaw::None, "draft --registry URL com.example/other")
        .0
        .fails()
        .says("has no `com.example/other`");
    run(Flaw::Html, "draft --registry URL com.example/notes")
        .0
        .fails()
        .says("HTML");
}
