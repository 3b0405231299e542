//! What a graph's nodes can name.

use crate::clip::ClipSet;
use crate::def::{JobFactory, NodeDef};
use crate::matching::Database;
use crate::rig::Mask;
use std::collections::BTreeMap;
use std::sync::Arc;

/// What a graph's nodes can name, apart from parameters.
#[derive(Debug)]
pub(crate) struct Library {
    pub clips: ClipSet,
    pub masks: BTreeMap<String, Mask>,
    pub subgraphs: BTreeMap<String, NodeDef>,
    /// Clips and masks that could not be made, which has been reported already.
    pub broken: Vec<String>,
    /// The jobs in each subgraph and, under None, in the root, by which saved state finds those that were added live.
    pub jobs: BTreeMap<Option<String>, Vec<JobFactory>>,
    /// Motion matchers' data that needs no building: a bundle's, or that of an earlier load.
    pub databases: Vec<Arc<Database>>,
    /// The [outline](super::saving::outline()) of its graph.
    pub outline: u32,
}
