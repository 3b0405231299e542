//! Corrections to a humanoid mapping, in an avatar file.

use std::collections::BTreeSet;
use std::path::PathBuf;

use playgraph::{Error, Part, Result};

use super::{Edit, unused};
use crate::project::file::Role;
use crate::project::paths::{identity, relative};
use crate::{Place, Project, Section, quoted};

/// Whose humanoid mapping it is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Mapped {
    /// The graph's own model.
    Rig,
    /// The model at this path, for every clip that comes from it.
    Source(PathBuf),
}

impl Project {
    /// The `avatar` fields that concern a model, whether they are there or not.
    fn avatar_fields(&self, mapped: &Mapped) -> Vec<Place> {
        let Mapped::Source(source) = mapped else { return vec![self.field("avatar")] };
        let is_its = |file: PathBuf| identity(&file) == identity(source);
        let entries = self.entries(Section::Clips).into_iter();
        let entries =
            entries.filter(|entry| entry.field("file").and_then(|file| self.path_at(&file)).is_some_and(is_its));
        entries.map(|entry| entry.place.field("avatar")).collect()
    }

    /// The path of a model's avatar file, if it has one.
    pub fn avatar_file(&self, mapped: &Mapped) -> Option<PathBuf> {
        self.avatar_fields(mapped).iter().find_map(|field| self.path_at(&self.get(field)?))
    }

    /// The parts that a model's avatar file names a joint for, or says that it lacks.
    pub fn corrections(&self, mapped: &Mapped) -> Vec<(Part, Option<String>)> {
        let index = self.avatar_file(mapped).and_then(|path| self.index_of(&path));
        let joints = index.and_then(|index| self.get(&Place::top(index).field("joints")));
        let written = |part: Part| Some((part, joints.as_ref()?.field(part.name())?.text().map(str::to_owned)));
        Part::all().filter_map(written).collect()
    }
}

impl Edit<'_> {
    /// The table of joints in a model's avatar file. That file is made beside the graph if there is none.
    fn avatar_joints(&mut self, mapped: &Mapped) -> Result<Place> {
        let named = self
            .avatar_fields(mapped)
            .into_iter()
            .filter_map(|field| Some(identity(&self.path_at(&self.get(&field)?)?)));
        if BTreeSet::from_iter(named).len() > 1 {
            return Err(Error::invalid("the clips of this source name different avatar files; give them one"));
        }
        let path = self.avatar_file(mapped).unwrap_or_else(|| {
            let model = if let Mapped::Source(source) = mapped { source } else { self.path() };
            let name = model.file_name().unwrap_or_default().to_string_lossy();
            let path = |stem: &str| self.path().with_file_name(format!("{stem}.avatar.ron"));
            let is_taken = |path: PathBuf| {
                path.exists() || self.files.iter().any(|own| own.path == path && !own.text().is_empty())
            };
            path(&unused(name.split('.').next().unwrap_or_default(), |stem| is_taken(path(stem))))
        });
        for field in self.avatar_fields(mapped) {
            if self.get(&field).is_none() {
                self.set(&field, &quoted(&relative(&path, self.file_of(&field))?))?;
            }
        }
        let unreadable = || Error::invalid(format!("{} cannot be read as an avatar file", path.display()));
        let file = self.project.open_file(path.clone(), Role::Avatar).ok_or_else(unreadable)?;
        if self.files[file].text().trim().is_empty() {
            self.set_text(file, "Avatar(\n    version: 1,\n)\n".into())?;
        }
        Ok(Place::top(file).field("joints"))
    }

    /// Says which joint each of these parts is, or that there is none. A part that the file gave that joint loses it.
    pub fn map_parts<'a>(
        &mut self,
        mapped: &Mapped,
        parts: impl IntoIterator<Item = (Part, Option<&'a str>)>,
    ) -> Result<()> {
        let (joints, parts) = (self.avatar_joints(mapped)?, Vec::from_iter(parts));
        for (part, joint) in &parts {
            self.set(&joints.field(part.name()), &joint.map_or("None".into(), quoted))?;
        }
        let is_displaced = |(part, joint): &(Part, Option<String>)| {
            joint.is_some() && parts.iter().any(|(other, own)| other != part && *own == joint.as_deref())
        };
        let displaced = Vec::from_iter(self.corrections(mapped).into_iter().filter(is_displaced));
        displaced.iter().try_for_each(|(part, _)| self.remove(&joints.field(part.name())))
    }

    /// Leaves a part's joint to be found again.
    pub fn unmap_part(&mut self, mapped: &Mapped, part: Part) -> Result<()> {
        let joints = self.avatar_joints(mapped)?;
        self.remove(&joints.field(part.name()))
    }

    /// Exchanges left and right, given the joint that each part has now.
    pub fn swap_sides(&mut self, mapped: &Mapped, now: &[(Part, String)]) -> Result<()> {
        let joint = |part: Part| now.iter().find(|(own, _)| *own == part).map(|(_, joint)| joint.as_str());
        let sided =
            Part::all().filter(|&part| part != part.mirrored() && joint(part).or(joint(part.mirrored())).is_some());
        self.map_parts(mapped, sided.map(|part| (part, joint(part.mirrored()))))
    }
}
