//! A compact clip in a bundle. What says where things lie is worked out again, and never read.

use super::{Compact, PADDING, Patch};
use crate::base::error::Result;
use crate::base::stored::{Reader, Stored, Writer, ensure, floats, integers, malformed, stored};
use crate::math::lanes::LANES;

stored!(struct Patch { frame, row, values });

impl Compact {
    pub fn write_whole(&self, to: &mut Writer) {
        Vec::from_iter(self.outlets.iter().map(|outlet| (outlet.block, outlet.lanes))).write(to);
        self.segment_shift.write(to);
        self.lines.write(to);
        self.patches.write(to);
        to.array(&self.means);
        to.array(&self.rows);
        to.array(&self.points);
        to.array(&self.bytes);
    }

    /// It has at least two frames.
    pub fn read_whole(frames: usize, from: &mut Reader) -> Result<Self> {
        let ((blocks, segment_shift), (lines, patches)): ((Vec<(u16, u8)>, u8), _) = from.get()?;
        let (means, rows, points, bytes) = (floats::read(from)?, integers::read(from)?, from.array()?, from.array()?);
        let mut read = Self { means, lines, rows, segment_shift, points, bytes, patches, ..Self::default() };
        let has_joints = blocks.len() <= 1 << 13 && blocks.iter().all(|&(_, lanes)| lanes != 0);
        ensure(has_joints && blocks.len() == read.means.len() && segment_shift <= 8, "its compact joints")?;
        read.set_outlets(&blocks);
        let has_rows = read.rows.len() == 3 * read.groups.len() + read.lines.len().div_ceil(LANES)
            && (1..1 << 20).contains(&read.rows.len())
            && read.rows.iter().all(|code| u32::from(code.point_bytes) == 2 * code.lanes.count_ones())
            && read.rows.iter().all(|code| code.units.iter().all(|&exponent| exponent < 190));
        ensure(has_rows, "its compact rows")?;
        read.point_bytes = read.rows.iter().map(|code| u32::from(code.point_bytes)).sum();
        read.segments = read.find_segments(frames).ok_or_else(|| malformed("its compact frames"))?;
        let point_bytes = (read.segments.len() as u64 + 2) * u64::from(read.point_bytes) + PADDING as u64;
        ensure(read.points.len() as u64 == point_bytes, "its compact curves").map(|()| read)
    }
}
