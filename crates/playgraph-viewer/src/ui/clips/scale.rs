//! The time axis that a clip's lanes share, with its ruler and its handles.

use eframe::egui::{Align2, CursorIcon, Painter, PointerButton, Pos2, Rect, Response, Sense, Stroke, Ui, pos2, vec2};

use crate::ui::form::Form;
use crate::ui::{text, theme};

pub const LANE: f32 = 22.0;
pub const NAMES_WIDTH: f32 = 104.0;

/// From times on the file's clock to the screen.
pub struct Scale {
    pub painter: Painter,
    pub rect: Rect,
    /// The stretch of the take that `rect` spans.
    pub window: (f64, f64),
    /// The whole take's, in seconds.
    pub length: f64,
    pub frames_a_second: f64,
}

impl Scale {
    pub fn x(&self, seconds: f64) -> f32 {
        let share = (seconds - self.window.0) / (self.window.1 - self.window.0);
        self.rect.left() + share.clamp(-10.0, 10.0) as f32 * self.rect.width()
    }

    pub fn exact_seconds(&self, x: f32) -> f64 {
        self.window.0 + f64::from((x - self.rect.left()) / self.rect.width()) * (self.window.1 - self.window.0)
    }

    pub fn on_frame(&self, seconds: f64) -> f64 {
        ((seconds * self.frames_a_second).round() / self.frames_a_second).clamp(0.0, self.length)
    }

    /// The time of the frame that is nearest to `x`.
    pub fn seconds(&self, x: f32) -> f64 {
        self.on_frame(self.exact_seconds(x))
    }

    /// Something narrow to drag along a lane. None if it is out of sight.
    pub fn handle(&self, ui: &Ui, name: String, seconds: f64, y: f32, form: &mut Form) -> Option<Response> {
        let (id, rect) =
            (ui.scope_id().with(&name), Rect::from_center_size(pos2(self.x(seconds), y), vec2(12.0, LANE - 2.0)));
        let handle = (self.rect.expand(6.0).contains(rect.center()) || ui.is_being_dragged(id))
            .then(|| ui.interact(rect, id, Sense::click_and_drag()))?;
        Some(form.out.name(name, handle).on_hover_cursor(CursorIcon::ResizeHorizontal))
    }

    pub fn ruler(&self) {
        self.painter.rect_filled(self.rect, 6, theme::WELL);
        let frame_width = self.x(self.window.0 + 1.0 / self.frames_a_second) - self.rect.left();
        let gap = [0.1, 0.25, 0.5, 1.0, 2.0, 5.0, 10.0, 30.0, 60.0]
            .into_iter()
            .find(|gap| self.x(self.window.0 + gap) - self.rect.left() > 60.0);
        let ticks = |gap: f64| {
            ((self.window.0 / gap).ceil().max(0.0) as u64..=(self.window.1.min(self.length) / gap) as u64)
                .map(move |index| index as f64 * gap)
        };
        for seconds in (frame_width > 6.0).then(|| ticks(1.0 / self.frames_a_second)).into_iter().flatten() {
            self.painter.vline(
                self.x(seconds),
                self.rect.top() + LANE - 5.0..=self.rect.top() + LANE,
                Stroke::new(1.0, theme::LINE),
            );
        }
        for seconds in ticks(gap.unwrap_or(600.0)) {
            self.painter.vline(self.x(seconds), self.rect.y_range(), Stroke::new(1.0, theme::PANEL));
            let at = pos2(self.x(seconds) + 4.0, self.rect.top() + 2.0);
            text(
                &self.painter,
                at,
                Align2::LEFT_TOP,
                &format!("{} s", playgraph_edit::number(seconds, 2)),
                60.0,
                theme::FAINT,
            );
        }
    }
}

/// Where a handle is being dragged to.
pub fn dragged(handle: &Response) -> Option<Pos2> {
    handle.interact_pointer_pos().filter(|_| handle.dragged_by(PointerButton::Primary))
}
