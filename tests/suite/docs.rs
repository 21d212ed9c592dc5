//! Generated files are current, and the code keeps the shape that the docs describe.

use std::fs;
use std::path::{Path, PathBuf};

use crate::sandbox::{PROJECT, Sandbox};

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
        assert!(Sandbox::new().ok(line).stdout == read(file), "stale; run: cargo run -- {line} > {file}");
    }
}

#[test]
fn every_command_has_help_and_a_completion() {
    let sandbox = Sandbox::new();
    let help = sandbox.ok("--help").says("Examples:").stdout;
    let commands: Vec<&str> = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .map_while(|line| line.split_whitespace().next())
        .collect();
    assert!(commands.len() > 20);
    let (completions, manual) = (sandbox.ok("completions bash").stdout, read("docs/commands.md"));
    for command in commands.into_iter().filter(|command| *command != "help") {
        sandbox.ok(&format!("{command} --help")).says("Usage");
        assert!(completions.contains(command) && manual.contains(&format!("`{command}")), "{command}");
    }
}

#[test]
fn imports_point_down_the_table_of_layers() {
    fn sources(path: PathBuf) -> Vec<PathBuf> {
        fs::read_dir(&path).map_or_else(
            |_| vec![path.clone()],
            |entries| entries.flat_map(|entry| sources(entry.unwrap().path())).collect(),
        )
    }
    let table = read("docs/architecture.md");
    let rows = table.lines().filter(|line| line.starts_with("| `")).filter_map(|row| row.split('|').nth(1));
    let layers: Vec<&str> = rows
        .flat_map(|cell| cell.split('`').skip(1).step_by(2))
        .filter_map(|name| name.strip_suffix('/').or(name.strip_suffix(".rs")))
        .collect();
    let source = Path::new(PROJECT).join("src");
    for file in sources(source.clone()) {
        let module =
            file.strip_prefix(&source).unwrap().iter().next().unwrap().to_str().unwrap().trim_end_matches(".rs");
        let place =
            layers.iter().position(|layer| *layer == module).unwrap_or_else(|| panic!("{module} is not in the table"));
        let text = read(&file);
        for import in text.split("crate::").skip(1) {
            let names = import
                .strip_prefix('{')
                .map_or_else(|| import.split([':', ';']).next(), |group| group.split('}').next())
                .unwrap();
            let upward = names.split(',').find(|name| layers[..place].contains(&name.trim()));
            assert_eq!(upward, None, "{} imports upwards", file.display());
        }
    }
}
