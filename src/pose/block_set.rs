//! Sets of a pose's blocks, by which kernels skip those that nothing needs or nothing has changed.

use super::BLOCK_ROWS;
use crate::math::lanes::LANES;

/// A conservative bit set of a pose's blocks: block n uses bit n % 64, so false positives are possible.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct BlockSet(u64);

impl BlockSet {
    pub const ALL: Self = Self(!0);

    /// The blocks that these joints lie in.
    pub fn of_joints(joints: impl IntoIterator<Item = usize>) -> Self {
        Self(joints.into_iter().fold(0, |bits, joint| bits | 1 << (joint / LANES % 64)))
    }

    #[inline(always)]
    pub fn within(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    /// The block that a row belongs to.
    pub fn of_row(row: usize) -> Self {
        Self(1 << (row / BLOCK_ROWS % 64))
    }

    #[inline(always)]
    pub fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Visits those of a pose's `count` blocks that it has.
    #[inline(always)]
    pub fn for_each_below(self, count: usize, mut visit: impl FnMut(usize)) {
        let mut left = self.0;
        while left != 0 && (left.trailing_zeros() as usize) < count {
            let mut index = left.trailing_zeros() as usize;
            while index < count {
                visit(index);
                index += 64;
            }
            left &= left - 1;
        }
    }

    #[inline(always)]
    pub fn has(self, block: usize) -> bool {
        self.0 >> (block % 64) & 1 == 1
    }
}
