//! Putting a new version of its graph under a running character.

use super::Character;
use crate::base::error::{Error, Result};
use crate::base::stamp::Stamp;
use crate::clip::Clip;
use crate::node::{Succession, migrate};
use crate::program::GraphDef;

impl Character {
    /// Whether it was made from this definition, or last reloaded with it.
    pub fn is_from(&self, def: &GraphDef) -> bool {
        self.def.is(def)
    }

    /// Replaces its graph, and carries on wherever the names still exist: parameters, machines' states and fades,
    /// slots' plays, and the phases of clips. A parameter that is still at its old default takes the new one.
    ///
    /// The rest starts afresh in the next step, which also reports the exits, closes and interruptions of what has
    /// gone. Live edits and jobs' states are lost. Handles to parameters and named nodes still fit, here and in every
    /// other character of `def`. So do those to joints, unless joints were added, removed, renamed or given other parents.
    pub fn reload(&mut self, def: &GraphDef) {
        // A matcher that has to start again fades there, as at any other of its jumps.
        let seconds = self.logic.tree().fade_for_lost_take(&def.template().0.tables).unwrap_or(0.0);
        self.smooth_over(seconds, |own| own.replace_graph(def, false));
    }

    /// Changes to the same graph [with other clips](GraphDef::with_clips), as on drawing another weapon. It goes on as
    /// after a [reload](Self::reload), but its jobs keep their states, and the jump is [hidden](Self::hide_jump).
    ///
    /// ```
    /// # use playgraph::{Character, ClipSet, GraphDef};
    /// let def = GraphDef::load("graphs/hero.ron")?;
    /// let mut sneaking = ClipSet::new(def.rig());
    /// sneaking.insert("idle", def.clips().get("crouch_idle")?.clone())?;
    /// let (sneaking, mut hero) = (def.with_clips(&sneaking)?, Character::new(&def));
    /// hero.swap_moveset(&sneaking, 0.25)?;
    /// # Ok::<(), playgraph::Error>(())
    /// ```
    ///
    /// # Errors
    /// If `def` is not its own graph with other clips for the same joints, or `seconds` is out of range.
    pub fn swap_moveset(&mut self, def: &GraphDef, seconds: impl Into<f64>) -> Result<()> {
        if !(def.has_nodes_of(&self.def) && def.rig().has_joints_of(self.rig())) {
            return Err(Error::invalid(
                "a moveset is the character's own graph `with_clips` for its joints; `reload` takes any graph",
            ));
        }
        self.hide_jump(seconds, |own| {
            own.replace_graph(def, true);
            Ok(())
        })
    }

    fn replace_graph(&mut self, def: &GraphDef, keeps_jobs: bool) {
        let mut old = std::mem::replace(self, Self::new(def));
        self.hold_only(old.held_channels());
        let (old_tables, tables) = (&old.logic.program.tables, &self.logic.program.tables);
        if keeps_jobs {
            self.logic.instance.inherit_jobs(tables, (&mut old.logic.instance, old_tables));
        }
        // Only a character with its own copy of the program can have added nodes.
        let names = old_tables.names.iter().filter(|_| !old.def.has_program(&old.logic.program));
        let kept = names.filter(|(name, _)| tables.names.contains_key(*name));
        def.succeed(&old.def, kept.map(|(_, &node)| old_tables[node].stamp));
        let is_same_rig = tables.rig.accepts(&old_tables.rig) && old_tables.rig.accepts(&tables.rig);
        let clip = |clip: &Clip| {
            let name = old.def.clips().made().find(|(_, known)| *known == clip).map(|(name, _)| name);
            let kept = || Some(clip).filter(|clip| def.rig().accepts(clip.rig()));
            name.and_then(|name| def.clips().find(name)).or_else(kept).cloned()
        };
        let succession = Succession { is_same_rig, clip: &clip };
        migrate((&mut old.logic.instance, old_tables), (&mut self.logic.instance, tables), succession);
        (self.plays, self.reported, self.root_motion) = (old.plays, old.reported, old.root_motion);

        if is_same_rig {
            (self.matrices, self.floats, self.shown, self.smoothing) =
                (old.matrices, old.floats, old.shown, old.smoothing);
        } else {
            // A job that panics here will do so again in the next step, which reports it.
            drop(self.pose());
            self.inherit_detail(&old.shown);
        }
        (self.lod, self.recorder, self.reloaded_for_good) = (old.lod, old.recorder, old.reloaded_for_good);
        self.lod.is_new = true;
        self.recorder.note_change();
    }

    /// Reloads it in a way that restoring a snapshot from before `stamp` does not undo.
    pub(crate) fn reload_for_good(&mut self, def: &GraphDef, stamp: Stamp) {
        self.reload(def);
        self.reloaded_for_good = stamp;
    }
}
