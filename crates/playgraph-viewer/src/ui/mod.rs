//! The panels. Each reads the scene, and leaves what it wants done in an [`Out`].

pub mod bar;
pub mod blend;
pub mod body;
pub mod browser;
pub mod clips;
pub mod crowd;
pub mod diagram;
pub mod dialogs;
pub mod drive;
pub mod face;
pub mod form;
pub mod game;
pub mod graph;
pub mod machine;
pub mod matching;
pub mod meshes;
mod out;
pub mod overlay;
pub mod params;
pub mod problems;
pub mod slots;
pub mod targets;
pub mod theme;
pub mod timeline;
pub mod transition;
pub mod transport;
pub mod tree;
pub mod viewport;

use std::path::Path;

use eframe::egui::text::{LayoutJob, TextWrapping};
use eframe::egui::{
    Align2, CollapsingHeader, Color32, FontId, Id, Painter, Pos2, Rect, Response, RichText, TextEdit, Ui, vec2,
};

pub use out::{Out, Page, Purpose, Tab, Wish};

/// The label of the edits after which the other changes of their frame would be to places that have gone.
pub const RENAMING: &str = "renaming";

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

fn note(ui: &mut Ui, words: impl Into<String>) {
    ui.label(RichText::new(words).color(theme::FAINT).size(12.0));
}

/// A field to search with. Returns a test of whether a name is among those found.
fn search(ui: &mut Ui, name: &str, typed: &mut String, hint: &str, out: &mut Out) -> impl Fn(&str) -> bool + use<> {
    out.name(name, ui.add(TextEdit::singleline(typed).hint_text(hint).desired_width(f32::INFINITY)));
    let wanted = typed.trim().to_lowercase();
    move |name| wanted.is_empty() || name.to_lowercase().contains(&wanted)
}

/// A line along the bottom of `area`.
fn hint(painter: &Painter, area: Rect, words: &str, color: Color32) {
    text(painter, area.left_bottom() + vec2(10.0, -8.0), Align2::LEFT_BOTTOM, words, area.width() - 20.0, color);
}

/// `scale` or, while a button is down, the one from before. What is dragged would otherwise move its own scale.
fn steady<T: Copy + Send + Sync + 'static>(ui: &Ui, id: Id, scale: T) -> T {
    let scale =
        ui.data(|data| data.get_temp(id)).filter(|_| ui.input(|input| input.pointer.any_down())).unwrap_or(scale);
    ui.data_mut(|data| data.insert_temp(id, scale));
    scale
}

/// One line of text, cut short to fit `width`.
fn text(painter: &Painter, at: Pos2, anchor: Align2, words: &str, width: f32, color: Color32) -> Rect {
    text_of_size(painter, (at, anchor), words, (12.0, width), color)
}

fn text_of_size(
    painter: &Painter,
    (at, anchor): (Pos2, Align2),
    words: &str,
    (size, width): (f32, f32),
    color: Color32,
) -> Rect {
    let mut job = LayoutJob::simple_singleline(words.to_owned(), FontId::proportional(size), color);
    job.wrap = TextWrapping::truncate_at_width(width.max(1.0));
    let galley = painter.layout_job(job);
    let rect = anchor.anchor_size(at, galley.size());
    painter.galley(rect.min, galley, color);
    rect
}
