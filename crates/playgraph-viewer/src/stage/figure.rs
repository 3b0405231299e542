//! What there is to draw of a model, and how large it is.

use std::collections::BTreeSet;

use playgraph::glam::Vec3;
use playgraph::{Character, Joint, MeshSet, Model, Result, SkinSettings};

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
        let rig = posed.rig();
        let any_bones = rig.joints().any(|joint| rig.raw_joint(joint).is_bone);
        let is_bone =
            |joint: &Joint| !any_bones || rig.raw_joint(*joint).is_bone || rig.raw_joint(*joint).part.is_some();
        let above = |joint| std::iter::successors(rig.parent(joint), |&joint| rig.parent(joint)).find(is_bone);
        let bones: Vec<_> = rig.joints().filter(is_bone).map(|joint| (joint, above(joint))).collect();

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
        // The floor is at 0 unless the model plainly does not stand on it.
        let floor = if low.y.abs() < 0.2 * size { 0.0 } else { low.y };
        Ok(Self { meshes, hidden: BTreeSet::new(), bones, center: (low + high) / 2.0, size, floor })
    }

    /// The distance between the grid's thick lines: the power of ten that suits its size.
    pub fn grid_spacing(&self) -> f32 {
        10f32.powf((self.size / 2.0).log10().round())
    }

    pub fn mesh_names(&self) -> BTreeSet<&str> {
        self.meshes.meshes().iter().map(|mesh| mesh.name()).collect()
    }
}
