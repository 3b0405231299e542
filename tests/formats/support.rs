//! Small rigs made in code, and ways to look at their poses.

use playgraph::glam::{Quat, Vec3};
use playgraph::*;
use serde_json::json;

use crate::common::gltf::Gltf;
pub use crate::common::probe::turn;
pub use crate::common::refused;

/// A model from `../shared/assets`, or None for the test to skip.
pub fn shared(name: &str) -> Option<Model> {
    Some(Model::load(crate::common::shared(&format!("assets/{name}"))?).unwrap())
}

pub fn mannequin() -> Model {
    Model::load("assets/mannequin.glb").unwrap()
}

/// A character that has played a clip for this long.
pub fn played(clip: &Clip, seconds: f64) -> Character {
    let mut character = Character::new(&GraphDef::builder(clip.rig()).build(NodeDef::once(clip)).unwrap());
    character.step(seconds).unwrap();
    character
}

pub fn at(character: &Character, joint: &str) -> Vec3 {
    character.joint_matrix(character.rig().joint(joint).unwrap()).translation()
}

pub fn rest_at(rig: &Rig, joint: &str) -> Vec3 {
    rig.rest_matrices()[rig.joint(joint).unwrap().index()].translation()
}

pub fn direction(character: &Character, from: &str, to: &str) -> Vec3 {
    (at(character, to) - at(character, from)).normalize()
}

#[track_caller]
pub fn near(found: Vec3, wanted: impl Into<Vec3>, within: f32) {
    let wanted = wanted.into();
    assert!(found.distance(wanted) <= within, "{found} is not within {within} of {wanted}");
}

pub fn retarget() -> ClipSettings {
    ClipSettings::new().retarget(true)
}

/// Joints by name, to be edited and then built.
#[derive(Clone, Default)]
pub struct Skeleton(pub Vec<RawJoint>);

impl Skeleton {
    /// A T-pose with its hips 1 m high, and legs 0.9 m long.
    pub fn person() -> Self {
        let mut body = Self::default();
        body.add("root", "", [0.0; 3]).add("hips", "root", [0.0, 1.0, 0.0]).add("spine", "hips", [0.0, 0.1, 0.0]);
        body.add("chest", "spine", [0.0, 0.2, 0.0]).add("head", "chest", [0.0, 0.3, 0.0]);
        for (side, x) in [("L", 1.0), ("R", -1.0)] {
            let arm =
                [("upper_arm", [0.2 * x, 0.15, 0.0]), ("forearm", [0.3 * x, 0.0, 0.0]), ("hand", [0.25 * x, 0.0, 0.0])];
            let leg = [("thigh", [0.1 * x, 0.0, 0.0]), ("shin", [0.0, -0.45, 0.0]), ("foot", [0.0, -0.45, 0.0])];
            for (top, limb) in [("chest", arm), ("hips", leg)] {
                limb.iter().fold(top.to_owned(), |parent, (name, offset)| {
                    body.add(&format!("{name}.{side}"), &parent, *offset);
                    format!("{name}.{side}")
                });
            }
        }
        body
    }

    pub fn add(&mut self, name: &str, parent: &str, offset: [f32; 3]) -> &mut Self {
        let parent = (!parent.is_empty()).then(|| self.index(parent));
        self.0.push(RawJoint::new(name, parent, Transform::from_translation(offset)));
        self
    }

    pub fn index(&self, name: &str) -> usize {
        self.0.iter().position(|joint| joint.name == name).unwrap_or_else(|| panic!("no joint {name}"))
    }

    pub fn rest(&mut self, name: &str) -> &mut Transform {
        let index = self.index(name);
        &mut self.0[index].rest
    }

    pub fn hang(&mut self, name: &str, parent: &str, offset: [f32; 3]) {
        let (index, parent) = (self.index(name), self.index(parent));
        (self.0[index].parent, self.0[index].rest.translation) = (Some(parent), offset.into());
    }

    pub fn sized(mut self, factor: f32) -> Self {
        self.0.iter_mut().for_each(|joint| joint.rest.translation *= factor);
        self
    }

    pub fn renamed(mut self, rename: impl Fn(&str) -> String) -> Self {
        self.0.iter_mut().for_each(|joint| joint.name = rename(&joint.name));
        self
    }

    /// The same shape, with every joint's axes turned its own way.
    pub fn with_odd_axes(mut self) -> Self {
        let axes = |joint: usize| turn(Vec3::new(1.0, joint as f32, -2.0).normalize(), 47.0 * joint as f32);
        for (index, joint) in self.0.iter_mut().enumerate() {
            let above = joint.parent.map_or(Quat::IDENTITY, axes).inverse();
            joint.rest.translation = above * joint.rest.translation;
            joint.rest.rotation = above * joint.rest.rotation * axes(index);
        }
        self
    }

    pub fn rig(&self) -> Rig {
        Rig::new(self.0.clone(), Vec::new()).unwrap()
    }

    /// A model with a small triangle of skin on each joint that is chosen.
    pub fn skinned(&self, carries_skin: impl Fn(&str) -> bool) -> Model {
        let (mut file, rig) = (Gltf::new(), self.rig());
        for RawJoint { name, parent, rest, .. } in &self.0 {
            file.node(*parent, json!({"name": name, "translation": rest.translation.to_array()}));
        }
        let (mut positions, mut joints, mut binds) = (Vec::new(), Vec::new(), Vec::new());
        for (joint, rest) in rig.rest_matrices().iter().enumerate() {
            binds.extend(glam::Mat4::from_translation(-rest.translation()).to_cols_array());
            for corner in Vec3::AXES.into_iter().filter(|_| carries_skin(&self.0[joint].name)) {
                positions.extend((rest.translation() + corner * 0.02).to_array());
                joints.extend([joint as u8, 0, 0, 0]);
            }
        }
        let (count, view, binds) = (joints.len() / 4, file.view(&joints), file.floats(4, &binds));
        (file.json["accessors"][binds]["type"], file.json["accessors"][binds]["count"]) =
            ("MAT4".into(), self.0.len().into());
        let joints =
            file.push("accessors", json!({"bufferView": view, "componentType": 5121, "type": "VEC4", "count": count}));
        let (positions, weights) = (file.floats(3, &positions), file.floats(4, &[1.0, 0.0, 0.0, 0.0].repeat(count)));
        file.push(
            "meshes",
            json!({"primitives": [{"attributes": {"POSITION": positions, "JOINTS_0": joints, "WEIGHTS_0": weights}}]}),
        );
        file.push("skins", json!({"joints": Vec::from_iter(0..self.0.len()), "inverseBindMatrices": binds}));
        file.node(None, json!({"mesh": 0, "skin": 0}));
        Model::from_bytes(&file.glb()).unwrap()
    }

    /// A track that turns a joint from no rotation, in 1 s.
    pub fn turning(&self, name: &str, axis: Vec3, degrees: f32) -> RawTrack {
        let keys = [(0.0, Quat::IDENTITY.to_array()), (1.0, turn(axis, degrees).to_array())];
        RawTrack::linear(Target::Rotation(self.index(name)), keys)
    }

    /// A track that moves a joint from its rest, in 1 s.
    pub fn moving(&self, name: &str, by: [f32; 3]) -> RawTrack {
        let (joint, rest) = (self.index(name), self.0[self.index(name)].rest.translation);
        RawTrack::linear(
            Target::Translation(joint),
            [(0.0, rest.to_array()), (1.0, (rest + Vec3::from(by)).to_array())],
        )
    }

    /// A model whose one clip is `x`.
    pub fn model(&self, tracks: impl Into<Vec<RawTrack>>) -> Model {
        Model::new(self.rig(), vec![RawClip::new("x", tracks.into())]).unwrap()
    }
}
