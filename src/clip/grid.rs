//! The times at which a clip's frames are stored.
//!
//! The *knots* are the key times that the clip's curves share, so straight lines and steps need no frames between
//! them, and in most files they are the source's own even grid. Level `n` cuts each interval into `2ⁿ`, for the
//! curves that need it.

use super::raw::{Curve, Interpolation};

const LEVELS: usize = 8;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Grid {
    /// At least two, in rising order. Empty once they have been found to be evenly spaced.
    knots: Vec<f64>,
    intervals: usize,
    start: f64,
    intervals_a_second: f64,
}

/// Two neighbouring frames of one level, and how far from the first to the second.
#[derive(Clone, Copy, Default)]
pub(crate) struct Between {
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
        let intervals = knots.len() - 1;
        Self { intervals_a_second: intervals as f64 / (knots[intervals] - start), knots, intervals, start }
    }

    /// Forgets the knots if [`locate`](Self::locate) can do without. Frames' times can no longer be asked for.
    pub fn shrink(&mut self) {
        let is_even =
            |(index, knot): (usize, &f64)| ((knot - self.start) * self.intervals_a_second - index as f64).abs() < 1e-9;
        if self.knots.iter().enumerate().all(is_even) {
            self.knots.clear();
        }
        self.knots.shrink_to_fit();
    }

    pub fn frames(&self, level: usize) -> usize {
        (self.intervals << level) + 1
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
    #[inline(always)]
    pub fn locate(&self, time: f64) -> Between {
        let (last, position) = (self.intervals - 1, (time - self.start) * self.intervals_a_second);
        let whole = (position as i32).clamp(0, last as i32 & i32::MAX);
        let frame = whole as usize;
        if self.knots.is_empty() {
            return Between { frame, fraction: ((position - f64::from(whole)) as f32).clamp(0.0, 1.0) };
        }
        self.locate_among_knots(time, frame)
    }

    /// `frame` is where the time would be if the knots were evenly spaced.
    #[inline(never)]
    fn locate_among_knots(&self, time: f64, mut frame: usize) -> Between {
        if time < self.knots[frame] || time >= self.knots[frame + 1] {
            frame = self.knots.partition_point(|&knot| knot <= time).saturating_sub(1).min(self.intervals - 1);
        }
        let fraction = (time - self.knots[frame]) / (self.knots[frame + 1] - self.knots[frame]);
        Between { frame, fraction: (fraction as f32).clamp(0.0, 1.0) }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.knots[..])
    }
}

impl Between {
    /// The same moment, at a finer level.
    #[inline(always)]
    pub fn at_level(self, level: u8) -> Self {
        let position = self.fraction * (1_i32 << level) as f32;
        let part = (position as i32).min((1 << level) - 1);
        Self { frame: (self.frame << level) + part as usize, fraction: position - part as f32 }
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
