//! Shader source to put in front of your own.
//!
//! Every name in it starts with `pg_` or `Pg`, so keep yours clear of those. What this page lists is part of the API.
//! The other names, and the bindings, may change in any release.

/// Linear and dual quaternion skinning arithmetic, with no bindings: for buffers of your own.
///
/// ```wgsl
/// // A `JointMatrix`: three rows, so that `vec4(p, 1.0) * m` moves a point.
/// alias PgMatrix = mat3x4f;
/// // A point of a mesh. The tangent's w is the bitangent's sign.
/// struct PgSurface { position: vec3f, normal: vec3f, tangent: vec4f }
/// // A `DualQuaternion`, or a weighted sum of them.
/// struct PgDualQuaternion { real: vec4f, dual: vec4f, stretch: PgMatrix }
/// // Normalises, and leaves 0 as 0.
/// fn pg_unit(v: vec3f) -> vec3f
/// // Turns a normal by the inverse transpose, at a length at which joints' results can be summed by weight.
/// fn pg_turn_normal(m: PgMatrix, normal: vec3f) -> vec3f
/// // The normal and the tangent come out with unit length.
/// fn pg_transform(m: PgMatrix, surface: PgSurface) -> PgSurface
/// // Adds a joint to a sum that starts as `PgDualQuaternion()`. `pivot` is the heaviest joint's real part.
/// fn pg_add_dual_quaternion(sum: PgDualQuaternion, joint: PgDualQuaternion, weight: f32, pivot: vec4f) -> PgDualQuaternion
/// fn pg_dual_quaternion_matrix(sum: PgDualQuaternion) -> PgMatrix
/// ```
pub const SKINNING: &str = include_str!("skinning.wgsl");

/// Reading a baked map, with no bindings: for a texture and instance data of your own.
///
/// ```wgsl
/// // May be turned off for a map of one layer, with one row for each frame.
/// override pg_uses_tiles: bool = true;
/// // The fields of `MapLayout` with these names.
/// struct PgMapLayout { width: u32, rows_per_frame: u32, frames_per_layer: u32, layers: u32 }
/// // One column of a whole frame.
/// fn pg_map_texel(map: texture_2d_array<f32>, tiles: PgMapLayout, frame: u32, column: u32) -> vec4f
/// // One column at `BakedFrame::bits`, which may lie between two frames.
/// fn pg_map_sample(map: texture_2d_array<f32>, tiles: PgMapLayout, frame_bits: u32, column: u32) -> vec4f
/// // One column, mixed from the frames and weights of a `FrameMix`.
/// fn pg_map_mix(map: texture_2d_array<f32>, tiles: PgMapLayout, frame_bits: vec4u, weights: vec4f, column: u32) -> vec4f
/// ```
pub const BAKED: &str = include_str!("baked.wgsl");

/// [`SKINNING`] and [`BAKED`], a [`Batch`](crate::Batch)'s bindings in bind group `group`, and these, for a vertex or a
/// compute shader:
///
/// ```wgsl
/// // Position, normal and tangent are in the world. The colour is the material's times the instance's tint, and `part`
/// // is the mesh's place in its set. Fields may be added, so do not construct one.
/// struct PgVertex { position: vec3f, normal: vec3f, tangent: vec4f, tex_coord: vec2f, color: vec4f, part: u32, user: vec2u }
/// // Takes the builtins `vertex_index` and `instance_index`.
/// fn pg_vertex(vertex: u32, instance: u32) -> PgVertex
/// // The vertices of one instance.
/// fn pg_vertex_count() -> u32
/// // `Batch::constants` turns off those that a batch does not use.
/// override pg_uses_live_poses: bool = true;
/// override pg_uses_dual_quaternions: bool = true;
/// override pg_uses_vertex_map: bool = true;
/// override pg_uses_joint_map: bool = true;
/// ```
pub fn batch(group: u32) -> String {
    [SKINNING, BAKED, &include_str!("batch.wgsl").replace("@group(PG_GROUP)", &format!("@group({group})"))].join("\n")
}
