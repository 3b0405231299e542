//! A map's description, as its file spells it. The public types have no part in that spelling.

use std::ops::Range;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{BakedClip, MapKind, MapLayout};
use crate::skin::MeshPart;

/// It rises when a reader of the one before would misread a file. Added fields do not raise it.
pub(super) const VERSION: u32 = 1;

/// All but the texels.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Description {
    pub version: u32,
    #[serde(with = "Kind")]
    pub kind: MapKind,
    #[serde(with = "Layout")]
    pub layout: MapLayout,
    pub bounds_min: [f32; 3],
    pub bounds_max: [f32; 3],
    #[serde(with = "clips")]
    pub clips: Vec<BakedClip>,
    #[serde(with = "parts")]
    pub parts: Vec<MeshPart>,
    pub fingerprint: String,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "MapKind", rename_all = "lowercase")]
enum Kind {
    Vertices,
    Joints,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "MapLayout")]
struct Layout {
    columns: u32,
    frames: u32,
    width: u32,
    height: u32,
    layers: u32,
    rows_per_frame: u32,
    frames_per_layer: u32,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "BakedClip")]
struct Clip {
    name: String,
    first_frame: u32,
    frames: u32,
    frames_per_second: f64,
    seconds: f64,
    loop_seconds: f64,
    seamless: bool,
    error_at_frames: f32,
    error_between_frames: f32,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "MeshPart")]
struct Part {
    name: String,
    vertices: Range<usize>,
    palette: Range<usize>,
    morphs: Range<usize>,
}

/// serde's `with` does not reach into a list.
macro_rules! list {
    ($module:ident, $item:ty, $spelling:literal) => {
        mod $module {
            use super::*;

            #[derive(Serialize, Deserialize)]
            #[serde(transparent)]
            struct Item(#[serde(with = $spelling)] $item);

            pub fn serialize<S: Serializer>(items: &[$item], to: S) -> Result<S::Ok, S::Error> {
                to.collect_seq(items.iter().cloned().map(Item))
            }

            pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<$item>, D::Error> {
                Ok(Vec::deserialize(from)?.into_iter().map(|Item(item)| item).collect())
            }
        }
    };
}

list!(clips, BakedClip, "Clip");
list!(parts, MeshPart, "Part");
