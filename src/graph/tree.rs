//! A character's nodes, and finding one by handle or name.
//!
//! A node owns its inputs, so that a step walks plain slices. Handles go through a table of parents, which steps
//! never touch and which characters share until one is edited.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use slotmap::SlotMap;

use crate::base::error::{Error, Result};
use crate::math::Fnv;
use crate::node::{Kind, Node, NodeKey};
use crate::state::state;

/// A node of a character. One from a [`GraphDef`](crate::GraphDef) fits every character made from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NodeId {
    key: NodeKey,
    batch: Batch,
    /// What finds it again after a reload; 0 for a node with no name.
    name_hash: u64,
}

/// A node's name or handle. Methods take either; a handle is quicker.
#[derive(Clone, Copy, Debug)]
pub struct NodeRef<'a>(Result<NodeId, &'a str>);

impl From<NodeId> for NodeRef<'_> {
    fn from(id: NodeId) -> Self {
        Self(Ok(id))
    }
}

impl<'a> From<&'a str> for NodeRef<'a> {
    fn from(name: &'a str) -> Self {
        Self(Err(name))
    }
}

impl<'a> From<&'a String> for NodeRef<'a> {
    fn from(name: &'a String) -> Self {
        Self(Err(name))
    }
}

/// Marks things that were made together. Keys from two slot maps can be equal; with their batches they cannot.
/// It never reaches a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Batch(u64);

impl Batch {
    pub fn new() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

#[derive(Clone, Debug)]
pub(super) struct Link {
    pub parent: Option<NodeKey>,
    pub name: Option<Arc<str>>,
    pub batch: Batch,
}

impl Link {
    fn name_hash(&self) -> u64 {
        self.name.as_ref().map_or(0, |name| Fnv::START.text(name).0)
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Index {
    pub links: SlotMap<NodeKey, Link>,
    pub names: BTreeMap<Arc<str>, NodeKey>,
}

impl Index {
    pub fn forget(&mut self, key: NodeKey) {
        if let Some(name) = self.links.remove(key).and_then(|link| link.name) {
            self.names.remove(&name);
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Tree {
    pub root: Node,
    /// Subtrees that are not connected, and do not run.
    pub loose: Vec<Node>,
    pub index: Arc<Index>,
    pub is_reloaded: bool,
}

impl Tree {
    pub fn id(&self, key: NodeKey) -> NodeId {
        let link = &self.index.links[key];
        NodeId { key, batch: link.batch, name_hash: link.name_hash() }
    }

    pub fn key(&self, node: NodeRef) -> Result<NodeKey> {
        let Index { links, names } = &*self.index;
        match node.0 {
            Ok(NodeId { key, batch, .. }) if links.get(key).is_some_and(|link| link.batch == batch) => Ok(key),
            Ok(NodeId { name_hash, .. }) => {
                let mut named = names.values().copied().filter(|_| self.is_reloaded);
                let found = named.find(|&key| links[key].name_hash() == name_hash);
                found.ok_or_else(|| Error::handle("the node has been removed, or belongs to another character"))
            }
            Err(name) => {
                names.get(name).copied().ok_or_else(|| Error::not_found("node", name, names.keys().map(|name| &**name)))
            }
        }
    }

    pub fn parent(&self, key: NodeKey) -> Option<NodeKey> {
        self.index.links[key].parent
    }

    /// The node, then its parent, and so on to the top.
    pub fn upward(&self, key: NodeKey) -> impl Iterator<Item = NodeKey> {
        std::iter::successors(Some(key), |&key| self.parent(key))
    }

    pub fn node(&self, key: NodeKey) -> &Node {
        let siblings = match self.parent(key) {
            None if key == self.root.key => return &self.root,
            None => &self.loose,
            Some(parent) => &self.node(parent).inputs,
        };
        &siblings[position(siblings, key)]
    }

    pub fn node_mut(&mut self, key: NodeKey) -> &mut Node {
        let siblings = match self.parent(key) {
            None if key == self.root.key => return &mut self.root,
            None => &mut self.loose,
            Some(parent) => &mut self.node_mut(parent).inputs,
        };
        let index = position(siblings, key);
        &mut siblings[index]
    }

    /// Whether the node is connected to the root through current states only.
    pub fn is_current(&self, key: NodeKey) -> bool {
        self.upward(key).all(|key| match self.parent(key).map(|parent| self.node(parent)) {
            Some(parent) => parent.current_input().is_none_or(|current| parent.inputs[current].key == key),
            None => key == self.root.key,
        })
    }

    /// Whether every node above it that picks an input has started, and picked the one that leads here.
    pub fn lets_run(&self, key: NodeKey) -> bool {
        self.upward(key).all(|key| {
            let Some(parent) = self.parent(key).map(|parent| self.node(parent)) else { return true };
            parent.current_input().is_none_or(|current| parent.fresh.is_none() && parent.inputs[current].key == key)
        })
    }

    /// Whether the node has started, and no state above it is idle. It may be fading out, or about to be connected.
    pub fn is_showing(&self, key: NodeKey) -> bool {
        self.is_picked(key) && self.upward(key).all(|key| self.node(key).fresh.is_none())
    }

    /// Whether no state above it is idle.
    pub fn is_picked(&self, key: NodeKey) -> bool {
        self.upward(key).all(|key| {
            self.parent(key).is_none_or(|parent| match self.node(parent) {
                Node { kind: Kind::Switch(switch), inputs, .. } => switch.uses(position(inputs, key)),
                _ => true,
            })
        })
    }

    /// The indices of the inputs that lead to it from the root, or None if it is not connected.
    pub fn path(&self, key: NodeKey) -> Option<Vec<usize>> {
        let step = |key| Some(position(&self.node(self.parent(key)?).inputs, key));
        let mut path: Vec<_> = self.upward(key).filter_map(step).collect();
        path.reverse();
        (self.upward(key).last() == Some(self.root.key)).then_some(path)
    }

    /// The node as a message names it.
    pub fn describe(&self, key: NodeKey) -> String {
        self.index.links[key].name.as_ref().map_or_else(|| "the node".to_owned(), |name| format!("node `{name}`"))
    }

    pub fn wrong_kind(&self, key: NodeKey, wanted: &str) -> Error {
        let found = match &self.node(key).kind {
            Kind::Clip(_) => "a clip",
            Kind::Scrub(_) => "a scrub",
            Kind::Mixer(_) => "a mixer",
            Kind::Direct(_) => "a direct node",
            Kind::Blend(_) => "a blend",
            Kind::Layers(_) => "a layers node",
            Kind::Switch(switch) if switch.machine().is_some() => "a state machine",
            Kind::Switch(_) => "a choice",
            Kind::Slots(_) => "slots",
            Kind::Job(_) => "a job",
            Kind::Mirror(_) => "a mirror",
        };
        Error::invalid(format!("{}, which is {found}, is not {wanted}", self.describe(key)))
    }
}

pub(super) fn position(siblings: &[Node], key: NodeKey) -> usize {
    siblings.iter().position(|node| node.key == key).expect("the index agrees with the tree")
}

state!(Tree { logic: root, loose; other: index, is_reloaded });
