//! The two phases of a step: advancing the logic, and posing.

use smallvec::SmallVec;

use super::character::Character;
use super::record::Input;
use super::tree::Tree;
use crate::clip::Travel;
use crate::error::{Result, check_range};
use crate::event::RootMotion;
use crate::param::{ParamTable, ParamValues};

use crate::limits;
use crate::math::{INSTANT, SimdLevel};
use crate::node::Node;
use crate::node::slots::report_interrupted;
use crate::node::step::{Command, Flow, Reports, Step, Voice};

use crate::workspace::Workspace;

pub(crate) fn check_dt(dt: f64) -> Result<()> {
    check_range("`dt`", dt, 0.0..=limits::STEP_SECONDS)
}

impl Character {
    /// Advances by `dt` seconds and, if its [rate](Self::set_pose_rate) says so, poses it, on this thread.
    ///
    /// # Errors
    /// If `dt` is negative, not finite or over an hour, and nothing changes. If a job panicked, after the step.
    pub fn step(&mut self, dt: f64) -> Result<()> {
        check_dt(dt)?;
        self.lod.count_step(None, self.seed);
        Workspace::with(SimdLevel::best(), |workspace| {
            self.advance_in(dt, workspace);
            self.pose_alone(workspace);
        });
        self.take_failure()
    }

    /// Runs the logic alone: clocks, transitions, events and root motion.
    ///
    /// # Errors
    /// As for [`step`](Self::step).
    pub fn advance(&mut self, dt: f64) -> Result<()> {
        check_dt(dt)?;
        self.lod.count_step(None, self.seed);
        Workspace::with(SimdLevel::best(), |workspace| self.advance_in(dt, workspace));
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
        self.lod.posed = false;
    }

    #[inline]
    pub(crate) fn advance_in(&mut self, dt: f64, workspace: &mut Workspace) {
        self.note(|_| Some(Input::Advance(dt)));
        self.clear_reports();
        self.lod.unposed_seconds += dt;
        if self.stirred || !self.calm.absorb(dt) {
            self.advance_nodes(dt, workspace);
        }
    }

    fn advance_nodes(&mut self, dt: f64, workspace: &mut Workspace) {
        self.end_calm();
        let starts_nodes = self.edited;
        if self.stirred {
            self.take_changes();
        }
        let stirred = self.params.damp(&self.table, dt) | self.stirred;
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
            all_look: true,
            stirred: false,
            transitions: 0,
            taken: SmallVec::new(),
            spent: SmallVec::new(),
        };
        let root = &mut self.tree.root;
        let mut due = if stirred { instant(root, &mut step) } else { self.due };
        let (mut travel, mut weight) = (Travel::default(), 0.0);
        for instants in 1.. {
            let left = dt - step.reports.seconds;
            let (most, nodes) = (&self.library.limits, &self.tree.index.links);
            step.last_span = due >= left - INSTANT
                || instants > most.instants(nodes.len())
                || step.reports.events.len() >= most.events;
            let span = if step.last_span { left } else { due.max(0.0) };
            step.reports.seconds = if step.last_span { dt } else { step.reports.seconds + span };
            let motion = root.advance(span, 1.0, &mut step);
            travel = travel.then(motion.travel);
            weight += motion.weight * if span < dt { (span / dt) as f32 } else { f32::from(step.last_span) };
            step.all_look = step.params.elapse(step.table, span);
            due -= span;
            if step.stirred || step.all_look || due <= INSTANT {
                due = instant(root, &mut step);
            }
            if step.last_span {
                break;
            }
        }
        // After a transition, a ring has to go round again, and `in_state` has changed.
        self.probes_stale = (step.transitions > 0 || starts_nodes) && !self.table.probes.is_empty();
        (self.due, self.stirred) = (due, step.transitions > 0 || self.probes_stale);
        drop(step);
        self.params.end_step(&self.table);
        self.root_motion = RootMotion::new(travel, weight.min(1.0));
        self.reported = self.events.len();
        // A character that was stirred will likely be so again, and looking for a calm would be wasted.
        if !stirred && !self.stirred && !self.params.is_any_firing() {
            self.calm.begin(&self.tree.root, due, &mut workspace.plans);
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

/// Takes an instant's transitions and reports what it begins. Returns the seconds until the next one.
fn instant(root: &mut Node, step: &mut Step) -> f64 {
    root.settle(Flow::ROOT, step);
    while step.params.elapse(step.table, 0.0) {
        step.all_look = true;
        root.settle(Flow::ROOT, step);
    }
    // What is left was asked of nodes that are not running.
    for (_, command) in step.commands.drain(..) {
        if let Command::Play { id, slots, clip, .. } = command {
            report_interrupted(id, &slots, &clip, &mut step.reports);
        }
    }
    step.taken.clear();
    step.spent.clear();
    step.stirred = false;
    root.depart(Voice::default(), 1.0, &mut step.reports).min(step.params.due(step.table))
}
