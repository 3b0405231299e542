//! The header's vectors, transforms and matrices, which have the layouts of the library's, and its root motion.

use bytemuck::{Pod, Zeroable};
use playgraph::glam::Vec3;
use playgraph::{JointMatrix, RootMotion, Transform};

/// A point or a direction. Space is glTF's: right-handed, +Y up, facing +Z, in metres.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
#[allow(missing_docs, reason = "the names say it")]
pub struct PgVec3 {
    pub x: f32,
    pub y: f32,
    pub z: f32,
}

/// A unit quaternion.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
#[allow(missing_docs, reason = "the names say it")]
pub struct PgQuat {
    pub x: f32,
    pub y: f32,
    pub z: f32,
    pub w: f32,
}

/// It scales, then turns, then moves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
#[allow(missing_docs, reason = "the names say it")]
pub struct PgTransform {
    pub translation: PgVec3,
    pub rotation: PgQuat,
    pub scale: PgVec3,
}

/// The top three rows of a 4 by 4 matrix.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct PgMatrix {
    /// Each ends in its part of the translation.
    pub rows: [[f32; 4]; 3],
}

impl From<Vec3> for PgVec3 {
    fn from(vector: Vec3) -> Self {
        bytemuck::cast(vector)
    }
}

impl From<PgVec3> for Vec3 {
    fn from(vector: PgVec3) -> Self {
        bytemuck::cast(vector)
    }
}

impl From<Transform> for PgTransform {
    fn from(Transform { translation, rotation, scale }: Transform) -> Self {
        Self { translation: translation.into(), rotation: bytemuck::cast(rotation), scale: scale.into() }
    }
}

impl From<PgTransform> for Transform {
    fn from(PgTransform { translation, rotation, scale }: PgTransform) -> Self {
        Self { translation: translation.into(), rotation: bytemuck::cast(rotation), scale: scale.into() }
    }
}

impl From<JointMatrix> for PgMatrix {
    fn from(matrix: JointMatrix) -> Self {
        Self { rows: matrix.rows }
    }
}

impl From<PgMatrix> for JointMatrix {
    fn from(matrix: PgMatrix) -> Self {
        Self { rows: matrix.rows }
    }
}

/// How far a step's clips would move their character. The library never moves it.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct PgRootMotion {
    /// In the character's space as the step began.
    pub translation: PgVec3,
    /// About +Y, in radians.
    pub yaw: f32,
    /// The share of the pose that has root motion, from 0 to 1.
    pub weight: f32,
}

impl From<RootMotion> for PgRootMotion {
    fn from(motion: RootMotion) -> Self {
        Self { translation: motion.translation.into(), yaw: motion.yaw, weight: motion.weight }
    }
}

impl From<PgRootMotion> for RootMotion {
    fn from(PgRootMotion { translation, yaw, weight }: PgRootMotion) -> Self {
        let mut motion = Self::default();
        (motion.translation, motion.yaw, motion.weight) = (translation.into(), yaw, weight);
        motion
    }
}
