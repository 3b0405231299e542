//! Finding a rig's joints among the entities of a spawned scene.

use std::collections::HashMap;
use std::iter::successors;

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use bevy_mesh::Mesh3d;
use playgraph::{Joint, Rig};

use crate::tree::{depth, parents_first};
use crate::{AnimatorGraph, Socket};

#[derive(SystemParam)]
pub(crate) struct Hierarchy<'w, 's> {
    children: Query<'w, 's, &'static Children>,
    parents: Query<'w, 's, &'static ChildOf>,
    names: Query<'w, 's, (&'static Name, Has<Mesh3d>)>,
    separate: Query<'w, 's, (), Or<(With<AnimatorGraph>, With<Socket>)>>,
}

/// Where a rig is in a scene.
pub(crate) struct Skeleton {
    /// By joint index.
    pub entities: Vec<Option<Entity>>,
    /// The entity whose space is the model's.
    pub model: Entity,
}

impl Hierarchy<'_, '_> {
    pub fn children_of(&self, entity: Entity) -> &[Entity] {
        self.children.get(entity).map_or(&[], |children| children)
    }

    pub fn parent_of(&self, entity: Entity) -> Option<Entity> {
        self.parents.get(entity).ok().map(ChildOf::parent)
    }

    /// An animator's entity and those below it, depth first, less other characters and what is in sockets.
    pub fn members(&self, animator: Entity) -> Vec<Entity> {
        let (mut members, mut pending) = (Vec::new(), vec![animator]);
        while let Some(entity) = pending.pop() {
            members.push(entity);
            pending.extend(self.children_of(entity).iter().rev().filter(|&&child| !self.separate.contains(child)));
        }
        members
    }

    /// Matches by name, so that one graph serves every model with the same skeleton. None if most bones are missing.
    pub fn find(&self, rig: &Rig, members: &[Entity]) -> Option<Skeleton> {
        let (&animator, below) = members.split_first()?;
        let mut unclaimed = HashMap::<&str, Vec<Entity>>::new();
        for &entity in below {
            if let Ok((name, _)) = self.names.get(entity) {
                unclaimed.entry(name.as_str()).or_default().push(entity);
            }
        }
        let order = parents_first(rig);
        let mut entities = vec![None; rig.joint_count()];
        for &joint in &order {
            let parent = rig.parent(joint).and_then(|parent| entities[parent.index()]);
            let Some(name) = names_in_bevy(rig, joint).find(|name| unclaimed.contains_key(&**name)) else { continue };
            let Some(candidates) = unclaimed.get_mut(&*name) else { continue };
            // A mesh's primitive, or the scene itself, may have a node's name. Of equals, the first wins.
            let best = (0..candidates.len()).rev().max_by_key(|&index| {
                let entity = candidates[index];
                let fits = |parent| self.parent_of(entity) == Some(parent);
                let is_node = self.names.get(entity).is_ok_and(|(_, is_primitive)| !is_primitive);
                let is_scene = candidates.len() > 1 && self.parent_of(entity) == Some(animator);
                (parent.is_some_and(fits), is_node, !is_scene)
            });
            // A prop that this model lacks must not claim a namesake somewhere else.
            let is_prop = !rig.raw_joint(joint).is_bone && parent.is_some();
            let best = best.filter(|&index| !is_prop || self.parent_of(candidates[index]) == parent);
            entities[joint.index()] = best.map(|index| candidates.remove(index));
        }

        let has_bones = rig.joints().any(|joint| rig.raw_joint(joint).is_bone);
        let needed: Vec<_> = order.into_iter().filter(|&joint| !has_bones || rig.raw_joint(joint).is_bone).collect();
        let found: Vec<_> = needed.iter().filter_map(|&joint| Some((joint, entities[joint.index()]?))).collect();
        let highest = found.iter().min_by_key(|(joint, _)| depth(rig, *joint));
        let &(top, entity) = highest.filter(|_| 2 * found.len() >= needed.len())?;
        let above = successors(Some(entity), |&entity| self.parent_of(entity).filter(|_| entity != animator));
        let model = above.take(depth(rig, top) + 2).last()?;
        Some(Skeleton { entities, model })
    }
}

/// Bevy and the library make up different names for a node that has none.
fn names_in_bevy(rig: &Rig, joint: Joint) -> impl Iterator<Item = String> {
    let raw = rig.raw_joint(joint);
    let unnamed =
        raw.file_node.filter(|node| raw.name.strip_prefix("node").and_then(|n| n.parse().ok()) == Some(*node));
    let made_up = unnamed.map(|node| format!("GltfNode{node}"));
    made_up.into_iter().chain([raw.name.clone()]).chain(unnamed.map(|_| String::new()))
}
