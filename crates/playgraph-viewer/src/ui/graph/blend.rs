//! A blend's points, to be dragged.

use eframe::egui::emath::RectTransform;
use eframe::egui::{Align2, CursorIcon, Pos2, Rect, Sense, Stroke, Ui, pos2, vec2};
use playgraph::NodeReport;
use playgraph_edit::{View, number};

use crate::ui::form::Form;
use crate::ui::{steady, text, theme};

pub fn show(ui: &mut Ui, form: &mut Form, blend: &View, report: &NodeReport) {
    let is_line = blend.word() == "Blend1D";
    let position = |point: &View| {
        let at = point.item(0)?;
        let [x, y] = if is_line { [at.number()?, 0.0] } else { [at.item(0)?.number()?, at.item(1)?.number()?] };
        Some(pos2(x as f32, y as f32)).filter(|at| at.is_finite())
    };
    let points =
        Vec::from_iter(blend.children_of("points").into_iter().filter_map(|point| Some((position(&point)?, point))));
    let (pad, painter) =
        ui.allocate_painter(vec2(ui.available_width(), if is_line { 70.0 } else { 200.0 }), Sense::hover());
    let span = Rect::from_points(&Vec::from_iter(points.iter().map(|(at, _)| *at).chain([Pos2::ZERO])));
    let span = Rect::from_center_size(span.center(), span.size().max(vec2(1.0, 1.0)) * 1.25);
    let span = steady(ui, pad.id, span);
    let inner = pad.rect.shrink(14.0);
    let to_screen = RectTransform::from_to(span, Rect::from_min_max(inner.left_bottom(), inner.right_top()));
    painter.rect_filled(pad.rect, 6, theme::WELL);
    painter.hline(pad.rect.x_range(), (to_screen * Pos2::ZERO).y, Stroke::new(1.0, theme::RAISED));
    painter.vline((to_screen * Pos2::ZERO).x, pad.rect.y_range(), Stroke::new(1.0, theme::RAISED));

    let axes = Vec::from_iter(["by", "x", "y"].into_iter().filter_map(|axis| blend.text_of(axis)));
    let mut running = report.nodes().filter_map(|node| node.blend.as_ref());
    if let Some(own) = running.find(|own| own.axes.iter().map(|axis| axis.text.as_str()).eq(axes.iter().copied())) {
        let at = pos2(own.axes[0].value as f32, own.axes.get(1).map_or(0.0, |axis| axis.value as f32));
        painter.circle_filled(pad.rect.clamp(to_screen * at), 9.0, theme::AMBER.gamma_multiply(0.5));
    }
    for (index, (at, point)) in points.iter().enumerate() {
        let (center, clip) = (to_screen * *at, point.first_clip().unwrap_or("rest"));
        let handle = ui.interact(Rect::from_center_size(center, vec2(16.0, 16.0)), pad.id.with(index), Sense::drag());
        let handle = form.out.name(format!("point {clip}"), handle).on_hover_cursor(CursorIcon::Move);
        painter.circle_filled(center, 5.0, if handle.hovered() { theme::BRIGHT } else { theme::BLUE });
        let (offset, anchor) =
            if is_line && index % 2 == 1 { (-9.0, Align2::CENTER_BOTTOM) } else { (9.0, Align2::CENTER_TOP) };
        text(&painter, center + vec2(0.0, offset), anchor, clip, 80.0, theme::TEXT);
        if let Some(pointer) = handle.interact_pointer_pos().filter(|_| handle.drag_delta() != vec2(0.0, 0.0)) {
            // It sticks to the axes.
            let (to, origin) = (to_screen.inverse() * pointer, to_screen * Pos2::ZERO);
            let [x, y] = [0, 1]
                .map(|axis| number(if (pointer[axis] - origin[axis]).abs() < 5.0 { 0.0 } else { to[axis].into() }, 2));
            form.out.set(
                "moving a blend's point",
                point.place.item(0),
                if is_line { x } else { format!("({x}, {y})") },
            );
        }
    }
    if form.out.button(
        ui,
        "measure",
        "Put the points at their clips' speeds",
        "Measured from each clip's root motion or feet, so that nothing slides",
    ) {
        let place = blend.place.clone();
        form.out.edit("measuring a blend", move |edit, def| edit.measure_blend(&place, def));
    }
}
