//! Buttons that play clips in slots.

use eframe::egui::{Button, Ui};
use playgraph::{GraphDef, NodeKind, NodeReport};

use super::{Out, search, section, theme};
use crate::play::input::Input;

/// With more clips than this, there is a search field.
const FEW: usize = 24;

#[derive(Default)]
pub struct Picker {
    slots: String,
    looped: bool,
    search: String,
}

impl Picker {
    pub fn show(&mut self, ui: &mut Ui, def: &GraphDef, report: &NodeReport, out: &mut Out) {
        let all = report.nodes().filter(|node| node.kind == NodeKind::Slots);
        let all: Vec<_> = all.filter_map(|node| Some((node.name.as_ref()?, node))).collect();
        section(ui, "Play a clip", "", true, |ui| {
            // The innermost is the likeliest to move the whole body.
            let Some(&(slots, node)) = all.iter().find(|(name, _)| **name == self.slots).or(all.last()) else {
                ui.colored_label(theme::FAINT, "To play any clip, put the root inside a Slots node.");
                return;
            };
            ui.horizontal_wrapped(|ui| {
                ui.colored_label(theme::FAINT, "in");
                for (name, _) in &all {
                    if out.name(format!("slots {name}"), ui.selectable_label(*name == slots, *name)).clicked() {
                        self.slots.clone_from(name);
                    }
                }
                ui.checkbox(&mut self.looped, "loop");
                if out.name("stop", ui.add_enabled(!node.clips.is_empty(), Button::new("Stop"))).clicked() {
                    out.give(Input::Stop(slots.clone()));
                }
            });
            let mut clips = Vec::from_iter(def.clips().iter());
            if clips.len() > FEW || !self.search.is_empty() {
                let is_found = search(ui, "search", &mut self.search, "Find a clip", out);
                clips.retain(|(name, _)| is_found(name));
            }
            ui.horizontal_wrapped(|ui| {
                ui.spacing_mut().item_spacing.x = 4.0;
                for (name, clip) in clips {
                    let playing = node.clips.last().filter(|playing| playing.name == clip.name());
                    // Exporters put the armature's name before every clip's.
                    let button = Button::new(name.rsplit('|').next().unwrap_or(name)).selected(playing.is_some());
                    let button = out.name(format!("play {name}"), ui.add(button));
                    if let Some(playing) = playing {
                        let (rect, share) = (button.rect, (playing.seconds / playing.length_seconds.max(1e-6)) as f32);
                        ui.painter().hline(
                            rect.left()..=rect.left() + share * rect.width(),
                            rect.bottom() - 1.0,
                            (2.0, theme::AMBER),
                        );
                    }
                    if button.on_hover_text(format!("{name}: {:.2} s", clip.seconds())).clicked() {
                        out.give(Input::Play { slots: slots.clone(), clip: name.into(), looped: self.looped });
                    }
                }
            });
        });
    }
}
