//! A character's pose in local space, for an engine that keeps a transform for each joint.

use glam::{Quat, Vec3};

use super::Character;
use crate::math::Transform;
use crate::math::lanes::LANES;
use crate::pose::Pose;
use crate::rig::Joint;

/// A pose that has just been made, with each joint relative to its parent. It is never
/// [interpolated](Character::set_interpolation).
#[derive(Clone, Copy)]
pub struct LocalPose<'a> {
    pub(crate) character: &'a Character,
    pub(crate) pose: &'a Pose,
}

impl LocalPose<'_> {
    /// One joint's transform. It may be None for a joint that the character's [`Output`](crate::Output) leaves out.
    ///
    /// # Panics
    /// If the joint belongs to another rig.
    #[track_caller]
    pub fn get(&self, joint: Joint) -> Option<Transform> {
        let rig = self.character.rig();
        let index = rig.joint_index(joint);
        self.is_sampled(index / LANES).then(|| self.pose.local(rig.rest(), index))
    }

    /// Visits the [index](Joint::index) and transform of every joint that [`get`](Self::get) gives, more quickly.
    #[inline]
    pub fn for_each(&self, mut visit: impl FnMut(usize, Transform)) {
        let rig = self.character.rig();
        let blocks = self.pose.parts().0.iter().zip(rig.rest().blocks());
        for (index, (block, rest)) in blocks.enumerate().filter(|(index, _)| self.is_sampled(*index)) {
            let [x, y, z, w] = block.rotation.map(|row| row.0);
            let length = lanes(|i| ((x[i] * x[i] + y[i] * y[i]) + (z[i] * z[i] + w[i] * w[i])).sqrt());
            let translation =
                [0, 1, 2].map(|axis| lanes(|i| rest.translation[axis].0[i] + block.translation[axis].0[i]));
            let scale = [0, 1, 2].map(|axis| lanes(|i| rest.scale[axis].0[i] + block.scale[axis].0[i]));
            for i in 0..LANES.min(rig.joint_count() - index * LANES) {
                let is_rotation = length[i] > 1e-15 && length[i].is_finite();
                let local = Transform {
                    translation: Vec3::new(translation[0][i], translation[1][i], translation[2][i]),
                    rotation: if is_rotation {
                        Quat::from_xyzw(x[i], y[i], z[i], w[i]) / length[i]
                    } else {
                        Quat::IDENTITY
                    },
                    scale: Vec3::new(scale[0][i], scale[1][i], scale[2][i]),
                };
                visit(index * LANES + i, local);
            }
        }
    }

    fn is_sampled(&self, block: usize) -> bool {
        self.character.shown.selection().is_none_or(|selection| selection.blocks()[block])
    }
}

impl std::fmt::Debug for LocalPose<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("LocalPose").field("rig", self.character.rig()).finish_non_exhaustive()
    }
}

#[inline(always)]
fn lanes(lane: impl FnMut(usize) -> f32) -> [f32; LANES] {
    std::array::from_fn(lane)
}
