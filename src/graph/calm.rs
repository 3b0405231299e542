//! Steps that leave the nodes alone.
//!
//! Most steps of most characters change nothing but the clocks, at even rates. Such a step only adds to a lag, which
//! the nodes catch up with when something next happens. If the pose is a plain mix, perhaps under a job or two, those are kept
//! here too, and the whole frame touches no node. Only the logic decides which steps these are, never the level of detail.

use super::character::Character;
use crate::clip::{Clip, Moment, Sum};
use crate::job::JobKey;
use crate::math::{INSTANT, SimdLevel};
use crate::node::{Node, NodeKey};
use crate::plan::{Op, Plan, PlanBuffer};
use crate::pose::Pose;
use crate::state::state;

const MOST_CLIPS: usize = 4;
const MOST_JOBS: usize = 2;

/// A clip of a plain mix, as it was when the calm began.
#[derive(Clone, Debug)]
struct Mixed {
    clip: Clip,
    time: f64,
    velocity: f64,
    weight: f32,
}

#[derive(Clone, Debug, Default)]
#[repr(C)]
pub(super) struct Calm {
    /// The seconds that the nodes' clocks are behind, and the most that they may be.
    pub lag: f64,
    limit: f64,
    /// It is calm, and the pose is a plain mix of a few clips.
    pub is_plain: bool,
    /// In the order that they run.
    pub jobs: [Option<JobKey>; MOST_JOBS],
    /// They stay after a calm, since the next likely has the same ones, and sharing a clip contends with other threads.
    clips: [Option<Mixed>; MOST_CLIPS],
}

impl Calm {
    /// Says whether a step is short enough, and if so, takes it.
    #[inline]
    pub fn absorb(&mut self, dt: f64) -> bool {
        let fits = self.lag + dt < self.limit;
        self.lag += if fits { dt } else { 0.0 };
        fits
    }

    /// `due` is the seconds until the next instant.
    #[inline]
    pub fn begin(&mut self, root: &Node, due: f64, plans: &mut PlanBuffer) {
        self.limit = root.calm_seconds().min(due) - 4.0 * INSTANT;
        if self.limit > 0.0 {
            self.learn(root, plans);
        }
    }

    /// Writes the plan for the end of the last step.
    #[inline]
    pub fn plan<'a>(&self, root: &'a Node, plan: &mut Plan<'a>) {
        plan.lag = self.lag;
        root.plan(1.0, plan);
    }

    /// The plain mix's clips, with their times and weights.
    #[inline]
    pub fn mix(&self) -> impl Iterator<Item = (&Clip, f64, f32)> {
        let clips = self.clips.iter().map_while(Option::as_ref);
        clips.map(|mixed| (&mixed.clip, mixed.time + mixed.velocity * self.lag, mixed.weight))
    }

    /// Samples that mix into an empty sum.
    #[inline]
    pub fn sample(&self, level: SimdLevel, pose: &mut Pose, blocks: Option<&[bool]>) {
        let mut moments = [Moment::default(); MOST_CLIPS];
        for ((clip, time, _), moment) in self.mix().zip(&mut moments) {
            *moment = clip.locate(time);
        }
        for (index, ((clip, _, weight), moment)) in self.mix().zip(&moments).enumerate() {
            clip.add_moment_to(level, Sum { pose, empty: index == 0, blocks }, *moment, weight);
        }
    }

    fn learn(&mut self, root: &Node, plans: &mut PlanBuffer) {
        let mut plan = plans.take(0.0);
        root.plan(1.0, &mut plan);
        let mut ops = &plan.ops()[1..];
        self.jobs = [None; MOST_JOBS];
        while let ([Op::Begin, inner @ .., Op::Job { key, inputs: 1 }, Op::Fold { weight: 1.0 }], None) =
            (ops, self.jobs[MOST_JOBS - 1])
        {
            self.jobs.rotate_right(1);
            (ops, self.jobs[0]) = (inner, Some(*key));
        }
        let is_plain = (1..=MOST_CLIPS).contains(&ops.len()) && ops.iter().all(|op| matches!(op, Op::Clip { .. }));
        self.is_plain = is_plain;
        for (index, mixed) in self.clips.iter_mut().enumerate() {
            *mixed = match ops.get(index) {
                Some(&Op::Clip { clip, time, velocity, weight }) if is_plain => {
                    let kept = mixed.take().map(|mixed| mixed.clip).filter(|kept| kept == clip);
                    Some(Mixed { clip: kept.unwrap_or_else(|| clip.clone()), time, velocity, weight })
                }
                _ => None,
            };
        }
        plans.give_back(plan);
    }
}

impl Character {
    /// Brings the nodes' clocks up to date, before a step that visits them or a call that moves or reconnects them.
    #[inline]
    pub(super) fn end_calm(&mut self) {
        let lag = std::mem::take(&mut self.calm.lag);
        (self.calm.limit, self.calm.is_plain) = (0.0, false);
        if lag > 0.0 {
            self.tree.root.catch_up(lag);
            self.due -= lag;
        }
    }

    /// The seconds that a node's clocks are behind.
    pub(super) fn lag_of(&self, key: NodeKey) -> f64 {
        if self.calm.lag > 0.0 && self.tree.is_current(key) { self.calm.lag } else { 0.0 }
    }
}

state!(Mixed { logic: ; other: clip, time, velocity, weight });
state!(Calm { logic: lag, limit; other: is_plain, jobs, clips });
