//! A model that is not glTF, made into nodes, meshes, skins and plain materials.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec3;
use serde_json::{Value, json};

use super::Gltf;
use crate::mesh::{InfluenceLimit, Mesh, Skin};
use crate::model::Model;

const VERTICES: Option<u32> = Some(34962);
const INDICES: u32 = 34963;

/// Each joint is the node of the same index.
pub(super) fn make(model: &Model) -> Gltf {
    let rig = model.rig();
    let nodes: Value = rig.joint_names().iter().map(|name| json!({"name": name})).collect();
    let mut gltf = Gltf::new(json!({"nodes": nodes}), (0..rig.joint_count()).map(Some).collect());
    let mut tops = Vec::new();
    for (joint, raw) in rig.raw_joints().iter().enumerate() {
        match raw.parent {
            Some(parent) => gltf.adopt(parent, joint),
            None => tops.push(joint),
        }
    }
    // A skin's joints need a node that holds them all.
    let top = if let [top] = tops[..] { top } else { gltf.push("nodes", json!({"name": "Scene", "children": tops})) };
    (gltf.root["scenes"], gltf.root["scene"]) = (json!([{"nodes": [top]}]), 0.into());

    let (mut by_node, mut materials) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::new());
    let drawn = model.meshes().iter().filter(|mesh| !mesh.triangles().is_empty());
    drawn.for_each(|mesh| by_node.entry(mesh.file_node()).or_default().push(mesh));
    for (file_node, parts) in by_node {
        let (first, channels) = (parts[0], &rig.raw_channels()[parts[0].channels.clone()]);
        let holder =
            if first.is_skinned() { channels.first().and_then(|own| own.joint) } else { Some(first.skin().joints[0]) };
        let Some(node) = holder.or(rig.raw_joints().iter().position(|joint| joint.file_node == file_node)) else {
            continue;
        };
        let primitives: Value = parts.iter().map(|part| gltf.primitive(part, &mut materials)).collect();
        let mut mesh = json!({"name": first.name(), "primitives": primitives});
        if !channels.is_empty() {
            mesh["weights"] = channels.iter().map(|channel| channel.rest).collect();
            mesh["extras"] = json!({"targetNames": Value::from_iter(channels.iter().map(|channel| &*channel.name))});
        }
        gltf.root["nodes"][node]["mesh"] = gltf.push("meshes", mesh).into();
        if first.is_skinned() {
            gltf.root["nodes"][node]["skin"] = gltf.skin(first.skin()).into();
        }
    }
    // Other tools only make an armature of joints that a skin lists.
    let bones = Vec::from_iter((0..rig.joint_count()).filter(|&joint| rig.raw_joints()[joint].is_bone));
    if model.meshes().is_empty() && !bones.is_empty() {
        gltf.push("skins", json!({"joints": bones}));
    }
    gltf
}

impl Gltf {
    fn adopt(&mut self, parent: usize, child: usize) {
        match &mut self.root["nodes"][parent]["children"] {
            Value::Array(children) => children.push(child.into()),
            missing => *missing = json!([child]),
        }
    }

    fn skin(&mut self, skin: &Skin) -> usize {
        let mut listed = BTreeSet::new();
        // A joint may be listed once, so a child that stays in its place stands in the second time.
        let node = |&joint: &usize| {
            if listed.insert(joint) {
                return joint;
            }
            let twin = self.push("nodes", json!({}));
            self.adopt(joint, twin);
            twin
        };
        let joints = Vec::from_iter(skin.joints.iter().map(node));
        let matrices = Vec::from_iter(skin.inverse_binds.iter().flat_map(|matrix| matrix.to_cols_array()));
        let matrices = self.floats(&matrices, 16, None);
        self.push("skins", json!({"joints": joints, "inverseBindMatrices": matrices}))
    }

    fn vectors(&mut self, vectors: impl Iterator<Item = Vec3>) -> Value {
        self.floats(&Vec::from_iter(vectors.flat_map(|vector| vector.to_array())), 3, VERTICES).into()
    }

    /// `materials` has the index that each of the model's has been given.
    fn primitive(&mut self, mesh: &Mesh, materials: &mut BTreeMap<Option<usize>, usize>) -> Value {
        let mut attributes = json!({
            "POSITION": self.vectors(mesh.positions().iter().copied()),
            "NORMAL": self.vectors(mesh.normals().iter().map(|normal| normal.normalize_or(Vec3::Y))),
        });
        if !mesh.tex_coords().is_empty() {
            attributes["TEXCOORD_0"] = self.floats(bytemuck::cast_slice(mesh.tex_coords()), 2, VERTICES).into();
        }
        if mesh.is_skinned() {
            self.influences(mesh, &mut attributes);
        }
        // glTF reverses the triangles of a reflected node by itself, and the mesh has had that done already.
        let corners = mesh
            .triangles()
            .as_chunks()
            .0
            .iter()
            .flat_map(|&[a, b, c]| if mesh.geometry.is_reversed { [a, c, b] } else { [a, b, c] });
        let view = self.view(&Vec::from_iter(corners.flat_map(u32::to_le_bytes)), json!({"target": INDICES}));
        let indices =
            json!({"bufferView": view, "componentType": 5125, "count": mesh.triangles().len(), "type": "SCALAR"});
        let material = *materials.entry(mesh.material()).or_insert_with(|| {
            let color = mesh.color().map(|channel| if channel.is_nan() { 1.0 } else { channel.clamp(0.0, 1.0) });
            self.push("materials", json!({"pbrMetallicRoughness": {"baseColorFactor": color, "metallicFactor": 0}}))
        });
        let mut primitive =
            json!({"attributes": attributes, "indices": self.push("accessors", indices), "material": material});
        if mesh.morph_count() > 0 {
            let target = |moves: &[Vec3]| {
                let moves = (0..mesh.positions().len()).map(|vertex| moves.get(vertex).copied().unwrap_or_default());
                json!({"POSITION": self.vectors(moves)})
            };
            primitive["targets"] = mesh.morphs().map(|morph| morph.positions).map(target).collect();
        }
        primitive
    }

    /// Adds as many sets of four joints and weights as any vertex needs.
    fn influences(&mut self, mesh: &Mesh, attributes: &mut Value) {
        let all =
            Vec::from_iter((0..mesh.positions().len()).map(|vertex| mesh.pulls(vertex, InfluenceLimit::Unlimited)));
        for set in 0..all.iter().map(|pulls| pulls.len().div_ceil(4)).max().unwrap_or(0) {
            let four = || {
                all.iter().flat_map(|pulls| (4 * set..4 * set + 4).map(|at| pulls.get(at).copied().unwrap_or_default()))
            };
            let view = self
                .view(&Vec::from_iter(four().flat_map(|pull| pull.joint.to_le_bytes())), json!({"target": VERTICES}));
            let joints = json!({"bufferView": view, "componentType": 5123, "count": all.len(), "type": "VEC4"});
            attributes[format!("JOINTS_{set}")] = self.push("accessors", joints).into();
            let weights = Vec::from_iter(four().map(|pull| pull.weight));
            attributes[format!("WEIGHTS_{set}")] = self.floats(&weights, 4, VERTICES).into();
        }
    }
}
