//! Characters as they run, here or in a game, and their recent past.

pub mod crowd;
pub mod history;
pub mod input;
pub mod lanes;
pub mod ranges;
pub mod remote;
pub mod session;
