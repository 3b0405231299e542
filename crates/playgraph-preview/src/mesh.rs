//! Triangles to draw, borrowed from their owner.

use glam::{Mat4, Vec3};

use crate::Surface;

/// Triangles of one colour, with both sides drawn.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Mesh<'a> {
    positions: &'a [Vec3],
    indices: &'a [u32],
    pub(crate) normals: Option<&'a [Vec3]>,
    pub(crate) color: Vec3,
    pub(crate) transform: Mat4,
    pub(crate) surface: Surface<'a>,
}

impl<'a> Mesh<'a> {
    /// A flat-shaded mesh at the origin, with three indices for each triangle. A triangle with a corner that is not
    /// finite is left out.
    pub fn new(positions: &'a [Vec3], indices: &'a [u32], color: Vec3) -> Self {
        Self { positions, normals: None, indices, color, transform: Mat4::IDENTITY, surface: Surface::default() }
    }

    /// Shades it smoothly, with a normal for each position.
    pub fn with_normals(self, normals: &'a [Vec3]) -> Self {
        Self { normals: Some(normals), ..self }
    }

    /// Gives it textures, vertex colours, alpha or one side. It serves the command, and is no part of the API.
    #[doc(hidden)]
    pub fn with_surface(self, surface: Surface<'a>) -> Self {
        Self { surface, ..self }
    }

    /// Places it in the world.
    pub fn with_transform(self, transform: Mat4) -> Self {
        Self { transform, ..self }
    }

    pub(crate) fn world_positions(&self) -> impl Iterator<Item = Vec3> {
        self.positions.iter().map(|&position| self.transform.transform_point3(position))
    }

    /// Each triangle's vertices.
    pub(crate) fn triangles(&self) -> impl Iterator<Item = [usize; 3]> {
        self.indices.as_chunks::<3>().0.iter().map(|triangle| triangle.map(|corner| corner as usize))
    }

    pub(crate) fn problem(&self) -> Option<String> {
        let count = self.positions.len();
        if let Some(normals) = self.normals.filter(|normals| normals.len() != count) {
            return Some(format!("{} normals for {count} positions; give one each, or none", normals.len()));
        }
        let lists =
            [("texture coordinates", self.surface.tex_coords.len()), ("colours", self.surface.vertex_colors.len())];
        if let Some((what, length)) = lists.into_iter().find(|(_, length)| ![0, count].contains(length)) {
            return Some(format!("{length} {what} for {count} positions; give one each, or none"));
        }
        if !self.indices.len().is_multiple_of(3) {
            return Some(format!("{} indices do not make whole triangles", self.indices.len()));
        }
        let index = self.indices.iter().find(|&&index| index as usize >= count)?;
        Some(format!("index {index} is past the end of its {count} positions"))
    }
}
