//! Root motion in the frame of the animator's entity.

use bevy_ecs::prelude::*;
use bevy_math::{Quat, Vec3};
use bevy_reflect::Reflect;
use bevy_reflect::std_traits::ReflectDefault;
use bevy_transform::components::Transform;

use crate::Animator;
use crate::bound::Bound;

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

pub(crate) fn measure_root_motion(
    mut animators: Query<(Entity, &Animator, &Bound, &mut RootMotion)>,
    nodes: Query<(&Transform, &ChildOf)>,
) {
    for (entity, animator, bound, mut motion) in &mut animators {
        let playgraph::RootMotion { translation, yaw, weight, .. } = animator.root_motion();
        let translation = Vec3::from_array(translation.to_array());
        if translation == Vec3::ZERO && yaw == 0.0 {
            motion.set_if_neq(RootMotion { weight, ..RootMotion::default() });
            continue;
        }
        let model = bound.entity_from_model(entity, &nodes);
        let rotation = model.rotation * Quat::from_rotation_y(yaw) * model.rotation.inverse();
        // The turn is about the model's origin, which need not be the entity's.
        let translation = model.transform_point(translation) - rotation * model.translation;
        *motion = RootMotion { translation, rotation, weight };
    }
}

pub(crate) fn apply_root_motion(
    mut movers: Query<(&RootMotion, &mut Transform), (With<ApplyRootMotion>, With<Animator>)>,
) {
    for (motion, mut transform) in &mut movers {
        if motion.translation != Vec3::ZERO || motion.rotation != Quat::IDENTITY {
            motion.apply(&mut transform);
        }
    }
}
