//! The little about a node that outlives its run.

use super::NodeIndex;
use crate::base::checksum::Checksum;
use crate::base::coder::{Coder, NOT_NEGATIVE};
use crate::base::limits;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Note {
    /// The host has paused it. The number means nothing.
    Paused,
    /// A number that the host has set in place of the graph's.
    Speed,
    Weight,
    /// The phase that the host has restarted it at, until it starts.
    StartPhase,
    /// The time that the host has sought a clip to, until it starts.
    StartSeconds,
    /// The time at which a clip last stopped. Only the host reads it.
    LastSeconds,
    /// The bits of a random node's place in its sequence of draws.
    Draws,
}

impl Note {
    /// Writes or reads a note with the bits of its number.
    pub(super) fn code(self, bits: u64, coder: &mut impl Coder) -> (Self, u64) {
        use Note::*;
        let note = coder.choice("a note", self, &[Paused, Speed, Weight, StartPhase, StartSeconds, LastSeconds, Draws]);
        let range = match note {
            Paused => return (note, 0),
            Draws => return (note, coder.any_whole(bits)),
            Speed | Weight => -limits::VALUE..=limits::VALUE,
            StartPhase => 0.0..=1.0,
            StartSeconds | LastSeconds => NOT_NEGATIVE,
        };
        (note, coder.number("a node's setting", f64::from_bits(bits), range).to_bits())
    }
}

/// Numbers for the few nodes that have any, so that memory follows what was used and not the graph's size.
#[derive(Debug, Default)]
pub(crate) struct Notes {
    /// In order of key, with the bits of each number.
    entries: Vec<((NodeIndex, Note), u64)>,
}

impl Notes {
    pub fn with_capacity(capacity: usize) -> Self {
        Self { entries: Vec::with_capacity(capacity) }
    }

    #[inline]
    fn place(&self, node: NodeIndex, note: Note) -> Result<usize, usize> {
        if self.entries.is_empty() { Err(0) } else { self.entries.binary_search_by_key(&(node, note), |entry| entry.0) }
    }

    #[inline]
    pub fn bits(&self, node: NodeIndex, note: Note) -> Option<u64> {
        self.place(node, note).ok().map(|place| self.entries[place].1)
    }

    #[inline]
    pub fn get(&self, node: NodeIndex, note: Note) -> Option<f64> {
        self.bits(node, note).map(f64::from_bits)
    }

    pub fn set_bits(&mut self, node: NodeIndex, note: Note, bits: u64) {
        match self.place(node, note) {
            Ok(place) => self.entries[place].1 = bits,
            Err(place) => {
                // Many characters only ever have one, for the phase that they start at.
                self.entries.reserve_exact(usize::from(self.entries.capacity() == 0));
                self.entries.insert(place, ((node, note), bits));
            }
        }
    }

    pub fn set(&mut self, node: NodeIndex, note: Note, number: f64) {
        self.set_bits(node, note, (number + 0.0).to_bits());
    }

    #[inline]
    pub fn take_bits(&mut self, node: NodeIndex, note: Note) -> Option<u64> {
        self.place(node, note).ok().map(|place| self.entries.remove(place).1)
    }

    #[inline]
    pub fn take(&mut self, node: NodeIndex, note: Note) -> Option<f64> {
        self.take_bits(node, note).map(f64::from_bits)
    }

    /// Drops the notes of the nodes that `is_gone` picks.
    pub fn forget(&mut self, is_gone: impl Fn(NodeIndex) -> bool) {
        self.entries.retain(|&((node, _), _)| !is_gone(node));
    }

    /// Each with the bits of its number, in order.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (NodeIndex, Note, u64)> {
        self.entries.iter().map(|&((node, note), bits)| (node, note, bits))
    }

    /// As `clone_from`, reusing its memory.
    #[inline]
    pub fn assign(&mut self, source: &Self) {
        self.entries.clone_from(&source.entries);
    }

    /// As [`assign`](Self::assign), with the room that the source has set aside.
    #[inline]
    pub fn copy_from(&mut self, source: &Self) {
        self.entries.clear();
        self.entries.reserve_exact(source.entries.capacity());
        self.assign(source);
    }

    pub fn add_to(&self, sum: &mut Checksum) {
        for &((node, note), bits) in self.entries.iter().filter(|entry| entry.0.1 != Note::LastSeconds) {
            sum.word(u32::from(node.0) << 8 | note as u32);
            sum.word(bits);
        }
    }
}
