//! What one model file holds: a rig, its clips' keys, and its meshes.

pub(crate) mod convert;

use std::fmt;
use std::sync::Arc;

use crate::base::error::{Diagnostic, Error, ErrorKind, Result, check_range, suggestion};
use crate::base::limits::Limits;
use crate::clip::{Clip, ClipSettings, RawClip, Target};
use crate::mesh::Mesh;
use crate::retarget::Avatar;
use crate::rig::{AvatarSettings, Names, Rig};

/// A rig with its clips and meshes, from a file or from plain arrays. Cloning shares it.
///
/// It keeps clips as their original keys. The [`Clip`]s made from it do not refer to it, so it can be dropped then.
#[derive(Clone)]
pub struct Model(Arc<Data>);

#[derive(Clone)]
struct Data {
    file: String,
    rig: Rig,
    clips: Arc<[RawClip]>,
    clip_names: Names,
    only_clip: Option<usize>,
    meshes: Vec<Mesh>,
    warnings: Vec<Diagnostic>,
    /// Those that it was loaded under, which its clips are made under too.
    limits: Limits,
}

/// What an importer found.
pub(crate) struct Contents {
    pub rig: Rig,
    pub clips: Vec<RawClip>,
    pub meshes: Vec<Mesh>,
    pub warnings: Vec<String>,
}

impl Model {
    /// A model from plain arrays.
    ///
    /// # Errors
    /// If a track is malformed, or animates what the rig lacks.
    pub fn new(rig: Rig, clips: Vec<RawClip>) -> Result<Self> {
        let contents = Contents { rig, clips, meshes: Vec::new(), warnings: Vec::new() };
        Self::from_contents("the model", contents, Limits::default())
    }

    pub(crate) fn from_contents(file: &str, contents: Contents, limits: Limits) -> Result<Self> {
        let Contents { rig, mut clips, meshes, warnings } = contents;
        let name = |(index, clip): (usize, &RawClip)| match clip.name.as_str() {
            "" => format!("#{index}"),
            name => name.to_owned(),
        };
        let clip_names = Names::new(clips.iter().enumerate().map(name).collect(), 0..clips.len());
        for (clip, name) in clips.iter_mut().zip(clip_names.iter()) {
            name.clone_into(&mut clip.name);
            clip.check(&rig)?;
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
        let (bare, hierarchy) = (self.meshes().is_empty(), self.rig().hierarchy());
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
        Avatar::new(&rig)?;
        Ok(Self(Arc::new(Data { rig, ..Data::clone(&self.0) })))
    }

    /// Its rig.
    pub fn rig(&self) -> &Rig {
        &self.0.rig
    }

    /// Its meshes, in the file's order.
    pub fn meshes(&self) -> &[Mesh] {
        &self.0.meshes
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

    /// Those clips' names.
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
