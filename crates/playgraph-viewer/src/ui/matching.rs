//! What each motion matcher is choosing from.

use eframe::egui::{Grid, RichText, Ui};
use playgraph::{MatchReport, NodeReport};

use super::{section, theme};

pub fn running(report: &NodeReport) -> impl Iterator<Item = (&str, &MatchReport)> {
    let nodes = report.nodes().filter(|node| node.is_running);
    nodes.filter_map(|node| Some((node.name.as_deref()?, node.matching.as_deref()?)))
}

pub fn show(ui: &mut Ui, report: &NodeReport) {
    for (name, own) in running(report) {
        section(ui, &format!("Matching: {name}"), name, true, |ui| {
            Grid::new(name).min_col_width(0.0).spacing([6.0, 2.0]).show(ui, |ui| candidates(ui, own));
            own.gaps.iter().for_each(|gap| _ = ui.label(RichText::new(gap).size(11.0).color(theme::FAINT)));
        });
    }
}

/// A column for each candidate, and a row for each feature.
fn candidates(ui: &mut Ui, own: &MatchReport) {
    let Some(playing) = own.candidates.first() else { return };
    let cell = |text: String, place: usize| {
        RichText::new(text).size(11.0).color(if place == 0 { theme::AMBER } else { theme::TEXT })
    };
    let mut row = |title: &str, of: &dyn Fn(usize) -> String| {
        ui.label(RichText::new(title).size(11.0).color(theme::FAINT));
        for (place, candidate) in own.candidates.iter().enumerate() {
            ui.label(cell(of(place), place)).on_hover_text(&candidate.clip);
        }
        ui.end_row();
    };
    row("clip", &|place| own.candidates[place].clip.chars().take(6).collect());
    row("at", &|place| {
        format!("{:.1}{}", own.candidates[place].seconds, if own.candidates[place].is_mirrored { " m" } else { "" })
    });
    row("cost", &|place| format!("{:.2}", own.candidates[place].cost));
    for (feature, (name, _)) in playing.costs.iter().enumerate() {
        row(name, &|place| format!("{:.2}", own.candidates[place].costs[feature].1));
    }
}
