//! A graph file with the text files that it names, as they are being edited.

mod disk;
pub(crate) mod file;
pub(crate) mod history;
mod journal;
mod lookup;
pub(crate) mod paths;

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use playgraph::{Limits, Result};
use playgraph_tooling::file::read_bounded;

use crate::view::Place;
pub use disk::Side;
use file::{File, Role};
use history::History;
use journal::Journal;
use paths::{identity, layout_path};

/// The indices of the graph file itself, and of the file that says where its nodes sit on the canvas.
pub(crate) const MAIN: usize = 0;
pub(crate) const LAYOUT: usize = 1;

/// A graph file, with those that it includes and its avatar files. Edits stay in memory until they are
/// [saved](Self::save).
#[derive(Debug)]
pub struct Project {
    /// A file keeps its index for good, since places and the history hold it.
    pub(crate) files: Vec<File>,
    /// The graph files that are in use, in the order that the library reads them.
    order: Vec<usize>,
    pub(crate) history: History,
    journal: Journal,
    is_draft: bool,
    revision: u64,
}

/// The edits that a project had at one moment, for [`Loader::files`](playgraph::Loader::files) on any thread.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Unsaved(HashMap<PathBuf, String>);

impl Unsaved {
    /// A file as it was edited, or else as the disk has it.
    ///
    /// # Errors
    /// If it cannot be read, is not a plain file, or is past the library's limit.
    pub fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let edited = self.0.get(&identity(path)).map(|text| Ok(text.clone().into()));
        edited.unwrap_or_else(|| read_bounded(path, Limits::default().file_bytes))
    }
}

impl Project {
    /// Opens a graph file. It may have mistakes, but nothing can be edited in a file whose brackets do not match.
    ///
    /// # Errors
    /// If it cannot be read as text.
    pub fn open(path: impl Into<PathBuf>) -> Result<Self> {
        Self::of(File::open(path.into(), Role::Graph)?, false)
    }

    /// A graph that has no file yet, such as a [starter](playgraph::StarterGraph). Its paths are from `path`, which is
    /// neither read nor written. [`save_as`](Self::save_as) gives it a file.
    ///
    /// # Errors
    /// If the file of its layout is there, and cannot be read.
    pub fn draft(path: impl Into<PathBuf>, text: impl Into<String>) -> Result<Self> {
        Self::of(File::new(path.into(), Role::Graph, text.into()), true)
    }

    fn of(main: File, is_draft: bool) -> Result<Self> {
        let (layout, journal) = (File::open(layout_path(&main.path), Role::Layout)?, Journal::of(&main.path));
        let (files, history) = (vec![main, layout], History::default());
        let mut project = Self { files, order: Vec::new(), history, journal, is_draft, revision: 0 };
        project.changed();
        Ok(project)
    }

    /// The path of the graph file itself.
    pub fn path(&self) -> &Path {
        &self.files[MAIN].path
    }

    /// The graph file's own text.
    pub fn text(&self) -> &str {
        self.files[MAIN].text()
    }

    /// Whether it has no file yet.
    pub fn is_draft(&self) -> bool {
        self.is_draft
    }

    /// A number above 0 that rises whenever any text changes. No two projects share one, so it can be a cache's key.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// What a load needs to see the graph as it is now. Moving a node on the canvas leaves it equal.
    pub fn unsaved(&self) -> Unsaved {
        let edited =
            self.files.iter().filter(|file| file.role != Role::Layout && (file.is_edited() || !file.is_on_disk));
        Unsaved(
            edited
                .filter(|file| !file.text().is_empty())
                .map(|file| (file.identity.clone(), file.text().into()))
                .collect(),
        )
    }

    /// Takes back the last edit, or the last change that came from the disk. Returns whether there was one.
    pub fn undo(&mut self) -> bool {
        self.travel(true)
    }

    /// Takes back the last [`undo`](Self::undo). Returns whether there was one.
    pub fn redo(&mut self) -> bool {
        self.travel(false)
    }

    /// The labels of what [`undo`](Self::undo) and [`redo`](Self::redo) would do.
    pub fn undo_and_redo(&self) -> [Option<&str>; 2] {
        self.history.labels()
    }

    fn travel(&mut self, is_undo: bool) -> bool {
        let has_moved = self.history.travel(&mut self.files, is_undo);
        self.changed();
        has_moved
    }

    /// Begins a new revision, and opens the files that the text now names.
    pub(crate) fn changed(&mut self) {
        static REVISIONS: AtomicU64 = AtomicU64::new(1);
        self.revision = REVISIONS.fetch_add(1, Relaxed);
        self.order.clear();
        self.follow_includes(MAIN, &mut vec![MAIN]);
        let holders = self.graphs().flat_map(|graph| [graph.children_of("clips"), vec![graph]].concat());
        for path in Vec::from_iter(holders.filter_map(|holder| self.path_at(&holder.field("avatar")?))) {
            self.open_file(path, Role::Avatar);
        }
    }

    fn follow_includes(&mut self, file: usize, seen: &mut Vec<usize>) {
        let includes = self.get(&Place::top(file)).map(|graph| graph.children_of("include")).unwrap_or_default();
        for path in Vec::from_iter(includes.iter().filter_map(|include| self.path_at(include))) {
            let is_wanted =
                path.extension().is_none_or(|own| own != "playgraph") && seen.len() <= Limits::default().includes;
            if let Some(index) =
                is_wanted.then(|| self.open_file(path, Role::Graph)).flatten().filter(|own| !seen.contains(own))
            {
                seen.push(index);
                self.follow_includes(index, seen);
            }
        }
        self.order.push(file);
    }

    /// The index of a file, which is read if it is new. None if it cannot be read, which a load reports.
    pub(crate) fn open_file(&mut self, path: PathBuf, role: Role) -> Option<usize> {
        let index = self.index_of(&path).or_else(|| {
            self.files.push(File::open(path, role).ok()?);
            Some(self.files.len() - 1)
        });
        index.filter(|&index| self.files[index].role == role)
    }

    pub(crate) fn index_of(&self, path: &Path) -> Option<usize> {
        let identity = identity(path);
        self.files.iter().position(|file| file.identity == identity)
    }
}
