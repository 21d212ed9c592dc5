//! Generated files are current, and the manual's examples work.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::machine::{MCPERMIT, Machine, PROJECT, Run, local, with};

fn read(relative: impl AsRef<Path>) -> String {
    fs::read_to_string(Path::new(PROJECT).join(relative)).unwrap()
}

#[test]
fn generated_files_are_current() {
    for (line, file) in [
        ("schema descriptor", "schemas/descriptor.schema.json"),
        ("schema settings", "schemas/settings.schema.json"),
        ("schema config", "schemas/config.schema.json"),
        ("explain --markdown", "docs/rules.md"),
    ] {
        assert!(
            Machine::new().ok(line).stdout == read(file),
            "stale; run: cargo run -- {line} > {file}"
        );
    }
}

#[test]
fn every_command_has_help_and_a_completion() {
    let machine = Machine::new();
    let help = machine.ok("--help").says("Examples:").stdout;
    let commands: Vec<&str> = help
        .lines()
        .take_while(|line| *line != "Options:")
        .filter_map(|line| line.strip_prefix("  ")?.split_whitespace().next())
        .collect();
    assert!(commands.len() > 20);
    let (completions, manual) = (
        machine.ok("completions bash").stdout,
        read("docs/commands.md"),
    );
    let mut pages = help.clone();
    for command in commands {
        pages += &format!(
            "\n---- {command}\n{}",
            machine.ok(&format!("{command} --help")).stdout
        );
        assert!(
            completions.contains(command) && manual.contains(&format!("`{command}")),
            "{command}"
        );
    }
    insta::assert_snapshot!(pages);
}

#[test]
fn every_link_of_the_manual_leads_somewhere() {
    let pages = fs::read_dir(Path::new(PROJECT).join("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    for page in pages.chain(["README.md", "CHANGELOG.md"].map(|name| Path::new(PROJECT).join(name)))
    {
        for link in read(&page)
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split(')').next())
        {
            if link.starts_with("https://") {
                continue;
            }
            let (file, section) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() {
                page.clone()
            } else {
                page.with_file_name(file)
            };
            assert!(target.exists(), "{}: {link}", page.display());
            assert!(
                section.is_empty() || sections(&read(target)).contains(section),
                "{}: {link}",
                page.display()
            );
        }
    }
}

/// The anchors that GitHub gives to a page's headings.
fn sections(page: &str) -> BTreeSet<String> {
    let headings = page
        .lines()
        .filter(|line| line.starts_with('#'))
        .map(|line| line.trim_start_matches(['#', ' ']));
    let anchor = |heading: &str| {
        heading
            .to_lowercase()
            .replace(' ', "-")
            .replace(|c: char| !c.is_alphanumeric() && c != '-', "")
    };
    headings.map(anchor).collect()
}

/// The fenced blocks of one language.
fn blocks(page: &str, language: &str) -> Vec<String> {
    read(page)
        .split(&format!("```{language}\n"))
        .skip(1)
        .map(|rest| rest.split("```").next().unwrap().to_owned())
        .collect()
}

#[test]
fn the_readmes_diagnostic_is_real() {
    let machine = Machine::new();
    machine.write(
        "descriptor.json",
        read("fixtures/rules/unpinned-package/fail/descriptor.json"),
    );
    machine.run("check").fails().says(
        blocks("README.md", "console")[0]
            .strip_prefix("$ mcpermit check\n")
            .unwrap(),
    );
}

/// The peer tests run the pages that start a real server: the README and the gateway's.
#[test]
#[cfg(unix)]
fn the_manuals_examples_work() {
    let machine = Machine::new();
    machine.write("team-notes.json", &blocks("docs/descriptors.md", "json")[0]);
    machine.write(
        "root/mcp-servers.json",
        &blocks("docs/settings.md", "json")[0],
    );
    machine.write("mcpermit.toml", &blocks("docs/check.md", "toml")[0]);
    machine.write(
        ".vscode/mcp.json",
        r#"{"servers": {"notes": {"command": "docker", "args": ["run", "-i", "notes"]}}}"#,
    );
    machine
        .ok("check --strict")
        .says("3 files")
        .says("1 waived");
    let path = format!(
        "{}:/usr/bin:/bin",
        Path::new(MCPERMIT).parent().unwrap().display()
    );
    for script in [
        "docs/settings.md",
        "docs/setup.md",
        "docs/sdk.md",
        "docs/policy.md",
    ]
    .into_iter()
    .flat_map(|page| blocks(page, "sh"))
    {
        Run::from(
            machine
                .program("/bin/sh")
                .env("PATH", &path)
                .args(["-ec", &script])
                .output()
                .unwrap(),
        )
        .passes();
    }
    machine.ok("check --strict");
}

#[test]
fn the_manuals_reports_have_the_real_keys() {
    let machine = Machine::new();
    machine.write_json(
        "a.json",
        &with(local("a"), json!({ "Command": "no-such-program" })),
    );
    machine.write_json("b.json", &with(local("b"), json!({ "Tools": ["*"] })));
    for (page, line, list) in [
        ("docs/check.md", "check b.json", "findings"),
        ("docs/probe.md", "test --from a.json --consent", "servers"),
    ] {
        let keys = |report: Value| {
            report[list][0]
                .as_object()
                .unwrap()
                .keys()
                .cloned()
                .collect::<BTreeSet<_>>()
        };
        assert_eq!(
            keys(serde_json::from_str(&blocks(page, "json")[0]).unwrap()),
            keys(machine.run(&format!("{line} --format json")).json())
        );
    }
}
