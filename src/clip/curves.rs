//! Reading a clip's curves joint by joint, before they are packed.

use glam::Vec4;

use super::raw::{Curve, Curves, Interpolation, Target};
use crate::base::error::Result;
use crate::base::limits::Limits;
use crate::math::{JointMatrix, Transform};
use crate::rig::Rig;

/// What has no curve is at rest.
pub(super) fn value_at(rig: &Rig, curves: &Curves, target: Target, time: f64) -> Vec4 {
    curves.get(&target).map_or_else(|| target.rest(rig), |curve| curve.sample(time))
}

pub(crate) fn local_at(rig: &Rig, curves: &Curves, joint: usize, time: f64) -> Transform {
    let [translation, rotation, scale] = Target::all_of(joint).map(|target| value_at(rig, curves, target, time));
    Transform::new(translation.truncate(), rotation, scale.truncate())
}

pub(super) fn model_at(rig: &Rig, curves: &Curves, joint: usize, time: f64) -> JointMatrix {
    let local = |joint| JointMatrix::from(local_at(rig, curves, joint, time));
    rig.hierarchy().upward(joint).fold(JointMatrix::IDENTITY, |below, joint| local(joint) * below)
}

pub(crate) fn leaves_rest(rig: &Rig, curves: &Curves, joint: usize) -> bool {
    let moved = |target: Target| curves.get(&target).is_some_and(|curve| curve.spread(target.rest(rig)) > 1e-5);
    Target::all_of(joint).into_iter().any(moved)
}

/// Both ends, and the times between them at which any of the curves may turn a corner, in order.
pub(super) fn corners<'a>(curves: impl Iterator<Item = &'a Curve>, start: f64, end: f64) -> Vec<f64> {
    let mut times: Vec<f64> = curves.flat_map(Curve::breaks).filter(|&time| start < time && time < end).collect();
    times.extend([start, end]);
    times.sort_by(f64::total_cmp);
    times.dedup();
    times
}

/// The times at which to sample some joints so that straight lines follow them: their own keys, with more where
/// those are far apart. Keys at a usual rate gain none, so the result takes no more room than the source.
pub(crate) fn frame_times(
    curves: &Curves,
    joints: impl Iterator<Item = usize>,
    (start, end): (f64, f64),
    limits: &Limits,
) -> Result<Vec<f64>> {
    const LONGEST_GAP: f64 = 1.0 / 23.0;
    const RATE: f64 = 60.0;
    let own = joints.flat_map(Target::all_of).filter_map(|target| curves.get(&target));
    let mut moving: Vec<&Curve> = own.filter(|curve| curve.spread(curve.values[0]) > 1e-6).collect();
    let longest =
        if moving.iter().any(|c| c.interpolation == Interpolation::CubicSpline) { 1.0 / RATE } else { LONGEST_GAP };
    moving.dedup_by(|a, b| {
        a.interpolation == Interpolation::Linear && b.interpolation == a.interpolation && a.times == b.times
    });
    let keys = corners(moving.iter().copied(), start, end);
    let parts = |pair: &[f64]| match pair[1] - pair[0] {
        gap if gap > longest && !moving.is_empty() => (gap * RATE - 0.01).ceil().clamp(1.0, 1024.0) as usize,
        _ => 1,
    };
    let frames = keys.windows(2).map(parts).fold(0, usize::saturating_add);
    let what = format_args!("converting its {frames} frames makes too many keys, unless `range` cuts it");
    // A humanoid has about a hundred tracks.
    limits.on_keys().check(frames.saturating_mul(100), what)?;
    let between = keys.windows(2).flat_map(|pair| {
        let parts = parts(pair);
        (0..parts).map(move |part| pair[0] + (pair[1] - pair[0]) * part as f64 / parts as f64)
    });
    Ok(between.chain([end]).collect())
}
