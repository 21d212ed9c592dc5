//! `dnx`, `dotnet dnx` and `dotnet tool exec`.

use super::flags::{Flags, Others};
use super::{Launch, Pin, Source};
use crate::document::Text;

const FLAGS: Flags = Flags {
    with_value: &[
        "--source --add-source --configfile --framework -a --arch -v --verbosity --version",
    ],
    without_value: "-y --yes --prerelease --interactive --allow-roll-forward --disable-parallel \
        --ignore-failed-sources --no-http-cache",
    others: Others::Unknown,
};

pub fn dotnet(launch: &mut Launch, args: &[Text]) {
    match args {
        [name, rest @ ..] if name.value == "dnx" => dnx(launch, rest),
        [tool, exec, rest @ ..]
            if tool.value == "tool" && matches!(&**exec, "exec" | "execute") =>
        {
            dnx(launch, rest)
        }
        _ => {}
    }
}

pub fn dnx(launch: &mut Launch, args: &[Text]) {
    let own = args
        .split(|word| word.value == "--")
        .next()
        .unwrap_or_default();
    let Some(mut parsed) = FLAGS.parse(launch, own) else {
        return;
    };
    let Some(spec) = parsed.rest.first() else {
        return;
    };
    // Flags may follow the package, among the tool's own words.
    while let [_, after @ ..] = parsed.rest
        && let Ok(more) = (Flags {
            others: Others::TakeNone,
            ..FLAGS
        })
        .try_parse(after)
    {
        parsed.flags.extend(more.flags);
        parsed.rest = more.rest;
    }
    parsed
        .values("--source --add-source")
        .for_each(|address| launch.note_registry(address));
    if launch.is_judgeable(spec) {
        let flagged = parsed
            .values("--version")
            .last()
            .map_or("", |version| version);
        let (name, version) = spec.split_once('@').unwrap_or((spec, flagged));
        launch.fetch(spec, name, Source::NuGet, Pin::fixed_if(is_exact(version)));
    }
}

fn is_exact(version: &str) -> bool {
    let version = version
        .strip_prefix('[')
        .and_then(|inner| inner.strip_suffix(']'))
        .unwrap_or(version);
    let numbers: Vec<_> = version
        .split(['-', '+'])
        .next()
        .unwrap_or_default()
        .split('.')
        .collect();
    (3..=4).contains(&numbers.len())
        && numbers.iter().all(|number| number.parse::<u64>().is_ok())
        && !version.contains(['*', ','])
}
