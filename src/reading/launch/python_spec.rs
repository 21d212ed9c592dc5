//! Python requirements, as uv and pipx take them.

use pep440_rs::{Operator, Version, VersionSpecifiers};

use super::facts::{Pin, Source};
use super::paths::is_local;
use super::reader::{Reader, is_commit, is_hex};
use crate::reading::document::Text;

/// The packages whose program is itself a launcher.
#[rustfmt::skip]
const LAUNCHERS: &[&str] = &[
    "uv", "pipx", "pip", "deno", "fastmcp", "jbang", "jgo", "docker-compose", "podman-compose",
];

/// Records that a launcher would fetch a tool's package and run the tool. `source` names the package where the tool's name does not.
pub fn record_tool_run(reader: &mut Reader, source: Option<&Text>, command_line: &[Text]) {
    let Some((command, args)) = command_line.split_first() else {
        return;
    };
    if let Some(source) = source {
        record_requirement(reader, source);
        reader.tool_command(command_line, true);
        // uv runs any program on the path, whether or not the package has it.
        return reader.run(command_line);
    }
    record_requirement(reader, command);
    reader.tool_command(command_line, false);
    let name = without_extras(split_name(command).0).to_ascii_lowercase();
    if LAUNCHERS.contains(&&*name) {
        reader.run_as(command.with(name), args);
    } else {
        reader.search(args);
    }
}

/// The requirements in one value of `--with`. A comma among extras, or between two bounds, parts nothing.
pub fn split_list(list: &str) -> Vec<&str> {
    let mut requirements = Vec::new();
    let mut start = 0;
    let mut in_extras = false;
    for (at, character) in list.char_indices() {
        match character {
            '[' => in_extras = true,
            ']' => in_extras = false,
            ',' if !in_extras
                && !list[at + 1..]
                    .trim_start()
                    .starts_with(['<', '>', '=', '!', '~']) =>
            {
                requirements.push(list[start..at].trim());
                start = at + 1;
            }
            _ => {}
        }
    }
    requirements.push(list[start..].trim());
    requirements
}

/// Parts the name and its extras from the version or the address.
pub fn split_name(spec: &str) -> (&str, &str) {
    let mut in_extras = false;
    for (at, character) in spec.char_indices() {
        match character {
            '[' => in_extras = true,
            ']' => in_extras = false,
            '@' | '=' | '<' | '>' | '!' | '~' | '(' | ' ' | '+' | ':' if !in_extras => {
                return spec.split_at(at);
            }
            _ => {}
        }
    }
    (spec, "")
}

pub fn without_extras(name: &str) -> &str {
    name.split('[').next().unwrap_or_default()
}

/// A name and its extras, without anything that a shell would expand.
pub fn is_package_name(name: &str) -> bool {
    let name = without_extras(name);
    !name.is_empty()
        && name
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-._".contains(c))
}

pub fn record_requirement(reader: &mut Reader, spec: &Text) {
    if spec.is_empty() || !reader.can_judge(spec) {
        return;
    }
    let without_marker = spec.split(';').next().unwrap_or_default().trim();
    let (name, constraint) = split_name(without_marker);
    // In `git+https://…` and `https://…`, what looked like a name is the scheme.
    if constraint.starts_with(['+', ':']) && constraint.contains(':') {
        return address(reader, spec, without_marker);
    }
    // `web3.py` is a package, so only a slash or an archive's ending makes a file.
    let is_archive = [".whl", ".tar.gz"]
        .iter()
        .any(|ending| name.ends_with(ending));
    if name.contains(['/', '\\']) || (is_archive && constraint.is_empty()) {
        return;
    }
    let is_exact = match constraint.trim_start().strip_prefix('@').map(str::trim) {
        Some(path) if is_local(path) => return,
        Some(target) if target.contains("://") => return address(reader, spec, target),
        Some(version) => version.parse::<Version>().is_ok(),
        None => exact_bound(constraint).is_some(),
    };
    let pin = Pin::fixed_if(is_exact && is_package_name(name));
    reader.fetch(spec, name, Source::PyPi, pin);
}

/// The version of a bound such as `==1.2`, if `constraint` has one.
pub fn exact_bound(constraint: &str) -> Option<String> {
    let bounds: VersionSpecifiers = constraint.trim_matches(['(', ')', ' ']).parse().ok()?;
    let exact = bounds
        .iter()
        .find(|bound| matches!(bound.operator(), Operator::Equal | Operator::ExactEqual))?;
    Some(exact.version().to_string())
}

/// The one spelling of a name that indexes use.
pub fn normalised(name: &str) -> String {
    let parts: Vec<&str> = name
        .split(['-', '_', '.'])
        .filter(|part| !part.is_empty())
        .collect();
    parts.join("-").to_ascii_lowercase()
}

/// A Git repository, or an archive. Only a wheel with a `#sha256=` fragment is pinned, since building a source archive fetches more.
fn address(reader: &mut Reader, spec: &Text, address: &str) {
    if address.starts_with("git+") {
        return git(reader, spec, address);
    }
    let (location, fragment) = address.split_once('#').unwrap_or((address, ""));
    let has_digest = fragment
        .strip_prefix("sha256=")
        .is_some_and(|digest| is_hex(digest, 64));
    let pin = Pin::fixed_if(location.ends_with(".whl") && has_digest);
    reader.fetch(spec, location, Source::Download, pin);
}

/// The commit follows the last `@` of the path. The `@` in `git@host` comes before the path.
fn git(reader: &mut Reader, spec: &Text, address: &str) {
    let (address, fragment) = address.split_at(address.find(['#', '?']).unwrap_or(address.len()));
    let host_start = address.find("://").map_or(0, |scheme_end| scheme_end + 3);
    let path_start = host_start + address[host_start..].find('/').unwrap_or(0);
    let (repository, commit) = match address[path_start..].rfind('@') {
        Some(at) => (&address[..path_start + at], &address[path_start + at + 1..]),
        None => (address, ""),
    };
    // `COMMIT` is meant literally: a finding shows this name as the form to write.
    let name = format!("{repository}@COMMIT{fragment}");
    reader.fetch(spec, &name, Source::Git, Pin::fixed_if(is_commit(commit)));
}
