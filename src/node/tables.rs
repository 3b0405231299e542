//! A compiled graph: all that its characters share, and that no step changes.

use std::collections::BTreeMap;
use std::ops::{Index, IndexMut};
use std::sync::Arc;

use super::mixer::Mixer;
use super::{Kind, LayerStyle, Pools};
use crate::base::error::Error;
use crate::base::limits::Limits;
use crate::base::stamp::Stamp;
use crate::job::JobKey;
use crate::param::{ParamTable, Scalar};
use crate::rig::Rig;

/// A node's place in its [`Tables`]. It stays the same through live edits, until the node is removed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct NodeIndex(pub(super) u16);

impl NodeIndex {
    #[inline(always)]
    pub fn get(self) -> usize {
        self.0.into()
    }

    pub fn job_key(self) -> JobKey {
        JobKey(self.0)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub kind: Kind,
    pub speed: Scalar,
    /// Its weight in a parent that [has weights](Kind::has_weights).
    pub weight: Scalar,
    /// How it lies over the others, in a parent that is a layers node.
    pub layer: LayerStyle,
    pub inputs: Vec<NodeIndex>,
    pub parent: Option<NodeIndex>,
    /// Its index among its parent's inputs.
    pub place: u16,
    pub name: Option<Arc<str>>,
    /// That of the call that made it; [`Stamp::NEVER`] once it has been removed.
    pub stamp: Stamp,
    /// The host has a name or a handle for it, and so may ask for a clip's last time after it has stopped.
    pub is_known: bool,
}

impl Node {
    /// The rest pose, with no parent.
    pub(super) fn blank(stamp: Stamp) -> Self {
        let (layer, inputs, parent, place, name, is_known) = Default::default();
        let (speed, weight) = (Scalar::fixed(1.0), Scalar::fixed(1.0));
        Self { kind: Kind::Mixer(Mixer), speed, weight, layer, inputs, parent, place, name, stamp, is_known }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Tables {
    pub rig: Rig,
    pub params: Arc<ParamTable>,
    /// The nodes under the root, and those that live edits have added and not connected.
    pub nodes: Vec<Node>,
    pub root: NodeIndex,
    pub pools: Arc<Pools>,
    pub limits: Limits,
    pub names: BTreeMap<Arc<str>, NodeIndex>,
    /// Whether it has ever had a logic node or a sync group, which act at each instant once all else is resolved.
    pub(super) has_directors: bool,
    /// The places of removed nodes, for new ones to take.
    pub(super) vacant: Vec<NodeIndex>,
}

impl Tables {
    /// Tables with no nodes, for a [`Compiler`](super::Compiler) to fill.
    pub fn new(rig: &Rig, params: ParamTable, limits: Limits) -> Self {
        let (nodes, root, names, vacant) = Default::default();
        let pools = Arc::new(Pools::new(Default::default(), rig));
        Self {
            rig: rig.clone(),
            params: Arc::new(params),
            nodes,
            root,
            pools,
            limits,
            names,
            has_directors: false,
            vacant,
        }
    }

    pub fn node_count(&self) -> usize {
        self.nodes.len() - self.vacant.len()
    }

    /// Adds a blank node. The caller has checked the limit on nodes, whose ceiling an index can hold.
    pub(super) fn insert(&mut self, stamp: Stamp) -> NodeIndex {
        let index = self.vacant.pop().unwrap_or(NodeIndex(self.nodes.len() as u16));
        match self.nodes.get_mut(index.get()) {
            Some(node) => *node = Node::blank(stamp),
            None => self.nodes.push(Node::blank(stamp)),
        }
        index
    }

    pub(super) fn set_kind(&mut self, index: NodeIndex, kind: Kind) {
        self.has_directors |= matches!(kind, Kind::Sync(_)) || matches!(&kind, Kind::Job(job) if job.steers);
        self[index].kind = kind;
    }

    /// Removes one node, which nothing that stays refers to.
    pub fn remove(&mut self, index: NodeIndex) {
        if let Some(name) = std::mem::replace(&mut self[index], Node::blank(Stamp::NEVER)).name {
            self.names.remove(&name);
        }
        self.vacant.push(index);
    }

    /// Makes an unconnected node the last input of `parent`.
    pub fn attach(&mut self, parent: NodeIndex, input: NodeIndex) {
        (self[input].parent, self[input].place) = (Some(parent), self[parent].inputs.len() as u16);
        self[parent].inputs.push(input);
    }

    /// Takes a node away from its parent, if it has one.
    pub fn detach(&mut self, input: NodeIndex) {
        let Some(parent) = self[input].parent.take() else { return };
        let place = usize::from(self[input].place);
        self[parent].inputs.remove(place);
        for later in place..self[parent].inputs.len() {
            let sibling = self[parent].inputs[later];
            self[sibling].place = later as u16;
        }
    }

    /// The node, then its parent, and so on to the top.
    pub fn upward(&self, index: NodeIndex) -> impl Iterator<Item = NodeIndex> {
        std::iter::successors(Some(index), |&index| self[index].parent)
    }

    /// The node and every one below it, in tree order.
    pub fn downward(&self, index: NodeIndex) -> impl Iterator<Item = NodeIndex> {
        let mut pending = vec![index];
        std::iter::from_fn(move || {
            let next = pending.pop()?;
            pending.extend(self[next].inputs.iter().rev());
            Some(next)
        })
    }

    /// The most nodes on a path from this one down.
    pub fn height(&self, index: NodeIndex) -> usize {
        1 + self[index].inputs.iter().map(|&input| self.height(input)).max().unwrap_or(0)
    }

    /// The places of the inputs that lead to it from the root, or None if it is not connected.
    pub fn path(&self, index: NodeIndex) -> Option<Vec<usize>> {
        let mut upward: Vec<_> = self.upward(index).collect();
        let is_connected = upward.pop() == Some(self.root);
        is_connected.then(|| upward.iter().rev().map(|&index| self[index].place.into()).collect())
    }

    /// The node as a message names it.
    pub fn describe(&self, index: NodeIndex) -> String {
        self[index].name.as_ref().map_or_else(|| "the node".to_owned(), |name| format!("node `{name}`"))
    }

    pub fn wrong_kind(&self, index: NodeIndex, wanted: &str) -> Error {
        Error::invalid(format!("{}, which is {}, is not {wanted}", self.describe(index), self[index].kind.noun()))
    }
}

impl Index<NodeIndex> for Tables {
    type Output = Node;

    #[inline(always)]
    fn index(&self, index: NodeIndex) -> &Node {
        &self.nodes[index.get()]
    }
}

impl IndexMut<NodeIndex> for Tables {
    fn index_mut(&mut self, index: NodeIndex) -> &mut Node {
        &mut self.nodes[index.get()]
    }
}
