//! Turns curves into frames, choosing each one's level and precision to stay within the tolerance.

use std::collections::BTreeMap;

use glam::{Quat, Vec4};

use super::budget::Budget;
use super::frames::{Frames, NARROW_ONE, Narrow, Rotations, Sparse, Storage, Stream, cells_of};
use super::grid::Grid;
use super::raw::{Curve, Curves, Target};
use crate::math::lanes::{LANES, Row};
use crate::math::quat;
use crate::rig::Rig;

/// With fewer moving cells than this in a row, storing and sampling them one by one is cheaper.
const CELLS_FOR_A_ROW: usize = 3;

/// How one curve is stored.
#[derive(Clone, Copy)]
enum Form<'a> {
    Constant(Vec4),
    Moving { curve: &'a Curve, level: usize },
    Sparse,
}

impl Form<'_> {
    fn level(self) -> Option<usize> {
        if let Self::Moving { level, .. } = self { Some(level) } else { None }
    }

    fn at(self, time: f64) -> Vec4 {
        match self {
            Self::Constant(value) => value,
            Self::Moving { curve, .. } => curve.sample(time),
            Self::Sparse => Vec4::ZERO,
        }
    }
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
        let level = grid.levels().find(|&level| follows(&grid, level, curve, allowed));
        forms.insert(target, level.map_or(Form::Sparse, |level| Form::Moving { curve, level }));
        if level.is_none() {
            sparse.push(Sparse { target, curve: curve.clone(), rest: target.rest(rig) });
        }
    }
    let mut frames = Frames {
        layout: rig.rest().layout(),
        grid,
        finest_level: forms.values().filter_map(|form| form.level()).max().unwrap_or(0),
        rotations: Vec::new(),
        wide: Vec::new(),
        narrow: Vec::new(),
        constant_rows: Vec::new(),
        row_streams: Vec::new(),
        rows: Vec::new(),
        cell_streams: Vec::new(),
        cells: Vec::new(),
        sparse,
    };
    for block in 0..frames.layout.blocks {
        let joints = block * LANES..((block + 1) * LANES).min(rig.joint_count());
        let mut lanes = [Form::Constant(Quat::IDENTITY.into()); LANES];
        for (lane, target) in lanes.iter_mut().zip(joints.clone().map(Target::Rotation)) {
            *lane = forms.get(&target).copied().unwrap_or(Form::Constant(target.rest(rig)));
        }
        frames.push_rotations(lanes, joints.into_iter().all(|joint| budget.allows_narrow(joint)));
    }
    frames.push_linear(rig, curves, &forms);
    frames.wide.shrink_to_fit();
    frames.narrow.shrink_to_fit();
    frames.rows.shrink_to_fit();
    frames.cells.shrink_to_fit();
    frames
}

/// Whether straight lines between the frames of a level stay within `allowed` of the curve.
fn follows(grid: &Grid, level: usize, curve: &Curve, allowed: f32) -> bool {
    let mut keys = curve.breaks().peekable();
    let (mut from_time, mut from) = (grid.time(level, 0), curve.sample(grid.time(level, 0)));
    (1..grid.frames(level)).all(|frame| {
        let (to_time, to) = (grid.time(level, frame), curve.sample(grid.time(level, frame)));
        // A straight line errs most at a key, a spline near the middle, and an arc at 21% from either end.
        let inside = [0.21, 0.5, 0.79].map(|fraction| from_time + (to_time - from_time) * fraction);
        let keys_inside = std::iter::from_fn(|| keys.next_if(|&time| time < to_time));
        let close = keys_inside.chain(inside).filter(|&time| from_time < time && time < to_time).all(|time| {
            let t = ((time - from_time) / (to_time - from_time)) as f32;
            let stored = if curve.is_rotation {
                quat::nlerp(Quat::from_vec4(from), Quat::from_vec4(to), t).into()
            } else {
                from * (1.0 - t) + to * t
            };
            curve.distance(stored, curve.sample(time)) <= allowed
        });
        (from_time, from) = (to_time, to);
        close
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
    fn push_rotations(&mut self, lanes: [Form; LANES], may_be_narrow: bool) {
        let level = lanes.iter().filter_map(|form| form.level()).max();
        let (storage, first) = match level {
            None => (Storage::Constant, self.wide.len()),
            Some(_) if may_be_narrow => (Storage::Narrow, self.narrow.len()),
            Some(_) => (Storage::Wide, self.wide.len()),
        };
        self.rotations.push(Rotations { storage, level: level.unwrap_or(0) as u8, first });
        let mut rotations = [Quat::IDENTITY; LANES];
        for frame in 0..level.map_or(1, |level| self.grid.frames(level)) {
            let time = self.grid.time(level.unwrap_or(0), frame);
            // Each frame lies on the side of the one before, so that sampling needs no test of signs.
            for (rotation, form) in rotations.iter_mut().zip(lanes) {
                *rotation = quat::toward(*rotation, Quat::from_vec4(form.at(time)));
            }
            let rows = [0, 1, 2, 3].map(|axis| rotations.map(|rotation| rotation.to_array()[axis]));
            if storage == Storage::Narrow {
                self.narrow.push(Narrow(rows.map(|row| row.map(|number| (number * NARROW_ONE).round() as i16))));
            } else {
                self.wide.push(rows.map(Row));
            }
        }
    }

    fn push_linear(&mut self, rig: &Rig, curves: &Curves, forms: &BTreeMap<Target, Form>) {
        let mut constant = BTreeMap::<usize, Row>::new();
        let mut moving = BTreeMap::<usize, Vec<Cell>>::new();
        let mut set_constant = |cell: usize, value| constant.entry(cell / LANES).or_default().0[cell % LANES] = value;
        for (&target, &form) in forms {
            for (axis, cell) in cells_of(self.layout, target) {
                let rest = target.rest(rig)[axis];
                match form {
                    Form::Constant(value) => set_constant(cell, value[axis] - rest),
                    Form::Moving { curve, level } => {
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
                let place = (row * LANES + cell.lane) as u32;
                self.cell_streams.push(Stream { place, level: cell.level as u8, first: self.cells.len() });
                self.cells.extend((0..grid.frames(cell.level)).map(|frame| value(cell, cell.level, frame)));
            }
            return;
        }
        let level = cells.iter().map(|cell| cell.level).max().unwrap_or(0);
        self.row_streams.push(Stream { place: row as u32, level: level as u8, first: self.rows.len() });
        self.rows.extend((0..grid.frames(level)).map(|frame| {
            let mut row = Row::ZERO;
            cells.iter().for_each(|cell| row.0[cell.lane] = value(cell, level, frame));
            row
        }));
    }
}
