//! The structs that `batch.wgsl` reads, byte for byte, and filling those of a model.

use bytemuck::{Pod, Zeroable};
use playgraph::{BakedMap, JointMatrix, MapKind, MeshSet, SkinMethod};

/// `PgModel`.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Header {
    map_layout: [u32; 4],
    map_center: [f32; 3],
    has_vertex_map: u32,
    map_half_size: [f32; 3],
    is_dual: u32,
    vertex_count: u32,
    palette_len: u32,
    padding: [u32; 2],
}

/// `PgRest`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Rest {
    position: [f32; 3],
    first: u32,
    normal: [f32; 3],
    influences: u32,
    tangent: [f32; 4],
    color: [f32; 4],
    tex_coord: [f32; 2],
    morphs: u32,
    part: u32,
}

/// `PgEntry`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Entry {
    value: [f32; 3],
    index: u32,
}

/// `PgInstance`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct InstanceRecord {
    pub transform: JointMatrix,
    pub tint: [f32; 4],
    pub frame_bits: [u32; 4],
    pub weights: [f32; 4],
    pub pose: u32,
    pub live_share: f32,
    pub user: [u32; 2],
}

pub(crate) fn header(set: &MeshSet, map: Option<&BakedMap>) -> Header {
    let live = Header {
        is_dual: (set.settings().method == SkinMethod::DualQuaternion).into(),
        vertex_count: set.vertex_count() as u32,
        palette_len: set.palette_len() as u32,
        ..Header::default()
    };
    let Some(map) = map else { return live };
    let layout = map.layout();
    Header {
        map_layout: [layout.width, layout.rows_per_frame, layout.frames_per_layer, layout.layers],
        map_center: map.bounds().center().into(),
        map_half_size: map.bounds().half_size().into(),
        has_vertex_map: (map.kind() == MapKind::Vertices).into(),
        ..live
    }
}

/// Each vertex lists only the joints and the morph targets that move it, so neither has a fixed limit or cost.
pub(crate) fn vertices(set: &MeshSet) -> (Vec<Rest>, Vec<Entry>) {
    let (mut rest, mut lists) = (Vec::with_capacity(set.vertex_count()), Vec::new());
    for (index, (mesh, part)) in (0..).zip(set.meshes().iter().zip(set.parts())) {
        for (vertex, (&position, &normal)) in mesh.positions().iter().zip(mesh.normals()).enumerate() {
            let first = lists.len();
            let pull =
                |(entry, weight)| Entry { value: [weight, 0.0, 0.0], index: (part.palette.start + entry) as u32 };
            lists.extend(mesh.influences(vertex, set.settings().influences).map(pull));
            let first_morph = lists.len();
            for (weight, target) in part.morphs.clone().zip(mesh.morphs()) {
                let moves = [target.positions, target.normals, target.tangents];
                let moves = moves.map(|all| all.get(vertex).map_or([0.0; 3], |by| by.to_array()));
                if moves != [[0.0; 3]; 3] {
                    lists.extend(moves.map(|value| Entry { value, index: weight as u32 }));
                }
            }
            rest.push(Rest {
                position: position.into(),
                first: first as u32,
                normal: normal.into(),
                influences: (first_morph - first) as u32,
                tangent: mesh.tangents().get(vertex).copied().unwrap_or([0.0, 0.0, 0.0, 1.0]),
                color: mesh.color(),
                tex_coord: mesh.tex_coords().get(vertex).copied().unwrap_or_default().into(),
                morphs: (lists.len() - first_morph) as u32 / 3,
                part: index,
            });
        }
    }
    (rest, lists)
}
