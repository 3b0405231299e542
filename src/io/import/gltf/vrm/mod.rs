//! What VRM 0.x, VRM 1.0 and VRMA add to glTF: which node is which part of the body, and the avatar's moving parts.

mod face;
mod springs;

use std::collections::BTreeMap;

use draco_gltf::JsonRef;
use glam::Vec3;

use super::document::{Document, items};
use super::nodes::Nodes;
use crate::base::error::Result;
use crate::base::limits::Limit;
use crate::clip::RawClip;
use crate::rig::vrm::{Constraint, ConstraintKind, VrmParts};
use crate::rig::{Part, RawChannel, Rig};

/// 0.x leaves its offsets in Unity's axes.
const FROM_UNITY: Vec3 = Vec3::new(1.0, 1.0, -1.0);
/// More than these are not read. No avatar comes near them.
const MOST_EXPRESSIONS: usize = 1024;
const MOST_MORPHS: usize = 1024;
const MOST_CONSTRAINTS: Limit = Limit::ceiling(1024);

/// The node that a humanoid table gives a bone, which 0.x and 1.0 may name differently.
fn bone(document: &Document, old_name: &str, new_name: &str) -> Option<usize> {
    let extensions = document.import.document().as_json().at("extensions");
    let node = |entry: JsonRef| Some(document.follow(entry.at("node"), "nodes").ok()?.0);
    let new = |extension| node(extensions.at(extension).at("humanoid").at("humanBones").at(new_name));
    let old = items(extensions.at("VRM").at("humanoid"), "humanBones");
    let old = || old.iter().find(|entry| entry.at("bone").as_str() == Some(old_name)).and_then(node);
    new("VRMC_vrm").or_else(|| new("VRMC_vrm_animation")).or_else(old)
}

/// Entries for parts that the standard body lacks (eyes, jaw), or for no node, are passed over.
pub(super) fn parts(document: &Document) -> Vec<(Part, usize)> {
    let find = |part: Part| {
        // The 0.x names are ours with a small first letter. 1.0 renames two joints of each thumb.
        let name = part.name()[..1].to_lowercase() + &part.name()[1..];
        let renamed = name.replace("ThumbProximal", "ThumbMetacarpal").replace("ThumbIntermediate", "ThumbProximal");
        Some((part, bone(document, &name, &renamed)?))
    };
    Part::ALL.into_iter().filter_map(find).collect()
}

struct Reading<'a, 'd> {
    document: &'a Document<'d>,
    nodes: &'a Nodes,
    /// The nodes that have morphs, by index.
    with_morphs: Vec<(usize, JsonRef<'d>)>,
    /// The channels that are added after the rig's own.
    channels: Vec<RawChannel>,
    warnings: &'a mut Vec<String>,
}

/// The rig with its avatar's parts, and channels for the expressions and the gaze. A VRMA's clips get keys for those.
pub(super) fn complete(
    document: &Document,
    nodes: &Nodes,
    clips: &mut [RawClip],
    warnings: &mut Vec<String>,
) -> Result<Rig> {
    let with_morphs = document.list("nodes").iter().enumerate().filter(|(node, _)| !nodes.channels[*node].is_empty());
    let mut reading =
        Reading { document, nodes, with_morphs: with_morphs.take(256).collect(), channels: Vec::new(), warnings };
    let (expressions, gaze, constraints) = (reading.expressions(), reading.gaze(), reading.constraints()?);
    let (springs, colliders) = reading.springs()?;
    if reading.extension("VRMC_vrm_animation").as_object().is_some() {
        clips.iter().try_for_each(|clip| clip.check(&nodes.rig))?;
        reading.key_channels(clips);
    }
    if reading.channels.is_empty() && constraints.is_empty() && springs.is_empty() {
        return Ok(nodes.rig.clone());
    }
    nodes.rig.with_vrm(VrmParts { expressions, gaze, constraints, springs, colliders }, reading.channels)
}

fn fields(object: JsonRef<'_>) -> impl Iterator<Item = (&str, JsonRef<'_>)> {
    object.as_object().into_iter().flat_map(|object| object.iter())
}

/// Numbers are held within a million, so that nothing made of them overflows.
fn bounded(number: JsonRef) -> Option<f32> {
    number.as_f64().map(|number| number.clamp(-1e6, 1e6) as f32)
}

fn number(object: JsonRef, field: &str, default: f32) -> f32 {
    bounded(object.at(field)).unwrap_or(default)
}

/// `[x, y, z]` in 1.0, and `{"x": ..}` in 0.x.
fn vector(json: JsonRef) -> Option<Vec3> {
    match json.as_array() {
        Some(list) => Some(Vec3::new(bounded(list.get(0)?)?, bounded(list.get(1)?)?, bounded(list.get(2)?)?)),
        None => json.as_object().map(|_| ["x", "y", "z"].map(|axis| number(json, axis, 0.0)).into()),
    }
}

impl<'d> Reading<'_, 'd> {
    fn extension(&self, name: &str) -> JsonRef<'d> {
        self.document.import.document().as_json().at("extensions").at(name)
    }

    fn joint(&self, node: JsonRef) -> Option<usize> {
        self.nodes.joints[self.document.follow(node, "nodes").ok()?.0]
    }

    fn bone(&self, name: &str) -> Option<usize> {
        self.nodes.joints[bone(self.document, name, name)?]
    }

    /// Adds a channel such as `expression.happy`, and returns its index.
    fn channel(&mut self, kind: &str, name: &str) -> usize {
        self.channels.push(RawChannel::curve(format!("{kind}.{name}"), 0.0));
        self.nodes.rig.channel_count() + self.channels.len() - 1
    }

    fn constraint(&self, node: usize, json: JsonRef) -> Option<Constraint> {
        let (name, json) = fields(json).find(|(name, _)| ["roll", "aim", "rotation"].contains(name))?;
        let axis = |field| {
            let name = json.at(field).as_str()?;
            Some(Vec3::AXES["XYZ".find(name.chars().last()?)?] * if name.starts_with("Negative") { -1.0 } else { 1.0 })
        };
        let kind = match name {
            "roll" => ConstraintKind::Roll(axis("rollAxis")?),
            "aim" => ConstraintKind::Aim(axis("aimAxis")?),
            _ => ConstraintKind::Rotation,
        };
        let (joint, source) = (self.nodes.joints[node]?, self.joint(json.at("source"))?);
        Some(Constraint { joint, source, kind, weight: number(json, "weight", 1.0).clamp(0.0, 1.0) })
    }

    fn constraints(&mut self) -> Result<Vec<Constraint>> {
        let nodes = self.document.list("nodes").iter().enumerate();
        let written = nodes.filter_map(|(node, json)| Some((node, json.at("extensions").get("VRMC_node_constraint")?)));
        let written = Vec::from_iter(written);
        MOST_CONSTRAINTS.check(written.len(), "it has too many node constraints")?;
        let read = written.iter().filter_map(|&(node, json)| self.constraint(node, json.at("constraint")));
        let (mut waiting, mut ordered) = (BTreeMap::from_iter(read.map(|own| (own.joint, own))), Vec::new());
        let hierarchy = self.nodes.rig.hierarchy();
        // A round takes those that read nothing that is still to be moved. What is left at the end is in a ring.
        for _ in 0..64 {
            let is_ready = |own: &&Constraint| {
                let above =
                    hierarchy.upward(own.source).skip(1).take(64).chain(hierarchy.upward(own.joint).skip(1).take(64));
                let above = above.filter(|&joint| joint != own.joint && matches!(own.kind, ConstraintKind::Aim(_)));
                !above.chain([own.source]).any(|joint| waiting.contains_key(&joint))
            };
            let ready = Vec::from_iter(waiting.values().filter(is_ready).map(|own| own.joint));
            ordered.extend(ready.iter().filter_map(|joint| waiting.remove(joint)));
        }
        let broken = written.len() - ordered.len();
        self.warnings.extend(
            (broken > 0).then(|| format!("left out {broken} node constraints that are malformed or form a ring")),
        );
        Ok(ordered)
    }
}
