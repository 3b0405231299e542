//! The little about a node that outlives its run.

use super::NodeIndex;
use crate::base::checksum::Checksum;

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
    pub fn take(&mut self, node: NodeIndex, note: Note) -> Option<f64> {
        self.place(node, note).ok().map(|place| f64::from_bits(self.entries.remove(place).1))
    }

    /// Drops the notes of the nodes that `is_gone` picks.
    pub fn forget(&mut self, is_gone: impl Fn(NodeIndex) -> bool) {
        self.entries.retain(|&((node, _), _)| !is_gone(node));
    }

    /// The nodes that have this note.
    pub fn nodes_with(&self, wanted: Note) -> impl Iterator<Item = NodeIndex> {
        self.entries.iter().filter(move |entry| entry.0.1 == wanted).map(|entry| entry.0.0)
    }

    /// As `clone_from`, reusing its memory, and with the room that the source has set aside.
    #[inline]
    pub fn copy_from(&mut self, source: &Self) {
        self.entries.clear();
        self.entries.reserve_exact(source.entries.capacity());
        self.entries.extend_from_slice(&source.entries);
    }

    pub fn add_to(&self, sum: &mut Checksum) {
        for &((node, note), bits) in self.entries.iter().filter(|entry| entry.0.1 != Note::LastSeconds) {
            sum.word(u32::from(node.0) << 8 | note as u32);
            sum.word(bits);
        }
    }
}
