//! The buttons and keys that pause and step.

use eframe::egui::{Button, Key, Rect, Response, Shape, Stroke, Ui, vec2};

use super::{Out, theme};

#[derive(Clone, Copy)]
pub enum Pressed {
    Back,
    TogglePause,
    Forward,
}

/// Whether a key has been pressed that no field or dialog takes.
pub fn key(ui: &Ui, key: Key) -> bool {
    let is_free = !ui.egui_wants_keyboard_input() && ui.memory(|memory| memory.top_modal_layer().is_none());
    is_free && ui.input(|input| input.key_pressed(key))
}

/// `unit` is what one step is called.
pub fn show(ui: &mut Ui, is_paused: bool, unit: &str, out: &mut Out) -> Option<Pressed> {
    let mut pressed = None;
    for (name, own, shortcut, hint) in [
        ("back", Pressed::Back, Key::Comma, format!("Back one {unit} (,)")),
        ("pause", Pressed::TogglePause, Key::Space, "Pause or play (Space)".into()),
        ("step", Pressed::Forward, Key::Period, format!("On one {unit} (.)")),
    ] {
        if out.name(name, icon_button(ui, own, is_paused)).on_hover_text(hint).clicked() || key(ui, shortcut) {
            pressed = Some(own);
        }
    }
    pressed
}

/// Returns a speed that has been chosen.
pub fn speeds(ui: &mut Ui, now: f64) -> Option<f64> {
    let speeds = [0.1, 0.25, 0.5, 1.0, 2.0]
        .map(|speed| ui.selectable_label(now == speed, format!("{speed}×")).clicked().then_some(speed));
    speeds.into_iter().flatten().next()
}

fn icon_button(ui: &mut Ui, icon: Pressed, is_paused: bool) -> Response {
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
        Pressed::TogglePause if is_paused => vec![wedge(-4.0, 6.0)],
        Pressed::TogglePause => vec![bar(-3.0), bar(3.0)],
        Pressed::Back => vec![wedge(1.0, -6.0), bar(4.5)],
        Pressed::Forward => vec![wedge(-1.0, 6.0), bar(-4.5)],
    };
    button
}
