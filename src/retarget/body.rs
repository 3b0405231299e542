//! The standard body in its T-pose: +Y up, facing +Z, arms along X with the palms down.

use glam::Vec3;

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
