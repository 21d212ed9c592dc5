//! `DependenciesAsOf`, and what `mcpermit.toml` can require.

use serde_json::{Value, json};

use crate::launches::descriptor;
use crate::machine::{Machine, local, remote, with};

const TIME: &str = "2026-09-05T00:00:00Z";

fn frozen(descriptor: Value) -> Value {
    with(
        descriptor,
        json!({ "DependenciesAsOf": "2026-09-05T02:00:00+02:00" }),
    )
}

#[test]
fn a_launch_that_cannot_honour_the_date_is_an_error() {
    let machine = Machine::new();
    for (line, can_honour) in [
        ("npx -y good@1.2.3 --cache /a --before 2020", true),
        ("cmd /c npx -y good@1.2.3", true),
        ("npx -y mcp-remote@1.2.3 https://a.test", true),
        ("uvx --from good==1.2.3 server", true),
        ("uv tool run good@1.2.3", true),
        ("node /a.js", false),
        ("pnpm dlx good@1.2.3", false),
        ("npx -y pnpm@9.0.0 dlx good@1.2.3", false),
        ("pipx run good==1.2.3", false),
        ("uv run --with good==1.2.3 /a.py", false),
        ("sudo npx -y good@1.2.3", false),
        ("env -i npx -y good@1.2.3", false),
        ("ssh host 'npx -y good@1.2.3'", false),
        ("docker run -i i@sha256:SHA256 npx -y good@1.2.3", false),
        ("npx -y gateway@1.2.3 --stdio 'npx -y good@1.2.3'", false),
        ("npx --before 2030-01-01 -y good@1.2.3", false),
        ("npx --cache=/a -y good@1.2.3", false),
        ("uvx --exclude-newer-package a=2030-01-01 good@1.2.3", false),
        ("NPM_config_Before=2030-01-01 npx -y good@1.2.3", false),
        ("sh -c 'UV_EXCLUDE_NEWER=2030-01-01 uvx good@1.2.3'", false),
    ] {
        machine.write_json("d.json", &frozen(descriptor(line)));
        let expected: &[&str] = if can_honour {
            &[]
        } else {
            &["unfrozen-dependencies"]
        };
        assert_eq!(machine.findings("d.json"), expected, "{line}");
    }
    for (descriptor, expected) in [
        (
            with(local("s"), json!({ "DependenciesAsOf": "2026-09-05" })),
            "unfrozen-dependencies",
        ),
        (
            with(
                local("s"),
                json!({ "DependenciesAsOf": "2999-01-01T00:00:00Z" }),
            ),
            "unfrozen-dependencies?",
        ),
        (
            frozen(remote("s", "https://a.test/mcp")),
            "invalid-transport",
        ),
    ] {
        machine.write_json("d.json", &descriptor);
        assert_eq!(machine.findings("d.json"), [expected]);
    }
}

#[test]
fn every_route_carries_the_date_and_the_disclosure_says_so() {
    let machine = Machine::new();
    machine.approve(&frozen(local("s")));
    machine.approve(&local("loose"));
    machine
        .ok("show s")
        .says(&format!("dependencies frozen as of {TIME}"));
    machine.ok("show loose").says("dependencies not frozen");
    for (line, servers, has_own_cache) in [
        ("emit", "/sessionConfig/mcpServers", true),
        ("emit --for copilot-cli --direct", "/mcpServers", true),
        ("emit --for gemini --direct", "/mcpServers", true),
        ("emit --for copilot-cloud", "/mcpServers", false),
    ] {
        let servers = machine.ok(line).json().pointer(servers).unwrap().clone();
        let variables = &servers["s"]["env"];
        assert_eq!(
            [
                &variables["npm_config_before"],
                &variables["UV_EXCLUDE_NEWER"]
            ],
            [TIME, TIME],
            "{line}"
        );
        let cache = variables["npm_config_cache"].as_str().unwrap_or_default();
        assert_eq!(
            std::path::Path::new(cache).ends_with("mcpermit/npm-20260905T000000Z"),
            has_own_cache,
            "{line}"
        );
        assert_eq!(servers["loose"]["env"]["npm_config_before"], Value::Null);
    }
}

#[test]
fn pins_and_a_date_can_be_required_of_descriptors() {
    let machine = Machine::new();
    let pins = |name: &str| json!({ "PinnedTools": [{ "name": name }] });
    machine.write(
        "mcpermit.toml",
        r#"require = ["pinned-tools", "frozen-dependencies"]"#,
    );
    for (descriptor, expected) in [
        (local("s"), &["unfrozen-dependencies", "unpinned-tool"][..]),
        (
            with(frozen(local("s")), pins("other")),
            &["unpinned-tool", "unpinned-tool?"],
        ),
        (with(frozen(local("s")), pins("search")), &[]),
        (with(descriptor("node /a.js"), pins("search")), &[]),
    ] {
        machine.write_json("d.json", &descriptor);
        assert_eq!(machine.findings("d.json"), expected);
    }
    machine.write("mcpermit.toml", r#"require = ["pins"]"#);
    machine
        .run("check d.json")
        .fails()
        .says("this cannot be required");
}

#[test]
fn a_stored_profile_with_a_tool_that_has_no_pin_keeps_loading() {
    let machine = Machine::new();
    machine.approve(&with(
        local("s"),
        json!({ "PinnedTools": [{ "name": "other" }] }),
    ));
    assert_eq!(
        machine.findings("root/mcp-servers.json"),
        ["unpinned-tool?"]
    );
    assert_eq!(machine.mapped(), ["s"]);
}
