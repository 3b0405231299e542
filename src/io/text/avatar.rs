//! Avatar files: corrections to a rig's humanoid mapping.

use std::path::Path;

use serde::Deserialize;

use super::reader::{Reader, decode};
use super::syntax::{Leaf, Table};
use crate::base::error::{Error, MAX_DIAGNOSTICS, Result};
use crate::base::origin::{At, Name};
use crate::io::Loader;
use crate::io::import::files::NamedBy;
use crate::model::Model;
use crate::retarget::{Muscle, standard_range};
use crate::rig::{AvatarSettings, Part};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, bound = "'de: 'a")]
struct Avatar<'a> {
    version: Option<Leaf<'a>>,
    joints: Table<'a, Leaf<'a>>,
    root: Option<Leaf<'a>>,
    facing: Option<(f32, f32, f32)>,
    ranges: Table<'a, Range>,
    clamp: bool,
}

/// In degrees.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Range {
    bend: Option<(f32, f32)>,
    spread: Option<(f32, f32)>,
    twist: Option<(f32, f32)>,
}

impl Loader {
    /// Applies an avatar file to a model, as [`Model::with_avatar`] does.
    ///
    /// # Errors
    /// With the line and column of every problem in the file, or if the rig is still not a humanoid.
    pub fn load_avatar(&self, model: &Model, path: impl AsRef<Path>) -> Result<Model> {
        let (path, files) = (path.as_ref(), self.files.afresh());
        apply(model, path, &files.read(path, NamedBy::Host, files.limits.on_text())?)
    }
}

pub(super) fn apply(model: &Model, path: &Path, bytes: &[u8]) -> Result<Model> {
    let source = decode(&path.display().to_string(), bytes)?;
    let mut reader = Reader::new(&source, path);
    let text = source.text.as_str();
    if text.trim().is_empty() {
        return Err(reader
            .at(text, ())
            .locate(Error::invalid("the file is empty; an avatar file is `Avatar(joints: {..})`")));
    }
    let written =
        reader.parse(|file: &Avatar| file.version, "an avatar file is `Avatar(joints: {..})`").unwrap_or_default();
    let mut settings = AvatarSettings::new().clamp(written.clamp);
    settings.facing = written.facing.map(Into::into);
    let check = |reader: &mut Reader, name: &Name| {
        if let Err(error) = model.rig().joint(&name.value) {
            reader.fail(name, error);
        }
        name.value.clone()
    };
    if let Some(root) = written.root.map(|root| reader.name(root)) {
        settings.root = Some(check(&mut reader, &root));
    }
    // There are few parts, so a longer table is wrong anyway.
    let most = Part::all().count() + MAX_DIAGNOSTICS;
    for (name, joint) in reader.table("part", &written.joints).into_iter().take(most) {
        let joint: At<Option<String>> = reader.get(joint);
        let joint = joint.value.as_ref().map(|name| check(&mut reader, &joint.with(name.clone())));
        settings.joints.extend(part(&mut reader, &name).map(|part| (part, joint)));
    }
    for (name, range) in reader.table("part", &written.ranges).into_iter().take(most) {
        let Some(part) = part(&mut reader, &name) else { continue };
        let [least, most] = standard_range(part);
        let radians = |given: Option<(f32, f32)>, usual| given.map_or(usual, |(a, b)| [a, b].map(f32::to_radians));
        let bend = radians(range.bend, [least.bend, most.bend]);
        let spread = radians(range.spread, [least.spread, most.spread]);
        let twist = radians(range.twist, [least.twist, most.twist]);
        let [least, most] = [0, 1].map(|end| Muscle { bend: bend[end], spread: spread[end], twist: twist[end] });
        settings = settings.range(part, least, most);
    }
    let start = reader.at(text, ());
    Error::gather(reader.errors)?;
    model.with_avatar(settings).map_err(|error| start.locate(error))
}

fn part(reader: &mut Reader, name: &Name) -> Option<Part> {
    let found = Part::all().find(|part| part.name() == name.value);
    if found.is_none() {
        reader.fail(name, Error::not_found("part", &name.value, Part::all().map(|part| part.name())));
    }
    found
}
