//! Sets of parameter cells, by which a step tells what a change can affect.

use std::ops::{BitOr, BitOrAssign};

/// The cell of `seed`.
pub(super) const SEED: u32 = 0;

/// A conservative bit set: cell n uses bit n % 32, so false positives are possible. They only cost time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct CellSet(u32);

impl CellSet {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(!0);
    /// Stands for clips passing their markers, which blends follow as they do their positions. It has the bit of `seed`,
    /// which only changes along with everything else.
    pub const MARKERS: Self = Self(1 << SEED);

    #[inline]
    pub fn of(cell: u32) -> Self {
        Self(1 << (cell % 32))
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self == Self::NONE
    }

    /// Whether the two may have a cell in common.
    #[inline]
    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOr for CellSet {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for CellSet {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl FromIterator<Self> for CellSet {
    #[inline]
    fn from_iter<I: IntoIterator<Item = Self>>(sets: I) -> Self {
        sets.into_iter().fold(Self::NONE, Self::bitor)
    }
}
