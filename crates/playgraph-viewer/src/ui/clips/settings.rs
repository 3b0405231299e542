//! A clip's settings, and the tools that find their numbers.

use eframe::egui::{Align, Button, Layout, RichText, Ui};
use playgraph::{Clip, FoundLoop};
use playgraph_edit::is_footstep;
use playgraph_edit::schema::CLIP;

use super::{ClipsTab, around, turns};
use crate::document::load::model_of;
use crate::ui::form::Form;
use crate::ui::{file_name, note, section, theme};

const MOST_LOOPS: usize = 6;
const MARKS: [&str; 4] = ["events", "markers", "windows", "curves"];

impl ClipsTab {
    /// Whether the clip has neither an entry nor a take in the rig's file, and so came with an included bundle.
    pub fn is_bundled(&self, form: &Form) -> bool {
        let has_entry = |name| form.project.get(&form.project.clip(name)).is_some();
        self.clip.as_deref().is_some_and(|name| !has_entry(name) && model_of(form.def).raw_clip(name).is_err())
    }

    pub fn settings(&mut self, ui: &mut Ui, form: &mut Form) {
        let Some(name) = self.clip.clone() else { return };
        if self.is_bundled(form) {
            let words = format!("`{name}` comes from a bundle. Edit it in the graph that the bundle was made from.");
            return drop(form.out.name("bundled clip", ui.label(words)));
        }
        let (entry, take) = (form.project.clip(&name), self.take.as_ref().map(|take| take.name.clone()));
        let has_entry = form.project.get(&entry).is_some();
        // Renaming and duplicating have to know the take's name.
        ui.add_enabled_ui(self.loading.is_none() || take.is_some(), |ui| {
            ui.horizontal(|ui| {
                let (old, own) = (name.clone(), take.clone());
                form.name(ui, &entry, ui.available_width() - 150.0, move |edit, (_, new), def| {
                    edit.rename_clip(&old, new, own.as_deref(), def).map(|()| edit.clip(new))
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
                    // A clip of the rig's own file is still there without its entry.
                    match model_of(form.def).raw_clip(&name) {
                        Ok(_) => form.out.remove("deleting a clip's settings", &entry),
                        Err(_) => form.out.remove_unused(form.project, &entry),
                    }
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
        if let Some(failure) = &self.failure {
            ui.colored_label(theme::RED, failure);
        }
        form.problems(ui, &entry, false);
        let clip = form.def.clips().get(&name).ok();
        if let Some(clip) = clip {
            let turn = clip.root_motion_between(0.0, clip.seconds()).yaw.to_degrees();
            ui.label(format!(
                "{:.2} s · {:.2} m/s over the ground · turns {turn:.0}°",
                clip.seconds(),
                clip.ground_velocity().length()
            ));
        }
        if self.recipe.is_some() {
            ui.horizontal_wrapped(|ui| self.tools(ui, form, &name, clip));
            section(ui, "Suggested loops", "", true, |ui| self.suggestions(ui, form, &name));
        }
        let others = Vec::from_iter(CLIP.fields().iter().map(|field| field.name).filter(|name| !MARKS.contains(name)));
        section(ui, "Marks", "", true, |ui| form.fields(ui, &entry, CLIP, &others));
        section(ui, "Settings", "", true, |ui| form.fields(ui, &entry, CLIP, &MARKS));
    }

    fn tools(&self, ui: &mut Ui, form: &mut Form, name: &str, clip: Option<&Clip>) {
        let (name, flag) = (name.to_owned(), form.project.clip(name).field("footsteps"));
        if form.out.button(
            ui,
            "center",
            "Centre it",
            "Start over the origin and go along +Z, with the travel as root motion",
        ) {
            let name = name.clone();
            form.out.edit("centring a clip", move |edit, def| edit.center_clip(&name, def));
        }
        if form.project.get(&flag).is_none_or(|own| own.word() != "true") {
            let hint = "An event and a marker wherever a foot lands, in place of any plain `step`, `left` and `right`";
            if form.out.button(ui, "footsteps", "Detect footsteps", hint) {
                form.out.edit("detecting footsteps", move |edit, _| edit.detect_footsteps(&name));
            }
        } else if let Some(clip) = clip.filter(|_| form.document.errors.is_empty() && !form.document.is_busy()) {
            let count = clip.markers().filter(|marker| is_footstep(marker.name)).count();
            note(ui, format!("{count} footsteps found"));
            if count > 0
                && form.out.button(ui, "adjust footsteps", "Adjust by hand", "Write them into the file, to be dragged")
            {
                form.out.edit("writing footsteps out", move |edit, def| edit.write_footsteps(&name, def));
            }
        }
    }

    fn suggestions(&mut self, ui: &mut Ui, form: &mut Form, name: &str) {
        if self.is_busy() && self.loops.is_empty() {
            return drop(ui.spinner());
        } else if self.loops.is_empty() {
            return note(ui, "No part of this take comes back to where it began.");
        }
        let scale = self.take.as_ref().map_or(1.0, |take| take.scale);
        let (now, mut picked) = (self.range(form.project, form.def), None);
        ui.with_layout(Layout::top_down_justified(Align::Min), |ui| {
            ui.spacing_mut().item_spacing.y = 1.0;
            for (index, found @ &FoundLoop { range, gap, speed, turn_degrees, .. }) in
                self.loops.iter().take(MOST_LOOPS).enumerate()
            {
                let way = if turns(found) { format!("turns {turn_degrees:.0}°") } else { "straight".into() };
                let facts =
                    RichText::new(format!("{:.2} m/s · {way} · gap {:.1}%", speed * scale, 100.0 * gap)).size(11.0);
                let is_current = (range.0 - now.0).abs() + (range.1 - now.1).abs() < 1e-3;
                let row = ui.add(
                    Button::selectable(is_current, format!("{:.2} to {:.2} s", range.0, range.1)).right_text(facts),
                );
                let row = row.on_hover_text(
                    "Cut the clip to this, and make its ends meet.\nThe gap is how far apart they are now.",
                );
                picked = form.out.name(format!("loop {index}"), row).clicked().then_some(found).or(picked);
            }
        });
        if let Some(found) = picked.cloned() {
            (self.seconds, self.window, self.is_paused) = (found.range.0 + 1e-3, Some(around(found.range)), false);
            let name = name.to_owned();
            form.out.edit("picking a loop", move |edit, _| edit.loop_clip(&name, found.range, turns(&found)));
        }
    }
}
