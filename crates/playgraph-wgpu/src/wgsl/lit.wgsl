// Plain colours under one light. It also shows all that a host's own shader has to do.

struct View {
    world_to_clip: mat4x4f,
    toward_light: vec3f,
}

@group(0) @binding(0) var<uniform> view: View;

override double_sided = false;

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) normal: vec3f,
    @location(1) color: vec4f,
}

@vertex
fn vertex(@builtin(vertex_index) vertex: u32, @builtin(instance_index) instance: u32) -> Varyings {
    let v = pg_vertex(vertex, instance);
    return Varyings(view.world_to_clip * vec4(v.position, 1.0), v.normal, v.color);
}

@fragment
fn fragment(in: Varyings, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let normal = pg_unit(select(in.normal, -in.normal, double_sided && !is_front));
    let light = 0.32 + 0.14 * normal.y + 0.7 * max(dot(normal, view.toward_light), 0.0);
    return vec4(in.color.rgb * light, in.color.a);
}
