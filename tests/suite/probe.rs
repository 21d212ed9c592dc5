//! `test` against every way in which a server misbehaves.

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::machine::{Machine, Run, assert_mode, local, remote, with};
use crate::servers::{SERVER_WORDS, Scripted};
#[cfg(target_os = "linux")]
use crate::servers::{eventually, signal};

/// Four seconds of closing, and room for a busy machine. It tells a hang, not a slow run.
const CLOSING: Duration = Duration::from_secs(4 + 4);

/// Probes one server, and asserts what must hold whatever it does.
fn probe(behaviours: &str, timeout: u64) -> (Value, Scripted, Machine) {
    let machine = Machine::new();
    let server = Scripted::new(&machine, "s", behaviours);
    machine.write_json("s.json", &server.descriptor);
    let started = Instant::now();
    let run = machine
        .run(&format!(
            "test --from s.json --consent --format json --timeout {timeout}"
        ))
        .never_says(SERVER_WORDS);
    assert!(started.elapsed() < Duration::from_secs(timeout) + CLOSING);
    let report = run.json()["servers"][0].clone();
    assert_eq!(run.code, Some(i32::from(report["passed"] != true)));
    assert_eq!(server.survivors(), [0; 0]);
    assert!(server.received("tools/call").is_empty() && machine.root_files().is_empty());
    (report, server, machine)
}

macro_rules! verdicts {
    ($($(#[$only:meta])? $test:ident: $behaviours:literal => $verdict:literal,)*) => {$(
        #[test]
        $(#[$only])?
        fn $test() {
            let (report, ..) = probe($behaviours, if $verdict.contains("timed-out") { 2 } else { 60 });
            let word = |value: &Value| value.as_str().unwrap_or_default().to_owned();
            let verdict = match (&report["passed"], &report["tools"][0]["state"]) {
                (Value::Bool(true), _) => format!("pass {}", word(&report["protocolVersion"])),
                (_, state) => format!("{} {} {}", word(&report["stage"]), word(&report["reason"]), word(state)),
            };
            assert_eq!((verdict.trim(), &report["closed"]), ($verdict, &json!(true)), "{report}");
        }
    )*};
}

verdicts! {
    modern_only: "modern-only" => "pass 2026-07-28",
    modern_and_slow_to_start: "modern-only slow=1500" => "pass 2026-07-28",
    both_eras_and_slow_to_start: "slow=2500" => "pass 2025-06-18",
    handshake_only: "handshake-only" => "pass 2025-06-18",
    oldest_version: "handshake-only version=2024-11-05" => "pass 2024-11-05",
    unknown_handshake_version: "handshake-only version=1999-01-01" => "connect protocol",
    unknown_modern_version: "version=2099-01-01" => "connect protocol",
    empty_discover: "empty-discover" => "pass 2025-06-18",
    silent_on_discover: "silent-on-discover" => "pass 2025-06-18",
    dies_on_discover: "die-on-discover" => "pass 2025-06-18",
    dies_on_the_initialize_after_discover: "die-after-discover" => "pass 2025-06-18",
    exits: "exit" => "connect exited",
    silent: "silent" => "connect timed-out",
    slower_than_the_deadline: "slow=2500" => "connect timed-out",
    silent_on_list: "modern-only silent-on-list" => "discovery timed-out",
    noisy_on_stdout: "modern-only noisy-stdout" => "pass 2026-07-28",
    noisy_and_never_answering: "noisy-stdout silent" => "connect timed-out",
    noisy_on_stderr: "modern-only noisy-stderr" => "pass 2026-07-28",
    endless_line: "endless-line" => "connect protocol",
    pings: "handshake-only ping" => "pass 2025-06-18",
    answers_a_notification: "handshake-only answer-notifications" => "pass 2025-06-18",
    second_page: "modern-only paged" => "pass 2026-07-28",
    pages_forever: "page-forever" => "discovery protocol",
    repeats_a_cursor: "repeat-cursor" => "discovery protocol",
    too_many_tools: "many-tools" => "discovery protocol",
    refuses_to_list: "refuse-list" => "discovery protocol",
    garbles_the_list: "garble-list" => "discovery protocol",
    lists_a_tool_twice: "twice" => "discovery tools-not-ready unusable",
    bad_schema: "bad-schema" => "discovery tools-not-ready invalid-schema",
    ignores_end_of_input: "modern-only ignore-eof" => "pass 2026-07-28",
    ignores_sigterm: "modern-only ignore-eof ignore-term" => "pass 2026-07-28",
    #[cfg(target_os = "linux")]
    leaves_children_and_setsid_grandchildren: "modern-only children" => "pass 2026-07-28",
    #[cfg(target_os = "linux")]
    hangs_with_children: "silent children ignore-eof ignore-term" => "connect timed-out",
    #[cfg(target_os = "linux")]
    exits_while_children_hold_its_pipes: "children exit" => "connect exited",
    http_modern: "http modern-only" => "pass 2026-07-28",
    http_handshake: "http handshake-only" => "pass 2025-06-18",
    http_silent_on_discover: "http silent-on-discover" => "pass 2025-06-18",
    http_holds_the_stream_open: "http handshake-only stream hold-stream paged" => "pass 2025-06-18",
    http_resumes_a_stream: "http handshake-only stream resume" => "pass 2025-06-18",
    http_forgets_the_session: "http handshake-only forget-session" => "pass 2025-06-18",
    http_silent: "http silent" => "connect timed-out",
    http_silent_stream: "http stream silent-on-list" => "discovery timed-out",
    http_endless_body: "http endless-line" => "connect protocol",
    http_endless_event: "http stream endless-line" => "connect protocol",
    http_html: "http html" => "connect protocol",
    http_401: "http status=401" => "authentication needs-auth",
    http_403: "http status=403" => "authentication needs-auth",
    http_500: "http status=500" => "connect protocol",
    http_307_within_the_origin: "http modern-only redirect=307,/moved" => "pass 2026-07-28",
    http_302: "http redirect=302,/moved" => "connect protocol",
    http_redirect_loop: "http redirect=308,/mcp" => "connect protocol",
    http_invalid_header_annotation: "http modern-only bad-header" => "discovery tools-not-ready unusable",
}

#[test]
fn stray_lines_are_counted() {
    let (report, _server, machine) = probe("banner", 60);
    assert_eq!(report["strayLines"], 2);
    machine
        .ok("test --from s.json --consent")
        .says("2 stray lines")
        .says("not a live connection")
        .never_says(SERVER_WORDS);
}

#[test]
fn a_session_is_ended_and_the_client_claims_no_capability() {
    let (_, server, _machine) = probe("http handshake-only", 60);
    assert_eq!(
        server.received("initialize")[0]["message"]["params"]["capabilities"],
        json!({})
    );
    let last = server.entries("verb").pop().unwrap();
    assert_eq!(
        (&last["verb"], &last["headers"]["mcp-session-id"]),
        (&json!("DELETE"), &json!("1"))
    );
}

#[test]
fn a_redirect_to_another_origin_is_not_followed() {
    let machine = Machine::new();
    let target = Scripted::new(&machine, "target", "http");
    let (report, ..) = probe(&format!("http redirect=307,{}", target.url()), 60);
    assert_eq!(
        (&report["reason"], target.entries("verb").len()),
        (&json!("protocol"), 0)
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_closing_that_cannot_be_confirmed_fails_and_nothing_more_starts() {
    let machine = Machine::new();
    let server = Scripted::new(&machine, "s", "kill-keeper die-on-discover");
    machine.approve(&server.descriptor);
    let report = &machine.run("test --format json").fails().json()["servers"][0];
    assert_eq!(
        json!([report["stage"], report["reason"], report["closed"]]),
        json!(["shutdown", "unconfirmed", false])
    );
    assert_eq!(server.entries("pid").len(), 1);
}

#[test]
fn each_server_keeps_its_own_result() {
    let machine = Machine::new();
    let servers = [("a", ""), ("hung", "silent"), ("b", "http")]
        .map(|(id, behaviours)| Scripted::new(&machine, id, behaviours));
    servers
        .iter()
        .for_each(|server| machine.approve(&server.descriptor));
    machine.approve(&with(
        Scripted::new(&machine, "lacking", "").descriptor.clone(),
        json!({ "Tools": ["read", "absent"] }),
    ));
    machine.approve(&with(
        local("missing"),
        json!({ "Command": "no-such-program" }),
    ));
    machine.approve(&with(
        local("homeless"),
        json!({ "Command": "sh", "Args": [], "WorkingDirectory": "/no/such/folder" }),
    ));
    machine.approve(&remote("down", "http://127.0.0.1:1/mcp"));
    let before = machine.root_files();
    let report = machine.run("test --timeout 4 --format json").fails().json();
    let reasons: Vec<_> = report["servers"]
        .as_array()
        .unwrap()
        .iter()
        .map(|server| &server["reason"])
        .collect();
    assert_eq!(
        json!(reasons),
        json!([
            null,
            "timed-out",
            null,
            "tools-not-ready",
            "not-found",
            "not-found",
            "unreachable"
        ])
    );
    assert_eq!(
        report["servers"][3]["tools"],
        json!([{ "name": "read", "state": "ready" }, { "name": "absent", "state": "missing" }])
    );
    assert_eq!(machine.root_files(), before);
}

#[test]
fn one_bad_choice_refuses_the_whole_selection() {
    let machine = Machine::new();
    machine.run("test").fails().says("no profile is on");
    let server = Scripted::new(&machine, "s", "");
    machine.approve(&server.descriptor);
    for (line, cause) in [
        ("test s nobody", "no profile `nobody`"),
        ("test s S", "named twice"),
        ("test s read", "is a tool"),
        ("test s azure", "`azure` is off"),
    ] {
        machine.run(line).fails().says(cause);
    }
    machine.ok("off");
    machine.run("test s").fails().says("master switch is off");
    assert!(server.entries("pid").is_empty());
}

#[test]
fn the_environment_is_built_and_not_inherited() {
    let machine = Machine::new();
    let server = Scripted::new(&machine, "s", "");
    machine.approve(&with(
        server.descriptor.clone(),
        json!({ "Environment": { "NOTES": "{home}/notes" } }),
    ));
    let passed = [
        ("HTTPS_PROXY", "http://127.0.0.1:9"),
        ("npm_config_registry", "https://mirror.test"),
        ("UV_INDEX_URL", "https://mirror.test"),
    ];
    Run::from(
        machine
            .command("test")
            .envs(passed)
            .envs([("CANARY", "1"), ("GH_TOKEN", "1")])
            .output()
            .unwrap(),
    )
    .passes();
    let started = &server.entries("pid")[0];
    let is_of_windows = |name: &str| {
        ["WINE", "System", "APPDATA", "LOCALAPPDATA", "USERPROFILE"]
            .iter()
            .any(|start| name.starts_with(start))
            || name == "TMP"
    };
    let mut names: Vec<_> = started["env"]
        .as_object()
        .unwrap()
        .keys()
        .filter(|name| !(name.starts_with("__") || (cfg!(windows) && is_of_windows(name))))
        .collect();
    names.sort();
    assert_eq!(
        names,
        [
            "HOME",
            "HTTPS_PROXY",
            "NOTES",
            "PATH",
            "TMPDIR",
            "UV_INDEX_URL",
            "npm_config_registry"
        ]
    );
    assert_eq!(
        [&started["env"]["NOTES"], &started["cwd"]]
            .map(|path| std::path::Path::new(path.as_str().unwrap())),
        [machine.path("home/notes"), machine.path("root/work")]
    );
}

#[test]
fn a_servers_log_is_saved_for_its_owner() {
    let machine = Machine::new();
    machine.approve(&Scripted::new(&machine, "s", "exit").descriptor);
    machine
        .run("test --server-log logs")
        .fails()
        .never_says(SERVER_WORDS);
    assert!(machine.read("logs/s.log").contains(SERVER_WORDS));
    assert_mode(machine.path("logs/s.log"), 0o600);
}

#[test]
#[cfg(target_os = "linux")]
fn after_a_signal_nothing_passes_and_nothing_is_left() {
    for (number, behaviours, moment) in [
        (libc::SIGINT, "silent", "message"),
        (libc::SIGTERM, "silent", "message"),
        (libc::SIGTERM, "", "eof"),
    ] {
        let machine = Machine::new();
        let stubborn = Scripted::new(
            &machine,
            "stubborn",
            &format!("{behaviours} children ignore-eof ignore-term"),
        );
        let quick = Scripted::new(&machine, "quick", "");
        [&stubborn, &quick]
            .iter()
            .for_each(|server| machine.approve(&server.descriptor));
        let child = machine.command("test --format json").spawn().unwrap();
        eventually(|| !stubborn.entries(moment).is_empty() && !quick.entries("eof").is_empty());
        let signalled = Instant::now();
        signal(child.id(), number);
        let report = Run::from(child.wait_with_output().unwrap())
            .fails()
            .never_says(SERVER_WORDS)
            .json();
        assert!(signalled.elapsed() < CLOSING);
        for server in report["servers"].as_array().unwrap() {
            assert_eq!(
                json!([server["reason"], server["closed"]]),
                json!(["cancelled", true])
            );
        }
        assert_eq!(
            (stubborn.entries("pid").len(), stubborn.survivors()),
            (3, vec![])
        );
    }
}

#[test]
#[cfg(target_os = "linux")]
fn even_when_mcpermit_is_killed_nothing_is_left() {
    let machine = Machine::new();
    let server = Scripted::new(&machine, "s", "silent children ignore-eof ignore-term");
    machine.approve(&server.descriptor);
    let mut child = machine.command("test").spawn().unwrap();
    eventually(|| server.survivors().len() == 3);
    child.kill().unwrap();
    child.wait().unwrap();
    eventually(|| server.survivors().is_empty());
}
