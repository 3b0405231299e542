//! A machine's page of the canvas: its states, and arrows for its transitions.

use eframe::egui::{Align, Align2, Label, Layout, Pos2, Rect, Response, Stroke, Ui, Vec2, vec2};
use playgraph::NodeReport;
use playgraph_attach::wire::TransitionView;
use playgraph_edit::Place;
use playgraph_edit::schema::NODES;

use super::board::Board;
use super::sheet::{ANY, STATE, Sheet, placing};
use crate::layout::Arrow;
use crate::ui::diagram::{draw_arrow, route};
use crate::ui::form::Form;
use crate::ui::{Wish, note, theme, transition};

/// With more states than this, arrows go straight, and those that do not concern the selection are faint.
const MOST_ROUTED: usize = 24;

/// Returns a hint.
pub fn show(board: &Board, form: &mut Form, report: &NodeReport, response: &Response) -> &'static str {
    let sheet = board.sheet;
    // A `Prefixed` node puts text before a machine's name.
    let machines = report
        .nodes()
        .filter(|node| node.machine.is_some() && node.name.as_ref().is_some_and(|name| name.ends_with(&sheet.name)));
    let running = machines.min_by_key(|node| node.name.as_ref().map(String::len));
    let machine = running.and_then(|node| node.machine.as_ref());
    // An older version may have other transitions at the same indices.
    let transitions =
        machine.filter(|_| form.document.errors.is_empty()).map_or(&[][..], |machine| &machine.transitions);
    let current =
        machine.and_then(|machine| sheet.cards.iter().position(|card| Some(&card.key) == machine.current.as_ref()));
    let views = |arrow: &Arrow| {
        Vec::from_iter(arrow.transitions.iter().filter_map(|&index| transitions.get(index)).map(TransitionView::of))
    };
    if let Some(arrow) = arrows(board, form, current, &views) {
        response.clone().on_hover_ui_at_pointer(|ui| views(arrow).iter().for_each(|own| transition::explain(ui, own)));
    }

    let shares = running.zip(machine).into_iter().flat_map(|(node, machine)| machine.states.iter().zip(&node.inputs));
    let shares = Vec::from_iter(shares.filter(|(_, input)| input.share > 0.0));
    for (index, card) in sheet.cards.iter().enumerate() {
        let share = shares.iter().find(|(state, _)| **state == card.key).map_or(0.0, |(_, input)| input.share.min(1.0));
        let fill = if card.key == ANY { theme::PANEL } else { theme::RAISED.lerp_to_gamma(theme::DEEP_AMBER, share) };
        board.draw_card(index, fill, if Some(index) == current { theme::AMBER } else { theme::LINE }, form);
    }
    if let Some(start) = board.rects.get(sheet.start) {
        board.text(start.left_top() + vec2(3.0, -1.0), Align2::LEFT_BOTTOM, "start", (11.0, 60.0), theme::GREEN);
    }
    wire(board, form);
    "Drag from a state's dot to another for a transition · double-click to open · right-click for more · scroll to zoom"
}

/// Draws the arrows, and returns the one under the pointer.
fn arrows<'a>(
    board: &Board<'a>,
    form: &mut Form,
    current: Option<usize>,
    views: &dyn Fn(&Arrow) -> Vec<TransitionView>,
) -> Option<&'a Arrow> {
    let (sheet, list) = (board.sheet, board.sheet.page.place().field("transitions"));
    let (is_large, any) = (sheet.cards.len() > MOST_ROUTED, sheet.cards.len().saturating_sub(1));
    let selected = board.selected.filter(|own| own.parent().as_ref() == Some(&list)).and_then(|own| own.index());
    let errors = form.document.errors.iter().filter_map(|error| error.place.as_ref()).flat_map(Place::ancestors);
    let wrong = Vec::from_iter(errors.filter(|own| own.parent().as_ref() == Some(&list)).filter_map(|own| own.index()));
    let in_sight = sheet
        .arrows
        .iter()
        .filter(|arrow| board.rects[arrow.from].union(board.rects[arrow.to]).intersects(board.painter.clip_rect()));
    let routes = Vec::from_iter(in_sight.map(|arrow| {
        let [from, to] = [arrow.from, arrow.to].map(|card| board.rects[card]);
        (
            arrow,
            if is_large && from != to {
                straight(from, to)
            } else {
                route(from, to, if is_large { &[] } else { &board.rects })
            },
        )
    }));
    let pointer = board.pointer.filter(|_| board.hovered.is_none() && board.wire.is_none());
    let distances =
        pointer.into_iter().flat_map(|at| routes.iter().map(move |(arrow, points)| (*arrow, distance(points, at))));
    let near = distances.filter(|(_, away)| *away < 7.0).min_by(|a, b| a.1.total_cmp(&b.1)).map(|(arrow, _)| arrow);
    for (arrow, points) in &routes {
        let is_near_selection =
            [arrow.from, arrow.to].into_iter().any(|card| board.is_selected(card) || board.hovered == Some(card));
        let inks = if Some(arrow.from) == current || arrow.from == any {
            Vec::from_iter(views(arrow).iter().map(transition::color))
        } else {
            Vec::new()
        };
        let live = [theme::GREEN, theme::AMBER].into_iter().find(|ink| inks.contains(ink));
        let stroke = if arrow.transitions.iter().any(|index| wrong.contains(index)) {
            Stroke::new(2.5, theme::RED)
        } else if selected.is_some_and(|index| arrow.transitions.contains(&index)) {
            Stroke::new(2.5, theme::BLUE)
        } else if near.is_some_and(|near| std::ptr::eq(near, *arrow)) {
            Stroke::new(2.5, theme::BRIGHT)
        } else {
            Stroke::new(
                1.4,
                live.unwrap_or(if is_near_selection {
                    theme::TEXT
                } else if is_large {
                    theme::RAISED
                } else {
                    theme::FAINT
                }),
            )
        };
        draw_arrow(&board.painter, points, stroke);
        if let Some(middle) = points.get(points.len() / 2).filter(|_| !is_large || is_near_selection) {
            let name = format!("arrow {} {}", sheet.cards[arrow.from].key, sheet.cards[arrow.to].key);
            form.out.controls.push((name, Rect::from_center_size(*middle, vec2(2.0, 2.0))));
            if arrow.transitions.len() > 1 {
                board.text(
                    *middle + vec2(5.0, -2.0),
                    Align2::LEFT_BOTTOM,
                    &format!("×{}", arrow.transitions.len()),
                    (11.0, 40.0),
                    theme::TEXT,
                );
            }
        }
    }
    if let Some(Arrow { transitions, .. }) = near.filter(|_| board.is_clicked) {
        // Each click takes the next of an arrow's transitions.
        let next =
            transitions.iter().position(|index| Some(*index) == selected).map_or(0, |at| (at + 1) % transitions.len());
        form.out.wishes.push(Wish::Select(list.item(transitions[next])));
    }
    near
}

fn straight(from: Rect, to: Rect) -> Vec<Pos2> {
    let along = (to.center() - from.center()).normalized();
    let (reach, aside) =
        (|rect: Rect| (rect.size() / 2.0 / along.abs()).min_elem(), -along.rot90() * 0.1 * from.height());
    let [start, end] = [from.center() + along * reach(from), to.center() - along * reach(to)].map(|at| at + aside);
    vec![start, start.lerp(end, 0.5), end]
}

fn distance(points: &[Pos2], at: Pos2) -> f32 {
    let from_segment = |ends: &[Pos2]| {
        let along = ends[1] - ends[0];
        (ends[0] + along * ((at - ends[0]).dot(along) / along.length_sq().max(1e-6)).clamp(0.0, 1.0)).distance(at)
    };
    points.windows(2).map(from_segment).fold(f32::MAX, f32::min)
}

fn wire(board: &Board, form: &mut Form) {
    let Some(((from, is_dropped), pointer)) = board.wire.zip(board.pointer) else { return };
    draw_arrow(&board.painter, &[board.knob(from), pointer], Stroke::new(2.0, theme::BLUE));
    let target = board.hovered.map(|card| &board.sheet.cards[card]).filter(|card| is_dropped && card.key != ANY);
    if let Some(to) = target.filter(|_| board.knob(from).distance(pointer) > 20.0).map(|card| card.key.clone()) {
        let (machine, from) = (board.sheet.page.place().clone(), board.sheet.cards[from].key.clone());
        form.out
            .edit_and_select("adding a transition", move |edit, _| edit.add_transition(&machine, &from, &to).map(Some));
    }
}

/// The clips that a new state could play. It goes to the free place on the sheet that is nearest to `near`.
pub fn new_state_menu(ui: &mut Ui, form: &mut Form, sheet: &Sheet, near: Pos2) {
    note(ui, "A new state, which plays:");
    form.clip_rows(ui, |form, ui, clip| {
        let mut chosen = None;
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            for kind in NODES[..2].iter().rev() {
                chosen = form
                    .out
                    .button(ui, format!("{} {clip}", kind.word), kind.word, kind.about)
                    .then_some(kind)
                    .or(chosen);
            }
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| ui.add(Label::new(clip).truncate()));
        });
        let Some(kind) = chosen else { return false };
        let rings = [[0, 0]]
            .into_iter()
            .chain(crate::play::crowd::places())
            .map(|[x, y]| near + vec2(y as f32, -x as f32) * (STATE + Vec2::splat(24.0)));
        let is_free = |at: &Pos2| {
            !sheet.cards.iter().any(|card| card.rect.expand(44.0).intersects(Rect::from_center_size(*at, STATE)))
        };
        let (at, put) = (rings.into_iter().find(is_free).unwrap_or(near), placing(form.project, sheet));
        let (states, clip) = (sheet.page.place().field("states"), clip.to_owned());
        form.out.edit_and_select("adding a state", move |edit, def| {
            let state = edit.add_item(&states, Some(&clip), def)?;
            edit.set_kind(&state, kind, def)?;
            put(edit, state.name().unwrap_or_default(), at).map(|()| Some(state))
        });
        true
    });
}
