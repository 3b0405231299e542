//! Turns curves into frames, choosing each one's level and precision to stay within the tolerance.

use std::collections::BTreeMap;

use glam::{Quat, Vec4};

use super::budget::Budget;
use super::frames::{Frames, Sparse, Stream, arc_series, cells_of};
use super::grid::Grid;
use super::raw::{Curve, Curves, Target};
use crate::math::lanes::{LANES, Row};
use crate::math::quat;
use crate::pose::BlockSet;
use crate::rig::Rig;

/// With fewer moving cells than this in a row, storing and sampling them one by one is cheaper.
const CELLS_FOR_A_ROW: usize = 3;

/// How one curve is stored.
#[derive(Clone, Copy)]
pub(super) enum Form<'a> {
    Constant(Vec4),
    /// At this level, along arcs, it is within `error` of the curve, which is no more than is `allowed`.
    Moving {
        curve: &'a Curve,
        level: usize,
        allowed: f32,
        error: f32,
    },
    Sparse,
}

/// Packs the part of the curves from `start` to `end`.
pub(super) fn pack(rig: &Rig, curves: &Curves, start: f64, end: f64, tolerance: f32) -> Frames {
    let budget = Budget::new(rig, curves, tolerance);
    let mut forms = BTreeMap::new();
    let mut moving = Vec::new();
    for (&target, curve) in curves {
        let (allowed, first) = (budget.interpolation(target, curve), curve.sample(start));
        if curve.spread(target.rest(rig)) <= budget.negligible(target, curve) {
            continue;
        } else if start == end || curve.spread(first) <= allowed {
            forms.insert(target, Form::Constant(first));
        } else {
            moving.push((target, curve, allowed));
        }
    }
    let grid = Grid::new(start, end, &moving.iter().map(|&(_, curve, _)| curve).collect::<Vec<_>>());
    let mut sparse = Vec::new();
    for (target, curve, allowed) in moving {
        let moving =
            |level| Some(Form::Moving { curve, level, allowed, error: strays(&grid, level, curve, allowed, true)? });
        let form = grid.levels().find_map(moving);
        forms.insert(target, form.unwrap_or(Form::Sparse));
        if form.is_none() {
            sparse.push(Sparse { target, curve: curve.clone(), rest: target.rest(rig) });
        }
    }
    let mut frames = Frames {
        layout: rig.rest().layout(),
        grid,
        rotations: Vec::new(),
        wide: Vec::new(),
        narrow: Vec::new(),
        small: Vec::new(),
        spans: Vec::new(),
        constant_rows: Vec::new(),
        streams: Vec::new(),
        rows: Vec::new(),
        cells: Vec::new(),
        sparse,
        moved: BlockSet::default(),
    };
    frames.push_rotations(rig, &forms, &budget);
    frames.push_linear(rig, curves, &forms);
    let rows = frames.constant_rows.iter().map(|(row, _)| row).chain(frames.streams.iter().map(|stream| &stream.row));
    let of_joints = rows.map(|&row| row as usize).filter(|&row| row * LANES < frames.layout.float_cell(0));
    frames.moved = of_joints.map(BlockSet::of_row).fold(frames.moved, BlockSet::with);
    frames.grid.shrink();
    frames.wide.shrink_to_fit();
    frames.narrow.shrink_to_fit();
    frames.small.shrink_to_fit();
    frames.spans.shrink_to_fit();
    frames.rows.shrink_to_fit();
    frames.cells.shrink_to_fit();
    frames
}

/// How far straight lines, or a rotation's arcs, between the frames of a level stray from the curve, if that is within
/// `allowed`.
pub(super) fn strays(grid: &Grid, level: usize, curve: &Curve, allowed: f32, arcs: bool) -> Option<f32> {
    let mut keys = curve.breaks().peekable();
    let (mut from_time, mut from) = (grid.time(level, 0), curve.sample(grid.time(level, 0)));
    (1..grid.frames(level)).try_fold(0.0, |most, frame| {
        let (to_time, to) = (grid.time(level, frame), curve.sample(grid.time(level, frame)));
        // A straight line errs most at a key, a spline near the middle, and an arc at 21% from either end.
        let inside = [0.21, 0.5, 0.79].map(|fraction| from_time + (to_time - from_time) * fraction);
        let keys_inside = std::iter::from_fn(|| keys.next_if(|&time| time < to_time));
        let mut times = keys_inside.chain(inside).filter(|&time| from_time < time && time < to_time);
        let most = times.try_fold(most, |most: f32, time| {
            let t = ((time - from_time) / (to_time - from_time)) as f32;
            let stored = if curve.is_rotation {
                let (from, to) = (Quat::from_vec4(from), quat::toward(Quat::from_vec4(from), Quat::from_vec4(to)));
                let apart = if arcs { 1.0 - quat::dot(from, to) } else { 0.0 };
                let weight = |share| arc_series(share, share).iter().rev().fold(0.0, |sum, term| sum * apart + term);
                quat::normalize(from * weight(1.0 - t) + to * weight(t)).into()
            } else {
                from * (1.0 - t) + to * t
            };
            let distance = curve.distance(stored, curve.sample(time));
            (distance <= allowed).then(|| most.max(distance))
        });
        (from_time, from) = (to_time, to);
        most
    })
}

/// One moving cell of a pose.
struct Cell<'a> {
    lane: usize,
    curve: &'a Curve,
    axis: usize,
    rest: f32,
    level: usize,
}

impl Frames {
    fn push_linear(&mut self, rig: &Rig, curves: &Curves, forms: &BTreeMap<Target, Form>) {
        let mut constant = BTreeMap::<usize, Row>::new();
        let mut moving = BTreeMap::<usize, Vec<Cell>>::new();
        let mut set_constant = |cell: usize, value| constant.entry(cell / LANES).or_default().0[cell % LANES] = value;
        for (&target, &form) in forms {
            for (axis, cell) in cells_of(self.layout, target) {
                let rest = target.rest(rig)[axis];
                match form {
                    Form::Constant(value) => set_constant(cell, value[axis] - rest),
                    Form::Moving { curve, level, .. } => {
                        moving.entry(cell / LANES).or_default().push(Cell {
                            lane: cell % LANES,
                            curve,
                            axis,
                            rest,
                            level,
                        });
                    }
                    Form::Sparse => {}
                }
            }
        }
        // A channel that is keyed at its rest value has no frames, and still overrides what lies under a layer.
        for &target in curves.keys() {
            if let Target::Float(channel) = target {
                set_constant(self.layout.coverage_cell(channel), 1.0);
            }
        }
        let nonzero = constant.into_iter().filter(|(_, row)| *row != Row::ZERO);
        self.constant_rows = nonzero.map(|(place, row)| (place as u32, row)).collect();
        for (row, cells) in moving {
            self.push_cells(row, &cells);
        }
    }

    fn push_cells(&mut self, row: usize, cells: &[Cell]) {
        let grid = &self.grid;
        let value = |cell: &Cell, level, frame| cell.curve.sample(grid.time(level, frame))[cell.axis] - cell.rest;
        if cells.len() < CELLS_FOR_A_ROW {
            for cell in cells {
                let (row, lane) = (row as u32, Some(cell.lane as u8));
                self.streams.push(Stream { row, lane, level: cell.level as u8, first: self.cells.len() });
                self.cells.extend((0..grid.frames(cell.level)).map(|frame| value(cell, cell.level, frame)));
            }
            return;
        }
        let level = cells.iter().map(|cell| cell.level).max().unwrap_or(0);
        self.streams.push(Stream { row: row as u32, lane: None, level: level as u8, first: self.rows.len() });
        self.rows.extend((0..grid.frames(level)).map(|frame| {
            let mut row = Row::ZERO;
            cells.iter().for_each(|cell| row.0[cell.lane] = value(cell, level, frame));
            row
        }));
    }
}
