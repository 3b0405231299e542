//! Graph definitions, the characters made from them, and sets of characters.

mod builder;
mod calm;
mod character;
mod chunk;
mod compile;
mod compile_machine;
mod control;
mod def;
mod detail;
mod edit;
mod edit_machine;

mod lint;
mod local_pose;
mod lod;
mod output;
mod policy;
mod posing;
mod record;
mod reload;
mod replay;
mod report;
mod set;
mod snapshot;
mod stepping;
mod tree;

pub use builder::GraphBuilder;
pub use character::Character;
pub(crate) use chunk::{CHUNK, Phases, Task, step_chunk};
pub use control::{MachineStatus, PlayStatus};
pub use def::GraphDef;
pub use detail::Output;
pub use local_pose::LocalPose;
pub use lod::PoseRate;
pub(crate) use lod::{FULL_PRESSURE, Stagger};
pub use output::ClipWeight;
pub use policy::LodPolicy;

pub use replay::{Recording, Replay};
pub use report::{
    BlendAxisReport, BlendReport, ClipReport, ConditionReport, MachineReport, NodeKind, NodeReport, TransitionBlocker,
    TransitionReport,
};
pub use set::{CharacterId, Graph, UpdateMode};
pub use snapshot::{GraphSnapshot, Snapshot};
pub(crate) use stepping::check_dt;
pub(crate) use tree::Batch;
pub use tree::{NodeId, NodeRef};
