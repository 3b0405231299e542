//! Palettes: for each joint of a skin, the move from the bind pose to this one.

use bytemuck::{Pod, Zeroable};
use glam::{Quat, Vec3};

use crate::base::error::{Error, Result};
use crate::math::{JointMatrix, Transform, quat, ratio_or};
use crate::mesh::Skin;

/// A palette entry for dual quaternion skinning: a stretch, then a rigid move. It uploads as five `vec4`,
/// and that layout will not change.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct DualQuaternion {
    /// The rotation, as `x, y, z, w`.
    pub real: [f32; 4],
    /// Half the translation, times the rotation.
    pub dual: [f32; 4],
    /// The scale, shear and reflection that no dual quaternion can hold. Its translation is 0.
    pub stretch: JointMatrix,
}

impl DualQuaternion {
    /// The rotation and the translation.
    pub(super) fn rigid(&self) -> JointMatrix {
        let rotation = Quat::from_array(self.real);
        let translation = quat::mul(Quat::from_array(self.dual), rotation.conjugate()).xyz() * 2.0;
        Transform { translation, rotation, scale: Vec3::ONE }.into()
    }
}

impl From<JointMatrix> for DualQuaternion {
    fn from(matrix: JointMatrix) -> Self {
        let Transform { translation, rotation, .. } = matrix.to_transform();
        let undo = JointMatrix::from(Transform { rotation: rotation.conjugate(), ..Transform::IDENTITY });
        let mut stretch = undo * matrix;
        stretch.rows.iter_mut().for_each(|row| row[3] = 0.0);
        let half = translation * 0.5;
        let dual = quat::mul(Quat::from_xyzw(half.x, half.y, half.z, 0.0), rotation);
        Self { real: rotation.to_array(), dual: dual.to_array(), stretch }
    }
}

fn rows(matrix: &JointMatrix) -> [Vec3; 3] {
    let [a, b, c] = &matrix.rows;
    [Vec3::from_slice(a), Vec3::from_slice(b), Vec3::from_slice(c)]
}

/// Whether it scales alike in all directions, so that it turns normals to within 0.05°.
pub(super) fn keeps_angles(matrix: &JointMatrix) -> bool {
    let [a, b, c] = rows(matrix);
    let (square, skew) = (a.dot(a), a.dot(b).abs() + a.dot(c).abs() + b.dot(c).abs());
    skew + (b.dot(b) - square).abs() + (c.dot(c) - square).abs() <= 1e-3 * square
}

/// The inverse transpose, at the matrix's own size. For one that keeps angles, that is the matrix itself.
pub(super) fn normal_matrix(matrix: &JointMatrix) -> JointMatrix {
    let [a, b, c] = rows(matrix);
    let cofactors = [b.cross(c), c.cross(a), a.cross(b)];
    let size = |rows: [Vec3; 3]| rows.iter().map(|row| row.dot(*row)).sum::<f32>();
    let scale = ratio_or(size([a, b, c]), size(cofactors), 0.0).sqrt();
    let scale = if a.dot(cofactors[0]) < 0.0 { -scale } else { scale };
    JointMatrix { rows: cofactors.map(|row| [row.x * scale, row.y * scale, row.z * scale, 0.0]) }
}

pub(super) fn missing_joint(joint: usize, count: usize) -> Error {
    let causes = "it is for another rig, or does not have every joint's matrix";
    Error::handle(format!("the skin follows joint {joint}, and this pose has {count}: {causes}"))
}

impl Skin {
    /// The palette for a character's joint matrices, entry by entry. Map it through [`DualQuaternion::from`] for
    /// the other kind.
    ///
    /// # Errors
    /// If `joints` is too short to be from this skin's rig.
    pub fn palette(&self, joints: &[JointMatrix]) -> Result<impl ExactSizeIterator<Item = JointMatrix>> {
        if let Some(&joint) = self.joints.iter().find(|&&joint| joint >= joints.len()) {
            return Err(missing_joint(joint, joints.len()));
        }
        Ok(self.joints.iter().zip(&self.inverse_binds).map(|(&joint, &inverse_bind)| joints[joint] * inverse_bind))
    }

    /// Writes the palette at the start of `out`, as [`JointMatrix`] (48 bytes an entry) or [`DualQuaternion`] (80),
    /// and returns the bytes written. `out` may have any alignment and is never read, so it can be mapped memory.
    ///
    /// # Errors
    /// If `joints` is too short to be from this skin's rig, or `out` is too short. Nothing is written then.
    pub fn write_palette<T: Pod + From<JointMatrix>>(&self, joints: &[JointMatrix], out: &mut [u8]) -> Result<usize> {
        let (needed, room) = (self.joints.len() * size_of::<T>(), out.len());
        if room < needed {
            return Err(Error::invalid(format!("the palette takes {needed} bytes, and the buffer has {room}")));
        }
        for (entry, out) in self.palette(joints)?.zip(out.chunks_exact_mut(size_of::<T>().max(1))) {
            out[..size_of::<T>()].copy_from_slice(bytemuck::bytes_of(&T::from(entry)));
        }
        Ok(needed)
    }
}
