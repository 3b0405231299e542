//! The handles that clips are written in. Lengths are metres, angles are degrees, and triples of angles are
//! pitch, yaw and roll as in `math::turn`. Limbs are written as if on the left: +X is outwards on both sides.

use glam::{Vec3, vec3};

use crate::math::{about, curve, ramp, turn};
use crate::rig::{self, CHEST, FOREARM, HAND, HEAD, HIPS, NECK, Pose, SHOULDER, SIDES, SPINE, TOE, UPPER_ARM};

/// The height of the wrist over a surface that the palm lies on.
const WRIST_HEIGHT: f32 = 0.038;

#[derive(Clone, Copy, Default)]
pub struct Arm {
    /// The wrist, from the shoulder, in the chest's axes.
    pub hand: Vec3,
    /// Where the elbow points, in the chest's axes.
    pub elbow: Vec3,
    /// Twist (thumb towards the palm's side), bend towards the palm, and bend towards the thumb.
    pub wrist: Vec3,
    /// 0 is a flat hand and 1 a fist.
    pub grip: f32,
    /// 1 lays the palm level with the fingers along +Z and a little outwards, whatever `wrist` says.
    pub level: f32,
}

impl Arm {
    pub fn new(hand: Vec3, elbow: Vec3, grip: f32) -> Self {
        Self { hand, elbow, grip, ..Self::default() }
    }

    /// A relaxed arm, raised `forward` and `out` from hanging, with the elbow bent by `bend`.
    pub fn swung(forward: f32, out: f32, bend: f32) -> Self {
        let shoulder = about(Vec3::X, -forward) * about(Vec3::Z, out);
        let upper = Vec3::NEG_Y * rig::rest_offset(FOREARM).length();
        let lower = about(Vec3::X, -bend) * Vec3::NEG_Y * rig::rest_offset(HAND).length();
        let elbow = about(Vec3::X, -bend / 2.0) * vec3(0.25, 0.0, -1.0);
        Self::new(shoulder * (upper + lower), shoulder * elbow, 0.25)
    }

    pub fn wrist(self, twist: f32, bend: f32) -> Self {
        Self { wrist: vec3(twist, bend, 0.0), ..self }
    }

    pub fn grip(self, grip: f32) -> Self {
        Self { grip, ..self }
    }
}

#[derive(Clone, Copy, Default)]
pub struct Leg {
    /// The point of the sole under the ankle, before `pitch` and `yaw`. Y is the height off the ground.
    pub foot: Vec3,
    /// Positive lifts the heel about the ball of the foot; negative lifts the toes about the heel.
    pub pitch: f32,
    /// Turns the toes outwards about the ball of the foot. The knee follows.
    pub yaw: f32,
    /// 0 places the foot by the fields above; 1 hangs the leg from the hips by the fields below.
    pub free: f32,
    /// Thigh raised forward, knee bent, toes pointed.
    pub bends: Vec3,
    /// The leg turned outwards about its length.
    pub splay: f32,
}

impl Leg {
    pub fn planted(x: f32, z: f32, yaw: f32) -> Self {
        Self { foot: vec3(x, 0.0, z), yaw, ..Self::default() }
    }

    /// Lets the leg hang from the hips.
    pub fn hang(&mut self, thigh: f32, knee: f32, toes: f32) {
        self.free = 1.0;
        self.bends = vec3(thigh, knee, toes);
    }
}

/// A whole body. Positions are in the clip's space, which does not move with the root.
#[derive(Clone, Copy, Default)]
pub struct Controls {
    /// Root motion along +Z.
    pub travel: f32,
    /// Root motion along +Y.
    pub rise: f32,
    /// The root's turn to the left. Like `travel` and `rise`, it leaves the body where it is.
    pub heading: f32,
    pub hips: Vec3,
    pub pelvis: Vec3,
    /// The chest's angles from the pelvis, shared along the back.
    pub spine: Vec3,
    /// The head's angles from the chest, shared with the neck.
    pub head: Vec3,
    pub shrug: f32,
    pub arms: [Arm; 2],
    pub legs: [Leg; 2],
    pub smile: f32,
    pub blink: f32,
    pub mouth_open: f32,
    /// 1 lowers the body until the trunk or head rests on the ground, whatever the height of `hips`.
    pub settle: f32,
}

impl Controls {
    /// A copy with some changes.
    pub fn with(mut self, change: impl FnOnce(&mut Self)) -> Self {
        change(&mut self);
        self
    }

    /// Every handle taken `share` of the way to `other`.
    pub fn mix(mut self, mut other: Self, share: f32) -> Self {
        for (from, to) in self.channels().into_iter().zip(other.channels()) {
            *from = *from * (1.0 - share) + *to * share;
        }
        self
    }

    /// The root and the body together, moved along +Z.
    pub fn moved(mut self, metres: f32) -> Self {
        self.travel += metres;
        self.hips.z += metres;
        self.legs.iter_mut().for_each(|leg| leg.foot.z += metres);
        self
    }

    /// The root and the body together, turned to the left about the origin. The root must be at the origin.
    pub fn turned(mut self, degrees: f32) -> Self {
        self.heading += degrees;
        self.hips = about(Vec3::Y, degrees) * self.hips;
        self.pelvis.y += degrees;
        let ball = Vec3::Z * rig::rest_position(TOE).z;
        for (side, leg) in self.legs.iter_mut().enumerate() {
            let outwards = degrees * rig::sign(side);
            leg.foot = about(Vec3::Y, outwards) * (leg.foot + ball) - ball;
            leg.yaw += outwards;
        }
        self
    }

    /// Sets the trunk from the ground up.
    pub fn trunk(&mut self, hips: [f32; 3], pelvis: [f32; 3], spine: [f32; 3]) {
        (self.hips, self.pelvis, self.spine) = (hips.into(), pelvis.into(), spine.into());
    }

    /// Points the head in the clip's space, undoing the trunk's present angles.
    pub fn look(&mut self, pitch: f32, yaw: f32, roll: f32) {
        let chest = self.trunk_pose().model_rotation(CHEST);
        let head = chest.inverse() * turn(vec3(pitch, yaw, roll));
        let (left, up, ahead) = (head * Vec3::X, head * Vec3::Y, head * Vec3::Z);
        let radians = vec3(libm::asinf(-ahead.y), libm::atan2f(ahead.x, ahead.z), libm::atan2f(left.y, up.y));
        self.head = radians * 1.0_f32.to_degrees();
    }

    /// Puts a wrist at a point in the clip's space, for the trunk as it now is.
    pub fn reach(&mut self, side: usize, target: Vec3) {
        let mut pose = self.trunk_pose();
        // The shoulder follows the hand, which moves the hand; a few rounds settle it.
        for _ in 0..4 {
            self.pose_shoulder(&mut pose, side);
            let offset = target - pose.model_position(rig::on(side, UPPER_ARM));
            self.arms[side].hand = rig::mirror(side, pose.model_rotation(CHEST).inverse() * offset);
        }
    }

    /// Takes a hand `share` of the way to lying flat on a level surface, with the wrist over `spot`.
    pub fn lean_on(&mut self, side: usize, spot: Vec3, share: f32) {
        let leaning = self.with(|c| {
            c.arms[side] = Arm { level: 1.0, ..c.arms[side].wrist(70.0, -60.0).grip(0.0) };
            c.reach(side, spot + Vec3::Y * WRIST_HEIGHT);
        });
        *self = self.mix(leaning, share);
    }

    /// The pose from the hips to the head, with the limbs at rest.
    pub fn trunk_pose(&self) -> Pose {
        let mut pose = Pose::rest();
        pose.translations[HIPS] = self.hips;
        pose.rotations[HIPS] = turn(self.pelvis);
        pose.rotations[SPINE] = turn(self.spine * 0.5);
        pose.rotations[CHEST] = pose.rotations[SPINE].inverse() * turn(self.spine);
        pose.rotations[NECK] = turn(self.head * 0.45);
        pose.rotations[HEAD] = pose.rotations[NECK].inverse() * turn(self.head);
        pose.morphs = vec3(self.smile, self.blink, self.mouth_open).clamp(Vec3::ZERO, Vec3::ONE);
        pose
    }

    /// The collarbone rises and comes forward with the hand.
    pub fn pose_shoulder(&self, pose: &mut Pose, side: usize) {
        let hand = self.arms[side].hand;
        let raise = self.shrug - 4.0 + 22.0 * ramp(-0.4, 0.55, hand.y);
        pose.rotations[rig::on(side, SHOULDER)] = turn(vec3(0.0, -24.0 * hand.z, raise) * rig::sign(side));
    }

    fn channels(&mut self) -> Vec<&mut f32> {
        let mut scalars = vec![&mut self.travel, &mut self.rise, &mut self.heading, &mut self.shrug, &mut self.settle];
        scalars.extend([&mut self.smile, &mut self.blink, &mut self.mouth_open]);
        let mut vectors = vec![&mut self.hips, &mut self.pelvis, &mut self.spine, &mut self.head];
        for (arm, leg) in self.arms.iter_mut().zip(&mut self.legs) {
            scalars.extend([
                &mut arm.grip,
                &mut arm.level,
                &mut leg.pitch,
                &mut leg.yaw,
                &mut leg.free,
                &mut leg.splay,
            ]);
            vectors.extend([&mut arm.hand, &mut arm.elbow, &mut arm.wrist, &mut leg.foot, &mut leg.bends]);
        }
        scalars.extend(vectors.into_iter().flat_map(|Vec3 { x, y, z }| [x, y, z]));
        scalars
    }
}

/// Passes smoothly through `(seconds, controls)` keys. The wrists trail by a frame or so, which loosens the motion.
pub fn keyed(keys: &[(f32, Controls)], seconds: f32) -> Controls {
    let end = keys[keys.len() - 1].0;
    let trailing = interpolate(keys, seconds - 0.04 * ramp(0.0, 0.15, seconds) * ramp(end, end - 0.2, seconds));
    interpolate(keys, seconds).with(|c| {
        for side in SIDES {
            c.arms[side].wrist.y = trailing.arms[side].wrist.y;
        }
    })
}

fn interpolate(keys: &[(f32, Controls)], seconds: f32) -> Controls {
    let values = |mut controls: Controls| controls.channels().into_iter().map(|value| *value).collect::<Vec<_>>();
    let keys: Vec<_> = keys.iter().map(|&(time, controls)| (time, values(controls))).collect();
    Controls::default().with(|c| {
        for (i, channel) in c.channels().into_iter().enumerate() {
            *channel = curve(&keys.iter().map(|(time, values)| (*time, values[i])).collect::<Vec<_>>(), seconds);
        }
    })
}
