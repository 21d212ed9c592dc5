//! `update`: which registry it asks, with which credential, and what it makes of bad answers.

use std::sync::Barrier;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::http::Request;
use crate::package_registry::{PackageRegistry, digest, packument};
use crate::sandbox::{CONFIG_HOME, Run, Sandbox, set_mode, token_body};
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
fn one_of_each(registry: &PackageRegistry) -> Sandbox {
    let sandbox = Sandbox::new();
    let image = format!("docker|run|-i|{}/a:1", registry.host());
    let repository = format!("npx|git+{}/a", registry.origin);
    sandbox.write_json(
        ".mcp.json",
        &host_file(&["npx|a", "uvx|a", &image, &repository]),
    );
    sandbox
}

#[test]
fn the_users_npmrc_is_obeyed_and_the_projects_is_not() {
    let [general, scoped, projects] = [(); 3].map(|()| PackageRegistry::new());
    let sandbox = Sandbox::new();
    sandbox.write("home/.npmrc", format!(
        "\u{feff}; Ours.\r\nregistry = \"{}/npm/\"\r\n@corp:registry={}/npm/corp # inside\r\n//{}/npm/:_authToken=${{CORP_TOKEN}}\r\n//{}/other/:_authToken=other\r\n",
        general.origin, scoped.origin, scoped.host(), general.host()
    ));
    sandbox.write(
        ".npmrc",
        format!(
            "registry={0}/npm\n@corp:registry={0}/npm\n",
            projects.origin
        ),
    );
    let own = format!("npx|--registry|{}/npm|b", projects.origin);
    sandbox.write_json(".mcp.json", &host_file(&["npx|a", "npx|@corp/a", &own]));
    let run = Run::from(
        sandbox
            .command("update")
            .env("CORP_TOKEN", token_body())
            .output()
            .unwrap(),
    );
    run.passes()
        .says("`s2` installs from a registry of its own")
        .never_says(&token_body());
    assert_eq!(
        general.requests(),
        [("/npm/a".into(), None), ("/npm/b".into(), None)]
    );
    assert_eq!(
        scoped.requests(),
        [(
            "/npm/corp/@corp%2fa".into(),
            Some(format!("Bearer {}", token_body()))
        )]
    );
    assert_eq!(projects.requests(), []);
}

#[test]
fn the_first_of_the_users_python_indexes_that_has_a_package_is_the_only_one_for_it() {
    let private = PackageRegistry::with(|request| {
        let status = match request.target.as_str() {
            "/simple/public/" => 404,
            "/simple/locked/" => 401,
            _ => return false,
        };
        request.respond(status, &[], "");
        true
    });
    let (default, projects) = (PackageRegistry::new(), PackageRegistry::new());
    let sandbox = Sandbox::new();
    let index = |registry: &PackageRegistry, more: &str| {
        format!("[[index]]\nurl = '{}/simple'\n{more}\n", registry.origin)
    };
    sandbox.write(
        &format!("{CONFIG_HOME}/uv/uv.toml"),
        index(&default, "default = true") + &index(&private, "name = 'our-own'"),
    );
    sandbox.write("uv.toml", index(&projects, ""));
    sandbox.write_json(
        ".mcp.json",
        &host_file(&["uvx|public", "uvx|private", "uvx|locked"]),
    );
    let mut command = sandbox.command("update");
    command
        .env("UV_INDEX_OUR_OWN_USERNAME", "me")
        .env("UV_INDEX_OUR_OWN_PASSWORD", "word");
    Run::from(command.output().unwrap())
        .fails()
        .says("`locked` of `s2` was left as it is")
        .says("HTTP 401");
    assert_eq!(logins(&private), [(); 3].map(|()| basic("me:word")));
    assert_eq!(default.requests(), [("/simple/public/".into(), None)]);
    assert_eq!(projects.requests(), []);

    sandbox.write(&format!("{CONFIG_HOME}/uv/uv.toml"), "[[index");
    sandbox
        .run("update")
        .fails()
        .says("uv.toml cannot be read, so the registry is not known");
}

#[test]
fn pips_index_is_asked_where_uv_names_none_and_html_without_times_needs_no_minimum_age() {
    let registry = PackageRegistry::with(|request| {
        let page = "<A href=x>a-1.0-py3-none-any.whl</A><a href=w>a-1.0+cpu.zip</a><br/><A href=y>b.txt</A><a href=z data-yanked>a-2.0.tar.gz</a>";
        request.respond(200, &["Content-Type: text/html"], page);
        true
    });
    let sandbox = Sandbox::new();
    sandbox.write(
        &format!(
            "{CONFIG_HOME}/pip/pip.{}",
            if cfg!(windows) { "ini" } else { "conf" }
        ),
        format!(
            "[install]\n index-url =\n  # Ours.\n  {}/simple\n[global]\nindex-url = x\n",
            registry.origin
        ),
    );
    sandbox.write(
        "home/.netrc",
        "machine example.com login a password b\nmachine 127.0.0.1\n login me\n password word\n",
    );
    sandbox.write_json(".mcp.json", &host_file(&["pipx|run|a"]));
    sandbox
        .run("update")
        .fails()
        .says("--min-age 0 takes any age");
    sandbox.ok("update --min-age 0").says("to `1.0`");
    assert_eq!(logins(&registry), [basic("me:word"), basic("me:word")]);
}

#[test]
fn a_credential_does_not_follow_a_redirect_to_another_origin() {
    let elsewhere = PackageRegistry::new();
    let onward = elsewhere.origin.clone();
    let registry = PackageRegistry::with(move |request| {
        request.respond(302, &[&format!("Location: {onward}{}", request.target)], "");
        true
    });
    let sandbox = Sandbox::new();
    sandbox.write_json(".mcp.json", &host_file(&["uvx|a"]));
    let mut command = sandbox.command("update");
    command.env(
        "UV_INDEX_URL",
        format!("http://me:w%40rd@{}/simple", registry.host()),
    );
    Run::from(command.output().unwrap()).passes();
    assert_eq!(
        (logins(&registry), logins(&elsewhere)),
        (vec![basic("me:w@rd")], vec![None])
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
    let realm = stranger.origin.clone();
    let own = PackageRegistry::with(|request| demand_token(request, ""));
    let pointing_away = PackageRegistry::with(move |request| demand_token(request, &realm));
    let sandbox = Sandbox::new();
    sandbox.write_json(
        "home/.docker/config.json",
        &json!({
            "auths": { pointing_away.host(): { "auth": BASE64_STANDARD.encode("me:other") } },
            "credHelpers": { own.host(): "ours" },
        }),
    );
    let helper = sandbox.write(
        "bin/docker-credential-ours",
        "#!/bin/sh\nread host\necho '{\"Username\": \"me\", \"Secret\": \"'$host'\"}'\n",
    );
    set_mode(helper, 0o755);
    let images =
        [&own, &pointing_away].map(|registry| format!("docker|run|-i|{}/a", registry.host()));
    sandbox.write_json(".mcp.json", &host_file(&[&images[0], &images[1]]));
    Run::from(
        sandbox
            .command("update")
            .env("PATH", sandbox.path("bin"))
            .output()
            .unwrap(),
    )
    .passes();

    let hash: String = Sha256::digest(r#"{"schemaVersion":2}"#)
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect();
    assert_eq!(
        sandbox
            .read(".mcp.json")
            .matches(&format!("/a@sha256:{hash}"))
            .count(),
        2
    );
    assert_eq!(logins(&own)[0], basic(&format!("me:{}", own.host())));
    assert_eq!(logins(&stranger), [None]);
}

#[test]
fn a_login_in_the_checked_file_is_neither_sent_nor_shown() {
    let (sandbox, registry) = (Sandbox::new(), PackageRegistry::new());
    let repository = format!("git+http://me:{}@{}/a", token_body(), registry.host());
    let image = format!("docker|run|-i|me:{}@{}/a", token_body(), registry.host());
    sandbox.write_json(
        ".mcp.json",
        &host_file(&[
            &format!("npx|{repository}"),
            &format!("npx|{repository}#gone"),
            &image,
        ]),
    );
    for line in ["update --dry-run", "update --format json", "check"] {
        registry
            .run(&sandbox, line)
            .fails()
            .never_says(&token_body());
    }
    assert!(logins(&registry).iter().all(Option::is_none));

    sandbox.write_json(
        ".mcp.json",
        &host_file(&["docker|run|-i|me:marmalade@images.example.com/a"]),
    );
    sandbox.run("check").fails().never_says("marmalade");
}

#[test]
#[cfg_attr(
    windows,
    ignore = "Wine takes longer than the timeout to pass on 128 MiB"
)]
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
        let sandbox = one_of_each(&registry);
        let before = sandbox.read(".mcp.json");
        let run = registry
            .run(&sandbox, &format!("update --retries 0 {options}"))
            .fails()
            .never_says("SERVER-WORDS");
        assert_eq!(run.stderr.matches(cause).count(), 4, "{}", run.stderr);
        assert_eq!(sandbox.read(".mcp.json"), before);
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
    let sandbox = one_of_each(&registry);
    registry
        .run(&sandbox, "update --retries 4")
        .passes()
        .says(&digest());
    assert_eq!(registry.requests().len(), 8);
}

#[test]
fn a_version_from_a_registry_cannot_carry_other_text_into_a_file() {
    let registry = PackageRegistry::with(|request| {
        let mut record = packument();
        for version in ["2.0.5\", \"--evil", "2.0.6 --evil", "2.0.7;evil"] {
            record["versions"][version] = json!({});
            record["time"][version] = "2020-01-01T00:00:00Z".into();
        }
        request.respond(200, &[], &record.to_string());
        true
    });
    let sandbox = Sandbox::new();
    sandbox.write_json(".mcp.json", &host_file(&["npx|a"]));
    registry.run(&sandbox, "update").passes();
    assert_eq!(
        sandbox.read(".mcp.json"),
        format!("{:#}\n", host_file(&["npx|a@2.0.0"]))
    );
}

#[test]
fn look_ups_run_at_once() {
    // No request is answered until twenty-five are waiting.
    let together = Barrier::new(25);
    let registry = PackageRegistry::with(move |_| {
        together.wait();
        false
    });
    let sandbox = Sandbox::new();
    let lines: Vec<String> = (0..50).map(|number| format!("npx|a{number}")).collect();
    sandbox.write_json(
        ".mcp.json",
        &host_file(&lines.iter().map(String::as_str).collect::<Vec<_>>()),
    );
    registry.run(&sandbox, "update --retries 0").passes();
    assert_eq!(sandbox.read(".mcp.json").matches("@2.0.0").count(), 50);
}
