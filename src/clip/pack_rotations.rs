//! The part of packing that stores each block's rotations, in as few bits as the tolerance allows.

use std::collections::BTreeMap;

use glam::{Quat, Vec4};

use super::budget::Budget;
use super::frames::{Frames, NARROW_ONE, Narrow, Rotations, Storage};
use super::grid::Grid;
use super::pack::{Form, follows};
use super::raw::Target;
use crate::math::lanes::{LANES, Row};
use crate::math::quat;
use crate::rig::Rig;

/// Eight joints' rotations.
struct Block {
    /// One if nothing moves. Each lies on the side of the one before, so that sampling needs no test of signs.
    frames: Vec<[Quat; LANES]>,
    level: usize,
    /// Straight lines between its frames are not close enough.
    arcs: bool,
}

impl Block {
    fn new(grid: &Grid, lanes: [Form; LANES]) -> Self {
        let moving = lanes.iter().filter_map(|&form| match form {
            Form::Moving { curve, level, allowed } => Some((curve, level, allowed)),
            _ => None,
        });
        let finest = moving.clone().map(|(_, level, _)| level).max();
        let level = finest.unwrap_or(0);
        let arcs = level > 0 || !moving.clone().all(|(curve, _, allowed)| follows(grid, 0, curve, allowed, false));
        let mut latest = [Quat::IDENTITY; LANES];
        let frames = (0..finest.map_or(1, |_| grid.frames(level))).map(|frame| {
            for (rotation, form) in latest.iter_mut().zip(lanes) {
                let value = match form {
                    Form::Constant(value) => value,
                    Form::Moving { curve, .. } => curve.sample(grid.time(level, frame)),
                    Form::Sparse => Vec4::ZERO,
                };
                *rotation = quat::toward(*rotation, Quat::from_vec4(value));
            }
            latest
        });
        Self { frames: frames.collect(), level, arcs }
    }

    /// The most radians that 16 bits would turn a joint by. What never moves is not rounded.
    fn rounding(&self, lane: usize) -> f32 {
        let error = |rotation: Quat| {
            let rounded = Quat::from_array(rotation.to_array().map(|number| f32::from(narrow(number))));
            if rotation == rounded { 0.0 } else { quat::small_angle(rotation, quat::normalize(rounded)) }
        };
        let frames = if self.frames.len() > 1 { &self.frames[..] } else { &[] };
        frames.iter().map(|frame| error(frame[lane])).fold(0.0, f32::max)
    }
}

fn narrow(number: f32) -> i16 {
    (number * NARROW_ONE).round() as i16
}

impl Frames {
    pub(super) fn push_rotations(&mut self, rig: &Rig, forms: &BTreeMap<Target, Form>, budget: &Budget) {
        let form = |joint| match Target::Rotation(joint) {
            _ if joint >= rig.joint_count() => Form::Constant(Quat::IDENTITY.into()),
            target => forms.get(&target).copied().unwrap_or(Form::Constant(target.rest(rig))),
        };
        let block = |index| Block::new(&self.grid, std::array::from_fn(|lane| form(index * LANES + lane)));
        let blocks: Vec<Block> = (0..self.layout.blocks).map(block).collect();
        let may_round = budget.may_round(rig, |joint| blocks[joint / LANES].rounding(joint % LANES));
        let stored = blocks.iter().zip(may_round.chunks(LANES)).map(|(block, may_round)| match block.frames.len() {
            1 => (block, Storage::Constant),
            _ if may_round.contains(&false) => (block, Storage::Wide),
            _ => (block, Storage::Narrow),
        });
        for run in stored.collect::<Vec<_>>().chunk_by(|a, b| (a.0.level, a.1) == (b.0.level, b.1)) {
            self.push_run(run);
        }
    }

    fn push_run(&mut self, run: &[(&Block, Storage)]) {
        let (first, storage) = run[0];
        self.rotations.push(Rotations {
            block: self.rotations.last().map_or(0, |before| before.block + before.blocks),
            blocks: run.len() as u16,
            storage,
            level: first.level as u8,
            arcs: run.iter().any(|(block, _)| block.arcs),
            first: if storage == Storage::Narrow { self.narrow.len() } else { self.wide.len() },
        });
        for frame in (0..first.frames.len()).flat_map(|frame| run.iter().map(move |(block, _)| &block.frames[frame])) {
            let rows = [0, 1, 2, 3].map(|axis| frame.map(|rotation| rotation.to_array()[axis]));
            if storage == Storage::Narrow {
                self.narrow.push(Narrow(rows.map(|row| row.map(narrow))));
            } else {
                self.wide.push(rows.map(Row));
            }
        }
    }
}
