//! The flat list of pose operations that a graph comes down to in one frame.
//!
//! The operations work on a stack of sums. Nested mixes never reach it: they arrive as clips with multiplied weights.

mod floats;
mod poser;
mod runner;

use serde::{Deserialize, Serialize};

use crate::clip::{Between, Clip};
use crate::job::JobKey;
use crate::pose::inertia::Offset;
use crate::pose::layer::Amount;
use crate::pose::model_layer::blocks_on_route;
use crate::pose::{BlockSet, Pose};
use crate::retarget::Mirror;

pub(crate) use poser::Poser;
pub(crate) use runner::Runner;

/// How a layer goes onto what lies under it. The order here is that in saved state and in bundles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Combine {
    #[default]
    Replace,
    ReplaceInModelSpace,
    Add,
}

impl Combine {
    /// Its name in a report.
    pub fn name(self) -> &'static str {
        match self {
            Self::Replace => "override",
            Self::ReplaceInModelSpace => "override in model space",
            Self::Add => "add",
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Op<'a> {
    /// Pushes an empty sum.
    Begin,
    /// Adds a clip's pose to the top sum.
    Clip { clip: &'a Clip, time: f64, between: Between, weight: f32 },
    /// Takes a clip's travel out of the top pose, which is its source's.
    HoldBack { clip: &'a Clip, time: f64 },
    /// Adds the rest pose to the top sum.
    Rest { weight: f32 },
    /// Adds a captured pose to the top sum.
    Still { pose: &'a Pose, weight: f32 },
    /// Gives the top pose's rotations unit length.
    Normalize,
    /// Pops a pose and adds it to the sum below.
    Fold { weight: f32 },
    /// Pops a pose and layers it onto the one below.
    Layer { combine: Combine, amount: Amount<'a> },
    /// Adds what is left of an inertial fade's offset to the top pose.
    Inertia { offset: Offset<&'a Pose>, progress: f32 },
    /// Moves the top pose toward its mirror image.
    Mirror { mirror: &'a Mirror, share: f32 },
    /// Notes the top pose, which has unit rotations, as the cached one with this key.
    Keep { key: u16 },
    /// Adds a cached pose to the top sum.
    Recall { key: u16, weight: f32 },
    /// Drops the cached pose that lies under the top one.
    Release,
    /// Leaves one pose in place of the top `inputs`, of which there is at least one. It `reads` those blocks of each.
    Job { key: JobKey, inputs: usize, reads: BlockSet },
}

/// Operations being written down by nodes.
pub(crate) struct Plan<'a> {
    /// Each with the blocks of its result that anything later reads.
    ops: Vec<(Op<'a>, BlockSet)>,
    /// Describe the pose of this many seconds ago, to find a velocity. It is negative to look ahead within a span.
    pub rewind: f64,
    /// Leave out inertial offsets. Logic must not see them even in its rounding, since a server may have none.
    pub is_for_logic: bool,
    has_masks: bool,
}

impl<'a> Plan<'a> {
    #[inline(always)]
    pub fn push(&mut self, op: Op<'a>) {
        if let Op::Layer { amount, .. } = op {
            self.has_masks |= amount.mask.is_some();
        }
        self.ops.push((op, BlockSet::ALL));
    }

    /// Adds a clip's pose. Its frames are found now, so that the wait for that overlaps with planning.
    #[inline(always)]
    pub fn push_clip(&mut self, clip: &'a Clip, time: f64, weight: f32) {
        if clip.is_made_of_others() {
            return self.push_others(clip, time, weight);
        }
        self.push(Op::Clip { clip, time, between: clip.locate(time), weight });
    }

    #[inline(never)]
    fn push_others(&mut self, clip: &'a Clip, time: f64, weight: f32) {
        if !clip.holds_back() {
            return self.push_parts(clip, time, weight);
        }
        self.add_apart(weight, |plan| {
            plan.push_parts(clip, time, 1.0);
            plan.push(Op::HoldBack { clip, time });
        });
    }

    fn push_parts(&mut self, clip: &'a Clip, time: f64, weight: f32) {
        clip.for_each_part(time, weight, |clip, time, weight| {
            self.push(Op::Clip { clip, time, between: clip.locate(time), weight });
        });
    }

    /// Adds an operation that has nothing to do outside these blocks.
    #[inline(always)]
    pub fn push_within(&mut self, op: Op<'a>, blocks: BlockSet) {
        self.ops.push((op, blocks));
    }

    pub fn ops(&self) -> impl Iterator<Item = Op<'a>> {
        self.ops.iter().map(|&(op, _)| op)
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

    /// Adds, by `weight`, a pose that `write` makes from an empty sum. It is made in place if it is all the top sum has.
    #[inline(always)]
    pub fn add_apart(&mut self, weight: f32, write: impl FnOnce(&mut Self)) {
        let is_in_place = weight == 1.0 && matches!(self.ops.last(), Some((Op::Begin, _)));
        if !is_in_place {
            self.push(Op::Begin);
        }
        write(self);
        if !is_in_place {
            self.push(Op::Fold { weight });
        }
    }

    /// Works out, from the last operation back, which blocks each has to compute for the result to have `wanted`.
    /// `below` is scratch memory, for the needs of the poses under the top one.
    #[inline]
    fn narrow_to(&mut self, wanted: BlockSet, below: &mut Vec<BlockSet>) {
        let mut top = wanted;
        for (op, blocks) in self.ops.iter_mut().rev() {
            *blocks = blocks.within(top);
            match *op {
                Op::Begin => top = below.pop().unwrap_or(top),
                Op::Fold { .. } => below.push(top),
                Op::Layer { combine, amount } => {
                    let (under, both) = match combine {
                        Combine::Add => (top, BlockSet::default()),
                        Combine::Replace => (top.within(amount.uncovered()), BlockSet::default()),
                        Combine::ReplaceInModelSpace => (top.within(amount.uncovered()), blocks_on_route(amount)),
                    };
                    below.push(under.with(both));
                    top = top.within(amount.touched()).with(both);
                }
                Op::Mirror { .. } => top = BlockSet::ALL,
                Op::Job { inputs, reads, .. } => {
                    top = top.with(reads);
                    below.extend(std::iter::repeat_n(top, inputs - 1));
                }
                Op::Release => below.push(BlockSet::ALL),
                Op::Keep { .. } | Op::Recall { .. } | Op::HoldBack { .. } => {}
                Op::Clip { .. } | Op::Rest { .. } | Op::Still { .. } | Op::Normalize | Op::Inertia { .. } => {}
            }
        }
    }
}

/// The memory for a plan, kept from one frame to the next.
#[derive(Default)]
pub(crate) struct PlanBuffer {
    ops: Vec<(Op<'static>, BlockSet)>,
    needs: Vec<BlockSet>,
}

impl PlanBuffer {
    /// Lends its memory to an empty plan, which describes the pose of `rewind` seconds ago.
    #[inline(always)]
    pub fn lend<'a>(&mut self, rewind: f64) -> Plan<'a> {
        if self.ops.capacity() == 0 {
            (self.ops, self.needs) = (Vec::with_capacity(64), Vec::with_capacity(16));
        }
        Plan { ops: std::mem::take(&mut self.ops), rewind, is_for_logic: false, has_masks: false }
    }

    /// Makes it the plan of the sum that `write` adds to, for a caller that reads only the `wanted` blocks of that.
    #[inline(always)]
    pub fn write<'a>(&mut self, plan: &mut Plan<'a>, wanted: BlockSet, write: impl FnOnce(&mut Plan<'a>)) {
        plan.sum(write);
        if wanted != BlockSet::ALL || plan.has_masks {
            plan.narrow_to(wanted, &mut self.needs);
        }
    }

    #[inline(always)]
    pub fn give_back(&mut self, plan: &mut Plan) {
        plan.ops.clear();
        // Collecting into a vector of the same layout keeps its allocation, and lets the borrows go.
        self.ops = std::mem::take(&mut plan.ops).into_iter().map(|(_, blocks)| (Op::Begin, blocks)).collect();
    }
}
