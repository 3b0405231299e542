//! A machine's states as boxes, and its transitions as arrows.

use eframe::egui::{Align2, Painter, Pos2, Rect, Sense, Shape, Stroke, StrokeKind, Ui, Vec2, vec2};
use playgraph_attach::wire::MachineView;

use super::{Out, text, theme, transition};
use crate::layout::Layout;
use crate::play::history::History;
use crate::play::input::Input;

const BOX: Vec2 = vec2(76.0, 24.0);
const CURVE_POINTS: usize = 48;
/// How long the arrow that was taken glows.
const GLOW_STEPS: usize = 40;

/// Lights the arrows of the transition `pointed`, and returns the transitions of the arrow under the pointer.
pub fn show<T>(
    ui: &mut Ui,
    history: &History<T>,
    report: &MachineView,
    pointed: Option<usize>,
    out: &mut Out,
) -> Vec<usize> {
    let (name, states) = (&report.name, Vec::from_iter(report.states.iter().map(|(state, _)| state.as_str())));
    let ends = report
        .transitions
        .iter()
        .map(|own| ((!own.from_any).then(|| own.from.iter().map(String::as_str).collect()), &*own.to));
    let layout = Layout::of(&states, &Vec::from_iter(ends));
    let size = vec2(ui.available_width(), 12.0 + 44.0 * layout.rows as f32);
    let (response, painter) = ui.allocate_painter(size, Sense::hover());
    let reach = (size - BOX) / 2.0 - vec2(10.0, 12.0);
    let boxes: Vec<_> =
        layout.places.iter().map(|at| Rect::from_center_size(response.rect.center() + *at * reach, BOX)).collect();
    painter.rect_filled(response.rect, 6, theme::WELL);

    let place = |state: &str| states.iter().position(|known| *known == state);
    let (current, any) = (report.current.as_deref().and_then(place), report.states.len());
    let last = last_state(history, name).and_then(|(state, glow)| Some((place(state)?, glow)));
    let routes: Vec<_> = layout.arrows.iter().map(|arrow| route(boxes[arrow.from], boxes[arrow.to], &boxes)).collect();
    let pointer = response.hover_pos().filter(|at| !boxes.iter().any(|rect| rect.contains(*at)));
    let distance = |route: &[Pos2], at: Pos2| route.iter().map(|point| point.distance(at)).fold(f32::MAX, f32::min);
    let near = pointer.into_iter().flat_map(|at| routes.iter().map(move |route| distance(route, at)).enumerate());
    let near = near.filter(|(_, away)| *away < 7.0).min_by(|a, b| a.1.total_cmp(&b.1)).map(|(index, _)| index);
    for (index, arrow) in layout.arrows.iter().enumerate() {
        let inks = || arrow.transitions.iter().map(|&index| transition::color(&report.transitions[index]));
        let leaves_here = Some(arrow.from) == current || arrow.from == any;
        let ink = [theme::GREEN, theme::AMBER].into_iter().find(|ink| leaves_here && inks().any(|own| own == *ink));
        let mut stroke = Stroke::new(1.3, ink.unwrap_or(theme::LINE));
        if let Some((from, glow)) = last.filter(|_| Some(arrow.to) == current) {
            let is_direct = layout.arrows.iter().any(|other| (other.from, other.to) == (from, arrow.to));
            if arrow.from == if is_direct { from } else { any } {
                stroke = Stroke::new(1.3 + 1.5 * glow, stroke.color.lerp_to_gamma(theme::GREEN, glow));
            }
        }
        if near == Some(index) || pointed.is_some_and(|pointed| arrow.transitions.contains(&pointed)) {
            stroke = Stroke::new(2.2, theme::BRIGHT);
        }
        draw_arrow(&painter, &routes[index], stroke);
    }

    for (index, (state, share)) in report.states.iter().enumerate() {
        let (rect, is_current) = (boxes[index], Some(index) == current);
        let button =
            out.name(format!("state {name} {state}"), ui.interact(rect, response.id.with(index), Sense::click()));
        let edge = if is_current {
            theme::AMBER
        } else if button.hovered() {
            theme::BRIGHT
        } else {
            theme::LINE
        };
        let fill = theme::RAISED.lerp_to_gamma(theme::DEEP_AMBER, share.clamp(0.0, 1.0));
        painter.rect(rect, 5, fill, Stroke::new(1.0, edge), StrokeKind::Inside);
        if is_current {
            let (bar, share) =
                (rect.shrink(4.0), if report.progress.is_finite() { report.progress.fract() as f32 } else { 1.0 });
            painter.hline(bar.left()..=bar.left() + share * bar.width(), bar.bottom() + 1.0, (2.0, theme::AMBER));
        }
        text(&painter, rect.center(), Align2::CENTER_CENTER, state, BOX.x - 6.0, theme::BRIGHT);
        if button.on_hover_text(format!("{state}: click to go there")).clicked() {
            out.give(Input::Go { machine: name.clone(), state: state.clone() });
        }
    }
    if let Some(rect) = boxes.get(any) {
        painter.rect(*rect, 12, theme::WELL, Stroke::new(1.0, theme::LINE), StrokeKind::Inside);
        text(&painter, rect.center(), Align2::CENTER_CENTER, "any", BOX.x, theme::FAINT);
    }
    let lit = near.map(|index| layout.arrows[index].transitions.clone()).unwrap_or_default();
    if !lit.is_empty() {
        response.on_hover_ui_at_pointer(|ui| {
            lit.iter().for_each(|&index| transition::explain(ui, &report.transitions[index]))
        });
    }
    lit
}

/// The state that the machine has just left, with 1 falling to 0 as that grows older.
fn last_state<'a, T>(history: &'a History<T>, machine: &str) -> Option<(&'a str, f32)> {
    let mut states = history.past().take(GLOW_STEPS).map_while(|moment| moment.state_of(machine));
    let now = states.next()?;
    states
        .enumerate()
        .find(|(_, state)| *state != now)
        .map(|(age, state)| (state, 1.0 - age as f32 / GLOW_STEPS as f32))
}

/// The points of an arrow. It bows as little as takes it clear of the other boxes.
pub fn route(from: Rect, to: Rect, boxes: &[Rect]) -> Vec<Pos2> {
    if from == to {
        return [(-24.0, 0.0), (-22.0, -11.0), (-10.0, -11.0), (-8.0, 0.0)].map(|at| to.right_top() + at.into()).into();
    }
    // Each keeps to its right, so that the one coming back has room.
    let right = -(to.center() - from.center()).normalized().rot90();
    let curve = |bow: f32| {
        let shares = (0..=CURVE_POINTS).map(|index| index as f32 / CURVE_POINTS as f32);
        let points = shares.map(|t| from.center().lerp(to.center(), t) + right * (4.0 + bow * 4.0 * t * (1.0 - t)));
        points.filter(|at| !from.expand(1.0).contains(*at) && !to.expand(1.0).contains(*at)).collect::<Vec<_>>()
    };
    let others: Vec<_> = boxes.iter().filter(|rect| ![from, to].contains(rect)).map(|rect| rect.expand(3.0)).collect();
    let area = boxes.iter().fold(from, |all, rect| all.union(*rect)).expand(8.0);
    let is_clear = |at: &Pos2| area.contains(*at) && !others.iter().any(|rect| rect.contains(*at));
    let mut curves = [0.0, 16.0, -16.0, 32.0, -32.0, 48.0, -48.0].into_iter().map(curve);
    curves.find(|points| points.iter().all(is_clear)).unwrap_or_else(|| curve(0.0))
}

pub fn draw_arrow(painter: &Painter, points: &[Pos2], stroke: Stroke) {
    let [first, .., tip] = *points else { return };
    let shaft: Vec<_> = points.iter().copied().filter(|at| at.distance(tip) > 7.0).collect();
    let along = (tip - shaft.last().copied().unwrap_or(first)).normalized();
    let (neck, wing) = (tip - along * 8.0, along.rot90() * 3.5);
    painter.line([shaft, vec![neck]].concat(), stroke);
    painter.add(Shape::convex_polygon(vec![tip, neck - wing, neck + wing], stroke.color, Stroke::NONE));
}
