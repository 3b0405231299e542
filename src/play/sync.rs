//! Places in a cycle, by which one clip starts in step with another.

use crate::clip::Clip;

/// Where in its cycle a node is, or is to start.
#[derive(Clone, Default)]
pub(crate) struct Phase {
    /// The fraction of a pass.
    pub fraction: f64,
    /// Used in place of `fraction` by a clip that has such a marker.
    pub marker: Option<MarkerPosition>,
}

impl Phase {
    pub fn at(fraction: f64) -> Self {
        Self { fraction, marker: None }
    }
}

/// A point between two of a clip's markers, such as a third of the way from the left footfall to the right.
#[derive(Clone)]
pub(crate) struct MarkerPosition {
    pub clip: Clip,
    /// The index of the marker last passed.
    pub passed: usize,
    /// How much of the way to the next marker lies behind.
    pub fraction: f64,
}

impl MarkerPosition {
    /// The index of the marker of `clip` that corresponds to the one passed.
    pub fn marker_in(&self, clip: &Clip) -> Option<usize> {
        let (own, other) = (self.clip.marks(), clip.marks());
        match own.shift_to(other) {
            Some(_) if self.clip == *clip => Some(self.passed),
            Some(shift) => Some((self.passed + shift) % own.cycle),
            None => other.markers.iter().position(|marker| marker.name == own.markers[self.passed].name),
        }
    }
}
