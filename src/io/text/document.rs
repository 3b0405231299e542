//! A graph file merged with those that it includes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::clips::ClipEntry;
use super::nodes::NodeReader;
use super::reader::{Reader, decode};
use super::syntax::{self, Graph};
use crate::base::error::{Error, ErrorKind, MAX_DIAGNOSTICS, Result};
use crate::base::limits::{self, Limit};
use crate::base::origin::{At, Name};
use crate::clip::{Clip, RootMotionSettings, Storage};
use crate::def::NodeDef;
use crate::io::bundle::{Bundle, Ingredients};
use crate::io::expansion::Extent;
use crate::io::import::confine::tidy;
use crate::io::import::files::NamedBy;
use crate::io::{FileContents, Loader};
use crate::matching::Database;
use crate::model::Model;
use crate::param::{ParamDef, Value};

/// Included files are read first, in order, and whatever is read later replaces what has its name.
#[derive(Default)]
pub(in crate::io) struct Document {
    /// The start of the outermost file.
    pub start: At<()>,
    pub rig: Option<At<PathBuf>>,
    /// The model of an included bundle, unless a later file has a `rig`.
    pub bundled_model: Option<Model>,
    pub bundled: Included,
    pub scale: Option<At<f32>>,
    pub avatar: Option<At<PathBuf>>,
    pub hide: Vec<Name>,
    pub root_motion: Option<At<RootMotionSettings>>,
    pub tolerance: Option<f32>,
    pub storage: Option<Storage>,
    pub curves: BTreeMap<String, f32>,
    pub clips: BTreeMap<String, (Name, ClipEntry)>,
    pub params: Vec<(Name, ParamDef)>,
    param_indices: BTreeMap<String, usize>,
    pub goals: BTreeMap<String, Value>,
    pub masks: BTreeMap<String, Vec<(Name, f32)>>,
    pub subgraphs: BTreeMap<String, NodeDef>,
    pub root: Option<NodeDef>,
    pub extents: BTreeMap<String, Extent>,
    pub root_extent: Extent,
    /// Of all the files so far.
    bytes: usize,
    /// The files being read, outermost first, and every include that has been tried.
    open: Vec<PathBuf>,
    tried: BTreeSet<PathBuf>,
}

/// What included bundles have that is ready to play.
#[derive(Default)]
pub(in crate::io) struct Included {
    pub clips: BTreeMap<String, At<Clip>>,
    /// The names of the clips in the file that the bundled model came from, for finding `#3`.
    pub in_file: Arc<[String]>,
    /// Their rigs' curves, with their rest values, in the order that their clips need.
    curves: Vec<(String, f32)>,
    pub databases: Vec<Arc<Database>>,
}

impl Document {
    pub fn read(loader: &Loader, path: &Path, bytes: &[u8]) -> Result<Self> {
        let mut document = Self::default();
        document.merge_file(loader, path, bytes).map(|()| document)
    }

    /// As if it were a graph file that includes the bundle, and says nothing else.
    #[cfg(feature = "gltf")]
    pub fn of_bundle(loader: &Loader, bundle: &Bundle) -> Result<Self> {
        let mut document = Self::default();
        document.merge_bundle(loader, bundle, &At::new(())).map(|()| document)
    }

    fn merge_file(&mut self, loader: &Loader, path: &Path, bytes: &[u8]) -> Result<()> {
        let name = path.display().to_string();
        self.bytes = self.bytes.saturating_add(bytes.len());
        let fits = loader.files.limits.on_text().check(self.bytes, "the graph and its includes have too many bytes");
        fits.map_err(|error| error.located(&name, None))?;
        let source = decode(&name, bytes).map_err(|error| as_model(path).unwrap_or(error))?;
        let mut reader = Reader::new(&source, path);
        if let Some(graph) = reader.parse(|graph: &Graph| graph.version, r#"a graph is `Graph(rig: "..", root: ..)`"#) {
            self.open.push(tidy(path));
            for include in &graph.include {
                let file = reader.file(include);
                if let Err(error) = self.include(loader, &file) {
                    let is_hopeless = error.kind() == ErrorKind::Limit || reader.errors.len() >= MAX_DIAGNOSTICS;
                    reader.fail(&file, error);
                    if is_hopeless {
                        break;
                    }
                }
            }
            self.open.pop();
            self.merge(&mut reader, loader, &graph);
        } else if let Some(error) = as_model(path) {
            return Err(error);
        }
        Error::gather(reader.errors)
    }

    fn include(&mut self, loader: &Loader, file: &At<PathBuf>) -> Result<()> {
        let (path, tidied) = (&file.value, tidy(&file.value));
        if let Some(first) = self.open.iter().position(|open| *open == tidied) {
            let ring: Vec<_> =
                self.open[first..].iter().chain([&tidied]).map(|file| file.display().to_string()).collect();
            Err(Error::invalid(format!("the includes form a cycle: {}", ring.join(" includes "))))
        } else if self.tried.insert(tidied) {
            let (files, depth) = (&loader.files, Limit::ceiling(limits::INCLUDE_DEPTH));
            depth.check(self.open.len(), "the includes lie too deep")?;
            files.limits.on_includes().check(self.tried.len(), "too many files are included")?;
            match loader.contents(path, NamedBy::Graph)? {
                FileContents::Bundle(bundle) => self.merge_bundle(loader, &bundle, &file.with(())),
                FileContents::Other(text) => self.merge_file(loader, path, &text),
            }
        } else {
            Ok(())
        }
    }

    /// `include` is the place that names the bundle.
    fn merge_bundle(&mut self, loader: &Loader, bundle: &Bundle, include: &At<()>) -> Result<()> {
        let (model, Ingredients { builder, graph }) = bundle.included(&loader.files)?;
        let curves = model.rig().raw_channels().iter().filter(|channel| channel.joint.is_none());
        self.bundled.curves.extend(curves.map(|curve| (curve.name.clone(), curve.rest)));
        // A pack only adds clips to a character that has its model.
        if graph.is_some() || (self.rig.is_none() && self.bundled_model.is_none()) {
            (self.rig, self.scale, self.avatar, self.hide) = (None, None, None, Vec::new());
            (self.bundled_model, self.bundled.in_file) = (Some(model), builder.clips.in_file.clone());
        }
        for (name, clip) in builder.clips.iter() {
            self.clips.remove(name);
            self.bundled.clips.insert(name.to_owned(), include.with(clip.clone()));
        }
        self.bundled.databases.extend(builder.databases);
        let Some((graph, extents)) = graph else { return Ok(()) };
        graph.params.into_iter().for_each(|(name, param)| self.set_param(include.with(name.value), param));
        self.goals.extend(graph.goals);
        self.masks.extend(graph.masks);
        self.subgraphs.extend(graph.subgraphs);
        self.extents.extend(extents.subgraphs);
        (self.root, self.root_extent) = (Some(graph.root), extents.root);
        Ok(())
    }

    /// One that replaces another takes its place in the order, and does not follow its goal.
    fn set_param(&mut self, name: Name, param: ParamDef) {
        self.goals.remove(&name.value);
        let index = *self.param_indices.entry(name.value.clone()).or_insert(self.params.len());
        match self.params.get_mut(index) {
            Some(known) => *known = (name, param),
            None => self.params.push((name, param)),
        }
    }

    fn merge<'a>(&mut self, reader: &mut Reader<'a>, loader: &Loader, graph: &Graph<'a>) {
        self.start = reader.at(&reader.source.text, ());
        self.rig = graph.rig.map(|rig| reader.file(rig)).or(self.rig.take());
        self.bundled_model.take_if(|_| graph.rig.is_some());
        self.scale = reader.scale(graph.scale).or(self.scale.take());
        self.avatar = graph.avatar.map(|avatar| reader.file(avatar)).or(self.avatar.take());
        if let Some(hide) = &graph.hide {
            self.hide = hide.iter().map(|name| reader.name(name)).collect();
        }
        self.root_motion =
            graph.root_motion.as_ref().map(|written| reader.root_motion(written)).or(self.root_motion.take());
        self.tolerance = reader.tolerance(graph.tolerance).or(self.tolerance);
        self.storage = graph.storage.or(self.storage);
        for (name, rest) in reader.table("curve", &graph.curves) {
            let rest = reader.number("the curve's rest value", rest, -1e30..=1e30).value as f32;
            if let Some((_, kept)) = self.bundled.curves.iter().find(|(own, kept)| *own == name.value && *kept != rest)
            {
                let message =
                    format!("curve `{}` rests at {kept} in an included bundle, whose clips need that", name.value);
                reader.fail(&name, Error::invalid(message));
            }
            self.curves.insert(name.value, rest);
        }
        for (name, clip) in reader.table("clip", &graph.clips) {
            self.bundled.clips.remove(&name.value);
            self.clips.insert(name.value.clone(), (name, reader.clip_entry(clip)));
        }

        for (name, param) in reader.table("parameter", &graph.params) {
            self.set_param(name.clone(), param_def(*param));
            if let syntax::Param::Follow(goal, _) = param {
                self.goals.insert(name.value, reader.value(goal));
            }
        }
        for (name, mask) in reader.table("mask", &graph.masks) {
            let entries =
                reader.table("joint", mask).into_iter().map(|(joint, weight)| (joint, reader.get(weight).value));
            self.masks.insert(name.value, entries.collect());
        }
        let subgraphs = reader.table("subgraph", &graph.subgraphs);
        let mut nodes = NodeReader { reader, jobs: &loader.jobs, uses: Vec::new() };
        for (name, node) in subgraphs {
            let (node, extent) = nodes.tree(node);
            self.extents.insert(name.value.clone(), extent);
            self.subgraphs.insert(name.value, node);
        }
        if let Some((root, extent)) = graph.root.as_ref().map(|root| nodes.tree(root)) {
            (self.root, self.root_extent) = (Some(root), extent);
        }
    }

    /// The curves that the rig needs: the bundles', those declared, and those that clips animate, which rest at 0.
    pub fn all_curves(&self) -> impl Iterator<Item = (&str, f32)> {
        let animated =
            self.clips.values().flat_map(|(_, entry)| &entry.settings.curves).map(|(name, _)| (name.as_str(), 0.0));
        let bundled = self.bundled.curves.iter().map(|(name, rest)| (name, rest));
        bundled.chain(&self.curves).map(|(name, rest)| (name.as_str(), *rest)).chain(animated)
    }
}

/// A better error for a file that cannot be read as a graph, if its name is a model's.
fn as_model(path: &Path) -> Option<Error> {
    let extension = path.extension()?.to_str()?.to_lowercase();
    let error = Error::invalid(r#"this is a model; a graph names one, as in `Graph(rig: "..", root: ..)`"#);
    ["glb", "gltf", "vrm", "fbx", "bvh"]
        .contains(&&*extension)
        .then(|| error.located(&path.display().to_string(), None))
}

fn param_def(param: syntax::Param) -> ParamDef {
    match param {
        syntax::Param::Follow(_, seconds) => ParamDef::Damped(0.0, seconds),
        syntax::Param::Float(value) => ParamDef::Float(value),
        syntax::Param::Damped(value, seconds) => ParamDef::Damped(value, seconds),
        syntax::Param::Int(value) => ParamDef::Int(value),
        syntax::Param::Bool(value) => ParamDef::Bool(value),
        syntax::Param::Vec3(x, y, z) => ParamDef::Vec3(x, y, z),
        syntax::Param::DampedVec3(x, y, z, seconds) => ParamDef::DampedVec3(x, y, z, seconds),
        syntax::Param::Trigger => ParamDef::Trigger,
        syntax::Param::Buffered(seconds) => ParamDef::Buffered(seconds),
    }
}
