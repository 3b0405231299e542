//! The nodes that are running, with their weights and clocks.

use eframe::egui::{Align2, Sense, Ui, vec2};
use playgraph_attach::wire::NodeLine;

use super::{section, text, theme};

pub fn show(ui: &mut Ui, nodes: &[NodeLine]) {
    section(ui, "Running nodes", "", true, |ui| {
        ui.spacing_mut().item_spacing.y = 1.0;
        nodes.iter().for_each(|node| row(ui, node));
    });
}

fn row(ui: &mut Ui, node: &NodeLine) {
    let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), 17.0), Sense::hover());
    if !ui.is_rect_visible(rect) {
        return;
    }
    let (painter, ink) = (ui.painter(), if node.weight > 0.0 { theme::TEXT } else { theme::FAINT });
    let indent = 10.0 * node.depth as f32;
    text(
        painter,
        rect.left_center() + vec2(indent, 0.0),
        Align2::LEFT_CENTER,
        &node.words,
        rect.width() - indent - 120.0,
        ink,
    );
    let clock = node.seconds.map(|seconds| format!("{seconds:.2} s")).unwrap_or_default();
    text(painter, rect.right_center() - vec2(68.0, 0.0), Align2::RIGHT_CENTER, &clock, 50.0, theme::FAINT);
    let bar = rect.with_min_x(rect.right() - 60.0).shrink2(vec2(0.0, 5.0));
    painter.rect_filled(bar, 2, theme::WELL);
    painter.rect_filled(bar.with_max_x(bar.left() + node.weight.clamp(0.0, 1.0) * bar.width()), 2, theme::AMBER);
}
