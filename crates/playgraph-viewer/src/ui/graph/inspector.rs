//! The fields of what is selected.

use eframe::egui::{Button, Label, RichText, Ui};
use playgraph::{Character, NodeReport};
use playgraph_attach::wire::TransitionView;
use playgraph_edit::schema::{GRAPH, Type};
use playgraph_edit::{Place, View, number, quoted};

use super::sheet::ends;
use super::{GraphTab, Page, blend, machine_of};
use crate::play::input::Input;
use crate::ui::form::Form;
use crate::ui::transition::explain;
use crate::ui::{Wish, file_name, note, theme};

const MOST_TRANSITIONS: usize = 60;

fn heading(ui: &mut Ui, words: &str) {
    ui.label(RichText::new(words).color(theme::BRIGHT).size(15.0));
}

/// Deletes a node, a state with its transitions, a transition or an entry. A node that has one input leaves that.
pub fn delete(form: &mut Form, place: &Place) {
    let (Some(view), place) = (form.project.get(place), place.clone()) else { return };
    if place.depth() == 2 && place.parent().is_some_and(|table| table.name() != Some("root")) {
        return form.out.remove_unused(form.project, &place);
    }
    let is_state = machine_of(form.project, &place).is_some();
    let inputs = if view.ty.is_node() && !is_state { view.inputs().len() } else { 0 };
    if inputs > 1 {
        form.out.wishes.push(Wish::Tell(format!("Deleted it with its {inputs} inputs. Unwrap keeps the first.")));
    }
    // The next item moves up into its place, so what held it is selected.
    let (is_node, holder) = (view.ty.is_node(), place.parent().filter(|holder| holder.parent().is_some()));
    form.out.edit_and_select("deleting", move |edit, _| match inputs {
        1 => edit.unwrap_node(&place).map(|()| None),
        _ if is_node => edit.remove_node(&place).map(|()| holder),
        _ => edit.remove(&place).map(|()| holder),
    });
}

/// A button that makes a parameter's present value its first.
fn keep_value(ui: &mut Ui, form: &mut Form, param: &View, character: &Character) {
    let name = param.place.name().unwrap_or_default();
    let numbers =
        character.get::<[f32; 3]>(name).map(Vec::from).or_else(|_| character.goal(name).map(|goal| vec![goal]));
    let Some(numbers) = numbers.ok().filter(|_| param.word() != "Follow") else { return };
    if form.out.button(
        ui,
        "keep value",
        "Start with its present value",
        "As you have set it with its slider or its handle",
    ) {
        let place = param.place.clone();
        form.out.edit("keeping a value", move |edit, _| {
            numbers
                .iter()
                .enumerate()
                .try_for_each(|(index, value)| edit.set(&place.item(index), &number((*value).into(), 3)))
        });
    }
}

/// What can be done to a node as a whole. Returns a page to turn to.
pub fn node_buttons(ui: &mut Ui, form: &mut Form, node: &View) -> Option<Page> {
    let (place, project) = (node.place.clone(), form.project);
    let page = Page::inside(project, &place)
        .filter(|page| *page.place() != place || node.is_machine() || machine_of(project, &place).is_some());
    let turned = page.filter(|_| form.out.button(ui, "open node", "Open", "Show what is inside it (double-click)"));
    if let Some((machine, state)) = machine_of(project, &place).and_then(|own| project.get(&own)).zip(place.name()) {
        if form.out.button(ui, "go there", "Go there", "Send the running character to this state") {
            form.out
                .give(Input::Go { machine: machine.text_of("name").unwrap_or_default().into(), state: state.into() });
        }
        if form.out.button(ui, "start here", "Start here", "Make it the machine's first state") {
            let (start, state) = (machine.place.field("start"), quoted(state));
            form.out.edit("changing the first state", move |edit, _| edit.set(&start, &state));
        }
    }
    if !node.inputs().is_empty()
        && form.out.button(ui, "unwrap", "Unwrap", "Take this node out, and keep its first input")
    {
        let place = place.clone();
        form.out.edit("unwrapping", move |edit, _| edit.unwrap_node(&place));
    }
    if node.word() != "Use" && form.out.button(ui, "share", "Share", "Make it a subgraph, which Use nodes can share") {
        let place = place.clone();
        form.out.edit("making a subgraph", move |edit, _| edit.make_subgraph(&place));
    }
    if form.out.button(ui, "delete", "Delete", "Delete") {
        delete(form, &place);
    }
    turned
}

impl GraphTab {
    pub fn inspector(&mut self, ui: &mut Ui, form: &mut Form, (character, report): (&Character, &NodeReport)) {
        let Some(view) = self.selected.as_ref().and_then(|place| form.project.get(place)) else { return };
        let (place, project) = (&view.place, form.project);
        let table = place.parent().and_then(|own| project.get(&own)).map(|own| own.ty);
        if let Some(Type::Table(Type::Name(symbol), _)) = table {
            ui.horizontal(|ui| {
                heading(ui, &format!("{symbol:?}").replace("Param", "Parameter"));
                form.name(ui, place, ui.available_width(), |edit, (place, new), _| edit.rename(place, new));
            });
        }
        if project.file_of(place) != project.path() {
            note(ui, format!("In {}", file_name(project.file_of(place))));
        }
        match view.ty {
            Type::Node => self.node(ui, form, &view, report),
            Type::Struct(_) if place.parent().is_none() => {
                heading(ui, "Model and settings");
                form.fields(ui, place, GRAPH, &["version", "clips", "params", "masks", "subgraphs", "root"]);
            }
            Type::Struct(_) => transition(ui, form, &view, report),
            _ => {
                ui.horizontal(|ui| {
                    if let Type::Choice(_) = view.ty {
                        form.kind_menu(ui, &view, 150.0);
                    }
                    if form.out.button(ui, "delete", "Delete", "") {
                        delete(form, place);
                    }
                });
                note(
                    ui,
                    view.kind().map_or("Click joints in the picture. Each entry covers all below its joint.", |kind| {
                        kind.about
                    }),
                );
                form.problems(ui, place, false);
                form.fields(ui, place, view.ty, &[]);
                form.items(ui, &view);
                if let Type::Choice(_) = view.ty {
                    keep_value(ui, form, &view, character);
                }
            }
        }
    }

    fn node(&mut self, ui: &mut Ui, form: &mut Form, node: &View, report: &NodeReport) {
        ui.horizontal(|ui| {
            form.kind_menu(ui, node, 150.0);
            ui.add(
                Label::new(RichText::new(node.kind().map_or("", |kind| kind.about)).color(theme::FAINT).size(12.0))
                    .truncate(),
            );
        });
        let turned = ui.horizontal_wrapped(|ui| node_buttons(ui, form, node)).inner;
        form.problems(ui, &node.place, false);
        ui.separator();
        let is_job = node.kind().is_some_and(|kind| kind.job.is_some());
        form.fields(ui, &node.place, node.ty, if is_job { &["kind"] } else { &["states", "transitions"] });
        if is_job {
            // The library reports a job's mistakes at its `kind`.
            form.problems(ui, &node.place.field("kind"), false);
        }
        if node.word().starts_with("Blend") {
            blend::show(ui, form, node, report);
        }
        if node.is_machine() {
            transitions(ui, form, node, None);
        }
        if let Some(machine) = machine_of(form.project, &node.place).and_then(|own| form.project.get(&own)) {
            transitions(ui, form, &machine, node.place.name());
        }
        if let Some(page) = turned {
            self.turn_to(page);
        }
    }
}

fn title(transition: &View) -> String {
    let (from, to) = ends(transition);
    format!("{} › {to}", from.map_or("any state".into(), |from| from.join(", ")))
}

/// Lists the transitions of a machine, or only those that leave one state.
fn transitions(ui: &mut Ui, form: &mut Form, machine: &View, state: Option<&str>) {
    let leaves = |own: &&View| state.is_none_or(|state| ends(own).0.is_none_or(|from| from.contains(&state)));
    let all = machine.children_of("transitions");
    let listed = Vec::from_iter(all.iter().filter(leaves));
    ui.separator();
    note(
        ui,
        match (listed.len(), state) {
            (0, _) => "No transitions. Drag from a state's dot to another state.".into(),
            (_, Some(_)) => "Transitions from it. Those from any state are tried first.".into(),
            (count, None) => format!("{count} transitions, tried in order. Those from any state come first."),
        },
    );
    for own in listed.into_iter().take(MOST_TRANSITIONS) {
        ui.horizontal(|ui| {
            let when = RichText::new(own.text_of("when").unwrap_or_default()).color(theme::FAINT).size(11.0);
            let row =
                ui.add_sized([ui.available_width() - 64.0, 20.0], Button::new(title(own)).right_text(when).truncate());
            let is_clicked = form.out.name(format!("select {}", own.place), row).clicked();
            form.out.wishes.extend(is_clicked.then(|| Wish::Select(own.place.clone())));
            form.item_buttons(ui, &own.place, own.place.index() != Some(0));
        });
    }
}

fn transition(ui: &mut Ui, form: &mut Form, view: &View, report: &NodeReport) {
    let machine = view.place.parent().and_then(|list| form.project.get(&list.parent()?));
    let name = machine.and_then(|machine| machine.text_of("name"));
    ui.horizontal(|ui| {
        if form.out.button(ui, "delete", "Delete", "Delete") {
            delete(form, &view.place);
        }
        ui.add(Label::new(RichText::new(title(view)).color(theme::BRIGHT).size(15.0)).truncate());
    });
    form.problems(ui, &view.place, false);
    ui.separator();
    let has_except = ends(view).0.is_none() || view.field("except").is_some();
    form.fields(ui, &view.place, view.ty, if has_except { &[] } else { &["except"] });
    let running = report.nodes().find(|node| node.name.as_deref() == name).and_then(|node| node.machine.as_ref());
    if let Some(own) =
        running.filter(|_| form.document.errors.is_empty()).and_then(|own| own.transitions.get(view.place.index()?))
    {
        ui.separator();
        ui.scope(|ui| explain(ui, &TransitionView::of(own)));
    }
}
