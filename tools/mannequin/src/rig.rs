//! The skeleton. Every joint's rest rotation is the identity, so rest positions describe it fully.

use glam::{Affine3A, Quat, Vec3, vec3};

pub const ROOT: usize = 0;
pub const HIPS: usize = 1;
pub const SPINE: usize = 2;
pub const CHEST: usize = 3;
pub const NECK: usize = 4;
pub const HEAD: usize = 5;
// Limb joints are numbered on the left; `on` finds them on either side.
pub const SHOULDER: usize = 6;
pub const UPPER_ARM: usize = 7;
pub const FOREARM: usize = 8;
pub const HAND: usize = 9;
pub const FINGERS: usize = 10;
pub const THUMB: usize = 11;
pub const THIGH: usize = 12;
pub const SHIN: usize = 13;
pub const FOOT: usize = 14;
pub const TOE: usize = 15;

const LIMB_JOINTS: usize = 10;
pub const JOINTS: usize = SHOULDER + 2 * LIMB_JOINTS;

pub const LEFT: usize = 0;
pub const RIGHT: usize = 1;
pub const SIDES: [usize; 2] = [LEFT, RIGHT];

/// Name, parent and model-space rest position of the trunk and the left limbs. Parents come first.
const TABLE: [(&str, usize, Vec3); SHOULDER + LIMB_JOINTS] = [
    ("root", ROOT, Vec3::ZERO),
    ("hips", ROOT, vec3(0.0, 0.98, 0.0)),
    ("spine", HIPS, vec3(0.0, 1.09, 0.0)),
    ("chest", SPINE, vec3(0.0, 1.24, 0.0)),
    ("neck", CHEST, vec3(0.0, 1.48, -0.01)),
    ("head", NECK, vec3(0.0, 1.565, 0.0)),
    ("shoulder", CHEST, vec3(0.04, 1.42, -0.01)),
    ("upper_arm", SHOULDER, vec3(0.185, 1.41, -0.01)),
    ("forearm", UPPER_ARM, vec3(0.465, 1.41, -0.022)),
    ("hand", FOREARM, vec3(0.715, 1.41, -0.01)),
    ("fingers", HAND, vec3(0.8, 1.392, -0.01)),
    ("thumb", HAND, vec3(0.745, 1.405, 0.015)),
    ("thigh", HIPS, vec3(0.09, 0.93, 0.0)),
    ("shin", THIGH, vec3(0.09, 0.505, 0.02)),
    ("foot", SHIN, vec3(0.09, 0.085, 0.0)),
    ("toe", FOOT, vec3(0.09, 0.02, 0.125)),
];

/// The X of "outwards" on a side.
pub fn sign(side: usize) -> f32 {
    if side == LEFT { 1.0 } else { -1.0 }
}

/// Takes a vector written for the left side to `side`, or back.
pub fn mirror(side: usize, vector: Vec3) -> Vec3 {
    vector * vec3(sign(side), 1.0, 1.0)
}

/// The counterpart of a left joint on `side`. A trunk joint is its own counterpart.
pub fn on(side: usize, joint: usize) -> usize {
    if joint < SHOULDER { joint } else { joint + side * LIMB_JOINTS }
}

/// The inverse of `on`: a side and a left or trunk joint.
pub fn split(joint: usize) -> (usize, usize) {
    if joint < TABLE.len() { (LEFT, joint) } else { (RIGHT, joint - LIMB_JOINTS) }
}

pub fn name(joint: usize) -> String {
    let (side, base) = split(joint);
    format!("{}{}", TABLE[base].0, if base < SHOULDER { "" } else { [".L", ".R"][side] })
}

pub fn parent(joint: usize) -> Option<usize> {
    let (side, base) = split(joint);
    (joint != ROOT).then(|| on(side, TABLE[base].1))
}

pub fn rest_position(joint: usize) -> Vec3 {
    let (side, base) = split(joint);
    mirror(side, TABLE[base].2)
}

/// The rest position relative to the parent.
pub fn rest_offset(joint: usize) -> Vec3 {
    rest_position(joint) - parent(joint).map_or(Vec3::ZERO, rest_position)
}

/// Local transforms and morph weights: one key of a clip.
#[derive(Clone, Debug)]
pub struct Pose {
    pub translations: [Vec3; JOINTS],
    pub rotations: [Quat; JOINTS],
    /// In the order of `body::MORPHS`.
    pub morphs: Vec3,
}

impl Pose {
    pub fn rest() -> Self {
        Self { translations: std::array::from_fn(rest_offset), rotations: [Quat::IDENTITY; JOINTS], morphs: Vec3::ZERO }
    }

    pub fn model_rotation(&self, joint: usize) -> Quat {
        parent(joint).map_or(Quat::IDENTITY, |parent| self.model_rotation(parent)) * self.rotations[joint]
    }

    pub fn model_position(&self, joint: usize) -> Vec3 {
        let offset = self.translations[joint];
        parent(joint).map_or(offset, |parent| self.model_position(parent) + self.model_rotation(parent) * offset)
    }

    pub fn set_model_rotation(&mut self, joint: usize, rotation: Quat) {
        let above = parent(joint).map_or(Quat::IDENTITY, |parent| self.model_rotation(parent));
        self.rotations[joint] = (above.inverse() * rotation).normalize();
    }

    /// For each joint, the transform from the bind pose to this one.
    pub fn skin_transforms(&self) -> [Affine3A; JOINTS] {
        std::array::from_fn(|joint| {
            Affine3A::from_rotation_translation(self.model_rotation(joint), self.model_position(joint))
                * Affine3A::from_translation(-rest_position(joint))
        })
    }
}
