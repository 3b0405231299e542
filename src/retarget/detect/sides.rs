//! Checking a rig's left and right against the way that its knees and feet point. Some have them named from the front.

use glam::Vec3;

use crate::retarget::{Mapping, Parts, Stance};
use crate::rig::Part::{self, *};
use crate::rig::Rig;

/// Exchanges the sides if both feet point backward by them, and the knees do not say otherwise. With no feet to go by,
/// knees that are plainly bent backward do. A bird's ankles may be its knees by name, but its feet still point ahead.
pub(super) fn correct(rig: &Rig, rest: &Stance, found: &mut Mapping) -> Option<()> {
    let at = |part: Part| found[part].map(|joint| rest.at(joint));
    let (across, hips) = (at(LeftUpperLeg)? - at(RightUpperLeg)?, at(LeftUpperLeg)? + at(RightUpperLeg)?);
    let forward = across.cross(at(LeftUpperArm)? + at(RightUpperArm)? - hips).try_normalize()?;
    // Each is the sine of the angle by which something points forward.
    let foot = |right: bool| {
        let joint = found[LeftFoot.on(right)]?;
        let flesh = rig.raw_joints()[joint].flesh.map(|flesh| rest.0[joint].matrix.transform_point(flesh));
        let shin = at(LeftLowerLeg.on(right))?.distance(rest.at(joint));
        let ahead = at(LeftToes.on(right)).or(flesh)? - rest.at(joint);
        Some(ahead.normalize_or_zero().dot(forward)).filter(|_| ahead.length() > 0.05 * shin)
    };
    let knee = |right: bool| {
        let [hip, knee, ankle] = [LeftUpperLeg, LeftLowerLeg, LeftFoot].map(|part| at(part.on(right)));
        let direction = |from: Vec3, to: Vec3| (to - from).normalize_or_zero();
        Some((direction(hip?, knee?) - direction(knee?, ankle?)).dot(forward))
    };
    let [feet, knees] =
        [foot(false).zip(foot(true)), knee(false).zip(knee(true))].map(|both| both.map(|(a, b)| a.max(b)));
    let is_backward = match (feet, knees) {
        (Some(feet), knees) => feet < -0.3 && knees.is_none_or(|knees| knees < 0.15),
        (None, knees) => knees.is_some_and(|knees| knees < -0.15),
    };
    if is_backward {
        *found = Parts(Part::ALL.map(|part| found[part.mirrored()]));
    }
    Some(())
}
