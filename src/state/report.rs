//! What a load says of itself.

use crate::node::Loss;

/// How saved state was loaded, and what of it had no place.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[must_use = "it lists what a changed graph has lost"]
pub struct LoadReport {
    pub(crate) is_by_name: bool,
    pub(crate) losses: Vec<Loss>,
}

impl LoadReport {
    /// Whether the graph had the nodes, parameters and clips that the state was saved with. If nothing else has changed
    /// either, the same inputs now give the same bits. If not, state has been carried over by name, as on a reload.
    pub fn is_exact(&self) -> bool {
        !self.is_by_name
    }

    /// What could not be carried over. It is empty if the load was exact.
    pub fn losses(&self) -> &[Loss] {
        &self.losses
    }
}
