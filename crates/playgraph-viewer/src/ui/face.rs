//! A slider for every expression, morph and curve.

use eframe::egui::{Button, Slider, SliderClamping, Ui};

use super::{Out, params::row, search, section};
use crate::play::history::Moment;
use crate::play::input::Input;
use crate::play::session::Live;

/// With more than this, there is a search field.
const FEW: usize = 12;

pub fn show(ui: &mut Ui, now: &Moment<Live>, typed: &mut String, out: &mut Out) {
    let rig = now.character.rig();
    let mut channels = Vec::from_iter(rig.channels().map(|channel| (rig.channel_name(channel), channel)));
    channels.sort_by_key(|(name, _)| !name.starts_with("expression."));
    if channels.is_empty() {
        return;
    }
    section(ui, "Morphs and expressions", "", true, |ui| {
        if channels.len() > FEW {
            let is_found = search(ui, "find a morph", typed, "Find a morph", out);
            channels.retain(|(name, _)| is_found(name));
        }
        for (name, channel) in channels {
            row(ui, name.trim_start_matches("expression."), |ui| {
                let held = now.held.get(name).copied();
                let mut value = held.unwrap_or(now.character.float(channel));
                ui.spacing_mut().slider_width = (ui.available_width() - 40.0).max(20.0);
                let range = if name.starts_with("gaze.") { -90.0..=90.0 } else { 0.0..=1.0 };
                let slider = Slider::new(&mut value, range).show_value(false).clamping(SliderClamping::Never);
                if out.name(format!("morph {name}"), ui.add(slider)).changed() {
                    out.give(Input::Channel(name.into(), Some(value)));
                }
                let release = out.name(format!("release {name}"), ui.add_visible(held.is_some(), Button::new("×")));
                if release.on_hover_text("Give it back to the clips").clicked() {
                    out.give(Input::Channel(name.into(), None));
                }
            });
        }
    });
}
