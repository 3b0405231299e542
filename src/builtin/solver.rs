//! The geometry of two-bone IK, with no branches and no trigonometry.

use glam::Vec3;

use crate::job::{LaneQuat, LaneVec3, Lanes};

/// A limb for each character of a batch, in any one space. It is the solver of [`TwoBoneIk`](crate::TwoBoneIk), for
/// other batch jobs to use.
#[derive(Clone, Copy, Debug)]
pub struct TwoBones {
    /// From the root to the middle joint.
    pub upper: LaneVec3,
    /// From the middle joint to the tip.
    pub lower: LaneVec3,
    /// The axis to bend about if the limb is straight, or zero.
    pub hinge: LaneVec3,
}

/// The turns that take [`TwoBones`] to a target.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct TwoBoneTurns {
    /// Of the lower bone, about the middle joint.
    pub bend: LaneQuat,
    /// After that, of the whole limb about the root.
    pub swing: LaneQuat,
    /// The distance by which the target is missed, as a fraction of the limb's length.
    pub missed: Lanes,
}

impl TwoBones {
    /// `target` and `pole` are measured from the root; `soft` is as for [`TwoBoneIk`](crate::TwoBoneIk::soft).
    pub fn solve(&self, target: LaneVec3, pole: Option<LaneVec3>, soft: f32) -> TwoBoneTurns {
        let (upper_length, lower_length, distance) = (self.upper.length(), self.lower.length(), target.length());
        let (longest, shortest) = (upper_length + lower_length, (upper_length - lower_length).abs());
        let tiny = longest * 1e-5;
        let upper = self.upper.normalize_or(tiny, self.lower.normalize_or(0.0, Vec3::Y.into()));
        let lower = self.lower.normalize_or(tiny, upper);

        // A straight limb has no plane of its own, so it takes the rest pose's, the pole's, or any.
        let other_axis = upper.x.abs().less_than(0.9).select_vec3(Vec3::X.into(), Vec3::Z.into());
        let mut spare = other_axis - upper.scale(other_axis.dot(upper));
        if let Some(pole) = pole {
            let across = pole.cross(upper);
            spare = (pole.dot(pole) * 1e-8).less_than(across.dot(across)).select_vec3(across, spare);
        }
        let resting = self.hinge - upper.scale(self.hinge.dot(upper));
        spare = Lanes::from(0.01).less_than(resting.dot(resting)).select_vec3(resting, spare);
        let bent = upper.cross(lower);
        let hinge =
            Lanes::from(1e-8).less_than(bent.dot(bent)).select_vec3(bent, spare).normalize_or(0.0, Vec3::X.into());

        let mut reach = distance.min(longest);
        if soft > 0.0 {
            let slack = longest * soft;
            let beyond = (distance - (longest - slack)).max(0.0);
            reach = distance.min(longest - slack) + (slack * beyond / (beyond + slack)).max(0.0);
        }
        reach = reach.max(shortest);

        // The sine and cosine of half the angle between the bones, each pair scaled by some factor: now, and as wanted.
        let (sine, cosine) = ((upper - lower).length(), (upper + lower).length());
        let (new_sine, new_cosine) =
            (((longest - reach) * (longest + reach)).max(0.0).sqrt(), ((reach - shortest) * (reach + shortest)).sqrt());
        let bend = LaneQuat {
            xyz: hinge.scale(new_sine * cosine - new_cosine * sine),
            w: new_cosine * cosine + new_sine * sine,
        }
        .normalize();

        let line = (self.upper + bend.rotate(self.lower)).normalize_or(tiny, hinge.cross(upper));
        let toward = target.normalize_or(tiny, (self.upper + self.lower).normalize_or(tiny, line));
        let mut swing = LaneQuat::between(line, toward, hinge);
        if let Some(pole) = pole {
            let swung = swing.rotate(hinge);
            swing =
                LaneQuat::between(swung, pole.cross(toward).normalize_or(pole.length() * 1e-5, swung), toward) * swing;
        }
        TwoBoneTurns { bend, swing, missed: (distance - reach).abs() / longest }
    }
}
