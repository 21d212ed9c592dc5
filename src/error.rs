//! Why an operation did not happen.
//!
//! A message names the cause, in words that fit any program that uses the library. The command line adds the
//! command or flag to try next, in `cli/failure.rs`.

use std::io;
use std::path::{Path, PathBuf};

use crate::reading::diagnostic::Diagnostic;
use crate::reading::model::{GITHUB_REVIEW_CONTEXT, ProfileId};
use crate::reading::secrets::safe_path;

/// The result of an operation.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an operation did not happen. Neither `Display` nor `Debug` shows a secret.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file broke the rules.
    #[error("{outcome}")]
    Invalid {
        /// What did not happen because of it.
        outcome: String,
        /// Every problem that was found.
        diagnostics: Vec<Diagnostic>,
    },
    /// The selection was refused as a whole.
    #[error("{}", .0.iter().map(Refusal::to_string).collect::<Vec<_>>().join("\n"))]
    Refused(Vec<Refusal>),
    /// The operating system refused.
    #[error("cannot {action} {}: {source}", safe_path(path))]
    Io {
        /// What was tried.
        action: &'static str,
        /// On what.
        path: PathBuf,
        /// The system's answer.
        source: io::Error,
    },
    /// Any user could have changed the settings, so they enable nothing.
    #[error("every user can write to {0}, so it enables nothing; review the settings, then run: chmod o-w {0}", safe_path(.path))]
    WorldWritable {
        /// The root, the settings file, or a folder on the way to it.
        path: PathBuf,
    },
    /// Another writer kept the lock on this file for too long.
    #[error("another mcpermit is still changing {}; try again", safe_path(.0))]
    Busy(PathBuf),
    /// Another program saved this file after it was read, so nothing was written.
    #[error("another program changed {} meanwhile, so it was left as that program saved it; try again", safe_path(.0))]
    ChangedMeanwhile(PathBuf),
    /// A file that was found in a folder leads out of that folder, so nothing was written.
    #[error(
        "{} leads out of the folder, to {}, so it was left as it is; to change that file, name it",
        safe_path(link),
        safe_path(target)
    )]
    LinkLeavesTree {
        /// The path that was found.
        link: PathBuf,
        /// Where it leads.
        target: PathBuf,
    },
    /// The keyring did not take the request.
    #[error(transparent)]
    Keyring(#[from] KeyringUnavailable),
    /// The default root is in the home folder, which is not known.
    #[error("the home folder is unknown, so there is no default folder for the settings")]
    NoHome,
    /// The changed settings would pass a limit, which is named here.
    #[error("the settings would no longer load, so nothing was saved: {0}")]
    SettingsPastLimit(String),
    /// A host's file cannot hold an entry for each profile.
    #[error(
        "these profiles would make {host}'s file pass the limit of {max_values} values or of its size, so nothing was emitted"
    )]
    TooManyEntries {
        /// The host's name.
        host: &'static str,
        /// How many values its file may have.
        max_values: usize,
    },
    /// This folder was given for its descriptors, and has none.
    #[error("the folder {} holds no descriptor", safe_path(.0))]
    NoDescriptors(PathBuf),
    /// A file that is not a descriptor names a profile that would be pruned. It may be that profile's, with mistakes.
    #[error(
        "{} names `{id}` but is not a descriptor, so nothing was pruned; correct it or move it",
        safe_path(path)
    )]
    UnrecognisedMention {
        /// The file.
        path: PathBuf,
        /// The profile.
        id: ProfileId,
    },
    /// The text is not a token that mcpermit stores.
    #[error("that is not a whole fine-grained GitHub token, which starts with github_pat_")]
    MalformedToken,
    /// The profile has no credential. Its ID is not repeated, because a token may have been typed in its place.
    #[error("of the built-in profiles, only `{GITHUB_REVIEW_CONTEXT}` has a credential")]
    TakesNoCredential,
    /// A person's own credential cannot be stored or used as it was given.
    #[error(transparent)]
    Credential(#[from] UnfitCredential),
    /// The gateway's program was given as a whole command line, or with a credential in it.
    #[error("the gateway's command must be one program: a bare name or a path")]
    NotOneProgram,
    /// A host would expand a part of this path, or could not be given it.
    #[error("a host would misread the path {}: it has a $ or is not Unicode", safe_path(.0))]
    AmbiguousPath(PathBuf),
    /// The name is not a kind of file. These are.
    #[error("the kinds are {}", .0.join(", "))]
    UnknownKind(Vec<&'static str>),
}

/// Why a credential does not fit a profile. No message repeats a name, because a value may have been typed in its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's message says what it is")]
pub enum UnfitCredential {
    #[error("a built-in profile takes no sign-in of your own")]
    BuiltIn,
    #[error("this server is called over HTTP, so it takes a header or OAuth, and no variable")]
    VariableForRemote,
    #[error(
        "this server is a local program, so it takes a variable, and neither a header nor OAuth"
    )]
    HeaderForLocal,
    #[error("that is not the name of a variable or a header")]
    MalformedName,
    #[error("the profile sets that name itself")]
    SetByProfile,
    #[error("a launcher, a runtime or the transport reads that name, so a sign-in may not set it")]
    Reserved,
    #[error("the value is shorter than 4 bytes, longer than 32 KiB, or has a control character")]
    MalformedValue,
    #[error(
        "under that name, the value does not look like a credential; any other setting belongs in the descriptor, where it is reviewed"
    )]
    NotACredential,
    #[error(
        "an OAuth token is for one server, and the address now leads to another; sign in to that one"
    )]
    OAuthForOtherServer,
    #[error(
        "a saved profile has this ID, another launch or address, and a sign-in that this would displace"
    )]
    UsedBySavedProfile,
}

/// There is no keyring, or it is locked or does not answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "the system's keyring is absent, locked or not answering, and a token is never stored in a file; {KEYRING_ADVICE}"
)]
pub struct KeyringUnavailable;

const KEYRING_ADVICE: &str = if cfg!(any(windows, target_os = "macos")) {
    "sign in to a desktop and unlock it"
} else {
    "install and unlock a Secret Service such as gnome-keyring, in a D-Bus session"
};

/// Why one profile, or all of them, cannot be used.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Refusal {
    /// No profile has this ID.
    #[error("there is no profile `{0}`")]
    Unknown(String),
    /// No descriptor among those that were given has this ID.
    #[error("no descriptor there has the ID `{0}`")]
    NotInFolder(String),
    /// A tool's name was given in place of this profile's ID.
    #[error("`{0}` is a tool, not a profile; it belongs to `{1}`")]
    IsTool(String, ProfileId),
    /// The ID was given twice.
    #[error("`{0}` is named twice")]
    Repeated(ProfileId),
    /// The master switch is off.
    #[error("the master switch is off")]
    MasterOff,
    /// The profile's own switch is off.
    #[error("`{0}` is off")]
    Off(ProfileId),
    /// No profile is on.
    #[error("no profile is on")]
    NothingOn,
    /// A notice stands for this ID, with this reason.
    #[error("`{0}` needs review: {1}")]
    NeedsReview(String, String),
    /// The same, where a migration has dropped the entry, so that only a backup holds it.
    #[error("`{0}` needs review: {1}")]
    Dropped(String, String),
    /// No usable token is stored.
    #[error("`{0}` has no usable token")]
    NoCredential(ProfileId),
    /// The token cannot be read.
    #[error("the token of `{0}` cannot be read: {1}")]
    Keyring(ProfileId, KeyringUnavailable),
    /// The organisation's policy does not admit the profile, for this reason.
    #[error("policy does not admit `{0}`: {1}")]
    Policy(ProfileId, String),
    /// The profile does not fit what was asked of it.
    #[error("`{0}` {1}")]
    Unfit(ProfileId, Misfit),
}

/// Why a profile does not fit what was asked of it. Each message follows the profile's ID.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's message says what it is")]
pub enum Misfit {
    #[error("has `ToolRules` that cannot be used with this machine's folders")]
    BreaksRules,
    #[error("changed after it was reviewed; review it again")]
    ChangedSinceReview,
    #[error("has changed since this gateway started; restart it in the host")]
    ChangedSinceStart,
    #[error("clashes with an entry that is left out; remove that entry first")]
    ClashesWithLeftOut,
    #[error("is a custom profile and has no default")]
    HasNoDefault,
    #[error("has a sign-in that was stored for another launch or address, and is withheld")]
    SignInWithheld,
    #[error("had a sign-in, which has been forgotten")]
    SignInForgotten,
    #[error("is built in and cannot be removed")]
    IsBuiltIn,
    #[error("has `{0}`, which only the gateway enforces")]
    KeyNeedsGateway(&'static str),
    #[error("has a credential, which only the gateway binds")]
    CredentialNeedsGateway,
    #[error("needs the gateway for its allowlist, because this host cannot hide tools")]
    AllowlistNeedsGateway,
    #[error("has no private folder to start in")]
    NoStartFolder,
    #[error("needs the home folder, which is unknown or has a $ in its name")]
    UnusableHome,
    #[error("would start from a path with a $ in it, which the runtime expands")]
    DollarInPath,
    #[error("names a folder of this machine, which other machines do not have")]
    LocalFolder,
    #[error("has a * in its address, which a policy would read as a wildcard")]
    WildcardInAddress,
    #[error("is not the profile that this entry is locked to")]
    OtherDigest,
    #[error("is not listed, as it is saved here, by a managed policy of this machine")]
    NotInManagedPolicy,
    #[error("is admitted by policy only through the gateway")]
    PolicyNeedsGateway,
    #[error("is admitted by policy only with another program as its gateway")]
    OtherGatewayCommand,
    #[error("needs a workspace, and none was given")]
    NoWorkspace,
    #[error("needs a workspace, and the one that was given is not a folder")]
    NoSuchWorkspace,
    #[error("needs a project's folder as its workspace, and not the home folder or a drive's root")]
    WorkspaceTooWide,
    #[error("needs a workspace inside a Git repository of the same owner")]
    NoRepository,
    #[error(
        "needs a project's repository, and the one that holds the workspace is the home folder or above it"
    )]
    RepositoryTooWide,
    #[error(
        "cannot be given this workspace, because its launch would misread a character of the path"
    )]
    WorkspaceMisread,
    #[error(
        "needs its `{{data}}` folder, which only a saved profile has, at a path that its launch reads as it is"
    )]
    NoDataFolder,
    #[error(
        "has a new `DependenciesAsOf`, and what its server wrote beside its code has yet to be carried over"
    )]
    DataNotCarried,
    #[error("has frozen dependencies, which need a cache of each user's own")]
    FrozenNeedsGateway,
    #[error("has a `Sandbox` that would let it reach the home folder or mcpermit's settings")]
    GrantTooWide,
    #[error("has a `Sandbox` that would let it change a package cache, or the kernel's own files")]
    GrantChangesCache,
    #[error(
        "has a `Sandbox` with a place that is reached through a link in the project, or in a folder that the server may change"
    )]
    GrantThroughLink,
    #[error("has a `Sandbox`, which cannot be enforced here: {0}")]
    NoSandbox(SandboxFault),
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(vec![refusal])
    }
}

impl Error {
    pub(crate) fn io(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Io {
            action,
            path: path.to_owned(),
            source,
        }
    }

    pub(crate) fn invalid(outcome: impl Into<String>, diagnostics: Vec<Diagnostic>) -> Self {
        Self::Invalid {
            outcome: outcome.into(),
            diagnostics,
        }
    }
}

/// Every value, or else every refusal.
pub fn all_or_none<T>(results: impl IntoIterator<Item = Result<T, Refusal>>) -> Result<Vec<T>> {
    let (mut values, mut refusals) = (Vec::new(), Vec::new());
    for result in results {
        match result {
            Ok(value) => values.push(value),
            Err(refusal) => refusals.push(refusal),
        }
    }
    if refusals.is_empty() {
        Ok(values)
    } else {
        Err(Error::Refused(refusals))
    }
}

/// Why a system cannot enforce a sandbox.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SandboxFault {
    /// It is not Linux on x86-64 or ARM64.
    #[error("mcpermit has a sandbox only for Linux on x86-64 and ARM64")]
    OtherSystem,
    /// The kernel was built or started without Landlock.
    #[error("this kernel has no Landlock, or it is switched off")]
    NoLandlock,
    /// The kernel has only this version of Landlock.
    #[error("this kernel has version {0} of Landlock, and version 4 (Linux 6.7) is needed")]
    OldLandlock(u32),
    /// Yama, a container or another sandbox keeps mcpermit from answering its children's system calls.
    #[error(
        "the system does not let mcpermit supervise a process, as in some containers or with `kernel.yama.ptrace_scope` above 1"
    )]
    NoSupervision,
    /// A step failed on a system that seemed fit.
    #[error("the sandbox could not be set up")]
    Setup,
    /// What had to be denied was not, or the other way round.
    #[error("the sandbox failed the test that it makes before each start")]
    Proof,
}
