// The floor, the figures, their shadows and the trail. It follows `playgraph_wgpu::wgsl::batch(1)`.

struct View {
    world_to_clip: mat4x4f,
    clip_to_world: mat4x4f,
    eye: vec3f,
    floor: f32,
    // Where the origin lies on the grid, the distance between thick lines, and how far away they fade.
    grid: vec4f,
}

@group(0) @binding(0) var<uniform> view: View;

const LIGHT = vec3f(-0.3, 0.74, 0.6);
const SKY = vec3f(0.017, 0.020, 0.028);
const FLOOR = vec3f(0.050, 0.057, 0.073);

// egui shows a texture's numbers as they are, so they are encoded here.
fn encode(color: vec3f) -> vec4f {
    return vec4(pow(color, vec3(1.0 / 2.2)), 1.0);
}

struct Screen {
    @builtin(position) clip: vec4f,
    @location(0) ray: vec3f,
}

@vertex
fn floor_vertex(@builtin(vertex_index) index: u32) -> Screen {
    let at = vec2(f32(index / 2u), f32(index % 2u)) * 4.0 - 1.0;
    let point = view.clip_to_world * vec4(at, 0.9, 1.0);
    return Screen(vec4(at, 1.0, 1.0), point.xyz / point.w - view.eye);
}

// Lines keep their width on the screen, and fade where they would crowd together.
fn grid_lines(at: vec2f) -> f32 {
    let pixel = max(fwidth(at), vec2(1e-6));
    let near = saturate(1.0 - abs(at - round(at)) / pixel) * saturate(1.0 - 4.0 * pixel);
    return max(near.x, near.y);
}

@fragment
fn floor_fragment(in: Screen) -> @location(0) vec4f {
    let along = (view.floor - view.eye.y) / in.ray.y;
    let at = view.eye.xz + in.ray.xz * along;
    let cell = (at + view.grid.xy) / view.grid.z;
    let lines = max(grid_lines(cell), 0.3 * grid_lines(4.0 * cell));
    let haze = smoothstep(0.0, 1.0, length(at) / view.grid.w);
    let color = mix(FLOOR * (1.0 + 1.6 * lines), SKY, haze);
    return encode(select(SKY, color, along > 0.0 && haze < 1.0));
}

// All of the shadows lie at one depth, behind everything, so that no pixel is darkened twice.
@vertex
fn shadow_vertex(@builtin(vertex_index) vertex: u32, @builtin(instance_index) instance: u32) -> @builtin(position) vec4f {
    let at = pg_vertex(vertex, instance).position;
    return view.world_to_clip * vec4(at - LIGHT * ((at.y - view.floor) / LIGHT.y), 1.0);
}

struct Shadow {
    @builtin(frag_depth) depth: f32,
    @location(0) color: vec4f,
}

@fragment
fn shadow_fragment() -> Shadow {
    return Shadow(0.9999999, vec4(0.0, 0.0, 0.0, 0.3));
}

struct Surface {
    @builtin(position) clip: vec4f,
    @location(0) normal: vec3f,
    @location(1) color: vec3f,
    @location(2) to_eye: vec3f,
}

@vertex
fn figure_vertex(@builtin(vertex_index) vertex: u32, @builtin(instance_index) instance: u32) -> Surface {
    let v = pg_vertex(vertex, instance);
    // A textured material is white without its texture. A tint for each mesh tells them apart.
    let clay = 0.5 + 0.13 * cos(2.4 * f32(v.part) + vec3(0.0, 0.9, 2.2));
    let color = select(v.color.rgb, clay, all(v.color.rgb > vec3(0.99)));
    return Surface(view.world_to_clip * vec4(v.position, 1.0), v.normal, color, view.eye - v.position);
}

@fragment
fn figure_fragment(in: Surface, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let normal = pg_unit(select(-in.normal, in.normal, is_front));
    let facing = saturate(dot(normal, pg_unit(in.to_eye)));
    let key = vec3(0.74, 0.69, 0.62) * saturate(dot(normal, LIGHT));
    let ambient = vec3(0.13, 0.15, 0.20) * (1.0 + 0.4 * normal.y) + 0.2 * facing;
    let rim = vec3(0.05, 0.07, 0.11) * pow(1.0 - facing, 3.0);
    return encode(in.color * (key + ambient) + rim);
}

struct Ribbon {
    @builtin(position) clip: vec4f,
    @location(0) opacity: f32,
}

@vertex
fn trail_vertex(@location(0) corner: vec4f) -> Ribbon {
    return Ribbon(view.world_to_clip * vec4(corner.xyz, 1.0), corner.w);
}

@fragment
fn trail_fragment(in: Ribbon) -> @location(0) vec4f {
    return vec4(1.0, 0.75, 0.36, in.opacity);
}
