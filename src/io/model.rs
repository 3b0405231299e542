//! The model that a graph file animates, for tools that draw it.

use super::Loader;
use super::document::Document;
use crate::base::error::{Error, Result};
use crate::io::import::{self, files::NamedBy};
use crate::model::Model;
use crate::rig::Rig;

impl Loader {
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

    pub(super) fn model_of(&self, document: &Document) -> Result<Model> {
        let Some(file) = &document.rig else {
            // Lights, cameras and menus have curves, and no joints.
            if document.all_curves().next().is_some() {
                return Model::new(Rig::new(Vec::new(), Vec::new())?, Vec::new());
            }
            return Err(document.start.locate(Error::invalid("the graph needs a `rig`: the path of a model")));
        };
        let model = import::load(&self.files, &file.value, NamedBy::Graph).map_err(|error| file.locate(error))?;
        let model = document
            .hide
            .iter()
            .try_fold(model, |model, name| model.hiding(&name.value).map_err(|error| name.locate(error)))?;
        match &document.scale {
            Some(scale) => model.scaled(scale.value).map_err(|error| scale.locate(error)),
            None => Ok(model),
        }
    }
}
