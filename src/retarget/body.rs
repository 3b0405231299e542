//! The standard body in its T-pose: +Y up, facing +Z, arms along X with the palms down.

use glam::Vec3;

use super::muscle::Muscle;
use crate::rig::Part::{self, *};

/// Where a part of the middle or the left side points, and where bending and spreading take its tip.
pub(super) fn axes(part: Part) -> [Vec3; 3] {
    const HALF: f32 = std::f32::consts::FRAC_1_SQRT_2;
    match part.left() {
        Hips | Spine | Chest | UpperChest | Neck | Head => [Vec3::Y, Vec3::Z, Vec3::X],
        LeftUpperLeg => [Vec3::NEG_Y, Vec3::Z, Vec3::X],
        LeftLowerLeg => [Vec3::NEG_Y, Vec3::NEG_Z, Vec3::X],
        LeftFoot | LeftToes => [Vec3::Z, Vec3::Y, Vec3::X],
        LeftShoulder | LeftUpperArm | LeftLowerArm => [Vec3::X, Vec3::Z, Vec3::Y],
        LeftThumbProximal | LeftThumbIntermediate | LeftThumbDistal => {
            [Vec3::new(HALF, 0.0, HALF), Vec3::NEG_Y, Vec3::new(-HALF, 0.0, HALF)]
        }
        _ => [Vec3::X, Vec3::NEG_Y, Vec3::Z],
    }
}

/// Where a part of either side points.
pub(super) fn along(part: Part) -> Vec3 {
    axes(part)[0] * Vec3::new(if part.is_right() { -1.0 } else { 1.0 }, 1.0, 1.0)
}

/// The least and the most of each muscle for a supple person.
pub(crate) fn range(part: Part) -> [Muscle; 2] {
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
