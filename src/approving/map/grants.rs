//! A profile's `Sandbox` as the folders of this machine.

use std::collections::HashSet;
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
    /// The Node.js or Python of a package that mcpermit has installed. The package's own files do not get to name one.
    pub runtime: Option<PathBuf>,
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
        let named = |places: &[String]| {
            Vec::from_iter(places.iter().filter_map(|place| folders.fill_in(place)))
        };
        let (named_read, named_write) = (named(read), named(write));
        let (read, mut write) = (
            folders.real_places(&named_read)?,
            folders.real_places(&named_write)?,
        );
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

        // Whoever made a link there, an author of the project or the server at an earlier start, must not choose what is granted.
        let untrusted: HashSet<&Path> = write
            .iter()
            .chain(&folders.workspace)
            .chain(&folders.repository)
            .map(PathBuf::as_path)
            .collect();
        let is_untrusted =
            |link: PathBuf| link.ancestors().any(|folder| untrusted.contains(folder));
        if named_read
            .iter()
            .chain(&named_write)
            .flat_map(|place| links_on_the_way(place))
            .any(is_untrusted)
        {
            return Err(Misfit::GrantThroughLink);
        }

        let network = network
            .iter()
            .map(|host| host.parse().map_err(|_| Misfit::BreaksRules))
            .collect::<Result<_, _>>()?;
        Ok(Some(Self {
            read,
            write,
            network,
            runtime: None,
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
            workspace: workspace.filter(|_| profile.uses_workspace()).map(real),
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
    fn fill_in(&self, written: &str) -> Option<PathBuf> {
        let folders = [
            (HOME, Some(&self.home)),
            (WORKSPACE, self.workspace.as_ref()),
            (REPOSITORY, self.repository.as_ref()),
            (DATA, None),
        ];
        for (placeholder, folder) in folders {
            if let Some(below) = written.strip_prefix(placeholder) {
                return Some(folder?.join(below.trim_start_matches('/')));
            }
        }
        Some(written.into())
    }

    fn real_places(&self, places: &[PathBuf]) -> Result<Vec<PathBuf>, Misfit> {
        let places: Vec<PathBuf> = places.iter().map(|place| real(place)).collect();
        let is_too_wide = |place: &PathBuf| {
            self.home.starts_with(place) || self.roots.iter().any(|root| overlap(place, root))
        };
        if places.iter().any(is_too_wide) {
            Err(Misfit::GrantTooWide)
        } else {
            Ok(places)
        }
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

/// Where each link is that would be followed to reach `path`.
fn links_on_the_way(path: &Path) -> Vec<PathBuf> {
    let (mut links, mut paths) = (Vec::new(), vec![path.components().collect::<PathBuf>()]);
    while let Some(path) = paths.pop() {
        for step in path.ancestors() {
            if let (Ok(target), Some(above), Some(name)) =
                (step.read_link(), step.parent(), step.file_name())
                && let link = real(above).join(name)
                && !links.contains(&link)
            {
                paths.push(real(above).join(target).components().collect());
                links.push(link);
            }
        }
    }
    links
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
