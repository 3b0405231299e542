//! A graph file merged with those that it includes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::clips::ClipEntry;
use super::nodes::NodeReader;
use super::reader::{Reader, decode};
use super::syntax::{self, Graph};
use crate::base::error::{Error, ErrorKind, MAX_DIAGNOSTICS, Result};
use crate::base::limits::{self, Limit};
use crate::base::origin::{At, Name};
use crate::clip::{RootMotionSettings, Storage};
use crate::def::NodeDef;
use crate::io::Loader;
use crate::io::expansion::Extent;
use crate::io::import::confine::tidy;
use crate::io::import::files::NamedBy;
use crate::param::{ParamDef, Value};

/// Included files are read first, in order, and whatever is read later replaces what has its name.
#[derive(Default)]
pub(in crate::io) struct Document {
    /// The start of the outermost file.
    pub start: At<()>,
    pub rig: Option<At<PathBuf>>,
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

impl Document {
    pub fn read(loader: &Loader, path: &Path, bytes: &[u8]) -> Result<Self> {
        let mut document = Self::default();
        document.merge_file(loader, path, bytes).map(|()| document)
    }

    fn merge_file(&mut self, loader: &Loader, path: &Path, bytes: &[u8]) -> Result<()> {
        let name = path.display().to_string();
        self.bytes = self.bytes.saturating_add(bytes.len());
        let fits = loader.files.limits.on_text().check(self.bytes, "the graph and its includes have too many bytes");
        fits.map_err(|error| error.located(&name, None))?;
        let source = decode(&name, bytes)?;
        let mut reader = Reader::new(&source, path);
        if let Some(graph) = reader.parse(|graph: &Graph| graph.version, r#"a graph is `Graph(rig: "..", root: ..)`"#) {
            self.open.push(tidy(path));
            for include in &graph.include {
                let file = reader.file(include);
                if let Err(error) = self.include(loader, &file.value) {
                    let is_hopeless = error.kind() == ErrorKind::Limit || reader.errors.len() >= MAX_DIAGNOSTICS;
                    reader.fail(&file, error);
                    if is_hopeless {
                        break;
                    }
                }
            }
            self.open.pop();
            self.merge(&mut reader, loader, &graph);
        }
        Error::gather(reader.errors)
    }

    fn include(&mut self, loader: &Loader, path: &Path) -> Result<()> {
        let tidied = tidy(path);
        if let Some(first) = self.open.iter().position(|open| *open == tidied) {
            let ring: Vec<_> =
                self.open[first..].iter().chain([&tidied]).map(|file| file.display().to_string()).collect();
            Err(Error::invalid(format!("the includes form a cycle: {}", ring.join(" includes "))))
        } else if self.tried.insert(tidied) {
            let (files, depth) = (&loader.files, Limit::ceiling(limits::INCLUDE_DEPTH));
            depth.check(self.open.len(), "the includes lie too deep")?;
            files.limits.on_includes().check(self.tried.len(), "too many files are included")?;
            self.merge_file(loader, path, &files.read(path, NamedBy::Graph, files.limits.on_text())?)
        } else {
            Ok(())
        }
    }

    fn merge<'a>(&mut self, reader: &mut Reader<'a>, loader: &Loader, graph: &Graph<'a>) {
        self.start = reader.at(&reader.source.text, ());
        self.rig = graph.rig.map(|rig| reader.file(rig)).or(self.rig.take());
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
            self.curves.insert(name.value, reader.number("the curve's rest value", rest, -1e30..=1e30).value as f32);
        }
        for (name, clip) in reader.table("clip", &graph.clips) {
            self.clips.insert(name.value.clone(), (name, reader.clip_entry(clip)));
        }

        for (name, param) in reader.table("parameter", &graph.params) {
            self.goals.remove(&name.value);
            if let syntax::Param::Follow(goal, _) = param {
                self.goals.insert(name.value.clone(), reader.value(goal));
            }
            let index = *self.param_indices.entry(name.value.clone()).or_insert(self.params.len());
            match self.params.get_mut(index) {
                Some(known) => *known = (name, param_def(*param)),
                None => self.params.push((name, param_def(*param))),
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

    /// The curves that the rig needs: those declared, and those that clips animate, which rest at 0.
    pub fn all_curves(&self) -> impl Iterator<Item = (&str, f32)> {
        let animated =
            self.clips.values().flat_map(|(_, entry)| &entry.settings.curves).map(|(name, _)| (name.as_str(), 0.0));
        self.curves.iter().map(|(name, rest)| (name.as_str(), *rest)).chain(animated)
    }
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
