//! Turns curves into frames: it chooses their times, and has them rounded to what is left of the tolerance.

use std::collections::BTreeMap;
use std::ops::Range;

use glam::{Quat, Vec4};

use super::arcs::straight_error;
use super::budget::Budget;
use super::bytes::{ByteFrames, finest_rounding};
use super::compact::{Fitted, Line};
use super::frames::{Exact, Frames, Sparse, Stream, cells_of};
use super::grid::{Grid, Knots};
use super::raw::{Curve, Curves, Target};
use super::refine::{Follower, refined};
use super::rounding::{Judge, Packed, Turns};
use super::shorts::{SHORT_RADIANS, ShortFrames, Shorts};
use super::{Storage, odd};
use crate::math::lanes::{LANES, Row};
use crate::math::quat;
use crate::rig::Rig;

/// With fewer moving cells than this in a row, storing and sampling them one by one is cheaper.
const CELLS_FOR_A_ROW: usize = 3;
/// With so few frames, the tables for reading rounded ones would take more than they save.
const FEW_FRAMES: usize = 4;
/// A block is stored as bytes, which take twice as long to sample, only if those come to less than this share of shorts,
/// and save so much.
const DENSE: f32 = 0.62;
const LEAST_SAVING: usize = 2048;
/// The share of the tolerance that each joint is given at first, which suits most humanoids.
const FIRST_SHARE: f32 = 0.4;

/// How one curve is stored. One that stays at rest has no form.
#[derive(Clone, Copy)]
enum Form<'a> {
    Constant(Vec4),
    /// A rotation's level is 0.
    Moving {
        curve: &'a Curve,
        level: usize,
    },
    Sparse,
}

/// A clip whose frames' times have been chosen.
struct Packer<'a> {
    rig: &'a Rig,
    curves: &'a Curves,
    budget: Budget,
    knots: Knots,
    forms: BTreeMap<Target, Form<'a>>,
    /// How far each curve is from its form before any rounding, in its own units.
    errors: BTreeMap<Target, f32>,
}

/// Packs the part of the curves from `start` to `end`, and says how far that has moved a point at most.
pub(super) fn pack(rig: &Rig, curves: &Curves, (start, end): (f64, f64), tolerance: f32, storage: Storage) -> Packed {
    let mut packer = Packer::new(rig, curves, (start, end), tolerance, storage);
    let turns = packer.turns();
    let moving = Vec::from_iter(
        (0..rig.rest().layout().blocks).filter(|&block| joints_of(block).any(|joint| turns.moves(joint))),
    );
    let others = packer.others(&turns, &moving);
    let exact = Frames { exact: exact(&turns, &moving, 0..turns.frames), ..others.clone() };
    let exact_error = packer.budget.spent(rig, &packer.errors).into_iter().fold(0.0, f32::max);
    if turns.frames <= FEW_FRAMES {
        return (exact, exact_error);
    }
    let stretches = odd::odd_stretches(&turns, &packer.knots);
    let kept = |own: &Range<usize>| (own.clone(), self::exact(&turns, &moving, own.start..own.end + 1));
    let others = Frames { odd: stretches.iter().map(kept).collect(), ..others };
    let turns = if stretches.is_empty() { turns } else { odd::without(&turns, &stretches) };
    let compact = (storage == Storage::Compact).then(|| packer.compact(&turns, &exact, &others)).flatten();
    // A long clip is always smaller compact, if it can be so at all.
    let is_settled =
        moving.is_empty() || compact.as_ref().is_some_and(|(compact, _)| 8 * compact.bytes() < exact.bytes());
    let rounded = (!is_settled).then(|| packer.rounded(&turns, &moving, &exact, &others)).flatten();
    rounded
        .into_iter()
        .chain(compact)
        .fold((exact, exact_error), |best, other| if other.0.bytes() < best.0.bytes() { other } else { best })
}

fn joints_of(block: usize) -> Range<usize> {
    block * LANES..(block + 1) * LANES
}

fn exact(turns: &Turns, blocks: &[usize], frames: Range<usize>) -> Exact {
    let mut all = Vec::with_capacity(frames.len() * blocks.len());
    for (frame, block) in frames.flat_map(|frame| blocks.iter().map(move |block| (frame, block))) {
        let lanes: [_; LANES] = std::array::from_fn(|lane| turns.at(block * LANES + lane, frame).to_array());
        all.push([0, 1, 2, 3].map(|axis| Row(lanes.map(|numbers| numbers[axis]))));
    }
    Exact { blocks: blocks.iter().map(|&block| block as u16).collect(), frames: all }
}

impl<'a> Packer<'a> {
    fn new(rig: &'a Rig, curves: &'a Curves, (start, end): (f64, f64), tolerance: f32, storage: Storage) -> Self {
        let budget = Budget::new(rig, curves, tolerance);
        let (mut forms, mut errors, mut moving) = (BTreeMap::new(), BTreeMap::new(), Vec::new());
        for (&target, curve) in curves {
            let (allowed, first) = (budget.interpolation(target, curve), curve.sample(start));
            let (from_rest, from_first) = (curve.spread(target.rest(rig)), curve.spread(first));
            if from_rest <= budget.negligible(target, curve) {
                errors.insert(target, from_rest);
            } else if start == end || from_first <= allowed {
                forms.insert(target, Form::Constant(first));
                errors.insert(target, from_first);
            } else {
                moving.push((target, Follower::new(curve, allowed)));
            }
        }
        let knots = Knots::new(start, end, &Vec::from_iter(moving.iter().map(|(_, follower)| follower.curve)));
        // Curves that share their frames split the intervals that any of them needs to. The others have their own levels.
        let (sharing, own): (Vec<_>, Vec<_>) =
            moving.into_iter().partition(|(target, _)| target.is_rotation() || storage == Storage::Compact);
        let mut settle = |target, curve, found: Option<(usize, f32)>| {
            forms.insert(target, found.map_or(Form::Sparse, |(level, _)| Form::Moving { curve, level }));
            errors.extend(found.map(|(_, error)| (target, error)));
        };
        let mut levels = vec![0; knots.frames(0) - 1];
        for (target, follower) in sharing {
            let found = follower.levels(&knots);
            levels
                .iter_mut()
                .zip(found.iter().flat_map(|(own, _)| own))
                .for_each(|(level, own)| *level = *own.max(level));
            settle(target, follower.curve, found.map(|(_, error)| (0, error)));
        }
        let knots = refined(&knots, levels);
        own.into_iter().for_each(|(target, follower)| settle(target, follower.curve, follower.level(&knots)));
        Self { rig, curves, budget, knots, forms, errors }
    }

    fn turns(&self) -> Turns<'a> {
        let (rig, frames) = (self.rig, self.knots.frames(0));
        let of_joint = |target: Target| match self.forms.get(&target).copied() {
            None => vec![Quat::from_vec4(target.rest(rig))],
            Some(Form::Constant(value)) => vec![quat::toward(Quat::IDENTITY, Quat::from_vec4(value))],
            Some(Form::Sparse) => vec![Quat::from_vec4(Vec4::ZERO)],
            Some(Form::Moving { curve, .. }) => {
                let mut own =
                    Vec::from_iter((0..frames).map(|frame| Quat::from_vec4(curve.sample(self.knots.time(0, frame)))));
                quat::make_continuous(&mut own);
                own
            }
        };
        Turns::new(rig, frames, (0..rig.joint_count()).map(Target::Rotation).map(of_joint).collect())
    }

    fn judge<'j>(&'j self, exact: &'j Frames) -> Judge<'j> {
        let (rig, times) = (self.rig, (0..self.knots.frames(0)).map(|frame| self.knots.time(0, frame)).collect());
        Judge {
            rig,
            exact,
            times,
            spent: self.budget.spent(rig, &self.errors),
            tolerance: self.budget.model,
            shell: self.budget.shell,
        }
    }

    /// In the default storage, or None if that cannot meet the tolerance.
    fn rounded(&mut self, turns: &Turns, moving: &[usize], exact: &Frames, others: &Frames) -> Option<Packed> {
        let radians = self.budget.rounding_of_joints(turns, Storage::Fast);
        let most = radians(1.0);
        let is_too_fine = |joint: usize| turns.moves(joint) && finest_rounding(turns.bounds[joint]) > most[joint];
        let (kept, blocks): (Vec<_>, Vec<_>) = moving.iter().partition(|&&block| joints_of(block).any(is_too_fine));
        let mut blocks = Vec::from_iter(blocks.into_iter().map(|block| (block, !self.goes_straight(turns, block))));
        blocks.sort_by_key(|&(_, needs_arcs)| needs_arcs);
        let others = Frames { exact: self::exact(turns, &kept, 0..turns.frames), ..others.clone() };
        let pack = |share: f32| {
            let (radians, most) = (radians(share), radians(2.0 * share));
            let takes_shorts = |&(block, _): &(usize, bool)| {
                let (of_bytes, of_shorts) =
                    (ByteFrames::bytes_of(turns, block, &radians), turns.frames * size_of::<Shorts>());
                let is_dense = of_bytes as f32 > DENSE * of_shorts as f32 || of_bytes + LEAST_SAVING > of_shorts;
                is_dense && most[block * LANES..].iter().take(LANES).all(|&most| most >= SHORT_RADIANS)
            };
            let (of_shorts, of_bytes): (Vec<_>, Vec<_>) = blocks.iter().copied().partition(takes_shorts);
            let places = BTreeMap::from_iter(of_shorts.iter().enumerate().map(|(place, own)| (own.0, place)));
            let (mut shorts, (mut rounded, numbers)) =
                (ShortFrames::new(turns, &of_shorts), ByteFrames::new(turns, &of_bytes, &radians));
            turns.round(|joint, frame, wanted| match (&numbers[joint], places.get(&(joint / LANES))) {
                (Some(numbers), _) => rounded.write(numbers, frame, wanted),
                (None, Some(&place)) => shorts.write((place, joint % LANES), frame, wanted),
                (None, None) => turns.at(joint, frame),
            });
            Some(Frames { shorts, rounded, ..others.clone() })
        };
        self.judge(exact).smallest(FIRST_SHARE, pack)
    }

    /// Whether a block turns slowly enough to be sampled with no arcs. If so, the error of that is counted.
    fn goes_straight(&mut self, turns: &Turns, block: usize) -> bool {
        let error = |joint: usize| {
            let steps = turns.of_joints[joint].windows(2).map(|pair| quat::small_angle(pair[0], pair[1]));
            let target = Target::Rotation(joint);
            (target, self.errors[&target] + straight_error(steps.fold(0.0, f32::max)))
        };
        let errors = Vec::from_iter(joints_of(block).filter(|&joint| turns.moves(joint)).map(error));
        let fits =
            errors.iter().all(|(target, error)| *error <= self.budget.interpolation(*target, &self.curves[target]));
        self.errors.extend(errors.into_iter().filter(|_| fits));
        fits
    }

    /// In the compact storage, or None if that cannot meet the tolerance.
    fn compact(&self, turns: &Turns, exact: &Frames, others: &Frames) -> Option<Packed> {
        let moving = self.cells().1;
        let lines = Vec::from_iter(moving.iter().map(|cell| Line::new(cell.place, cell.values(&self.knots, 0))));
        if lines.is_empty() && exact.exact.blocks.is_empty() {
            return None;
        }
        let (streams, rows, cells) = Default::default();
        let others = Frames { streams, rows, cells, ..others.clone() };
        let radians = self.budget.rounding_of_joints(turns, Storage::Compact);
        let of_lines =
            |share| Vec::from_iter(moving.iter().map(|cell| self.budget.rounding(cell.target, cell.curve, share)));
        let fitted = Fitted::new(turns, &lines, (&radians(FIRST_SHARE), &of_lines(FIRST_SHARE)));
        self.judge(exact).smallest(FIRST_SHARE, |share| {
            let compact = fitted.pack((&radians(share), &of_lines(share)))?;
            let frames = Frames { compact: Some(Box::new(compact)), ..others.clone() };
            Some(Frames { moved: frames.find_moved(), ..frames })
        })
    }

    /// The translations, scales and floats: the constant cells' values by their places, and the moving cells in order.
    fn cells(&self) -> (BTreeMap<usize, f32>, Vec<Cell<'a>>) {
        let (layout, mut constant, mut moving) = (self.rig.rest().layout(), BTreeMap::new(), Vec::new());
        for (&target, &form) in &self.forms {
            for (axis, place) in cells_of(layout, target) {
                let rest = target.rest(self.rig)[axis];
                match form {
                    Form::Constant(value) => _ = constant.insert(place, value[axis] - rest),
                    Form::Moving { curve, level } => moving.push(Cell { place, target, curve, axis, rest, level }),
                    Form::Sparse => {}
                }
            }
        }
        // A channel that is keyed at its rest value has no frames, and still overrides what lies under a layer.
        for &target in self.curves.keys() {
            if let Target::Float(channel) = target {
                constant.insert(layout.coverage_cell(channel), 1.0);
            }
        }
        moving.sort_by_key(|cell| cell.place);
        (constant, moving)
    }

    /// All but the rotations of the `moving` blocks, with nothing rounded.
    fn others(&self, turns: &Turns, moving: &[usize]) -> Frames {
        let (layout, (constant, cells)) = (self.rig.rest().layout(), self.cells());
        let still = Vec::from_iter((0..layout.blocks).filter(|block| moving.binary_search(block).is_err()));
        let sparse = self.forms.iter().filter(|(_, form)| matches!(form, Form::Sparse));
        let sparse = sparse.map(|(&target, _)| Sparse {
            target,
            curve: self.curves[&target].clone(),
            rest: target.rest(self.rig),
        });
        let mut frames = Frames {
            layout,
            grid: Grid::new(&self.knots),
            still: exact(turns, &still, 0..1),
            constant_rows: rows_of(&constant),
            sparse: sparse.collect(),
            ..Frames::default()
        };
        cells.chunk_by(|a, b| a.place / LANES == b.place / LANES).for_each(|row| frames.push_row(&self.knots, row));
        Frames { moved: frames.find_moved(), ..frames }
    }
}

fn rows_of(cells: &BTreeMap<usize, f32>) -> Vec<(u32, Row)> {
    let mut rows = BTreeMap::<u32, Row>::new();
    for (&cell, &value) in cells.iter().filter(|(_, value)| **value != 0.0) {
        rows.entry((cell / LANES) as u32).or_default().0[cell % LANES] = value;
    }
    rows.into_iter().collect()
}

/// One moving cell of a pose.
struct Cell<'a> {
    place: usize,
    target: Target,
    curve: &'a Curve,
    axis: usize,
    rest: f32,
    level: usize,
}

impl Cell<'_> {
    fn values(&self, knots: &Knots, level: usize) -> Vec<f32> {
        (0..knots.frames(level))
            .map(|frame| self.curve.sample(knots.time(level, frame))[self.axis] - self.rest)
            .collect()
    }
}

impl Frames {
    fn push_row(&mut self, knots: &Knots, cells: &[Cell]) {
        let row = (cells[0].place / LANES) as u32;
        if cells.len() < CELLS_FOR_A_ROW {
            for cell in cells {
                let lane = Some((cell.place % LANES) as u8);
                self.streams.push(Stream { row, lane, level: cell.level as u8, first: self.cells.len() });
                self.cells.extend(cell.values(knots, cell.level));
            }
            return;
        }
        let (level, first) = (cells.iter().map(|cell| cell.level).max().unwrap_or(0), self.rows.len());
        self.streams.push(Stream { row, lane: None, level: level as u8, first });
        self.rows.resize(first + knots.frames(level), Row::ZERO);
        for cell in cells {
            let rows = self.rows[first..].iter_mut().zip(cell.values(knots, level));
            rows.for_each(|(row, value)| row.0[cell.place % LANES] = value);
        }
    }
}
