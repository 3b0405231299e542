//! The quickest storage of rotations, for blocks in which most joints move: 16 bits for each number, and no tables.

use bytemuck::{Pod, Zeroable};
use fearless_simd::{f32x8, i16x8, prelude::*};
use glam::Quat;

use super::arcs::Mix;
use super::grid::Between;
use super::rounding::{Turns, nearest};
use crate::math::lanes::{LANES, Quats};
use crate::pose::{Block, BlockSet};

const ONE: f32 = 32_767.0;
/// The most that a joint is turned by.
pub(super) const SHORT_RADIANS: f32 = 2.0 / ONE;

/// Eight rotations in one cache line.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C, align(64))]
pub(super) struct Shorts([[i16; LANES]; 4]);

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct ShortFrames {
    /// Their places in a pose. The first `straight` of them can go in straight lines between frames.
    pub blocks: Vec<u16>,
    pub straight: usize,
    /// Each frame has all of them together.
    pub frames: Vec<Shorts>,
}

impl Shorts {
    #[inline(always)]
    fn load<S: Simd>(&self, simd: S) -> Quats<S> {
        #[inline(always)]
        fn row<S: Simd>(simd: S, row: &[i16; LANES]) -> f32x8<S> {
            let (low, high) = i16x8::load_array_ref(simd, row).widen();
            low.combine(high).to_float()
        }
        let [x, y, z, w] = &self.0;
        Quats { x: row(simd, x), y: row(simd, y), z: row(simd, z), w: row(simd, w) }
    }
}

impl ShortFrames {
    #[inline(always)]
    pub fn add_to<S: Simd, const EMPTY: bool>(
        &self,
        simd: S,
        (sums, wanted): (&mut [Block], BlockSet),
        Between { frame, fraction }: Between,
        weight: f32,
    ) {
        // Only the sign of the weight matters to `put`.
        let (mix, count) = (Mix::new(simd, fraction, weight * (1.0 / ONE)), self.blocks.len());
        let (from, to) = self.frames[frame * count..][..2 * count].split_at(count);
        for (index, (&block, (from, to))) in self.blocks.iter().zip(from.iter().zip(to)).enumerate() {
            if wanted.has(block.into()) {
                let (from, to) = (from.load(simd), to.load(simd));
                let [a, b] = match index < self.straight {
                    true => mix.straight(),
                    false => mix.along_arc(from.dot(to) * (-1.0 / (ONE * ONE)) + 1.0),
                };
                mix.put::<EMPTY>(&mut sums[usize::from(block)], from.scale(a).plus(to.scale(b)));
            }
        }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.blocks[..]) + size_of_val(&self.frames[..])
    }

    /// With the nearest numbers to each joint's own. The blocks that need no arcs come first.
    pub fn new(turns: &Turns, blocks: &[(usize, bool)]) -> Self {
        let (straight, frames) =
            (blocks.iter().filter(|(_, needs_arcs)| !needs_arcs).count(), turns.frames * blocks.len());
        let mut made = Self {
            blocks: blocks.iter().map(|own| own.0 as u16).collect(),
            straight,
            frames: vec![Shorts::zeroed(); frames],
        };
        for (frame, (place, &(block, _))) in
            (0..turns.frames).flat_map(|frame| blocks.iter().enumerate().map(move |own| (frame, own)))
        {
            (0..LANES).for_each(|lane| _ = made.write((place, lane), frame, turns.at(block * LANES + lane, frame)));
        }
        made
    }

    /// Sets a lane of the block at a place in its list, and returns what that will be read as.
    pub fn write(&mut self, (place, lane): (usize, usize), frame: usize, turn: Quat) -> Quat {
        let Shorts(rows) = &mut self.frames[frame * self.blocks.len() + place];
        rows.iter_mut()
            .zip(turn.to_array())
            .for_each(|(row, number)| row[lane] = nearest(number.clamp(-1.0, 1.0) * ONE) as i16);
        Quat::from_array(rows.map(|row| f32::from(row[lane]) / ONE))
    }
}
