//! Skinning, bounds, equipment and baking.

mod baking;
mod bounds;
#[path = "../common/mod.rs"]
mod common;
mod equipment;
mod files;
#[path = "../../examples/twist/limb.rs"]
mod limb;
mod skinning;

use playgraph::glam::{Quat, Vec3};
use playgraph::{
    Character, Clip, JointMatrix, Mesh, Model, RawChannel, RawJoint, RawMesh, RawMorph, Rig, SkinMethod, SkinSettings,
    SkinnedVertices, Skinner, Transform,
};

const METHODS: [SkinMethod; 2] = [SkinMethod::Linear, SkinMethod::DualQuaternion];

fn mannequin() -> Model {
    Model::load("assets/mannequin.glb").unwrap()
}

fn posed(clip: &Clip, seconds: f64) -> Character {
    let mut character = Character::looping(clip);
    character.step(seconds).unwrap();
    character
}

fn positions(mesh: &Mesh, settings: SkinSettings, joints: &[JointMatrix], floats: &[f32]) -> Vec<Vec3> {
    let mut positions = mesh.positions().to_vec();
    Skinner::new(mesh, settings).skin(joints, floats, SkinnedVertices::new(&mut positions)).unwrap();
    positions
}

fn furthest(a: &[Vec3], b: &[Vec3]) -> f32 {
    assert_eq!(a.len(), b.len());
    assert!(a.iter().chain(b).all(|point| point.is_finite()));
    a.iter().zip(b).map(|(a, b)| a.distance(*b)).fold(0.0, f32::max)
}

/// Unrelated joints at the origin.
fn loose_rig(joints: usize, morphs: usize) -> Rig {
    let joints = (0..joints).map(|index| RawJoint::new(format!("j{index}"), None, Transform::IDENTITY));
    Rig::new(joints.collect(), (0..morphs).map(|index| RawChannel::curve(format!("m{index}"), 0.0)).collect()).unwrap()
}

fn mesh(rig: &Rig, positions: &[[f32; 3]], influences: &[(u16, f32)]) -> Mesh {
    let mut raw = RawMesh::default();
    raw.name = "test".into();
    raw.positions = positions.iter().copied().map(Vec3::from).collect();
    raw.joints = rig.joints().collect();
    raw.influences = influences.to_vec();
    Mesh::new(rig, raw).unwrap()
}

fn moved(by: [f32; 3]) -> JointMatrix {
    Transform::from_translation(by).into()
}

struct Random(fastrand::Rng);

impl Random {
    fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }

    /// From -1 to 1.
    fn number(&mut self) -> f32 {
        2.0 * self.0.f32() - 1.0
    }

    fn vector(&mut self) -> Vec3 {
        Vec3::new(self.number(), self.number(), self.number())
    }

    /// Any rotation and translation, with scales up to `uneven` from 1.
    fn pose(&mut self, joints: usize, uneven: f32) -> Vec<JointMatrix> {
        let mut joint = || {
            let rotation = Quat::from_vec4(self.vector().extend(self.number())).normalize();
            Transform::new(self.vector() * 2.0, rotation, self.vector() * uneven + 1.0).into()
        };
        (0..joints).map(|_| joint()).collect()
    }

    /// Vertices with up to `each` influences, tangents, and a sparse morph target for each of the rig's channels.
    fn mesh(&mut self, rig: &Rig, vertices: usize, each: usize) -> Mesh {
        let mut raw = RawMesh::default();
        raw.joints = rig.joints().collect();
        for _ in 0..vertices {
            raw.positions.push(self.vector());
            raw.normals.push(self.vector().normalize());
            raw.tangents.push(self.vector().normalize().extend(self.number().signum()).to_array());
            for _ in 0..each {
                let joint = ((self.number() + 1.0) * 0.499 * rig.joint_count() as f32) as u16;
                raw.influences.push((joint, (self.number() + 0.5).max(0.0)));
            }
        }
        for channel in rig.channels() {
            let mut sparse = || (0..vertices).map(|at| self.vector() * if at % 50 < 3 { 0.3 } else { 0.0 }).collect();
            let mut morph = RawMorph::new(channel, sparse());
            (morph.normals, morph.tangents) = (sparse(), sparse());
            raw.morphs.push(morph);
        }
        Mesh::new(rig, raw).unwrap()
    }
}

/// A third-party model, or None for the test to skip.
fn shared(name: &str) -> Option<Model> {
    Some(Model::load(common::shared(&format!("assets/{name}"))?).unwrap())
}
