//! Where skinned vertices are written.

use glam::Vec3;

/// The host's buffers that skinned vertices go into, in model space and in the mesh's order.
///
/// Each is written front to back and never read, so it can be mapped memory.
#[derive(Debug)]
#[must_use]
pub struct SkinnedVertices<'a> {
    pub(super) positions: &'a mut [Vec3],
    pub(super) normals: Option<&'a mut [Vec3]>,
    pub(super) tangents: Option<&'a mut [[f32; 4]]>,
}

impl<'a> SkinnedVertices<'a> {
    /// Asks for positions. `bytemuck::cast_slice_mut` makes these from plain arrays or bytes.
    pub fn new(positions: &'a mut [Vec3]) -> Self {
        Self { positions, normals: None, tangents: None }
    }

    /// Asks for normals too. They have unit length, and stay square to the surface under any scale.
    pub fn normals(self, normals: &'a mut [Vec3]) -> Self {
        Self { normals: Some(normals), ..self }
    }

    /// Asks for unit tangents too. The bitangent's sign comes last, and flips where a joint mirrors the mesh.
    pub fn tangents(self, tangents: &'a mut [[f32; 4]]) -> Self {
        Self { tangents: Some(tangents), ..self }
    }

    pub(super) fn split(self, at: usize) -> (Self, Self) {
        let positions = self.positions.split_at_mut(at);
        let normals = self.normals.map(|all| all.split_at_mut(at)).unzip();
        let tangents = self.tangents.map(|all| all.split_at_mut(at)).unzip();
        (
            Self { positions: positions.0, normals: normals.0, tangents: tangents.0 },
            Self { positions: positions.1, normals: normals.1, tangents: tangents.1 },
        )
    }
}
