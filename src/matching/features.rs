//! The numbers that a frame is matched by, and how much each counts. All are as the frame's root sees them.

use std::ops::Range;

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

use super::spot::{Spot, Turn};
use crate::base::error::{Result, check_range};

/// The seconds ahead of the points of a path.
pub(crate) const AHEAD: [f32; 3] = [1.0 / 3.0, 2.0 / 3.0, 1.0];

pub(super) const WIDTH: usize = 28;

const FEET: Range<usize> = 0..6;
const FOOT_VELOCITIES: Range<usize> = 6..12;
const BODY_VELOCITY: Range<usize> = 12..15;
const PATH: Range<usize> = 15..21;
const FACINGS: Range<usize> = 21..27;
/// It rises toward the end of a clip and in odd gestures, and is 0 in every query.
const PENALTY: usize = 27;

/// The features that share a weight, in the order of [`Weights`] and then the penalty.
pub(super) const GROUPS: [Range<usize>; 6] = [FEET, FOOT_VELOCITIES, BODY_VELOCITY, PATH, FACINGS, PENALTY..WIDTH];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Features(pub [f32; WIDTH]);

/// Factors on the weights that are chosen for the data. The names here are those in files, and the order is that in saved state.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Weights {
    pub feet: f32,
    pub foot_velocities: f32,
    pub body_velocity: f32,
    pub path: f32,
    pub facing: f32,
}

impl Default for Weights {
    fn default() -> Self {
        Self { feet: 1.0, foot_velocities: 1.0, body_velocity: 1.0, path: 1.0, facing: 1.0 }
    }
}

impl Weights {
    pub fn check(self) -> Result<()> {
        self.all().into_iter().try_for_each(|weight| check_range("a weight", weight.into(), 0.0..=100.0))
    }

    fn all(self) -> [f32; 5] {
        [self.feet, self.foot_velocities, self.body_velocity, self.path, self.facing]
    }

    /// What each feature's differences are multiplied by. A group counts by its spread in the data, but data that
    /// hardly spreads, as straight loops do not in their facing, counts as if it had a usual spread for its `size`.
    pub(super) fn scales(self, frames: &[Features], size: f32) -> Features {
        const USUAL: [f32; 5] = [0.75, 1.0, 1.0, 1.5, 1.5];
        let least = [0.06 * size, 0.3 * size, 0.2 * size, 0.2 * size, 0.3];
        let (mean, mut scales) = (Features::mean(frames), Features([1.0; WIDTH]));
        for (place, group) in GROUPS[..5].iter().enumerate() {
            let squares = |frame: &Features| f64::from(frame.squared_distance(&mean, group.clone()));
            let variance = frames.iter().map(squares).sum::<f64>() / (frames.len() * group.len()) as f64;
            let spread = (variance.sqrt() as f32).max(least[place]);
            scales.0[group.clone()].fill(USUAL[place] * self.all()[place] / spread);
        }
        scales
    }
}

impl Features {
    pub fn of_pose(feet: [Vec3; 2], foot_velocities: [Vec3; 2], body_velocity: Vec3) -> Self {
        let (mut features, vectors) = (Self::default(), feet.into_iter().chain(foot_velocities).chain([body_velocity]));
        features.0.as_chunks_mut().0.iter_mut().zip(vectors).for_each(|(own, vector)| *own = vector.to_array());
        features
    }

    /// Its pose with another future. `forward` is the way that the rig faces.
    pub fn with_path(mut self, path: &[Spot; 3], forward: Vec2) -> Self {
        for (place, spot) in path.iter().enumerate() {
            self.0[PATH][2 * place..][..2].copy_from_slice(&spot.at.to_array());
            self.0[FACINGS][2 * place..][..2].copy_from_slice(&Turn::by(spot.yaw).level(forward).to_array());
        }
        self.with_penalty(0.0)
    }

    /// With its body's velocity over the ground this share of the way to another.
    pub(super) fn with_velocity_toward(mut self, velocity: Vec2, share: f32) -> Self {
        for (own, other) in self.0[BODY_VELOCITY].iter_mut().step_by(2).zip(velocity.to_array()) {
            *own += (other - *own) * share;
        }
        self
    }

    pub(super) fn penalty(&self) -> f32 {
        self.0[PENALTY]
    }

    pub fn with_penalty(mut self, penalty: f32) -> Self {
        self.0[PENALTY] = penalty;
        self
    }

    /// Its path's places, and the ways that it faces there.
    pub fn path(&self) -> [[Vec2; 2]; 3] {
        [0, 2, 4].map(|place| [PATH, FACINGS].map(|group| Vec2::from_slice(&self.0[group][place..])))
    }

    /// The features of its image in a mirror that lies across this axis, 0 or 2.
    pub fn mirrored(mut self, across: usize) -> Self {
        self.0[FEET].rotate_left(3);
        self.0[FOOT_VELOCITIES].rotate_left(3);
        let flip = |number: &mut f32| *number = -*number;
        self.0[across..BODY_VELOCITY.end].iter_mut().step_by(3).for_each(flip);
        self.0[PATH.start + across / 2..FACINGS.end].iter_mut().step_by(2).for_each(flip);
        self
    }

    pub(super) fn scaled(self, scales: &Self) -> Self {
        Self(std::array::from_fn(|feature| self.0[feature] * scales.0[feature]))
    }

    pub(super) fn squared_distance(&self, other: &Self, group: Range<usize>) -> f32 {
        group.map(|feature| self.0[feature] - other.0[feature]).map(|off| off * off).sum()
    }

    pub(super) fn mean(frames: &[Self]) -> Self {
        let mut sums = [0.0; WIDTH];
        for frame in frames {
            sums.iter_mut().zip(frame.0).for_each(|(sum, number)| *sum += f64::from(number));
        }
        Self(sums.map(|sum| (sum / frames.len() as f64) as f32))
    }
}
