//! Finding the files of clips in folders.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use playgraph::{Error, Result, real_path};

/// The files that are given, and the models in and below the folders that are, in order of name and less `model` itself.
///
/// # Errors
/// If a folder cannot be read, or there is no model in any.
pub fn find(given: &[PathBuf], model: &Path) -> Result<Vec<PathBuf>> {
    const MODELS: [&str; 5] = ["fbx", "glb", "gltf", "bvh", "vrma"];
    let (mut files, mut pending) = (Vec::new(), Vec::from_iter(given.iter().rev().cloned()));
    while let Some(path) = pending.pop() {
        if !path.is_dir() {
            files.push(path);
            continue;
        }
        let entries = std::fs::read_dir(&path).and_then(|entries| entries.collect::<std::io::Result<Vec<_>>>());
        let mut entries =
            entries.map_err(|error| Error::invalid(format!("cannot read {}: {error}", path.display())))?;
        entries.sort_by_key(|entry| std::cmp::Reverse(entry.file_name()));
        // A link to a folder is not followed, and archives from macOS have a `._` file beside each real one.
        let is_model =
            |path: &Path| MODELS.iter().any(|kind| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(kind)));
        entries.retain(|entry| {
            entry.file_type().is_ok_and(|kind| kind.is_dir()) || (is_model(&entry.path()) && entry.path().is_file())
        });
        pending.extend(
            entries
                .iter()
                .filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."))
                .map(|entry| entry.path()),
        );
    }
    if let Some(first) = given.first().filter(|_| files.is_empty()) {
        return Err(Error::invalid(format!("{} has no FBX, glTF, BVH or VRMA file", first.display())));
    }
    let mut seen = HashSet::from([real_path(model).ok()]);
    files.retain(|file| !file.exists() || seen.insert(real_path(file).ok()));
    Ok(files)
}
