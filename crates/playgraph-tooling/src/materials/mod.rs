//! What a model's meshes look like. The library reads no picture, so the model's file is read again for them.

mod fbx;
mod gltf;
mod pictures;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use playgraph::glam::{Affine2, Vec2};
use playgraph::{Loader, Mesh, Model};
pub use playgraph_preview::{Alpha, Texture, Wrap};

use pictures::Pictures;
pub use pictures::halved;

/// One material of a file.
#[derive(Clone, Debug)]
pub struct Material {
    /// Linear RGBA. None where the mesh's own stands.
    pub color: Option<[f32; 4]>,
    /// In sRGB.
    pub color_texture: Option<Arc<Texture>>,
    /// In tangent space, with green up the picture.
    pub normal_texture: Option<Arc<Texture>>,
    /// Multiplies the normal texture's slopes.
    pub normal_scale: f32,
    /// From a mesh's texture coordinates to both textures'.
    pub to_texture: Affine2,
    /// How its alpha shows.
    pub alpha: Alpha,
    /// Whether it shows from behind too.
    pub is_double_sided: bool,
    /// Whether the light leaves its colour as it is.
    pub is_unlit: bool,
    /// Whether its file has vertex colours multiply it.
    pub uses_vertex_colors: bool,
}

static PLAIN: Material = Material {
    color: None,
    color_texture: None,
    normal_texture: None,
    normal_scale: 1.0,
    to_texture: Affine2::IDENTITY,
    alpha: Alpha::Opaque,
    is_double_sided: true,
    is_unlit: false,
    uses_vertex_colors: true,
};

/// A model's materials, in its file's order.
#[derive(Debug, Default)]
pub struct Materials {
    all: Vec<Material>,
    /// What is not drawn as the file has it, and why. Each begins with the file's name.
    pub warnings: Vec<String>,
    /// The files that they were looked for in.
    pub files: Vec<PathBuf>,
}

impl Materials {
    /// Textures are shrunk until no side is over `longest_side`. What cannot be read is left plain, with a warning.
    pub fn of(model: &Model, loader: &Loader, longest_side: u32) -> Self {
        let path = Path::new(model.file());
        if model.meshes().iter().all(|mesh| mesh.material().is_none()) {
            return Self::default();
        }
        let mut pictures = Pictures::new(loader, path, longest_side);
        let read = pictures.read_file(path.to_owned()).and_then(|bytes| {
            match loader.unpack_gltf(&bytes, path).map_err(|error| error.to_string())? {
                Some((json, buffers)) => Ok(gltf::materials(&json, &buffers, &mut pictures)),
                None => Ok(fbx::materials(&bytes, &mut pictures)),
            }
        });
        pictures.warnings.extend(read.as_ref().err().map(|cause| format!("left out its textures: {cause}")));
        let warnings = pictures.warnings.iter().map(|warning| format!("{}: {warning}", model.file())).collect();
        Self { all: read.unwrap_or_default(), warnings, files: pictures.files }
    }

    /// The material that a mesh of that model has.
    pub fn of_mesh(&self, mesh: &Mesh) -> &Material {
        mesh.material().and_then(|index| self.all.get(index)).unwrap_or(&PLAIN)
    }
}

impl Material {
    /// Linear RGBA. None for bare white, which is what a mesh is that has no material, or whose texture is missing.
    pub fn color_of(&self, mesh: &Mesh) -> Option<[f32; 4]> {
        let color = self.color.unwrap_or(mesh.color());
        let is_painted = self.color_texture.is_some() && !mesh.tex_coords().is_empty();
        let is_white = |color: &[f32; 4]| color.iter().all(|part| *part > 0.99);
        (is_painted || !is_white(&color) || !self.vertex_colors_of(mesh).iter().all(is_white)).then_some(color)
    }

    /// One for each vertex, or none.
    pub fn vertex_colors_of<'a>(&self, mesh: &'a Mesh) -> &'a [[f32; 4]] {
        if self.uses_vertex_colors { mesh.vertex_colors() } else { &[] }
    }

    /// One for each vertex, or none.
    pub fn tex_coords_of(&self, mesh: &Mesh) -> Vec<Vec2> {
        mesh.tex_coords().iter().map(|at| self.to_texture.transform_point2(*at)).collect()
    }
}
