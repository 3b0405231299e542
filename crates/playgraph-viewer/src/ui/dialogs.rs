//! Questions that have to be answered before anything else is done.

use eframe::egui::{Button, Context, Id, Label, Modal, RichText, ScrollArea};

use super::{Out, theme};

pub struct Question<'a, T> {
    pub title: String,
    pub words: &'a str,
    /// A unified diff to show, or nothing.
    pub diff: &'a str,
    /// The first is the likeliest.
    pub answers: &'a [(&'a str, T)],
    /// What Escape means.
    pub dismissal: Option<T>,
}

impl<T: Copy> Question<'_, T> {
    pub fn ask(&self, context: &Context, out: &mut Out) -> Option<T> {
        let mut chosen = None;
        let modal =
            Modal::new(Id::unique("question")).frame(theme::card(theme::LINE).fill(theme::PANEL)).show(context, |ui| {
                ui.set_width(if self.diff.is_empty() { 440.0 } else { 760.0 });
                ui.label(RichText::new(&self.title).size(16.0).color(theme::BRIGHT));
                ui.label(self.words);
                ScrollArea::vertical().max_height(300.0).show(ui, |ui| {
                    // The first two lines are the files' names.
                    for line in self.diff.lines().skip(2).take(400) {
                        let ink = if line.starts_with('-') {
                            theme::BLUE
                        } else if line.starts_with('+') {
                            theme::AMBER
                        } else {
                            theme::FAINT
                        };
                        ui.add(Label::new(RichText::new(line).monospace().size(11.0).color(ink)).wrap());
                    }
                });
                ui.separator();
                ui.horizontal(|ui| {
                    for (index, (words, answer)) in self.answers.iter().enumerate() {
                        let button =
                            Button::new(*words).fill(if index == 0 { theme::DEEP_BLUE } else { theme::RAISED });
                        chosen =
                            out.name(format!("answer {words}"), ui.add(button)).clicked().then_some(*answer).or(chosen);
                    }
                });
            });
        chosen.or(self.dismissal.filter(|_| modal.should_close()))
    }
}
