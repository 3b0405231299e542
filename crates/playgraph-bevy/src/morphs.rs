//! Carrying float channels to meshes' morph weights.

use bevy_ecs::prelude::*;
use bevy_mesh::morph::MorphWeights;
use playgraph::Rig;

use crate::Animator;
use crate::joints::AT_REST;
use crate::scene::Skeleton;

#[derive(Component)]
pub(crate) struct MorphLink {
    animator: Entity,
    /// For each target, its channel, and its rest weight while it is still the game's to set, as for a blink.
    targets: Vec<(usize, Option<f32>)>,
}

impl MorphLink {
    pub fn link(commands: &mut Commands, animator: Entity, rig: &Rig, skeleton: &Skeleton) {
        let channels: Vec<_> = rig.channels().map(|channel| (channel.index(), rig.raw_channel(channel))).collect();
        for mesh in channels.chunk_by(|a, b| a.1.joint == b.1.joint) {
            if let Some(entity) = mesh[0].1.joint.and_then(|joint| skeleton.entities[joint]) {
                let targets = mesh.iter().map(|(index, raw)| (*index, Some(raw.rest))).collect();
                commands.entity(entity).try_insert(Self { animator, targets });
            }
        }
    }
}

pub(crate) fn write_morphs(animators: Query<&Animator>, mut meshes: Query<(&mut MorphLink, &mut MorphWeights)>) {
    for (mut link, mut weights) in &mut meshes {
        let Ok(animator) = animators.get(link.animator) else { continue };
        for (target, (channel, untouched)) in link.targets.iter_mut().enumerate().take(weights.weights().len()) {
            let Some(&posed) = animator.floats().get(*channel) else { break };
            untouched.take_if(|rest| (posed - *rest).abs() > AT_REST);
            if untouched.is_none() && weights.weights()[target] != posed {
                weights.weights_mut()[target] = posed;
            }
        }
    }
}
