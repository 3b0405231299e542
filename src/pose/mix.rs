//! Weighted sums of poses.

use fearless_simd::{dispatch, f32x8, prelude::*};

use super::{Pose, RestPose};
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
fn add_row<S: Simd>(simd: S, sum: &mut Row, row: &Row, weight: f32x8<S>) {
    sum.store(sum.load(simd) + row.load(simd) * weight);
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

/// `sum += weight * pose`. The pose's rotations count at the length that they have, so that a sum added to a sum is
/// the one mix of all their parts.
pub(crate) fn add_pose(level: SimdLevel, sum: &mut Pose, pose: &Pose, weight: f32) {
    #[inline(always)]
    fn kernel<S: Simd>(simd: S, sum: &mut Pose, pose: &Pose, weight: f32) {
        let weight = f32x8::splat(simd, weight);
        let ((sum_blocks, sum_floats), (blocks, floats)) = (sum.parts_mut(), pose.parts());
        for (sum, block) in sum_blocks.iter_mut().zip(blocks) {
            add_rotations(simd, &mut sum.rotation, Quats::load(simd, &block.rotation).scale(weight), weight);
            for axis in 0..3 {
                add_row(simd, &mut sum.translation[axis], &block.translation[axis], weight);
                add_row(simd, &mut sum.scale[axis], &block.scale[axis], weight);
            }
        }
        for (sum, floats) in sum_floats.iter_mut().zip(floats) {
            add_row(simd, &mut sum.value, &floats.value, weight);
            add_row(simd, &mut sum.coverage, &floats.coverage, weight);
        }
    }
    dispatch!(level.0, simd => kernel(simd, sum, pose, weight));
}

/// `mixed = (1 - weight) * mixed + weight * pose`.
pub(crate) fn toward(level: SimdLevel, mixed: &mut Pose, pose: &Pose, weight: f32) {
    mixed.cells_mut().iter_mut().for_each(|cell| *cell *= 1.0 - weight);
    add_pose(level, mixed, pose, weight);
}

/// Gives every rotation unit length.
pub(crate) fn normalize(level: SimdLevel, pose: &mut Pose) {
    #[inline(always)]
    fn kernel<S: Simd>(simd: S, pose: &mut Pose) {
        for block in pose.rotations_mut() {
            Quats::load(simd, &block.rotation).normalize().store(&mut block.rotation);
        }
    }
    dispatch!(level.0, simd => kernel(simd, pose));
}
