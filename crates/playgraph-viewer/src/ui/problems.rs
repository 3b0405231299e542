//! Errors, each with the lines of the file that it is about, and warnings.

use eframe::egui::{Area, Color32, Context, Id, Label, Rect, RichText, ScrollArea, Sense, Ui, vec2};

use super::{Out, Wish, section, theme};
use crate::document::load::Problem;

/// Of a long line, this many characters are shown before the mistake.
const LEAD: usize = 44;
const MOST_SHOWN: usize = 20;

pub fn errors(context: &Context, area: Rect, errors: &[Problem], meanwhile: Option<&str>) {
    if errors.is_empty() {
        return;
    }
    Area::new(Id::unique("errors")).fixed_pos(area.min + vec2(10.0, 10.0)).show(context, |ui| {
        theme::card(theme::RED).show(ui, |ui| {
            ui.set_width((area.width() - 42.0).clamp(200.0, 900.0));
            if let Some(words) = meanwhile {
                ui.colored_label(theme::FAINT, words);
            }
            let height = 0.36 * area.height();
            ScrollArea::vertical()
                .min_scrolled_height(height)
                .max_height(height)
                .show(ui, |ui| list(ui, errors, theme::RED, true));
        });
    });
}

/// A line for each, which leads to its field. It lies over the bottom of `area`, so that nothing moves as errors come and go.
pub fn brief(context: &Context, area: Rect, errors: &[Problem], meanwhile: &str, out: &mut Out) {
    if errors.is_empty() {
        return;
    }
    let card = Area::new(Id::unique("brief"))
        .pivot(eframe::egui::Align2::LEFT_BOTTOM)
        .fixed_pos(area.left_bottom() + vec2(8.0, -6.0));
    card.show(context, |ui| {
        theme::card(theme::RED).inner_margin(6).show(ui, |ui| {
            ui.set_width((area.width() - 30.0).max(100.0));
            ui.colored_label(theme::FAINT, meanwhile);
            for (index, error) in errors.iter().take(3).enumerate() {
                let line = ui.add(Label::new(RichText::new(&error.message).color(theme::RED)).sense(Sense::click()));
                if out
                    .name(format!("error {index}"), line)
                    .on_hover_text(format!("{}\nClick to go there", error.location))
                    .clicked()
                {
                    out.wishes.extend(error.place.clone().map(Wish::Select));
                }
            }
        });
    });
}

pub fn warnings(ui: &mut Ui, warnings: &[Problem]) {
    if !warnings.is_empty() {
        section(ui, &format!("Warnings ({})", warnings.len()), "", warnings.len() <= 3, |ui| {
            list(ui, warnings, theme::AMBER, false)
        });
    }
}

fn list(ui: &mut Ui, problems: &[Problem], color: Color32, with_lines: bool) {
    for problem in problems.iter().take(MOST_SHOWN) {
        ui.add(Label::new(RichText::new(&problem.message).color(color)).selectable(true));
        if !problem.location.is_empty() {
            ui.add(Label::new(RichText::new(&problem.location).color(theme::FAINT)).selectable(true));
        }
        let (line, column) = problem.at.unwrap_or_default();
        let skipped = column.saturating_sub(LEAD);
        let mut code =
            |text: String, color| ui.add(Label::new(RichText::new(text).monospace().color(color)).truncate());
        for (number, text) in problem.lines.iter().filter(|_| with_lines) {
            let text: String = text.chars().skip(skipped).take(200).collect();
            code(format!("{number:>4}  {text}"), if *number == line { theme::BRIGHT } else { theme::FAINT });
            if *number == line {
                code(format!("{:>1$}", "^", 6 + column - skipped), color);
            }
        }
        ui.add_space(4.0);
    }
    if problems.len() > MOST_SHOWN {
        ui.label(format!("`playgraph check` lists {} more.", problems.len() - MOST_SHOWN));
    }
}
