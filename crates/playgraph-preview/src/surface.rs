//! What a mesh looks like, beyond its one colour.

use glam::{Vec2, Vec3, Vec4};

use crate::Texture;

/// How a surface's alpha shows, as glTF's `alphaMode`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Alpha {
    /// Alpha is ignored.
    #[default]
    Opaque,
    /// There is a hole wherever alpha is below this.
    Mask(f32),
    /// What lies behind shows through.
    Blend,
}

/// A mesh's material, and what its vertices give to it. Start from the default and fill in what you have.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Surface<'a> {
    /// One for each position, or none. Without them, textures are not drawn.
    pub tex_coords: &'a [Vec2],
    /// Linear RGBA factors, one for each position, or none.
    pub vertex_colors: &'a [[f32; 4]],
    /// In sRGB. It multiplies the mesh's colour.
    pub color_texture: Option<&'a Texture>,
    /// In tangent space, with green up the picture, as in glTF.
    pub normal_texture: Option<&'a Texture>,
    /// Multiplies the slopes in `normal_texture`.
    pub normal_scale: f32,
    /// Multiplies the alpha of the texture and the vertices.
    pub opacity: f32,
    /// How the resulting alpha shows.
    pub alpha: Alpha,
    /// Whether it shows from behind too. It does by default.
    pub is_double_sided: bool,
    /// Whether the light leaves its colour as it is.
    pub is_unlit: bool,
}

impl Default for Surface<'_> {
    fn default() -> Self {
        Self {
            tex_coords: &[],
            vertex_colors: &[],
            color_texture: None,
            normal_texture: None,
            normal_scale: 1.0,
            opacity: 1.0,
            alpha: Alpha::Opaque,
            is_double_sided: true,
            is_unlit: false,
        }
    }
}

/// A surface within one triangle. A point of it is given by each corner's share.
pub(crate) struct Patch<'a> {
    surface: &'a Surface<'a>,
    tex_coords: Option<[Vec2; 3]>,
    colors: [Vec4; 3],
    /// The directions that are right and up in the texture.
    texture_axes: [Vec3; 2],
}

impl<'a> Patch<'a> {
    pub fn new(surface: &'a Surface<'a>, vertices: [usize; 3], [a, b, c]: [Vec3; 3]) -> Self {
        let tex_coords = (!surface.tex_coords.is_empty()).then(|| vertices.map(|vertex| surface.tex_coords[vertex]));
        let colors = vertices.map(|vertex| surface.vertex_colors.get(vertex).map_or(Vec4::ONE, |&color| color.into()));
        let texture_axes = tex_coords.map_or([Vec3::ZERO; 2], |[first, second, third]| {
            let (to_b, to_c) = (second - first, third - first);
            let (right, down) = ((b - a) * to_c.y - (c - a) * to_b.y, (c - a) * to_b.x - (b - a) * to_c.x);
            [right, -down].map(|axis| axis * to_b.perp_dot(to_c).signum())
        });
        Self { surface, tex_coords, colors, texture_axes }
    }

    fn tex_coord(&self, shares: Vec3) -> Option<Vec2> {
        self.tex_coords.map(|[a, b, c]| a * shares.x + b * shares.y + c * shares.z)
    }

    /// The factor of the mesh's colour, with how much of what is behind it hides. None in a hole.
    pub fn color(&self, shares: Vec3) -> Option<Vec4> {
        let [a, b, c] = self.colors;
        let texel = self.surface.color_texture.zip(self.tex_coord(shares)).map(|(texture, at)| texture.color(at));
        let color = (a * shares.x + b * shares.y + c * shares.z) * texel.unwrap_or(Vec4::ONE);
        match (self.surface.alpha, color.w * self.surface.opacity) {
            (Alpha::Blend, alpha) => (alpha > 0.0).then(|| color.with_w(alpha.min(1.0))),
            (Alpha::Mask(cutoff), alpha) if alpha < cutoff => None,
            _ => Some(color.with_w(1.0)),
        }
    }

    /// A unit normal, as the normal texture tilts it.
    pub fn tilt(&self, normal: Vec3, shares: Vec3) -> Vec3 {
        let Some((texture, at)) = self.surface.normal_texture.zip(self.tex_coord(shares)) else { return normal };
        let local = texture.data(at) * 2.0 - 1.0;
        let [right, up] = self.texture_axes.map(|axis| axis.reject_from_normalized(normal).normalize_or_zero());
        ((right * local.x + up * local.y) * self.surface.normal_scale + normal * local.z).normalize_or(normal)
    }
}
