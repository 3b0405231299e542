//! Graphs and clip packs as Bevy assets.

use bevy_asset::Asset;
use bevy_reflect::TypePath;
use playgraph::{ClipSet, GraphDef};

/// A checked graph. `AssetServer::load` reads one from a graph file or a bundle of any extension, and reloads it when
/// that file, an included file, a model or a buffer is saved. A load that names no type, as of a folder, takes files
/// that end in `.playgraph.ron` or `.playgraph`.
#[derive(Asset, TypePath, Clone, Debug)]
pub struct GraphAsset {
    def: GraphDef,
}

impl GraphAsset {
    /// Wraps a graph that was built in code.
    pub fn new(def: GraphDef) -> Self {
        Self { def }
    }

    /// The graph, with its rig, clips and parameters.
    pub fn def(&self) -> &GraphDef {
        &self.def
    }
}

impl From<GraphDef> for GraphAsset {
    fn from(def: GraphDef) -> Self {
        Self::new(def)
    }
}

/// A clip pack, whose clips play in the slots of any animator of its rig. It loads and reloads as a [`GraphAsset`] does,
/// and is unloaded with its last handle. A load that names no type takes files that end in `.pack.ron`.
#[derive(Asset, TypePath, Clone, Debug)]
pub struct PackAsset {
    clips: ClipSet,
}

impl PackAsset {
    /// Its clips.
    pub fn clips(&self) -> &ClipSet {
        &self.clips
    }
}

impl From<ClipSet> for PackAsset {
    fn from(clips: ClipSet) -> Self {
        Self { clips }
    }
}
