//! What there is to draw of a model, and how large it is.

use std::collections::BTreeSet;

use playgraph::glam::Vec3;
use playgraph::{Character, Joint, MeshSet, Model, Result, SkinSettings};
use playgraph_tooling::figure::{bones, floor_height};

pub struct Figure {
    pub meshes: MeshSet,
    /// The names of the meshes that are not drawn.
    pub hidden: BTreeSet<String>,
    /// Each bone, with the nearest bone above it.
    pub bones: Vec<(Joint, Option<Joint>)>,
    pub center: Vec3,
    /// The longest side of its box; above 0.
    pub size: f32,
    pub floor: f32,
}

impl Figure {
    pub fn new(model: &Model, posed: &Character) -> Result<Self> {
        let bones = bones(posed.rig());
        let solid = model.meshes().iter().filter(|mesh| !mesh.triangles().is_empty());
        let (meshes, mut points) = (MeshSet::new(solid, SkinSettings::new()), Vec::new());
        for mesh in meshes.meshes() {
            points.extend(mesh.posed_positions(posed.joint_matrices(), posed.floats())?);
        }
        if points.is_empty() {
            points.extend(bones.iter().map(|(bone, _)| posed.joint_matrix(*bone).translation()));
        }
        points.retain(|point| point.is_finite());
        let first = points.first().copied().unwrap_or_default();
        let (low, high) = points.iter().fold((first, first), |(low, high), at| (low.min(*at), high.max(*at)));
        let size = Some((high - low).max_element()).filter(|size| *size > 1e-6).unwrap_or(1.0);
        let floor = floor_height(low.y, size);
        Ok(Self { meshes, hidden: BTreeSet::new(), bones, center: (low + high) / 2.0, size, floor })
    }

    pub fn mesh_names(&self) -> BTreeSet<&str> {
        self.meshes.meshes().iter().map(|mesh| mesh.name()).collect()
    }
}
