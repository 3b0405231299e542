//! Entities that follow a joint by its name.

use std::borrow::Cow;

use bevy_camera::visibility::Visibility;
use bevy_ecs::prelude::*;
use bevy_reflect::Reflect;
use bevy_transform::components::Transform;
use playgraph::Joint;
use tracing::warn;

use crate::bound::Bound;
use crate::{Animator, AnimatorGraph, convert};

/// Makes a child of an animator's entity follow a joint, whether or not that joint has an entity.
///
/// It can be spawned before anything has loaded, and outlives a reload of the model. Its `Transform` is overwritten, so
/// put a grip's offset on a child. If the rig has no such joint, it stays where it is and logs a
/// warning.
#[derive(Component, Reflect, Clone, Debug)]
#[reflect(Component, Clone, Debug)]
#[require(Transform, Visibility)]
pub struct Socket {
    joint_name: Cow<'static, str>,
    #[reflect(ignore, clone)]
    joint: Option<Joint>,
    #[reflect(ignore)]
    has_warned: bool,
}

impl Socket {
    /// Follows the joint with this name in the graph's rig.
    pub fn new(joint_name: impl Into<Cow<'static, str>>) -> Self {
        Self { joint_name: joint_name.into(), joint: None, has_warned: false }
    }

    /// The name of the joint that it follows.
    pub fn joint_name(&self) -> &str {
        &self.joint_name
    }

    fn warn_once(&mut self, entity: Entity, problem: impl std::fmt::Display) {
        if !std::mem::replace(&mut self.has_warned, true) {
            warn!("the socket {entity} cannot follow `{}`: {problem}", self.joint_name);
        }
    }
}

pub(crate) fn place_sockets(
    mut sockets: Query<(Entity, &mut Socket, &mut Transform, Option<&ChildOf>)>,
    animators: Query<Option<(&Animator, &Bound)>, With<AnimatorGraph>>,
    nodes: Query<(&Transform, &ChildOf), Without<Socket>>,
) {
    for (entity, mut socket, mut transform, child_of) in &mut sockets {
        let parent = child_of.map_or(Entity::PLACEHOLDER, ChildOf::parent);
        let Ok(loaded) = animators.get(parent) else {
            socket.warn_once(entity, "its parent has no `AnimatorGraph`");
            continue;
        };
        let Some((animator, bound)) = loaded else { continue };
        let rig = animator.rig();
        let known = socket.joint.filter(|&joint| rig.has_joint(joint) && rig.joint_name(joint) == socket.joint_name);
        let joint = match known.map_or_else(|| rig.joint(&socket.joint_name), Ok) {
            Ok(joint) => joint,
            Err(error) => {
                socket.warn_once(entity, error);
                continue;
            }
        };
        // A later reload that loses the joint is worth another warning.
        let found = socket.bypass_change_detection();
        (found.joint, found.has_warned) = (Some(joint), false);
        let model = bound.entity_from_model(parent, &nodes);
        transform.set_if_neq(model * convert::decomposed(&animator.shown_matrices()[joint.index()]));
    }
}
