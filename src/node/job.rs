//! The node that runs a job's hooks.

use super::step::{Flow, Motion, Reports, Start, Step, Voice};
use super::{Behaviour, Node, depart_weighted};
use crate::clip::Travel;
use crate::job::{JobEnv, JobKey};
use crate::plan::{Op, Plan};
use crate::play::event::RootMotion;
use crate::state::{assign_by_clone, state};

#[derive(Clone, Debug)]
pub(crate) struct JobNode {
    pub job: JobKey,
    /// Until a step has found that its logic hook is the default.
    pub has_logic: bool,
    /// The first input's travel in the spans of this step so far, and the seconds that those cover.
    earlier: Travel,
    seconds: f64,
}

impl JobNode {
    pub fn new(job: JobKey) -> Self {
        Self { job, has_logic: true, earlier: Travel::default(), seconds: 0.0 }
    }
}

impl Behaviour for JobNode {
    fn start(&mut self, inputs: &mut [Node], flow: Flow, at: &Start, step: &mut Step) {
        *self = Self::new(self.job);
        step.jobs.start(self.job);
        inputs.iter_mut().for_each(|input| input.start(flow, at, step));
    }

    fn depart(&mut self, inputs: &mut [Node], voice: Voice, weight: f32, reports: &mut Reports) -> f64 {
        depart_weighted(inputs, |_| 1.0, voice, weight, reports)
    }

    /// The hook runs once a step, on the whole step's motion. Earlier spans have already gone up the tree unchanged,
    /// so the last one makes up the difference.
    fn advance(&mut self, inputs: &mut [Node], span: f64, weight: f32, step: &mut Step) -> Motion {
        let motions = inputs.iter_mut().map(|input| input.advance(span, weight, step));
        let motion = motions.reduce(|first, _| first).unwrap_or_default();
        let (whole, dt) = (self.earlier.then(motion.travel), self.seconds + span);
        if !step.last_span {
            (self.earlier, self.seconds) = (whole, dt);
            return motion;
        }
        let earlier = std::mem::replace(self, Self::new(self.job)).earlier;
        let given = RootMotion::new(whole, motion.weight);
        let env = JobEnv { rig: step.rig, table: step.table, params: step.params, dt };
        let changed = step.jobs.logic(self.job, env, given);
        self.has_logic = changed.is_some();
        match changed {
            Some(changed) if changed != given => {
                Motion { travel: earlier.to(changed.travel()), weight: changed.weight, ..motion }
            }
            _ => motion,
        }
    }

    fn plan<'a>(&'a self, inputs: &'a [Node], weight: f32, plan: &mut Plan<'a>) {
        inputs.iter().for_each(|input| plan.sum(|plan| input.plan(1.0, plan)));
        if inputs.is_empty() {
            plan.sum(|plan| plan.push(Op::Rest { weight: 1.0 }));
        }
        plan.push(Op::Job { key: self.job, inputs: inputs.len().max(1) });
        // Hooks normalise the rotations that they read, so only a pose that is to be mixed needs it done to all.
        if weight != 1.0 {
            plan.push(Op::Normalize);
        }
        plan.push(Op::Fold { weight });
    }
}

assign_by_clone!(JobKey, Travel);
// Between steps, nothing of an earlier span is left that a later one reads.
state!(JobNode { logic: has_logic; other: job, earlier, seconds });
