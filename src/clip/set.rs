//! Clips by name.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use super::Clip;
use crate::base::error::{Error, Result};
use crate::rig::Rig;

/// Named clips for one rig: those of a graph, or a pack that is loaded while the game runs.
///
/// Dropping a pack unloads it. A clip that is still playing stays until it has faded out.
#[derive(Clone, Debug)]
pub struct ClipSet {
    rig: Rig,
    clips: Arc<BTreeMap<String, Entry>>,
    /// The names of the clips in the rig's file, in its order, for finding `#3`.
    pub(crate) in_file: Arc<[String]>,
}

type MakeClip = Box<dyn FnOnce() -> Result<Clip> + Send>;

#[derive(Clone)]
enum Entry {
    Made(Clip),
    Lazy(Arc<LazyClip>),
}

/// A clip that is made when it is first asked for.
struct LazyClip {
    clip: LazyLock<Result<Clip>, MakeClip>,
    is_made: AtomicBool,
}

// A panic in making it poisons the lock, so nothing half made can be seen.
impl std::panic::RefUnwindSafe for LazyClip {}

impl Entry {
    fn get(&self) -> Result<&Clip> {
        match self {
            Self::Made(clip) => Ok(clip),
            Self::Lazy(lazy) => {
                let clip = lazy.clip.as_ref().map_err(Error::clone);
                lazy.is_made.store(true, Ordering::Relaxed);
                clip
            }
        }
    }

    fn if_made(&self) -> Option<&Clip> {
        let is_waiting = matches!(self, Self::Lazy(lazy) if !lazy.is_made.load(Ordering::Relaxed));
        if is_waiting { None } else { self.get().ok() }
    }
}

impl fmt::Debug for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.if_made() {
            Some(clip) => clip.fmt(f),
            None => f.write_str("(not made)"),
        }
    }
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
        Arc::make_mut(&mut self.clips).insert(name.into(), Entry::Made(clip));
        Ok(())
    }

    /// Takes a clip out.
    pub fn remove(&mut self, name: &str) -> Option<Clip> {
        Arc::make_mut(&mut self.clips).remove(name)?.get().ok().cloned()
    }

    /// The clip with this name.
    ///
    /// # Errors
    /// If there is none; the message has the nearest name. Or if it is [lazy](crate::Loader::lazy_clips), and cannot be made.
    pub fn get(&self, name: &str) -> Result<&Clip> {
        self.entry(name).ok_or_else(|| Error::not_found("clip", name, self.names()))?.get()
    }

    /// Every clip, in order of name. It makes those that are lazy, and leaves out any that cannot be made.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &Clip)> {
        let count = self.clips.values().filter(|entry| entry.get().is_ok()).count();
        let mut made = self.made();
        (0..count).map(move |_| made.next().expect("they have been counted"))
    }

    /// Whether it has a clip of this name.
    pub fn contains(&self, name: &str) -> bool {
        self.entry(name).is_some()
    }

    /// How many clips it has.
    pub fn len(&self) -> usize {
        self.clips.len()
    }

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        self.clips.is_empty()
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.clips.keys().map(String::as_str)
    }

    /// The clips that are in memory, and so may be playing.
    pub(crate) fn made(&self) -> impl Iterator<Item = (&str, &Clip)> {
        self.clips.iter().filter_map(|(name, entry)| Some((name.as_str(), entry.if_made()?)))
    }

    /// `make` has to give a clip that fits.
    pub(crate) fn insert_lazy(&mut self, name: String, make: impl FnOnce() -> Result<Clip> + Send + 'static) {
        let lazy = LazyClip { clip: LazyLock::new(Box::new(make)), is_made: false.into() };
        Arc::make_mut(&mut self.clips).insert(name, Entry::Lazy(Arc::new(lazy)));
    }

    pub(crate) fn find(&self, name: &str) -> Option<&Clip> {
        self.entry(name)?.get().ok()
    }

    fn entry(&self, name: &str) -> Option<&Entry> {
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
