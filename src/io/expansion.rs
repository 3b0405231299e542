//! How large a graph file would be with every `Use` written out. A few subgraphs that each use the next twice make
//! millions of copies.

use std::collections::BTreeMap;

use crate::base::error::Result;
use crate::base::limits::{self, Limits};

/// The text of one tree of nodes.
#[derive(Default)]
pub(super) struct Extent {
    /// Without those of the subgraphs that it uses.
    pub bytes: usize,
    pub uses: Vec<String>,
}

/// `subgraphs` has the extent of each one that `root` may use.
pub(super) fn check_written_out(root: &Extent, subgraphs: &BTreeMap<String, Extent>, limits: &Limits) -> Result<()> {
    let bytes = written_out(root, subgraphs, 0, &mut BTreeMap::new());
    limits.on_text().check(bytes, "with every `Use` written out, the graph has too many bytes")
}

/// Cycles, unknown names and too deep a nesting count as nothing here, since compiling reports them.
fn written_out<'a>(
    extent: &'a Extent,
    subgraphs: &'a BTreeMap<String, Extent>,
    depth: usize,
    known: &mut BTreeMap<&'a str, usize>,
) -> usize {
    let mut total = extent.bytes;
    for name in extent.uses.iter().filter(|_| depth < limits::NODE_DEPTH) {
        if let Some(used) = subgraphs.get(name).filter(|_| !known.contains_key(name.as_str())) {
            known.insert(name, 0);
            let bytes = written_out(used, subgraphs, depth + 1, known);
            known.insert(name, bytes);
        }
        total = total.saturating_add(known.get(name.as_str()).copied().unwrap_or(0));
    }
    total
}
