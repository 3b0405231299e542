//! Attacks, the flinch and the aim. Attacks start and end in the idle stance.

use glam::{Vec3, vec3};

use super::stand::stance;
use crate::controls::{Arm, Controls, keyed};
use crate::math::{about, ramp, sin};
use crate::rig::{self, LEFT, RIGHT, SIDES};

pub fn fist(hand: Vec3) -> Arm {
    Arm::new(hand, vec3(0.35, -1.0, -0.3), 1.0).wrist(10.0, 0.0)
}

/// Fists up, with the trunk as given and the eyes on the target.
pub fn guard(hips: [f32; 3], pelvis: [f32; 3], spine: [f32; 3]) -> Controls {
    stance().with(|c| {
        c.trunk(hips, pelvis, spine);
        c.look(7.0, 0.0, 0.0);
        c.arms = [fist(vec3(-0.03, -0.01, 0.28)), fist(vec3(-0.06, 0.0, 0.23))];
    })
}

pub fn strike(c: &mut Controls, side: usize, target: Vec3) {
    c.arms[side] = Arm::new(Vec3::ZERO, vec3(0.8, -0.7, -0.3), 1.0).wrist(50.0, 0.0);
    c.reach(side, target);
    c.mouth_open = 0.35;
}

/// Moves the left foot `metres` forward over the first pair of times, and back over the second.
fn step_in(c: &mut Controls, metres: f32, out: [f32; 2], back: [f32; 2], seconds: f32) {
    let [out, back] = [out, back].map(|[from, to]| ramp(from, to, seconds));
    c.legs[LEFT].foot += vec3(0.0, 0.04 * (sin(180.0 * out) + sin(180.0 * back)), metres * (out - back));
}

pub fn punch(seconds: f32) -> Controls {
    let out = |reach| {
        guard([0.015, 0.925, 0.12], [6.0, -20.0, 0.0], [5.0, -22.0, 2.0]).with(|c| {
            strike(c, LEFT, vec3(0.03, 1.43, reach));
            c.legs[RIGHT].pitch = 18.0;
        })
    };
    let keys = [
        (0.0, stance()),
        (0.11, guard([-0.025, 0.945, 0.03], [3.0, -4.0, 0.0], [4.0, 6.0, 0.0])),
        (0.2, out(0.85)),
        (0.26, out(0.82)),
        (0.39, guard([-0.025, 0.94, 0.04], [4.0, -10.0, 0.0], [4.0, -2.0, 0.0])),
        (0.6, stance()),
    ];
    keyed(&keys, seconds).with(|c| step_in(c, 0.22, [0.02, 0.2], [0.36, 0.57], seconds))
}

pub fn cross(seconds: f32) -> Controls {
    let out = |reach, twist| {
        guard([0.04, 0.905, 0.17], [9.0, 22.0, 0.0], [8.0, twist, -4.0]).with(|c| {
            strike(c, RIGHT, vec3(0.0, 1.4, reach));
            c.arms[LEFT] = fist(vec3(-0.04, -0.04, 0.2));
            (c.legs[RIGHT].pitch, c.legs[RIGHT].yaw) = (36.0, -16.0);
        })
    };
    let keys = [
        (0.0, stance()),
        (0.17, guard([-0.04, 0.93, 0.02], [3.0, -20.0, 0.0], [4.0, -18.0, 2.0])),
        (0.3, out(0.95, 26.0)),
        (0.39, out(0.92, 30.0)),
        (0.56, guard([-0.02, 0.935, 0.05], [5.0, 0.0, 0.0], [5.0, 2.0, 0.0])),
        (0.8, stance()),
    ];
    keyed(&keys, seconds).with(|c| step_in(c, 0.28, [0.03, 0.24], [0.52, 0.76], seconds))
}

/// A front kick with the right leg.
pub fn kick(seconds: f32) -> Controls {
    let load = guard([0.06, 0.92, 0.03], [6.0, -12.0, 0.0], [5.0, 6.0, 0.0]).with(|c| {
        c.legs[RIGHT].pitch = 28.0;
        c.legs[RIGHT].bends = vec3(30.0, 80.0, 30.0);
    });
    let chamber = guard([0.11, 0.95, 0.06], [-10.0, 4.0, -4.0], [12.0, -8.0, 2.0]).with(|c| {
        c.legs[RIGHT].hang(88.0, 118.0, 25.0);
    });
    let out = |thigh, knee| {
        guard([0.11, 0.95, 0.14], [-27.0, 12.0, -5.0], [15.0, -26.0, 0.0]).with(|c| {
            c.legs[RIGHT].hang(thigh, knee, 12.0);
            c.legs[LEFT].yaw = 26.0;
            c.arms[RIGHT] = Arm::swung(-25.0, 22.0, 35.0).grip(1.0);
            c.mouth_open = 0.7;
        })
    };
    let down = load.with(|c| c.hips = vec3(0.04, 0.925, 0.0));
    let keys = [
        (0.0, stance()),
        (0.15, load),
        (0.3, chamber),
        (0.4, out(76.0, 4.0)),
        (0.47, out(78.0, 12.0)),
        (0.6, chamber.with(|c| c.legs[RIGHT].hang(70.0, 105.0, 25.0))),
        (0.77, down),
        (1.0, stance()),
    ];
    keyed(&keys, seconds)
}

pub fn hit(seconds: f32) -> Controls {
    let struck = stance().with(|c| {
        c.trunk([-0.012, 0.95, -0.05], [-5.0, -9.0, 0.0], [-13.0, -9.0, 3.0]);
        c.head = vec3(12.0, 6.0, 0.0);
        c.arms = [Arm::swung(22.0, 22.0, 40.0), Arm::swung(14.0, 26.0, 50.0)].map(|arm| arm.wrist(20.0, 25.0));
        (c.shrug, c.blink, c.mouth_open) = (9.0, 1.0, 0.8);
    });
    let reeling = struck.with(|c| {
        c.trunk([-0.02, 0.92, -0.1], [-4.0, -12.0, 0.0], [-15.0, -14.0, 5.0]);
        c.head = vec3(-16.0, -10.0, 6.0);
        c.arms = [Arm::swung(30.0, 24.0, 78.0), Arm::swung(16.0, 30.0, 84.0)].map(|arm| arm.wrist(30.0, -10.0));
        c.legs[LEFT].pitch = -12.0;
    });
    let doubled = stance().with(|c| {
        c.trunk([-0.015, 0.925, -0.05], [7.0, -7.0, 0.0], [9.0, 0.0, 1.0]);
        c.head = vec3(4.0, 0.0, 0.0);
        c.arms = [Arm::swung(10.0, 12.0, 52.0).wrist(20.0, 5.0); 2];
        (c.shrug, c.blink, c.mouth_open) = (3.0, 0.3, 0.2);
    });
    keyed(&[(0.0, stance()), (0.067, struck), (0.16, reeling), (0.37, doubled), (0.6, stance())], seconds)
}

/// Both hands on one grip. The line of aim rises evenly from 60 degrees down to 60 degrees up.
pub fn aim(seconds: f32) -> Controls {
    let pitch = 60.0 - 120.0 * seconds;
    stance().with(|c| {
        // The hips and legs hold still, so that masking this clip to the upper body leaves the aim the same.
        c.trunk([0.0, 0.965, 0.015], [0.0; 3], [4.0 + 0.45 * pitch, 0.0, 0.0]);
        c.look(pitch * 0.9 + 4.0, 0.0, 0.0);
        let line = about(Vec3::X, pitch - c.spine.x);
        for side in SIDES {
            let hand = line * vec3(0.04 - rig::rest_position(rig::UPPER_ARM).x, 0.0, 0.495);
            c.arms[side] = Arm::new(hand, line * vec3(0.6, -1.0, 0.0), 0.75);
            c.arms[side].wrist = vec3(-24.0, -12.0, -4.0);
        }
    })
}
