//! Reading a character's running nodes together with their constants.

use std::sync::Arc;

use smallvec::SmallVec;

use super::{Behaviour, Flags, Kind, Node, NodeIndex, NodeKind, Note, Record, RecordId, Run, State, Tables, of_kind};
use crate::clip::Clip;
use crate::param::Scalar;
use crate::plan::{Op, Plan};
use crate::play::blend_space::BlendSpace;
use crate::play::progress::Progress;
use crate::play::sync::Phase;

#[derive(Clone, Copy)]
pub(crate) struct Tree<'a> {
    pub tables: &'a Tables,
    pub run: &'a Run,
}

/// What a report says of a node, beyond what every node has.
pub(crate) struct Details<'a> {
    pub kind: NodeKind,
    /// Each with its time and its share of the node.
    pub clips: Vec<(&'a Clip, f64, f32)>,
    /// A blend's points, and its position among them.
    pub blend: Option<(&'a BlendSpace, &'a [Scalar; 2])>,
    /// A job's type.
    pub job: Option<&'static str>,
}

impl From<NodeKind> for Details<'_> {
    fn from(kind: NodeKind) -> Self {
        Self { kind, clips: Vec::new(), blend: None, job: None }
    }
}

impl<'a> Tree<'a> {
    #[inline(always)]
    pub fn node(self, id: RecordId) -> &'a Node {
        &self.tables[self.run[id].node]
    }

    /// The clip of a clip node's record, or of a play's.
    #[inline(always)]
    pub(super) fn clip(self, id: RecordId) -> &'a Clip {
        self.tables.clip_of(self.run[id].node, id, &self.run.plays)
    }

    /// The node's own speed, whether or not it is paused.
    pub fn speed(self, node: NodeIndex, cells: &[f64]) -> f64 {
        self.run.notes.get(node, Note::Speed).unwrap_or_else(|| self.tables[node].speed.evaluate(cells))
    }

    /// The node's weight as the graph or the host gives it, before its parent clamps or scales it.
    #[inline]
    pub fn weight(self, node: NodeIndex, cells: &[f64]) -> f64 {
        self.run.notes.get(node, Note::Weight).unwrap_or_else(|| self.tables[node].weight.evaluate(cells))
    }

    pub fn is_paused(self, node: NodeIndex) -> bool {
        self.run.notes.get(node, Note::Paused).is_some()
    }

    /// How much of its parent's pose an input has, ignoring masks.
    #[inline]
    pub fn share(self, parent: RecordId, input: RecordId) -> f32 {
        of_kind!(&self.node(parent).kind, node => node.share(parent, input, self))
    }

    /// The first of these inputs with the greatest weight.
    pub(super) fn heaviest(self, inputs: impl Iterator<Item = RecordId>) -> Option<RecordId> {
        inputs.reduce(|best, next| if self.run[next].weight > self.run[best].weight { next } else { best })
    }

    pub fn progress(self, id: RecordId) -> Progress {
        if self.run[id].is_waiting() {
            let passes = self.run.notes.get(self.run[id].node, Note::StartPhase).unwrap_or(0.0);
            return Progress { passes, ..Progress::DONE };
        }
        of_kind!(&self.node(id).kind, node => node.progress(id, self))
    }

    pub(super) fn phase(self, id: RecordId) -> Phase {
        if self.run[id].is_waiting() {
            return Phase::default();
        }
        of_kind!(&self.node(id).kind, node => node.phase(id, self))
    }

    /// Whether a clip under the node that has weight, and is not outgoing, is inside a window of this name.
    pub fn is_in_window(self, id: RecordId, name: &str) -> bool {
        !self.run[id].is_waiting() && of_kind!(&self.node(id).kind, node => node.is_in_window(id, name, self))
    }

    /// Whether any clip has reported opening a window of this name, and not yet closing it.
    pub fn has_open_window(self, name: &str) -> bool {
        self.run.records.iter().zip(0..).any(|(record, place)| {
            matches!(&record.state, State::Clip(playback)
                if playback.has_open_windows() && playback.has_open(self.clip(RecordId(place)), name))
        })
    }

    /// Whether it plainly shows the rest pose, which is a mixer with no inputs, as an additive layer that is waiting does.
    #[inline]
    pub(super) fn is_rest(self, id: RecordId) -> bool {
        let record = &self.run[self.shown(id)];
        matches!(record.state, State::Mixer(_)) && record.first_input == RecordId::NONE
    }

    /// Adds a node's pose, by `weight`, to the plan's current sum. Most nodes are clips, which need no call.
    #[inline(always)]
    pub fn plan(self, id: RecordId, weight: f32, plan: &mut Plan<'a>) {
        if weight > 0.0 {
            match &self.run[id].state {
                State::Clip(playback) => playback.plan(self.clip(id), weight, plan),
                _ => self.plan_any(id, weight, plan),
            }
        }
    }

    /// Adds each input's pose, by its share of `weight`.
    #[inline(always)]
    pub(super) fn plan_inputs(self, id: RecordId, weight: f32, plan: &mut Plan<'a>) {
        let mut inputs = self.run.cursor(id);
        while let Some(input) = inputs.next(self.run) {
            self.plan(input, weight * self.run[input].weight as f32, plan);
        }
    }

    /// The record whose pose this one's is. Most machines, choosers and slots just show one input.
    #[inline(always)]
    fn shown(self, mut id: RecordId) -> RecordId {
        while let Some(input) = self.only_part(id) {
            id = input;
        }
        id
    }

    #[inline(never)]
    fn plan_any(self, id: RecordId, weight: f32, plan: &mut Plan<'a>) {
        #[inline(never)]
        fn plan_as<'a>(tree: Tree<'a>, id: RecordId, weight: f32, plan: &mut Plan<'a>, node: &'a impl Behaviour) {
            node.plan(id, weight, tree, plan);
        }
        let id = self.shown(id);
        let record = &self.run[id];
        if record.is_waiting() {
            return self.plan_waiting(record, weight, plan);
        }
        of_kind!(&self.tables[record.node].kind, node => plan_as(self, id, weight, plan, node));
    }

    #[cold]
    fn plan_waiting(self, record: &Record, weight: f32, plan: &mut Plan<'a>) {
        match &self.tables[record.node].kind {
            Kind::Clip(node) => plan.push_clip(&node.clip, self.seconds(record.node), weight),
            _ => plan.push(Op::Rest { weight }),
        }
    }

    /// A clip node's time: its clock's, or the one that it was sought to, or the one that it stopped at.
    pub fn seconds(self, node: NodeIndex) -> f64 {
        if let Some(Record { state: State::Clip(playback), .. }) = self.run.find(node).map(|id| &self.run[id]) {
            return playback.clock.time;
        }
        let noted = |note| self.run.notes.get(node, note);
        noted(Note::StartSeconds).or(noted(Note::LastSeconds)).unwrap_or(0.0)
    }

    pub fn details(self, node: NodeIndex, id: Option<RecordId>) -> Details<'a> {
        let started = id.filter(|&id| !self.run[id].is_waiting());
        of_kind!(&self.tables[node].kind, kind => kind.details(node, started, self))
    }

    /// The records of a node's inputs, without its plays, still pose and offset.
    pub fn input_records(self, id: RecordId) -> impl Iterator<Item = RecordId> {
        self.run.inputs(id).filter(move |&input| !self.run[input].flags.has(Flags::EXTRA))
    }

    /// For a node that shows one input at a time, the place of the one that is not outgoing or idle.
    pub fn current_input(self, node: NodeIndex) -> Option<usize> {
        let first = self.tables[node].kind.first_choice()?;
        let switch = self.run.find(node).and_then(|id| self.run[id].state.switch());
        Some(switch.map_or(first, |switch| switch.current.into()))
    }

    /// The name of a machine's current state; before it starts, that of its start state.
    pub fn state(self, machine: NodeIndex) -> Option<&'a Arc<str>> {
        Some(&self.tables[machine].kind.machine()?.table.states[self.current_input(machine)?])
    }

    /// The name and current state of every running machine, outer ones first. One that is about to start counts.
    pub fn states(self) -> impl Iterator<Item = (&'a str, &'a str)> {
        // Each level of the walk has the inputs that are left, and the records of those from the first that has one.
        let mut levels = SmallVec::<[(&[NodeIndex], RecordId); 16]>::new();
        levels.push((std::slice::from_ref(&self.tables.root), self.run.root));
        std::iter::from_fn(move || {
            loop {
                let (inputs, records) = levels.last_mut()?;
                let Some(&node) = inputs.split_off_first() else {
                    levels.pop();
                    continue;
                };
                let listed = self.run.list(*records).find(|&id| self.run[id].node == node);
                *records = listed.map_or(*records, |id| self.run[id].next);
                let record = listed.or_else(|| self.run.loose_record(node)).map(|id| &self.run[id]);
                let Node { kind, inputs, .. } = &self.tables[node];
                let current =
                    record.and_then(|record| Some(record.state.switch()?.current.into())).or(kind.first_choice());
                let inputs = current.map_or(&inputs[..], |current| &inputs[current..=current]);
                levels.push((inputs, record.map_or(RecordId::NONE, |record| record.first_input)));
                if let Some((machine, current)) = kind.machine().zip(current) {
                    return Some((&*machine.table.name, &*machine.table.states[current]));
                }
            }
        })
    }

    /// Whether no node above this one shows another input in its place.
    fn is_picked(self, node: NodeIndex) -> bool {
        self.tables.upward(node).all(|node| {
            let Node { parent, place, .. } = self.tables[node];
            parent.and_then(|parent| self.current_input(parent)).is_none_or(|current| current == usize::from(place))
        })
    }

    /// Whether the node is connected to the root through current states only.
    pub fn is_current(self, node: NodeIndex) -> bool {
        self.tables.upward(node).last() == Some(self.tables.root) && self.is_picked(node)
    }

    /// Whether every node above it that picks an input has started, and picked the one that leads here.
    pub fn lets_run(self, node: NodeIndex) -> bool {
        let mut choosing =
            self.tables.upward(node).skip(1).filter(|&above| self.tables[above].kind.first_choice().is_some());
        self.is_picked(node) && choosing.all(|above| self.run.started(above).is_some())
    }
}
