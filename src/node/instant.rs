//! An instant: resolving the nodes that a change can affect, and then, if that has changed what runs, scheduling.

use super::run::held_by;
use super::{Behaviour, Command, Flags, Flow, Needs, Note, RecordId, Start, State, Step, of_kind};
use crate::base::limits;
use crate::play::playback::EventGate;

impl Step<'_> {
    /// Takes an instant's transitions and reports what it begins. Unless it `visits_all`, only the nodes that read a
    /// changed parameter are resolved. With `all_look`, machines look for a transition even if nothing of theirs is due.
    #[inline]
    pub(super) fn instant(&mut self, visits_all: bool, all_look: bool) {
        (self.all_look, self.must_schedule) = (all_look, visits_all);
        self.resolve_now(self.run.root, Flow { speed: 1.0, is_outgoing: false, is_new: visits_all });
        if self.must_schedule {
            self.end_instant();
        }
    }

    fn end_instant(&mut self) {
        // A firing ends once it has been seen or used, and conditions may then hold that did not before.
        while self.params.elapse(&self.tables.params, 0.0) {
            self.all_look = true;
            self.resolve_now(self.run.root, Flow { speed: 1.0, is_outgoing: false, is_new: true });
        }
        // What is left was asked of nodes that are not running, or was not taken up by one that has started.
        while !self.commands.is_empty() {
            let (node, command) = self.commands.remove(0);
            if let Command::Play { id, clip, .. } = command {
                self.report_interrupted(node, id, &clip);
            }
        }
        self.tables.pools.commands.trim(self.commands);
        self.stop_all_loose();
        self.workspace.taken.clear();
        self.workspace.spent.clear();
        self.schedule(self.run.root, EventGate::default(), 1.0);
        self.has_scheduled = true;
    }

    /// Resolves a node, unless neither its flow nor anything that it reads has changed.
    #[inline(always)]
    pub(super) fn resolve(&mut self, id: RecordId, flow: Flow) {
        if flow.is_new || self.run[id].reads.meets(self.changed) {
            self.resolve_now(id, flow);
        }
    }

    /// Most visits need nothing but the kind's own code, and get there by a jump.
    #[inline(never)]
    fn resolve_now(&mut self, id: RecordId, flow: Flow) {
        let record = &self.run[id];
        if record.is_waiting() || record.flags.has(Flags::HAS_SPEED) || self.workspace.poser.timer.is_on() {
            self.prepare_and_resolve(id, flow);
        } else {
            self.resolve_kind(id, flow);
        }
    }

    #[inline(never)]
    fn prepare_and_resolve(&mut self, id: RecordId, flow: Flow) {
        if self.run[id].is_waiting() {
            self.start_waiting(id, flow);
        }
        let before = self.workspace.poser.timer.switch(self.tree().node(id).kind.work());
        self.resolve_kind(id, self.flow_inside(id, flow).0);
        self.workspace.poser.timer.switch(before);
    }

    #[inline(always)]
    fn resolve_kind(&mut self, id: RecordId, flow: Flow) {
        #[inline(never)]
        fn resolve_as(step: &mut Step, id: RecordId, flow: Flow, node: &impl Behaviour) {
            node.resolve(id, flow, step);
        }
        of_kind!(&self.tables[self.run[id].node].kind, node => resolve_as(self, id, flow, node));
    }

    #[cold]
    pub(super) fn start_waiting(&mut self, id: RecordId, flow: Flow) {
        self.start(id, flow, &Start { is_first: true, ..Start::default() });
    }

    pub(super) fn resolve_inputs(&mut self, id: RecordId, flow: Flow) {
        let mut inputs = self.run.cursor(id);
        while let Some(input) = inputs.next(self.run) {
            self.resolve(input, flow);
        }
    }

    /// Gives each input the share that `clamp` makes of its own weight, and resolves it, unless it has no news.
    #[inline(always)]
    pub(super) fn resolve_weighted(&mut self, id: RecordId, flow: Flow, clamp: impl Fn(f64) -> f64) {
        let mut inputs = self.run.cursor(id);
        while let Some(input) = inputs.next(self.run) {
            if flow.is_new || self.run[input].reads.meets(self.changed) {
                let weight = self.tree().weight(self.run[input].node, self.params.cells());
                self.set_share(input, clamp(weight));
                self.resolve_now(input, flow);
            }
        }
    }

    #[inline(always)]
    pub(super) fn set_share(&mut self, input: RecordId, share: f64) {
        let before = std::mem::replace(&mut self.run[input].weight, share);
        self.must_schedule |= (before as f32 > 0.0) != (share as f32 > 0.0);
    }

    /// How time flows inside a node, and the node's own speed.
    #[inline(always)]
    pub(super) fn flow_inside(&self, id: RecordId, flow: Flow) -> (Flow, f64) {
        if self.run[id].flags.has(Flags::HAS_SPEED) { self.flow_at_speed(id, flow) } else { (flow, 1.0) }
    }

    fn flow_at_speed(&self, id: RecordId, flow: Flow) -> (Flow, f64) {
        let (tree, node) = (self.tree(), self.run[id].node);
        let own = if tree.is_paused(node) { 0.0 } else { tree.speed(node, self.params.cells()) };
        let is_new = flow.is_new || self.tables[node].speed.reads().meets(self.changed);
        (Flow { speed: (flow.speed * own).clamp(-limits::SPEED, limits::SPEED), is_new, ..flow }, own)
    }

    /// Brings a record up to date with its node's speed, and with the host's.
    pub(super) fn note_speed(&mut self, id: RecordId) {
        let node = self.run[id].node;
        let is_set = [Note::Paused, Note::Speed].into_iter().any(|note| self.run.notes.get(node, note).is_some());
        self.run[id].flags.set(Flags::HAS_SPEED, is_set || self.tables[node].speed.number() != Some(1.0));
    }

    /// Reports what begins at this instant, in tree order, and notes in each record what the coming steps have to do
    /// for it. `weight` is the product of the shares from the root down.
    fn schedule(&mut self, id: RecordId, gate: EventGate, weight: f32) -> Needs {
        let (tables, record) = (self.tables, &self.run[id]);
        let (node, is_extra) = (&tables[record.node], record.flags.has(Flags::EXTRA));
        let mut needs = match &record.state {
            State::Clip(_) => self.schedule_playback(id, gate, weight),
            State::Still(still) => Needs { moves: !still.velocity.is_none(), ..Needs::default() },
            _ if is_extra => Needs::default(),
            _ => {
                let (mut below, mut inputs) = (Needs::default(), self.run.cursor(id));
                while let Some(input) = inputs.next(self.run) {
                    let tree = self.tree();
                    let (gate, share) =
                        of_kind!(&node.kind, node => (node.gate(id, input, gate, tree), node.share(id, input, tree)));
                    let needs = self.schedule(input, gate, weight * share);
                    (below.reads, below.moves) = (below.reads | needs.reads, below.moves | needs.moves);
                }
                let own = of_kind!(&node.kind, node => node.schedule(id, gate, self));
                Needs { reads: own.reads | below.reads, moves: own.moves | below.moves, ..own }
            }
        };
        if !is_extra {
            needs.reads |= node.speed.reads() | node.weight.reads();
        }
        let record = &mut self.run[id];
        record.reads = needs.reads;
        record.flags.set(Flags::MOVES, needs.moves);
        record.flags.set(Flags::WATCHES, needs.watches);
        // Its parent is the one that has to forget its velocity.
        needs.moves |= held_by(&self.run.velocities, id).is_some();
        needs
    }
}
