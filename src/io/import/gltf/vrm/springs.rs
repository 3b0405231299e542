//! A VRM's spring bones and their colliders.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use draco_gltf::JsonRef;
use glam::Vec3;

use super::{FROM_UNITY, Reading, number, vector};
use crate::base::error::Result;
use crate::base::limits::Limit;
use crate::io::import::gltf::document::items;
use crate::rig::vrm::{Collider, SpringBone};

/// These bound the time of a step: every bone may meet every collider.
const MOST_BONES: Limit = Limit::ceiling(4096);
const MOST_COLLIDERS: Limit = Limit::ceiling(1024);
/// In 0.x a bone with no child ends this far on.
const LAST_BONE_METRES: f32 = 0.07;

fn indices(owner: JsonRef<'_>, field: &str) -> impl Iterator<Item = usize> {
    items(owner, field).iter().filter_map(|index| index.as_u64()?.try_into().ok())
}

impl Reading<'_, '_> {
    pub(super) fn springs(&mut self) -> Result<(Vec<SpringBone>, Vec<Collider>)> {
        let (mut bones, mut colliders) = (BTreeMap::new(), Vec::new());
        match self.extension("VRM").get("secondaryAnimation") {
            Some(old) => self.old_springs(old, &mut bones, &mut colliders)?,
            None => self.new_springs(self.extension("VRMC_springBone"), &mut bones, &mut colliders)?,
        }
        let (mut ordered, mut nearest) = (Vec::new(), vec![None; self.nodes.rig.joint_count()]);
        for (joint, parent) in self.nodes.rig.hierarchy().parents_first() {
            nearest[joint] = parent.and_then(|parent| nearest[parent]);
            if let Some(bone) = bones.remove(&joint) {
                ordered.push(SpringBone { parent: nearest[joint].replace(ordered.len()), ..bone });
            }
        }
        Ok((ordered, colliders))
    }

    /// A bone with the settings in `json`, which ends where it begins.
    fn spring_bone(&self, joint: usize, json: JsonRef, chain: JsonRef, colliders: &Arc<[usize]>) -> SpringBone {
        let gravity = vector(json.at("gravityDir")).unwrap_or(Vec3::NEG_Y) * number(json, "gravityPower", 0.0);
        SpringBone {
            joint,
            tail: (joint, Vec3::ZERO),
            parent: None,
            center: self.joint(chain.at("center")),
            // 0.x misspells it.
            stiffness: number(json, "stiffness", number(json, "stiffiness", 1.0)).max(0.0),
            gravity,
            drag: number(json, "dragForce", 0.5).clamp(0.0, 1.0),
            radius: number(json, "hitRadius", 0.0).max(0.0),
            colliders: colliders.clone(),
        }
    }

    /// The colliders of a chain's groups, once each.
    fn colliders_of(&self, chain: JsonRef, groups: &[Vec<usize>]) -> Result<Arc<[usize]>> {
        let own = BTreeSet::from_iter(indices(chain, "colliderGroups"));
        let all = own.iter().filter_map(|&group| groups.get(group));
        self.document.spend(all.clone().map(Vec::len).sum())?;
        Ok(BTreeSet::from_iter(all.flatten().copied()).into_iter().collect())
    }

    fn new_springs(
        &mut self,
        json: JsonRef,
        bones: &mut BTreeMap<usize, SpringBone>,
        colliders: &mut Vec<Collider>,
    ) -> Result<()> {
        MOST_COLLIDERS.check(items(json, "colliders").len(), "it has too many colliders")?;
        let mut read = |json: JsonRef| {
            let shape = json.at("shape").get("sphere").or(json.at("shape").get("capsule"))?;
            let start = vector(shape.at("offset")).unwrap_or_default();
            let ends = [start, vector(shape.at("tail")).unwrap_or(start)];
            colliders.push(Collider {
                joint: self.joint(json.at("node"))?,
                ends,
                radius: number(shape, "radius", 0.0),
            });
            Some(colliders.len() - 1)
        };
        let places = Vec::from_iter(items(json, "colliders").iter().map(&mut read));
        let group = |group| indices(group, "colliders").filter_map(|index| *places.get(index)?).collect();
        let (groups, mut broken) = (Vec::from_iter(items(json, "colliderGroups").iter().map(group)), 0);
        for chain in items(json, "springs") {
            let (own, joints) = (self.colliders_of(chain, &groups)?, Vec::from_iter(items(chain, "joints")));
            for pair in joints.windows(2) {
                let is_below = |&(head, tail): &(usize, usize)| {
                    self.nodes.rig.hierarchy().upward(tail).skip(1).take(64).any(|above| above == head)
                };
                let Some((head, tail)) =
                    self.joint(pair[0].at("node")).zip(self.joint(pair[1].at("node"))).filter(is_below)
                else {
                    broken += 1;
                    continue;
                };
                bones.insert(
                    head,
                    SpringBone { tail: (tail, Vec3::ZERO), ..self.spring_bone(head, pair[0], chain, &own) },
                );
                MOST_BONES.check(bones.len(), "it has too many spring bones")?;
            }
        }
        self.warnings
            .extend((broken > 0).then(|| format!("left out {broken} spring joints that are not above the next")));
        if items(json, "colliders")
            .iter()
            .any(|one| one.at("extensions").get("VRMC_springBone_extended_collider").is_some())
        {
            self.warnings.push("its planes and inside colliders are replaced by their fallback shapes".to_owned());
        }
        Ok(())
    }

    /// Every joint below a listed one swings, toward its first child.
    fn old_springs(
        &self,
        json: JsonRef,
        bones: &mut BTreeMap<usize, SpringBone>,
        colliders: &mut Vec<Collider>,
    ) -> Result<()> {
        let (rig, mut groups) = (&self.nodes.rig, Vec::new());
        for group in items(json, "colliderGroups") {
            let first = colliders.len();
            for (sphere, joint) in
                items(group, "colliders").iter().zip(self.joint(group.at("node")).into_iter().cycle())
            {
                let ends = [vector(sphere.at("offset")).unwrap_or_default() * FROM_UNITY; 2];
                colliders.push(Collider { joint, ends, radius: number(sphere, "radius", 0.0) });
                MOST_COLLIDERS.check(colliders.len(), "it has too many colliders")?;
            }
            groups.push(Vec::from_iter(first..colliders.len()));
        }
        for chain in items(json, "boneGroups") {
            let (own, mut pending) = (self.colliders_of(chain, &groups)?, Vec::from_iter(items(chain, "bones")));
            while let Some(node) = pending.pop() {
                let Some(joint) = self.joint(node).filter(|joint| !bones.contains_key(joint)) else { continue };
                let children = items(self.document.follow(node, "nodes")?.1, "children");
                let onward = rig.raw_joints()[joint].rest.translation.normalize_or_zero() * LAST_BONE_METRES;
                let tail = children
                    .iter()
                    .find_map(|child| self.joint(child))
                    .map_or((joint, onward), |child| (child, Vec3::ZERO));
                bones.insert(joint, SpringBone { tail, ..self.spring_bone(joint, chain, chain, &own) });
                MOST_BONES.check(bones.len(), "it has too many spring bones")?;
                pending.extend(children);
            }
        }
        Ok(())
    }
}
