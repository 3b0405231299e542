//! Live edits as bytes: how a character's own tables differ from its graph's.
//!
//! The result is stored and not the calls, so its size does not grow with their number. Nodes keep their indices, which
//! checksums depend on. Edits are rare and of many shapes, so serde writes them, in postcard's format.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::constants::{StoredKind, StoredLayer};
use super::restorer::Restorer;
use super::{Allowance, Finder};
use crate::base::error::{Error, Result};
use crate::base::stamp::Stamp;
use crate::clip::ClipSet;
use crate::node::{Kind, Node, NodeIndex, Tables};
use crate::param::{Formula, ParamDef, Reader, Scalar};

/// What a node is counted as against an [`Allowance`], with a blend's tables or a job's state.
const BYTES_IN_A_NODE: usize = 1024;

/// The order here is that in saved state.
#[derive(Serialize, Deserialize)]
struct Edits {
    fingerprint: u64,
    params: Vec<(String, ParamDef)>,
    /// Who reads each parameter, the graph's own too.
    readers: Vec<Reader>,
    goals: Vec<(String, Formula)>,
    root: u16,
    /// The places of removed nodes, the next to be taken last.
    vacant: Vec<u16>,
    /// In order of index.
    nodes: Vec<EditedNode>,
}

/// A node that has been added, or those parts of one of the graph's own that have changed.
#[derive(Serialize, Deserialize)]
struct EditedNode {
    index: u16,
    added: Option<Added>,
    kind: Option<StoredKind>,
    inputs: Option<Vec<u16>>,
    speed: Option<Formula>,
    weight: Option<Formula>,
    layer: Option<StoredLayer>,
}

#[derive(Serialize, Deserialize)]
struct Added {
    name: Option<String>,
    is_known: bool,
}

impl EditedNode {
    /// None if it is as in `base`.
    fn of(index: NodeIndex, tables: &Tables, base: &Tables, clips: &ClipSet) -> Result<Option<Self>> {
        let (node, blank) = (&tables[index], Node::blank(Stamp::NEVER));
        let original = base.nodes.get(index.get()).filter(|original| original.stamp == node.stamp);
        let was = original.unwrap_or(&blank);
        let tables_differ =
            node.kind.machine().zip(was.kind.machine()).is_some_and(|(a, b)| !Arc::ptr_eq(&a.table, &b.table));
        let formula = |now: &Scalar, was: &Scalar| (now != was).then(|| Formula::of_scalar(now, &tables.params));
        let added = || Added { name: node.name.as_deref().map(str::to_owned), is_known: node.is_known };
        let edited = Self {
            index: index.0,
            added: original.is_none().then(added),
            kind: (original.is_none() || tables_differ).then(|| StoredKind::of(index, tables, clips)).transpose()?,
            inputs: (node.inputs != was.inputs).then(|| node.inputs.iter().map(|input| input.0).collect()),
            speed: formula(&node.speed, &was.speed),
            weight: formula(&node.weight, &was.weight),
            layer: (!node.layer.is(&was.layer)).then(|| StoredLayer::of(&node.layer)),
        };
        let is_same = matches!(edited, Self { kind: None, inputs: None, speed: None, weight: None, layer: None, .. });
        Ok((!is_same).then_some(edited))
    }
}

/// How `tables` and their fingerprint differ from the graph's own. No bytes if they do not.
pub(crate) fn write_edits(
    (tables, fingerprint): (&Tables, u64),
    (base, base_fingerprint): (&Tables, u64),
    clips: &ClipSet,
) -> Result<Vec<u8>> {
    let (table, entries) = (&tables.params, tables.params.entries());
    let added = &entries[base.params.entries().len()..];
    let goals = entries.iter().filter_map(|entry| {
        let goal = table.goal(entry).filter(|&goal| Some(goal) != base.params.goal(entry))?;
        Some((entry.name.to_string(), Formula::of_scalar(goal, table)))
    });
    let indices = (0..tables.nodes.len()).map(|index| NodeIndex(index as u16));
    let indices = indices.filter(|&index| tables[index].stamp != Stamp::NEVER);
    let nodes = indices.filter_map(|index| EditedNode::of(index, tables, base, clips).transpose());
    // Places at the end that would be taken in order are as good as none. A refused edit leaves such places.
    let is_last = |&(place, vacant): &(usize, &NodeIndex)| {
        vacant.get() + 1 + place == tables.nodes.len() && vacant.get() >= base.nodes.len()
    };
    let edits = Edits {
        fingerprint,
        params: added.iter().map(|entry| (entry.name.to_string(), entry.def)).collect(),
        readers: entries.iter().map(|entry| entry.reader).collect(),
        goals: goals.collect(),
        root: tables.root.0,
        vacant: tables.vacant.iter().enumerate().skip_while(is_last).map(|(_, vacant)| vacant.0).collect(),
        nodes: nodes.collect::<Result<_>>()?,
    };
    // Every edit but adding a parameter changes the fingerprint.
    if fingerprint == base_fingerprint && edits.params.is_empty() {
        return Ok(Vec::new());
    }
    let bytes = postcard::to_allocvec(&edits).map_err(|error| Error::invalid(error.to_string()))?;
    base.limits.on_text().check(bytes.len(), "its live edits take too many bytes").map(|()| bytes)
}

/// The tables and the fingerprint that these edits make of the graph's own.
pub(crate) fn read_edits(
    bytes: &[u8],
    base: &Tables,
    finder: Finder,
    allowance: &mut Allowance,
) -> Result<(Tables, u64)> {
    base.limits.on_text().check(bytes.len(), "they take too many bytes")?;
    let edits: Edits = postcard::from_bytes(bytes).map_err(|_| Error::invalid("they are malformed"))?;
    let mut tables = base.clone();
    make_places(&mut tables, &edits)?;
    allowance.spend(tables.nodes.len() * BYTES_IN_A_NODE + edits.nodes.len() * tables.rig.posed_bytes())?;
    let table = Arc::make_mut(&mut tables.params);
    edits.params.iter().try_for_each(|(name, def)| table.add(name, *def))?;

    let (clip, library) = (|name: super::finder::ClipName<&str>| finder.clip(name), |outline| finder.library(outline));
    let (mut restorer, mut kinds) = (Restorer::new(tables, &clip, &library), BTreeMap::new());
    for (name, goal) in edits.goals {
        let goal = restorer.scalar(goal)?;
        Arc::make_mut(&mut restorer.tables.params).set_goal(&name, goal);
    }
    Arc::make_mut(&mut restorer.tables.params).set_readers(&edits.readers);
    for EditedNode { index, added, kind, inputs, speed, weight, layer } in edits.nodes {
        let (speed, weight) = (speed.map(|it| restorer.scalar(it)), weight.map(|it| restorer.scalar(it)));
        let layer = layer.map(|layer| restorer.layer(layer));
        let node = &mut restorer.tables[NodeIndex(index)];
        // Of the graph's own nodes, only a machine can get other constants, and only it or an open node other inputs.
        let fits = match (&added, &kind) {
            (Some(_), kind) => kind.is_some(),
            (None, Some(kind)) => matches!((&node.kind, kind), (Kind::Machine(_), StoredKind::Machine { .. })),
            (None, None) => inputs.is_none() || node.kind.is_open(),
        };
        if !fits {
            return Err(Error::invalid(format!("node {index} cannot have been edited in that way")));
        }
        node.inputs = inputs.map_or(std::mem::take(&mut node.inputs), |all| all.into_iter().map(NodeIndex).collect());
        node.speed = speed.transpose()?.unwrap_or(node.speed.clone());
        node.weight = weight.transpose()?.unwrap_or(node.weight.clone());
        node.layer = layer.transpose()?.unwrap_or(node.layer.clone());
        kinds.extend(kind.map(|kind| (NodeIndex(index), kind)));
    }
    link(&mut restorer.tables, NodeIndex(edits.root), &kinds)?;
    Ok((restorer.finish(kinds)?, edits.fingerprint))
}

/// Empties the vacant places, and puts a blank node with its name in the place of each added one.
fn make_places(tables: &mut Tables, edits: &Edits) -> Result<()> {
    let added = || edits.nodes.iter().filter_map(|node| Some((NodeIndex(node.index), node.added.as_ref()?)));
    let vacant = edits.vacant.iter().copied().map(NodeIndex);
    let replaced: BTreeSet<_> = vacant.clone().chain(added().map(|(index, _)| index)).collect();
    let own = tables.nodes.len();
    let count = own + replaced.iter().filter(|index| index.get() >= own).count();
    let is_sound = replaced.len() == vacant.len() + added().count()
        && count <= u16::MAX.into()
        && replaced.last().is_none_or(|last| last.get() < count)
        && edits.nodes.is_sorted_by(|a, b| a.index < b.index)
        && edits.nodes.iter().map(|node| NodeIndex(node.index)).all(|index| index.get() < count)
        && edits.nodes.iter().all(|node| node.added.is_some() || !replaced.contains(&NodeIndex(node.index)));
    if !is_sound {
        return Err(Error::invalid("the nodes' places do not add up"));
    }
    tables.nodes.resize(count, Node::blank(Stamp::NEVER));
    replaced.into_iter().for_each(|index| tables.remove(index));
    tables.vacant = vacant.collect();
    tables.limits.on_nodes().check(tables.node_count(), "there are too many nodes")?;
    let stamp = Stamp::new();
    for (index, Added { name, is_known }) in added() {
        let name = name.as_deref().map(Arc::<str>::from);
        if name.as_ref().is_some_and(|name| tables.names.insert(name.clone(), index).is_some()) {
            return Err(Error::invalid("two nodes have one name"));
        }
        tables[index] = Node { name, is_known: *is_known, ..Node::blank(stamp) };
    }
    Ok(())
}

/// Gives each node the parent whose input it is. The `remade` nodes have yet to get their kinds.
fn link(tables: &mut Tables, root: NodeIndex, remade: &BTreeMap<NodeIndex, StoredKind>) -> Result<()> {
    tables.nodes.iter_mut().for_each(|node| node.parent = None);
    let is_free = |tables: &Tables, index: NodeIndex| {
        tables.nodes.get(index.get()).is_some_and(|node| node.stamp != Stamp::NEVER && node.parent.is_none())
    };
    for parent in (0..tables.nodes.len()).map(|index| NodeIndex(index as u16)) {
        // A blend has noted what its inputs are, so they must be those that it was made with.
        let is_fixed = !remade.contains_key(&parent) && !tables[parent].kind.is_open();
        let is_fixed = is_fixed && tables[parent].kind.machine().is_none();
        for input in std::mem::take(&mut tables[parent].inputs) {
            if !is_free(tables, input) || (is_fixed && tables[input].stamp != tables[parent].stamp) {
                return Err(Error::invalid(format!("node {} cannot be an input of node {}", input.0, parent.0)));
            }
            tables.attach(parent, input);
        }
    }
    tables.root = root;
    if is_free(tables, root) { Ok(()) } else { Err(Error::invalid("the root is unknown, or another node's input")) }
}
