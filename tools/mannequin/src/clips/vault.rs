//! A speed vault: off the right foot, over the left hand with the legs out to the right, and down on both feet.

use glam::{Vec3, vec3};

use super::air::squat;
use super::footwork::{footwork, step};
use super::gait::{walk_along, walk_in_place};
use super::stand::stance;
use crate::controls::{Arm, Controls, Leg, keyed};
use crate::math::{curve, ramp};
use crate::rig::{LEFT, RIGHT, SIDES};

/// The lowest and highest corners of the box. The body would clear a box of any width.
pub const OBSTACLE: [Vec3; 2] = [vec3(-0.6, 0.0, 1.2), vec3(0.6, 0.9, 1.7)];

const TAKE_OFF: f32 = 0.5;
const APEX: f32 = 0.8;
const LANDING: f32 = 34.0 / 30.0;
const METRES: f32 = 2.3;

pub fn vault(seconds: f32) -> Controls {
    let (top, middle) = (OBSTACLE[1].y, OBSTACLE[0].midpoint(OBSTACLE[1]).z);
    let mut c = keyed(&keys(), seconds);
    // The hand comes down on its spot from above, and leaves it upwards.
    let down = ramp(0.48, 0.66, seconds) * ramp(1.0, 0.84, seconds);
    c.lean_on(LEFT, vec3(0.2, top + 0.2 * (1.0 - down), middle - 0.03), down);
    for (side, placed) in SIDES.into_iter().zip(placed_legs(seconds)) {
        c.legs[side] = Leg { foot: placed.foot, pitch: placed.pitch, yaw: placed.yaw, ..c.legs[side] };
    }
    c = c.mix(walk_along(seconds), ramp(0.2, 0.0, seconds));

    // The key before the start gives the root the walk's speed at 0.
    let path = [(-1.0, -1.5), (0.0, 0.0), (0.3, 0.45), (TAKE_OFF, 0.8), (APEX, middle), (LANDING, 2.2), (1.3, METRES)];
    c.travel = curve(&path, seconds);
    // The root stays near the top while the hand is down, so that the hand follows when the path is bent.
    c.rise = top * curve(&[(TAKE_OFF, 0.0), (0.68, 0.9), (APEX, 1.0), (0.9, 0.92), (LANDING, 0.0)], seconds);
    c
}

/// The run-up and the landing. The keys say how far the legs hang free of these.
fn placed_legs(seconds: f32) -> [Leg; 2] {
    let (from, to) = (walk_in_place(0.0).legs, stance().moved(METRES).legs);
    let pitch = [(0.0, -22.0), (0.13, 0.0), (0.2, 0.0), (0.45, 60.0), (LANDING, 16.0), (1.22, 0.0)];
    let left = footwork(from[LEFT], &[step([0.36, LANDING], 0.45, to[LEFT])], &pitch, seconds);
    let steps = [step([0.04, 0.32], 0.06, Leg::planted(0.08, 0.6, 5.0)), step([TAKE_OFF, LANDING], 0.45, to[RIGHT])];
    let pitch =
        [(0.0, 26.0), (0.12, 58.0), (0.32, -8.0), (0.37, 0.0), (0.4, 0.0), (0.53, 55.0), (LANDING, 20.0), (1.22, 0.0)];
    [left, footwork(from[RIGHT], &steps, &pitch, seconds)]
}

fn keys() -> [(f32, Controls); 10] {
    let pose = |hips, pelvis, spine, gaze, arms: [Arm; 2]| {
        stance().with(|c| {
            c.trunk(hips, pelvis, spine);
            c.look(gaze, 0.0, 0.3 * pelvis[2]);
            c.arms = arms.map(|arm| arm.wrist(30.0, 0.0));
        })
    };
    let hanging = |left: [f32; 2], right: [f32; 2]| {
        move |c: &mut Controls| {
            c.legs[LEFT].hang(left[0], left[1], 22.0);
            c.legs[RIGHT].hang(right[0], right[1], 22.0);
        }
    };
    let support = Arm::new(vec3(0.2, -0.4, 0.2), vec3(0.3, 0.0, -1.0), 0.0);
    let balance = |out| Arm::swung(20.0, out, 40.0);

    let gather = pose(
        [0.0, 0.86, 0.47],
        [14.0, 3.0, 0.0],
        [8.0, -4.0, 0.0],
        14.0,
        [Arm::swung(32.0, 14.0, 80.0), Arm::swung(-28.0, 16.0, 45.0)],
    );
    let push = pose(
        [-0.05, 1.0, 0.78],
        [22.0, -14.0, -16.0],
        [16.0, 6.0, -2.0],
        20.0,
        [Arm::swung(78.0, 22.0, 62.0), balance(32.0)],
    )
    .with(|c| (c.legs[LEFT].bends, c.legs[RIGHT].bends) = (vec3(48.0, 100.0, 22.0), vec3(10.0, 30.0, 35.0)))
    .with(|c| c.legs[LEFT].free = 1.0);
    let mount = pose([-0.19, 1.24, 1.08], [0.0, -34.0, -73.0], [20.0, 4.0, 20.0], 16.0, [support, balance(50.0)])
        .with(hanging([54.0, 92.0], [34.0, 72.0]));
    let over = pose([-0.23, 1.26, 1.45], [-12.0, 0.0, -76.0], [18.0, -6.0, 28.0], 10.0, [support, balance(62.0)])
        .with(hanging([72.0, 62.0], [66.0, 84.0]));
    let clear = pose(
        [-0.17, 1.18, 1.8],
        [-20.0, 14.0, -42.0],
        [22.0, -8.0, 18.0],
        16.0,
        [Arm::swung(-25.0, 58.0, 35.0), balance(60.0)],
    )
    .with(hanging([50.0, 42.0], [64.0, 76.0]));
    let drop = pose(
        [-0.08, 1.08, 2.01],
        [-8.0, 4.0, -16.0],
        [16.0, -2.0, 8.0],
        18.0,
        [Arm::swung(-5.0, 48.0, 35.0), balance(52.0)],
    )
    .with(hanging([30.0, 34.0], [36.0, 54.0]));
    let touch = pose([-0.03, 0.92, 2.15], [8.0, -3.0, -4.0], [12.0, 2.0, 3.0], 16.0, [balance(42.0); 2])
        .with(|c| c.legs.iter_mut().for_each(|leg| leg.bends = vec3(35.0, 40.0, 10.0)));
    let absorb = squat(0.7, Arm::swung(42.0, 22.0, 40.0).wrist(30.0, 5.0)).moved(METRES).with(|c| c.hips.z += 0.06);
    [
        (0.0, walk_in_place(0.0)),
        (0.33, gather.with(|c| c.legs[LEFT].bends = vec3(0.0, 70.0, 22.0))),
        (TAKE_OFF, push),
        (0.65, mount),
        (APEX, over),
        (0.94, clear),
        (1.04, drop),
        (LANDING, touch),
        (1.27, absorb),
        (1.6, stance().moved(METRES)),
    ]
}
