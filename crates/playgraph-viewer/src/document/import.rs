//! Reading the files of clips that have been dropped on the window.

use std::path::PathBuf;

use eframe::egui::Context;
use playgraph::{GraphDef, Model, Result, StarterGraph};
use playgraph_tooling::clip_files;

use super::{Change, Document, load};
use crate::task::Task;

pub struct Import {
    starter: StarterGraph,
    files: Vec<(Model, PathBuf)>,
    /// The files and takes that were left out, and why.
    pub warnings: Vec<String>,
}

/// What came of some dropped files.
pub struct Dropped {
    pub import: Result<Import>,
    /// If it was one file and that has meshes, it may have been meant to be opened.
    pub character: Option<PathBuf>,
}

impl Import {
    pub fn start(paths: Vec<PathBuf>, document: &Document, def: &GraphDef, context: &Context) -> Option<Task<Dropped>> {
        let (loader, graph, model) =
            (document.loader.clone(), document.project.as_ref()?.path().to_owned(), load::model_of(def).clone());
        let rig = document.rig().unwrap_or_else(|| graph.clone());
        Some(Task::start(context, move || {
            let (mut files, mut failures) = (Vec::new(), Vec::new());
            let found = clip_files::find(&paths, &rig).map(|found| {
                for path in found {
                    match loader.load_model(&path) {
                        Ok(model) => files.push((model, path)),
                        Err(error) => failures.push(error),
                    }
                }
            });
            let character = files.first().filter(|(model, path)| paths == [path.clone()] && !model.meshes().is_empty());
            let character = character.map(|(_, path)| path.clone());
            let starter = match failures.first().filter(|_| files.is_empty()) {
                Some(failure) => Err(failure.clone()),
                None => found.and_then(|()| StarterGraph::with_clips(&model, &rig, &files, &graph)),
            };
            let import = starter.map(|starter| {
                let warnings = failures.iter().map(ToString::to_string).chain(starter.warnings().to_vec()).collect();
                Self { starter, files, warnings }
            });
            Dropped { import, character }
        }))
    }

    /// It selects the first of the new clips.
    pub fn into_change(self) -> Change {
        let apply = move |edit: &mut playgraph_edit::Edit, def: &GraphDef| {
            let names = edit.add_clips(&self.starter, &self.files, def)?;
            let first =
                names.first().ok_or_else(|| playgraph::Error::invalid("the graph already has every clip in there"))?;
            Ok(Some(edit.clip(first)))
        };
        Change { label: "adding clips".into(), is_gradual: false, field: None, apply: Box::new(apply) }
    }
}
