//! The times at which a clip's frames are stored.
//!
//! The *knots* are the key times that the clip's curves share, so straight lines and steps need no frames between
//! them, and in most files they are the source's own even grid. An interval in which a joint turns too fast for that is
//! split. Level `n` cuts every interval into `2ⁿ`, for the translations, scales and floats that need it.

use super::raw::{Curve, Curves, Interpolation};
use crate::base::error::Result;
use crate::base::stored::{ensure, stored};
use crate::math::{INSTANT, count_until};

const LEVELS: usize = 8;

/// The times of the frames of a clip that is being packed. There are at least two, in rising order.
pub(super) struct Knots(Vec<f64>);

/// Knots as runs of even intervals, of which most clips have only one.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Grid {
    /// Where each run begins and the last one ends, as times and as frames. They are empty if there is one run.
    times: Vec<f64>,
    frames: Vec<u32>,
    /// The longest run: its first frame, its intervals, when it starts, and its rate.
    first: u32,
    intervals: u32,
    start: f64,
    intervals_a_second: f64,
}

/// Two neighbouring frames of one level, and how far from the first to the second.
#[derive(Clone, Copy, Default)]
pub(crate) struct Between {
    pub frame: usize,
    pub fraction: f32,
}

impl Knots {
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
        Self(knots)
    }

    /// With each interval cut into two to the power of its level.
    pub fn split(&self, levels: &[u8]) -> Self {
        let parts = levels.iter().map(|&level| usize::from(level)).enumerate().flat_map(|(interval, level)| {
            (0..1 << level).map(move |part| self.time(level, (interval << level) + part))
        });
        let mut knots = Vec::from_iter(parts.chain(self.0.last().copied()));
        knots.dedup();
        Self(knots)
    }

    pub fn frames(&self, level: usize) -> usize {
        ((self.0.len() - 1) << level) + 1
    }

    /// The levels that are not out of proportion to the keys.
    pub fn levels(&self) -> impl Iterator<Item = usize> {
        (0..LEVELS).take_while(|&level| level <= 3 || self.frames(level) <= 1024)
    }

    pub fn time(&self, level: usize, frame: usize) -> f64 {
        let (interval, part) = (frame >> level, frame & ((1 << level) - 1));
        let from = self.0[interval];
        if part == 0 { from } else { from + (self.0[interval + 1] - from) * part as f64 / (1 << level) as f64 }
    }
}

impl Grid {
    pub fn new(Knots(knots): &Knots) -> Self {
        /// The share of an interval by which a knot may be off its run's even spacing.
        const EVEN: f64 = 1e-9;
        let intervals = knots.len() - 1;
        let (mut frames, mut first) = (vec![0], 0);
        // The spacings that suit all the knots of the run so far.
        let (mut least, mut most) = (0.0, f64::INFINITY);
        for knot in 1..=intervals {
            let spacing = |first: usize| (knots[knot] - knots[first]) / (knot - first) as f64;
            if !(least..=most).contains(&spacing(first)) {
                (first, least, most) = (knot - 1, 0.0, f64::INFINITY);
                frames.push(first as u32);
            }
            let slack = spacing(first) * EVEN / (knot - first) as f64;
            (least, most) = (least.max(spacing(first) - slack), most.min(spacing(first) + slack));
        }
        frames.push(intervals as u32);
        Self::of_runs(frames.iter().map(|&frame| knots[frame as usize]).collect(), frames)
    }

    /// Both rise, and there are at least two of each.
    fn of_runs(times: Vec<f64>, frames: Vec<u32>) -> Self {
        let run = (1..frames.len()).max_by_key(|&end| frames[end] - frames[end - 1]).map_or(0, |end| end - 1);
        let (first, intervals, start) = (frames[run], frames[run + 1] - frames[run], times[run]);
        let intervals_a_second = f64::from(intervals) / (times[run + 1] - start);
        let (times, frames) =
            if times.len() > 2 { (times, frames.into_boxed_slice().into()) } else { Default::default() };
        Self { times, frames, first, intervals, start, intervals_a_second }
    }

    pub fn frames(&self) -> usize {
        self.frames.last().map_or(self.intervals, |last| *last) as usize + 1
    }

    /// Whether its intervals are long enough for a time to be found among them. A pose's is not.
    pub fn has_length(&self) -> bool {
        (0.0..1e30).contains(&self.intervals_a_second)
    }

    /// The interval that holds `time`, and how far through it.
    #[inline(always)]
    pub fn locate(&self, time: f64) -> Between {
        let position = (time - self.start) * self.intervals_a_second;
        if self.times.is_empty() || (0.0..f64::from(self.intervals)).contains(&position) {
            Between::at(position, self.first, self.intervals)
        } else {
            self.locate_among_runs(time)
        }
    }

    #[inline(never)]
    fn locate_among_runs(&self, time: f64) -> Between {
        let run = count_until(&self.times, time).clamp(1, self.times.len() - 1) - 1;
        let intervals = self.frames[run + 1] - self.frames[run];
        let share = (time - self.times[run]) / (self.times[run + 1] - self.times[run]);
        Between::at(share * f64::from(intervals), self.frames[run], intervals)
    }

    fn check(&self) -> Result<()> {
        let Self { times, frames, first, intervals, .. } = self;
        let has_runs = times.len() > 1 && times.is_sorted_by(|a, b| a < b) && frames.is_sorted_by(|a, b| a < b);
        let last = frames.last().unwrap_or(intervals);
        let is_inside = *last < i32::MAX as u32 && *intervals > 0 && first.saturating_add(*intervals) <= *last;
        ensure(is_inside && times.len() == frames.len() && (times.is_empty() || has_runs), "its frames' times")
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.times[..]) + size_of_val(&self.frames[..])
    }
}

stored!(struct Grid { times, frames, first, intervals, start, intervals_a_second by any_number } where Grid::check);

/// A pose's rate is infinite.
mod any_number {
    use crate::base::stored::{Reader, Writer};

    pub fn write(number: &f64, to: &mut Writer) {
        to.plain(number);
    }

    pub fn read(from: &mut Reader) -> crate::Result<f64> {
        from.plain()
    }
}

impl Between {
    /// At a position that is counted in the intervals of a run, from its first frame.
    #[inline(always)]
    fn at(position: f64, first: u32, intervals: u32) -> Self {
        let whole = (position as i32).clamp(0, (intervals - 1) as i32 & i32::MAX);
        Self {
            frame: first as usize + whole as usize,
            fraction: ((position - f64::from(whole)) as f32).clamp(0.0, 1.0),
        }
    }

    /// The same moment, at a finer level.
    #[inline(always)]
    pub fn at_level(self, level: u8) -> Self {
        let position = self.fraction * (1_i32 << level) as f32;
        let part = (position as i32).min((1 << level) - 1);
        Self { frame: (self.frame << level) + part as usize, fraction: position - part as f32 }
    }
}

/// Puts keys back on the even grid that their file rounded them from, which moves none by more than an instant or the
/// last bit of an `f32`. It does nothing unless all the curves that have more than two keys are on that grid.
pub(super) fn restore_even_times(curves: &mut Curves) {
    let Some(times) = curves.values().map(|curve| &curve.times).max_by_key(|times| times.len()).cloned() else {
        return;
    };
    let (first, last) = (times[0], times[times.len() - 1]);
    let even = |key: usize| first + (last - first) * (key as f64 / (times.len() - 1) as f64);
    let off = (1..times.len() - 1).map(|key| (times[key] - even(key)).abs()).fold(0.0, f64::max);
    let most = INSTANT.max(last.abs() * f64::from(f32::EPSILON)).min(0.01 * (last - first) / times.len() as f64);
    let key_at = |time: f64| count_until(&times, time).checked_sub(1).filter(|&key| times[key] == time);
    let is_on_grid = |curve: &Curve| {
        curve.interpolation != Interpolation::Step && curve.times.iter().all(|&time| key_at(time).is_some())
    };
    if (1e-12..=most).contains(&off) && curves.values().all(|curve| curve.times.len() <= 2 || is_on_grid(curve)) {
        for time in curves.values_mut().filter(|curve| is_on_grid(curve)).flat_map(|curve| &mut curve.times) {
            *time = key_at(*time).filter(|_| *time != last).map_or(*time, even);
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
