//! Inputs' differences from the rest pose, each added by its own weight.

use super::{Behaviour, Details, NodeIndex, NodeKind, RecordId, Step, Tree};
use crate::base::timer::Work;
use crate::plan::{Combine, Op, Plan};
use crate::pose::layer::Amount;

/// A weight above 1 exaggerates its input. This bound keeps the pose finite.
const MOST_WEIGHT: f64 = 100.0;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Direct;

impl Behaviour for Direct {
    const WORK: Work = Work::Mixer;

    fn noun(&self) -> &'static str {
        "a direct node"
    }

    fn has_weights(&self) -> bool {
        true
    }

    fn is_open(&self) -> bool {
        true
    }

    fn adjust(&self, id: RecordId, step: &mut Step) {
        step.weigh_inputs(id, |weight| weight.clamp(0.0, MOST_WEIGHT));
    }

    fn plan<'a>(&'a self, id: RecordId, weight: f32, tree: Tree<'a>, plan: &mut Plan<'a>) {
        plan.add_apart(weight, |plan| {
            plan.push(Op::Rest { weight: 1.0 });
            for input in tree.run.inputs(id) {
                let share = tree.run[input].weight as f32;
                if share > 0.0 {
                    plan.pose(|plan| tree.plan(input, 1.0, plan));
                    plan.push(Op::Layer { combine: Combine::Add, amount: Amount { weight: share, mask: None } });
                }
            }
        });
    }

    fn details<'a>(&'a self, _: NodeIndex, _: Option<RecordId>, _: Tree<'a>) -> Details<'a> {
        NodeKind::Direct.into()
    }
}
