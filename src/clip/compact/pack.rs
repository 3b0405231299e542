//! Making a compact clip: fitting its curves once, and then rounding what they miss to given steps.

use std::collections::BTreeMap;

use bytemuck::Zeroable;
use glam::{Quat, Vec3};

use super::lane::{Lane, Rounded, width};
use super::{Compact, PADDING, Patch, RowCode, spline};
use crate::clip::rounding::Turns;
use crate::math::lanes::{LANES, Row};
use crate::math::quat;

/// The lengths of segment that are tried, as powers of two.
const SEGMENT_SHIFTS: [u8; 4] = [2, 3, 4, 5];
/// Three parameters that are each half a step off turn a joint by at most so many steps.
const RADIANS_IN_A_STEP: f32 = 3.5;
/// The parameters have a pole at a whole turn, so a joint that spins goes over to its other sign at this `w`.
const LEAST_W: f32 = -0.6;

/// One moving cell of a translation, a scale or a float.
pub(in crate::clip) struct Line {
    cell: usize,
    middle: f32,
    /// Its values, less that.
    values: Vec<f32>,
}

impl Line {
    pub fn new(cell: usize, mut values: Vec<f32>) -> Self {
        let (least, most) =
            values.iter().fold((f32::MAX, f32::MIN), |(least, most), &own| (least.min(own), most.max(own)));
        let middle = (least + most) * 0.5 + 0.0;
        values.iter_mut().for_each(|value| *value -= middle);
        Self { cell, middle, values }
    }
}

fn parameters(turn: Quat) -> Vec3 {
    turn.xyz() / (1.0 + turn.w)
}

/// A joint that moves.
struct Turning {
    mean: Quat,
    /// In each frame, the sign that its turn from the mean is taken with.
    signs: Vec<f32>,
    /// Its parameters in each frame.
    axes: [Vec<f32>; 3],
}

impl Turning {
    fn new(turns: &[Quat]) -> Self {
        let sum = turns.iter().fold(Quat::from_array([0.0; 4]), |sum, &turn| sum + quat::toward(sum, turn));
        let mean = quat::normalize(sum);
        let (mut sign, mut signs, mut axes) =
            (quat::dot(mean, turns[0]).signum(), Vec::new(), [const { Vec::new() }; 3]);
        for turn in turns.iter().map(|&turn| quat::mul(mean.conjugate(), turn)) {
            sign = if turn.w * sign < LEAST_W { -sign } else { sign };
            signs.push(sign);
            axes.iter_mut().zip(parameters(turn * sign).to_array()).for_each(|(axis, number)| axis.push(number));
        }
        Self { mean, signs, axes }
    }
}

/// A clip with curves through all its moving numbers.
pub(in crate::clip) struct Fitted<'a> {
    turns: &'a Turns<'a>,
    lines: &'a [Line],
    joints: Vec<Option<Turning>>,
    segment_shift: u8,
    /// Three for each joint, and then one for each line. A number that is still has none.
    lanes: Vec<Option<Lane>>,
}

impl<'a> Fitted<'a> {
    /// With the segments that make it smallest at about these errors: radians for joints, and their own units for lines.
    pub fn new(turns: &'a Turns, lines: &'a [Line], errors: (&[f32], &[f32])) -> Self {
        let turning = |own: &Vec<Quat>| (own.len() > 1).then(|| Turning::new(own));
        let joints = Vec::from_iter(turns.of_joints.iter().map(turning));
        let steps = steps(errors);
        let of_joints = joints.iter().flat_map(|joint| (0..3).map(|axis| Some(&joint.as_ref()?.axes[axis][..])));
        let is_moving = |values: &&[f32], step: f32| values.iter().any(|value| value.abs() > 0.5 * step);
        let numbers = of_joints.chain(lines.iter().map(|line| Some(&line.values[..]))).zip(&steps);
        let numbers = Vec::from_iter(numbers.map(|(values, &step)| values.filter(|values| is_moving(values, step))));
        let fitted = SEGMENT_SHIFTS.into_iter().map(|shift| {
            let lanes = Vec::from_iter(numbers.iter().map(|values| Some(Lane::new((*values)?, shift))));
            let moving = lanes.iter().zip(&numbers).zip(&steps);
            let bits = moving.filter_map(|((lane, values), &step)| Some(bits(lane.as_ref()?, (*values)?, step, shift)));
            (bits.sum::<usize>(), shift, lanes)
        });
        let (_, segment_shift, lanes) = fitted.min_by_key(|(bits, ..)| *bits).expect("some lengths are tried");
        Self { turns, lines, joints, segment_shift, lanes }
    }

    /// None if it would take over 4 GiB.
    pub fn pack(&self, errors: (&[f32], &[f32])) -> Option<Compact> {
        let lanes = self.lanes.iter().zip(steps(errors));
        let mut rounded = Vec::from_iter(lanes.map(|(lane, step)| Some(Rounded::new(lane.as_ref()?, step))));
        let (of_joints, of_lines) = rounded.split_at_mut(3 * self.joints.len());
        self.turns.round(|joint, frame, wanted| {
            let Some(Turning { mean, signs, .. }) = &self.joints[joint] else { return wanted };
            let wanted = parameters(quat::mul(mean.conjugate(), wanted) * signs[frame]);
            let stored = |axis: usize| of_joints[3 * joint + axis].as_mut().map_or(0.0, |own| own.push(wanted[axis]));
            let stored = Vec3::from_array(std::array::from_fn(stored));
            let scale = 2.0 / (1.0 + stored.length_squared());
            quat::mul(*mean, Quat::from_vec4((stored * scale).extend(scale - 1.0)))
        });
        for (own, line) in of_lines.iter_mut().zip(self.lines) {
            own.iter_mut().for_each(|own| line.values.iter().for_each(|&value| _ = own.push(value)));
        }

        let mut compact = Compact { segment_shift: self.segment_shift, ..Compact::default() };
        compact.lines = self.lines.iter().map(|line| (line.cell as u32, line.middle)).collect();
        let moving = Vec::from_iter((0..self.joints.len()).filter(|&joint| self.joints[joint].is_some()));
        let lanes = |joints: &[usize]| joints.iter().fold(0, |lanes, joint| lanes | 1 << (joint % LANES));
        let blocks = moving.chunk_by(|a, b| a / LANES == b / LANES).map(|own| ((own[0] / LANES) as u16, lanes(own)));
        compact.set_outlets(&Vec::from_iter(blocks));
        compact.means = compact.blocks().map(|block| self.means(block.into())).collect();
        let of_group = |joints: &[usize]| {
            [0, 1, 2].map(|axis| std::array::from_fn(|lane| of_joints[3 * joints.get(lane)? + axis].as_ref()))
        };
        let of_lines = of_lines.chunks(LANES).map(|lines| std::array::from_fn(|lane| lines.get(lane)?.as_ref()));
        let rows = Vec::from_iter(moving.chunks(LANES).flat_map(of_group).chain(of_lines));
        compact.write(&rows, self.turns.frames)?;
        Some(compact)
    }

    fn means(&self, block: usize) -> [Row; 4] {
        let mean = |joint: usize| {
            self.joints.get(joint).and_then(Option::as_ref).map_or(self.turns.at(joint, 0), |own| own.mean)
        };
        std::array::from_fn(|axis| Row(std::array::from_fn(|lane| mean(block * LANES + lane).to_array()[axis])))
    }
}

fn steps((of_joints, of_lines): (&[f32], &[f32])) -> Vec<f32> {
    let of_joints = of_joints.iter().flat_map(|radians| [radians / RADIANS_IN_A_STEP; 3]);
    of_joints.chain(of_lines.iter().map(|error| 2.0 * error)).collect()
}

fn bits(lane: &Lane, values: &[f32], step: f32, segment_shift: u8) -> usize {
    let mut rounded = Rounded::new(lane, step);
    values.iter().for_each(|&value| _ = rounded.push(value));
    rounded.bits(segment_shift)
}

impl Compact {
    fn write(&mut self, rows: &[[Option<&Rounded>; LANES]], frames: usize) -> Option<()> {
        let mut patches = BTreeMap::<_, [f32; LANES]>::new();
        for (lanes, row) in rows.iter().zip(0..) {
            let mut code = RowCode::zeroed();
            for (lane, own) in lanes.iter().enumerate().filter_map(|(lane, own)| Some((lane, (*own)?))) {
                (code.units[lane], code.steps[lane]) = (own.lane.unit, own.step);
                (code.lanes, code.point_bytes) = (code.lanes | 1 << lane, code.point_bytes + 2);
                own.patches.iter().for_each(|&(frame, value)| patches.entry((frame, row)).or_default()[lane] = value);
            }
            self.rows.push(code);
        }
        self.patches = patches.into_iter().map(|((frame, row), values)| Patch { frame, row, values }).collect();
        let (lanes, segments) = (|| rows.as_flattened().iter().copied(), spline::segments(frames, self.segment_shift));
        self.point_bytes = 2 * lanes().flatten().count() as u32;
        for point in 0..segments + 2 {
            self.points.extend(lanes().flatten().flat_map(|own| own.lane.points[point].to_le_bytes()));
        }
        for segment in 0..segments {
            let within = segment << self.segment_shift..frames.min(((segment + 1) << self.segment_shift) + 1);
            let widths = Vec::from_iter(lanes().map(|own| own.map_or(0, |own| width(&own.steps[within.clone()]))));
            for row in widths.chunks(LANES) {
                self.bytes.extend((0..4).map(|lane| (row[lane] | row[lane + 4] << 4) as u8));
            }
            for frame in within {
                let fields = lanes().zip(&widths).filter_map(|(own, &width)| Some((own?.steps[frame], width)));
                push_fields(&mut self.bytes, fields);
            }
        }
        for bytes in [&mut self.points, &mut self.bytes] {
            bytes.extend([0; PADDING]);
            bytes.shrink_to_fit();
        }
        self.means.shrink_to_fit();
        self.rows.shrink_to_fit();
        self.segments = self.find_segments(frames)?;
        Some(())
    }
}

/// Appends signed numbers of given widths, lowest bit first, each with half its range added.
fn push_fields(bytes: &mut Vec<u8>, fields: impl Iterator<Item = (i32, u32)>) {
    let (mut pending, mut bits) = (0_u32, 0);
    for (number, width) in fields {
        (pending, bits) = (pending | ((number + (1 << width >> 1)) as u32) << bits, bits + width);
        while bits >= 8 {
            bytes.push(pending as u8);
            (pending, bits) = (pending >> 8, bits - 8);
        }
    }
    bytes.extend((bits > 0).then_some(pending as u8));
}
