//! The open file: its text as it is being edited, loaded again after every edit and every save.

pub mod import;
pub mod load;
pub mod take;
mod watch;

use std::path::{Path, PathBuf};
use std::time::Duration;

use eframe::egui::Context;
use playgraph::{Diagnostic, GraphDef, Loader, Result, StarterGraph};
use playgraph_edit::{Edit, Names, Place, Project, Side, Unsaved};

use crate::task::Task;
use load::{LoadRequest, Loaded, Look, Problem};
use watch::Watch;

/// This many problems are looked up in the text. The panels show fewer.
const MOST_PROBLEMS: usize = 40;

/// An edit that a panel asks for. It returns what to select afterwards.
pub struct Change {
    pub label: String,
    /// Whether it is undone with the others of the same drag, or of the same visit to a field.
    pub is_gradual: bool,
    /// The field under which a refusal shows.
    pub field: Option<Place>,
    pub apply: Box<Apply>,
}

pub type Apply = dyn FnOnce(&mut Edit, &GraphDef) -> Result<Option<Place>>;

pub struct Document {
    /// The file that was opened: a graph, a bundle, or the model that a draft is for.
    pub path: PathBuf,
    /// None for a bundle, and until there is text.
    pub project: Option<Project>,
    pub names: Names,
    /// The errors of the last load. While there are any, the graph that is running is an older one.
    pub errors: Vec<Problem>,
    pub warnings: Vec<Problem>,
    /// Whether no version has loaded yet, so that only the rig is shown.
    is_standing_in: bool,
    /// A file that cannot be merged, and how the disk's version differs.
    pub conflict: Option<(PathBuf, String)>,
    /// Why unsaved edits would not survive a crash.
    pub journal_failure: Option<String>,
    /// Something for the user to hear of.
    pub news: Option<String>,
    /// How many times a file has changed on the disk.
    pub disk_changes: u32,
    context: Context,
    loader: Loader,
    watch: Watch,
    /// Writes a bare model's starter graph. It returns the model at rest too, for `model_for_load`.
    starter: Option<Task<Result<(String, GraphDef)>>>,
    load: Option<Task<(Option<Loaded>, Vec<Diagnostic>)>>,
    /// The edits that the newest load has. None if another is due whatever they are.
    loaded_edits: Option<Unsaved>,
    /// The project's revisions when it was last looked at for a load, read for its names, and protected.
    seen_revision: u64,
    named_revision: u64,
    protected_revision: u64,
    look: Option<Look>,
    /// Keeps a starter's model in the loader's cache until the load that follows has it.
    model_for_load: Option<GraphDef>,
}

pub fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

pub fn is_bundle(path: &Path) -> bool {
    has_extension(path, "playgraph")
}

pub fn is_graph(path: &Path) -> bool {
    has_extension(path, "ron") || is_bundle(path)
}

impl Document {
    pub fn open(path: PathBuf, context: &Context) -> Self {
        let mut document = Self {
            path,
            project: None,
            names: Names::default(),
            errors: Vec::new(),
            warnings: Vec::new(),
            is_standing_in: false,
            conflict: None,
            journal_failure: None,
            news: None,
            disk_changes: 0,
            context: context.clone(),
            loader: Loader::new().keep_models().pass_unknown_jobs(),
            watch: Watch::new(context),
            starter: None,
            load: None,
            loaded_edits: None,
            seen_revision: 0,
            named_revision: 0,
            protected_revision: 0,
            look: None,
            model_for_load: None,
        };
        document.read_disk();
        document
    }

    /// A loader that sees the edits so far, and has every file that it reads watched.
    pub fn loader(&self) -> Loader {
        let (watch, unsaved) = (self.watch.clone(), self.unsaved());
        self.loader.clone().files(move |path| {
            watch.add(path);
            unsaved.read(path)
        })
    }

    fn unsaved(&self) -> Unsaved {
        self.project.as_ref().map(Project::unsaved).unwrap_or_default()
    }

    pub fn is_unsaved(&self) -> bool {
        self.project.as_ref().is_some_and(Project::is_unsaved)
    }

    /// What the character is doing about the errors.
    pub fn meanwhile(&self) -> &'static str {
        match self.is_standing_in {
            true => "Until this is mended, the model stands at rest.",
            false => "Until this is mended, the character runs the last version that loaded.",
        }
    }

    pub fn is_busy(&self) -> bool {
        let is_behind = self.project.as_ref().is_some_and(|project| project.revision() != self.seen_revision);
        self.load.is_some() || self.starter.is_some() || is_behind
    }

    /// The file of the graph's model.
    pub fn rig(&self) -> Option<PathBuf> {
        self.project.as_ref().and_then(|project| project.path_at(&project.get(&project.field("rig"))?))
    }

    fn draft_path(&self) -> PathBuf {
        self.path.with_added_extension("draft")
    }

    fn read_disk(&mut self) {
        self.loaded_edits = None;
        self.watch.add(&self.path);
        let is_untouched = self.project.as_ref().is_none_or(|project| project.undo_and_redo() == [None; 2]);
        if !is_graph(&self.path) && is_untouched {
            let (loader, model, draft) = (self.loader(), self.path.clone(), self.draft_path());
            self.starter = Some(Task::start(&self.context, move || {
                let resting = load::at_rest(&loader, &model)?;
                Ok((StarterGraph::new(load::model_of(&resting), &model, &draft)?.text().to_owned(), resting))
            }));
        } else if let Some(project) = &mut self.project {
            // The load that follows reports a file that cannot be read.
            _ = project.refresh();
            self.find_conflict();
        } else if has_extension(&self.path, "ron") {
            self.adopt(Project::open(&self.path));
        }
    }

    fn adopt(&mut self, project: Result<Project>) {
        let mut project = match project {
            Ok(project) => project,
            Err(error) => {
                // The load reports a graph that is missing, but knows nothing of its layout.
                self.news = self.path.exists().then(|| format!("The graph cannot be edited. {error}"));
                return;
            }
        };
        self.news = match project.recover() {
            Ok(has_any) => {
                has_any.then(|| "Recovered the edits that were not saved last time. Undo takes them back.".into())
            }
            Err(error) => Some(error.to_string()),
        };
        (self.project, self.loaded_edits, self.seen_revision) = (Some(project), None, 0);
        self.find_conflict();
    }

    fn find_conflict(&mut self) {
        self.conflict =
            self.project.iter().flat_map(Project::conflicts).next().map(|(path, diff)| (path.to_owned(), diff));
    }

    /// Call it every frame. `running` is the graph that is being shown, and it returns a newer one.
    pub fn poll(&mut self, running: Option<&GraphDef>) -> Option<Loaded> {
        if self.watch.take_change() {
            self.disk_changes += 1;
            self.read_disk();
        }
        match Task::finish(&mut self.starter) {
            Some(Ok((text, model))) if !self.is_unsaved() => {
                self.model_for_load = Some(model);
                self.adopt(Project::draft(self.draft_path(), text));
            }
            Some(Err(error)) => self.errors = self.problems(error.diagnostics()),
            _ => {}
        }
        let loaded = Task::finish(&mut self.load).and_then(|(loaded, errors)| self.take_load(loaded, &errors));
        let running = loaded.as_ref().map(|loaded| &loaded.def).or(running);
        self.load_if_due(running.is_none());
        if let Some(project) =
            self.project.as_ref().filter(|project| loaded.is_some() || project.revision() != self.named_revision)
        {
            (self.names, self.named_revision) = (Names::new(project, running), project.revision());
            project.paths().for_each(|path| self.watch.add(path));
        }
        loaded
    }

    /// One load runs at a time, and the next has every edit that was made meanwhile. Returns whether one began.
    pub fn load_if_due(&mut self, needs_stand_in: bool) -> bool {
        let revision = self.project.as_ref().map_or(0, Project::revision);
        let has_text = self.project.is_some() || is_graph(&self.path);
        if self.load.is_some() || !has_text || self.loaded_edits.is_some() && revision == self.seen_revision {
            return false;
        }
        self.seen_revision = revision;
        let edits = Some(self.unsaved());
        if edits != self.loaded_edits {
            let graph = self.project.as_ref().map_or(&*self.path, Project::path).to_owned();
            let request =
                LoadRequest { loader: self.loader(), graph, rig: self.rig(), look: self.look.clone(), needs_stand_in };
            (self.load, self.loaded_edits) = (Some(Task::start(&self.context, || request.load())), edits);
        }
        self.load.is_some()
    }

    /// Returns whether there is a load for [`poll`](Self::poll) to take.
    pub fn wait_for_load(&mut self, most: Duration) -> bool {
        self.load.as_mut().is_some_and(|load| load.wait(most))
    }

    fn take_load(&mut self, loaded: Option<Loaded>, errors: &[Diagnostic]) -> Option<Loaded> {
        (self.errors, self.model_for_load) = (self.problems(errors), None);
        let loaded = loaded?;
        self.is_standing_in = !errors.is_empty();
        self.warnings = self.problems(&[loaded.def.warnings(), load::model_of(&loaded.def).warnings()].concat());
        self.warnings.extend(loaded.look.materials.warnings.iter().map(Problem::plain));
        self.look = Some(loaded.look.clone());
        Some(loaded)
    }

    fn problems(&self, diagnostics: &[Diagnostic]) -> Vec<Problem> {
        let (unsaved, mut all) = (self.loaded_edits.clone().unwrap_or_default(), diagnostics.iter());
        let place = |one| self.project.as_ref()?.place_of(one);
        let mut problems = Vec::from_iter(
            all.by_ref().take(MOST_PROBLEMS).map(|one| Problem { place: place(one), ..Problem::of(one, &unsaved) }),
        );
        problems.extend(all.map(|one| Problem::plain(&one.message)));
        problems
    }

    /// Keeps the edits so far through a crash.
    pub fn protect(&mut self) {
        if let Some(project) = self.project.as_mut().filter(|project| project.revision() != self.protected_revision) {
            self.protected_revision = project.revision();
            self.journal_failure =
                project.protect().err().map(|error| format!("A crash would lose the unsaved edits. {error}"));
        }
    }

    /// Under `name`, if there is one, and with whether a file of that name may be replaced.
    pub fn save(&mut self, name: Option<(PathBuf, bool)>) -> Result<()> {
        let Some(project) = &mut self.project else { return Ok(()) };
        let saved = match name {
            Some((name, replaces)) => {
                let saved = if replaces { project.save_over(&name) } else { project.save_as(&name) };
                saved.map(|()| (self.path, self.loaded_edits) = (name, None))
            }
            None => project.save(),
        };
        self.find_conflict();
        saved
    }

    pub fn resolve(&mut self, keep: Side) -> Result<()> {
        if let (Some(project), Some((path, _))) = (&mut self.project, &self.conflict) {
            self.news = Some(format!("The other version is in {}", project.resolve(path, keep)?.display()));
        }
        self.find_conflict();
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::time::Instant;

    use playgraph_tooling::save::{Mode, write};

    use super::*;

    const MANNEQUIN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../assets/mannequin.glb");

    /// The last graph that was loaded before the errors were as wanted.
    fn settle(document: &mut Document, has_errors: bool) -> Option<GraphDef> {
        let (start, mut def) = (Instant::now(), None);
        loop {
            def = document.poll(None).map(|loaded| loaded.def).or(def);
            if !document.is_busy() && document.errors.is_empty() != has_errors {
                return def;
            }
            assert!(start.elapsed() < Duration::from_secs(60), "{:?}", document.errors);
            std::thread::sleep(Duration::from_millis(5));
        }
    }

    fn save(path: &Path, bytes: impl AsRef<[u8]>) {
        write(path, Mode::Replace, bytes.as_ref()).unwrap();
    }

    #[test]
    fn a_mistake_in_an_include_shows_its_line_and_its_field_until_it_is_mended() {
        let folder = tempfile::tempdir().unwrap();
        let (outer, inner) = (folder.path().join("outer.ron"), folder.path().join("inner.ron"));
        let text = |clip| format!("Graph(\n  rig: {MANNEQUIN:?},\n  root: Loop({clip:?}),\n)");
        save(&inner, text("wlak"));
        save(&outer, r#"Graph(include: ["inner.ron"], scale: 2)"#);
        let mut document = Document::open(outer, &Context::default());
        assert!(settle(&mut document, true).is_some(), "the rig stands in, at rest");
        let problem = &document.errors[0];
        assert!(problem.message.contains("`walk`") && problem.location.ends_with("inner.ron:3:14"), "{problem:?}");
        assert_eq!(problem.lines[1], (3, r#"  root: Loop("wlak"),"#.to_owned()));
        assert_eq!(problem.place.as_ref().unwrap().to_string(), "root/0");
        save(&inner, text("walk"));
        let def = settle(&mut document, false).unwrap();
        assert!(def.rig().accepts(load::model_of(&def).rig()), "the meshes are scaled as the graph is");
    }

    #[test]
    fn a_graph_whose_layout_cannot_be_read_plays_and_says_why_it_cannot_be_edited() {
        let folder = tempfile::tempdir().unwrap();
        save(&folder.path().join("a.ron"), format!("Graph(rig: {MANNEQUIN:?}, root: Rest)"));
        save(&folder.path().join("a.ron.layout"), b"// caf\xe9");
        let mut document = Document::open(folder.path().join("a.ron"), &Context::default());
        assert!(settle(&mut document, false).is_some());
        assert!(document.news.unwrap().contains("a.ron.layout: cannot be read"));
    }

    #[test]
    fn a_model_that_is_saved_again_gets_a_starter_of_another_revision() {
        let mut document = Document::open(MANNEQUIN.into(), &Context::default());
        let [first, second] = [(); 2].map(|()| {
            document.read_disk();
            settle(&mut document, false);
            document.project.as_ref().unwrap().revision()
        });
        assert_ne!(first, second, "the panels would go on showing the old starter");
    }

    #[test]
    fn a_bare_model_gets_a_starter_once_it_can_be_read() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("man.glb");
        save(&path, "half of a download");
        let mut document = Document::open(path.clone(), &Context::default());
        settle(&mut document, true);
        let problem = &document.errors[0];
        assert!(problem.message.contains("not a glTF") && !problem.location.contains("own graph"), "{problem:?}");
        save(&path, std::fs::read(MANNEQUIN).unwrap());
        assert!(settle(&mut document, false).unwrap().param::<f32>("speed").is_ok());
        document.protect();
        assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 1, "nothing is written");
    }
}
