//! Weighted sums of poses.

use fearless_simd::{dispatch, f32x8, prelude::*};

use super::{Block, BlockSet, Pose, RestPose};
use crate::math::SimdLevel;
use crate::math::lanes::{Quats, Row};

/// Adds rotations that have been multiplied by `weight` to `sum`, each turned to its side before that.
#[inline(always)]
pub(crate) fn add_rotations<S: Simd>(simd: S, sum: &mut [Row; 4], weighted: Quats<S>, weight: f32x8<S>) {
    let so_far = Quats::load(simd, sum);
    let side = f32x8::from_bits(weighted.dot(so_far).to_bits() ^ weight.to_bits());
    so_far.plus(weighted.flip_by(side)).store(sum);
}

#[inline(always)]
fn mix_row<S: Simd>(sum: &mut Row, keep: f32x8<S>, row: &Row, take: f32x8<S>) {
    sum.store(sum.load(keep.token()) * keep + row.load(keep.token()) * take);
}

/// Mixes translations and scales.
#[inline(always)]
pub(super) fn mix_linear<S: Simd>(sum: &mut Block, keep: f32x8<S>, block: &Block, take: f32x8<S>) {
    for axis in 0..3 {
        mix_row(&mut sum.translation[axis], keep, &block.translation[axis], take);
        mix_row(&mut sum.scale[axis], keep, &block.scale[axis], take);
    }
}

/// `sum += weight * rest`.
pub(crate) fn add_rest(level: SimdLevel, sum: &mut Pose, rest: &RestPose, weight: f32) {
    #[inline(always)]
    fn kernel<S: Simd>(simd: S, sum: &mut Pose, rest: &RestPose, weight: f32) {
        let weight = f32x8::splat(simd, weight);
        for (sum, rest) in sum.rotations_mut().iter_mut().zip(rest.blocks()) {
            add_rotations(simd, &mut sum.rotation, Quats::load(simd, &rest.rotation).scale(weight), weight);
        }
    }
    dispatch!(level.0, simd => kernel(simd, sum, rest, weight));
}

/// `sum = weight * rest`.
pub(crate) fn set_rest(level: SimdLevel, sum: &mut Pose, rest: &RestPose, weight: f32) {
    #[inline(always)]
    fn kernel<S: Simd>(simd: S, sum: &mut Pose, rest: &RestPose, weight: f32) {
        sum.clear_linear();
        for (sum, rest) in sum.rotations_mut().iter_mut().zip(rest.blocks()) {
            Quats::load(simd, &rest.rotation).scale(f32x8::splat(simd, weight)).store(&mut sum.rotation);
        }
    }
    dispatch!(level.0, simd => kernel(simd, sum, rest, weight));
}

/// `sum = keep * sum + weight * pose`. The pose's rotations count at the length that they have, so that a sum added to
/// a sum is the one mix of all their parts.
pub(crate) fn add_pose(level: SimdLevel, sum: &mut Pose, keep: f32, pose: &Pose, weight: f32) {
    #[inline(always)]
    fn kernel<S: Simd>(simd: S, sum: &mut Pose, keep: f32, pose: &Pose, weight: f32) {
        let (keep, weight, moved) = (f32x8::splat(simd, keep), f32x8::splat(simd, weight), sum.moved.with(pose.moved));
        let ((sum_blocks, sum_floats), (blocks, floats)) = (sum.parts_within(moved), pose.parts());
        for (index, (sum, block)) in sum_blocks.iter_mut().zip(blocks).enumerate() {
            Quats::load(simd, &sum.rotation).scale(keep).store(&mut sum.rotation);
            add_rotations(simd, &mut sum.rotation, Quats::load(simd, &block.rotation).scale(weight), weight);
            if moved.has(index) {
                mix_linear(sum, keep, block, weight);
            }
        }
        for (sum, floats) in sum_floats.iter_mut().zip(floats) {
            mix_row(&mut sum.value, keep, &floats.value, weight);
            mix_row(&mut sum.coverage, keep, &floats.coverage, weight);
        }
    }
    dispatch!(level.0, simd => kernel(simd, sum, keep, pose, weight));
}

/// Gives the rotations of these blocks unit length.
pub(crate) fn normalize(level: SimdLevel, pose: &mut Pose, blocks: BlockSet) {
    #[inline(always)]
    fn kernel<S: Simd>(simd: S, pose: &mut Pose, blocks: BlockSet) {
        for (_, block) in pose.rotations_mut().iter_mut().enumerate().filter(|(index, _)| blocks.has(*index)) {
            Quats::load(simd, &block.rotation).normalize().store(&mut block.rotation);
        }
    }
    dispatch!(level.0, simd => kernel(simd, pose, blocks));
}
