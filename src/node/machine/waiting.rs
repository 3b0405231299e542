//! How fast buffered triggers run out: no faster than the machines that wait for them run, so a hit stop loses no press.

use smallvec::SmallVec;

use crate::node::{State, Step};

impl Step<'_> {
    /// The firings that only machines at under full speed wait for, each with the speed of the fastest.
    fn slowed_firings(&self) -> SmallVec<[(u32, f64); 8]> {
        let pace = |cell: u32| {
            let waiting = self.run.records.iter().filter_map(|record| {
                let State::Machine(state) = &record.state else { return None };
                let waits =
                    state.switch.is_entered && self.tables[record.node].kind.machine()?.table.reads_trigger(cell);
                waits.then_some(state.switch.fader.rate)
            });
            waiting.reduce(f64::max).filter(|&pace| pace < 1.0).map(|pace| (cell, pace))
        };
        self.params.firings(&self.tables.params).filter_map(pace).collect()
    }

    /// Seconds until a firing ends.
    #[inline(never)]
    pub(in crate::node) fn firings_due(&self) -> f64 {
        self.params.due(&self.tables.params, &self.slowed_firings())
    }

    /// Lets a span pass for the firings, and says whether any ended.
    #[inline(never)]
    pub(in crate::node) fn elapse_firings(&mut self, seconds: f64) -> bool {
        let slowed = self.slowed_firings();
        self.params.elapse(&self.tables.params, seconds, &slowed)
    }
}
