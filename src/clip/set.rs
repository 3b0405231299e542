//! Clips by name.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Clip;
use crate::base::error::{Error, Result};
use crate::rig::Rig;

/// Named clips for one rig: those of a graph, or a pack that is loaded while the game runs.
///
/// Dropping a pack unloads it. A clip that is still playing stays until it has faded out.
#[derive(Clone, Debug)]
pub struct ClipSet {
    rig: Rig,
    clips: Arc<BTreeMap<String, Clip>>,
    /// The names of the clips in the rig's file, in its order, for finding `#3`.
    in_file: Arc<[String]>,
}

impl ClipSet {
    /// An empty set.
    pub fn new(rig: &Rig) -> Self {
        Self { rig: rig.clone(), clips: Arc::default(), in_file: Arc::default() }
    }

    /// The rig that its clips fit.
    pub fn rig(&self) -> &Rig {
        &self.rig
    }

    /// Adds a clip under `name`, in place of any that had it.
    ///
    /// # Errors
    /// If the clip is for another rig.
    pub fn insert(&mut self, name: impl Into<String>, clip: Clip) -> Result<()> {
        clip.check_fits(&self.rig)?;
        Arc::make_mut(&mut self.clips).insert(name.into(), clip);
        Ok(())
    }

    /// Takes a clip out.
    pub fn remove(&mut self, name: &str) -> Option<Clip> {
        Arc::make_mut(&mut self.clips).remove(name)
    }

    /// The clip with this name.
    ///
    /// # Errors
    /// If there is none; the message has the nearest name.
    pub fn get(&self, name: &str) -> Result<&Clip> {
        self.find(name).ok_or_else(|| Error::not_found("clip", name, self.iter().map(|(name, _)| name)))
    }

    /// Every clip, in order of name.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &Clip)> {
        self.clips.iter().map(|(name, clip)| (name.as_str(), clip))
    }

    /// Whether it has a clip of this name.
    pub fn contains(&self, name: &str) -> bool {
        self.find(name).is_some()
    }

    /// How many clips it has.
    pub fn len(&self) -> usize {
        self.clips.len()
    }

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        self.clips.is_empty()
    }

    pub(crate) fn find(&self, name: &str) -> Option<&Clip> {
        let by_index = || self.in_file.get::<usize>(name.strip_prefix('#')?.parse().ok()?);
        self.clips.get(name).or_else(|| self.clips.get(by_index()?))
    }

    /// The same clips, for a rig that accepts theirs.
    pub(crate) fn for_rig(&self, rig: &Rig) -> Self {
        Self { rig: rig.clone(), ..self.clone() }
    }

    pub(crate) fn number<'a>(&mut self, names_in_file: impl Iterator<Item = &'a str>) {
        self.in_file = names_in_file.map(str::to_owned).collect();
    }
}

impl Clip {
    pub(crate) fn check_fits(&self, rig: &Rig) -> Result<()> {
        if rig.accepts(self.rig()) {
            return Ok(());
        }
        if self.rig().accepts(rig) {
            let way_out = "give the graph its pack with `GraphDef::with_clips`, or declare them in its `curves`";
            return Err(Error::handle(format!("clip `{}` has curves that this rig lacks; {way_out}", self.name())));
        }
        let way_out = "make it for this one with `Model::clip_for`, or load its pack with `Loader::load_pack_for`";
        Err(Error::handle(format!("clip `{}` is for another rig; {way_out}", self.name())))
    }
}
