//! uv, uvx and pipx, and Python requirements.

use pep440_rs::{Operator, Version, VersionSpecifiers};

use super::flags::{Flags, Others, Parsed};
use super::{Launch, Pin, Risk, Source, is_commit};
use crate::document::Text;

const UV: Flags = Flags {
    with_value: &[
        "-w --with --with-editable --with-requirements --env-file -p --python --python-platform --index \
        --default-index -i --index-url --extra-index-url -f --find-links --index-strategy --keyring-provider -P \
        --upgrade-package --upgrade-group --resolution --prerelease --prerelease-package --fork-strategy \
        --exclude-newer --exclude-newer-package --no-sources-package --reinstall-package --link-mode -C \
        --config-setting --config-settings-package --no-build-isolation-package --no-build-package \
        --no-binary-package --cache-dir --refresh-package --color --allow-insecure-host --trusted-host --directory \
        --project --config-file --python-preference",
        "--from -c --constraints --constraint -b --build-constraints --overrides --torch-backend",
        "--extra --no-extra --group --no-group --only-group --no-editable-package --package",
    ],
    without_value: "-q --quiet -v --verbose -n -U --upgrade --isolated --offline --refresh --reinstall --locked \
        --frozen --no-* -m --module -s --script --gui-script --dev --only-dev --all-extras --all-groups \
        --all-packages --active --exact --inexact --native-tls --system-certs --managed-python --compile-bytecode \
        --preview --lfs",
    others: Others::Unknown,
};

const PIPX: Flags = Flags {
    with_value: &[
        "--spec --with --python --python-args --fetch-python -i --index-url --pip-args --cooldown --backend",
    ],
    without_value: "--no-cache --refresh --no-path-check --path --pypackages --system-site-packages -e --editable \
        --fetch-missing-python -q --quiet -v --verbose --global",
    others: Others::Unknown,
};

pub fn uv(launch: &mut Launch, args: &[Text]) {
    let Some(global) = uv_flags(launch, args) else {
        return;
    };
    match global.rest {
        [tool, rest @ ..] if tool.value == "tool" => {
            if let Some(Parsed {
                rest: [run, rest @ ..],
                ..
            }) = uv_flags(launch, rest)
                && matches!(&**run, "run" | "uvx")
            {
                uvx(launch, rest);
            }
        }
        [run, rest @ ..] if run.value == "run" => {
            match uv_flags(launch, rest).map(|parsed| parsed.rest) {
                Some([script, ..]) if script.contains("://") => {
                    launch.fetch(script, script, Source::Download, Pin::Floating)
                }
                Some(program) => launch.run(program),
                None => {}
            }
        }
        _ => {}
    }
}

pub fn uvx(launch: &mut Launch, args: &[Text]) {
    if let Some(parsed) = uv_flags(launch, args) {
        tool(launch, &parsed, "--from");
    }
}

pub fn pipx(launch: &mut Launch, args: &[Text]) {
    let Some(Parsed {
        rest: [run, rest @ ..],
        ..
    }) = PIPX.parse(launch, args)
    else {
        return;
    };
    if run.value == "run"
        && let Some(parsed) = PIPX.parse(launch, rest)
    {
        note_extras(launch, &parsed);
        let other_index = parsed
            .values("--pip-args")
            .filter(|words| words.contains("index-url"));
        launch
            .risks
            .extend(other_index.map(|words| (Risk::OtherRegistry, words.span)));
        if !parsed.has("--path") {
            tool(launch, &parsed, "--spec");
        }
    }
}

fn uv_flags<'a>(launch: &mut Launch, args: &'a [Text]) -> Option<Parsed<'a>> {
    UV.parse(launch, args)
        .inspect(|parsed| note_extras(launch, parsed))
}

/// Further packages, and where all of them come from.
fn note_extras(launch: &mut Launch, parsed: &Parsed<'_>) {
    for list in parsed.values("-w --with") {
        requirement_list(list).for_each(|spec| requirement(launch, &list.with(spec.trim())));
    }
    for file in parsed
        .values("--with-requirements")
        .filter(|file| file.contains("://"))
    {
        launch.fetch(file, file, Source::Download, Pin::Floating);
    }
    for address in
        parsed.values("--index --default-index -i --index-url --extra-index-url -f --find-links")
    {
        launch.note_registry(address);
    }
    launch.risks.extend(
        parsed
            .values("--allow-insecure-host --trusted-host")
            .map(|host| (Risk::TlsOff, host.span)),
    );
}

/// A comma parts two requirements, unless it is among extras or between two bounds.
fn requirement_list(list: &str) -> impl Iterator<Item = &str> {
    let mut in_extras = false;
    let mut start = 0;
    let commas = list.char_indices().filter_map(move |(at, character)| {
        in_extras = (in_extras || character == '[') && character != ']';
        let parts = character == ','
            && !in_extras
            && !list[at + 1..]
                .trim_start()
                .starts_with(['<', '>', '=', '!', '~']);
        parts.then_some(at)
    });
    commas
        .chain([list.len()])
        .map(move |end| &list[std::mem::replace(&mut start, end + 1)..end])
}

fn tool(launch: &mut Launch, parsed: &Parsed<'_>, source_flag: &str) {
    let Some((command, args)) = parsed.rest.split_first() else {
        return;
    };
    let is_interpreter = command.split('@').next().is_some_and(|name| {
        matches!(
            name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.'),
            "python" | "pypy" | "cpython"
        )
    });
    match parsed.values(source_flag).last() {
        Some(source) => requirement(launch, source),
        None if is_interpreter => {}
        None => requirement(launch, command),
    }
    launch.pass_on(args);
}

fn requirement(launch: &mut Launch, spec: &Text) {
    if spec.is_empty() || !launch.is_judgeable(spec) {
        return;
    }
    let without_marker = spec.split(';').next().unwrap_or_default().trim();
    let mut in_extras = false;
    let ends_name = |c: char| {
        in_extras = (in_extras || c == '[') && c != ']';
        !in_extras && "@=<>!~( +:".contains(c)
    };
    let name_end = without_marker
        .find(ends_name)
        .unwrap_or(without_marker.len());
    let (name, constraint) = without_marker.split_at(name_end);
    let target = match constraint.trim_start().strip_prefix('@') {
        _ if constraint.starts_with(['+', ':']) => Some(without_marker),
        target => target.map(str::trim),
    };
    let is_file = name.contains(['/', '\\'])
        || [".whl", ".tar.gz", ".py"]
            .iter()
            .any(|ending| without_marker.ends_with(ending));
    match target {
        Some(path) if super::is_local(path) => {}
        Some(address) if address.starts_with("git+") => git(launch, spec, address),
        Some(address) if address.contains("://") => {
            launch.fetch(spec, address, Source::Download, Pin::Floating)
        }
        Some(version) => launch.fetch(
            spec,
            name,
            Source::PyPi,
            Pin::fixed_if(version.parse::<Version>().is_ok()),
        ),
        None if is_file => {}
        None => {
            let bounds = constraint
                .trim_matches(['(', ')', ' '])
                .parse::<VersionSpecifiers>()
                .unwrap_or_default();
            let is_exact = bounds
                .iter()
                .any(|bound| matches!(bound.operator(), Operator::Equal | Operator::ExactEqual));
            launch.fetch(spec, name, Source::PyPi, Pin::fixed_if(is_exact));
        }
    }
}

/// The ref follows the last `@` of the path; the one in `git@host` is a user.
fn git(launch: &mut Launch, spec: &Text, address: &str) {
    let (address, fragment) = address.split_at(address.find(['#', '?']).unwrap_or(address.len()));
    let path = address
        .find("://")
        .and_then(|scheme| Some(scheme + 3 + address[scheme + 3..].find('/')?))
        .unwrap_or(0);
    let (repository, commit) = match address[path..].rfind('@') {
        Some(at) => (&address[..path + at], &address[path + at + 1..]),
        None => (address, ""),
    };
    launch.fetch(
        spec,
        &format!("{repository}@COMMIT{fragment}"),
        Source::Git,
        Pin::fixed_if(is_commit(commit)),
    );
}
