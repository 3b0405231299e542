//! Statistics of frame times.

use std::fmt;
use std::time::Duration;

/// How long some frames took, in milliseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct FrameStats {
    /// How many frames there were. With none, everything else is 0.
    pub frames: usize,
    /// The mean.
    pub mean_ms: f64,
    /// Half of the frames took no longer.
    pub median_ms: f64,
    /// 95% took no longer.
    pub p95_ms: f64,
    /// 99% took no longer.
    pub p99_ms: f64,
    /// The longest.
    pub max_ms: f64,
    /// The standard deviation.
    pub stddev_ms: f64,
}

impl FrameStats {
    /// The statistics of these frames. Percentiles are by nearest rank.
    pub fn of(frames: impl IntoIterator<Item = Duration>) -> Self {
        let mut times: Vec<f64> = frames.into_iter().map(|frame| frame.as_secs_f64() * 1e3).collect();
        times.sort_by(f64::total_cmp);
        let (frames, Some(&max_ms)) = (times.len(), times.last()) else { return Self::default() };
        let percentile = |percent: usize| times[(frames * percent).div_ceil(100) - 1];
        let mean_ms = times.iter().sum::<f64>() / frames as f64;
        let stddev_ms =
            (times.iter().map(|time| (time - mean_ms) * (time - mean_ms)).sum::<f64>() / frames as f64).sqrt();
        Self {
            frames,
            mean_ms,
            median_ms: percentile(50),
            p95_ms: percentile(95),
            p99_ms: percentile(99),
            max_ms,
            stddev_ms,
        }
    }
}

impl fmt::Display for FrameStats {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { frames, mean_ms, median_ms, p95_ms, p99_ms, max_ms, stddev_ms } = self;
        write!(f, "{frames} frames: mean {mean_ms:.3} ms, median {median_ms:.3}, p95 {p95_ms:.3}, p99 {p99_ms:.3}, ")?;
        write!(f, "max {max_ms:.3}, deviation {stddev_ms:.3}")
    }
}
