//! A graph file with the text files that it names, as they are being edited.

pub(crate) mod disk;
pub(crate) mod file;
pub(crate) mod history;
mod journal;

use std::collections::{BTreeMap, HashMap};
use std::io;
use std::path::{Path, PathBuf};

use playgraph::{Diagnostic, Error, Limits, Result};
use playgraph_tooling::file::read_bounded;

use crate::{Edit, Place, Section, View};
pub use disk::Side;
use file::{File, Role, beside, identity};
use history::History;
use journal::Journal;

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
    history: History,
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

fn layout_path(graph: &Path) -> PathBuf {
    let mut path = graph.as_os_str().to_owned();
    path.push(".layout");
    path.into()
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

    /// That of the graph file itself.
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

    /// A number that rises whenever any text changes.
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

    /// Makes changes that are undone together. `label` says what they are, for a menu.
    ///
    /// # Errors
    /// Those of `change`, and nothing has changed then.
    pub fn edit<T>(&mut self, label: &str, change: impl FnOnce(&mut Edit) -> Result<T>) -> Result<T> {
        self.edit_within(None, label, change)
    }

    /// As [`edit`](Self::edit). Edits in a row that have the same `gesture`, such as those of one drag, are undone together.
    ///
    /// # Errors
    /// Those of `change`, and nothing has changed then.
    pub fn edit_within<T>(
        &mut self,
        gesture: Option<u64>,
        label: &str,
        change: impl FnOnce(&mut Edit) -> Result<T>,
    ) -> Result<T> {
        let mut edit = Edit { project: self, changes: Vec::new() };
        let (result, changes) = (change(&mut edit), edit.changes);
        if result.is_ok() {
            self.history.record(label, gesture, changes);
        } else {
            history::revert(&mut self.files, changes);
            self.changed();
        }
        result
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

    /// Opens the files that the text now names.
    pub(crate) fn changed(&mut self) {
        self.revision += 1;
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

    /// None if it cannot be read, which a load reports.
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

    /// The value at a place.
    pub fn get(&self, place: &Place) -> Option<View<'_>> {
        self.require(place).ok()
    }

    pub(crate) fn require(&self, place: &Place) -> Result<View<'_>> {
        let missing = || Error::invalid(format!("{}: there is no `{place}`", self.file_of(place).display()));
        let file = self.files.get(place.file).ok_or_else(missing)?;
        let top = View { place: Place::top(place.file), ty: file.ty(), value: file.tree()?, text: file.text() };
        place.steps.iter().try_fold(top, |view, step| view.at(step)).ok_or_else(missing)
    }

    /// The path of the file that holds a place.
    pub fn file_of(&self, place: &Place) -> &Path {
        self.files.get(place.file).map_or(self.path(), |file| &file.path)
    }

    /// The file that a string names.
    pub fn path_at(&self, view: &View) -> Option<PathBuf> {
        Some(beside(self.file_of(&view.place), view.text()?))
    }

    /// The top of each graph file, in the order that they are read: the graph's own comes last.
    pub fn graphs(&self) -> impl DoubleEndedIterator<Item = View<'_>> {
        self.order.iter().filter_map(|&file| self.get(&Place::top(file)))
    }

    /// Every value of every graph file, in that order and parents first.
    pub fn values(&self) -> impl Iterator<Item = View<'_>> {
        self.graphs().flat_map(|graph| graph.all())
    }

    /// Where a field of the graph, such as `root`, is: in the last file that has it, or else in the graph's own.
    pub fn field(&self, name: &str) -> Place {
        self.graphs()
            .rev()
            .find_map(|graph| graph.field(name))
            .map_or_else(|| Place::top(MAIN).field(name), |own| own.place)
    }

    /// The entries of a table, from every file. Of two with one name, it has the one that counts.
    pub fn entries(&self, section: Section) -> Vec<View<'_>> {
        let (mut entries, mut indices) = (Vec::new(), HashMap::new());
        for entry in self.graphs().flat_map(|graph| graph.children_of(section.name())) {
            match *indices.entry(entry.place.name().map(str::to_owned)).or_insert(entries.len()) {
                index if index < entries.len() => entries[index] = entry,
                _ => entries.push(entry),
            }
        }
        entries
    }

    /// The entry of that name that counts.
    pub fn entry(&self, section: Section, name: &str) -> Option<View<'_>> {
        self.graphs().rev().find_map(|graph| graph.field(section.name())?.field(name))
    }

    /// The innermost value that an error or a warning is about, if it came from a load of the text as it is now.
    pub fn place_of(&self, diagnostic: &Diagnostic) -> Option<Place> {
        let (file, at) = (self.index_of(Path::new(diagnostic.file.as_ref()?))?, diagnostic.place.as_ref()?);
        let (offset, mut view) = (self.files[file].offset_of(at.line, at.column)?, self.get(&Place::top(file))?);
        while let Some(index) = view.value.items().iter().position(|item| item.span.contains(&offset)) {
            view = view.children().swap_remove(index);
        }
        Some(view.place)
    }

    /// Where the nodes on a page of the canvas have been [put](Edit::put_on_canvas).
    pub fn canvas(&self, page: &str) -> BTreeMap<String, [f32; 2]> {
        let nodes = self.get(&Place::top(LAYOUT).field(page)).map(|page| page.children()).unwrap_or_default();
        let axis = |node: &View, axis| node.item(axis)?.number().filter(|at| at.abs() < 1e7).map(|at| at as f32);
        nodes.iter().filter_map(|node| Some((node.place.name()?.into(), [axis(node, 0)?, axis(node, 1)?]))).collect()
    }
}
