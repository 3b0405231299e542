//! Fitting a table of frames into a texture of limited size.

use super::MapKind;
use crate::base::error::{Error, Result};
use crate::base::limits;

/// A map's texture. A frame too wide for it is folded onto several rows; frames too many go on into further layers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MapLayout {
    /// The texels that one frame needs.
    pub columns: u32,
    /// The frames of all clips.
    pub frames: u32,
    /// The texture's width.
    pub width: u32,
    /// The texture's height: `rows_per_frame` times `frames_per_layer`.
    pub height: u32,
    /// The texture's array layers.
    pub layers: u32,
    /// The rows that a frame is folded onto.
    pub rows_per_frame: u32,
    /// The frames in one layer. No frame is split between layers.
    pub frames_per_layer: u32,
}

impl MapLayout {
    /// Shares columns evenly among rows, and frames among layers, so that little is padding.
    pub(super) fn fit(kind: MapKind, columns: usize, frames: usize, max_side: u32) -> Result<Self> {
        let over =
            |what: String| Err(Error::limit(format!("the map needs {what}; bake fewer clips, or at a lower rate")));
        let side = max_side as usize;
        let rows_per_frame = columns.div_ceil(side);
        if frames > limits::BAKED_FRAMES {
            return over(format!("{frames} frames, and the limit is {}", limits::BAKED_FRAMES));
        } else if rows_per_frame > side {
            return Err(Error::limit(format!("one frame's {columns} texels do not fit a texture of {side} by {side}")));
        }
        let layers = frames.div_ceil(side / rows_per_frame);
        let (width, frames_per_layer) = (columns.div_ceil(rows_per_frame), frames.div_ceil(layers));
        let height = rows_per_frame * frames_per_layer;
        let bytes = [width, height, layers, kind.texel_bytes()].into_iter().fold(1, usize::saturating_mul);
        if layers > limits::BAKED_LAYERS {
            return over(format!("{layers} layers of {side} by {side}, and the limit is {}", limits::BAKED_LAYERS));
        } else if bytes > limits::BAKED_BYTES {
            return over(format!("{} MiB, and the limit is {}", bytes.div_ceil(1 << 20), limits::BAKED_BYTES >> 20));
        }
        let [columns, frames, width, height, layers, rows_per_frame, frames_per_layer] =
            [columns, frames, width, height, layers, rows_per_frame, frames_per_layer].map(|count| count as u32);
        Ok(Self { columns, frames, width, height, layers, rows_per_frame, frames_per_layer })
    }

    /// Whether numbers that came from a file agree with each other and with this many texels.
    pub(super) fn holds(&self, texels: usize) -> bool {
        let times = |a: u32, b: u32| u128::from(a) * u128::from(b);
        (1..=times(self.width, self.rows_per_frame)).contains(&self.columns.into())
            && (1..=times(self.frames_per_layer, self.layers)).contains(&self.frames.into())
            && self.frames as usize <= limits::BAKED_FRAMES
            && times(self.rows_per_frame, self.frames_per_layer) == self.height.into()
            && times(self.width, self.height) * u128::from(self.layers) == texels as u128
    }

    /// From one frame's first texel to the next's.
    pub(super) fn frame_texels(&self) -> usize {
        self.width as usize * self.rows_per_frame as usize
    }
}
