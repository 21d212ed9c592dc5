//! Making a check of descriptors agree with an import of them.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use crate::lint::{self, FileKind, LintedFile, Linter, diagnose};
use crate::profile::{DescriptorFolder, is_set_apart};

/// Adds the files that an import of `folder` would read and the walk did not: it also follows links, does not read
/// `.gitignore`, and refuses any JSON that does not parse.
pub fn add_what_import_reads(walked: &mut Vec<LintedFile>, folder: &Path, linter: &Linter) {
    let absolute = |file: &LintedFile| linter.absolute(&file.path);
    let known: HashSet<PathBuf> = walked
        .iter()
        .filter(|file| file.identity.is_some())
        .map(absolute)
        .collect();
    let real_folder = folder.canonicalize().unwrap_or_default();
    let is_wanted = |path: &Path| {
        let real_path = real_folder.join(path.strip_prefix(folder).unwrap_or(path));
        !known.contains(&linter.absolute(path)) && !linter.config.excludes(&real_path)
    };
    // The walk has already reported a folder that cannot be read.
    let Ok(missed) = DescriptorFolder::read(folder, is_wanted) else {
        return;
    };
    // Broken JSON alone does not make it a folder of descriptors.
    if known.is_empty()
        && missed
            .descriptors
            .iter()
            .all(|(_, document)| document.sound_root().is_none())
    {
        return;
    }
    let walked_paths: HashSet<PathBuf> = walked.iter().map(absolute).collect();
    let mut added = Vec::new();
    for (path, document) in missed.descriptors {
        let kind = document.sound_root().map(|_| FileKind::DESCRIPTOR);
        if kind.is_some() || !walked_paths.contains(&linter.absolute(&path)) {
            added.push(linter.lint_parsed(path.strip_prefix(".").unwrap_or(&path), document, kind));
        }
    }
    let replaced: HashSet<PathBuf> = added.iter().map(absolute).collect();
    walked.retain(|file| !replaced.contains(&absolute(file)));
    walked.extend(added);
}

/// Reports the collisions among descriptors that would be imported together.
pub fn compare_descriptors(files: &mut [LintedFile], walked_folders: &[PathBuf], linter: &Linter) {
    let walked_folders: Vec<PathBuf> = walked_folders
        .iter()
        .map(|folder| linter.absolute(folder))
        .collect();
    let mut groups: BTreeMap<Option<PathBuf>, Vec<&mut LintedFile>> = BTreeMap::new();
    let mut real_paths = HashSet::new();
    for file in files.iter_mut().filter(|file| file.identity.is_some()) {
        let path = linter.absolute(&file.path);
        // A link to a descriptor is not a second one.
        if real_paths.insert(path.canonicalize().unwrap_or_else(|_| path.clone())) {
            groups
                .entry(import_group(&path, &walked_folders))
                .or_default()
                .push(file);
        }
    }
    for group in groups.values_mut() {
        compare_group(group);
    }
}

fn compare_group(files: &mut [&mut LintedFile]) {
    let identities: Vec<_> = files
        .iter()
        .filter_map(|file| file.identity.as_ref())
        .collect();
    for (index, findings) in lint::check_together(&identities) {
        let LintedFile {
            path,
            diagnostics,
            document,
            ..
        } = &mut *files[index];
        if let Some(document) = document {
            diagnostics.extend(diagnose(path, document, findings));
        }
    }
}

/// The folder whose import would bring in `file`. It is `None` for the walked folders, which count as one, as they do
/// in `import A B`.
fn import_group(file: &Path, walked_folders: &[PathBuf]) -> Option<PathBuf> {
    let Some(top) = walked_folders
        .iter()
        .find(|folder| file.starts_with(folder))
    else {
        return file.parent().map(Path::to_owned);
    };
    // An import of `top` does not enter a hidden folder, so that is a group of its own.
    let mut below_top = file.ancestors().take_while(|part| part != top);
    below_top
        .find(|part| part.file_name().is_some_and(is_set_apart))
        .map(Path::to_owned)
}
