//! The way from a file's keys to curves on the rig that will play them: by name or by retargeting, then mirrored.

mod bind;
mod fit;
mod names;

use crate::base::error::{Error, Result, check_range};
use crate::clip::{Clip, ClipSettings, Curves, RawClip, Source, range};
use crate::retarget::{Avatar, Footstep, HumanClip, Mirror, doubts};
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

    /// Builds a clip that has been checked against `own_rig`, for `rig`.
    pub(crate) fn from_checked(rig: &Rig, raw: &RawClip, own_rig: &Rig, settings: &ClipSettings) -> Result<Self> {
        let name = settings.name.as_ref().unwrap_or(&raw.name);
        let built = Source::of(raw, settings).and_then(|mut source| {
            let curves = convert(rig, (raw, own_rig), settings, &mut source)?;
            Self::finish(rig, curves, source, name, settings)
        });
        built.map_err(|error| error.context(format_args!("clip `{name}`")))
    }

    fn finish<'a>(
        rig: &'a Rig,
        mut curves: Curves,
        mut source: Source<'a>,
        name: &str,
        settings: &ClipSettings,
    ) -> Result<Self> {
        let mut settings = settings.clone();
        if settings.mirror {
            settings.markers.iter_mut().for_each(|(_, name)| *name = other_side(name));
            curves = Mirror::new(rig).curves(rig, &curves);
        }
        if settings.footsteps {
            add_footsteps(rig, &curves, &mut source, &mut settings).map_err(|error| error.context("`footsteps`"))?;
        }
        source.body = settings.root_motion.as_ref().and_then(|_| rig.body());
        Self::build(rig, curves, source, name, &settings)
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
        let build = || {
            if settings.scale.is_some() {
                return Err(scale_is_for_binding());
            }
            let origin = self.origin().min(range(settings, self.seconds())?.0);
            let mut source = Source { seconds: self.seconds(), origin, ..Source::default() };
            let curves = pose(avatar, self, settings, &mut source)?;
            Clip::finish(avatar.rig(), curves, source, name, settings)
        };
        build().map_err(|error| error.context(format_args!("clip `{name}`")))
    }
}

fn scale_is_for_binding() -> Error {
    Error::invalid("`scale` is for a clip that is bound by name from a file in other units")
}

fn convert(
    rig: &Rig,
    (raw, own_rig): (&RawClip, &Rig),
    settings: &ClipSettings,
    source: &mut Source,
) -> Result<Curves> {
    let (span, limits) = (range(settings, source.seconds)?, settings.limits_or_default());
    if let Some(scale) = settings.scale {
        check_range("`scale`", scale.into(), 1e-6..=1e6)?;
        if settings.retarget || rig.accepts(own_rig) {
            return Err(scale_is_for_binding());
        }
    }
    if settings.lock_feet && !settings.retarget {
        return Err(Error::invalid("`lock_feet` needs `retarget: true`"));
    }
    // A rig's own clip would only lose by the trip: its helper joints, its stretch and its props.
    let is_remade = settings.retarget && (settings.lock_feet || rig.avatar_settings() != own_rig.avatar_settings());
    if rig.accepts(own_rig) && !is_remade {
        return Ok(raw.curves_within(source.origin, span));
    } else if !settings.retarget {
        return bind(&raw.curves_within(source.origin, span), (own_rig, rig), settings.scale, span.1, &limits, source);
    }
    let from = Avatar::playing(own_rig, raw).map_err(|error| error.context("cannot retarget from its file's rig"))?;
    let to = Avatar::new(rig).map_err(|error| error.context("cannot retarget to the rig"))?;
    source.warnings.extend(doubts(own_rig).into_iter().map(|doubt| format!("in its avatar, {doubt}")));
    pose(&to, &HumanClip::read(&from, raw, span, &limits)?, settings, source)
}

fn pose(avatar: &Avatar, human: &HumanClip, settings: &ClipSettings, source: &mut Source) -> Result<Curves> {
    let (own_rig, floats) = human.floats();
    let mut curves;
    (curves, source.report) = bind_floats(floats, own_rig, avatar.rig(), &settings.limits_or_default())?;
    let joints = human.curves_for(avatar, settings, range(settings, human.seconds())?);
    source.report.matched += joints.keys().filter(|target| target.is_rotation()).count();
    curves.extend(joints);
    Ok(curves)
}

/// Adds an event and a marker wherever a foot lands.
fn add_footsteps(rig: &Rig, curves: &Curves, source: &mut Source, settings: &mut ClipSettings) -> Result<()> {
    let (span, limits) = (range(settings, source.seconds)?, settings.limits_or_default());
    let steps = Avatar::new(rig)?.footsteps(curves, span, settings.seamless, &limits)?;
    if steps.is_empty() {
        source.warnings.push("`footsteps` finds no foot that lands in it".to_owned());
    }
    for Footstep { seconds, is_right } in steps {
        settings.events.push((seconds, "step".to_owned(), Default::default()));
        settings.markers.push((seconds, if is_right { "right" } else { "left" }.to_owned()));
    }
    Ok(())
}
