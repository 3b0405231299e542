// Reading a baked map. It declares no bindings, so it fits any shader.

// A pipeline that only plays maps of one layer, with a row for each frame, may turn this off.
override pg_uses_tiles: bool = true;

// The fields of `playgraph::MapLayout` with these names.
struct PgMapLayout {
    width: u32,
    rows_per_frame: u32,
    frames_per_layer: u32,
    layers: u32,
}

fn pg_map_texel(map: texture_2d_array<f32>, tiles: PgMapLayout, frame: u32, column: u32) -> vec4f {
    var at = vec3(column, frame, 0u);
    // Most maps are not tiled, and dividing integers is slow.
    if pg_uses_tiles && (tiles.rows_per_frame > 1u || tiles.layers > 1u) {
        let row = frame % tiles.frames_per_layer * tiles.rows_per_frame + column / tiles.width;
        at = vec3(column % tiles.width, row, frame / tiles.frames_per_layer);
    }
    return textureLoad(map, at.xy, at.z, 0);
}

// One column at a `playgraph::BakedFrame`, given as its `bits`. On a whole frame, the next is not read.
fn pg_map_sample(map: texture_2d_array<f32>, tiles: PgMapLayout, frame_bits: u32, column: u32) -> vec4f {
    let before = pg_map_texel(map, tiles, frame_bits >> 12u, column);
    let after = pg_map_texel(map, tiles, (frame_bits + 4095u) >> 12u, column);
    return mix(before, after, f32(frame_bits & 4095u) / 4096.0);
}

// One column for a `playgraph::FrameMix`, whose unused places come last.
fn pg_map_mix(map: texture_2d_array<f32>, tiles: PgMapLayout, frame_bits: vec4u, weights: vec4f, column: u32) -> vec4f {
    var sum = pg_map_sample(map, tiles, frame_bits.x, column) * weights.x;
    if weights.y > 0.0 {
        sum += pg_map_sample(map, tiles, frame_bits.y, column) * weights.y;
        if weights.z > 0.0 {
            sum += pg_map_sample(map, tiles, frame_bits.z, column) * weights.z;
            sum += pg_map_sample(map, tiles, frame_bits.w, column) * weights.w;
        }
    }
    return sum;
}
