//! Whole graphs: building and checking them, sharing them among characters, and finding their nodes by handle.

mod builder;
mod def;
mod handle;
mod lint;

use crate::node::Tables;

pub use builder::GraphBuilder;
pub(crate) use def::DefId;
pub use def::GraphDef;
pub use handle::{NodeId, NodeRef};

/// What characters run. Those of one [`GraphDef`] share one, until a live edit gives a character its own copy.
#[derive(Clone, Debug)]
pub(crate) struct Program {
    pub tables: Tables,
    /// A hash of what was compiled, and of the edits since. It is the same on every machine.
    pub fingerprint: u64,
}
