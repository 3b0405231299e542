//! The second phase of a step: posing a character alone, or a group that shares some of the work.

use smallvec::SmallVec;

use super::logic::Logic;
use super::smoothing::Smoothing;
use super::{Character, Input};
use crate::base::error::Result;
use crate::base::timer::Work;
use crate::job::{JobEnv, JobKey, Jobs};
use crate::math::lanes::LANES;
use crate::math::{JointMatrix, SimdLevel};
use crate::node::Workspace;
use crate::plan::{Plan, PlanBuffer, Poser, Runner};
use crate::pose::{BlockSet, LocalMatrices, Pose, local_to_model, local_to_model_in_lanes};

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

/// Which pose of a character is wanted.
#[derive(Clone, Copy)]
pub(super) struct Request<'a> {
    /// The seconds that its jobs are to simulate.
    pub dt: f64,
    pub wanted: BlockSet,
    /// The pose of this many seconds ago, to find a velocity.
    pub rewind: f64,
    pub smoothing: &'a Smoothing,
}

impl Logic {
    /// Leaves the pose on top of the workspace's runner.
    #[inline]
    pub(super) fn pose(&mut self, request: Request, is_edited: bool, workspace: &mut Workspace) {
        if is_edited { self.pose_edited(request, workspace) } else { self.pose_as_it_is(request, &mut workspace.poser) }
    }

    #[inline]
    fn pose_as_it_is(&mut self, request: Request, poser: &mut Poser) {
        let (tree, jobs, env) = self.instance.for_posing(&self.program.tables, request.dt);
        poser.evaluate(jobs, env, request.wanted, request.rewind, |plan| {
            tree.plan(tree.run.root, 1.0, plan);
            request.smoothing.plan(plan);
        });
    }

    /// Poses it after an edit. Posing must not change the logic, so a copy takes the step of no length that starts the
    /// new nodes. The jobs that were already running are lent to the copy, and so keep what they have simulated.
    #[cold]
    fn pose_edited(&mut self, request: Request, workspace: &mut Workspace) {
        let mut copy = self.clone();
        copy.instance.advance(&copy.program.tables, 0.0, workspace);
        // The next step will meet the same panic, if there was one.
        drop(copy.instance.jobs.take_failure());
        let running: Vec<_> = self.instance.running_jobs().collect();
        running.iter().for_each(|&key| self.instance.jobs.swap(key, &mut copy.instance.jobs));
        copy.pose_as_it_is(request, &mut workspace.poser);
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
            return self.coast();
        }
        self.pose_locally(workspace);
        let Poser { runner, locals, scratch, timer, .. } = &mut workspace.poser;
        timer.switch(Work::LocalToModel);
        self.write_matrices(runner.top(), locals, scratch.level);
        timer.switch(Work::Other);
    }

    /// A step goes by without a pose.
    #[inline]
    pub(crate) fn coast(&mut self) {
        self.shown.coast(&mut self.lod, &mut self.matrices, &mut self.floats);
    }

    /// Leaves its pose on top of the workspace's runner.
    #[inline(never)]
    fn pose_locally(&mut self, workspace: &mut Workspace) {
        self.note(|_| Some(Input::Pose));
        let (dt, wanted) = (self.lod.count_pose(), self.shown.blocks());
        let request = Request { dt, wanted, rewind: 0.0, smoothing: &self.smoothing };
        self.logic.pose(request, self.is_edited, workspace);
    }

    /// Which others it is best posed with.
    #[inline]
    pub(crate) fn company(&self) -> Company {
        match self.shown.selection() {
            _ if self.logic.instance.jobs.has_batches() && !self.is_edited => Company::BatchJobs,
            Some(_) => Company::SomeJoints,
            None => Company::AllJoints,
        }
    }

    fn write_matrices(&mut self, pose: &Pose, locals: &mut LocalMatrices, level: SimdLevel) {
        let rig = &self.logic.program.tables.rig;
        let (selection, matrices, floats) = self.shown.target(&mut self.matrices, &mut self.floats);
        local_to_model(level, pose, rig.rest(), rig.hierarchy(), selection, locals, matrices);
        pose.write_floats(rig.rest(), floats);
        self.shown.show(&self.lod, &mut self.matrices, &mut self.floats);
    }
}

/// What a character can share with others that are posed in its group.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Company {
    /// Going to model space.
    AllJoints,
    /// Nothing, since its output leaves joints out.
    SomeJoints,
    /// Its batch jobs, and perhaps going to model space.
    BatchJobs,
}

/// Poses up to eight characters that are due, and are all of this `company`. Their local poses are left in the poser's
/// `finished`, in order.
pub(crate) fn pose_group(characters: &mut [&mut Character], company: Company, workspace: &mut Workspace) {
    if company == Company::BatchJobs {
        pose_with_batches(characters, &mut workspace.poser);
    } else {
        for (lane, character) in (0..LANES).zip(&mut *characters) {
            character.pose_locally(workspace);
            std::mem::swap(workspace.poser.runner.top(), &mut workspace.poser.finished[lane]);
        }
    }
    let poser = &mut workspace.poser;
    poser.timer.switch(Work::LocalToModel);
    if !write_matrices_in_lanes(characters, poser) {
        let (mut left, mut poses) = (characters, poser.finished.iter());
        while let Some((character, pose)) = left.split_off_first_mut().zip(poses.next()) {
            poser.locals.expect(left.first().map(|next| next.joint_matrices()));
            character.write_matrices(pose, &mut poser.locals, poser.scratch.level);
        }
    }
    poser.timer.switch(Work::Other);
}

/// Takes a full group to model space at once. Returns false unless all have one rig, and want all of its joints.
fn write_matrices_in_lanes(characters: &mut [&mut Character], poser: &mut Poser) -> bool {
    let level = poser.scratch.level;
    let (true, Ok(characters)) = (level.is_wide(), <&mut [_; LANES]>::try_from(characters)) else {
        return false;
    };
    let first = characters[0].rig().hierarchy();
    if !characters.iter().all(|one| std::ptr::eq(one.rig().hierarchy(), first) && one.shown.selection().is_none()) {
        return false;
    }
    let (mut rig, mut outs, poses) = (None, <[&mut [JointMatrix]; LANES]>::default(), &poser.finished);
    for ((character, pose), out) in characters.iter_mut().zip(poses).zip(&mut outs) {
        let Character { logic, shown, matrices, floats, .. } = &mut **character;
        let (_, matrices, floats) = shown.target(matrices, floats);
        pose.write_floats(rig.insert(&logic.program.tables.rig).rest(), floats);
        *out = matrices;
    }
    if let Some(rig) = rig {
        local_to_model_in_lanes(level, poses, (rig.rest(), rig.hierarchy()), &mut poser.lane_matrices, outs);
    }
    characters.iter_mut().for_each(|one| one.shown.show(&one.lod, &mut one.matrices, &mut one.floats));
    true
}

/// Runs each character's plan to its next batch job. Those that have stopped at the same one run it together, and go on.
fn pose_with_batches(characters: &mut [&mut Character], poser: &mut Poser) {
    let Poser { lanes, finished, scratch, timer, .. } = poser;
    characters.iter().for_each(|character| character.logic.instance.jobs.prefetch_list());
    let mut posing = SmallVec::<[Posing; LANES]>::new();
    for (character, (plans, runner)) in characters.iter_mut().zip(lanes.iter_mut()) {
        character.note(|_| Some(Input::Pose));
        let Character { logic: Logic { program, instance }, lod, shown, smoothing, .. } = &mut **character;
        let (tree, jobs, env) = instance.for_posing(&program.tables, lod.count_pose());
        timer.switch(Work::Planning);
        let mut plan = plans.lend(0.0);
        plans.write(&mut plan, shown.blocks(), |plan| {
            tree.plan(tree.run.root, 1.0, plan);
            Smoothing::plan(smoothing, plan);
        });
        runner.reset();
        jobs.prefetch_states();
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
    for (one, pose) in posing.iter_mut().zip(finished) {
        one.jobs.write_channels(one.env.rig, one.runner.top());
        one.plans.give_back(&mut one.plan);
        std::mem::swap(one.runner.top(), pose);
    }
}
