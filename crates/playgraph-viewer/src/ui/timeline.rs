//! Pause, step and rewind, over lanes of what has happened.

use eframe::egui::{
    Align2, Button, Color32, Context, CursorIcon, Key, Painter, Rect, Response, RichText, Sense, Shape, Stroke, Ui,
    pos2, vec2,
};
use playgraph::{EventKind, NodeReport};

use super::{Out, text, theme};
use crate::scene::Command;
use crate::session::{KEPT_STEPS, STEP_SECONDS, Session};
use crate::timeline::{Span, lanes};

const LANE: f32 = 19.0;
const NAMES_WIDTH: f32 = 76.0;
const MOST_MACHINES: usize = 5;

pub fn keys(context: &Context, session: &Session, out: &mut Out) {
    if context.egui_wants_keyboard_input() {
        return;
    }
    let back = Command::Seek(session.now().step.saturating_sub(1));
    for (key, command) in [
        (Key::Space, Command::TogglePause),
        (Key::Comma, back),
        (Key::Period, Command::Step),
        (Key::Home, Command::Restart),
    ] {
        out.commands.extend(context.input(|input| input.key_pressed(key)).then_some(command));
    }
}

pub fn show(ui: &mut Ui, session: &Session, report: &NodeReport, out: &mut Out) {
    ui.horizontal(|ui| transport(ui, session, out));
    // Lanes come from the graph and not from the past, so that the panel keeps its height.
    let machines = report.nodes().filter(|node| node.machine.is_some()).filter_map(|node| node.name.as_deref());
    let machines: Vec<_> = machines.take(MOST_MACHINES).collect();
    let names = [&["inputs"], &machines[..], &["windows", "events"]].concat();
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

    let (moments, now) = (session.moments(), session.now().step);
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
        let states = lanes.machines.iter().filter(|(name, _)| name == machine).flat_map(|(_, states)| states);
        states.for_each(|span| track.span(middle(lane + 1), span));
    }
    lanes.windows.iter().for_each(|span| track.span(middle(names.len() - 2), span));
    let ink = |kind| {
        if kind == EventKind::Clip {
            theme::AMBER
        } else if kind == EventKind::Interrupted {
            theme::RED
        } else {
            theme::FAINT
        }
    };
    track.marks(middle(names.len() - 1), lanes.events.iter().map(|(kind, span)| (span, ink(*kind))));
    track.painter.rect_filled(rect.with_min_x(track.x(now)), 0, theme::WELL.gamma_multiply(0.55));
    track.painter.vline(track.x(now), rect.y_range(), Stroke::new(1.5, theme::BRIGHT));

    if let Some(pointer) = response.interact_pointer_pos() {
        out.commands.push(Command::Seek(track.step(pointer.x)));
    } else if let Some(pointer) = response.hover_pos() {
        let near = track.step(pointer.x - 5.0)..=track.step(pointer.x + 5.0);
        let events = moments.iter().filter(|moment| near.contains(&moment.step)).flat_map(|moment| {
            let seconds = moment.step as f64 * STEP_SECONDS;
            moment.events.iter().map(move |event| format!("{seconds:.2} s  {} {}", event.kind().as_str(), event.name()))
        });
        let lines = events.take(12).reduce(|all, line| all + "\n" + &line);
        let response = response.on_hover_cursor(CursorIcon::ResizeHorizontal);
        response.on_hover_text_at_pointer(lines.unwrap_or_else(|| "Drag to rewind, scroll to zoom".into()));
    }
}

fn transport(ui: &mut Ui, session: &Session, out: &mut Out) {
    let step = session.now().step;
    let toggle = if session.is_paused { Icon::Play } else { Icon::Pause };
    for (name, icon, hint, command) in [
        ("back", Icon::Back, "Back one step (,)", Command::Seek(step.saturating_sub(1))),
        ("pause", toggle, "Pause or play (Space)", Command::TogglePause),
        ("step", Icon::Forward, "On one step (.)", Command::Step),
    ] {
        if out.name(name, icon_button(ui, icon)).on_hover_text(hint).clicked() {
            out.commands.push(command);
        }
    }
    if out.name("restart", ui.button("Restart")).on_hover_text("From the graph's first values (Home)").clicked() {
        out.commands.push(Command::Restart);
    }
    ui.separator();
    for speed in [0.1, 0.25, 0.5, 1.0, 2.0] {
        if ui.selectable_label(session.speed == speed, format!("{speed}×")).clicked() {
            out.commands.push(Command::Speed(speed));
        }
    }
    ui.separator();
    ui.label(RichText::new(format!("{:.2} s  step {step}", step as f64 * STEP_SECONDS)).monospace());
    if session.is_rewound() {
        ui.colored_label(theme::AMBER, "Rewound. Playing replays what happened; any input starts again from here.");
    }
}

enum Icon {
    Play,
    Pause,
    Back,
    Forward,
}

fn icon_button(ui: &mut Ui, icon: Icon) -> Response {
    let button = ui.add(Button::new("").min_size(vec2(32.0, 20.0)));
    let (painter, at) = (ui.painter(), button.rect.center());
    let bar =
        |x: f32| painter.rect_filled(Rect::from_center_size(at + vec2(x, 0.0), vec2(2.5, 10.0)), 0, theme::BRIGHT);
    let wedge = |base: f32, tip: f32| {
        let corners =
            vec![at + vec2(base, -5.0 * tip.signum()), at + vec2(tip, 0.0), at + vec2(base, 5.0 * tip.signum())];
        painter.add(Shape::convex_polygon(corners, theme::BRIGHT, Stroke::NONE))
    };
    _ = match icon {
        Icon::Play => vec![wedge(-4.0, 6.0)],
        Icon::Pause => vec![bar(-3.0), bar(3.0)],
        Icon::Back => vec![wedge(1.0, -6.0), bar(4.5)],
        Icon::Forward => vec![wedge(-1.0, 6.0), bar(-4.5)],
    };
    button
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
