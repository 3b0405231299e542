//! A clip held at a point that a parameter chooses, as for an aim offset.

use super::step::{Flow, Motion, Reports, Step, Voice};
use super::{Behaviour, Node};
use crate::clip::Clip;
use crate::param::Scalar;
use crate::plan::{Op, Plan};
use crate::state::state;

#[derive(Clone, Debug)]
pub(crate) struct Scrub {
    pub clip: Clip,
    /// The fraction of the clip's length.
    pub by: Scalar,
}

impl Scrub {
    pub fn seconds(&self) -> f64 {
        self.by.value.clamp(0.0, 1.0) * self.clip.seconds()
    }
}

impl Behaviour for Scrub {
    fn settle(&mut self, _: &mut [Node], _: Flow, step: &mut Step) {
        self.by.refresh(step.params.slots());
    }

    fn depart(&mut self, _: &mut [Node], _: Voice, _: f32, _: &mut Reports) -> f64 {
        f64::INFINITY
    }

    fn advance(&mut self, _: &mut [Node], _: f64, _: f32, _: &mut Step) -> Motion {
        Motion::default()
    }

    fn plan<'a>(&'a self, _: &'a [Node], weight: f32, plan: &mut Plan<'a>) {
        plan.push(Op::Clip { clip: &self.clip, time: self.seconds(), velocity: 0.0, weight });
    }
}

state!(Scrub { logic: clip, by; other: });
