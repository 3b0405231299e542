//! The part of packing that stores each block's rotations, in as few bits as the tolerance allows.

use std::collections::BTreeMap;

use glam::{Quat, Vec4};

use super::budget::Budget;
use super::frames::{Frames, NARROW_ONE, Narrow, Rotations, Small, Span, Storage};
use super::grid::Grid;
use super::pack::{Form, strays};
use super::raw::Target;
use crate::math::lanes::{LANES, Row};
use crate::math::{quat, ratio_or};
use crate::rig::Rig;

/// Eight joints' rotations.
struct Block {
    /// One if nothing moves. Each lies on the side of the one before, so that sampling needs no test of signs.
    frames: Vec<[Quat; LANES]>,
    level: usize,
    /// Straight lines between its frames are not close enough.
    arcs: bool,
    span: Span,
    /// The radians of error that each joint was allowed between frames and does not have.
    spare: [f32; LANES],
}

impl Block {
    fn new(grid: &Grid, lanes: [Form; LANES]) -> Self {
        let moving = lanes.map(|form| match form {
            Form::Moving { curve, level, allowed, error } => Some((curve, level, allowed, error)),
            _ => None,
        });
        let finest = moving.iter().flatten().map(|&(_, level, ..)| level).max();
        let level = finest.unwrap_or(0);
        let straight = moving.map(|moving| match moving {
            Some((curve, _, allowed, _)) if level == 0 => strays(grid, 0, curve, allowed, false),
            _ => (level == 0).then_some(0.0),
        });
        let arcs = straight.contains(&None);
        let spare = std::array::from_fn(|lane| match moving[lane] {
            Some((_, own, allowed, error)) if own == level => {
                allowed - straight[lane].filter(|_| !arcs).map_or(error, |straight| straight.max(error))
            }
            _ => 0.0,
        });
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
        let frames: Vec<_> = frames.collect();
        Self { span: Span::of(&frames), frames, level, arcs, spare }
    }

    /// The most radians that this storage would turn a joint by. What never moves is not rounded.
    fn rounding(&self, storage: Storage, lane: usize) -> f32 {
        let error = |rotation: Quat| {
            let rounded = Quat::from_array(match storage {
                Storage::Small => self.span.rounded(rotation, lane),
                _ => rotation.to_array().map(|number| f32::from(narrow(number))),
            });
            if rotation == rounded { 0.0 } else { quat::small_angle(rotation, quat::normalize(rounded)) }
        };
        let frames = if self.frames.len() > 1 { &self.frames[..] } else { &[] };
        frames.iter().map(|frame| error(frame[lane])).fold(0.0, f32::max)
    }

    /// Whether 8 bits can be sampled, and save more than its span takes.
    fn suits_small(&self) -> bool {
        !self.arcs && self.frames.len() * size_of::<Small>() > size_of::<Span>()
    }
}

impl Span {
    fn of(frames: &[[Quat; LANES]]) -> Self {
        let mut span = Self { middle: [Row::ZERO; 4], step: [Row::ZERO; 4] };
        for (axis, lane) in (0..4).flat_map(|axis| (0..LANES).map(move |lane| (axis, lane))) {
            // Adding zero settles the sign of a zero, which `min` and `max` leave to the platform.
            let numbers = frames.iter().map(|frame| frame[lane].to_array()[axis] + 0.0);
            let (least, most) = (numbers.clone().fold(1.0, f32::min), numbers.fold(-1.0, f32::max));
            (span.middle[axis].0[lane], span.step[axis].0[lane]) = ((least + most) * 0.5, (most - least) / 254.0);
        }
        span
    }

    fn steps(&self, rotation: Quat, lane: usize) -> [f32; 4] {
        let steps =
            |axis: usize| ratio_or(rotation.to_array()[axis] - self.middle[axis].0[lane], self.step[axis].0[lane], 0.0);
        std::array::from_fn(|axis| steps(axis).round().clamp(-127.0, 127.0))
    }

    fn rounded(&self, rotation: Quat, lane: usize) -> [f32; 4] {
        let steps = self.steps(rotation, lane);
        std::array::from_fn(|axis| self.middle[axis].0[lane] + steps[axis] * self.step[axis].0[lane])
    }
}

/// The least storage for each block that keeps every chain within its budget.
fn choose_storage(rig: &Rig, blocks: &[Block], budget: &Budget) -> Vec<Storage> {
    let error = |storage, joint: usize| blocks[joint / LANES].rounding(storage, joint % LANES);
    let narrow: Vec<_> = (0..rig.joint_count()).map(|joint| error(Storage::Narrow, joint)).collect();
    let spare = |joint: usize| blocks[joint / LANES].spare[joint % LANES];
    let may_round = budget.may_round(rig, |joint| narrow[joint]);
    let stored = blocks.iter().zip(may_round.chunks(LANES)).map(|(block, may_round)| match block.frames.len() {
        1 => Storage::Constant,
        _ if may_round.contains(&false) => Storage::Wide,
        _ => Storage::Narrow,
    });
    let mut stored: Vec<_> = stored.collect();

    // 8 bits go first to the blocks that take least of the budget with them. A large rig's are tried in groups.
    let (mut small, mut hopeful) = (vec![0.0; rig.joint_count()], Vec::new());
    for block in (0..blocks.len()).filter(|&block| stored[block] == Storage::Narrow && blocks[block].suits_small()) {
        let joints = block * LANES..rig.joint_count().min((block + 1) * LANES);
        joints.clone().for_each(|joint| small[joint] = error(Storage::Small, joint));
        let share = joints.map(|joint| budget.share_of_rounding(joint, small[joint])).fold(0.0, f32::max);
        if share < 2.0 {
            hopeful.push((block, share));
        }
    }
    hopeful.sort_by(|a, b| a.1.total_cmp(&b.1));
    for group in hopeful.chunks(hopeful.len().div_ceil(32).max(1)) {
        group.iter().for_each(|&(block, _)| stored[block] = Storage::Small);
        let excess = |joint: usize| match stored[joint / LANES] {
            Storage::Small => small[joint] - spare(joint),
            Storage::Narrow => narrow[joint] - spare(joint),
            Storage::Wide | Storage::Constant => -spare(joint),
        };
        if !budget.holds(rig, excess) {
            group.iter().for_each(|&(block, _)| stored[block] = Storage::Narrow);
        }
    }
    stored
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
        let stored = blocks.iter().zip(choose_storage(rig, &blocks, budget));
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
            first: match storage {
                Storage::Small => self.small.len(),
                Storage::Narrow => self.narrow.len(),
                _ => self.wide.len(),
            },
            first_span: self.spans.len() as u16,
        });
        self.spans.extend(run.iter().filter(|_| storage == Storage::Small).map(|(block, _)| block.span));
        for (frame, block) in (0..first.frames.len()).flat_map(|frame| run.iter().map(move |(block, _)| (frame, block)))
        {
            let frame = &block.frames[frame];
            let rows = |lanes: [[f32; 4]; LANES]| [0, 1, 2, 3].map(|axis| lanes.map(|numbers| numbers[axis]));
            match storage {
                Storage::Small => {
                    let steps = std::array::from_fn(|lane| block.span.steps(frame[lane], lane));
                    self.small.push(Small(rows(steps).map(|row| row.map(|steps| steps as i8))));
                }
                Storage::Narrow => self.narrow.push(Narrow(rows(frame.map(Into::into)).map(|row| row.map(narrow)))),
                _ => self.wide.push(rows(frame.map(Into::into)).map(Row)),
            }
        }
    }
}
