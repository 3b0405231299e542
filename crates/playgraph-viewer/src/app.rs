//! The window: it polls the file, steps the scene, and lays the panels out.

use std::cell::Cell;
use std::path::{Path, PathBuf};

use eframe::egui::{self, CentralPanel, Context, Frame, Panel, ScrollArea, Ui, ViewportCommand};
use eframe::egui_wgpu::RenderState;
use playgraph::StarterGraph;
use playgraph_tooling::save;
use playgraph_tooling::terminal::plain;

use crate::scene::Scene;
use crate::screenshot::{self, Screenshot};
use crate::source::{Loaded, Problem, Source};
use crate::stage::Stage;
use crate::ui::browser::{Browser, Choice};
use crate::ui::{self, Out, theme};
use crate::{Args, status};

pub struct App<'a> {
    stage: Stage,
    source: Option<Source>,
    /// From the last load that worked.
    scene: Option<Scene>,
    /// Why the last load failed, or the scene stopped.
    errors: Vec<Problem>,
    browser: Option<Browser>,
    view: ui::viewport::Options,
    slots: ui::slots::Picker,
    /// A passing message, and the time on egui's clock at which it came.
    notice: Option<(String, f64)>,
    screenshot: Option<Screenshot>,
    status: Option<PathBuf>,
    /// Why the program is to exit with 1.
    failure: &'a Cell<Option<String>>,
}

impl<'a> App<'a> {
    pub fn new(context: &Context, gpu: RenderState, args: Args, failure: &'a Cell<Option<String>>) -> Self {
        theme::apply(context);
        let mut app = Self {
            stage: Stage::new(gpu),
            source: None,
            scene: None,
            errors: Vec::new(),
            browser: None,
            view: Default::default(),
            slots: Default::default(),
            notice: None,
            screenshot: args.screenshot.map(Screenshot::new),
            status: args.status,
            failure,
        };
        args.file.into_iter().for_each(|file| app.open(context, file));
        app
    }

    fn path(&self) -> Option<&Path> {
        self.source.as_ref().map(|source| source.path.as_path())
    }

    fn open(&mut self, context: &Context, path: PathBuf) {
        (self.scene, self.browser, self.errors, self.notice) = (None, None, Vec::new(), None);
        self.follow(context, path);
    }

    /// Turns to another file, and keeps the scene.
    fn follow(&mut self, context: &Context, path: PathBuf) {
        context.send_viewport_cmd(ViewportCommand::Title(format!("{} - playgraph", ui::file_name(&path))));
        let context = context.clone();
        self.source = Some(Source::open(path, move || context.request_repaint()));
    }

    fn take_loads(&mut self, now: f64) {
        while let Some(outcome) = self.source.as_ref().and_then(Source::poll) {
            let is_reload = self.scene.is_some();
            let shown = outcome.and_then(|loaded| self.show(loaded).map_err(|error| vec![Problem::plain(error)]));
            self.notice = (is_reload && shown.is_ok()).then(|| ("reloaded".to_owned(), now));
            self.errors = shown.err().unwrap_or_default();
        }
    }

    fn show(&mut self, loaded: Loaded) -> playgraph::Result<()> {
        let scene = match &mut self.scene {
            Some(scene) => scene.reload(loaded).map(|()| scene)?,
            empty => empty.insert(Scene::new(loaded)?),
        };
        self.stage.dress(&scene.figure)
    }

    fn save_starter(&mut self, context: &Context, path: PathBuf) -> Result<(), String> {
        let (Some(scene), Some(model)) = (&self.scene, self.path()) else { return Ok(()) };
        let starter = StarterGraph::new(&scene.model, model, &path).map_err(|error| error.to_string())?;
        save::write(&path, save::Mode::Create, starter.text().as_bytes()).map_err(|error| match error.kind() {
            std::io::ErrorKind::AlreadyExists => format!("{} exists; choose another name", ui::file_name(&path)),
            kind => format!("cannot write {}: {kind}", path.display()),
        })?;
        self.follow(context, path);
        Ok(())
    }

    fn browse(&mut self, context: &Context, out: &mut Out) {
        let Some(mut browser) = self.browser.take() else { return };
        match browser.show(context, out) {
            None => self.browser = Some(browser),
            Some(Choice::Cancel) => {}
            Some(Choice::Open(path)) => self.open(context, path),
            Some(Choice::Save(path)) => {
                browser.error = self.save_starter(context, path).err();
                self.browser = browser.error.is_some().then_some(browser);
            }
        }
    }

    fn panels(&mut self, ui: &mut Ui, out: &mut Out) {
        let path = self.path().map(Path::to_owned);
        let bar = ui::bar::Bar { path: path.as_deref(), scene: self.scene.as_mut(), notice: self.notice.as_ref() };
        let asked = Panel::top("bar").frame(theme::panel()).show(ui, |ui| bar.show(ui, &mut self.view, out)).inner;
        self.browser = asked.or(self.browser.take());
        let Some(scene) = &mut self.scene else {
            let area = CentralPanel::no_frame().frame(Frame::NONE.fill(theme::WELL)).show(ui, |ui| {
                ui::bar::welcome(ui, path.as_deref(), !self.errors.is_empty());
            });
            return ui::problems::errors(ui.ctx(), area.response.rect, &self.errors, false);
        };
        let report = scene.session.now().character.report();
        ui::matching::keys(ui.ctx(), scene, &report, out);
        Panel::bottom("timeline")
            .frame(theme::panel())
            .show(ui, |ui| ui::timeline::show(ui, &scene.session, &report, out));
        // In a small window the sides give way to the picture.
        let width = ui.available_width();
        Panel::left("controls")
            .frame(theme::panel())
            .default_size(300.0)
            .size_range(220.0..=(0.26 * width).max(220.0))
            .show(ui, |ui| {
                ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
                    ui::params::show(ui, scene, &report, out);
                    ui::blend::show(ui, scene.session.now(), &report, out);
                    self.slots.show(ui, scene.session.def(), &report, out);
                });
            });
        Panel::right("graph")
            .frame(theme::panel())
            .default_size(440.0)
            .size_range(300.0..=(0.38 * width).max(300.0))
            .show(ui, |ui| {
                ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
                    ui::problems::warnings(ui, &scene.warnings);
                    report.nodes().for_each(|node| ui::machine::show(ui, &scene.session, node, out));
                    ui::matching::show(ui, &report);
                    ui::tree::show(ui, &report);
                });
            });
        let area = CentralPanel::no_frame()
            .show(ui, |ui| ui::viewport::show(ui, &mut self.stage, scene, (&self.view, &report), out));
        ui::crowd::figures(ui.ctx(), area.response.rect, &scene.crowd, self.stage.room());
        ui::problems::errors(ui.ctx(), area.response.rect, &self.errors, true);
        if self.browser.is_none() {
            ui::timeline::keys(ui.ctx(), &scene.session, out);
        }
    }

    fn exit(&mut self, context: &Context, failure: Option<String>) {
        (self.screenshot, self.status) = (None, None);
        self.failure.set(failure);
        context.send_viewport_cmd(ViewportCommand::Close);
    }

    /// Does what `--status` and `--screenshot` ask.
    fn report(&mut self, context: &Context, out: &Out) {
        if let Some(path) = &self.status {
            let frame = context.cumulative_frame_nr();
            let status = status::describe(frame, self.path(), self.scene.as_ref(), &self.errors, &out.controls);
            if let Err(error) = save::write(path, save::Mode::Refresh, status.to_string().as_bytes()) {
                return self.exit(context, Some(format!("cannot write {}: {error}", path.display())));
            }
            context.request_repaint_after_secs(0.05);
        }
        let is_loading = self.source.is_some() && self.scene.is_none() && self.errors.is_empty();
        if let Some(written) = self.screenshot.as_mut().filter(|_| !is_loading).and_then(|shot| shot.frame(context)) {
            let errors = self.errors.iter().map(|error| plain(format!("{} {}", error.place, error.message).trim()));
            let errors = errors.reduce(|all, next| all + "\n" + &next);
            self.exit(context, written.err().or(errors));
        }
    }
}

impl eframe::App for App<'_> {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        let (context, mut out) = (&ui.ctx().clone(), Out::default());
        let (now, real_seconds) = context.input(|input| (input.time, f64::from(input.stable_dt)));
        if let Some(path) = context.input(|input| input.raw.dropped_files.first().map(|file| file.path().to_owned())) {
            self.open(context, path);
        }
        self.take_loads(now);
        if let Some(scene) = self.scene.as_mut().filter(|scene| !scene.session.is_paused) {
            let seconds = if self.screenshot.is_some() { screenshot::FRAME_SECONDS } else { real_seconds };
            if let Err(error) = scene.tick(seconds) {
                (scene.session.is_paused, self.errors) = (true, vec![Problem::plain(error)]);
            }
            context.request_repaint();
        }
        self.panels(ui, &mut out);
        self.browse(context, &mut out);
        ui::bar::drop_hint(context);
        for command in out.commands.drain(..) {
            if let Some(Err(error)) = self.scene.as_mut().map(|scene| scene.obey(command)) {
                self.notice = Some((error.to_string(), now));
            }
            context.request_repaint();
        }
        self.report(context, &out);
    }

    fn clear_color(&self, _: &egui::Visuals) -> [f32; 4] {
        theme::WELL.to_normalized_gamma_f32()
    }
}
