//! The first phase of a step: advancing the logic.

use super::Character;
use super::recorder::Input;
use crate::base::error::{Result, check_range};
use crate::base::limits;
use crate::math::SimdLevel;
use crate::node::Workspace;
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
        self.lod.count_step(None, self.seed());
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
        self.logic.instance.jobs.take_failure()
    }

    /// Forgets the last step's reports, so that they are not read twice. A paused character has only this done.
    #[inline]
    pub(crate) fn clear_reports(&mut self) {
        if self.reported > 0 {
            self.drop_events();
        }
        self.root_motion = RootMotion::default();
        self.lod.clear_reports();
    }

    #[inline(never)]
    fn drop_events(&mut self) {
        let events = &mut self.logic.instance.events;
        events.drain(..std::mem::take(&mut self.reported) as usize);
        self.logic.program.tables.pools.events.trim(events);
    }

    #[inline]
    pub(crate) fn advance_in(&mut self, dt: f64, workspace: &mut Workspace) {
        self.note(|_| Some(Input::Advance(dt)));
        self.clear_reports();
        self.lod.unposed_seconds += dt;
        self.smoothing.tick(dt);
        self.root_motion = self.logic.instance.advance(&self.logic.program.tables, dt, workspace);
        (self.reported, self.is_edited) = (self.logic.instance.events.len() as u32, false);
    }
}
