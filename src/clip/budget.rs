//! Shares a model-space tolerance out among a clip's curves.
//!
//! An error in a joint moves a point by at most that error times the joint's reach, and errors add along a chain. So
//! bounding each chain's sum bounds the pose, and no pose has to be computed. Four tenths of the tolerance go to
//! interpolation, as much to rounding rotations, and the rest to values that are taken to be at rest.

use glam::Vec4;

use super::raw::{Curve, Curves, Target};
use crate::rig::Rig;

/// The size of rig, in metres, for which a tolerance and [`SHELL`] are taken at face value.
const PERSON: f32 = 1.8;
/// Errors are measured this far from each joint.
const SHELL: f32 = 0.03;
/// Below this, a relative error is `f32` rounding, which no number of frames removes.
const NOISE: f32 = 1e-6;

pub(super) struct Budget {
    /// For a person; also the bound on angles, scales and floats, which may move a mesh far larger than the rig.
    relative: f32,
    model: f32,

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
            let parent = &mut joints[parent];
            parent.reach = parent.reach.max(own.reach + length);

            let chain = own.changing_above + own.changing_below;
            parent.changing_below = parent.changing_below.max(chain - parent.changing_above);
        }
        Self { relative: tolerance, model: tolerance * size, joints, depth: depths.into_iter().max().unwrap_or(1) }
    }

    /// The error in the curve's own units that moves a point by `share` of the tolerance.
    fn in_own_units(&self, target: Target, curve: &Curve, share: f32) -> f32 {
        let magnitude = curve.values.iter().map(|value| value.abs().max_element()).fold(0.0, f32::max);
        let model = self.model * share;
        let angle = |joint: usize| (model / self.joints[joint].reach).min(5.0 * self.relative);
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

    /// The metres that a chain may lose to rounded rotations.
    fn rounding(&self) -> f32 {
        0.4 * self.model
    }

    /// How much of what its chain may lose to rounding a joint takes with this error.
    pub fn share_of_rounding(&self, joint: usize, error: f32) -> f32 {
        if error > self.relative { f32::INFINITY } else { error * self.joints[joint].reach / self.rounding() }
    }

    /// Whether every chain can afford its joints' rounding: each one's error, less what its interpolation had to spare.
    pub fn holds(&self, rig: &Rig, excess: impl Fn(usize) -> f32) -> bool {
        let mut chains = vec![0.0f32; self.joints.len()];
        rig.hierarchy().parents_first().all(|(joint, parent)| {
            chains[joint] = parent.map_or(0.0, |parent| chains[parent]) + excess(joint) * self.joints[joint].reach;
            chains[joint] <= self.rounding()
        })
    }

    /// For each joint, whether its rotation and those of all below it may be rounded, which turns each by this `error`.
    pub fn may_round(&self, rig: &Rig, error: impl Fn(usize) -> f32) -> Vec<bool> {
        let (mut chains, mut allowed) = (vec![0.0f32; self.joints.len()], vec![false; self.joints.len()]);
        for (joint, parent) in rig.hierarchy().parents_first().rev() {
            let own = error(joint);
            let chain = chains[joint] + own * self.joints[joint].reach;
            allowed[joint] = own <= self.relative && chain <= self.rounding();
            parent.inspect(|&parent| chains[parent] = chains[parent].max(chain));
        }
        allowed
    }
}
