//! The graphs and clip packs that saved state may name.

use crate::base::error::{Error, Result};
use crate::base::limits::Limits;
use crate::clip::ClipSet;
use crate::node::saving::{Finder, Shelf};
use crate::program::GraphDef;

/// What saved state refers to besides a character's own graph: packs whose clips it was playing, graphs that were
/// [added](crate::Character::add_graph) to it, and the graphs of a [`Graph`](crate::Graph)'s characters.
///
/// ```
/// # use playgraph::{Catalog, GraphDef};
/// let (hero, pack) = (GraphDef::load("graphs/hero.ron")?, GraphDef::load("graphs/two_clips.ron")?.clips().clone());
/// let catalog = Catalog::new().graph("hero", &hero).pack(&pack);
/// # Ok::<(), playgraph::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Catalog {
    graphs: Vec<(String, GraphDef)>,
    shelf: Shelf,
}

impl Catalog {
    /// An empty one.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a graph, in place of any that has this name. Saves hold the name, so keep it from one patch to the next.
    pub fn graph(mut self, name: impl Into<String>, def: &GraphDef) -> Self {
        let name = name.into();
        self.graphs.retain(|(known, _)| *known != name);
        self.graphs.push((name, def.clone()));
        self.shelf.libraries = self.graphs.iter().map(|(_, def)| def.library().clone()).collect();
        self
    }

    /// Adds a pack of clips. Where two packs have a clip of the same name and marks, the earlier is taken.
    pub fn pack(mut self, clips: &ClipSet) -> Self {
        self.shelf.packs.push(clips.clone());
        self
    }

    pub(crate) fn finder<'a>(&'a self, own: &'a GraphDef) -> Finder<'a> {
        Finder { own: own.library(), shelf: &self.shelf }
    }

    /// The limits of the graph that allows the most memory.
    pub(crate) fn limits(&self) -> Limits {
        let all = self.graphs.iter().map(|(_, def)| def.template().0.tables.limits);
        all.max_by_key(|limits| limits.decoded_bytes).unwrap_or_default()
    }

    pub(crate) fn name_of(&self, def: &GraphDef) -> Option<&str> {
        self.graphs.iter().find(|(_, known)| known.is(def)).map(|(name, _)| &**name)
    }

    pub(crate) fn find(&self, name: &str) -> Result<&GraphDef> {
        let found = self.graphs.iter().find(|(known, _)| known == name).map(|(_, def)| def);
        let names = self.graphs.iter().map(|(name, _)| &**name);
        found.ok_or_else(|| Error::not_found("graph", name, names).context("in the `Catalog`"))
    }
}
