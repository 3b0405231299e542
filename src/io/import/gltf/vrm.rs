//! The tables in which VRM files say which node is which part of the body.

use draco_gltf::JsonRef;

use super::document::{Document, items};
use crate::rig::Part;

/// Entries for parts that the standard body lacks (eyes, jaw), or for no node, are passed over.
pub(super) fn parts(document: &Document) -> Vec<(Part, usize)> {
    let extensions = document.import.document().as_json().at("extensions");
    let node = |entry: JsonRef| Some(document.follow(entry.at("node"), "nodes").ok()?.0);
    let old = items(extensions.at("VRM").at("humanoid"), "humanBones");
    let find = |part: Part| {
        // The 0.x names are ours with a small first letter. 1.0 renames two joints of each thumb.
        let name = part.name()[..1].to_lowercase() + &part.name()[1..];
        let renamed = name.replace("ThumbProximal", "ThumbMetacarpal").replace("ThumbIntermediate", "ThumbProximal");
        let new = |extension| node(extensions.at(extension).at("humanoid").at("humanBones").at(&renamed));
        let old = || old.iter().find(|entry| entry.at("bone").as_str() == Some(&name)).and_then(node);
        Some((part, new("VRMC_vrm").or_else(|| new("VRMC_vrm_animation")).or_else(old)?))
    };
    Part::ALL.into_iter().filter_map(find).collect()
}
