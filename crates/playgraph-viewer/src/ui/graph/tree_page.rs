//! A tree's page of the canvas: poses flow along wires from the left to the right.

use eframe::egui::epaint::CubicBezierShape;
use eframe::egui::{Align2, Color32, Pos2, Rect, Stroke, vec2};

use super::board::Board;
use super::sheet::{HEADER, PORT, Port};
use crate::ui::form::Form;
use crate::ui::theme;

fn curve(board: &Board, from: Pos2, to: Pos2, stroke: Stroke) {
    let bend = vec2(((to.x - from.x).abs() / 2.0).max(20.0), 0.0);
    board.painter.add(CubicBezierShape::from_points_stroke(
        [from, from + bend, to - bend, to],
        false,
        Color32::TRANSPARENT,
        stroke,
    ));
}

/// Returns a hint.
pub fn show(board: &Board, form: &mut Form) -> &'static str {
    let zoom = board.zoom();
    let rows = board.sheet.cards.iter().zip(&board.rects).flat_map(|(card, rect)| {
        let row = move |index: usize| {
            Rect::from_min_size(
                rect.min + vec2(0.0, HEADER + PORT * index as f32) * zoom,
                vec2(rect.width(), PORT * zoom),
            )
        };
        card.ports.iter().enumerate().map(move |(index, port)| (port, row(index)))
    });
    let rows: Vec<(&Port, Rect)> = rows.collect();
    for (card, row) in rows.iter().filter_map(|(port, row)| Some((port.card?, row))) {
        curve(
            board,
            board.knob(card),
            row.left_center(),
            Stroke::new(1.6, if board.is_selected(card) { theme::BLUE } else { theme::FAINT }),
        );
    }
    (0..board.sheet.cards.len()).for_each(|card| board.draw_card(card, theme::RAISED, theme::LINE, form));
    let pointer = board.pointer.filter(|_| board.wire.is_some());
    let target = rows.iter().find(|(_, row)| pointer.is_some_and(|at| row.with_min_x(row.left() - 12.0).contains(at)));
    for (port, row) in &rows {
        let ink = if target.is_some_and(|(own, _)| own.place == port.place) { theme::BLUE } else { theme::FAINT };
        board.painter.circle(
            row.left_center(),
            4.0 * zoom,
            if port.card.is_some() { ink } else { theme::WELL },
            Stroke::new(1.0, ink),
        );
        board.text(
            row.left_center() + vec2(10.0, 0.0),
            Align2::LEFT_CENTER,
            &port.label,
            (11.0, row.width() - 14.0),
            ink.lerp_to_gamma(theme::BRIGHT, 0.4),
        );
        form.out.controls.push((format!("port {}", port.place), *row));
    }
    if let Some(((from, is_dropped), pointer)) = board.wire.zip(pointer) {
        curve(board, board.knob(from), pointer, Stroke::new(2.0, theme::BLUE));
        if let Some((node, (port, _))) = board.sheet.cards[from]
            .place
            .clone()
            .zip(target)
            .filter(|(node, (port, _))| is_dropped && *node != port.place)
        {
            let (to, is_list) = (port.place.clone(), port.card.is_none());
            form.out.edit("wiring", move |edit, def| {
                if is_list { edit.move_node(&node, &to, def) } else { edit.exchange_nodes(&node, &to) }
            });
        }
    }
    "Right-click a node to change it or put it inside another · drag its dot to an input to rewire · double-click to open"
}
