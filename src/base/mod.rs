//! What every other module stands on. Nothing here knows of animation.

pub(crate) mod error;
pub(crate) mod limits;
pub(crate) mod origin;
pub(crate) mod threads;
pub(crate) mod timer;
pub(crate) mod wall_clock;
