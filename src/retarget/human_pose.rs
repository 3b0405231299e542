//! Poses in the standard body's terms.

use glam::{Quat, Vec3};

use super::Parts;
use super::muscle::{Muscle, reflect};
use crate::math::quat;
use crate::rig::Part;

/// A pose of the standard body, which any [`Avatar`](super::Avatar) can take. The default is the T-pose.
///
/// ```
/// use playgraph::{HumanPose, Muscle, Part};
///
/// let (mut pose, raised) = (HumanPose::default(), Muscle::degrees(0.0, 80.0, 0.0));
/// pose.set_muscle(Part::LeftUpperArm, raised);
/// assert_eq!(pose.mirrored().muscle(Part::RightUpperArm), raised);
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct HumanPose {
    muscles: Parts<Muscle>,
    pub(super) carriage: Carriage,
}

/// What a pose holds besides its turns. Lengths are in legs, and the body faces +Z.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Carriage {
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
    pub carriage: Carriage,
}

impl Default for HumanPose {
    fn default() -> Self {
        let carriage =
            Carriage { position: Vec3::Y, root: (Vec3::ZERO, Quat::IDENTITY), posed: (1 << Part::COUNT) - 1 };
        Self { muscles: Parts::all(Muscle::default()), carriage }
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
            self.carriage.posed |= 1 << part as usize;
        }
    }

    /// Where the point between the hip sockets is, in leg lengths. Standing straight at the origin is `(0, 1, 0)`.
    pub fn position_in_legs(&self) -> Vec3 {
        self.carriage.position
    }

    /// Moves the whole body. A value that is not finite is ignored.
    pub fn set_position_in_legs(&mut self, position: impl Into<Vec3>) {
        self.carriage.position = Some(position.into()).filter(|at| at.is_finite()).unwrap_or(self.carriage.position);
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
        let Carriage { position, root, posed } = self.carriage;
        let posed = Part::all().map(|part| (posed >> part.mirrored() as usize & 1) << part as usize).sum();
        let flip = Vec3::new(-1.0, 1.0, 1.0);
        let carriage = Carriage { position: position * flip, root: (root.0 * flip, reflect(root.1)), posed };
        Self { muscles: Parts(Part::ALL.map(muscle)), carriage }
    }

    pub(super) fn between(&self, next: &Self, t: f32) -> Self {
        let muscle = |part| {
            let [from, to] = [self, next].map(|pose| pose.muscles[part].to_rotation(part));
            Muscle::from_rotation(part, quat::slerp(from, to, t))
        };
        let (from, to, lerp) = (self.carriage, next.carriage, |from: Vec3, to: Vec3| from + (to - from) * t);
        let root = (lerp(from.root.0, to.root.0), quat::slerp(from.root.1, to.root.1, t));
        let carriage = Carriage { position: lerp(from.position, to.position), root, ..from };
        Self { muscles: Parts(Part::ALL.map(muscle)), carriage }
    }

    pub(super) fn from_turns(turns: &Turns) -> Self {
        let muscle = |part: Part| match part.parent().map_or(Quat::IDENTITY, |parent| turns.parts[parent]) {
            above if above == turns.parts[part] => Muscle::default(),
            above => Muscle::from_rotation(part, quat::mul(above.conjugate(), turns.parts[part])),
        };
        Self { muscles: Parts(Part::ALL.map(muscle)), carriage: turns.carriage }
    }

    /// With each muscle held within its range, where it has one.
    pub(super) fn to_turns(&self, ranges: &Parts<Option<[Muscle; 2]>>) -> Turns {
        let mut parts = Parts::all(Quat::IDENTITY);
        for part in Part::all() {
            let muscle = ranges[part].map_or(self.muscles[part], |range| self.muscles[part].clamp(range));
            let above = part.parent().map_or(Quat::IDENTITY, |parent| parts[parent]);
            parts[part] = if muscle == Muscle::default() { above } else { quat::mul(above, muscle.to_rotation(part)) };
        }
        Turns { parts, carriage: self.carriage }
    }
}
