//! The top bar, and what shows while no file is open.

use std::path::Path;

use eframe::egui::{
    Align, Align2, Area, Button, Context, FontId, Id, Key, Label, LayerId, Layout, Modifiers, Order, RichText, Ui, Vec2,
};
use playgraph_tooling::terminal::counted;

use super::{Out, Purpose, Tab, Wish, file_name, theme, viewport};
use crate::document::{Document, is_bundle};
use crate::scene::Scene;

pub struct Bar<'a> {
    pub document: Option<&'a Document>,
    pub scene: Option<&'a mut Scene>,
    pub tab: Tab,
    pub is_busy: bool,
}

fn shortcut(ui: &Ui, modifiers: Modifiers, key: Key) -> bool {
    ui.memory(|memory| memory.top_modal_layer().is_none()) && ui.input_mut(|input| input.consume_key(modifiers, key))
}

impl Bar<'_> {
    pub fn show(mut self, ui: &mut Ui, view: &mut viewport::Options, out: &mut Out) {
        ui.horizontal(|ui| {
            if out.button(ui, "open", "Open…", "Ctrl+O, or drop a file on the window")
                || shortcut(ui, Modifiers::COMMAND, Key::O)
            {
                out.wishes.push(Wish::Browse(Purpose::Open));
            }
            if let Some(document) = self.document {
                file(ui, document, out);
            }
            ui.separator();
            let can_edit = self.scene.is_some() && self.document.is_some_and(|document| document.project.is_some());
            let refusal = if self.document.is_some_and(|document| is_bundle(&document.path)) {
                "A bundle cannot be edited. Open the .ron graph that it was made from."
            } else {
                "Open a model or a .ron graph to edit it."
            };
            for (tab, hint) in [
                (Tab::Play, "Drive the character, and see why it does what it does"),
                (Tab::Graph, "Edit states, transitions, blends, parameters and masks"),
                (Tab::Clips, "Add and trim clips, and place their events"),
                (Tab::Body, "See and correct the humanoid mapping"),
                (Tab::Game, "Watch the characters of a running game"),
            ] {
                let button = Button::selectable(tab == self.tab, RichText::new(format!("{tab:?}")).size(14.0));
                let button = ui.add_enabled(can_edit || matches!(tab, Tab::Play | Tab::Game), button);
                let button = button.on_hover_text(hint).on_disabled_hover_ui(|ui| {
                    out.name(format!("tab {tab:?}: {refusal}"), ui.label(refusal));
                });
                if out.name(format!("tab {tab:?}"), button).clicked() {
                    out.wishes.push(Wish::Tab(tab));
                }
            }
            ui.separator();
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                if let Some(scene) = &mut self.scene {
                    toggles(ui, (scene, self.document), view, self.tab, out);
                }
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| self.news(ui));
            });
        });
    }

    fn news(&self, ui: &mut Ui) {
        if self.is_busy {
            ui.spinner();
        }
        if let Some(def) = self.scene.as_ref().map(|scene| scene.session.def()).filter(|_| ui.available_width() > 130.0)
        {
            ui.colored_label(
                theme::FAINT,
                format!("{} · {}", counted(def.rig().joint_count(), "joint"), counted(def.clips().len(), "clip")),
            );
        }
    }
}

fn file(ui: &mut Ui, document: &Document, out: &mut Out) {
    let name = ui.allocate_ui([0.1 * ui.available_width(), 20.0].into(), |ui| {
        // The tabs stay where they are when the name changes.
        ui.set_min_width(ui.available_width());
        ui.add(Label::new(RichText::new(file_name(&document.path)).color(theme::BRIGHT).size(15.0)).truncate())
    });
    name.inner.on_hover_text(document.path.to_string_lossy());
    let Some(project) = &document.project else { return };
    let (is_due, words) = if project.is_draft() { (true, "Save as…") } else { (project.is_unsaved(), "Save") };
    let save =
        Button::new(words).min_size([70.0, 0.0].into()).fill(if is_due { theme::DEEP_BLUE } else { theme::RAISED });
    let hint = if project.is_draft() {
        "This graph is guessed from the clips' names, and has no file yet (Ctrl+S)"
    } else {
        "Ctrl+S"
    };
    if out.name("save", ui.add_enabled(is_due, save)).on_hover_text(hint).clicked()
        || shortcut(ui, Modifiers::COMMAND, Key::S)
    {
        // A name that is being typed takes effect as its field is left.
        ui.memory_mut(|memory| memory.stop_text_input());
        out.wishes.push(Wish::Save);
    }
    // A field that is being typed in has these keys for itself.
    let key = |ui: &Ui, modifiers, key| !ui.egui_wants_keyboard_input() && shortcut(ui, modifiers, key);
    let redoes = key(ui, Modifiers::COMMAND | Modifiers::SHIFT, Key::Z) || key(ui, Modifiers::COMMAND, Key::Y);
    let [undo, redo] = project.undo_and_redo();
    for (words, label, keys, is_pressed, wish) in [
        ("Undo", undo, "Ctrl+Z", key(ui, Modifiers::COMMAND, Key::Z), Wish::Undo),
        ("Redo", redo, "Ctrl+Y", redoes, Wish::Redo),
    ] {
        let button = out.name(words.to_lowercase(), ui.add_enabled(label.is_some(), Button::new(words)));
        let is_clicked = button.on_hover_text(format!("{words} {} ({keys})", label.unwrap_or_default())).clicked();
        out.wishes.extend((is_clicked || is_pressed).then_some(wish));
    }
}

fn toggles(
    ui: &mut Ui,
    (scene, document): (&mut Scene, Option<&Document>),
    view: &mut viewport::Options,
    tab: Tab,
    out: &mut Out,
) {
    let is_roomy = ui.available_width() > 600.0;
    for (words, value, hint) in [
        ("Trail", &mut view.trail, "The path of the root motion"),
        ("Targets", &mut view.targets, "Handles for the points that IK and warps aim at"),
        ("Skeleton", &mut view.skeleton, "Point at a joint for its name"),
    ] {
        out.name(words.to_lowercase(), ui.toggle_value(value, words)).on_hover_text(hint);
    }
    super::meshes::show(ui, &mut scene.figure, document.and_then(|document| document.project.as_ref()), out);
    if tab == Tab::Play {
        ui.separator();
        super::crowd::slider(ui, &scene.crowd, is_roomy, out);
    }
}

/// A message under the bar, which takes no clicks.
pub fn notice(context: &Context, words: &str) {
    let at = context.content_rect().center_top() + Vec2::new(0.0, 72.0);
    Area::new(Id::unique("notice"))
        .order(Order::Tooltip)
        .interactable(false)
        .pivot(Align2::CENTER_TOP)
        .fixed_pos(at)
        .show(context, |ui| {
            ui.set_max_width(560.0);
            theme::card(theme::AMBER).inner_margin(7).show(ui, |ui| ui.colored_label(theme::AMBER, words));
        });
}

pub fn welcome(ui: &mut Ui, path: Option<&Path>, has_failed: bool) {
    let (title, advice) = match path.map(file_name) {
        None => ("Drop a model or a graph here".to_owned(), "glTF, GLB, VRM, FBX, BVH, or a .ron graph"),
        Some(name) if has_failed => (format!("{name} did not load"), "It opens as soon as it is mended and saved."),
        Some(name) => (format!("Loading {name}…"), ""),
    };
    let space = ui.available_size();
    ui.set_min_size(space);
    ui.vertical_centered(|ui| {
        ui.add_space(0.45 * space.y);
        ui.label(RichText::new(title).size(24.0).color(theme::BRIGHT));
        ui.label(RichText::new(advice).color(theme::FAINT));
        if path.is_some() && !has_failed {
            ui.spinner();
        }
    });
}

pub fn drop_hint(context: &Context, can_add: bool) {
    if context.input(|input| !input.raw.hovered_files.is_empty()) {
        let (painter, area) = (context.layer_painter(LayerId::debug()), context.content_rect());
        painter.rect_filled(area, 0, theme::WELL.gamma_multiply(0.8));
        let words = if can_add { "Drop clips or a folder to add them, or a graph to open it" } else { "Drop to open" };
        painter.text(area.center(), Align2::CENTER_CENTER, words, FontId::proportional(24.0), theme::BLUE);
    }
}
