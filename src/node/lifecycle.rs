//! How records come and go: starting, leaving and stopping nodes, and moving running ones when the host edits.

use super::run::Cursor;
use super::{
    Behaviour, Command, Flags, Flow, Kind, NodeIndex, Note, Record, RecordId, Running, Start, State, Step, of_kind,
};
use crate::base::checksum::Checksum;
use crate::base::coder::Coder;
use crate::play::clock::Clock;
use crate::play::progress::Passes;
use crate::play::sync::Phase;

/// The state of a node that will start when a step next reaches it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Waiting {
    /// For a blend after a reload, the progress that it goes on from.
    pub resumed: Option<Passes>,
}

impl Waiting {
    pub(super) fn code(self, coder: &mut impl Coder) -> Self {
        let [is_resumed] = coder.flags([self.resumed.is_some()]);
        Self { resumed: is_resumed.then(|| self.resumed.unwrap_or_default().code(coder)) }
    }
}

impl Running for Waiting {
    fn add_to(&self, sum: &mut Checksum) {
        self.resumed.iter().for_each(|passes| passes.add_to(sum));
    }
}

impl Step<'_> {
    /// Starts the node of a record that is waiting.
    pub(super) fn start(&mut self, id: RecordId, flow: Flow, at: &Start) {
        let node = self.run[id].node;
        // A phase that the host chose for this node outranks the one that its parent hands down.
        let chosen = self.run.notes.take(node, Note::StartPhase).filter(|_| at.is_first);
        let chosen = chosen.map(|phase| at.at(Phase::at(phase)));
        self.note_speed(id);
        let flow = self.flow_inside(id, flow).0;
        of_kind!(&self.tables[node].kind, kind => kind.start(id, flow, chosen.as_ref().unwrap_or(at), self));
        self.run.groups.scatter();
        // `in_state` may have changed.
        self.leaves_dirty = true;
    }

    /// Starts all of a node's inputs, each where `at` says for its place.
    pub(super) fn start_inputs<'s>(&mut self, id: RecordId, flow: Flow, at: impl Fn(usize) -> &'s Start) {
        let mut previous = None;
        for (place, &input) in self.tables[self.run[id].node].inputs.iter().enumerate() {
            previous = Some(self.start_input(id, previous, input, flow, at(place)));
        }
    }

    /// Gives one input a record after `previous`. If the input is already running, it goes on as it is.
    pub(super) fn start_input(
        &mut self,
        parent: RecordId,
        previous: Option<RecordId>,
        input: NodeIndex,
        flow: Flow,
        at: &Start,
    ) -> RecordId {
        let id = self.take_loose_or_add(input);
        self.run.insert(Some(parent), previous, id);
        if self.run[id].is_waiting() {
            self.start(id, flow, at);
        }
        id
    }

    /// A record for a node, in no list yet: its own if that is the top of a loose subtree, or else a new one that waits.
    fn take_loose_or_add(&mut self, node: NodeIndex) -> RecordId {
        let Some(id) = self.run.loose_record(node) else {
            return self.run.add(Record::waiting(node), &self.tables.pools);
        };
        self.run.unlink(None, id);
        self.run[id].weight = 1.0;
        id
    }

    /// Has a node close whatever it has open, as its state is being left.
    pub(super) fn leave(&mut self, id: RecordId) {
        match &self.run[id].state {
            State::Clip(playback) if playback.has_open_windows() => {
                self.with_reports(id, 0.0, |playback, clip, report| playback.close_windows(clip, report));
            }
            State::Clip(_) | State::Waiting(_) => {}
            _ if self.run[id].flags.has(Flags::EXTRA) => {}
            _ => of_kind!(&self.tables[self.run[id].node].kind, node => node.leave(id, self)),
        }
    }

    pub(super) fn leave_inputs(&mut self, id: RecordId) {
        let mut inputs = self.run.cursor(id);
        while let Some(input) = inputs.next(self.run) {
            self.leave(input);
        }
    }

    /// Takes an input that has been left, or a loose subtree, out of its list and frees it.
    pub(super) fn discard(&mut self, parent: Option<RecordId>, id: RecordId) {
        self.run.unlink(parent, id);
        self.clear(id);
        self.run.free(id, &self.tables.pools);
    }

    /// Frees all below a record, and notes what outlives its state.
    fn clear(&mut self, id: RecordId) {
        let mut inputs = Cursor(std::mem::replace(&mut self.run[id].first_input, RecordId::NONE));
        while let Some(input) = inputs.next(self.run) {
            self.clear(input);
            self.run.free(input, &self.tables.pools);
        }
        let Record { state, node, flags, .. } = self.run[id];
        if let (State::Job(_), Kind::Job(job)) = (state, &self.tables[node].kind) {
            // A logic node sets these anew when it next starts.
            for &input in self.tables.steered_inputs(node).iter().filter(|_| job.steers) {
                [Note::Weight, Note::Speed].into_iter().for_each(|note| _ = self.run.notes.take(input, note));
            }
        }
        if let (State::Clip(playback), false) = (state, flags.has(Flags::EXTRA)) {
            if playback.was_sought {
                self.run.notes.set(node, Note::StartSeconds, playback.clock.time);
            } else if self.tables[node].is_known {
                self.run.notes.set(node, Note::LastSeconds, playback.clock.time);
            }
        }
    }

    /// Stops the loose subtrees that `is_stopped` picks by their top nodes.
    fn stop_loose_if(&mut self, is_stopped: impl Fn(&Self, NodeIndex) -> bool) {
        let mut loose = Cursor(self.run.loose);
        while let Some(id) = loose.next(self.run) {
            if is_stopped(self, self.run[id].node) {
                self.leave(id);
                self.discard(None, id);
            }
        }
    }

    /// Stops what the host has disconnected since the last step, and not connected again.
    pub(super) fn stop_loose(&mut self) {
        self.stop_loose_if(|step, node| step.tables.upward(node).last() != Some(step.tables.root));
    }

    /// Stops every subtree that no node has taken up.
    pub(super) fn stop_all_loose(&mut self) {
        self.stop_loose_if(|_, _| true);
    }

    /// Stops a node and all below it. If it was running under its parent, or as the root, it waits to start afresh.
    pub fn stop(&mut self, node: NodeIndex) {
        if let Some(id) = self.run.find(node) {
            self.leave(id);
            self.clear(id);
            self.run[id].state = State::Waiting(Waiting::default());
            self.run.velocities.retain(|(holder, _)| *holder != id);
        }
        self.stop_loose_if(|step, top| step.tables.upward(top).any(|above| above == node));
    }

    /// Follows the tables in making `input` the last input of its parent.
    pub fn connect(&mut self, input: NodeIndex) {
        let Some(parent) = self.tables[input].parent else { return };
        if !self.tree().lets_run(parent) {
            self.stop(input);
        }
        // A parent that has not started takes up a loose input when it does.
        if let Some(parent) = self.run.started(parent) {
            let id = self.take_loose_or_add(input);
            self.run.append(Some(parent), id);
        }
    }

    /// Takes `input` from its parent, before the tables do. If it is running, it becomes a loose subtree.
    pub fn disconnect(&mut self, input: NodeIndex) {
        let parent = self.tables[input].parent.and_then(|parent| self.run.started(parent));
        if let Some((parent, id)) = parent.zip(self.run.find(input)) {
            self.run.unlink(Some(parent), id);
            self.run.append(None, id);
        }
        if !self.tree().lets_run(input) {
            self.stop(input);
        }
    }

    /// Follows the tables in changing the root. The old one becomes a loose subtree.
    pub fn change_root(&mut self) {
        let root = self.tables.root;
        let id = self.take_loose_or_add(root);
        let old = std::mem::replace(&mut self.run.root, id);
        self.run.append(None, old);
    }

    /// Stops a subtree that is not running under a parent, and forgets it, before the tables remove it.
    pub fn forget(&mut self, top: NodeIndex) {
        self.stop(top);
        let tables = self.tables;
        let is_gone = |node| tables.upward(node).any(|above| above == top);
        let mut place = 0;
        while let Some((node, command)) = self.commands.get(place) {
            if !(is_gone(*node) || matches!(command, Command::Enter { state, .. } if is_gone(*state))) {
                place += 1;
            } else if let (node, Command::Play { id, clip, .. }) = self.commands.remove(place) {
                self.report_interrupted(node, id, &clip);
            }
        }
        self.run.notes.forget(is_gone);
        tables.downward(top).for_each(|node| self.jobs.remove(node.job_key()));
    }

    /// Sets or, with None, takes away a number that the host has given a node.
    pub fn set_note(&mut self, node: NodeIndex, note: Note, number: Option<f64>) {
        match number {
            Some(number) => self.run.notes.set(node, note, number),
            None => _ = self.run.notes.take(node, note),
        }
        if let Some(id) = self.run.find(node) {
            self.note_speed(id);
        }
    }

    /// Moves a clip node's clock or, if it is not running, the time that it may start at.
    pub fn seek(&mut self, node: NodeIndex, seconds: f64) {
        let Kind::Clip(own) = &self.tables[node].kind else { return };
        if let Some(State::Clip(playback)) = self.run.find(node).map(|id| &mut self.run[id].state) {
            return playback.seek(&own.clip, seconds);
        }
        let mut clock = Clock::new(own.mode, 1.0, 0.0, own.clip.track());
        clock.seek(seconds, own.clip.track());
        self.run.notes.set(node, Note::StartSeconds, clock.time);
    }
}
