//! The parts of playing a clip that several kinds of node share: clocks, fades, keeping in step, and events.

pub(crate) mod clock;
pub(crate) mod event;
pub(crate) mod fade;
pub(crate) mod play_options;
