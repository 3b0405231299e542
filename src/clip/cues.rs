//! A clip that is made of others, placed along its time with fades between them: one track of a timeline.
//!
//! It has no frames of its own. Its pose at a time is a mix of its cues' clips at theirs, so it keeps no state, and
//! seeking gives what playing does. Its events, windows and root motion are worked out once, as any clip's are.

use std::sync::Arc;

use glam::DVec3;

use super::raw::{Curve, Curves, Target};
use super::{Clip, ClipSettings, MotionTrack, Source, Travel};
use crate::base::error::{Error, Result, check_range};
use crate::base::limits::Limit;
use crate::base::stored::{ensure, stored};
use crate::math::INSTANT;
use crate::rig::Rig;

const MOST_CUES: Limit = Limit::ceiling(4096);
/// The most clips that show at one time. Those under them count as covered.
const MOST_SHOWING: usize = 8;
/// Root motion through fades is added up in steps this short.
const STEPS_A_SECOND: f64 = 120.0;

/// One clip's place on a track. From its time on it fades in over what came before, and it shows until the next cue
/// has covered it.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Cue {
    at: f64,
    clip: Clip,
    fade: f64,
    start: f64,
    speed: f64,
    looping: bool,
}

stored!(struct Cue { at, clip, fade, start, speed, looping });

impl Cue {
    /// A cut, at this time on the track, to the start of a clip that plays once and holds its last frame.
    pub fn new(seconds: f64, clip: &Clip) -> Self {
        Self { at: seconds, clip: clip.clone(), fade: 0.0, start: 0.0, speed: 1.0, looping: false }
    }

    /// Cross-fades to it, slowly at both ends, over this many seconds.
    pub fn fade(self, seconds: f64) -> Self {
        Self { fade: seconds, ..self }
    }

    /// The time in its clip to start from.
    pub fn start_seconds(self, seconds: f64) -> Self {
        Self { start: seconds, ..self }
    }

    /// Its clip's speed, from 0 to 1,000.
    pub fn speed(self, speed: f64) -> Self {
        Self { speed, ..self }
    }

    /// Has its clip loop.
    pub fn looping(self) -> Self {
        Self { looping: true, ..self }
    }

    pub(crate) fn check(&self, rig: &Rig) -> Result<()> {
        self.clip.check_fits(rig)?;
        check_range("a cue's `at`", self.at, 0.0..=f64::INFINITY)?;
        check_range("a cue's `fade`", self.fade, 0.0..=f64::INFINITY)?;
        check_range("a cue's `start`", self.start, 0.0..=self.clip.seconds())?;
        check_range("a cue's `speed`", self.speed, 0.0..=1000.0)?;
        match self.clip.is_made_of_others() {
            true => Err(Error::invalid(format!(
                "clip `{}` is itself made of cues, or is a motion matcher's",
                self.clip.name()
            ))),
            false => Ok(()),
        }
    }

    /// Its clip's time at a time on the track. A loop's is not wrapped.
    fn time(&self, seconds: f64) -> f64 {
        let time = self.start + (seconds - self.at).max(0.0) * self.speed;
        if self.looping { time } else { time.min(self.clip.seconds()) }
    }

    /// When its first pass ends, on the track.
    fn end(&self) -> f64 {
        self.at + if self.speed > 0.0 { (self.clip.seconds() - self.start) / self.speed } else { 0.0 }
    }

    /// Adds its clip's events and windows up to the track's time `until`.
    fn add_marks(&self, until: f64, settings: &mut ClipSettings) -> Result<()> {
        let (marks, length) = (self.clip.marks(), self.clip.seconds());
        if self.speed == 0.0 || length == 0.0 || until <= self.at || marks.stops.is_empty() {
            return Ok(());
        }
        let passes = if self.looping { (self.time(until) / length).ceil() as usize } else { 1 };
        let count = passes.saturating_mul(marks.stops.len() + marks.events.len()).saturating_add(settings.events.len());
        settings.limits_or_default().on_events().check(count, "its cues have too many events")?;
        for pass in -1..passes as i64 {
            let on_track = |time: f64| self.at + (pass as f64 * length + time - self.start) / self.speed;
            for event in marks.events.iter().filter(|_| pass >= 0) {
                let time =
                    Some(on_track(event.time)).filter(|time| (self.at - INSTANT..until - INSTANT).contains(time));
                settings.events.extend(time.map(|time| (time.max(0.0), event.name.to_string(), event.data.clone())));
            }
            for window in &marks.windows {
                let to = on_track(window.to + if window.spans_seam() { length } else { 0.0 });
                let (from, to) = (
                    on_track(window.from).max(self.at),
                    to.min(if self.looping { until } else { until.min(self.end()) }),
                );
                let is_there = to - from > 2.0 * INSTANT;
                settings.windows.extend(is_there.then(|| (from, to, window.name.to_string(), window.data.clone())));
            }
        }
        Ok(())
    }
}

/// Checks cues that have been read from a bundle.
pub(super) fn check_stored(cues: &[Cue], rig: &Rig) -> Result<()> {
    MOST_CUES.check(cues.len(), "it has too many cues")?;
    cues.iter().try_for_each(|cue| cue.check(rig))?;
    ensure(cues.is_sorted_by(|a, b| a.at <= b.at), "the order of its cues")
}

/// Visits the cues that show at a time, latest first, each with its share. The first cue shows before its time too.
fn for_each_showing<'a>(cues: &'a [Cue], seconds: f64, mut visit: impl FnMut(&'a Cue, f32)) {
    let (begun, mut left) = (cues.partition_point(|cue| cue.at <= seconds + INSTANT).max(1), 1.0);
    let showing = &cues[begun.saturating_sub(MOST_SHOWING)..begun];
    for (place, cue) in showing.iter().enumerate().rev() {
        let faded =
            if place == 0 || cue.fade == 0.0 { 1.0 } else { ((seconds - cue.at) / cue.fade).clamp(0.0, 1.0) as f32 };
        let share = left * faded * faded * (3.0 - 2.0 * faded);
        if share > 0.0 {
            visit(cue, share);
        }
        left -= share;
        if left <= 0.0 {
            return;
        }
    }
}

/// The cues' root motion, mixed by their shares. None if none has any.
fn motion(cues: &[Cue], seconds: f64, settings: &ClipSettings) -> Result<Option<MotionTrack>> {
    let Some(joint) = cues.iter().find_map(|cue| Some(cue.clip.motion()?.joint)) else { return Ok(None) };
    let steps = (seconds * STEPS_A_SECOND).ceil() as usize;
    settings
        .limits_or_default()
        .on_keys()
        .check(steps.saturating_mul(2 * MOST_SHOWING), "its root motion makes too many keys")?;
    let even = (0..steps).map(|step| step as f64 / STEPS_A_SECOND);
    let mut times = Vec::from_iter(even.chain(cues.iter().map(|cue| cue.at.min(seconds))).chain([seconds]));
    times.sort_by(f64::total_cmp);
    times.dedup_by(|later, earlier| *later - *earlier < 4.0 * INSTANT);
    let (mut place, mut path) = (Travel::default(), vec![glam::Vec4::ZERO]);
    for pair in times.windows(2) {
        let mut step = Travel::default();
        for_each_showing(cues, 0.5 * (pair[0] + pair[1]), |cue, share| {
            let (own, share) = (cue.clip.travel_between(cue.time(pair[0]), cue.time(pair[1])), f64::from(share));
            step = Travel { translation: step.translation + own.translation * share, yaw: step.yaw + own.yaw * share };
        });
        place = place.then(step);
        path.push(place.translation.as_vec3().extend(place.yaw as f32));
    }
    Ok(Some(MotionTrack { joint, path: Curve::linear(Target::Translation(joint), times, path), pivot: DVec3::ZERO }))
}

impl Clip {
    /// A clip that plays these cues, and lasts `seconds` or else until the last cue's clip has played once. It has their
    /// root motion, and each one's events and windows until the next cue. Of the settings it takes the name, events,
    /// windows, `repeat`, weight and `meta`.
    ///
    /// ```
    /// # use playgraph::{Clip, ClipSettings, Cue, Model};
    /// let model = Model::load("assets/mannequin.glb")?;
    /// let cues = [Cue::new(0.0, &model.clip("walk")?).looping(), Cue::new(2.5, &model.clip("wave")?).fade(0.3)];
    /// let greeting = Clip::of_cues(model.rig(), cues, None, &ClipSettings::new().name("greeting").event(3.0, "hello"))?;
    /// assert_eq!(greeting.seconds(), 4.5);
    /// # Ok::<(), playgraph::Error>(())
    /// ```
    ///
    /// # Errors
    /// If there is no cue, one is for another rig or out of range, or the settings ask for anything else.
    pub fn of_cues(
        rig: &Rig,
        cues: impl IntoIterator<Item = Cue>,
        seconds: Option<f64>,
        settings: &ClipSettings,
    ) -> Result<Self> {
        let mut cues = Vec::from_iter(cues);
        MOST_CUES.check(cues.len(), "it has too many cues")?;
        cues.iter().try_for_each(|cue| cue.check(rig))?;
        cues.sort_by(|a, b| a.at.total_cmp(&b.at));
        let last = cues.last().ok_or_else(|| Error::invalid("it needs a cue"))?;
        let seconds = seconds.unwrap_or(last.end());
        check_range("its length", seconds, 0.0..=f64::INFINITY)?;
        settings.limits_or_default().check_seconds(seconds)?;
        if settings.reshapes_keys() || !settings.curves.is_empty() {
            return Err(Error::invalid(
                "a clip of cues has no keys of its own to cut, convert or add curves to; do that to its cues' clips",
            ));
        }
        let mut settings = settings.clone().sync(false);
        for (cue, until) in
            cues.iter().zip(cues[1..].iter().map(|next| next.at.min(seconds)).chain([seconds + 2.0 * INSTANT]))
        {
            cue.add_marks(until, &mut settings)?;
        }
        let (source, name) = (Source { seconds, ..Source::default() }, settings.name.as_deref().unwrap_or("track"));
        let mut clip = Self::build(rig, Curves::new(), source, name, &settings)?;
        let data = Arc::get_mut(&mut clip.0).expect("it has just been made");
        (data.motion, data.cues) = (motion(&cues, seconds, &settings)?, cues.into());
        Ok(clip)
    }

    pub(crate) fn cue_clips(&self) -> impl Iterator<Item = &Self> {
        self.0.cues.iter().map(|cue| &cue.clip)
    }

    #[inline(always)]
    pub(crate) fn is_made_of_others(&self) -> bool {
        !self.0.cues.is_empty() || self.0.carried.is_some()
    }

    /// Visits the clips with frames that make its pose at a time: its source, or its cues'. Each has its time and weight.
    pub(crate) fn for_each_part<'a>(&'a self, seconds: f64, weight: f32, mut visit: impl FnMut(&'a Self, f64, f32)) {
        let source = self.source();
        if source.0.cues.is_empty() {
            return visit(source, seconds, weight);
        }
        for_each_showing(&source.0.cues, seconds, |cue, share| {
            visit(&cue.clip, cue.clip.unwrap(cue.time(seconds)).1, weight * share)
        });
    }
}
