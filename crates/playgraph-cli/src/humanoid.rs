//! The humanoid part of `playgraph inspect`.

use std::io::{self, Write};

use playgraph::{Avatar, Joint, Model, Part, Rig};
use serde_json::{Map, Value, json};

use crate::output::plain;

/// How a rig maps onto the standard body, as far as it does.
pub struct Mapping<'a> {
    rig: &'a Rig,
    avatar: playgraph::Result<Avatar>,
    found: Vec<(Part, Joint)>,
}

impl<'a> Mapping<'a> {
    pub fn new(model: &'a Model) -> Self {
        let (rig, avatar) = (model.rig(), model.avatar());
        let found = match &avatar {
            Ok(avatar) => Part::all().filter_map(|part| Some((part, avatar.joint(part)?))).collect(),
            Err(_) => Avatar::find_parts(rig),
        };
        Self { rig, avatar, found }
    }

    fn missing(&self) -> Vec<&'static str> {
        Part::all().filter(|part| self.found.iter().all(|(found, _)| found != part)).map(Part::name).collect()
    }

    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        if self.found.is_empty() {
            return writeln!(out, "Humanoid (no: it has no arms and legs with elbows and knees)");
        }
        match &self.avatar {
            Ok(avatar) => {
                let (leg, [x, y, z]) = (avatar.leg_length(), avatar.facing().to_array().map(rounded));
                writeln!(out, "Humanoid ({} parts; legs {leg:.3} long; faces ({x}, {y}, {z}))", self.found.len())?;
                if let Some(root) = avatar.root() {
                    writeln!(out, "  {:<24} {}", "(root)", plain(self.rig.joint_name(root)))?;
                }
            }
            Err(error) => writeln!(out, "Humanoid (no: {})", plain(&error.to_string()))?,
        }
        for &(part, joint) in &self.found {
            writeln!(out, "  {:<24} {}", part.name(), plain(self.rig.joint_name(joint)))?;
        }
        for (index, names) in self.missing().chunks(4).enumerate() {
            writeln!(out, "  {:<8} {}", if index == 0 { "Missing:" } else { "" }, names.join(" "))?;
        }
        Ok(())
    }

    pub fn describe(&self) -> Value {
        let avatar = self.avatar.as_ref();
        let parts = self.found.iter().map(|&(part, joint)| (part.name().to_owned(), self.rig.joint_name(joint).into()));
        json!({
            "error": avatar.err().map(ToString::to_string),
            "parts": parts.collect::<Map<_, _>>(),
            "missing": self.missing(),
            "root": avatar.ok().and_then(Avatar::root).map(|root| self.rig.joint_name(root)),
            "leg_length": avatar.ok().map(Avatar::leg_length),
            "facing": avatar.ok().map(|avatar| avatar.facing().to_array().map(rounded)),
        })
    }
}

/// Adding 0 makes -0 print as 0.
fn rounded(number: f32) -> f32 {
    (number * 1000.0).round() / 1000.0 + 0.0
}
