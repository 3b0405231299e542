//! Root motion in the frame of the animator's entity.

use bevy_ecs::prelude::*;
use bevy_math::{Quat, Vec3};
use bevy_reflect::Reflect;
use bevy_reflect::std_traits::ReflectDefault;
use bevy_transform::components::Transform;

/// How far the last step's clips would move a character, in its entity's own frame. Every animator has one, for a
/// character controller to read. The library's own [`playgraph::RootMotion`] is in the model's space.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[reflect(Component, Default, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RootMotion {
    /// The move, before the entity's own scale and rotation.
    pub translation: Vec3,
    /// The turn, made after the move.
    pub rotation: Quat,
    /// How much of the pose, from 0 to 1, came from clips with root motion. The rest of the move is the game's to supply.
    pub weight: f32,
}

/// Beside an [`AnimatorGraph`](crate::AnimatorGraph): moves the entity's `Transform` by its [`RootMotion`], in the
/// same frame.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[reflect(Component, Default, Clone, Debug, PartialEq)]
pub struct ApplyRootMotion;

impl RootMotion {
    /// Moves and turns a character's transform.
    pub fn apply(&self, transform: &mut Transform) {
        transform.translation = transform.transform_point(self.translation);
        transform.rotation = (transform.rotation * self.rotation).normalize();
    }
}
