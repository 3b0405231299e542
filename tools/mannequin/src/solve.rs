//! Turns controls into joint rotations: two-bone IK for the limbs, then contact with the ground.

use glam::{Mat3, Quat, Vec3, vec3};

use crate::body::Body;
use crate::controls::Controls;
use crate::math::{about, ramp, turn};
use crate::rig::*;

/// The back edge of the sole, from the point under the ankle.
pub const HEEL: Vec3 = vec3(0.0, 0.0, -0.06);

/// The pose for `controls`, with no part of `body` under the ground.
pub fn solve(controls: &Controls, body: &Body) -> Pose {
    let mut controls = *controls;
    let drop = Clearance::of(&limbs(&controls, &Clearance::default()), body).trunk;
    controls.hips.y -= drop * controls.settle;

    let mut lift = Clearance::default();
    for _ in 0..6 {
        let clearance = Clearance::of(&limbs(&controls, &lift), body);
        controls.hips.y -= clearance.trunk.min(0.0);
        for side in SIDES {
            lift.hands[side] -= clearance.hands[side].min(0.0);
            // Soles flex a little at the ball; lifting them for that would make planted feet hover.
            lift.feet[side] -= (clearance.feet[side] + 0.003).min(0.0);
        }
    }
    let mut pose = limbs(&controls, &lift);
    place_root(&mut pose, &controls);
    pose
}

/// Moves and turns the root, leaving the body where it is.
fn place_root(pose: &mut Pose, controls: &Controls) {
    pose.translations[ROOT] = vec3(0.0, controls.rise, controls.travel);
    pose.translations[HIPS] -= pose.translations[ROOT];
    if controls.heading != 0.0 {
        pose.rotations[ROOT] = about(Vec3::Y, controls.heading);
        let back = pose.rotations[ROOT].inverse();
        pose.translations[HIPS] = back * pose.translations[HIPS];
        pose.rotations[HIPS] = back * pose.rotations[HIPS];
    }
}

/// Heights of the parts that can be raised separately.
#[derive(Default)]
struct Clearance {
    trunk: f32,
    hands: [f32; 2],
    feet: [f32; 2],
}

impl Clearance {
    fn of(pose: &Pose, body: &Body) -> Self {
        let mut lowest = Self { trunk: f32::MAX, hands: [f32::MAX; 2], feet: [f32::MAX; 2] };
        for (vertex, position) in body.vertices.iter().zip(body.skin(pose).0) {
            let part = match split(vertex.joints[0]) {
                (side, FOREARM..=THUMB) => &mut lowest.hands[side],
                (side, SHIN..=TOE) => &mut lowest.feet[side],
                _ => &mut lowest.trunk,
            };
            *part = part.min(position.y);
        }
        lowest
    }
}

fn limbs(controls: &Controls, lift: &Clearance) -> Pose {
    let mut pose = controls.trunk_pose();
    for side in SIDES {
        controls.pose_shoulder(&mut pose, side);
        arm(&mut pose, controls, side, lift.hands[side]);
        leg(&mut pose, controls, side, lift.feet[side]);
    }
    pose
}

fn arm(pose: &mut Pose, controls: &Controls, side: usize, lift: f32) {
    let (arm, out, chest) = (controls.arms[side], sign(side), pose.model_rotation(CHEST));
    let offset = chest * mirror(side, arm.hand) + Vec3::Y * lift;
    two_bone(pose, on(side, UPPER_ARM), offset, chest * mirror(side, arm.elbow), Vec3::NEG_Z);

    // There is no twist joint, so the forearm takes a share of the wrist's twist.
    let along = rest_offset(on(side, HAND)).normalize() * out;
    pose.rotations[on(side, FOREARM)] *= about(along, arm.wrist.x * 0.35);
    pose.rotations[on(side, HAND)] =
        about(along, arm.wrist.x * 0.65) * turn(vec3(0.0, arm.wrist.z, arm.wrist.y) * -out);
    if arm.level > 0.0 {
        let hand = on(side, HAND);
        pose.set_model_rotation(hand, pose.model_rotation(hand).lerp(about(Vec3::Y, -65.0 * out), arm.level));
    }
    pose.rotations[on(side, FINGERS)] = about(Vec3::Z, -(90.0 + 62.0 * arm.grip) * arm.grip * out);
    pose.rotations[on(side, THUMB)] = about(Vec3::X, 75.0 * arm.grip) * about(Vec3::Y, 20.0 * arm.grip * out);
}

fn leg(pose: &mut Pose, controls: &Controls, side: usize, lift: f32) {
    let (leg, out) = (controls.legs[side], sign(side));
    let hip = pose.model_position(on(side, THIGH));

    let (heading, pitch) = (about(Vec3::Y, leg.yaw * out), about(Vec3::X, leg.pitch));
    let (ankle, ball) = (rest_position(FOOT).with_x(0.0), rest_position(TOE).with_x(0.0));
    let pivot = if leg.pitch > 0.0 { ball } else { HEEL };
    let placed = mirror(side, leg.foot) + ball + heading * (pivot + pitch * (ankle - pivot) - ball) - hip;

    let pelvis = pose.rotations[HIPS] * about(Vec3::Z, leg.splay * 0.2 * out) * about(Vec3::Y, leg.splay * out);
    let thigh = pelvis * about(Vec3::X, -leg.bends.x);
    let shin = thigh * about(Vec3::X, leg.bends.y);
    let hanging = thigh * rest_offset(SHIN) + shin * rest_offset(FOOT);

    let offset = placed.lerp(hanging, leg.free) + Vec3::Y * lift;
    let hinge = (heading * Vec3::X).lerp(pelvis * Vec3::X, leg.free.max(0.25));
    two_bone(pose, on(side, THIGH), offset, offset.cross(hinge), Vec3::Z);
    pose.set_model_rotation(on(side, FOOT), (heading * pitch).lerp(shin * about(Vec3::X, leg.bends.z), leg.free));
    let pressed = ramp(0.09, 0.0, leg.foot.y) * (1.0 - leg.free);
    pose.rotations[on(side, TOE)] = about(Vec3::X, -leg.pitch.max(0.0) * pressed);
}

/// Bends `upper` and the joint after it towards `pole`, to put the third joint at `offset` from `upper`.
fn two_bone(pose: &mut Pose, upper: usize, offset: Vec3, pole: Vec3, rest_pole: Vec3) {
    let bones = [rest_offset(upper + 1), rest_offset(upper + 2)];
    let [a, b] = bones.map(Vec3::length);
    // The limb never straightens past its rest pose, so it keeps a slight bend.
    let distance = offset.length().clamp(0.1, (bones[0] + bones[1]).length());
    let along = offset.normalize();
    let hinge = along.cross(pole).normalize();
    let run = (a * a - b * b + distance * distance) / (2.0 * distance);
    let middle = along * run + hinge.cross(along) * (a * a - run * run).sqrt();

    let rest_hinge = (bones[0] + bones[1]).cross(rest_pole).normalize();
    let frame = |bone: Vec3, hinge: Vec3| {
        let bone = bone.normalize();
        Quat::from_mat3(&Mat3::from_cols(bone, hinge, bone.cross(hinge)))
    };
    for (i, bone) in [middle, along * distance - middle].into_iter().enumerate() {
        pose.set_model_rotation(upper + i, frame(bone, hinge) * frame(bones[i], rest_hinge).inverse());
    }
}
