//! Standing up from the ground. The root stays where the feet end up.

use glam::vec3;

use super::air::squat;
use super::footwork::{footwork, step};
use super::stand::stance;
use crate::controls::{Arm, Controls, Leg, keyed};
use crate::math::ramp;
use crate::rig::{self, LEFT, RIGHT, SIDES};

/// The trunk as given, with the head pitched from the chest.
fn pose(hips: [f32; 3], pelvis: [f32; 3], spine: [f32; 3], nod: f32, arms: [Arm; 2]) -> Controls {
    stance().with(|c| {
        c.trunk(hips, pelvis, spine);
        (c.head, c.arms) = (vec3(nod, 0.0, 0.0), arms);
    })
}

fn lying(c: &mut Controls) {
    (c.settle, c.blink) = (1.0, 1.0);
}

/// Sits up, draws the feet in, and pushes off the right hand into a squat. The head starts towards -Z.
pub fn from_back(seconds: f32) -> Controls {
    let beside = Arm::new(vec3(0.15, -0.49, -0.07), vec3(1.0, 0.0, -0.2), 0.2).wrist(60.0, 0.0);
    let prop = Arm::new(vec3(0.15, -0.42, -0.1), vec3(0.5, 0.0, -1.0), 0.1).wrist(60.0, -20.0);
    let ahead = |forward| Arm::swung(forward, 16.0, 35.0).wrist(25.0, 8.0);
    let keys = [
        (0.0, pose([0.0, 0.12, -0.44], [-90.0, 0.0, 0.0], [1.0, 0.0, 0.0], 0.0, [beside; 2]).with(lying)),
        (
            0.28,
            pose(
                [0.0, 0.12, -0.44],
                [-78.0, 0.0, 0.0],
                [32.0, -8.0, 0.0],
                28.0,
                [ahead(20.0), Arm { elbow: vec3(1.0, 0.0, -0.5), ..prop }],
            )
            .with(|c| c.settle = 1.0),
        ),
        (
            0.62,
            pose([-0.02, 0.14, -0.43], [-34.0, -8.0, 4.0], [34.0, -12.0, 8.0], 8.0, [ahead(55.0), prop])
                .with(|c| c.settle = 1.0),
        ),
        (0.92, pose([-0.06, 0.24, -0.35], [0.0, -15.0, 14.0], [28.0, -12.0, 14.0], -12.0, [ahead(90.0), prop])),
        (1.2, pose([-0.03, 0.45, -0.2], [34.0, -8.0, 3.0], [26.0, 0.0, 3.0], -32.0, [ahead(92.0), ahead(68.0)])),
        (1.52, squat(0.5, ahead(26.0)).with(|c| c.spine.x += 8.0)),
        (1.9, stance()),
    ];
    let mut c = keyed(&keys, seconds);
    c.lean_on(RIGHT, vec3(-0.35, 0.0, -0.45), ramp(0.0, 0.3, seconds) * ramp(1.16, 0.92, seconds));
    for (side, [off, down]) in [(LEFT, [0.15, 0.6]), (RIGHT, [0.32, 0.8])] {
        let steps = [step([off, down], 0.05, stance().legs[side])];
        c.legs[side] = footwork(
            Leg::planted(0.14, 0.555, 10.0),
            &steps,
            &[(off, -62.0), (down, -8.0), (down + 0.1, 0.0)],
            seconds,
        );
    }
    c
}

/// Pushes up onto hands and knees, brings the left foot through, and rises over it. The head starts towards +Z.
pub fn from_front(seconds: f32) -> Controls {
    let prop = |elbow| [Arm::new(vec3(0.1, -0.1, 0.4), elbow, 0.1).wrist(60.0, -20.0); 2];
    let (folded, straight) = (prop(vec3(0.5, -0.5, -1.0)), prop(vec3(0.5, -1.0, -0.3)));
    let swung = |left, right| [left, right].map(|forward| Arm::swung(forward, 16.0, 38.0).wrist(20.0, 8.0));
    let flat = pose([0.0, 0.12, 0.0], [90.0, 0.0, 0.0], [0.0; 3], 0.0, folded).with(|c| c.head.y = 60.0).with(lying);
    let keys = [
        (0.0, flat),
        (0.3, pose([0.0, 0.24, -0.02], [76.0, 0.0, 0.0], [-14.0, 0.0, 0.0], -8.0, folded)),
        (0.48, pose([0.0, 0.41, -0.14], [80.0, 0.0, 0.0], [0.0; 3], -14.0, straight)),
        (0.68, pose([-0.02, 0.52, -0.28], [84.0, 0.0, 0.0], [10.0, 0.0, 0.0], -22.0, straight)),
        (0.9, pose([-0.04, 0.58, -0.3], [80.0, -4.0, 4.0], [20.0, 0.0, 0.0], -36.0, straight)),
        (1.15, pose([0.0, 0.58, -0.28], [44.0, -8.0, 0.0], [18.0, 4.0, 0.0], -32.0, swung(40.0, 52.0))),
        (1.42, pose([0.06, 0.76, -0.14], [32.0, -8.0, 0.0], [12.0, 6.0, 0.0], -26.0, swung(4.0, 36.0))),
        (1.72, pose([0.04, 0.93, 0.0], [9.0, -5.0, 0.0], [7.0, 3.0, 0.0], -8.0, swung(4.0, -4.0))),
        (2.0, stance()),
    ];
    let mut c = keyed(&keys, seconds);
    for (side, off) in SIDES.into_iter().zip([0.8, 0.92]) {
        c.lean_on(side, rig::mirror(side, vec3(0.32, 0.0, 0.24)), ramp(off + 0.25, off, seconds));
    }
    let (behind, marks) = (Leg::planted(0.11, -1.055, 0.0), stance().legs);
    let pitch = [(0.7, 80.0), (1.08, 0.0)];
    c.legs[LEFT] = footwork(behind, &[step([0.62, 1.08], 0.08, marks[LEFT])], &pitch, seconds);
    let pitch = [(1.36, 80.0), (1.74, 8.0), (1.85, 0.0)];
    c.legs[RIGHT] = footwork(behind, &[step([1.28, 1.74], 0.07, marks[RIGHT])], &pitch, seconds);
    c
}
