//! Which clips a graph's nodes may mean, before those are compiled.

use std::collections::BTreeSet;

use crate::def::{NodeDef, Shape};

/// The names by which a graph's nodes and subgraphs ask for clips.
#[derive(Default)]
pub(super) struct NamedClips(BTreeSet<String>);

impl NamedClips {
    pub fn by<'a>(nodes: impl Iterator<Item = &'a NodeDef>) -> Self {
        let clips = nodes.flat_map(NodeDef::shapes).flat_map(|shape| match shape {
            Shape::Clip(clip, _) | Shape::Scrub(clip, _) => std::slice::from_ref(clip),
            Shape::Match(matcher) => &matcher.clips[..],
            _ => &[],
        });
        Self(clips.map(|clip| clip.name().to_owned()).collect())
    }

    /// Whether a node may mean this clip: by its name, by that under some prefix, or by its place `in_file`.
    pub fn has(&self, name: &str, in_file: &[String]) -> bool {
        let numbered =
            self.0.range("#".to_owned().."$".to_owned()).filter_map(|own| in_file.get::<usize>(own[1..].parse().ok()?));
        name.char_indices().any(|(start, _)| self.0.contains(&name[start..])) || self.0.contains("") || { numbered }
            .any(|own| own == name)
    }
}
