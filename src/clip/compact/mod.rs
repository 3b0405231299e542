//! The compact storage: a smooth curve through each number's frames, and what each frame adds to that in as few bits as
//! its segment needs.
//!
//! The curve is a quadratic B-spline with one 16-bit point for each segment. A rotation is three modified Rodrigues
//! parameters, `xyz / (1 + w)`, of its turn from the joint's mean. Only what moves is stored. That is decoded eight lanes
//! at a time, and then spread over the pose.

mod cursor;
mod lane;
mod pack;
mod spline;
mod stored;

use bytemuck::{Pod, Zeroable};
use fearless_simd::{f32x4, f32x8, prelude::*, u8x32, u32x8};

use super::arcs::Mix;
use super::frames::ONE_LANE;
use super::grid::Between;
use crate::math::SimdLevel;
use crate::math::lanes::{LANES, Quats, Row};
use crate::pose::{Block, BlockSet};

pub(super) use cursor::Cursor;
pub(super) use pack::{Fitted, Line};

/// The bytes that may be read past the last point, and past the last frame.
const PADDING: usize = 16;
/// The most bits in a field. A row's eight then lie within sixteen bytes.
const WIDEST: u32 = 15;
/// A step's byte is shifted by this much, and added to that, to give the bits of an `f32`: four sizes to each power of 2.
const STEP_SHIFT: u32 = 21;
const LEAST_STEP: u32 = (127 - 48) << 23;

/// For each set of four lanes, the shuffle that spreads so many neighbouring floats over them. The others get 128.
static SPREAD_FLOATS: [[u8; 16]; 16] = {
    let (mut table, mut index) = ([[128; 16]; 16], 0);
    while index < 16 * 16 {
        let (lanes, byte) = (index / 16, index % 16);
        if lanes >> (byte / 4) & 1 == 1 {
            table[lanes][byte] = (4 * (lanes & ((1 << (byte / 4)) - 1)).count_ones() as usize + byte % 4) as u8;
        }
        index += 1;
    }
    table
};

/// How to read one row of eight numbers.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
struct RowCode {
    /// For each lane, the exponent of the `f32` that its points are multiplied by, or 0 if it is still.
    units: [u8; LANES],
    steps: [u8; LANES],
    /// The lanes that move, as bits, and the bytes that their points take.
    lanes: u8,
    point_bytes: u8,
}

/// Eight moving joints, which have three rows.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Group {
    /// Where the outlets end whose last joint is one of these.
    outlets_end: u16,
    /// The blocks that they lie in.
    blocks: BlockSet,
}

/// A block of the pose, of which some joints move.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Outlet {
    block: u16,
    /// The joints that move, as bits.
    lanes: u8,
    /// Where those of each half of the block begin, in the [`Window`] of its last group's batch.
    firsts: [u8; 2],
}

/// Where a segment's bytes begin, and how many each of its frames has.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Segment {
    first_byte: u32,
    frame_bytes: u32,
}

/// What is added to one row of one frame, which lies too far from its curve for the widest field.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Patch {
    frame: u32,
    row: u32,
    values: [f32; LANES],
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Compact {
    groups: Box<[Group]>,
    outlets: Box<[Outlet]>,
    /// For each outlet, the mean rotations of its moving joints, and the rotations of the others.
    means: Vec<[Row; 4]>,
    /// The moving cells of translations, scales and floats: each one's place in a pose, and the middle of its values.
    lines: Vec<(u32, f32)>,
    /// Three for each group, and then one for every eight lines.
    rows: Vec<RowCode>,
    /// A segment has two to this power of intervals. Its last frame is the next one's first.
    segment_shift: u8,
    segments: Box<[Segment]>,
    /// For each segment and two more, a point for every moving lane. Those take so many bytes.
    points: Vec<u8>,
    point_bytes: u32,
    /// For each segment, four bits of width for every lane, and then its frames.
    bytes: Vec<u8>,
    /// In order of frame and row.
    patches: Vec<Patch>,
}

#[inline(always)]
fn from_parameters<S: Simd>(x: f32x8<S>, y: f32x8<S>, z: f32x8<S>) -> Quats<S> {
    let scale = f32x8::splat(x.token(), 2.0) / ((x * x + y * y) + (z * z + 1.0));
    Quats { x: x * scale, y: y * scale, z: z * scale, w: scale - 1.0 }
}

/// Groups are decoded so many at a time, stage by stage, so that their long chains of arithmetic overlap.
const BATCH: usize = 4;
/// One number of the joints of a batch and of the group before it, and room for reading past them.
type Window = [f32; (BATCH + 1) * LANES + 4];

impl Outlet {
    /// Its joints' turns. The lanes of those that are still get zeros.
    #[inline(always)]
    fn gather<S: Simd>(&self, simd: S, windows: &[Window; 4]) -> Quats<S> {
        #[inline(always)]
        fn row<S: Simd>(window: &Window, [low, high]: [usize; 2], shuffle: u8x32<S>, kept: u32x8<S>) -> f32x8<S> {
            let simd = kept.token();
            let both = f32x4::from_slice(simd, &window[low..low + 4])
                .combine(f32x4::from_slice(simd, &window[high..high + 4]));
            f32x8::from_bits(both.swizzle_dyn_within_blocks(shuffle).to_bits() & kept)
        }
        let halves = [SPREAD_FLOATS[usize::from(self.lanes & 15)], SPREAD_FLOATS[usize::from(self.lanes >> 4)]];
        let shuffle = u8x32::load_array(simd, bytemuck::cast(halves));
        let (firsts, kept) = (
            self.firsts.map(|first| usize::from(first).min((BATCH + 1) * LANES)),
            (u32x8::from_bytes(shuffle) >> 31) - 1,
        );
        Quats {
            x: row(&windows[0], firsts, shuffle, kept),
            y: row(&windows[1], firsts, shuffle, kept),
            z: row(&windows[2], firsts, shuffle, kept),
            w: row(&windows[3], firsts, shuffle, kept),
        }
    }
}

impl Compact {
    /// The cursor is at its first row.
    #[inline(always)]
    pub fn add_rotations<S: Simd, const EMPTY: bool>(
        &self,
        (sums, wanted): (&mut [Block], BlockSet),
        cursor: &mut Cursor<S>,
        mix: &Mix<S>,
    ) {
        let (simd, mut first_outlet) = (mix.weight.token(), 0);
        let (mut windows, mut decoded): ([Window; 4], _) = ([[0.0; _]; 4], [[[f32x8::splat(simd, 0.0); 2]; 3]; BATCH]);
        for (groups, codes) in self.groups.chunks(BATCH).zip(self.rows.as_chunks::<3>().0.chunks(BATCH)) {
            for ((group, codes), decoded) in groups.iter().zip(codes).zip(&mut decoded) {
                let is_wanted = wanted.within(group.blocks) != BlockSet::default();
                for (code, decoded) in codes.iter().zip(decoded) {
                    if is_wanted {
                        *decoded = cursor.read(code);
                    } else {
                        cursor.skip(code);
                    }
                }
            }
            if first_outlet > 0 {
                windows.iter_mut().for_each(|window| window.copy_within(BATCH * LANES..(BATCH + 1) * LANES, 0));
            }
            for (place, [x, y, z]) in decoded.iter().enumerate().take(groups.len()) {
                let (from, to) = (from_parameters(x[0], y[0], z[0]), from_parameters(x[1], y[1], z[1]));
                let cos = from.dot(to);
                let [a, b] = mix.along_arc(-cos.abs() + 1.0);
                let turns = from.scale(a).plus(to.scale(f32x8::from_bits(b.to_bits() ^ (cos.to_bits() & 0x8000_0000))));
                // Less the identity, which every lane then gets back.
                for (window, row) in windows.iter_mut().zip([turns.x, turns.y, turns.z, turns.w - mix.weight]) {
                    row.store_slice(&mut window[(place + 1) * LANES..][..LANES]);
                }
            }
            let outlets = first_outlet..usize::from(groups[groups.len() - 1].outlets_end);
            first_outlet = outlets.end;
            for (outlet, mean) in self.outlets[outlets.clone()].iter().zip(&self.means[outlets]) {
                let turns = outlet.gather(simd, &windows);
                let turned = Quats::load(simd, mean).times(Quats { w: turns.w + mix.weight, ..turns });
                mix.put::<EMPTY>(&mut sums[usize::from(outlet.block)], turned);
            }
        }
    }

    #[inline(always)]
    pub fn skip_rotations<S: Simd>(&self, cursor: &mut Cursor<S>) {
        self.rows[..3 * self.groups.len()].iter().for_each(|code| cursor.skip(code));
    }

    /// The cursor has passed the rotations. `weights` are the two frames'.
    #[inline(always)]
    pub fn add_lines<S: Simd>(&self, simd: S, sums: &mut [Row], cursor: &mut Cursor<S>, weights: [f32; 2]) {
        for (lines, code) in self.lines.chunks(LANES).zip(&self.rows[3 * self.groups.len()..]) {
            let [from, to] = cursor.read(code);
            let values: [f32; LANES] = *(from * weights[0] + to * weights[1]);
            for (&(cell, middle), value) in lines.iter().zip(values) {
                let (sum, lane) = (&mut sums[cell as usize / LANES], &ONE_LANE[cell as usize % LANES]);
                sum.store(sum.load(simd) + lane.load(simd) * (value + middle * (weights[0] + weights[1])));
            }
        }
    }

    /// What it adds to one cell of a pose that is no rotation's.
    pub fn cell(&self, cell: usize, Between { frame, fraction }: Between) -> f32 {
        #[inline(always)]
        fn kernel<S: Simd>(simd: S, compact: &Compact, row: usize, frame: usize) -> [[f32; LANES]; 2] {
            let mut cursor = Cursor::new(simd, compact, frame);
            compact.rows[..row].iter().for_each(|code| cursor.skip(code));
            let [from, to] = cursor.read(&compact.rows[row]);
            [*from, *to]
        }
        self.cells().position(|own| own == cell).map_or(0.0, |line| {
            let row = 3 * self.groups.len() + line / LANES;
            let [from, to] = fearless_simd::dispatch!(SimdLevel::best().0, simd => kernel(simd, self, row, frame));
            from[line % LANES] * (1.0 - fraction) + to[line % LANES] * fraction + self.lines[line].1
        })
    }

    /// The blocks whose rotations it has.
    pub fn blocks(&self) -> impl Iterator<Item = u16> {
        self.outlets.iter().map(|outlet| outlet.block)
    }

    /// The other cells that it has.
    pub fn cells(&self) -> impl Iterator<Item = usize> + Clone {
        self.lines.iter().map(|&(cell, _)| cell as usize)
    }

    pub fn bytes(&self) -> usize {
        let Self { groups, outlets, means, lines, rows, segments, points, bytes, patches, .. } = self;
        let joints = size_of_val(&groups[..]) + size_of_val(&outlets[..]) + size_of_val(&means[..]);
        let tables = size_of_val(&lines[..]) + size_of_val(&rows[..]) + size_of_val(&segments[..]);
        size_of::<Self>() + joints + tables + points.len() + bytes.len() + size_of_val(&patches[..])
    }

    /// Works out its groups and outlets from each block that moves, with its moving lanes.
    fn set_outlets(&mut self, blocks: &[(u16, u8)]) {
        let (mut groups, mut outlets, mut joints) = (Vec::<Group>::new(), Vec::new(), 0);
        for &(block, lanes) in blocks {
            let first = joints;
            joints += lanes.count_ones() as usize;
            let last_group = (joints - 1) / LANES;
            groups.resize(last_group + 1, Group { outlets_end: outlets.len() as u16, blocks: BlockSet::default() });
            let own = BlockSet::of_joints([usize::from(block) * LANES]);
            groups[first / LANES..].iter_mut().for_each(|group| group.blocks = group.blocks.with(own));
            let low = (first + LANES - last_group / BATCH * BATCH * LANES) as u8;
            outlets.push(Outlet { block, lanes, firsts: [low, low + (lanes & 15).count_ones() as u8] });
            groups[last_group].outlets_end = outlets.len() as u16;
        }
        (self.groups, self.outlets) = (groups.into(), outlets.into());
    }

    /// Works out where its segments lie from their widths. None unless they fill its bytes exactly.
    fn find_segments(&self, frames: usize) -> Option<Box<[Segment]>> {
        let (mut end, mut segments) = (0, Vec::new());
        for first_frame in (0..frames - 1).step_by(1 << self.segment_shift) {
            let widths = self.bytes.get(end..)?.get(..4 * self.rows.len())?;
            let frame_bytes =
                widths.iter().map(|&both| usize::from((both & 15) + (both >> 4))).sum::<usize>().div_ceil(8);
            segments.push(Segment { first_byte: end.try_into().ok()?, frame_bytes: frame_bytes as u32 });
            end += widths.len() + frame_bytes * (frames - first_frame).min((1 << self.segment_shift) + 1);
        }
        (end + PADDING == self.bytes.len()).then(|| segments.into())
    }
}
