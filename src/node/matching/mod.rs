//! The motion-matching node. Ten times a second it searches its database, and tells the choice below it what to play.
//!
//! ```text
//! match ── foot lock ── choice ─┬─ take
//!                               ├─ mirror ── take
//!                               └─ ...
//! ```
//!
//! So clocks, events, fades and mirrors are those of ordinary nodes. Its own state changes only at a search, and between
//! two it bends root motion along a fixed curve, which is why the frame rate does not change the path.

mod compile;
mod controls;
mod decide;
mod state;

use std::sync::Arc;

use super::migration::{Likeness, Migration, Pair, Place};
use super::{
    Behaviour, Details, Flow, Kind, Needs, NodeIndex, NodeKind, RecordId, Span, Start, State, Step, Tables, Tree,
    state_of, state_or_default,
};
use crate::base::coder::Coder;
use crate::base::timer::Work;
use crate::builtin::Contacts;
use crate::clip::Clip;
use crate::matching::{Database, Moment};
use crate::param::Scalar;
use crate::plan::Plan;
use crate::play::motion::Motion;
use crate::play::playback::EventGate;
use crate::play::progress::Progress;

pub(super) use controls::Controls;
pub(crate) use decide::Search;
pub(super) use state::MatchState;

/// A motion matcher's constants. It has none if it only stands for a node that a changed graph had.
#[derive(Clone, Debug)]
pub(crate) struct Matcher(pub(crate) Option<Arc<Parts>>);

#[derive(Debug)]
pub(crate) struct Parts {
    pub data: Arc<Database>,
    pub(super) controls: Controls<Scalar>,
    /// The choice below it.
    choice: NodeIndex,
}

impl Parts {
    /// Whether it is told a way to face.
    pub fn strafes(&self) -> bool {
        self.controls.facing.is_some()
    }

    /// The cells that its velocity and its facing start at, where those are plain parameters.
    pub fn steered_by(&self) -> [Option<u32>; 2] {
        let velocity = self.controls.goal.first().filter(|_| self.controls.goal.len() == 1);
        [velocity, self.controls.facing.as_ref()].map(|axes| axes?[0].expr()?.cell())
    }

    /// The choice's inputs for each take.
    fn sides(&self) -> usize {
        1 + usize::from(self.data.across.is_some())
    }

    fn place(&self, moment: Moment) -> usize {
        moment.take * self.sides() + usize::from(moment.is_mirrored)
    }

    /// The choice's record, and the moment that it is playing. None until those have started.
    #[inline]
    fn playing(&self, id: RecordId, tree: Tree) -> Option<(RecordId, Moment)> {
        let first_input = |&id: &RecordId| tree.run.inputs(id).next();
        let choice = std::iter::successors(Some(id), first_input).find(|&id| tree.run[id].node == self.choice)?;
        let place = usize::from(tree.run[choice].state.switch()?.current);
        let seconds = std::iter::successors(Some(tree.current_part(choice)), first_input).find_map(|id| {
            if let State::Clip(playback) = &tree.run[id].state { Some(playback.clock.time) } else { None }
        })?;
        let (take, is_mirrored) = if self.sides() == 2 { (place / 2, place % 2 == 1) } else { (place, false) };
        Some((choice, Moment { take, is_mirrored, seconds })).filter(|_| take < self.data.takes.len())
    }

    /// Tells the foot lock, if there is one, of a span that is about to pass.
    fn report_contacts(&self, id: RecordId, motion: &Motion, clip_seconds: f64, step: &mut Step) {
        let lock = step.run[step.run[id].first_input].node;
        if let Kind::Job(job) = &step.tables[lock].kind
            && let Some((_, now)) = self.playing(id, step.tree())
            && let Some(contacts) = step.jobs.get_mut::<Contacts>(lock.job_key(), &job.prototype)
        {
            contacts.pass(motion.travel.into(), self.data.grips(Moment { seconds: now.seconds + clip_seconds, ..now }));
        }
    }
}

impl Tree<'_> {
    /// The fade of the first running matcher whose namesake in `new` lacks its present take, or has it cut differently.
    pub fn fade_for_lost_take(self, new: &Tables) -> Option<f64> {
        (0..self.run.records.len() as u32).map(RecordId).find_map(|id| {
            let parts = self.node(id).kind.matcher()?;
            let successor = new[*new.names.get(self.node(id).name.as_ref()?)?].kind.matcher()?;
            let playing = &parts.data.takes[parts.playing(id, self)?.1.take].clip;
            let is_same = |clip: &Clip| {
                (clip.name(), clip.start(), clip.seconds()) == (playing.name(), playing.start(), playing.seconds())
            };
            (!successor.data.takes.iter().any(|take| is_same(&take.clip))).then_some(successor.controls.fade_seconds)
        })
    }
}

/// Other jobs start afresh after a reload. A matcher's foot lock is the engine's own, and goes on.
fn keep_contacts(pair: Pair, migration: &mut Migration) {
    let (old, new) = (&migration.old, &mut migration.new);
    let (was, lock) = (old.tables[old.run[pair.old].node].inputs[0], new.tables[pair.node].inputs[0]);
    if let (Kind::Job(old_job), Kind::Job(job)) = (&old.tables[was].kind, &new.tables[lock].kind)
        && old.tables.rig.has_joints_of(&new.tables.rig)
        && let Ok(&contacts) = old.jobs.get::<Contacts>(was.job_key(), &old_job.prototype)
        && let Some(own) = new.jobs.get_mut::<Contacts>(lock.job_key(), &job.prototype)
    {
        *own = contacts;
    }
}

impl Behaviour for Matcher {
    const WORK: Work = Work::Matching;

    fn noun(&self) -> &'static str {
        "a motion matcher"
    }

    fn start(&self, id: RecordId, flow: Flow, at: &Start, step: &mut Step) {
        let first = self.0.as_ref().map(|parts| parts.first(id, at, step));
        let (state, at) = first.unwrap_or_else(|| (MatchState::default(), at.clone()));
        step.run[id].state = State::Match(state);
        step.start_inputs(id, state.flow_below(flow), |_| &at);
    }

    fn resolve(&self, id: RecordId, flow: Flow, step: &mut Step) {
        let state = state_of!(&mut step.run[id].state, Match);
        state.rate = flow.speed.abs() as f32;
        let (is_due, below) = (state.is_due(), state.flow_below(flow));
        step.resolve_inputs(id, below);
        if is_due && step.is_adjusting {
            step.needs_instant = true;
        } else if is_due {
            self.0.iter().for_each(|parts| parts.decide(id, flow, step));
            let state = state_of!(&mut step.run[id].state, Match);
            state.begin_interval();
            let below = state.flow_below(flow);
            step.resolve_inputs(id, below);
        }
    }

    /// It reads its parameters only when it searches.
    fn schedule(&self, _: RecordId, _: EventGate, _: &mut Step) -> Needs {
        Needs { moves: true, ..Needs::default() }
    }

    fn motion(&self, id: RecordId, span: Span, step: &mut Step) -> Motion {
        let own = step.mix_motion(id, span);
        let state = state_of!(&mut step.run[id].state, Match);
        let seconds = span.seconds * f64::from(state.rate);
        let motion = Motion { travel: state.steered(own.travel, seconds), weight: 1.0, ..own };
        let clip_seconds = seconds * f64::from(state.tempo);
        self.0.iter().for_each(|parts| parts.report_contacts(id, &motion, clip_seconds, step));
        motion
    }

    /// It has no passes, and never ends.
    fn progress(&self, _: RecordId, _: Tree) -> Progress {
        Progress { passes: 0.0, ..Progress::DONE }
    }

    fn plan<'a>(&'a self, id: RecordId, weight: f32, tree: Tree<'a>, plan: &mut Plan<'a>) {
        tree.plan_inputs(id, weight, plan);
    }

    fn details<'a>(&'a self, _: NodeIndex, _: Option<RecordId>, _: Tree<'a>) -> Details<'a> {
        NodeKind::Match.into()
    }

    fn code(&self, state: State, coder: &mut impl Coder) -> State {
        let state: MatchState = state_or_default!(state, Match);
        State::Match(state.code(coder))
    }

    fn likeness(&self) -> Option<Likeness<'_>> {
        Some(Likeness::Within("match", ""))
    }

    fn take_over(&self, pair: Pair, migration: &mut Migration) -> Option<RecordId> {
        // Without the take that was playing, the choice would start at any frame of its first.
        let (parts, old) = (self.0.as_ref()?, migration.old.tree());
        let playing = old.leading_clip(pair.old).map(|id| old.run[id].node)?;
        migration.new.tables.take_like(parts.choice, (old.tables, playing))?;
        keep_contacts(pair, migration);
        let id = migration.add(pair.node, migration.old.run[pair.old].state);
        migration.add_inputs(id, pair.place);
        Some(id)
    }

    fn start_over(&self, _: NodeIndex, _: Place, _: &mut Migration) -> Option<RecordId> {
        None
    }
}
