//! Sync groups: gaits that keep in step wherever they are in the graph.
//!
//! Once an instant has resolved all else, each group's leader gives its pace to the others, as a blend does to its
//! inputs. A gait that joins a group starts at the phase of those that are in it, so that none of those jumps.

use std::sync::Arc;

use smallvec::SmallVec;

use super::blend::{cycle_of, keep_step, measure};
use super::{
    Behaviour, Details, Flags, Flow, Kind, NodeIndex, NodeKind, RecordId, Running, Start, State, Step, Tree,
    state_or_default,
};
use crate::base::checksum::Checksum;
use crate::base::coder::Coder;
use crate::base::timer::Work;
use crate::plan::Plan;

#[derive(Clone, Debug)]
pub(crate) struct Member {
    pub(super) group: Arc<str>,
    pub(super) leads: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct MemberState {
    /// The gait that has been brought into step.
    joined: Option<NodeIndex>,
}

/// A running member that has a gait.
#[derive(Clone, Copy)]
struct Walker<'a> {
    group: &'a str,
    node: NodeIndex,
    gait: NodeIndex,
    has_joined: bool,
    /// Its claim to lead: whether it is heard, whether it `leads`, and its weight. Fades do not count, since the moment at
    /// which one weight passes another would depend on the frame rate.
    rank: (bool, bool, f64),
}

/// The first of those with the best claim.
fn leader<'a, 'b: 'a>(walkers: impl Iterator<Item = &'a Walker<'b>>) -> Option<Walker<'b>> {
    walkers.copied().reduce(|best, next| if next.rank > best.rank { next } else { best })
}

impl<'a> Step<'a> {
    /// In order of group, and then of node.
    fn walkers(&self) -> SmallVec<[Walker<'a>; 8]> {
        let (tree, tables) = (self.tree(), self.tables);
        let walker = |(record, id): (&super::Record, RecordId)| {
            let (State::Sync(state), Kind::Sync(member)) = (&record.state, &tables[record.node].kind) else {
                return None;
            };
            let mut below = std::iter::successors(Some(id), |&id| tree.leader(id)).map(|id| tree.run[id].node);
            let gait = below.find(|&node| cycle_of(tables, node).is_some())?;
            let above = tables.upward(record.node).filter_map(|node| tree.run.find(node)).map(|id| &tree.run[id]);
            let weight: f64 = above.map(|one| if one.flags.has(Flags::OUTGOING) { 0.0 } else { one.weight }).product();
            let (has_joined, rank) = (state.joined == Some(gait), (weight > 0.0, member.leads, weight));
            Some(Walker { group: &member.group, node: record.node, gait, has_joined, rank })
        };
        let mut walkers = SmallVec::from_iter(tree.run.records.iter().zip((0..).map(RecordId)).filter_map(walker));
        walkers.sort_unstable_by_key(|walker: &Walker| (walker.group, walker.node));
        walkers
    }

    pub(super) fn keep_groups_in_step(&mut self) {
        let mut walkers = self.walkers();
        self.leaves_dirty |= !walkers.is_empty();
        if walkers.iter().any(|walker| !walker.has_joined) {
            walkers.chunk_by(|a, b| a.group == b.group).for_each(|group| self.join(group));
            walkers = self.walkers();
        }
        walkers.chunk_by(|a, b| a.group == b.group).for_each(|group| self.share_pace(group));
    }

    /// Starts the group's newcomers afresh, in step with its best incumbent or else with the best of them.
    fn join(&mut self, group: &[Walker]) {
        let Some(first) = leader(group.iter().filter(|walker| walker.has_joined)).or(leader(group.iter())) else {
            return;
        };
        let Some(phase) = self.run.started(first.gait).map(|id| self.tree().phase(id)) else { return };
        for walker in group.iter().filter(|walker| !walker.has_joined) {
            if walker.gait != first.gait && self.run.started(walker.gait).is_some() {
                self.stop(walker.gait);
                let (id, flow) = self.flow_to(walker.gait);
                self.start(id, flow, &Start { phase: phase.clone(), ..Start::default() });
                self.resolve(id, flow);
            }
            if let Some(id) = self.run.started(walker.node) {
                self.run[id].state = State::Sync(MemberState { joined: Some(walker.gait) });
            }
        }
    }

    /// A gait's record, the flow inside it, the segments in its cycle and the seconds in its present one.
    fn measure_gait(&mut self, gait: NodeIndex) -> Option<(RecordId, Flow, f64, f64)> {
        let (id, flow) = self.flow_to(gait);
        let flow = self.flow_inside(id, flow).0;
        let segments = cycle_of(self.tables, gait)?.marked.map_or(1, |clip| clip.marks().cycle) as f64;
        Some((id, flow, segments, measure(&self.tables[gait].kind, id, flow, self)?.seconds))
    }

    fn share_pace(&mut self, group: &[Walker]) {
        let Some(first) = leader(group.iter()).filter(|_| group.len() > 1) else { return };
        let Some((id, _, segments, seconds)) = self.measure_gait(first.gait) else { return };
        let cycles_a_second = match &self.run[id].state {
            State::Clip(playback) => playback.clock.rate / seconds / segments,
            _ => self.tree().progress(id).passes_a_second,
        };
        for walker in group.iter().filter(|walker| walker.gait != first.gait) {
            if let Some((id, flow, segments, _)) = self.measure_gait(walker.gait).filter(|own| own.1.speed != 0.0) {
                keep_step(&self.tables[walker.gait].kind, id, flow, cycles_a_second * segments, self);
            }
        }
    }
}

impl Behaviour for Member {
    const WORK: Work = Work::Blend;

    fn noun(&self) -> &'static str {
        "a member of a sync group"
    }

    fn start(&self, id: RecordId, flow: Flow, at: &Start, step: &mut Step) {
        step.run[id].state = State::Sync(MemberState::default());
        step.start_inputs(id, flow, |_| at);
    }

    fn plan<'a>(&'a self, id: RecordId, weight: f32, tree: Tree<'a>, plan: &mut Plan<'a>) {
        tree.plan_inputs(id, weight, plan);
    }

    fn details<'a>(&'a self, _: NodeIndex, _: Option<RecordId>, _: Tree<'a>) -> Details<'a> {
        NodeKind::Sync.into()
    }

    fn label(&self, _: usize, _: &super::Node) -> Option<String> {
        Some(self.group.to_string())
    }

    fn code(&self, state: State, coder: &mut impl Coder) -> State {
        let state: MemberState = state_or_default!(state, Sync);
        let joined = coder.index("a group's gait", state.number(), 1 << 16).checked_sub(1);
        State::Sync(MemberState { joined: joined.map(|node| NodeIndex(node as u16)) })
    }
}

impl MemberState {
    fn number(self) -> usize {
        self.joined.map_or(0, |node| node.get() + 1)
    }
}

impl Running for MemberState {
    fn add_to(&self, sum: &mut Checksum) {
        sum.word(self.number() as u64);
    }
}
