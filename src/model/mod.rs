//! What one model file holds: a rig, its clips' keys, and its meshes.

pub(crate) mod convert;
mod loops;

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use crate::base::error::{Diagnostic, Error, ErrorKind, Result, check_range, suggestion};
use crate::base::limits::Limits;
use crate::clip::{Clip, ClipSettings, RawClip, Target};
use crate::mesh::Mesh;
use crate::retarget::{Avatar, doubts};
use crate::rig::{AvatarSettings, Names, Rig};

pub use loops::FoundLoop;

/// A rig with its clips and meshes, from a file or from plain arrays. Cloning shares it.
///
/// It keeps clips as their original keys. The [`Clip`]s made from it do not refer to it, so it can be dropped then.
#[derive(Clone)]
pub struct Model(Arc<Data>);

crate::base::cache::shared!(Model);

#[derive(Clone)]
struct Data {
    file: String,
    rig: Rig,
    clips: Arc<[RawClip]>,
    clip_names: Names,
    only_clip: Option<usize>,
    meshes: Vec<Mesh>,
    hidden_meshes: Vec<Mesh>,
    warnings: Vec<Diagnostic>,
    /// The limits that it was loaded under, which its clips are made under too.
    limits: Limits,
}

/// What an importer found.
pub(crate) struct Contents {
    pub rig: Rig,
    pub clips: Vec<RawClip>,
    pub meshes: Vec<Mesh>,
    /// The file's nodes whose meshes it does not show.
    pub hidden_nodes: BTreeSet<usize>,
    pub warnings: Vec<String>,
}

impl Model {
    /// A model from plain arrays.
    ///
    /// # Errors
    /// If a track is malformed, or animates what the rig lacks.
    pub fn new(rig: Rig, clips: Vec<RawClip>) -> Result<Self> {
        let (meshes, hidden_nodes, warnings) = Default::default();
        let contents = Contents { rig, clips, meshes, hidden_nodes, warnings };
        Self::from_contents("the model", contents, Limits::default())
    }

    pub(crate) fn from_contents(file: &str, contents: Contents, limits: Limits) -> Result<Self> {
        let Contents { rig, mut clips, meshes, hidden_nodes, mut warnings } = contents;
        let name = |(index, clip): (usize, &RawClip)| match clip.name.as_str() {
            "" => format!("#{index}"),
            name => name.to_owned(),
        };
        let clip_names = Names::new(clips.iter().enumerate().map(name).collect(), 0..clips.len());
        for (clip, name) in clips.iter_mut().zip(clip_names.iter()) {
            name.clone_into(&mut clip.name);
            clip.check(&rig)?;
            let first = clip
                .tracks
                .iter()
                .filter(|track| track.times.len() > 1)
                .map(|track| track.times[0])
                .fold(0.0, f32::min);
            if first < -1e-3 {
                warnings.push(format!("clip `{name}` has keys from {first} s on; those before 0 are not played"));
            }
        }
        let is_hidden = |mesh: &Mesh| mesh.file_node().is_some_and(|node| hidden_nodes.contains(&node));
        let (hidden_meshes, meshes): (Vec<_>, Vec<_>) = meshes.into_iter().partition(is_hidden);
        if let Some(example) = hidden_meshes.first().map(Mesh::name) {
            let (count, reason) = (hidden_meshes.len(), "hidden, in another scene or a lower level of detail");
            warnings.push(format!("left out {count} meshes that are {reason}, such as `{example}`"));
        }
        let mut with_keys = (0..clips.len()).filter(|&index| !clips[index].tracks.is_empty());
        let only_clip = with_keys.next().filter(|_| with_keys.next().is_none());
        let warning = |message| Diagnostic { file: Some(file.to_owned()), ..Diagnostic::new(message) };
        let warnings = warnings.into_iter().map(warning).collect();
        Ok(Self(Arc::new(Data {
            file: file.to_owned(),
            rig,
            clips: clips.into(),
            clip_names,
            only_clip,
            meshes,
            hidden_meshes,
            warnings,
            limits,
        })))
    }

    /// This model at another size, clips included: 0.01 turns a BVH in centimetres into metres.
    ///
    /// # Errors
    /// If the factor is not from 0.000001 to 1000000.
    pub fn scaled(&self, factor: f32) -> Result<Self> {
        check_range("`scale`", factor.into(), 1e-6..=1e6)?;
        // A bare skeleton gets longer bones. Meshes are shared, so they grow by a scale on the top joints.
        let (bare, hierarchy) = (self.meshes().is_empty() && self.hidden_meshes().is_empty(), self.rig().hierarchy());
        let grows = |target| match target {
            Target::Translation(joint) => bare || hierarchy.parent(joint).is_none(),
            Target::Scale(joint) => !bare && hierarchy.parent(joint).is_none(),
            _ => false,
        };
        let rig = self.rig().edited(|joints| {
            for (index, joint) in joints.iter_mut().enumerate() {
                joint.rest.translation *= if grows(Target::Translation(index)) { factor } else { 1.0 };
                joint.rest.scale *= if grows(Target::Scale(index)) { factor } else { 1.0 };
            }
        })?;
        let mut clips = self.0.clips.to_vec();
        let tracks = clips.iter_mut().flat_map(|clip| &mut clip.tracks).filter(|track| grows(track.target));
        tracks.flat_map(|track| &mut track.values).for_each(|value| *value *= factor);
        clips.iter().try_for_each(|clip| clip.check(&rig))?;
        Ok(Self(Arc::new(Data { rig, clips: clips.into(), ..Data::clone(&self.0) })))
    }

    /// This model with corrections to its humanoid mapping. Its rig carries them to wherever a clip is retargeted
    /// from it or to it, and to [`Avatar::new`].
    ///
    /// # Errors
    /// If a correction names no joint or makes no sense, or the rig is still not a humanoid.
    pub fn with_avatar(&self, settings: AvatarSettings) -> Result<Self> {
        let rig = self.rig().with_avatar(settings)?;
        let doubt = |message| Diagnostic { file: Some(self.file().to_owned()), ..Diagnostic::new(message) };
        let warnings = self.warnings().iter().cloned().chain(doubts(&rig).into_iter().map(doubt)).collect();
        let model = Self(Arc::new(Data { rig, warnings, ..Data::clone(&self.0) }));
        model.avatar().map(|_| model)
    }

    /// The path that it was loaded by, or "the model" if it came from no file.
    pub fn file(&self) -> &str {
        &self.0.file
    }

    /// Its rig.
    pub fn rig(&self) -> &Rig {
        &self.0.rig
    }

    /// The meshes that it shows, in the file's order.
    pub fn meshes(&self) -> &[Mesh] {
        &self.0.meshes
    }

    /// Its other meshes: those that its file hides, has in another scene or as a lower level of detail, and those that
    /// it has been told to [hide](Self::hiding).
    pub fn hidden_meshes(&self) -> &[Mesh] {
        &self.0.hidden_meshes
    }

    /// This model with the meshes of this name hidden, as when several bodies or outfits share one file.
    ///
    /// # Errors
    /// If it has none; the message has the nearest name.
    pub fn hiding(&self, name: &str) -> Result<Self> {
        let mut data = Data::clone(&self.0);
        data.hidden_meshes.extend(data.meshes.extract_if(.., |mesh| mesh.name() == name));
        match data.hidden_meshes.iter().any(|mesh| mesh.name() == name) {
            true => Ok(Self(Arc::new(data))),
            false => Err(Error::not_found("mesh", name, self.meshes().iter().map(Mesh::name))),
        }
    }

    /// Its rig on the standard body, as when its clips are retargeted. Unlike [`Avatar::new`], it also takes a skeleton
    /// that only stands up once its first clip plays, as in some motion capture.
    ///
    /// # Errors
    /// If it is not a humanoid.
    pub fn avatar(&self) -> Result<Avatar> {
        match self.raw_clips().iter().find(|clip| !clip.tracks.is_empty()) {
            Some(clip) => Avatar::playing(self.rig(), clip),
            None => Avatar::new(self.rig()),
        }
    }

    /// Its meshes, bound to another rig by joint name. See [`Mesh::bind_to`].
    ///
    /// # Errors
    /// If `rig` lacks a joint that a vertex follows. The error names them all, mesh by mesh.
    pub fn meshes_for(&self, rig: &Rig) -> Result<Vec<Mesh>> {
        let bound: Vec<_> = self.meshes().iter().map(|mesh| mesh.bind_to(self.rig(), rig)).collect();
        Error::gather(bound.iter().filter_map(|mesh| mesh.as_ref().err().cloned()))?;
        bound.into_iter().collect()
    }

    /// Its clips' keys, in the file's order. An unnamed clip is `#3`, after its index; a second `walk` is `walk#2`.
    pub fn raw_clips(&self) -> &[RawClip] {
        &self.0.clips
    }

    /// Its clips' names, in the file's order.
    pub fn clip_names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.0.clip_names.iter()
    }

    /// What the file holds that was left out, such as animated materials.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.0.warnings
    }

    /// Makes the clip with this name ready to play; `"#3"` is the fourth. Each call packs it anew.
    ///
    /// # Errors
    /// If there is none; the message has the nearest name.
    pub fn clip(&self, name: &str) -> Result<Clip> {
        self.clip_for(self.rig(), name, &ClipSettings::new())
    }

    /// Makes a clip ready to play on any rig. On one that is not this model's, joints and channels are matched by
    /// name, and [`Clip::bind_report`] lists those that were not found.
    ///
    /// # Errors
    /// If there is no such clip, nothing in it matches the rig, a setting is wrong, or it is past a limit.
    pub fn clip_for(&self, rig: &Rig, name: &str, settings: &ClipSettings) -> Result<Clip> {
        let settings = settings.clone().limits(settings.limits.unwrap_or(self.0.limits));
        Clip::from_checked(rig, self.raw_clip(name)?, self.rig(), &settings)
    }

    /// The keys of the clip with this name; `"#3"` is the fourth.
    ///
    /// # Errors
    /// If there is none; the message has the nearest name.
    pub fn raw_clip(&self, name: &str) -> Result<&RawClip> {
        self.find_clip(name).ok_or_else(|| {
            let message = format!("no clip `{name}` in {}{}", self.0.file, suggestion(name, self.0.clip_names.iter()));
            Error::new(ErrorKind::NotFound, message)
        })
    }

    /// One that has no clips.
    pub(crate) fn of_meshes(file: &str, rig: &Rig, [meshes, hidden_meshes]: [Vec<Mesh>; 2], limits: Limits) -> Self {
        let (clips, clip_names, only_clip, warnings) = Default::default();
        let (file, rig) = (file.to_owned(), rig.clone());
        Self(Arc::new(Data { file, rig, clips, clip_names, only_clip, meshes, hidden_meshes, warnings, limits }))
    }

    /// This model with other clips, which have names of their own.
    pub(crate) fn with_clips(&self, clips: Vec<RawClip>) -> Result<Self> {
        let Data { clips, clip_names, only_clip, .. } = Data::clone(&Self::new(self.rig().clone(), clips)?.0);
        Ok(Self(Arc::new(Data { clips, clip_names, only_clip, ..Data::clone(&self.0) })))
    }

    pub(crate) fn limits(&self) -> &Limits {
        &self.0.limits
    }

    pub(crate) fn find_clip(&self, name: &str) -> Option<&RawClip> {
        self.0.clips.get(self.0.clip_names.index(name).or_else(|| name.strip_prefix('#')?.parse().ok())?)
    }

    /// The clip that is meant when none is named. Tools often write an empty one beside it.
    pub(crate) fn only_clip(&self) -> Option<&RawClip> {
        self.0.clips.get(self.0.only_clip?)
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Model").field("file", &self.0.file).field("rig", self.rig()).finish_non_exhaustive()
    }
}
