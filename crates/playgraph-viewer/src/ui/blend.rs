//! Each 2D blend space, with a point to drag.

use eframe::egui::emath::RectTransform;
use eframe::egui::{Align2, CursorIcon, Rect, Sense, Stroke, Ui, pos2, vec2};
use playgraph::{BlendReport, NodeKind, NodeReport};

use super::{Out, section, text, theme};
use crate::play::history::Moment;
use crate::play::input::Input;
use crate::play::session::Live;

/// A point this near to a clip's, on the screen, goes exactly there.
const SNAP: f32 = 7.0;

pub fn show(ui: &mut Ui, now: &Moment<Live>, report: &NodeReport, out: &mut Out) {
    let spaces = report.nodes().filter(|node| node.kind == NodeKind::Blend2D);
    for (index, (node, blend)) in spaces.filter_map(|node| Some((node, node.blend.as_ref()?))).enumerate() {
        let title = format!("Blend: {}, {}", blend.axes[0].text, blend.axes[1].text);
        section(ui, &title, &index.to_string(), true, |ui| pad(ui, now, node, blend, index, out));
    }
}

fn pad(ui: &mut Ui, now: &Moment<Live>, node: &NodeReport, blend: &BlendReport, index: usize, out: &mut Out) {
    let (response, painter) = ui.allocate_painter(vec2(ui.available_width(), 190.0), Sense::click_and_drag());
    let (rect, response) = (response.rect, out.name(format!("blend {index}"), response));
    let point = |[x, y]: [f64; 2]| pos2(x as f32, y as f32);
    let axes = [&blend.axes[0], &blend.axes[1]];
    let points: Vec<_> = axes[0].points.iter().zip(&axes[1].points).map(|(&x, &y)| point([x, y])).collect();
    let span = Rect::from_points(&points);
    let span = Rect::from_center_size(span.center(), span.size().max(vec2(1e-3, 1e-3)));
    let inner = rect.shrink2(vec2(36.0, 24.0)).translate(vec2(0.0, -5.0));
    // The blend's y points up.
    let to_screen = RectTransform::from_to(span, Rect::from_min_max(inner.left_bottom(), inner.right_top()));
    let (origin, ink) = (to_screen * pos2(0.0, 0.0), if node.weight > 0.0 { theme::AMBER } else { theme::FAINT });
    painter.rect_filled(rect, 6, theme::WELL);
    painter.hline(rect.x_range(), origin.y, Stroke::new(1.0, theme::RAISED));
    painter.vline(origin.x, rect.y_range(), Stroke::new(1.0, theme::RAISED));
    for (input, place) in node.inputs.iter().zip(&points) {
        let at = to_screen * *place;
        painter.circle_filled(at, 18.0 * input.share.sqrt(), ink.gamma_multiply(0.25));
        painter.circle_filled(at, 3.0, if input.share > 0.005 { ink } else { theme::FAINT });
        let name = input.nodes().find_map(|node| node.clips.first()).map_or("rest", |clip| &clip.name);
        // Clips tend to crowd along the forward axis, where there is room at the side.
        let is_central = (at.x - rect.center().x).abs() < 0.25 * inner.width();
        let (offset, anchor) =
            if is_central { (vec2(11.0, -6.0), Align2::LEFT_CENTER) } else { (vec2(0.0, 9.0), Align2::CENTER_TOP) };
        text(&painter, at + offset, anchor, name, 72.0, theme::TEXT);
        out.controls.push((format!("blend {index} {name}"), Rect::from_center_size(at, vec2(SNAP, SNAP))));
    }

    // An axis that is an expression cannot be set.
    let free = axes.map(|axis| now.character.param::<f32>(&axis.text).is_ok().then_some(&axis.text));
    let goal = point([0, 1].map(|axis| free[axis].map_or(axes[axis].value, |name| now.number(name).into())));
    painter.circle_filled(rect.clamp(to_screen * point(axes.map(|axis| axis.value))), 4.0, theme::BRIGHT);
    painter.circle_stroke(rect.clamp(to_screen * goal), 7.0, Stroke::new(2.0, theme::BLUE));
    if free == [None; 2] {
        response.on_hover_text("Its axes are expressions. Set the parameters that they read.");
    } else if let Some(pointer) = response.on_hover_cursor(CursorIcon::Crosshair).interact_pointer_pos() {
        let near = points.iter().copied().find(|point| (to_screen * *point).distance(pointer) < SNAP);
        let at = near.unwrap_or(to_screen.inverse() * rect.clamp(pointer));
        for (name, value) in free.into_iter().zip([at.x, at.y]) {
            if let Some(name) = name {
                out.give(Input::Number(name.clone(), value));
            }
        }
    }
}
