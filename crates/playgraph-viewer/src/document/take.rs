//! The whole take that a clip is cut from, which trimming has to show.

use std::path::PathBuf;

use playgraph::{Avatar, Clip, Loader, Model, RawClip, Result};
use playgraph_edit::{Mapped, Project, View, quoted};

use super::load::{SCRATCH, at_rest, model_of};

/// All that a take is made from, but for what its files hold.
#[derive(Clone, PartialEq)]
pub struct Recipe {
    clip: String,
    take: Option<String>,
    pub source: PathBuf,
    source_avatar: Option<PathBuf>,
    /// The fields of a graph that say what the character is, and those of a clip that has the take, uncut, on its rig.
    model: String,
    settings: String,
    /// The avatar files' entries, which may be unsaved.
    corrections: String,
}

#[derive(Clone)]
pub struct Take {
    /// The model that has it. While this is kept, the loader does not import it again, and a new cut is quick.
    unchanged_model: Model,
    /// That model with its avatar file's corrections, if they hold.
    pub model: Model,
    /// Its name there.
    pub name: String,
    pub frames_a_second: f64,
    /// What a distance in it comes to on the character, by the lengths of their legs.
    pub scale: f32,
    /// On its own rig, and on the character's.
    pub original: Clip,
    converted: Result<Clip>,
    /// The stretch of the take that `converted` has, unless that is all of it.
    pub excerpt: Option<(f64, f64)>,
}

impl Take {
    /// The converted clip, with the time in it of one on the file's clock.
    pub fn at(&self, seconds: f64) -> Option<(&Clip, f64)> {
        Some((self.converted.as_ref().ok()?, seconds - self.excerpt.map_or(0.0, |(from, _)| from)))
    }
}

impl Recipe {
    /// None for a clip that comes from no model.
    pub fn of(project: &Project, clip: &str) -> Option<Self> {
        let entry = project.get(&project.clip(clip));
        let own = |name: &str| entry.as_ref()?.field(name);
        let of_graph = |name: &str| project.get(&project.field(name));
        let setting = |view: View| {
            let path = project.path_at(&view).filter(|_| matches!(view.ty, playgraph_edit::schema::Type::Path));
            let value = path.map_or(view.written().into(), |path| quoted(&path.to_string_lossy()));
            format!("{}: {value}, ", view.place.name().unwrap_or_default())
        };
        let source =
            project.path_at(&own("file").or(of_graph("rig"))?).filter(|_| own("cues").or(own("seconds")).is_none())?;
        let model = String::from_iter(["rig", "scale", "avatar"].into_iter().filter_map(of_graph).map(setting));
        let settings = String::from_iter(
            ["file", "clip", "retarget", "avatar", "mirror", "scale"].into_iter().filter_map(own).map(setting),
        );
        let mapped = [Mapped::Rig, Mapped::Source(source.clone())];
        Some(Self {
            clip: clip.into(),
            take: own("clip").and_then(|take| take.text()).map(Into::into),
            source_avatar: own("avatar").and_then(|avatar| project.path_at(&avatar)),
            source,
            model,
            settings,
            corrections: format!("{:?}", mapped.map(|mapped| project.corrections(&mapped))),
        })
    }

    pub fn is_of_same_take(&self, other: &Self) -> bool {
        self.source == other.source
            && self.take.as_ref().unwrap_or(&self.clip) == other.take.as_ref().unwrap_or(&other.clip)
    }

    /// `earlier` is the same take under other settings. Converting a minute takes a quarter of a second, so an `excerpt` can
    /// be asked for first.
    pub fn load(&self, loader: &Loader, earlier: Option<Take>, excerpt: Option<(f64, f64)>) -> Result<Take> {
        let unchanged_model = model_of(&at_rest(loader, &self.source)?).clone();
        let corrected =
            self.source_avatar.as_ref().and_then(|avatar| loader.load_avatar(&unchanged_model, avatar).ok());
        let model = corrected.unwrap_or_else(|| unchanged_model.clone());
        let only = || model.raw_clips().iter().find(|raw| !raw.tracks.is_empty()).filter(|_| self.take.is_none());
        let raw = model.raw_clip(self.take.as_ref().unwrap_or(&self.clip)).or_else(|error| only().ok_or(error))?;
        let Self { clip, model: fields, settings, .. } = self;
        let range = excerpt.map(|range| format!("range: {range:?}")).unwrap_or_default();
        let graph = format!("Graph({fields}clips: {{ {}: ({settings}{range}) }}, root: Rest)", quoted(clip));
        let converted =
            loader.clone().lazy_clips().load_str(&graph, SCRATCH).and_then(|def| def.clips().get(clip).cloned());
        let is_same =
            |earlier: &Take| earlier.unchanged_model.raw_clips().as_ptr() == unchanged_model.raw_clips().as_ptr();
        let original = earlier.filter(is_same).map_or_else(|| model.clip(&raw.name), |earlier| Ok(earlier.original))?;
        let legs = converted.as_ref().ok().and_then(|clip| Avatar::new(clip.rig()).ok()).zip(model.avatar().ok());
        let scale = legs.map_or(1.0, |(own, other)| own.leg_length() / other.leg_length());
        let (name, frames_a_second) = (raw.name.clone(), key_rate(raw));
        Ok(Take { unchanged_model, model, name, frames_a_second, scale, original, converted, excerpt })
    }
}

/// Files keep no frame rate that can be trusted, so it is the rate of the closest keys, or 30 where those are sparse.
fn key_rate(raw: &RawClip) -> f64 {
    let Some(densest) = raw.tracks.iter().max_by_key(|track| track.times.len()) else { return 30.0 };
    let mut gaps =
        Vec::from_iter(densest.times.windows(2).map(|pair| f64::from(pair[1] - pair[0])).filter(|gap| *gap > 1e-4));
    gaps.sort_by(f64::total_cmp);
    gaps.get(gaps.len() / 4).map(|gap| gap.recip().round()).filter(|rate| (12.0..=240.0).contains(rate)).unwrap_or(30.0)
}
