//! The way from a file's keys to curves on the rig that will play them: by name or by retargeting, then mirrored.

use super::bind::{BindReport, bind, bind_floats};
use super::raw::{Curve, Curves, Interpolation, RawClip, Target};
use super::{Clip, ClipSettings, range};
use crate::error::{Error, Result, check_range};
use crate::limits::Limits;
use crate::retarget::{Avatar, HumanClip, Mirror, Stance, local_at};
use crate::rig::Rig;
use crate::rig::words::other_side;

impl Clip {
    /// Builds a clip that has been checked against `source`, for `rig`.
    pub(crate) fn from_checked(rig: &Rig, raw: &RawClip, source: &Rig, settings: &ClipSettings) -> Result<Self> {
        let name = settings.name.as_ref().unwrap_or(&raw.name);
        let built = convert(rig, raw, source, settings)
            .and_then(|(curves, report)| Self::finish(rig, curves, raw.seconds(), name, settings, report));
        built.map_err(|error| error.context(format_args!("clip `{name}`")))
    }

    pub(crate) fn from_human(avatar: &Avatar, human: &HumanClip, settings: &ClipSettings) -> Result<Self> {
        let name = settings.name.as_deref().unwrap_or(human.name());
        let built = pose(avatar, human, settings)
            .and_then(|(curves, report)| Self::finish(avatar.rig(), curves, human.seconds(), name, settings, report));
        built.map_err(|error| error.context(format_args!("clip `{name}`")))
    }

    fn finish(
        rig: &Rig,

        curves: Curves,
        seconds: f64,
        name: &str,
        settings: &ClipSettings,
        report: BindReport,
    ) -> Result<Self> {
        if !settings.mirror {
            return Self::build(rig, curves, seconds, name, settings, report);
        }
        let mut settings = settings.clone();
        settings.markers.iter_mut().for_each(|(_, name)| *name = other_side(name));
        let curves = Mirror::new(rig).curves(rig, &curves);
        Self::build(rig, curves, seconds, name, &settings, report)
    }
}

fn convert(rig: &Rig, raw: &RawClip, source: &Rig, settings: &ClipSettings) -> Result<(Curves, BindReport)> {
    let (span, limits) = (range(settings, raw.seconds())?, settings.limits_or_default());
    let curves = raw.curves();
    if let Some(scale) = settings.scale {
        check_range("`scale`", scale.into(), 1e-6..=1e6)?;
        if settings.retarget || rig.accepts(source) {
            return Err(Error::invalid("`scale` is for a clip that is bound by name from a file in other units"));
        }
    }
    if settings.lock_feet && !settings.retarget {
        return Err(Error::invalid("`lock_feet` needs `retarget: true`"));
    }
    // A rig's own clip would only lose by the trip: its helper joints, its stretch and its props.
    let own = rig.accepts(source);
    if own && !(settings.retarget && (settings.lock_feet || rig.avatar_settings() != source.avatar_settings())) {
        return Ok((curves, BindReport::default()));
    } else if !settings.retarget {
        return bind(&curves, (source, rig), settings.scale, raw.seconds(), &limits);
    }

    let first_frame = Stance::new(source, |joint| local_at(source, &curves, joint, 0.0));
    let from = Avatar::build(source, Some(&first_frame));
    let from = from.map_err(|error| error.context("cannot retarget from its file's rig"))?;
    let to = Avatar::new(rig).map_err(|error| error.context("cannot retarget to the rig"))?;
    pose(&to, &HumanClip::from_curves(&from, &raw.name, curves, raw.seconds(), span, &limits)?, settings)
}

fn pose(avatar: &Avatar, human: &HumanClip, settings: &ClipSettings) -> Result<(Curves, BindReport)> {
    let (source, floats) = human.floats();
    let (mut curves, mut report) = bind_floats(floats, source, avatar.rig(), &settings.limits_or_default())?;
    let joints = human.curves_for(avatar, settings, range(settings, human.seconds())?);
    report.matched += joints.keys().filter(|target| target.is_rotation()).count();
    curves.extend(joints);
    Ok((curves, report))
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
    let mut keys: Vec<f64> =
        moving.iter().flat_map(|c| c.breaks()).filter(|&time| start < time && time < end).collect();
    keys.extend([start, end]);
    keys.sort_by(f64::total_cmp);
    keys.dedup();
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
