//! From the library's maths to Bevy's. They are on different versions of glam, so all goes through arrays.

use bevy_math::{Affine3A, Quat, Vec3, Vec3A};
use bevy_transform::components::Transform;
use playgraph::JointMatrix;

#[inline]
pub(crate) fn transform(from: playgraph::Transform) -> Transform {
    Transform {
        translation: Vec3::from_array(from.translation.to_array()),
        rotation: Quat::from_array(from.rotation.to_array()),
        scale: Vec3::from_array(from.scale.to_array()),
    }
}

/// Unlike `Transform::from_matrix`, it gives no NaN for a joint that is hidden by a scale of 0.
pub(crate) fn decomposed(matrix: &JointMatrix) -> Transform {
    transform(matrix.to_transform())
}

#[inline]
pub(crate) fn affine(matrix: &JointMatrix) -> Affine3A {
    let [x, y, z] = matrix.rows;
    let column = |index: usize| Vec3A::new(x[index], y[index], z[index]);
    Affine3A::from_cols(column(0), column(1), column(2), column(3))
}
