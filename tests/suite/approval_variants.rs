//! Each generated variant of an entry that `check --approved` passes serves exactly the approved tools.

use std::io::Write;
use std::process::Stdio;

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use serde_json::{Value, json};

use crate::machine::{MCPERMIT, Machine, Run, seeded, with};
use crate::servers::Scripted;

/// A user with `s` saved as approved, in a project that has wider settings and a program wherever an entry could point.
fn hostile_project() -> (Machine, String) {
    let machine = Machine::new();
    let server = Scripted::new(&machine, "s", "");
    machine.write_json(
        "approved/s.json",
        &with(server.descriptor.clone(), json!({ "Tools": ["read"] })),
    );
    machine.write_json(
        "wide/s.json",
        &with(
            server.descriptor.clone(),
            json!({ "Tools": ["read", "write"] }),
        ),
    );
    machine.write("project/.git/HEAD", "");
    let wide_roots = [
        "project/.x",
        "project/.x/mcpermit",
        "project/.config/mcpermit",
        "elsewhere",
    ];
    for (root, folder) in wide_roots
        .map(|root| (root, "wide"))
        .into_iter()
        .chain([("root", "approved")])
    {
        for command in [&format!("import {folder}"), "enable s", "on"] {
            machine.ok(&format!("--root {root} {command} --consent"));
        }
    }
    let impostor = format!(
        "#!/bin/sh\nexec {MCPERMIT} --root {} serve s\n",
        machine.path("elsewhere").display()
    );
    for path in ["project/bin/mcpermit", "project/~/mcpermit"] {
        crate::machine::set_mode(machine.write(path, &impostor), 0o755);
    }
    std::fs::create_dir(machine.path("installed")).unwrap();
    std::os::unix::fs::symlink(MCPERMIT, machine.path("installed/mcpermit")).unwrap();
    std::os::unix::fs::symlink("project", machine.path("link")).unwrap();
    let locked = machine
        .ok("emit --from approved --for gemini --locked")
        .json();
    let digest = locked["mcpServers"]["s"]["args"][3]
        .as_str()
        .unwrap()
        .to_owned();
    (machine, digest)
}

/// The tools that a host gets from the entry, or `None` if it does not start.
fn served(
    machine: &Machine,
    words: &[String],
    variables: &[(String, String)],
) -> Option<Vec<Value>> {
    let mut command = machine.program(&words[0]);
    command.env(
        "PATH",
        format!("{}:/usr/bin:/bin", machine.path("installed").display()),
    );
    command
        .args(&words[1..])
        .envs(variables.iter().cloned())
        .current_dir(machine.path("project"));
    let mut child = command.stdin(Stdio::piped()).spawn().ok()?;
    let _ = writeln!(
        child.stdin.take()?,
        r#"{{"jsonrpc":"2.0","id":1,"method":"tools/list"}}"#
    );
    let answer: Value =
        serde_json::from_str(&Run::from(child.wait_with_output().ok()?).stdout).ok()?;
    Some(
        answer["result"]["tools"]
            .as_array()?
            .iter()
            .map(|tool| tool["name"].clone())
            .collect(),
    )
}

#[test]
fn each_variant_that_passes_serves_exactly_the_approved_tools() {
    const PROGRAMS: &[&str] = &[
        "mcpermit",
        "mcpermit",
        "mcpermit",
        "@/installed/mcpermit",
        "@/installed/mcpermit",
        "bin/mcpermit",
        "~/mcpermit",
        "@/project/bin/mcpermit",
        "@/link/bin/mcpermit",
        "/proc/self/cwd/bin/mcpermit",
        "env|MCPERMIT_ROOT=.x|mcpermit",
    ];
    const WORDS: &[&str] = &[
        "--expect|DIGEST",
        "--root|.x",
        "--root=@/root",
        "--root|@/elsewhere",
        "--root|@/project/.x",
        "--workspace|.",
        "--policy-dialect|copilot",
    ];
    const VARIABLES: &[&str] = &[
        "MCPERMIT_ROOT=.x",
        "MCPERMIT_ROOT=@/root",
        "MCPERMIT_ROOT=@/link/.x",
        "MCPERMIT_ROOT=",
        "HOME=.",
        "XDG_CONFIG_HOME=@/project/.x",
        "PATH=bin:/usr/bin",
        "PATH=@/installed:/usr/bin",
        "PATH=@/link/bin",
        "MCPERMIT_WORKSPACE=.",
        "GH_TOKEN=",
    ];
    let (machine, digest) = hostile_project();
    let top = machine.path("").display().to_string();
    let fill = |text: &str| text.replace("@/", &top).replace("DIGEST", &digest);
    let (passed, wider) = (std::cell::Cell::new(0), std::cell::Cell::new(0));
    proptest!(seeded(160), |(program in select(PROGRAMS), more in subsequence(WORDS, 0..3), set in subsequence(VARIABLES, 0..3))| {
        let line = [&[program, "serve|s"], &more[..]].concat().join("|");
        let words: Vec<String> = line.split('|').map(fill).collect();
        let pairs = set.iter().filter_map(|pair| pair.split_once('='));
        let variables: Vec<(String, String)> = pairs.map(|(name, value)| (name.to_owned(), fill(value))).collect();
        let env: serde_json::Map<_, _> = variables.iter().map(|(name, value)| (name.clone(), json!(value))).collect();
        let server = json!({ "command": words[0], "args": words[1..], "env": env });
        machine.write_json("project/.mcp.json", &json!({ "mcpServers": { "s": server } }));
        let passes = machine.run("check --strict --no-config --approved approved project/.mcp.json").code == Some(0);
        let tools = served(&machine, &words, &variables);
        wider.set(wider.get() + usize::from(tools.as_ref().is_some_and(|tools| tools.len() > 1)));
        if passes {
            passed.set(passed.get() + 1);
            // A lock refuses another root's wider profile.
            let is_refused_by_lock = tools.is_none() && line.contains("DIGEST") && line.contains("elsewhere");
            prop_assert!(tools == Some(vec![json!("read")]) || is_refused_by_lock, "{server}: {tools:?}");
        }
    });
    assert!(
        passed.get() >= 15 && wider.get() >= 30,
        "{passed:?} passed, and {wider:?} served more"
    );
}
