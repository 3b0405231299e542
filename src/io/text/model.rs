//! The model that a graph file names as its `rig`.

use super::document::Document;
use super::sources::Sources;
use crate::base::cache::{Digest, digest};
use crate::base::error::{Error, Result};
use crate::io::Loader;
use crate::model::Model;
use crate::rig::Rig;

impl Loader {
    /// It comes with a digest of its keys.
    pub(super) fn model_of(&self, document: &Document, sources: &Sources) -> Result<(Model, Digest)> {
        let (model, of_file) = match (&document.rig, &document.bundled_model) {
            (Some(file), _) => sources.rig_model(&file.value).map_err(|error| file.locate(error))?,
            (None, Some(model)) => (model.clone(), 0),
            // Lights, cameras and menus have curves, and no joints.
            (None, None) if document.all_curves().next().is_some() => {
                return Ok((Model::new(Rig::new(Vec::new(), Vec::new())?, Vec::new())?, 0));
            }
            (None, None) => {
                return Err(document.start.locate(Error::invalid("the graph needs a `rig`: the path of a model")));
            }
        };
        let model = document
            .hide
            .iter()
            .try_fold(model, |model, name| model.hiding(&name.value).map_err(|error| name.locate(error)))?;
        let Some(scale) = &document.scale else { return Ok((model, of_file)) };
        if document.bundled_model.is_some() {
            let cause = "an included bundle's rig and clips cannot be scaled; give its own graph the `scale`";
            return Err(scale.locate(Error::invalid(cause)));
        }
        let scaled = model.scaled(scale.value).map_err(|error| scale.locate(error))?;
        Ok((scaled, digest([&of_file.to_le_bytes()[..], &scale.value.to_le_bytes()])))
    }
}
