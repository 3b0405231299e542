//! A state machine's rules: which transition holds, and when the next one may.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::base::error::{Error, Result};

use super::fader::Fader;
use super::step::{Progress, Spent, Start, Step};
use super::switch::{Change, View};
use crate::param::{Expr, Scalar, SlotSet};
use crate::play::fade::Fade;
use crate::state::{state, state_as_number};

/// Whose transitions may interrupt a transition's fade. Those from any state always may.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Interrupt {
    /// Those of the state that it leads to.
    #[default]
    Target,
    /// Nobody's.
    Never,
    /// Those of the state that it leaves, if they are written before it.
    Source,
    /// The source's first.
    SourceThenTarget,
    /// The target's first.
    TargetThenSource,
}

/// One transition.
#[derive(Clone, Debug)]
pub(crate) struct Rule {
    /// Whether it applies to every state but `states`, and not to those.
    pub from_any: bool,
    /// In rising order.
    pub states: Vec<usize>,
    pub to: usize,
    pub when: Option<Expr>,
    pub after_passes: Option<f64>,
    pub before_passes: Option<f64>,
    pub at_phase: Option<f64>,
    pub in_window: Option<Arc<str>>,
    pub fade: Fade,
    pub start_phase: Scalar,
    pub sync: bool,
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

    fn timing_holds(&self, progress: Progress, arrived: bool) -> bool {
        let is_at = |phase: f64| {
            let (off, slack) = (progress.passes - phase, 2.0 * progress.slack());
            progress.passes.is_infinite() || (arrived && progress.passes > slack && (off - off.round()).abs() <= slack)
        };
        self.after_passes.is_none_or(|passes| progress.has_reached(passes))
            && self.before_passes.is_none_or(|passes| !progress.has_reached(passes))
            && self.at_phase.is_none_or(is_at)
    }

    fn due(&self, progress: Progress) -> f64 {
        let next_time = self.at_phase.map(|phase| (progress.passes + progress.slack() - phase).floor() + 1.0 + phase);
        let dues = [self.after_passes, self.before_passes, next_time].into_iter().flatten();
        dues.map(|passes| progress.due(passes)).fold(f64::INFINITY, f64::min)
    }
}

/// What all characters with one machine share.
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
    /// What the rules of each state read, and what those from any state do. One that watches a state's progress or
    /// windows counts as reading all.
    state_reads: Vec<SlotSet>,
    any_reads: SlotSet,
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
        self.state_reads.push(SlotSet::NONE);
    }

    pub fn add_rule(&mut self, rule: Rule) {
        let index = self.rules.len() as u32;
        let watches = rule.is_timed() || rule.in_window.is_some();
        let reads = if watches { SlotSet::ALL } else { rule.when.iter().map(Expr::reads).collect() };
        if rule.from_any {
            self.from_any.push(index);
            self.any_reads |= reads;
        } else {
            rule.states.iter().for_each(|&state| self.state_reads[state] |= reads);
            rule.states.iter().for_each(|&state| self.from_state[state].push(index));
        }
        self.rules.push(rule);
    }
}

/// The transition whose fade is running.
#[derive(Clone, Copy, Debug)]
pub(super) struct Running {
    rule: u32,
    source: Option<usize>,
    interrupt: Interrupt,
}

#[derive(Clone, Debug)]
pub(crate) struct Machine {
    pub table: Arc<Table>,
    pub(super) running: Option<Running>,
}

impl Machine {
    pub fn new(table: Table) -> Self {
        Self { table: Arc::new(table), running: None }
    }

    pub(super) fn start(&mut self) -> usize {
        self.running = None;
        self.table.start
    }

    /// Takes over the running transition of an earlier version. Its place is that of the first between the same states.
    pub(super) fn resume(&mut self, old: &Self, renumber: impl Fn(usize) -> Option<usize>) {
        self.running = old.running.map(|running| {
            let source = running.source.and_then(&renumber);
            let to = old.table.rules.get(running.rule as usize).and_then(|rule| renumber(rule.to));
            let is_it = |rule: &Rule| Some(rule.to) == to && source.is_some_and(|source| rule.applies_in(source));
            Running { rule: self.table.rules.iter().position(is_it).unwrap_or(0) as u32, source, ..running }
        });
    }

    /// Keeps the rules that `edit` returns true for, as it leaves them.
    pub fn edit_rules(&mut self, mut edit: impl FnMut(&mut Rule) -> bool) {
        let table = Arc::make_mut(&mut self.table);
        let Table { name, states, start, rules, .. } = std::mem::take(table);
        *table = Table { start, ..Table::new(name) };
        states.into_iter().for_each(|state| table.add_state(state));
        let mut kept_before_running = 0;
        for (index, mut rule) in rules.into_iter().enumerate() {
            if edit(&mut rule) && (rule.from_any || !rule.states.is_empty()) {
                kept_before_running += u32::from(self.running.is_some_and(|running| (index as u32) < running.rule));
                table.add_rule(rule);
            }
        }
        self.running = self.running.map(|running| Running { rule: kept_before_running, ..running });
    }

    /// Removes a state other than the start, with the transitions to and from it.
    pub fn remove_state(&mut self, removed: usize) {
        let renumber = |state: usize| state - usize::from(state > removed);
        let table = Arc::make_mut(&mut self.table);
        table.states.remove(removed);
        table.start = renumber(table.start);
        if let Some(running) = &mut self.running {
            running.source = running.source.filter(|&source| source != removed).map(renumber);
        }
        self.edit_rules(|rule| {
            rule.states = rule.states.iter().copied().filter(|&state| state != removed).map(renumber).collect();
            let to = rule.to;
            rule.to = renumber(to);
            to != removed
        });
    }

    fn any_state_rules(&self, current: usize) -> impl Iterator<Item = (u32, &Rule)> {
        let rules = self.table.from_any.iter().map(|&index| (index, &self.table.rules[index as usize]));
        rules.filter(move |(_, rule)| rule.applies_in(current))
    }

    /// The rules of particular states that may be taken now, in order, each with the state whose progress it reads.
    fn state_rules(&self, view: &View) -> impl Iterator<Item = (u32, &Rule, usize)> {
        let running = self.running.filter(|_| view.fader.is_fading());
        let target = Some((view.current, u32::MAX));
        let source = running.and_then(|running| Some((running.source?, running.rule)));
        let owners = match running.map_or(Interrupt::Target, |running| running.interrupt) {
            Interrupt::Target => [target, None],
            Interrupt::Never => [None, None],
            Interrupt::Source => [source, None],
            Interrupt::SourceThenTarget => [source, target],
            Interrupt::TargetThenSource => [target, source],
        };
        owners.into_iter().flatten().flat_map(move |(state, before)| {
            let indices = self.table.from_state[state].iter().take_while(move |&&index| index < before);
            indices.map(move |&index| (index, &self.table.rules[index as usize], state))
        })
    }

    /// Those from any state, and then those.
    pub(super) fn rules(&self, view: &View) -> impl Iterator<Item = (u32, &Rule, usize)> {
        let current = view.current;
        self.any_state_rules(current).map(move |(index, rule)| (index, rule, current)).chain(self.state_rules(view))
    }

    pub(super) fn decide(&mut self, view: &View, step: &mut Step) -> Option<Change> {
        let judge = Judge { view, step };
        let may_hold = |&index: &u32| judge.is_true(&self.table.rules[index as usize], |spent| spent.hidden);
        if !view.fader.is_fading()
            && !self.table.from_any.iter().any(may_hold)
            && !self.table.from_state[view.current].iter().any(may_hold)
        {
            return None;
        }
        let from_any = self.any_state_rules(view.current).find(|(_, rule)| judge.holds(rule, view.current));
        let (index, rule) = from_any.filter(|&(index, rule)| judge.may_take(index, rule)).or_else(|| {
            let mut rules = self.state_rules(view);
            let found = rules.find(|&(index, rule, state)| judge.holds(rule, state) && judge.may_take(index, rule));
            found.map(|(index, rule, _)| (index, rule))
        })?;
        step.taken.push((view.key, index));
        if let Some(when) = &rule.when {
            when.walk(&mut |part| match *part {
                Expr::Trigger(slot) if step.params.is_firing(slot) => {
                    step.spend(Spent { machine: view.key, slot, hidden: false })
                }
                _ => {}
            });
        }
        let phase = rule.start_phase.evaluate(step.params.slots());
        let phase = if (0.0..=1.0).contains(&phase) { phase } else { phase.rem_euclid(1.0) };
        let at = if rule.sync { view.inputs[view.current].phase() } else { Start { phase, ..Start::default() } };
        let change = Change { target: rule.to, fade: rule.fade, at };
        self.running = Some(Running { rule: index, source: Some(view.current), interrupt: rule.interrupt });
        Some(change)
    }

    /// The slots by which a rule may come to hold; all, if time may make one.
    #[inline]
    pub(super) fn reads(&self, current: usize, fader: &Fader) -> SlotSet {
        if fader.is_fading() { SlotSet::ALL } else { self.table.any_reads | self.table.state_reads[current] }
    }

    /// Whether only parameters can make a rule hold, as in most states that last.
    #[inline]
    fn is_unwatched(&self, view: &View) -> bool {
        self.reads(view.current, view.fader) != SlotSet::ALL
    }

    /// Whether a window's edge may make a rule hold.
    #[inline]
    pub(super) fn watches_windows(&self, view: &View) -> bool {
        !self.is_unwatched(view) && self.rules(view).any(|(_, rule, _)| rule.in_window.is_some())
    }

    /// Seconds until a timed condition of a rule that applies changes.
    #[inline]
    pub(super) fn due(&self, view: &View) -> f64 {
        if self.is_unwatched(view) { f64::INFINITY } else { self.earliest_due(view) }
    }

    fn earliest_due(&self, view: &View) -> f64 {
        let timed = self.rules(view).filter(|(_, rule, state)| rule.is_timed() && view.fader.shows(*state));
        timed.map(|(_, rule, state)| rule.due(view.inputs[state].progress())).fold(f64::INFINITY, f64::min)
    }
}

struct Judge<'a, 'b> {
    view: &'a View<'a>,
    step: &'a Step<'b>,
}

impl Judge<'_, '_> {
    /// Whether the rule's `when` is true, if the firings that `ignores` picks are taken to be false.
    fn is_true(&self, rule: &Rule, ignores: impl Fn(&Spent) -> bool) -> bool {
        let own = |spent: &Spent, slot| spent.machine == self.view.key && spent.slot == slot;
        let sees = |slot| !self.step.spent.iter().any(|spent| own(spent, slot) && ignores(spent));
        rule.when.as_ref().is_none_or(|when| when.evaluate(self.step.params.slots(), &sees) != 0.0)
    }

    /// A source that is no longer playing has no progress, so its timed rules do not hold.
    fn holds(&self, rule: &Rule, state: usize) -> bool {
        let View { fader, inputs, arrived, .. } = self.view;
        self.is_true(rule, |spent| spent.hidden)
            && rule.in_window.as_ref().is_none_or(|window| fader.shows(state) && inputs[state].is_in_window(window))
            && (!rule.is_timed() || (fader.shows(state) && rule.timing_holds(inputs[state].progress(), *arrived)))
    }

    fn may_take(&self, index: u32, rule: &Rule) -> bool {
        (rule.restart || rule.to != self.view.current)
            && !self.step.taken.contains(&(self.view.key, index))
            && (self.step.spent.is_empty() || self.is_true(rule, |_| true))
    }
}

state_as_number!(Interrupt => |interrupt| interrupt as u64);
state!(Running { logic: rule, source, interrupt; other: });
state!(Machine { logic: running; other: table });
