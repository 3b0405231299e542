//! Root motion: measuring a clip's travel between any two times.

use glam::{DVec3, Vec3};

use super::raw::{Curve, Target};
use super::seam::Seam;
use crate::base::coder::{Coder, VAST};
use crate::math::{JointMatrix, Transform, quat};

/// A turn about +Y, then a move.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Travel {
    pub translation: DVec3,
    pub yaw: f64,
}

impl Travel {
    pub fn turn(yaw: f64, v: DVec3) -> DVec3 {
        if yaw == 0.0 {
            return v;
        }
        let (sin, cos) = libm::sincos(yaw);
        DVec3::new(cos * v.x + sin * v.z, v.y, cos * v.z - sin * v.x)
    }

    /// This travel and then `next`, which is measured from where this one ends.
    pub fn then(self, next: Self) -> Self {
        Self { translation: self.translation + Self::turn(self.yaw, next.translation), yaw: self.yaw + next.yaw }
    }

    /// The travel that leads from the end of this one to the end of `other`, both starting in one place.
    pub fn to(self, other: Self) -> Self {
        Self { translation: Self::turn(-self.yaw, other.translation - self.translation), yaw: other.yaw - self.yaw }
    }

    pub fn repeated(mut self, mut count: u64) -> Self {
        let mut total = Self::default();
        while count > 0 {
            if count & 1 == 1 {
                total = total.then(self);
            }
            (self, count) = (self.then(self), count >> 1);
        }
        total
    }

    pub fn numbers(self) -> [f64; 4] {
        self.translation.extend(self.yaw).to_array()
    }

    /// Writes or reads it as saved state. `what` names it in an error.
    pub fn code(self, what: &'static str, coder: &mut impl Coder) -> Self {
        let [x, y, z, yaw] = self.numbers().map(|number| coder.number(what, number, -VAST..=VAST));
        Self { translation: DVec3::new(x, y, z), yaw }
    }

    pub(super) fn inverse_matrix(self) -> JointMatrix {
        self.to(Self::default()).matrix()
    }

    pub(super) fn matrix(self) -> JointMatrix {
        let Self { translation, yaw } = self;
        let rotation = quat::from_axis_angle(Vec3::Y, yaw as f32);
        Transform { translation: translation.as_vec3(), rotation, scale: Vec3::ONE }.into()
    }
}

/// A joint's travel through a clip.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct MotionTrack {
    pub joint: usize,
    /// The joint's offset from its first position, with its yaw in `w`.
    pub(super) path: Curve,
    /// The point that it turns about, in the pose.
    pub(super) pivot: DVec3,
}

impl MotionTrack {
    /// The travel from the first frame to `time` on the file's clock.
    pub fn at(&self, time: f64) -> Travel {
        let sample = self.path.sample(time);
        let yaw = f64::from(sample.w);
        Travel { translation: sample.truncate().as_dvec3() + (self.pivot - Travel::turn(yaw, self.pivot)), yaw }
    }

    /// Has its travel at every time go on by `placement`.
    pub(super) fn append(&mut self, placement: Travel) {
        if placement != Travel::default() {
            let pivot = Travel::turn(-placement.yaw, self.pivot - placement.translation);
            let shift = (std::mem::replace(&mut self.pivot, pivot) - pivot).as_vec3().extend(placement.yaw as f32);
            self.path.transform(|at| at, shift);
        }
    }

    /// Measures its travel from where it is at its first key, as playing it takes for granted.
    pub(super) fn count_from_first_key(&mut self) {
        let first = self.path.values[0];
        for at in &mut self.path.values {
            let offset = Travel::turn((-first.w).into(), (*at - first).truncate().as_dvec3());
            *at = offset.as_vec3().extend(at.w - first.w);
        }
    }

    /// Makes it arrive at its end as fast as it leaves its start, as seen from the character.
    pub(super) fn close(&mut self, seam: Seam) {
        let Some(&last) = self.path.values.last().filter(|_| self.path.values.len() > 1) else { return };
        let turned =
            |by: glam::Vec4, yaw: f32| Travel::turn(yaw.into(), by.truncate().as_dvec3()).as_vec3().extend(by.w);
        let [leaving, arriving] = seam.velocities(&self.path, |from, to| to - from);
        let (half, times) = ((turned(arriving, -last.w) - leaving) * 0.5, seam.times(&self.path));
        let closed = times.iter().map(|&time| {
            let [at_start, at_end] = seam.bumps(time);
            self.path.sample(time) + half * at_start + turned(half, last.w) * at_end
        });
        let closed = closed.collect();
        self.path = Curve::linear(Target::Translation(self.joint), times, closed);
    }

    /// The length of its path between two times on the file's clock: along the ground, up and down, and in turning.
    /// Lengths add up exactly, however the time is divided.
    pub fn lengths(&self, from: f64, to: f64) -> DVec3 {
        let Curve { times, values, .. } = &self.path;
        let first = times.partition_point(|&time| time <= from).max(1);
        let pieces = (first..times.len()).take_while(|&key| times[key - 1] < to).map(|key| {
            let share =
                (times[key].min(to) - times[key - 1].max(from)) / (times[key] - times[key - 1]).max(f64::MIN_POSITIVE);
            let moved = (values[key] - values[key - 1]).as_dvec4();
            DVec3::new((moved.x * moved.x + moved.z * moved.z).sqrt(), moved.y.abs(), moved.w.abs()) * share
        });
        pieces.sum()
    }

    /// The first time on the file's clock at which `reached` of its place and yaw is 0 or more, or else its last key's.
    pub fn time_when(&self, reached: impl Fn(glam::Vec4) -> f32) -> f64 {
        let Curve { times, values, .. } = &self.path;
        match values.iter().position(|&at| reached(at) >= 0.0) {
            None => times[times.len() - 1],
            Some(0) => times[0],
            Some(key) => {
                let (before, after) = (reached(values[key - 1]), reached(values[key]));
                times[key - 1] + (times[key] - times[key - 1]) * f64::from(before / (before - after))
            }
        }
    }

    /// Its place and yaw at its first key, and at its last.
    pub fn ends(&self) -> [glam::Vec4; 2] {
        [self.path.values[0], self.path.values[self.path.values.len() - 1]]
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.path.times[..]) + size_of_val(&self.path.values[..])
    }
}
