//! A capped tube along X, twisted by half a turn from one end to the other.

use std::f32::consts::{PI, TAU};

use playgraph::glam::{Quat, Vec3};
use playgraph::{
    JointMatrix, Mesh, RawJoint, RawMesh, Result, Rig, SkinMethod, SkinSettings, SkinnedVertices, Skinner, Transform,
};

pub const RADIUS: f32 = 0.16;
const RINGS: u32 = 49;
pub const AROUND: u32 = 32;

pub struct Limb {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub triangles: Vec<u32>,
}

/// With two joints, one holds each end. More are twist joints between them, which share the turn out evenly.
pub fn twisted(joints: usize, method: SkinMethod) -> Result<Limb> {
    let last = (joints - 1) as f32;
    let at = |joint: usize| Transform::from_translation([joint as f32 / last, 0.0, 0.0]);
    let rig = Rig::new((0..joints).map(|joint| RawJoint::new("", None, at(joint))).collect(), Vec::new())?;

    let mut raw = RawMesh::default();
    raw.joints = rig.joints().collect();
    for (ring, spoke) in (0..RINGS).flat_map(|ring| (0..AROUND).map(move |spoke| (ring, spoke))) {
        let (x, (sin, cos)) = (ring as f32 / (RINGS - 1) as f32, (spoke as f32 / AROUND as f32 * TAU).sin_cos());
        raw.positions.push(Vec3::new(x, cos * RADIUS, sin * RADIUS));
        raw.normals.push(Vec3::new(0.0, cos, sin));
        let along = (1.25 * x - 0.125).clamp(0.0, 1.0) * last;
        let before = along.floor().min(last - 1.0);
        raw.influences.extend([(before as u16, 1.0 - (along - before)), (before as u16 + 1, along - before)]);
        let [a, b] = [spoke, (spoke + 1) % AROUND].map(|spoke| ring * AROUND + spoke);
        if ring + 1 < RINGS {
            raw.triangles.extend([a, b, b + AROUND, a, b + AROUND, a + AROUND]);
        }
    }
    for spoke in 1..AROUND - 1 {
        raw.triangles.extend([0, spoke + 1, spoke]);
        raw.triangles.extend([0, spoke, spoke + 1].map(|corner| (RINGS - 1) * AROUND + corner));
    }
    let mesh = Mesh::new(&rig, raw)?;

    let turned = |joint: usize| Transform { rotation: Quat::from_rotation_x(PI * joint as f32 / last), ..at(joint) };
    let pose: Vec<JointMatrix> = (0..joints).map(|joint| turned(joint).into()).collect();
    let (mut positions, mut normals) = (mesh.positions().to_vec(), mesh.normals().to_vec());
    let skinner = Skinner::new(&mesh, SkinSettings::new().method(method));
    skinner.skin(&pose, &[], SkinnedVertices::new(&mut positions).normals(&mut normals))?;
    Ok(Limb { positions, normals, triangles: mesh.triangles().to_vec() })
}

impl Limb {
    /// Its volume, as a share of the untwisted tube's.
    pub fn volume(&self) -> f32 {
        let corners =
            self.triangles.as_chunks::<3>().0.iter().map(|corners| corners.map(|at| self.positions[at as usize]));
        let volume = corners.map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum::<f32>();
        volume / (0.5 * AROUND as f32 * RADIUS * RADIUS * (TAU / AROUND as f32).sin())
    }

    /// Its least radius, as a share of the untwisted tube's.
    pub fn waist(&self) -> f32 {
        self.positions.iter().map(|at| at.with_x(0.0).length() / RADIUS).fold(f32::MAX, f32::min)
    }
}
