//! The flat list of pose operations that a graph comes down to in one frame, and the machine that runs it.
//!
//! The machine keeps a stack of sums. Nested mixes never reach it: they arrive as clips with multiplied weights.

pub(crate) mod workspace;

use crate::base::timer::{Timer, Work};
use crate::clip::{Clip, Sum};
use crate::job::JobKey;
use crate::math::SimdLevel;
use crate::pose::inertia::Offset;
use crate::pose::layer::{self, Amount};
use crate::pose::model_layer::{InModelSpace, replace_in_model_space};
use crate::pose::{Pose, mix};
use crate::retarget::Mirror;
use crate::rig::Rig;

/// How a layer goes onto what lies under it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Combine {
    #[default]
    Replace,
    ReplaceInModelSpace,
    Add,
}

#[derive(Clone, Copy)]
pub(crate) enum Op<'a> {
    /// Pushes an empty sum.
    Begin,
    Clip {
        clip: &'a Clip,
        time: f64,
        /// Clip seconds in a second.
        velocity: f64,
        weight: f32,
    },
    Rest {
        weight: f32,
    },
    Still {
        pose: &'a Pose,
        weight: f32,
    },
    Normalize,
    /// Pops a pose and adds it to the sum below.
    Fold {
        weight: f32,
    },
    /// Pops a pose and layers it onto the one below.
    Layer {
        combine: Combine,
        amount: Amount<'a>,
    },
    Inertia {
        offset: &'a Offset,
        progress: f32,
    },
    Mirror {
        mirror: &'a Mirror,
        share: f32,
    },
    /// Leaves one pose in place of the top `inputs`, of which there is at least one.
    Job {
        key: JobKey,
        inputs: usize,
    },
}

impl Op<'_> {
    fn work(self) -> Work {
        match self {
            Self::Clip { .. } => Work::Sampling,
            Self::Layer { .. } => Work::Layering,
            Self::Inertia { .. } => Work::Inertia,
            Self::Job { .. } => Work::JobPose,
            _ => Work::Mixing,
        }
    }
}

/// Operations being written down by nodes.
pub(crate) struct Plan<'a> {
    ops: Vec<Op<'a>>,
    /// Describe the pose of this many seconds ago, to find a velocity.
    pub rewind: f64,
    /// Or that of this many calm seconds later than the clocks say.
    pub lag: f64,
}

impl<'a> Plan<'a> {
    #[inline]
    pub fn push(&mut self, op: Op<'a>) {
        self.ops.push(op);
    }

    pub fn ops(&self) -> &[Op<'a>] {
        &self.ops
    }

    /// Pushes the sum of what `write` adds.
    #[inline]
    pub fn sum(&mut self, write: impl FnOnce(&mut Self)) {
        self.push(Op::Begin);
        write(self);
    }

    /// Pushes the sum of what `write` adds, with unit rotations.
    #[inline]
    pub fn pose(&mut self, write: impl FnOnce(&mut Self)) {
        self.sum(write);
        self.push(Op::Normalize);
    }
}

/// The room for a plan, kept from one frame to the next.
#[derive(Default)]
pub(crate) struct PlanBuffer(Vec<Op<'static>>);

impl PlanBuffer {
    /// A plan that has begun its first sum.
    #[inline]
    pub fn take<'a>(&mut self, rewind: f64) -> Plan<'a> {
        let mut ops = std::mem::take(&mut self.0);
        ops.reserve(64);
        ops.push(Op::Begin);
        Plan { ops, rewind, lag: 0.0 }
    }

    #[inline]
    pub fn give_back(&mut self, mut plan: Plan) {
        plan.ops.clear();
        // Collecting into a vector of the same layout keeps its allocation, and lets the borrows go.
        self.0 = plan.ops.into_iter().map(|_| Op::Begin).collect();
    }
}

/// Runs plans. Its poses stay in the worker's cache from one character to the next.
#[derive(Default)]
pub(crate) struct Runner {
    stack: Vec<Pose>,
    /// For each pose in use, whether nothing has been added to it. Such a pose still holds an earlier one's numbers.
    empty: Vec<bool>,
    next: usize,
    model_rotations: Vec<InModelSpace>,
}

impl Runner {
    pub fn reset(&mut self) {
        self.empty.clear();
        self.next = 0;
    }

    #[inline]
    fn begin(&mut self) {
        self.empty.push(true);
        if self.stack.len() < self.empty.len() {
            self.stack.push(Pose::default());
        }
    }

    /// An empty sum, for a caller that has no plan. It becomes the [`top`](Self::top).
    #[inline]
    pub fn begin_alone(&mut self, rig: &Rig) -> &mut Pose {
        self.reset();
        self.begin();
        self.sum_as_it_is(rig).0
    }

    /// Runs to the plan's end, or to its next job, which the caller is to run on [`job_inputs`](Self::job_inputs).
    pub fn resume(
        &mut self,
        plan: &Plan,
        rig: &Rig,
        blocks: Option<&[bool]>,
        level: SimdLevel,
        timer: &mut Timer,
    ) -> Option<(JobKey, usize)> {
        while let Some(&op) = plan.ops.get(self.next) {
            self.next += 1;
            if timer.is_on() {
                timer.switch(op.work());
            }

            match op {
                Op::Begin => self.begin(),
                Op::Clip { clip, time, weight, .. } => {
                    let (pose, empty) = self.sum_as_it_is(rig);
                    clip.add_to(level, Sum { pose, empty, blocks }, time, weight);
                }
                Op::Rest { weight } => match self.sum_as_it_is(rig) {
                    (pose, true) => mix::set_rest(level, pose, rig.rest(), weight),
                    (pose, false) => mix::add_rest(level, pose, rig.rest(), weight),
                },
                Op::Still { pose, weight } => mix::add_pose(level, self.sum(rig), 1.0, pose, weight),
                Op::Normalize => mix::normalize(level, self.top()),
                Op::Fold { weight } => self.fold(rig, level, weight),
                Op::Layer { combine, amount } => self.layer(rig, level, combine, amount),
                Op::Inertia { offset, progress } => offset.apply(level, self.top(), progress),
                Op::Mirror { mirror, share } => mirror.apply(self.top(), rig.rest(), share),
                Op::Job { key, inputs } => {
                    self.empty.truncate(self.empty.len() + 1 - inputs);
                    return Some((key, inputs));
                }
            }
        }
        None
    }

    /// The inputs of the job that the plan stopped at. The first becomes its result.
    pub fn job_inputs(&mut self, inputs: usize) -> &mut [Pose] {
        &mut self.stack[self.empty.len() - 1..][..inputs]
    }

    /// Once the plan has ended, its result.
    #[inline]
    pub fn top(&mut self) -> &mut Pose {
        &mut self.stack[self.empty.len() - 1]
    }

    /// The top sum, ready to be added to.
    fn sum(&mut self, rig: &Rig) -> &mut Pose {
        let (pose, empty) = self.sum_as_it_is(rig);
        if empty {
            pose.clear(rig.rest().layout());
        }
        pose
    }

    /// The top sum, and whether it was empty, for a kernel that clears it as it goes.
    #[inline]
    fn sum_as_it_is(&mut self, rig: &Rig) -> (&mut Pose, bool) {
        let index = self.empty.len() - 1;
        let empty = std::mem::take(&mut self.empty[index]);
        if empty {
            self.stack[index].set_layout(rig.rest().layout());
        }
        (&mut self.stack[index], empty)
    }

    fn fold(&mut self, rig: &Rig, level: SimdLevel, weight: f32) {
        self.empty.pop();
        let above = self.empty.len();
        if weight == 1.0 && std::mem::take(&mut self.empty[above - 1]) {
            return self.stack.swap(above - 1, above);
        }
        self.sum(rig);
        let (below, above) = self.stack.split_at_mut(above);
        mix::add_pose(level, &mut below[below.len() - 1], 1.0, &above[0], weight);
    }

    fn layer(&mut self, rig: &Rig, level: SimdLevel, combine: Combine, amount: Amount) {
        self.empty.pop();
        let (below, above) = self.stack.split_at_mut(self.empty.len());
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
