//! `deno run`.

use super::flags::{Flags, Others};
use super::node::{is_exact, split_version};
use super::{Launch, Pin, Risk, Source};
use crate::document::Text;
use crate::text::listed;

const FLAGS: Flags = Flags {
    with_value: &[
        "-c --config --import-map --cert --conditions --ext --location --seed --preload --require \
        --minimum-dependency-age --cpu-prof-dir --cpu-prof-name --cpu-prof-interval -L --log-level",
    ],
    without_value: "--allow-* --deny-* -R -W -N -E -S -I -P --env-file --env -r --reload --frozen --node-modules-dir \
        --check --v8-flags --watch* --inspect* -A -q --quiet --no-* --cached-only --unstable* --lock --vendor -y --yes \
        --unsafely-ignore-certificate-errors",
    others: Others::Unknown,
};

pub fn deno(launch: &mut Launch, args: &[Text]) {
    let mut rest = args;
    let mut bare_names_are_npm = false;
    while let Some(parsed) = FLAGS.parse(launch, rest) {
        parsed
            .values("--preload --require")
            .for_each(|spec| module(launch, spec));
        let tls_off = parsed
            .flags
            .iter()
            .filter(|flag| flag.name.starts_with("--unsafely-ignore-cert"));
        launch
            .risks
            .extend(tls_off.map(|flag| (Risk::TlsOff, flag.name.span)));
        let [word, after @ ..] = parsed.rest else {
            return;
        };
        let is_lock_file = parsed
            .flags
            .last()
            .is_some_and(|flag| flag.name.value == "--lock" && flag.value.is_none())
            && (word.ends_with(".lock") || word.ends_with(".json"));
        if !is_lock_file && !listed("run serve x", word) {
            if bare_names_are_npm && !word.contains(':') && !super::is_local(word) {
                return module(launch, &word.with(format!("npm:{}", word.value)));
            }
            return module(launch, word);
        }
        bare_names_are_npm |= word.value == "x";
        rest = after;
    }
}

fn module(launch: &mut Launch, spec: &Text) {
    if !launch.is_judgeable(spec) {
        return;
    }
    match spec.split_once(':') {
        Some((registry @ ("npm" | "jsr"), package)) => {
            let (name, version) = split_version(package.trim_start_matches('/'));
            let version = version.split('/').next().unwrap_or_default();
            launch.fetch(
                spec,
                &format!("{registry}:{name}"),
                Source::Npm,
                Pin::fixed_if(is_exact(version)),
            );
        }
        Some(("http" | "https", _)) => launch.fetch(spec, spec, Source::Download, Pin::Floating),
        _ => {}
    }
}
