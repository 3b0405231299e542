//! Whole graphs: building and checking them, sharing them among characters, and finding their nodes by handle.

mod builder;
mod def;
mod handle;
mod lint;

use std::sync::{Arc, OnceLock};

use crate::base::error::Result;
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
    /// How it differs from its graph's own, as saved state has it. That is worked out once after each edit.
    pub saved_edits: OnceLock<Result<Vec<u8>>>,
}

impl Program {
    pub fn new(tables: Tables, fingerprint: u64) -> Self {
        Self { tables, fingerprint, saved_edits: OnceLock::new() }
    }

    /// A character's own copy, to edit.
    pub fn edit(own: &mut Arc<Self>) -> &mut Self {
        let program = Arc::make_mut(own);
        program.saved_edits.take();
        program
    }
}
