//! A thread's scratch memory for posing.

use super::{Plan, PlanBuffer, Runner};
use crate::base::timer::{Timer, Work};
use crate::job::{JobEnv, JobScratch, Jobs};
use crate::math::lanes::LANES;
use crate::pose::{BlockSet, LaneMatrices, LocalMatrices, Pose};

#[derive(Default)]
pub(crate) struct Poser {
    pub plans: PlanBuffer,
    pub runner: Runner,
    /// For characters that are posed together, so that their batch jobs run in lanes.
    pub lanes: [(PlanBuffer, Runner); LANES],
    /// What jobs borrow. It also holds the SIMD level that every kernel runs at.
    pub scratch: JobScratch,
    pub timer: Timer,
    /// The poses of a group of characters, between their plans and their matrices.
    pub finished: [Pose; LANES],
    pub locals: LocalMatrices,
    pub lane_matrices: LaneMatrices,
}

impl Poser {
    /// Runs the plan that `write` gives, leaving the `wanted` blocks of the pose on top of the runner.
    #[inline]
    pub fn evaluate<'a>(
        &mut self,
        jobs: &mut Jobs,
        env: JobEnv,
        wanted: BlockSet,
        rewind: f64,
        write: impl FnOnce(&mut Plan<'a>),
    ) {
        let before = self.timer.switch(Work::Planning);
        let mut plan = self.plans.lend(rewind);
        self.plans.write(&mut plan, wanted, write);
        self.runner.reset();
        while let Some((key, inputs)) = self.runner.resume(&plan, env.rig, self.scratch.level, &mut self.timer) {
            jobs.pose(key, env, self.runner.job_inputs(inputs), &mut self.scratch);
        }
        jobs.write_channels(env.rig, self.runner.top());
        self.plans.give_back(&mut plan);
        self.timer.switch(before);
    }
}
