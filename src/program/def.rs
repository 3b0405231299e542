//! A checked graph, from which characters are made.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::sync::{Arc, Weak};

use super::handle::{Lineage, hash_name};
use super::{GraphBuilder, NodeId, NodeRef, Program};
use crate::base::error::{Diagnostic, Result};
use crate::base::share;
use crate::base::stamp::Stamp;
use crate::clip::ClipSet;
use crate::def::NodeDef;
use crate::model::Model;
use crate::node::{Instance, Library, NodeIndex};
use crate::param::{Param, ParamDef, ParamType, Value};
use crate::rig::Rig;

/// A graph that has been checked and compiled. Cloning shares it, and so does every character made from it.
#[derive(Clone)]
pub struct GraphDef(pub(super) Arc<Data>);

pub(super) struct Data {
    program: Arc<Program>,
    /// What every new character's state is a copy of.
    template: Instance,
    /// Shared only with the definitions that [`GraphDef::without_reserve`] makes, which count as the same one.
    recipe: Arc<Recipe>,
    /// That of its nodes.
    pub stamp: Stamp,
    pub lineage: Arc<Lineage>,
    /// Its named nodes, by the hash that a handle has of the name.
    pub named: BTreeMap<u64, NodeIndex>,
}

/// What a definition was compiled from, for compiling it again with other clips, or into a running character.
pub(super) struct Recipe {
    pub builder: GraphBuilder,
    pub root: NodeDef,
    pub library: Arc<Library>,
    pub warnings: Vec<Diagnostic>,
}

/// Tells one definition from all others without keeping it in memory.
#[derive(Clone, Debug)]
pub(crate) struct DefId(Weak<Recipe>);

impl DefId {
    pub fn is(&self, def: &GraphDef) -> bool {
        std::ptr::eq(self.0.as_ptr(), Arc::as_ptr(&def.0.recipe))
    }

    /// Whether anything, such as a character in a snapshot, still has the definition.
    pub fn is_alive(&self) -> bool {
        self.0.strong_count() > 0
    }
}

impl GraphDef {
    pub(super) fn new(program: Program, recipe: Recipe, stamp: Stamp, lineage: Arc<Lineage>) -> Self {
        let named = program.tables.names.iter().map(|(name, &node)| (hash_name(name), node)).collect();
        let template = Instance::new(&program.tables, true);
        Self(Arc::new(Data { program: Arc::new(program), template, recipe: Arc::new(recipe), stamp, lineage, named }))
    }

    /// Its program, and the state that a character starts with.
    pub(crate) fn template(&self) -> (&Arc<Program>, &Instance) {
        (&self.0.program, &self.0.template)
    }

    pub(crate) fn has_program(&self, program: &Arc<Program>) -> bool {
        Arc::ptr_eq(&self.0.program, program)
    }

    pub(crate) fn library(&self) -> &Arc<Library> {
        &self.0.recipe.library
    }

    /// The description of its nodes, and its parameters that follow expressions.
    pub(crate) fn description(&self) -> (&NodeDef, &[(String, Value)]) {
        (&self.0.recipe.root, &self.0.recipe.builder.goals)
    }

    /// All that it was compiled from, apart from its nodes.
    pub(crate) fn ingredients(&self) -> &GraphBuilder {
        &self.0.recipe.builder
    }

    pub(crate) fn id(&self) -> DefId {
        DefId(Arc::downgrade(&self.0.recipe))
    }

    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0.recipe, &other.0.recipe)
    }

    /// Whether both have been compiled from the same nodes, as [`with_clips`](Self::with_clips) does.
    pub(crate) fn has_nodes_of(&self, other: &Self) -> bool {
        self.0.stamp == other.0.stamp
    }

    /// As `clone_from`, which does nothing if both are already the same.
    #[inline]
    pub(crate) fn share(&mut self, source: &Self) {
        share(&mut self.0, &source.0);
    }

    /// Starts a graph for this rig.
    pub fn builder(rig: &Rig) -> GraphBuilder {
        GraphBuilder::new(rig)
    }

    /// This controller with these clips in place of those of the same names. Handles to its parameters and
    /// nodes fit the result, whose rig gains any curves that the set brings. If the set is for another rig, it has to hold every clip that the nodes name.
    ///
    /// # Errors
    /// If a clip or joint is missing, or a blend's new clips have markers that do not agree.
    pub fn with_clips(&self, clips: &ClipSet) -> Result<Self> {
        let mut recipe = GraphBuilder { warnings: Vec::new(), ..self.0.recipe.builder.clone() };
        if !self.rig().accepts(clips.rig()) && clips.rig().accepts(self.rig()) {
            recipe.clips = recipe.clips.for_rig(clips.rig());
        } else if !self.rig().accepts(clips.rig()) {
            (recipe.clips, recipe.model) = (ClipSet::new(clips.rig()), None);
        }
        recipe.clips(clips).build_as(self.0.recipe.root.clone(), self.0.stamp, self.0.lineage.clone())
    }

    /// This graph with no memory set aside for fades, plays, events and jobs. Steps then allocate when they
    /// first need any. That suits a very large crowd, most of which never does much.
    #[must_use]
    pub fn without_reserve(&self) -> Self {
        let Data { program, recipe, stamp, lineage, named, .. } = &*self.0;
        Self(Arc::new(Data {
            program: program.clone(),
            template: Instance::new(&program.tables, false),
            recipe: recipe.clone(),
            stamp: *stamp,
            lineage: lineage.clone(),
            named: named.clone(),
        }))
    }

    /// Sets aside enough for this many of its characters to be in the middle of fades and plays at one moment.
    ///
    /// Characters borrow that memory from pools. Spawning stocks those for a crowd whose members act at different
    /// times, and a step that finds one empty allocates. Call this before a whole crowd acts at once.
    pub fn reserve(&self, busy_characters: usize) {
        self.0.program.tables.pools.stock_in_full(busy_characters);
    }

    /// Its rig, with any curves that its file adds.
    pub fn rig(&self) -> &Rig {
        &self.0.program.tables.rig
    }

    /// The clips that it knows by name.
    pub fn clips(&self) -> &ClipSet {
        &self.0.recipe.library.clips
    }

    /// A handle to a parameter.
    ///
    /// # Errors
    /// If there is none of that name and type.
    pub fn param<T: ParamType>(&self, name: &str) -> Result<Param<T>> {
        self.0.program.tables.params.handle(name)
    }

    /// Its parameters, in the order declared.
    pub fn params(&self) -> impl Iterator<Item = (&str, ParamDef)> {
        self.0.program.tables.params.entries().iter().map(|entry| (&*entry.name, entry.def))
    }

    /// A handle to a state machine, slots or other named node.
    ///
    /// # Errors
    /// If there is none of that name.
    pub fn node(&self, name: &str) -> Result<NodeId> {
        let tables = &self.0.program.tables;
        Ok(NodeId::of(tables, NodeRef::from(name).find(tables, self)?))
    }

    /// The model that its file names as its `rig`, at the file's `scale`, if the loader was told to
    /// [keep it](crate::Loader::keep_models). Its meshes fit the characters' poses.
    pub fn model(&self) -> Option<&Model> {
        self.0.recipe.builder.model.as_ref()
    }

    /// The files that it was read from: graph files, models and their buffers.
    pub fn files(&self) -> &[PathBuf] {
        &self.0.recipe.builder.files
    }

    /// What is odd about it, though not wrong.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.0.recipe.warnings
    }
}

impl fmt::Debug for GraphDef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("GraphDef").field("rig", self.rig()).finish_non_exhaustive()
    }
}
