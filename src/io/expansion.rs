//! How large a graph file would be with every `Use` written out. A few subgraphs that each use the next twice make
//! millions of copies.

use std::collections::BTreeMap;

use super::document::Document;
use crate::base::error::Result;
use crate::base::limits::{self, Limits};

/// The text of one tree of nodes.
#[derive(Default)]
pub(super) struct Extent {
    /// Without those of the subgraphs that it uses.
    pub bytes: usize,
    pub uses: Vec<String>,
}

impl Document {
    pub fn check_written_out(&self, limits: &Limits) -> Result<()> {
        let bytes = self.written_out(&self.root_extent, 0, &mut BTreeMap::new());
        let checked = limits.on_text().check(bytes, "with every `Use` written out, the graph has too many bytes");
        checked.map_err(|error| self.start.locate(error))
    }

    /// Cycles, unknown names and too deep a nesting count as nothing here, since compiling reports them.
    fn written_out<'a>(&'a self, extent: &'a Extent, depth: usize, known: &mut BTreeMap<&'a str, usize>) -> usize {
        let mut total = extent.bytes;
        for name in extent.uses.iter().filter(|_| depth < limits::NODE_DEPTH) {
            if let Some(used) = self.extents.get(name).filter(|_| !known.contains_key(name.as_str())) {
                known.insert(name, 0);
                let bytes = self.written_out(used, depth + 1, known);
                known.insert(name, bytes);
            }
            total = total.saturating_add(known.get(name.as_str()).copied().unwrap_or(0));
        }
        total
    }
}
