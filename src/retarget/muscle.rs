//! One part's turn, as two swings and a twist.

use glam::{Quat, Vec3};

use super::body;
use crate::math::quat;
use crate::rig::Part;

/// How one part is turned from the T-pose, relative to its parent, in radians: a twist about its own length, then a
/// swing. Equal values on the left and the right make mirror images.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Muscle {
    /// The main swing: the back, head, arms and thighs go forward, knees and fingers close, feet lift.
    pub bend: f32,
    /// The swing across that: arms go up, legs and feet outward, fingers to the thumb, the back to the left.
    pub spread: f32,
    /// About the part's length: anticlockwise seen from its tip, and the other way on the right side.
    pub twist: f32,
}

impl Muscle {
    /// From angles in radians.
    pub const fn radians(bend: f32, spread: f32, twist: f32) -> Self {
        Self { bend, spread, twist }
    }

    /// From angles in degrees.
    pub fn degrees(bend: f32, spread: f32, twist: f32) -> Self {
        Self { bend: bend.to_radians(), spread: spread.to_radians(), twist: twist.to_radians() }
    }

    pub(super) fn clamp(self, [least, most]: [Self; 2]) -> Self {
        Self {
            bend: self.bend.clamp(least.bend, most.bend),
            spread: self.spread.clamp(least.spread, most.spread),
            twist: self.twist.clamp(least.twist, most.twist),
        }
    }

    pub(super) fn to_vector(self) -> Vec3 {
        Vec3::new(self.bend, self.spread, self.twist)
    }

    pub(super) fn from_rotation(part: Part, rotation: Quat) -> Self {
        let [along, bend, spread] = body::axes(part);
        let rotation = quat::toward(Quat::IDENTITY, if part.is_right() { reflect(rotation) } else { rotation });
        let twist = 2.0 * libm::atan2f(rotation.xyz().dot(along), rotation.w.abs());
        let swing = quat::mul(rotation, quat::from_axis_angle(along, -twist));
        let sine = swing.xyz().length();
        let turn = swing.xyz() * if sine > 1e-6 { 2.0 * libm::atan2f(sine, swing.w) / sine } else { 2.0 };
        Self { bend: turn.dot(along.cross(bend)), spread: turn.dot(along.cross(spread)), twist }
    }

    pub(super) fn to_rotation(self, part: Part) -> Quat {
        let [along, bend, spread] = body::axes(part);
        let turn = along.cross(bend * self.bend + spread * self.spread);
        let swing = turn.try_normalize().map_or(Quat::IDENTITY, |axis| quat::from_axis_angle(axis, turn.length()));
        let rotation = quat::mul(swing, quat::from_axis_angle(along, self.twist));
        if part.is_right() { reflect(rotation) } else { rotation }
    }
}

/// The least and the most of each muscle for a supple person.
pub(crate) fn standard_range(part: Part) -> [Muscle; 2] {
    use Part::*;
    let [bend, spread, twist]: [(i16, i16); 3] = match part.left() {
        Hips => [(-180, 180); 3],
        Spine | Chest => [(-40, 60), (-40, 40), (-45, 45)],
        UpperChest => [(-30, 40), (-25, 25), (-30, 30)],
        Neck | Head => [(-50, 50), (-40, 40), (-60, 60)],
        LeftUpperLeg => [(-50, 140), (-45, 80), (-60, 60)],
        LeftLowerLeg => [(-5, 160), (-15, 15), (-45, 45)],
        LeftFoot => [(-70, 50), (-40, 40), (-35, 35)],
        LeftToes => [(-50, 80), (-10, 10), (-10, 10)],
        LeftShoulder => [(-30, 35), (-20, 45), (-20, 20)],
        LeftUpperArm => [(-70, 140), (-110, 100), (-100, 100)],
        LeftLowerArm => [(-5, 160), (-15, 15), (-100, 100)],
        LeftHand => [(-85, 85), (-45, 35), (-100, 100)],
        LeftThumbProximal => [(-25, 70), (-50, 45), (-45, 45)],
        LeftThumbIntermediate | LeftThumbDistal => [(-30, 90), (-90, 30), (-20, 20)],
        _ if part.knuckle() == Some(0) => [(-40, 100), (-30, 30), (-15, 15)],
        _ => [(-15, 115), (-10, 10), (-10, 10)],
    };
    let least = Muscle::degrees(bend.0.into(), spread.0.into(), twist.0.into());
    [least, Muscle::degrees(bend.1.into(), spread.1.into(), twist.1.into())]
}

/// The rotation as seen in a mirror across X.
pub(super) fn reflect(q: Quat) -> Quat {
    Quat::from_xyzw(q.x, -q.y, -q.z, q.w)
}
