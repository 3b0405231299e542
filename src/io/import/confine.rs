//! Keeping paths inside a folder. A path is judged by its text first, so that nothing outside is even looked at.

use std::path::{Component, Path, PathBuf};

use crate::base::error::{Error, Result};
use crate::base::real_path::real_path;

/// Who gave a path, which decides where it may lead.
#[derive(Clone, Copy)]
pub(crate) enum NamedBy<'a> {
    /// It may be a pipe or a device.
    Host,
    Graph,
    /// The model in this folder, which it may not leave.
    #[cfg_attr(not(feature = "gltf"), expect(dead_code))]
    Model(&'a Path),
}

pub(super) const BUFFERS_WAY_OUT: &str = "move it there, or allow this with `Loader::buffers_anywhere`";

/// The path to open in place of `path`, if its text stays under `root`.
pub(super) fn by_text(root: &Path, path: &Path, is_on_disk: bool) -> Result<PathBuf> {
    let under = |root: &Path, path: &Path| tidy(path).strip_prefix(tidy(root)).is_ok_and(leads_down);
    let is_inside = if is_on_disk {
        let whole = std::path::absolute(path).map_err(Error::unreadable)?;
        let spellings = [std::path::absolute(or_here(root)), real_path(or_here(root))];
        spellings.iter().flatten().any(|root| under(root, &whole))
    } else {
        under(root, path)
    };
    if is_inside { Ok(tidy(path)) } else { Err(outside("lies", root)) }
}

/// The plain file that `path` is or links to, if no link leads out of `root` or out of a model's folder.
pub(super) fn on_disk(root: Option<&Path>, path: &Path, by: NamedBy) -> Result<PathBuf> {
    let folder = if let NamedBy::Model(folder) = by { Some(folder) } else { None };
    let real = if root.or(folder).is_some() { real_path(path).map_err(Error::unreadable)? } else { path.to_owned() };
    let holds = |folder: &Path| real_path(or_here(folder)).is_ok_and(|folder| real.starts_with(folder));
    if let Some(root) = root.filter(|root| !holds(root)) {
        Err(outside("is a link that leads", root))
    } else if folder.is_some_and(|folder| !holds(folder)) {
        Err(Error::invalid(format!("it is a link that leads outside the model's folder; {BUFFERS_WAY_OUT}")))
    } else if real.metadata().map_err(Error::unreadable)?.is_file() {
        Ok(real)
    } else {
        // Opening a pipe would wait for its writer.
        Err(Error::unreadable(std::io::Error::other("it is not a plain file")))
    }
}

/// What a model's URI names below its folder. A scheme or a drive letter is refused on every system.
#[cfg(feature = "gltf")]
pub(super) fn below(uri: &str) -> Option<PathBuf> {
    let in_scheme = |c: char| c.is_ascii_alphanumeric() || "+-.".contains(c);
    let has_scheme = uri.split_once(':').is_some_and(|(start, _)| cfg!(windows) || start.chars().all(in_scheme));
    Some(tidy(Path::new(&uri.replace('\\', "/")))).filter(|path| !has_scheme && leads_down(path))
}

fn leads_down(path: &Path) -> bool {
    path.components().all(|part| matches!(part, Component::Normal(_)))
}

fn or_here(folder: &Path) -> &Path {
    if folder.as_os_str().is_empty() { Path::new(".") } else { folder }
}

fn outside(how: &str, root: &Path) -> Error {
    Error::invalid(format!("it {how} outside `{}`, the folder that this load is confined to", root.display()))
}

/// The path without `.`, and without the `..` that it can cancel by its text alone.
pub(crate) fn tidy(path: &Path) -> PathBuf {
    let mut tidied = PathBuf::new();
    for component in path.components() {
        match (component, tidied.components().next_back()) {
            (Component::CurDir, _) => {}
            (Component::ParentDir, Some(Component::Normal(_))) => drop(tidied.pop()),
            _ => tidied.push(component),
        }
    }
    tidied
}
