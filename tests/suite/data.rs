//! `{data}`, and clearing old installs away. The peer tests carry files over with the real launchers.

use std::time::{Duration, SystemTime};

use serde_json::json;

use crate::machine::{Machine, assert_mode, local, shown, with};
use crate::servers::Scripted;

#[test]
fn a_profile_has_one_private_folder_on_every_route_and_it_outlives_the_profile() {
    let machine = Machine::new();
    let server = Scripted::new(&machine, "S", "");
    machine.approve(&with(
        server.descriptor.clone(),
        json!({ "Environment": { "STORE": "{data}" } }),
    ));
    let folder = machine.path("root/data/s");
    assert_mode(&folder, 0o700);
    assert_eq!(
        machine.ok("emit").json()["sessionConfig"]["mcpServers"]["S"]["env"]["STORE"],
        json!(folder)
    );
    machine
        .run("emit --for copilot-cloud")
        .fails()
        .says("names a folder of this machine");

    machine.ok("test");
    machine.ok("test --from S.json --consent");
    let given: Vec<_> = server
        .entries("env")
        .iter()
        .map(|start| start["env"]["STORE"].as_str().unwrap().to_owned())
        .collect();
    let throwaway = std::path::Path::new(&given[1]);
    assert!(
        folder == given[0] && throwaway.is_absolute() && !throwaway.exists(),
        "{given:?}"
    );

    machine.write("root/data/s/notes", "mine");
    machine
        .ok("remove s")
        .says(&format!("Its data stays in {}", shown(&folder)));
    assert_eq!(machine.read("root/data/s/notes"), "mine");
}

const CACHES: &str = match std::env::consts::OS.as_bytes() {
    b"windows" => "home/AppData/Local/mcpermit",
    b"macos" => "home/Library/Caches/mcpermit",
    _ => "home/.cache/mcpermit",
};

/// What npx leaves in the cache of a date. Returns the package's folder.
fn install(machine: &Machine, year: u16, name: &str) -> String {
    let cache = format!("{CACHES}/npm-{year}0101T000000Z");
    let package = format!("{cache}/_npx/1/node_modules/{name}");
    machine.write(&format!("{cache}/_cacache/a"), "");
    machine.write_json(
        &format!("{cache}/_npx/1/package.json"),
        &json!({ "dependencies": { name: "^1.4.2" } }),
    );
    machine.write_json(
        &format!("{package}/package.json"),
        &json!({ "name": name, "version": "1.4.2" }),
    );
    machine.write(
        &format!("{cache}/_npx/1/node_modules/.package-lock.json"),
        "{}",
    );
    package
}

#[test]
fn old_installs_are_cleared_unless_a_server_wrote_there_or_they_are_another_roots() {
    let machine = Machine::new();
    let frozen = |year: u16, version: &str| {
        let launch = json!({ "Args": [format!("notes-mcp@{version}")], "DependenciesAsOf": format!("{year}-01-01T00:00:00Z") });
        with(local("notes"), launch)
    };
    machine.approve(&frozen(2022, "1.4.2"));
    let [clean, holding, present, strangers] = [
        (2021, "notes-mcp"),
        (2022, "notes-mcp"),
        (2023, "notes-mcp"),
        (2020, "other"),
    ]
    .map(|(year, name)| install(&machine, year, name));
    let data = machine.write(&format!("{holding}/memory.jsonl"), "mine");
    let later = SystemTime::now() + Duration::from_secs(60);
    std::fs::File::options()
        .write(true)
        .open(&data)
        .unwrap()
        .set_modified(later)
        .unwrap();

    machine.write_json("notes.json", &frozen(2023, "1.4.2"));
    machine.ok("import notes.json --consent").says(&format!(
        "such as {}; its next start carries them over",
        shown(&data)
    ));
    let exists = |path: &String| machine.path(path).exists();
    assert_eq!(
        [&clean, &holding, &present, &strangers].map(exists),
        [false, true, true, true]
    );
    assert!(!exists(&format!("{CACHES}/npm-20220101T000000Z/_cacache")));

    // Until then, no host may start it without the gateway.
    machine.ok("enable notes --consent");
    assert_eq!(
        machine.ok("emit").json()["sessionConfig"]["mcpServers"]["notes"]["args"][0],
        "serve"
    );
    machine
        .run("emit --for codex --direct")
        .fails()
        .says("`mcpermit test notes` does that");
    // This machine has no npx, and the server must not start without its data.
    crate::machine::Run::from(machine.command("test").env("PATH", "").output().unwrap())
        .fails()
        .says("could not be carried over");

    machine.write_json("notes.json", &frozen(2023, "2.0.0"));
    machine
        .ok("import notes.json --consent")
        .says("an old install stays")
        .says(&shown(&data));
    assert!(data.exists());
}
