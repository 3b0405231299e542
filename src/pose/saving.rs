//! A captured pose as bytes. They go joint by joint, and so do not depend on how poses lie in lanes.

use super::{Layout, Pose};
use crate::base::coder::{Coder, Reader, Writer};
use crate::math::lanes::LANES;

/// Far above what any fade captures, and low enough that posing with them stays finite.
const MOST_IN_A_ROTATION: f32 = 1e9;
const MOST_IN_A_TRANSLATION: f32 = 1e24;

/// Numbers of a pose, four bytes each.
#[inline]
fn code<const N: usize>(numbers: [f32; N], most: f32, coder: &mut impl Coder) -> [f32; N] {
    let numbers = numbers.map(|number| f32::from_le_bytes(coder.raw(number.to_le_bytes())));
    coder.require(numbers.iter().all(|number| number.abs() <= most), "a captured pose is out of range");
    numbers
}

impl Pose {
    /// Writes each joint's rotation, and its translation and scale unless they are at rest, and then the floats.
    pub fn save(&self, (joints, floats): (usize, usize), writer: &mut Writer) {
        for first in (0..joints).step_by(LANES) {
            let linear = |lane| self.read::<6>(first + lane, Self::TRANSLATION);
            let has_moved = writer.flags(std::array::from_fn::<_, LANES, _>(|lane| {
                first + lane < joints && self.may_have_moved(first) && linear(lane).map(f32::to_bits) != [0; 6]
            }));
            for (lane, has_moved) in (0..joints - first).zip(has_moved) {
                code(self.read::<4>(first + lane, Self::ROTATION), MOST_IN_A_ROTATION, writer);
                if has_moved {
                    code(linear(lane), MOST_IN_A_TRANSLATION, writer);
                }
            }
        }
        for channel in 0..floats {
            let (block, lane) = (&self.parts().1[channel / LANES], channel % LANES);
            writer.single("a captured float", block.value.0[lane]);
            writer.single("a captured float's coverage", block.coverage.0[lane]);
        }
    }

    /// Becomes what [`save`](Self::save) wrote.
    pub fn load(&mut self, layout: Layout, (joints, floats): (usize, usize), reader: &mut Reader) {
        self.clear(layout);
        for first in (0..joints).step_by(LANES) {
            let has_moved = reader.flags([false; LANES]);
            for (joint, has_moved) in (first..).zip(has_moved) {
                let rotation =
                    if joint < joints { code([0.0; 4], MOST_IN_A_ROTATION, reader) } else { [0.0, 0.0, 0.0, 1.0] };
                self.write(joint, Self::ROTATION, rotation);
                if has_moved {
                    self.write(joint, Self::TRANSLATION, code([0.0; 6], MOST_IN_A_TRANSLATION, reader));
                }
            }
        }
        for channel in 0..floats {
            self.float_cells_mut()[layout.float_cell(channel)] = reader.single("a captured float", 0.0);
            self.float_cells_mut()[layout.coverage_cell(channel)] = reader.single("a captured float's coverage", 0.0);
        }
    }

    /// Has both count as moved the blocks that either does, as the two poses of an inertial offset must.
    pub fn share_moved(&mut self, other: &mut Self) {
        self.moved = self.moved.with(other.moved);
        other.moved = self.moved;
    }
}
