//! The model that a graph file animates, for tools that draw it.

use std::path::Path;

use super::Loader;
use super::document::Document;
use crate::error::{Error, Result};
use crate::import::{self, files::NamedBy};
use crate::model::Model;

impl Loader {
    /// Reads the model that a graph file names as its `rig`, at the graph's `scale`. A [`GraphDef`](crate::GraphDef)
    /// keeps no meshes; this model's fit the poses of its characters.
    ///
    /// # Errors
    /// If the graph file, one that it includes or the model cannot be read, or no `rig` is named.
    pub fn load_model_of(&self, graph: impl AsRef<Path>) -> Result<Model> {
        let loader = self.afresh();
        loader.model_of(&loader.document(graph.as_ref())?)
    }

    pub(super) fn model_of(&self, document: &Document) -> Result<Model> {
        let Some(file) = &document.rig else {
            return Err(document.start.locate(Error::invalid("the graph needs a `rig`: the path of a model")));
        };
        let model = import::load(&self.files, &file.value, NamedBy::Graph).map_err(|error| file.locate(error))?;
        match &document.scale {
            Some(scale) => model.scaled(scale.value).map_err(|error| scale.locate(error)),
            None => Ok(model),
        }
    }
}
