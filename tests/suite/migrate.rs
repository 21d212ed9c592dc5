//! Loading and migrating settings.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_mode, classic_token, local, token_body, with};

const FILE: &str = "root/mcp-servers.json";

fn on(descriptor: Value) -> Value {
    with(descriptor, json!({ "Enabled": true }))
}

fn schema_1() -> Sandbox {
    let sandbox = Sandbox::new();
    let mut narrowed = sandbox.ok("show azure --descriptor").json();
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
    sandbox.write_json(
        FILE,
        &json!({ "SchemaVersion": 1, "Enabled": true, "Servers": servers }),
    );
    sandbox
}

#[test]
fn a_schema_1_file_gives_four_fates_and_a_backup() {
    let sandbox = schema_1();
    let old = sandbox.read(FILE);
    assert_eq!(sandbox.mapped(), ["good"]);
    for line in [
        "migrate --dry-run",
        "list",
        "status --format json",
        "show leaky",
        "check root",
        "test",
    ] {
        sandbox
            .run(line)
            .never_says(&token_body())
            .never_says("westeurope");
    }
    let text = sandbox.run("migrate --dry-run --strict").fails().stdout;
    insta::assert_snapshot!(
        text.lines()
            .filter(|line| !line.starts_with([' ', '+', '-', '@']))
            .collect::<Vec<_>>()
            .join("\n")
    );

    let report = sandbox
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
    assert_eq!(sandbox.read("root/mcp-servers.json.1.bak"), old);
    assert_mode(sandbox.path("root/mcp-servers.json.1.bak"), 0o600);
    assert!(!sandbox.read(FILE).contains(&token_body()));
    assert_eq!(
        (sandbox.saved("azure")["Enabled"].clone(), sandbox.mapped()),
        (json!(false), vec!["good".to_owned()])
    );

    let once = sandbox.root_files();
    assert_eq!(
        sandbox.ok("migrate --format json").json()["outcome"],
        "unchanged"
    );
    assert_eq!(sandbox.root_files(), once);
}

#[test]
fn a_notice_stands_until_its_own_id_is_dealt_with() {
    let sandbox = schema_1();
    sandbox.ok("migrate");
    sandbox.write_json("wild.json", &local("wild"));
    for line in [
        "disable good",
        "enable azure --consent",
        "import wild.json --consent",
    ] {
        sandbox.ok(line);
        sandbox.run("status").fails().says("leaky");
    }
    sandbox.ok("remove leaky");
    sandbox.ok("status");
}

#[test]
fn a_backup_never_overwrites_another() {
    let sandbox = Sandbox::new();
    for number in 1..=2 {
        let old = format!("// note {number}\n{{}}");
        sandbox.write("old/settings.json", &old);
        assert_eq!(
            sandbox.ok("migrate old/settings.json --format json").json()["outcome"],
            "migrated"
        );
        assert_eq!(sandbox.backups()[number - 1..], [old]);
    }
    assert!(!sandbox.path("root/mcp-servers.json").exists());
}

#[test]
fn a_hand_edited_built_in_flag_gets_nothing_past_the_map() {
    let sandbox = Sandbox::new();
    let claims = |descriptor| on(with(descriptor, json!({ "IsBuiltIn": true })));
    let mut moved = sandbox.ok("show microsoft-learn --descriptor").json();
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
    sandbox.write_json(
        FILE,
        &json!({ "SchemaVersion": 2, "Enabled": true, "Servers": servers }),
    );
    assert!(sandbox.mapped().is_empty());
    assert_eq!(
        sandbox.run("status --format json").fails().json()["notices"]
            .as_array()
            .unwrap()
            .len(),
        5
    );
}

#[test]
fn a_typo_survives_an_unrelated_save() {
    let sandbox = Sandbox::new();
    let entry = r#"{"id": "typo", "Transport": "stdio", "Comand": "x", "Tools": ["a"], "Tools": [1.50], "Enabled": true}"#;
    sandbox.write(
        FILE,
        format!(r#"{{"SchemaVersion": 2, "Servers": [{entry}, 7]}}"#),
    );
    sandbox.approve(&local("a"));
    let squeezed = |text: &str| text.split_whitespace().collect::<String>();
    assert!(squeezed(&sandbox.read(FILE)).contains(&squeezed(&format!("{entry}, 7"))));
    assert_eq!(sandbox.mapped(), ["a"]);
    sandbox.run("enable typo --consent").fails().says("schema");
    sandbox.ok("remove typo");
    let nameless = &sandbox.run("status --format json").fails().json()["notices"][0]["id"];
    sandbox.ok(&format!("remove {}", nameless.as_str().unwrap()));
    sandbox.ok("status");
}

#[test]
fn a_left_out_entry_is_reported_stays_disabled_and_shows_no_values() {
    let sandbox = Sandbox::new();
    let mistakes = json!({ "Enviroment": { "Url": "tangerine" }, "Args": ["-e", "DSN=kettle"] });
    sandbox
        .write_json(FILE, &json!({ "SchemaVersion": 2, "Enabled": true, "Servers": [on(with(local("a"), mistakes))] }));
    sandbox.ok("emit").says("`a` needs review");
    sandbox
        .ok("migrate --dry-run")
        .never_says("tangerine")
        .never_says("kettle");
    sandbox
        .run("disable a absent")
        .fails()
        .says("there is no profile `absent`")
        .never_says("needs review");
    assert_eq!(sandbox.saved("a")["Enabled"], true);
    sandbox.ok("disable a");
    assert_eq!(sandbox.saved("a")["Enabled"], false);
}

#[test]
fn two_profiles_that_clash_are_both_left_out() {
    let sandbox = Sandbox::new();
    let servers = [
        local("twin"),
        local("TWIN"),
        with(local("a-b"), json!({ "Tools": ["c"] })),
        with(local("a"), json!({ "Tools": ["b-c"] })),
        local("other"),
    ];
    sandbox.write_json(
        FILE,
        &json!({ "SchemaVersion": 2, "Enabled": true, "Servers": servers.map(on) }),
    );
    assert_eq!(sandbox.mapped(), ["other"]);
    sandbox.ok("remove a");
    assert_eq!(
        sandbox.mapped(),
        ["other"],
        "the other one waits for a review"
    );
    sandbox.ok("enable a-b --consent");
    assert_eq!(sandbox.mapped(), ["a-b", "other"]);
}

#[test]
fn a_file_that_is_not_understood_enables_nothing_and_is_never_overwritten() {
    let sandbox = Sandbox::new();
    sandbox.write_json("a.json", &local("a"));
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
        sandbox.write(FILE, &content);
        let before = sandbox.root_files();
        for line in [
            "import a.json --consent",
            "on --consent",
            "off",
            "migrate",
            "list",
            "reset azure",
        ] {
            sandbox.run(line).fails().says(cause);
        }
        assert_eq!(
            sandbox.run("migrate --format json").fails().json()["outcome"],
            "refused"
        );
        let closed = &sandbox.run("emit").fails().json()["sessionConfig"];
        assert_eq!(
            (&closed["mcpServers"], &closed["availableTools"]),
            (&json!({}), &json!([]))
        );
        assert_eq!(sandbox.root_files(), before);
    }
}

/// What this release writes must open, whole, in every later one.
#[test]
fn released_settings_open_whole() {
    let sandbox = Sandbox::new();
    sandbox.write(FILE, include_str!("../../fixtures/settings/schema-2.json"));
    assert_eq!(
        sandbox.ok("migrate --format json").json()["outcome"],
        "unchanged"
    );
    assert_eq!(sandbox.mapped(), ["microsoft-learn", "team-notes"]);
}
