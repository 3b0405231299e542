//! Decoding the rows of two neighbouring frames of a compact clip, in order.

use fearless_simd::{f32x8, i32x8, prelude::*, u8x16, u8x32, u32x8, u64x2};

use super::{Compact, LEAST_STEP, PADDING, Patch, RowCode, STEP_SHIFT, Segment, spline};
use crate::math::lanes::LANES;

/// For each set of moving lanes, the shuffle that puts their 16-bit numbers into both halves of their lanes.
static SPREAD_POINTS: [[u8; 4 * LANES]; 256] = {
    let (mut table, mut index) = ([[0; 4 * LANES]; 256], 0);
    while index < 256 * 4 * LANES {
        let (lanes, byte) = (index / (4 * LANES), index % (4 * LANES));
        table[lanes][byte] = (2 * (lanes & ((1 << (byte / 4)) - 1)).count_ones() as usize + byte % 2) as u8;
        index += 1;
    }
    table
};

/// Some runs of bytes of one length, which are read at the same places.
struct Runs<'a, const N: usize> {
    runs: [&'a [u8]; N],
    length: usize,
    place: usize,
}

impl<'a, const N: usize> Runs<'a, N> {
    #[inline(always)]
    fn new(bytes: &'a [u8], first: usize, length: u32) -> Self {
        let (length, mut runs) = (length as usize, [&[][..]; N]);
        for (index, run) in runs.iter_mut().enumerate() {
            *run = &bytes[(first + index) * length..][..length + PADDING];
        }
        Self { runs, length, place: 0 }
    }

    /// Sixteen bytes in each half of a vector. The place is never past the end, and saying so spares a check of each run.
    #[inline(always)]
    fn load<S: Simd>(&self, simd: S, run: usize) -> u8x32<S> {
        let bytes = u8x16::from_slice(simd, &self.runs[run][self.place.min(self.length)..][..16]);
        bytes.combine(bytes)
    }
}

pub(in crate::clip) struct Cursor<'a, S: Simd> {
    simd: S,
    widths: &'a [[u8; 4]],
    points: Runs<'a, 3>,
    frames: Runs<'a, 2>,
    /// The three points' shares in each frame.
    shares: [[f32; 3]; 2],
    row: usize,
    /// The bit of its first byte at which the row begins.
    bit: u64,
    frame: u32,
    /// The patches of its two frames.
    patches: &'a [Patch],
}

/// Eight bytes, and eight more, each in a lane of its own.
#[inline(always)]
fn widened<S: Simd>(simd: S, both: [u64; 2]) -> (u32x8<S>, u32x8<S>) {
    let (first, second) = u64x2::load_array(simd, both).to_bytes().widen();
    let ((a, b), (c, d)) = (first.widen(), second.widen());
    (a.combine(b), c.combine(d))
}

#[cold]
fn patches_from(patches: &[Patch], frame: u32) -> &[Patch] {
    let later = &patches[patches.partition_point(|patch| patch.frame < frame)..];
    &later[..later.partition_point(|patch| patch.frame <= frame + 1)]
}

#[cold]
fn patch_at(patches: &[Patch], frame: u32, row: usize) -> [f32; LANES] {
    let found = patches.binary_search_by_key(&(frame, row), |patch| (patch.frame, patch.row as usize));
    found.map_or([0.0; LANES], |place| patches[place].values)
}

impl<'a, S: Simd> Cursor<'a, S> {
    #[inline(always)]
    pub fn new(simd: S, compact: &'a Compact, frame: usize) -> Self {
        let shift = compact.segment_shift;
        let (segment, within) = (frame >> shift, frame & ((1 << shift) - 1));
        let Segment { first_byte, frame_bytes } = compact.segments[segment];
        let (widths, frames) = compact.bytes[first_byte as usize..].split_at(4 * compact.rows.len());
        let is_patched = compact.patches.last().is_some_and(|last| frame <= last.frame as usize);
        Self {
            simd,
            widths: widths.as_chunks().0,
            points: Runs::new(&compact.points, segment, compact.point_bytes),
            frames: Runs::new(frames, within, frame_bytes),
            shares: [spline::shares(within, shift), spline::shares(within + 1, shift)],
            row: 0,
            bit: 0,
            frame: frame as u32,
            patches: if is_patched { patches_from(&compact.patches, frame as u32) } else { &[] },
        }
    }

    /// The bit at which each of the row's fields starts, and its width, a byte each. A product adds the widths up.
    #[inline(always)]
    fn fields(&self) -> [u64; 2] {
        let nibbles = u64::from(u32::from_le_bytes(self.widths[self.row]));
        let widths = (nibbles | nibbles << 28) & 0x0f0f_0f0f_0f0f_0f0f;
        [(widths << 8 | self.bit).wrapping_mul(0x0101_0101_0101_0101), widths]
    }

    #[inline(always)]
    pub(super) fn skip(&mut self, code: &RowCode) {
        let [starts, widths] = self.fields();
        let end = (starts + widths) >> 56;
        (self.row, self.bit) = (self.row + 1, end % 8);
        self.frames.place += end as usize / 8;
        self.points.place += usize::from(code.point_bytes);
    }

    /// The next row, in both frames.
    #[inline(always)]
    pub(super) fn read(&mut self, code: &RowCode) -> [f32x8<S>; 2] {
        let (simd, (starts, widths)) = (self.simd, widened(self.simd, self.fields()));
        let shuffle = ((starts >> 3) * 0x0101_0101 + 0x0302_0100).to_bytes();
        // Not every processor can shift each lane by its own count. So a field stays where it is in its four bytes, and
        // powers of two come from floats' exponents.
        let shift = (starts & 7) << 23;
        let lowest: i32x8<S> = f32x8::from_bits(shift + (127 << 23)).to_int();
        let beyond: i32x8<S> = f32x8::from_bits(shift + (127 << 23) + (widths << 23)).to_int();
        let (units, steps) = widened(simd, [u64::from_le_bytes(code.units), u64::from_le_bytes(code.steps)]);
        let (mask, unit) = (beyond - lowest, f32x8::from_bits(units << 23));
        let (zero, step) = ((beyond >> 1) & mask, f32x8::from_bits((steps << STEP_SHIFT) + LEAST_STEP - shift));
        let (spread, mut points) = (u8x32::load_array_ref(simd, &SPREAD_POINTS[usize::from(code.lanes)]), [step; 3]);
        for (run, point) in points.iter_mut().enumerate() {
            *point = i32x8::from_bytes(self.points.load(simd, run).swizzle_dyn_within_blocks(spread)).to_float();
        }
        let mut values = [step; 2];
        for (run, (value, [a, b, c])) in values.iter_mut().zip(self.shares).enumerate() {
            let field = i32x8::from_bytes(self.frames.load(simd, run).swizzle_dyn_within_blocks(shuffle)) & mask;
            *value =
                (points[0] * a + points[1] * b + points[2] * c) * unit + (field - zero).to_float::<f32x8<S>>() * step;
        }
        if !self.patches.is_empty() {
            values[0] += f32x8::load_array(simd, patch_at(self.patches, self.frame, self.row));
            values[1] += f32x8::load_array(simd, patch_at(self.patches, self.frame + 1, self.row));
        }
        self.skip(code);
        values
    }
}
