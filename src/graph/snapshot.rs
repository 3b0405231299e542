//! Rollback: snapshots, restores and checksums.

use super::character::Character;
use super::set::Graph;
use crate::state::{Assign, Checksum, Logic, state};

/// All that a character's later steps depend on, and what it showed. It shares clips and other constant data, so it
/// lives in memory only.
///
/// ```
/// # use playgraph::{Character, GraphDef};
/// let mut hero = Character::new(&GraphDef::load("graphs/hero.ron")?);
/// let mut saved = hero.snapshot();
/// hero.step(0.1)?;
/// hero.snapshot_into(&mut saved);
/// let checksum = hero.checksum();
///
/// hero.fire("jump")?;
/// hero.step(0.1)?;
/// hero.restore(&saved);
/// assert_eq!(hero.checksum(), checksum);
/// # Ok::<(), playgraph::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Snapshot(Character);

/// The same for a [`Graph`]: its characters with their ids, its leaders, mode, pause and time scale.
#[derive(Clone, Debug)]
pub struct GraphSnapshot(Graph);

state!(Character {
    logic: tree, params, jobs, commands, seed, plays, due, calm, changed, edited;
 other: focus, rig, library, table, matrices, floats, shown, lod, root_motion, events, reported, probes_stale;
    skip: recorder
});

impl Character {
    /// A new snapshot, which allocates.
    pub fn snapshot(&self) -> Snapshot {
        Snapshot(self.clone())
    }

    /// Overwrites a snapshot. That allocates nothing if it was last of a character with the same nodes.
    pub fn snapshot_into(&self, snapshot: &mut Snapshot) {
        snapshot.0.assign(self);
    }

    /// Becomes what the snapshot was taken of, so that the same inputs give the same bits again. That allocates
    /// nothing, unless it undoes a live edit. Handles to nodes that it takes away are stale.
    ///
    /// Until the next step, its events and root motion are those of the step before the snapshot.
    pub fn restore(&mut self, snapshot: &Snapshot) {
        self.restore_from(&snapshot.0);
    }

    pub(super) fn restore_from(&mut self, source: &Self) {
        self.assign(source);
        self.lod.is_new = true;
        self.recorder.note_change();
    }

    /// A hash of its logic: nodes, clocks, parameters, fades, plays and jobs' [own](crate::Job::checksum). Machines that
    /// run one version of this library, and have given it the same inputs, get the same one at any level of detail.
    pub fn checksum(&self) -> u64 {
        let mut sum = Checksum::default();
        self.add_to(&mut sum);
        sum.0
    }
}

impl Graph {
    /// A new snapshot, which allocates.
    pub fn snapshot(&self) -> GraphSnapshot {
        GraphSnapshot(self.clone())
    }

    /// Overwrites a snapshot. That allocates nothing if it last held the same characters, with the same nodes.
    pub fn snapshot_into(&self, snapshot: &mut GraphSnapshot) {
        snapshot.0.copy_from(self);
    }

    /// Becomes what the snapshot was taken of. Characters that have been removed since come back under their ids, and
    /// the ids of those added since are stale.
    pub fn restore(&mut self, snapshot: &GraphSnapshot) {
        self.copy_from(&snapshot.0);
    }

    /// A hash of its characters' [checksums](Character::checksum) in order, its pause and its time scale.
    pub fn checksum(&self) -> u64 {
        let mut sum = Checksum::default();
        self.characters().add_to(&mut sum);
        (self.is_paused(), (self.time_scale(), self.next_seed)).add_to(&mut sum);
        sum.0
    }
}
