//! The materials of FBX.

use std::sync::Arc;

use playgraph::glam::{Affine2, Vec2};
use playgraph_preview::{Alpha, Texture, Wrap};

use super::pictures::Pictures;
use super::{Material, PLAIN};

const MOST_BYTES: usize = 1 << 30;

/// Empty for a file of another format.
pub(super) fn materials(bytes: &[u8], pictures: &mut Pictures) -> Vec<Material> {
    let allocator = || ufbx::AllocatorOpts { memory_limit: MOST_BYTES, ..Default::default() };
    let options = ufbx::LoadOpts {
        temp_allocator: allocator(),
        result_allocator: allocator(),
        file_format: ufbx::FileFormat::Fbx,
        ignore_geometry: true,
        ignore_animation: true,
        use_blender_pbr_material: true,
        ..Default::default()
    };
    let Ok(scene) = ufbx::load_memory(bytes, options) else { return Vec::new() };
    scene.materials.iter().map(|own| material(own, pictures)).collect()
}

/// The texture that holds a picture, which may lie inside a layered one or a shader.
fn picture_in(map: &ufbx::MaterialMap) -> Option<&ufbx::Texture> {
    map.texture.as_ref()?.file_textures.first().map(|texture| &**texture)
}

fn material(own: &ufbx::Material, pictures: &mut Pictures) -> Material {
    let (base, normal) = (picture_in(&own.pbr.base_color), picture_in(&own.pbr.normal_map));
    let color_texture = base.and_then(|base| texture(base, pictures));
    let opacity = Some(&own.pbr.opacity).filter(|map| map.has_value).map_or(1.0, |map| map.value_vec4.x as f32);
    // Tools wire a cut-out's own picture to one of these.
    let is_cut_out = [&own.pbr.opacity, &own.fbx.transparency_color, &own.fbx.transparency_factor]
        .into_iter()
        .any(|map| map.texture.is_some());
    let ufbx::Vec4 { x, y, z, .. } = own.pbr.base_color.value_vec4;
    // A texture takes the place of the colour, where in glTF it multiplies it.
    let is_white = color_texture.is_some() || !own.pbr.base_color.has_value;
    let [red, green, blue] = if is_white { [1.0; 3] } else { [x, y, z].map(|part| part as f32) };
    // Some exporters write 0 where they mean nothing.
    let opacity = if opacity > 0.0 { opacity.min(1.0) } else { 1.0 };
    Material {
        color: Some([red, green, blue, opacity]),
        normal_texture: normal.and_then(|normal| texture(normal, pictures)),
        to_texture: base.or(normal).map_or(Affine2::IDENTITY, to_texture),
        alpha: if is_cut_out || opacity < 1.0 { Alpha::Blend } else { Alpha::Opaque },
        // Beside a texture, vertex colours are mostly masks for a game's shaders.
        uses_vertex_colors: base.is_none(),
        color_texture,
        ..PLAIN.clone()
    }
}

/// FBX counts from the bottom of a picture, and the library's meshes from the top.
fn to_texture(texture: &ufbx::Texture) -> Affine2 {
    let own = &texture.uv_to_texture;
    let own = Affine2::from_cols_array(&[own.m00, own.m10, own.m01, own.m11, own.m03, own.m13].map(|part| part as f32));
    let flip = Affine2::from_scale_angle_translation(Vec2::new(1.0, -1.0), 0.0, Vec2::Y);
    Some(flip * own * flip).filter(|own| texture.has_uv_transform && own.is_finite()).unwrap_or(Affine2::IDENTITY)
}

fn texture(texture: &ufbx::Texture, pictures: &mut Pictures) -> Option<Arc<Texture>> {
    let written =
        [&*texture.relative_filename, &*texture.absolute_filename].into_iter().find(|path| !path.is_empty())?;
    let name = written.rsplit(['/', '\\']).next()?;
    let wraps = [texture.wrap_u, texture.wrap_v].map(|mode| match mode {
        ufbx::WrapMode::Repeat => Wrap::Repeat,
        ufbx::WrapMode::Clamp => Wrap::Clamp,
    });
    pictures.texture((texture.file_index as usize, name), wraps, |pictures| {
        if !texture.content.is_empty() {
            return Ok(texture.content.to_vec());
        }
        // The path is mostly one on the artist's machine.
        let folders = ["", &format!("{}.fbm/", pictures.model_stem()), "textures/", "Textures/"];
        let mut places = [written.to_owned()].into_iter().chain(folders.map(|folder| format!("{folder}{name}")));
        let found = places.find_map(|place| pictures.beside(&place).filter(|path| path.is_file()));
        pictures.read_file(found.ok_or("there is no such file; put it beside the model")?)
    })
}
