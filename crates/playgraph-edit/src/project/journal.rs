//! Unsaved edits on the disk, in a hidden file beside the graph, so that a crash loses none.
//!
//! Each open project has a journal of its own, which it keeps locked. So one that is not locked was left by a crash.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::{SystemTime, UNIX_EPOCH};

use playgraph::{Limits, Result};
use playgraph_tooling::file::read_bounded;
use playgraph_tooling::save::{self, Mode};
use serde::{Deserialize, Serialize};

use super::file::failure;
use super::paths::{beside, relative};
use super::{LAYOUT, MAIN, Project};

const VERSION: u32 = 1;
const ENDING: &str = ".unsaved";

#[derive(Debug)]
pub struct Journal {
    path: PathBuf,
    /// Held for as long as the file is there.
    lock: Option<File>,
}

#[derive(Serialize, Deserialize)]
struct Contents {
    version: u32,
    /// A file comes after the one that names it.
    files: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    /// From the graph's folder.
    path: String,
    /// What the edits were made to, which a merge needs.
    saved: String,
    text: String,
}

fn entries(bytes: &[u8]) -> io::Result<Vec<Entry>> {
    /// It is read alone first, since a later version may have other fields.
    #[derive(Deserialize)]
    struct Header {
        version: u32,
    }
    match serde_json::from_slice::<Header>(bytes)?.version {
        VERSION => Ok(serde_json::from_slice::<Contents>(bytes)?.files),
        version => Err(io::Error::other(format!("it is of version {version}; this reads {VERSION}"))),
    }
}

/// What the names of a graph's journals begin with.
fn beginning(graph: &Path) -> String {
    format!(".{}.", graph.file_name().unwrap_or_default().to_string_lossy())
}

fn locked(path: &Path) -> Option<File> {
    File::open(path).ok().filter(|file| file.try_lock().is_ok())
}

impl Journal {
    pub fn of(graph: &Path) -> Self {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        let seconds = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
        let name =
            format!("{}{seconds}-{}-{}{ENDING}", beginning(graph), std::process::id(), COUNT.fetch_add(1, Relaxed));
        Self { path: graph.with_file_name(name), lock: None }
    }

    /// The newest journal of a graph that nobody holds, with its bytes.
    fn abandoned(graph: &Path) -> Option<(Self, io::Result<Vec<u8>>)> {
        let beginning = beginning(graph);
        let is_journal = |name: &str| name.strip_prefix(&beginning)?.strip_suffix(ENDING).map(|own| !own.contains('.'));
        let entries = fs::read_dir(graph.with_file_name(".")).ok()?.flatten();
        let entries = entries.filter(|entry| entry.file_name().to_str().and_then(is_journal) == Some(true));
        let mut paths = Vec::from_iter(entries.map(|entry| entry.path()).filter(|path| path.is_file()));
        paths.sort();
        paths.into_iter().rev().find_map(|path| {
            // On Windows a lock keeps its own holder from opening the file again.
            let bytes = read_bounded(&path, Limits::default().file_bytes);
            Some((Self { lock: Some(locked(&path)?), path }, bytes))
        })
    }

    pub fn clear(&mut self) {
        self.lock = None;
        // One that stays behind is recovered, merges with the saved files into no change, and is cleared then.
        _ = fs::remove_file(&self.path);
    }
}

impl Project {
    /// Writes the unsaved edits to a hidden file beside the graph, from which [`recover`](Self::recover) takes them after a
    /// crash. Call it after editing. Saving removes that file, and so does this when nothing is unsaved.
    ///
    /// # Errors
    /// If it cannot be written. What was written before is still there.
    pub fn protect(&mut self) -> Result<()> {
        let entry = |file: &super::File| {
            Ok(Entry { path: relative(&file.path, self.path())?, saved: file.saved.clone(), text: file.text().into() })
        };
        let files = self.files.iter().filter(|file| file.is_edited()).map(entry).collect::<Result<Vec<_>>>()?;
        if files.is_empty() {
            self.journal.clear();
            return Ok(());
        }
        let Journal { path, lock } = &mut self.journal;
        // Windows does not replace a file that is locked.
        *lock = None;
        let contents = Contents { version: VERSION, files };
        let written = save::write_with(path, Mode::Replace, |file| Ok(serde_json::to_writer(file, &contents)?));
        *lock = locked(path);
        written.map_err(|error| failure(path, "written", &error))
    }

    /// Brings back the edits of a project that ended without saving them, merged with what the files are now. Call it
    /// just after opening. Returns whether there were any; [`undo`](Self::undo) takes them back.
    ///
    /// # Errors
    /// If their file is damaged, or of a later version. It is left where it is.
    pub fn recover(&mut self) -> Result<bool> {
        let Some((journal, bytes)) = Journal::abandoned(self.path()) else { return Ok(false) };
        let files = bytes.and_then(|bytes| entries(&bytes)).map_err(|error| failure(&journal.path, "read", &error))?;
        self.journal = journal;
        for Entry { path, saved, text } in files {
            let index = self.index_of(&beside(self.path(), &path));
            let Some(index) = index.filter(|&index| self.is_recoverable(index)) else { continue };
            self.files[index].saved = saved;
            self.set_texts("the recovered edits", vec![(index, text)]);
        }
        let refreshed = self.refresh();
        self.history.join("the recovered edits");
        refreshed.map(|()| self.is_unsaved())
    }

    /// A journal may have come with someone else's folder, and its text can name any path as an avatar file. So a file
    /// other than the graph and its layout has to be RON already, by its name or its contents.
    fn is_recoverable(&self, index: usize) -> bool {
        let file = &self.files[index];
        let is_named_ron = file.identity.extension().is_some_and(|own| own.eq_ignore_ascii_case("ron"));
        matches!(index, MAIN | LAYOUT) || is_named_ron || file.tree().is_ok()
    }

    /// Closes it without its unsaved edits. Merely dropping it keeps those that were [protected](Self::protect).
    pub fn discard(mut self) {
        self.journal.clear();
    }
}
