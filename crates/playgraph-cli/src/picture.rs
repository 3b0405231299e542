//! Drawing moments of a run, all from one camera that travels with the character.

use anyhow::Result;
use playgraph::glam::{Mat4, Vec3, Vec3Swizzles};
use playgraph::{Character, JointMatrix, Rig};
use playgraph_preview::{Bounds, Camera, Ground, Image, Mesh, Scene};
use playgraph_tooling::figure::{bones, floor_height, grid_spacing};

const BONE_COLOR: Vec3 = Vec3::new(0.85, 0.35, 0.08);
/// White is what a textured material is without its texture, and would vanish against the studio.
const CLAY: Vec3 = Vec3::new(0.42, 0.47, 0.56);

pub struct Moment {
    joints: Vec<JointMatrix>,
    floats: Vec<f32>,
    position: Vec3,
    yaw: f32,
}

impl Moment {
    pub fn of(character: &Character, position: Vec3, yaw: f32) -> Self {
        Self { joints: character.joint_matrices().to_vec(), floats: character.floats().to_vec(), position, yaw }
    }

    /// From model space to a world whose origin stays under the character.
    fn place(&self) -> Mat4 {
        Mat4::from_translation(Vec3::Y * self.position.y) * Mat4::from_rotation_y(self.yaw)
    }
}

/// What is drawn: the meshes or, with none, the bones.
pub struct Figure<'a> {
    pub rig: &'a Rig,
    pub meshes: Vec<&'a playgraph::Mesh>,
}

struct Shape {
    positions: Vec<Vec3>,
    triangles: Vec<u32>,
    color: Vec3,
}

impl Figure<'_> {
    fn shapes(&self, moment: &Moment) -> Result<Vec<Shape>> {
        if self.meshes.is_empty() {
            return Ok(vec![self.bones(&moment.joints)]);
        }
        let shape = |mesh: &&playgraph::Mesh| {
            let color =
                Some(Vec3::from_slice(&mesh.color())).filter(|color| color.min_element() < 0.99).unwrap_or(CLAY);
            let positions = mesh.posed_positions(&moment.joints, &moment.floats)?;
            Ok(Shape { positions, triangles: mesh.triangles().to_vec(), color })
        };
        self.meshes.iter().map(shape).collect()
    }

    /// A spindle from each bone to the one above it, and a knob on each.
    fn bones(&self, joints: &[JointMatrix]) -> Shape {
        let (rig, at) = (self.rig, |joint: playgraph::Joint| joints[joint.index()].translation());
        let bones = bones(rig);
        let rest = Bounds::of(bones.iter().map(|(joint, _)| rig.rest_matrices()[joint.index()].translation()));
        let size = Some((rest.max - rest.min).max_element()).filter(|size| *size > 0.0).unwrap_or(1.0);
        let mut shape = Shape { positions: Vec::new(), triangles: Vec::new(), color: BONE_COLOR };
        let mut spindle = |from: Vec3, to: Vec3, waist: f32, radius: f32| {
            let Some(along) = (to - from).try_normalize() else { return };
            let ((u, v), first) = (along.any_orthonormal_pair(), shape.positions.len() as u32);
            shape.positions.extend([u, v, -u, -v].map(|out| from.lerp(to, waist) + out * radius));
            shape.positions.extend([from, to]);
            let faces = (0..4).flat_map(|side| [4, (side + 1) % 4, side, 5, side, (side + 1) % 4]);
            shape.triangles.extend(faces.map(|corner| first + corner));
        };
        for (joint, above) in bones {
            let knob = Vec3::Y * size * 0.012;
            spindle(at(joint) - knob, at(joint) + knob, 0.5, knob.y);
            if let Some(above) = above {
                spindle(at(above), at(joint), 0.2, (0.14 * at(above).distance(at(joint))).min(0.025 * size));
            }
        }
        shape
    }

    pub fn bounds(&self, moment: &Moment) -> Result<Bounds> {
        let (shapes, place) = (self.shapes(moment)?, moment.place());
        Ok(Bounds::of(shapes.iter().flat_map(|shape| &shape.positions).map(|at| place.transform_point3(*at))))
    }

    /// `bounds` holds every moment of the run.
    pub fn draw(&self, moment: &Moment, bounds: Bounds, degrees: f32, [width, height]: [u32; 2]) -> Result<Image> {
        let (shapes, size) = (self.shapes(moment)?, (bounds.max - bounds.min).max_element());
        let ground = Ground::new()
            .with_height(floor_height(bounds.min.y, size))
            .with_grid_spacing(0.5 * grid_spacing(size))
            .with_grid_offset(-moment.position.xz());
        let meshes = shapes.iter().map(|shape| Mesh::new(&shape.positions, &shape.triangles, shape.color));
        let meshes = meshes.map(|mesh| mesh.with_transform(moment.place()));
        let scene = Scene::new(meshes).with_ground(Some(ground)).with_supersampling(2);
        let (sin, cos) = degrees.to_radians().sin_cos();
        Ok(scene.render(&Camera::perspective(bounds, Vec3::new(sin, 0.22, cos), 20.0), width, height)?)
    }
}
