//! From a pose to vertices: palettes, skinning on the CPU, and bounds.

mod aabb;
mod blocks;
mod bounds;
mod kernel;
mod palette;
mod set;
mod skinner;
mod vertices;

use crate::math::SimdLevel;
use crate::mesh::InfluenceLimit;

pub use aabb::Aabb;
pub use bounds::MeshBounds;
pub use palette::DualQuaternion;
pub use set::{MeshPart, MeshSet};
pub use skinner::Skinner;
pub use vertices::SkinnedVertices;

/// How the joints that pull on a vertex are blended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SkinMethod {
    /// A weighted sum of matrices, as glTF defines it. Twists and sharp bends lose volume.
    #[default]
    Linear,
    /// Scale is blended linearly, then rotation and translation as dual quaternions. Twists keep their volume.
    DualQuaternion,
}

/// How a mesh is skinned. The default is linear blending with every influence.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[must_use]
#[non_exhaustive]
pub struct SkinSettings {
    /// How joints are blended.
    pub method: SkinMethod,
    /// How many may pull on a vertex.
    pub influences: InfluenceLimit,
    /// The instruction set on the CPU. It never changes a bit of the result.
    pub simd: SimdLevel,
}

impl SkinSettings {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets how joints are blended.
    pub fn method(self, method: SkinMethod) -> Self {
        Self { method, ..self }
    }

    /// Sets how many joints may pull on a vertex.
    pub fn influences(self, influences: InfluenceLimit) -> Self {
        Self { influences, ..self }
    }

    /// Sets the instruction set.
    pub fn simd(self, simd: SimdLevel) -> Self {
        Self { simd, ..self }
    }
}
