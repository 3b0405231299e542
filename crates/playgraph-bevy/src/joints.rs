//! Carrying poses to the joints that have entities.

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use playgraph::Rig;

use crate::convert;
use crate::joint_pose::{JointPose, Space};
use crate::scene::{Hierarchy, Skeleton};

/// How far from rest a morph weight, or a node that is no bone, has to be posed to count as animated. It allows for the
/// clips' compression.
pub(crate) const AT_REST: f32 = 1e-3;

/// On a joint's entity: where its transform comes from.
#[derive(Component)]
pub(crate) struct JointLink {
    pub animator: Entity,
    /// Its place in the [`JointPose`].
    pub slot: u32,
    /// The entity of its parent in the rig.
    pub parent: Option<Entity>,
    /// It may have children that are not its children in the rig.
    pub is_holder: bool,
    /// Its transform may not be the pose's.
    pub deviates: bool,
    /// Changes that [propagation](crate::propagate) has yet to mark.
    pub local_is_unmarked: bool,
    pub global_is_unmarked: bool,
    /// The rest pose of a prop or an armature, which is the game's to move until the graph does.
    untouched: Option<Box<Transform>>,
}

impl JointLink {
    /// Links the entity of each joint that `pose` has a transform for.
    pub fn link(
        commands: &mut Commands,
        animator: Entity,
        rig: &Rig,
        hierarchy: &Hierarchy,
        skeleton: &Skeleton,
        pose: &JointPose,
    ) {
        let parent_of = |joint| rig.parent(joint).and_then(|parent| skeleton.entities[parent.index()]);
        let parents: EntityHashMap<_> =
            rig.joints().filter_map(|joint| skeleton.entities[joint.index()].zip(parent_of(joint))).collect();
        let links = pose.joints(rig).into_iter().zip(0..).filter_map(|((joint, space), slot)| {
            let raw = rig.raw_joint(joint);
            let untouched = (!raw.is_bone && space == Space::Parent).then(|| Box::new(convert::transform(raw.rest)));
            let entity = skeleton.entities[joint.index()]?;
            let is_holder = hierarchy.children_of(entity).iter().any(|child| parents.get(child) != Some(&entity));
            let link = Self {
                animator,
                slot,
                parent: parent_of(joint),
                is_holder,
                deviates: false,
                local_is_unmarked: false,
                global_is_unmarked: false,
                untouched,
            };
            Some((entity, link))
        });
        commands.try_insert_batch(links.collect::<Vec<_>>());
    }
}

pub(crate) fn write_joints(poses: Query<&JointPose>, mut joints: Query<(&mut JointLink, &mut Transform)>) {
    joints.par_iter_mut().for_each_init(
        || (Entity::PLACEHOLDER, None),
        |(animator, pose), (mut link, mut transform)| {
            // One character's joints lie together.
            if *animator != link.animator {
                (*animator, *pose) = (link.animator, poses.get(link.animator).ok().filter(|pose| pose.has_changed));
            }
            let Some(pose) = pose else { return };
            let Some(posed) = pose.transforms.get(link.slot as usize) else { return };
            let link = link.bypass_change_detection();
            link.untouched.take_if(|rest| !is_near(rest, posed));
            let differs = *transform != *posed;
            link.deviates = differs && link.untouched.is_some();
            if !differs || link.deviates {
                return;
            }
            // A pruned scene has no forecast, so Bevy has to see the change and propagate it.
            if pose.all_slots().is_none() {
                *transform = *posed;
            } else {
                *transform.bypass_change_detection() = *posed;
                link.local_is_unmarked = true;
            }
        },
    );
}

fn is_near(a: &Transform, b: &Transform) -> bool {
    a.translation.abs_diff_eq(b.translation, AT_REST)
        && a.scale.abs_diff_eq(b.scale, AT_REST)
        && [b.rotation, -b.rotation].into_iter().any(|rotation| a.rotation.abs_diff_eq(rotation, AT_REST))
}
