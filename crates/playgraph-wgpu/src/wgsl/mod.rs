//! Shader source to put in front of your own. Every name in it starts with `pg_` or `Pg`.

/// Linear and dual quaternion skinning arithmetic, with no bindings: for buffers of your own.
pub const SKINNING: &str = include_str!("skinning.wgsl");

/// Reading a baked map, with no bindings: for a texture and instance data of your own.
pub const BAKED: &str = include_str!("baked.wgsl");

/// Both of those, a [`Batch`](crate::Batch)'s bindings in bind group `group`, and
/// `fn pg_vertex(vertex_index: u32, instance_index: u32) -> PgVertex`, for a vertex or a compute shader.
///
/// A `PgVertex` has `position`, `normal` and `tangent` in the world, `tex_coord`, `color`, `part` and `user`.
pub fn batch(group: u32) -> String {
    [SKINNING, BAKED, &include_str!("batch.wgsl").replace("@group(PG_GROUP)", &format!("@group({group})"))].join("\n")
}
