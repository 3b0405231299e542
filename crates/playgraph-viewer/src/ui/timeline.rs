//! Pause, step and rewind, over lanes of what has happened.

use eframe::egui::{
    Align2, Color32, CursorIcon, Key, Painter, Panel, Rect, RichText, Sense, Shape, Stroke, Ui, pos2, vec2,
};
use playgraph::EventKind;
use playgraph_attach::wire::{EventView, Overview};

use super::transport::{self, Pressed};
use super::{Out, Wish, text, theme};
use crate::play::history::{History, KEPT_STEPS, STEP_SECONDS};
use crate::play::lanes::{MachineLanes, Span, lanes};
use crate::scene::Command;

const LANE: f32 = 19.0;
const NAMES_WIDTH: f32 = 76.0;
const MOST_MACHINES: usize = 4;

/// Whose past it is.
#[derive(Clone, Copy, PartialEq)]
pub enum Owner {
    Viewer,
    Game,
}

pub fn panel<T>(ui: &mut Ui, history: &History<T>, overview: &Overview, owner: Owner, out: &mut Out) {
    Panel::bottom("timeline").frame(theme::panel()).show(ui, |ui| show(ui, history, overview, owner, out));
}

fn show<T>(ui: &mut Ui, history: &History<T>, overview: &Overview, owner: Owner, out: &mut Out) {
    ui.horizontal(|ui| controls(ui, history, owner, out));
    // Lanes come from the graph and not from the past, so that the panel keeps its height.
    let machines = Vec::from_iter(overview.machines.iter().map(|machine| machine.name.as_str()).take(MOST_MACHINES));
    let names =
        [vec!["inputs"], machines.iter().flat_map(|name| [*name, "   fades"]).collect(), vec!["windows", "events"]]
            .concat();
    let (whole, _) =
        ui.allocate_exact_size(vec2(ui.available_width(), LANE * (names.len() + 1) as f32), Sense::hover());
    let rect = whole.with_min_x(whole.left() + NAMES_WIDTH);
    let response = out.name("timeline", ui.interact(rect, ui.scope_id().with("lanes"), Sense::click_and_drag()));
    let middle = |lane: usize| rect.top() + LANE * (lane as f32 + 1.5);
    for (lane, name) in names.iter().enumerate() {
        text(
            ui.painter(),
            pos2(whole.left(), middle(lane)),
            Align2::LEFT_CENTER,
            name,
            NAMES_WIDTH - 6.0,
            theme::FAINT,
        );
    }

    let (moments, now) = (history.moments(), history.now().step);
    let zoom = response.id.with("steps");
    let wheel = if response.hovered() { ui.input(|input| input.smooth_scroll_delta.y) } else { 0.0 };
    let (steps, start) = ui.data(|data| data.get_temp::<(f64, f64)>(zoom)).unwrap_or((480.0, 0.0));
    let steps = (steps * f64::from(-wheel / 300.0).exp()).clamp(30.0, KEPT_STEPS as f64);
    // It scrolls only as far as keeps the present in sight.
    let start = start.clamp(now as f64 - 0.96 * steps, now as f64 - 0.02 * steps).max(moments[0].step as f64);
    ui.data_mut(|data| data.insert_temp(zoom, (steps, start)));
    let track = Track { painter: ui.painter_at(rect), rect, start, steps };
    track.ruler();

    let lanes = lanes(moments);
    track.marks(middle(0), lanes.inputs.iter().map(|span| (span, theme::BLUE)));
    for (lane, machine) in machines.iter().enumerate() {
        let Some(own) = lanes.machines.iter().find(|own| own.name == *machine) else { continue };
        own.states.iter().for_each(|span| track.span(middle(2 * lane + 1), span));
        track.fades(ui, middle(2 * lane + 2), own, owner, out);
    }
    lanes.windows.iter().for_each(|span| track.span(middle(names.len() - 2), span));
    let ink = |event: &EventView| {
        if event.is(EventKind::Clip) {
            theme::AMBER
        } else if event.is(EventKind::Interrupted) {
            theme::RED
        } else {
            theme::FAINT
        }
    };
    track.marks(middle(names.len() - 1), lanes.events.iter().map(|(event, span)| (span, ink(event))));
    track.painter.rect_filled(rect.with_min_x(track.x(now)), 0, theme::WELL.gamma_multiply(0.55));
    track.painter.vline(track.x(now), rect.y_range(), Stroke::new(1.5, theme::BRIGHT));

    if let Some(pointer) = response.interact_pointer_pos() {
        out.commands.push(Command::Seek(track.step(pointer.x)));
    } else if let Some(pointer) = response.hover_pos() {
        let near = track.step(pointer.x - 5.0)..=track.step(pointer.x + 5.0);
        let events = moments.iter().filter(|moment| near.contains(&moment.step)).flat_map(|moment| {
            let seconds = moment.step as f64 * STEP_SECONDS;
            moment.activity.events.iter().map(move |event| format!("{seconds:.2} s  {} {}", event.kind, event.name))
        });
        let lines = events.take(12).reduce(|all, line| all + "\n" + &line);
        let response = response.on_hover_cursor(CursorIcon::ResizeHorizontal);
        response.on_hover_text_at_pointer(lines.unwrap_or_else(|| "Drag to rewind, scroll to zoom".into()));
    }
}

fn controls<T>(ui: &mut Ui, history: &History<T>, owner: Owner, out: &mut Out) {
    let step = history.now().step;
    let pressed = transport::show(ui, history.is_paused, "step", out);
    out.commands.extend(pressed.map(|pressed| match pressed {
        Pressed::Back => Command::Seek(step.saturating_sub(1)),
        Pressed::TogglePause => Command::TogglePause,
        Pressed::Forward => Command::Step,
    }));
    let (words, hint, rewound) = match owner {
        Owner::Viewer => (
            "Restart",
            "From the graph's first values (Home)",
            "Rewound. Playing replays what happened; any input starts again from here.",
        ),
        Owner::Game => {
            ("Live", "Follow the game again (Home)", "Rewound. The game runs on, and is not being recorded.")
        }
    };
    if out.button(ui, "restart", words, hint) || transport::key(ui, Key::Home) {
        out.commands.push(Command::Restart);
    }
    ui.separator();
    out.commands.extend(transport::speeds(ui, history.speed).map(Command::Speed));
    ui.separator();
    ui.label(RichText::new(format!("{:.2} s  step {step}", step as f64 * STEP_SECONDS)).monospace());
    if history.is_rewound() {
        ui.colored_label(theme::AMBER, rewound);
    }
}

/// The lanes' area, and the steps that it spans.
struct Track {
    painter: Painter,
    rect: Rect,
    start: f64,
    steps: f64,
}

impl Track {
    fn x(&self, step: u64) -> f32 {
        self.rect.left() + ((step as f64 - self.start) / self.steps) as f32 * self.rect.width()
    }

    fn step(&self, x: f32) -> u64 {
        (self.start + f64::from((x - self.rect.left()) / self.rect.width()) * self.steps).round() as u64
    }

    fn ruler(&self) {
        self.painter.rect_filled(self.rect, 6, theme::WELL);
        let gap = if self.steps < 180.0 { 15 } else { 60 };
        for step in (self.start as u64 / gap * gap..=(self.start + self.steps) as u64).step_by(gap as usize) {
            let (x, seconds) = (self.x(step), format!("{} s", (step as f64 * STEP_SECONDS) as f32));
            self.painter.vline(x, self.rect.y_range(), Stroke::new(1.0, theme::PANEL));
            text(&self.painter, pos2(x + 4.0, self.rect.top() + 2.0), Align2::LEFT_TOP, &seconds, 60.0, theme::FAINT);
        }
    }

    fn span(&self, y: f32, span: &Span) {
        let (left, right) = (self.x(span.from), self.x(span.to));
        let rect = Rect::from_x_y_ranges(left..=(right - 1.0).max(left + 1.5), y - 8.0..=y + 8.0).intersect(self.rect);
        if rect.is_positive() {
            self.painter.rect_filled(rect, 3, theme::of_name(span.label));
        }
        if rect.width() > 18.0 {
            text(
                &self.painter,
                rect.left_center() + vec2(3.0, 0.0),
                Align2::LEFT_CENTER,
                span.label,
                rect.width() - 3.0,
                theme::BRIGHT,
            );
        }
    }

    /// A ramp for each, which is dragged to change its length.
    fn fades(&self, ui: &Ui, y: f32, machine: &MachineLanes, owner: Owner, out: &mut Out) {
        for (index, (source, span)) in machine.fades.iter().enumerate() {
            let (left, right) = (self.x(span.from), self.x(span.to).max(self.x(span.from) + 3.0));
            let rect = Rect::from_x_y_ranges(left - 2.0..=right + 6.0, y - 8.0..=y + 8.0).intersect(self.rect);
            if !rect.is_positive() {
                continue;
            }
            let corners = vec![pos2(left, y + 7.0), pos2(right, y - 7.0), pos2(right, y + 7.0)];
            self.painter.add(Shape::convex_polygon(corners, theme::of_name(span.label), Stroke::NONE));
            self.painter.vline(
                right,
                y - 7.0..=y + 7.0,
                Stroke::new(2.0, if owner == Owner::Viewer { theme::BLUE } else { theme::FAINT }),
            );
            let room =
                machine.fades.get(index + 1).map_or(self.rect.right(), |(_, next)| self.x(next.from)) - right - 9.0;
            let words = format!("{source} › {}", span.label);
            if room > 30.0 {
                text(&self.painter, pos2(right + 6.0, y), Align2::LEFT_CENTER, &words, room, theme::FAINT);
            }
            if owner == Owner::Game {
                continue;
            }
            let ramp = ui.interact(rect, ui.scope_id().with((machine.name, span.from)), Sense::click_and_drag());
            let ramp = out
                .name(format!("fade {} {source} {}", machine.name, span.label), ramp)
                .on_hover_cursor(CursorIcon::ResizeHorizontal);
            let ramp = ramp.on_hover_text(format!(
                "{words}\nDrag to change the fade, and the past is played again. Click to edit the transition."
            ));
            let dragged_to = ramp.interact_pointer_pos().filter(|_| ramp.dragged());
            if ramp.clicked() || dragged_to.is_some() {
                let seconds = dragged_to
                    .map(|to| (f64::from((to.x - left) / self.rect.width()) * self.steps * STEP_SECONDS).max(0.0));
                out.wishes.push(Wish::Fade { machine: machine.name.into(), step: span.from, seconds });
            }
        }
    }

    /// A mark has its label if there is room before the next.
    fn marks<'a>(&self, y: f32, marks: impl Iterator<Item = (&'a Span<'a>, Color32)>) {
        let mut marks = marks.filter(|(mark, _)| self.rect.x_range().contains(self.x(mark.from))).peekable();
        while let Some((mark, ink)) = marks.next() {
            let x = self.x(mark.from);
            let room = marks.peek().map_or(self.rect.right(), |(next, _)| self.x(next.from)) - x - 9.0;
            self.painter.circle_filled(pos2(x, y), 3.0, ink);
            if room > 20.0 {
                text(&self.painter, pos2(x + 6.0, y), Align2::LEFT_CENTER, mark.label, room, ink);
            }
        }
    }
}
