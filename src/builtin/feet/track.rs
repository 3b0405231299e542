//! Following one foot through the world: holding it while it is planted, and easing it onto each new height.

use std::f32::consts::{PI, TAU};

use glam::{Quat, Vec2, Vec3, Vec3Swizzles};

use crate::math::quat;

// These five are fractions of the leg's length.
/// A foot is planted once its clips have it this near the floor, and until they lift it by the next.
const LANDING: f32 = 0.012;
const LIFTING: f32 = 0.02;
/// The heel is the pivot when it is this much lower than the ball.
const HEEL_FIRST: f32 = 0.001;
/// Clips that move a foot by less than this in a second are not swinging it.
const SWINGING: f32 = 0.4;
/// A locked foot is dragged along once it is this far from where its clips have it.
const FARTHEST: f32 = 0.35;
/// And turned, once it is this many radians off.
const MOST_TWIST: f32 = 0.6;
/// The time constant with which a lifted foot goes back to its clips.
const RETURN_SECONDS: f32 = 0.07;
/// A moving foot is kept above the floor by its travel in this time, up to [`LANDING`].
const CLEARING_SECONDS: f32 = 0.1;
/// A foot is this much quicker than the pelvis to follow the ground.
const QUICKNESS: f32 = 3.0;

/// Where the character stands.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub position: Vec3,
    pub yaw: f32,
    pub turn: Quat,
}

impl Place {
    pub fn new(position: Vec3, yaw: f32) -> Self {
        Self { position, yaw, turn: quat::from_axis_angle(Vec3::Y, yaw) }
    }

    pub fn in_world(&self, point: Vec3) -> Vec3 {
        self.position + quat::rotate(self.turn, point)
    }

    pub fn in_model(&self, direction: Vec3) -> Vec3 {
        quat::rotate(self.turn.conjugate(), direction)
    }
}

/// A foot as its clips have it, in model space.
pub(super) struct Animated {
    pub ankle: Vec3,
    /// The heel and the ball, and how far each is above where it rests.
    pub sole: [Vec3; 2],
    pub lifts: [f32; 2],
    pub leg: f32,
}

impl Animated {
    pub fn lift(&self) -> f32 {
        self.lifts[0].min(self.lifts[1])
    }

    /// Which of the heel and the ball it stands on.
    pub fn pivot(&self) -> usize {
        usize::from(self.lifts[1] - self.lifts[0] < HEEL_FIRST * self.leg)
    }
}

/// What is remembered of a foot, in the world.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Track {
    pub is_locked: bool,
    /// Where its heel and its ball were last shown, and its yaw.
    pub shown: [Vec2; 2],
    heading: f32,
    /// Where its clips last had those two, in model space.
    animated: [Vec2; 2],
    /// How far it is moved and turned from where its clips have it.
    pub offset: Vec2,
    pub twist: f32,
    /// The height and the normal of the ground, as it has got to them.
    pub height: f32,
    pub normal: Vec3,
}

fn decay(dt: f32, seconds: f32) -> f32 {
    if seconds > 0.0 { libm::expf(-dt / seconds) } else { 0.0 }
}

impl Track {
    pub fn numbers_mut(&mut self) -> impl Iterator<Item = &mut f32> {
        let Self { shown, animated, heading, offset, twist, height, normal: Vec3 { x, y, z }, .. } = self;
        let points = shown.iter_mut().chain(animated).chain([offset]);
        points.flat_map(|Vec2 { x, y }| [x, y]).chain([heading, twist, height, x, y, z])
    }

    /// Whether the clips are moving the foot over the ground, and not against the character's own move, which `carried` is.
    /// A blend can drag a swinging foot along the floor.
    pub fn is_swinging(&self, foot: &Animated, carried: Vec2, dt: f32) -> bool {
        let own = foot.sole[foot.pivot()].xz() - self.animated[foot.pivot()];
        dt > 0.0 && own.length() > SWINGING * foot.leg * dt && own.dot(carried + 0.25 * own) > 0.0
    }

    /// How far the foot has to be raised to be out of the floor, and clear of it if it has moved from `before`.
    pub fn clearance(&self, foot: &Animated, before: Option<[Vec2; 2]>, dt: f32) -> f32 {
        let speed = before.map_or(0.0, |before| before[foot.pivot()].distance(self.shown[foot.pivot()]) / dt);
        ((speed * CLEARING_SECONDS).min(LANDING * foot.leg) - foot.lift()).max(0.0)
    }

    /// Keeps whichever of the heel and the ball is on the ground where it was, so that the foot still rolls.
    pub fn hold(&mut self, foot: &Animated, place: &Place, may_lock: bool, dt: f32) {
        let along = foot.sole[1] - foot.sole[0];
        let heading = place.yaw + libm::atan2f(along.x, along.z);
        let is_planted = may_lock && foot.lift() < foot.leg * if self.is_locked { LIFTING } else { LANDING };
        let (stays, kept) = (is_planted && self.is_locked, decay(dt, RETURN_SECONDS));
        let turned = self.heading - heading;
        let turned = turned - TAU * ((turned + PI) / TAU).floor();
        self.twist = if stays { turned.clamp(-MOST_TWIST, MOST_TWIST) } else { self.twist * kept };
        let twist = quat::from_axis_angle(Vec3::Y, self.twist);
        let sole = foot.sole.map(|point| place.in_world(foot.ankle + quat::rotate(twist, point - foot.ankle)).xz());
        let pivot = foot.pivot();
        let offset = if stays { self.shown[pivot] - sole[pivot] } else { self.offset * kept };
        self.offset = offset * (FARTHEST * foot.leg / offset.length()).min(1.0);
        self.animated = foot.sole.map(|point| point.xz());
        (self.is_locked, self.heading, self.shown) =
            (is_planted, heading + self.twist, sole.map(|point| point + self.offset));
    }

    /// Eases toward the ground. It may lag below that only while it is in the air, so a planted foot never sinks.
    pub fn follow(&mut self, foot: &Animated, (height, normal): (f32, Vec3), smoothing: f32, dt: f32) {
        let (kept, lift) = (decay(dt, smoothing / QUICKNESS), foot.lift().max(0.0));
        let lag = lift + 4.0 * (lift - LIFTING * foot.leg).max(0.0);
        self.height = (height + (self.height - height) * kept).max(height - lag);
        self.normal = (normal + (self.normal - normal) * kept).normalize_or(normal);
    }
}
