//! Float channels that the host holds at values of its own, as for lip sync.
//!
//! They are written before each job that can read floats, and again at the end, so that nothing overrides them.

use super::Jobs;
use crate::pose::Pose;
use crate::rig::Rig;

impl Jobs {
    /// Each with its value, in order of index.
    #[inline]
    pub fn held_channels(&self) -> &[(usize, f32)] {
        self.0.as_ref().map_or(&[], |store| &store.held_channels)
    }

    /// With None, it lets the channel go.
    pub fn hold_channel(&mut self, channel: usize, value: Option<f32>) {
        match (self.held_channels().binary_search_by_key(&channel, |held| held.0), value) {
            (Ok(place), Some(value)) => self.0.get_or_insert_default().held_channels[place].1 = value,
            (Ok(place), None) => _ = self.0.get_or_insert_default().held_channels.remove(place),
            (Err(place), Some(value)) => self.0.get_or_insert_default().held_channels.insert(place, (channel, value)),
            (Err(_), None) => {}
        }
    }

    pub fn release_channels(&mut self) {
        self.0.iter_mut().for_each(|store| store.held_channels.clear());
    }

    #[inline]
    pub fn write_channels(&self, rig: &Rig, pose: &mut Pose) {
        self.held_channels().iter().for_each(|&(channel, value)| pose.set_float(rig.rest(), channel, value));
    }
}
