//! One character's step, and what nodes share while it is taken.
//!
//! A step is cut into *spans* at each *instant* where something is due: an event, a timed transition, a fade's end.
//! Within a span every speed is constant. So a long step is the same work as many short ones, and events come out in
//! order with no sorting. `instant.rs` has what happens at an instant, `span.rs` what happens in a span, and
//! `adjust.rs` how a step does without an instant at its start.

use std::sync::Arc;

use super::span::{Arrival, Outlook};
use super::{Command, Flags, Instance, NodeIndex, RecordId, Run, Tables, Tree, Workspace};
use crate::clip::Travel;
use crate::job::{JobEnv, Jobs};
use crate::math::INSTANT;
use crate::param::{CellSet, ParamValues};
use crate::plan::{Op, Plan};
use crate::play::event::{Event, EventKind, RootMotion};
use crate::play::sync::Phase;
use crate::pose::{BlockSet, Pose};

/// When something is due within this many seconds of a step's end, the next step begins with an instant. Working out
/// what is due and deciding that it has come round differently, and this leaves no gap between the two.
pub(super) const NEARLY_DUE: f64 = 1e-3;

/// How time reaches a node.
#[derive(Clone, Copy)]
pub(super) struct Flow {
    /// The product of the speeds above it and, once inside it, its own.
    pub speed: f64,
    /// Its state has been left.
    pub is_outgoing: bool,
}

impl Flow {
    pub const ROOT: Self = Self { speed: 1.0, is_outgoing: false };

    /// The flow that reaches an input with these flags.
    #[inline(always)]
    pub fn into_part(self, flags: Flags) -> Self {
        Self { is_outgoing: self.is_outgoing || flags.has(Flags::OUTGOING), ..self }
    }
}

/// Where and why a node starts.
#[derive(Clone, Default)]
pub(super) struct Start {
    pub phase: Phase,
    /// No transition caused this. So a seek by the host still stands, and a running node that has been moved under a
    /// new one goes on as it is.
    pub is_first: bool,
    /// The nearest node above it that shows one input at a time.
    pub under: Option<NodeIndex>,
    /// The input that a motion matcher has chosen for the choice below it.
    pub given: usize,
}

impl Start {
    pub fn at(&self, phase: Phase) -> Self {
        Self { phase, is_first: self.is_first, under: self.under, given: self.given }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Span {
    pub seconds: f64,
    /// It ends the step.
    pub is_last: bool,
}

/// A trigger's firing that one machine can no longer act on.
#[derive(Clone, Copy)]
pub(super) struct Spent {
    pub machine: NodeIndex,
    pub cell: u32,
    /// The firing started the machine, which does not see it at all.
    pub is_hidden: bool,
}

/// A character's logic while it is being changed, by a step or by the host between steps.
pub(crate) struct Step<'a> {
    pub(super) tables: &'a Tables,
    pub(super) run: &'a mut Run,
    pub(super) params: &'a mut ParamValues,
    pub(super) jobs: &'a mut Jobs,
    pub(super) commands: &'a mut Vec<(NodeIndex, Command)>,
    pub(super) events: &'a mut Vec<Event>,
    pub(super) workspace: &'a mut Workspace,
    pub(super) seed: u64,
    /// The step's length, the present moment from its start, and the root motion so far.
    pub(super) dt: f64,
    pub(super) seconds: f64,
    pub(super) travel: Travel,
    /// How many transitions the step has taken.
    pub(super) transitions: u32,
    /// Every machine is to look for a transition at this instant, and not only those with something due.
    pub(super) all_look: bool,
    /// Nodes are being adjusted, and so may not begin anything.
    pub(super) is_adjusting: bool,
    /// Adjusting has met a change to what runs, what is heard, or which way a clock goes.
    pub(super) needs_instant: bool,
    /// The nodes have been scheduled in this step, and may have come or gone.
    pub(super) has_scheduled: bool,
    /// The next step is to begin with an instant.
    pub(super) leaves_dirty: bool,
}

impl Instance {
    /// Moves the logic on by `dt`, adds what happens to its events, and returns its root motion.
    #[inline]
    pub fn advance(&mut self, tables: &Tables, dt: f64, workspace: &mut Workspace) -> RootMotion {
        let is_dirty = self.is_dirty;
        if is_dirty {
            self.refresh_probes(tables);
        }
        let set = std::mem::take(&mut self.changed) | if is_dirty { CellSet::ALL } else { CellSet::NONE };
        let changed = set | self.params.damp(&tables.params, set, dt, &mut workspace.decays);
        let mut step = self.change(tables, workspace);
        step.dt = dt;
        if is_dirty {
            step.workspace.steered.clear();
            step.stop_loose();
        }
        if is_dirty || !step.adjust(changed) {
            step.instant(true);
        }
        let root_motion = step.pass(dt);
        if step.has_scheduled {
            step.run.trim(&tables.pools);
        }
        self.is_dirty = step.leaves_dirty;
        self.params.end_step(&tables.params);
        if tables.params.has_moving_probes || tables.params.jobs_read_probes {
            let changed = self.refresh_probes(tables);
            self.changed |= changed;
        }
        root_motion
    }

    /// A way to change its records between steps. What that causes is reported at the start of the next.
    #[inline(always)]
    pub fn change<'a>(&'a mut self, tables: &'a Tables, workspace: &'a mut Workspace) -> Step<'a> {
        let Self { params, run, jobs, commands, events, seed, is_dirty, .. } = self;
        *is_dirty = true;
        Step {
            tables,
            run,
            params,
            jobs,
            commands,
            events,
            workspace,
            seed: *seed,
            dt: 0.0,
            seconds: 0.0,
            travel: Travel::default(),
            transitions: 0,
            all_look: false,
            is_adjusting: false,
            needs_instant: false,
            has_scheduled: false,
            leaves_dirty: false,
        }
    }
}

impl Step<'_> {
    /// Lets `dt` pass span by span, stopping at each instant until those or the events are past their limit.
    #[inline(always)]
    fn pass(&mut self, dt: f64) -> RootMotion {
        let mut moved = None;
        for instants in 1.. {
            let left = dt - self.seconds;
            let Outlook { due, nodes_due, all_glide } = self.next_due(left);
            let is_last = due >= left - INSTANT || self.is_past_limits(instants);
            let span = Span { seconds: if is_last { left } else { due.max(0.0) }, is_last };
            if self.run[self.run.root].flags.has(Flags::MOVES) {
                self.add_motion(span, dt, &mut moved);
            }
            self.seconds = if is_last { dt } else { self.seconds + span.seconds };
            let arrival = self.tick(span.seconds, all_glide);
            let has_trigger_ended = self.params.has_firings() && self.elapse_firings(span.seconds);
            if arrival != Arrival::Nothing || has_trigger_ended || due - span.seconds <= INSTANT {
                let only_stops =
                    arrival == Arrival::PassedStops && !has_trigger_ended && nodes_due - span.seconds > INSTANT;
                if !(only_stops && self.pass_stops()) {
                    self.instant(has_trigger_ended);
                }
            }
            if is_last {
                self.leaves_dirty |= due - span.seconds < NEARLY_DUE;
                break;
            }
        }
        match moved {
            Some((travel, weight)) if weight != 0.0 || travel != Travel::default() => {
                RootMotion::new(travel, weight.min(1.0))
            }
            _ => RootMotion::default(),
        }
    }

    /// Adds a span's root motion to the travel and weight of a step of `dt`.
    #[inline(never)]
    fn add_motion(&mut self, span: Span, dt: f64, moved: &mut Option<(Travel, f32)>) {
        let motion = self.motion(self.run.root, span);
        if !motion.is_none() {
            let (travel, weight) = moved.unwrap_or_default();
            let share = if span.seconds < dt { (span.seconds / dt) as f32 } else { f32::from(span.is_last) };
            self.travel = travel.then(motion.travel);
            *moved = Some((self.travel, weight + motion.weight * share));
        }
    }

    #[cold]
    fn is_past_limits(&self, instants: usize) -> bool {
        let limits = &self.tables.limits;
        instants > limits.instants(self.tables.node_count()) || self.events.len() >= limits.events
    }

    #[inline(always)]
    pub(super) fn tree(&self) -> Tree<'_> {
        Tree { tables: self.tables, run: self.run }
    }

    /// The next thing that the host has asked of this node.
    #[inline]
    pub(super) fn command_for(&mut self, node: NodeIndex) -> Option<Command> {
        let place = self.commands.iter().position(|(asked, _)| *asked == node)?;
        Some(self.commands.remove(place).1)
    }

    /// Adds an event at the present moment, for the caller to fill in.
    pub(super) fn report(&mut self, kind: EventKind, name: &Arc<str>) -> &mut Event {
        let place = self.events.len();
        self.tables.pools.events.push(self.events, Event::new(kind, name, self.seconds));
        &mut self.events[place]
    }

    /// Notes that a machine is done with a firing. One that a transition used ends with this instant.
    pub(super) fn spend(&mut self, spent: Spent) {
        let all = &mut self.workspace.spent;
        match all.iter_mut().find(|known| (known.machine, known.cell) == (spent.machine, spent.cell)) {
            Some(known) => known.is_hidden |= spent.is_hidden,
            None => all.push(spent),
        }
        self.params.use_up(spent.cell);
    }

    /// Poses one record as it was `rewind` seconds ago, whatever the character's level of detail.
    pub(super) fn capture(&mut self, id: RecordId, rewind: f64, normalizes: bool) -> &mut Pose {
        let (tables, poser) = (self.tables, &mut self.workspace.poser);
        let (tree, params) = (Tree { tables, run: self.run }, &*self.params);
        let env = JobEnv { rig: &tables.rig, table: &tables.params, params, dt: 0.0 };
        poser.evaluate(self.jobs, env, BlockSet::ALL, rewind, |plan: &mut Plan| {
            tree.plan_alone(id, plan);
            if normalizes {
                plan.push(Op::Normalize);
            }
        });
        poser.runner.top()
    }
}
