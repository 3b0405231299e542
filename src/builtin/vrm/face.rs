//! A VRM's gaze and expressions.

use glam::{Quat, Vec3};

use crate::job::{BoundValue, PoseContext};
use crate::math::quat;
use crate::rig::vrm::{Expression, Override, PROCEDURAL, VrmParts};

fn float(pose: &PoseContext, channel: usize) -> f32 {
    pose.float(pose.rig().channel_at(channel))
}

fn set_float(pose: &mut PoseContext, channel: usize, value: f32) {
    pose.set_float(pose.rig().channel_at(channel), value);
}

/// Turns the eyes, or adds to the expressions that stand for that, toward `target` or else by the gaze's channels.
pub(super) fn look(parts: &VrmParts, target: Option<Vec3>, pose: &mut PoseContext) {
    let Some(gaze) = &parts.gaze else { return };
    let left = Vec3::Y.cross(gaze.forward);
    let resting = |pose: &PoseContext, joint: usize| pose.rig().rest_matrices()[joint].to_transform().rotation;
    if let Some(target) = target {
        let head = pose.model(pose.rig().joint_at(gaze.head));
        let to_rest = quat::mul(resting(pose, gaze.head), head.to_transform().rotation.conjugate());
        let way = quat::rotate(to_rest, target - head.transform_point(gaze.offset));
        let (yaw, pitch) =
            (libm::atan2f(way.dot(left), way.dot(gaze.forward)), libm::atan2f(-way.y, way.with_y(0.0).length()));
        gaze.channels
            .into_iter()
            .zip([yaw, pitch])
            .for_each(|(channel, angle)| set_float(pose, channel, angle.to_degrees()));
    }
    let ([yaw, pitch], [inner, outer, down, up]) = (gaze.channels.map(|channel| float(pose, channel)), gaze.ranges);
    // The eyes come back as the target passes behind, where they would otherwise jump from one corner to the other.
    let yaw = yaw.clamp(-180.0, 180.0);
    let ahead = ((180.0 - yaw.abs()) / 30.0).min(1.0);
    let mapped = |degrees: f32, (most, scale): (f32, f32)| degrees.clamp(0.0, most) / most * scale;
    let Some(eyes) = gaze.eyes else {
        let weights =
            [mapped(yaw, outer) * ahead, mapped(-yaw, outer) * ahead, mapped(pitch, down), mapped(-pitch, up)];
        for own in parts.expressions.iter().filter(|own| own.group == Some(2)) {
            let weight = PROCEDURAL[2].iter().position(|name| *name == own.name).map_or(0.0, |way| weights[way]);
            set_float(pose, own.channel, float(pose, own.channel) + weight);
        }
        return;
    };
    let nod = quat::from_axis_angle(left, (mapped(pitch, down) - mapped(-pitch, up)).to_radians());
    for (eye, [leftward, rightward]) in eyes.into_iter().zip([[outer, inner], [inner, outer]]) {
        let degrees = (mapped(yaw, leftward) - mapped(-yaw, rightward)) * ahead;
        let turn = quat::mul(quat::from_axis_angle(Vec3::Y, degrees.to_radians()), nod);
        let parent = pose.rig().hierarchy().parent(eye).map_or(Quat::IDENTITY, |parent| resting(pose, parent));
        let eye = pose.rig().joint_at(eye);
        super::super::turn(pose, eye, quat::mul(parent.conjugate(), quat::mul(turn, parent)));
    }
}

/// Adds each expression to its morphs, and leaves its channel at the weight that shows.
pub(super) fn express(expressions: &[Expression], added: &[Option<BoundValue>], pose: &mut PoseContext) {
    let mut held_back = [0.0_f32; 3];
    for (own, added) in expressions.iter().zip(added) {
        let weight = (float(pose, own.channel) + added.as_ref().map_or(0.0, |added| pose.value(added))).clamp(0.0, 1.0);
        let weight = if own.is_binary { f32::from(weight > 0.5) } else { weight };
        set_float(pose, own.channel, weight);
        for group in (0..3).filter(|&group| own.group != Some(group)) {
            held_back[group] += match own.overrides[group] {
                Override::None => 0.0,
                Override::Block => f32::from(weight > 0.0),
                Override::Blend => weight,
            };
        }
    }
    for own in expressions {
        let held = own.group.map_or(0.0, |group| held_back[group].min(1.0));
        let weight = float(pose, own.channel) * if own.is_binary { f32::from(held == 0.0) } else { 1.0 - held };
        set_float(pose, own.channel, weight);
        for &(morph, full) in own.morphs.iter().filter(|_| weight > 0.0) {
            set_float(pose, morph, float(pose, morph) + weight * full);
        }
    }
}
