//! Several whole bodies on one skeleton, as character packs are sold.

use std::collections::BTreeSet;

use crate::mesh::{InfluenceLimit, Mesh};
use crate::model::Model;
use crate::rig::Part::*;

/// The names of the meshes that each have a head, two hands and two feet, in the file's order.
pub(super) fn bodies(model: &Model) -> Vec<&str> {
    let Some(body) = model.rig().body() else { return Vec::new() };
    let is_whole = |parts: &&[Mesh]| {
        let mut joints = BTreeSet::new();
        for mesh in *parts {
            let heaviest = (0..mesh.positions().len()).flat_map(|vertex| mesh.influences(vertex, InfluenceLimit::One));
            joints.extend(heaviest.filter_map(|(entry, _)| mesh.skin().joint_indices().get(entry)));
        }
        let is_covered = |top: usize| {
            joints.iter().any(|&joint| model.rig().hierarchy().upward(joint).take(8).any(|above| above == top))
        };
        [Head, LeftHand, RightHand, LeftFoot, RightFoot]
            .into_iter()
            .all(|part| body.joint(part).is_some_and(is_covered))
    };
    let mut seen = BTreeSet::new();
    let names =
        model.meshes().chunk_by(|a, b| a.file_node() == b.file_node()).filter(is_whole).map(|parts| parts[0].name());
    names.filter(|name| seen.insert(*name)).collect()
}
