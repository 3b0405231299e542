//! Timeline files.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use glam::Vec3;
use serde::Deserialize;

use super::clips::ClipEntry;
use super::reader::{Reader, decode};
use super::syntax::{self, Leaf, Table};
use crate::base::error::{Error, Result};
use crate::base::limits::Limit;
use crate::clip::ClipSet;
use crate::io::import::files::NamedBy;
use crate::io::{FileContents, Loader};
use crate::rig::Rig;
use crate::timeline;

const MOST_TRACKS: Limit = Limit::ceiling(256);

#[derive(Deserialize)]
#[serde(deny_unknown_fields, bound = "'de: 'a")]
struct Timeline<'a> {
    version: Option<Leaf<'a>>,
    tracks: Table<'a, Track<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, bound = "'de: 'a")]
struct Track<'a> {
    clips: Option<Leaf<'a>>,
    position: Option<(Leaf<'a>, Leaf<'a>, Leaf<'a>)>,
    heading: Option<Leaf<'a>>,
    seconds: Option<Leaf<'a>>,
    cues: Vec<syntax::Cue<'a>>,
    events: Vec<syntax::Event<'a>>,
    windows: Vec<syntax::Window<'a>>,
    curves: Table<'a, Vec<(f32, f32)>>,
}

impl Loader {
    /// Reads a timeline file, with the graphs or packs whose clips it plays.
    ///
    /// # Errors
    /// With the file, line and column of every problem found.
    pub fn load_timeline(&self, path: impl AsRef<Path>) -> Result<timeline::Timeline> {
        let (loader, path) = (self.afresh(), path.as_ref());
        let bytes = loader.files.read(path, NamedBy::Host, loader.files.limits.on_text())?;
        let source = decode(&path.display().to_string(), &bytes)?;
        let (mut reader, mut whole, mut sets) = (Reader::new(&source, path), timeline::Timeline::new(), HashMap::new());
        let file = reader.parse(|file: &Timeline| file.version, "a timeline is `Timeline(tracks: {..})`");
        let tracks = file.map(|file| file.tracks).unwrap_or_default();
        MOST_TRACKS
            .check(tracks.0.len(), "it has too many tracks")
            .map_err(|error| error.located(&source.name, None))?;
        for (name, track) in reader.table("track", &tracks) {
            let (seconds, cues, events, windows, curves) =
                (track.seconds, track.cues.clone(), track.events.clone(), track.windows.clone(), track.curves.clone());
            let entry =
                reader.clip_entry(&syntax::Clip { seconds, cues, events, windows, curves, ..Default::default() });
            let mut number = |what, leaf| reader.number(what, leaf, -1e9..=1e9).value as f32;
            let position =
                track.position.map_or(Vec3::ZERO, |(x, y, z)| [x, y, z].map(|axis| number("`position`", axis)).into());
            let yaw = track.heading.map_or(0.0, |degrees| number("`heading`", degrees).to_radians());
            let clips = match track.clips.map(|file| reader.file(file)) {
                Some(file) => loader.clips_of(&file.value, &mut sets).map_err(|error| file.locate(error)),
                None => bare_clips(&entry),
            };
            match clips.and_then(|clips| entry.made_here(&name, &clips, &loader.files)) {
                Ok(clip) => {
                    entry.left_out(&name, &clip).for_each(|error| reader.fail(&name, error));
                    whole = whole.with_track(name.value, &clip, position, yaw);
                }
                Err(error) => reader.fail(&name, error),
            }
        }
        Error::gather(reader.errors).map(|()| whole)
    }

    /// Every clip that a graph or a pack knows. Each file is read once.
    fn clips_of(&self, path: &Path, known: &mut HashMap<PathBuf, Result<ClipSet>>) -> Result<ClipSet> {
        let load = || {
            let bytes = match self.contents(path, NamedBy::Graph)? {
                FileContents::Bundle(bundle) => return bundle.clips(),
                FileContents::Other(bytes) => bytes,
            };
            let builder = self.builder(&super::Document::read(self, path, &bytes)?, None, true)?;
            Error::gather(builder.errors).map(|()| builder.clips)
        };
        known.entry(path.to_owned()).or_insert_with(load).clone()
    }
}

/// No clips, on a rig that has only the track's curves.
fn bare_clips(entry: &ClipEntry) -> Result<ClipSet> {
    let curves = entry.settings.curves.iter().map(|(name, _)| (&**name, 0.0));
    Ok(ClipSet::new(&Rig::new(Vec::new(), Vec::new())?.with_curves(curves)?))
}
