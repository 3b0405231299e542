//! Which of a glTF file's nodes are not drawn.

use std::collections::BTreeSet;

use draco_gltf::JsonRef;

use super::document::{Document, items};

/// The nodes outside the default scene, under one that `KHR_node_visibility` hides, or a lower level of `MSFT_lod`.
pub(super) fn hidden_nodes(document: &Document) -> BTreeSet<usize> {
    let (nodes, root) = (Vec::from_iter(document.list("nodes").iter()), document.import.document().as_json());
    let indices = |owner: JsonRef, field| -> Vec<usize> {
        items(owner, field).iter().filter_map(|index| Some(document.follow(index, "nodes").ok()?.0)).collect()
    };
    let with_descendants = |mut pending: Vec<usize>| {
        let mut found = BTreeSet::new();
        while let Some(node) = pending.pop() {
            pending.extend(found.insert(node).then(|| indices(nodes[node], "children")).into_iter().flatten());
        }
        found
    };
    let extension = |node: usize, name| nodes[node].at("extensions").at(name);
    let is_off = |&node: &usize| extension(node, "KHR_node_visibility").at("visible").as_bool() == Some(false);
    let lower_levels = (0..nodes.len()).flat_map(|node| indices(extension(node, "MSFT_lod"), "ids"));
    let mut hidden = with_descendants((0..nodes.len()).filter(is_off).chain(lower_levels).collect());
    let scene = document.follow(root.at("scene"), "scenes").map(|(_, scene)| scene).ok();
    let shown =
        with_descendants(scene.or(document.list("scenes").get(0)).map_or(Vec::new(), |scene| indices(scene, "nodes")));
    // A file whose scene shows no mesh is a library of them.
    if shown.iter().any(|&node| nodes[node].get("mesh").is_some()) {
        hidden.extend((0..nodes.len()).filter(|node| !shown.contains(node)));
    }
    hidden
}
