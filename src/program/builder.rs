//! Putting a graph definition together in code.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use super::def::Recipe;
use super::handle::Lineage;
use super::{GraphDef, Program, lint};
use crate::base::error::{Error, MAX_DIAGNOSTICS, Result};
use crate::base::limits::Limits;
use crate::base::origin::{At, Name};
use crate::base::stamp::Stamp;
use crate::clip::{Clip, ClipSet, ClipSettings};
use crate::def::NodeDef;
use crate::matching::Database;
use crate::model::Model;
use crate::node::{Compiler, Library, LintNotes, Pools, Room, Tables, saving};
use crate::param::{ParamDef, ParamTable, Value};
use crate::rig::{Mask, Rig};

/// The clips, parameters, masks and subgraphs of a [`GraphDef`] in the making. [`build`](Self::build) reports every
/// mistake together.
///
/// ```
/// use playgraph::{GraphDef, Model, NodeDef, ParamDef};
///
/// let model = Model::load("assets/mannequin.glb")?;
/// let def = GraphDef::builder(model.rig())
///     .clips_of(&model)
///     .param("speed", ParamDef::Float(0.0))
///     .build(NodeDef::blend_1d("speed", [(0.0, NodeDef::looping("idle")), (1.5, NodeDef::looping("walk"))]))?;
/// # Ok::<(), playgraph::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct GraphBuilder {
    pub(crate) clips: ClipSet,
    pub(crate) params: Vec<(Name, ParamDef)>,
    /// Damped parameters, with the expressions that they follow.
    pub(crate) goals: Vec<(String, Value)>,
    pub(crate) masks: Vec<(String, Vec<(Name, f32)>)>,
    pub(crate) subgraphs: BTreeMap<String, NodeDef>,
    /// The names of clips that `errors` is about.
    pub(crate) broken: Vec<String>,
    pub(crate) errors: Vec<Error>,
    pub(crate) warnings: Vec<Error>,
    pub(crate) files: Vec<PathBuf>,
    pub(crate) model: Option<Model>,
    pub(crate) limits: Limits,
    /// Motion matchers' data that may save building some.
    pub(crate) databases: Vec<Arc<Database>>,
}

impl GraphBuilder {
    pub(crate) fn new(rig: &Rig) -> Self {
        let (params, goals, masks, subgraphs, broken, errors, warnings, files, limits) = Default::default();
        Self {
            clips: ClipSet::new(rig),
            model: None,
            databases: Vec::new(),
            params,
            goals,
            masks,
            subgraphs,
            broken,
            errors,
            warnings,
            files,
            limits,
        }
    }

    /// Holds the graph, and its characters' live edits and steps, to these limits in place of the default ones.
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Adds a clip under `name`, in place of any that had it.
    pub fn clip(mut self, name: &str, clip: Clip) -> Self {
        self.add_clip(name, Ok(clip));
        self
    }

    /// Adds every clip of a set.
    pub fn clips(self, clips: &ClipSet) -> Self {
        clips.iter().fold(self, |builder, (name, clip)| builder.clip(name, clip.clone()))
    }

    /// Adds every clip of a model under its own name, with default settings.
    pub fn clips_of(mut self, model: &Model) -> Self {
        for raw in model.raw_clips() {
            self.add_clip(&raw.name, model.clip_for(self.clips.rig(), &raw.name, &ClipSettings::new()));
        }
        self
    }

    pub(crate) fn add_clip(&mut self, name: &str, clip: Result<Clip>) {
        if let Err(error) = clip.and_then(|clip| self.clips.insert(name, clip)) {
            self.errors.push(error);
            self.broken.push(name.to_owned());
        }
    }

    /// Adds a parameter.
    pub fn param(mut self, name: impl Into<String>, def: ParamDef) -> Self {
        self.params.push((At::name(name), def));
        self
    }

    /// Adds a damped parameter that the graph sets itself: it starts at 0, and moves toward `goal` with this time
    /// constant. It turns a condition into a weight that never jumps.
    pub fn follow(mut self, name: impl Into<String>, goal: impl Into<Value>, seconds: f32) -> Self {
        let name = name.into();
        self.goals.push((name.clone(), goal.into()));
        self.param(name, ParamDef::Damped(0.0, seconds))
    }

    /// Adds a mask for layers and slots to name. The entries are those of [`Mask::new`].
    pub fn mask<'a>(mut self, name: impl Into<String>, entries: impl IntoIterator<Item = (&'a str, f32)>) -> Self {
        self.masks.push((name.into(), entries.into_iter().map(|(name, weight)| (At::name(name), weight)).collect()));
        self
    }

    /// Adds a subgraph, of which [`NodeDef::subgraph`] makes copies, in the graph or later on a running character.
    pub fn subgraph(mut self, name: impl Into<String>, node: impl Into<NodeDef>) -> Self {
        self.subgraphs.insert(name.into(), node.into());
        self
    }

    /// Checks everything, and makes the definition.
    ///
    /// # Errors
    /// With every name that does not exist, number that is out of range and expression that does not check.
    pub fn build(self, root: impl Into<NodeDef>) -> Result<GraphDef> {
        self.build_as(root.into(), Stamp::new(), Arc::default())
    }

    pub(super) fn build_as(mut self, root: NodeDef, stamp: Stamp, lineage: Arc<Lineage>) -> Result<GraphDef> {
        let masks = self.masks.len().saturating_mul(self.clips.rig().posed_bytes());
        self.limits.on_decoded().check(masks, "its masks take too many bytes on this rig")?;
        let mut errors = self.errors.clone();
        let mut table = ParamTable::default();
        for (name, def) in &self.params {
            if let Err(error) = table.add(&name.value, *def) {
                errors.extend((errors.len() < MAX_DIAGNOSTICS).then(|| name.locate(error)));
                // A stand-in keeps each use of it from being reported too.
                drop(table.add(&name.value, def.zeroed()));
            }
        }
        let mut library = self.library(&root, &mut errors);
        let mut tables = Tables::new(self.clips.rig(), table, self.limits);
        let mut compiler = Compiler::new(&mut tables, &library, stamp);
        compiler.lint_notes = Some(LintNotes::default());
        compiler.goals(&self.goals);
        let top = compiler.node(&root, None);
        self.databases = std::mem::take(&mut compiler.databases);
        let compiled = compiler.finish();
        Error::gather(errors.into_iter().chain(compiled.as_ref().err().cloned()))?;
        let (fingerprint, notes) = compiled?;
        tables.root = top.unwrap_or_default();
        tables.pools = Arc::new(Pools::new(Room::of(&tables, tables.root), &tables.rig));

        let notes = notes.unwrap_or_default();
        let linted = lint::warnings(&notes, &self.params, &tables);
        let mended = lint::mended_by_matching(&notes);
        let of_clips =
            self.warnings.iter().filter(|own| !own.diagnostics().iter().all(|one| mended.contains(&one.message)));
        let warnings = Error::gather(of_clips.cloned().chain(notes.warnings).chain(linted));
        let warnings = warnings.err().map(|all| all.diagnostics().to_vec()).unwrap_or_default();
        (library.outline, library.databases) = (saving::outline(&tables), self.databases.clone());
        let recipe = Recipe { builder: self, root, library: Arc::new(library), warnings };
        Ok(GraphDef::new(Program::new(tables, fingerprint.0), recipe, stamp, lineage))
    }

    fn library(&self, root: &NodeDef, errors: &mut Vec<Error>) -> Library {
        let rig = self.clips.rig();
        let (clips, subgraphs, broken) = (self.clips.clone(), self.subgraphs.clone(), self.broken.clone());
        let nodes = self.subgraphs.iter().map(|(name, node)| (Some(name.clone()), node)).chain([(None, root)]);
        let jobs = nodes.map(|(name, node)| (name, node.jobs())).filter(|(_, jobs)| !jobs.is_empty()).collect();
        let (masks, databases) = (BTreeMap::new(), self.databases.clone());
        let mut library = Library { clips, masks, subgraphs, broken, jobs, databases, outline: 0 };
        for (name, entries) in &self.masks {
            if errors.len() >= MAX_DIAGNOSTICS {
                break;
            }
            match Mask::new(rig, entries.iter().map(|(name, weight)| (name.value.as_str(), *weight))) {
                Ok(mask) => drop(library.masks.insert(name.clone(), mask)),
                Err(_) => {
                    let check = |(name, weight): &(Name, f32)| {
                        Some(name.locate(Mask::check_entry(rig, &name.value, *weight).err()?))
                    };
                    errors.extend(entries.iter().filter_map(check).take(MAX_DIAGNOSTICS));
                    library.broken.push(name.clone());
                }
            }
        }
        library
    }
}
