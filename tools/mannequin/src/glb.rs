//! Writes the body, rig and clips as binary glTF.

use std::collections::BTreeMap;

use glam::{Mat4, Quat, Vec3};
use serde_json::{Value, json};

use crate::body::{Body, MATERIALS, MORPHS, Vertex};
use crate::clips::{Clip, KEYS_PER_SECOND};
use crate::rig::{self, JOINTS, ROOT};

const UNSIGNED_BYTE: u32 = 5121;
const UNSIGNED_SHORT: u32 = 5123;
pub const FLOAT: u32 = 5126;
const VERTEX_BUFFER: u32 = 34962;
const INDEX_BUFFER: u32 = 34963;

/// Joints are the first nodes, and the mesh follows them.
const BODY_NODE: usize = JOINTS;
/// A channel that moves less than this is constant.
const STILL: f32 = 2e-5;

pub fn write(body: &Body, clips: &[Clip]) -> Vec<u8> {
    let mut buffer = Buffer::default();

    let unbind = (0..JOINTS).flat_map(|joint| Mat4::from_translation(-rig::rest_position(joint)).to_cols_array());
    let unbind = buffer.floats(&unbind.collect::<Vec<_>>(), 16, None);
    // The bind matrices may not share a view with the keys; writing the mesh between them keeps them apart.
    let primitives: Vec<_> = (0..MATERIALS.len()).map(|material| primitive(&mut buffer, body, material)).collect();
    let animations: Vec<_> = clips.iter().map(|clip| animation(&mut buffer, clip)).collect();

    let mut nodes: Vec<_> = (0..JOINTS).map(node).collect();
    nodes.push(json!({ "name": "body", "mesh": 0, "skin": 0 }));
    let materials = MATERIALS.map(|(name, color)| {
        let color = color.extend(1.0).to_array();
        let surface = json!({ "baseColorFactor": color, "metallicFactor": 0, "roughnessFactor": 0.7 });
        json!({ "name": name, "pbrMetallicRoughness": surface })
    });
    let mesh = json!({
        "name": "body",
        "primitives": primitives,
        "weights": [0, 0, 0],
        "extras": { "targetNames": MORPHS },
    });
    let document = json!({
        "asset": { "version": "2.0", "generator": "playgraph-mannequin", "copyright": "MIT OR Apache-2.0" },
        "scene": 0,
        "scenes": [{ "name": "mannequin", "nodes": [ROOT, BODY_NODE] }],
        "nodes": nodes,
        "skins": [{ "skeleton": ROOT, "joints": Vec::from_iter(0..JOINTS), "inverseBindMatrices": unbind }],
        "meshes": [mesh],
        "materials": materials,
        "animations": animations,
        "accessors": buffer.accessors,
        "bufferViews": buffer.views,
        "buffers": [{ "byteLength": buffer.bytes.len() }],
    });

    let mut text = document.to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let word = |value: usize| (value as u32).to_le_bytes();
    let header = [*b"glTF", word(2), word(28 + text.len() + buffer.bytes.len()), word(text.len()), *b"JSON"];
    [header.as_flattened(), &text, &word(buffer.bytes.len()), b"BIN\0", &buffer.bytes].concat()
}

fn node(joint: usize) -> Value {
    let mut node = json!({ "name": rig::name(joint), "translation": rig::rest_offset(joint).to_array() });
    let children: Vec<_> = (0..JOINTS).filter(|&child| rig::parent(child) == Some(joint)).collect();
    if !children.is_empty() {
        node["children"] = json!(children);
    }
    node
}

fn primitive(buffer: &mut Buffer, body: &Body, material: usize) -> Value {
    let mut used = body.indices[material].clone();
    used.sort_unstable();
    used.dedup();
    let vertices: Vec<_> = used.iter().map(|&index| &body.vertices[index as usize]).collect();
    let renumber = |index| (used.partition_point(|other| other < index) as u16).to_le_bytes();
    let indices: Vec<_> = body.indices[material].iter().flat_map(renumber).collect();
    let joints: Vec<_> = vertices.iter().flat_map(|vertex| vertex.joints.map(|joint| joint as u8)).collect();
    let weights: Vec<_> = vertices.iter().flat_map(|vertex| vertex.weights).collect();

    let mut vectors = |field: &dyn Fn(&Vertex) -> Vec3| {
        let values: Vec<_> = vertices.iter().flat_map(|vertex| field(vertex).to_array()).collect();
        buffer.bounded(&values, 3, Some(VERTEX_BUFFER))
    };
    let targets: Vec<_> = (0..MORPHS.len()).map(|i| json!({ "POSITION": vectors(&|v| v.morphs[i]) })).collect();
    let (positions, normals) = (vectors(&|v| v.position), vectors(&|v| v.normal));
    json!({
        "material": material,
        "targets": targets,
        "indices": buffer.accessor(&indices, UNSIGNED_SHORT, 1, indices.len() / 2, Some(INDEX_BUFFER)),
        "attributes": {
            "POSITION": positions,
            "NORMAL": normals,
            "JOINTS_0": buffer.accessor(&joints, UNSIGNED_BYTE, 4, vertices.len(), Some(VERTEX_BUFFER)),
            "WEIGHTS_0": buffer.floats(&weights, 4, Some(VERTEX_BUFFER)),
        },
    })
}

fn animation(buffer: &mut Buffer, clip: &Clip) -> Value {
    let (mut channels, mut samplers) = (Vec::new(), Vec::new());
    let mut channel = |node: usize, path: &str, mut values: Vec<f32>, rest: &[f32]| {
        let width = rest.len();
        let near = |a: &[f32], b: &[f32]| a.iter().zip(b).all(|(a, b)| (a - b).abs() < STILL);
        if values.chunks(width).all(|key| near(key, rest)) {
            return;
        }
        if values.chunks(width).all(|key| near(key, &values[..width])) {
            values.truncate(width);
        } else if clip.looping {
            // The ends already agree to within rounding; this makes them identical.
            let last = values.len() - width;
            values.copy_within(..width, last);
        }
        let input = buffer.times(values.len() / width);
        let output = buffer.floats(&values, if path == "weights" { 1 } else { width }, None);
        channels.push(json!({ "sampler": samplers.len(), "target": { "node": node, "path": path } }));
        samplers.push(json!({ "input": input, "output": output }));
    };
    for joint in 0..JOINTS {
        let translations = clip.poses.iter().flat_map(|pose| pose.translations[joint].to_array());
        channel(joint, "translation", translations.collect(), &rig::rest_offset(joint).to_array());
        // Neighbouring keys share a hemisphere, so that a plain lerp takes the short way round.
        let rotations = clip.poses.iter().scan(Quat::IDENTITY, |before, pose| {
            let rotation = pose.rotations[joint].normalize();
            *before = if rotation.dot(*before) < 0.0 { -rotation } else { rotation };
            Some(before.to_array())
        });
        channel(joint, "rotation", rotations.flatten().collect(), &Quat::IDENTITY.to_array());
    }
    channel(BODY_NODE, "weights", clip.poses.iter().flat_map(|pose| pose.morphs.to_array()).collect(), &[0.0; 3]);
    json!({ "name": clip.name, "channels": channels, "samplers": samplers })
}

#[derive(Default)]
struct Buffer {
    bytes: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Value>,
    /// The accessor of key times for each number of keys.
    timelines: BTreeMap<usize, usize>,
}

impl Buffer {
    fn accessor(&mut self, data: &[u8], component: u32, width: usize, count: usize, target: Option<u32>) -> usize {
        // Data with no GPU target shares one view, which keeps the JSON small.
        if target.is_some() || self.views.last().is_none_or(|view| view.get("target").is_some()) {
            self.views.push(json!({ "buffer": 0, "byteOffset": self.bytes.len(), "byteLength": 0 }));
        }
        let view = self.views.len() - 1;
        let offset = self.views[view]["byteLength"].as_u64().unwrap_or(0) as usize;
        self.views[view]["byteLength"] = json!(offset + data.len());
        if let Some(target) = target {
            self.views[view]["target"] = json!(target);
        }
        self.bytes.extend(data);
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        let kind = match width {
            1 => "SCALAR".to_owned(),
            16 => "MAT4".to_owned(),
            _ => format!("VEC{width}"),
        };
        self.accessors.push(json!({
            "bufferView": view,
            "byteOffset": offset,
            "componentType": component,
            "count": count,
            "type": kind,
        }));
        self.accessors.len() - 1
    }

    fn floats(&mut self, values: &[f32], width: usize, target: Option<u32>) -> usize {
        let data: Vec<_> = values.iter().flat_map(|value| value.to_le_bytes()).collect();
        self.accessor(&data, FLOAT, width, values.len() / width, target)
    }

    /// Floats with the `min` and `max` that glTF requires of positions and key times.
    fn bounded(&mut self, values: &[f32], width: usize, target: Option<u32>) -> usize {
        let index = self.floats(values, width, target);
        for (name, pick) in [("min", f32::min as fn(f32, f32) -> f32), ("max", f32::max)] {
            let extremes = (0..width).map(|i| values[i..].iter().copied().step_by(width).reduce(pick));
            self.accessors[index][name] = json!(extremes.collect::<Vec<_>>());
        }
        index
    }

    fn times(&mut self, keys: usize) -> usize {
        if !self.timelines.contains_key(&keys) {
            let times: Vec<_> = (0..keys).map(|key| key as f32 / KEYS_PER_SECOND).collect();
            let index = self.bounded(&times, 1, None);
            self.timelines.insert(keys, index);
        }
        self.timelines[&keys]
    }
}
