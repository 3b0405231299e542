//! Clips that put the whole body on the ground.

use glam::{Vec3, vec3};

use super::stand::stance;
use crate::controls::{Arm, Controls, keyed};
use crate::rig::{LEFT, RIGHT};

const ROLL_METRES: f32 = 2.5;

/// A stagger, a buckle at the knees, and a fall onto the back.
pub fn death(seconds: f32) -> Controls {
    let struck = stance().with(|c| {
        c.trunk([-0.01, 0.95, -0.07], [-6.0, -8.0, 0.0], [-18.0, -8.0, 3.0]);
        c.head = vec3(-20.0, -8.0, 0.0);
        c.arms = [Arm::swung(30.0, 32.0, 50.0), Arm::swung(20.0, 38.0, 60.0)].map(|arm| arm.wrist(20.0, 20.0));
        (c.shrug, c.blink, c.mouth_open) = (9.0, 1.0, 1.0);
    });
    let stepping = struck.with(|c| {
        c.trunk([0.01, 0.935, -0.17], [-4.0, -12.0, 0.0], [-8.0, -6.0, 2.0]);
        c.legs[RIGHT].foot = vec3(0.15, 0.06, -0.22);
        c.legs[RIGHT].pitch = 18.0;
    });
    let slumped = struck.with(|c| {
        c.trunk([-0.02, 0.85, -0.27], [4.0, -12.0, 2.0], [18.0, 4.0, 4.0]);
        c.head = vec3(16.0, 4.0, 8.0);
        c.arms = [Arm::swung(16.0, 14.0, 30.0), Arm::new(vec3(-0.11, -0.2, 0.2), vec3(1.0, -0.6, 0.0), 0.3)];
        c.legs[RIGHT].foot.z = -0.36;
        (c.shrug, c.blink, c.mouth_open) = (0.0, 0.6, 0.4);
    });
    let buckled = slumped.with(|c| {
        c.trunk([-0.02, 0.58, -0.48], [-2.0, -8.0, 3.0], [30.0, 4.0, 5.0]);
        c.head = vec3(24.0, 0.0, 8.0);
        c.arms[LEFT] = Arm::swung(38.0, 20.0, 26.0);
        c.legs[LEFT].pitch = -14.0;
    });
    let seated = buckled.with(|c| {
        c.trunk([-0.01, 0.15, -0.72], [-42.0, -3.0, 0.0], [30.0, 0.0, 2.0]);
        c.arms = [Arm::swung(55.0, 32.0, 35.0), Arm::swung(45.0, 28.0, 60.0)];
        c.legs[LEFT].pitch = -42.0;
        (c.legs[RIGHT].foot.z, c.legs[RIGHT].pitch) = (-0.34, -8.0);
        c.legs[LEFT].bends = vec3(30.0, 30.0, 20.0);
        c.legs[RIGHT].bends = vec3(60.0, 90.0, 20.0);
        (c.settle, c.blink) = (1.0, 1.0);
    });
    let flat = seated.with(|c| {
        c.trunk([0.0, 0.12, -0.8], [-88.0, 0.0, 0.0], [2.0, 0.0, 0.0]);
        c.head = vec3(16.0, 0.0, 0.0);
        c.arms =
            [vec3(0.38, -0.12, 0.24), vec3(0.3, -0.22, 0.28)].map(|hand| Arm::new(hand, vec3(0.2, -0.6, -0.6), 0.2));
        c.legs[LEFT].hang(30.0, 28.0, 20.0);
        c.legs[RIGHT].hang(58.0, 80.0, 20.0);
        c.mouth_open = 0.8;
    });
    let still = flat.with(|c| {
        c.trunk([0.0, 0.12, -0.81], [-90.0, 0.0, 0.0], [1.0, 0.0, 3.0]);
        c.head = vec3(0.0, 38.0, 0.0);
        c.arms[LEFT] = Arm::new(vec3(0.41, 0.12, -0.06), vec3(0.2, -1.0, -0.2), 0.25).wrist(70.0, -8.0);
        c.arms[RIGHT] = Arm::new(vec3(0.32, -0.39, -0.07), vec3(1.0, 0.6, -0.2), 0.25).wrist(0.0, 0.0);
        c.legs[LEFT].hang(-1.0, 3.0, 28.0);
        c.legs[RIGHT].hang(18.0, 44.0, 28.0);
        (c.legs[LEFT].splay, c.legs[RIGHT].splay) = (32.0, 52.0);
        c.mouth_open = 0.25;
    });
    let bounced = still.with(|c| {
        c.spine.x = 6.0;
        c.head = vec3(2.0, 12.0, 0.0);
        c.legs[LEFT].hang(6.0, 16.0, 20.0);
        c.legs[RIGHT].hang(34.0, 72.0, 25.0);
        (c.legs[LEFT].splay, c.legs[RIGHT].splay) = (12.0, 22.0);
    });
    let keys = [
        (0.0, stance()),
        (0.1, struck),
        (0.24, stepping),
        (0.42, slumped),
        (0.68, buckled),
        (0.9, seated),
        (1.08, flat),
        (1.27, bounced),
        (1.62, still),
        (1.8, still),
    ];
    keyed(&keys, seconds)
}

/// A dive onto the hands, over the shoulders and up onto the feet.
pub fn roll(seconds: f32) -> Controls {
    let pose = |height, travel, pelvis, spine, head, arm: Arm| {
        stance().with(|c| {
            c.trunk([0.0, height, travel], [pelvis, 0.0, 0.0], [spine, 0.0, 0.0]);
            (c.travel, c.head, c.arms) = (travel, Vec3::X * head, [arm; 2]);
            // The feet change their mark while they hang free, halfway through.
            for leg in &mut c.legs {
                leg.foot.z += if pelvis > 180.0 { ROLL_METRES } else { 0.0 };
                leg.bends = if pelvis > 180.0 { vec3(115.0, 130.0, 0.0) } else { vec3(60.0, 30.0, 35.0) };
            }
        })
    };
    let heels = |pitch: f32| move |c: &mut Controls| c.legs.iter_mut().for_each(|leg| leg.pitch = pitch);
    let tucked = |thigh: f32, knee: f32, settle| {
        move |c: &mut Controls| {
            c.legs[LEFT].hang(thigh + 5.0, knee - 5.0, 25.0);
            c.legs[RIGHT].hang(thigh - 5.0, knee + 5.0, 25.0);
            c.legs.iter_mut().for_each(|leg| (leg.splay, leg.foot.y) = (10.0, 0.12));
            (c.settle, c.blink) = (settle, settle);
        }
    };
    let brace = |up, forward| Arm::new(vec3(0.03, up, forward), vec3(0.6, -1.0, 0.0), 0.05).wrist(65.0, -45.0);
    let hug = Arm::swung(50.0, 22.0, 85.0).grip(0.5);
    let end = stance().with(|c| {
        c.travel = ROLL_METRES;
        c.hips.z += ROLL_METRES;
        c.pelvis.x += 360.0;
        c.legs.iter_mut().for_each(|leg| leg.foot.z += ROLL_METRES);
    });
    let keys = [
        (0.0, stance()),
        (0.15, pose(0.74, 0.14, 42.0, 18.0, -20.0, Arm::swung(45.0, 14.0, 55.0)).with(heels(14.0))),
        (0.28, pose(0.78, 0.48, 82.0, 22.0, -10.0, brace(0.27, 0.4)).with(heels(58.0))),
        (0.4, pose(0.78, 0.88, 120.0, 44.0, 48.0, brace(0.27, 0.24)).with(heels(95.0)).with(tucked(66.0, 35.0, 0.0))),
        (0.52, pose(0.56, 1.33, 184.0, 62.0, 52.0, brace(0.1, 0.26)).with(tucked(92.0, 66.0, 1.0))),
        (0.64, pose(0.24, 1.78, 252.0, 62.0, 45.0, hug).with(tucked(105.0, 105.0, 1.0))),
        (0.76, pose(0.16, 2.08, 314.0, 58.0, 25.0, hug).with(tucked(108.0, 122.0, 1.0))),
        (0.87, pose(0.34, 2.26, 366.0, 46.0, -5.0, Arm::swung(100.0, 18.0, 35.0))),
        (1.02, pose(0.64, 2.42, 390.0, 20.0, -25.0, Arm::swung(55.0, 18.0, 45.0))),
        (1.3, end),
    ];
    keyed(&keys, seconds)
}
