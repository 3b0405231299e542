//! The panels. Each reads the scene, and leaves what it wants done in an [`Out`].

pub mod bar;
pub mod blend;
pub mod browser;
pub mod crowd;
pub mod diagram;
pub mod machine;
pub mod matching;
pub mod meshes;
pub mod params;
pub mod problems;
pub mod slots;
pub mod theme;
pub mod timeline;
pub mod tree;
pub mod viewport;

use std::path::Path;

use eframe::egui::text::{LayoutJob, TextWrapping};
use eframe::egui::{Align2, CollapsingHeader, Color32, FontId, Painter, Pos2, Rect, Response, RichText, Ui};

use crate::input::Input;
use crate::scene::Command;

#[derive(Default)]
pub struct Out {
    pub commands: Vec<Command>,
    /// Where each control is, for `--status`.
    pub controls: Vec<(String, Rect)>,
}

impl Out {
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

pub fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

/// A titled part of a side panel, which folds. `key` tells it from others of that title.
fn section(ui: &mut Ui, title: &str, key: &str, is_open: bool, contents: impl FnOnce(&mut Ui)) -> Response {
    let header = CollapsingHeader::new(RichText::new(title).color(theme::BRIGHT).size(14.0)).id_salt((title, key));
    let header = header.default_open(is_open).show_unindented(ui, contents).header_response;
    ui.add_space(6.0);
    header
}

/// One line of text, cut short to fit `width`.
fn text(painter: &Painter, at: Pos2, anchor: Align2, words: &str, width: f32, color: Color32) -> Rect {
    let mut job = LayoutJob::simple_singleline(words.to_owned(), FontId::proportional(12.0), color);
    job.wrap = TextWrapping::truncate_at_width(width.max(1.0));
    let galley = painter.layout_job(job);
    let rect = anchor.anchor_size(at, galley.size());
    painter.galley(rect.min, galley, color);
    rect
}
