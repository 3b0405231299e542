//! A rig whose pose shows what the graph did.
//!
//! For each clip `X` of [`CLIPS`], the joint `X` is at x = 1 and y = the clip's time, and in other clips at 0. So in
//! any mix it shows the clip's weight and time.

use std::f32::consts::FRAC_PI_2;
use std::sync::LazyLock;

use playgraph::glam::{Quat, Vec3};
use playgraph::{Character, GraphDef, Loader, Model, Result};
use serde_json::json;

use super::gltf::Gltf;
use super::near;

pub const CLIPS: [(&str, f32); 5] = [("a", 1.0), ("b", 2.0), ("c", 0.5), ("d", 1.0), ("pose", 0.0)];

static GLB: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let mut file = Gltf::new();
    for (name, seconds) in CLIPS {
        let node = file.node(None, json!({"name": name}));
        file.keys(name, node, "translation", &[(0.0, [1.0, 0.0, 0.0]), (seconds, [1.0, seconds, 0.0])]);
    }
    let spine = file.node(None, json!({"name": "spine"}));
    let arm = file.node(Some(spine), json!({"name": "arm", "translation": [0, 1, 0]}));
    let finger = file.node(Some(arm), json!({"name": "finger", "rotation": turn(Vec3::Y, 10.0).to_array()}));
    let mut hold = |clip, node, rotation: Quat| {
        file.keys(clip, node, "rotation", &[(0.0, rotation.into()), (1.0, rotation.to_array())]);
    };
    hold("finger60", finger, turn(Vec3::Y, 60.0));
    hold("arm40", arm, turn(Vec3::Y, 40.0));
    hold("arm170", arm, turn(Vec3::Y, 170.0));
    hold("arm-170", arm, turn(Vec3::Y, -170.0));
    hold("arm190", arm, turn(Vec3::Y, 190.0));
    hold("arm_x90", arm, turn(Vec3::X, 90.0));
    hold("arm_x90_y90", arm, turn(Vec3::X, 90.0) * turn(Vec3::Y, 90.0));
    hold("arm_z90", arm, turn(Vec3::Z, 90.0));
    hold("lean", spine, turn(Vec3::X, 30.0));
    let face = file.face(Some(spine), &["smile", "blink"]);
    file.keys("smile", face, "weights", &[(0.0, [1.0, 0.0]), (1.0, [1.0, 0.0])]);
    file.keys("smile", arm, "translation", &[(0.0, [1.0, 1.0, 0.0])]);
    file.keys("blink", face, "weights", &[(0.0, [0.0, 1.0]), (1.0, [0.0, 1.0])]);
    let root = file.node(None, json!({"name": "root"}));
    file.node(Some(root), json!({"name": "hips", "translation": [0.1, 1, 0]}));
    file.keys("forward", root, "translation", &[(0.0, [0.0; 3]), (1.0, [0.0, 0.0, 2.0])]);
    let quarter = || (0..=60).map(|key| (key as f32 / 60.0, key as f32 / 60.0 * FRAC_PI_2));
    file.keys(
        "arc",
        root,
        "translation",
        &quarter().map(|(time, yaw)| (time, [1.0 - yaw.cos(), 0.0, yaw.sin()])).collect::<Vec<_>>(),
    );
    file.keys(
        "arc",
        root,
        "rotation",
        &quarter().map(|(time, yaw)| (time, Quat::from_rotation_y(yaw).to_array())).collect::<Vec<_>>(),
    );
    file.glb()
});

pub fn turn(axis: Vec3, degrees: f32) -> Quat {
    Quat::from_axis_angle(axis, degrees.to_radians())
}

pub fn model() -> Model {
    Model::from_bytes(&GLB).unwrap()
}

/// A loader that has `probe.glb` and these text files.
pub fn loader(files: &[(&'static str, &'static str)]) -> Loader {
    let files = files.to_vec();
    Loader::new().files(move |path| match files.iter().find(|(name, _)| path.ends_with(name)) {
        Some((_, text)) => Ok(text.as_bytes().to_vec()),
        None if path.ends_with("probe.glb") => Ok(GLB.clone()),
        None => Err(std::io::ErrorKind::NotFound.into()),
    })
}

/// A graph file on the probe rig, with some usual parameters. `fields` start on line 3; `'` stands for `"`.
pub fn text(fields: &str) -> String {
    let params = "'p': Bool(false), 'q': Bool(false), 'v': Float(0), 'n': Int(0), 'go': Trigger, 'hit': Trigger, 'soon': Buffered(0.3)";
    format!("Graph(rig: 'probe.glb',\nparams: {{{params}}},\n{fields})").replace('\'', "\"")
}

pub fn try_def(fields: &str) -> Result<GraphDef> {
    loader(&[]).load_str(&text(fields), "test.ron")
}

#[track_caller]
pub fn character(fields: &str) -> Character {
    Character::new(&try_def(fields).unwrap())
}

pub trait Probe {
    /// Takes steps, and returns their events as `kind name`.
    fn run(&mut self, steps: usize, dt: f64) -> Vec<String>;
    fn at(&self, joint: &str) -> Vec3;
    fn rotation(&self, joint: &str) -> Quat;
    fn state(&self, machine: &str) -> &str;

    fn weight(&self, clip: &str) -> f32 {
        self.at(clip).x
    }

    fn time(&self, clip: &str) -> f32 {
        self.at(clip).y / self.weight(clip)
    }

    /// Checks these clips' weights, and that the others have none.
    #[track_caller]
    fn weighs(&self, weights: &[(&str, f32)]) {
        let want = CLIPS.map(|(clip, _)| weights.iter().find(|(name, _)| *name == clip).map_or(0.0, |found| found.1));
        near(CLIPS.map(|(clip, _)| self.weight(clip)), want, 1e-4);
    }

    #[track_caller]
    fn faces(&self, joint: &str, want: Quat) {
        let got = self.rotation(joint);
        near((got * got.dot(want).signum()).to_array(), want.to_array(), 3e-4);
    }
}

impl Probe for Character {
    fn run(&mut self, steps: usize, dt: f64) -> Vec<String> {
        let step = |_| {
            self.step(dt).unwrap();
            self.events().iter().map(|event| format!("{} {}", event.kind().as_str(), event.name())).collect::<Vec<_>>()
        };
        (0..steps).flat_map(step).collect()
    }

    fn at(&self, joint: &str) -> Vec3 {
        self.joint_matrix(self.rig().joint(joint).unwrap()).translation()
    }

    fn rotation(&self, joint: &str) -> Quat {
        self.joint_matrix(self.rig().joint(joint).unwrap()).to_transform().rotation
    }

    fn state(&self, machine: &str) -> &str {
        self.machine(machine).unwrap().expect("a running machine").state
    }
}
