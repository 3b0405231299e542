//! The graph's clips, to choose one from.

use std::collections::BTreeSet;

use eframe::egui::{Align, Button, Layout, RichText, Ui};
use playgraph_edit::Place;
use playgraph_edit::schema::Symbol;

use super::ClipsTab;
use crate::document::load::Problem;
use crate::ui::form::Form;
use crate::ui::{Purpose, Wish, note, search, theme};

impl ClipsTab {
    pub fn list(&mut self, ui: &mut Ui, form: &mut Form) {
        if form.out.button(ui, "add clips", "Add clips…", "Or drop files or a folder on the window") {
            form.out.wishes.push(Wish::Browse(Purpose::AddClips));
        }
        let is_found = search(ui, "find a clip", &mut self.typed, "Find a clip", form.out);
        let faulty = |problems: &[Problem]| {
            BTreeSet::from_iter(problems.iter().filter_map(|problem| clip_at(problem.place.as_ref()?)))
        };
        let (wrong, odd) = (faulty(&form.document.errors), faulty(&form.document.warnings));
        ui.with_layout(Layout::top_down_justified(Align::Min), |ui| {
            ui.spacing_mut().item_spacing.y = 1.0;
            for name in form.names.of(Symbol::Clip, &Place::default()).filter(|name| is_found(name)) {
                let length =
                    form.def.clips().get(name).map_or(String::new(), |clip| format!("{:.2} s", clip.seconds()));
                let ink = if wrong.contains(name) {
                    theme::RED
                } else if odd.contains(name) {
                    theme::AMBER
                } else {
                    theme::TEXT
                };
                let row = Button::selectable(self.clip.as_deref() == Some(name), RichText::new(name).color(ink));
                let row = row.right_text(RichText::new(length).size(11.0).color(theme::TEXT)).truncate();
                if form.out.name(format!("clip {name}"), ui.add(row)).on_hover_text(name).clicked() {
                    form.out.wishes.push(Wish::Select(form.project.clip(name)));
                }
            }
        });
        if self.clip.is_none() {
            note(ui, "There are no clips yet. Drop their files, or a folder of them, on the window.");
        }
    }
}

/// The clip whose entry holds a place.
pub fn clip_at(place: &Place) -> Option<String> {
    match &Vec::from_iter(place.ancestors())[..] {
        [.., entry, table, _] if table.name() == Some("clips") => entry.name().map(Into::into),
        _ => None,
    }
}
