//! What a user says about a rig's mapping, and the mapping that follows from it.

use glam::Vec3;

use super::{Mapping, Muscle, Stance, detect};
use crate::base::error::{Error, Result};
use crate::rig::{AvatarSettings, Joint, Part, Rig};

impl AvatarSettings {
    /// No corrections.
    pub fn new() -> Self {
        Self::default()
    }

    /// Says which joint a part is.
    pub fn joint(mut self, part: Part, joint: impl Into<String>) -> Self {
        self.joints.insert(part, Some(joint.into()));
        self
    }

    /// Says that the rig has no such part.
    pub fn without(mut self, part: Part) -> Self {
        self.joints.insert(part, None);
        self
    }

    /// Names the joint above the hips that carries root motion.
    pub fn root(self, joint: impl Into<String>) -> Self {
        Self { root: Some(joint.into()), ..self }
    }

    /// The direction in model space that its clips treat as forward. By default it is the way that the rig rests.
    pub fn facing(self, direction: impl Into<Vec3>) -> Self {
        Self { facing: Some(direction.into()), ..self }
    }

    /// Holds a part within a range of motion whenever the avatar is posed.
    pub fn range(mut self, part: Part, least: Muscle, most: Muscle) -> Self {
        self.ranges.insert(part, [least, most].map(Muscle::to_vector));
        self
    }

    /// Whether the other parts are held within the standard ranges too. Off by default: cartoons go past them.
    pub fn clamp(self, clamp: bool) -> Self {
        Self { clamp, ..self }
    }
}

/// Every required part, or an error.
pub(super) fn mapping(rig: &Rig, rest: &Stance, settings: &AvatarSettings) -> Result<Mapping> {
    if settings.facing.is_some_and(|facing| facing.try_normalize().is_none()) {
        return Err(Error::invalid("`facing` must be a direction"));
    }
    for (part, &[least, most]) in &settings.ranges {
        if !(least.is_finite() && most.is_finite() && least.cmple(most).all()) {
            return Err(Error::invalid(format!(
                "the range of {} must be finite, and go from least to most",
                part.name()
            )));
        }
    }
    let mut given: Vec<(Part, Option<usize>)> = Vec::new();
    for (&part, name) in &settings.joints {
        let joint = name.as_deref().map(|name| rig.joint(name)).transpose()?.map(Joint::index);
        if let (Some((other, _)), Some(name)) = (given.iter().find(|(_, other)| *other == joint), name) {
            return Err(Error::invalid(format!("`{name}` cannot be both {} and {}", other.name(), part.name())));
        }
        given.push((part, joint));
    }
    let joints = detect::detect(rig, rest, &given);
    let missing = Part::all().filter(|&part| part.is_required() && joints[part].is_none());
    match missing.map(Part::name).collect::<Vec<_>>().join(", ") {
        names if names.is_empty() => Ok(joints),
        names => Err(Error::invalid(format!(
            "it is not a humanoid: no joint was found for {names}; if it has them, name them in an avatar file"
        ))),
    }
}

/// What is probably wrong with the corrections that a rig carries, given the mapping that they led to.
pub(crate) fn doubts(rig: &Rig) -> Vec<String> {
    let settings = rig.avatar_settings();
    let Some(body) = (*settings != AvatarSettings::new()).then(|| rig.body()).flatten() else { return Vec::new() };
    let crossed = settings.joints.keys().filter(|part| part.mirrored() != **part).filter_map(|&part| {
        let joint = body.joint(part)?;
        let mut above = rig.hierarchy().upward(joint).filter_map(|joint| body.part_of(joint));
        let other = above.find(|other| other.is_limb() && other.is_right() != part.is_right())?;
        Some(format!(
            "{} is given as `{}`, which lies below {}",
            part.name(),
            rig.joint_names().name(joint),
            other.name()
        ))
    });
    let is_upward = settings.facing.is_some_and(|facing| facing.with_y(0.0).length() < 1e-3 * facing.length());
    crossed
        .chain(is_upward.then(|| "`facing` points straight up or down; a character faces along the ground".into()))
        .collect()
}
