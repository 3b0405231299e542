//! Jobs that pose several characters at once, one in each SIMD lane.

use std::any::{Any, TypeId};
use std::borrow::{Borrow, BorrowMut};
use std::marker::PhantomData;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

use glam::Vec3;
use smallvec::SmallVec;

use super::bound::{BoundPoint, BoundValue};
use super::lanes::{LaneQuat, LaneTransform, LaneVec3, Lanes};
use super::{AnyJob, JobEnv, JobPrototype, JobScratch, LogicContext, PoseContext, PoseView, index_within, saving};
use crate::base::error::Result;
use crate::base::form::StateForm;
use crate::base::share;
use crate::math::lanes::{LANES, Row};
use crate::param::Vector;
use crate::pose::{Block, BlockSet, Pose};
use crate::rig::{Joint, Rig};

/// A job that poses up to eight characters at once. It is still one node in each character's graph.
///
/// The job itself is shared by every character made from one definition, and those that a worker poses together are
/// batched. A lone character goes through the same code, so its neighbours never change its bits.
///
/// ```
/// use playgraph::{Batch, BatchJob, Joint, NodeDef, BoundValue};
///
/// struct Bob(Joint, BoundValue);
///
/// impl BatchJob for Bob {
///     type State = ();
///
///     fn pose(&self, batch: &mut Batch<()>) {
///         let mut translation = batch.local(self.0).translation;
///         translation.y = translation.y + batch.value(&self.1).min(0.2);
///         batch.set_local_translation(self.0, translation);
///     }
/// }
///
/// let node = NodeDef::batch_job(|setup| Ok(Bob(setup.joint("hips")?, setup.value("lift")?)), NodeDef::looping("walk"));
/// ```
pub trait BatchJob: Send + Sync + 'static {
    /// What each character keeps for itself, which [`Character::job_state`](crate::Character::job_state) reaches.
    type State: Clone + Default + Send + Sync + 'static;

    /// Called with a character's state when its node starts afresh.
    fn start(&self, _state: &mut Self::State) {}

    /// Poses a batch. If it panics, what it has written is undone, and it is called again for each character alone.
    fn pose(&self, batch: &mut Batch<Self::State>);

    /// Appends one character's state, for the [full form](StateForm::Full). The logic form leaves batch jobs out.
    ///
    /// # Errors
    /// By default, unless the state has no size, as `()` has none.
    fn save_state(&self, _state: &Self::State, _bytes: &mut Vec<u8>) -> Result<()> {
        saving::require_empty::<Self::State>()
    }

    /// Takes back what [`save_state`](Self::save_state) wrote, into a default state.
    ///
    /// # Errors
    /// If the bytes make no sense. They may be hostile, or from another version of the job. By default, if there are any.
    fn load_state(&self, _state: &mut Self::State, bytes: &[u8]) -> Result<()> {
        saving::require_no_bytes(bytes)
    }
}

/// One character's part in a batch.
pub(crate) struct Member<'a, J: ?Sized> {
    pub job: &'a mut J,
    pub pose: &'a mut Pose,
    pub env: JobEnv<'a>,
}

/// The poses, parameters and states of the characters in a batch. Nothing is written from spare lanes.
///
/// Methods panic on a joint from another rig. A value that is not finite is not written.
pub struct Batch<'a, S> {
    members: SmallVec<[Member<'a, S>; LANES]>,
    rig: &'a Rig,
    /// The blocks that the job has said it keeps to.
    blocks: BlockSet,
    points: &'a [Vector],
    undo: &'a mut Vec<Undo>,
    gathered: &'a mut Gathered,
}

/// One member's pose and parameters, for the parts of a batch job that branch too much for lanes.
#[derive(Clone, Copy)]
pub(crate) struct Reading<'a> {
    pub pose: PoseView<'a>,
    pub env: JobEnv<'a>,
    points: &'a [Vector],
}

impl Reading<'_> {
    #[inline]
    pub fn point(&self, point: &BoundPoint) -> Vec3 {
        self.env.point(point, self.points, Some(self.pose))
    }
}

/// The joints that the running job has [recalled](Batch::recall), each at its index modulo the length.
#[derive(Default)]
pub(super) struct Gathered {
    joints: [Option<Joint>; GATHERED],
    locals: Vec<LaneTransform>,
}

const GATHERED: usize = 32;

/// One write to every member's pose, with the numbers that it replaced.
pub(super) struct Undo {
    joint: usize,
    /// Where the numbers lie among the joint's, and how many there are.
    first_row: usize,
    rows: usize,
    replaced: [[f32; 4]; LANES],
}

impl<'a, S> Batch<'a, S> {
    /// The characters' rig.
    pub fn rig(&self) -> &'a Rig {
        self.rig
    }

    #[inline(always)]
    fn gather<'b, const N: usize>(&'b self, read: impl Fn(&'b Member<S>) -> [f32; N]) -> [Lanes; N] {
        let mut rows = [[0.0; LANES]; N];
        for (lane, member) in (0..LANES).zip(&self.members) {
            rows.iter_mut().zip(read(member)).for_each(|(row, number)| row[lane] = number);
        }
        rows.map(|row| Lanes(row.into()))
    }

    /// A joint's transform relative to its parent.
    pub fn local(&self, joint: Joint) -> LaneTransform {
        let index = index_within(self.rig, self.blocks, joint);
        // Spare lanes repeat the last member's numbers.
        let (members, lane) = (&self.members[..], index % LANES);
        let blocks: [&Block; LANES] =
            std::array::from_fn(|member| members[member.min(members.len() - 1)].pose.block_of(index));
        let rest = &self.rig.raw_joints()[index].rest;
        // Adding 0 turns a negative zero positive, as adding a neighbour's lanes would.
        let (mut translation, mut scale) = (LaneVec3::from(rest.translation + 0.0), LaneVec3::from(rest.scale + 0.0));
        if members.iter().any(|member| member.pose.may_have_moved(index)) {
            translation = translation + vector(&blocks, lane, |block| &block.translation);
            scale = scale + vector(&blocks, lane, |block| &block.scale);
        }
        let xyz = vector(&blocks, lane, |block| &block.rotation);
        let w = across(&blocks, |block| block.rotation[3].0[lane]);
        LaneTransform { translation, rotation: LaneQuat { xyz, w }.normalize(), scale }
    }

    /// As [`local`](Self::local), for a job that reads joints more than once. Each is gathered only the first time.
    #[inline(always)]
    pub(crate) fn recall(&mut self, joint: Joint) -> &LaneTransform {
        let place = joint.index() % GATHERED;
        if self.gathered.joints[place].replace(joint) != Some(joint) {
            self.gather_local(joint);
        }
        &self.gathered.locals[place]
    }

    #[inline(never)]
    fn gather_local(&mut self, joint: Joint) {
        let local = self.local(joint);
        self.gathered.locals.resize(GATHERED, local);
        self.gathered.locals[joint.index() % GATHERED] = local;
    }

    /// Each character's value of a number or an expression.
    pub fn value(&self, value: &BoundValue) -> Lanes {
        self.gather(|member| [member.env.value(value)])[0]
    }

    /// Each character's value of a point.
    pub fn point(&self, point: &BoundPoint) -> LaneVec3 {
        let view = |pose| Some(PoseView { rig: self.rig, pose, blocks: self.blocks });
        let [x, y, z] = self.gather(|member| member.env.point(point, self.points, view(member.pose)).to_array());
        LaneVec3 { x, y, z }
    }

    /// A joint's model-space rotation.
    pub(crate) fn model_rotation(&self, joint: Joint) -> LaneQuat {
        let (rig, blocks) = (self.rig, self.blocks);
        let [x, y, z, w] =
            self.gather(|member| PoseView { rig, pose: member.pose, blocks }.model_rotation(joint).to_array());
        LaneQuat { xyz: LaneVec3 { x, y, z }, w }
    }

    pub(crate) fn for_each_member(&mut self, mut visit: impl FnMut(&mut S, Reading)) {
        let Self { rig, blocks, points, .. } = *self;
        for Member { job, pose, env } in &mut self.members {
            visit(job, Reading { pose: PoseView { rig, pose, blocks }, env: *env, points });
        }
    }

    /// Several numbers from each character's state.
    pub(crate) fn read_all<const N: usize>(&self, read: impl Fn(&S) -> [f32; N]) -> [Lanes; N] {
        self.gather(|member| read(member.job))
    }

    /// A number from each character's state.
    pub fn read(&self, read: impl Fn(&S) -> f32) -> Lanes {
        self.gather(|member| [read(member.job)])[0]
    }

    /// Gives each character's state its lane of `numbers`.
    pub fn write(&mut self, numbers: Lanes, write: impl Fn(&mut S, f32)) {
        self.members.iter_mut().zip(numbers.0.to_array()).for_each(|(member, number)| write(member.job, number));
    }

    /// Sets a joint's rotation relative to its parent. It need not have unit length.
    pub fn set_local_rotation(&mut self, joint: Joint, rotation: LaneQuat) {
        let LaneQuat { xyz, w } = rotation;
        let squared = (xyz.dot(xyz) + w * w).0.to_array();
        let is_sound = |lane: usize| (1e-12..1e12).contains(&squared[lane]);
        self.scatter(index_within(self.rig, self.blocks, joint), Pose::ROTATION, [xyz.x, xyz.y, xyz.z, w], is_sound);
    }

    /// Sets a joint's translation relative to its parent.
    pub fn set_local_translation(&mut self, joint: Joint, translation: LaneVec3) {
        let index = index_within(self.rig, self.blocks, joint);
        let LaneVec3 { x, y, z } = translation - self.rig.raw_joints()[index].rest.translation.into();
        let is_sound = |lane: usize| [x, y, z].iter().all(|axis| axis.0.as_array()[lane].is_finite());
        self.scatter(index, Pose::TRANSLATION, [x, y, z], is_sound);
    }

    /// Writes each lane that `is_sound` to its member's pose.
    #[inline(always)]
    fn scatter<const N: usize>(
        &mut self,
        joint: usize,
        first_row: usize,
        rows: [Lanes; N],
        is_sound: impl Fn(usize) -> bool,
    ) {
        self.gathered.joints[joint % GATHERED] = None;
        let mut replaced = [[0.0; 4]; LANES];
        for (lane, member) in (0..LANES).zip(&mut self.members) {
            replaced[lane][..N].copy_from_slice(&member.pose.read::<N>(joint, first_row));
            if is_sound(lane) {
                member.pose.write::<N>(joint, first_row, std::array::from_fn(|row| rows[row].0.as_array()[lane]));
            }
        }
        self.undo.push(Undo { joint, first_row, rows: N, replaced });
    }

    fn undo_writes(&mut self) {
        for Undo { joint, first_row, rows, replaced } in self.undo.drain(..).rev() {
            for (member, numbers) in self.members.iter_mut().zip(replaced) {
                (0..rows).for_each(|row| member.pose.write(joint, first_row + row, [numbers[row]]));
            }
        }
    }
}

/// One number from each member's block. Building it in registers avoids a wide load of numbers just stored one by one,
/// which stalls.
#[inline(always)]
fn across(blocks: &[&Block; LANES], number: impl Fn(&Block) -> f32) -> Lanes {
    let [a, b, c, d, e, f, g, h] = *blocks;
    Lanes([number(a), number(b), number(c), number(d), number(e), number(f), number(g), number(h)].into())
}

#[inline(always)]
fn vector(blocks: &[&Block; LANES], lane: usize, rows: impl Fn(&Block) -> &[Row]) -> LaneVec3 {
    LaneVec3 {
        x: across(blocks, |block| rows(block)[0].0[lane]),
        y: across(blocks, |block| rows(block)[1].0[lane]),
        z: across(blocks, |block| rows(block)[2].0[lane]),
    }
}

/// A batch job as one character holds it. The host can ask for its state, or for the `Part` of that.
pub(crate) struct Batched<J: BatchJob, Part = <J as BatchJob>::State> {
    shared: Arc<J>,
    state: J::State,
    /// The state as it was before the batch that is running, to go back to after a panic.
    before: J::State,
    part: PhantomData<fn() -> Part>,
}

/// Poses members whose jobs are clones of one another. If it panics, their poses and states are as they were.
pub(crate) type RunBatch = fn(&mut [Member<dyn AnyJob>], &JobPrototype, &mut JobScratch);

impl<J: BatchJob> Batched<J> {
    pub fn new(job: J) -> Self {
        Self::with_part(job)
    }
}

impl<J: BatchJob, Part: 'static> Batched<J, Part> {
    pub fn with_part(job: J) -> Self {
        Self { shared: Arc::new(job), state: J::State::default(), before: J::State::default(), part: PhantomData }
    }

    fn run(members: &mut [Member<dyn AnyJob>], prototype: &JobPrototype, scratch: &mut JobScratch) {
        let (mut shared, mut states, mut backups) = (None, SmallVec::new(), SmallVec::<[_; LANES]>::new());
        for Member { job, pose, env } in members {
            if let Some(Self { shared: job, state, before, .. }) = (&mut **job as &mut dyn Any).downcast_mut::<Self>() {
                shared = Some((&**job, env.rig));
                before.clone_from(state);
                states.push(Member { job: state, pose, env: *env });
                backups.push(before);
            }
        }
        let Some((job, rig)) = shared else { return };
        scratch.undo.clear();
        scratch.gathered.joints.fill(None);
        let (JobScratch { undo, gathered, .. }, JobPrototype { blocks, points, .. }) = (scratch, prototype);
        let mut batch = Batch { members: states, rig, blocks: *blocks, points, undo, gathered };
        if let Err(payload) = catch_unwind(AssertUnwindSafe(|| job.pose(&mut batch))) {
            batch.undo_writes();
            batch.members.iter_mut().zip(backups).for_each(|(member, before)| std::mem::swap(member.job, before));
            resume_unwind(payload);
        }
    }
}

impl<J: BatchJob<State: BorrowMut<Part>>, Part: 'static> AnyJob for Batched<J, Part> {
    fn type_name(&self) -> &'static str {
        std::any::type_name::<J>()
    }

    fn state_name(&self) -> &'static str {
        std::any::type_name::<J::State>()
    }

    fn duplicate(&self) -> Box<dyn AnyJob> {
        Box::new(Self {
            shared: self.shared.clone(),
            state: self.state.clone(),
            before: self.state.clone(),
            part: PhantomData,
        })
    }

    fn copy_from(&mut self, source: &dyn AnyJob) -> bool {
        let Some(Self { shared, state, .. }) = (source as &dyn Any).downcast_ref() else { return false };
        share(&mut self.shared, shared);
        self.state.clone_from(state);
        true
    }

    fn batch(&self) -> Option<RunBatch> {
        Some(Self::run)
    }

    fn state(&self, wanted: TypeId) -> &dyn Any {
        if wanted == TypeId::of::<Part>() { Borrow::<Part>::borrow(&self.state) } else { &self.state }
    }

    fn state_mut(&mut self, wanted: TypeId) -> &mut dyn Any {
        if wanted == TypeId::of::<Part>() { BorrowMut::<Part>::borrow_mut(&mut self.state) } else { &mut self.state }
    }

    fn start(&mut self) {
        self.shared.start(&mut self.state);
    }

    fn logic(&mut self, _: &mut LogicContext) -> bool {
        false
    }

    fn pose(&mut self, _: &mut PoseContext) {}

    fn save(&self, _: StateForm, bytes: &mut Vec<u8>) -> Result<()> {
        self.shared.save_state(&self.state, bytes)
    }

    fn load(&mut self, _: StateForm, bytes: &[u8]) -> Result<()> {
        self.shared.load_state(&mut self.state, bytes)
    }
}
