//! Taking a scene's joints away from bevy_animation.

use bevy_ecs::prelude::*;

/// Found by reflection, so that a game need not build bevy_animation. A scene can only spawn registered types.
const ANIMATED_BY: &str = "bevy_animation::AnimatedBy";

/// Bevy visits every animation target on every frame, even with nothing playing, which takes about as long as posing it.
pub(crate) fn release_targets(entities: Vec<Entity>) -> impl Command {
    move |world: &mut World| {
        let registry = world.get_resource::<AppTypeRegistry>();
        let type_id = registry.and_then(|registry| Some(registry.read().get_with_type_path(ANIMATED_BY)?.type_id()));
        let Some(component) = type_id.and_then(|type_id| world.components().get_id(type_id)) else { return };
        for entity in entities {
            if let Ok(mut entity) = world.get_entity_mut(entity) {
                entity.remove_by_id(component);
            }
        }
    }
}
