//! glTF nodes to a rig.

use std::collections::BTreeSet;
use std::ops::Range;

use draco_gltf::JsonRef;

use super::animations::Animation;
use super::document::{Document, array, items, name, numbers};
use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::io::import::order::fingers_last;
use crate::math::{JointMatrix, Transform};
use crate::rig::{RawChannel, RawJoint, Rig};

/// The rig, and where each of the file's nodes went in it.
pub(super) struct Nodes {
    pub rig: Rig,
    pub joints: Vec<Option<usize>>,
    pub channels: Vec<Range<usize>>,
}

/// Every node becomes a joint, except a skinned mesh that nothing depends on.
pub(super) fn read(document: &Document, animations: &[Animation]) -> Result<Nodes> {
    let nodes: Vec<JsonRef> = document.list("nodes").iter().collect();
    let most = document.files.limits.on_joints();
    most.check(nodes.len(), format_args!("it has {} nodes", nodes.len()))?;
    let (parents, order) = tree(document, &nodes)?;
    let is_bone = bones(document, animations, nodes.len())?;
    let (mut joints, mut channels) = (Vec::new(), Vec::new());
    let (mut joint_of, mut channels_of) = (vec![None; nodes.len()], vec![0..0; nodes.len()]);
    for index in fingers_last(order, &parents) {
        let (node, at) = (nodes[index], |error: Error| error.context(format_args!("nodes[{index}]")));
        limits::check_name(name(node)).map_err(at)?;
        let morphs = morphs(document, node, joints.len()).map_err(at)?;
        let needed = is_bone[index] || !morphs.is_empty() || !items(node, "children").is_empty();
        if !needed && is_skinned(document, node) {
            continue;
        }
        joint_of[index] = Some(joints.len());
        channels_of[index] = channels.len()..channels.len() + morphs.len();
        channels.extend(morphs);
        most.check(channels.len(), "it has too many morph weights")?;
        let parent = parents[index].and_then(|parent| joint_of[parent]);
        let joint = RawJoint::new(name(node), parent, transform(node).map_err(at)?);
        joints.push(RawJoint { is_bone: is_bone[index], file_node: Some(index), ..joint });
    }
    for (part, node) in super::vrm::parts(document) {
        if let Some(joint) = joint_of[node] {
            joints[joint].part = Some(part);
        }
    }
    Ok(Nodes { rig: Rig::new(joints, channels)?, joints: joint_of, channels: channels_of })
}

/// Each node's parent, and all nodes depth first.
fn tree(document: &Document, nodes: &[JsonRef]) -> Result<(Vec<Option<usize>>, Vec<usize>)> {
    let mut parents = vec![None; nodes.len()];
    let mut children = vec![Vec::new(); nodes.len()];
    for (index, &node) in nodes.iter().enumerate() {
        for child in items(node, "children") {
            let (child, _) =
                document.follow(child, "nodes").map_err(|error| error.context(format_args!("nodes[{index}]")))?;
            match parents[child].replace(index) {
                None => children[index].push(child),
                Some(other) if other == index => {}
                Some(other) => {
                    return Err(Error::invalid(format!(
                        "nodes[{child}] is a child of both nodes[{other}] and nodes[{index}]"
                    )));
                }
            }
        }
    }
    let mut pending: Vec<usize> = (0..nodes.len()).rev().filter(|&index| parents[index].is_none()).collect();
    let mut order = Vec::with_capacity(nodes.len());
    while let Some(index) = pending.pop() {
        order.push(index);
        pending.extend(children[index].drain(..).rev());
    }
    match children.iter().flatten().next() {
        Some(unreached) => Err(Error::invalid(format!("the parents of nodes[{unreached}] form a cycle"))),
        None => Ok((parents, order)),
    }
}

/// Whether each node is in a skin or animated.
fn bones(document: &Document, animations: &[Animation], count: usize) -> Result<Vec<bool>> {
    let mut is_bone = vec![false; count];
    for (index, skin) in document.list("skins").iter().enumerate() {
        for joint in items(skin, "joints") {
            let found = document.follow(joint, "nodes").map_err(|error| error.context(format_args!("skins[{index}]")));
            is_bone[found?.0] = true;
        }
    }
    for channel in animations.iter().flat_map(|animation| &animation.channels) {
        is_bone[channel.node] = true;
    }
    Ok(is_bone)
}

/// Whether the node has a mesh, all of which follows a skin and not the node.
fn is_skinned(document: &Document, node: JsonRef) -> bool {
    let has_joints = |primitive: JsonRef| primitive.at("attributes").get("JOINTS_0").is_some();
    let mesh = document.follow(node.at("mesh"), "meshes");
    node.get("skin").is_some() && mesh.is_ok_and(|(_, mesh)| items(mesh, "primitives").iter().all(has_joints))
}

fn transform(node: JsonRef) -> Result<Transform> {
    // Some tools write the identity matrix beside the parts, which the specification forbids.
    let matrix = array(node, "matrix")?.map(|matrix| JointMatrix::from_cols_array(&matrix));
    if let Some(matrix) = matrix.filter(|matrix| *matrix != JointMatrix::IDENTITY) {
        return Ok(matrix.to_transform());
    }
    Ok(Transform::new(
        array(node, "translation")?.unwrap_or([0.0; 3]),
        array(node, "rotation")?.unwrap_or([0.0, 0.0, 0.0, 1.0]),
        array(node, "scale")?.unwrap_or([1.0; 3]),
    ))
}

fn morphs(document: &Document, node: JsonRef, joint: usize) -> Result<Vec<RawChannel>> {
    let Some(mesh) = node.get("mesh") else { return Ok(Vec::new()) };
    let (_, mesh) = document.follow(mesh, "meshes")?;
    let primitives = items(mesh, "primitives");
    let count = primitives.iter().map(|primitive| items(primitive, "targets").len()).max().unwrap_or(0);
    document.files.limits.on_joints().check(count, "it has too many morph weights")?;
    let weights = numbers(node, "weights")?.or(numbers(mesh, "weights")?).unwrap_or_default();
    // Most tools put the names on the mesh; UniVRM puts them on each primitive.
    let mut name_lists = [mesh].into_iter().chain(primitives).map(|owner| items(owner.at("extras"), "targetNames"));
    let names = name_lists.find(|names| !names.is_empty()).unwrap_or_default();
    // Older converters name only the accessors. Others name every accessor alike, which says nothing.
    let targets = primitives.iter().map(|primitive| items(primitive, "targets")).find(|all| all.len() == count);
    let accessor =
        |target: JsonRef| document.follow(target.at("POSITION"), "accessors").map_or("", |(_, own)| name(own));
    let others = Vec::from_iter(targets.unwrap_or_default().iter().map(accessor));
    let are_telling =
        BTreeSet::from_iter(&others).len() == count && !others.iter().any(|name| name.starts_with("accessor"));
    let channel = |index| {
        let given = names.get(index).and_then(JsonRef::as_str).filter(|name| !name.is_empty());
        let other = others.get(index).copied().filter(|name| given.is_none() && are_telling && !name.is_empty());
        let (numbered, rest) = (format!("morph{index}"), weights.get(index).copied().unwrap_or(0.0));
        let name = given.or(other).unwrap_or(&numbered);
        limits::check_name(name)?;
        Ok(RawChannel { former_name: other.map(|_| numbered.clone()), ..RawChannel::morph(name, rest, joint) })
    };
    (0..count).map(channel).collect()
}
