//! npx, npm, pnpm, yarn and bun, and npm's package specifiers.

use super::flags::{Flags, Others, Parsed};
use super::{Launch, Pin, Risk, Source, is_commit, shell, wrappers};
use crate::document::Text;
use crate::text::listed;

const NPM_VALUES: &str = "--package -c --call --registry --cache --userconfig --globalconfig --prefix -C --loglevel \
    --node-options --shell --script-shell --before -w --workspace --proxy --https-proxy --cafile --omit --include \
    --tag";
const NPM_SWITCHES: &str = "-y --yes --no --no-* -q --quiet -s --silent --verbose -d -dd -ddd -f --force -g --global \
    --offline --prefer-offline --prefer-online --ignore-scripts --legacy-peer-deps --workspaces --ws -p --parseable \
    --include-workspace-root --audit --fund --progress --json --strict-ssl --update-notifier --engine-strict \
    --foreground-scripts --install-links --package-lock --strict-peer-deps --timing --unicode --ignore-existing";

const NPX: Flags = Flags {
    with_value: &["-p", NPM_VALUES],
    without_value: NPM_SWITCHES,
    others: Others::Unknown,
};
const NPM: Flags = Flags {
    with_value: &[NPM_VALUES],
    ..NPX
};
const PNPM: Flags = Flags {
    with_value: &["--package --allow-build --reporter --registry -C --dir -F --filter --loglevel"],
    without_value: "-s --silent -c --shell-mode -y --yes -w --workspace-root -r --recursive",
    others: Others::Unknown,
};
const YARN: Flags = Flags {
    with_value: &["-p --package --cwd"],
    without_value: "-q --quiet -s --silent",
    others: Others::Unknown,
};
const BUN: Flags = Flags {
    with_value: &["-p --package --cwd --env-file --registry"],
    without_value: "--bun -b --silent --verbose --no-install -y --yes --watch --hot --smol",
    others: Others::Unknown,
};

pub fn npx(launch: &mut Launch, args: &[Text]) {
    if let Some(parsed) = NPX.parse(launch, args) {
        execute(launch, &parsed, "-p --package");
    }
}

/// Unlike npx, `npm exec` goes on reading its own flags after the package, up to `--`.
pub fn npm(launch: &mut Launch, args: &[Text]) {
    let Some(mut parsed) = subcommand(launch, args, &NPM, "exec x") else {
        return;
    };
    let own = parsed
        .rest
        .iter()
        .position(|word| word.value == "--")
        .unwrap_or(parsed.rest.len());
    let already_ended = args[..args.len() - parsed.rest.len()]
        .last()
        .is_some_and(|word| word.value == "--");
    let mut remaining = if already_ended {
        &[]
    } else {
        &parsed.rest[..own]
    };
    while let [_, after @ ..] = remaining {
        let Ok(more) = Flags {
            others: Others::TakeNone,
            ..NPM
        }
        .try_parse(after) else {
            break;
        };
        parsed.flags.extend(more.flags);
        remaining = more.rest;
    }
    execute(launch, &parsed, "--package");
}

pub fn pnpm(launch: &mut Launch, args: &[Text]) {
    if let Some(parsed) = subcommand(launch, args, &PNPM, "dlx") {
        pnpm_dlx(launch, &parsed);
    }
}

pub fn pnpx(launch: &mut Launch, args: &[Text]) {
    if let Some(parsed) = PNPM.parse(launch, args) {
        pnpm_dlx(launch, &parsed);
    }
}

fn pnpm_dlx(launch: &mut Launch, parsed: &Parsed<'_>) {
    match parsed.rest.first() {
        Some(script) if parsed.has("-c --shell-mode") => {
            parsed
                .values("--package")
                .for_each(|spec| package(launch, spec));
            if !parsed.has("--package") {
                package(
                    launch,
                    &script.with(script.split(' ').next().unwrap_or_default()),
                );
            }
            shell::command_line(launch, parsed.rest, shell::Dialect::Posix);
        }
        _ => execute(launch, parsed, "--package"),
    }
}

pub fn yarn(launch: &mut Launch, args: &[Text]) {
    if let Some(parsed) = subcommand(launch, args, &YARN, "dlx") {
        execute(launch, &parsed, "-p --package");
    }
}

pub fn bun(launch: &mut Launch, args: &[Text]) {
    if let Some(parsed) = subcommand(launch, args, &BUN, "x") {
        execute(launch, &parsed, "-p --package");
    }
}

pub fn bunx(launch: &mut Launch, args: &[Text]) {
    if let Some(parsed) = BUN.parse(launch, args) {
        execute(launch, &parsed, "-p --package");
    }
}

/// The flags on both sides of a subcommand that fetches. Any other subcommand runs local code.
fn subcommand<'a>(
    launch: &mut Launch,
    args: &'a [Text],
    flags: &Flags,
    names: &str,
) -> Option<Parsed<'a>> {
    if args.iter().any(|word| listed(names, word)) {
        let before = flags.parse(launch, args)?;
        if let [name, rest @ ..] = before.rest
            && listed(names, name)
        {
            let mut parsed = flags.parse(launch, rest)?;
            parsed.flags.extend(before.flags);
            return Some(parsed);
        }
    }
    launch.pass_on(args);
    None
}

fn execute(launch: &mut Launch, parsed: &Parsed<'_>, package_flags: &str) {
    for flag in &parsed.flags {
        match (&*flag.name, &flag.value) {
            (name, Some(address)) if name == "--registry" || name.ends_with(":registry") => {
                launch.note_registry(address)
            }
            ("--no-strict-ssl", _) => launch.risks.push((Risk::TlsOff, flag.name.span)),
            ("--strict-ssl", Some(value)) if value.value == "false" => {
                launch.risks.push((Risk::TlsOff, value.span))
            }
            ("--node-options", Some(value)) => launch
                .assignments
                .push((value.with("NODE_OPTIONS"), value.clone())),
            ("-c" | "--call", Some(script)) => shell::script(launch, script, shell::Dialect::Posix),
            _ => {}
        }
    }
    let installed_only = parsed.has("--no --no-install") && !parsed.has("-y --yes");
    if !installed_only {
        parsed
            .values(package_flags)
            .for_each(|spec| package(launch, spec));
    }
    // npm reads `--yes true` as one setting.
    let rest = match parsed.rest {
        [value, rest @ ..] if listed("true false", value) && !parsed.flags.is_empty() => rest,
        rest => rest,
    };
    match rest {
        _ if installed_only || parsed.has(package_flags) => launch.run(rest),
        [spec, args @ ..] => {
            package(launch, spec);
            match split_version(spec).0 {
                "mcp-remote" => wrappers::mcp_remote(launch, args),
                "cross-env" => wrappers::env(launch, args),
                _ => launch.pass_on(args),
            }
        }
        [] => {}
    }
}

pub fn split_version(spec: &str) -> (&str, &str) {
    match spec.match_indices('@').find(|(at, _)| *at > 0) {
        Some((at, _)) => (&spec[..at], &spec[at + 1..]),
        None => (spec, ""),
    }
}

pub fn is_exact(version: &str) -> bool {
    semver::Version::parse(version.trim_start_matches(['=', 'v'])).is_ok()
}

fn package(launch: &mut Launch, spec: &Text) {
    if !launch.is_judgeable(spec) {
        return;
    }
    let (mut name, mut version) = split_version(spec);
    let is_address = name.contains(':')
        || (name.contains('/') && !name.starts_with('@'))
        || spec.starts_with("git@");
    if let Some(aliased) = spec.strip_prefix("npm:").or(version.strip_prefix("npm:")) {
        (name, version) = split_version(aliased);
    } else if is_address {
        version = spec;
    }
    let is_archive = |text: &str| {
        [".tgz", ".tar.gz", ".tar"]
            .iter()
            .any(|ending| text.ends_with(ending))
    };
    // GitHub's shorthand has one slash, so more make a path.
    let is_file = !spec.contains(':')
        && (is_archive(spec)
            || (is_address
                && spec
                    .split('#')
                    .next()
                    .is_some_and(|path| path.matches('/').count() > 1)));
    if is_file || (super::is_local(version) && !version.starts_with('~')) {
        return;
    }
    if !version.contains(['/', ':']) {
        return launch.fetch(spec, name, Source::Npm, Pin::fixed_if(is_exact(version)));
    }
    let (repository, commit) = version.split_once('#').unwrap_or((version, ""));
    let is_forge = [
        "https://github.com/",
        "https://gitlab.com/",
        "https://bitbucket.org/",
    ]
    .iter()
    .any(|forge| repository.starts_with(forge));
    if repository.starts_with("http")
        && (is_archive(repository) || !(is_forge || repository.ends_with(".git")))
    {
        launch.fetch(spec, repository, Source::Download, Pin::Floating);
    } else {
        let commit = commit.split("::").next().unwrap_or_default();
        launch.fetch(
            spec,
            &format!("{repository}#COMMIT"),
            Source::Git,
            Pin::fixed_if(is_commit(commit)),
        );
    }
}
