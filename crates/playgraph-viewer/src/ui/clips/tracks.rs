//! A take's range with the handles that trim it, and its playhead.

use eframe::egui::{Align2, Key, PointerButton, Rect, RichText, Sense, Stroke, Ui, pos2, vec2};

use super::scale::{LANE, NAMES_WIDTH, Scale, dragged};
use super::{ClipsTab, around};
use crate::ui::form::Form;
use crate::ui::transport::{self, Pressed};
use crate::ui::{note, text, theme};

impl ClipsTab {
    /// Without `has_marks` there is only the ruler and the range.
    pub fn tracks(&mut self, ui: &mut Ui, form: &mut Form, has_marks: bool) {
        let Some(entry) = self.clip.as_ref().map(|name| form.project.clip(name)) else { return };
        ui.horizontal_wrapped(|ui| self.controls(ui, form));
        let height = 2.0 * LANE + if has_marks { super::marks::height(form.project, &entry) } else { 0.0 };
        let (whole, _) = ui.allocate_exact_size(vec2(ui.available_width(), height + 2.0), Sense::hover());
        let (rect, length) = (whole.with_min_x(whole.left() + NAMES_WIDTH), self.length(form.def));
        let response =
            form.out.name("tracks", ui.interact(rect, ui.scope_id().with("tracks"), Sense::click_and_drag()));
        let all = (-0.02 * length, 1.02 * length.max(0.05));
        let window =
            self.window.map_or(all, |(from, to)| (from.max(all.0).min(all.1 - 0.05), to.min(all.1).max(all.0 + 0.05)));
        let scale =
            Scale { painter: ui.painter_at(rect), rect, window, length, frames_a_second: self.frames_a_second() };
        scale.ruler();
        if let Some(pointer) = response
            .interact_pointer_pos()
            .filter(|_| ui.input(|input| input.pointer.primary_down()) || response.clicked())
        {
            self.seek(scale.seconds(pointer.x));
        }
        let zoom = f64::from(ui.input(|input| (-input.smooth_scroll_delta.y / 300.0).exp()));
        if let Some(pivot) = response.hover_pos().filter(|_| zoom != 1.0).map(|at| scale.exact_seconds(at.x)) {
            let zoom = zoom.max(0.2 / (window.1 - window.0));
            self.window = Some((pivot + (window.0 - pivot) * zoom, pivot + (window.1 - pivot) * zoom));
        } else if response.dragged() && !response.dragged_by(PointerButton::Primary) {
            let shift = (window.0 - scale.exact_seconds(rect.left() + response.drag_delta().x))
                .max(all.0 - window.0)
                .min(all.1 - window.1);
            self.window = Some((window.0 + shift, window.1 + shift));
        }

        let (from, to) = self.range(form.project, form.def);
        text(
            ui.painter(),
            pos2(whole.left(), rect.top() + 1.5 * LANE),
            Align2::LEFT_CENTER,
            "range",
            NAMES_WIDTH,
            theme::FAINT,
        );
        for outside in [rect.with_max_x(scale.x(from)), rect.with_min_x(scale.x(to))] {
            scale.painter.rect_filled(outside, 0, theme::PANEL.gamma_multiply(0.55));
        }
        self.range_lane(ui, form, &scale);
        if has_marks {
            self.marks(ui, form, &scale, &entry, &response);
        }
        scale.painter.vline(scale.x(self.seconds), rect.y_range(), Stroke::new(1.5, theme::BRIGHT));
    }

    fn trim(&self, form: &mut Form, range: (f64, f64)) {
        let name = self.clip.clone().unwrap_or_default();
        form.out.edit("trimming", move |edit, _| edit.trim_clip(&name, range));
    }

    pub(super) fn seek(&mut self, seconds: f64) {
        (self.seconds, self.is_paused) = (seconds, true);
    }

    fn controls(&mut self, ui: &mut Ui, form: &mut Form) {
        let (rate, length, (from, to)) =
            (self.frames_a_second(), self.length(form.def), self.range(form.project, form.def));
        let frame = (self.seconds * rate).round();
        match transport::show(ui, self.is_paused, "frame", form.out) {
            Some(Pressed::TogglePause) => self.is_paused ^= true,
            Some(Pressed::Back) => self.seek(((frame - 1.0) / rate).max(0.0)),
            Some(Pressed::Forward) => self.seek(((frame + 1.0) / rate).min(length)),
            None => {}
        }
        ui.separator();
        self.speed = transport::speeds(ui, self.speed.unwrap_or(1.0)).or(self.speed);
        ui.separator();
        ui.label(RichText::new(format!("{:7.3} s  frame {frame:<5}", self.seconds)).monospace());
        if self.recipe.is_none() {
            return;
        }
        let here = (frame / rate).min(length);
        for (words, key, hint, range) in [
            (
                "Start here",
                Key::I,
                "Trim the clip to begin at the playhead (I)",
                (here, if here < to { to } else { length }),
            ),
            (
                "End here",
                Key::O,
                "Trim the clip to end at the playhead (O)",
                (if from < here { from } else { 0.0 }, here),
            ),
        ] {
            if (form.out.button(ui, words.to_lowercase(), words, hint) || transport::key(ui, key)) && range.0 < range.1
            {
                self.trim(form, range);
            }
        }
        ui.separator();
        for (words, window) in [("Zoom to range", Some(around((from, to)))), ("Whole take", None)] {
            if form.out.button(ui, words.to_lowercase(), words, "") {
                self.window = window;
            }
        }
        note(ui, "Scroll to zoom · right-drag to pan");
    }

    fn range_lane(&mut self, ui: &Ui, form: &mut Form, scale: &Scale) {
        let ((from, to), y) = (self.range(form.project, form.def), scale.rect.top() + 1.5 * LANE);
        scale.painter.rect_filled(
            Rect::from_x_y_ranges(scale.x(from)..=scale.x(to), y - 7.0..=y + 5.0),
            2,
            theme::DEEP_BLUE,
        );
        for (from, to) in self.loops.iter().map(|found| found.range) {
            scale.painter.hline(
                scale.x(from) + 1.0..=scale.x(to) - 1.0,
                y + 8.5,
                Stroke::new(2.0, theme::GREEN.gamma_multiply(0.6)),
            );
        }
        if self.take.is_none() {
            return;
        }
        let frame = 1.0 / scale.frames_a_second;
        for (name, seconds) in [("start", from), ("end", to)] {
            let Some(handle) = scale.handle(ui, format!("trim {name}"), seconds, y, form) else { continue };
            scale.painter.rect_filled(
                handle.rect.shrink2(vec2(3.0, 0.0)),
                2,
                if handle.hovered() { theme::BRIGHT } else { theme::BLUE },
            );
            if let Some(at) = dragged(&handle).map(|pointer| scale.seconds(pointer.x)) {
                let at = if name == "start" { at.min(to - frame).max(0.0) } else { at.max(from + frame) };
                self.trimming = Some(if name == "start" { (at, to) } else { (from, at) });
                self.seek(at);
            }
        }
        if let Some(range) = self.trimming.take_if(|_| !ui.input(|input| input.pointer.primary_down())) {
            self.trim(form, range);
        }
    }
}
