//! A file's `clips` table: reading its entries, and making their clips.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use super::document::Document;
use super::reader::Reader;
use super::syntax::{self, Leaf};
use crate::base::error::{Error, MAX_DIAGNOSTICS, Result};
use crate::base::origin::{At, Name};
use crate::clip::{Clip, ClipSet, ClipSettings, Cue, EventData, RawClip, Reference, RootMotionSettings};
use crate::io::import;
use crate::io::import::files::{Files, NamedBy};
use crate::model::Model;
use crate::program::GraphBuilder;
use crate::rig::Rig;

#[derive(Clone, Default)]
pub(super) struct ClipEntry {
    file: Option<At<PathBuf>>,
    clip: Option<Name>,
    avatar: Option<At<PathBuf>>,
    pub settings: ClipSettings,
    /// None where the graph's own applies.
    root_motion: Option<Option<At<RootMotionSettings>>>,
    tolerance: Option<f32>,
    /// Another entry, and a time in it.
    relative_to: Option<(Name, f64)>,
    marks: Vec<Mark>,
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
struct Mark {
    what: String,
    from: At<f64>,
    to: f64,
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

/// Makes a document's clips for one rig, reading each model file once.
pub(super) struct ClipMaker<'a> {
    pub files: &'a Files,
    pub document: &'a Document,
    /// The document's `rig` file.
    pub model: &'a Model,
    pub rig: &'a Rig,
    pub others: HashMap<PathBuf, Result<Model>>,
}

impl<'a> ClipMaker<'a> {
    /// Adds the listed clips and, if `all`, the rest of those in the rig's file.
    pub fn add_to(&mut self, builder: &mut GraphBuilder, all: bool) -> Result<()> {
        let (document, files, defaults) = (self.document, self.files, ClipEntry::default());
        let unlisted = self.model.raw_clips().iter().filter(|raw| all && !document.clips.contains_key(&raw.name));
        let unlisted = unlisted.map(|raw| {
            (document.rig.as_ref().map_or_else(|| At::name(&raw.name), |rig| rig.with(raw.name.clone())), &defaults)
        });
        let mut entries: Vec<_> =
            document.clips.values().map(|(name, entry)| (name.clone(), entry)).chain(unlisted).collect();
        // Cues name the others.
        entries.sort_by_key(|(_, entry)| !entry.cues.is_empty());
        files.expect(entries.len());
        builder.clips.number(self.model.clip_names().filter(|_| all));
        // Clips that cannot be found are reported as they are made.
        for (name, entry) in &entries {
            let reference = entry.relative_to.as_ref().map(|(other, _)| self.reference(other));
            let bytes = [(name, *entry)].into_iter().chain(reference.as_ref().map(|(name, entry)| (name, &**entry)));
            let bytes =
                bytes.filter_map(|(name, entry)| self.bytes_to_make(name, entry)).fold(0, usize::saturating_add);
            files.spend(bytes).map_err(|error| name.locate(error.context(format_args!("clip `{}`", name.value))))?;
        }
        let own = document.clips.values().filter(|(_, entry)| entry.file.is_none());
        let cut_up = HashSet::<_>::from_iter(own.filter_map(|(_, entry)| Some(&entry.clip.as_ref()?.value)));
        for (name, entry) in entries {
            // The file has no use for a whole take that it only cuts clips from.
            let is_spare = cut_up.contains(&name.value) && !document.clips.contains_key(&name.value);
            let mut warnings = Some(&mut builder.warnings).filter(|all| all.len() < MAX_DIAGNOSTICS && !is_spare);
            let has_no_model =
                entry.seconds.is_some() || !entry.cues.is_empty() || (document.rig.is_none() && entry.file.is_none());
            let clip = files.item(|| match has_no_model {
                true => entry.made_here(&name, &builder.clips, files),
                false => self.make(&name, entry, true),
            });
            if let (Ok(clip), Some(warnings)) = (&clip, &mut warnings) {
                warnings.extend(oddities(&name, entry, clip));
            }
            builder.add_clip(&name.value, clip);
            if builder.errors.len() >= MAX_DIAGNOSTICS {
                break;
            }
        }
        Ok(())
    }

    fn model_of(&mut self, entry: &ClipEntry) -> Result<Model> {
        let Some(file) = &entry.file else { return Ok(self.model.clone()) };
        let load = || import::load(self.files, &file.value, NamedBy::Graph);
        self.others.entry(file.value.clone()).or_insert_with(load).clone()
    }

    /// The entry that `relative_to` names, which need not be listed.
    fn reference(&self, name: &Name) -> (Name, Cow<'a, ClipEntry>) {
        match self.document.clips.get(&name.value) {
            Some((name, entry)) => (name.clone(), Cow::Borrowed(entry)),
            None => (name.clone(), Cow::Owned(ClipEntry { clip: Some(name.clone()), ..ClipEntry::default() })),
        }
    }

    fn bytes_to_make(&mut self, name: &Name, entry: &ClipEntry) -> Option<usize> {
        let (model, settings) = (self.model_of(entry).ok()?, &entry.settings);
        let has_root_motion = entry.root_motion.as_ref().unwrap_or(&self.document.root_motion).is_some();
        let keys = raw_clip(&model, name, entry)?.bytes_to_make(settings, has_root_motion, model.rig(), self.rig);
        let marks = entry.marks.len() + settings.curves.iter().map(|(_, keys)| keys.len()).sum::<usize>();
        Some(keys.saturating_add(64 * (marks + settings.meta.len())))
    }

    /// A reference frame is read from its clip before that is re-based, so references cannot form a cycle.
    fn make(&mut self, name: &Name, entry: &ClipEntry, rebased: bool) -> Result<Clip> {
        let (document, file) = (self.document, entry.file.as_ref().map_or_else(|| name.with(()), |file| file.with(())));
        let mut model = self.model_of(entry).map_err(|error| file.locate(error))?;
        if let Some(file) = &entry.avatar {
            let applied = super::avatar::apply(self.files, &model, &file.value, NamedBy::Graph);
            model = applied.map_err(|error| file.locate(error))?;
        }
        let wanted = entry.clip.as_ref().unwrap_or(name);
        let raw = raw_clip(&model, name, entry).map_or_else(|| model.raw_clip(&wanted.value), Ok);
        let raw = raw.map_err(|error| wanted.locate(error))?;
        let mut settings = entry.settings.clone().name(&name.value);
        settings.tolerance = entry.tolerance.or(document.tolerance).unwrap_or(settings.tolerance);
        if let Some(root_motion) = entry.root_motion.as_ref().unwrap_or(&document.root_motion) {
            self.rig.joint(&root_motion.value.joint).map_err(|error| root_motion.locate(error))?;
            settings.root_motion = Some(root_motion.value.clone());
        }
        if !rebased {
            settings.relative_to = None;
        } else if let Some((other, time)) = &entry.relative_to {
            let (other, entry) = self.reference(other);
            settings.relative_to = Some(Reference::Frame(self.make(&other, &entry, false)?, *time));
        }
        model.clip_for(self.rig, &raw.name, &settings).map_err(|error| name.locate(error))
    }
}

fn raw_clip<'m>(model: &'m Model, name: &Name, entry: &ClipEntry) -> Option<&'m RawClip> {
    match &entry.clip {
        Some(clip) => model.find_clip(&clip.value),
        None => model.find_clip(&name.value).or_else(|| model.only_clip()),
    }
}

fn oddities(name: &Name, entry: &ClipEntry, clip: &Clip) -> Vec<Error> {
    let (clip_name, start, end) = (&name.value, clip.start(), clip.start() + clip.seconds());
    let outside = entry
        .marks
        .iter()
        .filter(|mark| mark.from.value.min(mark.to) > end + 1e-5 || mark.to.max(mark.from.value) < start - 1e-5);
    let outside = outside.map(|Mark { what, from, .. }| {
        let (time, start, end) = (from.value, start as f32, end as f32);
        from.locate(Error::invalid(match entry.settings.range {
            None => format!("{time} s is past the end of clip `{clip_name}`, at {end} s, so this is left out"),
            Some(_) => format!(
                "{what} at {time} s is outside the range of clip `{clip_name}`, {start} to {end} s, so it is left out; \
                 times are on the file's clock"
            ),
        }))
    });
    let own =
        clip.warnings().iter().map(|warning| name.locate(Error::invalid(format!("clip `{clip_name}`: {warning}"))));
    let unmatched = &clip.bind_report().unmatched;
    let unmatched = unmatched.first().map(|first| {
        let count = unmatched.len();
        let unrelated = !entry.settings.retarget && count > clip.bind_report().matched;
        let hint = if unrelated { "; if both are humanoids, set `retarget: true`" } else { "" };
        name.locate(Error::invalid(format!(
            "clip `{clip_name}` animates {count} joints or channels that the rig lacks, such as `{first}`{hint}"
        )))
    });
    outside.take(3).chain(unmatched).chain(own).collect()
}
