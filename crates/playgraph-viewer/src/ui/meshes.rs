//! Hiding meshes, for a model that comes wearing all of its equipment at once.

use eframe::egui::containers::menu::{MenuButton, MenuConfig};
use eframe::egui::{PopupCloseBehavior, ScrollArea, Ui};
use playgraph_edit::Project;

use super::{Out, note};
use crate::stage::figure::Figure;

/// It edits the graph's `hide`. A bundle has no text, and its meshes are hidden only until it is closed.
pub fn show(ui: &mut Ui, figure: &mut Figure, project: Option<&Project>, out: &mut Out) {
    let written =
        project.and_then(|project| project.get(&project.field("hide"))).map(|hide| hide.texts()).unwrap_or_default();
    let mut names = figure.mesh_names();
    names.extend(&written);
    let names = Vec::from_iter(names.into_iter().map(str::to_owned));
    if names.len() < 2 && written.is_empty() {
        return;
    }
    let stays_open = MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside);
    let (button, _) = MenuButton::new("Meshes").config(stays_open).ui(ui, |ui| {
        note(ui, if project.is_some() { "The game hides them too." } else { "For this window only." });
        ScrollArea::vertical().max_height(480.0).show(ui, |ui| {
            for name in names {
                let mut is_shown = !figure.hidden.contains(&name) && !written.contains(&&*name);
                let label = if name.is_empty() { "(unnamed)" } else { &name };
                match (out.name(format!("mesh {name}"), ui.checkbox(&mut is_shown, label)).changed(), project) {
                    (true, Some(_)) => {
                        _ = out.edit("changing the meshes", move |edit, _| edit.show_mesh(&name, is_shown))
                    }
                    (true, None) => _ = if is_shown { figure.hidden.remove(&name) } else { figure.hidden.insert(name) },
                    (false, _) => {}
                }
            }
        });
    });
    out.name("meshes", button);
}
