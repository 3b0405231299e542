//! Loading a graph as it has been edited. All of this runs off the window's thread.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use playgraph::{Diagnostic, GraphDef, Loader, Model, Result};
use playgraph_edit::{Place, Unsaved, quoted};
use playgraph_tooling::materials::Materials;

use super::watch::{Stamp, stamp};

/// Lines of a file that are shown before and after a mistake.
const CONTEXT_LINES: usize = 1;
const LONGEST_TEXTURE_SIDE: u32 = 2048;
/// The name of a graph that the viewer writes for itself. Its paths are from the current folder.
pub const SCRATCH: &str = "(the viewer's own graph)";

/// A model's materials, with its file's name and stamp when they were read.
#[derive(Clone)]
pub struct Look {
    file: String,
    stamp: Stamp,
    pub materials: Arc<Materials>,
}

pub struct Loaded {
    pub def: GraphDef,
    pub look: Look,
    /// The rig's model as its file has it. While this is kept, the loader does not import it again.
    pub unchanged_model: Option<Model>,
}

/// A mistake, with the text round it.
#[derive(Clone, Debug, Default)]
pub struct Problem {
    pub message: String,
    /// `file:line:column`, or as much of that as is known.
    pub location: String,
    /// Each with its number, from 1.
    pub lines: Vec<(usize, String)>,
    /// The line and column, from 1.
    pub at: Option<(usize, usize)>,
    /// The value that it is about.
    pub place: Option<Place>,
}

/// All that one load needs, to be sent to its thread.
pub struct LoadRequest {
    pub loader: Loader,
    pub graph: PathBuf,
    pub rig: Option<PathBuf>,
    /// The last load's materials, which are kept if the model's file has not changed.
    pub look: Option<Look>,
    /// Whether to load the rig at rest if the graph fails, so that there is something to mend it with.
    pub needs_stand_in: bool,
}

/// A graph of one model at rest, which goes through the loader's cache as a `rig` does.
pub fn at_rest(loader: &Loader, model: &Path) -> Result<GraphDef> {
    loader
        .clone()
        .lazy_clips()
        .load_str(&format!("Graph(rig: {}, root: Rest)", quoted(&model.to_string_lossy())), SCRATCH)
}

pub fn model_of(def: &GraphDef) -> &Model {
    def.model().expect("the viewer's loader keeps models")
}

impl LoadRequest {
    /// What there is to show, and the errors.
    pub fn load(self) -> (Option<Loaded>, Vec<Diagnostic>) {
        let resting = self.rig.and_then(|rig| at_rest(&self.loader, &rig).ok());
        let (def, errors) = match self.loader.load(&self.graph) {
            Ok(def) => (Some(def), Vec::new()),
            Err(error) => (resting.clone().filter(|_| self.needs_stand_in), error.diagnostics().to_vec()),
        };
        let loaded = def.map(|def| {
            let model = model_of(&def);
            let (file, now) = (model.file().to_owned(), stamp(Path::new(model.file())));
            let look = self.look.filter(|look| look.file == file && look.stamp == now);
            let look = look.unwrap_or_else(|| Look {
                file,
                stamp: now,
                materials: Materials::of(model, &self.loader, LONGEST_TEXTURE_SIDE).into(),
            });
            Loaded { def, look, unchanged_model: resting.map(|resting| model_of(&resting).clone()) }
        });
        (loaded, errors)
    }
}

impl Problem {
    pub fn plain(message: impl ToString) -> Self {
        Self { message: message.to_string(), ..Self::default() }
    }

    pub fn of(diagnostic: &Diagnostic, unsaved: &Unsaved) -> Self {
        let mut problem = Self::plain(&diagnostic.message);
        let Some(file) = diagnostic.file.as_ref().filter(|file| *file != SCRATCH) else { return problem };
        problem.location.clone_from(file);
        if let Some(place) = &diagnostic.place {
            problem.location += &format!(":{}:{}", place.line, place.column);
            problem.at = Some((place.line, place.column));
            let text =
                unsaved.read(Path::new(file)).ok().and_then(|bytes| String::from_utf8(bytes).ok()).unwrap_or_default();
            // Columns do not count a byte order mark.
            let lines = text.trim_start_matches('\u{feff}').lines();
            let near = (1..).zip(lines).filter(|(number, _)| place.line.abs_diff(*number) <= CONTEXT_LINES);
            problem.lines = near.map(|(number, line)| (number, line.replace('\t', " "))).collect();
        }
        problem
    }
}
