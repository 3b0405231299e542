//! One number of a compact clip, while that is packed: its curve, and the steps that each frame lies from it.

use super::{LEAST_STEP, STEP_SHIFT, WIDEST, spline};
use crate::clip::rounding::nearest;

/// The curve of one number.
pub(super) struct Lane {
    /// The exponent of what a point is multiplied by.
    pub unit: u8,
    pub points: Vec<i16>,
    /// The curve's value in each frame.
    values: Vec<f32>,
}

impl Lane {
    pub fn new(values: &[f32], segment_shift: u8) -> Self {
        let fitted = spline::fit(values, segment_shift);
        let largest = fitted.iter().fold(0.0, |most: f32, point| most.max(point.abs()));
        let unit = ((largest * 1.001).to_bits() >> 23).saturating_sub(30).max(1);
        let worth = f32::from_bits(unit << 23);
        let points = Vec::from_iter(fitted.iter().map(|point| nearest(point / (worth * 65_537.0))));
        // The sampler repeats a point's bytes, which brings a negative one a step nearer to zero.
        let points = Vec::from_iter(points.iter().map(|&point| (point - i32::from(point < 0)) as i16));
        let read = |point: usize| (i32::from(points[point]) << 16 | i32::from(points[point] as u16)) as f32;
        let values = (0..values.len()).map(|frame| {
            let (first, [a, b, c]) = spline::taps(frame, values.len(), segment_shift);
            (read(first) * a + read(first + 1) * b + read(first + 2) * c) * worth
        });
        Self { unit: unit as u8, values: values.collect(), points }
    }
}

/// One number in every frame, as the steps that it lies from its curve.
pub(super) struct Rounded<'a> {
    pub lane: &'a Lane,
    pub step: u8,
    /// They are 0 in the frames that are too far for a field, which have their distances here.
    pub steps: Vec<i32>,
    pub patches: Vec<(u32, f32)>,
}

impl<'a> Rounded<'a> {
    /// With the largest step that is at most `step`.
    pub fn new(lane: &'a Lane, step: f32) -> Self {
        let step = (step.to_bits().saturating_sub(LEAST_STEP) >> STEP_SHIFT).min(255) as u8;
        Self { lane, step, steps: Vec::with_capacity(lane.values.len()), patches: Vec::new() }
    }

    /// Takes the next frame's value, and returns what it will be read as.
    pub fn push(&mut self, value: f32) -> f32 {
        let (curve, step) = (self.lane.values[self.steps.len()], (u32::from(self.step) << STEP_SHIFT) + LEAST_STEP);
        let steps = nearest((value - curve) / f32::from_bits(step));
        if steps.unsigned_abs() >= 1 << (WIDEST - 1) {
            self.patches.push((self.steps.len() as u32, value - curve));
            self.steps.push(0);
            return value;
        }
        self.steps.push(steps);
        curve + steps as f32 * f32::from_bits(step)
    }

    /// About how many bits it takes in all.
    pub fn bits(&self, segment_shift: u8) -> usize {
        let segment = |steps: &[i32]| 22 + (steps.len() + 1) * width(steps) as usize;
        self.steps.chunks(1 << segment_shift).map(segment).sum::<usize>() + 64 * self.patches.len()
    }
}

/// The bits that these whole numbers need.
pub(super) fn width(steps: &[i32]) -> u32 {
    let magnitudes = steps.iter().fold(0, |bits, steps| bits | (steps ^ steps >> 31));
    if steps.iter().all(|&steps| steps == 0) { 0 } else { 33 - magnitudes.leading_zeros() }
}
