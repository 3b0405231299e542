//! The node that exchanges its input's left and right.

use std::sync::Arc;

use super::step::{Flow, Motion, Reports, Start, Step, Voice};
use super::{Behaviour, Node, advance_weighted, depart_weighted};
use crate::clip::Travel;
use crate::math::INSTANT;
use crate::param::{Scalar, SlotSet};
use crate::plan::{Op, Plan};
use crate::retarget::Mirror;
use crate::state::state;

#[derive(Clone, Debug)]
pub(crate) struct MirrorNode {
    mirror: Arc<Mirror>,
    by: Scalar,
    fade_seconds: f64,
    /// How much of the mirror image shows, and how fast that is changing.
    share: f64,
    rate: f64,
}

impl MirrorNode {
    pub fn new(mirror: Arc<Mirror>, by: Scalar, fade_seconds: f64) -> Self {
        Self { mirror, by, fade_seconds, share: 0.0, rate: 0.0 }
    }

    pub(super) fn is_fading(&self) -> bool {
        self.rate != 0.0
    }

    /// The slots that it reads, if time does not move it.
    pub(super) fn reads_at_rest(&self) -> Option<SlotSet> {
        (!self.is_fading()).then(|| self.by.reads())
    }

    fn goal(&self) -> f64 {
        f64::from(self.by.value != 0.0)
    }

    fn seconds_left(&self) -> f64 {
        if self.rate == 0.0 { f64::INFINITY } else { (self.goal() - self.share) / self.rate }
    }

    fn finish_if_due(&mut self) {
        if self.fade_seconds == 0.0 || self.seconds_left() <= INSTANT {
            (self.share, self.rate) = (self.goal(), 0.0);
        }
    }
}

impl Behaviour for MirrorNode {
    fn start(&mut self, inputs: &mut [Node], flow: Flow, at: &Start, step: &mut Step) {
        self.by.refresh(step.params.slots());
        (self.share, self.rate) = (self.goal(), 0.0);
        inputs.iter_mut().for_each(|input| input.start(flow, at, step));
    }

    fn settle(&mut self, inputs: &mut [Node], flow: Flow, step: &mut Step) {
        self.by.refresh(step.params.slots());
        self.rate = (flow.speed / self.fade_seconds.max(INSTANT)).copysign(self.goal() - self.share);
        self.finish_if_due();
        inputs.iter_mut().for_each(|input| input.settle(flow, step));
    }

    fn depart(&mut self, inputs: &mut [Node], voice: Voice, weight: f32, reports: &mut Reports) -> f64 {
        depart_weighted(inputs, |_| 1.0, voice, weight, reports).min(self.seconds_left())
    }

    fn advance(&mut self, inputs: &mut [Node], span: f64, weight: f32, step: &mut Step) -> Motion {
        let motion = advance_weighted(inputs, |_| 1.0, span, weight, step);
        let before = self.share;
        self.share = (self.share + self.rate * span).clamp(0.0, 1.0);
        self.finish_if_due();
        // Twice the mean share: a reflection takes away the sideways part two times over.
        let (twice, normal) = (before + self.share, self.mirror.normal.as_dvec3());
        let Travel { translation, yaw } = motion.travel;
        let translation = translation - normal * (twice * translation.dot(normal));
        Motion { travel: Travel { translation, yaw: yaw * (1.0 - twice) }, ..motion }
    }

    fn plan<'a>(&'a self, inputs: &'a [Node], weight: f32, plan: &mut Plan<'a>) {
        let share = (self.share - self.rate * plan.rewind).clamp(0.0, 1.0) as f32;
        match inputs.first() {
            None => plan.push(Op::Rest { weight }),
            Some(input) if share == 0.0 => input.plan(weight, plan),
            Some(input) => {
                plan.pose(|plan| input.plan(1.0, plan));
                plan.push(Op::Mirror { mirror: &self.mirror, share });
                plan.push(Op::Fold { weight });
            }
        }
    }
}

state!(MirrorNode { logic: by, share, rate; other: mirror, fade_seconds });
