//! `ToolRules`, in `check` and through the gateway.

use serde_json::{Value, json};

use crate::gateway_host::{Era, Host, text};
use crate::machine::{Machine, local, remote, with};
use crate::servers::Scripted;

/// A gateway whose `read` has one rule, for the argument `a`.
pub struct Ruled {
    host: Host,
    server: Scripted,
    passed: usize,
}

impl Ruled {
    pub fn new(machine: &Machine, rule: Value) -> Self {
        machine.write("out/file", "");
        machine.write("home/file", "");
        let server = Scripted::new(machine, "s", "");
        machine.approve(&with(
            server.descriptor.clone(),
            json!({ "ToolRules": { "read": { "a": rule } } }),
        ));
        let host = Host::connect(machine, "s --workspace out", Era::Handshake);
        Self {
            host,
            server,
            passed: 0,
        }
    }

    /// `arguments` is JSON text. An empty `objection` means that the call goes through.
    #[track_caller]
    pub fn expect_of_text(&mut self, arguments: &str, objection: &str) {
        self.host.write(&format!(r#"{{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{{"name":"read","arguments":{arguments}}}}}"#));
        let answer = self.host.next();
        assert_eq!(
            answer["result"]["isError"] == true,
            !objection.is_empty(),
            "{arguments}: {answer}"
        );
        if objection.is_empty() {
            self.passed += 1;
        } else {
            assert!(
                text(&answer).contains("the argument `a`") && text(&answer).contains(objection),
                "{arguments}: {answer}"
            );
        }
        assert_eq!(self.server.received("tools/call").len(), self.passed);
    }

    #[track_caller]
    pub fn expect(&mut self, value: impl serde::Serialize, objection: &str) {
        self.expect_of_text(&json!({ "a": value }).to_string(), objection);
    }
}

const NOT_ALLOWED: &str = "is not among";

#[test]
fn a_path_is_judged_by_where_it_leads() {
    let machine = Machine::new();
    let mut ruled = Ruled::new(
        &machine,
        json!({ "Paths": ["{workspace}/**", "{home}/*.md", "!**/.env", "!{workspace}/private", "!**/[id]"] }),
    );
    let in_other_case = if machine.path("OUT").exists() {
        "denied"
    } else {
        ""
    };
    for (path, objection) in [
        ("out", "above a denied place"),
        ("out/file", ""),
        ("out/new/deeper/file", ""),
        ("out/new/../file", ""),
        ("home/a.md", ""),
        ("home/below/a.md", NOT_ALLOWED),
        ("outsider/file", NOT_ALLOWED),
        ("out/../s.json", NOT_ALLOWED),
        ("out/new/../../s.json", NOT_ALLOWED),
        ("out/.env", "denied"),
        ("out/a/.env/b", "denied"),
        ("out/private/key", "denied"),
        ("out/app/[id]/page", "denied"),
        ("out/app/i/page", ""),
        ("out/.ENV", in_other_case),
        ("out/.env ", "different ways"),
        ("out/a\0", "different ways"),
    ] {
        ruled.expect(machine.path(path), objection);
    }
    for relative in ["file", "out/file", "~/a.md", ""] {
        ruled.expect(relative, "not an absolute path");
    }
    ruled.expect([machine.path("out/a"), machine.path("out/b")], "");
    ruled.expect([machine.path("out/a"), machine.path("b")], NOT_ALLOWED);
}

#[test]
#[cfg(windows)]
fn windows_has_further_names_for_a_file() {
    let machine = Machine::new();
    let mut ruled = Ruled::new(
        &machine,
        json!({ "Paths": ["{workspace}\\**", "!**/.env"] }),
    );
    let out = machine.path("out").display().to_string();
    ruled.expect(format!("{out}\\file").to_uppercase(), "");
    ruled.expect(format!("{out}\\..\\s.json"), NOT_ALLOWED);
    ruled.expect(&out[2..], "not an absolute path");
    for path in [
        format!("{out}\\.env."),
        format!("{out}\\.env::$DATA"),
        format!(r"\\?\{out}\file"),
    ] {
        ruled.expect(path, "different ways");
    }
}

#[test]
#[cfg(unix)]
fn no_link_leads_out() {
    let machine = Machine::new();
    machine.write("out/a/b/file", "");
    for (link, target) in [
        ("inside", "file"),
        ("up", ".."),
        ("dangling", "../new"),
        ("innocent", ".env"),
        ("deep", "a/b"),
        ("circle", "circle"),
        ("caf\u{e9}", "../s.json"),
    ] {
        std::os::unix::fs::symlink(target, machine.path("out").join(link)).unwrap();
    }
    let mut ruled = Ruled::new(
        &machine,
        json!({ "Paths": ["{workspace}/**", "{workspace}/up/**", "!**/.env"] }),
    );
    for (path, objection) in [
        ("out/inside", ""),
        ("out/up/out/file", ""),
        ("out/up/s.json", NOT_ALLOWED),
        ("out/up/../file", NOT_ALLOWED),
        ("out/dangling", NOT_ALLOWED),
        ("out/dangling/below", NOT_ALLOWED),
        ("out/innocent", "denied"),
        // The system stays inside, and a server that drops `..` as text does not.
        ("out/deep/../../s.json", NOT_ALLOWED),
        ("out/circle", "cannot be followed"),
        ("out/cafe\u{301}", " "),
    ] {
        ruled.expect(machine.path(path), objection);
    }
}

#[test]
fn a_command_starts_with_whole_words_and_has_nothing_for_a_shell() {
    let machine = Machine::new();
    let mut ruled = Ruled::new(
        &machine,
        json!({ "Commands": ["git status", "git log", "!git log -p"] }),
    );
    for (command, objection) in [
        ("git status", ""),
        (" git  log --oneline -5", ""),
        ("git", NOT_ALLOWED),
        ("git statusx", NOT_ALLOWED),
        ("A=b git status", NOT_ALLOWED),
        ("git log -p", "denied"),
    ] {
        ruled.expect(command, objection);
    }
    for tail in [
        "; id", " && id", " | id", " $(id)", " `id`", " > f", "\nid", " '-p'", " %PATH%", " *",
        "\u{a0}x",
    ] {
        ruled.expect(format!("git log{tail}"), "metacharacter");
    }
}

#[test]
fn a_ruled_argument_must_be_there_once_with_its_type() {
    let machine = Machine::new();
    let mut ruled = Ruled::new(
        &machine,
        json!({ "values": ["reports", 5, "drafts", "!drafts"] }),
    );
    for (arguments, objection) in [
        (r#"{"a":"reports","other":1}"#, ""),
        (r#"{"a":[5,"reports"]}"#, ""),
        (r#"{"a":5.0}"#, ""),
        (r#"{"a":"5"}"#, NOT_ALLOWED),
        (r#"{"a":"drafts"}"#, "denied"),
        ("{}", "missing"),
        ("null", "missing"),
        (r#"{"a":"x","\u0061":"reports"}"#, "more than once"),
        (r#"{"a":"reports","A":"x"}"#, "more than once"),
        (r#"{"a":null}"#, "wrong type"),
        (r#"{"a":[["reports"]]}"#, "wrong type"),
        (r#"{"a":[]}"#, "empty list"),
    ] {
        ruled.expect_of_text(arguments, objection);
    }
    text(&ruled.host.call("page.get", json!({})));
    machine
        .ok("show s")
        .says(r#"a of read, to the values ["reports",5"#);
    machine
        .run("emit --for codex --direct")
        .fails()
        .says("only the gateway");
    assert_eq!(
        machine.ok("emit").json()["sessionConfig"]["mcpServers"]["s"]["args"][0],
        "serve"
    );
    machine.ok("log").says("the argument `a` is missing");
}

#[test]
fn check_reports_a_rule_that_cannot_work() {
    let machine = Machine::new();
    let findings = |descriptor: Value, tool: &str, rule: Value| {
        machine.write_json(
            "d.json",
            &with(descriptor, json!({ "ToolRules": { tool: { "a": rule } } })),
        );
        machine.findings("d.json")
    };
    let paths = || json!({ "Paths": ["{workspace}/**"] });
    assert_eq!(findings(local("s"), "search", paths()), [""; 0]);
    assert_eq!(findings(local("s"), "serach", paths()), ["tool-rule"]);
    assert_eq!(
        findings(remote("s", "https://a.test"), "read", paths()),
        ["tool-rule"]
    );
    let image = json!({ "Command": "docker", "Args": ["run", "-i", format!("a@sha256:{}", "1".repeat(64))] });
    assert_eq!(
        findings(with(local("s"), image), "search", paths()),
        ["tool-rule"]
    );
    let pin = json!({ "PinnedTools": [{ "name": "search", "inputSchema": { "properties": { "b": {} } } }] });
    assert_eq!(
        findings(with(local("s"), pin), "search", paths()),
        ["tool-rule?"]
    );
    for rule in [
        json!({}),
        json!({ "Paths": [] }),
        json!({ "Paths": ["!**/.env"] }),
        json!({ "Paths": ["src/**"] }),
        json!({ "Paths": ["~/**"] }),
        json!({ "Paths": ["{workspace}/../**"] }),
        json!({ "Paths": ["{workspace}*"] }),
        json!({ "Paths": ["/a/{b"] }),
        json!({ "Commands": ["git *"] }),
        json!({ "Values": [{}] }),
        json!({ "Values": ["a"], "Commands": ["a"] }),
    ] {
        assert_eq!(
            findings(local("s"), "search", rule.clone()),
            ["tool-rule"],
            "{rule}"
        );
    }
    assert_eq!(
        findings(local("s"), "search", json!({ "Path": ["/a"] })),
        ["schema"]
    );
    machine.run("check d.json").says("did you mean `Paths`?");
    let body = crate::machine::token_body();
    for rules in [
        json!({ "api_key": { "Values": [body] } }),
        json!({ "a": { "Commands": [format!("mysql -uroot -p{body}")] } }),
        json!({ "a": { "Commands": [format!("redis-cli -a {body}")] } }),
        json!({ "a": { "Commands": [format!("tool --password {body}")] } }),
    ] {
        machine.write_json(
            "d.json",
            &with(local("s"), json!({ "ToolRules": { "search": rules } })),
        );
        machine
            .run("import d.json --consent")
            .fails()
            .says("inline-secret")
            .never_says(&body);
    }
}

#[cfg(unix)]
mod trees {
    use std::fs;

    use proptest::prelude::*;

    use crate::machine::{Machine, seeded};

    /// Deep enough that none of the seeded paths climbs out of the machine.
    const DEPTH: usize = 12;

    fn path(names: &'static [&str]) -> impl Strategy<Value = String> {
        prop::collection::vec(prop::sample::select(names), 1..4).prop_map(|names| names.join("/"))
    }

    proptest! {
        #![proptest_config(seeded(64))]

        /// The system says where a path leads by creating the file there.
        #[test]
        fn a_path_leads_where_the_system_takes_it(
            links in prop::collection::vec((path(&["a", "b", "l", "m"]), path(&["a", "b", "l", "m", "..", "new"]), any::<bool>()), 4..24),
            paths in prop::collection::vec(path(&["a", "b", "l", "m", "..", ".", "new"]), 64),
        ) {
            let machine = Machine::new();
            let top = machine.path(&"d/".repeat(DEPTH));
            for folder in ["a/a", "a/b", "b/a"] {
                fs::create_dir_all(top.join(folder)).unwrap();
            }
            for (link, target, is_absolute) in links {
                let target = if is_absolute { top.join(target) } else { target.into() };
                let _ = std::os::unix::fs::symlink(target, top.join(link));
            }
            for path in paths.iter().map(|path| top.join(path)) {
                let foreseen = mcpermit::test_seams::resolve(&path);
                prop_assert!(foreseen.as_ref().is_none_or(|place| place.starts_with(machine.path("d"))));
                let is_created = fs::File::options().append(true).create(true).open(&path).is_ok();
                if let Ok(real) = fs::canonicalize(&path) {
                    prop_assert_eq!(foreseen, Some(real.clone()), "{:?}", path);
                    if is_created {
                        fs::remove_file(real).unwrap();
                    }
                }
            }
        }
    }
}
