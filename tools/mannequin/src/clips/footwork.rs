//! Steps from one mark on the ground to the next. Between steps, a foot stays exactly on its mark.

use glam::Vec3;

use crate::controls::Leg;
use crate::math::{curve, ramp, sin};

pub struct Step {
    /// When the foot leaves the ground and when it lands.
    times: [f32; 2],
    height: f32,
    mark: Leg,
}

pub fn step(times: [f32; 2], height: f32, mark: Leg) -> Step {
    Step { times, height, mark }
}

/// A leg that starts on the mark `from` and takes `steps` in order, with its pitch keyed as `(seconds, degrees)`.
pub fn footwork(from: Leg, steps: &[Step], pitch: &[(f32, f32)], seconds: f32) -> Leg {
    let mut leg = Leg { foot: from.foot, yaw: from.yaw, pitch: curve(pitch, seconds), ..Leg::default() };
    for &Step { times: [off, down], height, mark } in steps {
        let along = ramp(off, down, seconds);
        let arch = sin(180.0 * ((seconds - off) / (down - off)).clamp(0.0, 1.0)).max(0.0);
        leg.foot = leg.foot.lerp(mark.foot, along) + Vec3::Y * height * arch;
        leg.yaw += (mark.yaw - leg.yaw) * along;
    }
    leg
}
