//! A denial in `ToolRules` holds, however it is approached.

use serde_json::{Value, json};

use crate::gateway_host::{Era, Host};
use crate::machine::{Machine, local, with};
use crate::servers::Scripted;
use crate::tool_rules::Ruled;

const COMPOSED: &str = "priv\u{e9}";
const DECOMPOSED: &str = "prive\u{301}";
const ABOVE: &str = "above a denied place";

#[test]
fn a_pattern_holds_in_either_unicode_form() {
    for (typed, stored) in [(COMPOSED, DECOMPOSED), (DECOMPOSED, COMPOSED)] {
        for (patterns, objection) in [
            (
                json!(["{workspace}/**", format!("!{{workspace}}/{typed}/**")]),
                "denied",
            ),
            (json!(["{workspace}/**", format!("!**/{typed}")]), "denied"),
            (json!(["{workspace}/**", "!**/priv?"]), "denied"),
            (json!([format!("{{workspace}}/{typed}/**")]), ""),
            (json!(["{workspace}/priv?/*"]), ""),
        ] {
            let machine = Machine::new();
            machine.write(&format!("out/{stored}/a"), "");
            let mut ruled = Ruled::new(&machine, json!({ "Paths": patterns }));
            for asked in [typed, stored] {
                ruled.expect(machine.path(&format!("out/{asked}/a")), objection);
            }
        }
    }
}

#[test]
fn a_folder_above_a_denied_place_is_not_given_to_a_tool_that_may_change_it() {
    let paths = json!([
        "{workspace}/**",
        "!{workspace}/config/prod.key",
        "!{workspace}/keys/*.pem",
        "!**/.env",
        "!**/secrets/a"
    ]);
    let cases = [
        ("out/config", ABOVE),
        ("out/config/../config/", ABOVE),
        ("out/keys", ABOVE),
        ("out/new/secrets", ABOVE),
        ("out/app", ABOVE),
        ("out/app/clean", ""),
        ("out/config/other", ""),
        ("out/new", ""),
    ];
    for is_read_only in [false, true] {
        let machine = Machine::new();
        for file in ["out/app/deep/.env", "out/app/clean/a"] {
            machine.write(file, "");
        }
        let mut ruled = Ruled::new(
            &machine,
            json!({ "Paths": paths, "ReadOnly": is_read_only }),
        );
        for (path, objection) in cases {
            ruled.expect(
                machine.path(path),
                if is_read_only { "" } else { objection },
            );
        }
        ruled.expect(machine.path("out/config/prod.key"), "denied");
    }
}

#[test]
fn a_tool_whose_pin_says_that_it_only_reads_may_list_that_folder() {
    let machine = Machine::new();
    machine.write("out/config/prod.key", "");
    let rule = json!({ "a": { "Paths": ["{workspace}/**", "!{workspace}/config/prod.key"] } });
    let rules = json!({ "ToolRules": { "read": rule, "page.get": rule } });
    machine.write_json(
        "s.json",
        &with(Scripted::new(&machine, "s", "").descriptor.clone(), rules),
    );
    machine.ok("pin s.json --consent --workspace out");
    machine.approve(&serde_json::from_str(&machine.read("s.json")).unwrap());
    let mut host = Host::connect(&machine, "s --workspace out", Era::Handshake);
    let mut is_refused = |tool| {
        host.call(tool, json!({ "a": machine.path("out/config") }))["result"]["isError"] == true
    };
    assert_eq!([is_refused("read"), is_refused("page.get")], [false, true]);
}

#[test]
fn options_do_not_lead_past_a_denied_subcommand() {
    let machine = Machine::new();
    let mut ruled = Ruled::new(
        &machine,
        json!({ "Commands": ["git", "!git push", "!git remote add", "!git reset --hard"] }),
    );
    for command in [
        "git -C . push",
        "git --no-pager --git-dir=a push origin",
        "git remote -v add a b",
        "git -c alias.x=push x",
        "git --config-env=alias.x=A x",
        "git reset -q --hard",
        "git reset main --har",
    ] {
        ruled.expect(command, "denied");
    }
    for command in [
        "git -C . status",
        "git commit -m push",
        "git log push",
        "git remote -v",
        "git -C . log --format=a=b",
        "git reset main",
    ] {
        ruled.expect(command, "");
    }
}

#[test]
fn check_warns_of_a_path_without_a_rule_and_of_a_value_that_is_no_pattern() {
    let machine = Machine::new();
    let pin = |name: &str, argument: &str| json!({ "name": name, "inputSchema": { "type": "object", "properties": { argument: { "type": "string" } } } });
    let check = |rules: Value| {
        let keys = json!({ "Tools": ["read", "move"], "ToolRules": rules, "PinnedTools": [pin("read", "path"), pin("move", "source")] });
        machine.write_json("a.json", &with(local("a"), keys));
        machine.run("check --strict a.json")
    };
    let denying = json!({ "Paths": ["{workspace}/**", "!**/.env"] });
    check(json!({ "read": { "path": denying } }))
        .fails()
        .says("`source` of `move` has no rule");
    check(json!({ "read": { "path": denying }, "move": { "source": denying } })).passes();
    check(json!({ "read": { "path": { "Paths": ["{workspace}/**"] } } })).passes();
    check(json!({ "read": { "path": { "Values": ["https://a.example/docs/*"] } } }))
        .fails()
        .says("looks like a pattern");
    check(json!({ "read": { "path": { "Values": ["https://a.example/?a=b"] } } })).passes();
}
