//! Walking and running in place. A planted foot moves at exactly the speed of the ground.

use glam::{Vec3, vec3};

use crate::controls::{Arm, Controls, Leg};
use crate::math::{about, curve, hermite, wave};
use crate::rig::{self, SIDES};

/// How much of the heading the pelvis takes.
const PELVIS_SHARE: f32 = 0.75;

/// One cycle of two steps. The left foot lands at phase 0 and the right at 0.5.
pub struct Gait {
    pub seconds: f32,
    pub velocity: Vec3,
    /// Degrees that the legs face to the left of the head.
    heading: f32,
    /// The share of the cycle that a foot is down.
    stance: f32,
    /// How far along the direction of travel a foot lands.
    lead: f32,
    /// How much of the ground's speed a foot has as it leaves and as it lands.
    carry: [f32; 2],
    /// Distance from the centre line to a foot.
    track: f32,
    /// A foot's height over its swing, and its pitch over the cycle.
    lift: &'static [(f32, f32)],
    pitch: &'static [(f32, f32)],
    /// Mean height of the hips, how far they bob, and the phase at which they are lowest.
    height: f32,
    bob: f32,
    lowest: f32,
    sway: f32,
    /// Forward lean of the pelvis and of the back.
    lean: [f32; 2],
    /// Yaw of the pelvis with each step. The chest turns the other way.
    twist: f32,
    /// Mean and swing of the shoulder and of the elbow.
    shoulder: [f32; 2],
    elbow: [f32; 2],
    grip: f32,
}

pub const WALK: Gait = Gait {
    seconds: 1.0,
    velocity: vec3(0.0, 0.0, 1.5),
    heading: 0.0,
    stance: 0.57,
    lead: 0.35,
    carry: [0.65, 0.6],
    track: 0.08,
    lift: &[(0.0, 0.0), (0.22, 0.05), (0.55, 0.035), (0.82, 0.025), (1.0, 0.0)],
    pitch: &[
        (0.0, -22.0),
        (0.13, 0.0),
        (0.28, 0.0),
        (0.48, 21.0),
        (0.58, 52.0),
        (0.67, 68.0),
        (0.84, 10.0),
        (1.0, -22.0),
    ],
    height: 0.949,
    bob: 0.02,
    lowest: 0.02,
    sway: 0.02,
    lean: [3.0, 0.0],
    twist: 7.0,
    shoulder: [-6.0, 21.0],
    elbow: [25.0, 12.0],
    grip: 0.3,
};

pub const RUN: Gait = Gait {
    seconds: 0.6,
    velocity: vec3(0.0, 0.0, 3.5),
    stance: 0.36,
    lead: 0.25,
    carry: [0.45, 0.4],
    track: 0.065,
    lift: &[(0.0, 0.0), (0.08, 0.05), (0.34, 0.26), (0.58, 0.21), (0.84, 0.09), (1.0, 0.0)],
    pitch: &[
        (0.0, -10.0),
        (0.09, 0.0),
        (0.16, 0.0),
        (0.28, 27.0),
        (0.38, 68.0),
        (0.54, 95.0),
        (0.76, 35.0),
        (1.0, -10.0),
    ],
    height: 0.932,
    bob: 0.032,
    lowest: 0.14,
    sway: 0.01,
    lean: [10.0, 3.0],
    twist: 9.0,
    shoulder: [-10.0, 38.0],
    elbow: [92.0, 12.0],
    grip: 0.85,
    ..WALK
};

pub const WALK_BACK: Gait = Gait {
    velocity: vec3(0.0, 0.0, -1.2),
    stance: 0.6,
    lead: 0.42,
    track: 0.095,
    lift: &[(0.0, 0.0), (0.5, 0.06), (1.0, 0.0)],
    pitch: &[(0.0, 36.0), (0.22, 0.0), (0.42, 0.0), (0.62, -12.0), (0.82, 20.0), (1.0, 36.0)],
    height: 0.95,
    bob: 0.016,
    lowest: 0.06,
    lean: [4.0, 2.0],
    twist: 5.0,
    shoulder: [0.0, 14.0],
    elbow: [32.0, 9.0],
    ..WALK
};

pub const CROUCH_WALK: Gait = Gait {
    velocity: vec3(0.0, 0.0, 1.0),
    stance: 0.6,
    lead: 0.36,
    track: 0.115,
    lift: &[(0.0, 0.0), (0.45, 0.07), (1.0, 0.0)],
    pitch: &[(0.0, -14.0), (0.12, 0.0), (0.24, 0.0), (0.5, 30.0), (0.66, 55.0), (0.85, 12.0), (1.0, -14.0)],
    height: 0.72,
    bob: 0.012,
    lowest: 0.08,
    sway: 0.025,
    lean: [26.0, 16.0],
    twist: 6.0,
    shoulder: [30.0, 14.0],
    elbow: [84.0, 8.0],
    grip: 0.45,
    ..WALK
};

/// A crossover step to the left (`direction` 1) or right (-1): the legs turn into the travel and the head faces front.
pub fn strafe(direction: f32) -> Gait {
    Gait {
        velocity: Vec3::X * 1.2 * direction,
        heading: 52.0 * direction,
        lead: 0.3,
        track: 0.105,
        lift: &[(0.0, 0.0), (0.4, 0.055), (1.0, 0.0)],
        pitch: &[(0.0, -10.0), (0.12, 0.0), (0.3, 0.0), (0.5, 18.0), (0.64, 50.0), (0.85, 8.0), (1.0, -10.0)],
        height: 0.943,
        bob: 0.017,
        sway: 0.012,
        shoulder: [2.0, 10.0],
        elbow: [40.0, 8.0],
        ..WALK
    }
}

/// `walk` in place at any time, before or after its first pose.
pub fn walk_in_place(seconds: f32) -> Controls {
    WALK.controls(seconds.rem_euclid(WALK.seconds))
}

/// `walk` over the ground, passing the origin in its first pose.
pub fn walk_along(seconds: f32) -> Controls {
    walk_in_place(seconds).moved(WALK.velocity.z * seconds)
}

impl Gait {
    pub fn controls(&self, seconds: f32) -> Controls {
        let phase = seconds / self.seconds;
        let facing = about(Vec3::Y, self.heading);
        // 1 when the left leg leads the way that the legs face, -1 when the right does.
        let ahead = self.velocity.dot(facing * Vec3::Z).signum();
        let stride = |lag: f32| ahead * wave(phase, lag + (self.stance - 0.6) / 2.0);
        let sink = |lag: f32| wave(2.0 * phase, 2.0 * (self.lowest + lag));
        let on_left = wave(phase, self.stance / 2.0);

        let hips = facing * vec3(self.sway * on_left, self.height - self.bob * sink(0.0), 0.0);
        let pelvis =
            vec3(self.lean[0], self.heading * PELVIS_SHARE - self.twist * stride(0.0), 3.0 * wave(phase, 0.18));
        let mut c = Controls { hips, pelvis, ..Controls::default() };
        let chest_yaw = self.heading * 0.2 + self.twist * stride(0.03);
        c.spine = vec3(self.lean[1] + 50.0 * self.bob * sink(0.06), chest_yaw - c.pelvis.y, -1.3 * c.pelvis.z);
        c.look(0.2 * (self.lean[0] + self.lean[1]) + sink(0.12), 1.5 * stride(0.06), 0.0);
        c.shrug = -60.0 * self.bob * sink(0.08);
        for side in SIDES {
            let swing = |lag: f32| -rig::sign(side) * stride(lag);
            let forward = self.shoulder[0] + self.shoulder[1] * swing(0.03);
            let arm = Arm::swung(forward, 12.0 - 2.0 * swing(0.03), self.elbow[0] + self.elbow[1] * swing(0.09));
            c.arms[side] = arm.grip(self.grip).wrist(12.0, 4.0 + 6.0 * swing(0.2));
            // A raised hand comes in towards the breastbone.
            c.arms[side].hand.x -= 0.9 * arm.hand.z.max(0.0) * arm.hand.z;
            c.legs[side] = self.leg(side, (phase + 0.5 * side as f32).fract());
        }
        c
    }

    fn leg(&self, side: usize, phase: f32) -> Leg {
        let cycle_length = self.velocity.length() * self.seconds;
        let swing = (phase - self.stance) / (1.0 - self.stance);
        let along = if swing < 0.0 {
            self.lead - cycle_length * phase
        } else {
            let slopes = self.carry.map(|carry| -carry * cycle_length * (1.0 - self.stance));
            hermite([self.lead - cycle_length * self.stance, self.lead], slopes, swing)
        };
        // The feet keep to lanes either side of the line of travel, so they cannot meet.
        let direction = self.velocity.normalize();
        let lane = Vec3::Y.cross(direction);
        let lane = lane * lane.dot(about(Vec3::Y, self.heading) * Vec3::X).signum() * rig::sign(side) * self.track;
        // Yaw pivots on the ball of the foot; this puts the ankle back in its lane.
        let pivot = (about(Vec3::Y, self.heading) * Vec3::Z - Vec3::Z) * rig::rest_position(rig::TOE).z;
        // Each foot swings under its own hip, which matters when the hips are not square to the travel.
        let hip = about(Vec3::Y, self.heading * PELVIS_SHARE) * rig::rest_offset(rig::on(side, rig::THIGH));
        let along = along + hip.dot(direction);
        Leg {
            foot: rig::mirror(side, direction * along + lane + pivot + Vec3::Y * curve(self.lift, swing)),
            pitch: curve(self.pitch, phase),
            yaw: 5.0 + self.heading * rig::sign(side),
            ..Leg::default()
        }
    }
}
