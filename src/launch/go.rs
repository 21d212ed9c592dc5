//! `go run`.

use super::flags::{Flags, Others, Parsed};
use super::{Launch, Pin, Source, is_commit};
use crate::document::Text;

const FLAGS: Flags = Flags {
    with_value: &[
        "-C -p -exec -tags -mod -modfile -overlay -pgo -pkgdir -ldflags -gcflags -asmflags -gccgoflags \
        -buildmode -compiler -installsuffix -toolexec -covermode -coverpkg",
    ],
    without_value: "",
    others: Others::TakeNone,
};

pub fn go(launch: &mut Launch, args: &[Text]) {
    // Go reads `--flag` as `-flag`.
    let one_dash = |word: &Text| {
        word.strip_prefix('-')
            .filter(|rest| rest.len() > 1 && rest.starts_with('-'))
            .map(|rest| word.with(rest))
    };
    let args: Vec<Text> = args
        .iter()
        .map(|word| one_dash(word).unwrap_or_else(|| word.clone()))
        .collect();
    if let Some(Parsed {
        rest: [run, rest @ ..],
        ..
    }) = FLAGS.parse(launch, &args)
        && run.value == "run"
        && let Some(Parsed {
            rest: [spec, ..], ..
        }) = FLAGS.parse(launch, rest)
        && launch.is_judgeable(spec)
        && let Some((name, query)) = spec.split_once('@')
    {
        let is_version = query
            .strip_prefix('v')
            .is_some_and(|version| semver::Version::parse(version).is_ok());
        launch.fetch(
            spec,
            name,
            Source::Go,
            Pin::fixed_if(is_version || is_commit(query)),
        );
    }
}
