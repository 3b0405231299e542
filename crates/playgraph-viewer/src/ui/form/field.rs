//! A line of text that completes names.

use eframe::egui::text::{CCursor, CCursorRange};
use eframe::egui::{Align, Area, Button, Id, Key, Layout, Modifiers, Order, Rect, RichText, TextEdit, Ui, vec2};
use playgraph_edit::Place;
use playgraph_edit::schema::{Symbol, Type};

use super::Form;
use crate::ui::theme;

const MOST_SUGGESTIONS: usize = 10;

/// The field that has the keyboard. What it shows is what was typed, whatever the file has made of that.
pub struct Typing {
    id: Id,
    text: String,
    /// What Escape goes back to.
    before: String,
    /// Whether anything has been typed. Until then, every name is suggested.
    is_touched: bool,
    /// The suggestion that the arrow keys have picked.
    picked: Option<usize>,
    /// Where the suggestions are. A click there takes the keyboard for a moment.
    list: Rect,
    /// Whether Tab takes a suggestion. If not, it goes to the next field.
    takes_tab: bool,
    frame: u64,
}

/// What has been typed in this frame.
pub struct Typed {
    pub text: String,
    /// Whether the field has been left.
    pub is_final: bool,
    /// Whether the text differs from the last frame's.
    pub is_new: bool,
}

pub struct Line<'a> {
    /// Its name among the controls.
    pub name: String,
    pub place: &'a Place,
    pub ty: Type,
    pub shown: String,
    pub hint: &'a str,
    pub width: f32,
    pub is_wrong: bool,
}

fn select(ui: &Ui, id: Id, from: usize, text: &str) {
    let mut state = TextEdit::load_state(ui.ctx(), id).unwrap_or_default();
    let end = text.chars().count();
    state.cursor.set_char_range(Some(CCursorRange::two(CCursor::new(from.min(end)), CCursor::new(end))));
    state.store(ui.ctx(), id);
}

impl Form<'_> {
    pub fn line(&mut self, ui: &mut Ui, line: Line) -> Option<Typed> {
        let (id, frame) = (Id::unique((&line.name, line.place)), ui.cumulative_frame_nr());
        let mut typing = self.typing.take_if(|own| own.id == id).filter(|own| own.frame + 2 >= frame);
        let mut text = typing.as_ref().map_or(line.shown.clone(), |own| own.text.clone());
        let old = text.clone();
        let completion = typing.as_mut().and_then(|typing| self.suggest(ui, &line, typing));
        if let Some(completed) = completion {
            text = completed;
            select(ui, id, usize::MAX, &text);
            ui.memory_mut(|memory| memory.request_focus(id));
        }
        let hint = RichText::new(line.hint).color(theme::LINE.lerp_to_gamma(theme::FAINT, 0.5));
        let edit = TextEdit::singleline(&mut text)
            .id(id)
            .hint_text(hint)
            .lock_focus(typing.as_ref().is_some_and(|own| own.takes_tab));
        let edit = edit.text_color(if line.is_wrong { theme::RED } else { theme::BRIGHT });
        let response = self.out.name(line.name, ui.add_sized([line.width.max(24.0), 20.0], edit));
        let is_on_list = |own: &Typing| {
            ui.input(|input| {
                input.pointer.latest_pos().is_some_and(|at| own.list.contains(at))
                    && (input.pointer.any_down() || input.pointer.any_released())
            })
        };
        // A drag elsewhere leaves the keyboard here, and may be changing this very value.
        if response.has_focus() && ui.dragged_id().is_some_and(|dragged| dragged != id) {
            response.surrender_focus();
        }
        match typing {
            Some(mut own) if response.has_focus() || is_on_list(&own) => {
                own.is_touched |= text != old;
                own.picked = own.picked.filter(|_| text == old);
                own.list = own.list.translate(response.rect.left_bottom() + vec2(0.0, 2.0) - own.list.min);
                *self.typing = Some(Typing { text: text.clone(), frame, ..own });
                (text != old).then_some(Typed { text, is_final: false, is_new: true })
            }
            Some(own) if ui.input(|input| input.key_pressed(Key::Escape)) => {
                (own.before != old).then_some(Typed { text: own.before, is_final: true, is_new: true })
            }
            Some(own) => (own.is_touched || text != old).then_some(Typed { is_new: text != old, text, is_final: true }),
            None if response.has_focus() => {
                select(ui, id, 0, &text);
                let list = Rect::from_min_size(response.rect.left_bottom(), vec2(0.0, 0.0));
                *self.typing = Some(Typing {
                    id,
                    text: text.clone(),
                    before: old.clone(),
                    is_touched: text != old,
                    picked: None,
                    list,
                    takes_tab: false,
                    frame,
                });
                ui.request_repaint();
                (text != old).then_some(Typed { text, is_final: false, is_new: true })
            }
            None => None,
        }
    }

    /// Shows the suggestions, and returns the text with the one that has been taken.
    fn suggest(&mut self, ui: &Ui, line: &Line, typing: &mut Typing) -> Option<String> {
        let is_name = matches!(line.ty, Type::Mention(_) | Type::Sources);
        let typed = if typing.is_touched || !is_name { typing.text.as_str() } else { "" };
        let (span, mut found) = self.names.complete(line.ty, line.place, typed);
        // After an operator every name would be listed, and would hide the error below the field.
        let is_idle = span.is_empty() && !is_name && !typed.is_empty() && !typed.trim_end().ends_with(['(', ',']);
        if is_idle || found == [&typed[span.clone()]] {
            found.clear();
        }
        let more = found.len().saturating_sub(MOST_SUGGESTIONS);
        found.truncate(MOST_SUGGESTIONS);
        (typing.list.max, typing.takes_tab) = (typing.list.min, false);
        let last = found.len().checked_sub(1)?;
        let key = |key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        if key(Key::ArrowDown) {
            typing.picked = Some(typing.picked.map_or(0, |picked| picked + 1));
        } else if key(Key::ArrowUp) {
            typing.picked = typing.picked.and_then(|picked| picked.checked_sub(1));
        }
        let picked = typing.picked.map(|picked| picked.min(last));
        let best = (typing.is_touched && !span.is_empty() && found[0] != typed[span.clone()]).then_some(0);
        // Enter takes the best too, unless what was typed may be a new name or a whole expression.
        let may_be_new = !is_name || matches!(line.ty, Type::Mention(Symbol::Channel | Symbol::Window));
        let on_enter = picked.or(best.filter(|_| !may_be_new));
        typing.takes_tab = picked.or(best).is_some();
        let is_entered = ui.input(|input| input.key_pressed(Key::Enter));
        let mut taken =
            if typing.takes_tab && key(Key::Tab) { picked.or(best) } else { on_enter.filter(|_| is_entered) };
        let area = Area::new(typing.id.with("list"))
            .order(Order::Foreground)
            .fade_in(false)
            .fixed_pos(typing.list.min)
            .show(ui.ctx(), |ui| {
                theme::card(theme::LINE).inner_margin(3).fill(theme::PANEL).show(ui, |ui| {
                    ui.set_width(line.width.max(150.0));
                    ui.spacing_mut().item_spacing.y = 0.0;
                    ui.with_layout(Layout::top_down_justified(Align::Min), |ui| {
                        for (index, name) in found.iter().enumerate() {
                            let row = ui.add(Button::selectable(on_enter == Some(index), name).truncate());
                            taken =
                                self.out.name(format!("suggestion {name}"), row).clicked().then_some(index).or(taken);
                        }
                        if more > 0 {
                            crate::ui::note(ui, format!("  {more} more: type to narrow"));
                        }
                    });
                });
            });
        typing.list = area.response.rect;
        Some(format!("{}{}", &typed[..span.start], found[taken?]))
    }
}
