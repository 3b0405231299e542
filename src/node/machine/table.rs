//! A state machine's states and transitions, as all its characters share them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::base::error::{Error, Result};
use crate::def::Interrupt;
use crate::matching::Sketches;
use crate::param::{CellSet, Expr, Scalar};
use crate::play::fade::Fade;
use crate::play::progress::Progress;

/// One transition.
#[derive(Clone, Debug)]
pub(crate) struct Rule {
    /// Whether it applies to every state but `states`, and not to those.
    pub from_any: bool,
    /// In rising order.
    pub states: Vec<usize>,
    pub to: usize,
    pub when: Option<Expr>,
    /// The parameters that `when` reads.
    pub reads: CellSet,
    pub after_passes: Option<f64>,
    pub before_passes: Option<f64>,
    pub at_phase: Option<f64>,
    pub in_window: Option<Arc<str>>,
    pub fade: Fade,
    pub fade_by: Option<Scalar>,
    pub start_phase: Scalar,
    pub sync: bool,
    /// For one with `match_pose`, the frames at which its target can start.
    pub sketches: Option<Arc<Sketches>>,
    pub interrupt: Interrupt,
    pub restart: bool,
}

impl Rule {
    pub fn applies_in(&self, state: usize) -> bool {
        self.states.binary_search(&state).is_ok() != self.from_any
    }

    pub fn is_timed(&self) -> bool {
        self.after_passes.is_some() || self.before_passes.is_some() || self.at_phase.is_some()
    }

    /// `at_phase` holds only at an instant that progress has just `arrived` at.
    pub(super) fn timing_holds(&self, progress: Progress, arrived: bool) -> bool {
        let is_at = |phase: f64| {
            let (off, slack) = (progress.passes - phase, 2.0 * progress.slack());
            progress.passes.is_infinite() || (arrived && progress.passes > slack && (off - off.round()).abs() <= slack)
        };
        self.after_passes.is_none_or(|passes| progress.has_reached(passes))
            && self.before_passes.is_none_or(|passes| !progress.has_reached(passes))
            && self.at_phase.is_none_or(is_at)
    }

    /// Seconds until one of its timed conditions changes.
    #[inline]
    pub(super) fn due(&self, progress: Progress) -> f64 {
        let next_time = self.at_phase.map(|phase| (progress.passes + progress.slack() - phase).floor() + 1.0 + phase);
        let due = |passes: Option<f64>| passes.map_or(f64::INFINITY, |passes| progress.due(passes));
        f64::INFINITY.min(due(self.after_passes)).min(due(self.before_passes)).min(due(next_time))
    }
}

/// What can make one of some transitions hold.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Watch {
    pub reads: CellSet,
    pub is_timed: bool,
    pub has_windows: bool,
}

impl Watch {
    pub fn with(self, rule: &Rule) -> Self {
        Self {
            reads: self.reads | rule.reads,
            is_timed: self.is_timed || rule.is_timed(),
            has_windows: self.has_windows || rule.in_window.is_some(),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Table {
    pub name: Arc<str>,
    pub states: Vec<Arc<str>>,
    pub start: usize,
    indices: BTreeMap<Arc<str>, usize>,
    rules: Vec<Rule>,
    /// Indices of rules, so that a step looks only at those that apply.
    from_any: Vec<u32>,
    from_state: Vec<Vec<u32>>,
    /// What each state's own transitions watch, and what the any-state ones do.
    state_watches: Vec<Watch>,
    any_watch: Watch,
    /// The cells of the triggers that its transitions read.
    triggers: BTreeSet<u32>,
}

impl Table {
    pub fn new(name: Arc<str>) -> Self {
        Self { name, ..Self::default() }
    }

    pub fn state(&self, name: &str) -> Option<usize> {
        self.indices.get(name).copied()
    }

    pub fn find_state(&self, name: &str) -> Result<usize> {
        let missing = || Error::not_found("state", name, self.states.iter().map(|state| &**state));
        self.state(name).ok_or_else(|| missing().context(format_args!("machine `{}`", self.name)))
    }

    pub(super) fn any_state_watch(&self) -> Watch {
        self.any_watch
    }

    pub(super) fn reads_trigger(&self, cell: u32) -> bool {
        self.triggers.contains(&cell)
    }

    pub fn rules(&self) -> &[Rule] {
        &self.rules
    }

    /// The indices of the rules that a state tries when no fade is running, in order.
    pub fn rules_of(&self, state: usize) -> impl Iterator<Item = usize> + Clone {
        let all = self.from_any.iter().chain(&self.from_state[state]).map(|&index| index as usize);
        all.filter(move |&index| self.rules[index].applies_in(state))
    }

    pub fn add_state(&mut self, name: Arc<str>) {
        self.indices.insert(name.clone(), self.states.len());
        self.states.push(name);
        self.from_state.push(Vec::new());
        self.state_watches.push(Watch::default());
    }

    pub fn add_rule(&mut self, rule: Rule) {
        let index = self.rules.len() as u32;
        let mut note = |part: &Expr| self.triggers.extend(part.cell().filter(|_| matches!(part, Expr::Trigger(_))));
        rule.when.iter().for_each(|when| when.walk(&mut note));
        if rule.from_any {
            self.from_any.push(index);
            self.any_watch = self.any_watch.with(&rule);
        } else {
            for &state in &rule.states {
                self.state_watches[state] = self.state_watches[state].with(&rule);
                self.from_state[state].push(index);
            }
        }
        self.rules.push(rule);
    }

    /// Keeps the rules that `edit` returns true for, as it leaves them, and says which those are.
    pub fn edit_rules(&mut self, mut edit: impl FnMut(&mut Rule) -> bool) -> Vec<bool> {
        let Self { name, states, start, rules, .. } = std::mem::take(self);
        *self = Self { start, ..Self::new(name) };
        states.into_iter().for_each(|state| self.add_state(state));
        let keep = |mut rule: Rule| {
            let is_kept = edit(&mut rule) && (rule.from_any || !rule.states.is_empty());
            if is_kept {
                self.add_rule(rule);
            }
            is_kept
        };
        rules.into_iter().map(keep).collect()
    }

    /// Removes a state other than the start, with the transitions to and from it, and says which transitions remain.
    pub fn remove_state(&mut self, removed: usize) -> Vec<bool> {
        let renumber = |state: usize| state - usize::from(state > removed);
        self.states.remove(removed);
        self.start = renumber(self.start);
        self.edit_rules(|rule| {
            rule.states = rule.states.iter().copied().filter(|&state| state != removed).map(renumber).collect();
            let to = rule.to;
            rule.to = renumber(to);
            to != removed
        })
    }

    /// The any-state transitions, with their indices, whichever states they except.
    #[inline]
    pub(super) fn any_state_rules(&self) -> impl Iterator<Item = (u32, &Rule)> {
        self.from_any.iter().map(|&index| (index, &self.rules[index as usize]))
    }

    /// A state's own transitions, with their indices.
    #[inline]
    pub(super) fn state_rules(&self, state: usize) -> impl Iterator<Item = (u32, &Rule)> {
        self.from_state[state].iter().map(|&index| (index, &self.rules[index as usize]))
    }

    /// What the any-state transitions and a state's own watch.
    #[inline(always)]
    pub(super) fn watch(&self, state: usize) -> Watch {
        let (own, any) = (self.state_watches[state], self.any_watch);
        Watch {
            reads: own.reads | any.reads,
            is_timed: own.is_timed | any.is_timed,
            has_windows: own.has_windows | any.has_windows,
        }
    }
}
