//! The open file, loaded off the window's thread, and again after every save.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Weak};
use std::time::Duration;
use std::{fs, thread};

use playgraph::{Diagnostic, GraphDef, Loader, Model, StarterGraph, Watcher};

/// Lines of a file that are shown before and after a mistake.
const CONTEXT_LINES: usize = 1;

pub struct Loaded {
    pub def: GraphDef,
    pub model: Model,
    pub warnings: Vec<Problem>,
}

/// A mistake, with the text round it.
#[derive(Clone, Debug, Default)]
pub struct Problem {
    pub message: String,
    /// `file:line:column`, or as much of that as is known.
    pub place: String,
    /// Each with its number, from 1.
    pub lines: Vec<(usize, String)>,
    /// The line and column, from 1.
    pub at: Option<(usize, usize)>,
}

pub type Outcome = Result<Loaded, Vec<Problem>>;

pub struct Source {
    pub path: PathBuf,
    outcomes: Receiver<Outcome>,
    /// The thread ends once this has been dropped.
    _alive: Arc<()>,
}

pub fn is_graph(path: &Path) -> bool {
    path.extension().is_some_and(|extension| ["ron", "playgraph"].iter().any(|own| extension.eq_ignore_ascii_case(own)))
}

impl Source {
    /// `wake` is called when there is something to poll.
    pub fn open(path: PathBuf, wake: impl Fn() + Send + 'static) -> Self {
        let ((sender, outcomes), alive) = (channel(), Arc::new(()));
        let (followed, owner) = (path.clone(), Arc::downgrade(&alive));
        thread::spawn(move || follow(&followed, &owner, &sender, wake));
        Self { path, outcomes, _alive: alive }
    }

    pub fn poll(&self) -> Option<Outcome> {
        self.outcomes.try_recv().ok()
    }
}

fn follow(path: &Path, owner: &Weak<()>, sender: &Sender<Outcome>, wake: impl Fn()) {
    let unsaved = path.with_file_name("(starter graph)");
    let (loader, graph) =
        if is_graph(path) { (Loader::new(), path) } else { (with_starter(path, &unsaved), &*unsaved) };
    let problems = |all: &[Diagnostic]| all.iter().map(|one| Problem::of(one, &unsaved)).collect();
    let mut watcher = Watcher::new(loader.keep_models().pass_unknown_jobs(), graph);
    while owner.strong_count() > 0 {
        let Some(def) = watcher.poll() else {
            thread::sleep(Duration::from_millis(15));
            continue;
        };
        let loaded = def.map(|def| {
            let model = def.model().expect("the loader keeps it").clone();
            Loaded { warnings: problems(&[def.warnings(), model.warnings()].concat()), def, model }
        });
        drop(sender.send(loaded.map_err(|error| problems(error.diagnostics()))));
        wake();
    }
}

/// A loader to which the file `graph` holds the starter for `model`.
fn with_starter(model: &Path, graph: &Path) -> Loader {
    let (model, graph) = (model.to_owned(), graph.to_owned());
    Loader::new().files(move |path| {
        if path.file_name() != graph.file_name() {
            return fs::read(path);
        }
        // A graph that names a broken model reports what is wrong with it, and has it watched until it is mended.
        let bare = |_| format!("Graph(rig: {:?}, root: Rest)", model.file_name().unwrap_or_default().to_string_lossy());
        let starter = Model::load(&model).and_then(|loaded| StarterGraph::new(&loaded, &model, &graph));
        Ok(starter.map_or_else(bare, |starter| starter.text().to_owned()).into())
    })
}

impl Problem {
    pub fn plain(message: impl ToString) -> Self {
        Self { message: message.to_string(), ..Self::default() }
    }

    fn of(diagnostic: &Diagnostic, unsaved: &Path) -> Self {
        let mut problem = Self::plain(&diagnostic.message);
        let file = diagnostic.file.as_ref().filter(|file| Path::new(file).file_name() != unsaved.file_name());
        let Some(file) = file else { return problem };
        problem.place.clone_from(file);
        if let Some(place) = &diagnostic.place {
            problem.place += &format!(":{}:{}", place.line, place.column);
            problem.at = Some((place.line, place.column));
            let text = fs::read_to_string(file).unwrap_or_default();
            // Columns do not count a byte order mark.
            let lines = text.trim_start_matches('\u{feff}').lines();
            let near = (1..).zip(lines).filter(|(number, _)| place.line.abs_diff(*number) <= CONTEXT_LINES);
            problem.lines = near.map(|(number, line)| (number, line.replace('\t', " "))).collect();
        }
        problem
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MANNEQUIN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../assets/mannequin.glb");

    fn next(source: &Source) -> Outcome {
        source.outcomes.recv_timeout(Duration::from_secs(60)).unwrap()
    }

    fn save(path: &Path, bytes: impl AsRef<[u8]>) {
        playgraph_tooling::save::write(path, playgraph_tooling::save::Mode::Replace, bytes.as_ref()).unwrap();
    }

    #[test]
    fn a_mistake_in_an_include_shows_its_line_until_it_is_mended() {
        let folder = tempfile::tempdir().unwrap();
        let (outer, inner) = (folder.path().join("outer.ron"), folder.path().join("inner.ron"));
        let text = |clip| format!("Graph(\n  rig: {MANNEQUIN:?},\n  root: Loop({clip:?}),\n)");
        save(&inner, text("wlak"));
        save(&outer, r#"Graph(include: ["inner.ron"], scale: 2)"#);
        let source = Source::open(outer, || ());
        let problem = &next(&source).err().unwrap()[0];
        assert!(problem.message.contains("`walk`") && problem.place.ends_with("inner.ron:3:14"), "{problem:?}");
        assert_eq!(problem.lines[1], (3, r#"  root: Loop("wlak"),"#.to_owned()));
        save(&inner, text("walk"));
        let loaded = next(&source).ok().unwrap();
        assert!(loaded.def.rig().accepts(loaded.model.rig()), "the meshes are scaled as the graph is");
    }

    #[test]
    fn a_bare_model_gets_a_starter_once_it_can_be_read() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("man.glb");
        save(&path, "half of a download");
        let source = Source::open(path.clone(), || ());
        let problem = &next(&source).err().unwrap()[0];
        assert!(problem.message.contains("not a glTF") && !problem.place.contains("starter"), "{problem:?}");
        save(&path, fs::read(MANNEQUIN).unwrap());
        assert!(next(&source).ok().unwrap().def.param::<f32>("speed").is_ok());
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1, "nothing is written");
    }
}
