//! A sheet's cards on the screen, which both kinds of page draw on.

use eframe::egui::emath::TSTransform;
use eframe::egui::{Align2, Color32, Painter, Pos2, Rect, Stroke, StrokeKind, vec2};
use playgraph_edit::Place;

use super::sheet::{Card, HEADER, Sheet};
use crate::ui::form::Form;
use crate::ui::{text_of_size, theme};

/// Below this zoom, cards have no text.
pub const LEAST_READABLE: f32 = 0.45;

/// One frame of the canvas.
pub struct Board<'a> {
    pub sheet: &'a Sheet,
    pub painter: Painter,
    pub to_screen: TSTransform,
    /// Where each card is on the screen.
    pub rects: Vec<Rect>,
    pub selected: Option<&'a Place>,
    pub pointer: Option<Pos2>,
    pub hovered: Option<usize>,
    /// The card that a wire is being drawn from, and whether it has just been let go.
    pub wire: Option<(usize, bool)>,
    /// Whether there has been a click beside every card.
    pub is_clicked: bool,
}

impl Board<'_> {
    pub fn zoom(&self) -> f32 {
        self.to_screen.scaling
    }

    pub fn is_selected(&self, card: usize) -> bool {
        self.selected.is_some() && self.sheet.cards[card].place.as_ref() == self.selected
    }

    /// The dot that wires are drawn from.
    pub fn knob(&self, card: usize) -> Pos2 {
        let rect = self.rects[card];
        rect.right_top() + vec2(0.0, rect.height().min(HEADER * self.zoom()) / 2.0)
    }

    pub fn card_at(&self, at: Pos2) -> Option<usize> {
        (0..self.rects.len()).rfind(|&card| self.rects[card].contains(at) || self.is_on_knob(card, at))
    }

    pub fn is_on_knob(&self, card: usize, at: Pos2) -> bool {
        self.zoom() >= LEAST_READABLE && self.knob(card).distance(at) < 10.0
    }

    pub fn text(&self, at: Pos2, anchor: Align2, words: &str, (size, width): (f32, f32), color: Color32) {
        if self.zoom() >= LEAST_READABLE {
            // Each size of text takes room in the font's atlas.
            text_of_size(&self.painter, (at, anchor), words, ((size * self.zoom()).round().max(8.0), width), color);
        }
    }

    /// `edge` is its outline's colour, unless it is selected or wrong.
    pub fn draw_card(&self, index: usize, fill: Color32, edge: Color32, form: &mut Form) {
        let (Card { key, place, title, detail, ports, .. }, rect) = (&self.sheet.cards[index], self.rects[index]);
        if !self.painter.clip_rect().intersects(rect) {
            return;
        }
        let mut errors = form.document.errors.iter().filter_map(|error| error.place.as_ref());
        let is_own = |at: &Place| !ports.iter().any(|port| port.card.is_some() && port.place.contains(at));
        let stroke = match place {
            Some(place) if errors.any(|at| place.contains(at) && is_own(at)) => Stroke::new(2.0, theme::RED),
            _ if self.is_selected(index) => Stroke::new(2.0, theme::BLUE),
            _ => Stroke::new(1.0, if self.hovered == Some(index) { theme::BRIGHT } else { edge }),
        };
        let (zoom, room) = (self.zoom(), rect.width() - 10.0);
        self.painter.rect(rect, if place.is_some() { 6.0 } else { 14.0 } * zoom, fill, stroke, StrokeKind::Inside);
        let header = rect.with_max_y(rect.bottom().min(rect.top() + HEADER * zoom));
        let rise = if detail.is_empty() { 0.0 } else { 8.0 * zoom };
        self.text(header.center() - vec2(0.0, rise), Align2::CENTER_CENTER, title, (14.0, room), theme::BRIGHT);
        self.text(header.center() + vec2(0.0, rise), Align2::CENTER_CENTER, detail, (11.0, room), theme::TEXT);
        form.out.controls.push((format!("card {key}"), header.intersect(self.painter.clip_rect())));
        if zoom >= LEAST_READABLE {
            let is_lit = self.hovered == Some(index) || self.is_selected(index);
            self.painter.circle(
                self.knob(index),
                if is_lit { 6.0 } else { 3.5 },
                theme::DEEP_BLUE,
                Stroke::new(1.0, theme::BLUE),
            );
            form.out.controls.push((format!("knob {key}"), Rect::from_center_size(self.knob(index), vec2(4.0, 4.0))));
        }
    }
}
