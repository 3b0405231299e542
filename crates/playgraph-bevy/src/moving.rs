//! The systems that take root motion from animators, and move their entities by it.

use bevy_ecs::prelude::*;
use bevy_math::{Quat, Vec3};
use bevy_transform::components::Transform;

use crate::bound::Bound;
use crate::{Animator, ApplyRootMotion, RootMotion};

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
