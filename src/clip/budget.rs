//! Shares a model-space tolerance out among a clip's curves.
//!
//! An error in a joint moves a point by at most that error times the joint's reach, and errors add along a chain. So
//! bounding each chain's sum bounds the pose. At most four tenths of the tolerance go to interpolation, and two to values
//! that are taken to be at rest. Rounding gets all that those leave.

use std::collections::BTreeMap;

use glam::Vec4;

use super::Storage;
use super::raw::{Curve, Curves, Target};
use super::rounding::Turns;
use crate::math::ratio_or;
use crate::rig::Rig;

/// The size of rig, in metres, for which a tolerance and [`SHELL`] are taken at face value.
const PERSON: f32 = 1.8;
/// Errors are measured this far from each joint.
const SHELL: f32 = 0.03;
/// However short its bone is, neither interpolation nor rounding turns a joint by more than so many radians for each metre
/// of tolerance. The compact storage may round by twice that.
const RADIANS_A_METRE: f32 = 5.0;
/// Below this, a relative error is `f32` rounding, which no number of frames removes.
const NOISE: f32 = 1e-6;

pub(super) struct Budget {
    /// For a person; also the bound on angles, scales and floats, which may move a mesh far larger than the rig.
    relative: f32,
    /// The tolerance, and how far from a joint it is measured, in the rig's units.
    pub model: f32,
    pub shell: f32,
    joints: Vec<JointBudget>,
    depth: usize,
}

#[derive(Clone, Copy, Default)]
struct JointBudget {
    /// The largest model-space scale of the parent, and the largest local scale of the joint.
    parent_scale: f32,
    scale: f32,
    /// The farthest that a measured point at or below the joint can be from it.
    reach: f32,
    /// The farthest that it gets from its parent.
    length: f32,
    /// The most changing curves on a chain, down to and including the joint, and below it.
    changing_above: u32,
    changing_below: u32,
}

impl Budget {
    pub fn new(rig: &Rig, curves: &Curves, tolerance: f32) -> Self {
        let size = if rig.size() > 1e-4 { rig.size() / PERSON } else { 1.0 };
        let largest = |target: Target, measure: fn(Vec4) -> f32| match curves.get(&target) {
            Some(curve) => curve.values.iter().map(|&value| measure(value)).fold(0.0, f32::max),
            None => measure(target.rest(rig)),
        };
        let changing = |joint| {
            let own = Target::all_of(joint).into_iter().filter_map(|target| curves.get(&target));
            own.filter(|curve| curve.spread(curve.values[0]) > 0.0).count() as u32
        };
        let leaf = JointBudget { reach: SHELL * size, ..JointBudget::default() };
        let mut joints = vec![leaf; rig.joint_count()];
        let mut depths = vec![1; rig.joint_count()];
        for (joint, parent) in rig.hierarchy().parents_first() {
            let above = parent.map(|parent| joints[parent]);
            joints[joint].parent_scale = above.map_or(1.0, |above| above.parent_scale * above.scale);
            joints[joint].scale = largest(Target::Scale(joint), |scale| scale.abs().max_element());
            joints[joint].changing_above = above.map_or(0, |above| above.changing_above) + changing(joint);
            depths[joint] += parent.map_or(0, |parent| depths[parent]);
        }
        for (joint, parent) in rig.hierarchy().parents_first().rev() {
            let (own, Some(parent)) = (joints[joint], parent) else { continue };
            let length = largest(Target::Translation(joint), |at| at.truncate().length()) * own.parent_scale;
            joints[joint].length = length;
            let parent = &mut joints[parent];
            parent.reach = parent.reach.max(own.reach + length);

            let chain = own.changing_above + own.changing_below;
            parent.changing_below = parent.changing_below.max(chain - parent.changing_above);
        }
        let depth = depths.into_iter().max().unwrap_or(1);
        Self { relative: tolerance, model: tolerance * size, shell: SHELL * size, joints, depth }
    }

    /// The error in the curve's own units that moves a point by `share` of the tolerance.
    fn in_own_units(&self, target: Target, curve: &Curve, share: f32) -> f32 {
        let magnitude = curve.values.iter().map(|value| value.abs().max_element()).fold(0.0, f32::max);
        let model = self.model * share;
        let angle = |joint: usize| (model / self.joints[joint].reach).min(RADIANS_A_METRE * self.relative);
        let error = match target {
            Target::Translation(joint) => model / self.joints[joint].parent_scale.max(1e-12),
            Target::Rotation(joint) => angle(joint),
            Target::Scale(joint) => angle(joint) * self.joints[joint].scale,
            Target::Float(_) => self.relative * share * magnitude.max(1.0),
        };
        error.max(NOISE * magnitude)
    }

    /// How far the curve may be from its frames.
    pub fn interpolation(&self, target: Target, curve: &Curve) -> f32 {
        let joint = target.joint().map(|joint| self.joints[joint]);
        let sharers = joint.map_or(1, |joint| joint.changing_above + joint.changing_below);
        self.in_own_units(target, curve, 0.4 / sharers.max(1) as f32)
    }

    /// How far the curve may be from rest, and still be left out.
    pub fn negligible(&self, target: Target, curve: &Curve) -> f32 {
        let share = 0.1 / self.depth as f32;
        match target {
            // Exporters bake translations that stray from rest by half a micrometre, which is worth being rid of.
            Target::Translation(_) => self.in_own_units(target, curve, 1.5 * share),
            _ => self.in_own_units(target, curve, 0.25 * share),
        }
    }

    /// How far rounding may take a translation, a scale or a float from its frames, if a joint has this share.
    pub fn rounding(&self, target: Target, curve: &Curve, share: f32) -> f32 {
        // No pose shows a float's error, so it keeps to what interpolation leaves. The others have three numbers.
        self.in_own_units(target, curve, if target.joint().is_some() { 0.5 * share } else { 0.5 })
    }

    /// Gives the radians that rounding may turn each joint by, if each has some share of the tolerance. A joint's error is
    /// felt as far as the next ones that move, since those make up for it.
    pub fn rounding_of_joints(&self, turns: &Turns, storage: Storage) -> impl Fn(f32) -> Vec<f32> + use<> {
        let most = RADIANS_A_METRE * self.relative * if storage == Storage::Compact { 2.0 } else { 1.0 };
        let (mut reaches, model) = (vec![self.shell; self.joints.len()], self.model);
        for (joint, parent) in turns.rig.hierarchy().parents_first().rev() {
            let Some(parent) = parent else { continue };
            let beyond = if turns.moves(joint) { 0.0 } else { reaches[joint] };
            // Between frames, and under a mask, an error is not quite made up for.
            let felt = (self.joints[joint].length + beyond).max(0.25 * self.joints[parent].reach);
            reaches[parent] = reaches[parent].max(felt);
        }
        move |share| reaches.iter().map(|reach| (model * share / reach).min(most)).collect()
    }

    /// How far each joint can be off, given how far curves are from their frames in their own units.
    pub fn spent(&self, rig: &Rig, errors: &BTreeMap<Target, f32>) -> Vec<f32> {
        let mut spent = vec![0.0; self.joints.len()];
        for (joint, parent) in rig.hierarchy().parents_first() {
            let [moved, turned, scaled] =
                Target::all_of(joint).map(|target| errors.get(&target).copied().unwrap_or(0.0));
            let JointBudget { parent_scale, scale, reach, .. } = self.joints[joint];
            let own = moved * parent_scale + (turned + ratio_or(scaled, scale, 0.0)) * reach;
            spent[joint] = parent.map_or(0.0, |parent| spent[parent]) + own;
        }
        spent
    }
}
