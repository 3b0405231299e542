//! A VRM's spring bones.
//!
//! The specification's own steps lose a fixed share of their velocity on every frame, and so depend on the frame rate. These
//! are what those come to at 60 frames a second, in short steps through which the body moves evenly from its last pose to
//! this one.

use glam::{Quat, Vec3};

use crate::base::coder::Coder;
use crate::builtin::{swing as swing_toward, turn};
use crate::job::PoseContext;
use crate::math::{JointMatrix, quat};
use crate::rig::vrm::{SpringBone, VrmParts};

const REFERENCE_RATE: f32 = 60.0;
const STEPS_A_SECOND: f32 = 240.0;
/// After a longer spell unposed, they have settled.
const LONGEST_SECONDS: f64 = 0.25;

/// What the graph says of the character's place in the world.
#[derive(Clone, Copy)]
pub(super) struct Air {
    pub velocity: Vec3,
    pub wind: Vec3,
    pub resets: f32,
}

/// What is kept of a spring bone or a collider. Between poses, a bone's is in the space of its `center`.
#[derive(Clone, Copy, Default)]
pub(super) struct Swinging {
    /// The value of `reset` when it was last posed, if it has been.
    resets: Option<f32>,
    /// Its two ends, as the animation last had them.
    animated: [Vec3; 2],
    /// Where a bone's tail is, and how fast it moves through the world.
    tail: Vec3,
    velocity: Vec3,
    now: Now,
}

/// What is only needed within one pose.
#[derive(Clone, Copy, Default)]
struct Now {
    /// Its ends as the animation has them in this pose, and in this step.
    goal: [Vec3; 2],
    ends: [Vec3; 2],
    radius: f32,
    /// The share of its velocity that a step leaves it, and what a step adds for a force of 1.
    kept: f32,
    gain: f32,
    /// Where a bone's head is in this step, and its turn from the animated pose.
    head: Vec3,
    turn: Quat,
}

impl Swinging {
    fn is_finite(&self) -> bool {
        self.animated.iter().chain([&self.tail, &self.velocity]).all(|vector| vector.is_finite())
    }

    /// One that has overflowed starts afresh at the next pose, as one that has never been posed does.
    pub fn code(self, coder: &mut impl Coder) -> Self {
        if coder.flags([self.resets.is_some() && self.is_finite()]) == [false] {
            return Self::default();
        }
        let resets = Some(coder.single("a spring's count of resets", self.resets.unwrap_or(0.0)));
        let [head, end, tail, velocity] = [self.animated[0], self.animated[1], self.tail, self.velocity]
            .map(|vector| vector.to_array().map(|axis| coder.single("a spring's state", axis)).into());
        Self { resets, animated: [head, end], tail, velocity, now: Now::default() }
    }

    /// Takes its ends in this pose, and starts at rest on them unless it goes on from an earlier one.
    fn begin(&mut self, goal: [Vec3; 2], radius: f32, air: Air) {
        if self.resets != Some(air.resets) || !self.is_finite() {
            *self = Self { resets: Some(air.resets), animated: goal, tail: goal[1], velocity: air.velocity, ..*self };
        }
        self.now = Now { goal, radius, ..Now::default() };
    }

    fn move_into(&mut self, space: JointMatrix) {
        self.animated = self.animated.map(|end| space.transform_point(end));
        (self.tail, self.velocity) = (space.transform_point(self.tail), space.transform_vector(self.velocity));
    }

    fn go_to(&mut self, share: f32) {
        self.now.ends = [0, 1].map(|end| self.animated[end] + (self.now.goal[end] - self.animated[end]) * share);
    }
}

/// A bone that has a `center` does not feel the character move through the world.
fn air_round(bone: &SpringBone, air: Air) -> Air {
    Air { velocity: if bone.center.is_some() { Vec3::ZERO } else { air.velocity }, ..air }
}

pub(super) fn swing(parts: &VrmParts, list: &mut [Swinging], air: Air, weight: f32, pose: &mut PoseContext) {
    let dt = pose.dt().min(LONGEST_SECONDS) as f32;
    let steps = (dt * STEPS_A_SECOND - 0.01).ceil().max(1.0);
    let (h, (bones, colliders)) = (dt / steps, list.split_at_mut(parts.springs.len()));
    let model = |pose: &PoseContext, joint: usize| pose.model(pose.rig().joint_at(joint));
    let size = |matrix: JointMatrix| matrix.transform_vector(Vec3::X).length();
    for (collider, own) in parts.colliders.iter().zip(&mut *colliders) {
        let matrix = model(pose, collider.joint);
        own.begin(collider.ends.map(|end| matrix.transform_point(end)), collider.radius * size(matrix), air);
    }
    for (bone, own) in parts.springs.iter().zip(&mut *bones) {
        bone.center.into_iter().for_each(|center| own.move_into(model(pose, center)));
        let (head, tail) = (model(pose, bone.joint), model(pose, bone.tail.0).transform_point(bone.tail.1));
        own.begin([head.translation(), tail], bone.radius * size(head), air_round(bone, air));
        own.now.kept = libm::powf(1.0 - bone.drag, REFERENCE_RATE * h);
        own.now.gain = if bone.drag > 1e-3 { (1.0 - own.now.kept) / bone.drag } else { REFERENCE_RATE * h };
    }
    for step in 1..=steps as u32 {
        bones.iter_mut().chain(&mut *colliders).for_each(|own| own.go_to(step as f32 / steps));
        for (place, bone) in parts.springs.iter().enumerate() {
            let parent = bone.parent.map(|parent| bones[parent].now);
            take_step(bone, &mut bones[place], parent, colliders, air_round(bone, air), h);
        }
    }
    for (bone, own) in parts.springs.iter().zip(&*bones) {
        let (joint, tail) = (pose.rig().joint_at(bone.joint), model(pose, bone.tail.0).transform_point(bone.tail.1));
        let swung = pose.model_position(joint) + (own.tail - own.now.head);
        turn(pose, joint, swing_toward(pose, joint, tail, tail.lerp(swung, weight)));
    }
    bones.iter_mut().chain(colliders).for_each(|own| own.animated = own.now.goal);
    for (bone, own) in parts.springs.iter().zip(bones) {
        bone.center.into_iter().for_each(|center| own.move_into(model(pose, center).inverse().unwrap_or_default()));
    }
}

fn take_step(bone: &SpringBone, own: &mut Swinging, parent: Option<Now>, colliders: &[Swinging], air: Air, h: f32) {
    let ([start, end], carried) = (own.now.ends, parent.map_or(Quat::IDENTITY, |parent| parent.turn));
    let head = parent.map_or(start, |parent| parent.head + quat::rotate(carried, start - parent.ends[0]));
    (own.now.head, own.now.turn) = (head, carried);
    let (resting, length) = (quat::rotate(carried, end - start), start.distance(end));
    let Some(axis) = resting.try_normalize() else { return own.tail = head };
    let velocity = own.velocity * own.now.kept + (axis * bone.stiffness + bone.gravity + air.wind) * own.now.gain;
    let on_bone = |point: Vec3| head + (point - head).normalize_or(axis) * length;
    let mut tail = on_bone(own.tail + (velocity - air.velocity) * h);
    for Now { ends: [from, to], radius, .. } in bone.colliders.iter().map(|&collider| colliders[collider].now) {
        let along = ((tail - from).dot(to - from) / (to - from).length_squared().max(1e-20)).clamp(0.0, 1.0);
        let (nearest, reach) = (from + (to - from) * along, radius + own.now.radius);
        if tail.distance_squared(nearest) < reach * reach {
            tail = on_bone(nearest + (tail - nearest).normalize_or(axis) * reach);
        }
    }
    if h > 0.0 {
        own.velocity = (tail - own.tail) / h + air.velocity;
    }
    (own.tail, own.now.turn) = (tail, quat::mul(quat::between(axis, (tail - head).normalize_or(axis)), carried));
}
