//! A joint's translation, rotation and scale.

use glam::{Quat, Vec3};

/// A joint's place relative to its parent: scaled, then rotated, then translated.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    /// In the parent's space.
    pub translation: Vec3,
    /// A unit quaternion.
    pub rotation: Quat,
    /// Along the joint's own axes.
    pub scale: Vec3,
}

impl Transform {
    /// No translation, no rotation, and a scale of 1.
    pub const IDENTITY: Self = Self { translation: Vec3::ZERO, rotation: Quat::IDENTITY, scale: Vec3::ONE };

    /// From glam's types or plain arrays; the rotation is `[x, y, z, w]`.
    pub fn new(translation: impl Into<Vec3>, rotation: impl Into<[f32; 4]>, scale: impl Into<Vec3>) -> Self {
        Self { translation: translation.into(), rotation: Quat::from_array(rotation.into()), scale: scale.into() }
    }

    /// A translation alone.
    pub fn from_translation(translation: impl Into<Vec3>) -> Self {
        Self { translation: translation.into(), ..Self::IDENTITY }
    }

    /// Whether every number in it is finite.
    pub fn is_finite(&self) -> bool {
        self.translation.is_finite() && self.rotation.is_finite() && self.scale.is_finite()
    }
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}
