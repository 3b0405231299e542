//! A pose as the transforms of an animator's joint entities.

use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use playgraph::{Character, Joint, LocalPose, Rig};

use crate::convert;
use crate::tree::parents_first;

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
    /// In `FixedUpdate`: the transforms of the last two steps, the earlier first.
    pub fixed_steps: [Vec<Transform>; 2],
    /// The last pose, while the transforms are gliding to it at a low pose rate.
    goal: Vec<Transform>,
    slots: Slots,
    is_new: bool,
    pub has_changed: bool,
}

enum Slots {
    /// Every joint has a transform. This is each one's place among them, by the joint's index.
    All(Vec<u16>),
    /// Only the joints that pruning has left have one. This is each transform's joint.
    Kept(Vec<(Joint, Space)>),
}

impl Default for Slots {
    fn default() -> Self {
        Self::Kept(Vec::new())
    }
}

impl JointPose {
    /// The character's last pose, for the joints that pruning has `kept`, or else for all.
    pub fn new(character: &Character, kept: Option<Vec<(Joint, Space)>>) -> Self {
        let slots = kept.map_or_else(|| Slots::All(leaves_last(character.rig())), Slots::Kept);
        let mut pose = Self { slots, is_new: true, ..Self::default() };
        let joints = pose.joints(character.rig());
        pose.transforms = joints.into_iter().map(|(joint, space)| last_posed(character, joint, space)).collect();
        pose
    }

    /// The joint of each of its transforms, in their order.
    pub fn joints(&self, rig: &Rig) -> Vec<(Joint, Space)> {
        match &self.slots {
            Slots::Kept(kept) => kept.clone(),
            Slots::All(slots) => {
                let mut all = Vec::from_iter(rig.joints().map(|joint| (joint, Space::Parent)));
                all.sort_by_key(|(joint, _)| slots[joint.index()]);
                all
            }
        }
    }

    /// The place of each joint's transform, by the joint's index. None if joints have been pruned.
    pub fn all_slots(&self) -> Option<&[u16]> {
        match &self.slots {
            Slots::All(slots) => Some(slots),
            Slots::Kept(_) => None,
        }
    }

    /// Takes the result of a step. `pose` is None if the step did not pose the character.
    pub fn record(&mut self, character: &Character, pose: Option<LocalPose>) {
        let steps_left = character.interpolation_steps_left();
        if pose.is_some() {
            self.goal.clear();
            if steps_left > 0 {
                self.goal.extend_from_slice(&self.transforms);
            }
        }
        if self.goal.is_empty() {
            return self.write(character, pose);
        }
        // The new pose goes into the goal, and what shows moves part of the way there.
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

/// Each joint's place in an order that has parents first. Leaves have no `Children` and so lie in another table;
/// together at the end, they are read without a cache miss for each.
fn leaves_last(rig: &Rig) -> Vec<u16> {
    let mut is_leaf = vec![true; rig.joint_count()];
    rig.joints().filter_map(|joint| rig.parent(joint)).for_each(|parent| is_leaf[parent.index()] = false);
    let (mut order, mut slots) = (parents_first(rig), vec![0; rig.joint_count()]);
    order.sort_by_key(|joint| is_leaf[joint.index()]);
    // A rig has at most 65,535 joints.
    order.iter().zip(0..=u16::MAX).for_each(|(joint, slot)| slots[joint.index()] = slot);
    slots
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
