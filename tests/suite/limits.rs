//! Files with more in them than memory would hold.

use serde_json::{Map, Value, json};

use crate::sandbox::{Sandbox, local, remote, with};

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
        let sandbox = Sandbox::new();
        sandbox.write(".mcp.json", file.to_string());
        sandbox
            .run("check")
            .fails()
            .says("error[limit]")
            .says(".mcp.json")
            .says(limit);
        sandbox.run("draft .mcp.json").fails().says(limit);
        sandbox.run("inventory").fails().says(".mcp.json");
    }
}

#[test]
fn a_descriptors_prose_is_not_counted_but_its_launch_is() {
    let sandbox = Sandbox::new();
    let words = "a ".repeat(100_001);
    sandbox.write_json("a.json", &with(local("a"), json!({ "Description": words })));
    sandbox.ok("check a.json");
    sandbox.write_json("a.json", &with(local("a"), json!({ "Args": [words] })));
    sandbox
        .run("import a.json --consent")
        .fails()
        .says("100000 words");
}

#[test]
fn findings_past_the_limit_are_an_error_even_when_the_others_are_waived() {
    let sandbox = Sandbox::new();
    sandbox.write(".mcp.json", servers(26_000, &json!(0)).to_string());
    sandbox.write(
        "mcpermit.toml",
        "[[waive]]\nrule = 'host-format'\npath = '.mcp.json'\nreason = 'Soon.'\n",
    );
    sandbox
        .run("check")
        .fails()
        .says("25000 findings")
        .says("1 error, 0 warnings, 25000 waived");
}

#[test]
fn a_broken_profile_stays_out_after_any_number_of_findings() {
    let sandbox = Sandbox::new();
    let noisy = with(local("noisy"), json!({ "Args": vec![1; 26_000] }));
    let wide = with(local("wide"), json!({ "Tools": ["*"] }));
    sandbox.write_json(
        "old.json",
        &json!({ "SchemaVersion": 2, "Servers": [noisy, wide, local("sound")] }),
    );
    let report = sandbox.ok("migrate old.json --dry-run").stdout;
    assert_eq!(report.matches("left-out").count(), 2, "{report}");
}

#[test]
fn more_profiles_than_a_hosts_file_can_hold_are_refused() {
    let sandbox = Sandbox::new();
    let profiles: Vec<Value> = (0..2000)
        .map(|number| {
            with(
                remote(&format!("p{number}"), "https://a.test/"),
                json!({ "Enabled": true }),
            )
        })
        .collect();
    sandbox.write_json(
        "many/mcp-servers.json",
        &json!({ "SchemaVersion": 2, "Enabled": true, "Servers": profiles }),
    );
    sandbox
        .run("--root many emit --for codex --write config.toml")
        .fails()
        .says("250000 values");
    assert!(!sandbox.path("config.toml").exists());
}

#[test]
fn a_file_of_too_many_values_is_refused_by_name_unless_it_is_unrelated() {
    let sandbox = Sandbox::new();
    let numbers = format!("[{}0]", "0,".repeat(800_000));
    sandbox.write_json("set/a.json", &local("a"));
    sandbox.write("set/data.json", &numbers);
    sandbox.ok("check set");
    sandbox.ok("import set --consent");
    sandbox.write("set/.mcp.json", &numbers);
    sandbox
        .run("check set")
        .fails()
        .says(".mcp.json")
        .says("750000 values");
}
