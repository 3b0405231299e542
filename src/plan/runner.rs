//! The stack machine that runs a plan.

use fearless_simd::{Simd, dispatch};
use glam::Quat;

use super::{Combine, Op, Plan};
use crate::base::timer::{Timer, Work};
use crate::clip::Sum;
use crate::job::JobKey;
use crate::math::SimdLevel;
use crate::math::lanes::{LANES, align_stack};
use crate::pose::layer::{self, Amount};
use crate::pose::model_layer::{ModelRotations, replace_in_model_space};
use crate::pose::{BlockSet, Pose, mix};
use crate::rig::Rig;

/// Runs plans. Its poses stay in the worker's cache from one character to the next.
#[derive(Default)]
pub(crate) struct Runner {
    stack: Vec<Pose>,
    /// How many of the stack's poses are in use.
    depth: usize,
    /// The operation to go on from.
    next: usize,
    /// For each pose in use, whether nothing has been added to it. Such a pose still holds an earlier one's numbers.
    empty: Vec<bool>,
    /// The cached poses, each with its place in the stack.
    kept: Vec<(u16, usize)>,
    model_rotations: ModelRotations,
    /// The rotations of a pose that is being mirrored.
    mirrored: Vec<[Quat; LANES]>,
}

impl Op<'_> {
    fn work(self) -> Work {
        match self {
            Self::Clip { .. } | Self::HoldBack { .. } => Work::Sampling,
            Self::Layer { .. } => Work::Layering,
            Self::Inertia { .. } => Work::Inertia,
            Self::Mirror { .. } => Work::Mirroring,
            Self::Job { .. } => Work::JobPose,
            Self::Begin | Self::Rest { .. } | Self::Still { .. } | Self::Normalize | Self::Fold { .. } => Work::Mixing,
            Self::Keep { .. } | Self::Recall { .. } | Self::Release => Work::Mixing,
        }
    }
}

impl Runner {
    /// Makes ready for a new plan.
    #[inline]
    pub fn reset(&mut self) {
        (self.depth, self.next) = (0, 0);
    }

    /// Runs to the plan's end, or to its next job, which the caller is to run on [`job_inputs`](Self::job_inputs).
    pub fn resume(&mut self, plan: &Plan, rig: &Rig, level: SimdLevel, timer: &mut Timer) -> Option<(JobKey, usize)> {
        dispatch!(level.0, simd => self.run(simd, plan, rig, level, timer))
    }

    /// Most operations are clips, so those are compiled into the loop, and the others are calls.
    #[inline(always)]
    fn run<S: Simd>(
        &mut self,
        simd: S,
        plan: &Plan,
        rig: &Rig,
        level: SimdLevel,
        timer: &mut Timer,
    ) -> Option<(JobKey, usize)> {
        align_stack();
        while let Some((op, blocks)) = plan.ops.get(self.next) {
            self.next += 1;
            timer.switch_with(|| op.work());
            match *op {
                Op::Begin => self.begin(rig),
                Op::Clip { clip, time, between, weight } => {
                    let (pose, empty) = self.sum_as_it_is();
                    clip.add_to(simd, Sum { pose, empty, blocks: *blocks }, (time, between), weight);
                }
                Op::Job { key, inputs, .. } => {
                    (1..inputs).for_each(|_| self.pop(rig, level));
                    self.finished(rig, level);
                    return Some((key, inputs));
                }
                _ => self.combine(op, *blocks, rig, level),
            }
        }
        self.finished(rig, level);
        None
    }

    #[inline(never)]
    fn combine(&mut self, op: &Op, blocks: BlockSet, rig: &Rig, level: SimdLevel) {
        match *op {
            Op::Rest { weight } => match self.sum_as_it_is() {
                (pose, true) => mix::set_rest(level, pose, rig.rest(), weight),
                (pose, false) => mix::add_rest(level, pose, rig.rest(), weight),
            },
            Op::Still { pose, weight } => mix::add_pose(level, self.sum(rig), 1.0, pose, weight),
            Op::HoldBack { clip, time } => clip.hold_back(time, self.finished(rig, level), rig.rest(), blocks),
            Op::Normalize => mix::normalize(level, self.finished(rig, level), blocks),
            Op::Fold { weight } => self.fold(rig, level, weight),
            Op::Layer { combine, amount } => self.layer(rig, level, combine, amount),
            Op::Inertia { offset, progress } => offset.apply(level, self.finished(rig, level), progress),
            Op::Mirror { mirror, share } => {
                self.finished(rig, level);
                mirror.apply(level, &mut self.stack[self.depth - 1], rig.rest(), share, &mut self.mirrored);
            }
            Op::Keep { key } => self.kept.push((key, self.depth - 1)),
            Op::Recall { key, weight } => self.recall(rig, level, key, weight),
            Op::Release => {
                self.pop(rig, level);
                self.stack.swap(self.depth - 1, self.depth);
                self.kept.pop();
            }
            Op::Begin | Op::Clip { .. } | Op::Job { .. } => unreachable!("the loop runs these itself"),
        }
    }

    /// The inputs of the job that the plan stopped at. The first becomes its result.
    pub fn job_inputs(&mut self, inputs: usize) -> &mut [Pose] {
        &mut self.stack[self.depth - 1..][..inputs]
    }

    /// Once the plan has ended, its result.
    #[inline]
    pub fn top(&mut self) -> &mut Pose {
        &mut self.stack[self.depth - 1]
    }

    #[inline(always)]
    fn begin(&mut self, rig: &Rig) {
        if self.depth == self.stack.len() {
            self.grow();
        }
        self.empty[self.depth] = true;
        let pose = &mut self.stack[self.depth];
        pose.set_layout(rig.rest().layout());
        if cfg!(debug_assertions) {
            pose.poison();
        }
        self.depth += 1;
    }

    #[cold]
    fn grow(&mut self) {
        self.stack.push(Pose::default());
        self.empty.push(true);
    }

    /// The top sum, about to be read. If nothing was added to it, as when every weight has rounded to 0, it becomes
    /// the rest pose, and never shows what this thread posed before.
    #[inline]
    fn finished(&mut self, rig: &Rig, level: SimdLevel) -> &mut Pose {
        let (pose, empty) = self.sum_as_it_is();
        if empty {
            mix::set_rest(level, pose, rig.rest(), 1.0);
        }
        pose
    }

    #[inline]
    fn pop(&mut self, rig: &Rig, level: SimdLevel) {
        self.finished(rig, level);
        self.depth -= 1;
    }

    /// The top sum, ready to be added to.
    fn sum(&mut self, rig: &Rig) -> &mut Pose {
        let (pose, empty) = self.sum_as_it_is();
        if empty {
            pose.clear(rig.rest().layout());
        }
        pose
    }

    /// The top sum, and whether it was empty, for a kernel that clears it as it goes.
    #[inline]
    fn sum_as_it_is(&mut self) -> (&mut Pose, bool) {
        (&mut self.stack[self.depth - 1], std::mem::take(&mut self.empty[self.depth - 1]))
    }

    fn fold(&mut self, rig: &Rig, level: SimdLevel, weight: f32) {
        self.pop(rig, level);
        let above = self.depth;
        if weight == 1.0 && std::mem::take(&mut self.empty[above - 1]) {
            return self.stack.swap(above - 1, above);
        }
        self.sum(rig);
        let (below, above) = self.stack.split_at_mut(above);
        mix::add_pose(level, &mut below[below.len() - 1], 1.0, &above[0], weight);
    }

    fn recall(&mut self, rig: &Rig, level: SimdLevel, key: u16, weight: f32) {
        let Some(&(_, place)) = self.kept.iter().rfind(|(own, _)| *own == key) else {
            return self.combine(&Op::Rest { weight }, BlockSet::ALL, rig, level);
        };
        self.sum(rig);
        let (below, top) = self.stack.split_at_mut(self.depth - 1);
        mix::add_pose(level, &mut top[0], 1.0, &below[place], weight);
    }

    fn layer(&mut self, rig: &Rig, level: SimdLevel, combine: Combine, amount: Amount) {
        self.pop(rig, level);
        self.finished(rig, level);
        let (below, above) = self.stack.split_at_mut(self.depth);
        let (base, over) = (&mut below[below.len() - 1], &above[0]);
        match combine {
            Combine::Replace => layer::replace(level, base, over, amount),
            Combine::Add => layer::add(level, base, over, rig.rest(), amount),
            Combine::ReplaceInModelSpace => {
                replace_in_model_space(level, base, over, rig.hierarchy(), amount, &mut self.model_rotations);
            }
        }
    }
}
