//! Places on the ground, and smoothing a path of them. A `Vec2` here is X and Z.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3, Vec3Swizzles};

use crate::clip::Travel;

/// Where a character stands, and its turn about +Y.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Spot {
    pub at: Vec2,
    pub yaw: f32,
}

/// A turn about +Y, ready to be applied to many vectors.
#[derive(Clone, Copy)]
pub(crate) struct Turn {
    sin: f32,
    cos: f32,
}

impl Turn {
    pub fn by(yaw: f32) -> Self {
        let (sin, cos) = libm::sincosf(yaw);
        Self { sin, cos }
    }

    pub fn level(self, v: Vec2) -> Vec2 {
        Vec2::new(self.cos * v.x + self.sin * v.y, self.cos * v.y - self.sin * v.x)
    }

    pub fn vector(self, v: Vec3) -> Vec3 {
        raised(self.level(v.xz()), v.y)
    }
}

pub(crate) fn raised(level: Vec2, height: f32) -> Vec3 {
    Vec3::new(level.x, height, level.y)
}

/// The turn from one direction to another, from -π to π.
pub(crate) fn yaw_between(from: Vec2, to: Vec2) -> f32 {
    libm::atan2f(to.x * from.y - to.y * from.x, from.dot(to))
}

pub(crate) fn wrapped(yaw: f32) -> f32 {
    yaw - TAU * ((yaw + PI) / TAU).floor()
}

impl Spot {
    /// Goes on by `next`, which is measured from here.
    pub fn then(self, next: Self) -> Self {
        Self { at: self.at + Turn::by(self.yaw).level(next.at), yaw: self.yaw + next.yaw }
    }

    /// Where `other` is, measured from here.
    pub fn to(self, other: Self) -> Self {
        Self { at: Turn::by(-self.yaw).level(other.at - self.at), yaw: other.yaw - self.yaw }
    }

    /// The share `by` of the way to `other`, which may be more than all or less than none.
    pub fn toward(self, other: Self, by: f32) -> Self {
        Self { at: self.at + (other.at - self.at) * by, yaw: self.yaw + (other.yaw - self.yaw) * by }
    }

    pub fn scaled(self, by: f32) -> Self {
        Self { at: self.at * by, yaw: self.yaw * by }
    }
}

impl From<Travel> for Spot {
    fn from(travel: Travel) -> Self {
        Self { at: travel.translation.as_vec3().xz(), yaw: travel.yaw as f32 }
    }
}

impl From<Spot> for Travel {
    fn from(spot: Spot) -> Self {
        Self { translation: raised(spot.at, 0.0).as_dvec3(), yaw: spot.yaw.into() }
    }
}

/// A loop's path at any frame. Its last spot is where the next pass begins.
pub(super) fn looped(path: &[Spot], frame: isize) -> Spot {
    let (first, last, frames) = (path[0], path[path.len() - 1], path.len() as isize - 1);
    let pass = if frame < 0 { last.to(first) } else { first.to(last) };
    match frame.div_euclid(frames).unsigned_abs() {
        0 => path[frame as usize],
        passes => {
            let start = first.then(Travel::from(pass).repeated(passes as u64).into());
            start.then(first.to(path[frame.rem_euclid(frames) as usize]))
        }
    }
}

/// The path under a Gaussian filter, whose deviations in frames are given for its places and for its yaws. A loop wraps
/// round. Any other path is turned about each end, so that it keeps its speed there.
pub(super) fn smoothed(path: &[Spot], is_loop: bool, deviations: [f32; 2]) -> Vec<Spot> {
    let (reach, last) = ((3.0 * deviations[0].max(deviations[1])) as isize, path.len() as isize - 1);
    let reach = if is_loop { reach } else { reach.min(last) };
    let extended = |frame: isize| match frame.clamp(0, last) {
        end if end == frame => path[frame as usize],
        _ if is_loop => looped(path, frame),
        end => path[end as usize].toward(path[(2 * end - frame) as usize], -1.0),
    };
    let extended = Vec::from_iter((-reach..=last + reach).map(extended));
    let [for_places, for_yaws] = deviations.map(|deviation| {
        let bell = (-reach..=reach).map(|off| libm::expf(-0.5 * (off * off) as f32 / (deviation * deviation)));
        let total: f32 = bell.clone().sum();
        Vec::from_iter(bell.map(|weight| weight / total))
    });
    let filter = |around: &[Spot]| {
        // Adding up differences keeps a path that is far from the origin exact.
        let (middle, mut shift) = (around[reach as usize], Spot::default());
        for ((spot, for_place), for_yaw) in around.iter().zip(&for_places).zip(&for_yaws) {
            shift.at += (spot.at - middle.at) * *for_place;
            shift.yaw += (spot.yaw - middle.yaw) * for_yaw;
        }
        Spot { at: middle.at + shift.at, yaw: middle.yaw + shift.yaw }
    };
    extended.windows(for_places.len()).map(filter).collect()
}
