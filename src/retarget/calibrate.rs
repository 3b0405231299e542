//! Measuring a mapped rig: which way it faces, how long its legs are, and how it would stand in a T-pose.

use glam::{Quat, Vec3};

use super::stance::{angle_about, arc, nearest_axis};
use super::{Mapping, Parts, Stance, body};
use crate::math::quat;
use crate::rig::Part::{self, *};
use crate::rig::Rig;

/// A mapping that has every required part, in one pose.
#[derive(Clone, Copy)]
pub(super) struct Figure<'a> {
    pub rig: &'a Rig,
    pub joints: &'a Mapping,
    pub stance: &'a Stance,
}

/// Where the standard body stands in a rig's model space, and how large it is there.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stage {
    pub rotation: Quat,
    /// Under the body, at the height of a standing ankle.
    pub origin: Vec3,
    pub leg: f32,
}

/// The height of an ankle in legs, for a rig that does not show where its ground is.
pub(super) const USUAL_ANKLE: f32 = 0.09;

impl Figure<'_> {
    pub fn at(&self, part: Part) -> Option<Vec3> {
        self.joints[part].map(|joint| self.stance.at(joint))
    }

    fn both(&self, part: Part) -> Option<[Vec3; 2]> {
        Some([self.at(part)?, self.at(part.mirrored())?])
    }

    pub fn middle(&self, part: Part) -> Option<Vec3> {
        self.both(part).map(|[left, right]| (left + right) * 0.5)
    }

    fn across(&self, part: Part) -> Vec3 {
        self.both(part).map_or(Vec3::ZERO, |[left, right]| (left - right).normalize_or_zero())
    }

    /// The directions from the feet to the hips, and from there to the shoulders.
    fn legs_and_back(&self) -> [Vec3; 2] {
        let [knees, hips, arms] =
            [LeftLowerLeg, LeftUpperLeg, LeftUpperArm].map(|p| self.middle(p).unwrap_or_default());
        [hips - self.middle(LeftFoot).unwrap_or(knees), arms - hips].map(Vec3::normalize_or_zero)
    }

    pub fn up(&self) -> Vec3 {
        self.legs_and_back().iter().sum::<Vec3>().normalize_or(Vec3::Y)
    }

    /// False for a horse, and for a pose in which every joint is in one place or along one line.
    pub fn is_upright(&self) -> bool {
        let ([legs, back], hips) = (self.legs_and_back(), self.across(LeftUpperLeg));
        // One that is not up along Y has to be straight, as a hind leg may well slope the way a back does.
        legs.dot(back) > if self.up().y > 0.85 { 0.5 } else { 0.95 }
            && hips.dot(self.across(LeftUpperArm)) > 0.5
            && hips.dot(back).abs() < 0.5
    }

    /// From a part's joint to its far end.
    pub fn reach(&self, part: Part) -> Option<Vec3> {
        let (joint, start) = (self.joints[part]?, self.at(part)?);
        let end = match part.left() {
            LeftHand => self.at(LeftMiddleProximal.on(part.is_right())),
            _ if part.is_limb() || part.knuckle().is_some() => {
                let children = (0..self.rig.joint_count()).filter(|&j| self.rig.hierarchy().parent(j) == Some(joint));
                // A finger may hold a prop, and so may a forearm that has no hand.
                let raw = self.rig.raw_joints();
                let children = children.filter(|&j| raw[j].is_bone || raw[j].name.to_lowercase().ends_with("end"));
                let (sum, count) = children.fold((Vec3::ZERO, 0.0), |(sum, n), j| (sum + self.stance.at(j), n + 1.0));
                let next = (part.knuckle() != Some(2)).then(|| self.at(part.plus(1))).flatten();
                next.or((count > 0.0).then(|| sum / count))
            }
            _ => None,
        };
        let thigh = self.at(LeftUpperLeg)?.distance(self.at(LeftLowerLeg)?);
        end.map(|end| end - start).filter(|reach| reach.length() > 1e-3 * thigh)
    }

    /// [`Self::reach`] along the joint's own axes.
    pub fn aim(&self, part: Part) -> Option<Vec3> {
        Some(quat::rotate(self.stance.0[self.joints[part]?].rotation.conjugate(), self.reach(part)?))
    }

    pub fn leg(&self) -> f32 {
        let length = |thigh: Part| {
            let upper = self.reach(thigh).unwrap_or_default().length();
            upper + self.reach(thigh.plus(1)).map_or(upper, Vec3::length)
        };
        (length(LeftUpperLeg) + length(RightUpperLeg)) * 0.5
    }

    /// Rigs stand along an axis, on the ground at the origin, unless this one plainly does not.
    pub fn stage(&self, facing: Option<Vec3>) -> Stage {
        let up = if self.up().y > 0.5 { Vec3::Y } else { nearest_axis(self.up()) };
        let level = |direction: Vec3| direction.reject_from_normalized(up).try_normalize();
        let own = level(self.across(LeftUpperLeg).cross(up)).unwrap_or(up.any_orthonormal_vector());
        let along_axis = Some(nearest_axis(own)).filter(|axis| axis.dot(own) > 0.85);
        let forward = facing.and_then(level).or(along_axis).or(level(Vec3::Z)).unwrap_or(own);
        let (leg, hips) = (self.leg(), self.middle(LeftUpperLeg).unwrap_or_default());
        let aside = Some(hips.reject_from_normalized(up)).filter(|aside| aside.length() > 0.5 * leg);
        let ankle = self.both(LeftFoot).map_or(hips.dot(up) - leg, |[left, right]| left.dot(up).min(right.dot(up)));
        // A BVH rests with its hips at the origin, and moves on a floor at height 0.
        let ankle = if ankle < -0.1 * leg { USUAL_ANKLE * leg } else { ankle };
        let origin = aside.unwrap_or_default() + up * ankle;
        Stage { rotation: quat::from_axes(up.cross(forward), up, forward), origin, leg }
    }

    /// Each joint's rotation in the T-pose, in the standard body's axes. `aims` are along the joints' own axes, and
    /// `bound` says that this is a skin's pose, in which the back is straight and the feet are flat.
    pub fn t_pose(&self, aims: &Parts<Option<Vec3>>, bound: bool) -> Parts<Quat> {
        let up = Some(nearest_axis(self.up())).filter(|axis| axis.dot(self.up()) > 0.9).unwrap_or(self.up());
        let left = self.across(LeftUpperLeg).reject_from_normalized(up).normalize_or(up.any_orthonormal_vector());
        let to_body = quat::from_axes(left, up, left.cross(up)).conjugate();
        let turned = |part| self.joints[part].map_or(Quat::IDENTITY, |j| quat::mul(to_body, self.stance.0[j].rotation));
        // What it takes to bring each part into the T-pose. A part is first carried along by its parent's.
        let mut fixes = Parts::all(Quat::IDENTITY);
        for part in Part::all() {
            let mut fix = part.parent().map_or(Quat::IDENTITY, |parent| fixes[parent]);
            let pointing = |fix, part: Part| aims[part].map(|aim| quat::rotate(quat::mul(fix, turned(part)), aim));
            let in_body = |fix, direction| quat::rotate(quat::mul(fix, to_body), direction);
            let along = body::along(part);
            if let Some(direction) = pointing(fix, part) {
                fix = quat::mul(arc(direction, along), fix);
            }
            let roll = |from, to| quat::from_axis_angle(along, angle_about(along, from, to));
            match part.left() {
                Chest if !bound => fix = arc(in_body(fix, self.across(LeftUpperArm)), Vec3::X),
                // A bent knee or elbow shows which way its hinge lies.
                LeftUpperLeg | LeftUpperArm => {
                    let lower = pointing(fix, part.plus(1)).unwrap_or(along).normalize_or(along);
                    if lower.dot(along).abs() < 0.92 {
                        fix = quat::mul(roll(lower, body::axes(part.plus(1))[1]), fix);
                    }
                }
                // Feet stay flat under legs that were nearly straight. A skeleton alone is drawn with its feet
                // rolled out along with its legs.
                LeftFoot if fix.w.abs() > 0.95 => {
                    fix = quat::normalize(Quat::from_xyzw(0.0, 0.0, if bound { 0.0 } else { fix.z }, fix.w));
                }
                // The knuckles show which way the palm faces, but only roughly. It is the forearm that turns it.
                LeftHand => {
                    let knuckle = |finger: Part| self.at(finger.on(part.is_right()));
                    let outer = knuckle(LeftLittleProximal).or(knuckle(LeftRingProximal));
                    let across = knuckle(LeftIndexProximal).zip(outer).map(|(index, outer)| index - outer);
                    let turn = across.map(|across| roll(in_body(fix, across), Vec3::Z));
                    if let (Some(turn), Some(forearm)) = (turn.filter(|turn| turn.w.abs() < 0.96), part.parent()) {
                        (fix, fixes[forearm]) = (quat::mul(turn, fix), quat::mul(turn, fixes[forearm]));
                    }
                }
                _ => {}
            }
            fixes[part] = fix;
        }
        Parts(Part::ALL.map(|part| quat::normalize(quat::mul(fixes[part], turned(part)))))
    }
}
