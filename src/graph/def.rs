//! A checked graph, from which characters are made.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use super::builder::GraphBuilder;
use super::character::Character;
use super::tree::{Batch, NodeId};
use crate::base::error::{Diagnostic, Result};
use crate::clip::ClipSet;
use crate::def::NodeDef;
use crate::model::Model;
use crate::param::{Param, ParamDef, ParamType};
use crate::rig::Rig;

/// A graph that has been checked and compiled. Cloning shares it, and so does every character made from it.
#[derive(Clone)]
pub struct GraphDef(pub(super) Arc<Data>);

#[derive(Clone)]
pub(super) struct Data {
    /// What every new character is a clone of.
    pub template: Character,
    pub recipe: GraphBuilder,
    pub root: NodeDef,
    batch: Batch,
    warnings: Vec<Diagnostic>,
}

impl GraphDef {
    pub(super) fn new(
        template: Character,
        recipe: GraphBuilder,
        root: NodeDef,
        batch: Batch,
        warnings: Vec<Diagnostic>,
    ) -> Self {
        Self(Arc::new(Data { template, recipe, root, batch, warnings }))
    }

    /// Starts a graph for this rig.
    pub fn builder(rig: &Rig) -> GraphBuilder {
        GraphBuilder::new(rig)
    }

    /// The same controller, with these clips in place of those of the same names. Handles to its parameters and
    /// nodes fit the result. If the set is for another rig, it has to hold every clip that the nodes name.
    ///
    /// # Errors
    /// If a clip or joint is missing, or a blend's new clips have markers that do not agree.
    pub fn with_clips(&self, clips: &ClipSet) -> Result<Self> {
        let mut recipe = GraphBuilder { warnings: Vec::new(), ..self.0.recipe.clone() };
        if !self.rig().accepts(clips.rig()) {
            (recipe.clips, recipe.model) = (ClipSet::new(clips.rig()), None);
        }
        recipe.clips(clips).build_as(self.0.root.clone(), self.0.batch)
    }

    /// The same graph, whose characters set no memory aside for fades, plays and events. Each then allocates when it
    /// first needs any, and keeps it. That suits a very large crowd, most of which never does much.
    #[must_use]
    pub fn without_reserve(&self) -> Self {
        let mut data = Data::clone(&self.0);
        data.template.tree.root.release_reserve();
        data.template.commands.release();
        data.template.events.release();
        Self(Arc::new(data))
    }

    /// Its rig, with any curves that its file adds.
    pub fn rig(&self) -> &Rig {
        self.0.template.rig()
    }

    /// The clips that it knows by name.
    pub fn clips(&self) -> &ClipSet {
        self.0.template.clips()
    }

    /// A handle to a parameter.
    ///
    /// # Errors
    /// If there is none of that name and type.
    pub fn param<T: ParamType>(&self, name: &str) -> Result<Param<T>> {
        self.0.template.param(name)
    }

    /// Its parameters, in the order declared.
    pub fn params(&self) -> impl Iterator<Item = (&str, ParamDef)> {
        self.0.template.params()
    }

    /// A handle to a state machine, slots or other named node.
    ///
    /// # Errors
    /// If there is none of that name.
    pub fn node(&self, name: &str) -> Result<NodeId> {
        self.0.template.node(name)
    }

    /// The model that its file names as its `rig`, at the file's `scale`, if the loader was told to
    /// [keep it](crate::Loader::keep_models). Its meshes fit the characters' poses.
    pub fn model(&self) -> Option<&Model> {
        self.0.recipe.model.as_ref()
    }

    /// The files that it was read from: graph files, models and their buffers.
    pub fn files(&self) -> &[PathBuf] {
        &self.0.recipe.files
    }

    /// What is odd about it, though not wrong.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.0.warnings
    }
}

impl fmt::Debug for GraphDef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("GraphDef").field("rig", self.rig()).finish_non_exhaustive()
    }
}
