//! Clips: checked and packed once from raw keys, then shared and sampled with no state.

mod arcs;
mod budget;
mod bytes;
mod carried;
mod compact;
mod cues;
mod curves;
mod cut;
mod data;
mod extraction;
mod frames;
mod grid;
mod ground;
mod heading;
mod keys;
mod marks;
mod motion;
mod odd;
mod pack;
mod query;
mod raw;
mod rebase;
mod refine;
mod rounding;
mod sampler;
mod seam;
mod set;
mod settings;
mod shorts;
mod size;
mod stored;

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, OnceLock};

use crate::base::error::{Error, Result, check_range};
use crate::math::INSTANT;
use crate::rig::{Body, Rig};
use fearless_simd::Simd;

pub use cues::Cue;
pub(crate) use curves::{frame_times, leaves_rest, local_at};
pub use data::{EventData, EventValue};
pub(crate) use frames::Sum;
pub(crate) use grid::Between;
pub(crate) use ground::Gait;
pub(crate) use heading::headings;
pub(crate) use marks::{Marks, Window};
pub(crate) use motion::{MotionTrack, Travel};
pub use query::ClipMark;
pub use raw::{Interpolation, RawClip, RawTrack, Target};
pub(crate) use sampler::Sampler;
pub use set::ClipSet;
pub use settings::{ClipSettings, Reference, RootMotionSettings, Start, Storage};

pub(crate) use raw::{Curve, Curves};

/// An animation for one rig, ready to play. Cloning shares it, and its memory goes with the last clone.
#[derive(Clone)]
pub struct Clip(Arc<Data>);

struct Data {
    name: Arc<str>,
    rig: Rig,
    /// Where the range starts on the file's clock.
    start: f64,
    length: f64,
    frames: frames::Frames,
    /// The clips that it shows in place of its frames, in order of time.
    cues: Box<[Cue]>,
    /// The clip whose frames it shows in place of its own.
    carried: Option<Box<carried::Carried>>,
    /// It is measured when it is first asked for.
    ground_velocity: OnceLock<glam::Vec3>,
    marks: Marks,
    motion: Option<MotionTrack>,
    sync: bool,
    weight: f32,
    meta: BTreeMap<String, String>,
    report: BindReport,
    warnings: Vec<String>,
    /// How long it stands still at its start, because its first key is a frame late.
    stall: f64,
    /// It was made with no `relative_to`. Only warnings ask, so a bundle does not keep it.
    is_absolute: bool,
    /// The farthest that packing can have moved a point, in the rig's units.
    error: f32,
}

/// What a clip needs to know of its file's keys, and what converting them has found.
#[derive(Default)]
pub(crate) struct Source<'a> {
    /// The length of the whole take.
    pub seconds: f64,
    /// The time of the frame that the whole take's root motion is measured from, and at most the cut's start.
    pub origin: f64,
    pub late_first_key: Option<f64>,
    /// The rig's, if the clip has root motion.
    pub body: Option<&'a Body>,
    pub report: BindReport,
    pub warnings: Vec<String>,
}

impl Source<'_> {
    pub fn of(raw: &RawClip, settings: &ClipSettings) -> Result<Self> {
        let (seconds, begins) = (raw.seconds(), raw.end_of_leading_pose().unwrap_or(0.0));
        let (start, end) = range(settings, seconds)?;
        let warning = (start + 1e-4 < begins && begins < end).then(|| {
            let range = format!("`range: ({:.4}, {})`", begins + 5e-5, end as f32);
            format!("its first frame, such as a T-pose, is no part of its motion; leave it out with {range}")
        });
        let (origin, late_first_key, warnings) = (begins.min(start), raw.late_first_key(), Vec::from_iter(warning));
        Ok(Self { seconds, origin, late_first_key, warnings, ..Self::default() })
    }
}

/// What matched by name when a clip was bound to a rig other than its file's.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct BindReport {
    /// How many of the joints and channels that the clip animates were found.
    pub matched: usize,
    /// The names of those that were not. Their tracks are left out.
    pub unmatched: Vec<String>,
}

impl Clip {
    /// From curves that are on `rig` already.
    pub(crate) fn build(
        rig: &Rig,
        mut curves: Curves,
        mut source: Source,
        name: &str,
        settings: &ClipSettings,
    ) -> Result<Self> {
        check_range("`weight`", settings.weight.into(), 0.0..=1.0)?;
        check_range("`tolerance`", settings.tolerance.into(), 0.0..=1.0)?;
        let (start, end) = range(settings, source.seconds)?;
        for (channel, keys) in &settings.curves {
            let target = Target::Float(rig.channel(channel)?.index());
            let track = RawTrack::linear(target, keys.iter().map(|&(time, value)| (time, [value])));
            track.check().map_err(|cause| Error::invalid(format!("curve `{channel}` {cause}")))?;
            curves.insert(target, Curve::new(&track));
        }
        let limits = settings.limits_or_default();
        size::check_reach(rig, &curves)?;
        let extract = |own| extraction::extract(rig, &mut curves, (own, &mut source), (start, end), &limits);
        let mut motion = settings.root_motion.as_ref().map(extract).transpose()?;
        curves.values_mut().for_each(|curve| curve.drop_before(start));
        if let Some(seam) = seam::Seam::new((start, end)).filter(|_| settings.seamless) {
            seam.close(&mut curves, &limits)?;
            motion.iter_mut().for_each(|motion| motion.close(seam));
        }
        if let Some(reference) = &settings.relative_to {
            rebase::rebase(rig, &mut curves, reference, start)?;
        }
        if motion.is_some() || settings.seamless || settings.relative_to.is_some() {
            size::check_reach(rig, &curves)?;
        }
        size::check_keys(&curves, &limits)?;
        grid::restore_even_times(&mut curves);
        let marks = Marks::new(settings, start, end - start)?;
        let (frames, error) = pack::pack(rig, &curves, (start, end), settings.tolerance, settings.storage);
        Ok(Self(Arc::new(Data {
            name: name.into(),
            rig: rig.clone(),
            start,
            length: end - start,
            marks,
            frames,
            error,
            motion,
            cues: Box::default(),
            carried: None,
            ground_velocity: OnceLock::new(),
            sync: settings.sync,
            weight: settings.weight,
            meta: settings.meta.clone(),
            report: source.report,
            warnings: source.warnings,
            is_absolute: settings.relative_to.is_none(),
            stall: source.late_first_key.map_or(0.0, |first| (first - start).max(0.0)),
        })))
    }

    /// A clip of this length that moves no joint, and has only the settings' curves, events and windows: a light's
    /// flicker, a camera's shake, a menu's fade. [`Rig::with_curves`] adds the channels, and a rig needs no joints.
    ///
    /// # Errors
    /// If the rig lacks a curve's channel, or a number is out of range.
    pub fn of_curves(rig: &Rig, seconds: f64, settings: &ClipSettings) -> Result<Self> {
        check_range("its length", seconds, 0.0..=f64::INFINITY)?;
        if settings.reshapes_keys() {
            return Err(Error::invalid("a clip of curves alone has no keys from a file to cut or convert"));
        }
        let source = Source { seconds, ..Source::default() };
        Self::build(rig, Curves::new(), source, settings.name.as_deref().unwrap_or("curves"), settings)
    }

    /// Stands for a clip that saved state was playing, while that state is carried over to the clip's present version.
    /// It has no animation, and is never posed.
    pub(crate) fn stand_in(rig: &Rig, name: &str, seconds: f64, sync: bool, marks: Marks) -> Self {
        let (motion, cues, ground_velocity, meta, report, warnings, stall) = Default::default();
        let (name, rig, frames) =
            (name.into(), rig.clone(), pack::pack(rig, &Curves::new(), (0.0, 0.0), 1.0, Storage::Fast).0);
        let (start, length, weight) = (0.0, seconds, 1.0);
        Self(Arc::new(Data {
            name,
            rig,
            start,
            length,
            frames,
            marks,
            motion,
            cues,
            carried: None,
            ground_velocity,
            sync,
            weight,
            meta,
            report,
            warnings,
            stall,
            error: 0.0,
            is_absolute: false,
        }))
    }

    /// The name that graphs and events know it by.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The rig that it is for.
    pub fn rig(&self) -> &Rig {
        &self.0.rig
    }

    /// Its length. A clip of length 0 is a pose.
    pub fn seconds(&self) -> f64 {
        self.0.length
    }

    /// Its base weight in a slot.
    pub fn weight(&self) -> f32 {
        self.0.weight
    }

    /// The text that its settings attached to `key`.
    pub fn meta(&self, key: &str) -> Option<&str> {
        self.0.meta.get(key).map(String::as_str)
    }

    /// Whether its settings ask for root motion.
    pub fn has_root_motion(&self) -> bool {
        self.0.motion.is_some()
    }

    /// What did not match by name, if it came from another rig's file.
    pub fn bind_report(&self) -> &BindReport {
        &self.0.report
    }

    /// What is probably wrong with it, such as a leading T-pose. A graph file lists these among its own.
    pub fn warnings(&self) -> &[String] {
        &self.0.warnings
    }

    /// The memory that its animation takes, in bytes.
    pub fn bytes(&self) -> usize {
        self.0.frames.bytes() + self.0.motion.as_ref().map_or(0, MotionTrack::bytes)
    }

    /// The farthest that packing has moved a point near a joint, in the rig's units. It is within the clip's
    /// [tolerance](ClipSettings::tolerance), apart from the rounding of `f32`s.
    pub fn packing_error(&self) -> f32 {
        self.0.error
    }

    pub(crate) fn shared_name(&self) -> &Arc<str> {
        &self.0.name
    }

    pub(crate) fn start(&self) -> f64 {
        self.0.start
    }

    pub(crate) fn stall(&self) -> f64 {
        self.0.stall
    }

    pub(crate) fn is_absolute(&self) -> bool {
        self.0.is_absolute
    }

    pub(crate) fn syncs(&self) -> bool {
        self.0.sync
    }

    pub(crate) fn marks(&self) -> &Marks {
        &self.0.marks
    }

    pub(crate) fn motion(&self) -> Option<&MotionTrack> {
        self.0.motion.as_ref()
    }

    /// Finds the frames of a time.
    #[inline(always)]
    pub(crate) fn locate(&self, time: f64) -> Between {
        self.0.frames.grid.locate(self.0.start + time)
    }

    /// `sum += weight * clip(time)`, where the time lies `between` those frames.
    #[inline(always)]
    pub(crate) fn add_to<S: Simd>(&self, simd: S, sum: Sum, (time, between): (f64, Between), weight: f32) {
        self.0.frames.add_to(simd, sum, (self.0.start + time, between), weight);
    }

    /// Whether playing `other` in its place would give the same poses, events and root motion.
    pub(crate) fn plays_as(&self, other: &Self) -> bool {
        let (a, b) = (&*self.0, &*other.0);
        self == other
            || ((&a.name, a.start, a.length, a.sync, a.weight) == (&b.name, b.start, b.length, b.sync, b.weight)
                && (&a.marks, &a.motion, &a.frames) == (&b.marks, &b.motion, &b.frames)
                && a.cues == b.cues
                && a.carried.is_none() == b.carried.is_none()
                && (a.carried.is_none() || self.source().plays_as(other.source())))
    }
}

/// Two clips are equal if one is a clone of the other.
impl PartialEq for Clip {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Debug for Clip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Clip").field("name", &self.name()).field("seconds", &self.seconds()).finish()
    }
}

/// The part to keep of a clip that lasts `seconds`. Less than a few instants is a pose.
pub(crate) fn range(settings: &ClipSettings, seconds: f64) -> Result<(f64, f64)> {
    // People write 0.667 for the end of a 20-frame clip.
    const ROUNDING: f64 = 0.005;
    let (from, to) = settings.range.unwrap_or((0.0, seconds));
    if !(0.0 <= from && from <= to && to <= seconds + ROUNDING) {
        let wanted = format!("it must run forward, from 0 to at most {} s", seconds as f32);
        return Err(Error::invalid(format!("`range` is ({from}, {to}); {wanted}")));
    }
    let (from, to) = (from.min(seconds), to.min(seconds));
    settings.limits_or_default().check_seconds(to - from)?;
    Ok((if to - from < 10.0 * INSTANT { to } else { from }, to))
}
