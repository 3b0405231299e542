//! Setting off into the walk and coming to rest from it. Each takes two steps, the right foot first.

use glam::vec3;

use super::footwork::{footwork, step};
use super::gait::{WALK, walk_along, walk_in_place};
use super::stand::stance;
use crate::controls::Controls;
use crate::math::{hermite, hump, ramp};
use crate::rig::{LEFT, RIGHT};

/// How far the root goes in the second that it takes to change speed.
const METRES: f32 = 0.85;

pub fn start(seconds: f32) -> Controls {
    let travel = hermite([0.0, METRES], [0.0, WALK.velocity.z], seconds);
    let (from, to) = (stance().legs, walk_in_place(0.0).moved(METRES).legs);
    let mut c = stance().mix(walk_in_place(seconds), ramp(0.0, 0.75, seconds)).moved(travel);

    // The weight goes over the left foot, and the body tips forward before the feet catch up.
    let lean = hump(0.0, 0.4, 1.0, seconds);
    c.hips += vec3(0.055 * hump(0.0, 0.25, 0.7, seconds), 0.0, 0.02 * lean);
    // The first step is short, so the hips sink less into it than they do in the walk.
    c.hips.y += 0.012 * hump(0.3, 0.52, 0.72, seconds) - 0.008 * hump(0.0, 0.15, 0.45, seconds);
    c.pelvis.x += 6.0 * lean;
    c.spine.x += 3.0 * lean;
    c.head.x -= 6.0 * lean;

    let pitch = [(0.3, 0.0), (0.55, 32.0), (0.67, 52.0), (0.85, 8.0), (1.0, -22.0)];
    c.legs[LEFT] = footwork(from[LEFT], &[step([0.57, 1.0], 0.045, to[LEFT])], &pitch, seconds);
    let pitch = [(0.03, 0.0), (0.22, 24.0), (0.5, -15.0), (0.62, 0.0), (0.78, 0.0), (1.0, 26.0)];
    c.legs[RIGHT] = footwork(from[RIGHT], &[step([0.15, 0.5], 0.045, to[RIGHT])], &pitch, seconds);
    Controls { travel, ..c.mix(walk_along(seconds - 1.0).moved(METRES), ramp(0.8, 1.0, seconds)) }
}

pub fn stop(seconds: f32) -> Controls {
    let travel = hermite([0.0, METRES], [WALK.velocity.z, 0.0], seconds.min(1.0));
    let (from, to) = (walk_in_place(0.0).legs, stance().moved(METRES).legs);
    let mut c = walk_in_place(seconds).mix(stance(), ramp(0.25, 1.05, seconds)).moved(travel);

    // The body leans back to brake, then carries on a little past the root and settles.
    let (brake, carry) = (hump(0.05, 0.45, 0.9, seconds), hump(0.65, 1.0, 1.3, seconds));
    c.hips += vec3(
        -0.04 * hump(0.35, 0.72, 1.2, seconds),
        0.012 * hump(0.25, 0.5, 0.75, seconds) - 0.014 * carry,
        0.02 * carry,
    );
    c.pelvis.x -= 6.0 * brake;
    c.spine.x += 4.0 * carry - brake;
    c.head.x += 5.0 * brake - 2.0 * carry;
    c.arms.iter_mut().for_each(|arm| arm.hand += vec3(0.0, 0.008, 0.05) * hump(0.7, 1.05, 1.3, seconds));

    let pitch = [(0.0, -22.0), (0.13, 0.0), (0.3, 0.0), (0.62, 32.0), (0.9, -6.0), (1.0, 0.0)];
    c.legs[LEFT] = footwork(from[LEFT], &[step([0.55, 0.9], 0.045, to[LEFT])], &pitch, seconds);
    let pitch = [(0.0, 26.0), (0.16, 62.0), (0.33, 8.0), (0.47, -18.0), (0.6, 0.0)];
    c.legs[RIGHT] = footwork(from[RIGHT], &[step([0.07, 0.47], 0.045, to[RIGHT])], &pitch, seconds);
    Controls { travel, ..c.mix(walk_along(seconds), ramp(0.2, 0.0, seconds)) }
}
