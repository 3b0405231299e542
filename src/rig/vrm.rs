//! What a VRM avatar has besides its joints: expressions, a gaze, constraints and spring bones. Versions 0.x and 1.0 are
//! both read into this. Joints and channels are by index in the rig.

use std::sync::Arc;

use glam::Vec3;

#[derive(Debug, Default)]
pub(crate) struct VrmParts {
    pub expressions: Vec<Expression>,
    pub gaze: Option<Gaze>,
    /// Each after those that move its source.
    pub constraints: Vec<Constraint>,
    /// Each after those above it.
    pub springs: Vec<SpringBone>,
    pub colliders: Vec<Collider>,
}

/// The groups of expressions that a game plays by itself, and that another expression may hold back.
pub(crate) const PROCEDURAL: [&[&str]; 3] = [
    &["aa", "ih", "ou", "ee", "oh"],
    &["blink", "blinkLeft", "blinkRight"],
    &["lookLeft", "lookRight", "lookDown", "lookUp"],
];

#[derive(Debug)]
pub(crate) struct Expression {
    pub name: String,
    pub channel: usize,
    /// It is on or off, from a weight of 0.5.
    pub is_binary: bool,
    /// Morphs' channels, and their weights when its own is 1.
    pub morphs: Vec<(usize, f32)>,
    /// What it does to each of the [`PROCEDURAL`] groups, and which of those it is in.
    pub overrides: [Override; 3],
    pub group: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Override {
    None,
    Block,
    Blend,
}

#[derive(Debug)]
pub(crate) struct Gaze {
    pub head: usize,
    /// The point between the eyes, in the head's space.
    pub offset: Vec3,
    /// The way that the avatar faces at rest, in model space.
    pub forward: Vec3,
    /// The left and the right eye. With none, the gaze drives expressions.
    pub eyes: Option<[usize; 2]>,
    /// Toward the nose, away from it, down and up: the most degrees of gaze that count, and what those come to.
    pub ranges: [(f32, f32); 4],
    /// The channels of its degrees to the left, and down.
    pub channels: [usize; 2],
}

#[derive(Debug)]
pub(crate) struct Constraint {
    pub joint: usize,
    pub source: usize,
    pub kind: ConstraintKind,
    pub weight: f32,
}

/// Each axis is one of the constrained joint's own.
#[derive(Clone, Copy, Debug)]
pub(crate) enum ConstraintKind {
    Roll(Vec3),
    Aim(Vec3),
    Rotation,
}

#[derive(Clone, Debug)]
pub(crate) struct SpringBone {
    pub joint: usize,
    /// Its far end: a joint, and a point in that one's space.
    pub tail: (usize, Vec3),
    /// The nearest spring bone above it, by its place in the list.
    pub parent: Option<usize>,
    /// The joint in whose space it has its inertia, in place of the world's.
    pub center: Option<usize>,
    pub stiffness: f32,
    pub gravity: Vec3,
    /// The share of its velocity that it loses in a sixtieth of a second.
    pub drag: f32,
    pub radius: f32,
    pub colliders: Arc<[usize]>,
}

/// A capsule in its joint's space. A sphere has both ends in one place.
#[derive(Debug)]
pub(crate) struct Collider {
    pub joint: usize,
    pub ends: [Vec3; 2],
    pub radius: f32,
}
