//! One character's running nodes: a tree of plain records, and the few things that some of them hold.

use std::ops::{Index, IndexMut};

use super::lifecycle::Waiting;
use super::notes::Notes;
use super::packing::Groups;
use super::plays::Play;
use super::{NodeIndex, Pools, Running, State, of_state};
use crate::base::checksum::Checksum;
use crate::param::CellSet;
use crate::play::motion::Motion;
use crate::pose::Pose;

/// A record's place in its [`Run`]. It stays the same until the run is [packed](Run::pack), at the end of an instant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct RecordId(pub(super) u32);

impl RecordId {
    /// The end of a list. No record is found at it, so one bounds check also ends a loop.
    pub(super) const NONE: Self = Self(u32::MAX);
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Flags(u8);

impl Flags {
    pub const NONE: Self = Self(0);
    /// Its parent is fading to it, or shows it alone.
    pub const INCOMING: Self = Self(1);
    /// Its parent is fading away from it.
    pub const OUTGOING: Self = Self(2);
    /// Either of those: it is a *part* of what its parent shows.
    pub const PART: Self = Self(3);
    /// It is no node's own record, but one that its node has added: a play, a still pose or an inertial offset.
    pub const EXTRA: Self = Self(4);
    /// The blend above it keeps it in step.
    pub const IN_STEP: Self = Self(8);
    /// Of the inputs that its blend keeps in step, it is the one that fires events.
    pub const SPEAKS: Self = Self(16);
    /// Its speed may be other than 1.
    pub const HAS_SPEED: Self = Self(32);
    /// The node, or one below it, may have root motion.
    pub const MOVES: Self = Self(64);
    /// Its node has an [alarm](super::Behaviour::alarm).
    pub const WATCHES: Self = Self(128);

    /// Whether any of these is set.
    #[inline(always)]
    pub fn has(self, flags: Self) -> bool {
        self.0 & flags.0 != 0
    }

    #[inline(always)]
    pub fn set(&mut self, flags: Self, is_set: bool) {
        self.0 = if is_set { self.0 | flags.0 } else { self.0 & !flags.0 };
    }
}

/// A running node. It holds no pointer, so a run is copied as one slice.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Record {
    pub state: State,
    /// Its share of its parent. For a part, that is the share that it is fading from, or to.
    pub(super) weight: f64,
    pub(super) first_input: RecordId,
    pub(super) next: RecordId,
    /// It is adjusted when any of these cells changes.
    pub(super) reads: CellSet,
    pub node: NodeIndex,
    pub(super) flags: Flags,
    /// For a part, how many fades have begun since it came in.
    pub(super) age: u8,
}

const _: () = assert!(size_of::<Record>() <= 80, "a crowd's speed and memory follow the size of a record");

impl Record {
    pub(super) fn new(node: NodeIndex, flags: Flags, state: State) -> Self {
        let (first_input, next) = (RecordId::NONE, RecordId::NONE);
        Self { state, weight: 1.0, first_input, next, reads: CellSet::NONE, node, flags, age: 0 }
    }

    /// One for a node that will start when a step next reaches it.
    pub(super) fn waiting(node: NodeIndex) -> Self {
        Self::new(node, Flags::NONE, State::Waiting(Waiting::default()))
    }

    #[inline(always)]
    pub fn is_waiting(&self) -> bool {
        matches!(self.state, State::Waiting(_))
    }

    #[inline(always)]
    pub(super) fn is_play(&self) -> bool {
        self.flags.has(Flags::EXTRA) && matches!(self.state, State::Clip(_))
    }
}

/// What some records hold and cannot keep in themselves. Such lists are short, and mostly empty.
pub(super) type Held<T> = Vec<(RecordId, T)>;

/// The first thing in the list that this record holds.
#[inline]
pub(super) fn held_by<T>(list: &Held<T>, id: RecordId) -> Option<&T> {
    list.iter().find(|(holder, _)| *holder == id).map(|(_, item)| item)
}

#[inline]
pub(super) fn held_by_mut<T>(list: &mut Held<T>, id: RecordId) -> Option<&mut T> {
    list.iter_mut().find(|(holder, _)| *holder == id).map(|(_, item)| item)
}

/// A place in a list of records. It borrows nothing, so the records can change while it goes along them.
pub(super) struct Cursor(pub RecordId);

impl Cursor {
    /// It has already moved past the record that it returns, which may therefore be removed.
    #[inline(always)]
    pub fn next(&mut self, run: &Run) -> Option<RecordId> {
        let next = run.records.get(self.0.0 as usize)?.next;
        Some(std::mem::replace(&mut self.0, next))
    }
}

#[derive(Debug)]
pub(crate) struct Run {
    pub(super) records: Vec<Record>,
    pub root: RecordId,
    /// The first of the subtrees that an edit or a reload has left with no parent. The next step takes up those whose
    /// nodes it starts, and stops the others.
    pub(super) loose: RecordId,
    /// The first of the records that are not in use.
    pub(super) vacant: RecordId,
    /// Where each group of records lies, if none has come, gone or changed its group since the run was packed.
    pub(super) groups: Groups,
    /// The cells that any record reads.
    pub(super) reads: CellSet,
    /// About how long it is until anything but a clip is due. It only says when to ask, so setting it to 0 changes no bit.
    pub(super) quiet_seconds: f64,
    pub(super) plays: Held<Play>,
    /// A still pose's own, or an inertial offset's two. They are lent by the pool.
    pub(super) poses: Held<Pose>,
    /// The last root motion of the parts that had any, in one of their parent's seconds.
    pub(super) velocities: Held<Motion>,
    pub notes: Notes,
}

impl Run {
    /// A run with no records, not even a root.
    pub(super) fn empty(records: Vec<Record>, notes: Notes) -> Self {
        let (none, (groups, reads, quiet_seconds, plays, poses, velocities)) = (RecordId::NONE, Default::default());
        Self {
            records,
            root: none,
            loose: none,
            vacant: none,
            groups,
            reads,
            quiet_seconds,
            plays,
            poses,
            velocities,
            notes,
        }
    }

    #[inline(always)]
    pub(super) fn cursor(&self, parent: RecordId) -> Cursor {
        Cursor(self[parent].first_input)
    }

    /// The records from `first` to the end of its list.
    #[inline(always)]
    pub(super) fn list(&self, first: RecordId) -> impl Iterator<Item = RecordId> {
        let mut cursor = Cursor(first);
        std::iter::from_fn(move || cursor.next(self))
    }

    /// The records of a node's running inputs, in order, and then its extra records.
    #[inline(always)]
    pub fn inputs(&self, parent: RecordId) -> impl Iterator<Item = RecordId> {
        self.list(self[parent].first_input)
    }

    /// A node's record, if it is running or waiting to start.
    pub fn find(&self, node: NodeIndex) -> Option<RecordId> {
        let is_it = |record: &Record| record.node == node && !record.flags.has(Flags::EXTRA);
        self.records.iter().position(is_it).map(|place| RecordId(place as u32))
    }

    /// A node's record, if that is the top of a loose subtree.
    pub fn loose_record(&self, node: NodeIndex) -> Option<RecordId> {
        self.list(self.loose).find(|&id| self[id].node == node)
    }

    /// A node's record, if it has started.
    pub fn started(&self, node: NodeIndex) -> Option<RecordId> {
        self.find(node).filter(|&id| !self[id].is_waiting())
    }

    /// Adds a record that is in no list yet.
    pub(super) fn add(&mut self, record: Record, pools: &Pools) -> RecordId {
        self.groups.scatter();
        let id = self.vacant;
        match self.records.get_mut(id.0 as usize) {
            Some(place) => {
                self.vacant = std::mem::replace(place, record).next;
                id
            }
            None => {
                pools.records.push(&mut self.records, record);
                RecordId(self.records.len() as u32 - 1)
            }
        }
    }

    /// Frees one record that is in no list, with all that it holds.
    pub(super) fn free(&mut self, id: RecordId, pools: &Pools) {
        self.plays.retain(|(holder, _)| *holder != id);
        self.velocities.retain(|(holder, _)| *holder != id);
        self.poses.extract_if(.., |(holder, _)| *holder == id).for_each(|(_, pose)| pools.give_back(pose));
        self[id] =
            Record { next: self.vacant, ..Record::new(NodeIndex::default(), Flags::EXTRA, State::Stateless(())) };
        self.vacant = id;
        self.groups.scatter();
    }

    /// The link after `previous`, or else the first of the list of `parent`'s inputs, or else of the loose subtrees.
    fn link(&mut self, parent: Option<RecordId>, previous: Option<RecordId>) -> &mut RecordId {
        match (previous, parent) {
            (Some(previous), _) => &mut self[previous].next,
            (None, Some(parent)) => &mut self[parent].first_input,
            (None, None) => &mut self.loose,
        }
    }

    /// Puts a record among `parent`'s inputs, or among the loose subtrees, after `previous` or else first.
    pub(super) fn insert(&mut self, parent: Option<RecordId>, previous: Option<RecordId>, id: RecordId) {
        self[id].next = std::mem::replace(self.link(parent, previous), id);
        self.groups.scatter();
    }

    /// Puts a record last among `parent`'s inputs, or among the loose subtrees.
    pub(super) fn append(&mut self, parent: Option<RecordId>, id: RecordId) {
        let first = *self.link(parent, None);
        self.insert(parent, self.list(first).last(), id);
    }

    /// Takes a record out of `parent`'s inputs, or out of the loose subtrees.
    pub(super) fn unlink(&mut self, parent: Option<RecordId>, id: RecordId) {
        let first = *self.link(parent, None);
        let previous = self.list(first).take_while(|&other| other != id).last();
        *self.link(parent, previous) = std::mem::replace(&mut self[id].next, RecordId::NONE);
        self.groups.scatter();
    }

    /// Gives back the lists that it no longer needs.
    pub(super) fn trim(&mut self, pools: &Pools) {
        pools.records.trim(&mut self.records);
        pools.plays.trim(&mut self.plays);
        pools.pose_lists.trim(&mut self.poses);
        pools.velocities.trim(&mut self.velocities);
    }

    /// Becomes a copy of a run that borrows from the same pools.
    #[inline]
    pub(super) fn copy_from(&mut self, source: &Self, pools: &Pools) {
        self.copy_records_from(source, pools);
        self.notes.copy_from(&source.notes);
    }

    /// As [`copy_from`](Self::copy_from), but for the notes.
    #[inline]
    pub(super) fn copy_records_from(&mut self, source: &Self, pools: &Pools) {
        let Self { records, root, loose, vacant, groups, reads, quiet_seconds, plays, poses, velocities, notes: _ } =
            source;
        pools.records.copy(&mut self.records, records);
        (self.root, self.loose, self.vacant, self.groups, self.reads) = (*root, *loose, *vacant, *groups, *reads);
        self.quiet_seconds = *quiet_seconds;
        pools.plays.copy(&mut self.plays, plays);
        pools.velocities.copy(&mut self.velocities, velocities);
        if !(poses.is_empty() && self.poses.is_empty()) {
            self.poses.drain(..).for_each(|(_, pose)| pools.give_back(pose));
            pools.pose_lists.make_room(&mut self.poses, poses.len());
            self.poses.extend(poses.iter().map(|(holder, pose)| (*holder, pools.copy_of(pose))));
            pools.pose_lists.trim(&mut self.poses);
        }
    }

    /// Empties a run whose lists are its own, and gives back its poses.
    pub(super) fn clear(&mut self, pools: &Pools) {
        self.poses.drain(..).for_each(|(_, pose)| pools.give_back(pose));
        self.records.clear();
        self.plays.clear();
        self.velocities.clear();
        self.notes.forget(|_| true);
        (self.root, self.loose) = (RecordId::NONE, RecordId::NONE);
    }

    /// Gives back all that it has borrowed. It can then only be dropped.
    pub(super) fn release(&mut self, pools: &Pools) {
        self.poses.drain(..).for_each(|(_, pose)| pools.give_back(pose));
        pools.pose_lists.release(&mut self.poses);
        pools.records.release(&mut self.records);
        pools.plays.release(&mut self.plays);
        pools.velocities.release(&mut self.velocities);
    }

    /// Captured poses are left out, as springs under them depend on the level of detail.
    pub(super) fn add_to(&self, sum: &mut Checksum) {
        self.add_list(self.root, sum);
        self.add_list(self.loose, sum);
        self.notes.add_to(sum);
    }

    fn add_list(&self, first: RecordId, sum: &mut Checksum) {
        for id in self.list(first) {
            let record = &self[id];
            let [low, high] = record.node.0.to_le_bytes();
            let links = u8::from(record.first_input != RecordId::NONE) + 2 * u8::from(record.next != RecordId::NONE);
            sum.bytes(&[low, high, links, record.flags.0 & Flags::PART.0, record.age]);
            sum.numbers(&[record.weight]);
            of_state!(&record.state, state => Running::add_to(state, sum));
            held_by(&self.plays, id).into_iter().for_each(|play| play.add_to(sum));
            held_by(&self.velocities, id).into_iter().for_each(|velocity| velocity.add_to(sum));
            self.add_list(record.first_input, sum);
        }
    }
}

impl Default for Run {
    fn default() -> Self {
        let mut run = Self::empty(Vec::new(), Notes::default());
        run.groups.scatter();
        run
    }
}

impl Index<RecordId> for Run {
    type Output = Record;

    #[inline(always)]
    fn index(&self, id: RecordId) -> &Record {
        &self.records[id.0 as usize]
    }
}

impl IndexMut<RecordId> for Run {
    #[inline(always)]
    fn index_mut(&mut self, id: RecordId) -> &mut Record {
        &mut self.records[id.0 as usize]
    }
}
