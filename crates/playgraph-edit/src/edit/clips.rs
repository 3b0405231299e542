//! Entries of `clips`.

use std::path::{Path, PathBuf};

use playgraph::{Avatar, Error, GraphDef, Model, Part, Result, StarterGraph};

use super::template::travelling_joint;
use super::{Edit, unused};
use crate::project::MAIN;
use crate::project::paths::identity;
use crate::schema::{Symbol, Type};
use crate::{Place, Project, Section, View, quoted, time};

const GAITS: [&str; 5] = ["walk", "jog", "run", "sprint", "strafe"];

/// Whether `footsteps: true` gives its events or its markers this name.
pub fn is_footstep(name: &str) -> bool {
    matches!(name, "step" | "left" | "right")
}

impl Project {
    /// Whether the text has an entry of this name, or `def` a clip.
    pub fn has_clip(&self, name: &str, def: &GraphDef) -> bool {
        self.entry(Section::Clips, name).is_some() || def.clips().contains(name)
    }

    /// Where a clip's settings are, or would be. A clip of the rig's own file needs no entry until it has a setting.
    pub fn clip(&self, name: &str) -> Place {
        self.entry(Section::Clips, name)
            .map_or_else(|| Place::top(MAIN).field("clips").field(name), |entry| entry.place)
    }
}

impl Edit<'_> {
    /// Adds the clips of other files, as a [starter graph](StarterGraph::with_clips) for this project's path has them:
    /// retargeted where need be, with their root motion and footfalls. `files` are the models that it was given. Returns
    /// the clips' names; a take that the graph already has is left out.
    pub fn add_clips(
        &mut self,
        starter: &StarterGraph,
        files: &[(Model, PathBuf)],
        def: &GraphDef,
    ) -> Result<Vec<String>> {
        let (other, mut added) = (Project::draft(self.path(), starter.text())?, Vec::new());
        let source = |project: &Project, entry: &View| {
            let file = identity(&project.path_at(&entry.field("file")?)?);
            Some((file, entry.text_of("clip").map(str::to_owned)))
        };
        let has_feet = Avatar::new(def.rig())
            .is_ok_and(|avatar| avatar.joint(Part::LeftFoot).and(avatar.joint(Part::RightFoot)).is_some());
        for entry in other.entries(Section::Clips) {
            let Some(own @ (file, take)) = &source(&other, &entry) else { continue };
            if self.entries(Section::Clips).iter().any(|known| source(self, known).as_ref() == Some(own)) {
                continue;
            }
            // The starter calls a gait by its role, which suits a cycle and not a whole capture.
            let is_long = files.iter().any(|(model, path)| {
                identity(path) == *file && model.raw_clips().iter().any(|clip| clip.seconds() > 10.0)
            });
            let is_taken = |name: &str| self.has_clip(name, def);
            let by_file = take.clone().unwrap_or_else(|| stem(file));
            let role = entry.place.name().filter(|name| !is_taken(name) && !is_long);
            let name = unused(role.unwrap_or(&by_file), is_taken);
            self.set(&self.clip(&name), &entry.snippet())?;
            // The starter writes out the steps of the gaits in its own blend alone.
            let is_gait =
                GAITS.iter().any(|gait| name.to_lowercase().contains(gait)) || entry.field("events").is_some();
            if is_gait && !is_long && has_feet {
                self.detect_footsteps(&name)?;
            }
            added.push(name);
        }
        Ok(added)
    }

    /// Adds another clip with the same settings, to be cut from the same take. `take` is that take's name in its file.
    /// Returns the new clip's name.
    pub fn duplicate_clip(&mut self, name: &str, take: Option<&str>, def: &GraphDef) -> Result<String> {
        let (old, copy) = (self.clip(name), unused(name, |name| self.has_clip(name, def)));
        let place = Place::top(old.file).field("clips").field(&copy);
        self.set(&place, &self.get(&old).map_or("()".into(), |entry| entry.snippet()))?;
        self.pin_take(&place, name, take).map(|()| copy)
    }

    /// As [`rename`](Self::rename), for a clip. `take` is the name in its file of the take that it is cut from.
    pub fn rename_clip(&mut self, name: &str, new: &str, take: Option<&str>, def: &GraphDef) -> Result<()> {
        let entries =
            self.graphs().filter(|graph| graph.field("clips").is_some_and(|clips| clips.field(name).is_some()));
        if new == name {
            return Ok(());
        } else if def.clips().contains(new) {
            return Err(Error::invalid(format!("there is already a `{new}`")));
        } else if entries.count() > 1 {
            return Err(Error::invalid(format!(
                "`{name}` replaces a clip of an included file, and so needs that name"
            )));
        }
        // A new entry goes into the first file that needs it.
        let is_mention = |view: &View| matches!(view.ty, Type::Mention(Symbol::Clip)) && view.text() == Some(name);
        let user = self.values().find(is_mention).map(|view| view.place).unwrap_or_default();
        let place = self
            .entry(Section::Clips, name)
            .map_or_else(|| self.section(Section::Clips, &user).field(name), |entry| entry.place);
        self.ensure(&place)?;
        let place = self.rename(&place, new)?;
        self.pin_take(&place, name, take)
    }

    /// Names the take of an entry that found it by the name that it had.
    fn pin_take(&mut self, entry: &Place, old_name: &str, take: Option<&str>) -> Result<()> {
        if take == Some(old_name) && self.get(&entry.field("clip")).is_none() {
            self.set(&entry.field("clip"), &quoted(old_name))?;
        }
        Ok(())
    }

    /// Keeps only this part of a clip's take, in seconds on the file's clock.
    pub fn trim_clip(&mut self, name: &str, (from, to): (f64, f64)) -> Result<()> {
        self.set(&self.clip(name).field("range"), &format!("({}, {})", time(from), time(to)))
    }

    /// Trims a clip to a [loop](Model::find_loops), and makes its ends meet. If it `turns`, its root motion is made to take
    /// the turn, which would otherwise be wrung out of the body.
    pub fn loop_clip(&mut self, name: &str, range: (f64, f64), turns: bool) -> Result<()> {
        self.trim_clip(name, range)?;
        if turns && self.own_root_motion(name)? {
            self.remove(&self.clip(name).field("root_motion").field("turn"))?;
        }
        self.set(&self.clip(name).field("seamless"), "true")
    }

    /// Gives a clip a copy of the graph's `root_motion`, if it goes by that. Returns whether it has any.
    fn own_root_motion(&mut self, name: &str) -> Result<bool> {
        let motion = self.clip(name).field("root_motion");
        if let Some(inherited) = self.get(&self.field("root_motion")).filter(|_| self.get(&motion).is_none()) {
            self.set(&motion, &inherited.snippet())?;
        }
        Ok(self.get(&motion.field("joint")).is_some())
    }

    /// Has a clip start over the origin and go along +Z, with its travel as root motion.
    pub fn center_clip(&mut self, name: &str, def: &GraphDef) -> Result<()> {
        let motion = self.clip(name).field("root_motion");
        if !self.own_root_motion(name)? {
            let joint = travelling_joint(def).ok_or_else(|| Error::invalid("the rig has no joint to travel on"))?;
            self.set(&motion.field("joint"), &quoted(def.rig().joint_name(joint)))?;
        }
        self.set(&motion.field("start"), "Travel")
    }

    /// Has a clip's footsteps found at every load, in place of those that are written. An event that has data stays.
    pub fn detect_footsteps(&mut self, name: &str) -> Result<()> {
        let entry = self.clip(name);
        let marks = self
            .get(&entry)
            .map(|own| [own.children_of("events"), own.children_of("markers")].concat())
            .unwrap_or_default();
        let is_plain_step =
            |mark: &View| mark.item(2).is_none() && mark.texts().first().is_some_and(|name| is_footstep(name));
        for step in Vec::from_iter(marks.into_iter().filter(is_plain_step).map(|mark| mark.place)).iter().rev() {
            self.remove(step)?;
        }
        self.set(&entry.field("footsteps"), "true")
    }

    /// Writes out the footsteps that were found, to be adjusted. `def` has to be of the text as it is.
    pub fn write_footsteps(&mut self, name: &str, def: &GraphDef) -> Result<()> {
        let (entry, clip) = (self.clip(name), def.clips().get(name)?);
        let start = self.get(&entry.field("range").item(0)).and_then(|start| start.number()).unwrap_or(0.0);
        for (list, marks) in [("events", Vec::from_iter(clip.events())), ("markers", clip.markers().collect())] {
            for mark in marks.into_iter().filter(|mark| is_footstep(mark.name)) {
                let (written, seconds) = (self.require(&entry)?.children_of(list), start + mark.seconds);
                let is_it = |own: &View| {
                    own.texts() == [mark.name]
                        && own.item(0).and_then(|at| at.number()).is_some_and(|at| (at - seconds).abs() < 1e-4)
                };
                if !written.iter().any(is_it) {
                    self.insert(
                        &entry.field(list),
                        usize::MAX,
                        &format!("({}, {})", time(seconds), quoted(mark.name)),
                    )?;
                }
            }
        }
        self.remove(&entry.field("footsteps"))
    }
}

fn stem(file: &Path) -> String {
    file.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}
