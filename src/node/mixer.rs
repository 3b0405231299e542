//! A weighted mix, scaled down or topped up with the rest pose to sum to 1. With no inputs, it is the rest pose.

use super::{
    Behaviour, Details, Flow, NodeIndex, NodeKind, RecordId, Running, Start, State, Step, Tree, state_of,
    state_or_default,
};
use crate::base::checksum::Checksum;
use crate::base::coder::Coder;
use crate::base::timer::Work;
use crate::plan::{Op, Plan};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Mixer;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct MixerState {
    /// The share that the inputs leave to the rest pose.
    rest: f32,
}

impl Behaviour for Mixer {
    const WORK: Work = Work::Mixer;

    fn noun(&self) -> &'static str {
        "a mixer"
    }

    fn has_weights(&self) -> bool {
        true
    }

    fn is_open(&self) -> bool {
        true
    }

    fn start(&self, id: RecordId, flow: Flow, at: &Start, step: &mut Step) {
        step.run[id].state = State::Mixer(MixerState { rest: 0.0 });
        step.start_inputs(id, flow, |_| at);
    }

    fn adjust(&self, id: RecordId, step: &mut Step) {
        let tree = step.tree();
        let weights = tree.run.inputs(id).map(|input| tree.weight(tree.run[input].node, step.params.cells()).max(0.0));
        let total: f64 = weights.sum();
        // Weights such as `w` and `1 - w` miss 1 by a rounding error, which is not worth a pass over the pose.
        let (scale, rest) = if total > 1.0 - 1e-6 { (1.0 / total, 0.0) } else { (1.0, (1.0 - total) as f32) };
        step.run[id].state = State::Mixer(MixerState { rest });
        step.weigh_inputs(id, |weight| weight.max(0.0) * scale);
    }

    fn leader(&self, id: RecordId, tree: Tree) -> Option<RecordId> {
        tree.heaviest(tree.run.inputs(id))
    }

    fn plan<'a>(&'a self, id: RecordId, weight: f32, tree: Tree<'a>, plan: &mut Plan<'a>) {
        tree.plan_inputs(id, weight, plan);
        let rest = state_of!(&tree.run[id].state, Mixer).rest;
        if rest > 0.0 {
            plan.push(Op::Rest { weight: weight * rest });
        }
    }

    fn code(&self, state: State, coder: &mut impl Coder) -> State {
        let MixerState { rest } = state_or_default!(state, Mixer);
        State::Mixer(MixerState { rest: coder.derived("the rest pose's share", rest.into(), 0.0..=1.0) as f32 })
    }

    fn details<'a>(&'a self, node: NodeIndex, _: Option<RecordId>, tree: Tree<'a>) -> Details<'a> {
        if tree.tables[node].inputs.is_empty() { NodeKind::Rest } else { NodeKind::Mixer }.into()
    }
}

impl Running for MixerState {
    fn add_to(&self, _: &mut Checksum) {}
}
