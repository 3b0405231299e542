//! The top bar, and what shows while no file is open.

use std::path::Path;

use eframe::egui::{Align, Align2, Button, Context, FontId, Key, Label, LayerId, Layout, Modifiers, RichText, Ui};

use super::browser::Browser;
use super::{Out, file_name, theme, viewport};
use crate::scene::Scene;
use crate::source::is_graph;

const NOTICE_SECONDS: f64 = 3.0;

pub struct Bar<'a> {
    pub path: Option<&'a Path>,
    pub scene: Option<&'a mut Scene>,
    pub notice: Option<&'a (String, f64)>,
}

impl Bar<'_> {
    /// Returns the file browser, if that was asked for.
    pub fn show(mut self, ui: &mut Ui, view: &mut viewport::Options, out: &mut Out) -> Option<Browser> {
        let mut browser = None;
        ui.horizontal(|ui| {
            let open = out.name("open", ui.button("Open…")).on_hover_text("Ctrl+O, or drop a file on the window");
            if open.clicked() || ui.input_mut(|input| input.consume_key(Modifiers::COMMAND, Key::O)) {
                browser = Some(Browser::to_open(self.path));
            }
            let Some(path) = self.path else { return };
            let name = RichText::new(file_name(path)).color(theme::BRIGHT).size(15.0);
            ui.label(name).on_hover_text(path.to_string_lossy());
            let Some(scene) = self.scene.take() else { return };
            if !is_graph(path) {
                let save = out.name("save", ui.add(Button::new("Save this starter graph…").fill(theme::DEEP_BLUE)));
                if save.on_hover_text("It is guessed from the clips' names. Save it to edit it.").clicked() {
                    browser = Some(Browser::to_save(path));
                }
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                out.name("trail", ui.toggle_value(&mut view.trail, "Trail"))
                    .on_hover_text("The path of the root motion");
                out.name("skeleton", ui.toggle_value(&mut view.skeleton, "Skeleton"))
                    .on_hover_text("Point at a joint for its name");
                super::meshes::show(ui, &mut scene.figure, out);
                ui.separator();
                super::crowd::slider(ui, &scene.crowd, out);
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| self.news(ui, scene, path));
            });
        });
        browser
    }

    fn news(&self, ui: &mut Ui, scene: &Scene, path: &Path) {
        let def = scene.session.def();
        let text = match self.notice.filter(|(_, since)| ui.input(|input| input.time) - since < NOTICE_SECONDS) {
            Some((notice, _)) => {
                ui.ctx().request_repaint_after_secs(0.25);
                RichText::new(notice).color(theme::AMBER)
            }
            None => {
                let (joints, clips) = (def.rig().joint_count(), def.clips().iter().len());
                let advice = if is_graph(path) { " · edit it in any editor, and save" } else { "" };
                let count = |count, thing| format!("{count} {thing}{}", if count == 1 { "" } else { "s" });
                RichText::new(format!("{} · {}{advice}", count(joints, "joint"), count(clips, "clip")))
                    .color(theme::FAINT)
            }
        };
        ui.add(Label::new(text).truncate());
    }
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

pub fn drop_hint(context: &Context) {
    if context.input(|input| !input.raw.hovered_files.is_empty()) {
        let (painter, area) = (context.layer_painter(LayerId::debug()), context.content_rect());
        painter.rect_filled(area, 0, theme::WELL.gamma_multiply(0.8));
        painter.text(area.center(), Align2::CENTER_CENTER, "Drop to open", FontId::proportional(24.0), theme::BLUE);
    }
}
