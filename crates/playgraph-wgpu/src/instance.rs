//! What a batch is told about each character.

use playgraph::{Character, JointMatrix};

/// Where one character stands, and how it looks.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[must_use]
pub struct Instance {
    /// From model space to the world.
    pub transform: JointMatrix,
    /// Multiplies the materials' colours, as linear RGBA.
    pub tint: [f32; 4],
    /// Passed on to your shader as it is: an id for picking, a texture layer.
    pub user: [u32; 2],
}

impl Instance {
    /// An untinted instance, placed by a [`Transform`](playgraph::Transform) or a matrix.
    #[inline]
    pub fn new(transform: impl Into<JointMatrix>) -> Self {
        Self { transform: transform.into(), tint: [1.0; 4], user: [0; 2] }
    }

    /// Sets its tint.
    #[inline]
    pub fn tint(self, tint: [f32; 4]) -> Self {
        Self { tint, ..self }
    }

    /// Sets what is passed on to your shader.
    #[inline]
    pub fn user(self, user: [u32; 2]) -> Self {
        Self { user, ..self }
    }
}

impl Default for Instance {
    fn default() -> Self {
        Self::new(JointMatrix::IDENTITY)
    }
}

/// The pose that a live instance is morphed and skinned by. A `&Character` converts to its last one.
#[derive(Clone, Copy, Debug)]
pub struct LivePose<'a> {
    pub(crate) joints: &'a [JointMatrix],
    pub(crate) floats: &'a [f32],
}

impl<'a> LivePose<'a> {
    /// A pose laid out as [`Character::joint_matrices`] and [`Character::floats`] are.
    #[inline]
    pub fn new(joints: &'a [JointMatrix], floats: &'a [f32]) -> Self {
        Self { joints, floats }
    }
}

impl<'a> From<&'a Character> for LivePose<'a> {
    #[inline]
    fn from(character: &'a Character) -> Self {
        Self::new(character.joint_matrices(), character.floats())
    }
}
