//! The order of a run's records in memory.
//!
//! The tree is in the records' links, so their places are free to serve the flat loops of a step. Each instant ends by
//! packing them into groups, each of which one of those loops can take as a slice. Within a group, inputs come before
//! their parents and in their own order.

use super::{Flags, Record, RecordId, Run, Running, State, of_state};
use crate::param::CellSet;

/// The groups, in their order.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Group {
    Playback,
    /// Spans have nothing to do for it.
    Idle,
    Timed,
    /// It is timed, and has an alarm. It is adjusted last, since it judges by the others' weights and rates.
    Watching,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Groups {
    /// The places of the first idle, timed and watching records.
    idle: u32,
    timed: u32,
    watching: u32,
    /// The cells that the playbacks and the idle records read.
    untimed_reads: CellSet,
    /// The places do not hold until the run is next packed.
    is_scattered: bool,
}

impl Groups {
    #[inline(always)]
    pub fn scatter(&mut self) {
        self.is_scattered = true;
    }

    #[inline(always)]
    fn at(self, id: RecordId) -> Group {
        match id.0 {
            place if place < self.idle => Group::Playback,
            place if place < self.timed => Group::Idle,
            place if place < self.watching => Group::Timed,
            _ => Group::Watching,
        }
    }
}

impl Record {
    #[inline(always)]
    fn group(&self) -> Group {
        match &self.state {
            State::Clip(_) => Group::Playback,
            _ if self.flags.has(Flags::WATCHES) => Group::Watching,
            state if of_state!(state, state => Running::is_timed(state)) => Group::Timed,
            _ => Group::Idle,
        }
    }
}

impl Run {
    /// Has the run packed if a record that has been scheduled now belongs to another group.
    #[inline(always)]
    pub(super) fn check_group(&mut self, id: RecordId) {
        self.groups.is_scattered |= self[id].group() != self.groups.at(id);
    }

    /// Puts the records in their groups, with no gaps. There are no loose subtrees.
    #[inline]
    pub(super) fn pack(&mut self, scattered: &mut Vec<Record>) {
        if self.groups.is_scattered {
            self.regroup(scattered);
        }
        let untimed = &self.records[..self.groups.timed as usize];
        self.groups.untimed_reads = untimed.iter().map(|record| record.reads).collect();
    }

    fn regroup(&mut self, scattered: &mut Vec<Record>) {
        let mut counts = [0; 4];
        self.records.iter().for_each(|record| counts[record.group() as usize] += 1);
        counts[Group::Idle as usize] -= self.list(self.vacant).count() as u32;
        let (idle, timed) = (counts[0], counts[0] + counts[1]);
        let watching = timed + counts[2];
        self.records.clone_into(scattered);
        self.records.truncate((watching + counts[3]) as usize);
        self.groups = Groups { idle, timed, watching, ..Groups::default() };
        (self.root, self.vacant) =
            (self.pack_list(self.root, scattered, &mut [0, idle, timed, watching]), RecordId::NONE);
        let holders =
            self.plays.iter_mut().map(|play| &mut play.0).chain(self.poses.iter_mut().map(|pose| &mut pose.0));
        for holder in holders.chain(self.velocities.iter_mut().map(|velocity| &mut velocity.0)) {
            *holder = scattered[holder.0 as usize].next;
        }
    }

    /// Copies a list and all below it to their groups' next free `places`, and returns where its first record went.
    /// Each scattered record is left with its new place as its `next`.
    fn pack_list(&mut self, mut from: RecordId, scattered: &mut [Record], places: &mut [u32; 4]) -> RecordId {
        let (mut first, mut previous) = (RecordId::NONE, None);
        while let Some(&Record { first_input, next, .. }) = scattered.get(from.0 as usize) {
            let is_leaf = first_input == RecordId::NONE;
            let first_input = if is_leaf { first_input } else { self.pack_list(first_input, scattered, places) };
            let record = &mut scattered[from.0 as usize];
            let place = &mut places[record.group() as usize];
            let id = RecordId(std::mem::replace(place, *place + 1));
            self[id] = *record;
            (self[id].first_input, record.next) = (first_input, id);
            match previous.replace(id) {
                Some(previous) => self[previous].next = id,
                None => first = id,
            }
            from = next;
        }
        first
    }

    #[inline(always)]
    fn packed(&self) -> Groups {
        debug_assert!(!self.groups.is_scattered, "whatever scatters a run is followed by an instant");
        self.groups
    }

    #[inline(always)]
    pub(super) fn playbacks(&self) -> impl ExactSizeIterator<Item = (RecordId, &Record)> {
        let records = self.records[..self.packed().idle as usize].iter();
        records.enumerate().map(|(place, record)| (RecordId(place as u32), record))
    }

    /// The records other than playbacks that spans have anything to do for.
    #[inline(always)]
    pub(super) fn timed(&self) -> impl Iterator<Item = (RecordId, &Record)> {
        let first = self.packed().timed;
        let records = self.records[first as usize..].iter();
        records.enumerate().map(move |(place, record)| (RecordId(first + place as u32), record))
    }

    #[inline(always)]
    pub(super) fn playbacks_and_timed_mut(&mut self) -> (&mut [Record], &mut [Record]) {
        let Groups { idle, timed, .. } = self.packed();
        let (before, timed) = self.records.split_at_mut(timed as usize);
        (&mut before[..idle as usize], timed)
    }

    /// A record whose `count` inputs are all playbacks, and theirs, which lie side by side.
    #[inline(always)]
    pub(super) fn with_playbacks(&mut self, id: RecordId, count: usize) -> (&mut Record, &mut [Record]) {
        let (before, from_own) = self.records.split_at_mut(id.0 as usize);
        let own = &mut from_own[0];
        let inputs = &mut before[own.first_input.0 as usize..][..count];
        (own, inputs)
    }

    /// Where to begin looking for [readers](Self::next_reader).
    #[inline(always)]
    pub(super) fn first_reader(&self, cells: CellSet) -> RecordId {
        RecordId(if self.packed().untimed_reads.meets(cells) { 0 } else { self.groups.timed })
    }

    /// The first record at or after `from` that reads one of these cells. `from` is left just after it.
    #[inline(always)]
    pub(super) fn next_reader(&self, from: &mut RecordId, cells: CellSet) -> Option<RecordId> {
        let ahead = self.records.get(from.0 as usize..)?.iter().position(|record| record.reads.meets(cells))?;
        from.0 += ahead as u32 + 1;
        Some(RecordId(from.0 - 1))
    }
}
