//! The component that names a graph, and the one that runs it.

use std::ops::{Deref, DerefMut};

use bevy_asset::{Assets, Handle};
use bevy_ecs::prelude::*;
use bevy_reflect::Reflect;
use bevy_reflect::std_traits::ReflectDefault;
use bevy_transform::components::Transform;
use playgraph::{Character, Error, JointMatrix};

use crate::bound::Bound;
use crate::joint_pose::JointPose;
use crate::{GraphAsset, RootMotion, convert};

/// Animates the glTF scene on this entity, or below it, with a graph.
///
/// The entity gets an [`Animator`] once the graph has loaded. Changing the handle is like a hot reload: parameters,
/// states and phases carry over by name.
#[derive(Component, FromTemplate, Reflect, Clone, Debug, Default, PartialEq, Eq)]
#[reflect(Component, Default, Clone, Debug, PartialEq)]
#[require(Transform, RootMotion)]
pub struct AnimatorGraph(pub Handle<GraphAsset>);

impl From<Handle<GraphAsset>> for AnimatorGraph {
    fn from(graph: Handle<GraphAsset>) -> Self {
        Self(graph)
    }
}

/// A running character. It dereferences to [`Character`], for `set`, `fire`, `play` and the rest; the plugin steps it.
///
/// It arrives in `PreUpdate`, so a system in `Update` that asks for `Added<Animator>` runs before its first step.
/// With steps in `FixedUpdate`, run that system in `PreUpdate`, after [`Load`](crate::PlaygraphSystems::Load).
/// Animators are seeded in the order of their arrival.
///
/// Joint entities show only the poses that the plugin's own step makes, and do not follow a call of [`Character::pose`].
/// Sockets, morph weights and the skins of [`NoJointEntities`](crate::NoJointEntities) do.
#[derive(Component, Debug)]
#[require(Bound, JointPose)]
pub struct Animator {
    character: Character,
    time_scale: f32,
    /// In `FixedUpdate`: its matrices before the last step.
    earlier: Vec<JointMatrix>,
    /// In `FixedUpdate`: the matrices that are drawn, part of the way from `earlier` to the last step's.
    glided: Vec<JointMatrix>,
}

impl Animator {
    /// How fast it runs, relative to Bevy's virtual time.
    pub fn time_scale(&self) -> f32 {
        self.time_scale
    }

    /// Sets how fast it runs. At 0 its clocks stop, and it still responds to parameters.
    ///
    /// # Errors
    /// If the scale is negative or not finite.
    pub fn set_time_scale(&mut self, scale: f32) -> playgraph::Result<()> {
        if !(scale.is_finite() && scale >= 0.0) {
            return Err(Error::invalid(format!("the time scale is {scale}; it must be finite and at least 0")));
        }
        self.time_scale = scale;
        Ok(())
    }

    /// A joint's transform in the model's space, as last posed, whether or not it has an entity.
    ///
    /// # Errors
    /// If the rig has no such joint.
    pub fn joint_transform(&self, joint: &str) -> playgraph::Result<Transform> {
        Ok(convert::decomposed(&self.joint_matrix(self.rig().joint(joint)?)))
    }

    /// The matrices to draw it with.
    pub(crate) fn shown_matrices(&self) -> &[JointMatrix] {
        if self.glided.len() == self.joint_matrices().len() { &self.glided } else { self.joint_matrices() }
    }

    pub(crate) fn keep_matrices(&mut self) {
        self.character.joint_matrices().clone_into(&mut self.earlier);
    }

    pub(crate) fn glide_matrices(&mut self, share: f32) {
        self.character.joint_matrices().clone_into(&mut self.glided);
        // A reload may have given it other joints.
        if self.earlier.len() == self.glided.len() {
            let earlier = self.earlier.iter().flat_map(|matrix| matrix.rows.as_flattened());
            let glided = self.glided.iter_mut().flat_map(|matrix| matrix.rows.as_flattened_mut());
            glided.zip(earlier).for_each(|(to, from)| *to = from + (*to - from) * share);
        }
    }
}

impl Deref for Animator {
    type Target = Character;

    fn deref(&self) -> &Character {
        &self.character
    }
}

impl DerefMut for Animator {
    fn deref_mut(&mut self) -> &mut Character {
        &mut self.character
    }
}

/// Compares graphs and does not read asset events, which would come a frame late.
pub(crate) fn load_graphs(
    mut commands: Commands,
    assets: Res<Assets<GraphAsset>>,
    mut graphs: Query<(Entity, &AnimatorGraph, Option<&mut Animator>)>,
    mut next_seed: Local<u64>,
) {
    for (entity, graph, animator) in &mut graphs {
        let Some(asset) = assets.get(&graph.0) else { continue };
        match animator {
            Some(animator) if animator.is_from(asset.def()) => {}
            Some(mut animator) => animator.reload(asset.def()),
            None => {
                let mut character = Character::new(asset.def());
                character.set_seed(*next_seed);
                *next_seed += 1;
                commands.entity(entity).try_insert(Animator {
                    character,
                    time_scale: 1.0,
                    earlier: Vec::new(),
                    glided: Vec::new(),
                });
            }
        }
    }
}
