//! The simple ways of picking an input: by a number, at random, and one after another.

use super::Node;
use super::step::{Progress, Start, Step};
use super::switch::{Change, View};
use crate::math::{Fnv, unit_random};
use crate::param::Scalar;
use crate::play::fade::Fade;
use crate::state::{Assign, Checksum, Logic, state};

#[derive(Clone, Debug)]
pub(crate) enum Pick {
    /// The input whose index is nearest to the value.
    Select(Scalar),
    /// By the inputs' weights. The number is the state of this node's own stream of draws.
    Random(u64),
    Sequence,
}

#[derive(Clone, Debug)]
pub(crate) struct Chooser {
    pub pick: Pick,
    pub fade: Fade,
    /// Whether a newly selected input starts in step with the one before.
    pub sync: bool,
    /// Whether a sequence starts over, and a random choice is made again, after each pass.
    pub repeat: bool,
    /// How many times that has happened.
    pub rounds: f64,
}

impl Chooser {
    fn pick(&mut self, inputs: &[Node], following: usize, step: &Step) -> usize {
        match &mut self.pick {
            Pick::Select(by) => (by.refresh(step.params.slots()).round() as usize).min(inputs.len() - 1),
            Pick::Sequence => following % inputs.len(),
            Pick::Random(draws) => {
                *draws = draws.wrapping_add(1);
                let draw = f64::from(unit_random(Fnv::START.number(step.seed).number(*draws).0));
                let weight = |input: &Node| input.weight.evaluate(step.params.slots()).max(0.0);
                let mut left = draw * inputs.iter().map(weight).sum::<f64>();
                let lands_on = |input| {
                    left -= weight(input);
                    left < 0.0
                };
                inputs.iter().position(lands_on).unwrap_or((draw * inputs.len() as f64) as usize)
            }
        }
    }

    pub(super) fn resume(&mut self, old: &Self) {
        self.rounds = old.rounds;
        if let (Pick::Random(draws), Pick::Random(old)) = (&mut self.pick, &old.pick) {
            *draws = *old;
        }
    }

    /// The first input, and where it starts. A sequence's phase runs over all its inputs.
    pub(super) fn start(&mut self, inputs: &[Node], at: &Start, step: &Step) -> (usize, Start) {
        self.rounds = 0.0;
        if !matches!(self.pick, Pick::Sequence) {
            return (self.pick(inputs, 0, step), at.clone());
        }
        let passes = at.phase * inputs.len() as f64;
        let index = (passes as usize).min(inputs.len() - 1);
        (index, Start { phase: passes - index as f64, footing: None, ..at.clone() })
    }

    /// Whether another input follows once this one has played a pass.
    fn moves_on(&self, current: usize, count: usize) -> bool {
        match self.pick {
            Pick::Select(_) => false,
            Pick::Random(_) => self.repeat,
            Pick::Sequence => self.repeat || current + 1 < count,
        }
    }

    pub(super) fn decide(&mut self, view: &View, step: &mut Step) -> Option<Change> {
        let (inputs, current) = (view.inputs, view.current);
        if let Pick::Select(_) = self.pick {
            let target = Some(self.pick(inputs, 0, step)).filter(|&target| target != current)?;
            let at = if self.sync { inputs[current].phase() } else { Start::default() };
            return Some(Change { target, fade: self.fade, at });
        }
        // A pose has played its pass as soon as it starts, so each input is left at most once at an instant.
        let leaving = (view.key, current as u32);
        if !self.moves_on(current, inputs.len())
            || !inputs[current].progress().has_reached(1.0)
            || step.taken.contains(&leaving)
        {
            return None;
        }
        step.taken.push(leaving);
        let target = self.pick(inputs, current + 1, step);
        self.rounds += f64::from(target == 0 || matches!(self.pick, Pick::Random(_)));
        Some(Change { target, fade: self.fade, at: Start::default() })
    }

    pub(super) fn due(&self, view: &View) -> f64 {
        if self.moves_on(view.current, view.inputs.len()) {
            view.inputs[view.current].progress().due(1.0)
        } else {
            f64::INFINITY
        }
    }

    /// The node's progress, given its current input's. One pass of a sequence is one of each input.
    pub(super) fn progress(&self, inner: Progress, current: usize, count: usize) -> Progress {
        let (before, parts) =
            if matches!(self.pick, Pick::Sequence) { (current as f64, count as f64) } else { (0.0, 1.0) };
        let inner = if self.moves_on(current, count) {
            Progress { passes: inner.passes.min(1.0), ends_in: f64::INFINITY, ..inner }
        } else {
            inner
        };
        Progress {
            passes: self.rounds + (before + inner.passes) / parts,
            passes_a_second: inner.passes_a_second / parts,
            ..inner
        }
    }
}

impl Assign for Pick {
    #[inline]
    fn assign(&mut self, source: &Self) {
        match (self, source) {
            (Self::Select(own), Self::Select(source)) => own.assign(source),
            (own, source) => *own = source.clone(),
        }
    }
}

impl Logic for Pick {
    fn add_to(&self, sum: &mut Checksum) {
        if let Self::Random(draws) = self {
            draws.add_to(sum);
        }
    }
}

state!(Chooser { logic: pick, rounds; other: fade, sync, repeat });
