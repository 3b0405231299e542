//! The nodes that are running, with their weights and clocks.

use eframe::egui::{Align2, Sense, Ui, vec2};
use playgraph::{NodeKind, NodeReport};

use super::{section, text, theme};

pub fn show(ui: &mut Ui, report: &NodeReport) {
    section(ui, "Running nodes", "", true, |ui| {
        ui.spacing_mut().item_spacing.y = 1.0;
        row(ui, report, 0.0);
    });
}

fn row(ui: &mut Ui, node: &NodeReport, indent: f32) {
    let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), 17.0), Sense::hover());
    if ui.is_rect_visible(rect) {
        let (painter, ink) = (ui.painter(), if node.weight > 0.0 { theme::TEXT } else { theme::FAINT });
        let clip = node.clips.last();
        let words = [
            node.label.as_ref().map(|label| format!("{label}:")),
            Some(format!("{:?}", node.kind)),
            node.job.clone(),
            node.name.clone(),
            clip.map(
                |clip| if node.kind == NodeKind::Slots { format!("plays {}", clip.name) } else { clip.name.clone() },
            ),
        ];
        let words = words.into_iter().flatten().collect::<Vec<_>>().join(" ");
        text(
            painter,
            rect.left_center() + vec2(indent, 0.0),
            Align2::LEFT_CENTER,
            &words,
            rect.width() - indent - 120.0,
            ink,
        );
        let clock = clip.map(|clip| format!("{:.2} s", clip.seconds)).unwrap_or_default();
        text(painter, rect.right_center() - vec2(68.0, 0.0), Align2::RIGHT_CENTER, &clock, 50.0, theme::FAINT);
        let bar = rect.with_min_x(rect.right() - 60.0).shrink2(vec2(0.0, 5.0));
        painter.rect_filled(bar, 2, theme::WELL);
        painter.rect_filled(bar.with_max_x(bar.left() + node.weight.clamp(0.0, 1.0) * bar.width()), 2, theme::AMBER);
    }
    node.inputs.iter().filter(|input| input.is_running).for_each(|input| row(ui, input, indent + 10.0));
}
