//! How much memory a graph's characters need, and the pools that lend them what they need only now and then.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::crossfade::MOST_PARTS;
use super::plays::Play;
use super::{Behaviour, Command, NodeIndex, Record, RecordId, Tables, of_kind};
use crate::base::pool::{ListPool, Pool};
use crate::play::event::Event;
use crate::play::motion::Motion;
use crate::pose::{Layout, Pose};
use crate::rig::Rig;

/// What a node and those below it need at one moment.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Room {
    /// Records when it has just started, at most when nothing is fading or playing in slots, and at most ever.
    pub first_records: usize,
    pub settled_records: usize,
    pub records: usize,
    pub plays: usize,
    pub poses: usize,
    /// About the most commands that it gets, and events that it reports, in an ordinary step.
    pub commands: usize,
    pub events: usize,
}

impl Room {
    /// A fade's still pose and inertial offset: two records, and three poses.
    pub(super) const FADE: Self =
        Self { first_records: 0, settled_records: 0, records: 2, plays: 0, poses: 3, commands: 0, events: 0 };

    pub fn of(tables: &Tables, index: NodeIndex) -> Self {
        let inputs: Vec<_> = tables[index].inputs.iter().map(|&input| Self::of(tables, input)).collect();
        of_kind!(&tables[index].kind, node => node.room(&inputs))
    }

    /// For a node whose inputs all run.
    pub(super) fn with_all(inputs: &[Self]) -> Self {
        let own = Self { first_records: 1, settled_records: 1, records: 1, ..Self::default() };
        inputs.iter().fold(own, |sum, &input| sum.plus(input))
    }

    /// For a node that starts with the input at `first`, and fades from one input to another.
    pub(super) fn with_one(inputs: &[Self], first: usize) -> Self {
        let largest = |count: usize, field: fn(&Self) -> usize| {
            let mut all: Vec<_> = inputs.iter().map(field).collect();
            all.sort_unstable();
            all.iter().rev().take(count).sum()
        };
        let showing = Self {
            first_records: inputs.get(first).map_or(0, |input| input.first_records),
            settled_records: largest(1, |input| input.settled_records),
            records: largest(MOST_PARTS, |input| input.records),
            plays: largest(MOST_PARTS, |input| input.plays),
            poses: largest(MOST_PARTS, |input| input.poses),
            commands: largest(1, |input| input.commands),
            events: largest(MOST_PARTS, |input| input.events),
        };
        Self::with_all(&[showing, Self::FADE])
    }

    pub(super) fn plus(self, other: Self) -> Self {
        Self {
            first_records: self.first_records + other.first_records,
            settled_records: self.settled_records + other.settled_records,
            records: self.records + other.records,
            plays: self.plays + other.plays,
            poses: self.poses + other.poses,
            commands: self.commands + other.commands,
            events: self.events + other.events,
        }
    }
}

/// A character owns room for an ordinary frame. It borrows the rest from here, and gives it back as soon as it can.
#[derive(Debug)]
pub(crate) struct Pools {
    pub(super) records: ListPool<Record>,
    pub(super) plays: ListPool<(RecordId, Play)>,
    pub(super) velocities: ListPool<(RecordId, Motion)>,
    pub(super) pose_lists: ListPool<(RecordId, Pose)>,
    pub commands: ListPool<(NodeIndex, Command)>,
    pub events: ListPool<Event>,
    poses: Pool<Pose>,
    layout: Layout,
    room: Room,
    /// The number of characters that they have been stocked for.
    stocked_for: AtomicUsize,
}

impl Pools {
    pub fn new(room: Room, rig: &Rig) -> Self {
        // Enough for the largest state, unless that is far larger than the first, and for a fade from a clip or two.
        let usual_records = room.settled_records.min(room.first_records + 16) + 2;
        let fades = room.poses / Room::FADE.poses;
        Self {
            records: ListPool::new(usual_records, room.records),
            plays: ListPool::new(0, room.plays),
            velocities: ListPool::new(0, fades.min(1) * MOST_PARTS),
            pose_lists: ListPool::new(0, room.poses.min(8)),
            commands: ListPool::new(0, room.commands.min(4)),
            events: ListPool::new(3, room.events.min(24)),
            poses: Pool::default(),
            layout: rig.rest().layout(),
            room,
            stocked_for: AtomicUsize::new(0),
        }
    }

    /// Stocks them for so many characters: in full for the first few, and after those for the share of a busy crowd
    /// that is fading or playing at one moment.
    pub fn stock_for(&self, characters: usize) {
        if self.stocked_for.fetch_max(characters, Ordering::Relaxed) >= characters {
            return;
        }
        let one_in = |share: usize| characters.min(8 + characters / share);
        self.records.stock(one_in(28));
        self.plays.stock(one_in(6));
        self.velocities.stock(one_in(8));
        self.pose_lists.stock(one_in(16));
        self.commands.stock(one_in(64));
        self.events.stock(one_in(128));
        self.stock_poses((characters * self.room.poses).min(16 + characters / 14));
    }

    /// Stocks them so that this many characters can all be in the middle of as much as the graph allows.
    pub fn stock_in_full(&self, characters: usize) {
        self.records.stock(characters);
        self.plays.stock(characters);
        self.velocities.stock(characters);
        self.pose_lists.stock(characters);
        self.commands.stock(characters);
        self.events.stock(characters);
        self.stock_poses(characters.saturating_mul(self.room.poses));
    }

    fn stock_poses(&self, count: usize) {
        self.poses.stock(count, || Pose::with_room_for(self.layout));
    }

    /// A pose from the pool, with any numbers.
    pub fn take_pose(&self) -> Pose {
        self.poses.take(|| Pose::with_room_for(self.layout))
    }

    /// A pose from the pool, as a copy of `source`.
    pub fn copy_of(&self, source: &Pose) -> Pose {
        let mut pose = self.take_pose();
        pose.clone_from(source);
        pose
    }

    pub fn give_back(&self, pose: Pose) {
        self.poses.give_back(pose);
    }
}
