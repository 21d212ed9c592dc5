//! Files with more in them than memory would hold.

use serde_json::{Map, Value, json};

use crate::machine::{Machine, local, remote, with};

fn servers(count: usize, server: &Value) -> Value {
    let named: Map<String, Value> = (0..count)
        .map(|number| (format!("s{number}"), server.clone()))
        .collect();
    json!({ "mcpServers": named })
}

#[test]
fn too_many_servers_or_words_are_refused_by_name() {
    let script = |words: usize| json!({ "command": "sh", "args": ["-c", "a;".repeat(words)] });
    for (file, limit) in [
        (servers(100_001, &json!(0)), "100000 servers"),
        (servers(1, &script(100_001)), "100000 words"),
        (servers(8, &script(99_000)), "750000 words"),
    ] {
        let machine = Machine::new();
        machine.write(".mcp.json", file.to_string());
        machine
            .run("check")
            .fails()
            .says("error[limit]")
            .says(".mcp.json")
            .says(limit);
        machine.run("draft .mcp.json").fails().says(limit);
        machine.run("inventory").fails().says(".mcp.json");
    }
}

#[test]
fn a_descriptors_prose_is_not_counted_but_its_launch_is() {
    let machine = Machine::new();
    let words = "a ".repeat(100_001);
    machine.write_json("a.json", &with(local("a"), json!({ "Description": words })));
    machine.ok("check a.json");
    machine.write_json("a.json", &with(local("a"), json!({ "Args": [words] })));
    machine
        .run("import a.json --consent")
        .fails()
        .says("100000 words");
}

#[test]
fn findings_past_the_limit_are_an_error_even_when_the_others_are_waived() {
    let machine = Machine::new();
    machine.write(".mcp.json", servers(26_000, &json!(0)).to_string());
    machine.write(
        "mcpermit.toml",
        "[[waive]]\nrule = 'host-format'\npath = '.mcp.json'\nreason = 'Soon.'\n",
    );
    machine
        .run("check")
        .fails()
        .says("25000 findings")
        .says("1 error, 0 warnings, 25000 waived");
}

#[test]
fn a_broken_profile_stays_out_after_any_number_of_findings() {
    let machine = Machine::new();
    let noisy = with(local("noisy"), json!({ "Args": vec![1; 26_000] }));
    let wide = with(local("wide"), json!({ "Tools": ["*"] }));
    machine.write_json(
        "old.json",
        &json!({ "SchemaVersion": 2, "Servers": [noisy, wide, local("sound")] }),
    );
    let report = machine.ok("migrate old.json --dry-run").stdout;
    assert_eq!(report.matches("left-out").count(), 2, "{report}");
}

#[test]
fn more_profiles_than_a_hosts_file_can_hold_are_refused() {
    let machine = Machine::new();
    let profiles: Vec<Value> = (0..2000)
        .map(|number| {
            with(
                remote(&format!("p{number}"), "https://a.test/"),
                json!({ "Enabled": true }),
            )
        })
        .collect();
    machine.write_json(
        "many/mcp-servers.json",
        &json!({ "SchemaVersion": 2, "Enabled": true, "Servers": profiles }),
    );
    machine
        .run("--root many emit --for codex --write config.toml")
        .fails()
        .says("250000 values");
    assert!(!machine.path("config.toml").exists());
}

#[test]
fn a_file_of_too_many_values_is_refused_by_name_unless_it_is_unrelated() {
    let machine = Machine::new();
    let numbers = format!("[{}0]", "0,".repeat(800_000));
    machine.write_json("set/a.json", &local("a"));
    machine.write("set/data.json", &numbers);
    machine.ok("check set");
    machine.ok("import set --consent");
    machine.write("set/.mcp.json", &numbers);
    machine
        .run("check set")
        .fails()
        .says(".mcp.json")
        .says("750000 values");
}
