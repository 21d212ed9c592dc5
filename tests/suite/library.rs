//! The library, as a host application uses it.

use std::path::Path;

use mcpermit::{
    Check, Colour, ConfigSource, Consent, DEFAULT_SYSTEM_MESSAGE, Descriptors, Error, Format,
    GatewayCommand, Misfit, Others, Readiness, Refusal, ServerMap, Store,
};
use serde_json::{Value, json};

use crate::machine::{Machine, classic_token, local, token_body, with};

fn read(machine: &Machine, descriptor: &Value) -> Descriptors {
    Descriptors::read(&[machine.write_json("descriptor.json", descriptor)]).unwrap()
}

#[test]
fn the_disclosure_is_what_the_command_line_shows_before_consent() {
    let machine = Machine::new();
    let descriptor = with(
        local("notes"),
        json!({ "Description": "Two\nlines", "Environment": { "REGION": "westeurope" } }),
    );
    let disclosure = read(&machine, &descriptor)
        .profiles()
        .next()
        .unwrap()
        .disclose();
    assert_eq!(disclosure.variables, ["REGION"]);
    insta::assert_snapshot!(disclosure.to_string());
    let indented: String = disclosure
        .to_string()
        .lines()
        .map(|line| format!("  {line}\n"))
        .collect();
    machine
        .run("import descriptor.json")
        .fails()
        .says(&indented)
        .never_says("westeurope");
}

#[test]
fn the_status_is_that_of_the_command_line() {
    let machine = Machine::new();
    machine.approve(&local("notes"));
    let status = Store::new(machine.path("root")).status().unwrap();
    let notes = status
        .profiles
        .iter()
        .find(|profile| profile.id.is("notes"))
        .unwrap();
    assert_eq!(
        (status.enabled, notes.enabled, notes.readiness),
        (true, true, Readiness::ReadyLocally)
    );
    assert!(!status.needs_attention());
    assert_eq!(
        json!(notes),
        machine.ok("list --format json").json()["profiles"][3]
    );
}

#[test]
fn text_is_linted_as_the_saved_file_would_be_waivers_included() {
    let machine = Machine::new();
    let config = machine.write(
        "mcpermit.toml",
        "[[waive]]\nrule = \"unpinned-image\"\npath = \".mcp.json\"\nreason = \"ours\"\n",
    );
    let servers = json!({ "a": { "command": "docker", "args": ["run", "-i", "i"] }, "b": { "command": "n", "env": { "PAT": classic_token() } } });
    let (path, text) = (
        machine.path(".mcp.json"),
        json!({ "mcpServers": servers }).to_string(),
    );
    let check = Check {
        config: ConfigSource::File(config),
        ..Check::default()
    };
    let report = check.lint_text(&path, &text);
    assert_eq!(
        (
            report.waived,
            report.findings.len(),
            report.findings[0].rule
        ),
        (1, 1, "inline-secret")
    );
    assert!(!path.exists() && !format!("{report:?}").contains(&token_body()));

    machine.write(".mcp.json", text);
    for (format, name) in [
        (Format::Text, "text"),
        (Format::Json, "json"),
        (Format::Sarif, "sarif"),
        (Format::Github, "github"),
    ] {
        let printed = machine
            .run(&format!("check --format {name} {}", path.display()))
            .fails()
            .stdout;
        assert_eq!(report.render(format, Colour::Off), printed);
    }
}

#[test]
fn a_pinned_profile_joins_a_session_through_the_gateway() {
    let machine = Machine::new();
    let tool = local("pinned")["Tools"][0].clone();
    machine.approve(&with(
        local("pinned"),
        json!({ "PinnedTools": [{ "name": tool, "inputSchema": { "type": "object" } }] }),
    ));
    machine.approve(&local("plain"));
    let store = Store::new(machine.path("root"));
    let map = ServerMap::new(store.select_available().unwrap()).unwrap();
    let refused = map.session_config(DEFAULT_SYSTEM_MESSAGE).unwrap_err();
    assert!(
        matches!(&refused, Error::Refused(refusals) if matches!(refusals[..], [Refusal::Unfit(_, Misfit::KeyNeedsGateway("PinnedTools"))]))
    );

    let gateway = GatewayCommand::new(&store, "mcpermit").unwrap();
    let session = map
        .session_config_with_gateway(&gateway, DEFAULT_SYSTEM_MESSAGE)
        .unwrap();
    assert_eq!(
        session["mcpServers"]["pinned"]["args"],
        json!(["serve", "pinned", "--root", machine.path("root")])
    );
    assert_eq!(
        session,
        machine.ok("emit --gateway-command mcpermit").json()["sessionConfig"]
    );
}

#[test]
fn errors_name_no_command_or_flag() {
    let machine = Machine::new();
    let wild = with(local("wild"), json!({ "Tools": ["*"] }));
    machine.write_json(
        "root/mcp-servers.json",
        &json!({ "Servers": [local("off"), wild, { "Id": "azure" }] }),
    );
    let store = Store::new(machine.path("root"));
    let select = |id: &str| store.select(&[id.to_owned()]).unwrap_err();
    let errors = [
        select("off"),
        select("wild"),
        select("azure"),
        select("nobody"),
        store.reset("off").unwrap_err(),
        store.remove("azure").unwrap_err(),
        store.forget_credential("off").unwrap_err(),
        GatewayCommand::new(&store, "mcpermit serve").unwrap_err(),
    ];
    let messages = errors.map(|error| error.to_string()).join("\n");
    assert!(
        !messages.contains("--") && !messages.contains("`mcpermit"),
        "{messages}"
    );
    insta::assert_snapshot!(messages);
}

#[test]
fn debug_shows_no_secret_of_an_entry_that_was_left_out() {
    let machine = Machine::new();
    let leaky = with(
        local("leaky"),
        json!({ "Environment": { "PAT": classic_token() } }),
    );
    let notice = json!({ "Id": classic_token(), "Reason": classic_token() });
    machine.write_json(
        "root/mcp-servers.json",
        &json!({ "SchemaVersion": 2, "Servers": [leaky], "ReviewRequired": [notice] }),
    );
    let store = Store::new(machine.path("root"));
    let descriptors = read(&machine, &local("notes"));
    let imported = store.import(&descriptors, Others::Keep, Some(Consent::given()));
    let refused = Descriptors::read(&[machine.write_json("leaky.json", &leaky)]);
    let checked = Check::default().lint_text(Path::new("leaky.json"), &leaky.to_string());
    let all = format!(
        "{store:?} {:?} {:?} {:?} {descriptors:?} {imported:?} {refused:?} {checked:?}",
        store.load(),
        store.status(),
        store.select_available()
    );
    assert!(
        all.contains("leaky") && !all.contains(&token_body()),
        "{all}"
    );
}
