//! Edits, as the text that they leave.

mod damage;
mod disk;
mod graphs;
mod properties;
mod schema;
mod splicing;

#[allow(dead_code, reason = "it is the library's, and this uses a part")]
#[path = "../../../../tests/hostile/dice.rs"]
mod dice;
#[allow(dead_code, reason = "it is the library's, and this uses a part")]
#[path = "../../../../tests/hostile/mutate.rs"]
mod mutate;

use std::fs;
use std::path::PathBuf;

use playgraph::{GraphDef, Loader, Result};
use playgraph_edit::{Edit, Place, Project};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
// Files as a release wrote them. They are never edited.
const JOURNAL_V1: &str = include_str!("../samples/edits-v1.unsaved");
const LAYOUT_V1: &str = include_str!("../samples/canvas-v1.layout");

/// A folder with the mannequin.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        for model in ["mannequin.glb", "action.glb"] {
            fs::copy(format!("{ROOT}/assets/{model}"), folder.path(model)).unwrap();
        }
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.path(name), bytes).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn open(&self, name: &str, bytes: impl AsRef<[u8]>) -> Project {
        self.write(name, bytes);
        Project::open(self.path(name)).unwrap()
    }
}

/// One of the graphs that come with the library, for a [`Folder`].
fn sample(name: &str) -> String {
    fs::read_to_string(format!("{ROOT}/graphs/{name}.ron")).unwrap().replace("../assets/", "")
}

fn load(project: &Project) -> Result<GraphDef> {
    let unsaved = project.unsaved();
    Loader::new().keep_models().pass_unknown_jobs().files(move |path| unsaved.read(path)).load(project.path())
}

/// The place that prints so, from the field of the graph that counts.
fn at(project: &Project, path: &str) -> Place {
    let mut steps = path.split('/');
    let first = project.field(steps.next().unwrap());
    steps.fold(first, |place, step| step.parse().map_or_else(|_| place.field(step), |index| place.item(index)))
}

/// The text after an edit to the place at `path`.
fn edited<T>(text: &str, path: &str, change: impl FnOnce(&mut Edit, &Place) -> Result<T>) -> String {
    let mut project = Project::draft("nowhere/graph.ron", text).unwrap();
    let place = at(&project, path);
    project.edit("", |edit| change(edit, &place)).unwrap();
    project.text().to_owned()
}

/// The lines that `new` lacks, each after `-`, and then those that `old` lacks, each after `+`.
fn diff(old: &str, new: &str) -> Vec<String> {
    let only = |sign: &str, own: &str, other: &str| {
        Vec::from_iter(
            own.lines()
                .filter(|line| !other.lines().any(|known| known == *line))
                .map(|line| format!("{sign}{}", line.trim())),
        )
    };
    [only("-", old, new), only("+", new, old)].concat()
}
