//! Inputs' differences from the rest pose, each added by its own weight.

use super::step::{Flow, Motion, Reports, Step, Voice};
use super::{Behaviour, Node, advance_weighted, depart_weighted, settle_weighted};
use crate::plan::{Combine, Op, Plan};
use crate::pose::layer::Amount;
use crate::state::state_as_number;

/// A weight above 1 exaggerates its input. This bound keeps the pose finite.
const MOST: f64 = 100.0;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Direct;

pub(super) fn share(input: &Node) -> f32 {
    input.weight.value.clamp(0.0, MOST) as f32
}

impl Behaviour for Direct {
    fn settle(&mut self, inputs: &mut [Node], flow: Flow, step: &mut Step) {
        settle_weighted(inputs, flow, step);
    }

    fn depart(&mut self, inputs: &mut [Node], voice: Voice, weight: f32, reports: &mut Reports) -> f64 {
        depart_weighted(inputs, share, voice, weight, reports)
    }

    fn advance(&mut self, inputs: &mut [Node], span: f64, weight: f32, step: &mut Step) -> Motion {
        advance_weighted(inputs, share, span, weight, step)
    }

    fn plan<'a>(&'a self, inputs: &'a [Node], weight: f32, plan: &mut Plan<'a>) {
        plan.sum(|plan| plan.push(Op::Rest { weight: 1.0 }));
        for input in inputs.iter().filter(|input| share(input) > 0.0) {
            plan.pose(|plan| input.plan(1.0, plan));
            plan.push(Op::Layer { combine: Combine::Add, amount: Amount { weight: share(input), mask: None } });
        }
        plan.push(Op::Fold { weight });
    }
}

state_as_number!(Direct => |_| 0);
