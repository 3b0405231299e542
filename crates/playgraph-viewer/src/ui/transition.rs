//! A transition in words and colours: where it leads, and why it is not being taken.

use eframe::egui::{Color32, RichText, Ui};
use playgraph_attach::wire::TransitionView;

use super::theme;

pub fn color(transition: &TransitionView) -> Color32 {
    match (transition.is_blocked, transition.is_tried) {
        (false, _) => theme::GREEN,
        (true, true) => theme::AMBER,
        (true, false) => theme::LINE,
    }
}

fn title(transition: &TransitionView) -> String {
    let from = match transition.from.join(", ") {
        except if transition.from_any && !except.is_empty() => format!("any but {except}"),
        _ if transition.from_any => "any".to_owned(),
        from => from,
    };
    format!("{from} › {}", transition.to)
}

/// Of several states that it leaves from, one is named, so that the target is not cut off.
pub fn short_title(transition: &TransitionView, current: Option<&String>) -> String {
    match &transition.from[..] {
        [first, others @ ..] if !transition.from_any && !others.is_empty() => {
            let named = current.filter(|current| transition.from.contains(current)).unwrap_or(first);
            format!("{named} +{} › {}", others.len(), transition.to)
        }
        _ => title(transition),
    }
}

pub fn explain(ui: &mut Ui, transition: &TransitionView) {
    ui.set_max_width(ui.available_width().clamp(180.0, 420.0));
    let heading = format!("{}, over {:.2} s", title(transition), transition.fade_seconds);
    ui.label(RichText::new(heading).color(theme::BRIGHT));
    for condition in &transition.conditions {
        let (verdict, ink) = if condition.holds { ("holds  ", theme::GREEN) } else { ("not yet", theme::AMBER) };
        ui.horizontal_wrapped(|ui| {
            ui.label(RichText::new(format!("{verdict} {}", condition.text)).monospace().color(ink));
            ui.colored_label(theme::FAINT, &condition.values);
        });
    }
    ui.label(format!("{}{}", if transition.is_blocked { "Why not: " } else { "" }, transition.why_not));
}
