//! Controls for any value of a graph file, made from its type. Each change goes into the text as it is made.

mod cells;
mod field;
mod typed;

use eframe::egui::{CursorIcon, Frame, Label, RichText, Sense, Stroke, Ui, vec2};
use playgraph::GraphDef;
use playgraph_edit::schema::{Field, Symbol, Type};
use playgraph_edit::{Names, Place, Project, View, number};

use super::{Out, note, theme};
use crate::document::Document;
pub use field::Typing;

const LABEL_WIDTH: f32 = 92.0;
/// Of a longer list, only so many items are shown.
const MOST_ITEMS: usize = 100;
/// The room that one small button takes.
const BUTTON_WIDTH: f32 = 29.0;

/// Why the text in a field could not be taken.
pub type Refusal = Option<(Place, String)>;

pub struct Form<'a> {
    pub document: &'a Document,
    pub project: &'a Project,
    pub names: &'a Names,
    /// The last version that loaded.
    pub def: &'a GraphDef,
    pub typing: &'a mut Option<Typing>,
    pub refusal: &'a mut Refusal,
    pub out: &'a mut Out,
}

/// A value, or the place where an optional one would be.
#[derive(Clone)]
struct Binding<'a> {
    place: Place,
    field: &'static Field,
    ty: Type,
    view: Option<View<'a>>,
}

/// The fields of a struct or a tuple.
fn bindings<'a>(place: &Place, ty: Type, view: Option<&View<'a>>) -> Vec<Binding<'a>> {
    let binding = |(index, field): (usize, &'static Field)| {
        let (place, own) = match ty {
            Type::Tuple(_) => (place.item(index), view.and_then(|view| view.item(index))),
            _ => (place.field(field.name), view.and_then(|view| view.field(field.name))),
        };
        let args = view.and_then(View::kind).map(|kind| kind.args).filter(|_| matches!(field.ty, Type::Args));
        Binding { place, field, ty: args.unwrap_or(field.ty), view: own }
    };
    ty.fields().iter().enumerate().map(binding).collect()
}

impl Form<'_> {
    /// A row for each field of the struct or the tuple at `place`, which need not be there yet, but for those in `skipped`.
    pub fn fields(&mut self, ui: &mut Ui, place: &Place, ty: Type, skipped: &[&str]) {
        let view = self.project.get(place);
        let bindings =
            bindings(place, view.as_ref().filter(|view| view.kind().is_some()).map_or(ty, View::shape), view.as_ref());
        bindings
            .iter()
            .filter(|binding| !skipped.contains(&binding.field.name))
            .for_each(|binding| self.row(ui, binding));
    }

    fn row(&mut self, ui: &mut Ui, binding: &Binding) {
        let is_there = binding.view.as_ref().is_some_and(|view| view.word() != "None");
        let is_nested = matches!(binding.ty, Type::Struct(_) | Type::List(_) | Type::Table(..));
        let is_compound = matches!(binding.ty, Type::Struct(_) | Type::Tuple(_) | Type::Choice(_));
        if matches!(binding.field.ty, Type::Args) && is_nested {
            return self.fields(ui, &binding.place, binding.ty, &[]);
        }
        ui.horizontal(|ui| {
            self.label(ui, binding);
            let can_go = is_compound && is_there && !binding.field.is_required;
            match binding.ty {
                Type::List(_) | Type::Table(..) => self.add_item_button(ui, &binding.place, binding.ty),
                _ if is_compound && !is_there => {
                    if self.out.button(ui, format!("add {}", binding.place), "+", binding.field.about) {
                        let place = binding.place.clone();
                        self.out.edit(&format!("adding `{}`", binding.field.name), move |edit, def| {
                            edit.add_field(&place, def)
                        });
                    }
                }
                Type::Struct(_) => {}
                _ => self.cells(ui, binding, ui.available_width() - BUTTON_WIDTH * f32::from(can_go)),
            }
            if can_go && self.out.button(ui, format!("remove {}", binding.place), "×", "Remove") {
                self.out.remove(&format!("removing `{}`", binding.field.name), &binding.place);
            }
        });
        self.problems(ui, &binding.place, !is_nested);
        match (binding.ty, &binding.view) {
            (Type::Struct(_), _) if is_there => {
                drop(ui.indent(&binding.place, |ui| self.fields(ui, &binding.place, binding.ty, &[])))
            }
            (Type::List(_) | Type::Table(..), Some(view)) => self.items(ui, view),
            _ => {}
        }
    }

    /// A number's label can be dragged to change it.
    fn label(&mut self, ui: &mut Ui, binding: &Binding) {
        let value = binding.view.as_ref().map_or(binding.field.default.parse().ok(), View::number);
        let value = value.filter(|_| matches!(binding.ty, Type::Number | Type::Value));
        let words =
            RichText::new(binding.field.name).color(if binding.view.is_some() { theme::TEXT } else { theme::FAINT });
        let label = ui.allocate_ui(vec2(LABEL_WIDTH, 20.0), |ui| {
            ui.set_min_width(LABEL_WIDTH);
            ui.add(Label::new(words).truncate().sense(if value.is_some() { Sense::drag() } else { Sense::hover() }))
        });
        let label =
            if binding.field.about.is_empty() { label.inner } else { label.inner.on_hover_text(binding.field.about) };
        let Some(value) = value else { return };
        let label = label.on_hover_cursor(CursorIcon::ResizeHorizontal);
        if label.drag_started() {
            ui.data_mut(|data| data.insert_temp(label.id, value));
        }
        let moved = label.total_drag_delta().filter(|_| ui.input(|input| input.pointer.is_decidedly_dragging()));
        if let Some((moved, first)) = moved.zip(ui.data(|data| data.get_temp::<f64>(label.id))) {
            let is_whole = binding.field.is_whole;
            // A drag of a hundred points adds `scale`.
            let scale = if is_whole {
                10.0
            } else if first == 0.0 {
                1.0
            } else {
                first.abs()
            };
            let decimals = if is_whole { 0 } else { 2 - scale.log10().floor().min(0.0) as i32 };
            let dragged = number(first + f64::from(moved.x) * scale / 100.0, decimals);
            self.out.set(&format!("dragging `{}`", binding.field.name), binding.place.clone(), dragged);
        }
    }

    /// The items of a list, or the entries of a table.
    pub fn items(&mut self, ui: &mut Ui, holder: &View) {
        let (Type::List(field) | Type::Table(_, field)) = holder.ty else { return };
        let items = holder.children();
        for (index, view) in items.iter().enumerate().take(MOST_ITEMS) {
            let binding = Binding { place: view.place.clone(), field, ty: view.ty, view: Some(view.clone()) };
            let is_nested = matches!(binding.ty, Type::Struct(_) | Type::List(_));
            let frame = if is_nested {
                Frame::NONE.stroke(Stroke::new(1.0, theme::RAISED)).corner_radius(4).inner_margin(4)
            } else {
                Frame::NONE
            };
            frame.show(ui, |ui| {
                ui.horizontal(|ui| {
                    let room = ui.available_width() - 2.0 * BUTTON_WIDTH;
                    let key_width = if let Type::Table(&keys, _) = holder.ty {
                        self.key(ui, &binding.place, keys, 0.55 * room)
                    } else {
                        0.0
                    };
                    match binding.ty {
                        Type::Struct(_) => drop(ui.add_sized(
                            [room - key_width - 6.0, 20.0],
                            Label::new(format!("{} {}", field.name, index + 1)),
                        )),
                        Type::List(_) => self.add_item_button(ui, &binding.place, binding.ty),
                        _ => self.cells(ui, &binding, room - key_width),
                    }
                    self.item_buttons(ui, &binding.place, index > 0 && holder.place.name() != Some("points"));
                });
                self.problems(ui, &binding.place, !is_nested);
                match binding.ty {
                    Type::Struct(_) => self.fields(ui, &binding.place, binding.ty, &[]),
                    _ => self.items(ui, view),
                }
            });
        }
        if items.len() > MOST_ITEMS {
            note(ui, format!("and {} more", items.len() - MOST_ITEMS));
        }
    }

    pub fn item_buttons(&mut self, ui: &mut Ui, item: &Place, can_rise: bool) {
        if self.out.button(ui, format!("remove {item}"), "×", "Remove") {
            self.out.remove("removing an item", item);
        }
        if can_rise
            && self.out.button(ui, format!("raise {item}"), RichText::new("▲").monospace().size(10.0), "Move up")
        {
            let item = item.clone();
            self.out.edit("moving an item up", move |edit, _| edit.move_up(&item));
        }
    }

    fn add_item_button(&mut self, ui: &mut Ui, holder: &Place, ty: Type) {
        let place = holder.clone();
        let clip = match ty {
            Type::List(item) if ty.holds_nodes() || matches!(item.ty, Type::Mention(Symbol::Clip)) => {
                self.clip_menu(ui, format!("add {holder}"), "+ clip").map(Some)
            }
            _ => self.out.button(ui, format!("add {holder}"), "+", "Add one").then_some(None),
        };
        if let Some(clip) = clip {
            self.out.edit("adding an item", move |edit, def| edit.add_item(&place, clip.as_deref(), def));
        }
    }

    /// The errors and warnings about a place or, if `is_deep`, about anything inside it too.
    pub fn problems(&mut self, ui: &mut Ui, place: &Place, is_deep: bool) {
        let is_about = |own: &Place| own == place || is_deep && place.contains(own);
        if let Some((_, refusal)) = self.refusal.as_ref().filter(|(own, _)| is_about(own)) {
            self.out.name("refusal", ui.label(RichText::new(refusal).color(theme::RED).size(12.0)));
        }
        for (problems, ink) in [(&self.document.errors, theme::RED), (&self.document.warnings, theme::AMBER)] {
            for (own, problem) in problems
                .iter()
                .filter_map(|problem| Some((problem.place.as_ref().filter(|own| is_about(own))?, problem)))
            {
                self.out
                    .name(format!("problem {own}"), ui.label(RichText::new(&problem.message).color(ink).size(12.0)));
                self.offer_params(ui, own);
            }
        }
    }
}
