//! A leaping punch: the left knee drives up, and the right leg kicks back as the right fist goes out.

use glam::vec3;

use super::fight::{fist, guard, strike};
use super::footwork::{footwork, step};
use super::stand::stance;
use crate::controls::{Arm, Controls, Leg, keyed};
use crate::math::curve;
use crate::rig::{LEFT, RIGHT};

const TAKE_OFF: f32 = 0.3;
const HIT: f32 = 0.6;
const LANDING: f32 = 0.7;
const METRES: f32 = 1.5;

pub fn lunge(seconds: f32) -> Controls {
    let cocked = Arm::new(vec3(0.14, 0.0, 0.12), vec3(0.7, -0.4, -0.7), 1.0).wrist(30.0, 0.0);
    let crouch = guard([-0.02, 0.76, 0.02], [24.0, -16.0, 0.0], [12.0, -10.0, 0.0]);
    let push = guard([-0.01, 0.985, 0.29], [20.0, -14.0, 0.0], [4.0, -20.0, 0.0]).with(|c| {
        c.arms = [fist(vec3(0.0, 0.0, 0.36)), cocked];
        c.legs[LEFT].bends = vec3(30.0, 50.0, 30.0);
        c.legs[RIGHT].bends = vec3(0.0, 30.0, 35.0);
    });
    let fly = guard([0.0, 1.16, 0.69], [10.0, -20.0, 0.0], [0.0, -28.0, 0.0]).with(|c| {
        c.arms = [fist(vec3(0.1, 0.03, 0.42)), Arm { hand: vec3(0.12, 0.02, 0.17), ..cocked }];
        c.legs[LEFT].hang(80.0, 105.0, 25.0);
        c.legs[RIGHT].hang(4.0, 66.0, 35.0);
    });
    let hit = guard([0.02, 1.09, 1.14], [18.0, 20.0, 0.0], [6.0, 28.0, -4.0]).with(|c| {
        strike(c, RIGHT, vec3(0.0, 1.42, 1.93));
        c.arms[LEFT] = fist(vec3(0.0, -0.12, 0.2));
        c.legs[LEFT].hang(58.0, 58.0, 10.0);
        c.legs[RIGHT].hang(12.0, 58.0, 35.0);
        c.mouth_open = 0.8;
    });
    let touch = guard([0.02, 0.93, 1.37], [16.0, 16.0, 0.0], [8.0, 26.0, -3.0]).with(|c| {
        c.arms = hit.arms;
        c.arms[RIGHT].hand *= 0.8;
        c.legs[LEFT].bends = vec3(45.0, 40.0, 5.0);
        c.legs[RIGHT].bends = vec3(25.0, 50.0, 20.0);
        c.mouth_open = 0.5;
    });
    let keys = [
        (0.0, stance()),
        (0.18, crouch),
        (TAKE_OFF, push),
        (0.44, fly),
        (HIT, hit),
        (LANDING, touch),
        (0.83, guard([0.0, 0.76, 1.47], [24.0, 6.0, 0.0], [12.0, 10.0, 0.0])),
        (1.04, guard([-0.01, 0.91, 1.5], [9.0, -4.0, 0.0], [6.0, 3.0, 0.0])),
        (1.3, stance().moved(METRES)),
    ];
    let mut c = keyed(&keys, seconds);

    let (from, to) = (stance().legs, stance().moved(METRES).legs);
    let pitch = [(0.16, 0.0), (0.33, 56.0), (LANDING, 14.0), (0.8, 0.0)];
    for (side, leg) in c.legs.iter_mut().enumerate() {
        let placed = footwork(from[side], &[step([TAKE_OFF, LANDING], 0.25, to[side])], &pitch, seconds);
        *leg = Leg { free: leg.free, bends: leg.bends, ..placed };
    }
    c.travel = curve(
        &[(0.23, 0.0), (TAKE_OFF, 0.05), (0.36, 0.27), (HIT, 1.15), (LANDING, METRES - 0.05), (0.77, METRES)],
        seconds,
    );
    c
}
