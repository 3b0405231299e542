//! Saved state as a whole: its envelope, deltas between two, and what loading one needs and reports.
//! `docs/state-format.md` has the layout.

mod catalog;
mod delta;
mod envelope;
mod report;

pub use catalog::Catalog;
pub use delta::{apply_delta, write_delta};
pub(crate) use envelope::{Subject, open, seal};
pub use report::LoadReport;
