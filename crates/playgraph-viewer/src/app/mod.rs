//! The window: in each frame it takes in what has loaded, steps the character, lays the panels out, and does what they ask.

mod edits;
mod files;
mod screenshot;
mod status;
mod tabs;

use std::cell::Cell;
use std::path::PathBuf;
use std::time::Instant;

use eframe::egui::{self, Context, Panel, Ui, ViewportCommand};
use eframe::egui_wgpu::RenderState;
use playgraph_tooling::save;
use playgraph_tooling::terminal::plain;

use crate::args::Args;
use crate::document::Document;
use crate::document::import::Dropped;
use crate::document::load::{Loaded, Problem};
use crate::scene::Scene;
use crate::stage::Stage;
use crate::task::Task;
use crate::ui::game::GameTab;
use crate::ui::{self, Out, Tab, theme};
use files::Dialog;
use screenshot::Screenshot;
use tabs::Panels;

/// A notice shows for this long, and a little longer for each of its letters.
const NOTICE_SECONDS: f64 = 2.5;

pub struct App<'a> {
    context: Context,
    stage: Stage,
    document: Option<Document>,
    /// From the last load that worked.
    scene: Option<Scene>,
    tab: Tab,
    panels: Panels,
    game: GameTab,
    view: ui::viewport::Options,
    dialog: Option<Dialog>,
    imports: Vec<Option<Task<Dropped>>>,
    /// A passing message, and the time on egui's clock at which it goes.
    notice: Option<(String, f64)>,
    gesture: edits::Gesture,
    /// When the last edit was made, until it shows, and how many milliseconds the one before took to.
    edited_at: Option<Instant>,
    edit_ms: Option<f64>,
    is_closing: bool,
    screenshot: Option<Screenshot>,
    status: Option<PathBuf>,
    /// Why the program is to exit with 1.
    failure: &'a Cell<Option<String>>,
}

impl<'a> App<'a> {
    pub fn new(context: &Context, gpu: RenderState, args: Args, failure: &'a Cell<Option<String>>) -> Self {
        theme::apply(context);
        let mut app = Self {
            context: context.clone(),
            stage: Stage::new(gpu),
            document: None,
            scene: None,
            tab: if args.attach.is_some() { Tab::Game } else { Tab::Play },
            panels: Panels::default(),
            game: GameTab::new(args.attach.flatten().unwrap_or(playgraph_attach::PORT)),
            view: Default::default(),
            dialog: None,
            imports: Vec::new(),
            notice: None,
            gesture: edits::Gesture::default(),
            edited_at: None,
            edit_ms: None,
            is_closing: false,
            screenshot: args.screenshot.map(Screenshot::new),
            status: args.status,
            failure,
        };
        if let Some(file) = args.file {
            app.open(file);
        }
        app
    }

    fn tell(&mut self, words: impl ToString) {
        let words = words.to_string();
        let until = self.context.input(|input| input.time) + NOTICE_SECONDS + 0.06 * words.len() as f64;
        self.notice = Some((words, until));
    }

    fn errors(&self) -> &[Problem] {
        self.document.as_ref().map_or(&[], |document| &document.errors)
    }

    fn is_busy(&self) -> bool {
        let shows_clips = matches!(self.tab, Tab::Clips | Tab::Body);
        self.document.as_ref().is_some_and(Document::is_busy)
            || !self.imports.is_empty()
            || shows_clips && self.panels.clips.is_busy()
    }

    fn advance(&mut self, real_seconds: f64) {
        let Some(document) = &mut self.document else { return };
        let disk_changes = document.disk_changes;
        let (loaded, news) =
            (document.poll(self.scene.as_ref().map(|scene| scene.session.def())), document.news.take());
        let is_saved_elsewhere = document.disk_changes != disk_changes && self.notice.is_none();
        if let Some(news) = news.or(is_saved_elsewhere.then(|| "Reloaded".into())) {
            self.tell(news);
        }
        let mut result = loaded.map_or(Ok(()), |loaded| self.show(loaded));
        if let Some(scene) =
            self.scene.as_mut().filter(|scene| !scene.session.is_paused && matches!(self.tab, Tab::Play | Tab::Graph))
        {
            let ticked = scene.tick(real_seconds);
            scene.session.is_paused = ticked.is_err();
            result = result.and(ticked);
            self.context.request_repaint();
        }
        if let Some((document, error)) = self.document.as_mut().zip(result.err()) {
            document.errors = vec![Problem::plain(error)];
        }
    }

    fn show(&mut self, loaded: Loaded) -> playgraph::Result<()> {
        let (has_new_figure, scene) = match &mut self.scene {
            Some(scene) => (scene.reload(loaded)?, scene),
            empty => (true, empty.insert(Scene::new(loaded)?)),
        };
        if has_new_figure { self.stage.set_meshes(&scene.figure) } else { Ok(()) }
    }

    fn bar(&mut self, ui: &mut Ui, out: &mut Out) {
        self.notice.take_if(|(_, until)| ui.input(|input| input.time) > *until);
        if self.notice.is_some() {
            ui.request_repaint_after_secs(0.25);
        }
        // A spinner that came with every key would only flicker.
        let is_busy = self.is_busy() && self.edited_at.is_none_or(|at| at.elapsed().as_millis() > 300);
        let journal_failure = self.document.as_ref().and_then(|document| document.journal_failure.as_ref());
        if let Some(words) = self.notice.as_ref().map(|(words, _)| words).or(journal_failure) {
            ui::bar::notice(ui.ctx(), words);
        }
        let bar = ui::bar::Bar { document: self.document.as_ref(), scene: self.scene.as_mut(), tab: self.tab, is_busy };
        Panel::top("bar").frame(theme::panel()).show(ui, |ui| bar.show(ui, &mut self.view, out));
    }

    fn exit(&mut self, failure: Option<String>) {
        (self.screenshot, self.status, self.is_closing) = (None, None, true);
        self.failure.set(failure);
        self.context.send_viewport_cmd(ViewportCommand::Close);
    }

    /// Does what `--status` and `--screenshot` ask.
    fn report(&mut self, out: &Out, frame_ms: f64) {
        if let Some(path) = &self.status {
            if let Err(error) =
                save::write(path, save::Mode::Refresh, self.describe(out, frame_ms).to_string().as_bytes())
            {
                return self.exit(Some(format!("cannot write {}: {error}", path.display())));
            }
            self.context.request_repaint_after_secs(0.05);
        }
        let is_loading = self.document.is_some() && self.scene.is_none() && self.errors().is_empty();
        if let Some(written) =
            self.screenshot.as_mut().filter(|_| !is_loading).and_then(|shot| shot.frame(&self.context))
        {
            let errors =
                self.errors().iter().map(|error| plain(format!("{} {}", error.location, error.message).trim()));
            self.exit(written.err().or(errors.reduce(|all, next| all + "\n" + &next)));
        }
    }
}

impl eframe::App for App<'_> {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        let (start, mut out) = (Instant::now(), Out::default());
        let frame_seconds = if self.screenshot.is_some() {
            screenshot::FRAME_SECONDS
        } else {
            ui.input(|input| input.stable_dt).into()
        };
        // A frame may be laid out twice.
        let real_seconds = if ui.current_pass_index() == 0 { frame_seconds } else { 0.0 };
        self.take_dropped_files(&mut out);
        self.advance(real_seconds);
        self.bar(ui, &mut out);
        self.tabs(ui, real_seconds, &mut out);
        self.dialogs(&mut out);
        if let Some(edited_at) =
            self.edited_at.take_if(|_| self.document.as_ref().is_none_or(|document| !document.is_busy()))
        {
            self.edit_ms = Some(1e3 * edited_at.elapsed().as_secs_f64());
        }
        self.obey(&mut out);
        self.report(&out, 1e3 * start.elapsed().as_secs_f64());
    }

    fn clear_color(&self, _: &egui::Visuals) -> [f32; 4] {
        theme::WELL.to_normalized_gamma_f32()
    }
}
