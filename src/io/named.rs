//! Which clips a graph's nodes may mean, before those are compiled.

use std::collections::BTreeSet;

use crate::base::stored::Writer;
use crate::def::NodeDef;

/// The names by which a graph's nodes and subgraphs ask for clips.
#[derive(Default)]
pub(super) struct NamedClips(BTreeSet<String>);

impl NamedClips {
    pub fn by<'a>(nodes: impl Iterator<Item = &'a NodeDef>) -> Self {
        Self(nodes.flat_map(|node| Writer::of(node).named_clips).collect())
    }

    /// Whether a node may mean this clip: by its name, by that under some prefix, or by its place `in_file`.
    pub fn has(&self, name: &str, in_file: &[String]) -> bool {
        let numbered =
            self.0.range("#".to_owned().."$".to_owned()).filter_map(|own| in_file.get::<usize>(own[1..].parse().ok()?));
        name.char_indices().any(|(start, _)| self.0.contains(&name[start..])) || self.0.contains("") || { numbered }
            .any(|own| own == name)
    }
}
