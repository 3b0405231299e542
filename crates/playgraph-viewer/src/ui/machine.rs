//! A state machine: its diagram, and why each transition is not being taken.

use eframe::egui::{Align2, Color32, RichText, Sense, Ui, vec2};
use playgraph::{NodeReport, TransitionBlocker, TransitionReport};

use super::{Out, diagram, section, text, theme};
use crate::session::Session;

pub fn show(ui: &mut Ui, session: &Session, node: &NodeReport, out: &mut Out) {
    let (Some(name), Some(machine)) = (&node.name, &node.machine) else { return };
    section(ui, &format!("Machine: {name}"), "", true, |ui| {
        // Pointing at an arrow lights its rows, and pointing at a row lights its arrows.
        let memory = ui.scope_id().with(("pointed", name));
        let pointed = ui.data_mut(|data| data.remove_temp::<usize>(memory));
        let lit = diagram::show(ui, session, node, pointed, out);
        ui.spacing_mut().item_spacing.y = 0.0;
        for (index, transition) in machine.transitions.iter().enumerate() {
            let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), 18.0), Sense::hover());
            if response.hovered() {
                ui.data_mut(|data| data.insert_temp(memory, index));
            }
            if response.hovered() || lit.contains(&index) {
                ui.painter().rect_filled(rect, 3, theme::RAISED);
            }
            let (painter, split) = (ui.painter(), 0.35 * rect.width());
            let (reason, title_ink, reason_ink) = match transition.blocker {
                _ if !is_tried(transition) => (transition.condition_text(), theme::FAINT, theme::FAINT),
                None => (transition.why_not(), theme::BRIGHT, theme::GREEN),
                Some(_) => (transition.why_not(), theme::BRIGHT, theme::AMBER),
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
                &reason,
                rect.width() - split,
                reason_ink,
            );
            response.on_hover_ui_at_pointer(|ui| explain(ui, transition));
        }
    });
}

/// Whether it leaves from where the machine is.
fn is_tried(transition: &TransitionReport) -> bool {
    !matches!(transition.blocker, Some(TransitionBlocker::NotRunning | TransitionBlocker::OtherState))
}

pub fn color(transition: &TransitionReport) -> Color32 {
    match transition.blocker {
        None => theme::GREEN,
        Some(_) if is_tried(transition) => theme::AMBER,
        Some(_) => theme::LINE,
    }
}

fn title(transition: &TransitionReport) -> String {
    let from = match transition.from.join(", ") {
        except if transition.from_any && !except.is_empty() => format!("any but {except}"),
        _ if transition.from_any => "any".to_owned(),
        from => from,
    };
    format!("{from} › {}", transition.to)
}

/// Of several states that it leaves from, one is named, so that the target is not cut off.
fn short_title(transition: &TransitionReport, current: Option<&String>) -> String {
    match &transition.from[..] {
        [first, others @ ..] if !transition.from_any && !others.is_empty() => {
            let named = current.filter(|current| transition.from.contains(current)).unwrap_or(first);
            format!("{named} +{} › {}", others.len(), transition.to)
        }
        _ => title(transition),
    }
}

pub fn explain(ui: &mut Ui, transition: &TransitionReport) {
    ui.set_max_width(420.0);
    let heading = format!("{}, over {:.2} s", title(transition), transition.fade_seconds);
    ui.label(RichText::new(heading).color(theme::BRIGHT));
    for condition in &transition.conditions {
        let (verdict, ink) = if condition.holds { ("yes", theme::GREEN) } else { ("no ", theme::RED) };
        ui.horizontal_wrapped(|ui| {
            ui.label(RichText::new(format!("{verdict} {}", condition.text)).monospace().color(ink));
            ui.colored_label(theme::FAINT, &condition.values);
        });
    }
    ui.label(format!("{}{}", if transition.blocker.is_some() { "Why not: " } else { "" }, transition.why_not()));
}
