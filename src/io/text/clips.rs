//! The entries of a file's `clips` table.

use std::path::PathBuf;

use super::reader::Reader;
use super::syntax::{self, Leaf};
use crate::base::error::{Error, Result};
use crate::base::origin::{At, Name};
use crate::clip::{Clip, ClipSet, ClipSettings, Cue, EventData, Reference, RootMotionSettings, Storage};
use crate::io::import::files::Files;

#[derive(Clone, Default)]
pub(in crate::io) struct ClipEntry {
    pub(super) file: Option<At<PathBuf>>,
    pub(super) clip: Option<Name>,
    pub(super) avatar: Option<At<PathBuf>>,
    pub settings: ClipSettings,
    /// None where the graph's own applies.
    pub(super) root_motion: Option<Option<At<RootMotionSettings>>>,
    pub(super) tolerance: Option<f32>,
    pub(super) storage: Option<Storage>,
    /// Another entry, and a time in it.
    pub(super) relative_to: Option<(Name, f64)>,
    pub(super) marks: Vec<Mark>,
    /// These two are for a clip that comes from no model.
    seconds: Option<f64>,
    cues: Vec<CueEntry>,
}

#[derive(Clone)]
struct CueEntry {
    clip: Name,
    /// Its `at`, `fade`, `start` and `speed`.
    numbers: [f64; 4],
    looping: bool,
}

fn data(written: &syntax::Data) -> EventData {
    written.iter().fold(EventData::new(), |data, (key, value)| data.with(key, value.clone()))
}

impl ClipEntry {
    /// A take of the rig's file, as it is.
    pub fn of_take(name: &Name) -> Self {
        Self { clip: Some(name.clone()), ..Self::default() }
    }

    pub fn has_cues(&self) -> bool {
        !self.cues.is_empty()
    }

    /// Whether it comes from no model, in a graph that has a `rig` or not.
    pub fn is_made_here(&self, has_rig: bool) -> bool {
        self.seconds.is_some() || self.has_cues() || (!has_rig && self.file.is_none())
    }

    /// Messages about the first few of its marks and cues that lie outside the `clip` that was made from it.
    pub fn left_out(&self, name: &Name, clip: &Clip) -> impl Iterator<Item = Error> {
        let (clip_name, start, end) = (&name.value, clip.start(), clip.start() + clip.seconds());
        let outside = self.marks.iter().filter(move |mark| {
            mark.from.value.min(mark.to) > end + 1e-5 || mark.to.max(mark.from.value) < start - 1e-5
        });
        let outside = outside.map(move |Mark { what, from, .. }| {
            let (time, start, end) = (from.value, start as f32, end as f32);
            from.locate(Error::invalid(match self.settings.range {
            None => format!("{time} s is past the end of clip `{clip_name}`, at {end} s, so this is left out"),
            Some(_) => format!(
                "{what} at {time} s is outside the range of clip `{clip_name}`, {start} to {end} s, so it is left out; \
                 times are on the file's clock"
            ),
        }))
        });
        let late = self.cues.iter().filter(move |cue| cue.numbers[0] > end).map(move |cue| {
            let (at, end) = (cue.numbers[0], end as f32);
            cue.clip.locate(Error::invalid(format!(
                "{at} s is past the end of `{clip_name}`, at {end} s, so this cue never plays"
            )))
        });
        outside.chain(late).take(3)
    }

    /// A clip of cues, which name some of `clips`, or else one of curves alone.
    pub fn made_here(&self, name: &Name, clips: &ClipSet, files: &Files) -> Result<Clip> {
        let settings = self.settings.clone().name(&name.value).limits(files.limits);
        let cue = |&CueEntry { ref clip, numbers: [at, fade, start, speed], looping }: &CueEntry| {
            let found = clips.get(&clip.value).map_err(|error| clip.locate(error))?;
            let cue = Cue::new(at, found).fade(fade).start_seconds(start).speed(speed);
            cue.check(clips.rig())
                .map(|()| if looping { cue.looping() } else { cue })
                .map_err(|error| clip.locate(error))
        };
        let cues = self.cues.iter().map(cue).collect::<Result<Vec<_>>>()?;
        let keys = settings.curves.iter().flat_map(|(_, keys)| keys).map(|key| f64::from(key.0));
        let last = keys.chain(self.marks.iter().map(|mark| mark.to)).fold(0.0, f64::max);
        let clip = match (self.file.is_some() || self.clip.is_some(), cues.is_empty()) {
            (true, _) => Err(Error::invalid(
                "`seconds` and `cues` are for a clip that comes from no model; cut one with `range`",
            )),
            (false, true) => Clip::of_curves(clips.rig(), self.seconds.unwrap_or(last), &settings),
            (false, false) => Clip::of_cues(clips.rig(), cues, self.seconds, &settings),
        };
        let bytes = clip.as_ref().map_or(0, |clip| clip.bytes() + 64 * clip.events().len() + clips.rig().posed_bytes());
        let clip = files.spend(bytes).and(clip);
        clip.map_err(|error| name.locate(error.context(format_args!("clip `{}`", name.value))))
    }
}

/// An event, a marker or a window.
#[derive(Clone)]
pub(super) struct Mark {
    pub(super) what: String,
    pub(super) from: At<f64>,
    pub(super) to: f64,
}

const SECONDS: std::ops::RangeInclusive<f64> = 0.0..=f64::INFINITY;

impl<'a> Reader<'a> {
    pub fn root_motion(&mut self, written: &syntax::RootMotion<'a>) -> At<RootMotionSettings> {
        let joint = self.name(written.joint);
        let mut number =
            |what, leaf: Option<_>, most: f64| leaf.map_or(0.0, |leaf| self.number(what, leaf, -most..=most).value);
        let (heading, floor) = (number("`heading`", written.heading, 360.0), number("`floor`", written.floor, 1e9));
        joint.with(
            RootMotionSettings::new(&joint.value)
                .vertical(written.vertical == Some(true))
                .turn(written.turn != Some(false))
                .start(written.start)
                .heading(heading as f32)
                .floor(floor as f32),
        )
    }

    pub fn tolerance(&mut self, written: Option<Leaf<'a>>) -> Option<f32> {
        written.map(|tolerance| self.number("`tolerance`", tolerance, 0.0..=1.0).value as f32)
    }

    pub fn scale(&mut self, written: Option<Leaf<'a>>) -> Option<At<f32>> {
        written.map(|scale| self.number("`scale`", scale, 1e-6..=1e6)).map(|scale| scale.with(scale.value as f32))
    }

    pub fn clip_entry(&mut self, written: &syntax::Clip<'a>) -> ClipEntry {
        let mut entry = ClipEntry {
            file: written.file.map(|file| self.file(file)),
            clip: written.clip.map(|clip| self.name(clip)),
            avatar: written.avatar.map(|file| self.file(file)),
            root_motion: written.root_motion.as_ref().map(|own| own.as_ref().map(|own| self.root_motion(own))),
            tolerance: self.tolerance(written.tolerance),
            storage: written.storage,
            ..ClipEntry::default()
        };
        let mut mark = |kind: &str, name: &String, from, to: Option<Leaf<'a>>| {
            let from = self.number("the time", from, SECONDS);
            let span = (from.value, to.map_or(from.value, |to| self.number("the time", to, SECONDS).value));
            entry.marks.push(Mark { what: format!("{kind} `{name}`"), from, to: span.1 });
            span
        };
        let settings = &mut entry.settings;
        for syntax::Event(time, name, own) in &written.events {
            settings.events.push((mark("event", name, time, None).0, name.clone(), data(own)));
        }
        settings.markers =
            written.markers.iter().map(|(time, name)| (mark("marker", name, time, None).0, name.clone())).collect();
        for syntax::Window(from, to, name, own) in &written.windows {
            let (from, to) = mark("window", name, from, Some(to));
            settings.windows.push((from, to, name.clone(), data(own)));
        }
        settings.repeat = written.repeat.clone();
        entry.seconds = written.seconds.map(|seconds| self.number("`seconds`", seconds, SECONDS).value);
        for &syntax::Cue { at, clip, fade, start, speed, looping } in &written.cues {
            let numbers =
                [("`at`", Some(at), 0.0), ("`fade`", fade, 0.0), ("`start`", start, 0.0), ("`speed`", speed, 1.0)];
            let numbers = numbers
                .map(|(what, leaf, default)| leaf.map_or(default, |leaf| self.number(what, leaf, SECONDS).value));
            entry.cues.push(CueEntry { clip: self.name(clip), numbers, looping });
        }
        settings.range =
            written.range.map(|(from, to)| [from, to].map(|time| self.number("`range`", time, SECONDS).value).into());
        settings.curves =
            self.table("curve", &written.curves).into_iter().map(|(name, keys)| (name.value, keys.clone())).collect();
        settings.meta =
            self.table("key", &written.meta).into_iter().map(|(key, text)| (key.value, text.clone())).collect();
        (settings.retarget, settings.lock_feet, settings.mirror) =
            (written.retarget, written.lock_feet, written.mirror);
        (settings.seamless, settings.footsteps) = (written.seamless, written.footsteps);
        settings.scale = self.scale(written.scale).map(|scale| scale.value);
        settings.sync = written.sync != Some(false);
        settings.weight = written.weight.map_or(1.0, |weight| self.number("`weight`", weight, 0.0..=1.0).value as f32);
        match written.relative_to {
            Some(syntax::Reference::FirstFrame) => settings.relative_to = Some(Reference::FirstFrame),
            Some(syntax::Reference::Frame(clip, time)) => {
                entry.relative_to = Some((self.name(clip), self.number("the time", time, SECONDS).value));
            }
            None => {}
        }
        entry
    }
}
