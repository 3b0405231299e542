//! A clip as it is played: frames with joints across SIMD lanes, sampled and mixed in one pass with no state.

use std::ops::Range;

use fearless_simd::{f32x8, prelude::*};
use glam::{Quat, Vec4};

use super::arcs::{Mix, put};
use super::bytes::ByteFrames;
use super::compact::{Compact, Cursor};
use super::grid::{Between, Grid};
use super::raw::{Curve, Target};
use super::shorts::ShortFrames;
use crate::math::lanes::{LANES, Quats, Row};
use crate::math::{count_leading, quat};
use crate::pose::{Block, BlockSet, Layout, Pose};

/// For each lane, the row that is 1 there and 0 elsewhere.
pub(super) static ONE_LANE: [Row; LANES] = {
    let (mut rows, mut lane) = ([Row::ZERO; LANES], 0);
    while lane < LANES {
        rows[lane].0[lane] = 1.0;
        lane += 1;
    }
    rows
};

/// Blocks whose rotations are kept as they are.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Exact {
    /// Their places in a pose.
    pub blocks: Vec<u16>,
    /// Each frame has all of them together.
    pub frames: Vec<[Row; 4]>,
}

impl Exact {
    #[inline(always)]
    fn add_to<S: Simd, const EMPTY: bool>(&self, sums: &mut [Block], wanted: BlockSet, frame: usize, mix: &Mix<S>) {
        let (simd, count) = (mix.weight.token(), self.blocks.len());
        let (from, to) = self.frames[frame * count..][..2 * count].split_at(count);
        for (&block, (from, to)) in self.blocks.iter().zip(from.iter().zip(to)) {
            if wanted.has(block.into()) {
                let (from, to) = (Quats::load(simd, from), Quats::load(simd, to));
                let [a, b] = mix.along_arc(-from.dot(to) + 1.0);
                mix.put::<EMPTY>(&mut sums[usize::from(block)], from.scale(a).plus(to.scale(b)));
            }
        }
    }
}

/// The frames of one row, or of one cell, of a pose.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Stream {
    pub row: u32,
    pub lane: Option<u8>,
    pub level: u8,
    pub first: usize,
}

/// A curve that no level follows closely enough. Its lanes in the frames are zero.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Sparse {
    pub target: Target,
    pub curve: Curve,
    pub rest: Vec4,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Frames {
    pub(super) layout: Layout,
    pub(super) grid: Grid,
    /// Each block's rotations are in one of these five. Those that are still have one frame.
    pub(super) still: Exact,
    pub(super) exact: Exact,
    pub(super) shorts: ShortFrames,
    pub(super) rounded: ByteFrames,
    pub(super) compact: Option<Box<Compact>>,
    /// Stretches of intervals in which these stand in for all but the still blocks, in order.
    pub(super) odd: Box<[(Range<usize>, Exact)]>,
    pub(super) constant_rows: Vec<(u32, Row)>,
    pub(super) streams: Vec<Stream>,
    pub(super) rows: Vec<Row>,
    pub(super) cells: Vec<f32>,
    pub(super) sparse: Vec<Sparse>,
    /// The blocks whose translations or scales it changes.
    pub(super) moved: BlockSet,
}

/// A pose that a clip is added to.
pub(crate) struct Sum<'a> {
    pub pose: &'a mut Pose,
    /// Nothing has been added to it. It has the rig's layout, and any numbers.
    pub empty: bool,
    /// The blocks whose rotations are needed. The others' may be left with any numbers.
    pub blocks: BlockSet,
}

/// A frame of one level, with the shares of it and of the next.
#[derive(Clone, Copy)]
struct Tap {
    frame: usize,
    shares: [f32; 2],
}

impl Tap {
    #[inline(always)]
    fn new(between: Between, level: u8) -> Self {
        let Between { frame, fraction } = if level == 0 { between } else { between.at_level(level) };
        Self { frame, shares: [1.0 - fraction, fraction] }
    }

    #[inline(always)]
    fn weighted(self, weight: f32) -> Self {
        Self { shares: [self.shares[0] * weight, self.shares[1] * weight], ..self }
    }
}

impl Frames {
    /// `sum += weight * clip(time)`, where `time` is on the file's clock.
    #[inline(always)]
    pub fn add_to<S: Simd>(&self, simd: S, into: Sum, (time, between): (f64, Between), weight: f32) {
        let Sum { pose: sum, empty, blocks } = into;
        if empty {
            self.add_frames::<_, true>(simd, sum, blocks, between, weight);
        } else {
            self.add_frames::<_, false>(simd, sum, blocks, between, weight);
        }
        for sparse in &self.sparse {
            sparse.add_to(self.layout, sum, time, weight);
        }
    }

    #[inline(always)]
    fn add_frames<S: Simd, const EMPTY: bool>(
        &self,
        simd: S,
        sum: &mut Pose,
        wanted: BlockSet,
        between: Between,
        weight: f32,
    ) {
        if EMPTY {
            sum.clear_linear();
        }
        let (sums, weights) = (sum.rotations_mut(), f32x8::splat(simd, weight));
        for (&block, turns) in self.still.blocks.iter().zip(&self.still.frames) {
            put::<S, EMPTY>(&mut sums[usize::from(block)], Quats::load(simd, turns).scale(weights), weights);
        }
        let odd = self.odd.last().filter(|last| between.frame < last.0.end).and_then(|_| self.odd_at(between.frame));
        if odd.is_none() && !self.shorts.blocks.is_empty() {
            self.shorts.add_to::<S, EMPTY>(simd, (sums, wanted), between, weight);
        }
        if odd.is_none() && !self.rounded.blocks.is_empty() {
            self.rounded.add_to::<S, EMPTY>(sums, wanted, between.frame, &Mix::new(simd, between.fraction, weight));
        }
        if odd.is_some() || !self.exact.blocks.is_empty() || self.compact.is_some() {
            self.add_apart::<S, EMPTY>(simd, (sum, wanted), (between, odd), weight);
        }
        let coarsest = Tap::new(between, 0).weighted(weight);
        let rows = sum.rows_within(self.moved);
        for (place, row) in &self.constant_rows {
            let sum = &mut rows[*place as usize];
            sum.store(sum.load(simd) + row.load(simd) * weight);
        }
        for stream in &self.streams {
            let tap = if stream.level == 0 { coarsest } else { Tap::new(between, stream.level).weighted(weight) };
            let weights = tap.shares;
            let sum = &mut rows[stream.row as usize];
            let value = match stream.lane {
                None => {
                    let pair = &self.rows[stream.first + tap.frame..][..2];
                    pair[0].load(simd) * weights[0] + pair[1].load(simd) * weights[1]
                }
                // Writing the one cell would stall the next load of its row.
                Some(lane) => {
                    let pair = &self.cells[stream.first + tap.frame..][..2];
                    ONE_LANE[usize::from(lane) % LANES].load(simd) * (pair[0] * weights[0] + pair[1] * weights[1])
                }
            };
            sum.store(sum.load(simd) + value);
        }
    }

    /// Adds what is exact or compact. As part of its caller, it would slow the usual clips down.
    #[inline(never)]
    fn add_apart<S: Simd, const EMPTY: bool>(
        &self,
        simd: S,
        (sum, wanted): (&mut Pose, BlockSet),
        (between, odd): (Between, Option<(&Exact, usize)>),
        weight: f32,
    ) {
        simd.vectorize(
            #[inline(always)]
            || {
                let (sums, mix) = (sum.rotations_mut(), Mix::new(simd, between.fraction, weight));
                let (exact, frame) = odd.unwrap_or((&self.exact, between.frame));
                exact.add_to::<S, EMPTY>(sums, wanted, frame, &mix);
                let Some(compact) = &self.compact else { return };
                let mut cursor = Cursor::new(simd, compact, between.frame);
                match odd {
                    None => compact.add_rotations::<S, EMPTY>((sums, wanted), &mut cursor, &mix),
                    Some(_) => compact.skip_rotations(&mut cursor),
                }
                let weights = Tap::new(between, 0).weighted(weight).shares;
                compact.add_lines(simd, sum.rows_within(self.moved), &mut cursor, weights);
            },
        );
    }

    /// The odd stretch that an interval lies in, and its place there.
    #[inline(never)]
    fn odd_at(&self, interval: usize) -> Option<(&Exact, usize)> {
        let (intervals, exact) = self.odd.get(count_leading(&self.odd, |(own, _)| own.end <= interval))?;
        intervals.contains(&interval).then(|| (exact, interval - intervals.start))
    }

    /// One float channel's difference from its rest, and its coverage, with no pose to fill.
    pub fn float(&self, channel: usize, (time, between): (f64, Between)) -> [f32; 2] {
        let constant = |cell: usize| {
            let place = self.constant_rows.binary_search_by_key(&(cell / LANES), |(row, _)| *row as usize);
            place.map_or(0.0, |place| self.constant_rows[place].1.0[cell % LANES])
        };
        let (cell, lane) = (self.layout.float_cell(channel), channel % LANES);
        let is_own = |stream: &&Stream| {
            stream.row as usize == cell / LANES && stream.lane.is_none_or(|own| usize::from(own) == lane)
        };
        let moving = self.streams.iter().find(is_own).map_or(0.0, |stream| {
            let Tap { frame, shares } = Tap::new(between, stream.level);
            let at = |place: usize| if stream.lane.is_some() { self.cells[place] } else { self.rows[place].0[lane] };
            at(stream.first + frame) * shares[0] + at(stream.first + frame + 1) * shares[1]
        });
        let moving = moving + self.compact.as_ref().map_or(0.0, |compact| compact.cell(cell, between));
        let sparse = self.sparse.iter().find(|sparse| sparse.target == Target::Float(channel));
        let sparse = sparse.map_or(0.0, |sparse| sparse.curve.sample(time).x - sparse.rest.x);
        [constant(cell) + moving + sparse, constant(self.layout.coverage_cell(channel))]
    }

    pub fn bytes(&self) -> usize {
        fn of<T>(items: &[T]) -> usize {
            size_of_val(items)
        }
        let sparse = self.sparse.iter().map(|Sparse { curve, .. }| {
            size_of::<Sparse>() + of(&curve.times) + of(&curve.values) + of(&curve.tangents)
        });
        let exact = [&self.still, &self.exact].into_iter().chain(self.odd.iter().map(|(_, exact)| exact));
        let exact = of(&self.odd) + exact.map(|exact| of(&exact.blocks) + of(&exact.frames)).sum::<usize>();
        let rounded =
            self.shorts.bytes() + self.rounded.bytes() + self.compact.as_ref().map_or(0, |compact| compact.bytes());
        let others = of(&self.constant_rows) + of(&self.streams) + of(&self.rows) + of(&self.cells);
        size_of::<Self>() + self.grid.bytes() + exact + rounded + others + sparse.sum::<usize>()
    }

    /// The blocks that `moved` has to hold.
    pub(super) fn find_moved(&self) -> BlockSet {
        let compact = self.compact.iter().flat_map(|compact| compact.cells()).map(|cell| (cell / LANES) as u32);
        let rows = self.constant_rows.iter().map(|(row, _)| *row).chain(self.streams.iter().map(|stream| stream.row));
        let of_joints =
            rows.chain(compact).map(|row| row as usize).filter(|&row| row * LANES < self.layout.float_cell(0));
        of_joints.map(BlockSet::of_row).fold(BlockSet::default(), BlockSet::with)
    }
}

impl Sparse {
    #[inline(never)]
    fn add_to(&self, layout: Layout, sum: &mut Pose, time: f64, weight: f32) {
        let value = self.curve.sample(time);
        if let Target::Rotation(joint) = self.target {
            let so_far = sum.rotation(joint);
            sum.set_rotation(joint, so_far + quat::toward(so_far, Quat::from_vec4(value)) * weight);
        }
        for (axis, cell) in cells_of(layout, self.target) {
            sum.cells_mut()[cell] += (value[axis] - self.rest[axis]) * weight;
        }
    }
}

/// The axes of a target that mixes linearly, each with its cell in a pose.
pub(super) fn cells_of(layout: Layout, target: Target) -> impl Iterator<Item = (usize, usize)> {
    (0..target.width()).filter_map(move |axis| match target {
        Target::Translation(joint) => Some((axis, Layout::translation_cell(joint, axis))),
        Target::Scale(joint) => Some((axis, Layout::scale_cell(joint, axis))),
        Target::Float(channel) => Some((axis, layout.float_cell(channel))),
        Target::Rotation(_) => None,
    })
}
