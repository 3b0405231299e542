//! A graph's own meshes: their vertices, skinning them on the processor, and their bounds.

use std::ffi::c_char;

use playgraph::{Character, SkinnedVertices};

use crate::crowd::PgCharacter;
use crate::graph::{Def, PgGraph};
use crate::indices::{index_or_none, nth};
use crate::math::{PgMatrix, PgVec3};
use crate::mesh_arrays::{Meshes, Part};
use crate::names::lasting;
use crate::pointers::{enough, zeroed};
use crate::status::{Fault, Outcome, PG_STATUS_HANDLE, PG_STATUS_NOT_FOUND, PgStatus, call};

/// One of a graph's meshes. Its arrays last until the graph is destroyed.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct PgMesh {
    /// As in its file.
    pub name: *const c_char,
    /// One for each vertex, in the bind pose.
    pub positions: *const PgVec3,
    /// One for each vertex.
    pub normals: *const PgVec3,
    /// Two for each vertex, or null.
    pub tex_coords: *const f32,
    /// Four for each vertex, as glTF has them, or null.
    pub tangents: *const f32,
    /// Four for each vertex, as linear RGBA, or null.
    pub vertex_colors: *const f32,
    /// Four for each vertex: the entries of its skin that pull on it hardest.
    pub influences: *const u16,
    /// Their four weights, which sum to 1.
    pub weights: *const f32,
    /// Three vertices for each triangle, anticlockwise from its front.
    pub triangles: *const u32,
    /// For each entry of its skin, a joint of the rig. A rigid mesh has one.
    pub skin_joints: *const u32,
    /// For each entry, the inverse of its bind matrix.
    pub inverse_binds: *const PgMatrix,
    /// The length of `positions`.
    pub vertex_count: u32,
    /// A third of the length of `triangles`.
    pub triangle_count: u32,
    /// The entries of its skin.
    pub skin_count: u32,
    /// The index of its node in its file, or `PG_NONE`.
    pub file_node: u32,
    /// Its place among that node's primitives.
    pub primitive: u32,
    /// Its material's index in its file, or `PG_NONE`.
    pub material: u32,
    /// That material's base colour, as linear RGBA.
    pub color: [f32; 4],
    /// Whether its triangles' backs are to be drawn.
    pub is_double_sided: bool,
    /// False for a rigid mesh, which one joint carries.
    pub is_skinned: bool,
    /// Room for later fields.
    pub reserved: [u64; 8],
}

/// A box in model space.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
#[allow(missing_docs, reason = "the names say it")]
pub struct PgBounds {
    pub min: PgVec3,
    pub max: PgVec3,
}

fn floats_or_null<T>(vectors: &[T]) -> *const f32 {
    if vectors.is_empty() { std::ptr::null() } else { vectors.as_ptr().cast() }
}

/// A graph's meshes, if it has any and `character` has their rig.
fn meshes_for<'a>(graph: &'a Def, character: &Character) -> Outcome<&'a Meshes> {
    if !character.rig().accepts(graph.def.rig()) {
        return Err(Fault::new(PG_STATUS_HANDLE, "the graph's meshes are for another rig"));
    }
    if graph.meshes().parts.is_empty() {
        let causes = "its model has none, or it was bundled with `--no-meshes` or loaded with `no_meshes`";
        return Err(Fault::new(PG_STATUS_NOT_FOUND, format!("the graph has no meshes: {causes}")));
    }
    Ok(graph.meshes())
}

/// Describes a mesh.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_graph_mesh(graph: PgGraph, index: u32, mesh: *mut PgMesh) -> PgStatus {
    call(|| {
        let (graph, out) = (graph.get()?, output!(mesh));
        let Part { mesh, influences, weights, skin_joints, .. } = nth("mesh", &graph.meshes().parts, index)?;
        out.write(PgMesh {
            name: lasting(mesh.name()),
            positions: mesh.positions().as_ptr().cast(),
            normals: mesh.normals().as_ptr().cast(),
            tex_coords: floats_or_null(mesh.tex_coords()),
            tangents: floats_or_null(mesh.tangents()),
            vertex_colors: floats_or_null(mesh.vertex_colors()),
            influences: influences.as_ptr().cast(),
            weights: weights.as_ptr().cast(),
            triangles: mesh.triangles().as_ptr(),
            skin_joints: skin_joints.as_ptr(),
            inverse_binds: mesh.skin().inverse_binds().as_ptr().cast(),
            vertex_count: mesh.positions().len() as u32,
            triangle_count: (mesh.triangles().len() / 3) as u32,
            skin_count: skin_joints.len() as u32,
            file_node: index_or_none(mesh.file_node()),
            primitive: mesh.primitive() as u32,
            material: index_or_none(mesh.material()),
            color: mesh.color(),
            is_double_sided: mesh.is_double_sided(),
            is_skinned: mesh.is_skinned(),
            reserved: [0; _],
        });
        Ok(())
    })
}

/// Morphs and skins one of a graph's meshes by a character's pose, in model space. `normals` may be null. Each array has
/// `room` for so many vertices.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_skin_mesh(
    character: PgCharacter,
    graph: PgGraph,
    mesh: u32,
    positions: *mut PgVec3,
    normals: *mut PgVec3,
    room: usize,
) -> PgStatus {
    call(|| {
        character.shown(|shown| {
            let graph = graph.get()?;
            let skinner = &nth("mesh", &meshes_for(&graph, shown)?.parts, mesh)?.skinner;
            let vectors =
                |room| enough(room, skinner.vertex_count()).map(|room| bytemuck::cast_slice_mut(zeroed(room)));
            let mut out = SkinnedVertices::new(vectors(room!(positions, room))?);
            if !normals.is_null() {
                out = out.normals(vectors(room!(normals, room))?);
            }
            Ok(skinner.skin(shown.joint_matrices(), shown.floats(), out)?)
        })
    })
}

/// Gives a box that holds all of a graph's meshes in a character's pose, for culling. It touches no vertex. A graph
/// with no meshes is `PG_STATUS_NOT_FOUND`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pg_bounds(character: PgCharacter, graph: PgGraph, bounds: *mut PgBounds) -> PgStatus {
    call(|| {
        character.shown(|shown| {
            let graph = graph.get()?;
            let found = meshes_for(&graph, shown)?.bounds.of_pose(shown.joint_matrices(), shown.floats())?;
            output!(bounds).write(PgBounds { min: found.min.into(), max: found.max.into() });
            Ok(())
        })
    })
}
