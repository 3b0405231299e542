//! The parts of playing that know nothing of graphs: clocks, fades, blend weights, keeping in step, and events.

pub(crate) mod blend_space;
pub(crate) mod clock;
pub(crate) mod event;
pub(crate) mod fade;
pub(crate) mod fader;
pub(crate) mod motion;
pub(crate) mod play_options;
pub(crate) mod playback;
pub(crate) mod progress;
pub(crate) mod sync;
