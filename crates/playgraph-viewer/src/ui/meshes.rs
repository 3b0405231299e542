//! Hiding meshes, for a model that comes wearing all of its equipment at once.

use eframe::egui::containers::menu::{MenuButton, MenuConfig};
use eframe::egui::{PopupCloseBehavior, ScrollArea, Ui};

use super::Out;
use crate::stage::figure::Figure;

pub fn show(ui: &mut Ui, figure: &mut Figure, out: &mut Out) {
    let names: Vec<String> = figure.mesh_names().into_iter().map(Into::into).collect();
    if names.len() < 2 {
        return;
    }
    let stays_open = MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside);
    let (button, _) = MenuButton::new("Meshes").config(stays_open).ui(ui, |ui| {
        ScrollArea::vertical().max_height(480.0).show(ui, |ui| {
            for name in names {
                let mut is_shown = !figure.hidden.contains(&name);
                let label = if name.is_empty() { "(unnamed)" } else { &name };
                if out.name(format!("mesh {name}"), ui.checkbox(&mut is_shown, label)).changed() {
                    _ = if is_shown { figure.hidden.remove(&name) } else { figure.hidden.insert(name) };
                }
            }
        });
    });
    out.name("meshes", button);
}
