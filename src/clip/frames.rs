//! A clip as it is played: frames with joints across SIMD lanes, sampled and mixed in one pass with no state.

use std::ops::{Add, Mul};

use bytemuck::{Pod, Zeroable};
use fearless_simd::{f32x8, i8x16, i16x8, prelude::*};
use glam::{Quat, Vec4};

use super::grid::{Between, Grid};
use super::raw::{Curve, Target};
use crate::math::lanes::{LANES, Quats, Row};
use crate::math::quat;
use crate::pose::mix::add_rotations;
use crate::pose::{Block, BlockSet, Layout, Pose};

pub(super) const NARROW_ONE: f32 = 32767.0;

/// For each lane, the row that is 1 there and 0 elsewhere.
static ONE_LANE: [Row; LANES] = {
    let (mut rows, mut lane) = ([Row::ZERO; LANES], 0);
    while lane < LANES {
        rows[lane].0[lane] = 1.0;
        lane += 1;
    }
    rows
};

/// Eight rotations in one cache line.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C, align(64))]
pub(super) struct Narrow(pub [[i16; LANES]; 4]);

/// Eight rotations that stray little, as steps from the middle of their [`Span`].
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C, align(32))]
pub(super) struct Small(pub [[i8; LANES]; 4]);

/// The middle of each number's values, and what one step from it is worth.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Span {
    pub middle: [Row; 4],
    pub step: [Row; 4],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Storage {
    /// One frame in `wide`.
    Constant,
    Wide,
    Narrow,
    Small,
}

/// The rotations of neighbouring blocks that are stored alike. Each frame holds all of them together.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Rotations {
    pub block: u16,
    pub blocks: u16,
    pub storage: Storage,
    pub level: u8,
    /// Whether a joint turns so fast that a straight line between two frames would not do.
    pub arcs: bool,
    pub first: usize,
    pub first_span: u16,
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

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Frames {
    pub(super) layout: Layout,
    pub(super) grid: Grid,
    pub(super) rotations: Vec<Rotations>,
    pub(super) wide: Vec<[Row; 4]>,
    pub(super) narrow: Vec<Narrow>,
    pub(super) small: Vec<Small>,
    pub(super) spans: Vec<Span>,
    pub(super) constant_rows: Vec<(u32, Row)>,
    pub(super) streams: Vec<Stream>,
    pub(super) rows: Vec<Row>,
    pub(super) cells: Vec<f32>,
    pub(super) sparse: Vec<Sparse>,
    /// The blocks of `constant_rows` and `streams`.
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

/// The weights of two frames' rotations, as series in how far their dot product is below 1.
#[derive(Clone, Copy)]
struct Mix<S: Simd> {
    series: [[f32x8<S>; 3]; 2],
    /// What the frames' numbers are to be multiplied by.
    unit: f32,
    arcs: bool,
}

impl<S: Simd> Mix<S> {
    #[inline(always)]
    fn new(simd: S, tap: Tap, weight: f32, unit: f32, arcs: bool) -> Self {
        let (from, to) = (f32x8::splat(simd, tap.shares[0]), f32x8::splat(simd, tap.shares[1]));
        let (first, second) = (from * (weight * unit), to * (weight * unit));
        let series = if arcs { [arc_series(from, first), arc_series(to, second)] } else { [[first; 3], [second; 3]] };
        Self { series, unit, arcs }
    }

    #[inline(always)]
    fn between(&self, from: Quats<S>, to: Quats<S>) -> Quats<S> {
        let [a, b] = self.series;
        if !self.arcs {
            return from.scale(a[0]).plus(to.scale(b[0]));
        }
        let apart = f32x8::splat(from.x.token(), 1.0) - from.dot(to) * (self.unit * self.unit);
        from.scale(a[0] + apart * (a[1] + apart * a[2])).plus(to.scale(b[0] + apart * (b[1] + apart * b[2])))
    }
}

/// The first terms of a spherical interpolation's weight, `sin(share * angle) / sin(angle)`, in `1 - cos(angle)`, given
/// the first.
#[inline(always)]
pub(super) fn arc_series<T: Copy + Mul<Output = T> + Mul<f32, Output = T> + Add<f32, Output = T>>(
    share: T,
    first: T,
) -> [T; 3] {
    let square = share * share;
    let second = first * (square * (-1.0 / 3.0) + 1.0 / 3.0);
    [first, second, second * (square * -0.1 + 0.4)]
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
        let blocks = sum.rotations_mut();
        for run in &self.rotations {
            let tap = Tap::new(between, run.level);
            let places = usize::from(run.block)..usize::from(run.block) + usize::from(run.blocks);
            let (wanted, sums) = (wanted.from(places.start), &mut blocks[places]);
            if !wanted.has_any_below(sums.len()) {
                continue;
            }
            let (count, first) = (sums.len(), run.first + tap.frame * sums.len());
            match run.storage {
                Storage::Constant => {
                    for (sum, frame) in sums.iter_mut().zip(&self.wide[run.first..]) {
                        put::<S, EMPTY>(sum, Quats::load(simd, frame).scale(f32x8::splat(simd, weight)), weight);
                    }
                }
                Storage::Wide => {
                    let mix = Mix::new(simd, tap, weight, 1.0, run.arcs);
                    let (from, to) = self.wide[first..][..2 * count].split_at(count);
                    for (index, (sum, (from, to))) in sums.iter_mut().zip(from.iter().zip(to)).enumerate() {
                        if wanted.has(index) {
                            let (from, to) = (Quats::load(simd, from), Quats::load(simd, to));
                            put::<S, EMPTY>(sum, mix.between(from, to), weight);
                        }
                    }
                }
                Storage::Narrow => {
                    let mix = Mix::new(simd, tap, weight, 1.0 / NARROW_ONE, run.arcs);
                    let (from, to) = self.narrow[first..][..2 * count].split_at(count);
                    for (index, (sum, (from, to))) in sums.iter_mut().zip(from.iter().zip(to)).enumerate() {
                        if wanted.has(index) {
                            let (from, to) = (from.load(simd), to.load(simd));
                            put::<S, EMPTY>(sum, mix.between(from, to), weight);
                        }
                    }
                }
                Storage::Small => {
                    let mix = Mix::new(simd, tap, weight, 1.0, false);
                    let (from, to) = self.small[first..][..2 * count].split_at(count);
                    let frames = from.iter().zip(to).zip(&self.spans[run.first_span.into()..]);
                    for (index, (sum, ((from, to), span))) in sums.iter_mut().zip(frames).enumerate() {
                        if wanted.has(index) {
                            let (Quats { x, y, z, w }, step) =
                                (mix.between(from.load(simd), to.load(simd)), Quats::load(simd, &span.step));
                            let steps = Quats { x: x * step.x, y: y * step.y, z: z * step.z, w: w * step.w };
                            let middle = Quats::load(simd, &span.middle).scale(f32x8::splat(simd, weight));
                            put::<S, EMPTY>(sum, middle.plus(steps), weight);
                        }
                    }
                }
            }
        }
        let rows = sum.rows_within(self.moved);
        for (place, row) in &self.constant_rows {
            let sum = &mut rows[*place as usize];
            sum.store(sum.load(simd) + row.load(simd) * weight);
        }
        let coarsest = Tap::new(between, 0).weighted(weight);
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
        let tables = of(&self.rotations) + of(&self.constant_rows) + of(&self.streams);
        let frames =
            of(&self.wide) + of(&self.narrow) + of(&self.small) + of(&self.spans) + of(&self.rows) + of(&self.cells);
        size_of::<Self>() + self.grid.bytes() + tables + frames + sparse.sum::<usize>()
    }
}

/// Adds rotations that have been multiplied by `weight`, or puts them in place of the block's.
#[inline(always)]
fn put<S: Simd, const EMPTY: bool>(sum: &mut Block, weighted: Quats<S>, weight: f32) {
    let simd = weighted.x.token();
    if EMPTY {
        weighted.store(&mut sum.rotation);
    } else {
        add_rotations(simd, &mut sum.rotation, weighted, f32x8::splat(simd, weight));
    }
}

impl Narrow {
    #[inline(always)]
    fn load<S: Simd>(&self, simd: S) -> Quats<S> {
        #[inline(always)]
        fn row<S: Simd>(simd: S, row: &[i16; LANES]) -> f32x8<S> {
            widened(i16x8::load_array_ref(simd, row))
        }
        let [x, y, z, w] = &self.0;
        Quats { x: row(simd, x), y: row(simd, y), z: row(simd, z), w: row(simd, w) }
    }
}

impl Small {
    #[inline(always)]
    fn load<S: Simd>(&self, simd: S) -> Quats<S> {
        #[inline(always)]
        fn rows<S: Simd>(simd: S, rows: &[i8; 2 * LANES]) -> (f32x8<S>, f32x8<S>) {
            let (first, second) = i8x16::load_array_ref(simd, rows).widen();
            (widened(first), widened(second))
        }
        let [first, second]: &[[i8; 2 * LANES]; 2] = bytemuck::cast_ref(&self.0);
        let ((x, y), (z, w)) = (rows(simd, first), rows(simd, second));
        Quats { x, y, z, w }
    }
}

#[inline(always)]
fn widened<S: Simd>(row: i16x8<S>) -> f32x8<S> {
    let (low, high) = row.widen();
    low.combine(high).to_float()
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
