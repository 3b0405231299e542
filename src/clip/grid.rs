//! The times at which a clip's frames are stored.
//!
//! The *knots* are the key times that the clip's curves share, so straight lines and steps need no frames between
//! them, and in most files they are the source's own even grid. Level `n` cuts each interval into `2ⁿ`, for the
//! curves that need it. Slow ones skip knots.

use super::raw::{Curve, Interpolation};

const LEVELS: u8 = 8;
const MOST_STRIDE: u8 = 12;

/// Which frames something is stored at: those of a level, or every `stride`-th knot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Spacing {
    pub level: u8,
    stride: u8,
}

impl Spacing {
    #[inline(always)]
    pub const fn fine(level: u8) -> Self {
        Self { level, stride: 1 }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Grid {
    /// At least two, in rising order. Empty once they have been found to be evenly spaced.
    knots: Vec<f64>,
    intervals: usize,
    start: f64,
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
        let intervals = knots.len() - 1;
        Self { intervals_a_second: intervals as f64 / (knots[intervals] - start), knots, intervals, start }
    }

    /// Forgets the knots if [`locate`](Self::locate) can do without. Frames' times can no longer be asked for.
    pub fn shrink(&mut self) {
        if self.is_even() {
            self.knots.clear();
        }
        self.knots.shrink_to_fit();
    }

    fn is_even(&self) -> bool {
        let place = |knot: f64| (knot - self.start) * self.intervals_a_second;
        self.knots.iter().enumerate().all(|(index, &knot)| (place(knot) - index as f64).abs() < 1e-9)
    }

    pub fn frames(&self, spacing: Spacing) -> usize {
        (self.intervals << spacing.level) / usize::from(spacing.stride) + 1
    }

    /// The levels that are not out of proportion to the keys.
    pub fn levels(&self) -> impl Iterator<Item = u8> {
        (0..LEVELS).take_while(|&level| level <= 3 || self.frames(Spacing::fine(level)) <= 1024)
    }

    /// The ways of skipping knots that leave even intervals, the fewest first.
    pub fn strides(&self) -> impl Iterator<Item = Spacing> {
        let strides =
            (2..=MOST_STRIDE).filter(|&stride| self.intervals.is_multiple_of(stride.into()) && self.is_even());
        strides.map(|stride| Spacing { level: 0, stride })
    }

    pub fn time(&self, Spacing { level, stride }: Spacing, frame: usize) -> f64 {
        let (interval, part) = ((frame >> level) * usize::from(stride), frame & ((1 << level) - 1));
        let from = self.knots[interval];
        if part == 0 { from } else { from + (self.knots[interval + 1] - from) * part as f64 / f64::from(1 << level) }
    }

    /// The interval that holds `time`, and how far through it.
    #[inline]
    pub fn locate(&self, time: f64) -> Between {
        let (last, position) = (self.intervals - 1, (time - self.start) * self.intervals_a_second);
        let whole = (position as i32).clamp(0, last as i32 & i32::MAX);
        let mut frame = whole as usize;
        if self.knots.is_empty() {
            return Between { frame, fraction: ((position - f64::from(whole)) as f32).clamp(0.0, 1.0) };
        }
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
    /// The same moment, among other frames than the knots.
    #[inline(always)]
    pub fn among(self, spacing: Spacing) -> Self {
        let Spacing { level, stride } = spacing;
        if spacing == Spacing::fine(0) {
            return self;
        } else if stride > 1 {
            let (frame, part) = (self.frame as u32 / u32::from(stride), self.frame as u32 % u32::from(stride));
            return Self { frame: frame as usize, fraction: (part as f32 + self.fraction) / f32::from(stride) };
        }
        let position = self.fraction * (1 << level) as f32;
        let part = (position as u32).min((1 << level) - 1);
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
