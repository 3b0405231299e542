//! What the panels ask for in a frame, which the window then carries out.

use eframe::egui::{Button, Rect, Response, RichText, Ui};
use playgraph::{GraphDef, Result};
use playgraph_edit::{Edit, Place, Project};

use crate::document::Change;
use crate::play::input::Input;
use crate::scene::Command;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tab {
    Play,
    Graph,
    Clips,
    Body,
    Game,
}

/// What the Graph tab's canvas shows.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Page {
    /// The root, a subgraph or a state, with the nodes under it as far as any machine.
    Tree(Place),
    /// A machine's states.
    Machine(Place),
}

/// What the file browser is opened for.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Open,
    Save,
    AddClips,
}

/// What a panel asks of the window.
pub enum Wish {
    Tab(Tab),
    Tell(String),
    /// Shows a value in the tab and on the page that have it.
    Select(Place),
    /// Turns the canvas to a page.
    Turn(Page),
    Browse(Purpose),
    Save,
    Undo,
    Redo,
    /// The transition that a machine took in a step is to be selected or, given seconds, to fade over those.
    Fade {
        machine: String,
        step: u64,
        seconds: Option<f64>,
    },
}

#[derive(Default)]
pub struct Out {
    pub commands: Vec<Command>,
    pub changes: Vec<Change>,
    pub wishes: Vec<Wish>,
    /// Where each control is, for `--status`.
    pub controls: Vec<(String, Rect)>,
}

impl Out {
    /// Asks for an edit, after which the place that it returns is selected. `label` follows the word "Undo".
    pub fn edit_and_select(
        &mut self,
        label: &str,
        apply: impl FnOnce(&mut Edit, &GraphDef) -> Result<Option<Place>> + 'static,
    ) -> &mut Change {
        self.changes.push_mut(Change { label: label.into(), is_gradual: false, field: None, apply: Box::new(apply) })
    }

    pub fn edit<T>(
        &mut self,
        label: &str,
        apply: impl FnOnce(&mut Edit, &GraphDef) -> Result<T> + 'static,
    ) -> &mut Change {
        self.edit_and_select(label, |edit, def| apply(edit, def).map(|_| None))
    }

    /// Gives a place a value, as one part of a drag or of typing.
    pub fn set(&mut self, label: &str, place: Place, value: String) -> &mut Change {
        let change = self.edit(label, move |edit, _| edit.set(&place, &value));
        change.is_gradual = true;
        change
    }

    pub fn remove(&mut self, label: &str, place: &Place) {
        let place = place.clone();
        self.edit(label, move |edit, _| edit.remove(&place));
    }

    /// Removes an entry of the graph, unless something needs it.
    pub fn remove_unused(&mut self, project: &Project, entry: &Place) {
        match project.first_use(entry) {
            Some(user) => self.wishes.push(Wish::Tell(format!(
                "`{}` is still used, at {user}. Change that first.",
                entry.name().unwrap_or_default()
            ))),
            None => self.remove("deleting", entry),
        }
    }

    /// A named button with a hint. Returns whether it was clicked.
    pub fn button(&mut self, ui: &mut Ui, name: impl Into<String>, words: impl Into<RichText>, hint: &str) -> bool {
        let button = self.name(name, ui.add(Button::new(words.into())));
        if hint.is_empty() { button.clicked() } else { button.on_hover_text(hint).clicked() }
    }

    pub fn give(&mut self, input: Input) {
        self.commands.push(Command::Give(input));
    }

    pub fn name(&mut self, name: impl Into<String>, control: Response) -> Response {
        if control.interact_rect.is_positive() {
            self.controls.push((name.into(), control.interact_rect));
        }
        control
    }
}
