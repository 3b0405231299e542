//! Naming the clips and jobs that saved state refers to, and finding them again.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::base::coder::{Coder, Reader, Writer};
use crate::base::error::{Error, ErrorKind, Result};
use crate::clip::{Clip, ClipSet};
use crate::node::Library;

/// What the host has besides a character's own graph.
#[derive(Clone, Debug, Default)]
pub(crate) struct Shelf {
    pub packs: Vec<ClipSet>,
    pub libraries: Vec<Arc<Library>>,
}

/// A clip as saved state refers to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct ClipName<S> {
    pub name: S,
    /// The name is the one that the character's graph knows it by. If not, it is the clip's own.
    pub is_own: bool,
    /// That of its marks.
    pub outline: u32,
}

impl<'a> ClipName<&'a str> {
    pub fn of(clip: &'a Clip, own: &'a ClipSet) -> Self {
        let namesake = own.find(clip.name());
        let known = match namesake.is_some_and(|namesake| namesake.plays_as(clip)) {
            true => Some(clip.name()),
            false => own.made().find(|(_, known)| *known == clip).map(|(name, _)| name),
        };
        Self { name: known.unwrap_or(clip.name()), is_own: known.is_some(), outline: clip.marks().outline }
    }

    pub fn write(self, writer: &mut Writer) {
        writer.text(self.name);
        writer.flags([self.is_own]);
        writer.hash(self.outline);
    }

    pub fn read(reader: &mut Reader<'a>) -> Self {
        Self { name: reader.text(), is_own: reader.flags([false]) == [true], outline: reader.hash(0) }
    }

    pub fn owned(self) -> ClipName<String> {
        ClipName { name: self.name.to_owned(), is_own: self.is_own, outline: self.outline }
    }
}

impl ClipName<String> {
    pub fn borrowed(&self) -> ClipName<&str> {
        ClipName { name: &self.name, is_own: self.is_own, outline: self.outline }
    }
}

/// All that one character's saved state may refer to.
#[derive(Clone, Copy)]
pub(crate) struct Finder<'a> {
    pub own: &'a Library,
    pub shelf: &'a Shelf,
}

impl<'a> Finder<'a> {
    /// The clips of this name that fit the character. One from a pack is never taken for the graph's own namesake.
    fn namesakes(self, wanted: ClipName<&str>) -> impl Iterator<Item = &'a Clip> {
        let own = &self.own.clips;
        let sets = self.shelf.packs.iter().chain(self.shelf.libraries.iter().map(|library| &library.clips));
        let others = sets.filter_map(move |set| {
            let aliased = || set.iter().map(|(_, clip)| clip).find(|clip| clip.name() == wanted.name);
            set.find(wanted.name).filter(|clip| clip.name() == wanted.name).or_else(aliased)
        });
        let others = others.filter(move |&clip| own.find(wanted.name) != Some(clip) && own.rig().accepts(clip.rig()));
        own.find(wanted.name).filter(|_| wanted.is_own).into_iter().chain(others)
    }

    /// The clip, with the length, events, windows and markers that it had.
    pub(super) fn clip(self, wanted: ClipName<&str>) -> Result<Clip> {
        let found = self.namesakes(wanted).find(|clip| clip.marks().outline == wanted.outline);
        found.cloned().ok_or_else(|| {
            let cause = match self.namesakes(wanted).next() {
                Some(_) => "has another length, or other events, windows or markers, than it had",
                None if wanted.is_own => "is not in the graph",
                None => "is not the graph's own; put its pack in the `Catalog`",
            };
            Error::new(ErrorKind::NotFound, format!("clip `{}` {cause}", wanted.name))
        })
    }

    /// The clip as it now is.
    pub(super) fn present_clip(self, wanted: ClipName<&str>) -> Option<Clip> {
        self.clip(wanted).ok().or_else(|| self.namesakes(wanted).next().cloned())
    }

    /// That of an added graph with this outline, or else the character's own.
    pub(super) fn library(self, outline: Option<u32>) -> Option<&'a Library> {
        let Some(outline) = outline else { return Some(self.own) };
        let is_own = |library: &&Library| std::ptr::eq(*library, self.own);
        let others = self.shelf.libraries.iter().map(|library| &**library).filter(|library| !is_own(library));
        let mut all = others.chain([self.own]);
        all.find(|library| library.outline == outline)
    }
}
