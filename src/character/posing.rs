//! The second phase of a step: posing a chunk of characters, with their batch jobs run together.

use smallvec::SmallVec;

use super::logic::Logic;
use super::{Character, Input};
use crate::base::error::Result;
use crate::base::timer::{Timer, Work};
use crate::job::{JobEnv, JobKey, Jobs};
use crate::math::SimdLevel;
use crate::math::lanes::LANES;
use crate::node::Workspace;
use crate::plan::{Plan, PlanBuffer, Poser, Runner};
use crate::pose::{BlockSet, LocalMatrices, local_to_model};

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

impl Logic {
    /// Leaves the `wanted` blocks of its pose on top of the poser's runner.
    #[inline]
    fn pose(&mut self, dt: f64, wanted: BlockSet, poser: &mut Poser) {
        let (tree, jobs, env) = self.instance.for_posing(&self.program.tables, dt);
        poser.evaluate(jobs, env, wanted, 0.0, |plan| tree.plan(tree.run.root, 1.0, plan));
    }

    /// Poses it after an edit. Posing must not change the logic, so a copy takes the step of no length that starts the
    /// new nodes. The jobs that were already running are lent to the copy, and so keep what they have simulated.
    #[cold]
    fn pose_edited(&mut self, dt: f64, wanted: BlockSet, workspace: &mut Workspace) {
        let mut copy = self.clone();
        copy.instance.advance(&copy.program.tables, 0.0, workspace);
        // The next step will meet the same panic, if there was one.
        drop(copy.instance.jobs.take_failure());
        let running: Vec<_> = self.instance.running_jobs().collect();
        running.iter().for_each(|&key| self.instance.jobs.swap(key, &mut copy.instance.jobs));
        copy.pose(dt, wanted, &mut workspace.poser);
        running.iter().for_each(|&key| self.instance.jobs.swap(key, &mut copy.instance.jobs));
        if let Err(error) = copy.instance.jobs.take_failure() {
            self.instance.jobs.fail(error);
        }
    }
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
        let (dt, wanted) = (self.lod.count_pose(), self.shown.blocks());
        if self.is_edited {
            self.logic.pose_edited(dt, wanted, workspace);
        } else {
            self.logic.pose(dt, wanted, &mut workspace.poser);
        }
        let Poser { runner, locals, scratch, timer, .. } = &mut workspace.poser;
        self.write_pose(runner, locals, scratch.level, timer);
    }

    /// Whether posing it beside others could save time.
    #[inline]
    pub(crate) fn wants_company(&self) -> bool {
        self.logic.instance.jobs.has_batches() && self.is_due() && !self.is_edited
    }

    fn write_pose(&mut self, runner: &mut Runner, locals: &mut LocalMatrices, level: SimdLevel, timer: &mut Timer) {
        timer.switch(Work::LocalToModel);
        let (rig, pose) = (&self.logic.program.tables.rig, runner.top());
        self.shown.write(&self.lod, &mut self.matrices, &mut self.floats, |selection, matrices, floats| {
            local_to_model(level, pose, rig.rest(), rig.hierarchy(), selection, locals, matrices);
            pose.write_floats(rig.rest(), floats);
        });
        timer.switch(Work::Other);
    }
}

/// Poses up to eight characters that all [want company](Character::wants_company). Each plan runs to its next batch
/// job; those that have stopped at the same one run it together, and go on.
pub(crate) fn pose_together(characters: &mut [&mut Character], workspace: &mut Workspace) {
    let Poser { lanes, locals, scratch, timer, .. } = &mut workspace.poser;
    let mut posing = SmallVec::<[Posing; LANES]>::new();
    for (character, (plans, runner)) in characters.iter_mut().zip(lanes.iter_mut()) {
        character.note(|_| Some(Input::Pose));
        let Character { logic: Logic { program, instance }, lod, shown, .. } = &mut **character;
        let (tree, jobs, env) = instance.for_posing(&program.tables, lod.count_pose());
        timer.switch(Work::Planning);
        let plan = plans.plan(shown.blocks(), 0.0, |plan| tree.plan(tree.run.root, 1.0, plan));
        runner.reset();
        posing.push(Posing { plan, plans, env, jobs, runner, waiting: None });
    }
    loop {
        for one in posing.iter_mut().filter(|one| one.waiting.is_none()) {
            while let Some((key, inputs)) = one.runner.resume(&one.plan, one.env.rig, scratch.level, timer) {
                one.waiting = one.jobs.group(key).map(|group| (key, group));
                if one.waiting.is_some() {
                    break;
                }
                one.jobs.pose(key, one.env, one.runner.job_inputs(inputs), scratch);
            }
        }
        let Some((_, group)) = posing.iter().find_map(|one| one.waiting) else { break };
        let members = posing.iter_mut().filter_map(|one| {
            let (key, _) = one.waiting.take_if(|waiting| waiting.1 == group)?;
            Some((&mut *one.jobs, key, one.env, one.runner.top()))
        });
        Jobs::pose_batch(members, scratch);
    }
    posing.into_iter().for_each(|one| one.plans.give_back(one.plan));
    let (mut left, mut lanes) = (characters, lanes.iter_mut());
    while let Some((character, (_, runner))) = left.split_off_first_mut().zip(lanes.next()) {
        locals.expect(left.first().map(|next| next.joint_matrices()));
        character.write_pose(runner, locals, scratch.level, timer);
    }
}
