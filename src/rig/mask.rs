//! A weight for each joint and float channel.

use std::sync::Arc;

use super::{Joint, Rig};
use crate::base::error::{Error, Result, check_range};
use crate::pose::MaskRows;

/// The part of a body that a layer or a slot affects. Cloning shares it.
#[derive(Clone, Debug)]
pub struct Mask(Arc<(Rig, MaskRows)>);

impl Mask {
    /// Each entry names a joint, and covers it and all below it, or names a float channel. A deeper entry overrides
    /// a higher one, and what no entry covers has weight 0. A morph weight without an entry follows its mesh's node.
    ///
    /// # Errors
    /// If a name is neither a joint nor a channel, or a weight is outside `0..=1`.
    pub fn new<'a>(rig: &Rig, entries: impl IntoIterator<Item = (&'a str, f32)>) -> Result<Self> {
        let mut joint_entries = vec![None; rig.joint_count()];
        let mut channel_entries = vec![None; rig.channel_count()];
        for (name, weight) in entries {
            Self::check_entry(rig, name, weight)?;
            if let Some(joint) = rig.joint_names().index(name) {
                joint_entries[joint] = Some(weight);
            }
            rig.channels_named(name).for_each(|channel| channel_entries[channel] = Some(weight));
        }
        let mut joints = vec![0.0; rig.joint_count()];
        for (joint, parent) in rig.hierarchy().parents_first() {
            joints[joint] = joint_entries[joint].or(parent.map(|parent| joints[parent])).unwrap_or(0.0);
        }
        let channels = rig.raw_channels().iter().zip(channel_entries);
        let channels: Vec<f32> =
            channels.map(|(channel, own)| own.or(channel.joint.map(|joint| joints[joint])).unwrap_or(0.0)).collect();
        Ok(Self::of_weights(rig, &joints, &channels))
    }

    /// From a weight for every joint, and for the first so many channels.
    pub(crate) fn of_weights(rig: &Rig, joints: &[f32], channels: &[f32]) -> Self {
        Self(Arc::new((rig.clone(), MaskRows::new(rig.hierarchy(), joints, channels))))
    }

    pub(crate) fn check_entry(rig: &Rig, name: &str, weight: f32) -> Result<()> {
        if rig.joint_names().index(name).is_none() && rig.channels_named(name).next().is_none() {
            let known = rig.joint_names().iter().chain(rig.channel_names().iter());
            return Err(Error::not_found("joint or float channel", name, known));
        }
        check_range(&format!("the weight of `{name}`"), weight.into(), 0.0..=1.0)
    }

    /// The weight of one joint.
    ///
    /// # Panics
    /// If the joint belongs to another rig.
    pub fn weight(&self, joint: Joint) -> f32 {
        self.rows().joint(self.rig().joint_index(joint))
    }

    /// The rig that it was made for.
    pub fn rig(&self) -> &Rig {
        &self.0.0
    }

    pub(crate) fn rows(&self) -> &MaskRows {
        &self.0.1
    }
}
