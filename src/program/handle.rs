//! Handles to nodes, and how they find their nodes again after a reload.

use std::collections::BTreeSet;
use std::sync::{PoisonError, RwLock};

use super::GraphDef;
use crate::base::error::{Error, Result};
use crate::base::lookup::Lookup;
use crate::base::stamp::Stamp;
use crate::math::Fnv;
use crate::node::{NodeIndex, Tables};

/// A node of a character. One from a [`GraphDef`] fits every character made from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NodeId {
    index: NodeIndex,
    stamp: Stamp,
    /// What finds it again after a reload; 0 for a node with no name.
    name_hash: u64,
}

impl NodeId {
    pub(crate) fn of(tables: &Tables, index: NodeIndex) -> Self {
        Self { index, stamp: tables[index].stamp, name_hash: tables[index].name.as_deref().map_or(0, hash_name) }
    }
}

pub(super) fn hash_name(name: &str) -> u64 {
    Fnv::START.text(name).0
}

/// A node's name or handle. Methods take either; a handle is quicker.
#[derive(Clone, Copy, Debug)]
pub struct NodeRef<'a>(Lookup<'a, NodeId>);

impl From<NodeId> for NodeRef<'_> {
    fn from(id: NodeId) -> Self {
        Self(Lookup::Handle(id))
    }
}

impl<'a> From<&'a str> for NodeRef<'a> {
    fn from(name: &'a str) -> Self {
        Self(Lookup::Name(name))
    }
}

impl<'a> From<&'a String> for NodeRef<'a> {
    fn from(name: &'a String) -> Self {
        Self(Lookup::Name(name))
    }
}

impl NodeRef<'_> {
    /// Finds it in the tables of a character that is from `def`.
    #[inline]
    pub(crate) fn find(self, tables: &Tables, def: &GraphDef) -> Result<NodeIndex> {
        match self.0 {
            Lookup::Handle(id) if tables.nodes.get(id.index.get()).is_some_and(|node| node.stamp == id.stamp) => {
                Ok(id.index)
            }
            Lookup::Handle(id) => successor(id, tables, def)
                .ok_or_else(|| Error::handle("the node has been removed, or belongs to another character")),
            Lookup::Name(name) => {
                let missing = || Error::not_found("node", name, tables.names.keys().map(|name| &**name));
                tables.names.get(name).copied().ok_or_else(missing)
            }
        }
    }
}

/// The node of `def` that has the name of a handle's, if that is from an earlier version of the graph and the character
/// has not removed it.
fn successor(id: NodeId, tables: &Tables, def: &GraphDef) -> Option<NodeIndex> {
    let index = *def.0.named.get(&id.name_hash)?;
    (tables[index].stamp == def.0.stamp && def.0.lineage.contains(id.stamp)).then_some(index)
}

/// The stamps of the nodes that a graph has taken the place of, in any character. Handles to those fit it by name.
#[derive(Debug, Default)]
pub(super) struct Lineage(RwLock<BTreeSet<Stamp>>);

impl Lineage {
    fn contains(&self, stamp: Stamp) -> bool {
        self.0.read().unwrap_or_else(PoisonError::into_inner).contains(&stamp)
    }
}

impl GraphDef {
    /// Notes that it is a later version of `old`, and of whatever that is one of. `added` are the stamps of nodes
    /// that live edits had added, and that it has too.
    pub(crate) fn succeed(&self, old: &Self, added: impl IntoIterator<Item = Stamp>) {
        let earlier = old.0.lineage.0.read().unwrap_or_else(PoisonError::into_inner).clone();
        let mut own = self.0.lineage.0.write().unwrap_or_else(PoisonError::into_inner);
        own.extend(earlier.into_iter().chain([old.0.stamp]).chain(added));
    }

    /// Whether it has been reloaded in place of `old`, or of something that has.
    pub(crate) fn succeeds(&self, old: &Self) -> bool {
        self.0.lineage.contains(old.0.stamp)
    }
}
