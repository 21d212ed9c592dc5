//! Loading and migrating settings.

use serde_json::{Value, json};

use crate::machine::{Machine, assert_mode, classic_token, local, token_body, with};

const FILE: &str = "root/mcp-servers.json";

fn on(descriptor: Value) -> Value {
    with(descriptor, json!({ "Enabled": true }))
}

fn schema_1() -> Machine {
    let machine = Machine::new();
    let mut narrowed = machine.ok("show azure --descriptor").json();
    narrowed["Tools"] = json!(["group_list"]);
    let leaky = with(
        local("leaky"),
        json!({ "Environment": { "PAT": classic_token(), "REGION": "westeurope" } }),
    );
    let servers = [
        narrowed,
        local("good"),
        with(local("wild"), json!({ "Tools": ["*"] })),
        leaky,
    ]
    .map(on);
    machine.write_json(
        FILE,
        &json!({ "SchemaVersion": 1, "Enabled": true, "Servers": servers }),
    );
    machine
}

#[test]
fn a_schema_1_file_gives_four_fates_and_a_backup() {
    let machine = schema_1();
    let old = machine.read(FILE);
    assert_eq!(machine.mapped(), ["good"]);
    for line in [
        "migrate --dry-run",
        "list",
        "status --format json",
        "show leaky",
        "check root",
        "test",
    ] {
        machine
            .run(line)
            .never_says(&token_body())
            .never_says("westeurope");
    }
    let text = machine.run("migrate --dry-run --strict").fails().stdout;
    insta::assert_snapshot!(
        text.lines()
            .filter(|line| !line.starts_with([' ', '+', '-', '@']))
            .collect::<Vec<_>>()
            .join("\n")
    );

    let report = machine
        .ok("migrate --format json")
        .never_says(&token_body())
        .says("holds a secret")
        .json();
    let fates: Vec<_> = report["profiles"]
        .as_array()
        .unwrap()
        .iter()
        .map(|fate| json!([fate["id"], fate["fate"]]))
        .collect();
    assert_eq!(
        json!(fates),
        json!([
            ["azure", "reset"],
            ["good", "kept"],
            ["wild", "left-out"],
            ["leaky", "left-out"]
        ])
    );
    assert_eq!(report["outcome"], "needs-review");
    assert_eq!(machine.read("root/mcp-servers.json.1.bak"), old);
    assert_mode(machine.path("root/mcp-servers.json.1.bak"), 0o600);
    assert!(!machine.read(FILE).contains(&token_body()));
    assert_eq!(
        (machine.saved("azure")["Enabled"].clone(), machine.mapped()),
        (json!(false), vec!["good".to_owned()])
    );

    let once = machine.root_files();
    assert_eq!(
        machine.ok("migrate --format json").json()["outcome"],
        "unchanged"
    );
    assert_eq!(machine.root_files(), once);
}

#[test]
fn a_notice_stands_until_its_own_id_is_dealt_with() {
    let machine = schema_1();
    machine.ok("migrate");
    machine.write_json("wild.json", &local("wild"));
    for line in [
        "disable good",
        "enable azure --consent",
        "import wild.json --consent",
    ] {
        machine.ok(line);
        machine.run("status").fails().says("leaky");
    }
    machine.ok("remove leaky");
    machine.ok("status");
}

#[test]
fn a_backup_never_overwrites_another() {
    let machine = Machine::new();
    for number in 1..=2 {
        let old = format!("// note {number}\n{{}}");
        machine.write("old/settings.json", &old);
        assert_eq!(
            machine.ok("migrate old/settings.json --format json").json()["outcome"],
            "migrated"
        );
        assert_eq!(machine.backups()[number - 1..], [old]);
    }
    assert!(!machine.path("root/mcp-servers.json").exists());
}

#[test]
fn a_hand_edited_built_in_flag_gets_nothing_past_the_map() {
    let machine = Machine::new();
    let claims = |descriptor| on(with(descriptor, json!({ "IsBuiltIn": true })));
    let mut moved = machine.ok("show microsoft-learn --descriptor").json();
    moved["Url"] = json!("https://elsewhere.test/mcp");
    let thief = json!({ "Id": "thief", "Transport": "http", "Url": "https://a.test/", "Tools": ["t"], "HeaderSecretRefs": { "Authorization": "github-review-context-pat" } });
    let servers = [
        moved,
        local("AZURE"),
        local("github-mcp-server"),
        thief,
        with(local("wild"), json!({ "Tools": ["*"] })),
    ]
    .map(claims);
    machine.write_json(
        FILE,
        &json!({ "SchemaVersion": 2, "Enabled": true, "Servers": servers }),
    );
    assert!(machine.mapped().is_empty());
    assert_eq!(
        machine.run("status --format json").fails().json()["notices"]
            .as_array()
            .unwrap()
            .len(),
        5
    );
}

#[test]
fn a_typo_survives_an_unrelated_save() {
    let machine = Machine::new();
    let entry = r#"{"id": "typo", "Transport": "stdio", "Comand": "x", "Tools": ["a"], "Tools": [1.50], "Enabled": true}"#;
    machine.write(
        FILE,
        format!(r#"{{"SchemaVersion": 2, "Servers": [{entry}, 7]}}"#),
    );
    machine.approve(&local("a"));
    let squeezed = |text: &str| text.split_whitespace().collect::<String>();
    assert!(squeezed(&machine.read(FILE)).contains(&squeezed(&format!("{entry}, 7"))));
    assert_eq!(machine.mapped(), ["a"]);
    machine.run("enable typo --consent").fails().says("schema");
    machine.ok("remove typo");
    let nameless = &machine.run("status --format json").fails().json()["notices"][0]["id"];
    machine.ok(&format!("remove {}", nameless.as_str().unwrap()));
    machine.ok("status");
}

#[test]
fn a_left_out_entry_is_reported_stays_disabled_and_shows_no_values() {
    let machine = Machine::new();
    let mistakes = json!({ "Enviroment": { "Url": "tangerine" }, "Args": ["-e", "DSN=kettle"] });
    machine
        .write_json(FILE, &json!({ "SchemaVersion": 2, "Enabled": true, "Servers": [on(with(local("a"), mistakes))] }));
    machine.ok("emit").says("`a` needs review");
    machine
        .ok("migrate --dry-run")
        .never_says("tangerine")
        .never_says("kettle");
    machine
        .run("disable a absent")
        .fails()
        .says("there is no profile `absent`")
        .never_says("needs review");
    assert_eq!(machine.saved("a")["Enabled"], true);
    machine.ok("disable a");
    assert_eq!(machine.saved("a")["Enabled"], false);
}

#[test]
fn two_profiles_that_clash_are_both_left_out() {
    let machine = Machine::new();
    let servers = [
        local("twin"),
        local("TWIN"),
        with(local("a-b"), json!({ "Tools": ["c"] })),
        with(local("a"), json!({ "Tools": ["b-c"] })),
        local("other"),
    ];
    machine.write_json(
        FILE,
        &json!({ "SchemaVersion": 2, "Enabled": true, "Servers": servers.map(on) }),
    );
    assert_eq!(machine.mapped(), ["other"]);
    machine.ok("remove a");
    assert_eq!(
        machine.mapped(),
        ["other"],
        "the other one waits for a review"
    );
    machine.ok("enable a-b --consent");
    assert_eq!(machine.mapped(), ["a-b", "other"]);
}

#[test]
fn a_file_that_is_not_understood_enables_nothing_and_is_never_overwritten() {
    let machine = Machine::new();
    machine.write_json("a.json", &local("a"));
    let servers = json!([on(local("b"))]);
    for (content, cause) in [
        (
            format!(r#"{{"SchemaVersion": 3, "Enabled": true, "Servers": {servers}}}"#),
            "unsupported-version",
        ),
        (
            format!(r#"{{"SchemaVersion": 2, "Enabled": true, "Servers": {servers}"#),
            "syntax",
        ),
        (
            format!(r#"{{"Enabled": false, "enabled": true, "Servers": {servers}}}"#),
            "duplicate-key",
        ),
        (
            format!(r#"{{"Enabled": true, "Server": {servers}}}"#),
            "did you mean `Servers`",
        ),
        (r#"{"Servers": {"b": {}}}"#.to_owned(), "must be an array"),
        ("[]".to_owned(), "must be an object"),
        (String::new(), "empty"),
    ] {
        machine.write(FILE, &content);
        let before = machine.root_files();
        for line in [
            "import a.json --consent",
            "on --consent",
            "off",
            "migrate",
            "list",
            "reset azure",
        ] {
            machine.run(line).fails().says(cause);
        }
        assert_eq!(
            machine.run("migrate --format json").fails().json()["outcome"],
            "refused"
        );
        let closed = &machine.run("emit").fails().json()["sessionConfig"];
        assert_eq!(
            (&closed["mcpServers"], &closed["availableTools"]),
            (&json!({}), &json!([]))
        );
        assert_eq!(machine.root_files(), before);
    }
}

/// What this release writes must open, whole, in every later one.
#[test]
fn released_settings_open_whole() {
    let machine = Machine::new();
    machine.write(FILE, include_str!("../../fixtures/settings/schema-2.json"));
    assert_eq!(
        machine.ok("migrate --format json").json()["outcome"],
        "unchanged"
    );
    assert_eq!(machine.mapped(), ["microsoft-learn", "team-notes"]);
}
