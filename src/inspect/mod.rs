//! Looking into a character: reports, diagrams, its pose plan, and recordings of its inputs.

mod diagram;
mod machine;
mod matching;
mod plan;
mod recording;
mod report;
mod text;

pub use machine::{ConditionReport, MachineReport, TransitionBlocker, TransitionReport};
pub use matching::{CandidateReport, MatchReport, PathPoint};
pub use recording::{Recording, Replay};
pub use report::{BlendAxisReport, BlendReport, ClipReport, NodeReport};
