//! Where an animator's model lies among its entities.

use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryFilter;
use bevy_transform::components::Transform;
use playgraph::Rig;

/// What an animator was last bound for, and what was found.
#[derive(Component, Default)]
pub(crate) struct Bound {
    /// The rig whose joints were searched for. None makes the next frame search again.
    pub rig: Option<Rig>,
    pub is_pruned: bool,
    /// The entity whose space is the model's; None until the joints have been found.
    pub model: Option<Entity>,
}

impl Bound {
    /// From the model's space to that of the animator's entity. They differ if the scene is on a child, or if Bevy
    /// has turned it to face -Z.
    pub fn entity_from_model<F: QueryFilter>(
        &self,
        animator: Entity,
        nodes: &Query<(&Transform, &ChildOf), F>,
    ) -> Transform {
        let (mut whole, mut at) = (Transform::IDENTITY, self.model.unwrap_or(animator));
        while at != animator
            && let Ok((transform, child_of)) = nodes.get(at)
        {
            (whole, at) = (*transform * whole, child_of.parent());
        }
        whole
    }
}
