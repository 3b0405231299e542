//! The two phases of a step: advancing the logic, and posing.

use smallvec::SmallVec;

use super::character::Character;
use super::record::Input;
use super::tree::Tree;
use crate::base::error::{Result, check_range};
use crate::base::limits;
use crate::clip::Travel;
use crate::math::{INSTANT, SimdLevel};
use crate::node::slots::report_interrupted;
use crate::node::step::{Command, Flow, Motion, Reports, Step, Voice};
use crate::node::{Focus, Node};
use crate::param::{ParamTable, ParamValues, SlotSet};
use crate::plan::workspace::Workspace;
use crate::play::event::RootMotion;

pub(crate) fn check_dt(dt: f64) -> Result<()> {
    check_range("`dt`", dt, 0.0..=limits::STEP_SECONDS)
}

impl Character {
    /// Advances by `dt` seconds and, if its [rate](Self::set_pose_rate) says so, poses it, on this thread.
    ///
    /// `dt` may be an `f32` or an `f64`. A sixtieth is another number in each, so machines in lockstep need the same.
    ///
    /// # Errors
    /// If `dt` is negative, not finite or over an hour, and nothing changes. If a job panicked, after the step.
    pub fn step(&mut self, dt: impl Into<f64>) -> Result<()> {
        self.step_alone(dt.into(), true)
    }

    /// Runs the logic alone: clocks, transitions, events and root motion.
    ///
    /// # Errors
    /// As for [`step`](Self::step).
    pub fn advance(&mut self, dt: impl Into<f64>) -> Result<()> {
        self.step_alone(dt.into(), false)
    }

    fn step_alone(&mut self, dt: f64, poses: bool) -> Result<()> {
        check_dt(dt)?;
        self.lod.count_step(None, self.seed);
        Workspace::with(SimdLevel::best(), |workspace| {
            self.advance_in(dt, workspace);
            if poses {
                self.pose_alone(workspace);
            }
        });
        self.take_failure()
    }

    #[inline]
    pub(crate) fn take_failure(&mut self) -> Result<()> {
        self.jobs.take_failure()
    }

    /// Lets a step go by without it, so that its reports are not read twice.
    #[inline]
    pub(crate) fn clear_reports(&mut self) {
        if self.reported > 0 {
            self.events.drain(..std::mem::take(&mut self.reported));
        }
        self.root_motion = RootMotion::default();
        self.lod.clear_reports();
    }

    #[inline]
    pub(crate) fn advance_in(&mut self, dt: f64, workspace: &mut Workspace) {
        self.note(|_| Some(Input::Advance(dt)));
        self.clear_reports();
        self.lod.unposed_seconds += dt;
        if !self.changed.is_empty() || !self.calm.absorb(dt) {
            self.advance_nodes(dt, workspace);
        }
    }

    fn advance_nodes(&mut self, dt: f64, workspace: &mut Workspace) {
        self.end_calm();
        let starts_nodes = self.edited;
        if self.changed == SlotSet::ALL {
            self.take_changes();
        }
        let changed = self.params.damp(&self.table, dt) | self.changed;
        if !self.focus.holds(changed) {
            self.focus = Focus::default();
        }
        let mut step = Step {
            rig: &self.rig,
            table: &self.table,
            params: &mut self.params,
            jobs: &mut self.jobs,
            commands: &mut self.commands,
            workspace,
            reports: Reports { events: &mut self.events, seconds: 0.0 },
            seed: self.seed,
            last_span: false,
            changed,
            stirred: false,
            transitions: 0,
            taken: SmallVec::new(),
            spent: SmallVec::new(),
        };
        let (most, nodes) = (&self.library.limits, &self.tree.index.links);
        let is_too_much = |instants, events| instants > most.instants(nodes.len()) || events >= most.events;
        let root = self.focus.node_mut(&mut self.tree.root);
        let due = if changed.is_empty() { self.due } else { instant(root, &mut step) };
        let Spans { due, root_motion, last, had_instants } = run_spans(root, &mut step, due, dt, is_too_much);
        let has_transitions = step.transitions > 0;
        drop(step);
        last.inspect(|&(motion, span)| self.focus.relay(&mut self.tree.root, motion, span));
        self.params.end_step(&self.table);
        (self.due, self.root_motion, self.reported) = (due, root_motion, self.events.len());
        self.probes_stale = (has_transitions || starts_nodes) && !self.table.probes.is_empty();
        self.changed = SlotSet::NONE;
        if has_transitions || self.probes_stale {
            // A ring has to go round again, and `in_state` has changed.
            self.stir();
        } else if !self.params.is_any_firing() {
            self.prepare_shortcuts(changed, had_instants, workspace);
        }
    }

    /// Looks for a way to spare the next step, taking it that the same things will change.
    #[inline]
    fn prepare_shortcuts(&mut self, changed: SlotSet, had_instants: bool, workspace: &mut Workspace) {
        if changed.is_empty() {
            self.calm.begin(&self.tree.root, self.due, &mut workspace.plans);
        }
        let is_stale = had_instants || !self.focus.was_found_for(changed);
        if is_stale && changed != SlotSet::ALL && !self.calm.is_plain {
            self.focus = Focus::find(&self.tree.root, changed);
        }
    }

    /// Brings into effect what has happened between steps.
    fn take_changes(&mut self) {
        if self.edited || self.probes_stale {
            refresh_probes(&self.tree, &self.table, &mut self.params);
        }
        if std::mem::take(&mut self.edited) {
            for index in 0..self.tree.loose.len() {
                self.tree.loose[index].stop(&mut Reports { events: &mut self.events, seconds: 0.0 });
            }
        }
    }
}

pub(super) fn refresh_probes(tree: &Tree, table: &ParamTable, params: &mut ParamValues) {
    for probe in &table.probes {
        let machine = tree.index.names.get(&probe.machine).filter(|&&key| tree.is_current(key));
        params.set_flag(probe.slot, machine.and_then(|&key| tree.node(key).state()) == Some(&probe.state));
    }
}

/// What the spans of one step came to.
struct Spans {
    /// Seconds from the step's end until the next instant.
    due: f64,
    root_motion: RootMotion,
    /// The motion and length of the last that was longer than an instant.
    last: Option<(Motion, f64)>,
    had_instants: bool,
}

/// Advances by `dt`, stopping at each instant until those and the events are too many. The first is in `due` seconds.
#[inline]
fn run_spans(
    root: &mut Node,
    step: &mut Step,
    mut due: f64,
    dt: f64,
    is_too_much: impl Fn(usize, usize) -> bool,
) -> Spans {
    let (mut travel, mut weight, mut last, mut had_instants) = (Travel::default(), 0.0, None, false);
    for instants in 1.. {
        let left = dt - step.reports.seconds;
        step.last_span = due >= left - INSTANT || is_too_much(instants, step.reports.events.len());
        let span = if step.last_span { left } else { due.max(0.0) };
        step.reports.seconds = if step.last_span { dt } else { step.reports.seconds + span };
        let motion = root.advance(span, 1.0, step);
        if !motion.is_none() {
            travel = travel.then(motion.travel);
            weight += motion.weight * if span < dt { (span / dt) as f32 } else { f32::from(step.last_span) };
        }
        if span > INSTANT {
            last = Some((motion, span));
        }
        step.changed = if step.params.elapse(step.table, span) { SlotSet::ALL } else { SlotSet::NONE };
        due -= span;
        if step.stirred || !step.changed.is_empty() || due <= INSTANT {
            (due, had_instants) = (instant(root, step), true);
        }
        if step.last_span {
            break;
        }
    }
    Spans { due, root_motion: RootMotion::new(travel, weight.min(1.0)), last, had_instants }
}

/// Takes an instant's transitions and reports what it begins. Returns the seconds until the next one.
fn instant(root: &mut Node, step: &mut Step) -> f64 {
    root.settle(Flow::ROOT, step);
    while step.params.elapse(step.table, 0.0) {
        step.changed = SlotSet::ALL;
        root.settle(Flow::ROOT, step);
    }
    // What is left was asked of nodes that are not running.
    if !step.commands.is_empty() {
        for (_, command) in step.commands.drain(..) {
            if let Command::Play { id, slots, clip, .. } = command {
                report_interrupted(id, &slots, &clip, &mut step.reports);
            }
        }
    }
    step.taken.clear();
    step.spent.clear();
    step.stirred = false;
    root.depart(Voice::default(), 1.0, &mut step.reports).min(step.params.due(step.table))
}
