//! The difference between two poses, and how it dies away in an inertial fade.
//!
//! Each number of the difference follows its own cubic to zero. A rotation's difference is held as three modified
//! Rodrigues parameters, `xyz / (1 + w)`, which need no trigonometry in either direction.

use fearless_simd::{dispatch, f32x8, prelude::*};

use super::Pose;
use crate::math::SimdLevel;
use crate::math::lanes::{Quats, Row};

/// The interval, in the seconds of what fades, over which an inertial fade measures velocity.
pub(crate) const MOMENT: f64 = 1.0 / 240.0;

/// A difference at the start of a fade, and how far its velocity would carry it over the whole fade.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Offset<P> {
    pub start: P,
    pub drift: P,
}

impl Offset<Pose> {
    pub fn as_ref(&self) -> Offset<&Pose> {
        Offset { start: &self.start, drift: &self.drift }
    }

    /// On entry `start` and `drift` hold the outgoing pose now and a moment ago; `now` and `before` are the incoming
    /// one. `moments` is the fade's length in such moments. All rotations have unit length.
    pub fn subtract(&mut self, level: SimdLevel, now: &Pose, before: &Pose, moments: f32) {
        #[inline(always)]
        fn kernel<S: Simd>(simd: S, offset: &mut Offset<Pose>, now: &Pose, before: &Pose, moments: f32) {
            let moved = offset.start.moved.with(offset.drift.moved).with(now.moved).with(before.moved);
            for (index, (start, drift)) in offset.start.rows.iter_mut().zip(&mut offset.drift.rows).enumerate() {
                if index >= now.joint_rows() || index % super::BLOCK_ROWS >= 4 {
                    start.store(start.load(simd) - now.rows[index].load(simd));
                    drift.store(drift.load(simd) - before.rows[index].load(simd));
                }
            }
            let outgoing = offset.start.parts_within(moved).0.iter_mut().zip(offset.drift.parts_within(moved).0);
            for ((start, drift), (now, before)) in outgoing.zip(now.parts().0.iter().zip(before.parts().0)) {
                let turn = Quats::load(simd, &start.rotation).times(Quats::load(simd, &now.rotation).conjugate());
                let earlier = Quats::load(simd, &drift.rotation).times(Quats::load(simd, &before.rotation).conjugate());
                let turn = turn.flip_by(turn.w);
                to_parameters(turn).store(&mut start.rotation);
                to_parameters(earlier.toward(turn)).store(&mut drift.rotation);
            }
            for (start, drift) in offset.start.rows.iter().zip(&mut offset.drift.rows) {
                let from = start.load(simd);
                let by = (from - drift.load(simd)) * moments;
                // The cubic crosses zero if it sets off toward it at more than three times its distance.
                let limit = from * -3.0;
                drift.store(((by - limit) * from).simd_lt(0.0).select(limit, by));
            }
        }
        dispatch!(level.0, simd => kernel(simd, self, now, before, moments));
    }
}

impl Offset<&Pose> {
    /// Adds what is left of the difference when `progress` of the fade has passed.
    pub fn apply(&self, level: SimdLevel, pose: &mut Pose, progress: f32) {
        #[inline(always)]
        fn kernel<S: Simd>(simd: S, offset: &Offset<&Pose>, pose: &mut Pose, progress: f32) {
            let curve = Curve::new(progress);
            let (moved, start, drift) = (offset.start.moved, offset.start.parts(), offset.drift.parts());
            let (blocks, floats) = pose.parts_within(moved);
            for (index, (block, (start, drift))) in blocks.iter_mut().zip(start.0.iter().zip(drift.0)).enumerate() {
                let x = curve.at(simd, &start.rotation[0], &drift.rotation[0]);
                let y = curve.at(simd, &start.rotation[1], &drift.rotation[1]);
                let z = curve.at(simd, &start.rotation[2], &drift.rotation[2]);
                let w = (f32x8::splat(simd, 1.0) - (x * x + y * y + z * z)) * 0.5;
                Quats { x, y, z, w }.times(Quats::load(simd, &block.rotation)).normalize().store(&mut block.rotation);
                if !moved.has(index) {
                    continue;
                }
                for axis in 0..3 {
                    curve.add(simd, &mut block.translation[axis], &start.translation[axis], &drift.translation[axis]);
                    curve.add(simd, &mut block.scale[axis], &start.scale[axis], &drift.scale[axis]);
                }
            }
            for (floats, (start, drift)) in floats.iter_mut().zip(start.1.iter().zip(drift.1)) {
                curve.add(simd, &mut floats.value, &start.value, &drift.value);
                curve.add(simd, &mut floats.coverage, &start.coverage, &drift.coverage);
            }
        }
        dispatch!(level.0, simd => kernel(simd, self, pose, progress));
    }
}

/// Modified Rodrigues parameters. The divisor is bounded, since they have a pole at a whole turn, which a joint that has
/// just jumped by half a turn can land on.
#[inline(always)]
fn to_parameters<S: Simd>(turn: Quats<S>) -> Quats<S> {
    let (below, least) = (turn.w + 1.0, f32x8::splat(turn.w.token(), 0.01));
    turn.scale(f32x8::splat(turn.w.token(), 1.0) / below.simd_lt(least).select(least, below))
}

/// The two Hermite weights at one moment.
#[derive(Clone, Copy)]
struct Curve {
    start: f32,
    drift: f32,
}

impl Curve {
    /// A fade that interrupts a young one looks back past its start. There the curve goes on straight: the cubic
    /// would show a higher speed than it began with, and each interruption would multiply that.
    #[inline(always)]
    fn new(progress: f32) -> Self {
        if progress < 0.0 {
            return Self { start: 1.0, drift: progress };
        }
        let left = (1.0 - progress) * (1.0 - progress);
        Self { start: left * (1.0 + 2.0 * progress), drift: left * progress }
    }
    #[inline(always)]
    fn at<S: Simd>(self, simd: S, start: &Row, drift: &Row) -> f32x8<S> {
        start.load(simd) * self.start + drift.load(simd) * self.drift
    }

    #[inline(always)]
    fn add<S: Simd>(self, simd: S, sum: &mut Row, start: &Row, drift: &Row) {
        sum.store(sum.load(simd) + self.at(simd, start, drift));
    }
}
