//! Carrying poses to the joints that have entities.

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use playgraph::{Character, Joint, LocalPose, Rig};

use crate::convert;
use crate::propagate::Forecast;
use crate::scene::{Hierarchy, Skeleton, parents_first};

/// How far from rest a morph weight, or a node that is no bone, has to be posed to count as animated. It allows for the
/// clips' compression.
pub(crate) const AT_REST: f32 = 1e-3;

/// What a joint's entity is a child of.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Space {
    Parent,
    Model,
}

/// The transforms for an animator's joint entities. The step fills it while the pose is in the cache, and the entities
/// then read it in the order of their own tables, so that both halves are parallel.
#[derive(Component, Default)]
pub(crate) struct JointPose {
    pub transforms: Vec<Transform>,
    /// In `FixedUpdate`: those of the last two steps.
    pub fixed_steps: [Vec<Transform>; 2],
    /// The last pose, while the transforms are gliding to it at a low pose rate.
    goal: Vec<Transform>,
    slots: Slots,
    is_new: bool,
    pub has_changed: bool,
}

enum Slots {
    /// For every joint by index, where its transform is.
    All(Vec<u16>),
    /// For each transform, its joint.
    Kept(Vec<(Joint, Space)>),
}

impl Default for Slots {
    fn default() -> Self {
        Self::Kept(Vec::new())
    }
}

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

impl JointPose {
    /// Links the joints that are `kept`, or all.
    pub fn link(
        commands: &mut Commands,
        animator: Entity,
        character: &Character,
        hierarchy: &Hierarchy,
        skeleton: &Skeleton,
        kept: Option<Vec<(Joint, Space)>>,
    ) -> Self {
        let rig = character.rig();
        let (joints, slots) = match kept {
            Some(kept) => (kept.clone(), Slots::Kept(kept)),
            None => {
                let (order, slots) = leaves_last(rig);
                let parents = order.iter().map(|&joint| rig.parent(joint).map(|parent| slots[parent.index()]));
                commands.entity(animator).try_insert(Forecast::new(parents.collect()));
                (order.into_iter().map(|joint| (joint, Space::Parent)).collect(), Slots::All(slots))
            }
        };
        let parent_of = |joint| rig.parent(joint).and_then(|parent| skeleton.entities[parent.index()]);
        let parents: EntityHashMap<_> =
            rig.joints().filter_map(|joint| skeleton.entities[joint.index()].zip(parent_of(joint))).collect();
        let links = joints.iter().zip(0..).filter_map(|(&(joint, space), slot)| {
            let raw = rig.raw_joint(joint);
            let untouched = (!raw.is_bone && space == Space::Parent).then(|| Box::new(convert::transform(raw.rest)));
            let entity = skeleton.entities[joint.index()]?;
            let is_holder = hierarchy.children_of(entity).iter().any(|child| parents.get(child) != Some(&entity));
            let link = JointLink {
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
        let transforms = joints.iter().map(|&(joint, space)| last_posed(character, joint, space)).collect();
        Self { transforms, slots, is_new: true, ..Self::default() }
    }

    pub fn record(&mut self, character: &Character, pose: Option<LocalPose>) {
        let steps_left = character.interpolation_steps_left();
        if pose.is_some() {
            self.goal.clear();
            self.goal.extend(self.transforms.iter().take(if steps_left > 0 { usize::MAX } else { 0 }));
        }
        if self.goal.is_empty() {
            return self.write(character, pose);
        }
        std::mem::swap(&mut self.transforms, &mut self.goal);
        self.write(character, pose);
        std::mem::swap(&mut self.transforms, &mut self.goal);
        for (slot, (shown, goal)) in self.transforms.iter_mut().zip(&self.goal).enumerate() {
            let has_glided = matches!(&self.slots, Slots::Kept(kept) if kept[slot].1 == Space::Model);
            *shown = if has_glided { *goal } else { part_way(shown, goal, 1.0 / (steps_left + 1) as f32) };
        }
        self.has_changed = true;
        if steps_left == 0 {
            self.goal.clear();
        }
    }

    fn write(&mut self, character: &Character, pose: Option<LocalPose>) {
        self.has_changed = std::mem::take(&mut self.is_new) || pose.is_some();
        let kept = match &self.slots {
            Slots::Kept(kept) => kept,
            Slots::All(slots) => {
                if let Some(pose) = pose.filter(|_| slots.len() == character.rig().joint_count()) {
                    let transforms = &mut self.transforms[..];
                    pose.for_each(|index, local| transforms[usize::from(slots[index])] = convert::transform(local));
                }
                return;
            }
        };
        // Matrices can glide between poses.
        self.has_changed = true;
        for (&(joint, space), transform) in kept.iter().zip(&mut self.transforms) {
            if !character.rig().has_joint(joint) {
                return;
            } else if space == Space::Model {
                *transform = convert::decomposed(&character.joint_matrix(joint));
            } else if let Some(local) = pose.and_then(|pose| pose.get(joint)) {
                *transform = convert::transform(local);
            }
        }
    }
}

pub(crate) fn part_way(from: &Transform, to: &Transform, share: f32) -> Transform {
    if share == 1.0 || from == to {
        return *to;
    }
    let (translation, scale) = (from.translation.lerp(to.translation, share), from.scale.lerp(to.scale, share));
    Transform { translation, rotation: from.rotation.lerp(to.rotation, share), scale }
}

/// The joints with parents first, and each one's place among them. Leaves have no `Children` and so lie in another
/// table; together at the end, they are read without a cache miss for each.
fn leaves_last(rig: &Rig) -> (Vec<Joint>, Vec<u16>) {
    let mut is_leaf = vec![true; rig.joint_count()];
    rig.joints().filter_map(|joint| rig.parent(joint)).for_each(|parent| is_leaf[parent.index()] = false);
    let (mut order, mut slots) = (parents_first(rig), vec![0; rig.joint_count()]);
    order.sort_by_key(|joint| is_leaf[joint.index()]);
    // A rig has at most 65,535 joints.
    order.iter().zip(0..=u16::MAX).for_each(|(joint, slot)| slots[joint.index()] = slot);
    (order, slots)
}

/// What a new entity shows until the next pose, which at a low rate is some frames away.
fn last_posed(character: &Character, joint: Joint, space: Space) -> Transform {
    let (rig, matrix) = (character.rig(), character.joint_matrix(joint));
    let rest = convert::transform(rig.raw_joint(joint).rest);
    match rig.parent(joint) {
        _ if space == Space::Model => convert::decomposed(&matrix),
        _ if !rig.raw_joint(joint).is_bone => rest,
        Some(parent) => character.joint_matrix(parent).inverse().map_or(rest, |up| convert::decomposed(&(up * matrix))),
        None => convert::decomposed(&matrix),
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
            if let Slots::Kept(_) = pose.slots {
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
