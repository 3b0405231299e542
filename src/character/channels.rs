//! Morph weights and curves that the host sets directly.

use smallvec::SmallVec;

use super::{Character, Input};
use crate::base::coder::{Coder, Reader, Writer};
use crate::base::error::{Error, Result, check_range};
use crate::node::{Loss, LossKind};
use crate::rig::Channel;

/// Held channels as saved state has them: by name.
pub(super) type SavedChannels<'a> = SmallVec<[(&'a str, f32); 64]>;

impl Character {
    /// Holds a morph weight or a curve at a value, whatever the clips say, from the next pose on: for lip sync, say.
    /// Jobs see the value, and expressions do not. It allocates only the first time that so many are held.
    ///
    /// # Errors
    /// If the channel belongs to another rig, or the value is not finite or is beyond a billion.
    pub fn set_channel(&mut self, channel: Channel, value: f32) -> Result<()> {
        self.hold_channel(channel, Some(value))
    }

    /// Gives a channel back to the clips.
    ///
    /// # Errors
    /// If it belongs to another rig.
    pub fn release_channel(&mut self, channel: Channel) -> Result<()> {
        self.hold_channel(channel, None)
    }

    pub(crate) fn hold_channel(&mut self, channel: Channel, value: Option<f32>) -> Result<()> {
        if !self.rig().has_channel(channel) {
            return Err(Error::handle("the channel belongs to another rig"));
        }
        check_range("the channel's value", value.unwrap_or(0.0).into(), -1e9..=1e9)?;
        self.note(|own| Some(Input::SetChannel(own.rig().channel_name(channel).to_owned(), value)));
        self.logic.instance.jobs.hold_channel(channel.index(), value);
        Ok(())
    }

    pub(super) fn held_channels(&self) -> impl Iterator<Item = (&str, f32)> {
        let held = self.logic.instance.jobs.held_channels().iter();
        held.map(|&(channel, value)| (self.rig().channel_names().name(channel), value))
    }

    /// Holds just these, and returns a loss for each that its rig lacks.
    pub(super) fn hold_only<'a>(&mut self, channels: impl Iterator<Item = (&'a str, f32)>) -> Vec<Loss> {
        self.logic.instance.jobs.release_channels();
        let hold = |(name, value)| match self.rig().channel_names().index(name) {
            Some(channel) => {
                self.logic.instance.jobs.hold_channel(channel, Some(value));
                None
            }
            None => Some(Loss::new(LossKind::Setting, Some(name), format!("held channel `{name}` has gone"))),
        };
        channels.filter_map(hold).collect()
    }

    pub(super) fn write_channels(&self, writer: &mut Writer) {
        for (name, value) in self.held_channels() {
            writer.text(name);
            writer.single("a channel's value", value);
        }
    }
}

pub(super) fn read_channels(mut reader: Reader<'_>) -> Result<SavedChannels<'_>> {
    let mut channels = SavedChannels::new();
    while reader.has_more() {
        channels.push((reader.text(), reader.single("a channel's value", 0.0).clamp(-1e9, 1e9)));
    }
    reader.finish().map(|()| channels)
}
