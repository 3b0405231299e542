//! How files name one another, and the names of those that the editor puts beside a graph.

use std::path::{Path, PathBuf};

use playgraph::{Error, Result};
use playgraph_tooling::real_path;

/// A path that is the same for every spelling of a file, which need not exist yet.
pub fn identity(path: &Path) -> PathBuf {
    let in_real_folder = || Some(real_path(&path.with_file_name(".")).ok()?.join(path.file_name()?));
    real_path(path).ok().or_else(in_real_folder).unwrap_or_else(|| path.to_owned())
}

/// The path that `written` means inside `file`, as the library has it.
pub fn beside(file: &Path, written: &str) -> PathBuf {
    file.parent().unwrap_or(Path::new("")).join(written.replace('\\', "/"))
}

/// How `holder` has to spell the path of `file`.
pub fn relative(file: &Path, holder: &Path) -> Result<String> {
    // Links among the folders are resolved, because `..` leads out of the real one.
    let [folder, from] = [file, holder].map(|path| identity(&path.with_file_name(".")));
    let file = folder.join(file.file_name().unwrap_or_default());
    let path = pathdiff::diff_paths(&file, from).unwrap_or(file);
    let text = path.to_str().ok_or_else(|| Error::invalid(format!("a graph file cannot name {path:?}")))?;
    Ok(text.trim_start_matches(r"\\?\").replace('\\', "/"))
}

fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut path = path.as_os_str().to_owned();
    path.push(suffix);
    path.into()
}

pub fn layout_path(graph: &Path) -> PathBuf {
    with_suffix(graph, ".layout")
}

/// The first of `hero.ron.conflict1`, `hero.ron.conflict2` and so on that is not taken.
pub fn free_name(path: &Path, word: &str) -> PathBuf {
    let mut names = (1..).map(|number| with_suffix(path, &format!(".{word}{number}")));
    names.find(|name| name.symlink_metadata().is_err()).unwrap_or_default()
}
