//! The storage of rotations for blocks in which little moves: each of a joint's four numbers takes no byte, one or two in
//! a frame.
//!
//! A number counts steps from the middle of its range. One shuffle spreads a row's bytes over its eight lanes.

use bytemuck::{Pod, Zeroable};
use fearless_simd::{f32x8, i32x8, prelude::*, u8x16, u8x32};
use glam::{Quat, Vec4};

use super::arcs::Mix;
use super::rounding::Turns;
use crate::math::lanes::{LANES, Quats, Row};
use crate::math::ratio_or;
use crate::pose::{Block, BlockSet};

/// The bytes that may be read past the last frame.
pub(super) const PADDING: usize = 16;
/// The most steps to either side of the middle, by the count of bytes. Those are repeated to fill 32 bits, which
/// multiplies the number by its `REPEAT`.
const MOST_STEPS: [f32; 3] = [0.0, 127.0, 32_767.0];
const REPEAT: [f32; 3] = [1.0, 16_843_009.0, 65_537.0];

/// How to read the rotations of eight joints.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct ByteBlock {
    /// For each byte of a row of 32-bit numbers, which of the row's stored bytes it is.
    pub shuffles: [[u8; 4 * LANES]; 4],
    pub middle: [Row; 4],
    pub step: [Row; 4],
    /// Its place in a pose, and where each of its rows begins in a frame.
    pub block: u32,
    pub rows: [u32; 4],
    padding: [u32; 3],
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct ByteFrames {
    /// The first `straight` of these can go in straight lines between frames.
    pub blocks: Vec<ByteBlock>,
    pub straight: usize,
    pub frame_bytes: u32,
    pub bytes: Vec<u8>,
}

impl ByteBlock {
    #[inline(always)]
    fn load<S: Simd>(&self, simd: S, frame: &[u8], end: u32) -> Quats<S> {
        Quats {
            x: self.row(simd, frame, end, 0),
            y: self.row(simd, frame, end, 1),
            z: self.row(simd, frame, end, 2),
            w: self.row(simd, frame, end, 3),
        }
    }

    /// No row begins past the frame's `end`, and saying so spares a check in each frame.
    #[inline(always)]
    fn row<S: Simd>(&self, simd: S, frame: &[u8], end: u32, row: usize) -> f32x8<S> {
        let stored = u8x16::from_slice(simd, &frame[self.rows[row].min(end) as usize..][..16]);
        let spread = stored.combine(stored).swizzle_dyn_within_blocks(u8x32::load_array_ref(simd, &self.shuffles[row]));
        i32x8::from_bytes(spread).to_float()
    }
}

impl ByteFrames {
    #[inline(always)]
    pub fn add_to<S: Simd, const EMPTY: bool>(&self, sums: &mut [Block], wanted: BlockSet, frame: usize, mix: &Mix<S>) {
        let (simd, end, length) = (mix.weight.token(), self.frame_bytes, self.frame_bytes as usize);
        let (from, to) = (
            &self.bytes[frame * length..][..length + PADDING],
            &self.bytes[(frame + 1) * length..][..length + PADDING],
        );
        let (straight, curved) = self.blocks.split_at(self.straight);
        for block in straight {
            if wanted.has(block.block as usize) {
                let [a, b] = mix.straight();
                let steps = block.load(simd, from, end).scale(a).plus(block.load(simd, to, end).scale(b));
                let middle = Quats::load(simd, &block.middle).scale(mix.weight);
                let mixed = middle.plus(steps.each_times(Quats::load(simd, &block.step)));
                mix.put::<EMPTY>(&mut sums[block.block as usize], mixed);
            }
        }
        for block in curved {
            if wanted.has(block.block as usize) {
                let (steps, step) = (block.load(simd, from, end), Quats::load(simd, &block.step));
                let change = block.load(simd, to, end).minus(steps).each_times(step);
                let first = Quats::load(simd, &block.middle).plus(steps.each_times(step));
                let [a, b] = mix.along_arc(change.dot(change) * 0.5);
                mix.put::<EMPTY>(&mut sums[block.block as usize], first.scale(a + b).plus(change.scale(b)));
            }
        }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.blocks[..]) + self.bytes.len()
    }

    /// Lays out blocks, of which those that need no arcs come first. It returns how to write each joint's numbers, which
    /// turns the joint by at most its `radians`, if 16 bits allow that.
    pub fn new(turns: &Turns, blocks: &[(usize, bool)], radians: &[f32]) -> (Self, Vec<Option<[Number; 4]>>) {
        let straight = blocks.iter().filter(|(_, needs_arcs)| !needs_arcs).count();
        let (mut made, mut numbers) = (Self { straight, ..Self::default() }, vec![None; radians.len()]);
        made.blocks = blocks.iter().map(|(block, _)| made.lay_out(*block, turns, radians, &mut numbers)).collect();
        if !blocks.is_empty() {
            made.bytes = vec![0; turns.frames * made.frame_bytes as usize + PADDING];
        }
        (made, numbers)
    }

    /// Returns what it will be read as.
    pub fn write(&mut self, numbers: &[Number; 4], frame: usize, turn: Quat) -> Quat {
        let bytes = &mut self.bytes[frame * self.frame_bytes as usize..];
        Quat::from_array(std::array::from_fn(|axis| numbers[axis].write(turn.to_array()[axis], bytes)))
    }

    /// About the bytes that a block would take in all.
    pub fn bytes_of(turns: &Turns, block: usize, radians: &[f32]) -> usize {
        let joints = (block * LANES..radians.len()).take(LANES);
        let numbers =
            joints.flat_map(|joint| (0..4).map(move |axis| Number::new(turns, joint, axis, radians[joint]).bytes));
        size_of::<ByteBlock>() + turns.frames * numbers.sum::<usize>()
    }

    /// Gives a block's numbers their places at the end of a frame.
    fn lay_out(
        &mut self,
        index: usize,
        turns: &Turns,
        radians: &[f32],
        numbers: &mut [Option<[Number; 4]>],
    ) -> ByteBlock {
        let mut block = ByteBlock { block: index as u32, ..Zeroable::zeroed() };
        block.middle[3] = Row([1.0; LANES]);
        for axis in 0..4 {
            block.rows[axis] = self.frame_bytes;
            for (lane, joint) in (index * LANES..radians.len()).take(LANES).enumerate() {
                let number @ Number { middle, step, bytes, .. } = Number::new(turns, joint, axis, radians[joint]);
                numbers[joint].get_or_insert_default()[axis] = Number { place: self.frame_bytes as usize, ..number };
                (block.middle[axis].0[lane], block.step[axis].0[lane]) = (middle, step / REPEAT[bytes]);
                for byte in (0..4).filter(|_| bytes > 0) {
                    block.shuffles[axis][4 * lane + byte] =
                        (self.frame_bytes - block.rows[axis]) as u8 + (byte % bytes) as u8;
                }
                self.frame_bytes += bytes as u32;
            }
        }
        block
    }
}

/// The most radians by which 16 bits turn a joint whose numbers lie within these bounds.
pub(super) fn finest_rounding([least, most]: [Vec4; 2]) -> f32 {
    let step = Quat::from_vec4((most - least) * (0.5 / MOST_STEPS[2]));
    crate::math::quat::dot(step, step).sqrt()
}

/// How one number of one joint is stored, and where in a frame.
#[derive(Clone, Copy, Default)]
pub(super) struct Number {
    middle: f32,
    step: f32,
    bytes: usize,
    place: usize,
}

impl Number {
    fn new(turns: &Turns, joint: usize, axis: usize, radians: f32) -> Self {
        let [least, most] = turns.bounds[joint].map(|bound| bound[axis]);
        // Four numbers that are each half a step off turn a joint by two steps.
        let (reach, step) = ((most - least) * 0.5, radians * 0.5);
        let bytes = if reach <= 0.5 * step { 0 } else { 1 + usize::from(reach > MOST_STEPS[1] * step) };
        Self { middle: (least + most) * 0.5, step: ratio_or(reach, MOST_STEPS[bytes], 0.0), bytes, place: 0 }
    }

    /// Returns what it will be read as.
    fn write(&self, value: f32, frame: &mut [u8]) -> f32 {
        let most = MOST_STEPS[self.bytes];
        let steps = super::rounding::nearest(ratio_or(value - self.middle, self.step, 0.0).clamp(-most, most));
        // Repeating a negative number's bytes brings it one step nearer to zero.
        let stored = (steps - i32::from(steps < 0)).to_le_bytes();
        frame[self.place..].iter_mut().zip(stored).take(self.bytes).for_each(|(byte, stored)| *byte = stored);
        self.middle + steps as f32 * self.step
    }
}
