//! The controls that share one row of a form.

use eframe::egui::containers::menu::{MenuButton, MenuConfig};
use eframe::egui::{Button, ComboBox, Grid, Key, Label, PopupCloseBehavior, RichText, ScrollArea, TextEdit, Ui, vec2};
use playgraph::{GraphDef, Result};
use playgraph_edit::schema::{Symbol, Type};
use playgraph_edit::{Edit, Place, View};

use super::field::Line;
use super::{Binding, Form, bindings, typed};
use crate::ui::{RENAMING, Wish, note, theme};

/// What a new parameter can be made as, from the field that mentions it.
const NEW_PARAMS: [&str; 5] = ["Trigger", "Bool(false)", "Float(0)", "Damped(0, 0.1)", "Vec3(0, 0, 0)"];

/// A tuple's values lie side by side. So do a choice's, and those of a node that is only a name.
fn flattened<'a>(binding: &Binding<'a>) -> Vec<Binding<'a>> {
    let shape = binding.view.as_ref().map_or(binding.ty, View::shape);
    let is_inline = matches!(shape, Type::Tuple(_)) && !(binding.ty.is_node() && shape.holds_nodes());
    let inner = if is_inline { bindings(&binding.place, shape, binding.view.as_ref()) } else { Vec::new() };
    let own = (!matches!(binding.ty, Type::Tuple(_))).then(|| binding.clone());
    own.into_iter().chain(inner.iter().flat_map(flattened)).collect()
}

impl Form<'_> {
    pub(super) fn cells(&mut self, ui: &mut Ui, binding: &Binding, room: f32) {
        let cells = flattened(binding);
        let share = |cell: &Binding| match cell.ty {
            Type::Number | Type::Flag | Type::Other => 1.0,
            Type::Node | Type::Choice(_) | Type::Value => 1.3,
            _ => 2.0,
        };
        let unit = (room - 6.0 * cells.len() as f32) / cells.iter().map(share).sum::<f32>();
        for cell in &cells {
            let width = unit * share(cell);
            match cell.ty {
                Type::Node | Type::Choice(_) => self.choice(ui, cell, width),
                Type::Flag => self.flag(ui, cell),
                Type::Word(words) => self.word(ui, cell, words, width),
                Type::Name(_) if cell.view.is_some() => {
                    self.name(ui, &cell.place, width, |edit, (place, new), _| edit.rename(place, new))
                }
                _ => self.text(ui, cell, width),
            }
        }
    }

    /// A value that is the field's default is left out of the file.
    fn choose(&mut self, binding: &Binding, value: &str) {
        let (label, place, value) =
            (format!("changing `{}`", binding.field.name), binding.place.clone(), value.to_owned());
        let is_default = !binding.field.is_required && value == binding.field.default && !binding.field.overrides;
        self.out.edit(&label, move |edit, _| {
            if is_default || value.is_empty() { edit.remove(&place) } else { edit.set(&place, &value) }
        });
    }

    fn flag(&mut self, ui: &mut Ui, binding: &Binding) {
        let mut value = binding.view.as_ref().map_or(binding.field.default, View::word) == "true";
        if self.out.name(format!("flag {}", binding.place), ui.checkbox(&mut value, "")).changed() {
            self.choose(binding, &value.to_string());
        }
    }

    fn word(&mut self, ui: &mut Ui, binding: &Binding, words: &[&str], width: f32) {
        let now = binding.view.as_ref().map_or(binding.field.default, View::word);
        let unset = (!binding.field.is_required && binding.field.default.is_empty()).then_some("");
        let title = |word| if str::is_empty(word) { "automatic" } else { word };
        let menu = ComboBox::from_id_salt(&binding.place).width(width).selected_text(title(now)).show_ui(ui, |ui| {
            for word in unset.into_iter().chain(words.iter().copied()) {
                if self.out.name(format!("word {word}"), ui.selectable_label(word == now, title(word))).clicked() {
                    self.choose(binding, word);
                }
            }
        });
        self.out.name(format!("words {}", binding.place), menu.response);
    }

    fn is_wrong(&self, place: &Place) -> bool {
        let places = self.document.errors.iter().filter_map(|error| error.place.as_ref());
        places.chain(self.refusal.as_ref().map(|(own, _)| own)).any(|own| place.contains(own))
    }

    fn text(&mut self, ui: &mut Ui, Binding { place, field, ty, view }: &Binding, width: f32) {
        let (shown, hint) = (
            view.as_ref().map(typed::shown).unwrap_or_default(),
            if place.index().is_some() { field.name } else { field.default },
        );
        let line =
            Line { name: format!("field {place}"), place, ty: *ty, shown, hint, width, is_wrong: self.is_wrong(place) };
        let Some(new) = self.line(ui, line) else { return };
        let value = match new.text.trim() {
            "" if field.is_required => Err("it cannot be empty"),
            "" => Ok(None),
            text => typed::written(*ty, text).map(Some),
        };
        // A field that is left shows the file's value again.
        *self.refusal =
            value.as_ref().err().filter(|_| !new.is_final).map(|fault| (place.clone(), (*fault).to_owned()));
        if let Some(fault) = value.as_ref().err().filter(|_| new.is_final) {
            self.out.wishes.push(Wish::Tell(format!("`{}` was not changed to that: {fault}", field.name)));
        }
        if let Some(value) = value.ok().filter(|_| new.is_new) {
            let own = place.clone();
            let apply = move |edit: &mut Edit, _: &_| match value {
                Some(value) => edit.set(&own, &value),
                None => edit.remove(&own),
            };
            let change = self.out.edit(&format!("typing in `{}`", field.name), apply);
            (change.is_gradual, change.field) = (true, (!new.is_final).then(|| place.clone()));
        }
    }

    /// A field for the name of what is at `place`. A new one is checked as it is typed, and taken as the field is left.
    pub fn name(
        &mut self,
        ui: &mut Ui,
        place: &Place,
        width: f32,
        rename: impl FnOnce(&mut Edit, (&Place, &str), &GraphDef) -> Result<Place> + 'static,
    ) {
        let own = self.project.get(place).filter(|view| matches!(view.ty, Type::Name(_))).and_then(|view| view.text());
        let (shown, is_wrong) = (
            own.or(place.name()).unwrap_or_default().to_owned(),
            self.refusal.as_ref().is_some_and(|(own, _)| own == place),
        );
        let line = Line { name: format!("name {place}"), place, ty: Type::Text, shown, hint: "name", width, is_wrong };
        let Some(new) = self.line(ui, line) else { return };
        let (place, name) = (place.clone(), new.text.trim().to_owned());
        let fault = self.project.get(&place).and_then(|_| self.project.check_name(&place, &name).err());
        *self.refusal = fault.filter(|_| !new.is_final).map(|error| (place.clone(), error.to_string()));
        if new.is_final {
            self.out.edit_and_select(RENAMING, move |edit, def| rename(edit, (&place, &name), def).map(Some));
        }
    }

    /// The key of a table's entry. Returns the width that it took.
    pub(super) fn key(&mut self, ui: &mut Ui, entry: &Place, ty: Type, width: f32) -> f32 {
        let shown = entry.name().unwrap_or_default().to_owned();
        let line = Line {
            name: format!("key {entry}"),
            place: entry,
            ty,
            shown,
            hint: "name",
            width,
            is_wrong: self.is_wrong(entry),
        };
        if let Some(new) = self.line(ui, line).filter(|new| new.is_final && !new.text.trim().is_empty()) {
            let entry = entry.clone();
            self.out.edit(RENAMING, move |edit, _| edit.set_key(&entry, new.text.trim()));
        }
        width + 6.0
    }

    /// A node that has fields of its own is selected, to show those.
    fn choice(&mut self, ui: &mut Ui, binding: &Binding, width: f32) {
        let Some(view) = &binding.view else { return };
        if binding.ty.is_node() && (view.shape().holds_nodes() || matches!(view.shape(), Type::Struct(_))) {
            let title = [view.title(), view.text_of("name").or(view.first_clip()).unwrap_or("")].join(" ");
            let button = ui.add_sized([width, 20.0], Button::new(RichText::new(title).color(theme::BLUE)).truncate());
            if self.out.name(format!("select {}", binding.place), button).clicked() {
                self.out.wishes.push(Wish::Select(binding.place.clone()));
            }
        } else {
            self.kind_menu(ui, view, width);
        }
    }

    /// The kind of a node or of another choice, with a menu of the others.
    pub fn kind_menu(&mut self, ui: &mut Ui, view: &View, width: f32) {
        let title = view.title();
        let button = Button::new(title)
            .right_text(RichText::new("▼").monospace().size(10.0))
            .truncate()
            .min_size(vec2(width.min(150.0), 20.0));
        let (button, _) = MenuButton::from_button(button).ui(ui, |ui| self.kinds(ui, view));
        self.out.name(format!("kind {}", view.place), button).on_hover_text(view.kind().map_or("", |kind| kind.about));
    }

    pub fn kinds(&mut self, ui: &mut Ui, view: &View) {
        let mut about = "Point at one for what it does.";
        // Two-bone IK is offered as a node, and not as a job too.
        for (heading, takes_input) in [("Change to", false), ("Put it inside", true)] {
            let kinds = Vec::from_iter(
                view.ty
                    .kinds()
                    .iter()
                    .filter(|kind| kind.contents.holds_nodes() == takes_input && kind.job != Some("two_bone_ik")),
            );
            if !kinds.is_empty() {
                note(ui, heading);
            }
            Grid::new(heading).min_col_width(104.0).show(ui, |ui| {
                for (index, kind) in kinds.into_iter().enumerate() {
                    let button = self.out.name(format!("make {}", kind.title()), ui.button(kind.title()));
                    about = if button.hovered() { kind.about } else { about };
                    if button.clicked() {
                        let place = view.place.clone();
                        let make = move |edit: &mut Edit, def: &_| {
                            edit.set_kind(&place, kind, def).map(|()| takes_input.then_some(place))
                        };
                        self.out.edit_and_select(&format!("making a {}", kind.title()), make);
                    }
                    if index % 3 == 2 {
                        ui.end_row();
                    }
                }
            });
        }
        ui.separator();
        ui.add(Label::new(RichText::new(about).color(theme::BRIGHT).size(12.0)).truncate());
    }

    /// A menu that stays open while it is searched.
    pub fn searchable_menu(
        &mut self,
        ui: &mut Ui,
        name: String,
        words: &str,
        contents: impl FnOnce(&mut Self, &mut Ui),
    ) {
        let stays_open = MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside);
        let (button, _) = MenuButton::new(words).config(stays_open).ui(ui, |ui| contents(self, ui));
        self.out.name(name, button);
    }

    /// A row for each clip that is found. `row` returns whether the menu is done with.
    pub fn clip_rows(&mut self, ui: &mut Ui, mut row: impl FnMut(&mut Self, &mut Ui, &str) -> bool) {
        let (id, names) = (ui.scope_id().with("clip search"), self.names);
        let mut typed: String = ui.data(|data| data.get_temp(id)).unwrap_or_default();
        ui.set_width(260.0);
        let field = ui.add(TextEdit::singleline(&mut typed).hint_text("Find a clip").desired_width(f32::INFINITY));
        if ui.memory(|memory| memory.focused().is_none()) {
            field.request_focus();
        }
        let wanted = typed.trim().to_lowercase();
        let is_found = |name: &str| name.to_lowercase().contains(&wanted);

        let found = Vec::from_iter(names.of(Symbol::Clip, &Place::default()).filter(|name| is_found(name)));
        if found.is_empty() {
            note(ui, "No clips. Drop their files on the window.");
        }
        ScrollArea::vertical().max_height(360.0).show_rows(ui, 18.0, found.len(), |ui, rows| {
            for name in &found[rows] {
                if ui.horizontal(|ui| row(self, ui, name)).inner {
                    typed.clear();
                    ui.close();
                }
            }
        });
        ui.data_mut(|data| data.insert_temp(id, typed));
    }

    /// Returns the clip that has been chosen.
    pub(super) fn clip_menu(&mut self, ui: &mut Ui, name: String, words: &str) -> Option<String> {
        let mut chosen = None;
        self.searchable_menu(ui, name, words, |form, ui| {
            form.clip_rows(ui, |form, ui, clip| {
                let row = ui.add(Button::selectable(false, clip).truncate().min_size(vec2(ui.available_width(), 18.0)));
                // Enter takes the first that is found.
                let is_entered = chosen.is_none() && ui.input(|input| input.key_pressed(Key::Enter));
                let is_chosen = form.out.name(format!("choose {clip}"), row).clicked() || is_entered;
                chosen = is_chosen.then(|| clip.to_owned()).or(chosen.take());
                is_chosen
            });
        });
        chosen
    }

    /// Buttons that add a parameter which an expression needs.
    pub(super) fn offer_params(&mut self, ui: &mut Ui, place: &Place) {
        let expression =
            self.project.get(place).filter(|view| matches!(view.ty, Type::Value | Type::Expression | Type::Point));
        let Some(name) = expression.and_then(|view| self.names.unknown_params(view.text()?).first().copied()) else {
            return;
        };
        ui.horizontal_wrapped(|ui| {
            note(ui, format!("Add `{name}` as"));
            for value in NEW_PARAMS {
                let (word, name) = (value.split('(').next().unwrap_or(value), name.to_owned());
                if self.out.button(ui, format!("declare {word}"), word, "") {
                    let user = place.clone();
                    self.out.edit("adding a parameter", move |edit, _| edit.add_param(&user, &name, value));
                }
            }
        });
    }
}
