//! Meshes, their skins and their morph targets.

mod deform;

use std::sync::Arc;

use glam::Vec3;

use crate::math::JointMatrix;

/// The joints that a mesh is bound to, and where they were when it was bound.
#[derive(Debug)]
pub(crate) struct Skin {
    /// Indices in the rig.
    pub joints: Vec<usize>,
    pub inverse_binds: Vec<JointMatrix>,
}

/// One joint's pull on one vertex.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Influence {
    /// An index in the skin. It is 0 wherever the weight is.
    pub joint: u16,
    pub weight: f32,
}

/// Vertices and triangles, shared by every node that shows them.
#[derive(Debug, Default)]
pub(crate) struct Geometry {
    pub positions: Vec<Vec3>,
    pub triangles: Vec<u32>,
    /// The same number for each vertex, with weights that sum to 1. Empty if the geometry is rigid.
    pub influences: Vec<Influence>,
    /// For each morph target, every vertex's displacement, or nothing if it moves none.
    pub morphs: Vec<Vec<Vec3>>,
    pub color: [f32; 4],
}

/// What moves a mesh.
#[derive(Clone, Debug)]
pub(crate) enum Binding {
    Skin(Arc<Skin>),
    /// The index in the rig of the node that holds it.
    Rigid(usize),
}

/// Triangles of one material at one node of a model: a glTF primitive.
#[derive(Clone, Debug)]
pub struct Mesh {
    pub(crate) name: String,
    pub(crate) file_node: usize,
    pub(crate) primitive: usize,
    pub(crate) geometry: Arc<Geometry>,
    pub(crate) binding: Binding,
    /// The rig's float channels that hold its morph weights.
    pub(crate) channels: std::ops::Range<usize>,
}

impl Mesh {
    /// The name of its node.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its node's index in the file.
    pub fn file_node(&self) -> usize {
        self.file_node
    }

    /// Which of that node's primitives it is.
    pub fn primitive(&self) -> usize {
        self.primitive
    }

    /// The vertices as stored, in the file's order.
    pub fn positions(&self) -> &[Vec3] {
        &self.geometry.positions
    }

    /// Three vertex indices for each triangle. Points and lines have none.
    pub fn triangles(&self) -> &[u32] {
        &self.geometry.triangles
    }

    /// Its material's base colour, as linear RGBA.
    pub fn color(&self) -> [f32; 4] {
        self.geometry.color
    }

    /// Whether a skin deforms it. If not, it moves rigidly with its node.
    pub fn is_skinned(&self) -> bool {
        matches!(self.binding, Binding::Skin(_))
    }

    /// How many morph targets it has.
    pub fn morph_count(&self) -> usize {
        self.channels.len()
    }
}
