//! Entries of `clips`.

use std::path::{Path, PathBuf};

use playgraph::{Error, GraphDef, Model, Result, StarterGraph};

use super::template::travelling_joint;
use super::{Edit, unused};
use crate::project::MAIN;
use crate::{Place, Project, Section, quoted};

impl Project {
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
        let source = |project: &Project, entry: &crate::View| {
            let file = crate::project::file::identity(&project.path_at(&entry.field("file")?)?);
            Some((file, entry.text_of("clip").map(str::to_owned)))
        };
        for entry in other.entries(Section::Clips) {
            let Some(own @ (file, take)) = &source(&other, &entry) else { continue };
            if self.entries(Section::Clips).iter().any(|known| source(self, known).as_ref() == Some(own)) {
                continue;
            }
            // The starter calls a gait by its role, which suits a cycle and not a whole capture.
            let is_long = |(model, path): &(Model, PathBuf)| {
                crate::project::file::identity(path) == *file
                    && model.raw_clips().iter().any(|clip| clip.seconds() > 10.0)
            };
            let is_taken = |name: &str| self.entry(Section::Clips, name).is_some() || def.clips().contains(name);
            let by_file = take.clone().unwrap_or_else(|| stem(file));
            let role = entry.place.name().filter(|name| !is_taken(name) && !files.iter().any(is_long));
            let name = unused(role.unwrap_or(&by_file), is_taken);
            self.set(&self.clip(&name), &entry.snippet())?;
            added.push(name);
        }
        Ok(added)
    }

    /// Adds another clip with the same settings, to be cut from the same take. `take` is that take's name in its file.
    /// Returns the new clip's name.
    pub fn duplicate_clip(&mut self, name: &str, take: Option<&str>, def: &GraphDef) -> Result<String> {
        let (old, copy) = (
            self.clip(name),
            unused(name, |name| self.entry(Section::Clips, name).is_some() || def.clips().contains(name)),
        );
        let place = Place::top(old.file).field("clips").field(&copy);
        self.set(&place, &self.get(&old).map_or("()".into(), |entry| entry.snippet()))?;
        self.pin_take(&place, name, take).map(|()| copy)
    }

    /// As [`rename`](Self::rename), for a clip. `take` is the name in its file of the take that it is cut from.
    pub fn rename_clip(&mut self, name: &str, new: &str, take: Option<&str>) -> Result<()> {
        let place = self.clip(name);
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

    /// Has a clip start over the origin and go along +Z, with its travel as root motion.
    pub fn center_clip(&mut self, name: &str, def: &GraphDef) -> Result<()> {
        let motion = self.clip(name).field("root_motion");
        if self.get(&motion.field("joint")).is_none() {
            let of_graph =
                self.get(&self.field("root_motion")).filter(|own| own.word() != "None").map(|own| own.snippet());
            let guessed =
                travelling_joint(def).map(|joint| format!("(joint: {})", quoted(def.rig().joint_name(joint))));
            self.set(
                &motion,
                &of_graph.or(guessed).ok_or_else(|| Error::invalid("the rig has no joint to travel on"))?,
            )?;
        }
        self.set(&motion.field("start"), "Travel")
    }
}

fn stem(file: &Path) -> String {
    file.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}
