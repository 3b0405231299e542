//! Everything in a graph that has a name, with a search.

use eframe::egui::{Align, Button, Layout, RichText, Ui};
use playgraph_edit::schema::PARAMS;
use playgraph_edit::{Place, Project, Section, View};

use super::{GraphTab, Page};
use crate::ui::form::Form;
use crate::ui::{Wish, note, search, theme};

const MOST_FOUND: usize = 40;

/// Something that a search can find.
pub struct Row {
    name: String,
    /// What it is, and the clip that it plays.
    detail: String,
    place: Place,
}

fn rows(project: &Project) -> Vec<Row> {
    let row = |view: &View, name: &str, detail: String| Row { name: name.into(), detail, place: view.place.clone() };
    let mut rows = Vec::new();
    for (section, what) in [(Section::Subgraphs, "subgraph"), (Section::Params, "parameter"), (Section::Masks, "mask")]
    {
        rows.extend(
            project
                .entries(section)
                .iter()
                .map(|entry| row(entry, entry.place.name().unwrap_or_default(), what.into())),
        );
    }
    for node in project.values().filter(|view| view.ty.is_node()) {
        rows.extend(node.text_of("name").map(|name| row(&node, name, node.word().into())));
        for state in node.children_of("states").iter().filter(|_| node.is_machine()) {
            let detail = format!(
                "state of {} · {}",
                node.text_of("name").unwrap_or_default(),
                state.first_clip().unwrap_or(state.word())
            );
            rows.push(row(state, state.place.name().unwrap_or_default(), detail));
        }
    }
    rows
}

impl GraphTab {
    pub fn outline(&mut self, ui: &mut Ui, form: &mut Form) {
        let (project, is_found) =
            (form.project, search(ui, "find", &mut self.typed, "Find a state, a node or a parameter", form.out));
        if self.typed.trim().is_empty() {
            return drop(ui.scope(|ui| self.sections(ui, form)));
        }
        if self.outline.as_ref().is_none_or(|(revision, _)| *revision != project.revision()) {
            self.outline = Some((project.revision(), rows(project)));
        }
        let found =
            self.outline.iter().flat_map(|(_, rows)| rows).filter(|row| is_found(&row.name) || is_found(&row.detail));
        let mut found = Vec::from_iter(found);
        found.sort_by_key(|row| (!is_found(&row.name), row.name.len()));
        ui.with_layout(Layout::top_down_justified(Align::Min), |ui| {
            for Row { name, detail, place } in found.iter().take(MOST_FOUND) {
                let button = Button::selectable(Some(place) == self.selected.as_ref(), name)
                    .right_text(RichText::new(detail).size(11.0).color(theme::FAINT));
                let is_clicked = form.out.name(format!("found {name}"), ui.add(button.truncate())).clicked();
                form.out.wishes.extend(is_clicked.then(|| Wish::Select(place.clone())));
            }
        });
        match found.len() {
            0 => note(ui, "Nothing has that name."),
            count if count > MOST_FOUND => note(ui, format!("and {} more", count - MOST_FOUND)),
            _ => {}
        }
    }

    fn sections(&self, ui: &mut Ui, form: &mut Form) {
        let project = form.project;
        (ui.spacing_mut().button_padding.x, ui.spacing_mut().item_spacing) = (5.0, [3.0, 2.0].into());
        ui.horizontal_wrapped(|ui| {
            note(ui, "Graphs");
            self.entry(ui, form, &project.field("root"));
            self.entries(ui, form, Section::Subgraphs);
            if form.out.button(ui, "add a subgraph", "+", "Add a subgraph, for Use nodes to share") {
                form.out.edit_and_select("adding a subgraph", |edit, _| {
                    edit.add_entry(Section::Subgraphs, "part", "Rest").map(Some)
                });
            }
        });
        ui.horizontal_wrapped(|ui| {
            note(ui, "Parameters");
            self.entries(ui, form, Section::Params);
            let menu = ui.menu_button("+", |ui| {
                for kind in PARAMS
                    .iter()
                    .filter(|kind| form.out.button(ui, format!("make {}", kind.word), kind.word, kind.about))
                    .collect::<Vec<_>>()
                {
                    form.out.edit_and_select("adding a parameter", move |edit, def| {
                        let place =
                            edit.add_entry(Section::Params, &format!("new_{}", kind.word.to_lowercase()), "Trigger")?;
                        edit.set_kind(&place, kind, def).map(|()| Some(place))
                    });
                }
            });
            form.out.name("add a parameter", menu.response).on_hover_text("Add a parameter");
        });
        ui.horizontal_wrapped(|ui| {
            note(ui, "Masks");
            self.entries(ui, form, Section::Masks);
            if form.out.button(
                ui,
                "add a mask",
                "+",
                "Add a mask, for a layer or slots that move only part of the body",
            ) {
                form.out
                    .edit_and_select("adding a mask", |edit, _| edit.add_entry(Section::Masks, "mask", "{}").map(Some));
            }
        });
        if form.out.button(ui, "settings", "Model and settings", "The rig, its scale, includes and hidden meshes") {
            form.out.wishes.push(Wish::Select(Place::default()));
        }
    }

    fn entries(&self, ui: &mut Ui, form: &mut Form, section: Section) {
        form.project.entries(section).iter().take(MOST_FOUND).for_each(|entry| self.entry(ui, form, &entry.place));
    }

    fn entry(&self, ui: &mut Ui, form: &mut Form, place: &Place) {
        let name = place.name().unwrap_or_default();
        let is_open = self.page.as_ref().is_some_and(|page| place.contains(page.place()));
        let button =
            Button::new(RichText::new(name).size(12.0)).selected(is_open || Some(place) == self.selected.as_ref());
        if form.out.name(format!("entry {place}"), ui.add(button)).clicked() {
            form.out.wishes.push(match form.project.get(place).filter(|view| view.ty.is_node()) {
                Some(node) if node.is_machine() => Wish::Turn(Page::Machine(node.place)),
                Some(node) => Wish::Turn(Page::Tree(node.place)),
                None => Wish::Select(place.clone()),
            });
        }
    }
}
