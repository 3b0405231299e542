//! Putting one pose over another, through a mask.

use fearless_simd::{dispatch, f32x8, prelude::*};

use super::mix::mix_linear;
use super::{BlockSet, MaskRows, Pose, RestPose};
use crate::math::SimdLevel;
use crate::math::lanes::{Quats, Row};

/// How much of a layer each joint and channel takes.
#[derive(Clone, Copy)]
pub(crate) struct Amount<'a> {
    pub weight: f32,
    pub mask: Option<&'a MaskRows>,
}

impl Amount<'_> {
    /// None where the mask leaves out the whole block.
    #[inline(always)]
    pub(super) fn joints<S: Simd>(self, simd: S, block: usize) -> Option<f32x8<S>> {
        let Some(mask) = self.mask else { return Some(f32x8::splat(simd, self.weight)) };
        let row = mask.joints[block].load(simd);
        if row.simd_gt(0.0).any_true() { Some(row * self.weight) } else { None }
    }

    #[inline(always)]
    fn floats<S: Simd>(self, simd: S, block: usize) -> f32x8<S> {
        match self.mask {
            Some(mask) => mask.floats.get(block).unwrap_or(&Row::ZERO).load(simd) * self.weight,
            None => f32x8::splat(simd, self.weight),
        }
    }

    /// The blocks that it takes anything of.
    pub fn touched(self) -> BlockSet {
        self.mask.map_or(BlockSet::ALL, |mask| mask.touched)
    }

    /// The blocks in which [`replace`] reads the rotations that lie under the layer.
    pub fn uncovered(self) -> BlockSet {
        self.mask.filter(|_| self.weight == 1.0).map_or(BlockSet::ALL, |mask| mask.uncovered)
    }

    /// The blocks in which [`replace`] mixes rotations, and so changes their lengths.
    pub fn mixed(self) -> BlockSet {
        self.touched().within(self.uncovered())
    }

    pub fn float(self, channel: usize) -> f32 {
        self.mask.map_or(1.0, |mask| mask.floats().get(channel).copied().unwrap_or(0.0)) * self.weight
    }

    #[inline]
    pub fn joint(self, joint: usize) -> f32 {
        self.mask.map_or(self.weight, |mask| mask.joint(joint) * self.weight)
    }
}

/// Mixes `layer` into `base`. Rotations count at the length that they have.
pub(crate) fn replace(level: SimdLevel, base: &mut Pose, layer: &Pose, amount: Amount) {
    #[inline(always)]
    fn kernel<S: Simd>(simd: S, base: &mut Pose, layer: &Pose, amount: Amount) {
        let (one, moved) = (f32x8::splat(simd, 1.0), base.moved.with(layer.moved));
        let uncovered = amount.uncovered();
        let ((base_blocks, base_floats), (blocks, floats)) = (base.parts_within(moved), layer.parts());
        for (index, (base, layer)) in base_blocks.iter_mut().zip(blocks).enumerate() {
            let Some(take) = amount.joints(simd, index) else { continue };
            let keep = one - take;
            if uncovered.has(index) {
                let under = Quats::load(simd, &base.rotation);
                let over = Quats::load(simd, &layer.rotation).toward(under);
                under.scale(keep).plus(over.scale(take)).store(&mut base.rotation);
            } else {
                base.rotation = layer.rotation;
            }
            if moved.has(index) {
                mix_linear(base, keep, layer, take);
            }
        }
        for (index, (base, layer)) in base_floats.iter_mut().zip(floats).enumerate() {
            let take = amount.floats(simd, index);
            let covered = layer.coverage.load(simd) * take;
            base.value.store(base.value.load(simd) * (one - covered) + layer.value.load(simd) * take);
            base.coverage.store(base.coverage.load(simd) * (one - covered) + covered);
        }
    }
    dispatch!(level.0, simd => kernel(simd, base, layer, amount));
}

/// Adds `layer`'s difference from the rest pose to `base`. Both have unit rotations, and so has the result.
pub(crate) fn add(level: SimdLevel, base: &mut Pose, layer: &Pose, rest: &RestPose, amount: Amount) {
    #[inline(always)]
    fn kernel<S: Simd>(simd: S, base: &mut Pose, layer: &Pose, rest: &RestPose, amount: Amount) {
        let (zero, one) = (f32x8::splat(simd, 0.0), f32x8::splat(simd, 1.0));
        let (moved, (blocks, floats)) = (layer.moved, layer.parts());
        let (base_blocks, base_floats) = base.parts_within(moved);
        for (index, ((base, layer), rest)) in base_blocks.iter_mut().zip(blocks).zip(rest.blocks()).enumerate() {
            let Some(take) = amount.joints(simd, index) else { continue };
            let turn = Quats::load(simd, &rest.rotation).conjugate().times(Quats::load(simd, &layer.rotation));
            let mut part = turn.flip_by(turn.w).scale(take);
            part.w += one - take;
            Quats::load(simd, &base.rotation).times(part.normalize()).store(&mut base.rotation);
            if !moved.has(index) {
                continue;
            }
            for axis in 0..3 {
                let (translation, scale) = (&mut base.translation[axis], &mut base.scale[axis]);
                translation.store(translation.load(simd) + layer.translation[axis].load(simd) * take);
                let resting = rest.scale[axis].load(simd);
                let growth = resting.simd_eq(zero).select(zero, layer.scale[axis].load(simd) / resting);
                scale.store(scale.load(simd) + (resting + scale.load(simd)) * growth * take);
            }
        }
        for (index, (base, layer)) in base_floats.iter_mut().zip(floats).enumerate() {
            let take = amount.floats(simd, index);
            base.value.store(base.value.load(simd) + layer.value.load(simd) * take);
            let covered = base.coverage.load(simd) + layer.coverage.load(simd) * take;
            base.coverage.store(covered.simd_gt(one).select(one, covered));
        }
    }
    dispatch!(level.0, simd => kernel(simd, base, layer, rest, amount));
}
