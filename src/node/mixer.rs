//! A weighted mix, scaled down or topped up with the rest pose to sum to 1.

use super::step::{Flow, Motion, Reports, Step, Voice};
use super::{Behaviour, Node, advance_weighted, depart_weighted, heaviest, settle_weighted};
use crate::plan::{Op, Plan};
use crate::state::state;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Mixer {
    /// What the weights are multiplied by.
    scale: f64,
    rest: f32,
}

impl Mixer {
    #[inline]
    pub(super) fn share(self, input: &Node) -> f32 {
        (input.weight.value.max(0.0) * self.scale) as f32
    }
}

impl Behaviour for Mixer {
    fn settle(&mut self, inputs: &mut [Node], flow: Flow, step: &mut Step) {
        settle_weighted(inputs, flow, step);
        let total: f64 = inputs.iter().map(|input| input.weight.value.max(0.0)).sum();
        // Weights such as `w` and `1 - w` miss 1 by a rounding error, which is not worth a pass over the pose.
        *self = if total > 1.0 - 1e-6 {
            Self { scale: 1.0 / total, rest: 0.0 }
        } else {
            Self { scale: 1.0, rest: (1.0 - total) as f32 }
        };
    }

    fn depart(&mut self, inputs: &mut [Node], voice: Voice, weight: f32, reports: &mut Reports) -> f64 {
        depart_weighted(inputs, |input| self.share(input), voice, weight, reports)
    }

    fn advance(&mut self, inputs: &mut [Node], span: f64, weight: f32, step: &mut Step) -> Motion {
        advance_weighted(inputs, |input| self.share(input), span, weight, step)
    }

    fn leader<'a>(&self, inputs: &'a [Node]) -> Option<&'a Node> {
        heaviest(inputs)
    }

    fn plan<'a>(&'a self, inputs: &'a [Node], weight: f32, plan: &mut Plan<'a>) {
        inputs.iter().for_each(|input| input.plan(weight * self.share(input), plan));
        if self.rest > 0.0 {
            plan.push(Op::Rest { weight: weight * self.rest });
        }
    }
}

state!(Mixer { logic: scale, rest; other: });
