//! FBX meshes, skins and blend shapes.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Vec2, Vec3};

use super::{Nodes, id, matrix, morphs, vector};
use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::io::import::files::Files;
use crate::math::JointMatrix;
use crate::mesh::{Binding, Geometry, Influence, Mesh, Skin};
use crate::rig::RawJoint;

/// One mesh for each material of each node.
pub(super) fn read(
    scene: &ufbx::Scene,
    files: &Files,
    nodes: &Nodes,
    joints: &[RawJoint],
    warnings: &mut Vec<String>,
) -> Result<Vec<Mesh>> {
    files.spend(scene.nodes.iter().map(|node| bytes(node)).fold(0, usize::saturating_add))?;
    let mut meshes = Vec::new();
    for node in &scene.nodes {
        let (Some(mesh), Some(joint)) = (&node.mesh, nodes.joint(node)) else { continue };
        let owner = node.parent.as_deref().filter(|_| node.is_scale_helper).unwrap_or(node);
        let name = owner.element.name.to_string();
        let at = |error: Error| error.context(format_args!("mesh `{name}`"));
        let deformer = mesh.skin_deformers.first().map(|skin| &**skin).filter(|skin| !skin.clusters.is_empty());
        let binding = match deformer {
            Some(deformer) => Binding::Skin(Arc::new(skin(node, joint, deformer, nodes).map_err(at)?)),
            None => Binding::rigid(joint),
        };
        if morphs(node).any(|morph| morph.keyframes.len() > 1) {
            warnings.push(format!("mesh `{name}`: left out the in-between shapes of its morphs"));
        }
        if mesh.skin_deformers.len() > 1 {
            warnings.push(format!("mesh `{name}`: left out every skin after its first"));
        }
        let file_node = nodes.joint(owner).and_then(|joint| joints[joint].file_node).or(Some(0));
        let channels = nodes.channels[id(node)].clone();
        for (primitive, part) in mesh.material_parts.iter().filter(|part| part.num_triangles > 0).enumerate() {
            let mut geometry = geometry(node, mesh, part, deformer).map_err(at)?;
            if let Some(material) = owner.materials.get(part.index as usize) {
                geometry.material = Some(material.element.typed_id as usize);
                let color = &material.pbr.base_color;
                let ufbx::Vec4 { x, y, z, .. } = color.value_vec4;
                geometry.color = if color.has_value { [x, y, z, 1.0].map(|value| value as f32) } else { [1.0; 4] };
            }
            let (name, binding, channels) = (name.clone(), binding.clone(), channels.clone());
            meshes.push(Mesh { name, file_node, primitive, geometry: Arc::new(geometry), binding, channels });
        }
    }
    meshes.sort_by_key(|mesh| mesh.file_node);
    Ok(meshes)
}

/// About what a node's meshes take. Many nodes may share one mesh in the file, and each gets its own here.
fn bytes(node: &ufbx::Node) -> usize {
    let Some(mesh) = &node.mesh else { return 0 };
    let (skin, morphs) = (mesh.skin_deformers.first(), morphs(node).count());
    let each_corner = 4
        * (8 + 4 * usize::from(mesh.vertex_color.exists)
            + 3 * morphs
            + 2 * skin.map_or(0, |skin| skin.max_weights_per_vertex));
    let each_part = size_of::<Mesh>() + node.element.name.len() + 24 * morphs + 12 * mesh.max_face_triangles;
    let skin = skin.map_or(0, |skin| skin.clusters.len() * size_of::<JointMatrix>() + skin.vertices.len());
    let parts = mesh.material_parts.len().saturating_mul(each_part);
    mesh.num_indices.saturating_mul(each_corner).saturating_add(parts).saturating_add(skin)
}

/// A vertex with no weights follows the mesh's own node, which is then the skin's last joint.
fn skin(node: &ufbx::Node, own: usize, deformer: &ufbx::SkinDeformer, nodes: &Nodes) -> Result<Skin> {
    let unbound = (own, matrix(&node.geometry_to_node));
    let bound = deformer.clusters.iter().map(|cluster| {
        let joint = cluster.bone_node.as_ref().and_then(|bone| nodes.joint(bone));
        joint.map_or(unbound, |joint| (joint, matrix(&cluster.geometry_to_bone)))
    });
    let spare = deformer.vertices.iter().any(|vertex| vertex.num_weights == 0).then_some(unbound);
    let (joints, inverse_binds): (Vec<_>, Vec<_>) = bound.chain(spare).unzip();
    if joints.len() > limits::JOINTS {
        return Err(Error::limit(format!("its skin has over {} joints", limits::JOINTS)));
    } else if !inverse_binds.iter().all(JointMatrix::is_finite) {
        return Err(Error::invalid("its skin has a bind matrix that is not finite"));
    }
    Ok(Skin { joints, inverse_binds })
}

fn geometry(
    node: &ufbx::Node,
    mesh: &ufbx::Mesh,
    part: &ufbx::MeshPart,
    skin: Option<&ufbx::SkinDeformer>,
) -> Result<Geometry> {
    let (mut corners, mut scratch) = (Vec::new(), vec![0; 3 * mesh.max_face_triangles]);
    for &face in &part.face_indices {
        let triangles = ufbx::triangulate_face(&mut scratch, mesh, mesh.faces[face as usize]);
        corners.extend(scratch[..3 * triangles as usize].iter().map(|&corner| corner as usize));
    }
    let (corners, triangles) = weld(mesh, &corners);
    let vertices: Vec<usize> = corners.iter().map(|&corner| mesh.vertex_indices[corner] as usize).collect();
    if vertices.iter().any(|&vertex| vertex >= mesh.vertices.len()) {
        return Err(Error::invalid("a face uses a vertex that it lacks"));
    }
    // A skin's bind matrices already hold the offset of the geometry from its node.
    let place = if skin.is_some() { JointMatrix::IDENTITY } else { matrix(&node.geometry_to_node) };
    let morph = |morph: &ufbx::BlendChannel| {
        let Some(shape) = &morph.target_shape else { return Vec::new() };
        // Blender writes a shape's vertex group as a weight for each of its offsets.
        let offset = |&vertex: &usize| {
            let index = ufbx::get_blend_shape_offset_index(shape, vertex) as usize;
            let weight = shape.offset_weights.get(index).map_or(1.0, |&weight| weight as f32);
            shape.position_offsets.get(index).map_or(Vec3::ZERO, |&offset| vector(offset) * weight)
        };
        vertices.iter().map(|vertex| place.transform_vector(offset(vertex))).collect::<Vec<Vec3>>()
    };
    // Normals go by the inverse transpose.
    let rows = place.inverse().unwrap_or_default().rows.map(|row| Vec3::from_slice(&row));
    let turned = |normal: Vec3| (rows[0] * normal.x + rows[1] * normal.y + rows[2] * normal.z).normalize_or(Vec3::Y);
    let geometry = Geometry {
        normals: corners.iter().map(|&corner| turned(normal(mesh, corner))).collect(),
        tex_coords: corners.iter().map(|&corner| tex_coord(mesh, corner)).collect::<Option<_>>().unwrap_or_default(),
        colors: corners.iter().map(|&corner| color(mesh, corner)).collect::<Option<_>>().unwrap_or_default(),
        positions: vertices.iter().map(|&vertex| place.transform_point(vector(mesh.vertices[vertex]))).collect(),
        triangles,
        influences: skin.map_or_else(Vec::new, |skin| influences(skin, &vertices)),
        morphs: morphs(node).map(morph).collect(),
        color: [1.0; 4],
        ..Geometry::default()
    };
    if !geometry.morphs.iter().flatten().chain(&geometry.positions).all(|point| point.is_finite()) {
        return Err(Error::invalid("a position is not finite"));
    }
    Ok(geometry)
}

/// One corner for each vertex, and the triangles over those. The file's own vertices come first and in order; after
/// them come the copies that a hard edge or a seam needs.
fn weld(mesh: &ufbx::Mesh, corners: &[usize]) -> (Vec<usize>, Vec<u32>) {
    let key = |corner: usize| {
        let (normal, at) = (normal(mesh, corner), tex_coord(mesh, corner).unwrap_or_default());
        (mesh.vertex_indices[corner], [normal.x, normal.y, normal.z, at.x, at.y].map(f32::to_bits))
    };
    let distinct: BTreeMap<_, usize> = corners.iter().map(|&corner| (key(corner), corner)).collect();
    let mut previous = None;
    let (mut kept, copies): (Vec<_>, Vec<_>) =
        distinct.into_iter().partition(|((vertex, _), _)| previous.replace(*vertex) != Some(*vertex));
    kept.extend(copies);
    let indices: BTreeMap<_, u32> = kept.iter().map(|&(key, _)| key).zip(0..).collect();
    (kept.iter().map(|&(_, corner)| corner).collect(), corners.iter().map(|&corner| indices[&key(corner)]).collect())
}

fn normal(mesh: &ufbx::Mesh, corner: usize) -> Vec3 {
    let ufbx::VertexVec3 { indices, values, .. } = &mesh.vertex_normal;
    indices.get(corner).and_then(|&index| values.get(index as usize)).map_or(Vec3::Y, |&normal| vector(normal))
}

/// With the origin at the top left, as in glTF.
fn tex_coord(mesh: &ufbx::Mesh, corner: usize) -> Option<Vec2> {
    let at = mesh.vertex_uv.values.get(*mesh.vertex_uv.indices.get(corner)? as usize)?;
    Some(Vec2::new(at.x as f32, 1.0 - at.y as f32)).filter(|at| at.is_finite())
}

/// Colour makes no copy of a vertex, since a baked map holds the vertices in their order.
fn color(mesh: &ufbx::Mesh, corner: usize) -> Option<[f32; 4]> {
    let color = mesh.vertex_color.values.get(*mesh.vertex_color.indices.get(corner)? as usize)?;
    Some([color.x, color.y, color.z, color.w].map(|part| if part.is_finite() { part as f32 } else { 1.0 }))
}

fn influences(skin: &ufbx::SkinDeformer, vertices: &[usize]) -> Vec<Influence> {
    let each = skin.max_weights_per_vertex.max(1).next_multiple_of(4);
    let mut influences = vec![Influence::default(); each * vertices.len()];
    for (own, &vertex) in influences.chunks_mut(each).zip(vertices) {
        let Some(entry) = skin.vertices.get(vertex) else {
            own[0].weight = 1.0;
            continue;
        };
        let weights = skin.weights.iter().skip(entry.weight_begin as usize).take(entry.num_weights as usize);
        let weights = weights.filter(|pull| pull.weight > 0.0 && pull.weight.is_finite());
        let sum: f64 = weights.clone().map(|pull| pull.weight).sum();
        own[0] = Influence { joint: if entry.num_weights == 0 { skin.clusters.len() as u16 } else { 0 }, weight: 1.0 };
        for (influence, pull) in own.iter_mut().zip(weights) {
            *influence = Influence { joint: pull.cluster_index as u16, weight: (pull.weight / sum) as f32 };
        }
    }
    influences
}
