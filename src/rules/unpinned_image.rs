use crate::entry::Entry;
use crate::finding::{Check, Finding, Rule, Severity};
use crate::launch::{Pin, Source};
use crate::secrets::{quote, veil};

pub static RULE: Rule = Rule {
    id: "unpinned-image",
    summary: "A container image has no digest.",
    why: "Any tag can be moved to other content, a version tag too. In a host's file a version tag is a warning.",
    example: example!("unpinned-image", "descriptor.json"),
    check: Check::All(check),
};

fn check(entry: &Entry<'_>, findings: &mut Vec<Finding>) {
    for image in entry
        .launch
        .fetches
        .iter()
        .filter(|fetch| fetch.source == Source::Image)
    {
        let (severity, problem) = match image.pin {
            Pin::Fixed => continue,
            Pin::VersionTag => (
                super::strict_in_profiles(entry),
                "has a tag that can be moved",
            ),
            Pin::Floating => (Severity::Error, "is not pinned to a digest"),
        };
        let help = match image.name.contains('/') {
            true => format!(
                "write `{}@sha256:DIGEST`; `docker images --digests` shows it",
                veil(&image.name)
            ),
            false => format!(
                "write `{}@sha256:DIGEST`, or the `sha256:` ID of an image that you build yourself",
                veil(&image.name)
            ),
        };
        let help = super::with_way_out(&help, entry, image.guessed_in.as_deref());
        findings.push(RULE.at(
            severity,
            image.spec.span,
            format!("the image {} {problem}", quote(&image.spec)),
            help,
        ));
    }
}
