//! Many characters at once: graphs that hold them, and the passes that step them in parallel.

mod budget;
mod chunk;
mod followers;
mod graph;
mod hosted;
mod pass;
mod policy;
mod profile;
mod rollback;
mod saving;
mod scheduler;
mod slices;
mod stats;

pub use graph::{CharacterId, Graph, UpdateMode};
pub use hosted::{HostScheduler, HostTask};
pub use policy::LodPolicy;
pub use profile::{Profile, WorkerStats};
pub use rollback::GraphSnapshot;
pub use scheduler::{GraphId, Scheduler};
pub use slices::{CrowdSpawner, ExportedJoint, HierarchyExport};
pub use stats::FrameStats;
