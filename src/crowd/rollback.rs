//! Snapshots of a whole graph, and how restoring one meets a reload that came after it.

use super::Graph;
use crate::base::checksum::Checksum;
use crate::base::stamp::Stamp;
use crate::character::Character;
use crate::program::{DefId, GraphDef};

/// All that a [`Graph`]'s later steps depend on: its characters with their ids, its leaders, mode, pause and time
/// scale. Like a character's [`Snapshot`](crate::Snapshot), it lives in memory only; [`Graph::save_state`] gives bytes.
#[derive(Clone, Debug)]
pub struct GraphSnapshot(Taken);

#[derive(Clone, Debug)]
struct Taken {
    graph: Graph,
    /// The latest reload that it holds the result of.
    reloaded: Stamp,
}

/// One call of [`Graph::reload`], kept for as long as a snapshot may hold a character from before it.
#[derive(Clone, Debug)]
pub(super) struct Reload {
    stamp: Stamp,
    old: DefId,
    new: GraphDef,
}

impl Graph {
    /// [Reloads](Character::reload) every character that is [from](Character::is_from) `old`, and counts them.
    ///
    /// This stands for a change of the graph's file, which no rollback undoes: a character that is restored to a moment
    /// before it is reloaded again.
    pub fn reload(&mut self, old: &GraphDef, new: &GraphDef) -> usize {
        new.succeed(old, []);
        let reload = Reload { stamp: Stamp::new(), old: old.id(), new: new.clone() };
        let count = self.apply(&reload);
        self.reloads.retain(|earlier| earlier.old.is_alive() && !(earlier.old.is(old) && new.id().is(&earlier.new)));
        self.reloads.push(reload);
        count
    }

    fn apply(&mut self, Reload { stamp, old, new }: &Reload) -> usize {
        let chosen = self.characters_mut().iter_mut().filter(|character| old.is(character.def()));
        chosen.map(|character| character.reload_for_good(new, *stamp)).count()
    }

    fn latest_reload(&self) -> Stamp {
        self.reloads.last().map_or(Stamp::NEVER, |reload| reload.stamp)
    }

    /// A new snapshot, which allocates.
    pub fn snapshot(&self) -> GraphSnapshot {
        GraphSnapshot(Taken { graph: Self { reloads: Vec::new(), ..self.clone() }, reloaded: self.latest_reload() })
    }

    /// Overwrites a snapshot. That allocates nothing if it last held the same characters, with the same nodes.
    pub fn snapshot_into(&self, snapshot: &mut GraphSnapshot) {
        snapshot.0.graph.copy_from(self, Character::copy_from);
        snapshot.0.reloaded = self.latest_reload();
    }

    /// Becomes what the snapshot was taken of. Characters that have been removed since come back under their ids, and
    /// the ids of those added since are stale. Recordings go on, and any [reload](Self::reload) since then is made again.
    pub fn restore(&mut self, snapshot: &GraphSnapshot) {
        self.copy_from(&snapshot.0.graph, Character::go_back_to);
        let reloads = std::mem::take(&mut self.reloads);
        reloads.iter().filter(|reload| reload.stamp > snapshot.0.reloaded).for_each(|reload| _ = self.apply(reload));
        self.reloads = reloads;
    }

    /// A hash of its characters' [checksums](Character::checksum) in order, its pause and its time scale.
    pub fn checksum(&self) -> u64 {
        let mut sum = Checksum::default();
        self.characters().iter().for_each(|character| sum.word(character.checksum()));
        sum.word(self.is_paused());
        sum.word(self.next_seed);
        sum.numbers(&[self.time_scale()]);
        sum.0
    }
}
