//! Opening, adding, saving and closing, with the questions that keep anything from being lost.

use std::path::PathBuf;

use eframe::egui::ViewportCommand;
use playgraph_edit::Side;

use super::{App, Panels};
use crate::document::import::{Dropped, Import};
use crate::document::{Document, is_graph};
use crate::task::Task;
use crate::ui::browser::{Browser, Choice};
use crate::ui::dialogs::Question;
use crate::ui::{self, Out, Purpose, Tab, Wish, file_name};

/// What waits for the open graph to be saved or given up.
pub enum Leaving {
    Close,
    Open(PathBuf),
}

pub enum Dialog {
    Browser(Browser, Option<Leaving>),
    Unsaved(Leaving),
    /// A dropped file has both meshes and clips.
    OpenOrAdd(PathBuf, Import),
}

#[derive(Clone, Copy)]
enum Answer {
    Yes,
    No,
    Cancel,
}

impl App<'_> {
    pub(super) fn open(&mut self, path: PathBuf) {
        (self.scene, self.dialog, self.notice, self.panels, self.imports) =
            (None, None, None, Panels::default(), Vec::new());
        self.tab = if self.tab == Tab::Game { Tab::Game } else { Tab::Play };
        // The old one's journal is let go first, in case the same file is opened again.
        self.document = None;
        if let Some(graph) = Some(path.with_extension("ron")).filter(|graph| !is_graph(&path) && graph.is_file()) {
            self.tell(format!("This is a new graph for the model. To go on with {}, open that.", file_name(&graph)));
        }
        self.document = Some(Document::open(path, &self.context));
        self.retitle();
    }

    fn retitle(&self) {
        let title = self.document.as_ref().map(|document| format!("{} - playgraph", file_name(&document.path)));
        self.context.send_viewport_cmd(ViewportCommand::Title(title.unwrap_or_default()));
    }

    /// Asks first, if there are unsaved edits.
    fn leave(&mut self, leaving: Leaving) {
        match leaving {
            _ if self.document.as_ref().is_some_and(Document::is_unsaved) => {
                self.dialog = Some(Dialog::Unsaved(leaving))
            }
            Leaving::Close => self.exit(None),
            Leaving::Open(path) => self.open(path),
        }
    }

    pub(super) fn save(&mut self, then: Option<Leaving>) {
        let Some(document) = &mut self.document else { return };
        if document.project.as_ref().is_some_and(|project| project.is_draft()) {
            return self.dialog = Some(Dialog::Browser(Browser::new(Purpose::Save, Some(&document.path)), then));
        }
        match document.save(None) {
            Ok(()) => self.saved(then),
            Err(error) => self.tell(format!("Not saved: {error}")),
        }
    }

    fn saved(&mut self, then: Option<Leaving>) {
        self.tell(if self.errors().is_empty() {
            "Saved"
        } else {
            "Saved, with a mistake that will keep a game from loading it"
        });
        self.retitle();
        if let Some(leaving) = then {
            self.leave(leaving);
        }
    }

    fn add_clips(&mut self, paths: Vec<PathBuf>) {
        let open = self.document.as_ref().zip(self.scene.as_ref());
        self.imports.push(
            open.and_then(|(document, scene)| Import::start(paths, document, scene.session.def(), &self.context)),
        );
    }

    pub(super) fn take_dropped_files(&mut self, out: &mut Out) {
        let can_add = self.scene.is_some()
            && self.tab != Tab::Game
            && self.document.as_ref().is_some_and(|own| own.project.is_some());
        ui::bar::drop_hint(&self.context, can_add);
        let paths = self
            .context
            .input(|input| Vec::from_iter(input.raw.dropped_files.iter().map(|file| file.path().to_owned())));
        match paths.iter().find(|path| is_graph(path)).or(paths.first().filter(|_| !can_add)) {
            Some(path) if path.is_dir() => self.tell("Open the character's model first, and then drop its clips."),
            Some(path) => self.leave(Leaving::Open(path.clone())),
            None if !paths.is_empty() => self.add_clips(paths),
            None => {}
        }
        let finished = Vec::from_iter(self.imports.iter_mut().filter_map(Task::finish));
        self.imports.retain(Option::is_some);
        for Dropped { import, character } in finished {
            match (import, character.filter(|_| self.tab != Tab::Clips)) {
                (Ok(import), Some(path)) => self.dialog = Some(Dialog::OpenOrAdd(path, import)),
                (Ok(import), None) => self.import(import, out),
                (Err(_), Some(path)) => self.leave(Leaving::Open(path)),
                (Err(error), None) => self.tell(error),
            }
        }
    }

    fn import(&mut self, import: Import, out: &mut Out) {
        if !import.warnings.is_empty() {
            out.wishes.push(Wish::Tell(import.warnings.join("\n")));
        }
        out.changes.push(import.into_change());
    }

    pub(super) fn dialogs(&mut self, out: &mut Out) {
        let context = &self.context.clone();
        if context.input(|input| input.viewport().close_requested())
            && !self.is_closing
            && self.document.as_ref().is_some_and(Document::is_unsaved)
        {
            context.send_viewport_cmd(ViewportCommand::CancelClose);
            self.leave(Leaving::Close);
        }
        let name = self.document.as_ref().map(|document| file_name(&document.path)).unwrap_or_default();
        let mut ask = |title, words, [yes, no]: [&str; 2]| {
            let answers = &[(yes, Answer::Yes), (no, Answer::No), ("Cancel", Answer::Cancel)];
            Question { title, words, diff: "", answers, dismissal: Some(Answer::Cancel) }.ask(context, out)
        };
        match self.dialog.take() {
            None => self.ask_about_conflict(out),
            Some(Dialog::Browser(browser, then)) => self.browse(browser, then, out),
            Some(Dialog::Unsaved(leaving)) => {
                match ask(format!("Save the edits to {name}?"), "They have not been written yet.", ["Save", "Discard"])
                {
                    None => self.dialog = Some(Dialog::Unsaved(leaving)),
                    Some(Answer::Yes) => self.save(Some(leaving)),
                    Some(Answer::No) => {
                        if let Some(project) = self.document.take().and_then(|document| document.project) {
                            project.discard();
                        }
                        self.leave(leaving);
                    }
                    Some(Answer::Cancel) => {}
                }
            }
            Some(Dialog::OpenOrAdd(path, import)) => {
                match ask(
                    format!("{} is a character with clips", file_name(&path)),
                    "Add its clips to this graph, or open it in its place?",
                    ["Add its clips", "Open it"],
                ) {
                    None => self.dialog = Some(Dialog::OpenOrAdd(path, import)),
                    Some(Answer::Yes) => self.import(import, out),
                    Some(Answer::No) => self.leave(Leaving::Open(path)),
                    Some(Answer::Cancel) => {}
                }
            }
        }
    }

    fn browse(&mut self, mut browser: Browser, then: Option<Leaving>, out: &mut Out) {
        match browser.show(&self.context, out) {
            None => self.dialog = Some(Dialog::Browser(browser, then)),
            Some(Choice::Cancel) => {}
            Some(Choice::Open(path)) => self.leave(Leaving::Open(path)),
            Some(Choice::AddClips(path)) => {
                self.tab = Tab::Clips;
                self.add_clips(vec![path]);
            }
            Some(Choice::Save { path, replaces }) => {
                match self.document.as_mut().map_or(Ok(()), |document| document.save(Some((path.clone(), replaces)))) {
                    Ok(()) => self.saved(then),
                    Err(error) => {
                        browser.error = Some(error.to_string());
                        browser.taken = Some(path).filter(|path| path.is_file());
                        self.dialog = Some(Dialog::Browser(browser, then));
                    }
                }
            }
        }
    }

    fn ask_about_conflict(&mut self, out: &mut Out) {
        let Some(document) = &mut self.document else { return };
        let Some((path, diff)) = &document.conflict else { return };
        let question = Question {
            title: format!("{} was saved elsewhere, and does not merge with the edits here", file_name(path)),
            words: "Blue lines are the editor's, and amber ones the disk's. The version that you do not keep is written beside the file.",
            diff,
            answers: &[("Keep the editor's", Side::Edited), ("Take the disk's", Side::Disk)],
            dismissal: None,
        };
        if let Some(Err(error)) = question.ask(&self.context, out).map(|side| document.resolve(side)) {
            self.tell(error);
        }
    }
}
