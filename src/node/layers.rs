//! Inputs applied one over another, through masks, starting from the rest pose.

use super::step::{Flow, Motion, Reports, Step, Voice};
use super::{Behaviour, Node, depart_weighted, settle_weighted};
use crate::plan::{Combine, Op, Plan};
use crate::pose::layer::Amount;
use crate::rig::Mask;
use crate::state::{state, state_as_number};

#[derive(Clone, Debug, Default)]
pub(crate) struct Style {
    pub combine: Combine,
    pub mask: Option<Mask>,
}

impl Style {
    fn amount(&self, input: &Node) -> Amount<'_> {
        Amount { weight: share(input), mask: self.mask.as_ref().map(Mask::rows) }
    }

    /// Whether it changes what is under it.
    #[inline]
    fn shows(&self, input: &Node) -> bool {
        share(input) > 0.0 && (self.combine != Combine::Add || !input.is_rest())
    }

    /// Whether it leaves nothing of the joints under it.
    fn covers(&self, input: &Node) -> bool {
        self.combine != Combine::Add && self.mask.is_none() && share(input) == 1.0
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Layers {
    /// One for each input.
    pub styles: Vec<Style>,
    /// A layer leaves alone the floats that it does not animate, so on such a rig it never hides what is under it.
    pub rig_has_floats: bool,
}

pub(super) fn share(input: &Node) -> f32 {
    input.weight.value.clamp(0.0, 1.0) as f32
}

impl Layers {
    /// Whether its pose and root motion are those of its first input.
    pub(super) fn shows_only_first(&self, inputs: &[Node]) -> bool {
        let mut layers = inputs.iter().zip(&self.styles);
        layers.next().is_some_and(|(input, style)| style.covers(input))
            && layers.all(|(input, style)| !style.shows(input))
    }
}

impl Behaviour for Layers {
    fn settle(&mut self, inputs: &mut [Node], flow: Flow, step: &mut Step) {
        settle_weighted(inputs, flow, step);
    }

    fn depart(&mut self, inputs: &mut [Node], voice: Voice, weight: f32, reports: &mut Reports) -> f64 {
        depart_weighted(inputs, share, voice, weight, reports)
    }

    fn advance(&mut self, inputs: &mut [Node], span: f64, weight: f32, step: &mut Step) -> Motion {
        let mut motion = Motion::default();
        for (input, style) in inputs.iter_mut().zip(&self.styles) {
            let (layer, amount) = (input.advance(span, weight * share(input), step), style.amount(input));
            if motion.is_none() && layer.is_none() {
                continue;
            } else if style.combine != Combine::Add {
                motion = motion.keep(1.0 - motion.amount_under(amount));
            }
            motion.add(layer, layer.amount_under(amount));
        }
        motion
    }

    fn plan<'a>(&'a self, inputs: &'a [Node], weight: f32, plan: &mut Plan<'a>) {
        let layers = || inputs.iter().zip(&self.styles).filter(|(input, style)| style.shows(input));
        let candidates = layers().enumerate().take(if self.rig_has_floats { 1 } else { usize::MAX });
        let base = candidates.filter(|(_, (input, style))| style.covers(input)).last();
        let mut above = layers().skip(base.map_or(0, |(index, _)| index + 1)).peekable();
        let plan_base = |weight, plan: &mut Plan<'a>| match base {
            Some((_, (input, _))) => input.plan(weight, plan),
            None => plan.push(Op::Rest { weight }),
        };
        // Alone in a sum, the base needs no pose of its own: its rotations are normalised when they are used.
        if above.peek().is_none() && weight == 1.0 {
            return plan_base(1.0, plan);
        }
        plan.pose(|plan| plan_base(1.0, plan));
        for (input, style) in above {
            plan.pose(|plan| input.plan(1.0, plan));
            plan.push(Op::Layer { combine: style.combine, amount: style.amount(input) });
            if style.combine == Combine::Replace {
                plan.push(Op::Normalize);
            }
        }
        plan.push(Op::Fold { weight });
    }
}

state_as_number!(Combine => |combine| combine as u64);
state!(Style { logic: combine; other: mask });
state!(Layers { logic: styles; other: rig_has_floats });
