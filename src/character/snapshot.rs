//! Rollback: snapshots, restores and checksums.

use super::Character;
use crate::base::checksum::Checksum;

/// All that a character's later steps depend on, and what it showed. It shares clips and other constant data, so it
/// lives in memory only; [`Character::save_state`] gives bytes.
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

impl Character {
    /// A new snapshot, which allocates.
    pub fn snapshot(&self) -> Snapshot {
        Snapshot(self.clone())
    }

    /// Overwrites a snapshot. That allocates nothing if it was last of a character with the same nodes.
    pub fn snapshot_into(&self, snapshot: &mut Snapshot) {
        snapshot.0.copy_from(self);
    }

    /// Becomes what the snapshot was taken of, so that the same inputs give the same bits again. That allocates
    /// nothing, unless it undoes a live edit or a [reload](Self::reload). Handles to nodes that it takes away are stale.
    /// If a [`Graph`](crate::Graph::reload) or a scheduler has reloaded it since, it is reloaded again.
    ///
    /// Until the next step, its events and root motion are those of the step before the snapshot.
    pub fn restore(&mut self, snapshot: &Snapshot) {
        let is_outdated = self.reloaded_for_good > snapshot.0.reloaded_for_good && self.def.succeeds(&snapshot.0.def);
        let latest = is_outdated.then(|| (self.def.clone(), self.reloaded_for_good));
        self.go_back_to(&snapshot.0);
        if let Some((def, stamp)) = latest {
            self.reload_for_good(&def, stamp);
        }
    }

    /// Becomes a copy of `source`, as something that the host did to it.
    pub(crate) fn go_back_to(&mut self, source: &Self) {
        self.copy_from(source);
        self.lod.is_new = true;
        self.recorder.note_change();
    }

    /// As `clone_from`, but it reuses its memory and keeps its recorder.
    pub(crate) fn copy_from(&mut self, source: &Self) {
        let Self { logic, matrices, floats, shown, lod, root_motion, reported, is_edited, .. } = source;
        let Self { smoothing, def, plays, reloaded_for_good, .. } = source;
        self.logic.clone_from(logic);
        self.matrices.clone_from(matrices);
        self.floats.clone_from(floats);
        self.shown.copy_from(shown);
        self.smoothing.copy_from(smoothing);
        self.def.share(def);
        (self.lod, self.root_motion, self.reported, self.is_edited) = (*lod, *root_motion, *reported, *is_edited);
        (self.plays, self.reloaded_for_good) = (*plays, *reloaded_for_good);
    }

    /// A hash of its logic: nodes, clocks, parameters, fades, plays and jobs' [own](crate::Job::checksum). Machines that
    /// run one version of this library, and have given it the same inputs, get the same one at any level of detail.
    ///
    /// A parameter that only jobs with no logic hook read, such as the ground under a foot, is left out.
    pub fn checksum(&self) -> u64 {
        let mut sum = Checksum(self.logic.program.fingerprint);
        sum.word(self.plays);
        self.logic.instance.add_to(self.tables(), &mut sum);
        sum.0
    }
}
