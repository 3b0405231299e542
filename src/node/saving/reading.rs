//! Reading the block of nodes, which may be hostile.
//!
//! The tree's shape comes from the tables, and the bytes only choose among the inputs of nodes that show some at a
//! time. So whatever is read has the links and kinds of state that a step takes for granted.

use super::finder::{ClipName, Finder};
use super::sketch::Sketch;
use super::{EXTRAS, Extra, ITEMS, Item, MOST_COMMANDS, Staged};
use crate::base::coder::{Coder, Reader};
use crate::base::error::Result;
use crate::base::stamp::Stamp;
use crate::clip::Clip;
use crate::node::crossfade::{Inertia, MOST_PARTS, Still};
use crate::node::plays::Play;
use crate::node::{Command, Flags, Kind, NodeIndex, Note, Record, RecordId, State, Tables};
use crate::play::event::{EVENT_KINDS, Event, EventKind, PlayId};
use crate::play::fade::Fade;
use crate::play::motion::Motion;
use crate::play::play_options::PlayOptions;
use crate::play::playback::Playback;

/// What the bytes refer to.
#[derive(Clone, Copy)]
pub(super) struct Against<'a> {
    pub tables: &'a Tables,
    pub finder: Finder<'a>,
    /// What the tables were made from, if the graph has changed.
    pub sketch: Option<&'a Sketch>,
}

struct Reading<'a, 'b> {
    against: Against<'a>,
    reader: Reader<'b>,
    poses: Option<Reader<'b>>,
    staged: &'a mut Staged,
}

pub(super) fn read_nodes<'a, 'b>(
    against: Against<'a>,
    reader: Reader<'b>,
    poses: Option<Reader<'b>>,
    staged: &'a mut Staged,
) -> Result<()> {
    let mut reading = Reading { against, reader, poses, staged };
    let root = reading.add(Record::waiting(against.tables.root), None, None);
    reading.staged.run.root = root;
    reading.subtree(root);
    let (mut last_loose, mut is_running) = (None, Vec::new());
    while reading.reader.has_more() {
        let item = reading.reader.choice("an item", Item::Note, &ITEMS);
        reading.reader.require(item == Item::Note || !reading.reader.is_settled, "settled state has work waiting");
        match item {
            Item::Note => reading.note(),
            Item::Command => reading.command(),
            Item::Event => reading.event(),
            Item::Loose => last_loose = reading.loose(last_loose, &mut is_running),
        }
    }
    reading.reader.finish()?;
    reading.poses.map_or(Ok(()), Reader::finish)
}

impl Reading<'_, '_> {
    /// Adds a record after `previous`, or else first under `parent`.
    fn add(&mut self, record: Record, parent: Option<RecordId>, previous: Option<RecordId>) -> RecordId {
        let run = &mut self.staged.run;
        let id = RecordId(run.records.len() as u32);
        run.records.push(record);
        match (previous, parent) {
            (Some(previous), _) => run[previous].next = id,
            (None, Some(parent)) => run[parent].first_input = id,
            (None, None) => {}
        }
        id
    }

    /// A node that the tables have, by the index that it was saved with.
    fn node(&mut self) -> Option<NodeIndex> {
        let Against { tables, sketch, .. } = self.against;
        let saved = NodeIndex(self.reader.index("a node's index", 0, u16::MAX.into()) as u16);
        let node = sketch.map_or(Some(saved), |sketch| sketch.node(saved));
        let node = node.filter(|node| tables.nodes.get(node.get()).is_some_and(|node| node.stamp != Stamp::NEVER));
        self.reader.require(node.is_some(), "a node is unknown");
        node.filter(|_| !self.reader.has_failed())
    }

    fn clip(&mut self) -> Option<Clip> {
        let (name, Against { finder, sketch, .. }) = (ClipName::read(&mut self.reader), self.against);
        self.reader.check(sketch.map_or_else(|| finder.clip(name), |sketch| sketch.stand_in(name)))
    }

    /// Gives a record its state, and reads all below it.
    fn subtree(&mut self, id: RecordId) {
        let node = &self.against.tables[self.staged.run[id].node];
        self.reader.require(node.stamp != Stamp::NEVER, "a node that is running is not described");
        let state = State::Stateless(()).code(&node.kind, &mut self.reader);
        if self.reader.has_failed() {
            return;
        }
        self.staged.run[id].state = state;
        let mut last = None;
        if let Some(switch) = state.switch() {
            last = self.parts(id, &node.inputs, switch.current.into());
        } else if !matches!(state, State::Waiting(_)) {
            for (place, &input) in node.inputs.iter().enumerate() {
                let record = Record::waiting(input).code_share(&node.kind, place, &mut self.reader);
                let input = self.add(record, Some(id), last);
                last = Some(input);
                self.subtree(input);
            }
        }
        if state.switch().is_some() || matches!(state, State::Slots(_)) {
            self.extras(id, last);
        }
    }

    /// Reads the inputs that a switch shows, and returns the last.
    fn parts(&mut self, id: RecordId, inputs: &[NodeIndex], current: usize) -> Option<RecordId> {
        let (mut last, mut next_place, mut has_current) = (None, 0, false);
        for _ in 0..self.reader.index("the number of a fade's parts", 0, MOST_PARTS + 1) {
            let place = self.reader.index("a part's place", 0, inputs.len());
            self.reader.require(place >= next_place, "a fade's parts are out of order");
            let part = self.part(Record::waiting(inputs[place]), id, last);
            let role = if place == current { Flags::INCOMING } else { Flags::OUTGOING };
            self.reader.require(self.staged.run[part].flags.has(role), "a part fades the wrong way");
            self.subtree(part);
            (last, next_place, has_current) = (Some(part), place + 1, has_current || place == current);
        }
        self.reader.require(has_current, "a node does not show its current input");
        last
    }

    /// Adds a record with its role in a fade.
    fn part(&mut self, record: Record, parent: RecordId, previous: Option<RecordId>) -> RecordId {
        let (record, velocity) = record.code_role(None, self.against.tables.rig.joint_count(), &mut self.reader);
        let id = self.add(record, Some(parent), previous);
        self.staged.run.velocities.extend(velocity.map(|velocity| (id, velocity)));
        id
    }

    /// Reads any plays, and then at most one still pose and one offset.
    fn extras(&mut self, parent: RecordId, mut last: Option<RecordId>) {
        let Record { node, state, .. } = self.staged.run[parent];
        let blank = Record::new(node, Flags::EXTRA, State::Stateless(()));
        let mut plays_left = if let State::Slots(_) = state { 2 * MOST_PARTS } else { 0 };
        let (mut has_still, mut has_inertia) = (false, false);
        loop {
            let (id, state, poses) = match self.reader.choice("an extra", Extra::End, &EXTRAS) {
                Extra::End => return,
                Extra::Play if plays_left > 0 && !has_still && !has_inertia => {
                    let id = self.part(blank, parent, last);
                    let Some(clip) = self.clip() else { return };
                    let (play, playback) = Play::blank(clip).code(Playback::default(), &mut self.reader);
                    self.staged.run.plays.push((id, play));
                    plays_left -= 1;
                    (id, State::Clip(playback), 0)
                }
                Extra::Still if !std::mem::replace(&mut has_still, true) => {
                    let id = self.part(blank, parent, last);
                    self.reader.require(self.staged.run[id].flags.has(Flags::OUTGOING), "a still pose fades in");
                    let velocity = Motion::default().code(self.against.tables.rig.joint_count(), &mut self.reader);
                    (id, State::Still(Still { velocity }), 1)
                }
                Extra::Inertia if !std::mem::replace(&mut has_inertia, true) => {
                    (self.add(blank, Some(parent), last), State::Inertia(Inertia::default().code(&mut self.reader)), 2)
                }
                _ => return self.reader.refuse("a fade has more in it than it can"),
            };
            (self.staged.run[id].state, last) = (state, Some(id));
            self.read_poses(id, poses);
        }
    }

    fn read_poses(&mut self, holder: RecordId, count: usize) {
        let Some(reader) = self.poses.as_mut().filter(|_| count > 0) else { return };
        let (tables, poses) = (self.against.tables, &mut self.staged.run.poses);
        if reader.flags([false]) == [false] {
            return;
        }
        for _ in 0..count {
            let mut pose = tables.pools.take_pose();
            pose.load(tables.rig.rest().layout(), tables.rig.counts(), reader);
            poses.push((holder, pose));
        }
        if let (2, [.., (_, start), (_, drift)]) = (count, &mut poses[..]) {
            start.share_moved(drift);
        }
    }

    fn note(&mut self) {
        let Some(node) = self.node() else { return };
        let (note, bits) = Note::Paused.code(0, &mut self.reader);
        // Each then goes at the end of the list. A sketch keeps the order of the indices.
        let is_in_order = self.staged.run.notes.iter().next_back().is_none_or(|last| (last.0, last.1) < (node, note));
        self.reader.require(is_in_order, "notes are out of order");
        self.staged.run.notes.set_bits(node, note, bits);
    }

    fn command(&mut self) {
        let Some(node) = self.node() else { return };
        let (tables, fade) = (self.against.tables, Fade::NONE);
        let command = match tables[node].kind {
            Kind::Slots(_) => match self.reader.flags([false; 2]) {
                [true, _] => self.clip().map(|clip| {
                    let id = PlayId::FIRST.code(&mut self.reader);
                    Command::Play { id, clip, options: PlayOptions::new().code(&mut self.reader) }
                }),
                [false, has_fade] => Some(Command::Stop { fade: has_fade.then(|| fade.code(&mut self.reader)) }),
            },
            Kind::Machine(_) => {
                let state = self.node().filter(|&state| tables[state].parent == Some(node));
                state.map(|state| Command::Enter { state, fade: fade.code(&mut self.reader) })
            }
            _ => None,
        };
        let command = command.filter(|_| self.staged.commands.len() < MOST_COMMANDS);
        self.reader.require(command.is_some(), "a command does not fit its node, or is one too many");
        self.staged.commands.extend(command.map(|command| (node, command)));
    }

    /// Its clip may have gone with a reload. The event then has none.
    fn event(&mut self) {
        let reader = &mut self.reader;
        let kind = reader.choice("an event's kind", EventKind::Clip, &EVENT_KINDS);
        let event = Event::new(kind, &reader.text().into(), 0.0);
        let [has_node, has_clip, has_play, outgoing] = reader.flags([false; 4]);
        let node_name = has_node.then(|| reader.text().into());
        let clip = has_clip.then(|| self.against.finder.present_clip(ClipName::read(reader))).flatten();
        let play = has_play.then(|| PlayId::FIRST.code(reader));
        reader.require(self.staged.events.len() < self.against.tables.limits.events, "too many events are waiting");
        self.staged.events.push(Event { node_name, clip, play, outgoing, ..event });
    }

    /// Reads a loose subtree, and returns its top. `is_running` says which nodes have records, once there is one.
    fn loose(&mut self, previous: Option<RecordId>, is_running: &mut Vec<bool>) -> Option<RecordId> {
        let (top, first_new) = (self.node()?, if previous.is_some() { self.staged.run.records.len() } else { 0 });
        let weight = self.reader.number("an input's share", 0.0, -1.0..=101.0);
        let id = self.add(Record { weight, ..Record::waiting(top) }, None, previous);
        if previous.is_none() {
            self.staged.run.loose = id;
            is_running.resize(self.against.tables.nodes.len(), false);
        }
        self.subtree(id);
        for record in self.staged.run.records[first_new..].iter().filter(|record| !record.flags.has(Flags::EXTRA)) {
            self.reader.require(!std::mem::replace(&mut is_running[record.node.get()], true), "a node runs twice");
        }
        Some(id)
    }
}
