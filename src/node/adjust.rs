//! Following changed parameters, and markers that clips pass, with no walk down the tree.
//!
//! On most steps of a played character a few numbers change, and nothing else: the same clips play and are heard, with
//! other weights and rates. So only the records that read a changed cell are *adjusted*, in one flat loop. If one finds
//! more to do than setting numbers, the step takes an instant after all. Adjusting sets only numbers that an instant
//! would set to the same bits, so it can be given up at any point.

use super::{Behaviour, Flags, Flow, NodeIndex, Record, RecordId, State, Step, of_kind};
use crate::param::CellSet;
use crate::play::playback::Playback;

impl Step<'_> {
    /// Adjusts the records that read a `changed` cell. Returns false if an instant is needed.
    #[inline(always)]
    pub(super) fn adjust(&mut self, changed: CellSet) -> bool {
        if !self.run.reads.meets(changed) {
            return true;
        }
        (self.is_adjusting, self.needs_instant) = (true, false);
        let mut next = self.run.first_reader(changed);
        while let Some(id) = self.run.next_reader(&mut next, changed) {
            let record = &self.run[id];
            let node = &self.tables[record.node];
            let before = self.workspace.poser.timer.switch_with(|| node.kind.work());
            if record.flags.has(Flags::HAS_SPEED) && node.speed.reads().meets(changed) {
                self.adjust_subtree(id);
            } else {
                of_kind!(&node.kind, node => adjust_as(self, id, node));
            }
            self.workspace.poser.timer.switch(before);
        }
        self.is_adjusting = false;
        !self.needs_instant
    }

    /// Does all that an instant would after clips have only passed stops, or else returns false. It leaves the step of a
    /// transition to instants, at each of which a machine may find another.
    #[inline(never)]
    pub(super) fn pass_stops(&mut self) -> bool {
        let is_done = !self.leaves_dirty && self.adjust(CellSet::MARKERS);
        let begins_pass = |record: &Record| matches!(&record.state, State::Clip(playback) if playback.begins_pass());
        if is_done && self.run.playbacks().any(|(_, record)| begins_pass(record)) {
            self.report_each(self.run.root, 1.0, Playback::begins_pass, Playback::report_start);
        }
        is_done
    }

    /// Resolves a node and all below it, short of any transition: the way to adjust what depends on its flow.
    #[inline(never)]
    pub(super) fn adjust_subtree(&mut self, id: RecordId) {
        (self.all_look, self.run.quiet_seconds) = (true, 0.0);
        self.resolve(id, self.flow_to(self.run[id].node).1);
    }

    /// A running node's record, and how time reaches it.
    pub(super) fn flow_to(&self, node: NodeIndex) -> (RecordId, Flow) {
        let Some(parent) = self.tables[node].parent else { return (self.run.root, Flow::ROOT) };
        let (parent, flow) = self.flow_to(parent);
        let id = self.tree().input_records(parent).find(|&input| self.run[input].node == node);
        let id = id.expect("every running node hangs from the root once the run has been scheduled");
        let flow = self.flow_inside(parent, flow).0;
        let flow = if let State::Match(matcher) = &self.run[parent].state { matcher.flow_below(flow) } else { flow };
        (id, flow.into_part(self.run[id].flags))
    }
}

#[inline(never)]
fn adjust_as(step: &mut Step, id: RecordId, node: &impl Behaviour) {
    node.adjust(id, step);
}
