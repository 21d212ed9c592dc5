//! No command prints, or copies into the tree, what `check` calls a credential.

use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use crate::machine::{Machine, classic_token, local, seeded, with};

const LAUNCHES: &[&str] = &[
    "npx|-y|notes-mcp@1.4.2",
    "npx|notes-mcp",
    "uvx|srv",
    "uv|run|srv",
    "npm|start|--",
    "node",
    "python3|-m|srv",
    "srv",
    "docker|run|-i|acme/db",
    "mcpermit|serve|notes",
    "npx|mcp-remote@1.0.0|https://a.test/mcp",
];
/// Words in which `@@` is the credential.
const WORDS: &[&str] = &[
    "-u|me:@@",
    "--user=me:@@",
    "--auth|Bearer|@@",
    "--password|@@",
    "--password=@@",
    "--token|@@",
    "-e|API_KEY=@@",
    "-e|API_KEY|@@",
    "--header|Authorization: Bearer @@",
    "--headers|Authorization|Bearer @@",
    "postgres://app:@@@db.test/a",
    "https://a.test/mcp?team=a&api_key=@@",
    "--config|{\"password\":\"@@\"}",
    "git+https://me:@@@git.test/a/b.git",
    "DB_PASSWORD=@@",
];

#[derive(Clone, Copy, Debug)]
enum Form {
    Words,
    WholeLine,
    Script,
    Variable,
    Address,
    Header,
}

fn server(
    form: Form,
    launch: &str,
    planted: &str,
    position: prop::sample::Index,
    secret: &str,
) -> Value {
    let mut words: Vec<&str> = launch.split('|').collect();
    let plain = json!({ "command": words[0], "args": words[1..] });
    let planted = planted.replace("@@", secret);
    let at = 1 + position.index(words.len());
    words.splice(at..at, planted.split('|'));
    let line = shlex::try_join(words.iter().copied()).unwrap();
    match form {
        Form::Words => json!({ "command": words[0], "args": words[1..] }),
        Form::WholeLine => json!({ "command": line }),
        Form::Script => json!({ "command": "sh", "args": ["-c", line] }),
        Form::Variable => with(
            plain,
            json!({ "env": { "DB_PASSWORD": secret, "SERVER_COMMAND": line } }),
        ),
        Form::Address => {
            json!({ "type": "http", "url": format!("https://me:{secret}@a.test/mcp?token={secret}") })
        }
        Form::Header => {
            json!({ "type": "http", "url": "https://a.test/mcp", "headers": { "X-Api-Key": secret } })
        }
    }
}

const COMMANDS: &[&str] = &[
    "check tree --approved approved",
    "check tree --approved approved --format sarif",
    "check tree --fix --dry-run",
    "inventory tree --approved approved",
    "inventory tree --format json",
    "inventory tree --format cyclonedx",
    "draft tree/.mcp.json",
    "draft tree --out tree/drafts",
    "update tree --dry-run --retries 0 --format json",
    "emit --for claude-code --write tree/.mcp.json --replace",
    "check tree --approved approved --config tree/mcpermit.toml --waive-existing old",
];

#[test]
fn a_credential_in_any_position_reaches_no_output_and_no_new_file() {
    let machine = Machine::new();
    machine.write_json("approved/notes.json", &local("notes"));
    machine.approve(&local("notes"));
    let forms = [
        Form::Words,
        Form::Words,
        Form::Words,
        Form::WholeLine,
        Form::Script,
        Form::Variable,
        Form::Address,
        Form::Header,
    ];
    let one = (
        select(forms.to_vec()),
        select(LAUNCHES),
        select(WORDS),
        any::<prop::sample::Index>(),
        any::<bool>(),
    );
    let reported = std::cell::Cell::new(0);
    proptest!(proptest::test_runner::Config { max_shrink_iters: 0, ..seeded(12) }, |(cases in prop::collection::vec(one, 60))| {
            let (mut servers, mut secrets) = (serde_json::Map::new(), Vec::new());
            for (index, (form, launch, planted, position, is_token)) in cases.into_iter().enumerate() {
                let secret = if is_token { format!("{}{index:02}", &classic_token()[..38]) } else { format!("Tangerine{index:02}Kettle") };
                // Elsewhere in a file, these keys hold prose or names.
    let names = ["notes", "tools", "description", "id", "env", "PinnedTools", "plainvalues"];
    let name = names.get(index).map_or(format!("s{index}"), |name| (*name).to_owned());
                servers.insert(name.clone(), server(form, launch, planted, position, &secret));
                secrets.push((name, secret.to_lowercase()));
            }
            let _ = std::fs::remove_dir_all(machine.path("tree"));
            machine.write("tree/mcpermit.toml", "");
            let file = machine.write_json("tree/.mcp.json", &json!({ "mcpServers": servers }));
            let report = machine.run("check tree --format json").json();
            let is_reported = |name: &str| report["findings"].as_array().unwrap().iter().any(|finding| finding["rule"] == "inline-secret" && finding["server"] == name);
            secrets.retain(|(name, _)| is_reported(name));
            reported.set(reported.get() + secrets.len());
            let run = |line: &&str| {
                // No registry is reached, because the proxy's port is closed.
                let output = machine.command(line).env("ALL_PROXY", "http://127.0.0.1:9").env("PATH", "").output().unwrap();
                (line.to_string(), crate::machine::Run::from(output).all())
            };
            let mut texts: Vec<(String, String)> = COMMANDS.iter().map(run).collect();
            let new_files = machine.files_in("tree").into_iter().filter(|(path, _)| *path != file);
            texts.extend(new_files.map(|(path, bytes)| (path.display().to_string(), String::from_utf8(bytes).unwrap())));
            let mut leaks = Vec::new();
            for (source, text) in texts {
                let text = text.to_lowercase();
                for (name, secret) in &secrets {
                    leaks.extend(text.lines().find(|line| line.contains(secret)).map(|line| format!("{source}: {line}\n  of {}", servers[name])));
                }
            }
            prop_assert!(leaks.is_empty(), "{}", leaks.join("\n"));
        });
    assert!(reported.get() > 600, "only {reported:?} were credentials");
}

#[test]
fn a_snippet_hides_a_headers_value_after_any_flag_that_sets_one() {
    let machine = Machine::new();
    for words in [
        "--header|X-Team: blue42",
        "--headers|X-Team: blue42",
        "--headers|X-Team|blue42",
        "--header=X-Team: blue42",
        "--set|team=blue42",
    ] {
        machine.write(
            ".mcp.json",
            crate::update::host_file(&[&format!("npx|a|{words}")]).to_string(),
        );
        machine
            .run("check")
            .fails()
            .says("\"a\"")
            .never_says("blue42");
    }
}
