//! Finding the values of a project, whichever file holds them.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use playgraph::{Diagnostic, Error, Result};

use super::paths::beside;
use super::{LAYOUT, MAIN, Project};
use crate::schema::Field;
use crate::view::{Place, Section, View};

impl Project {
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

    /// The field of a struct or a tuple that a place is, whether or not it has a value.
    pub fn schema_of(&self, place: &Place) -> Option<&'static Field> {
        self.get(&place.parent()?)?.field_at(place.steps.last()?)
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

    /// Where the nodes on a page of the canvas have been [put](crate::Edit::put_on_canvas).
    pub fn canvas(&self, page: &str) -> BTreeMap<String, [f32; 2]> {
        let nodes = self.get(&Place::top(LAYOUT).field(page)).map(|page| page.children()).unwrap_or_default();
        let axis = |node: &View, axis| node.item(axis)?.number().filter(|at| at.abs() < 1e7).map(|at| at as f32);
        // Of two entries with one name, as a merge may leave, the first counts, since that is the one that edits change.
        nodes
            .iter()
            .rev()
            .filter_map(|node| Some((node.place.name()?.into(), [axis(node, 0)?, axis(node, 1)?])))
            .collect()
    }
}
