//! Clips that stay on the spot: breathing, talking, crouching and waving.

use glam::{Vec3, vec3};

use crate::controls::{Arm, Controls, Leg, keyed};
use crate::math::{curve, ramp, sin, wave};
use crate::rig::{LEFT, RIGHT};

/// The first pose of `idle`, which most one-shots start and end in.
pub fn stance() -> Controls {
    Controls::default().with(|c| {
        c.trunk([-0.012, 0.972, 0.015], [1.0, -5.0, -1.5], [0.0, 3.0, 2.0]);
        c.look(0.0, 0.0, 0.0);
        c.arms = [Arm::swung(-4.0, 11.0, 20.0).wrist(15.0, 6.0), Arm::swung(-5.0, 11.0, 23.0).wrist(15.0, 6.0)];
        c.legs = [Leg::planted(0.14, 0.05, 8.0), Leg::planted(0.14, -0.07, 14.0)];
    })
}

fn blink(at: f32, seconds: f32) -> f32 {
    curve(&[(-0.07, 0.0), (0.0, 1.0), (0.04, 1.0), (0.16, 0.0)], seconds - at)
}

/// Adds one breath and one shift of weight for each cycle of `phase`. It adds nothing at phase 0.
fn breathe(c: &mut Controls, phase: f32) {
    let from_rest = |peak: f32| (wave(phase, peak) - wave(0.0, peak)) / 2.0;
    let (breath, shift) = (from_rest(0.45), from_rest(0.6));
    c.hips += vec3(0.022 * shift, 0.001 * breath, 0.006 * from_rest(0.3));
    c.pelvis.z += 2.2 * shift;
    c.spine += vec3(-2.6 * breath, 1.5 * from_rest(0.75), -2.8 * shift);
    c.head += vec3(2.0 * from_rest(0.55), 5.0 * from_rest(0.3), 0.8 * shift);
    c.shrug += 3.0 * breath;
    for arm in &mut c.arms {
        arm.hand += vec3(0.012 * from_rest(0.55), 0.002 * breath, -0.014 * from_rest(0.6));
    }
}

pub fn idle(seconds: f32) -> Controls {
    stance().with(|c| {
        breathe(c, seconds / 3.0);
        c.blink = blink(1.9, seconds);
    })
}

pub fn crouch_idle(seconds: f32) -> Controls {
    Controls::default().with(|c| {
        c.trunk([-0.01, 0.62, -0.1], [28.0, -10.0, 0.0], [16.0, 7.0, 0.0]);
        c.look(6.0, 0.0, 0.0);
        c.arms = [Arm::swung(42.0, 12.0, 66.0), Arm::swung(30.0, 14.0, 76.0)].map(|arm| arm.wrist(35.0, 8.0).grip(0.4));
        c.legs = [Leg::planted(0.16, 0.12, 12.0), Leg { pitch: 28.0, ..Leg::planted(0.16, -0.19, 18.0) }];
        breathe(c, seconds / 2.0);
        c.blink = blink(1.2, seconds);
    })
}

pub fn talk(seconds: f32) -> Controls {
    let offer = |out, up, forward, palm_up: f32| {
        Arm::new(vec3(out, up, forward), vec3(0.4, -0.6, -0.7), 0.12).wrist(-palm_up, -palm_up * 0.25)
    };
    let pose = |arms, spine: [f32; 3], head: [f32; 3], shrug, smile| {
        stance().with(|c| {
            (c.arms, c.shrug, c.smile) = (arms, shrug, smile);
            c.spine += Vec3::from(spine);
            c.look(head[0], head[1], head[2]);
        })
    };
    let (low, ready) = (offer(0.03, -0.42, 0.2, 0.0), offer(-0.03, -0.33, 0.26, 15.0));
    let start = pose([ready, ready], [1.0, 0.0, 0.0], [1.0, 0.0, 0.0], 0.0, 0.2);
    let keys = [
        (0.0, start),
        (0.3, pose([low, offer(-0.03, -0.12, 0.29, 10.0)], [-2.0, 4.0, 0.0], [-5.0, -3.0, 3.0], 1.0, 0.1)),
        (0.55, pose([low, offer(0.12, -0.28, 0.35, 65.0)], [4.0, 7.0, 1.0], [6.0, -5.0, 4.0], 0.0, 0.1)),
        (0.8, pose([low, offer(0.1, -0.19, 0.33, 45.0)], [1.0, 6.0, 1.0], [-2.0, -4.0, 3.0], 1.0, 0.2)),
        (1.05, pose([low, offer(0.16, -0.29, 0.33, 70.0)], [4.0, 6.0, 1.0], [5.0, -2.0, 2.0], 0.0, 0.2)),
        (1.45, pose([offer(-0.08, -0.2, 0.25, 0.0); 2], [2.0, 0.0, 0.0], [4.0, 3.0, 0.0], 0.0, 0.1)),
        (1.85, pose([offer(0.23, -0.21, 0.26, 80.0); 2], [-4.0, -2.0, -1.0], [-5.0, 4.0, -7.0], 9.0, 0.6)),
        (2.2, pose([offer(0.22, -0.25, 0.26, 72.0); 2], [-2.0, -3.0, -1.0], [-2.0, 4.0, -6.0], 6.0, 0.7)),
        (2.6, pose([offer(0.04, -0.28, 0.32, 45.0), low], [3.0, -4.0, 0.0], [5.0, 1.0, -1.0], 0.0, 0.4)),
        (3.0, start),
    ];
    // One value every tenth of a second: two phrases with a pause after each.
    let syllables = [0, 6, 2, 8, 3, 10, 4, 1, 7, 2, 9, 5, 0, 0, 0, 5, 1, 7, 10, 6, 1, 6, 2, 8, 2, 7, 3, 0, 0, 0, 0];
    let mouth: Vec<_> = syllables.iter().enumerate().map(|(i, &open)| (i as f32 / 10.0, open as f32 / 10.0)).collect();
    keyed(&keys, seconds).with(|c| {
        breathe(c, seconds / 3.0);
        c.mouth_open = curve(&mouth, seconds);
        c.blink = blink(1.3, seconds);
    })
}

/// The `wave` clip.
pub fn greet(seconds: f32) -> Controls {
    let raised = stance().with(|c| {
        c.trunk([0.02, 0.971, 0.015], [0.0, -6.0, 2.0], [-3.0, 0.0, -6.0]);
        c.look(-3.0, -2.0, 6.0);
        c.arms[LEFT] = Arm::swung(-5.0, 15.0, 22.0).wrist(15.0, 6.0);
        c.arms[RIGHT] = Arm::new(vec3(0.25, 0.27, 0.16), vec3(0.7, -0.8, 0.1), 0.0).wrist(70.0, -8.0);
        (c.smile, c.mouth_open) = (1.0, 0.25);
    });
    let passing = |smile, bend| {
        stance().with(|c| {
            c.arms[RIGHT] = Arm::new(vec3(0.19, -0.17, 0.31), vec3(0.4, -0.8, -0.4), 0.15).wrist(50.0, bend);
            c.hips.x += 0.015;
            c.smile = smile;
        })
    };
    let keys = [
        (0.0, stance()),
        (0.22, passing(0.5, 20.0)),
        (0.45, raised),
        (1.4, raised),
        (1.66, passing(0.7, -15.0)),
        (2.0, stance()),
    ];
    keyed(&keys, seconds).with(|c| {
        let waving = ramp(0.3, 0.55, seconds) * ramp(1.55, 1.3, seconds);
        let swing = |lag: f32| waving * sin((seconds - 0.45 - lag) * 360.0 * 2.5);
        c.arms[RIGHT].hand += vec3(0.1, -0.025, 0.0) * swing(0.0);
        c.arms[RIGHT].wrist.z -= 20.0 * swing(0.05);
        c.spine.z -= 0.7 * swing(0.03);
    })
}
