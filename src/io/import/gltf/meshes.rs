//! glTF meshes and skins.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use draco_gltf::{JsonRef, MeshIndex, PackedGeometry, PrimitiveIndex, PrimitiveMode};
use glam::Vec3;

use super::document::{Document, array, decode, foreign, items, name};
use super::nodes::Nodes;
use crate::base::error::{Error, Result};
use crate::math::JointMatrix;
use crate::mesh::{Binding, Geometry, Influence, Mesh, Skin, normalize_weights};

pub(super) fn read(document: &Document, nodes: &Nodes) -> Result<Vec<Mesh>> {
    let skins = document.list("skins").iter().enumerate().map(|(index, json)| {
        skin(document, json, nodes).map(Arc::new).map_err(|error| error.context(format_args!("skins[{index}]")))
    });
    let skins = skins.collect::<Result<Vec<_>>>()?;
    let mut geometries = HashMap::new();
    let mut meshes = Vec::new();
    for (file_node, node) in document.list("nodes").iter().enumerate() {
        let at = |error: Error| error.context(format_args!("nodes[{file_node}]"));
        let Some(mesh) = node.get("mesh") else { continue };
        let (mesh_index, mesh) = document.follow(mesh, "meshes").map_err(at)?;
        let skin = node.get("skin").map(|skin| document.follow(skin, "skins")).transpose().map_err(at)?;
        for (primitive, json) in items(mesh, "primitives").iter().enumerate() {
            let at = |error: Error| error.context(format_args!("meshes[{mesh_index}].primitives[{primitive}]"));
            if json.at("attributes").get("POSITION").is_none() {
                continue;
            }
            if let Entry::Vacant(entry) = geometries.entry((mesh_index, primitive)) {
                let read =
                    geometry(document, PrimitiveIndex::new(MeshIndex(mesh_index), primitive), json).map_err(at)?;
                let joints = read.influences.iter().map(|influence| usize::from(influence.joint) + 1).max();
                entry.insert((Arc::new(read), joints));
            }
            let (geometry, joints) = geometries[&(mesh_index, primitive)].clone();
            let binding = match (skin.map(|(index, _)| &skins[index]), joints, nodes.joints[file_node]) {
                (Some(skin), Some(joints), _) if joints > skin.joints.len() => {
                    let (joint, count) = (joints - 1, skin.joints.len());
                    return Err(at(Error::invalid(format!(
                        "a vertex follows joint {joint}, and its skin has {count}"
                    ))));
                }
                (Some(skin), Some(_), _) => Binding::Skin(skin.clone()),
                (_, _, Some(joint)) => Binding::rigid(joint),
                (_, _, None) => continue,
            };
            document.files.spend(name(node).len())?;
            let (name, channels) = (name(node).to_owned(), nodes.channels[file_node].clone());
            meshes.push(Mesh { name, file_node: Some(file_node), primitive, geometry, binding, channels });
        }
    }
    Ok(meshes)
}

fn skin(document: &Document, json: JsonRef, nodes: &Nodes) -> Result<Skin> {
    let joints = items(json, "joints").iter().filter_map(|node| nodes.joints[document.follow(node, "nodes").ok()?.0]);
    let joints: Vec<usize> = joints.collect();
    document.files.limits.on_joints().check(joints.len(), "it has too many joints")?;
    let Some(accessor) = json.get("inverseBindMatrices") else {
        return Ok(Skin { inverse_binds: vec![JointMatrix::IDENTITY; joints.len()], joints });
    };
    let numbers = document.floats(accessor, "MAT4", 16)?;
    let inverse_binds: Vec<_> =
        numbers.as_chunks().0.iter().take(joints.len()).map(JointMatrix::from_cols_array).collect();
    if inverse_binds.len() < joints.len() || !inverse_binds.iter().all(JointMatrix::is_finite) {
        return Err(Error::invalid(format!(
            "it needs a finite inverse bind matrix for each of {} joints",
            joints.len()
        )));
    }
    Ok(Skin { joints, inverse_binds })
}

fn geometry(document: &Document, index: PrimitiveIndex, json: JsonRef) -> Result<Geometry> {
    let packed = document.import.read_primitive(index).map_err(|error| foreign(error, document.files))?;
    let attributes = packed.attributes().iter().map(|attribute| attribute.bytes().len());
    document.files.spend(attributes.sum::<usize>())?;
    // A strip or a fan has three corners for each index.
    document.spend(packed.indices().map_or(packed.vertex_count(), |indices| indices.count()).saturating_mul(3))?;
    let positions = points(attribute(document, &packed, "POSITION", 3)?.unwrap_or_default())?;
    let morphs = |semantic: &str| {
        let morph = |target: JsonRef| {
            let Some(accessor) = target.get(semantic) else { return Ok(Vec::new()) };
            let displacements = document.floats(accessor, "VEC3", 3)?;
            if displacements.len() != 3 * positions.len() {
                return Err(Error::invalid("a morph target has another number of vertices than its mesh"));
            }
            if semantic == "POSITION" { points(displacements) } else { Ok(shading(displacements)) }
        };
        items(json, "targets").iter().map(morph).collect::<Result<Vec<_>>>()
    };
    let optional = |semantic, width| attribute(document, &packed, semantic, width).map(Option::unwrap_or_default);
    let material = document.follow(json.at("material"), "materials").ok();
    let surface = material.map(|(_, material)| material).unwrap_or_default().at("pbrMetallicRoughness");
    Ok(Geometry {
        triangles: triangles(&packed, positions.len())?,
        influences: influences(document, &packed, positions.len())?,
        normals: shading(optional("NORMAL", 3)?),
        tangents: shading(optional("TANGENT", 4)?),
        tex_coords: shading(optional("TEXCOORD_0", 2)?),
        colors: colors(document, &packed),
        morphs: morphs("POSITION")?,
        morph_normals: morphs("NORMAL")?,
        morph_tangents: morphs("TANGENT")?,
        color: array(surface, "baseColorFactor").ok().flatten().unwrap_or([1.0; 4]),
        material: material.map(|(index, _)| index),
        is_double_sided: material.is_some_and(|(_, material)| material.at("doubleSided").as_bool() == Some(true)),
        positions,
        ..Geometry::default()
    })
}

/// They have three numbers or four. Any that cannot be read are left out, since they change no pose.
fn colors(document: &Document, packed: &PackedGeometry) -> Vec<[f32; 4]> {
    let read = |width| attribute(document, packed, "COLOR_0", width).ok().flatten();
    let opaque = |rgb| shading::<Vec3>(rgb).into_iter().map(|color| color.extend(1.0).to_array()).collect();
    read(4).map(shading).or_else(|| read(3).map(opaque)).unwrap_or_default()
}

/// Exporters write NaN for a degenerate triangle's normal or tangent. That is no reason to refuse the file.
fn shading<T: bytemuck::Pod>(mut numbers: Vec<f32>) -> Vec<T> {
    numbers.iter_mut().filter(|number| !number.is_finite()).for_each(|number| *number = 0.0);
    bytemuck::cast_slice(&numbers).to_vec()
}

fn points(numbers: Vec<f32>) -> Result<Vec<Vec3>> {
    if !numbers.iter().all(|number| number.is_finite()) {
        return Err(Error::invalid("a position is not finite"));
    }
    Ok(numbers.as_chunks().0.iter().copied().map(Vec3::from_array).collect())
}

fn attribute(document: &Document, packed: &PackedGeometry, semantic: &str, width: u8) -> Result<Option<Vec<f32>>> {
    let Some(found) = packed.attributes().iter().find(|found| found.semantic() == semantic) else { return Ok(None) };
    if found.components() != width || found.count() != packed.vertex_count() {
        return Err(Error::invalid(format!("{semantic} must have {width} numbers for each vertex")));
    }
    document.spend(found.count() * usize::from(width))?;
    decode(found.bytes(), found.component_type().to_gltf(), found.normalized()).map(Some)
}

fn triangles(packed: &PackedGeometry, vertices: usize) -> Result<Vec<u32>> {
    let indices: Vec<u32> = match packed.indices() {
        None => (0..vertices as u32).collect(),
        Some(indices) => {
            let little_endian = |bytes: &[u8]| bytes.iter().rev().fold(0, |index, &byte| index << 8 | u32::from(byte));
            indices.bytes().chunks((indices.bytes().len() / indices.count().max(1)).max(1)).map(little_endian).collect()
        }
    };
    if let Some(index) = indices.iter().find(|&&index| index as usize >= vertices) {
        return Err(Error::invalid(format!("it uses vertex {index}, and has {vertices}")));
    }
    let corners = 2..indices.len();
    Ok(match packed.mode() {
        PrimitiveMode::Triangles => indices[..indices.len() / 3 * 3].to_vec(),
        PrimitiveMode::TriangleStrip => {
            corners.flat_map(|i| [i - 2, i - 1 + i % 2, i - i % 2].map(|i| indices[i])).collect()
        }
        PrimitiveMode::TriangleFan => corners.flat_map(|i| [i - 1, i, 0].map(|i| indices[i])).collect(),
        _ => Vec::new(),
    })
}

/// Weights are scaled to sum to 1. A vertex with none follows the skin's first joint.
fn influences(document: &Document, packed: &PackedGeometry, vertices: usize) -> Result<Vec<Influence>> {
    let mut sets = Vec::new();
    while let Some(joints) = attribute(document, packed, &format!("JOINTS_{}", sets.len()), 4)? {
        let weights = attribute(document, packed, &format!("WEIGHTS_{}", sets.len()), 4)?;
        sets.push((joints, weights.ok_or_else(|| Error::invalid("it has JOINTS without their WEIGHTS"))?));
    }
    let mut influences = Vec::with_capacity(vertices * 4 * sets.len());
    for vertex in 0..if sets.is_empty() { 0 } else { vertices } {
        let first = influences.len();
        for (joints, weights) in &sets {
            influences.extend((4 * vertex..4 * vertex + 4).map(|i| match weights[i] {
                weight if weight > 0.0 && weight.is_finite() => Influence { joint: joints[i] as u16, weight },
                _ => Influence::default(),
            }));
        }
        normalize_weights(&mut influences[first..]);
    }
    Ok(influences)
}
