//! Drawing moments of a run, all from one camera that travels with the character.

use anyhow::Result;
use playgraph::glam::{Mat4, Vec2, Vec3, Vec3Swizzles};
use playgraph::{Character, JointMatrix, Rig, SkinSettings, SkinnedVertices, Skinner};
use playgraph_preview::{Bounds, Camera, Ground, Image, Mesh, Scene, Surface};
use playgraph_tooling::figure::{bones, floor_height, grid_spacing};
use playgraph_tooling::materials::{Material, Materials};

const BONE_COLOR: Vec3 = Vec3::new(0.85, 0.35, 0.08);
/// Stands in for bare white, which would vanish against the studio.
const CLAY: [f32; 4] = [0.42, 0.47, 0.56, 1.0];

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
    pub materials: &'a Materials,
}

#[derive(Default)]
struct Shape<'a> {
    positions: Vec<Vec3>,
    triangles: Vec<u32>,
    /// The bones have no normals and no texture coordinates.
    normals: Vec<Vec3>,
    tex_coords: Vec<Vec2>,
    color: Vec3,
    surface: Surface<'a>,
}

impl Shape<'_> {
    fn mesh(&self) -> Mesh<'_> {
        let mut surface = self.surface;
        surface.tex_coords = &self.tex_coords;
        let mesh = Mesh::new(&self.positions, &self.triangles, self.color).with_surface(surface);
        if self.normals.is_empty() { mesh } else { mesh.with_normals(&self.normals) }
    }
}

fn surface<'a>(material: &'a Material, mesh: &'a playgraph::Mesh, opacity: f32) -> Surface<'a> {
    let mut surface = Surface::default();
    surface.vertex_colors = material.vertex_colors_of(mesh);
    surface.color_texture = material.color_texture.as_deref();
    (surface.normal_texture, surface.normal_scale) = (material.normal_texture.as_deref(), material.normal_scale);
    (surface.alpha, surface.opacity) = (material.alpha, opacity);
    (surface.is_double_sided, surface.is_unlit) = (material.is_double_sided, material.is_unlit);
    surface
}

impl<'a> Figure<'a> {
    fn shapes(&self, moment: &Moment) -> Result<Vec<Shape<'a>>> {
        if self.meshes.is_empty() {
            return Ok(vec![self.bones(&moment.joints)]);
        }
        let shape = |&mesh: &&'a playgraph::Mesh| {
            let material = self.materials.of_mesh(mesh);
            let color = material.color_of(mesh).unwrap_or(CLAY);
            let [mut positions, mut normals] = [0; 2].map(|_| vec![Vec3::ZERO; mesh.positions().len()]);
            let vertices = SkinnedVertices::new(&mut positions).normals(&mut normals);
            Skinner::new(mesh, SkinSettings::new()).skin(&moment.joints, &moment.floats, vertices)?;
            Ok(Shape {
                positions,
                normals,
                triangles: mesh.triangles().to_vec(),
                tex_coords: material.tex_coords_of(mesh),
                color: Vec3::from_slice(&color),
                surface: surface(material, mesh, color[3]),
            })
        };
        self.meshes.iter().map(shape).collect()
    }

    /// A spindle from each bone to the one above it, and a knob on each.
    fn bones(&self, joints: &[JointMatrix]) -> Shape<'a> {
        let (rig, at) = (self.rig, |joint: playgraph::Joint| joints[joint.index()].translation());
        let bones = bones(rig);
        let rest = Bounds::of(bones.iter().map(|(joint, _)| rig.rest_matrices()[joint.index()].translation()));
        let size = Some((rest.max - rest.min).max_element()).filter(|size| *size > 0.0).unwrap_or(1.0);
        let mut shape = Shape { color: BONE_COLOR, ..Shape::default() };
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
        let meshes = shapes.iter().map(|shape| shape.mesh().with_transform(moment.place()));
        let scene = Scene::new(meshes).with_ground(Some(ground)).with_supersampling(2);
        let (sin, cos) = degrees.to_radians().sin_cos();
        Ok(scene.render(&Camera::perspective(bounds, Vec3::new(sin, 0.22, cos), 20.0), width, height)?)
    }
}
