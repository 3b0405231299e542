//! A thread's scratch memory for posing.

use std::cell::Cell;

use crate::base::timer::{Timer, Work};
use crate::job::{JobEnv, Jobs};
use crate::math::SimdLevel;
use crate::math::lanes::LANES;
use crate::plan::{Plan, PlanBuffer, Runner};
use crate::pose::{LocalMatrices, Pose};

#[derive(Default)]
pub(crate) struct Workspace {
    pub level: SimdLevel,
    pub plans: PlanBuffer,
    pub runner: Runner,
    /// For characters that are posed together.
    pub lanes: [(PlanBuffer, Runner); LANES],
    pub timer: Timer,
    pub locals: LocalMatrices,
    /// A pose now and a moment ago, while an inertial fade is being set up.
    pub captured: [Pose; 2],
}

thread_local! {
    static SPARE: Cell<Option<Box<Workspace>>> = const { Cell::new(None) };
}

impl Workspace {
    /// Lends this thread's workspace. A job that steps another character gets a new one.
    pub fn with<R>(level: SimdLevel, work: impl FnOnce(&mut Self) -> R) -> R {
        let mut workspace = SPARE.take().unwrap_or_default();
        workspace.level = level;
        let result = work(&mut workspace);
        SPARE.set(Some(workspace));
        result
    }

    /// Runs the plan that `write` gives, leaving the pose on top of the runner.
    #[inline]
    pub fn evaluate<'a>(
        &mut self,
        jobs: &mut Jobs,
        env: JobEnv,
        blocks: Option<&[bool]>,
        rewind: f64,
        write: impl FnOnce(&mut Plan<'a>),
    ) {
        let (mut plan, before) = (self.plans.take(rewind), self.timer.switch(Work::Planning));
        write(&mut plan);
        self.runner.reset();
        while let Some((key, inputs)) = self.runner.resume(&plan, env.rig, blocks, self.level, &mut self.timer) {
            jobs.pose(key, env, self.runner.job_inputs(inputs), self.level);
        }
        self.plans.give_back(plan);
        self.timer.switch(before);
    }
}
