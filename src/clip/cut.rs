//! Taking part of a long take, at a cost that follows the part's length.

use glam::{Quat, Vec4};

use super::raw::{Curve, Curves, Interpolation, RawClip, RawTrack};
use crate::math::{quat, widen_seconds};

/// The longest that one frame of a clip is taken to be.
const LONGEST_FRAME: f32 = 0.11;

impl RawTrack {
    /// The keys that give its values from `start` to `end`. One more on each side allows for their times' rounding.
    pub(super) fn keys_within(&self, (start, end): (f64, f64)) -> std::ops::Range<usize> {
        let first = self.times.partition_point(|&time| time < start as f32).saturating_sub(2);
        first..self.times.len().min(self.times.partition_point(|&time| time <= end as f32).max(first) + 2)
    }

    fn curve_within(&self, span: (f64, f64)) -> Curve {
        let (keys, numbers) = (self.keys_within(span), self.values.len() / self.times.len());
        let values = self.values[keys.start * numbers..keys.end * numbers].to_vec();
        Curve::new(&Self::new(self.target, self.interpolation, self.times[keys].to_vec(), values))
    }
}

impl RawClip {
    /// The tracks of a checked clip, which are right from `start` to `end`, and also at the earlier time `origin`.
    pub(crate) fn curves_within(&self, origin: f64, (start, end): (f64, f64)) -> Curves {
        let curve = |track: &RawTrack| {
            let mut curve = track.curve_within((start, end));
            if origin < curve.times[0] && track.keys_within((start, end)).start > 0 {
                curve.times.insert(0, origin);
                curve.values.insert(0, track.curve_within((origin, origin)).sample(origin));
                if curve.interpolation == Interpolation::CubicSpline {
                    curve.tangents.insert(0, [Vec4::ZERO; 2]);
                }
            }
            (track.target, curve)
        };
        self.tracks.iter().map(curve).collect()
    }

    /// When its motion begins, if its first frame is a pose that has nothing to do with it, as a calibration T-pose is.
    pub(crate) fn end_of_leading_pose(&self) -> Option<f64> {
        let is_dense = |track: &&RawTrack| track.times.len() >= 8 && track.times[1] <= LONGEST_FRAME;
        let is_turn = |track: &&RawTrack| track.target.is_rotation() && track.interpolation == Interpolation::Linear;
        let (mut turns, mut jumping, mut end) = ([0.0; 4], 0, 0.0_f32);
        for track in self.tracks.iter().filter(is_dense).filter(is_turn) {
            let key = |key: usize| quat::normalize(Quat::from_slice(&track.values[4 * key..]));
            (0..4).for_each(|frame| turns[frame] += quat::small_angle(key(frame), key(frame + 1)));
            if quat::small_angle(key(0), key(1)) > 0.3 {
                (jumping, end) = (jumping + 1, end.max(track.times[1]));
            }
        }
        // A gun's recoil jumps as much, in a clip that is over at once.
        (jumping >= 2 && self.seconds() >= 1.0 && turns[1..].iter().all(|&later| turns[0] > 6.0 * later))
            .then(|| widen_seconds(end))
    }

    /// The time of the first key of all that move, if that is one frame after 0.
    pub(crate) fn late_first_key(&self) -> Option<f64> {
        let moving = self.tracks.iter().filter(|track| track.times.len() > 1);
        let first = moving.map(|track| track.times[0]).min_by(f32::total_cmp)?;
        (1e-3..=LONGEST_FRAME).contains(&first).then(|| widen_seconds(first))
    }
}

impl Curve {
    /// Drops the keys that its values from `start` on do not depend on.
    pub(super) fn drop_before(&mut self, start: f64) {
        let unused = self.times.partition_point(|&time| time <= start).saturating_sub(1);
        self.times.drain(..unused);
        self.values.drain(..unused);
        self.tangents.drain(..unused.min(self.tangents.len()));
    }
}
