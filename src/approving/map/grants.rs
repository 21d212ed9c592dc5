//! A profile's `Sandbox` as the folders of this machine.

use std::path::{Path, PathBuf};

use crate::approving::profile::{Profile, cache_folder, repository_of};
use crate::approving::settings::Store;
use crate::error::Misfit;
use crate::reading::formats::Sandbox;
use crate::reading::launch::{DATA, HOME, REPOSITORY, WORKSPACE};
use crate::reading::model::{ROOT_VARIABLE, data_folder};
use crate::reading::reach::HostGrant;

/// Below the home folder, and below the user's cache folder: where launchers keep what they run.
const IN_HOME: &[&str] = &[
    ".npm",
    ".bun",
    ".yarn",
    ".local/share/uv",
    ".local/share/pnpm",
    ".local/share/pipx",
    ".local/pipx",
];
const IN_CACHE: &[&str] = &[
    "mcpermit", "uv", "pip", "pipx", "pnpm", "yarn", "node", "node-gyp", "deno",
];
const CACHE_VARIABLES: &[&str] = &[
    "npm_config_cache",
    "NPM_CONFIG_CACHE",
    "UV_CACHE_DIR",
    "UV_PYTHON_INSTALL_DIR",
];

/// What one server may reach. Each path has had its links followed.
#[derive(Clone, Default, PartialEq)]
pub struct Grants {
    pub read: Vec<PathBuf>,
    pub write: Vec<PathBuf>,
    pub network: Vec<HostGrant>,
}

impl Grants {
    /// `None` for a profile without a `Sandbox`. Without a workspace, the places below it are left out.
    pub(super) fn of(
        profile: &Profile,
        workspace: Option<&Path>,
        root: Option<&Path>,
    ) -> Result<Option<Self>, Misfit> {
        let Some(Sandbox {
            read,
            write,
            network,
            ..
        }) = &profile.descriptor().sandbox
        else {
            return Ok(None);
        };
        let folders = Folders::new(profile, workspace, root)?;
        // The server could put a link in the place of anything inside a folder that it may write to.
        let is_inside_writable = |place: &str| {
            write.iter().any(|folder| {
                Path::new(place)
                    .parent()
                    .is_some_and(|above| above.starts_with(folder))
            })
        };
        let real_places = |places: &[String]| -> Result<Vec<PathBuf>, Misfit> {
            let own = places.iter().filter(|place| !is_inside_writable(place));
            own.filter_map(|place| folders.real_place(place).transpose())
                .collect()
        };

        let (read, mut write) = (real_places(read)?, real_places(write)?);
        let caches = folders.caches();
        if write
            .iter()
            .any(|place| caches.iter().any(|cache| overlap(place, cache)))
        {
            return Err(Misfit::GrantChangesCache);
        }
        write.extend(
            root.filter(|_| profile.uses(DATA))
                .map(|root| data_folder(&real(root), profile.id().as_str())),
        );
        let network = network
            .iter()
            .map(|host| host.parse().map_err(|_| Misfit::BreaksRules))
            .collect::<Result<_, _>>()?;
        Ok(Some(Self {
            read,
            write,
            network,
        }))
    }
}

struct Folders {
    home: PathBuf,
    workspace: Option<PathBuf>,
    repository: Option<PathBuf>,
    /// Every settings root that is known. A descriptor that is only tried must not reach them either.
    roots: Vec<PathBuf>,
}

impl Folders {
    fn new(
        profile: &Profile,
        workspace: Option<&Path>,
        root: Option<&Path>,
    ) -> Result<Self, Misfit> {
        let roots = [
            root.map(Path::to_owned),
            Store::default_root().ok(),
            std::env::var_os(ROOT_VARIABLE).map(PathBuf::from),
        ];
        Ok(Self {
            home: real(&std::env::home_dir().ok_or(Misfit::UnusableHome)?),
            workspace: workspace.map(real),
            repository: workspace
                .filter(|_| profile.uses(REPOSITORY))
                .and_then(repository_of),
            roots: roots
                .iter()
                .flatten()
                .filter(|root| root.is_absolute() || root.exists())
                .map(|root| real(root))
                .collect(),
        })
    }

    /// `None` for a place below `{data}`, which is granted anyway, or below a folder that is not known yet.
    fn real_place(&self, written: &str) -> Result<Option<PathBuf>, Misfit> {
        let below = |placeholder| Some(written.strip_prefix(placeholder)?.trim_start_matches('/'));
        let in_project = below(WORKSPACE)
            .map(|rest| (&self.workspace, rest))
            .or(below(REPOSITORY).map(|rest| (&self.repository, rest)));
        let place = match in_project {
            _ if written.starts_with(DATA) => return Ok(None),
            Some((None, _)) => return Ok(None),
            // A project's files come from others, so its links must not widen what was approved.
            Some((Some(folder), rest)) => Some(real(&folder.join(rest)))
                .filter(|place| place.starts_with(folder))
                .ok_or(Misfit::GrantLeavesFolder)?,
            None => real(&below(HOME).map_or(written.into(), |rest| self.home.join(rest))),
        };
        if self.home.starts_with(&place) || self.roots.iter().any(|root| overlap(&place, root)) {
            return Err(Misfit::GrantTooWide);
        }
        Ok(Some(place))
    }

    fn caches(&self) -> Vec<PathBuf> {
        let own = cache_folder();
        let in_cache = own
            .iter()
            .flat_map(|own| IN_CACHE.iter().map(|name| own.with_file_name(name)));
        let in_home = IN_HOME.iter().map(|name| self.home.join(name));
        let named = CACHE_VARIABLES
            .iter()
            .filter_map(std::env::var_os)
            .map(PathBuf::from)
            .filter(|path| path.is_absolute());
        let of_kernel = ["/proc", "/sys"].map(PathBuf::from);
        in_cache
            .chain(in_home)
            .chain(named)
            .chain(of_kernel)
            .map(|path| real(&path))
            .collect()
    }
}

fn overlap(first: &Path, second: &Path) -> bool {
    first.starts_with(second) || second.starts_with(first)
}

/// With every link followed, as far as the path exists.
fn real(path: &Path) -> PathBuf {
    let resolved = |existing: &Path| {
        let (real, rest) = (
            dunce::canonicalize(existing).ok()?,
            path.strip_prefix(existing).ok()?,
        );
        Some(real.components().chain(rest.components()).collect())
    };
    path.ancestors()
        .find_map(resolved)
        .unwrap_or_else(|| path.to_owned())
}
