//! Finding how many frames a curve needs, and how far it then lies from what is sampled between them.

use glam::Quat;

use super::arcs::arc_series;
use super::grid::Knots;
use super::raw::Curve;
use crate::math::quat;

/// A curve, and how far from it its frames may lead.
pub(super) struct Follower<'a> {
    pub curve: &'a Curve,
    pub allowed: f32,
    breaks: Vec<f64>,
}

impl<'a> Follower<'a> {
    pub fn new(curve: &'a Curve, allowed: f32) -> Self {
        Self { curve, allowed, breaks: curve.breaks().collect() }
    }

    /// The level that each interval needs, and the largest error at those. None if one needs more than there are.
    pub fn levels(&self, knots: &Knots) -> Option<(Vec<u8>, f32)> {
        let mut most = 0.0_f32;
        let levels = (0..knots.frames(0) - 1).map(|interval| {
            let at =
                |level: usize| Some((level, self.strays(knots, level, interval << level..(interval + 1) << level)?));
            let (level, error) = knots.levels().find_map(at)?;
            most = most.max(error);
            Some(level as u8)
        });
        levels.collect::<Option<_>>().map(|levels| (levels, most))
    }

    /// The least level that suits every interval, and the error at that.
    pub fn level(&self, knots: &Knots) -> Option<(usize, f32)> {
        knots.levels().find_map(|level| Some((level, self.strays(knots, level, 0..knots.frames(level) - 1)?)))
    }

    /// How far straight lines, or a rotation's arcs, stray from the curve in these intervals of a level, if that is allowed.
    fn strays(&self, knots: &Knots, level: usize, mut intervals: std::ops::Range<usize>) -> Option<f32> {
        let Self { curve, allowed, breaks } = self;
        intervals.try_fold(0.0, |most, interval| {
            let [from_time, to_time] = [interval, interval + 1].map(|frame| knots.time(level, frame));
            let (from, to) = (curve.sample(from_time), curve.sample(to_time));
            // A straight line errs most at a key, a spline near the middle, and an arc at 21% from either end.
            let inside = [0.21, 0.5, 0.79].map(|fraction| from_time + (to_time - from_time) * fraction);
            let keys = breaks[crate::math::count_until(breaks, from_time)..].iter().take_while(|&&time| time < to_time);
            let mut times = keys.copied().chain(inside).filter(|&time| from_time < time && time < to_time);
            times.try_fold(most, |most: f32, time| {
                let t = ((time - from_time) / (to_time - from_time)) as f32;
                let stored = match curve.is_rotation {
                    true => along_arc(Quat::from_vec4(from), Quat::from_vec4(to), t).into(),
                    false => from * (1.0 - t) + to * t,
                };
                let distance = curve.distance(stored, curve.sample(time));
                (distance <= *allowed).then(|| most.max(distance))
            })
        })
    }
}

fn along_arc(from: Quat, to: Quat, t: f32) -> Quat {
    let to = quat::toward(from, to);
    let apart = 1.0 - quat::dot(from, to);
    let weight = |share| arc_series(share, share).iter().rev().fold(0.0, |sum, term| sum * apart + term);
    quat::normalize(from * weight(1.0 - t) + to * weight(t))
}

/// Splits the intervals that need it. If that is most of them, it splits all alike, which is quicker to sample.
pub(super) fn refined(knots: &Knots, mut levels: Vec<u8>) -> Knots {
    let (finest, needed) = (levels.iter().copied().max().unwrap_or(0), levels.iter().map(|level| 1 << level));
    if 4 * (levels.len() << finest) <= 5 * needed.sum::<usize>() {
        levels.fill(finest);
    }
    knots.split(&levels)
}
