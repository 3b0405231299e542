//! The way from a file's keys to curves on the rig that will play them: by name or by retargeting, then mirrored.

mod bind;

use crate::base::error::{Error, Result, check_range};
use crate::clip::{BindReport, Clip, ClipSettings, Curves, RawClip, local_at, range};
use crate::retarget::{Avatar, HumanClip, Mirror, Stance};
use crate::rig::Rig;
use crate::rig::words::other_side;

use bind::{bind, bind_floats};

impl Clip {
    /// A clip from plain arrays, whose tracks refer to `rig` by index.
    ///
    /// # Errors
    /// If a track is malformed or its target missing, a setting is out of range or names what the rig lacks, or it is
    /// past a limit.
    pub fn new(rig: &Rig, raw: &RawClip, settings: &ClipSettings) -> Result<Self> {
        raw.check(rig)?;
        Self::from_checked(rig, raw, rig, settings)
    }
    /// Builds a clip that has been checked against `source`, for `rig`.
    pub(crate) fn from_checked(rig: &Rig, raw: &RawClip, source: &Rig, settings: &ClipSettings) -> Result<Self> {
        let name = settings.name.as_ref().unwrap_or(&raw.name);
        let built = convert(rig, raw, source, settings)
            .and_then(|(curves, report)| Self::finish(rig, curves, raw.seconds(), name, settings, report));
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

impl HumanClip {
    /// Converts it for one rig. The result is an ordinary clip, and costs as little to play.
    ///
    /// # Errors
    /// If a setting is out of range or names what the rig lacks, [`scale`](ClipSettings::scale) is set, or the clip is
    /// past a limit.
    pub fn clip_for(&self, avatar: &Avatar, settings: &ClipSettings) -> Result<Clip> {
        let name = settings.name.as_deref().unwrap_or(self.name());
        let posed = if settings.scale.is_some() { Err(scale_is_for_binding()) } else { pose(avatar, self, settings) };
        let built = posed
            .and_then(|(curves, report)| Clip::finish(avatar.rig(), curves, self.seconds(), name, settings, report));
        built.map_err(|error| error.context(format_args!("clip `{name}`")))
    }
}

fn scale_is_for_binding() -> Error {
    Error::invalid("`scale` is for a clip that is bound by name from a file in other units")
}

fn convert(rig: &Rig, raw: &RawClip, source: &Rig, settings: &ClipSettings) -> Result<(Curves, BindReport)> {
    let (span, limits) = (range(settings, raw.seconds())?, settings.limits_or_default());
    let curves = raw.curves();
    if let Some(scale) = settings.scale {
        check_range("`scale`", scale.into(), 1e-6..=1e6)?;
        if settings.retarget || rig.accepts(source) {
            return Err(scale_is_for_binding());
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
