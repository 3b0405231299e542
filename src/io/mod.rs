//! Graph files: RON text to builder calls, with the place of everything in it.

mod avatar;
mod background;
mod clips;
mod document;
mod expansion;
#[cfg(feature = "gltf")]
mod export;

pub(crate) mod import;
mod jobs;
mod matching;
mod model;
mod nodes;
mod reader;
mod starter;
mod syntax;
mod timeline;
mod watcher;

use std::fmt;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::de::DeserializeOwned;

use crate::base::error::{Error, ErrorKind, Result};
use crate::base::limits::Limits;
use crate::character::Character;
use crate::clip::ClipSet;
use crate::inspect::Recording;
use crate::io::import::files::{Files, NamedBy, Stamps};
use crate::job::{BatchJob, Batched, Job, JobSetup, LogicNode, Steerer};
use crate::model::Model;
use crate::program::{GraphBuilder, GraphDef};
use crate::rig::Rig;
use crate::state::LoadReport;

pub use background::Loading;
#[cfg(feature = "gltf")]
pub use export::Export;
pub use starter::StarterGraph;
pub use watcher::Watcher;

use clips::ClipMaker;
use document::Document;
use jobs::{JobKinds, Role};

/// Reads graph files, clip packs and models. It knows the host's jobs and limits, and where bytes come from.
#[derive(Clone, Default)]
#[must_use]
pub struct Loader {
    files: Files,
    jobs: JobKinds,
    keeps_models: bool,
}

impl Loader {
    /// A loader that reads from the disk.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads every file through `read`, as from an archive. A path is the one given, joined with those in the files.
    pub fn files(mut self, read: impl Fn(&Path) -> io::Result<Vec<u8>> + Send + Sync + 'static) -> Self {
        self.files.host = Some(Arc::new(read));
        self
    }

    /// Lets a model's buffers lie outside its folder. By default that is refused, as models may come from anyone.
    pub fn buffers_anywhere(mut self) -> Self {
        self.files.buffers_anywhere = true;
        self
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
        self
    }

    /// Holds each load, and the models and graphs that it makes, to these limits in place of the default ones.
    pub fn limits(mut self, limits: Limits) -> Self {
        self.files.limits = limits;
        self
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

    /// Reads a model.
    ///
    /// # Errors
    /// If the file or one of its buffers cannot be read, is damaged, or is past a limit.
    pub fn load_model(&self, path: impl AsRef<Path>) -> Result<Model> {
        import::load(&self.files.afresh(), path.as_ref(), NamedBy::Host)
    }

    /// Reads a file of what [`Recording::to_json`] wrote, to be played on a new character of `def`.
    ///
    /// # Errors
    /// If it cannot be read or is past a limit, or as for [`Recording::from_json`].
    pub fn load_recording(&self, path: impl AsRef<Path>, def: &GraphDef) -> Result<Recording> {
        let (path, files) = (path.as_ref(), self.files.afresh());
        let bytes = files.read(path, NamedBy::Host, files.limits.on_file())?;
        Recording::from_source(&reader::decode(&path.display().to_string(), &bytes)?, def)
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

    /// Reads a graph file, with the files that it names.
    ///
    /// # Errors
    /// With the file, line and column of every problem found.
    pub fn load(&self, path: impl AsRef<Path>) -> Result<GraphDef> {
        self.logged(|loader| loader.graph(loader.document(path.as_ref())?)).0
    }

    /// Reads a graph from text, as if it were in the file at `path`.
    ///
    /// # Errors
    /// As for [`load`](Self::load).
    pub fn load_str(&self, text: &str, path: impl AsRef<Path>) -> Result<GraphDef> {
        self.logged(|loader| loader.graph(Document::read(loader, path.as_ref(), text.as_bytes())?)).0
    }

    /// Reads a clip pack: a graph file that needs no `root`. The pack holds what its `clips` table lists or, with no
    /// table, every clip in its rig's file.
    ///
    /// # Errors
    /// As for [`load`](Self::load).
    pub fn load_pack(&self, path: impl AsRef<Path>) -> Result<ClipSet> {
        self.afresh().pack(path.as_ref(), None)
    }

    /// Reads a clip pack for a rig that is already in use, such as [`GraphDef::rig`], matching joints by name. If it
    /// has curves that the rig lacks, its clips are for the graph that [`GraphDef::with_clips`] makes with it.
    ///
    /// # Errors
    /// As for [`load`](Self::load).
    pub fn load_pack_for(&self, path: impl AsRef<Path>, rig: &Rig) -> Result<ClipSet> {
        self.afresh().pack(path.as_ref(), Some(rig))
    }

    /// A loader for one load.
    fn afresh(&self) -> Self {
        Self { files: self.files.afresh(), jobs: self.jobs.clone(), ..*self }
    }

    /// Runs a load, and returns the files that it tried to read.
    fn logged<T>(&self, load: impl FnOnce(&Self) -> T) -> (T, Stamps) {
        let mut loader = self.afresh();
        loader.files.log = Some(Arc::default());
        (load(&loader), loader.files.logged())
    }

    fn document(&self, path: &Path) -> Result<Document> {
        Document::read(self, path, &self.files.read(path, NamedBy::Host, self.files.limits.on_text())?)
    }

    /// A builder with the document's clips.
    fn builder(&self, document: &Document, rig: Option<&Rig>, all: bool) -> Result<GraphBuilder> {
        let mut model = self.model_of(document)?;
        if let Some(avatar) = &document.avatar {
            let applied = avatar::apply(&self.files, &model, &avatar.value, NamedBy::Graph);
            model = applied.map_err(|error| avatar.locate(error))?;
        }
        let file = document.rig.as_ref().map_or_else(|| document.start.clone(), |file| file.with(()));
        let rig = rig.unwrap_or(model.rig()).with_curves(document.all_curves()).map_err(|error| file.locate(error))?;
        let mut builder = GraphDef::builder(&rig).limits(self.files.limits);
        ClipMaker { files: &self.files, document, model: &model, rig: &rig, others: Default::default() }
            .add_to(&mut builder, all)?;
        builder.model = self.keeps_models.then_some(model);
        Ok(builder)
    }

    fn graph(&self, mut document: Document) -> Result<GraphDef> {
        let Some(root) = document.root.take() else {
            let error = if document.clips.is_empty() {
                Error::invalid("the graph needs a `root`: the node whose pose is the character's")
            } else {
                Error::new(
                    ErrorKind::NoRoot,
                    "this is a clip pack, which `Loader::load_pack` reads; a graph needs a `root`",
                )
            };
            return Err(document.start.locate(error));
        };
        document.check_written_out(&self.files.limits)?;
        let builder = self.builder(&document, None, true)?;
        let Document { params, mut goals, masks, subgraphs, start, .. } = document;
        let files = self.files.logged().into_keys().collect();
        let goals = params.iter().filter_map(|(name, _)| goals.remove_entry(&name.value)).collect();
        let builder = GraphBuilder { params, goals, masks: masks.into_iter().collect(), subgraphs, files, ..builder };
        builder.build(root).map_err(|error| start.locate(error))
    }

    fn pack(&self, path: &Path, rig: Option<&Rig>) -> Result<ClipSet> {
        let document = self.document(path)?;
        let builder = self.builder(&document, rig, document.clips.is_empty())?;
        Error::gather(builder.errors).map(|()| builder.clips)
    }
}

impl GraphDef {
    /// Reads a graph file from the disk. A [`Loader`] reads those that use the host's jobs.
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
