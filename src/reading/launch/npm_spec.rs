//! npm's package specifiers, which pnpm, yarn, bun and deno share.

use super::facts::{Cause, Pin, Source};
use super::flags::Parsed;
use super::paths::is_local;
use super::reader::{Ecosystem, Reader, is_commit};
use crate::reading::document::Text;

const ARCHIVE_ENDINGS: &[&str] = &[".tgz", ".tar.gz", ".tar"];
#[rustfmt::skip]
const FORGES: &[&str] = &["https://github.com/", "https://gitlab.com/", "https://bitbucket.org/"];

/// Records the packages and registries that the flags name.
pub fn record_flags(reader: &mut Reader, parsed: &Parsed) {
    reader.uses(Ecosystem::Node);
    parsed.record_effects(reader);
    let known = reader.launch.fetches.len();
    for spec in parsed.packages() {
        package(reader, spec);
    }
    reader.mark_from_flag(known);
}

/// The first remaining word is the package, or only a program's name if a flag named the package.
pub fn record_tool_run(reader: &mut Reader, parsed: &Parsed) {
    record_flags(reader, parsed);
    let Some((first, args)) = parsed.rest.split_first() else {
        return;
    };
    if parsed.packages().next().is_some() {
        // npm hands this word to a shell.
        if first.contains(['$', '`', '"', ';', '&', '|']) {
            reader.obstacle(Cause::ShellLogic, first);
        }
        reader.tool_command(&parsed.rest, true);
        return reader.run(&parsed.rest);
    }
    package(reader, first);
    reader.tool_command(&parsed.rest, false);
    let name = split_version(without_alias(first)).0;
    let as_command = |program: &str| [&[first.with(program)], args].concat();
    match launcher_in(first) {
        Some(program) => reader.run(&as_command(program)),
        // A repository's name may still be a launcher's.
        None if !name.starts_with('@') && name.contains('/') => {
            let repository = name.split('#').next().unwrap_or(name);
            reader.give_to_server(args);
            reader.search_only(&as_command(repository.trim_end_matches(".git")));
        }
        None => reader.search(args),
    }
}

/// The program in a package that is itself a launcher or a wrapper.
pub fn launcher_in(spec: &str) -> Option<&str> {
    let package = split_version(without_alias(spec)).0;
    match package {
        "npm" | "npx" | "pnpm" | "pnpx" | "yarn" | "bun" | "deno" | "cnpm" | "vlt" | "pkgx"
        | "mise" | "cross-env" | "mcp-remote" | "smithery" => Some(package),
        "@pnpm/exe" => Some("pnpm"),
        "@yarnpkg/cli-dist" | "yarnpkg" => Some("yarn"),
        "@jdxcode/mise" => Some("mise"),
        "@jbangdev/jbang" => Some("jbang"),
        "@smithery/cli" => Some("smithery"),
        "@manzt/uv" => Some("uv"),
        _ => None,
    }
}

/// Parts `name@version`. The `@` of a scope is not the separator.
pub fn split_version(spec: &str) -> (&str, &str) {
    match spec.match_indices('@').find(|(at, _)| *at > 0) {
        Some((at, _)) => (&spec[..at], &spec[at + 1..]),
        None => (spec, ""),
    }
}

/// What `npm:name@version` or `alias@npm:name@version` stands for.
pub fn without_alias(spec: &str) -> &str {
    let target = spec
        .strip_prefix("npm:")
        .or(split_version(spec).1.strip_prefix("npm:"));
    target.unwrap_or(spec)
}

pub fn is_exact(version: &str) -> bool {
    let version = version.strip_prefix('=').unwrap_or(version);
    semver::Version::parse(version.strip_prefix('v').unwrap_or(version)).is_ok()
}

/// `name` or `@scope/name`, without anything that a shell would expand.
pub fn is_package_name(name: &str) -> bool {
    let is_part = |part: &str| {
        !part.is_empty()
            && part
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "-._~".contains(c))
    };
    match name
        .strip_prefix('@')
        .and_then(|scoped| scoped.split_once('/'))
    {
        Some((scope, name)) => is_part(scope) && is_part(name),
        None => is_part(name),
    }
}

fn is_archive(text: &str) -> bool {
    ARCHIVE_ENDINGS.iter().any(|ending| text.ends_with(ending))
}

pub fn package(reader: &mut Reader, spec: &Text) {
    if !reader.can_judge(spec) {
        return;
    }
    let target = without_alias(spec);
    let (name, version) = split_version(target);
    // A scoped name is a package even if it ends like an archive.
    let is_nameless = !name.starts_with('@') && (name.contains(['/', ':']) || is_archive(name));
    let location = if is_nameless || target.starts_with("git@") {
        target
    } else {
        version
    };
    if is_path(location) {
        return;
    }
    // The colon of `${VERSION:-latest}` starts no address.
    if location.contains(['/', ':']) && !location.starts_with('$') {
        return address(reader, spec, location);
    }
    let pin = Pin::fixed_if(is_package_name(name) && is_exact(version));
    reader.fetch(spec, name, Source::Npm, pin);
}

/// `owner/repository` is short for GitHub, so only more slashes make a path.
fn is_path(location: &str) -> bool {
    let before_commit = location.split('#').next().unwrap_or_default();
    let slashes = before_commit.matches('/').count();
    let is_bare_path = slashes > 1 || (slashes == 0 && is_archive(location));
    is_local(location) || (is_bare_path && !location.contains(':'))
}

/// A Git repository, or else a download.
fn address(reader: &mut Reader, spec: &Text, address: &str) {
    let (repository, fragment) = address.split_once('#').unwrap_or((address, ""));
    let is_on_forge = FORGES.iter().any(|forge| {
        let path = repository.strip_prefix(forge);
        path.is_some_and(|path| path.matches('/').count() == 1 && !is_archive(path))
    });
    // Elsewhere, npm takes even `https://host/name.git` for an archive, and ignores the fragment.
    if repository.to_ascii_lowercase().starts_with("http")
        && repository.contains("://")
        && !is_on_forge
    {
        return reader.fetch(spec, repository, Source::Download, Pin::Floating);
    }
    let commit = fragment
        .split_once("::path:")
        .map_or(fragment, |(commit, _)| commit);
    let pin = Pin::fixed_if(is_commit(commit) && fragment.matches("::").count() < 2);
    reader.fetch(spec, &format!("{repository}#COMMIT"), Source::Git, pin);
}
