//! Doing what the panels have asked for.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Instant;

use eframe::egui::Id;
use playgraph::TransitionBlocker;
use playgraph_edit::{Place, Project, View, number};

use super::App;
use super::files::Dialog;
use crate::document::Change;
use crate::scene::Scene;
use crate::task::PATIENCE;
use crate::ui::browser::Browser;
use crate::ui::{Out, RENAMING, Tab, Wish, clips};

/// Tells one drag, or one visit to a field, from the next.
#[derive(Default)]
pub struct Gesture {
    count: u64,
    focus: Option<Id>,
}

/// The transition that a machine took in a step.
fn transition_taken(project: &Project, scene: &Scene, machine: &str, step: u64) -> Option<Place> {
    let (before, target) =
        (scene.session.at(step.checked_sub(1)?)?.character.report(), scene.session.at(step)?.state_of(machine)?);
    let transitions = &before.nodes().find(|node| node.name.as_deref() == Some(machine))?.machine.as_ref()?.transitions;
    let leading_there = transitions
        .iter()
        .enumerate()
        .filter(|(_, own)| own.to == target && own.blocker != Some(TransitionBlocker::OtherState));
    // One that waits for a time comes true only inside the step.
    let unmet = |own: &playgraph::TransitionReport| {
        own.conditions
            .iter()
            .filter(|part| !part.holds)
            .map(|part| if part.text.contains(':') { 1 } else { 8 })
            .sum::<u32>()
    };
    let (index, _) = leading_there.min_by_key(|(_, own)| (unmet(own), !own.from_any))?;
    // Of two with one name, the later file's counts. A `Prefixed` node puts text before a name.
    let written = project.graphs().rev().flat_map(|graph| graph.all()).filter(View::is_machine);
    let written = written
        .filter_map(|view| Some((machine.strip_suffix(view.text_of("name")?)?.len(), view)))
        .min_by_key(|(prefix, _)| *prefix);
    written?.1.field("transitions")?.item(index).filter(|own| own.text_of("to") == Some(target)).map(|own| own.place)
}

impl App<'_> {
    pub(super) fn obey(&mut self, out: &mut Out) {
        if !(out.commands.is_empty() && out.changes.is_empty() && out.wishes.is_empty()) {
            self.context.request_repaint();
        }
        for command in out.commands.drain(..) {
            if let Some(Err(error)) = self.scene.as_mut().map(|scene| scene.obey(command)) {
                self.tell(error);
            }
        }
        // A click that ends the typing of a name was on a control for the old name.
        if out.changes.iter().any(|change| change.label == RENAMING) {
            out.changes.retain(|change| change.label == RENAMING);
        }
        out.changes.drain(..).for_each(|change| self.change(change));
        for wish in std::mem::take(&mut out.wishes) {
            self.grant(wish, out);
        }
        out.changes.drain(..).for_each(|change| self.change(change));

        let (is_down, is_released) =
            self.context.input(|input| (input.pointer.any_down(), input.pointer.any_released()));
        let focus = self.context.memory(|memory| memory.focused());
        let is_typing = focus.is_some() && focus == self.gesture.focus;
        if !is_typing && (is_released || focus != self.gesture.focus) {
            self.gesture = Gesture { count: self.gesture.count + 1, focus };
        }
        if let Some(document) = &mut self.document {
            // Loading begins at once, and does not wait for the disk.
            let has_begun = document.load_if_due(self.scene.is_none());
            if !is_down {
                document.protect();
            }
            if has_begun && document.wait_for_load(PATIENCE) {
                self.context.request_discard("an edit has loaded");
            }
        }
    }

    fn change(&mut self, Change { label, is_gradual, field, apply }: Change) {
        let project = self.document.as_mut().and_then(|document| document.project.as_mut());
        let Some((project, scene)) = project.zip(self.scene.as_ref()) else { return };
        let (mut hasher, before, start) = (DefaultHasher::new(), project.unsaved(), Instant::now());
        (self.gesture.count, &label).hash(&mut hasher);
        let result =
            project.edit_within(is_gradual.then(|| hasher.finish()), &label, |edit| apply(edit, scene.session.def()));
        if project.unsaved() != before {
            self.edited_at = Some(start);
        }
        match (result, field) {
            (Ok(selected), _) => {
                // What was said of an earlier edit no longer holds.
                if !is_gradual {
                    self.notice = None;
                }
                if let Some(place) = selected {
                    self.select(&place);
                }
            }
            (Err(error), Some(field)) => self.panels.refusal = Some((field, error.to_string())),
            (Err(error), None) => self.tell(error),
        }
    }

    fn select(&mut self, place: &Place) {
        let Some(project) = self.document.as_ref().and_then(|document| document.project.as_ref()) else { return };
        if let Some(clip) = clips::clip_at(place) {
            self.panels.clips.select(&clip);
            self.tab = if self.tab == Tab::Body { Tab::Body } else { Tab::Clips };
        } else if project.graphs().any(|graph| graph.place.contains(place)) {
            self.panels.graph.select(project, place);
            self.tab = Tab::Graph;
        } else {
            self.tab = Tab::Body;
        }
    }

    fn grant(&mut self, wish: Wish, out: &mut Out) {
        let path = self.document.as_ref().map(|document| document.path.clone());
        let has_errors = !self.errors().is_empty();
        match (wish, self.document.as_mut().and_then(|document| document.project.as_mut())) {
            (Wish::Tab(tab), _) => self.tab = tab,
            (Wish::Tell(words), _) => self.tell(words),
            (Wish::Select(place), _) => self.select(&place),
            (Wish::Turn(page), _) => self.panels.graph.turn_to(page),
            (Wish::Browse(purpose), _) => {
                self.dialog = Some(Dialog::Browser(Browser::new(purpose, path.as_deref()), None))
            }
            (Wish::Save, _) => self.save(None),
            (wish @ (Wish::Undo | Wish::Redo), Some(project)) => {
                let ([undo, redo], is_undo) = (project.undo_and_redo(), matches!(wish, Wish::Undo));
                let done = if is_undo {
                    undo.map(|label| format!("Undid {label}"))
                } else {
                    redo.map(|label| format!("Redid {label}"))
                };
                _ = if is_undo { project.undo() } else { project.redo() };
                (self.panels.refusal, self.edited_at) = (None, Some(Instant::now()));
                if let Some(done) = done {
                    self.tell(done);
                }
            }
            (Wish::Fade { .. }, _) if has_errors => {
                self.tell("Mend the mistake first. The timeline is of an older version.")
            }
            (Wish::Fade { machine, step, seconds }, Some(project)) => {
                let Some(scene) = &mut self.scene else { return };
                scene.session.is_paused |= seconds.is_some();
                let Some(place) = transition_taken(project, scene, &machine, step) else {
                    return self.tell("No transition of the file did that; the machine was sent there.");
                };
                match (seconds, project.get(&place.field("fade")).and_then(|fade| fade.text())) {
                    (Some(seconds), None) => {
                        out.set("changing a fade", place.field("fade"), number(seconds, 2));
                        self.tell(format!("fade: {}", number(seconds, 2)));
                        if self.tab == Tab::Graph {
                            self.select(&place);
                        }
                    }
                    // An expression is not replaced by a number.
                    _ => self.select(&place),
                }
            }
            (Wish::Undo | Wish::Redo | Wish::Fade { .. }, None) => {}
        }
    }
}
