//! Inputs applied one over another, through masks, starting from the rest pose.

use super::run::Cursor;
use super::{Behaviour, Compiler, Details, Kind, Node, NodeIndex, NodeKind, RecordId, Span, Step, Tree};
use crate::base::timer::Work;
use crate::def::LayerDef;
use crate::plan::{Combine, Op, Plan};
use crate::play::motion::Motion;
use crate::pose::layer::Amount;
use crate::rig::Mask;

/// How one input of a layers node lies over those before it.
#[derive(Clone, Debug, Default)]
pub(crate) struct LayerStyle {
    pub(super) combine: Combine,
    pub(super) mask: Option<Mask>,
}

impl LayerStyle {
    /// Whether it is a clone of `other`.
    pub(super) fn is(&self, other: &Self) -> bool {
        let mask = |style: &Self| style.mask.as_ref().map(|mask| std::ptr::from_ref(mask.rows()));
        self.combine == other.combine && mask(self) == mask(other)
    }

    fn has_mask_of(&self, other: &Self) -> bool {
        let is_alike = |(own, other): (&Mask, &Mask)| {
            (0..own.rig().joint_count()).all(|joint| own.rows().joint(joint) == other.rows().joint(joint))
        };
        self.mask.as_ref().zip(other.mask.as_ref()).is_some_and(is_alike)
    }

    #[inline]
    fn amount(&self, share: f32) -> Amount<'_> {
        Amount { weight: share, mask: self.mask.as_ref().map(Mask::rows) }
    }

    /// Whether, with all of its weight, it leaves nothing of the joints under it.
    #[inline]
    fn covers_all(&self) -> bool {
        self.combine != Combine::Add && self.mask.is_none()
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Layers {
    /// A layer leaves alone the floats that it does not animate, so on such a rig it never hides what is under it.
    pub(super) rig_has_floats: bool,
}

impl Layers {
    pub(super) fn compile(compiler: &mut Compiler, node: NodeIndex, layers: &[LayerDef]) -> Option<Kind> {
        layers.iter().for_each(|layer| _ = compiler.layer(layer, Some(node)));
        Some(Kind::Layers(Self { rig_has_floats: compiler.rig_has_floats() }))
    }
}

impl Compiler<'_> {
    pub fn layer(&mut self, layer: &LayerDef, parent: Option<NodeIndex>) -> Option<NodeIndex> {
        self.check_fraction("a layer's `weight`", &layer.weight);
        let input = self.weighted(&layer.weight, &layer.input, parent);
        if let Some(input) = input.filter(|_| layer.combine == Combine::Add) {
            let input = self.here().with(input);
            self.lint_notes.iter_mut().for_each(|notes| notes.additive.push(input.clone()));
        }
        let style = LayerStyle { combine: layer.combine, mask: self.mask(layer.mask.as_ref()) };
        self.tables[input?].layer = style;
        input
    }
}

impl Behaviour for Layers {
    const WORK: Work = Work::Layers;

    fn noun(&self) -> &'static str {
        "a layers node"
    }

    fn has_weights(&self) -> bool {
        true
    }

    fn is_open(&self) -> bool {
        true
    }

    #[inline(always)]
    fn adjust(&self, id: RecordId, step: &mut Step) {
        step.weigh_inputs(id, |weight| weight.clamp(0.0, 1.0));
    }

    fn share(&self, _: RecordId, input: RecordId, tree: Tree) -> f32 {
        let own = &tree.node(input).layer;
        let covers =
            |style: &LayerStyle| style.covers_all() || (style.combine != Combine::Add && style.has_mask_of(own));
        let above = tree.run.list(tree.run[input].next).filter(|&above| covers(&tree.node(above).layer));
        above.fold(tree.run[input].weight as f32, |share, above| share * (1.0 - tree.run[above].weight as f32))
    }

    fn share_at(&self, _: RecordId, input: RecordId, joint: usize, tree: Tree) -> f32 {
        let taken = |layer| tree.node(layer).layer.amount(tree.run[layer].weight as f32).joint(joint);
        let above = tree.run.list(tree.run[input].next).filter(|&above| tree.node(above).layer.combine != Combine::Add);
        above.fold(taken(input), |share, above| share * (1.0 - taken(above)))
    }

    fn motion(&self, id: RecordId, span: Span, step: &mut Step) -> Motion {
        let (mut motion, mut inputs) = (Motion::default(), step.run.cursor(id));
        while let Some(input) = inputs.next(step.run) {
            let layer = step.motion(input, span);
            if motion.is_none() && layer.is_none() {
                continue;
            }
            let style = &step.tables[step.run[input].node].layer;
            let amount = style.amount(step.run[input].weight as f32);
            if style.combine != Combine::Add {
                motion = motion.keep(1.0 - motion.amount_under(amount));
            }
            motion.add(layer, layer.amount_under(amount));
        }
        motion
    }

    fn plan<'a>(&'a self, id: RecordId, weight: f32, tree: Tree<'a>, plan: &mut Plan<'a>) {
        let shows = |input: RecordId| {
            tree.run[input].weight as f32 > 0.0
                && (tree.node(input).layer.combine != Combine::Add || !tree.is_rest(input))
        };
        let covers = |input: RecordId| tree.run[input].weight as f32 == 1.0 && tree.node(input).layer.covers_all();
        // The base is the last layer that hides all before it.
        let base = match self.rig_has_floats {
            true => tree.run.inputs(id).find(|&input| shows(input)).filter(|&lowest| covers(lowest)),
            false => tree.run.inputs(id).filter(|&input| covers(input)).last(),
        };
        plan.add_apart(weight, |plan| {
            match base {
                Some(input) => tree.plan(input, 1.0, plan),
                None => plan.push(Op::Rest { weight: 1.0 }),
            }
            let (mut above, mut is_unit) =
                (Cursor(base.map_or(tree.run[id].first_input, |base| tree.run[base].next)), false);
            while let Some(input) = above.next(tree.run) {
                if shows(input) {
                    if !std::mem::replace(&mut is_unit, true) {
                        plan.push(Op::Normalize);
                    }
                    plan_layer(input, tree, plan);
                }
            }
            // Alone in a sum, the base's rotations are normalised when they are used.
            if !is_unit && weight != 1.0 {
                plan.push(Op::Normalize);
            }
        });
    }

    fn details<'a>(&'a self, _: NodeIndex, _: Option<RecordId>, _: Tree<'a>) -> Details<'a> {
        NodeKind::Layers.into()
    }

    fn label(&self, _: usize, input: &Node) -> Option<String> {
        Some(format!("{}{}", input.layer.combine.name(), if input.layer.mask.is_some() { ", masked" } else { "" }))
    }
}

/// Puts one layer over the top pose. That has unit rotations, before and after.
fn plan_layer<'a>(input: RecordId, tree: Tree<'a>, plan: &mut Plan<'a>) {
    let style = &tree.node(input).layer;
    let amount = style.amount(tree.run[input].weight as f32);
    plan.pose(|plan| tree.plan(input, 1.0, plan));
    plan.push(Op::Layer { combine: style.combine, amount });
    if style.combine == Combine::Replace {
        plan.push_within(Op::Normalize, amount.mixed());
    }
}
