//! What holds for every graph, tried on seeded random ones.

mod coverage;
mod detail;
mod events;
mod frame_rate;
mod isolation;
mod rollback;
mod saving;
mod weights;
