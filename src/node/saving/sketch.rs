//! What lets saved state outlive a patch.
//!
//! If a graph's [outline](super::outline()) has changed, the *sketch* in a save is used: the kinds and names of just the nodes
//! and parameters that the state mentions. Tables of stand-ins are made from it, the state is read against those, and it is
//! then carried over as on a reload.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Allowance;
use super::constants::{JobSource, StoredKind, StoredPick};
use super::finder::ClipName;
use super::outline::{TAGS, Tag, type_number};
use super::restorer::Restorer;
use crate::base::coder::{Coder, NOT_NEGATIVE, Reader, Writer};
use crate::base::error::{Error, Result};
use crate::base::form::StateForm;
use crate::base::limits;
use crate::base::stamp::Stamp;
use crate::clip::{Clip, ClipSet, Marks, Window};
use crate::def::Distance;
use crate::node::{Command, Instance, Node, NodeIndex, RecordId, State, Tables, Tree};
use crate::param::{Formula, PARAM_TYPES, ParamTable};
use crate::play::clock::Mode;
use crate::play::fade::Fade;
use crate::rig::Rig;

const MODES: [Mode; 3] = [Mode::Loop, Mode::Once, Mode::PingPong];

/// The bits that go with a node's tag. Most nodes are the first input or the next sibling of the one before, with the
/// next index, and then need no link of their own.
const NAMED: u64 = 1;
const IN_MACHINE: u64 = 2;
const FIRST_INPUT: u64 = 4;
const NEXT_SIBLING: u64 = 8;

/// What an input that is only a place in a list is counted as against an [`Allowance`].
const BYTES_IN_A_PLACE: usize = 64;

/// Describes all that the instance's other blocks mention.
pub(crate) fn write_sketch(instance: &Instance, tables: &Tables, clips: &ClipSet, writer: &mut Writer) {
    let Instance { params, run, jobs, commands, .. } = instance;
    writer.block(|writer| {
        for (_, entry) in params.saved(&tables.params) {
            writer.text(&entry.name);
            writer.any_whole(type_number(entry.def) as u64);
        }
    });
    writer.block(|writer| {
        let asked = commands.iter().filter_map(|(_, command)| match command {
            Command::Play { clip, .. } => Some(clip),
            Command::Stop { .. } | Command::Enter { .. } => None,
        });
        for clip in run.plays.iter().map(|(_, play)| &play.clip).chain(asked) {
            ClipName::of(clip, clips).write(writer);
            write_clip(clip, Mode::Once, writer);
        }
    });
    let mut sketching = Sketching { tree: instance.tree(tables), previous: None, writer };
    sketching.subtree(run.root);
    for top in run.list(run.loose) {
        tables.upward(run[top].node).skip(1).for_each(|above| sketching.idle(above));
        sketching.subtree(top);
    }
    run.notes.iter().for_each(|(node, ..)| sketching.idle(node));
    jobs.saved(StateForm::Full).for_each(|key| sketching.idle(NodeIndex(key.0)));
    for (node, command) in commands {
        sketching.idle(*node);
        if let Command::Enter { state, .. } = command {
            sketching.idle(*state);
        }
    }
}

fn write_clip(clip: &Clip, mode: Mode, writer: &mut Writer) {
    let Marks { marker_hash, windows, .. } = clip.marks();
    writer.text(clip.name());
    writer.any_number(clip.seconds());
    let is_mode = |other| mode == other;
    writer.flags([is_mode(Mode::Once), is_mode(Mode::PingPong), clip.syncs(), *marker_hash != 0, !windows.is_empty()]);
    if *marker_hash != 0 {
        writer.hash(*marker_hash);
    }
    if !windows.is_empty() {
        writer.any_whole(windows.len() as u64);
        windows.iter().for_each(|window| writer.text(&window.name));
    }
}

fn read_clip(rig: &Rig, reader: &mut Reader) -> (Clip, Mode) {
    let (name, seconds) = (reader.text(), reader.number("a clip's length", 0.0, NOT_NEGATIVE));
    let [is_once, turns, sync, has_markers, has_windows] = reader.flags([false; 5]);
    let marker_hash = if has_markers { reader.hash(0) } else { 0 };
    let windows = if has_windows { reader.index("a clip's windows", 0, limits::WINDOWS_IN_A_CLIP + 1) } else { 0 };
    let windows = (0..windows).map(|_| Window { name: reader.text().into(), ..Window::default() }).collect();
    let marks = Marks { marker_hash, windows, ..Marks::default() };
    (Clip::stand_in(rig, name, seconds, sync, marks), MODES[if turns { 2 } else { is_once.into() }])
}

struct Sketching<'a, 'w, 'b> {
    tree: Tree<'a>,
    previous: Option<NodeIndex>,
    writer: &'w mut Writer<'b>,
}

impl Sketching<'_, '_, '_> {
    fn subtree(&mut self, id: RecordId) {
        let tree = self.tree;
        self.node(tree.run[id].node);
        tree.input_records(id).for_each(|input| self.subtree(input));
        if let State::Machine(machine) = &tree.run[id].state {
            machine.fade_source().into_iter().for_each(|source| self.idle(tree.node(id).inputs[source]));
        }
    }

    /// Describes a node unless it has a record, with which it is described anyway.
    fn idle(&mut self, node: NodeIndex) {
        if self.tree.run.find(node).is_none() {
            self.node(node);
        }
    }

    fn node(&mut self, index: NodeIndex) {
        let (tables, writer) = (self.tree.tables, &mut *self.writer);
        let Node { kind, name, parent, place, .. } = &tables[index];
        let is_after = |other: &Node| parent.is_some() && (other.parent, other.place + 1) == (*parent, *place);
        let link = match self.previous.replace(index).filter(|previous| previous.get() + 1 == index.get()) {
            Some(previous) if (*parent, *place) == (Some(previous), 0) => FIRST_INPUT,
            Some(previous) if is_after(&tables[previous]) => NEXT_SIBLING,
            _ => 0,
        };
        let state = parent.and_then(|parent| Some(&tables[parent].kind.machine()?.table.states[usize::from(*place)]));
        let bits = link | (NAMED * u64::from(name.is_some())) | (IN_MACHINE * u64::from(state.is_some()));
        writer.any_whole((Tag::of(kind) as u64) << 4 | bits);
        if link == 0 {
            writer.any_whole(index.0.into());
            writer.any_whole(parent.map_or(0, |parent| u64::from(parent.0) + 1));
            writer.any_whole(parent.map_or(0, |_| (*place).into()));
        }
        name.iter().chain(state).for_each(|name| writer.text(name));
        kind.clip().into_iter().for_each(|(clip, mode)| write_clip(clip, mode, writer));
        kind.machine().into_iter().for_each(|machine| _ = writer.any_whole(machine.table.start as u64));
    }
}

/// One node of a sketch that has been read.
struct Described<'a> {
    tag: Tag,
    /// The index of its parent, and its place there.
    link: Option<(usize, usize)>,
    name: Option<&'a str>,
    state: Option<&'a str>,
    clip: Option<(Clip, Mode)>,
    /// A machine's start state.
    start: usize,
}

/// What reading state against a sketch's tables needs besides those.
pub(super) struct Sketch {
    /// The indices that its nodes were saved with, in order.
    indices: Vec<usize>,
    /// Stand-ins for the clips of plays.
    pub clips: BTreeMap<ClipName<String>, Clip>,
}

impl Sketch {
    pub fn node(&self, saved: NodeIndex) -> Option<NodeIndex> {
        self.indices.binary_search(&saved.get()).ok().map(|place| NodeIndex(place as u16))
    }

    pub fn stand_in(&self, name: ClipName<&str>) -> Result<Clip> {
        self.clips.get(&name.owned()).cloned().ok_or_else(|| Error::invalid("a play's clip is not described"))
    }

    /// Makes tables of stand-ins, with the rig and limits of `new`.
    pub fn read(mut reader: Reader, new: &Tables, allowance: &mut Allowance) -> Result<(Self, Tables)> {
        let (mut params, mut plays, mut table) = (reader.block(), reader.block(), ParamTable::default());
        while params.has_more() {
            let name = params.text();
            let added = table.add(name, PARAM_TYPES[params.index("a parameter's type", 0, PARAM_TYPES.len())]);
            params.check(added);
        }
        params.finish()?;
        // Every one that was saved had been set, even if to 0, and no value equals this default.
        table.initial.fill(f64::NAN);
        let (mut clips, clip_bytes) = (BTreeMap::new(), new.rig.posed_bytes() + limits::BYTES_IN_A_JOINT);
        while plays.has_more() {
            allowance.spend(clip_bytes)?;
            clips.insert(ClipName::read(&mut plays).owned(), read_clip(&new.rig, &mut plays).0);
        }
        plays.finish()?;
        let (mut nodes, mut root, mut previous) = (BTreeMap::new(), None, None);
        while reader.has_more() {
            allowance.spend(clip_bytes)?;
            let (index, node) = Described::read(previous, &new.rig, &mut reader);
            (root, previous) = (root.or(Some(index)), Some((index, node.link)));
            nodes.entry(index).or_insert(node);
        }
        reader.require(root.is_some(), "the root is not described");
        reader.finish()?;
        let sketch = Self { indices: nodes.keys().copied().collect(), clips };
        let mut tables = sketch.tables(nodes, Tables::new(&new.rig, table, new.limits), allowance)?;
        tables.root = root.and_then(|root| sketch.node(NodeIndex(root as u16))).unwrap_or_default();
        match tables[tables.root].parent {
            None => Ok((sketch, tables)),
            Some(_) => Err(Error::invalid("the root is another node's input")),
        }
    }

    /// Fills the tables. One more node, which counts as removed, stands for every input that is not described.
    fn tables(
        &self,
        nodes: BTreeMap<usize, Described>,
        mut tables: Tables,
        allowance: &mut Allowance,
    ) -> Result<Tables> {
        let (stamp, absent, nodes) = (Stamp::new(), NodeIndex(nodes.len() as u16), Vec::from_iter(nodes.into_values()));
        let blank = |node: &Described| Node { name: node.name.map(Arc::from), ..Node::blank(stamp) };
        tables.nodes = nodes.iter().map(blank).chain([Node::blank(Stamp::NEVER)]).collect();
        let mut pad = |inputs: &mut Vec<NodeIndex>, count: usize| {
            let spent = allowance.spend(count.saturating_sub(inputs.len()) * BYTES_IN_A_PLACE);
            spent.map(|()| inputs.resize(inputs.len().max(count), absent))
        };
        for (node, index) in nodes.iter().zip((0..absent.0).map(NodeIndex)) {
            let least = match node.tag {
                Tag::Clip | Tag::Scrub | Tag::Cached | Tag::Mixer | Tag::Direct | Tag::Layers | Tag::Job => 0,
                Tag::Cache => 2,
                _ => node.start + 1,
            };
            pad(&mut tables[index].inputs, least)?;
            let link = node.link.and_then(|(parent, place)| Some((self.node(NodeIndex(parent as u16))?, place)));
            let Some((parent, place)) = link else { continue };
            pad(&mut tables[parent].inputs, place + 1)?;
            if std::mem::replace(&mut tables[parent].inputs[place], index) != absent {
                return Err(Error::invalid("two nodes are described in one place"));
            }
            (tables[index].parent, tables[index].place) = (Some(parent), place as u16);
        }
        let kinds =
            (0..absent.0).map(|index| (NodeIndex(index), stand_in(&nodes, index, &tables[NodeIndex(index)].inputs)));
        let kinds = kinds.collect();
        let clip = |name: ClipName<&str>| {
            let described = nodes[name.outline as usize].clip.as_ref();
            described.map(|(clip, _)| clip.clone()).ok_or_else(|| Error::invalid("a clip is not described"))
        };
        Restorer::new(tables, &clip, &|_| None).finish(kinds)
    }
}

impl<'a> Described<'a> {
    /// Returns its index too. `previous` has the index and the link of the one before.
    fn read(previous: Option<(usize, Option<(usize, usize)>)>, rig: &Rig, reader: &mut Reader<'a>) -> (usize, Self) {
        let (bits, most) = (reader.index("a node's kind", 0, TAGS.len() << 4) as u64, usize::from(u16::MAX));
        let (index, link) = match (bits & (FIRST_INPUT | NEXT_SIBLING), previous) {
            (FIRST_INPUT, Some((previous, _))) => (previous + 1, Some((previous, 0))),
            (NEXT_SIBLING, Some((previous, Some((parent, place))))) => (previous + 1, Some((parent, place + 1))),
            _ => {
                let (index, parent) = (reader.index("a node's index", 0, most), reader.index("a parent", 0, most + 1));
                (index, parent.checked_sub(1).zip(Some(reader.index("a node's place", 0, most))))
            }
        };
        reader.require(index < most && link.is_none_or(|(_, place)| place < most), "there are too many nodes");
        let tag = TAGS[bits as usize >> 4];
        let [name, state] = [NAMED, IN_MACHINE].map(|bit| (bits & bit != 0).then(|| reader.text()));
        let clip = matches!(tag, Tag::Clip | Tag::Scrub).then(|| read_clip(rig, reader));
        let start = if tag == Tag::Machine { reader.index("a start state", 0, most) } else { 0 };
        (index, Self { tag, link, name, state, clip, start })
    }
}

/// Constants of the right kind for one of `nodes`. A clip is named by its node's index, in place of an outline.
fn stand_in(nodes: &[Described], index: u16, inputs: &[NodeIndex]) -> StoredKind {
    let (node, any, fade) = (&nodes[usize::from(index)], Formula::zero, Fade::NONE);
    let clip = ClipName { name: String::new(), is_own: true, outline: index.into() };
    let chooser = |pick| StoredKind::Chooser { pick, fade, fade_by: None, sync: false, repeat: false };
    match node.tag {
        Tag::Clip => StoredKind::Clip { clip, mode: node.clip.as_ref().map_or(Mode::Loop, |(_, mode)| *mode) },
        Tag::Scrub => StoredKind::Scrub { clip, by: any() },
        Tag::Mixer => StoredKind::Mixer,
        Tag::Direct => StoredKind::Direct,
        Tag::Blend => {
            let points = (0..inputs.len()).map(|place| [place as f64, 0.0]).collect();
            StoredKind::Blend { position: [any(), any()], kind: None, points, matches_speed: false }
        }
        Tag::Layers => StoredKind::Layers,
        Tag::Machine => {
            let state =
                |input: &NodeIndex| nodes.get(input.get()).and_then(|input| input.state).unwrap_or("").to_owned();
            StoredKind::Machine { states: inputs.iter().map(state).collect(), start: node.start, rules: Vec::new() }
        }
        Tag::Select => chooser(StoredPick::Select(any())),
        Tag::Random => chooser(StoredPick::Random(0)),
        Tag::Sequence => chooser(StoredPick::Sequence),
        Tag::Slots => StoredKind::Slots { fade, fade_by: None, mask: None },
        Tag::Job => StoredKind::Job(JobSource::StandIn),
        Tag::Mirror => StoredKind::Mirror { by: any(), fade_seconds: 0.0 },
        Tag::Warp => StoredKind::Warp { window: String::new(), target: None, facing: None },
        Tag::MatchDistance => StoredKind::MatchDistance { distance: Distance::Travelled, by: any() },
        Tag::Sync => StoredKind::Sync { group: String::new(), leads: false },
        Tag::Cache => StoredKind::Cache(String::new()),
        Tag::Cached => StoredKind::Cached(String::new()),
        Tag::Match => StoredKind::Match(None),
        Tag::Takes => chooser(StoredPick::Given),
    }
}
