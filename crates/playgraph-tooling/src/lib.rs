//! What `playgraph-cli` and `playgraph-viewer` share. Any release may change all of it, so do not depend on it.

pub mod clip_files;
pub mod figure;
pub mod file;
pub mod materials;
pub mod terminal;

pub use playgraph::{real_path, save};
