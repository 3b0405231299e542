//! A clip as it is played: frames with joints across SIMD lanes, sampled and mixed in one pass with no state.

use bytemuck::{Pod, Zeroable};
use fearless_simd::{dispatch, f32x8, i16x8, prelude::*};
use glam::{Quat, Vec4};

use super::grid::{Between, Grid, LEVELS};
use super::raw::{Curve, Target};
use crate::math::lanes::{LANES, Quats, Row};
use crate::math::{SimdLevel, quat};
use crate::pose::mix::add_rotations;
use crate::pose::{Layout, Pose};

pub(super) const NARROW_ONE: f32 = 32767.0;

/// Eight rotations in one cache line.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(64))]
pub(super) struct Narrow(pub [[i16; LANES]; 4]);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Storage {
    /// One frame in `wide`.
    Constant,
    Wide,
    Narrow,
}

/// The frames of one block's rotations.
#[derive(Clone, Copy, Debug)]
pub(super) struct Rotations {
    pub storage: Storage,
    pub level: u8,
    pub first: usize,
}

/// The frames of one row, or of one cell, of a pose.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stream {
    pub place: u32,
    pub level: u8,
    pub first: usize,
}

/// A curve that no level follows closely enough. Its lanes in the frames are zero.
#[derive(Clone, Debug)]
pub(super) struct Sparse {
    pub target: Target,
    pub curve: Curve,
    pub rest: Vec4,
}

#[derive(Clone, Debug)]
pub(crate) struct Frames {
    pub(super) layout: Layout,
    pub(super) grid: Grid,
    pub(super) finest_level: usize,
    pub(super) rotations: Vec<Rotations>,
    pub(super) wide: Vec<[Row; 4]>,
    pub(super) narrow: Vec<Narrow>,
    pub(super) constant_rows: Vec<(u32, Row)>,
    pub(super) row_streams: Vec<Stream>,
    pub(super) rows: Vec<Row>,
    pub(super) cell_streams: Vec<Stream>,
    pub(super) cells: Vec<f32>,
    pub(super) sparse: Vec<Sparse>,
}

/// A pose that a clip is added to.
pub(crate) struct Sum<'a> {
    pub pose: &'a mut Pose,
    /// It has no rotations yet.
    pub empty: bool,
    /// The blocks whose rotations are needed, if not all.
    pub blocks: Option<&'a [bool]>,
}

/// A frame of one level, with the weights of it and of the next.
#[derive(Clone, Copy, Default)]
struct Tap {
    frame: usize,
    weights: [f32; 2],
    narrow_weights: [f32; 2],
}

impl Frames {
    /// `sum += weight * clip(time)`, with `time` on the file's clock.
    #[inline]
    pub fn add_to(&self, level: SimdLevel, into: Sum, time: f64, weight: f32) {
        let Sum { pose: sum, empty, blocks } = into;
        let mut taps = [Tap::default(); LEVELS];
        let mut between = self.grid.locate(time);
        for tap in &mut taps[..=self.finest_level] {
            let Between { frame, fraction } = between;
            let weights = [weight * (1.0 - fraction), weight * fraction];
            *tap = Tap { frame, weights, narrow_weights: weights.map(|weight| weight * (1.0 / NARROW_ONE)) };
            between = between.finer();
        }
        dispatch!(level.0, simd => self.add_frames(simd, Sum { pose: sum, empty, blocks }, &taps, weight));
        for sparse in &self.sparse {
            sparse.add_to(self.layout, sum, time, weight);
        }
    }

    #[inline(always)]
    fn add_frames<S: Simd>(&self, simd: S, into: Sum, taps: &[Tap; LEVELS], weight: f32) {
        let Sum { pose: sum, empty, blocks } = into;
        let tap = |level: u8| &taps[usize::from(level) % LEVELS];
        for (index, (sum, block)) in sum.parts_mut().0.iter_mut().zip(&self.rotations).enumerate() {
            if blocks.is_some_and(|blocks| !blocks[index]) {
                continue;
            }
            let tap = tap(block.level);
            let weighted = match block.storage {
                Storage::Constant => Quats::load(simd, &self.wide[block.first]).scale(f32x8::splat(simd, weight)),
                Storage::Wide => {
                    let pair = &self.wide[block.first + tap.frame..][..2];
                    between(Quats::load(simd, &pair[0]), Quats::load(simd, &pair[1]), tap.weights)
                }
                Storage::Narrow => {
                    let pair = &self.narrow[block.first + tap.frame..][..2];
                    between(pair[0].load(simd), pair[1].load(simd), tap.narrow_weights)
                }
            };
            if empty {
                weighted.store(&mut sum.rotation)
            } else {
                add_rotations(simd, &mut sum.rotation, weighted, f32x8::splat(simd, weight))
            }
        }
        let rows = sum.rows_mut();
        for (place, row) in &self.constant_rows {
            let sum = &mut rows[*place as usize];
            sum.store(sum.load(simd) + row.load(simd) * weight);
        }
        for stream in &self.row_streams {
            let (tap, sum) = (tap(stream.level), &mut rows[stream.place as usize]);
            let pair = &self.rows[stream.first + tap.frame..][..2];
            sum.store(sum.load(simd) + (pair[0].load(simd) * tap.weights[0] + pair[1].load(simd) * tap.weights[1]));
        }
        let cells = sum.cells_mut();
        for stream in &self.cell_streams {
            let tap = tap(stream.level);
            let pair = &self.cells[stream.first + tap.frame..][..2];
            cells[stream.place as usize] += pair[0] * tap.weights[0] + pair[1] * tap.weights[1];
        }
    }

    pub fn bytes(&self) -> usize {
        fn of<T>(items: &[T]) -> usize {
            size_of_val(items)
        }
        let sparse = self.sparse.iter().map(|Sparse { curve, .. }| {
            size_of::<Sparse>() + of(&curve.times) + of(&curve.values) + of(&curve.tangents)
        });
        let tables = of(&self.rotations) + of(&self.constant_rows) + of(&self.row_streams) + of(&self.cell_streams);
        let frames = of(&self.wide) + of(&self.narrow) + of(&self.rows) + of(&self.cells);
        size_of::<Self>() + self.grid.bytes() + tables + frames + sparse.sum::<usize>()
    }
}

#[inline(always)]
fn between<S: Simd>(from: Quats<S>, to: Quats<S>, weights: [f32; 2]) -> Quats<S> {
    let simd = from.x.token();
    from.scale(f32x8::splat(simd, weights[0])).plus(to.scale(f32x8::splat(simd, weights[1])))
}

impl Narrow {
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

impl Sparse {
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
