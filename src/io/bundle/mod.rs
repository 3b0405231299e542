//! Bundles: a graph or a clip pack, with all that it needs, in one file that loads with no importing or packing.

mod container;
mod graph;
#[cfg(not(bundles_only))]
mod write;

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Loader;
use super::import::files::{Files, NamedBy, Opened, TOO_LARGE};
use crate::base::cache::{Digest, Shared, digest};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::stored::{Link, Reader, ensure, malformed};
use crate::clip::{Clip, ClipSet};
use crate::matching::Database;
use crate::mesh::Mesh;
use crate::model::Model;
use crate::program::{GraphBuilder, GraphDef};
use crate::rig::Rig;

use container::{Container, Part, Source};
use graph::{Description, Extents};
#[cfg(not(bundles_only))]
pub use write::{BundleSettings, Bundled, BundledClip};

// The kinds of part. The rig is the first.
const RIG: &str = "rig";
const CLIP: &str = "clip";
/// The names of the clips in the rig's file, for finding `#3`.
const NUMBERS: &str = "numbers";
const MATCHING: &str = "matching";
const GRAPH: &str = "graph";
const MESHES: &str = "meshes";

/// An open bundle, whose clips can be loaded one by one. Cloning shares it.
///
/// [`Loader::load`] and the like read a whole bundle as they do a graph file, and need none of this.
///
/// ```
/// # use playgraph::{BundleSettings, Character, Loader};
/// # let bytes = Loader::new().bundle("graphs/hero.ron", &BundleSettings::new())?.bytes;
/// let bundle = Loader::new().open_bundle_bytes(bytes)?;
/// let mut hero = Character::new(&bundle.graph_alone()?);
/// let wave = bundle.clip("wave")?;
/// hero.play("gesture", &wave)?;
/// drop(wave); // it is unloaded once it has been played
/// # Ok::<(), playgraph::Error>(())
/// ```
#[derive(Clone)]
pub struct Bundle(Arc<Data>);

struct Data {
    loader: Loader,
    /// None for one that was given as bytes.
    path: Option<PathBuf>,
    container: Container,
    /// For each part, a digest of it and of all that it refers to, by which the loader knows what it has already.
    identities: Vec<Digest>,
    rig: Rig,
    /// The places of the clips.
    clips: BTreeMap<String, usize>,
}

/// What a bundle holds, before its graph is compiled.
pub(super) struct Ingredients {
    /// With its clips and its motion matchers' data.
    pub builder: GraphBuilder,
    /// None for a clip pack.
    pub graph: Option<(Description, Extents)>,
}

impl Loader {
    /// Opens a bundle, and reads only its index and its rig. A file on the disk stays open until the last clone is dropped.
    ///
    /// # Errors
    /// If it cannot be read, is no bundle, is damaged, or is from a later release.
    pub fn open_bundle(&self, path: impl AsRef<Path>) -> Result<Bundle> {
        let (loader, path) = (self.lasting(), path.as_ref());
        Bundle::open(&loader, path, loader.files.open(path, NamedBy::Host, loader.files.limits.on_file())?)
    }

    /// Opens a bundle that is in memory, such as one from `include_bytes!` or a download. It keeps the bytes.
    ///
    /// # Errors
    /// As for [`open_bundle`](Self::open_bundle).
    pub fn open_bundle_bytes(&self, bytes: impl AsRef<[u8]> + Send + Sync + 'static) -> Result<Bundle> {
        self.files.limits.on_file().check(bytes.as_ref().len(), TOO_LARGE)?;
        Bundle::new(&self.lasting(), None, Source::Bytes(Box::new(bytes)))
            .map_err(|error| error.located("the bundle", None))
    }

    /// For a bundle that outlives the background load that opens it, which counts as cancelled once it is dropped.
    fn lasting(&self) -> Self {
        Self { files: Files { watch: None, ..self.files.afresh() }, ..self.clone() }
    }
}

fn identities(parts: &[Part]) -> Vec<Digest> {
    let mut all = Vec::<Digest>::with_capacity(parts.len());
    for part in parts {
        let others = all.first().into_iter().chain(part.links.iter().map(|&link| &all[link]));
        let digests = Vec::from_iter(others.chain([&part.digest]).flat_map(|digest| digest.to_le_bytes()));
        all.push(digest([part.kind.as_bytes(), &digests]));
    }
    all
}

/// Reads one part, whose `links` have been read.
fn decode<T>(
    (container, place): (&Container, usize),
    (files, links): (&Files, Vec<Link>),
    read: impl FnOnce(&mut Reader) -> Result<T>,
) -> Result<T> {
    let part = &container.parts[place];
    let decode = || {
        files.foresee(part.length as usize)?;
        let bytes = container.read(place)?;
        let mut reader = Reader::new(&bytes, links, files.limits.on_decoded());
        reader.spent = files.limits.decoded_bytes - files.bytes_left();
        let (before, read) = (reader.spent, read(&mut reader)?);
        reader.finish().and(files.spend(reader.spent - before)).map(|()| read)
    };
    files.item(|| decode().map_err(|error| part.locate(error)))
}

impl Part {
    fn locate(&self, error: Error) -> Error {
        match &*self.kind {
            CLIP => error.context(format_args!("clip `{}`", self.name.escape_debug())),
            kind => error.context(format_args!("its `{}` part", kind.escape_debug())),
        }
    }
}

impl Bundle {
    pub(super) fn open(loader: &Loader, path: &Path, opened: Opened) -> Result<Self> {
        let source = match opened {
            Opened::Bytes(bytes) => Source::Bytes(Box::new(bytes)),
            Opened::Bundle(file, length) => Source::File(file.into(), length),
        };
        Self::new(loader, Some(path), source).map_err(|error| error.located(&path.display().to_string(), None))
    }

    fn new(loader: &Loader, path: Option<&Path>, source: Source) -> Result<Self> {
        let (files, container) = (loader.files.afresh(), Container::open(source, loader.files.limits.on_decoded())?);
        let parts = &container.parts;
        let is_known =
            |part: &&Part| !part.is_needed || [RIG, CLIP, NUMBERS, MATCHING, GRAPH, MESHES].contains(&&*part.kind);
        if let Some(Part { kind, .. }) = parts.iter().find(|part| !is_known(part)) {
            return Err(Error::invalid(format!("its `{}` part needs a later playgraph", kind.escape_debug())));
        }
        ensure(parts.first().is_some_and(|first| first.kind == RIG), "its index")?;
        files.expect(1);
        let (identities, rig): (_, Rig) =
            (identities(parts), decode((&container, 0), (&files, Vec::new()), |from| from.get())?);
        files.limits.on_joints().check(rig.joint_count(), "its rig has too many joints")?;
        let rig = loader.cache.get(identities[0]).unwrap_or(rig);
        loader.cache.insert(identities[0], &rig);
        let clips = parts.iter().enumerate().filter(|(_, part)| part.kind == CLIP);
        let clips = clips.map(|(place, part)| (part.name.clone(), place)).collect();
        Ok(Self(Arc::new(Data {
            loader: loader.clone(),
            path: path.map(Path::to_owned),
            container,
            identities,
            rig,
            clips,
        })))
    }

    /// The rig that its clips are for.
    pub fn rig(&self) -> &Rig {
        &self.0.rig
    }

    /// Its clips' names, in order.
    pub fn clip_names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.0.clips.keys().map(String::as_str)
    }

    /// Loads one clip, or shares it if it is in memory. It is unloaded with its last clone.
    ///
    /// # Errors
    /// If there is none of that name, or its part of the file is damaged.
    pub fn clip(&self, name: &str) -> Result<Clip> {
        self.load(|files| {
            let place = self.0.clips.get(name).ok_or_else(|| Error::not_found("clip", name, self.clip_names()))?;
            self.clip_at(*place, files, true)
        })
    }

    /// Loads all its clips, as a pack.
    ///
    /// # Errors
    /// If any part of the file is damaged.
    pub fn clips(&self) -> Result<ClipSet> {
        self.load(|files| self.check_all_but(&[RIG, CLIP, NUMBERS]).and_then(|()| self.clips_where(files, |_, _| true)))
    }

    /// Loads its graph, with all its clips.
    ///
    /// # Errors
    /// If it is a clip pack, any part of the file is damaged, or the loader lacks one of its jobs.
    pub fn graph(&self) -> Result<GraphDef> {
        let read: &[&str] =
            &[RIG, CLIP, NUMBERS, MATCHING, GRAPH, if self.0.loader.keeps_models { MESHES } else { RIG }];
        self.load(|files| self.check_all_but(read).and_then(|()| self.graph_with(files, true)))
    }

    /// Loads its graph, with only the clips that its nodes and subgraphs name. Load the others with [`clip`](Self::clip)
    /// when they are to be played.
    ///
    /// # Errors
    /// As for [`graph`](Self::graph), in the parts that it reads.
    pub fn graph_alone(&self) -> Result<GraphDef> {
        self.load(|files| self.graph_with(files, false))
    }

    /// Its rig and any meshes, with no clips.
    ///
    /// # Errors
    /// If that part of the file is damaged.
    pub fn model(&self) -> Result<Model> {
        self.load(|files| self.model_with(files))
    }

    /// All its clips, for a rig that is in use if there is one.
    pub(super) fn clips_for(&self, rig: Option<&Rig>) -> Result<ClipSet> {
        let Some(rig) = rig else { return self.clips() };
        if rig.accepts(self.rig()) {
            return Ok(self.clips()?.for_rig(rig));
        } else if self.rig().accepts(rig) {
            return self.clips();
        }
        let message = "its clips are for another rig; bundle the pack with `--for GRAPH`, or `BundleSettings::for_rig`";
        Err(Error::handle(message).located(&self.name(), None))
    }

    fn name(&self) -> String {
        self.0.path.as_ref().map_or_else(|| "the bundle".to_owned(), |path| path.display().to_string())
    }

    /// Runs one load, which has the whole of each limit.
    fn load<T>(&self, load: impl FnOnce(&Files) -> Result<T>) -> Result<T> {
        load(&self.0.loader.files.afresh()).map_err(|error| error.located(&self.name(), None))
    }

    fn places<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = usize> + 'a {
        (0..self.0.container.parts.len()).filter(move |&place| self.0.container.parts[place].kind == kind)
    }

    /// Checks the parts of other kinds than these against their checksums.
    fn check_all_but(&self, kinds: &[&str]) -> Result<()> {
        let others = self.0.container.parts.iter().enumerate().filter(|(_, part)| !kinds.contains(&&*part.kind));
        { others }
            .try_for_each(|(place, part)| self.0.container.read(place).map(drop).map_err(|error| part.locate(error)))
    }

    /// Reads a part, unless the loader has the same in memory. `link` gives each clip that it refers to.
    fn shared<T: Shared>(
        &self,
        (place, files): (usize, &Files),
        link: impl Fn(usize) -> Result<Clip>,
        read: impl FnOnce(&mut Reader) -> Result<T>,
    ) -> Result<T> {
        let Data { loader, container, identities, .. } = &*self.0;
        if let Some(known) = loader.cache.get(identities[place]) {
            return container.read(place).map(|_| known).map_err(|error| container.parts[place].locate(error));
        }
        files.expect(1);
        let mut linked = BTreeMap::<usize, Clip>::new();
        let links = container.parts[place].links.iter().map(|&place| {
            let clip = linked.get(&place).cloned().map_or_else(|| link(place), Ok)?;
            linked.insert(place, clip.clone());
            Ok(Box::new(clip) as Link)
        });
        let read = decode((container, place), (files, links.collect::<Result<_>>()?), read)?;
        loader.cache.insert(identities[place], &read);
        Ok(read)
    }

    /// A clip of cues refers to others, which have none.
    fn clip_at(&self, place: usize, files: &Files, may_have_cues: bool) -> Result<Clip> {
        let part = &self.0.container.parts[place];
        ensure(part.kind == CLIP && (may_have_cues || part.links.is_empty()), "what a clip refers to")?;
        let read = |from: &mut Reader| {
            let clip = Clip::read_whole(self.rig(), &files.limits, from)?;
            ensure(*clip.source() == clip, "its source").map(|()| clip)
        };
        // Many cues may play one long take, which is checked when it is loaded for itself.
        let linked = |link: usize| {
            self.0.loader.cache.get(self.0.identities[link]).map_or_else(|| self.clip_at(link, files, false), Ok)
        };
        self.shared((place, files), linked, read)
    }

    /// `is_wanted` is given a clip's name, and the names in the rig's file.
    fn clips_where(&self, files: &Files, is_wanted: impl Fn(&str, &[String]) -> bool) -> Result<ClipSet> {
        let mut clips = ClipSet::new(self.rig());
        for place in self.places(NUMBERS) {
            files.expect(1);
            clips.in_file = decode((&self.0.container, place), (files, Vec::new()), |from| from.get())?;
        }
        for (name, &place) in &self.0.clips {
            if is_wanted(name, &clips.in_file) {
                clips.insert(name, self.clip_at(place, files, true)?)?;
            }
        }
        Ok(clips)
    }

    fn graph_with(&self, files: &Files, has_all_clips: bool) -> Result<GraphDef> {
        if self.places(GRAPH).next().is_none() {
            return Err(Error::new(ErrorKind::NoRoot, "this is a clip pack, which `Loader::load_pack` reads"));
        }
        let Ingredients { mut builder, graph } = self.ingredients(files, has_all_clips)?;
        builder.model = self.0.loader.keeps_models.then(|| self.model_with(files)).transpose()?;
        builder.files = self.0.path.iter().cloned().collect();
        graph.ok_or_else(|| malformed("its graph"))?.0.build(builder.limits(files.limits))
    }

    /// All that it holds, for a graph file that includes it, and within the limits of that file's load.
    #[cfg(not(bundles_only))]
    pub(super) fn included(&self, files: &Files) -> Result<(Model, Ingredients)> {
        let read = || Ok((self.model_with(files)?, self.ingredients(files, true)?));
        read().map_err(|error: Error| error.located(&self.name(), None))
    }

    fn ingredients(&self, files: &Files, has_all_clips: bool) -> Result<Ingredients> {
        let Data { loader, container, rig, .. } = &*self.0;
        let read_graph = |place: usize| {
            files.limits.on_text().check(container.parts[place].length as usize, "its graph has too many bytes")?;
            files.expect(1);
            let read = |from: &mut Reader| Description::read_whole(&loader.jobs, &files.limits, from);
            decode((container, place), (files, Vec::new()), read)
        };
        let (graph, mut builder) = (self.places(GRAPH).next().map(read_graph).transpose()?, GraphDef::builder(rig));
        let named = graph.as_ref().filter(|_| !has_all_clips).map(|(description, _)| description.named_clips());
        builder.clips =
            self.clips_where(files, |name, in_file| named.as_ref().is_none_or(|named| named.has(name, in_file)))?;
        for place in self.places(MATCHING) {
            let read = |from: &mut Reader| Database::read(rig, &files.limits, from).map(Arc::new);
            let clip = |link: usize| {
                builder.clips.find(&container.parts[link].name).cloned().ok_or_else(|| malformed("its takes"))
            };
            let data = self.shared((place, files), clip, read)?;
            builder.databases.push(data);
        }
        Ok(Ingredients { builder, graph })
    }

    fn model_with(&self, files: &Files) -> Result<Model> {
        let model = |meshes| Model::of_meshes(&self.name(), self.rig(), meshes, files.limits);
        let Some(place) = self.places(MESHES).next() else { return Ok(model(Default::default())) };
        let read =
            |from: &mut Reader| Ok(model([Mesh::read_all(self.rig(), from)?, Mesh::read_all(self.rig(), from)?]));
        self.shared((place, files), |_| Err(malformed("its meshes")), read)
    }
}

impl fmt::Debug for Bundle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Bundle").field("file", &self.name()).field("clips", &self.0.clips.len()).finish_non_exhaustive()
    }
}
