//! What every server may read: the system's programs and libraries, and its own program with that program's runtime.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;

/// What an installation has below its prefix. `etc` is not among them, because a registry's sign-in can be there.
const PREFIX_PARTS: &[&str] = &[
    "bin",
    "sbin",
    "lib",
    "lib32",
    "lib64",
    "libexec",
    "share",
    "include",
    "pyvenv.cfg",
];
const SYSTEM_PREFIXES: &[&str] = &["/", "/usr", "/usr/local"];

/// `hosts`, `resolv.conf` and `nsswitch.conf` are left out, so that every name is asked of `dns.rs` as it is written.
#[rustfmt::skip]
const OF_SYSTEM: &[&str] = &[
    "/etc/ld.so.cache", "/etc/ld.so.preload", "/etc/localtime", "/etc/timezone", "/etc/locale.alias", "/etc/passwd",
    "/etc/group", "/etc/os-release", "/etc/mime.types", "/etc/services", "/etc/protocols", "/etc/gitconfig",
    "/etc/gitattributes", "/etc/fonts", "/etc/ssl/certs", "/etc/ssl/cert.pem", "/etc/ssl/openssl.cnf",
    "/etc/pki/tls/certs", "/etc/pki/tls/openssl.cnf", "/etc/pki/ca-trust", "/etc/ca-certificates",
    "/etc/crypto-policies", "/var/lib/ca-certificates", "/nix/store", "/gnu/store", "/dev/random", "/dev/urandom",
    "/proc/cpuinfo", "/proc/meminfo", "/proc/stat", "/proc/loadavg", "/proc/uptime", "/proc/version",
    "/proc/filesystems", "/proc/sys/vm/overcommit_memory", "/sys/devices/system/cpu",
    "/sys/kernel/mm/transparent_hugepage",
];
/// Debian keeps parts of these runtimes in `/etc`, in a folder for each version.
const RUNTIMES_IN_ETC: &[&str] = &["python", "java", "perl"];

pub const WRITABLE_DEVICES: &[&str] = &["/dev/null", "/dev/zero", "/dev/full"];

/// How many scripts may stand between a command and the program that runs it.
const MAX_INTERPRETERS: usize = 4;

/// `ruleset.rs` follows no link, so a part of a prefix that is one grants nothing.
pub fn of_system() -> Vec<PathBuf> {
    let is_runtime = |entry: &fs::DirEntry| {
        RUNTIMES_IN_ETC
            .iter()
            .any(|name| entry.file_name().to_string_lossy().starts_with(name))
    };
    let runtimes = fs::read_dir("/etc")
        .into_iter()
        .flatten()
        .flatten()
        .filter(is_runtime)
        .map(|entry| entry.path());
    let named = OF_SYSTEM
        .iter()
        .filter_map(|path| fs::canonicalize(path).ok());
    SYSTEM_PREFIXES
        .iter()
        .flat_map(|prefix| parts_of(Path::new(prefix)))
        .chain(named)
        .chain(runtimes)
        .collect()
}

/// The installations of `program` and of its interpreters, which are looked for in `search_path`.
///
/// A server may have written some of these files, so only programs and their libraries come of it.
pub fn of_program(program: &Path, search_path: Option<&OsStr>) -> Vec<PathBuf> {
    let mut places = Vec::new();
    let mut next = Some(program.to_owned());
    for _ in 0..MAX_INTERPRETERS {
        let Some((written, start)) = next
            .take()
            .and_then(|path| Some((path.clone(), start_of_program(&path)?)))
        else {
            break;
        };
        let Ok(real) = fs::canonicalize(&written) else {
            break;
        };
        // A Python environment is found by the link in it, and its interpreter by where that leads.
        let folders = [
            written
                .parent()
                .and_then(|folder| fs::canonicalize(folder).ok()),
            real.parent().map(Path::to_owned),
        ];
        places.extend(
            folders
                .iter()
                .flatten()
                .flat_map(|folder| installation_around(folder)),
        );
        places.push(real);
        next = interpreter_in(&start, search_path);
    }
    let own_files = users_own_folders();
    places.retain(|place| !own_files.iter().any(|folder| folder.starts_with(place)));
    places
}

fn parts_of(prefix: &Path) -> Vec<PathBuf> {
    PREFIX_PARTS.iter().map(|part| prefix.join(part)).collect()
}

/// For a program in `folder`.
fn installation_around(folder: &Path) -> Vec<PathBuf> {
    // A Node.js package finds its dependencies beside it, and so does one of Homebrew's.
    let packages = folder
        .ancestors()
        .filter(|above| above.ends_with("node_modules") || above.ends_with("Cellar"))
        .last();
    let mut places = Vec::from_iter(packages.map(Path::to_owned));
    let home = std::env::home_dir().and_then(|home| fs::canonicalize(home).ok());
    if let Some(prefix) = folder
        .parent()
        .filter(|prefix| folder.ends_with("bin") && Some(*prefix) != home.as_deref())
    {
        places.extend(parts_of(prefix));
        // conda has its certificates there.
        places.extend(["ssl/cacert.pem", "ssl/openssl.cnf"].map(|file| prefix.join(file)));
    }
    places
}

/// `~/.local/share` looks like a part of an installation, and holds the keyring.
fn users_own_folders() -> Vec<PathBuf> {
    let Ok(user) = etcetera::base_strategy::choose_native_strategy() else {
        return Vec::new();
    };
    let folders = [
        user.home_dir().join(".local/share"),
        user.home_dir().to_owned(),
        user.data_dir(),
        user.config_dir(),
    ];
    folders
        .iter()
        .filter_map(|folder| fs::canonicalize(folder).ok())
        .collect()
}

/// The first bytes of an executable or a script. `None` for any other file.
fn start_of_program(path: &Path) -> Option<Vec<u8>> {
    let mut start = Vec::new();
    File::open(which::which(path).ok()?)
        .ok()?
        .take(1024)
        .read_to_end(&mut start)
        .ok()?;
    (start.starts_with(b"#!") || start.starts_with(b"\x7fELF")).then_some(start)
}

fn interpreter_in(start: &[u8], search_path: Option<&OsStr>) -> Option<PathBuf> {
    let text = String::from_utf8_lossy(start.strip_prefix(b"#!")?);
    let mut lines = text.lines();
    let mut words = lines.next()?.split_whitespace();
    // Where the interpreter's path is too long or has a space, Python's installers go by way of a shell.
    let through_shell = lines
        .next()
        .and_then(|line| line.strip_prefix("'''exec' "))
        .and_then(shlex::split);
    let name = match (words.next()?, &through_shell) {
        ("/bin/sh", Some(command)) => command.first()?,
        ("/usr/bin/env" | "/bin/env", _) => words
            .find(|word| *word != "-S")
            .filter(|word| !word.starts_with('-'))?,
        (path, _) => path,
    };
    which::which_in(name, search_path, "/").ok()
}
