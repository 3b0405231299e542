//! Despawning the joints that nothing hangs from.

use bevy_camera::Camera;
use bevy_camera::visibility::DynamicSkinnedMeshBounds;
use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use bevy_mesh::Mesh3d;
use bevy_mesh::skinning::SkinnedMesh;
use bevy_reflect::Reflect;
use bevy_reflect::std_traits::ReflectDefault;
use playgraph::{Joint, Rig};

use crate::joint_pose::Space;
use crate::scene::{Hierarchy, Skeleton};
use crate::skin::PosedSkin;
use crate::tree::parents_first;

/// Beside an [`AnimatorGraph`](crate::AnimatorGraph): despawns its scene's joints, and skins its meshes straight from
/// the pose. Drawing them needs the `render` feature.
///
/// A joint stays if a mesh, light or camera hangs from it, and a [`Socket`](crate::Socket) can follow any other.
/// Removing this component spawns the scene again.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[reflect(Component, Default, Clone, Debug, PartialEq)]
pub struct NoJointEntities;

/// On the model's entity of a scene that has lost joints.
#[derive(Component)]
pub(crate) struct Pruned;

#[derive(SystemParam)]
pub(crate) struct Pruner<'w, 's> {
    skins: Query<'w, 's, (&'static SkinnedMesh, Has<DynamicSkinnedMeshBounds>)>,
    seen: Query<'w, 's, (), Or<(With<Mesh3d>, With<Camera>)>>,
}

impl Pruner<'_, '_> {
    /// Returns the joints that stay, and leaves only those in `skeleton`. A bone becomes a child of the model's entity;
    /// a prop stays under its parent, so that hiding a hand still hides the sword.
    pub fn prune(
        &self,
        commands: &mut Commands,
        hierarchy: &Hierarchy,
        animator: Entity,
        rig: &Rig,
        members: &[Entity],
        skeleton: &mut Skeleton,
    ) -> Vec<(Joint, Space)> {
        let joints: EntityHashMap<_> =
            rig.joints().filter_map(|joint| Some((skeleton.entities[joint.index()]?, joint))).collect();
        let (mut kept, mut holds_prop, mut doomed) = (Vec::new(), vec![false; rig.joint_count()], Vec::new());
        for joint in parents_first(rig).into_iter().rev() {
            let Some(entity) = skeleton.entities[joint.index()] else { continue };
            let holds_other = hierarchy.children_of(entity).iter().any(|child| !joints.contains_key(child));
            if !(holds_prop[joint.index()] || holds_other || self.seen.contains(entity)) {
                doomed.extend(skeleton.entities[joint.index()].take());
            } else if rig.raw_joint(joint).is_bone {
                commands.entity(entity).try_insert(ChildOf(skeleton.model));
                kept.push((joint, Space::Model));
            } else {
                let parent = hierarchy.parent_of(entity).and_then(|parent| joints.get(&parent));
                parent.inspect(|parent| holds_prop[parent.index()] = true);
                kept.push((joint, Space::Parent));
            }
        }
        doomed.into_iter().for_each(|entity| commands.entity(entity).try_despawn());
        commands.entity(skeleton.model).try_insert(Pruned);

        for &mesh in members {
            let Ok((skin, has_bounds)) = self.skins.get(mesh) else { continue };
            let posed: Vec<_> =
                skin.joints.iter().map(|entity| joints.get(entity).map(|joint| joint.index())).collect();
            if posed.iter().all(Option::is_none) {
                continue;
            }
            // Bevy sets aside a matrix for each entry, and leaves alone those whose entity does not exist.
            let mut skin = skin.clone();
            skin.joints
                .iter_mut()
                .filter(|joint| joints.contains_key(&**joint))
                .for_each(|joint| *joint = Entity::PLACEHOLDER);
            let posed = PosedSkin { animator, model: skeleton.model, joints: posed, has_bounds };
            commands.entity(mesh).try_insert((skin, posed)).try_remove::<DynamicSkinnedMeshBounds>();
        }
        kept
    }
}
