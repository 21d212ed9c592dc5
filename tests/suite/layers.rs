//! The source keeps the shape that `docs/architecture.md` describes.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use syn::visit::Visit;

use crate::machine::PROJECT;

/// A module's path from the crate's root, such as `["lint", "engine"]`.
type ModulePath = Vec<String>;

const WINGS: [&str; 3] = ["reading", "approving", "running"];

/// The paths that one file mentions, from the crate's root.
#[derive(Default)]
struct Imports {
    module: ModulePath,
    paths: Vec<ModulePath>,
    /// What each name stands for that a `use` brings in. Others may reach it through this module.
    names: BTreeMap<String, ModulePath>,
}

impl Imports {
    /// Makes a path that is written in this file start at the crate's root.
    fn rooted(&self, written: &[String]) -> ModulePath {
        let mut path = self.module.clone();
        for segment in written {
            match segment.as_str() {
                "crate" => path.clear(),
                "super" => drop(path.pop()),
                "self" => {}
                _ => path.push(segment.clone()),
            }
        }
        path
    }

    fn add_use(&mut self, prefix: &[String], tree: &syn::UseTree) {
        let with = |name: &syn::Ident| [prefix, &[name.to_string()]].concat();
        let (path, alias) = match tree {
            syn::UseTree::Path(step) => return self.add_use(&with(&step.ident), &step.tree),
            syn::UseTree::Group(group) => {
                return group
                    .items
                    .iter()
                    .for_each(|item| self.add_use(prefix, item));
            }
            syn::UseTree::Name(name) => (with(&name.ident), Some(&name.ident)),
            syn::UseTree::Rename(name) => (with(&name.ident), Some(&name.rename)),
            syn::UseTree::Glob(_) => (prefix.to_vec(), None),
        };
        let path = self.rooted(&path);
        match alias.map(ToString::to_string) {
            Some(alias) if alias == "self" => self
                .names
                .extend(path.last().map(|name| (name.clone(), path.clone()))),
            Some(alias) => drop(self.names.insert(alias, path.clone())),
            None => {}
        }
        self.paths.push(path);
    }
}

impl Visit<'_> for Imports {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.add_use(&[], &item.tree);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        let segments: Vec<String> = path
            .segments
            .iter()
            .map(|segment| segment.ident.to_string())
            .collect();
        self.paths.push(self.rooted(&segments));
        syn::visit::visit_path(self, path);
    }

    /// An inline module holds unit tests, or the exports for fuzzing.
    fn visit_item_mod(&mut self, _: &syn::ItemMod) {}

    /// `pub(super)` imports nothing.
    fn visit_visibility(&mut self, _: &syn::Visibility) {}
}

#[derive(Default)]
struct Sources(BTreeMap<ModulePath, Imports>);

impl Sources {
    fn of_project() -> Self {
        let mut sources = Self::default();
        sources.add_folder(&Path::new(PROJECT).join("src"), &[]);
        sources
    }

    fn add_folder(&mut self, folder: &Path, module: &[String]) {
        for entry in fs::read_dir(folder).unwrap() {
            let path = entry.unwrap().path();
            let name = path.file_stem().unwrap().to_str().unwrap();
            let inner = [module, &[name.to_owned()]].concat();
            match name {
                "lib" | "main" | "tests" => {}
                _ if path.is_dir() => self.add_folder(&path, &inner),
                "mod" => self.add(module.to_vec(), &fs::read_to_string(&path).unwrap()),
                _ => self.add(inner, &fs::read_to_string(&path).unwrap()),
            }
        }
    }

    fn add(&mut self, module: ModulePath, text: &str) {
        let mut imports = Imports {
            module: module.clone(),
            ..Imports::default()
        };
        imports.visit_file(&syn::parse_file(text).unwrap());
        self.0.insert(module, imports);
    }

    /// The file that defines what `path` names, through any re-export.
    fn defining_file(&self, path: &[String]) -> Option<&ModulePath> {
        let (module, imports) = (1..=path.len())
            .rev()
            .find_map(|length| self.0.get_key_value(&path[..length]))?;
        let rest = &path[module.len()..];
        match rest.first().and_then(|name| imports.names.get(name)) {
            // A `use` of another crate looks like a name inside this module, and leads no further.
            Some(target) if self.is_in_another_file(target, module) => {
                self.defining_file(&[target, &rest[1..]].concat())
            }
            _ => Some(module),
        }
    }

    fn is_in_another_file(&self, path: &[String], module: &ModulePath) -> bool {
        !path.starts_with(module)
            || path
                .get(..=module.len())
                .is_some_and(|child| self.0.contains_key(child))
    }

    fn files_used_by(&self, module: &ModulePath) -> BTreeSet<&ModulePath> {
        let used = self.0[module]
            .paths
            .iter()
            .filter_map(|path| self.defining_file(path));
        used.filter(|file| *file != module).collect()
    }

    /// The files that are in a circle of imports, or that lead into one.
    fn in_circles(&self) -> Vec<String> {
        let mut left: BTreeMap<_, _> = self
            .0
            .keys()
            .map(|module| (module, self.files_used_by(module)))
            .collect();
        while let Some(free) = left
            .iter()
            .find(|(_, used)| used.iter().all(|file| !left.contains_key(file)))
            .map(|(module, _)| *module)
        {
            left.remove(free);
        }
        left.keys().map(|module| module.join("/")).collect()
    }
}

#[test]
fn imports_point_down_the_table_of_layers() {
    let page = fs::read_to_string(Path::new(PROJECT).join("docs/architecture.md")).unwrap();
    let first_cells = page
        .lines()
        .filter(|line| line.starts_with("| `"))
        .filter_map(|row| row.split('|').nth(1));
    let names = first_cells.flat_map(|cell| cell.split('`').skip(1).step_by(2));
    let layers: Vec<&str> = names
        .filter_map(|name| name.strip_suffix('/').or(name.strip_suffix(".rs")))
        .collect();
    let depth = |module: &ModulePath| {
        let path = module.join("/") + "/";
        let found = layers
            .iter()
            .position(|layer| path.starts_with(&format!("{layer}/")));
        found.unwrap_or_else(|| panic!("{path} is not in the table"))
    };
    let sources = Sources::of_project();
    // A wing's own file only lists its folders.
    for module in sources
        .0
        .keys()
        .filter(|module| module.len() > 1 || !WINGS.contains(&module[0].as_str()))
    {
        for used in sources.files_used_by(module) {
            assert!(
                depth(module) <= depth(used),
                "{module:?} imports {used:?}, which is above it"
            );
        }
    }
}

#[test]
fn only_the_running_wing_starts_a_process_or_uses_the_network() {
    let reaches_out = |path: &ModulePath| {
        path.iter()
            .any(|name| ["tokio", "reqwest"].contains(&name.as_str()))
            || path
                .windows(2)
                .any(|pair| pair == ["process", "Command"] || pair == ["std", "net"])
    };
    let sources = Sources::of_project();
    let reaching = sources
        .0
        .iter()
        .filter(|(_, imports)| imports.paths.iter().any(reaches_out));
    let mut wings: BTreeSet<&str> = reaching.map(|(module, _)| module[0].as_str()).collect();
    wings.retain(|name| WINGS.contains(name));
    assert_eq!(Vec::from_iter(wings), ["running"]);
}

#[test]
fn no_files_import_each_other() {
    assert_eq!(Sources::of_project().in_circles(), [""; 0]);
}

#[test]
fn a_circle_inside_a_folder_is_seen_through_a_re_export() {
    let mut sources = Sources::default();
    let module = |path: &str| path.split('/').map(str::to_owned).collect();
    sources.add(module("a"), "mod b; mod c; pub use b::B;");
    sources.add(module("a/b"), "use std::fmt; pub struct B(super::c::C);");
    sources.add(module("a/c"), "pub struct C;");
    assert_eq!(sources.in_circles(), [""; 0]);
    sources.add(module("a/c"), "use crate::a::B; pub struct C(Box<B>);");
    assert_eq!(sources.in_circles(), ["a", "a/b", "a/c"]);
}
