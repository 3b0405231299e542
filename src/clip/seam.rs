//! Making the two ends of a cut meet, in pose and in velocity.
//!
//! The gap between the ends is spread evenly over the whole cut, which is too slow to see. The gap between their
//! velocities is closed within a moment of each end, by a bump that leaves the ends themselves where they are.

use glam::{Quat, Vec3, Vec4};

use super::curves::corners;
use super::raw::{Curve, Curves, Interpolation};
use crate::base::error::Result;
use crate::base::limits::Limits;
use crate::math::quat;

/// How far from each end the velocity is changed.
const EASE_SECONDS: f64 = 0.25;
/// Velocities are measured over this, which sees through the jitter of a fast capture.
const MOMENT: f64 = 1.0 / 60.0;
/// The bump needs keys of its own where the curve's are further apart than this.
const LONGEST_GAP: f64 = 1.0 / 29.0;

/// A cut that has a length.
#[derive(Clone, Copy)]
pub(super) struct Seam {
    start: f64,
    end: f64,
}

impl Seam {
    pub fn new((start, end): (f64, f64)) -> Option<Self> {
        (start < end).then_some(Self { start, end })
    }

    fn ease_seconds(self) -> f64 {
        EASE_SECONDS.min(0.5 * (self.end - self.start))
    }

    /// Rises at 1 a second from 0 at one end, `seconds` ago, and is back at 0 within the ease.
    fn bump(self, seconds: f64) -> f32 {
        let left = (1.0 - seconds / self.ease_seconds()).max(0.0);
        (seconds * left * left) as f32
    }

    /// The bumps at the start and at the end.
    pub fn bumps(self, time: f64) -> [f32; 2] {
        [self.bump(time - self.start), self.bump(self.end - time)]
    }

    /// The curve's own key times, with more near the ends, and throughout a spline.
    pub fn times(self, curve: &Curve) -> Vec<f64> {
        let keys = corners([curve].into_iter(), self.start, self.end);
        let is_spline = curve.interpolation == Interpolation::CubicSpline;
        let between = keys.windows(2).flat_map(|pair| {
            let (gap, is_near_an_end) =
                (pair[1] - pair[0], pair[0] - self.start < EASE_SECONDS || self.end - pair[1] < EASE_SECONDS);
            let is_cut = is_spline || (is_near_an_end && gap > LONGEST_GAP);
            let parts = if is_cut { (gap / MOMENT - 0.01).ceil().clamp(1.0, 1024.0) } else { 1.0 };
            (0..parts as usize).map(move |part| pair[0] + gap * part as f64 / parts)
        });
        between.chain([self.end]).collect()
    }

    /// A curve's velocities as it leaves the start and arrives at the end. `change` measures from one value to another.
    pub fn velocities(self, curve: &Curve, change: impl Fn(Vec4, Vec4) -> Vec4) -> [Vec4; 2] {
        let moment = MOMENT.min(self.ease_seconds());
        [self.start, self.end - moment]
            .map(|from| change(curve.sample(from), curve.sample(from + moment)) / moment as f32)
    }

    /// Closes every curve that moves smoothly.
    pub fn close(self, curves: &mut Curves, limits: &Limits) -> Result<()> {
        let mut keys = 0_usize;
        for (&target, curve) in curves {
            if curve.interpolation == Interpolation::Step || curve.spread(curve.values[0]) <= 1e-6 {
                continue;
            }
            let is_rotation = curve.is_rotation;
            let change = |from: Vec4, to: Vec4| if is_rotation { turn_between(from, to) } else { to - from };
            let ([leaving, arriving], times) = (self.velocities(curve, change), self.times(curve));
            keys = keys.saturating_add(times.len());
            limits.on_keys().check(keys, "making it seamless makes too many keys")?;
            let gap = change(curve.sample(self.start), curve.sample(self.end));
            // Between keys a bump is straight, and so rises more slowly than it should.
            let steepen = [times[1] - self.start, self.end - times[times.len() - 2]]
                .map(|gap| (gap.max(MOMENT) as f32 / self.bump(gap.max(MOMENT))).min(2.0));
            let closed = times.iter().map(|&time| {
                let (share, [first, last]) = ((time - self.start) / (self.end - self.start), self.bumps(time));
                let [first, last] = [first * steepen[0], last * steepen[1]];
                let by = gap * (0.5 - share as f32) + (arriving - leaving) * (0.5 * (first + last));
                if is_rotation { turned(curve.sample(time), by.truncate()) } else { curve.sample(time) + by }
            });
            let closed = closed.collect();
            *curve = Curve::linear(target, times, closed);
        }
        Ok(())
    }
}

/// The turn in the parent's space, as its axis times its angle.
fn turn_between(from: Vec4, to: Vec4) -> Vec4 {
    quat::turn_between(Quat::from_vec4(from), Quat::from_vec4(to)).extend(0.0)
}

fn turned(rotation: Vec4, by: Vec3) -> Vec4 {
    let turn = by.try_normalize().map_or(Quat::IDENTITY, |axis| quat::from_axis_angle(axis, by.length()));
    quat::normalize(quat::mul(turn, Quat::from_vec4(rotation))).into()
}
