//! Which panels each tab has, and where.

use eframe::egui::{CentralPanel, Frame, Panel, Rect, ScrollArea, Ui};
use playgraph_attach::wire::Overview;
use playgraph_edit::Project;

use super::App;
use crate::document::Document;
use crate::scene::Scene;
use crate::stage::Stage;
use crate::ui::body::BodyTab;
use crate::ui::clips::ClipsTab;
use crate::ui::form::{Form, Refusal, Typing};
use crate::ui::graph::GraphTab;
use crate::ui::timeline::Owner;
use crate::ui::viewport::{self, Options};
use crate::ui::{self, Out, Tab, theme};

/// What the panels remember about the open file.
#[derive(Default)]
pub struct Panels {
    pub graph: GraphTab,
    pub clips: ClipsTab,
    pub body: BodyTab,
    pub refusal: Refusal,
    typing: Option<Typing>,
    slots: ui::slots::Picker,
    morph_search: String,
    held: ui::drive::Held,
    /// The project's revision, and the targets that it had then.
    targets: (u64, Vec<ui::targets::Target>),
}

/// All that a tab draws from.
struct Window<'a> {
    stage: &'a mut Stage,
    scene: &'a mut Scene,
    document: &'a Document,
    view: &'a Options,
    panels: &'a mut Panels,
}

impl App<'_> {
    pub(super) fn tabs(&mut self, ui: &mut Ui, real_seconds: f64, out: &mut Out) {
        if self.tab == Tab::Game {
            self.game.remote.poll(ui.ctx(), real_seconds);
            return self.game.show(
                ui,
                &mut self.stage,
                self.scene.as_ref().map(|scene| &scene.figure),
                &self.view,
                out,
            );
        }
        self.game.remote.hang_up();
        let (Some(scene), Some(document)) = (&mut self.scene, &self.document) else {
            let (path, errors) = (self.document.as_ref().map(|document| &*document.path), self.errors());
            let area = CentralPanel::no_frame()
                .frame(Frame::NONE.fill(theme::WELL))
                .show(ui, |ui| ui::bar::welcome(ui, path, !errors.is_empty()));
            return ui::problems::errors(ui.ctx(), area.response.rect, errors, None);
        };
        if let Some(project) = document.project.as_ref().filter(|project| project.revision() != self.panels.targets.0) {
            self.panels.targets = (project.revision(), ui::targets::find(project));
        }
        let window = Window { stage: &mut self.stage, scene, document, view: &self.view, panels: &mut self.panels };
        let middle = match (self.tab, &document.project) {
            (Tab::Graph, Some(project)) => window.graph(ui, project, out),
            (Tab::Clips | Tab::Body, Some(project)) => {
                window.clips(ui, project, self.tab == Tab::Body, real_seconds, out)
            }
            _ => return window.play(ui, out),
        };
        ui::problems::brief(ui.ctx(), middle, &document.errors, document.meanwhile(), out);
    }
}

impl Window<'_> {
    fn play(self, ui: &mut Ui, out: &mut Out) {
        let Self { stage, scene, document, view, panels } = self;
        let report = scene.session.now().character.report();
        let (overview, keys) =
            (Overview::of(&report), ui::drive::keys(ui.ctx(), scene, &report, &mut panels.held, out));
        ui::timeline::panel(ui, &scene.session, &overview, Owner::Viewer, out);
        theme::side(Panel::left("controls"), 300.0, ui, |ui| {
            ui::params::show(ui, scene, &report, out);
            ui::blend::show(ui, scene.session.now(), &report, out);
            panels.slots.show(ui, scene.session.def(), &report, out);
            ui::face::show(ui, scene.session.now(), &mut panels.morph_search, out);
        });
        theme::side(Panel::right("machines"), 440.0, ui, |ui| {
            ui::problems::warnings(ui, &document.warnings);
            overview.machines.iter().for_each(|machine| ui::machine::show(ui, &scene.session, machine, out));
            ui::matching::show(ui, &report);
            ui::tree::show(ui, &overview.nodes);
        });
        let area = CentralPanel::no_frame().show(ui, |ui| {
            let picture = viewport::running(ui, stage, scene, (view, &report), out);
            ui::targets::show(ui, &picture.overlay, scene, if view.targets { &panels.targets.1 } else { &[] }, out);
            picture.overlay.hint(&format!("{keys} · {}", viewport::CAMERA_HINT), theme::FAINT);
        });
        ui::crowd::figures(ui.ctx(), area.response.rect, &scene.crowd, stage.room());
        ui::problems::errors(ui.ctx(), area.response.rect, &document.errors, Some(document.meanwhile()));
    }

    /// Returns the space between the panels.
    fn graph(self, ui: &mut Ui, project: &Project, out: &mut Out) -> Rect {
        let Self { stage, scene, document, view, panels: Panels { graph, typing, refusal, held, targets, .. } } = self;
        let (report, def) = (scene.session.now().character.report(), &scene.session.def().clone());
        let (overview, keys) = (Overview::of(&report), ui::drive::keys(ui.ctx(), scene, &report, held, out));
        graph.catch_up(project);
        let mask = graph.mask().cloned();
        ui::timeline::panel(ui, &scene.session, &overview, Owner::Viewer, out);
        let form = &mut Form { document, project, names: &document.names, def, typing, refusal, out };
        let left = Panel::left("outline").frame(Frame::NONE.fill(theme::PANEL)).default_size(320.0);
        left.size_range(200.0..=(0.27 * ui.available_width()).max(200.0)).show(ui, |ui| {
            // The stage draws one picture a frame, and a mask has it in the middle.
            if mask.is_none() {
                let picture = Panel::top("picture").frame(Frame::NONE).resizable(true).default_size(240.0);
                picture.size_range(80.0..=(0.55 * ui.available_height()).max(80.0)).show(ui, |ui| {
                    let picture = viewport::running(ui, stage, scene, (view, &report), form.out);
                    ui::targets::show(
                        ui,
                        &picture.overlay,
                        scene,
                        if view.targets { &targets.1 } else { &[] },
                        form.out,
                    );
                    picture.overlay.hint(keys, theme::FAINT);
                });
            }
            theme::panel().show(ui, |ui| {
                ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
                    graph.outline(ui, form);
                    ui.separator();
                    ui::params::show(ui, scene, &report, form.out);
                });
            });
        });
        theme::side(Panel::right("inspector"), 380.0, ui, |ui| {
            graph.inspector(ui, form, (&scene.session.now().character, &report))
        });
        let middle = CentralPanel::no_frame().show(ui, |ui| match &mask {
            Some(mask) => ui::graph::show_mask(ui, stage, scene, (project, mask), form.out),
            None => graph.canvas(ui, form, &report),
        });
        middle.response.rect
    }

    /// The Clips tab, or the Body tab, which shares its list and playhead. Returns the space between the panels.
    fn clips(self, ui: &mut Ui, project: &Project, is_body: bool, real_seconds: f64, out: &mut Out) -> Rect {
        let Self { stage, scene, document, view, panels: Panels { clips, body, typing, refusal, .. } } = self;
        let def = &scene.session.def().clone();
        clips.catch_up(ui.ctx(), (document, project), def, real_seconds);
        let form = &mut Form { document, project, names: &document.names, def, typing, refusal, out };
        Panel::bottom("tracks")
            .frame(theme::panel())
            .show(ui, |ui| clips.tracks(ui, form, !is_body && !clips.is_bundled(form)));
        theme::side(Panel::left("clips"), 230.0, ui, |ui| clips.list(ui, form));
        let middle = if is_body {
            body.catch_up(project, scene, clips);
            theme::side(Panel::right("mapping"), 400.0, ui, |ui| body.table(ui, form));
            CentralPanel::no_frame().show(ui, |ui| body.pictures(ui, stage, scene, clips, form.out))
        } else {
            theme::side(Panel::right("settings"), 400.0, ui, |ui| clips.settings(ui, form));
            CentralPanel::no_frame().show(ui, |ui| clips.preview(ui, stage, scene, (project, view), form.out))
        };
        middle.response.rect
    }
}
