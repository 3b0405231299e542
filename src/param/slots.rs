//! Sets of parameter slots, by which a step tells what a change can affect.

use std::ops::{BitAnd, BitOr, BitOrAssign};

use crate::state::state_as_number;

/// At least some slots. Those that are 64 apart come and go together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct SlotSet(u64);

impl SlotSet {
    pub const NONE: Self = Self(0);
    /// As a change, this also stands for anything that is not a parameter: a command, an edit or a transition.
    pub const ALL: Self = Self(!0);

    #[inline]
    pub fn of(slot: u32) -> Self {
        Self(1 << (slot % 64))
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self == Self::NONE
    }

    /// Whether this change matters to something that `reads` those slots.
    #[inline]
    pub fn affects(self, reads: Self) -> bool {
        self == Self::ALL || !(self & reads).is_empty()
    }
}

impl BitOr for SlotSet {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for SlotSet {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl BitAnd for SlotSet {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl FromIterator<Self> for SlotSet {
    #[inline]
    fn from_iter<I: IntoIterator<Item = Self>>(sets: I) -> Self {
        sets.into_iter().fold(Self::NONE, Self::bitor)
    }
}

state_as_number!(SlotSet => |set| set.0);
