//! Answering what expressions, hooks and the host ask of the running nodes, with no pose.

use std::cell::RefCell;

use super::{Behaviour, Instance, RecordId, State, Tables, Tree, of_kind, state_of};
use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::clip::Clip;
use crate::job::Inputs;
use crate::param::{CellSet, Question};
use crate::plan::PlanBuffer;
use crate::play::playback::Playback;

thread_local! {
    static PLANS: RefCell<PlanBuffer> = RefCell::default();
}

impl Tables {
    /// The question with its names looked up, a machine's with the prefix first.
    pub(super) fn resolve_question(&self, mut question: Question, prefix: &str) -> Result<Question> {
        let table_of = |name: &str| Some(&self[*self.names.get(name)?].kind.machine()?.table);
        let find = |name: &str| {
            let machines = self.names.keys().map(|name| &**name).filter(|name| table_of(name).is_some());
            let found = table_of(&format!("{prefix}{name}")).or(table_of(name));
            found.ok_or_else(|| Error::not_found("state machine", name, machines))
        };
        match &mut question {
            Question::InState { machine, state } => {
                let table = find(machine)?;
                table.find_state(state)?;
                *machine = table.name.to_string();
            }
            Question::Phase { machine } | Question::Progress { machine } => *machine = find(machine)?.name.to_string(),
            Question::Curve { name, channel } => *channel = self.rig.channel(name)?.index(),
            Question::InWindow { .. } | Question::WindowWeight { .. } => {}
        }
        Ok(question)
    }
}

impl Instance {
    /// Answers each probe from the nodes as they are now, and returns the cells that have changed.
    pub fn refresh_probes(&mut self, tables: &Tables) -> CellSet {
        let refresh = |probe: &crate::param::Probe| {
            let answer = Tree { tables, run: &self.run }.answer(&probe.question);
            self.params.answer(probe.cell, if answer.is_finite() { answer + 0.0 } else { 0.0 })
        };
        tables.params.probes.iter().map(refresh).collect()
    }
}

impl<'a> Tree<'a> {
    fn answer(self, question: &Question) -> f64 {
        let current = |name: &str| self.tables.names.get(name).copied().filter(|&machine| self.is_current(machine));
        let running = |name: &str| current(name).and_then(|machine| self.run.started(machine));
        // What has come to its end has played one whole pass.
        let unless_done = |id, answer: f64| if self.progress(id).passes.is_finite() { answer } else { 1.0 };
        match question {
            Question::InState { machine, state } => {
                current(machine).and_then(|machine| self.state(machine)).is_some_and(|own| **own == **state).into()
            }
            Question::Phase { machine } => running(machine).map_or(0.0, |id| unless_done(id, self.phase(id).fraction)),
            Question::Progress { machine } => {
                running(machine).map_or(0.0, |id| unless_done(id, self.progress(id).passes.min(limits::VALUE)))
            }
            Question::InWindow { window } => self.has_open_window(window).into(),
            Question::WindowWeight { window } => self.window_weight(self.run.root, window, None).into(),
            &Question::Curve { channel, .. } => {
                let channels = self.tables.rig.raw_channels();
                channels.get(channel).map_or(0.0, |own| (own.rest + self.curve(self.run.root, channel, 0.0)).into())
            }
        }
    }

    /// A channel's difference from its rest, as the clips under a node will mix it in `ahead` seconds.
    pub fn curve(self, id: RecordId, channel: usize, ahead: f64) -> f32 {
        PLANS.with_borrow_mut(|plans| {
            let mut plan = plans.lend(0.0 - ahead);
            plan.is_for_logic = true;
            plan.sum(|plan| self.plan_alone(id, plan));
            let offset = plan.float(channel);
            plans.give_back(&mut plan);
            offset
        })
    }

    /// How much of a node's pose, or of one joint, the clips have that have this window open.
    pub fn window_weight(self, id: RecordId, name: &str, joint: Option<usize>) -> f32 {
        if let State::Clip(playback) = &self.run[id].state {
            return playback.has_open(self.clip(id), name).into();
        }
        let shown = self.run.inputs(id).map(|input| match (self.window_weight(input, name, joint), joint) {
            (0.0, _) => 0.0,
            (own, None) => own * self.share(id, input),
            (own, Some(joint)) => own * of_kind!(&self.node(id).kind, node => node.share_at(id, input, joint, self)),
        });
        shown.fold(0.0, |sum, own| sum + own).min(1.0)
    }

    /// The input whose progress and phase are this node's.
    pub(super) fn leader(self, id: RecordId) -> Option<RecordId> {
        if self.run[id].is_waiting() { None } else { of_kind!(&self.node(id).kind, node => node.leader(id, self)) }
    }

    /// The record of the playback that leads a node: that of the current state, the play, or the heaviest input of a mix.
    pub(super) fn leading_clip(self, id: RecordId) -> Option<RecordId> {
        let next = match &self.run[id].state {
            State::Clip(_) => return Some(id),
            State::Slots(_) if self.playing(id).is_some() => self.plays(id).next_back().map(|(record, _)| record),
            State::Blend(_) => self.heaviest(self.run.inputs(id)),
            _ => self.leader(id),
        };
        self.leading_clip(next?)
    }

    fn leading_playback(self, id: RecordId) -> Option<(&'a Clip, &'a Playback)> {
        self.leading_clip(id).map(|id| (self.clip(id), state_of!(&self.run[id].state, Clip)))
    }
}

/// A node's inputs as they will be in `ahead` seconds, in which nothing is due.
pub(super) struct InputsAhead<'a> {
    pub tree: Tree<'a>,
    pub id: RecordId,
    pub ahead: f64,
}

impl InputsAhead<'_> {
    fn record(&self, place: usize) -> RecordId {
        self.tree.run.inputs(self.id).nth(place).expect("a view checks its place")
    }
}

impl Inputs for InputsAhead<'_> {
    fn count(&self) -> usize {
        self.tree.run.inputs(self.id).count()
    }

    fn leading_clip(&self, place: usize) -> Option<(&Clip, f64)> {
        let (clip, playback) = self.tree.leading_playback(self.record(place))?;
        Some((clip, playback.ahead(clip, self.ahead).clock.time))
    }

    fn progress(&self, place: usize) -> f64 {
        let progress = self.tree.progress(self.record(place));
        let has_ended = progress.ends_in <= self.ahead + crate::math::INSTANT;
        if has_ended { f64::INFINITY } else { progress.passes + progress.passes_a_second * self.ahead }
    }

    fn is_in_window(&self, place: usize, name: &str) -> bool {
        self.tree.is_in_window(self.record(place), name)
    }

    fn curve(&self, place: usize, channel: usize) -> f32 {
        self.tree.curve(self.record(place), channel, self.ahead)
    }
}
