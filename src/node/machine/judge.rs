//! Which of a machine's transitions holds, and when the next one may.

use super::table::Watch;
use super::{LastTransition, Machine, MachineState, Rule};
use crate::def::Interrupt;
use crate::node::step::Spent;
use crate::node::switch::Change;
use crate::node::{NodeIndex, RecordId, Step, Tree, state_of};
use crate::param::Expr;
use crate::play::sync::Phase;

/// A transition that may be taken now.
#[derive(Clone, Copy)]
pub(crate) struct Candidate<'a> {
    pub index: u32,
    pub rule: &'a Rule,
    /// The state whose progress and windows it reads: the current one, or the source of the running fade.
    pub state: usize,
}

impl Machine {
    fn any_state_rules(&self, current: usize) -> impl Iterator<Item = Candidate<'_>> {
        let rules = self.table.any_state_rules().map(move |(index, rule)| Candidate { index, rule, state: current });
        rules.filter(move |candidate| candidate.rule.applies_in(current))
    }

    /// The states whose own transitions may be taken now, in order, each with the index that those have to come before.
    #[inline(always)]
    fn owners(state: &MachineState) -> [Option<(usize, u32)>; 2] {
        let target = Some((usize::from(state.switch.current), u32::MAX));
        let source = state.last.source().map(|source| (source, state.last.rule));
        match if state.switch.fader.is_fading() { state.last.interrupt } else { Interrupt::Target } {
            Interrupt::Target => [target, None],
            Interrupt::Never => [None, None],
            Interrupt::Source => [source, None],
            Interrupt::SourceThenTarget => [source, target],
            Interrupt::TargetThenSource => [target, source],
        }
    }

    #[inline(always)]
    fn rules_of(&self, (state, before): (usize, u32)) -> impl Iterator<Item = Candidate<'_>> {
        let rules = self.table.state_rules(state).take_while(move |&(index, _)| index < before);
        rules.map(move |(index, rule)| Candidate { index, rule, state })
    }

    /// The transitions of particular states that may be taken now, in order.
    fn state_rules(&self, state: &MachineState) -> impl Iterator<Item = Candidate<'_>> + use<'_> {
        Self::owners(state).into_iter().flatten().flat_map(|owner| self.rules_of(owner))
    }

    /// The transitions that a running machine would try now: the any-state ones, then those of particular states.
    pub fn candidates<'a>(&'a self, id: RecordId, tree: Tree) -> impl Iterator<Item = Candidate<'a>> + use<'a> {
        let state = state_of!(&tree.run[id].state, Machine);
        self.any_state_rules(state.switch.current.into()).chain(self.state_rules(state))
    }

    /// What can make one of the candidates hold.
    #[inline(always)]
    pub(super) fn watch(&self, state: &MachineState) -> Watch {
        let own = self.table.watch(state.switch.current.into());
        if state.switch.fader.is_fading() && state.last.interrupt != Interrupt::Target {
            let candidates = self.any_state_rules(state.switch.current.into()).chain(self.state_rules(state));
            return candidates.fold(Watch::default(), |watch, candidate| watch.with(candidate.rule));
        }
        own
    }

    /// Seconds until a timed condition of one of the candidates changes.
    pub(super) fn next_timed(&self, id: RecordId, tree: Tree) -> f64 {
        let state = state_of!(&tree.run[id].state, Machine);
        let mut due = f64::INFINITY;
        if self.table.any_state_watch().is_timed {
            let current = state.switch.current.into();
            due = soonest(self.any_state_rules(current), tree.part(id, current), tree);
        }
        for owner in Self::owners(state) {
            let Some(owner) = owner else { continue };
            due = due.min(soonest(self.rules_of(owner), tree.part(id, owner.0), tree));
        }
        due
    }

    /// The first transition that holds and may be taken.
    pub(super) fn find_transition(&self, id: RecordId, step: &Step) -> Option<Candidate<'_>> {
        let (machine, state) = (step.run[id].node, state_of!(&step.run[id].state, Machine));
        let current = usize::from(state.switch.current);
        let judge = Judge { id, machine, current, has_arrived: state.switch.has_arrived, step };
        // The first any-state transition that holds decides among those, even if it cannot be taken.
        let from_any = self.any_state_rules(current).find(|candidate| judge.holds(candidate));
        let from_state =
            || self.state_rules(state).find(|candidate| judge.holds(candidate) && judge.may_take(candidate));
        from_any.filter(|candidate| judge.may_take(candidate)).or_else(from_state)
    }

    /// Takes the transition that it [finds](Self::find_transition), and returns the change that it makes.
    pub(super) fn take_transition(&self, id: RecordId, step: &mut Step) -> Option<Change> {
        let Candidate { index, rule, .. } = self.find_transition(id, step)?;
        let (machine, current) = (step.run[id].node, usize::from(step.tree().switch(id).current));
        step.workspace.taken.push((machine, index));
        if let Some(when) = &rule.when {
            when.walk(&mut |part| match *part {
                Expr::Trigger(cell) if step.params.is_firing(cell) => {
                    step.spend(Spent { machine, cell, is_hidden: false })
                }
                _ => {}
            });
        }
        let phase = if rule.sync {
            step.tree().phase(step.tree().current_part(id))
        } else if rule.sketches.is_some() {
            rule.fitting_phase(step.tree().current_part(id), step.tree()).unwrap_or_default()
        } else {
            let phase = rule.start_phase.evaluate(step.params.cells());
            Phase::at(if (0.0..=1.0).contains(&phase) { phase } else { phase.rem_euclid(1.0) })
        };
        let last = LastTransition { rule: index, interrupt: rule.interrupt, ..LastTransition::default() };
        state_of!(&mut step.run[id].state, Machine).last = last.with_source(Some(current));
        Some(Change { target: rule.to, fade: rule.fade.lasting(rule.fade_by.as_ref(), step.params.cells()), phase })
    }
}

/// Seconds until a timed condition of these candidates changes, by the progress of their state's `part`.
#[inline(always)]
fn soonest<'a>(candidates: impl Iterator<Item = Candidate<'a>>, part: Option<RecordId>, tree: Tree) -> f64 {
    let Some(part) = part else { return f64::INFINITY };
    let (mut due, progress) = (f64::INFINITY, tree.progress(part));
    for candidate in candidates {
        due = due.min(candidate.rule.due(progress));
    }
    due
}

struct Judge<'a, 'b> {
    id: RecordId,
    machine: NodeIndex,
    current: usize,
    has_arrived: bool,
    step: &'a Step<'b>,
}

impl Judge<'_, '_> {
    /// Whether the rule's `when` is true, if the firings that `ignores` picks are taken to be false.
    #[inline]
    fn is_true(&self, rule: &Rule, ignores: impl Fn(&Spent) -> bool) -> bool {
        let is_own = |spent: &Spent, cell| spent.machine == self.machine && spent.cell == cell;
        let sees = |cell| !self.step.workspace.spent.iter().any(|spent| is_own(spent, cell) && ignores(spent));
        rule.when.as_ref().is_none_or(|when| when.evaluate(self.step.params.cells(), &sees) != 0.0)
    }

    /// A source that is no longer playing has no progress and no windows, so its rules that need those do not hold.
    #[inline]
    fn holds(&self, &Candidate { rule, state, .. }: &Candidate) -> bool {
        let tree = self.step.tree();
        let part = || tree.part(self.id, state);
        self.is_true(rule, |spent| spent.is_hidden)
            && rule.in_window.as_ref().is_none_or(|window| part().is_some_and(|part| tree.is_in_window(part, window)))
            && (!rule.is_timed() || part().is_some_and(|part| rule.timing_holds(tree.progress(part), self.has_arrived)))
    }

    fn may_take(&self, &Candidate { index, rule, .. }: &Candidate) -> bool {
        let workspace = &self.step.workspace;
        (rule.restart || rule.to != self.current)
            && !workspace.taken.contains(&(self.machine, index))
            && (workspace.spent.is_empty() || self.is_true(rule, |_| true))
    }
}
