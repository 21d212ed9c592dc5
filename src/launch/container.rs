//! `docker run` and `podman run`.

use super::flags::{Flags, Others, Parsed};
use super::{Launch, Obstacle, Pin, Risk, Source, is_hex};
use crate::document::Text;
use crate::reference::has_reference;
use crate::text::listed;

const GLOBAL: Flags = Flags {
    with_value: &[],
    without_value: "-D --debug --tls --tlsverify -r --remote --syslog",
    others: Others::TakeValue,
};

macro_rules! run_flags {
    ($more:literal) => {
        Flags {
            with_value: &[],
            without_value: concat!(
                "-d --detach -i --interactive -t --tty -P --publish-all -q --quiet --rm --init --privileged \
                --read-only --no-healthcheck --oom-kill-disable --sig-proxy --use-api-socket \
                --disable-content-trust --help ",
                $more
            ),
            others: Others::TakeValue,
        }
    };
}

const DOCKER_RUN: Flags = run_flags!("");
const PODMAN_RUN: Flags = run_flags!(
    "--replace --rmi --env-host --http-proxy --no-hosts --read-only-tmpfs --tls-verify --rootfs --unsetenv-all --passwd"
);

pub fn docker(launch: &mut Launch, args: &[Text]) {
    engine(launch, args, &DOCKER_RUN);
}

pub fn podman(launch: &mut Launch, args: &[Text]) {
    engine(launch, args, &PODMAN_RUN);
}

fn engine(launch: &mut Launch, args: &[Text], run_flags: &Flags) {
    let Some(global) = GLOBAL.parse(launch, args) else {
        return;
    };
    let words = match global.rest {
        [container, rest @ ..] if container.value == "container" => rest,
        rest => rest,
    };
    match words {
        [run, rest @ ..] if run.value == "run" => {
            let Some(parsed) = run_flags.parse(launch, rest) else {
                return;
            };
            note_risks(launch, &parsed);
            parsed
                .values("-e --env")
                .for_each(|assignment| launch.note_assignment(assignment));
            match parsed.rest {
                [] => launch.obstruct(Obstacle::NoImage, run),
                [_, ..] if parsed.has("--rootfs") => {}
                [name, args @ ..] => {
                    image(launch, name);
                    match parsed.values("--entrypoint").last() {
                        Some(program) => {
                            launch.run(&[std::slice::from_ref(program), args].concat())
                        }
                        None => launch.pass_on(args),
                    }
                }
            }
        }
        [other, rest @ ..]
            if listed("exec compose mcp start attach", other) || other.contains(' ') =>
        {
            launch.obstruct(Obstacle::NoImage, other);
            launch.pass_on(rest);
        }
        _ => {}
    }
}

fn note_risks(launch: &mut Launch, parsed: &Parsed<'_>) {
    for flag in &parsed.flags {
        let value = flag.value.as_deref().unwrap_or_default();
        let risk = match &*flag.name {
            "--privileged" if value != "false" => Some(Risk::Privileged),
            "--cap-add" if listed("ALL SYS_ADMIN CAP_SYS_ADMIN", &value.to_ascii_uppercase()) => {
                Some(Risk::Privileged)
            }
            "--pid" if value == "host" => Some(Risk::Privileged),
            "--use-api-socket" if value != "false" => Some(Risk::EngineSocket),
            "--tls-verify" if value == "false" => Some(Risk::TlsOff),
            "-v" | "--volume" => {
                let drive = if matches!(value.as_bytes(), [b'A'..=b'Z' | b'a'..=b'z', b':', ..]) {
                    2
                } else {
                    0
                };
                mount_risk(
                    &value[..value[drive..]
                        .find(':')
                        .map_or(value.len(), |colon| drive + colon)],
                )
            }
            "--mount" => value.split(',').find_map(|part| {
                mount_risk(part.strip_prefix("source=").or(part.strip_prefix("src="))?)
            }),
            _ => None,
        };
        launch
            .risks
            .extend(risk.map(|risk| (risk, flag.value.as_ref().unwrap_or(&flag.name).span)));
    }
}

fn mount_risk(source: &str) -> Option<Risk> {
    let folder = source.trim_end_matches(['/', '\\', '.']);
    if [
        "docker.sock",
        "podman.sock",
        "containerd.sock",
        "docker_engine",
    ]
    .iter()
    .any(|socket| folder.ends_with(socket))
        || listed("/run /var/run", folder)
    {
        Some(Risk::EngineSocket)
    } else {
        (super::is_absolute(source) && matches!(folder.as_bytes(), [] | [_, b':']))
            .then_some(Risk::RootMounted)
    }
}

fn image(launch: &mut Launch, spec: &Text) {
    // A variable for the registry hides neither the tag nor the digest.
    let last = spec.rfind('/').map_or(0, |slash| slash + 1);
    if (has_reference(&spec[last..]) || spec[last..].contains('}')) && !super::is_latest(spec) {
        return launch.obstruct(Obstacle::Variable, spec);
    }
    let (named, digest) = spec[last..].split_once('@').unwrap_or((&spec[last..], ""));
    let (name, tag) = named.split_once(':').unwrap_or((named, ""));
    let is_digest = |text: &str| {
        text.strip_prefix("sha256:")
            .is_some_and(|hex| is_hex(hex, 64))
    };
    let pin = match tag.trim_start_matches('v') {
        _ if is_digest(digest) || is_digest(spec) => Pin::Fixed,
        version if digest.is_empty() && version.starts_with(|c: char| c.is_ascii_digit()) => {
            Pin::VersionTag
        }
        _ => Pin::Floating,
    };
    launch.fetch(spec, &spec[..last + name.len()], Source::Image, pin);
}
