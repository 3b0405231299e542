//! Joints that are no part of the standard body, and still have to move with it: twist joints, and skinned joints that
//! hang from controls or from the root, as Rigify's do.

use glam::{Quat, Vec3};

use super::calibrate::Figure;
use super::human_pose::Turns;
use super::{Mapping, body};
use crate::math::quat;
use crate::rig::Part::{self, *};
use crate::rig::words::{unqualified, words};

/// A skinned joint that is further than this from every bone, in legs, is a prop, and stays where it is.
const FARTHEST: f32 = 0.45;
/// A twist joint lies within this fraction of its limb's length from the limb's line.
const OFF_LINE: f32 = 0.15;

#[derive(Clone, Copy)]
pub(super) struct Rider {
    pub joint: usize,
    pub host: Part,
    /// Its rotation, along the host's own axes.
    pub rotation: Quat,
    /// Its place likewise, unless its parent settles that.
    pub offset: Option<Vec3>,
    /// How much of its limb's twist it adds to the host's.
    twist_share: f32,
}

impl Rider {
    /// Its turn about its limb, in the standard body's axes. A forearm's or a shin's is a share of the turn of the hand or
    /// foot beyond it. An upper arm's or a thigh's takes back some of the limb's own, so that the socket is not wrung.
    pub fn twist(&self, turns: &Turns) -> Quat {
        if self.twist_share == 0.0 {
            return Quat::IDENTITY;
        }
        let twisted = if self.twist_share > 0.0 { self.host.plus(1) } else { self.host };
        let (above, along) = (turns.parts[twisted.parent().unwrap_or(Hips)], body::along(self.host));
        let angle = quat::angle_about(quat::mul(above.conjugate(), turns.parts[twisted]), along);
        quat::from_axis_angle(quat::rotate(turns.parts[self.host], along), self.twist_share * angle)
    }
}

/// The riders of a rig, each after its parent. Lengths come from `measured`, and directions from `reference`.
pub(super) fn find(measured: Figure, reference: Figure) -> Vec<Rider> {
    let (rig, joints, mut riders) = (reference.rig, reference.joints, Vec::new());
    let (mut part_above, mut holds_hips) = (vec![None; rig.joint_count()], vec![false; rig.joint_count()]);
    Part::all().filter_map(|part| Some((part, joints[part]?))).for_each(|(part, joint)| part_above[joint] = Some(part));
    joints[Hips].into_iter().flat_map(|hips| rig.hierarchy().upward(hips)).for_each(|joint| holds_hips[joint] = true);
    let size = measured.leg() / reference.leg();
    for (joint, parent) in rig.hierarchy().parents_first() {
        if part_above[joint].is_some() || holds_hips[joint] {
            continue;
        }
        part_above[joint] = parent.and_then(|parent| part_above[parent]);
        let (host, is_loose, twist_share) = match part_above[joint] {
            Some(limb) => {
                (twist_share(reference, limb, joint).map(|_| limb), false, twist_share(reference, limb, joint))
            }
            None => (rig.raw_joints()[joint].flesh.and_then(|flesh| nearest_part(reference, joint, flesh)), true, None),
        };
        let Some((host, own)) = host.and_then(|host| Some((host, reference.stance.0[joints[host]?]))) else { continue };
        let (placed, back) = (reference.stance.0[joint], own.rotation.conjugate());
        let offset = is_loose.then(|| quat::rotate(back, placed.position() - own.position()) * size);
        let (rotation, twist_share) = (quat::mul(back, placed.rotation), twist_share.unwrap_or(0.0));
        riders.push(Rider { joint, host, rotation, offset, twist_share });
        part_above[joint] = Some(host);
    }
    riders
}

/// None unless the joint is one of the limb's twist joints: named so, or a segment of the limb itself.
fn twist_share(figure: Figure, limb: Part, joint: usize) -> Option<f32> {
    let (rig, joints): (_, &Mapping) = (figure.rig, figure.joints);
    let end = joints[limb.is_limb().then(|| limb.plus(1))?].filter(|_| rig.raw_joints()[joint].is_bone)?;
    let name = words(unqualified(&rig.raw_joints()[joint].name));
    let is_named = name.iter().any(|word| word.contains("twist") || word == "roll" || word.contains('捩'));
    let is_segment = rig.hierarchy().upward(end).take(8).any(|above| above == joint);
    let (start, reach) = (figure.at(limb)?, figure.reach(limb)?);
    let (offset, is_lower) = (figure.stance.at(joint) - start, matches!(limb.left(), LeftLowerArm | LeftLowerLeg));
    let along = offset.dot(reach) / reach.length_squared();
    let off_line = offset.distance(reach * along) / reach.length();
    // The skin that a segment carries lies beyond it, so an upper limb's has all the twist that it should already.
    let fits = if is_segment { is_lower && off_line < 0.02 && along > 0.1 } else { is_named && off_line < OFF_LINE };
    let share = if is_lower { along.clamp(0.25, 1.0) } else { along.clamp(0.3, 1.0) - 1.0 };
    (fits && (-0.1..1.05).contains(&along)).then_some(share)
}

/// The part whose bone is nearest to the skin that a joint carries. Limbs and the neck only count for a joint that is on
/// their line, so that a breast, a hip or a chin does not go with what is beside it.
fn nearest_part(figure: Figure, joint: usize, flesh: Vec3) -> Option<Part> {
    let (own, leg) = (figure.stance.0[joint], figure.leg());
    let from_bone = |part: Part, point: Vec3| {
        let start = figure.at(part)?;
        let next = || {
            (part < Head).then(|| (part as usize + 1..=Head as usize).find_map(|next| figure.at(Part::ALL[next])))?
        };
        let reach = figure.reach(part).or_else(|| Some(next()? - start)).unwrap_or_default();
        let along = ((point - start).dot(reach) / reach.length_squared().max(1e-30)).clamp(0.0, 1.0);
        Some(point.distance(start + reach * along) / leg)
    };
    let distance = |part: Part| {
        let [at_joint, at_flesh] = [own.position(), own.matrix.transform_point(flesh)].map(|at| from_bone(part, at));
        let is_beside = (part.is_limb() || matches!(part.left(), LeftShoulder | Neck)) && at_joint? > 0.02;
        let is_finger = part.knuckle().is_some();
        Some((0.5 * (at_joint? + at_flesh?) + if is_beside { 0.15 } else { 0.0 }, part)).filter(|_| !is_finger)
    };
    let (distance, part) = Part::all().filter_map(distance).min_by(|a, b| a.0.total_cmp(&b.0))?;
    (distance < FARTHEST).then_some(part)
}
