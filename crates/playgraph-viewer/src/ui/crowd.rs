//! The crowd's slider, and the profiler's figures.

use eframe::egui::{Align2, Area, Context, Id, Rect, RichText, Sense, Slider, Ui, vec2};
use playgraph_tooling::terminal::counted;

use super::{Out, text, theme};
use crate::play::crowd::{Crowd, MOST_CHARACTERS};
use crate::scene::Command;

/// Without room, there is only the number.
pub fn slider(ui: &mut Ui, crowd: &Crowd, is_roomy: bool, out: &mut Out) {
    let mut count = crowd.characters().len() + 1;
    ui.spacing_mut().slider_width = 130.0;
    let number = ui.add_sized([52.0, 18.0], eframe::egui::DragValue::new(&mut count).range(1..=MOST_CHARACTERS));
    let slider = Slider::new(&mut count, 1..=MOST_CHARACTERS).logarithmic(true).show_value(false);
    let is_slid = is_roomy.then(|| out.name("crowd", ui.add(slider))).is_some_and(|slider| slider.changed());
    if number.changed() || is_slid {
        out.commands.push(Command::Crowd(count));
    }
    ui.label("Crowd");
}

/// `room` is how many of the crowd are drawn.
pub fn figures(context: &Context, area: Rect, crowd: &Crowd, room: usize) {
    let count = crowd.characters().len();
    if count == 0 {
        return;
    }
    let card = Area::new(Id::unique("crowd")).pivot(Align2::RIGHT_BOTTOM).fixed_pos(area.max - vec2(10.0, 10.0));
    card.interactable(false).show(context, |ui| {
        theme::card(theme::RAISED).show(ui, |ui| {
            ui.set_width(220.0);
            let drawn = if room < count { format!(", {room} drawn") } else { String::new() };
            ui.colored_label(theme::FAINT, format!("{count} more characters{drawn}"));
            let Some(figures) = crowd.figures() else { return drop(ui.label("Measuring while it plays…")) };
            let (frames, threads) = (&figures.frames, figures.threads);
            ui.label(RichText::new(format!("{:.2} ms a frame", frames.median_ms)).size(18.0).color(theme::BRIGHT));
            let each = 1e3 * frames.median_ms / count as f64;
            ui.label(format!("{each:.1} µs each · worst {:.2} ms", frames.max_ms));
            ui.colored_label(theme::FAINT, format!("animation only, on {}", counted(threads, "thread")));
            for (name, share) in figures.work.iter().take(5) {
                let (rect, _) = ui.allocate_exact_size(vec2(220.0, 15.0), Sense::hover());
                let painter = ui.painter();
                painter.rect_filled(rect.with_max_x(rect.left() + share * rect.width()), 2, theme::DEEP_BLUE);
                text(painter, rect.left_center() + vec2(4.0, 0.0), Align2::LEFT_CENTER, name, 160.0, theme::BRIGHT);
                text(
                    painter,
                    rect.right_center(),
                    Align2::RIGHT_CENTER,
                    &format!("{:.0}%", 100.0 * share),
                    50.0,
                    theme::TEXT,
                );
            }
        });
    });
}
