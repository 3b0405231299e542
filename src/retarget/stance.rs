//! Whole poses in model space, for measuring a rig.

use glam::{Quat, Vec3};

use crate::math::{JointMatrix, Transform, quat};
use crate::rig::Rig;

/// A joint in model space.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Placed {
    pub matrix: JointMatrix,
    /// The matrix's rotation or, if it reflects, its negative's. Defined so, rotations multiply as matrices do.
    pub rotation: Quat,
}

impl Placed {
    pub fn from_matrix(matrix: JointMatrix) -> Self {
        let transform = matrix.to_transform();
        Self { matrix, rotation: quat::mul(transform.rotation, half_turn(transform.scale)) }
    }

    pub fn position(&self) -> Vec3 {
        self.matrix.translation()
    }

    pub fn child(&self, local: Transform) -> Self {
        let rotation = quat::mul(self.rotation, quat::mul(local.rotation, half_turn(local.scale)));
        Self { matrix: self.matrix * local.into(), rotation }
    }

    /// The local rotation that gives a child of this scale a model-space rotation.
    pub fn local_rotation(&self, rotation: Quat, scale: Vec3) -> Quat {
        quat::normalize(quat::mul(quat::mul(self.rotation.conjugate(), rotation), half_turn(scale).conjugate()))
    }
}

/// The rotation that the signs of a scale amount to.
pub(crate) fn half_turn(scale: Vec3) -> Quat {
    match scale.is_negative_bitmask() {
        0b001 | 0b110 => Quat::from_xyzw(1.0, 0.0, 0.0, 0.0),
        0b010 | 0b101 => Quat::from_xyzw(0.0, 1.0, 0.0, 0.0),
        0b100 | 0b011 => Quat::from_xyzw(0.0, 0.0, 1.0, 0.0),
        _ => Quat::IDENTITY,
    }
}

/// Every joint of a rig.
#[derive(Clone)]
pub(crate) struct Stance(pub Vec<Placed>);

impl Stance {
    pub fn new(rig: &Rig, local: impl Fn(usize) -> Transform) -> Self {
        let mut placed = vec![Placed::default(); rig.joint_count()];
        for (joint, parent) in rig.hierarchy().parents_first() {
            placed[joint] = parent.map_or(Placed::default(), |parent| placed[parent]).child(local(joint));
        }
        Self(placed)
    }

    pub fn rest(rig: &Rig) -> Self {
        Self::new(rig, |joint| rig.raw_joints()[joint].rest)
    }

    /// The bind pose, in a space of its own. Joints that no skin lists hang from the rest as they do at rest.
    pub fn bind(rig: &Rig) -> Option<Self> {
        let (joints, rest) = (rig.raw_joints(), rig.rest_matrices());
        let from_rest = |(joint, _): (usize, _)| Some(joints[joint].bind? * rest[joint].inverse()?);
        let from_rest = rig.hierarchy().parents_first().find_map(from_rest)?;
        let sign = from_rest.determinant().signum();
        let space = JointMatrix::from(Transform { scale: Vec3::splat(sign), ..Transform::IDENTITY });
        let mut placed = vec![Placed::default(); joints.len()];
        for (joint, parent) in rig.hierarchy().parents_first() {
            let above = parent.map_or_else(|| Placed::from_matrix(space * from_rest), |parent| placed[parent]);
            let bound = joints[joint].bind.map(|bind| Placed::from_matrix(space * bind));
            placed[joint] = bound.unwrap_or_else(|| above.child(joints[joint].rest));
        }
        Some(Self(placed))
    }

    pub fn at(&self, joint: usize) -> Vec3 {
        self.0[joint].position()
    }
}

/// The shortest turn from one direction to another; none if either has no length.
pub(super) fn arc(from: Vec3, to: Vec3) -> Quat {
    let (Some(from), Some(to)) = (from.try_normalize(), to.try_normalize()) else { return Quat::IDENTITY };
    match (from + to).try_normalize().filter(|_| from.dot(to) > -0.999_999) {
        Some(half) => quat::normalize(Quat::from_vec4(from.cross(half).extend(from.dot(half)))),
        None => Quat::from_vec4(from.any_orthonormal_vector().extend(0.0)),
    }
}

/// The signed angle about a unit `axis` from one direction to another.
pub(super) fn angle_about(axis: Vec3, from: Vec3, to: Vec3) -> f32 {
    libm::atan2f(from.cross(to).dot(axis), from.dot(to) - from.dot(axis) * to.dot(axis))
}

/// The signed coordinate axis that is nearest to a direction.
pub(super) fn nearest_axis(direction: Vec3) -> Vec3 {
    let axis = direction.abs().max_position();
    Vec3::AXES[axis] * direction[axis].signum()
}
