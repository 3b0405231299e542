//! Loading: graph files, bundles and models.

mod args;
mod background;
mod bundle;
mod expansion;
#[cfg(feature = "gltf")]
mod export;
pub(crate) mod import;
mod jobs;
mod named;
#[cfg(not(bundles_only))]
mod starter;
#[cfg(not(bundles_only))]
mod text;
mod watcher;

use std::fmt;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::de::DeserializeOwned;

use crate::base::cache::Cache;
#[cfg(bundles_only)]
use crate::base::error::Error;
use crate::base::error::Result;
use crate::base::limits::Limits;
use crate::character::Character;
use crate::clip::ClipSet;
use crate::io::import::files::{BUNDLE_START, Files, NamedBy, Opened, Stamps};
use crate::job::{BatchJob, Batched, Job, JobSetup, LogicNode, Steerer};
use crate::model::Model;
use crate::program::GraphDef;
use crate::rig::Rig;
use crate::state::LoadReport;

pub use background::Loading;
pub use bundle::Bundle;
#[cfg(not(bundles_only))]
pub use bundle::{BundleSettings, Bundled, BundledClip};
#[cfg(feature = "gltf")]
pub use export::Exported;
#[cfg(not(bundles_only))]
pub use starter::StarterGraph;
pub use watcher::Watcher;

use jobs::{JobKinds, Role};

/// Reads graph files, clip packs, bundles and models. It knows the host's jobs and limits, and where bytes come from.
///
/// A loader and its clones make nothing twice. While anything still has a clip that they made, a load whose files and
/// settings would give the same clip shares that one. So keep one loader, and graphs load again quickly.
#[derive(Clone, Default)]
#[must_use]
pub struct Loader {
    files: Files,
    jobs: JobKinds,
    keeps_models: bool,
    has_lazy_clips: bool,
    cache: Arc<Cache>,
    #[cfg(not(bundles_only))]
    memory: Arc<text::Memory>,
}

impl Loader {
    /// A loader that reads from the disk.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads every file through `read`, as from an archive. A path is the one given, joined with those in the files,
    /// and has `/` between its parts on every system.
    pub fn files(mut self, read: impl Fn(&Path) -> io::Result<Vec<u8>> + Send + Sync + 'static) -> Self {
        self.files.host = Some(Arc::new(read));
        self
    }

    /// Lets a model's buffers lie outside its folder. By default that is refused, as models may come from anyone.
    pub fn buffers_anywhere(mut self) -> Self {
        self.files.buffers_anywhere = true;
        self.forgetful()
    }

    /// Refuses every file that is not in this folder or below it: the one that a load is given, and its includes, models,
    /// buffers and avatar files. On the disk, links may not lead out either, and only plain files are opened.
    ///
    /// ```
    /// let mods = playgraph::Loader::new().confine_to("graphs");
    /// let error = mods.load("graphs/hero.ron").unwrap_err(); // its rig is "../assets/mannequin.glb"
    /// assert!(error.to_string().contains("outside `graphs`"));
    /// ```
    pub fn confine_to(mut self, folder: impl Into<PathBuf>) -> Self {
        self.files.confined_to = Some(folder.into());
        self.forgetful()
    }

    /// Holds each load, and the models and graphs that it makes, to these limits in place of the default ones.
    pub fn limits(mut self, limits: Limits) -> Self {
        self.files.limits = limits;
        self.forgetful()
    }

    /// Lets graph files use `Job(kind: "..", args: {..})`. `make` gets the arguments, as any type that serde reads.
    pub fn job<A: DeserializeOwned, J: Job>(
        mut self,
        kind: impl Into<String>,
        make: impl Fn(A, &mut JobSetup) -> Result<J> + Send + Sync + 'static,
    ) -> Self {
        self.jobs.add(&kind.into(), make);
        self
    }

    /// As [`job`](Self::job), for a batch job. It works on the first of the node's inputs.
    pub fn batch_job<A: DeserializeOwned, J: BatchJob>(
        mut self,
        kind: impl Into<String>,
        make: impl Fn(A, &mut JobSetup) -> Result<J> + Send + Sync + 'static,
    ) -> Self {
        self.jobs.add(&kind.into(), move |args, setup| make(args, setup).map(Batched::new));
        self
    }

    /// Lets graph files use `Logic(kind: "..", args: {..}, inputs: [..])`, as [`job`](Self::job) does `Job`.
    pub fn logic<A: DeserializeOwned, L: LogicNode>(
        mut self,
        kind: impl Into<String>,
        make: impl Fn(A, &mut JobSetup) -> Result<L> + Send + Sync + 'static,
    ) -> Self {
        self.jobs.add_boxed((Role::Logic, &kind.into()), move |args, setup| Ok(Box::new(Steerer(make(args, setup)?))));
        self
    }

    /// Has a job or a logic node that it does not know show its first input, with a [warning](GraphDef::warnings). That
    /// suits a tool that opens a game's graphs. A name that looks like a slip for a known one is still an error.
    pub fn pass_unknown_jobs(mut self) -> Self {
        self.jobs.passes_unknown = true;
        self
    }

    /// Has each graph keep the model that it names as its `rig`, for [`GraphDef::model`](crate::GraphDef::model). By
    /// default its meshes and keys are dropped once the clips are made.
    ///
    /// ```
    /// let def = playgraph::Loader::new().keep_models().load("graphs/hero.ron")?;
    /// assert!(def.model().is_some_and(|model| !model.meshes().is_empty()));
    /// # Ok::<(), playgraph::Error>(())
    /// ```
    pub fn keep_models(self) -> Self {
        Self { keeps_models: true, ..self }
    }

    /// Has a graph put off making the clips that come with its rig's file, unless its nodes or its `clips` table name them.
    /// Each is made when it is first asked for, as by [`Character::play`], and any error waits until then too. The
    /// graph lists no warnings about them.
    ///
    /// That suits tools. A game would stall in the frame that asks, and keeps the model's keys in memory.
    pub fn lazy_clips(self) -> Self {
        Self { has_lazy_clips: true, ..self }
    }

    /// Reads a model. A bundle's has its rig and meshes, and no clips.
    ///
    /// # Errors
    /// If the file or one of its buffers cannot be read, is damaged, or is past a limit.
    pub fn load_model(&self, path: impl AsRef<Path>) -> Result<Model> {
        let (loader, path) = (self.afresh(), path.as_ref());
        match loader.sniff(path, loader.files.open(path, NamedBy::Host, loader.files.limits.on_file())?)? {
            FileContents::Bundle(bundle) => bundle.model(),
            FileContents::Other(bytes) => import::from_file(&bytes, &loader.files, path),
        }
    }

    /// Has a character [load](Character::load_state) a file of what [`Character::save_state`] wrote.
    ///
    /// # Errors
    /// If it cannot be read or is past a limit, or as for [`Character::load_state`].
    pub fn load_state(&self, path: impl AsRef<Path>, character: &mut Character) -> Result<LoadReport> {
        let (path, files) = (path.as_ref(), self.files.afresh());
        let bytes = files.read(path, NamedBy::Host, files.limits.on_file())?;
        character.load_state(&bytes).map_err(|error| error.located(&path.display().to_string(), None))
    }

    /// Reads a graph file, with the files that it names, or a [`Bundle`].
    ///
    /// # Errors
    /// With the file, line and column of every problem found.
    pub fn load(&self, path: impl AsRef<Path>) -> Result<GraphDef> {
        self.logged(|loader| loader.graph_at(path.as_ref())).0
    }

    /// Reads a clip pack: a graph file that needs no `root`. The pack holds what its `clips` table lists or, with no
    /// table, every clip in its rig's file. A bundle gives all its clips.
    ///
    /// # Errors
    /// As for [`load`](Self::load).
    pub fn load_pack(&self, path: impl AsRef<Path>) -> Result<ClipSet> {
        self.afresh().pack_at(path.as_ref(), None)
    }

    /// Reads a clip pack for a rig that is already in use, such as [`GraphDef::rig`], matching joints by name. If it
    /// has curves that the rig lacks, its clips are for the graph that [`GraphDef::with_clips`] makes with it. A bundle's
    /// clips are not converted again, so it has to have been made for that rig.
    ///
    /// # Errors
    /// As for [`load`](Self::load).
    pub fn load_pack_for(&self, path: impl AsRef<Path>, rig: &Rig) -> Result<ClipSet> {
        self.afresh().pack_at(path.as_ref(), Some(rig))
    }

    /// For the command and the viewer, which draw materials: a model's JSON and buffers, or None if it is not glTF.
    #[cfg(feature = "gltf")]
    #[doc(hidden)]
    pub fn unpack_gltf(&self, bytes: &[u8], path: &Path) -> Result<Option<(serde_json::Value, Vec<Vec<u8>>)>> {
        import::gltf::unpack(bytes, &self.files.afresh(), path)
    }

    /// For the command and the viewer, which read textures: a file, under this loader's confinement and limits.
    #[doc(hidden)]
    pub fn read_bytes(&self, path: &Path) -> Result<Vec<u8>> {
        self.files.afresh().read(path, NamedBy::Graph, self.files.limits.on_file())
    }

    /// A loader for one load.
    fn afresh(&self) -> Self {
        Self { files: self.files.afresh(), ..self.clone() }
    }

    /// With nothing that was loaded under other rules.
    fn forgetful(self) -> Self {
        let Self { files, jobs, keeps_models, has_lazy_clips, .. } = self;
        Self { files, jobs, keeps_models, has_lazy_clips, ..Self::default() }
    }

    /// Runs a load, and returns the files that it tried to read.
    fn logged<T>(&self, load: impl FnOnce(&Self) -> T) -> (T, Stamps) {
        let mut loader = self.afresh();
        loader.files.log = Some(Arc::default());
        (load(&loader), loader.files.logged())
    }

    fn graph_at(&self, path: &Path) -> Result<GraphDef> {
        match self.contents(path, NamedBy::Host)? {
            FileContents::Bundle(bundle) => bundle.graph(),
            FileContents::Other(text) => self.graph_of_text(path, &text),
        }
    }

    fn pack_at(&self, path: &Path, rig: Option<&Rig>) -> Result<ClipSet> {
        match self.contents(path, NamedBy::Host)? {
            FileContents::Bundle(bundle) => bundle.clips_for(rig),
            FileContents::Other(text) => self.pack_of_text(path, &text, rig),
        }
    }

    fn contents(&self, path: &Path, by: NamedBy) -> Result<FileContents> {
        self.sniff(path, self.files.open(path, by, self.files.limits.on_text())?)
    }

    fn sniff(&self, path: &Path, opened: Opened) -> Result<FileContents> {
        match opened {
            Opened::Bytes(bytes) if !bytes.starts_with(BUNDLE_START) => Ok(FileContents::Other(bytes)),
            bundle => Bundle::open(self, path, bundle).map(FileContents::Bundle),
        }
    }
}

/// A file that has been opened, and may be a bundle.
enum FileContents {
    Bundle(Bundle),
    Other(Vec<u8>),
}

#[cfg(bundles_only)]
impl Loader {
    fn graph_of_text<T>(&self, path: &Path, _: &[u8]) -> Result<T> {
        let message = "this is not a bundle, and playgraph-runtime reads nothing else; `playgraph bundle` makes one";
        Err(Error::invalid(message).located(&path.display().to_string(), None))
    }

    fn pack_of_text(&self, path: &Path, text: &[u8], _: Option<&Rig>) -> Result<ClipSet> {
        self.graph_of_text(path, text)
    }
}

impl GraphDef {
    /// Reads a graph file or a bundle from the disk. A [`Loader`] reads those that use the host's jobs.
    ///
    /// # Errors
    /// With the file, line and column of every problem found.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Loader::new().load(path)
    }
}

impl fmt::Debug for Loader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Loader").finish_non_exhaustive()
    }
}
