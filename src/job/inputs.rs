//! What a logic hook can ask of one of its node's inputs, with no pose.

use crate::clip::Clip;
use crate::rig::{Channel, Rig};

/// The inputs of one running node, by their places.
pub(crate) trait Inputs: Sync {
    fn count(&self) -> usize;
    fn leading_clip(&self, place: usize) -> Option<(&Clip, f64)>;
    fn progress(&self, place: usize) -> f64;
    fn is_in_window(&self, place: usize, name: &str) -> bool;
    /// The channel's difference from its rest value.
    fn curve(&self, place: usize, channel: usize) -> f32;
}

/// One input of a job or a logic node. Its answers are the same at any level of detail.
#[derive(Clone, Copy)]
pub struct InputView<'a> {
    inputs: &'a dyn Inputs,
    place: usize,
    rig: &'a Rig,
}

impl<'a> InputView<'a> {
    #[track_caller]
    pub(super) fn new(inputs: &'a dyn Inputs, place: usize, rig: &'a Rig) -> Self {
        assert!(place < inputs.count(), "the node has no input {place}");
        Self { inputs, place, rig }
    }

    /// The clip that leads it: that of the current state, the play, or the heaviest input of a mix.
    pub fn clip(&self) -> Option<&'a Clip> {
        self.inputs.leading_clip(self.place).map(|(clip, _)| clip)
    }

    /// That clip's time, or 0 if there is none.
    pub fn seconds(&self) -> f64 {
        self.inputs.leading_clip(self.place).map_or(0.0, |(_, seconds)| seconds)
    }

    /// The passes that it has played. Infinite for a pose, or a one-shot clip at its end.
    pub fn progress(&self) -> f64 {
        self.inputs.progress(self.place)
    }

    /// Whether a clip in it that has weight, and is not fading out, is inside a window of this name.
    pub fn in_window(&self, name: &str) -> bool {
        self.inputs.is_in_window(self.place, name)
    }

    /// A curve as its clips mix it. What jobs write does not count.
    ///
    /// # Panics
    /// If the channel belongs to another rig.
    pub fn curve(&self, channel: Channel) -> f32 {
        self.rig.raw_channel(channel).rest + self.inputs.curve(self.place, channel.index())
    }
}
