//! A clip's settings, and the tools that find their numbers.

use eframe::egui::{Align, Button, Layout, RichText, Ui};
use playgraph::{Clip, ClipMark, FoundLoop, Result};
use playgraph_edit::schema::CLIP;
use playgraph_edit::{Edit, Place, number, quoted};

use super::{ClipsTab, around};
use crate::ui::form::Form;
use crate::ui::{file_name, note, section, theme};

const MOST_LOOPS: usize = 6;

/// A time, as exactly as any frame rate needs.
pub fn time(seconds: f64) -> String {
    number(seconds, 4)
}

/// Whether `footsteps: true` would give an event or a marker this name.
pub fn is_footstep(name: &str) -> bool {
    matches!(name, "step" | "left" | "right")
}

pub fn trim(edit: &mut Edit, entry: &Place, (from, to): (f64, f64)) -> Result<()> {
    edit.set(&entry.field("range"), &format!("({}, {})", time(from), time(to)))
}

impl ClipsTab {
    pub fn settings(&mut self, ui: &mut Ui, form: &mut Form) {
        let Some(name) = self.clip.clone() else { return };
        let (entry, take) = (form.project.clip(&name), self.take.as_ref().map(|take| take.name.clone()));
        let has_entry = form.project.get(&entry).is_some();
        // Both have to know the take's name.
        ui.add_enabled_ui(self.loading.is_none() || take.is_some(), |ui| {
            ui.horizontal(|ui| {
                let (old, own) = (name.clone(), take.clone());
                form.name(ui, &entry, ui.available_width() - 150.0, move |edit, _, new| {
                    edit.rename_clip(&old, new, own.as_deref()).map(|()| edit.clip(new))
                });
                if form.out.button(ui, "duplicate", "Duplicate", "Another clip from the same take") {
                    let name = name.clone();
                    form.out.edit_and_select("duplicating a clip", move |edit, def| {
                        edit.duplicate_clip(&name, take.as_deref(), def).map(|copy| Some(edit.clip(&copy)))
                    });
                }
                if has_entry
                    && form.out.button(ui, "delete", "Delete", "Take its entry out of the graph. No file is touched.")
                {
                    form.out.remove("deleting a clip", &entry);
                }
            });
        });
        if let Some((take, source)) = self.take.as_ref().zip(self.source()) {
            note(
                ui,
                format!(
                    "`{}` in {} · {:.2} s at {} frames a second",
                    take.name,
                    file_name(source),
                    take.original.seconds(),
                    take.frames_a_second
                ),
            );
        }
        self.failure.iter().for_each(|failure| _ = ui.colored_label(theme::RED, failure));
        form.problems(ui, &entry, false);
        let clip = form.def.clips().get(&name).ok();
        if let Some(clip) = clip {
            let turn = clip.travel(0.0, clip.seconds()).yaw.to_degrees();
            ui.label(format!(
                "{:.2} s · {:.2} m/s over the ground · turns {turn:.0}°",
                clip.seconds(),
                clip.ground_velocity().length()
            ));
        }
        if self.recipe.is_some() {
            ui.horizontal_wrapped(|ui| self.tools(ui, form, (&name, &entry), clip));
            section(ui, "Suggested loops", "", true, |ui| self.suggestions(ui, form, &entry));
        }
        section(ui, "Settings", "", true, |ui| form.fields(ui, &entry, CLIP, &[]));
    }

    fn tools(&mut self, ui: &mut Ui, form: &mut Form, (name, entry): (&str, &Place), clip: Option<&Clip>) {
        if form.out.button(
            ui,
            "center",
            "Centre it",
            "Start over the origin and go along +Z, with the travel as root motion",
        ) {
            let name = name.to_owned();
            form.out.edit("centring a clip", move |edit, def| edit.center_clip(&name, def));
        }
        let (entry, flag) = (entry.clone(), entry.field("footsteps"));
        if form.project.get(&flag).is_none_or(|own| own.word() != "true") {
            if form.out.button(
                ui,
                "footsteps",
                "Detect footsteps",
                "An event and a marker wherever a foot lands. They follow every trim.",
            ) {
                form.out.edit("detecting footsteps", move |edit, _| {
                    let written = edit
                        .get(&entry)
                        .map(|own| [own.children_of("events"), own.children_of("markers")].concat())
                        .unwrap_or_default();
                    let steps = Vec::from_iter(
                        written
                            .into_iter()
                            .filter(|mark| mark.item(1).and_then(|own| own.text()).is_some_and(is_footstep))
                            .map(|mark| mark.place),
                    );
                    steps.iter().rev().try_for_each(|step| edit.remove(step)).and_then(|()| edit.set(&flag, "true"))
                });
            }
        } else if let Some(clip) = clip {
            let start = self.range(form.project, form.def).0;
            let written = |mark: ClipMark| {
                is_footstep(mark.name).then(|| format!("({}, {})", time(start + mark.seconds), quoted(mark.name)))
            };
            let found = [
                ("events", Vec::from_iter(clip.events().filter_map(written))),
                ("markers", Vec::from_iter(clip.markers().filter_map(written))),
            ];
            note(ui, format!("{} footsteps found", found[1].1.len()));
            if !found[1].1.is_empty()
                && form.out.button(ui, "adjust footsteps", "Adjust by hand", "Write them into the file, to be dragged")
            {
                form.out.edit("writing footsteps out", move |edit, _| {
                    let mut marks = found.iter().flat_map(|(list, marks)| marks.iter().map(move |mark| (list, mark)));
                    marks
                        .try_for_each(|(list, mark)| edit.insert(&entry.field(list), usize::MAX, mark).map(drop))
                        .and_then(|()| edit.remove(&flag))
                });
            }
        }
    }

    fn suggestions(&mut self, ui: &mut Ui, form: &mut Form, entry: &Place) {
        if self.is_busy() && self.loops.is_empty() {
            return drop(ui.spinner());
        } else if self.loops.is_empty() {
            return note(ui, "No part of this take comes back to where it began.");
        }
        let (now, mut picked) = (self.range(form.project, form.def), None);
        ui.with_layout(Layout::top_down_justified(Align::Min), |ui| {
            ui.spacing_mut().item_spacing.y = 1.0;
            for (index, &FoundLoop { range, gap, speed, turn_degrees, .. }) in self.loops.iter().take(MOST_LOOPS).enumerate() {
                let facts = RichText::new(format!("{speed:.2} a second · {turn_degrees:.0}° · gap {:.1}%", 100.0 * gap)).size(11.0);
                let is_current = (range.0 - now.0).abs() + (range.1 - now.1).abs() < 1e-3;
                let row = ui.add(Button::selectable(is_current, format!("{:.2} to {:.2} s", range.0, range.1)).right_text(facts));
                let row = row.on_hover_text("Cut the clip to this, and make its ends meet.\nIts speed in the take's units, its turn, and how far apart its ends are.");
                picked = form.out.name(format!("loop {index}"), row).clicked().then_some(range).or(picked);
            }
        });
        if let Some(range) = picked {
            (self.seconds, self.window, self.is_paused) = (range.0 + 1e-3, Some(around(range)), false);
            let entry = entry.clone();
            form.out.edit("picking a loop", move |edit, _| {
                trim(edit, &entry, range).and_then(|()| edit.set(&entry.field("seamless"), "true"))
            });
        }
    }
}
