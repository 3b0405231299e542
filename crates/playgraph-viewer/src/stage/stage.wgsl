// The floor, the figures, their shadows and the trail. It follows `playgraph_wgpu::wgsl::batch(1)`.

struct View {
    world_to_clip: mat4x4f,
    clip_to_world: mat4x4f,
    eye: vec3f,
    floor: f32,
    // Where the origin lies on the grid, the distance between thick lines, and how far away they fade.
    grid: vec4f,
    // The point that the camera looks at, from which the floor fades.
    focus: vec4f,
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
    let haze = smoothstep(0.0, 1.0, distance(at, view.focus.xz) / view.grid.w);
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

struct Material {
    color: vec4f,
    // From a mesh's texture coordinates to the textures'.
    across: vec2f,
    down: vec2f,
    offset: vec2f,
    // The surface is solid where its alpha is at least this.
    cutoff: f32,
    // 0 where there is no normal texture.
    normal_scale: f32,
    is_double_sided: f32,
    is_unlit: f32,
}

@group(2) @binding(0) var<uniform> material: Material;
@group(2) @binding(1) var color_texture: texture_2d<f32>;
@group(2) @binding(2) var color_sampler: sampler;
@group(2) @binding(3) var normal_texture: texture_2d<f32>;
@group(2) @binding(4) var normal_sampler: sampler;

struct Surface {
    @builtin(position) clip: vec4f,
    @location(0) normal: vec3f,
    @location(1) color: vec4f,
    @location(2) to_eye: vec3f,
    @location(3) tex_coord: vec2f,
}

@vertex
fn figure_vertex(
    @builtin(vertex_index) vertex: u32,
    @builtin(instance_index) instance: u32,
    @location(0) color: vec4f,
) -> Surface {
    let v = pg_vertex(vertex, instance);
    let tex_coord = material.across * v.tex_coord.x + material.down * v.tex_coord.y + material.offset;
    let clip = view.world_to_clip * vec4(v.position, 1.0);
    return Surface(clip, v.normal, material.color * color, view.eye - v.position, tex_coord);
}

// The texture's axes come from how its coordinates change across the screen, so a mesh needs no tangents.
fn tilted_normal(in: Surface) -> vec3f {
    let normal = pg_unit(in.normal);
    if material.normal_scale == 0.0 {
        return normal;
    }
    let local = textureSample(normal_texture, normal_sampler, in.tex_coord).xyz * 2.0 - 1.0;
    let moves = mat2x3f(dpdx(-in.to_eye), dpdy(-in.to_eye));
    let shifts = mat2x2f(dpdx(in.tex_coord), dpdy(in.tex_coord));
    // Both are of the order of a pixel squared, which is too short to be told from nothing.
    let area = determinant(shifts);
    let unit = select(1.0 / area, 0.0, area == 0.0);
    let right = (moves[0] * shifts[1].y - moves[1] * shifts[0].y) * unit;
    let up = (moves[0] * shifts[1].x - moves[1] * shifts[0].x) * unit;
    let slope = pg_unit(right - normal * dot(normal, right)) * local.x + pg_unit(up - normal * dot(normal, up)) * local.y;
    return pg_unit(slope * material.normal_scale + normal * local.z);
}

fn shade(in: Surface, is_front: bool) -> vec4f {
    let color = in.color * textureSample(color_texture, color_sampler, in.tex_coord);
    let normal = tilted_normal(in) * select(-1.0, 1.0, is_front);
    let facing = saturate(dot(normal, pg_unit(in.to_eye)));
    let key = vec3(0.74, 0.69, 0.62) * saturate(dot(normal, LIGHT));
    let ambient = vec3(0.13, 0.15, 0.20) * (1.0 + 0.4 * normal.y) + 0.2 * facing;
    let rim = vec3(0.05, 0.07, 0.11) * pow(1.0 - facing, 3.0);
    let lit = select(color.rgb * (key + ambient) + rim, color.rgb, material.is_unlit != 0.0);
    return vec4(encode(lit).rgb, color.a);
}

@fragment
fn figure_fragment(in: Surface, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let color = shade(in, is_front);
    if color.a < material.cutoff || !(is_front || material.is_double_sided != 0.0) {
        discard;
    }
    return vec4(color.rgb, 1.0);
}

// What is left of a surface that blends, once its solid parts have been drawn.
@fragment
fn glass_fragment(in: Surface, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let color = shade(in, is_front);
    return vec4(color.rgb, select(0.0, saturate(color.a), is_front || material.is_double_sided != 0.0));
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
