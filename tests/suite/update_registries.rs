//! `update`: with which credential it asks about images and repositories, and what it makes of bad answers.

use std::sync::Barrier;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::http::Request;
use crate::machine::{Machine, Run, set_mode, token_body};
use crate::package_registry::{PackageRegistry, digest};
use crate::update::host_file;

fn basic(login: &str) -> Option<String> {
    Some(format!("Basic {}", BASE64_STANDARD.encode(login)))
}

fn logins(registry: &PackageRegistry) -> Vec<Option<String>> {
    registry
        .requests()
        .into_iter()
        .map(|(_, login)| login)
        .collect()
}

/// One launch of each kind, all from `registry`.
fn one_of_each(registry: &PackageRegistry) -> Machine {
    let machine = Machine::new();
    let image = format!("docker|run|-i|{}/a:1", registry.host());
    let repository = format!("npx|git+{}/a", registry.origin);
    machine.write_json(".mcp.json", &host_file(&[&image, &repository]));
    machine
}

#[test]
fn a_credential_does_not_follow_a_redirect_to_another_origin() {
    let elsewhere = PackageRegistry::new();
    let onward = elsewhere.origin.clone();
    let registry = PackageRegistry::with(move |request| {
        let status = if request.headers.contains_key("authorization") {
            302
        } else {
            401
        };
        request.respond(
            status,
            &[&format!("Location: {onward}{}", request.target)],
            "",
        );
        true
    });
    let machine = Machine::new();
    machine.write(
        "home/.netrc",
        "machine example.com login a password b\nmachine 127.0.0.1\n login me\n password word\n",
    );
    machine.write_json(
        ".mcp.json",
        &host_file(&[&format!("npx|git+{}/a", registry.origin)]),
    );
    registry.run(&machine, "update").passes();
    assert_eq!(
        (logins(&registry), logins(&elsewhere)),
        (vec![None, basic("me:word")], vec![None])
    );
}

/// Wants a token from the service at `realm`, and gives no digest in its headers.
fn demand_token(request: &Request, realm: &str) -> bool {
    if request
        .target
        .starts_with("/token?service=s&scope=repository%3Aa%3Apull")
    {
        request.respond(200, &[], r#"{"token": "pull"}"#);
    } else if request
        .headers
        .get("authorization")
        .is_some_and(|login| login == "Bearer pull")
    {
        request.respond(
            200,
            &[],
            if request.method == "GET" {
                r#"{"schemaVersion":2}"#
            } else {
                ""
            },
        );
    } else {
        request.respond(
            401,
            &[&format!(
                "WWW-Authenticate: Bearer realm=\"{realm}/token\",service=\"s\""
            )],
            "",
        );
    }
    true
}

#[test]
#[cfg(unix)]
fn dockers_login_goes_only_to_the_registrys_own_token_service() {
    let stranger = PackageRegistry::with(|request| demand_token(request, ""));
    let realm = stranger.origin.replace("127.0.0.1", "localhost");
    // As at GitLab, its token service is on another port of the same host.
    let service = PackageRegistry::with(|request| demand_token(request, ""));
    let own_realm = service.origin.clone();
    let own = PackageRegistry::with(move |request| demand_token(request, &own_realm));
    let pointing_away = PackageRegistry::with(move |request| demand_token(request, &realm));
    let machine = Machine::new();
    machine.write_json(
        "home/.docker/config.json",
        &json!({
            "auths": { pointing_away.host(): { "auth": BASE64_STANDARD.encode("me:other") } },
            "credHelpers": { own.host(): "ours" },
        }),
    );
    let helper = machine.write(
        "bin/docker-credential-ours",
        "#!/bin/sh\nread host\necho '{\"Username\": \"me\", \"Secret\": \"'$host'\"}'\n",
    );
    set_mode(helper, 0o755);
    let images =
        [&own, &pointing_away].map(|registry| format!("docker|run|-i|{}/a", registry.host()));
    machine.write_json(".mcp.json", &host_file(&[&images[0], &images[1]]));
    Run::from(
        machine
            .command("update")
            .env("PATH", machine.path("bin"))
            .output()
            .unwrap(),
    )
    .passes();

    let hash: String = Sha256::digest(r#"{"schemaVersion":2}"#)
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect();
    assert_eq!(
        machine
            .read(".mcp.json")
            .matches(&format!("/a@sha256:{hash}"))
            .count(),
        2
    );
    assert_eq!(logins(&service), [basic(&format!("me:{}", own.host()))]);
    assert_eq!(logins(&stranger), [None]);
}

#[test]
fn each_form_of_dockers_login_signs_in() {
    let encoded = json!({ "auth": BASE64_STANDARD.encode("me:word") });
    let cases = [
        (
            "HOST",
            json!({ "identitytoken": "refresh", "auth": BASE64_STANDARD.encode("0000:") }),
            false,
        ),
        ("https://HOST/v2/", encoded.clone(), false),
        (
            "HOST/a",
            json!({ "username": "me", "password": "word" }),
            false,
        ),
        ("HOST", encoded, true),
    ];
    for (key, login, is_in_variable) in cases {
        let registry = PackageRegistry::with(|request| {
            let has_refresh = request.method == "POST"
                && String::from_utf8_lossy(&request.body).contains("grant_type=refresh_token")
                && String::from_utf8_lossy(&request.body).contains("&refresh_token=refresh");
            match request.target.starts_with("/token") {
                true if has_refresh
                    || request.headers.get("authorization").cloned() == basic("me:word") =>
                {
                    request.respond(200, &[], r#"{"access_token": "pull"}"#)
                }
                true => request.respond(401, &[], ""),
                false => return demand_token(request, ""),
            }
            true
        });
        let machine = Machine::new();
        let wrong = json!({ "auth": BASE64_STANDARD.encode("me:wrong") });
        let settings = json!({ "auths": { key.replace("HOST", registry.host()): login, format!("{}/ab", registry.host()): wrong } });
        machine.write_json(
            ".mcp.json",
            &host_file(&[&format!("docker|run|-i|{}/a", registry.host())]),
        );
        registry.run(&machine, "update").fails().says("HTTP 401");
        let mut command = registry.command(&machine, "update");
        if is_in_variable {
            command.env("DOCKER_AUTH_CONFIG", settings.to_string());
        } else {
            machine.write_json("home/.docker/config.json", &settings);
        }
        Run::from(command.output().unwrap()).passes();
    }
}

#[test]
fn a_login_in_the_checked_file_is_neither_sent_nor_shown() {
    let (machine, registry) = (Machine::new(), PackageRegistry::new());
    let repository = format!("git+http://me:{}@{}/a", token_body(), registry.host());
    let image = format!("docker|run|-i|me:{}@{}/a", token_body(), registry.host());
    machine.write_json(
        ".mcp.json",
        &host_file(&[
            &format!("npx|{repository}"),
            &format!("npx|{repository}#gone"),
            &image,
        ]),
    );
    for line in ["update --dry-run", "update --format json", "check"] {
        registry
            .run(&machine, line)
            .fails()
            .never_says(&token_body());
    }
    assert!(logins(&registry).iter().all(Option::is_none));

    machine.write_json(
        ".mcp.json",
        &host_file(&["docker|run|-i|me:marmalade@images.example.com/a"]),
    );
    machine.run("check").fails().never_says("marmalade");
}

#[test]
fn slow_failing_malformed_and_oversized_answers_change_nothing_and_name_their_cause() {
    let endless = |request: &Request| {
        request.respond(200, &[], "");
        while request.write(&" ".repeat(1 << 20)) {}
    };
    type Behaviour = fn(&Request);
    let cases: [(Behaviour, &str, &str); 6] = [
        (
            |_| std::thread::sleep(Duration::from_secs(3)),
            "--timeout 0.2",
            "did not answer within the timeout",
        ),
        (|_| {}, "", "could not be reached"),
        (
            |request| request.respond(503, &[], "SERVER-WORDS"),
            "",
            "answered HTTP 503",
        ),
        (
            |request| request.respond(404, &[], "SERVER-WORDS"),
            "",
            "does not have it",
        ),
        (
            |request| request.respond(200, &["Content-Type: text/html"], "<p>SERVER-WORDS"),
            "",
            "not what its protocol describes",
        ),
        (endless, "--timeout 60", "passes the limit of"),
    ];
    for (behave, options, cause) in cases {
        let registry = PackageRegistry::with(move |request| {
            behave(request);
            true
        });
        let machine = one_of_each(&registry);
        let before = machine.read(".mcp.json");
        let run = registry
            .run(&machine, &format!("update --retries 0 {options}"))
            .fails()
            .never_says("SERVER-WORDS");
        assert_eq!(run.stderr.matches(cause).count(), 2, "{}", run.stderr);
        assert_eq!(machine.read(".mcp.json"), before);
    }
}

#[test]
fn a_temporary_failure_is_retried() {
    let count = AtomicUsize::new(0);
    let registry = PackageRegistry::with(move |request| {
        let fails = count.fetch_add(1, Ordering::Relaxed) < 4;
        if fails {
            request.respond(429, &[], "");
        }
        fails
    });
    let machine = one_of_each(&registry);
    registry
        .run(&machine, "update --retries 4")
        .passes()
        .says(&digest());
    assert_eq!(registry.requests().len(), 6);
}

#[test]
fn a_registry_that_says_when_to_come_back_is_not_asked_sooner() {
    let first = std::sync::OnceLock::new();
    let registry = PackageRegistry::with(move |request| {
        let is_early =
            first.get_or_init(std::time::Instant::now).elapsed() < Duration::from_secs(1);
        if is_early {
            request.respond(429, &["Retry-After: 1"], "");
        }
        is_early
    });
    registry.run(&one_of_each(&registry), "update").passes();

    let closed = PackageRegistry::with(|request| {
        request.respond(503, &["Retry-After: Fri, 01 Jan 2100 00:00:00 GMT"], "");
        true
    });
    closed
        .run(&one_of_each(&closed), "update --retries 5")
        .fails()
        .says("HTTP 503");
    assert_eq!(closed.requests().len(), 2);
}

#[test]
fn look_ups_run_at_once() {
    // No request is answered until twenty-five are waiting.
    let together = Barrier::new(25);
    let registry = PackageRegistry::with(move |_| {
        together.wait();
        false
    });
    let machine = Machine::new();
    let lines: Vec<String> = (0..25)
        .map(|number| format!("npx|git+{}/a{number}", registry.origin))
        .collect();
    machine.write_json(
        ".mcp.json",
        &host_file(&lines.iter().map(String::as_str).collect::<Vec<_>>()),
    );
    registry.run(&machine, "update --retries 0").passes();
    assert_eq!(machine.read(".mcp.json").matches("#1111").count(), 25);
}
