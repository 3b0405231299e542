//! A first graph file for a model, guessed from its clips' names and measured from their keys.

mod library;
mod lines;
mod machine;
mod matching;
mod measure;
mod roles;
mod variants;
mod write;

use std::io;
use std::path::{Component, Path, PathBuf};

use crate::base::error::{Error, ErrorKind, Result};
use crate::base::real_path::real_path;
use crate::io::import::confine::tidy;
use crate::model::Model;

/// The text of a working, commented graph for a model, to be edited from there.
///
/// Clips named like idle, walk, run, jump, roll, attack, hit and death become a blend and a state machine. Every other
/// clip can be played in slots. A model with none of those names gets a choice among its clips, or its rest pose.
///
/// ```
/// use playgraph::{Loader, Model, StarterGraph};
///
/// let model = Model::load("assets/mannequin.glb")?;
/// let starter = StarterGraph::new(&model, "assets/mannequin.glb", "graphs/mine.ron")?;
/// assert!(starter.text().contains(r#"rig: "../assets/mannequin.glb""#));
/// Loader::new().load_str(starter.text(), "graphs/mine.ron")?.param::<f32>("speed")?;
/// # Ok::<(), playgraph::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StarterGraph {
    text: String,
    roles: Vec<(&'static str, String)>,
    warnings: Vec<String>,
}

impl StarterGraph {
    /// A graph that will be saved at `graph_path`, for the model read from `model_path`. It writes nothing.
    ///
    /// # Errors
    /// If the graph's folder does not exist, the model's path cannot be written as text, or a clip cannot be played.
    pub fn new(model: &Model, model_path: impl AsRef<Path>, graph_path: impl AsRef<Path>) -> Result<Self> {
        Self::with_clips(model, model_path, &[], graph_path)
    }

    /// As [`new`](Self::new), with the clips of other files too, each with the path that it was read from. A file's only
    /// take is named after the file. A humanoid's clips are retargeted, unless its skeleton is the model's.
    ///
    /// # Errors
    /// Also if none of those files has a clip that fits the model.
    pub fn with_clips(
        model: &Model,
        model_path: impl AsRef<Path>,
        others: &[(Model, PathBuf)],
        graph_path: impl AsRef<Path>,
    ) -> Result<Self> {
        let (library, (rig, scale)) = gather(model, model_path.as_ref(), others, graph_path.as_ref())?;
        let cast = roles::cast(library.model.raw_clips());
        let text = write::graph(&library, (&rig, scale), &cast)?;
        let roles = cast.iter().map(|(role, clip)| (*role, clip.name.clone())).collect();
        Ok(Self { text, roles, warnings: library.warnings })
    }

    /// As [`with_clips`](Self::with_clips), but the graph [matches motion](crate::MatchDef) among all the other files'
    /// clips or, with no such files, the model's own. No clip has a role.
    ///
    /// # Errors
    /// As for [`with_clips`](Self::with_clips), or if there is no clip.
    pub fn matching(
        model: &Model,
        model_path: impl AsRef<Path>,
        others: &[(Model, PathBuf)],
        graph_path: impl AsRef<Path>,
    ) -> Result<Self> {
        let (library, (rig, scale)) = gather(model, model_path.as_ref(), others, graph_path.as_ref())?;
        let skipped = if others.is_empty() { 0 } else { model.raw_clips().len() };
        let text = matching::graph(&library, (&rig, scale), &library.model.raw_clips()[skipped..])?;
        Ok(Self { text, roles: Vec::new(), warnings: library.warnings })
    }

    /// The clips of other files that were left out, and why.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The graph file's contents. Later versions may guess better, and so write something else.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Each role that it found a clip for, such as `walk`, with that clip's name in the model.
    pub fn roles(&self) -> impl ExactSizeIterator<Item = (&str, &str)> {
        self.roles.iter().map(|(role, clip)| (*role, clip.as_str()))
    }
}

/// The model with the others' clips, and the path and the scale that the graph is to give it.
fn gather(
    model: &Model,
    model_path: &Path,
    others: &[(Model, PathBuf)],
    graph_path: &Path,
) -> Result<(library::Library, (String, Option<f32>))> {
    let (scale, others) =
        (write::scale(model), others.iter().map(|(other, path)| Ok((other, rig_path(path, graph_path)?))));
    let model = scale.map_or_else(|| Ok(model.clone()), |scale| model.scaled(scale))?;
    let library = library::Library::new(&model, &others.collect::<Result<Vec<_>>>()?)?;
    Ok((library, (rig_path(model_path, graph_path)?, scale)))
}

/// The way from the graph's folder to the model; an absolute path if they have no folder in common.
fn rig_path(model: &Path, graph: &Path) -> Result<String> {
    // Links are resolved because `..` leads out of the real folder.
    let folder = |file: &Path| {
        let folder = file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let fault = |error: io::Error| {
            Error::new(ErrorKind::Io, format!("cannot use the folder {}: {error}", folder.display()))
        };
        // The web has no disk, and its paths are only names.
        if cfg!(target_family = "wasm") { Ok(tidy(folder)) } else { real_path(folder).map_err(fault) }
    };
    let (from, to) = (folder(graph)?, folder(model)?.join(model.file_name().unwrap_or_default()));
    let shared = from.components().zip(to.components()).take_while(|(a, b)| a == b).count();
    let is_near = from.components().take(shared).any(|part| matches!(part, Component::Normal(_)));
    let up = from.components().skip(shared).map(|_| Component::ParentDir);
    let path: PathBuf = if is_near { up.chain(to.components().skip(shared)).collect() } else { to };
    match path.to_str().filter(|text| !text.contains(char::is_control)) {
        Some(text) if cfg!(windows) => Ok(text.trim_start_matches(r"\\?\").replace('\\', "/")),
        Some(text) => Ok(text.to_owned()),
        None => Err(Error::invalid(format!("a graph file cannot name {path:?}; give the model a plainer name"))),
    }
}
