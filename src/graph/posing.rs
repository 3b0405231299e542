//! The second phase of a step: posing a chunk of characters, with their batch jobs run together.

use smallvec::SmallVec;

use super::character::Character;
use super::detail::Shown;
use super::record::Input;
use crate::base::error::Result;
use crate::base::timer::{Timer, Work};
use crate::job::{JobEnv, JobKey, Jobs};
use crate::math::SimdLevel;
use crate::math::lanes::LANES;
use crate::plan::workspace::Workspace;
use crate::plan::{Plan, PlanBuffer, Runner};
use crate::pose::{LocalMatrices, Selection, local_to_model};

/// A character whose plan is under way.
struct Posing<'a> {
    plan: Plan<'a>,
    plans: &'a mut PlanBuffer,
    env: JobEnv<'a>,
    jobs: &'a mut Jobs,
    runner: &'a mut Runner,
    /// The batch job that it has stopped at, and that job's group.
    waiting: Option<(JobKey, usize)>,
}

impl Character {
    /// Poses it as of the end of its last step, whatever its rate. Jobs see parameters that were set since then.
    ///
    /// # Errors
    /// If a job panicked.
    pub fn pose(&mut self) -> Result<()> {
        self.lod.is_due = true;
        Workspace::with(SimdLevel::best(), |workspace| self.pose_alone(workspace));
        self.take_failure()
    }

    #[inline]
    pub(crate) fn is_due(&self) -> bool {
        self.lod.is_due && self.shown.wants_pose()
    }

    /// Poses it if its turn has come.
    #[inline]
    pub(crate) fn pose_alone(&mut self, workspace: &mut Workspace) {
        if !self.is_due() {
            return self.shown.coast(&mut self.lod, &mut self.matrices, &mut self.floats);
        }
        self.note(|_| Some(Input::Pose));
        let dt = self.lod.count_pose();
        if self.edited {
            return self.pose_edited(workspace);
        }
        let env = JobEnv { rig: &self.rig, table: &self.table, params: &self.params, dt };
        // A job may read any joint.
        let blocks = self.shown.selection().filter(|_| self.jobs.is_empty()).map(Selection::blocks);
        if self.calm.is_plain {
            workspace.timer.switch(Work::Sampling);
            let pose = workspace.runner.begin_alone(&self.rig);
            self.calm.sample(workspace.level, pose, blocks);
            for job in self.calm.jobs.into_iter().map_while(|job| job) {
                workspace.timer.switch(Work::JobPose);
                self.jobs.pose(job, env, std::slice::from_mut(pose), workspace.level);
            }
        } else {
            let root = self.focus.posing(&self.tree.root);
            workspace.evaluate(&mut self.jobs, env, blocks, 0.0, |plan| self.calm.plan(root, plan));
        }
        let Workspace { runner, locals, level, timer, .. } = workspace;
        self.write_pose(runner, locals, *level, timer);
    }

    /// Whether posing it beside others could save time.
    #[inline]
    pub(crate) fn wants_company(&self) -> bool {
        self.jobs.has_batches() && self.is_due() && !self.edited
    }

    fn write_pose(&mut self, runner: &mut Runner, locals: &mut LocalMatrices, level: SimdLevel, timer: &mut Timer) {
        timer.switch(Work::LocalToModel);
        let (rig, pose) = (&self.rig, runner.top());
        self.shown.write(&self.lod, &mut self.matrices, &mut self.floats, |selection, matrices, floats| {
            local_to_model(level, pose, rig.rest(), rig.hierarchy(), selection, locals, matrices);
            pose.write_floats(rig.rest(), floats);
        });
        timer.switch(Work::Other);
    }

    /// New nodes have to start before they can be posed. A copy does that, since posing must not change the logic.
    #[cold]
    fn pose_edited(&mut self, workspace: &mut Workspace) {
        let mut copy = Self { shown: Shown::default(), ..self.clone() };
        copy.advance_in(0.0, workspace);
        copy.lod.is_due = true;
        copy.pose_alone(workspace);
        (self.matrices, self.floats) = (copy.matrices, copy.floats);
    }
}

/// Poses up to eight characters that all [want company](Character::wants_company). Each plan runs to its next batch
/// job; those that have stopped at the same one run it together, and go on.
pub(super) fn pose_together(characters: &mut [&mut Character], workspace: &mut Workspace) {
    let Workspace { lanes, locals, level, timer, .. } = workspace;
    let mut posing = SmallVec::<[Posing; LANES]>::new();
    for (character, (plans, runner)) in characters.iter_mut().zip(lanes.iter_mut()) {
        character.note(|_| Some(Input::Pose));
        let Character { rig, table, params, jobs, tree, lod, calm, .. } = &mut **character;
        let mut plan = plans.take(0.0);
        timer.switch(Work::Planning);
        calm.plan(&tree.root, &mut plan);
        runner.reset();
        posing.push(Posing {
            plan,
            plans,
            env: JobEnv { rig, table, params, dt: lod.count_pose() },
            jobs,
            runner,
            waiting: None,
        });
    }
    loop {
        for one in posing.iter_mut().filter(|one| one.waiting.is_none()) {
            while let Some((key, inputs)) = one.runner.resume(&one.plan, one.env.rig, None, *level, timer) {
                one.waiting = one.jobs.group(key).map(|group| (key, group));
                if one.waiting.is_some() {
                    break;
                }
                one.jobs.pose(key, one.env, one.runner.job_inputs(inputs), *level);
            }
        }
        let Some((_, group)) = posing.iter().find_map(|one| one.waiting) else { break };
        let members = posing.iter_mut().filter_map(|one| {
            let (key, _) = one.waiting.take_if(|waiting| waiting.1 == group)?;
            Some((&mut *one.jobs, key, one.env, one.runner.top()))
        });
        Jobs::pose_batch(members, *level);
    }
    posing.into_iter().for_each(|one| one.plans.give_back(one.plan));
    for (character, (_, runner)) in characters.iter_mut().zip(lanes) {
        character.write_pose(runner, locals, *level, timer);
    }
}
