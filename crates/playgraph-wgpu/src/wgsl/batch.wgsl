// The bindings of a `Batch`, and `pg_vertex`, which reads them. `wgsl::batch` fills in the group.

// With these defaults, one pipeline draws every batch. `Batch::constants` turns off what a batch does not use.
override pg_uses_live_poses: bool = true;
override pg_uses_dual_quaternions: bool = true;
override pg_uses_vertex_map: bool = true;
override pg_uses_joint_map: bool = true;

struct PgModel {
    map_layout: PgMapLayout,
    map_center: vec3f,
    has_vertex_map: u32,
    map_half_size: vec3f,
    is_dual: u32,
    vertex_count: u32,
    palette_len: u32,
}

// A vertex in the bind pose. Its influences, then its morphs, lie in `pg_lists` from `first` on.
struct PgRest {
    position: vec3f,
    first: u32,
    normal: vec3f,
    influences: u32,
    tangent: vec4f,
    color: vec4f,
    tex_coord: vec2f,
    morphs: u32,
    part: u32,
}

// An influence is one of these: a weight in x, and a palette entry. A morph is three: what it adds to the position,
// the normal and the tangent, the first with the index of its weight.
struct PgEntry {
    value: vec3f,
    index: u32,
}

struct PgInstance {
    transform: PgMatrix,
    tint: vec4f,
    frame_bits: vec4u,
    weights: vec4f,
    // Where its pose starts in `pg_poses`, and how much of it shows.
    pose: u32,
    live_share: f32,
    user: vec2u,
}

@group(PG_GROUP) @binding(0) var<uniform> pg_model: PgModel;
@group(PG_GROUP) @binding(1) var<storage> pg_rest: array<PgRest>;
@group(PG_GROUP) @binding(2) var<storage> pg_lists: array<PgEntry>;
@group(PG_GROUP) @binding(3) var<storage> pg_instances: array<PgInstance>;
@group(PG_GROUP) @binding(4) var<storage> pg_poses: array<vec4f>;
@group(PG_GROUP) @binding(5) var pg_map: texture_2d_array<f32>;

struct PgVertex {
    // In the world.
    position: vec3f,
    normal: vec3f,
    // Its direction is 0 where the mesh has no tangents, or a vertex map alone is playing.
    tangent: vec4f,
    tex_coord: vec2f,
    // The material's base colour times the instance's tint.
    color: vec4f,
    // Which of the set's meshes it is in.
    part: u32,
    user: vec2u,
}

fn pg_baked_column(instance: u32, column: u32) -> vec4f {
    let frame_bits = pg_instances[instance].frame_bits;
    return pg_map_mix(pg_map, pg_model.map_layout, frame_bits, pg_instances[instance].weights, column);
}

// A live pose and a frame of a joint map have one layout.
fn pg_pose_column(instance: u32, live: bool, column: u32) -> vec4f {
    if live {
        return pg_poses[pg_instances[instance].pose + column];
    }
    return pg_baked_column(instance, column);
}

fn pg_pose_matrix(instance: u32, live: bool, column: u32) -> PgMatrix {
    return PgMatrix(
        pg_pose_column(instance, live, column),
        pg_pose_column(instance, live, column + 1u),
        pg_pose_column(instance, live, column + 2u),
    );
}

// Morphs and skins a vertex, by the instance's live pose or else by the joint map.
fn pg_skinned(vertex: u32, instance: u32, live: bool) -> PgSurface {
    let rest = pg_rest[vertex];
    let is_dual = pg_uses_dual_quaternions && live && pg_model.is_dual != 0u;
    let first_weight = pg_model.palette_len * select(3u, 5u, is_dual);
    let end = rest.first + rest.influences;
    var surface = PgSurface(rest.position, rest.normal, rest.tangent);
    for (var at = end; at < end + 3u * rest.morphs; at += 3u) {
        let morph = pg_lists[at];
        let weight = pg_pose_column(instance, live, first_weight + morph.index / 4u)[morph.index % 4u];
        surface.position += morph.value * weight;
        surface.normal += pg_lists[at + 1u].value * weight;
        surface.tangent += vec4(pg_lists[at + 2u].value * weight, 0.0);
    }
    if is_dual {
        let pivot = pg_pose_column(instance, true, 5u * pg_lists[rest.first].index);
        var sum = PgDualQuaternion();
        for (var at = rest.first; at < end; at++) {
            let column = 5u * pg_lists[at].index;
            let joint = PgDualQuaternion(
                pg_pose_column(instance, true, column),
                pg_pose_column(instance, true, column + 1u),
                pg_pose_matrix(instance, true, column + 2u),
            );
            sum = pg_add_dual_quaternion(sum, joint, pg_lists[at].value.x, pivot);
        }
        return pg_transform(pg_dual_quaternion_matrix(sum), surface);
    }
    var blend = PgMatrix();
    var normal = vec3f();
    for (var at = rest.first; at < end; at++) {
        let joint = pg_pose_matrix(instance, live, 3u * pg_lists[at].index);
        blend += joint * pg_lists[at].value.x;
        normal += pg_turn_normal(joint, surface.normal) * pg_lists[at].value.x;
    }
    let skinned = pg_transform(blend, surface);
    return PgSurface(skinned.position, pg_unit(normal), skinned.tangent);
}

fn pg_from_vertex_map(vertex: u32, instance: u32) -> PgSurface {
    let position = pg_model.map_center + pg_model.map_half_size * pg_baked_column(instance, vertex).xyz;
    return PgSurface(position, pg_baked_column(instance, pg_model.vertex_count + vertex).xyz, vec4(0.0, 0.0, 0.0, 1.0));
}

// The vertices of one instance.
fn pg_vertex_count() -> u32 {
    return pg_model.vertex_count;
}

// Call this with the builtins `vertex_index` and `instance_index`. The pipeline needs no vertex buffers.
fn pg_vertex(vertex: u32, instance: u32) -> PgVertex {
    let share = pg_instances[instance].live_share;
    var surface = PgSurface();
    if pg_uses_vertex_map && share < 1.0 && pg_model.has_vertex_map != 0u {
        surface = pg_from_vertex_map(vertex, instance);
    }
    if pg_uses_joint_map && share < 1.0 && pg_model.has_vertex_map == 0u {
        surface = pg_skinned(vertex, instance, false);
    }
    if pg_uses_live_poses && share > 0.0 {
        let live = pg_skinned(vertex, instance, true);
        surface = PgSurface(
            mix(surface.position, live.position, share),
            mix(surface.normal, live.normal, share),
            vec4(mix(surface.tangent.xyz, live.tangent.xyz, share), live.tangent.w),
        );
    }
    let world = pg_transform(pg_instances[instance].transform, surface);
    return PgVertex(
        world.position,
        world.normal,
        world.tangent,
        pg_rest[vertex].tex_coord,
        pg_rest[vertex].color * pg_instances[instance].tint,
        pg_rest[vertex].part,
        pg_instances[instance].user,
    );
}
