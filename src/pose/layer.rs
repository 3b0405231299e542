//! Putting one pose over another, through a mask.

use fearless_simd::{dispatch, f32x8, prelude::*};
use glam::Quat;

use super::mix::{mix_linear, normalize};
use super::{Hierarchy, MaskRows, Pose, RestPose};
use crate::math::lanes::{Quats, Row};
use crate::math::{SimdLevel, quat};

/// How much of a layer each joint and channel takes.
#[derive(Clone, Copy)]
pub(crate) struct Amount<'a> {
    pub weight: f32,
    pub mask: Option<&'a MaskRows>,
}

impl Amount<'_> {
    /// None where the mask leaves out the whole block.
    #[inline(always)]
    fn joints<S: Simd>(self, simd: S, block: usize) -> Option<f32x8<S>> {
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

    pub fn joint(self, joint: usize) -> f32 {
        self.mask.map_or(self.weight, |mask| mask.joint(joint) * self.weight)
    }
}

/// Mixes `layer` into `base`. Rotations count at the length that they have.
pub(crate) fn replace(level: SimdLevel, base: &mut Pose, layer: &Pose, amount: Amount) {
    #[inline(always)]
    fn kernel<S: Simd>(simd: S, base: &mut Pose, layer: &Pose, amount: Amount) {
        let (one, moved) = (f32x8::splat(simd, 1.0), base.moved.with(layer.moved));
        let ((base_blocks, base_floats), (blocks, floats)) = (base.parts_within(moved), layer.parts());
        for (index, (base, layer)) in base_blocks.iter_mut().zip(blocks).enumerate() {
            let Some(take) = amount.joints(simd, index) else { continue };
            let keep = one - take;
            let under = Quats::load(simd, &base.rotation);
            let over = Quats::load(simd, &layer.rotation).toward(under);
            under.scale(keep).plus(over.scale(take)).store(&mut base.rotation);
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

/// One joint's model-space rotations: under a layer, in it, and mixed.
#[derive(Clone, Copy, Default)]
pub(crate) struct InModelSpace {
    rotations: [Quat; 3],
    /// Mixing in local space would give it another rotation.
    differs: bool,
    /// It, or a joint below it, differs.
    is_needed: bool,
}

/// As [`replace`], with the rotations mixed in model space. Both poses have unit rotations.
pub(crate) fn replace_in_model_space(
    level: SimdLevel,
    base: &mut Pose,
    layer: &Pose,
    hierarchy: &Hierarchy,
    amount: Amount,
    scratch: &mut Vec<InModelSpace>,
) {
    scratch.clear();
    scratch.resize(hierarchy.len(), InModelSpace::default());
    for (joint, parent) in hierarchy.parents_first().rev() {
        let (take, Some(parent)) = (amount.joint(joint), parent) else { continue };
        // The two spaces agree where a joint and its parent both take all of the layer, or both none.
        scratch[joint].differs = take != amount.joint(parent) || (take != 0.0 && take != 1.0);
        scratch[joint].is_needed |= scratch[joint].differs;
        scratch[parent].is_needed |= scratch[joint].is_needed;
    }
    for (joint, parent) in hierarchy.parents_first() {
        if scratch[joint].is_needed {
            let [under, over, _] = parent.map_or([Quat::IDENTITY; 3], |parent| scratch[parent].rotations);
            let (under, over) = (quat::mul(under, base.rotation(joint)), quat::mul(over, layer.rotation(joint)));
            scratch[joint].rotations = [under, over, quat::nlerp(under, over, amount.joint(joint))];
        }
    }
    replace(level, base, layer, amount);
    for (joint, own) in scratch.iter().enumerate() {
        if let Some(parent) = hierarchy.parent(joint).filter(|_| own.differs) {
            base.set_rotation(joint, quat::mul(scratch[parent].rotations[2].conjugate(), own.rotations[2]));
        }
    }
    normalize(level, base);
}
