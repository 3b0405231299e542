//! Timelines: several characters' clips, fades and events on one clock.
//!
//! Each track is one [clip of cues](Clip::of_cues). So its pose and its place follow from the time alone.

use glam::{DVec3, Vec3};

use crate::base::error::{Error, Result, check_range};
use crate::character::{Character, check_dt};
use crate::clip::{Clip, Travel};
use crate::def::NodeDef;
use crate::play::event::Event;
use crate::program::GraphDef;

/// A scene: named tracks, each with a clip and a place to start from. [`Loader::load_timeline`](crate::Loader::load_timeline)
/// reads one from a file.
///
/// Its [player](Self::player) has a character of its own for each track. To keep your own character's layers and jobs,
/// [play](Character::play_with) the track's clip in its slots, and stand it at [`TimelineTrack::place_at`].
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Timeline {
    tracks: Vec<TimelineTrack>,
}

/// One character's part in a [`Timeline`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TimelineTrack {
    /// Its name in the timeline.
    pub name: String,
    /// All that it plays, with its events and root motion.
    pub clip: Clip,
    /// Where it starts.
    pub position: Vec3,
    /// Its turn about +Y there, in radians.
    pub yaw: f32,
}

impl TimelineTrack {
    /// The position and the yaw that its root motion has taken it to by a time.
    pub fn place_at(&self, seconds: f64) -> (DVec3, f64) {
        let start = Travel { translation: self.position.as_dvec3(), yaw: self.yaw.into() };
        let place = start.then(self.clip.travel_between(0.0, seconds.max(0.0).min(self.clip.seconds())));
        (place.translation, place.yaw)
    }
}

impl Timeline {
    /// With no tracks.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a track, in place of any of its name. Its clip is mostly one [of cues](Clip::of_cues) or, for a camera, a
    /// light or events alone, [of curves](Clip::of_curves).
    pub fn with_track(mut self, name: impl Into<String>, clip: &Clip, position: Vec3, yaw: f32) -> Self {
        let name = name.into();
        self.tracks.retain(|track| track.name != name);
        self.tracks.push(TimelineTrack { name, clip: clip.clone(), position, yaw });
        self
    }

    /// Its tracks, in the order added.
    pub fn tracks(&self) -> &[TimelineTrack] {
        &self.tracks
    }

    /// One track.
    ///
    /// # Errors
    /// If there is none of that name.
    pub fn track(&self, name: &str) -> Result<&TimelineTrack> {
        self.place_of(name).map(|place| &self.tracks[place])
    }

    fn place_of(&self, name: &str) -> Result<usize> {
        let names = || self.tracks.iter().map(|track| &*track.name);
        names().position(|known| known == name).ok_or_else(|| Error::not_found("track", name, names()))
    }

    /// The length of its longest track. The others hold their last frames.
    pub fn seconds(&self) -> f64 {
        self.tracks.iter().map(|track| track.clip.seconds()).fold(0.0, f64::max)
    }

    /// A player at its start. Its characters are posed by its first step or seek.
    ///
    /// # Errors
    /// If a track has more events at one moment than a graph may.
    pub fn player(&self) -> Result<TimelinePlayer> {
        let character = |track: &TimelineTrack| {
            GraphDef::builder(track.clip.rig()).build(NodeDef::once(&track.clip)).map(|def| Character::new(&def))
        };
        let characters = self.tracks.iter().map(character).collect::<Result<_>>()?;
        Ok(TimelinePlayer { timeline: self.clone(), characters, seconds: 0.0 })
    }
}

/// A [`Timeline`] being played. Its whole state is its [time](Self::seconds): save that, and seek to it.
#[derive(Clone, Debug)]
pub struct TimelinePlayer {
    timeline: Timeline,
    characters: Vec<Character>,
    seconds: f64,
}

impl TimelinePlayer {
    /// Its time, which stops at the timeline's end.
    pub fn seconds(&self) -> f64 {
        self.seconds
    }

    /// Plays on, and poses every track.
    ///
    /// # Errors
    /// If `dt` is negative, not finite or over an hour.
    pub fn step(&mut self, dt: impl Into<f64>) -> Result<()> {
        let dt = dt.into();
        check_dt(dt)?;
        self.seconds = (self.seconds + dt).min(self.timeline.seconds());
        self.characters.iter_mut().try_for_each(|character| character.step(dt))
    }

    /// Goes to any time, and poses every track as playing to there would. Windows open and close as that needs, and the
    /// events in between do not fire.
    ///
    /// # Errors
    /// If the time is negative or not finite.
    pub fn seek(&mut self, seconds: impl Into<f64>) -> Result<()> {
        let seconds = seconds.into();
        check_range("the time", seconds, 0.0..=f64::INFINITY)?;
        self.seconds = seconds.min(self.timeline.seconds());
        self.characters
            .iter_mut()
            .try_for_each(|character| character.seek(character.root(), seconds).and_then(|()| character.step(0.0)))
    }

    /// The character that shows a track.
    ///
    /// # Errors
    /// If there is no such track.
    pub fn character(&self, track: &str) -> Result<&Character> {
        self.timeline.place_of(track).map(|place| &self.characters[place])
    }

    /// Where that character now stands, and its yaw.
    ///
    /// # Errors
    /// If there is no such track.
    pub fn place(&self, track: &str) -> Result<(DVec3, f64)> {
        self.timeline.track(track).map(|track| track.place_at(self.seconds))
    }

    /// What happened in the last step or seek, track by track, each with its track's name.
    pub fn events(&self) -> impl Iterator<Item = (&str, &Event)> {
        let tracks = self.timeline.tracks.iter().zip(&self.characters);
        tracks.flat_map(|(track, character)| character.events().iter().map(|event| (&*track.name, event)))
    }
}
