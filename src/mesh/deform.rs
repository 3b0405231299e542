//! Morphing and skinning a mesh's positions.

use glam::Vec3;

use super::{Binding, Mesh};
use crate::error::{Error, Result};
use crate::math::JointMatrix;

impl Mesh {
    /// The vertices in model space, morphed and skinned, given a character's
    /// [`joint_matrices`](crate::Character::joint_matrices) and [`floats`](crate::Character::floats).
    ///
    /// # Errors
    /// If either slice is too short to be from this mesh's rig.
    pub fn posed_positions(&self, joints: &[JointMatrix], floats: &[f32]) -> Result<Vec<Vec3>> {
        let other_rig = || Error::handle(format!("mesh `{}` is for another rig than this pose", self.name));
        let mut positions = self.geometry.positions.clone();
        let weights = floats.get(self.channels.clone()).ok_or_else(other_rig)?;
        for (displacements, &weight) in self.geometry.morphs.iter().zip(weights) {
            positions.iter_mut().zip(displacements).for_each(|(position, by)| *position += *by * weight);
        }
        match &self.binding {
            Binding::Rigid(joint) => {
                let matrix = joints.get(*joint).ok_or_else(other_rig)?;
                positions.iter_mut().for_each(|position| *position = matrix.transform_point(*position));
            }
            Binding::Skin(skin) => {
                let bound = skin.joints.iter().zip(&skin.inverse_binds);
                let palette = bound.map(|(&joint, &inverse_bind)| Some(*joints.get(joint)? * inverse_bind));
                let palette = palette.collect::<Option<Vec<_>>>().ok_or_else(other_rig)?;
                let count = (self.geometry.influences.len() / positions.len().max(1)).max(1);
                for (position, influences) in positions.iter_mut().zip(self.geometry.influences.chunks(count)) {
                    let pulls =
                        influences.iter().map(|i| palette[usize::from(i.joint)].transform_point(*position) * i.weight);
                    *position = pulls.sum();
                }
            }
        }
        Ok(positions)
    }
}
