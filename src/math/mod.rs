//! Transforms and their arithmetic, written so that every platform gets the same bits.
//!
//! glam's `Vec3` is plain scalar code everywhere, and is used freely. Its `Quat`, `Vec4` and matrix types add in a
//! different order on each architecture, so they only store values here. `libm` stands in for the platform's `sin`.

mod hash;
pub(crate) mod lanes;
mod matrix;
pub(crate) mod prefetch;
pub(crate) mod quat;
mod transform;

pub(crate) use hash::Fnv;
pub use lanes::SimdLevel;
pub use matrix::JointMatrix;

pub use transform::Transform;

/// What is due within this many seconds of an instant happens at it.
pub(crate) const INSTANT: f64 = 1e-6;

/// `a / b`, or `otherwise` where that is not finite.
pub(crate) fn ratio_or(a: f32, b: f32, otherwise: f32) -> f32 {
    let ratio = a / b;
    if ratio.is_finite() { ratio } else { otherwise }
}

/// A time stored as `f32`, restored to the frame that it was rounded from, so that a 64-frame clip lasts exactly
/// 64 frames on every loop. A grid of 1/1200 s holds every usual frame rate.
pub(crate) fn widen_seconds(seconds: f32) -> f64 {
    let on_grid = (f64::from(seconds) * 1200.0).round() / 1200.0;
    if on_grid as f32 == seconds { on_grid } else { f64::from(seconds) }
}

/// A well-mixed number in `0..1` from any integer (the SplitMix64 finaliser).
pub(crate) fn unit_random(seed: u64) -> f32 {
    let mut bits = seed.wrapping_add(0x9e37_79b9_7f4a_7c15);
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    ((bits ^ (bits >> 31)) >> 40) as f32 / (1 << 24) as f32
}

/// As `partition_point`, which takes longer over the two or three items that most clips' marks are.
#[inline(always)]
pub(crate) fn count_leading<T>(items: &[T], leads: impl Fn(&T) -> bool) -> usize {
    if items.len() > 8 { items.partition_point(leads) } else { items.iter().map(|item| usize::from(leads(item))).sum() }
}

/// How many of some rising times are at or before `time`. Keys are nearly always evenly spaced, and a binary search of
/// a long take would miss the cache at every step.
#[inline]
pub(crate) fn count_until(times: &[f64], time: f64) -> usize {
    if let [first, _, _, _, _, _, _, .., last] = *times {
        let guess = ((time - first) / (last - first) * (times.len() - 1) as f64) as usize;
        let from = guess.saturating_sub(1).min(times.len() - 4);
        let near = &times[from..from + 4];
        if near[0] <= time && time < near[3] {
            return from + count_leading(near, |&key| key <= time);
        }
    }
    count_leading(times, |&key| key <= time)
}
