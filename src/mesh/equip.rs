//! Equipment: meshes moved from their file's rig to a character's.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{Binding, Mesh, MorphWeight, Skin};
use crate::base::error::{Error, ErrorKind, Result};
use crate::math::JointMatrix;

use crate::rig::{Joint, Rig};

impl Mesh {
    /// This mesh of the rig `from`, moved by the joints of `to` that have the same names, in whatever order.
    ///
    /// It keeps its own bind pose. Joints that no vertex follows need not exist. A rigid mesh follows the joint that
    /// its node hangs under. A morph target follows the channel of its name, or else keeps its rest weight.
    ///
    /// # Errors
    /// If `to` lacks a joint that a vertex follows (all are named), or the mesh is not for `from`.
    pub fn bind_to(&self, from: &Rig, to: &Rig) -> Result<Self> {
        let at = |error: Error| error.context(format_args!("mesh `{}`", self.name));
        let (skin, weights) = (self.skin(), self.morph_weights());
        let foreign = |weight: &MorphWeight| matches!(*weight, MorphWeight::Channel(at) if at >= from.channel_count());
        if skin.joints.iter().any(|&joint| joint >= from.joint_count()) || weights.iter().any(foreign) {
            return Err(at(Error::handle("it is not for the rig that it is being bound from")));
        } else if to.accepts(from) {
            return Ok(self.clone());
        }
        let skin = if self.is_skinned() { self.skin_by_name(skin, from, to) } else { holder_by_name(skin, from, to) };
        let morphs = weights.into_iter().map(|weight| weight_by_name(weight, from, to)).collect();
        let binding = Binding::Worn { skin: Arc::new(skin.map_err(at)?), morphs, skinned: self.is_skinned() };
        Ok(Self { binding, ..self.clone() })
    }

    /// This mesh as a rigid prop on `joint`, such as a sword in a hand. `offset` takes its stored vertices to the
    /// joint's space. Its morph targets are off.
    #[must_use]
    pub fn attached_to(&self, joint: Joint, offset: impl Into<JointMatrix>) -> Self {
        let skin = Arc::new(Skin::of_one_joint(joint.index(), offset.into()));
        let morphs = self.channels.clone().map(|_| MorphWeight::Fixed(0.0)).collect();
        Self { binding: Binding::Worn { skin, morphs, skinned: false }, ..self.clone() }
    }

    fn skin_by_name(&self, skin: &Skin, from: &Rig, to: &Rig) -> Result<Skin> {
        let name = |joint: usize| from.joint_names().name(joint);
        let found: Vec<_> = skin.joints.iter().map(|&joint| to.joint_names().index(name(joint))).collect();
        let followed = self.geometry.influences.iter().filter(|influence| influence.weight > 0.0);
        let missing: BTreeSet<usize> =
            followed.map(|influence| influence.joint.into()).filter(|&entry: &usize| found[entry].is_none()).collect();
        if !missing.is_empty() {
            return Err(lacks(missing.iter().map(|&entry| name(skin.joints[entry])).collect(), to));
        }
        let joints = found.into_iter().map(|joint| joint.unwrap_or(0)).collect();
        Ok(Skin { joints, inverse_binds: skin.inverse_binds.clone() })
    }
}

fn lacks(names: Vec<&str>, rig: &Rig) -> Error {
    match names[..] {
        [name] => Error::not_found("joint", name, rig.joint_names().iter()),
        _ => Error::new(ErrorKind::NotFound, format!("the rig lacks {} joints: `{}`", names.len(), names.join("`, `"))),
    }
}

/// Climbs from a rigid mesh's node to the first joint that `to` has, taking the nodes on the way at rest.
fn holder_by_name(skin: &Skin, from: &Rig, to: &Rig) -> Result<Skin> {
    let (own, mut offset) = (skin.joints[0], skin.inverse_binds[0]);
    for joint in from.hierarchy().upward(own) {
        let (raw, name) = (&from.raw_joints()[joint], from.joint_names().name(joint));
        // Two files may well both have a `Cube`, and mean nothing by it.
        let meant = |&found: &usize| joint != own || raw.is_bone || to.raw_joints()[found].is_bone;
        match to.joint_names().index(name).filter(meant) {
            Some(found) => return Ok(Skin::of_one_joint(found, offset)),
            None if raw.is_bone => return Err(lacks(vec![name], to)),
            None => offset = JointMatrix::from(raw.rest) * offset,
        }
    }
    let names: Vec<_> = from.hierarchy().upward(own).map(|joint| from.joint_names().name(joint)).collect();
    let way_out = "put it on one with `Mesh::attached_to`";
    let message = format!("it hangs under no joint of the rig (looked for `{}`); {way_out}", names.join("`, `"));
    Err(Error::new(ErrorKind::NotFound, message))
}

fn weight_by_name(weight: MorphWeight, from: &Rig, to: &Rig) -> MorphWeight {
    let MorphWeight::Channel(channel) = weight else { return weight };
    let raw = &from.raw_channels()[channel];
    // An unnamed target is known by its number, which means nothing on another mesh.
    let named = !raw.name.trim_start_matches("morph").bytes().all(|byte| byte.is_ascii_digit());
    let by_short_name = || to.channels_named(&raw.name).next().filter(|_| named);
    let found = to.channel_names().index(from.channel_names().name(channel)).or_else(by_short_name);
    found.map_or(MorphWeight::Fixed(raw.rest), MorphWeight::Channel)
}
