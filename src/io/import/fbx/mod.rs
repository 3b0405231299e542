//! FBX. `ufbx` reads the file, converts it to metres with +Y up, and folds pivots and pre-rotations into each node.

mod cycles;
mod meshes;
mod takes;

use std::collections::BTreeSet;
use std::ops::Range;

use glam::{Quat, Vec3};

use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::io::import::files::Files;
use crate::io::import::order::fingers_last;
use crate::math::{JointMatrix, Transform};
use crate::model::Contents;
use crate::rig::{RawChannel, RawJoint, Rig};

/// Where each of the scene's nodes went in the rig, by its `typed_id`.
struct Nodes {
    joints: Vec<Option<usize>>,
    channels: Vec<Range<usize>>,
}

impl Nodes {
    fn joint(&self, node: &ufbx::Node) -> Option<usize> {
        self.joints[id(node)]
    }
}

pub(super) fn parse(bytes: &[u8], files: &Files) -> Result<Contents> {
    let options = ufbx::LoadOpts {
        temp_allocator: allocator(files),
        result_allocator: allocator(files),
        file_format: ufbx::FileFormat::Fbx,
        ignore_embedded: true,
        clean_skin_weights: true,
        generate_missing_normals: true,
        target_axes: ufbx::CoordinateAxes::right_handed_y_up(),
        target_unit_meters: 1.0,
        space_conversion: ufbx::SpaceConversion::ModifyGeometry,
        handedness_conversion_axis: ufbx::MirrorAxis::X,
        // A rig's joints always inherit scale. Where that cannot be cancelled, the scale moves to a child of its own.
        inherit_mode_handling: ufbx::InheritModeHandling::Compensate,
        ..Default::default()
    };
    let scene = ufbx::load_memory(bytes, options).map_err(|error| foreign(error, files))?;
    files.spend(scene.metadata.result_memory_used)?;
    // The scene's own root is not one of the file's nodes.
    let count = scene.nodes.len().saturating_sub(1);
    files.limits.on_joints().check(count, format_args!("it has {count} nodes"))?;
    let mut warnings = Vec::new();
    let (mut joints, channels, nodes) = tree(&scene, files)?;
    if joints.is_empty() {
        return Err(Error::invalid("it has no nodes; is it cut short?"));
    }
    let clips = takes::read(&scene, files, &nodes, &mut warnings)?;
    let animated = clips.iter().flat_map(|clip| &clip.tracks).filter_map(|track| track.target.joint());
    animated.for_each(|joint| joints[joint].is_bone = joints[joint].file_node.is_some());
    let meshes = meshes::read(&scene, files, &nodes, &joints, &mut warnings)?;
    let unread = [(scene.constraints.len(), "constraints"), (scene.cache_deformers.len(), "geometry caches")];
    warnings
        .extend(unread.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!("left out {count} {what}")));
    let mut hidden_nodes = hidden_nodes(&scene, &nodes, &joints);
    // A file that hides every mesh was saved while its skeleton was being worked on.
    if meshes.iter().all(|mesh| mesh.file_node.is_some_and(|node| hidden_nodes.contains(&node))) {
        hidden_nodes.clear();
    }
    Ok(Contents { rig: Rig::new(joints, channels)?, clips, meshes, hidden_nodes, warnings })
}

/// The nodes that are not visible, and all that lies in a group's lower levels of detail. Visibility is not inherited,
/// since riggers hide the bones that props hang from.
fn hidden_nodes(scene: &ufbx::Scene, nodes: &Nodes, joints: &[RawJoint]) -> BTreeSet<usize> {
    let groups = scene.nodes.iter().filter(|node| node.attrib_type == ufbx::ElementType::LodGroup);
    let mut pending: Vec<&ufbx::Node> =
        groups.flat_map(|group| group.children.iter().skip(1)).map(|node| &**node).collect();
    let mut hidden = BTreeSet::new();
    while let Some(node) = pending.pop() {
        pending.extend(node.children.iter().map(|child| &**child).filter(|child| !hidden.contains(&id(child))));
        hidden.insert(id(node));
    }
    hidden.extend(scene.nodes.iter().filter(|node| !node.visible).map(|node| id(node)));
    hidden.into_iter().filter_map(|node| joints[nodes.joints[node]?].file_node).collect()
}

/// Maya writes a morph's name as `deformer.shape`. In Blender's, a dot is part of the name.
fn channel(scene: &ufbx::Scene, morph: &ufbx::BlendChannel, joint: usize) -> RawChannel {
    let whole: &str = &morph.element.name;
    let last = whole.rsplit('.').next().filter(|last| last.starts_with(char::is_alphabetic) && last.len() > 1);
    let is_blenders = matches!(scene.metadata.exporter, ufbx::Exporter::BlenderBinary | ufbx::Exporter::BlenderAscii);
    let shape = whole.split_once('.').map(|(_, shape)| shape).filter(|_| last.is_some() && !is_blenders);
    let (name, former) = (shape.unwrap_or(whole), last.unwrap_or(whole));
    RawChannel {
        former_name: (former != name).then(|| former.to_owned()),
        ..RawChannel::morph(name, morph.weight as f32, joint)
    }
}

/// Every node becomes a joint.
fn tree(scene: &ufbx::Scene, files: &Files) -> Result<(Vec<RawJoint>, Vec<RawChannel>, Nodes)> {
    let count = scene.nodes.len();
    let in_file = |node: &ufbx::Node| !node.is_root && !node.is_scale_helper;
    let mut file_order: Vec<u32> = scene.nodes.iter().filter(|n| in_file(n)).map(|n| n.element.element_id).collect();
    file_order.sort_unstable();
    let mut is_bone: Vec<bool> = scene.nodes.iter().map(|node| node.bone.is_some()).collect();
    for node in scene.skin_clusters.iter().filter_map(|cluster| cluster.bone_node.as_ref()) {
        is_bone[id(node)] = true;
    }
    if scene.bones.is_empty() {
        is_bone.fill(true);
    }
    let (mut joints, mut channels) = (Vec::new(), Vec::new());
    let mut nodes = Nodes { joints: vec![None; count], channels: vec![0..0; count] };
    let mut pending: Vec<&ufbx::Node> = scene.root_node.children.iter().rev().map(|node| &**node).collect();
    let next = || pending.pop().inspect(|node| pending.extend(node.children.iter().rev().map(|node| &**node)));
    let parents: Vec<_> = scene.nodes.iter().map(|node| node.parent.as_ref().map(|parent| id(parent))).collect();
    for index in fingers_last(std::iter::from_fn(next).map(id).collect(), &parents) {
        let node = &scene.nodes[index];
        let first = channels.len();
        limits::check_name(&node.element.name)?;
        for (index, morph) in morphs(node).enumerate() {
            files.limits.on_joints().check(first + index + 1, "it has too many morph weights")?;
            limits::check_name(&morph.element.name)?;
        }
        channels.extend(morphs(node).map(|morph| channel(scene, morph, joints.len())));
        (nodes.joints[id(node)], nodes.channels[id(node)]) = (Some(joints.len()), first..channels.len());
        let name = match &node.parent {
            Some(parent) if node.is_scale_helper => format!("{}_scale", parent.element.name),
            _ => node.element.name.to_string(),
        };
        let ufbx::Transform { translation, rotation, scale } = node.local_transform;
        let rest = Transform { translation: vector(translation), rotation: turn(rotation), scale: vector(scale) };
        joints.push(RawJoint {
            is_bone: is_bone[id(node)] && in_file(node),
            file_node: file_order.binary_search(&node.element.element_id).ok(),
            ..RawJoint::new(name, node.parent.as_ref().and_then(|parent| nodes.joint(parent)), rest)
        });
    }
    Ok((joints, channels, nodes))
}

fn morphs(node: &ufbx::Node) -> impl Iterator<Item = &ufbx::BlendChannel> {
    node.mesh.iter().flat_map(|mesh| &mesh.blend_deformers).flat_map(|deformer| &deformer.channels)
}

fn id(node: &ufbx::Node) -> usize {
    node.element.typed_id as usize
}

/// To `ufbx`, a limit of 0 is none.
fn allocator(files: &Files) -> ufbx::AllocatorOpts {
    ufbx::AllocatorOpts { memory_limit: files.bytes_left().max(1), ..Default::default() }
}

fn foreign(error: ufbx::Error, files: &Files) -> Error {
    match error.type_ {
        ufbx::ErrorType::MemoryLimit => files.too_much(),
        ufbx::ErrorType::OutOfMemory => Error::limit("there is not enough memory to read it"),
        ufbx::ErrorType::TruncatedFile => Error::invalid("this FBX file is cut short"),
        _ => Error::invalid(format!("this FBX file is damaged ({})", error.description)),
    }
}

fn vector(v: ufbx::Vec3) -> Vec3 {
    Vec3::new(v.x as f32, v.y as f32, v.z as f32)
}

fn turn(q: ufbx::Quat) -> Quat {
    Quat::from_array([q.x, q.y, q.z, q.w].map(|number| number as f32))
}

fn matrix(m: &ufbx::Matrix) -> JointMatrix {
    let rows = [[m.m00, m.m01, m.m02, m.m03], [m.m10, m.m11, m.m12, m.m13], [m.m20, m.m21, m.m22, m.m23]];
    JointMatrix { rows: rows.map(|row| row.map(|number| number as f32)) }
}
