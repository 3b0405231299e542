//! The joints between bodies: their limits and their motors.

use playgraph::glam::Vec3;
use playgraph::{BodyMotion, RagdollJoint};
use rapier3d::prelude::*;

use crate::placement::{pose, pose_after, vector};

const TURNS: [JointAxis; 3] = [JointAxis::AngX, JointAxis::AngY, JointAxis::AngZ];
const SLIDES: [JointAxis; 3] = [JointAxis::LinX, JointAxis::LinY, JointAxis::LinZ];
/// The natural frequency of a motor at a strength of 1, in radians a second.
const FREQUENCY: f32 = 70.0;
/// The rate at which even a limp joint slows, a second. Without it, limbs swing on and on.
const DRAG: f32 = 3.0;

/// Makes a motor a critically damped spring for a `load`: a mass, or a moment of inertia.
fn spring(joint: &mut GenericJoint, axis: JointAxis, [goal, speed]: [f32; 2], load: f32, strength: f32, drag: f32) {
    let frequency = FREQUENCY * strength.sqrt();
    let damping = 2.0 * frequency + drag;
    let speed = speed * 2.0 * frequency / damping.max(f32::EPSILON);
    joint.set_motor_model(axis, MotorModel::ForceBased);
    joint.set_motor(axis, goal, speed, load * frequency * frequency, load * damping);
}

/// A ball joint with no limits or motors yet.
pub(crate) fn ball(link: &RagdollJoint) -> GenericJoint {
    GenericJointBuilder::new(JointAxesMask::LOCKED_SPHERICAL_AXES)
        .local_frame1(pose(link.anchor, link.parent_frame))
        .local_frame2(pose(Vec3::ZERO, link.frame))
        .contacts_enabled(false)
        .build()
}

/// A joint that holds nothing, and only keeps two bodies from colliding.
pub(crate) fn loose() -> GenericJoint {
    GenericJointBuilder::new(JointAxesMask::empty()).contacts_enabled(false).build()
}

/// Moves a joint's anchor to where the animation has it, since a neck or a collar bone may lie between its bodies, and
/// widens its limits if the animation is past them.
pub(crate) fn fit(joint: &mut GenericJoint, link: &RagdollJoint, bodies: [&BodyMotion; 2]) {
    let [parent, own] = bodies.map(|body| pose_after(body, 0.0));
    joint.set_local_anchor1(parent.inverse_transform_point(own.translation));
    let turn = turn(joint, bodies, 0.0);
    for (index, axis) in TURNS.into_iter().enumerate() {
        let (angle, limit) = (2.0 * turn.xyz()[index].atan2(turn.w), link.limits[index]);
        joint.set_limits(axis, [angle.min(-limit), angle.max(limit)]);
    }
}

/// Aims a joint's motors at the animation. `inertia` is that of all that hangs from it.
pub(crate) fn power(joint: &mut GenericJoint, bodies: [&BodyMotion; 2], inertia: f32, strength: f32, dt: f32) {
    // The last pose is as old as the step's start, and the aim holds for all of the step.
    let (turn, [parent, own]) = (turn(joint, bodies, 0.5 * dt), bodies);
    let frame = pose_after(parent, 0.0).rotation * joint.local_frame1.rotation;
    let spin = frame.inverse() * vector(own.angular_velocity - parent.angular_velocity);
    for (index, axis) in TURNS.into_iter().enumerate() {
        // This is how rapier's motors measure an angle.
        let angle = 2.0 * turn.xyz()[index].clamp(-1.0, 1.0).asin();
        spring(joint, axis, [angle, spin[index]], inertia, strength, DRAG);
    }
}

/// Makes a loose joint pull the hips toward their guide. Motors between limbs cannot keep a body standing.
pub(crate) fn hold_up(joint: &mut GenericJoint, mass: f32, inertia: f32, strength: f32) {
    for (axes, load) in [(SLIDES, mass), (TURNS, inertia)] {
        axes.into_iter().for_each(|axis| spring(joint, axis, [0.0; 2], load, strength, 0.0));
    }
    if strength == 0.0 {
        joint.motor_axes = JointAxesMask::empty();
    }
}

/// The animated turn from the middle of a joint's range after `seconds`, the short way round.
fn turn(joint: &GenericJoint, bodies: [&BodyMotion; 2], seconds: f32) -> Rotation {
    let [parent, own] = bodies.map(|body| pose_after(body, seconds).rotation);
    let turn = (parent * joint.local_frame1.rotation).inverse() * own * joint.local_frame2.rotation;
    if turn.w < 0.0 { -turn } else { turn }
}
