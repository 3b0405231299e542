//! Leaving the ground and meeting it again. The game moves the character up and down, so these stay in place.

use glam::vec3;

use super::stand::stance;
use crate::controls::{Arm, Controls, keyed};
use crate::math::wave;
use crate::rig::{self, LEFT, RIGHT, SIDES};

pub fn fall(seconds: f32) -> Controls {
    stance().with(|c| {
        let drift = |peak| wave(seconds, peak);
        c.trunk(
            [0.0, 0.99, 0.0],
            [4.0, 3.0 * drift(0.5), 0.0],
            [5.0 + 2.0 * drift(0.2), 5.0 * drift(0.05), 2.0 * drift(0.3)],
        );
        c.look(12.0, 0.0, 0.0);
        (c.shrug, c.mouth_open) = (4.0, 0.4);
        for side in SIDES {
            let pedal = |peak| rig::sign(side) * drift(peak);
            let hand = vec3(0.35, 0.15 + 0.09 * pedal(0.25), 0.16 - 0.09 * pedal(0.0));
            c.arms[side] = Arm::new(hand, vec3(0.4, -1.0, -0.5), 0.1).wrist(45.0, 14.0 + 14.0 * pedal(0.05));
            c.legs[side].hang(32.0 + 18.0 * pedal(0.0), 56.0 + 16.0 * pedal(0.85), 22.0);
            c.legs[side].splay = 14.0;
        }
    })
}

/// Knees bent by `depth`, from 0 (standing) to 1 (a deep squat), with the feet where `stance` has them.
pub fn squat(depth: f32, arm: Arm) -> Controls {
    stance().with(|c| {
        c.hips += vec3(0.0, -0.34, -0.13) * depth;
        c.pelvis.x += 30.0 * depth;
        c.spine.x += 16.0 * depth;
        c.look(18.0 * depth, 0.0, 0.0);
        c.arms = [arm; 2];
        c.legs.iter_mut().for_each(|leg| leg.bends = vec3(5.0, 10.0, 35.0));
    })
}

fn on_tiptoe(pitch: f32, height: f32, arm: Arm) -> Controls {
    squat(0.0, arm).with(|c| {
        c.hips.y = height;
        c.legs.iter_mut().for_each(|leg| leg.pitch = pitch);
    })
}

pub fn jump(seconds: f32) -> Controls {
    let push = on_tiptoe(45.0, 1.03, Arm::swung(55.0, 22.0, 50.0));
    let rise = push.with(|c| {
        c.trunk([0.0, 1.04, 0.0], [-2.0, -3.0, 0.0], [-7.0, 3.0, 0.0]);
        c.look(-10.0, 0.0, 0.0);
        c.arms = [Arm::swung(80.0, 40.0, 50.0).wrist(20.0, 10.0), Arm::swung(95.0, 42.0, 45.0).wrist(20.0, 10.0)];
        c.legs[LEFT].hang(46.0, 66.0, 35.0);
        c.legs[RIGHT].hang(-4.0, 28.0, 42.0);
    });
    let keys = [
        (0.0, stance()),
        (0.12, squat(0.6, Arm::swung(-32.0, 14.0, 25.0))),
        (0.19, squat(0.3, Arm::swung(12.0, 16.0, 25.0))),
        (0.267, push),
        (0.4, rise),
        (0.6, fall(0.0)),
    ];
    keyed(&keys, seconds)
}

pub fn land(seconds: f32) -> Controls {
    let keys = [
        (0.0, on_tiptoe(24.0, 0.98, Arm::swung(40.0, 62.0, 60.0).wrist(25.0, 0.0))),
        (0.06, squat(0.55, Arm::swung(38.0, 42.0, 38.0).wrist(30.0, -15.0))),
        (0.16, squat(1.0, Arm::swung(48.0, 22.0, 34.0).wrist(35.0, 5.0)).with(|c| c.blink = 0.7)),
        (0.36, squat(0.33, Arm::swung(10.0, 13.0, 36.0).wrist(20.0, 15.0)).with(|c| c.spine.x += 5.0)),
        (0.6, stance()),
    ];
    keyed(&keys, seconds)
}
