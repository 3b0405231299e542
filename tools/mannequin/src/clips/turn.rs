//! Changing direction, standing and walking. The head leads, then the chest, then the hips.

use glam::{Vec3, vec3};

use super::footwork::{footwork, step};
use super::gait::{WALK, walk_along, walk_in_place};
use super::stand::stance;
use crate::controls::{Arm, Controls, Leg};
use crate::math::{cos, hermite, hump, ramp, sin};
use crate::rig::{self, LEFT, RIGHT};

/// A quarter turn towards `side`. That side's foot steps first.
pub fn on_the_spot(side: usize, seconds: f32) -> Controls {
    let (other, way) = (1 - side, rig::sign(side));
    let (from, to) = (stance().legs, stance().turned(90.0 * way).legs);
    let mut c = stance().turned(90.0 * way * ramp(0.0, 0.85, seconds));

    // The weight goes over whichever foot is down.
    let (first, second) = (hump(0.0, 0.22, 0.5, seconds), hump(0.3, 0.6, 0.9, seconds));
    let towards = |side, leg: Leg| rig::mirror(side, leg.foot + Vec3::Z * 0.1) * 0.35;
    c.hips += towards(other, from[other]) * first + towards(side, to[side]) * second;
    c.hips.y -= 0.025 * ramp(0.0, 0.2, seconds) * ramp(0.9, 0.62, seconds);
    c.spine += vec3(3.0, 14.0 * way, 0.0) * hump(0.0, 0.35, 0.85, seconds);
    c.head.y += 28.0 * way * hump(0.0, 0.25, 0.75, seconds);
    c.blink = hump(0.05, 0.13, 0.27, seconds);
    let swing = hump(0.05, 0.45, 0.9, seconds);
    c.arms[side].hand += vec3(0.04, 0.025, -0.04) * swing;
    c.arms[other].hand += vec3(0.02, 0.04, 0.09) * swing;

    let pitch = [(0.02, 0.0), (0.18, 14.0), (0.4, 6.0), (0.5, 0.0)];
    c.legs[side] = footwork(from[side], &[step([0.1, 0.4], 0.05, to[side])], &pitch, seconds);
    let pitch = [(0.28, 0.0), (0.5, 20.0), (0.76, 5.0), (0.86, 0.0)];
    c.legs[other] = footwork(from[other], &[step([0.44, 0.76], 0.05, to[other])], &pitch, seconds);
    c
}

/// A half turn to the left. The right foot brakes and spins on its ball while the left opens out behind.
pub fn pivot(seconds: f32) -> Controls {
    const FURTHEST: (f32, f32) = (0.55, 0.45);
    const END: (f32, f32) = (1.3, -0.27);
    let (speed, back) = (WALK.velocity.z, END.0 - FURTHEST.0);
    let travel = if seconds < FURTHEST.0 {
        hermite([0.0, FURTHEST.1], [speed * FURTHEST.0, 0.0], seconds / FURTHEST.0)
    } else {
        hermite([FURTHEST.1, END.1], [0.0, -speed * back], (seconds - FURTHEST.0) / back)
    };
    let heading = 180.0 * ramp(0.1, 0.95, seconds);
    let leaving = |seconds: f32| walk_in_place(seconds - END.0).turned(180.0).moved(END.1 - speed * (seconds - END.0));

    let braced = stance().with(|c| {
        c.trunk([0.0, 0.905, -0.02], [10.0, 6.0, 0.0], [7.0, 0.0, 0.0]);
        c.head = vec3(-10.0, 0.0, 0.0);
        c.arms =
            [Arm::swung(-14.0, 26.0, 50.0), Arm::swung(26.0, 18.0, 62.0)].map(|arm| arm.wrist(15.0, 5.0).grip(0.4));
    });
    let body = walk_in_place(seconds).mix(braced, ramp(0.1, 0.5, seconds));
    let mut c = body.mix(walk_in_place(seconds - END.0), ramp(0.58, 1.15, seconds)).turned(heading).moved(travel);

    // The lean is towards -Z throughout: backwards to brake, then sideways, then forwards to push off.
    c.pelvis += vec3(-cos(heading), 0.0, -sin(heading)) * 10.0 * hump(0.05, 0.55, 1.25, seconds);
    c.spine.y += 20.0 * hump(0.1, 0.5, 0.95, seconds);
    c.head.y += 32.0 * hump(0.05, 0.4, 0.85, seconds);
    c.blink = hump(0.3, 0.4, 0.55, seconds);

    let (from, to) = (walk_in_place(0.0).legs, leaving(END.0).legs);
    let steps = [step([0.38, 0.62], 0.05, Leg::planted(-0.1, 0.17, 168.0)), step([0.95, END.0], 0.045, to[LEFT])];
    let pitch = [
        (0.0, -22.0),
        (0.13, 0.0),
        (0.22, 0.0),
        (0.42, 18.0),
        (0.62, 6.0),
        (0.7, 0.0),
        (0.78, 0.0),
        (1.02, 48.0),
        (END.0, -22.0),
    ];
    c.legs[LEFT] = footwork(from[LEFT], &steps, &pitch, seconds);
    let steps = [step([0.05, 0.36], 0.05, Leg::planted(-0.04, 0.64, -48.0)), step([0.64, 0.92], 0.055, to[RIGHT])];
    let pitch = [
        (0.0, 26.0),
        (0.13, 56.0),
        (0.36, 5.0),
        (0.44, 8.0),
        (0.7, 42.0),
        (0.92, -10.0),
        (1.0, 0.0),
        (1.08, 0.0),
        (END.0, 26.0),
    ];
    c.legs[RIGHT] = footwork(from[RIGHT], &steps, &pitch, seconds);
    c.legs[RIGHT].yaw -= 80.0 * ramp(0.38, 0.7, seconds) * ramp(0.92, 0.64, seconds);

    let c = c.mix(walk_along(seconds), ramp(0.15, 0.0, seconds)).mix(leaving(seconds), ramp(1.12, END.0, seconds));
    Controls { travel, heading, ..c }
}
