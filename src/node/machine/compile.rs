//! Compiling a state machine and its transitions.

use std::sync::Arc;

use super::{Machine, Rule, Table};
use crate::base::error::{Error, ErrorKind, Result, check_range};
use crate::base::origin::{At, Name};
use crate::def::{FromStates, StateMachineDef, Transition};
use crate::node::{Compiler, Kind, NodeIndex, Tables};
use crate::param::{Expr, Scalar, Type};

pub(crate) fn check_state_name(table: &Table, name: &str) -> Result<()> {
    if name.is_empty() || name == "*" {
        Err(Error::invalid(format!("a state cannot be named `{name}`")))
    } else if table.state(name).is_some() {
        Err(Error::invalid(format!("machine `{}` already has a state `{name}`", table.name)))
    } else {
        Ok(())
    }
}

/// Refuses an `in_window` that no clip of the rule's states has.
pub(crate) fn check_window(rule: &Rule, tables: &Tables, machine: NodeIndex) -> Result<()> {
    let Some(name) = &rule.in_window else { return Ok(()) };
    let states = tables[machine].inputs.iter().enumerate().filter(|&(place, _)| rule.applies_in(place));
    tables
        .check_window(states.map(|(_, &state)| state), name)
        .map_err(|error| error.context("in the transition's states"))
}

impl Tables {
    /// Refuses a window that no clip under these nodes has. Slots may play any clip, so they pass.
    pub(in crate::node) fn check_window(&self, tops: impl Iterator<Item = NodeIndex>, name: &str) -> Result<()> {
        let (mut known, mut has_cached) = (Vec::new(), false);
        for node in tops.flat_map(|top| self.downward(top)) {
            match &self[node].kind {
                Kind::Clip(node) if node.clip.marks().windows.iter().any(|window| *window.name == *name) => {
                    return Ok(());
                }
                Kind::Clip(node) => known.extend(node.clip.marks().windows.iter().map(|window| &*window.name)),
                Kind::Slots(_) => return Ok(()),
                Kind::Cached(_) => has_cached = true,
                _ => {}
            }
        }
        if has_cached {
            let cause = "a `Cached` shows none of its pose's windows; move this into the cache's `pose`";
            return Err(Error::new(ErrorKind::NotFound, format!("no window `{name}`: {cause}")));
        }
        Err(Error::not_found("window", name, std::collections::BTreeSet::from_iter(known)))
    }
}

impl Machine {
    pub(in crate::node) fn compile(compiler: &mut Compiler, node: NodeIndex, def: &StateMachineDef) -> Option<Kind> {
        let mut table =
            Table::new(compiler.tables[node].name.clone().unwrap_or_else(|| def.name.value.as_str().into()));
        for (name, state) in &def.states {
            compiler.check(name, check_state_name(&table, &name.value));
            table.add_state(name.value.as_str().into());
            compiler.node(state, Some(node));
        }
        if def.states.is_empty() {
            compiler.fail(&def.name, Error::invalid(format!("machine `{}` needs a state", table.name)));
        }
        table.start = def.start.as_ref().map_or(0, |start| compiler.state(&table, start));
        // Each check of a window visits the machine's nodes.
        let checks_windows = def.transitions.len().saturating_mul(compiler.tables.node_count()) < 10_000_000;
        for transition in &def.transitions {
            let rule = compiler.rule(node, &table, transition);
            if let Some(window) = transition.in_window.as_ref().filter(|_| checks_windows && compiler.has_all_clips()) {
                compiler.check(window, check_window(&rule, compiler.tables, node));
            }
            if !compiler.has_failed() {
                table.add_rule(rule);
            }
        }
        let table = Arc::new(table);
        if let Some(notes) = &mut compiler.lint_notes {
            notes.machines.push((def.clone(), table.clone()));
        }
        Some(Kind::Machine(Self { table }))
    }
}

impl Compiler<'_> {
    fn state(&mut self, table: &Table, name: &Name) -> usize {
        if self.has_given_up() {
            return 0;
        }
        let found = table.find_state(&name.value).map_err(|error| match name.value.to_lowercase().as_str() {
            "any" | "anystate" | "any state" => error.context("any state is written `from: \"*\"`"),
            _ => error,
        });
        self.check(name, found).unwrap_or(0)
    }

    pub fn rule(&mut self, machine: NodeIndex, table: &Table, def: &Transition) -> Rule {
        let names = match &def.from {
            FromStates::One(name) => std::slice::from_ref(name),
            FromStates::Several(names) | FromStates::AnyExcept(names) => names,
        };
        let mut states: Vec<usize> = names.iter().map(|name| self.state(table, name)).collect();
        states.sort_unstable();
        states.dedup();
        let to = self.state(table, &def.to);
        let mut in_range = |what, number: &Option<At<f64>>, most| {
            let number = number.as_ref()?;
            self.check(number, check_range(what, number.value, 0.0..=most));
            Some(number.value)
        };
        let after_passes = in_range("`after_passes`", &def.after_passes, f64::INFINITY);
        let before_passes = in_range("`before_passes`", &def.before_passes, f64::INFINITY);
        let at_phase = in_range("`at_phase`", &def.at_phase, 1.0);
        self.check_fade(&def.fade);
        if let Some((at, phase)) = def.start_phase.as_ref().and_then(|phase| Some((&phase.0, phase.fixed()?))) {
            self.check(at, check_range("`start_phase`", phase, 0.0..=1.0));
        }
        let from_any = matches!(def.from, FromStates::AnyExcept(_));
        let faults = [
            (
                def.when.is_none() && def.in_window.is_none() && after_passes.or(before_passes).or(at_phase).is_none(),
                "needs a condition: `when`, `after_passes`, `before_passes`, `at_phase` or `in_window`",
            ),
            (
                before_passes.is_some_and(|before| before <= after_passes.unwrap_or(0.0)),
                "can never hold, as its `before_passes` comes no later than its start or `after_passes`",
            ),
            (def.sync && def.start_phase.is_some(), "has both `sync` and `start_phase`; keep one"),
            (
                def.match_pose && (def.sync || def.start_phase.is_some()),
                "has both `match_pose` and another start; keep one",
            ),
            (!from_any && states.is_empty(), "comes from no state"),
        ];
        for (_, fault) in faults.into_iter().filter(|(is_fault, _)| *is_fault) {
            self.fail(&def.to, Error::invalid(format!("the transition to `{}` {fault}", def.to.value)));
        }
        let when = def.when.as_ref().map(|when| self.expression(when, Type::Flag));
        let target = self.tables[machine].inputs.get(to).filter(|_| def.match_pose && self.has_all_clips());
        let sketches = target.map(|&target| self.tables.sketches(target)).and_then(|found| self.check(&def.to, found));
        Rule {
            from_any,
            restart: def.restart || (matches!(def.from, FromStates::One(_)) && states == [to]),
            states,
            to,
            reads: when.iter().map(Expr::reads).collect(),
            when,
            after_passes,
            before_passes,
            at_phase,
            in_window: def.in_window.as_ref().map(|window| window.value.as_str().into()),
            fade: def.fade.value,
            fade_by: def.fade_by.as_ref().map(|by| self.scalar(by)),
            start_phase: def.start_phase.as_ref().map_or(Scalar::fixed(0.0), |phase| self.scalar(phase)),
            sync: def.sync,
            sketches,
            interrupt: def.interrupt,
        }
    }
}
