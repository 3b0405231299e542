//! The times at which a clip's frames are stored.
//!
//! The *knots* are the key times that the clip's curves share, so straight lines and steps need no frames between
//! them, and in most files they are the source's own even grid. Level `n` cuts each interval into `2ⁿ`, for the
//! curves that need it.

use super::raw::{Curve, Interpolation};

pub(super) const LEVELS: usize = 8;

#[derive(Clone, Debug)]
pub(super) struct Grid {
    /// At least two, in rising order.
    knots: Vec<f64>,
    intervals_a_second: f64,
}

/// Two neighbouring frames of one level, and how far from the first to the second.
#[derive(Clone, Copy, Default)]
pub(super) struct Between {
    pub frame: usize,
    pub fraction: f32,
}

impl Grid {
    /// Covers `start..=end`. A curve whose keys would multiply the knots is left out, so that the frames stay in
    /// proportion to the keys.
    pub fn new(start: f64, end: f64, curves: &[&Curve]) -> Self {
        let mut curves = curves.to_vec();
        curves.sort_by_key(|curve| (curve.interpolation == Interpolation::Step, std::cmp::Reverse(curve.times.len())));
        let most = curves.iter().map(|curve| 4 * curve.times.len()).fold(256, usize::max);
        let mut knots = vec![start, end.max(start.next_up())];
        let mut previous: Option<&Curve> = None;
        for curve in curves {
            if previous.replace(curve).is_some_and(|previous| previous.times == curve.times) {
                continue;
            }
            let mut merged = knots.clone();
            merged.extend(curve.breaks().filter(|&time| start < time && time < end));
            merged.sort_by(f64::total_cmp);
            merged.dedup();
            if merged.len() <= most {
                knots = merged;
            }
        }
        Self { intervals_a_second: (knots.len() - 1) as f64 / (knots[knots.len() - 1] - start), knots }
    }

    pub fn frames(&self, level: usize) -> usize {
        ((self.knots.len() - 1) << level) + 1
    }

    /// The levels that are not out of proportion to the keys.
    pub fn levels(&self) -> impl Iterator<Item = usize> {
        (0..LEVELS).take_while(|&level| level <= 3 || self.frames(level) <= 1024)
    }

    pub fn time(&self, level: usize, frame: usize) -> f64 {
        let (interval, part) = (frame >> level, frame & ((1 << level) - 1));
        let from = self.knots[interval];
        if part == 0 { from } else { from + (self.knots[interval + 1] - from) * part as f64 / (1 << level) as f64 }
    }

    /// The interval that holds `time`, and how far through it.
    #[inline]
    pub fn locate(&self, time: f64) -> Between {
        let last = self.knots.len() - 2;
        let mut frame = (((time - self.knots[0]) * self.intervals_a_second) as u32 as usize).min(last);
        if time < self.knots[frame] || time >= self.knots[frame + 1] {
            frame = self.knots.partition_point(|&knot| knot <= time).saturating_sub(1).min(last);
        }
        let fraction = (time - self.knots[frame]) / (self.knots[frame + 1] - self.knots[frame]);
        Between { frame, fraction: (fraction as f32).clamp(0.0, 1.0) }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.knots[..])
    }
}

impl Between {
    /// The same moment, one level finer.
    #[inline(always)]
    pub fn finer(self) -> Self {
        let second_half = self.fraction >= 0.5;
        Self {
            frame: 2 * self.frame + usize::from(second_half),
            fraction: 2.0 * self.fraction - f32::from(second_half),
        }
    }
}

impl Curve {
    /// The times at which the curve may turn a corner. A jump has two: the last moment before it, and itself.
    pub(super) fn breaks(&self) -> impl Iterator<Item = f64> {
        self.times.iter().enumerate().flat_map(|(key, &time)| {
            let steps = self.interpolation == Interpolation::Step;
            let changes = key > 0 && self.values[key] != self.values[key - 1];
            let jumps = changes && (steps || self.times[key - 1] == time);
            jumps.then(|| time.next_down()).into_iter().chain((jumps || !steps).then_some(time))
        })
    }
}
