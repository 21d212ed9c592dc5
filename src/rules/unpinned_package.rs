use crate::entry::Entry;
use crate::finding::{Check, Finding, Rule};
use crate::launch::{Pin, Source};
use crate::secrets::{quote, veil};

pub static RULE: Rule = Rule {
    id: "unpinned-package",
    summary: "A launcher fetches something other than one exact version or a full commit.",
    why: "A tag, range or branch runs whatever was published last, with the user's rights and without review. The rule \
        reads npx, npm, pnpm, yarn, bun, deno, uv, pipx, dnx and `go run`, through shells and other wrappers. An \
        installed program or a local script needs no pin. A pinned package's own dependencies can still change.",
    example: example!("unpinned-package", "descriptor.json"),
    check: Check::All(check),
};

fn check(entry: &Entry<'_>, findings: &mut Vec<Finding>) {
    for fetch in entry
        .launch
        .fetches
        .iter()
        .filter(|fetch| fetch.pin != Pin::Fixed)
    {
        let name = veil(&fetch.name);
        let (lacks, help) = match fetch.source {
            Source::Image => continue,
            Source::Npm | Source::NuGet => (
                "one version",
                format!("write `{name}@X.Y.Z`, with the version that you reviewed"),
            ),
            Source::PyPi => (
                "one version",
                format!("write `{name}==X.Y.Z`, with the version that you reviewed"),
            ),
            Source::Go => (
                "one version",
                format!("write `{name}@vX.Y.Z`, with the version that you reviewed"),
            ),
            Source::Git => (
                "a commit",
                format!("write `{name}`, with all 40 digits of the commit that you reviewed"),
            ),
            Source::Download => (
                "its content",
                "use an exact version from a registry, a local copy, or a wheel with `#sha256=`"
                    .to_owned(),
            ),
        };
        let help = super::with_way_out(&help, entry, fetch.guessed_in.as_deref());
        findings.push(RULE.error(
            fetch.spec.span,
            format!("{} is not pinned to {lacks}", quote(&fetch.spec)),
            help,
        ));
    }
}
