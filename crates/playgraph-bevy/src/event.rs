//! A step's events, for observers and for message readers.

use std::ops::Deref;

use bevy_ecs::prelude::*;

use crate::Animator;

/// Something that happened to a character: a clip's event, a window, a change of state, or the end of a play.
///
/// Each is both triggered on the animator's entity and written as a message, in the order of its character's step. It
/// dereferences to [`playgraph::Event`], for `kind`, `name` and the rest.
#[derive(EntityEvent, Message, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GraphEvent {
    /// The entity with the [`Animator`].
    pub entity: Entity,
    /// What happened.
    pub event: playgraph::Event,
}

impl Deref for GraphEvent {
    type Target = playgraph::Event;

    fn deref(&self) -> &playgraph::Event {
        &self.event
    }
}

pub(crate) fn send_events(
    mut commands: Commands,
    mut messages: MessageWriter<GraphEvent>,
    animators: Query<(Entity, &Animator)>,
) {
    for (entity, animator) in &animators {
        for event in animator.events() {
            let event = GraphEvent { entity, event: event.clone() };
            messages.write(event.clone());
            commands.trigger(event);
        }
    }
}
