//! Making a bundle from a graph file or a clip pack.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::container::Draft;
use super::graph::{Description, StoredJob};
use super::{CLIP, GRAPH, MATCHING, MESHES, NUMBERS, RIG};
use crate::base::error::{Diagnostic, Error, Result};
use crate::base::save::replace;
use crate::base::stored::{Link, Stored, Writer};
use crate::clip::Clip;
use crate::def::{JobFactory, JobOrigin, NodeDef};
use crate::io::Loader;
use crate::io::jobs::{Args, NamedJob};
use crate::io::named::NamedClips;
use crate::mesh::Mesh;
use crate::program::GraphBuilder;
use crate::rig::Rig;

/// What goes into a bundle.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct BundleSettings {
    has_no_meshes: bool,
    drops_unused_clips: bool,
    rig: Option<Rig>,
}

impl BundleSettings {
    /// Every clip that the graph knows, and its model's meshes.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether it has the meshes. A server has no use for them, nor has an engine that draws its own.
    pub fn meshes(self, meshes: bool) -> Self {
        Self { has_no_meshes: !meshes, ..self }
    }

    /// Whether it has the clips that come with the rig's file, and that no node, subgraph, cue or `clips` table names.
    pub fn unused_clips(self, unused_clips: bool) -> Self {
        Self { drops_unused_clips: !unused_clips, ..self }
    }

    /// Converts the clips for this rig, as [`Loader::load_pack_for`] does, and leaves the meshes out.
    pub fn for_rig(self, rig: &Rig) -> Self {
        Self { rig: Some(rig.clone()), ..self }
    }
}

/// A bundle that has been made, and what is in it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Bundled {
    /// The file.
    pub bytes: Vec<u8>,
    /// Its clips, in order of name.
    pub clips: Vec<BundledClip>,
    /// The clips that were left out as unused.
    pub dropped: Vec<String>,
    /// The bytes that motion matchers' data takes.
    pub matching_bytes: usize,
    /// The bytes that meshes take.
    pub mesh_bytes: usize,
    /// The files that it was made from, for a build script's `cargo::rerun-if-changed`.
    pub files: Vec<PathBuf>,
    /// What is odd about the graph or its clips.
    pub warnings: Vec<Diagnostic>,
}

/// One clip of a bundle.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BundledClip {
    /// Its name.
    pub name: String,
    /// Its length.
    pub seconds: f64,
    /// What it takes in the file.
    pub bytes: usize,
    /// What it takes once it is loaded, as [`Clip::bytes`] gives it.
    pub bytes_in_memory: usize,
    /// As [`Clip::packing_error`] gives it.
    pub packing_error: f32,
}

impl Bundled {
    /// Writes the file in one step, so that a reader sees the old bundle or the new one, whole.
    ///
    /// # Errors
    /// If it cannot be written. Any old file is then as it was.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        replace(path.as_ref(), &[&self.bytes])
    }
}

impl Loader {
    /// Makes a [`Bundle`](super::Bundle) of a graph file or a clip pack. The same files give the same bytes.
    ///
    /// ```
    /// use playgraph::{BundleSettings, Loader};
    ///
    /// let bundled = Loader::new().bundle("graphs/hero.ron", &BundleSettings::new().meshes(false))?;
    /// let def = Loader::new().open_bundle_bytes(bundled.bytes)?.graph()?;
    /// # Ok::<(), playgraph::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`load`](Self::load), or if the bundle would be past one of this loader's limits.
    pub fn bundle(&self, graph: impl AsRef<Path>, settings: &BundleSettings) -> Result<Bundled> {
        let loader = Self { keeps_models: true, has_lazy_clips: settings.drops_unused_clips, ..self.clone() };
        let (bundled, files) = loader.logged(|loader| loader.bundle_now(graph.as_ref(), settings));
        bundled.map(|bundled| Bundled { files: files.into_keys().collect(), ..bundled })
    }

    fn bundle_now(&self, path: &Path, settings: &BundleSettings) -> Result<Bundled> {
        let (document, rig) = (self.document(path)?, settings.rig.as_ref());
        let (listed, has_root) = (BTreeSet::from_iter(document.clips.keys().cloned()), document.root.is_some());
        let mut bundled = if has_root {
            let def = self.graph(document, rig)?;
            let bundled = write(def.ingredients(), Some(def.description().0), &listed, settings)?;
            Bundled { warnings: def.warnings().to_vec(), ..bundled }
        } else {
            let (builder, whole) =
                (self.builder(&document, rig, listed.is_empty())?, settings.clone().unused_clips(true));
            Error::gather(builder.errors.iter().cloned())?;
            let warnings = builder.warnings.iter().flat_map(Error::diagnostics).cloned().collect();
            Bundled { warnings, ..write(&builder, None, &listed, &whole)? }
        };
        let bytes = Arc::new(std::mem::take(&mut bundled.bytes));
        let checked = self.check_bundle(SharedBytes(bytes.clone()), has_root);
        checked.map_err(|error| error.context(format_args!("the bundle of {} would not open", path.display())))?;
        Ok(Bundled { bytes: Arc::unwrap_or_clone(bytes), ..bundled })
    }

    /// A bundle that the game could not open should fail its build. A loader with nothing in memory reads every part.
    fn check_bundle(&self, bytes: SharedBytes, has_root: bool) -> Result<()> {
        let bundle = self.clone().forgetful().open_bundle_bytes(bytes)?;
        if has_root { bundle.graph().map(drop) } else { bundle.clips().and(bundle.model()).map(drop) }
    }
}

struct SharedBytes(Arc<Vec<u8>>);

impl AsRef<[u8]> for SharedBytes {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

/// The clips that have been added to a draft, with their places.
#[derive(Default)]
struct Added(Vec<(Clip, usize)>);

impl Added {
    fn places(&self, links: &[Link]) -> Result<Vec<usize>> {
        let place = |link: &Link| Some(self.0.iter().find(|(clip, _)| Some(clip) == link.downcast_ref())?.1);
        let missing = || Error::invalid("a cue's clip has been replaced by another of its name");
        links.iter().map(|link| place(link).ok_or_else(missing)).collect()
    }
}

fn write(
    builder: &GraphBuilder,
    root: Option<&NodeDef>,
    listed: &BTreeSet<String>,
    settings: &BundleSettings,
) -> Result<Bundled> {
    let GraphBuilder { clips, params, goals, masks, subgraphs, databases, model, .. } = builder.clone();
    let description = root.map(|root| Description { params, goals, masks, subgraphs, root: root.clone() });
    let named = description.as_ref().map_or_else(NamedClips::default, Description::named_clips);
    // With lazy clips, one that a cue names has been made.
    let is_cued = |name: &str| clips.made().any(|(_, clip)| clip.cue_clips().any(|cued| cued.name() == name));
    let is_kept = |name: &&str| {
        !settings.drops_unused_clips || listed.contains(*name) || named.has(name, &clips.in_file) || is_cued(name)
    };
    let (kept, dropped): (Vec<_>, Vec<_>) = clips.names().partition(is_kept);
    let mut kept = kept.into_iter().map(|name| Ok((name, clips.get(name)?))).collect::<Result<Vec<_>>>()?;
    kept.sort_by_key(|(_, clip)| clip.is_made_of_others());

    let (mut draft, mut added, mut reports) = (Draft::default(), Added::default(), Vec::new());
    draft.add((RIG, ""), Vec::new(), &Writer::of(clips.rig()).bytes);
    draft.add((NUMBERS, ""), Vec::new(), &Writer::of(&clips.in_file).bytes);
    for (name, clip) in kept {
        let mut part = Writer::default();
        clip.write_whole(&mut part);
        added.0.push((clip.clone(), draft.add((CLIP, name), added.places(&part.links)?, &part.bytes)));
        let (name, seconds, bytes) = (name.to_owned(), clip.seconds(), part.bytes.len());
        reports.push(BundledClip {
            name,
            seconds,
            bytes,
            bytes_in_memory: clip.bytes(),
            packing_error: clip.packing_error(),
        });
    }
    reports.sort_by(|a, b| a.name.cmp(&b.name));
    let (mut matching_bytes, mut meshes) = (0, Writer::default());
    for data in &databases {
        let mut part = Writer::default();
        data.write(&mut part);
        draft.add((MATCHING, ""), added.places(&part.links)?, &part.bytes);
        matching_bytes += part.bytes.len();
    }
    if let Some(description) = &description {
        draft.add((GRAPH, ""), Vec::new(), &graph_part(description)?);
    }
    let has_meshes = !settings.has_no_meshes && settings.rig.is_none();
    if let Some(model) = model.filter(|model| has_meshes && model.meshes().len() + model.hidden_meshes().len() > 0) {
        Mesh::write_all(model.meshes(), &mut meshes);
        Mesh::write_all(model.hidden_meshes(), &mut meshes);
        draft.add((MESHES, ""), Vec::new(), &meshes.bytes);
    }
    let (dropped, mesh_bytes, files, warnings) =
        (dropped.into_iter().map(str::to_owned).collect(), meshes.bytes.len(), Vec::new(), Vec::new());
    Ok(Bundled { bytes: draft.finish(), clips: reports, dropped, matching_bytes, mesh_bytes, files, warnings })
}

fn graph_part(description: &Description) -> Result<Vec<u8>> {
    let stored = |link: &Link| {
        let named = match link.downcast_ref::<JobFactory>().map(|factory| &factory.origin) {
            Some(JobOrigin::BuiltIn(recipe)) => return Ok(StoredJob::BuiltIn(recipe.to_vec())),
            Some(JobOrigin::Named(named)) => named.downcast_ref::<NamedJob>(),
            _ => None,
        };
        let NamedJob { role, kind, args } =
            named.ok_or_else(|| Error::invalid("a job that was made in code cannot be bundled"))?;
        let args = match args {
            Args::Text(text) => {
                text.parsed().map_err(|error| error.context(format_args!("job `{kind}`: in `args`")))?
            }
            Args::Parsed(args) => args.clone(),
        };
        Ok(StoredJob::Named(*role, kind.clone(), args))
    };
    let (nodes, mut jobs) = (Writer::of(description), Writer::default());
    nodes.links.iter().map(stored).collect::<Result<Vec<_>>>()?.write(&mut jobs);
    Ok([jobs.bytes, nodes.bytes].concat())
}
