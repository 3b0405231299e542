//! What there is to draw of a model, and how large it is.

use std::collections::BTreeSet;
use std::sync::Arc;

use playgraph::glam::Vec3;
use playgraph::{Character, Joint, JointMatrix, Mesh, MeshSet, Result, Rig, SkinSettings};
use playgraph_tooling::figure::{bones, floor_height};
use playgraph_tooling::materials::Materials;

#[derive(Clone, Copy)]
pub struct Pose<'a> {
    pub joints: &'a [JointMatrix],
    pub floats: &'a [f32],
}

impl<'a> From<&'a Character> for Pose<'a> {
    fn from(character: &'a Character) -> Self {
        Self { joints: character.joint_matrices(), floats: character.floats() }
    }
}

impl Pose<'_> {
    pub fn position(&self, joint: Joint) -> Vec3 {
        self.joints.get(joint.index()).map_or(Vec3::ZERO, JointMatrix::translation)
    }
}

pub struct Figure {
    pub rig: Rig,
    pub meshes: MeshSet,
    pub materials: Arc<Materials>,
    /// The names of the meshes that are not drawn.
    pub hidden: BTreeSet<String>,
    /// Each bone, with the nearest bone above it.
    pub bones: Vec<(Joint, Option<Joint>)>,
    pub center: Vec3,
    /// The [middle](Self::middle) of the pose that it was measured in.
    pub first_middle: Vec3,
    /// The longest side of its box; above 0.
    pub size: f32,
    pub floor: f32,
}

impl Figure {
    pub fn new(rig: &Rig, meshes: &[Mesh], materials: Arc<Materials>, pose: Pose) -> Result<Self> {
        let (bones, solid) = (bones(rig), meshes.iter().filter(|mesh| !mesh.triangles().is_empty()));
        let (meshes, mut points) = (MeshSet::new(solid, SkinSettings::new()), Vec::new());
        for mesh in meshes.meshes() {
            points.extend(mesh.posed_positions(pose.joints, pose.floats)?);
        }
        if points.is_empty() {
            points.extend(bones.iter().map(|(bone, _)| pose.position(*bone)));
        }
        points.retain(|point| point.is_finite());
        let first = points.first().copied().unwrap_or_default();
        let (low, high) = points.iter().fold((first, first), |(low, high), at| (low.min(*at), high.max(*at)));
        let size = Some((high - low).max_element()).filter(|size| *size > 1e-6).unwrap_or(1.0);
        let (center, floor, hidden) = ((low + high) / 2.0, floor_height(low.y, size), BTreeSet::new());
        let figure =
            Self { rig: rig.clone(), meshes, materials, hidden, bones, center, first_middle: center, size, floor };
        Ok(Self { first_middle: figure.middle(pose), ..figure })
    }

    /// A skeleton at rest.
    pub fn of_bones(rig: &Rig) -> Result<Self> {
        Self::new(rig, &[], Arc::default(), Pose { joints: rig.rest_matrices(), floats: &[] })
    }

    /// Where the body is: the mean of the middle half of its bones along each axis, so that a root which stays behind or
    /// a prop which is thrown does not count.
    pub fn middle(&self, pose: Pose) -> Vec3 {
        let points =
            Vec::from_iter(self.bones.iter().map(|(bone, _)| pose.position(*bone)).filter(|at| at.is_finite()));
        Vec3::from([0, 1, 2].map(|axis| {
            let mut values = Vec::from_iter(points.iter().map(|point| point[axis]));
            values.sort_by(f32::total_cmp);
            let middle = &values[values.len() / 4..values.len() - values.len() / 4];
            middle.iter().sum::<f32>() / middle.len().max(1) as f32
        }))
    }

    pub fn mesh_names(&self) -> BTreeSet<&str> {
        self.meshes.meshes().iter().map(|mesh| mesh.name()).collect()
    }
}
