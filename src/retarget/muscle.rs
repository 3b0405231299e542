//! Poses in the standard body's terms.

use glam::{Quat, Vec3};

use super::{Parts, body};
use crate::math::quat;
use crate::rig::Part;

/// How one part is turned from the T-pose, relative to its parent, in radians: a twist about its own length, then a
/// swing. Equal values on the left and the right make mirror images.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Muscle {
    /// The main swing: the back, head, arms and thighs go forward, knees and fingers close, feet lift.
    pub bend: f32,
    /// The swing across that: arms go up, legs and feet outward, fingers to the thumb, the back to the left.
    pub spread: f32,
    /// About the part's length: anticlockwise seen from its tip, and the other way on the right side.
    pub twist: f32,
}

impl Muscle {
    /// From angles in degrees.
    pub fn degrees(bend: f32, spread: f32, twist: f32) -> Self {
        Self { bend: bend.to_radians(), spread: spread.to_radians(), twist: twist.to_radians() }
    }

    pub(super) fn clamp(self, [least, most]: [Self; 2]) -> Self {
        Self {
            bend: self.bend.clamp(least.bend, most.bend),
            spread: self.spread.clamp(least.spread, most.spread),
            twist: self.twist.clamp(least.twist, most.twist),
        }
    }

    pub(super) fn to_vector(self) -> Vec3 {
        Vec3::new(self.bend, self.spread, self.twist)
    }

    fn from_rotation(part: Part, rotation: Quat) -> Self {
        let [along, bend, spread] = body::axes(part);
        let rotation = quat::toward(Quat::IDENTITY, if part.is_right() { reflect(rotation) } else { rotation });
        let twist = 2.0 * libm::atan2f(rotation.xyz().dot(along), rotation.w.abs());
        let swing = quat::mul(rotation, quat::from_axis_angle(along, -twist));
        let sine = swing.xyz().length();
        let turn = swing.xyz() * if sine > 1e-6 { 2.0 * libm::atan2f(sine, swing.w) / sine } else { 2.0 };
        Self { bend: turn.dot(along.cross(bend)), spread: turn.dot(along.cross(spread)), twist }
    }

    fn to_rotation(self, part: Part) -> Quat {
        let [along, bend, spread] = body::axes(part);
        let turn = along.cross(bend * self.bend + spread * self.spread);
        let swing = turn.try_normalize().map_or(Quat::IDENTITY, |axis| quat::from_axis_angle(axis, turn.length()));
        let rotation = quat::mul(swing, quat::from_axis_angle(along, self.twist));
        if part.is_right() { reflect(rotation) } else { rotation }
    }
}

/// The rotation as seen in a mirror across X.
fn reflect(q: Quat) -> Quat {
    Quat::from_xyzw(q.x, -q.y, -q.z, q.w)
}

/// A pose of the standard body, which any [`Avatar`](super::Avatar) can take. The default is the T-pose.
#[derive(Clone, Debug, PartialEq)]
pub struct HumanPose {
    muscles: Parts<Muscle>,
    pub(super) frame: Frame,
}

/// What a pose holds besides its turns. Lengths are in legs, and the body faces +Z.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Frame {
    /// The point between the hip sockets, from the level of a standing ankle.
    pub position: Vec3,
    /// How the root joint has moved and turned from its rest.
    pub root: (Vec3, Quat),
    /// A bit for each part that the pose says anything about.
    pub posed: u64,
}

/// A pose as each part's whole turn from the T-pose, in which form a missing part costs its children nothing.
#[derive(Clone)]
pub(super) struct Turns {
    pub parts: Parts<Quat>,
    pub frame: Frame,
}

impl Default for HumanPose {
    fn default() -> Self {
        let frame = Frame { position: Vec3::Y, root: (Vec3::ZERO, Quat::IDENTITY), posed: (1 << Part::COUNT) - 1 };
        Self { muscles: Parts::all(Muscle::default()), frame }
    }
}

impl HumanPose {
    /// How a part is turned. That of the hips is the whole body's, with its heading as the twist.
    pub fn muscle(&self, part: Part) -> Muscle {
        self.muscles[part]
    }

    /// Turns a part, and with it all that hangs from it. A value that is not finite is ignored.
    pub fn set_muscle(&mut self, part: Part, muscle: Muscle) {
        if muscle.to_vector().length().is_finite() {
            self.muscles[part] = muscle;
            self.frame.posed |= 1 << part as usize;
        }
    }

    /// Where the point between the hip sockets is, in leg lengths. Standing straight at the origin is `(0, 1, 0)`.
    pub fn position(&self) -> Vec3 {
        self.frame.position
    }

    /// Moves the whole body. A value that is not finite is ignored.
    pub fn set_position(&mut self, position: impl Into<Vec3>) {
        self.frame.position = Some(position.into()).filter(|at| at.is_finite()).unwrap_or(self.frame.position);
    }

    /// Its mirror image.
    #[must_use]
    pub fn mirrored(&self) -> Self {
        let muscle = |part: Part| match self.muscles[part.mirrored()] {
            Muscle { bend, spread, twist } if part.mirrored() == part => {
                Muscle { bend, spread: -spread, twist: -twist }
            }
            muscle => muscle,
        };
        let Frame { position, root, posed } = self.frame;
        let posed = Part::all().map(|part| (posed >> part.mirrored() as usize & 1) << part as usize).sum();
        let flip = Vec3::new(-1.0, 1.0, 1.0);
        let frame = Frame { position: position * flip, root: (root.0 * flip, reflect(root.1)), posed };
        Self { muscles: Parts(Part::ALL.map(muscle)), frame }
    }

    pub(super) fn between(&self, next: &Self, t: f32) -> Self {
        let muscle = |part| {
            let [from, to] = [self, next].map(|pose| pose.muscles[part].to_rotation(part));
            Muscle::from_rotation(part, quat::slerp(from, to, t))
        };
        let (from, to, lerp) = (self.frame, next.frame, |from: Vec3, to: Vec3| from + (to - from) * t);
        let root = (lerp(from.root.0, to.root.0), quat::slerp(from.root.1, to.root.1, t));
        let frame = Frame { position: lerp(from.position, to.position), root, ..from };
        Self { muscles: Parts(Part::ALL.map(muscle)), frame }
    }

    pub(super) fn from_turns(turns: &Turns) -> Self {
        let muscle = |part: Part| match part.parent().map_or(Quat::IDENTITY, |parent| turns.parts[parent]) {
            above if above == turns.parts[part] => Muscle::default(),
            above => Muscle::from_rotation(part, quat::mul(above.conjugate(), turns.parts[part])),
        };
        Self { muscles: Parts(Part::ALL.map(muscle)), frame: turns.frame }
    }

    /// With each muscle held within its range, where it has one.
    pub(super) fn to_turns(&self, ranges: &Parts<Option<[Muscle; 2]>>) -> Turns {
        let mut parts = Parts::all(Quat::IDENTITY);
        for part in Part::all() {
            let muscle = ranges[part].map_or(self.muscles[part], |range| self.muscles[part].clamp(range));
            let above = part.parent().map_or(Quat::IDENTITY, |parent| parts[parent]);
            parts[part] = if muscle == Muscle::default() { above } else { quat::mul(above, muscle.to_rotation(part)) };
        }
        Turns { parts, frame: self.frame }
    }
}
