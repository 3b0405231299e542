//! A state machine: its diagram, and why each transition is not being taken.

use eframe::egui::{Align2, Sense, Ui, vec2};
use playgraph_attach::wire::MachineView;

use super::transition::{color, explain, short_title};
use super::{Out, diagram, note, section, text, theme};
use crate::play::history::History;

pub fn show<T>(ui: &mut Ui, history: &History<T>, machine: &MachineView, out: &mut Out) {
    let name = &machine.name;
    section(ui, &format!("Machine: {name}"), "", true, |ui| {
        // Pointing at an arrow lights its rows, and pointing at a row lights its arrows.
        let memory = ui.scope_id().with(("pointed", name));
        let pointed = ui.data_mut(|data| data.remove_temp::<usize>(memory));
        let lit = diagram::show(ui, history, machine, pointed, out);
        if machine.states_left_out > 0 {
            note(ui, format!("The states next to the current one. It has {} more.", machine.states_left_out));
        }
        ui.spacing_mut().item_spacing.y = 0.0;
        for (index, transition) in machine.transitions.iter().enumerate() {
            let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), 18.0), Sense::hover());
            if !ui.is_rect_visible(rect) {
                continue;
            } else if response.hovered() {
                ui.data_mut(|data| data.insert_temp(memory, index));
            }
            if response.hovered() || lit.contains(&index) {
                ui.painter().rect_filled(rect, 3, theme::RAISED);
            }
            let (painter, split) = (ui.painter(), 0.35 * rect.width());
            let (reason, title_ink, reason_ink) = match transition.is_tried {
                true => (&transition.why_not, theme::BRIGHT, color(transition)),
                false => (&transition.condition_text, theme::FAINT, theme::FAINT),
            };
            painter.circle_filled(rect.left_center() + vec2(6.0, 0.0), 3.0, color(transition));
            text(
                painter,
                rect.left_center() + vec2(16.0, 0.0),
                Align2::LEFT_CENTER,
                &short_title(transition, machine.current.as_ref()),
                split - 22.0,
                title_ink,
            );
            text(
                painter,
                rect.left_center() + vec2(split, 0.0),
                Align2::LEFT_CENTER,
                reason,
                rect.width() - split,
                reason_ink,
            );
            response.on_hover_ui_at_pointer(|ui| explain(ui, transition));
        }
    });
}
