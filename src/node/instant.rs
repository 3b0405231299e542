//! An instant: resolving every running node, and then scheduling the spans that follow.

use super::run::held_by;
use super::{Behaviour, Command, Flags, Flow, Needs, Note, RecordId, Start, State, Step, Tree, of_kind};
use crate::base::limits;
use crate::param::CellSet;
use crate::play::playback::EventGate;

/// What a scheduled subtree hands up to its parent.
#[derive(Clone, Copy, Default)]
struct Below {
    /// The cells that any of its records reads.
    reads: CellSet,
    moves: bool,
}

impl Step<'_> {
    /// Takes an instant's transitions and reports what it begins. With `all_look`, machines look for a transition even
    /// if nothing of theirs is due.
    #[inline(never)]
    pub(super) fn instant(&mut self, all_look: bool) {
        self.resolve_all(all_look);
        // What is left was asked of nodes that are not running, or was not taken up by one that has started.
        while !self.commands.is_empty() {
            let (node, command) = self.commands.remove(0);
            if let Command::Play { id, clip, .. } = command {
                self.report_interrupted(node, id, &clip);
            }
        }
        self.tables.pools.commands.trim(self.commands);
        self.stop_all_loose();
        if self.tables.has_directors {
            while self.steer_pending() {
                self.resolve_all(true);
            }
            self.keep_groups_in_step();
        }
        self.workspace.taken.clear();
        self.workspace.spent.clear();
        self.run.reads = self.schedule(self.run.root, EventGate::default(), |_| 1.0).reads;
        self.run.pack(&mut self.workspace.scattered);
        (self.has_scheduled, self.run.quiet_seconds) = (true, 0.0);
    }

    #[inline(always)]
    fn resolve_all(&mut self, all_look: bool) {
        self.all_look = all_look;
        self.resolve(self.run.root, Flow::ROOT);
        // A firing ends once it has been seen or used, and conditions may then hold that did not before.
        while self.params.elapse(&self.tables.params, 0.0, &[]) {
            self.all_look = true;
            self.resolve(self.run.root, Flow::ROOT);
        }
    }

    /// Resolves a node and all below it. Most nodes need nothing but their kind's own code, and get there by a jump.
    #[inline(never)]
    pub(super) fn resolve(&mut self, id: RecordId, flow: Flow) {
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

    #[inline(always)]
    pub(super) fn resolve_inputs(&mut self, id: RecordId, flow: Flow) {
        let mut inputs = self.run.cursor(id);
        while let Some(input) = inputs.next(self.run) {
            self.resolve(input, flow);
        }
    }

    /// Gives each input the share that `share_of` makes of its own weight.
    #[inline(always)]
    pub(super) fn weigh_inputs(&mut self, id: RecordId, share_of: impl Fn(f64) -> f64) {
        let mut inputs = self.run.cursor(id);
        while let Some(input) = inputs.next(self.run) {
            let weight = self.tree().weight(self.run[input].node, self.params.cells());
            self.set_share(input, share_of(weight));
        }
    }

    #[inline(always)]
    pub(super) fn set_share(&mut self, input: RecordId, share: f64) {
        let before = std::mem::replace(&mut self.run[input].weight, share);
        self.needs_instant |= (before as f32 > 0.0) != (share as f32 > 0.0);
    }

    /// How time flows inside a node, and the node's own speed.
    #[inline(always)]
    pub(super) fn flow_inside(&self, id: RecordId, flow: Flow) -> (Flow, f64) {
        if self.run[id].flags.has(Flags::HAS_SPEED) { self.flow_at_speed(id, flow) } else { (flow, 1.0) }
    }

    fn flow_at_speed(&self, id: RecordId, flow: Flow) -> (Flow, f64) {
        let (tree, node) = (self.tree(), self.run[id].node);
        let own = if tree.is_paused(node) { 0.0 } else { tree.speed(node, self.params.cells()) };
        (Flow { speed: (flow.speed * own).clamp(-limits::SPEED, limits::SPEED), ..flow }, own)
    }

    /// Brings a record up to date with its node's speed, and with the host's.
    pub(super) fn note_speed(&mut self, id: RecordId) {
        let node = self.run[id].node;
        let is_set = [Note::Paused, Note::Speed].into_iter().any(|note| self.run.notes.get(node, note).is_some());
        self.run[id].flags.set(Flags::HAS_SPEED, is_set || self.tables[node].speed.number() != Some(1.0));
    }

    /// Reports what begins at this instant, in tree order, and notes in each record what the coming steps have to do
    /// for it. `weight` gives the product of the shares from the root down, which few clips turn out to need.
    #[inline(always)]
    fn schedule(&mut self, id: RecordId, gate: EventGate, weight: impl FnOnce(Tree) -> f32) -> Below {
        let mut below = match &self.run[id].state {
            State::Clip(_) => {
                let moves = self.schedule_playback(id, gate, weight);
                self.note_needs(id, Needs { moves, ..Needs::default() }, Below::default())
            }
            _ => self.schedule_any(id, gate, weight(self.tree())),
        };
        // Its parent is the one that has to forget its velocity.
        below.moves |= held_by(&self.run.velocities, id).is_some();
        below
    }

    #[inline(never)]
    fn schedule_any(&mut self, id: RecordId, gate: EventGate, weight: f32) -> Below {
        let record = &self.run[id];
        if record.flags.has(Flags::EXTRA) {
            let moves = matches!(&record.state, State::Still(still) if !still.velocity.is_none());
            return self.note_needs(id, Needs { moves, ..Needs::default() }, Below::default());
        }
        of_kind!(&self.tables[record.node].kind, node => self.schedule_as(id, gate, weight, node))
    }

    #[inline(never)]
    fn schedule_as(&mut self, id: RecordId, gate: EventGate, weight: f32, node: &impl Behaviour) -> Below {
        let (mut below, mut weights_read, mut inputs) = (Below::default(), CellSet::NONE, self.run.cursor(id));
        while let Some(input) = inputs.next(self.run) {
            let tree = self.tree();
            if node.has_weights() {
                weights_read |= tree.node(input).weight.reads();
            }
            let own =
                self.schedule(input, node.gate(id, input, gate, tree), |tree| weight * node.share(id, input, tree));
            (below.reads, below.moves) = (below.reads | own.reads, below.moves | own.moves);
        }
        let needs = node.schedule(id, gate, self);
        let below = self.note_needs(id, Needs { reads: needs.reads | weights_read, ..needs }, below);
        self.run.check_group(id);
        below
    }

    #[inline(always)]
    fn note_needs(&mut self, id: RecordId, needs: Needs, below: Below) -> Below {
        let record = &mut self.run[id];
        record.reads = if needs.follows_inputs { needs.reads | below.reads } else { needs.reads };
        if record.flags.has(Flags::HAS_SPEED) {
            record.reads |= self.tables[record.node].speed.reads();
        }
        let moves = needs.moves | below.moves;
        record.flags.set(Flags::MOVES, moves);
        record.flags.set(Flags::WATCHES, needs.watches);
        Below { reads: record.reads | below.reads, moves }
    }
}
