//! The part of compiling that is about state machines.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::compile::Compiler;
use crate::base::error::{Error, Result, check_range};
use crate::base::origin::{At, Name};
use crate::def::{FromStates, StateMachineDef, Transition};
use crate::node::fader::Fader;
use crate::node::machine::{Machine, Rule, Table};
use crate::node::switch::{Policy, Switch};
use crate::node::{Kind, Node, NodeKey};
use crate::param::{Probe, Scalar, Type};

pub(super) fn check_state_name(table: &Table, name: &str) -> Result<()> {
    if name.is_empty() || name == "*" {
        Err(Error::invalid(format!("a state cannot be named `{name}`")))
    } else if table.state(name).is_some() {
        Err(Error::invalid(format!("machine `{}` already has a state `{name}`", table.name)))
    } else {
        Ok(())
    }
}

/// Refuses an `in_window` that no clip of the rule's states has. Slots may play any clip, so they pass.
pub(super) fn check_window(rule: &Rule, states: &[Node]) -> Result<()> {
    let (mut known, mut has_slots) = (Vec::new(), false);
    for (_, state) in states.iter().enumerate().filter(|(index, _)| rule.states.contains(index) != rule.from_any) {
        state.walk(&mut |node| match &node.kind {
            Kind::Clip(playback) => {
                known.extend(playback.clip.timeline().windows.iter().map(|window| window.name.clone()))
            }
            kind => has_slots |= matches!(kind, Kind::Slots(_)),
        });
    }
    match &rule.in_window {
        Some(name) if !has_slots && !known.contains(name) => {
            Err(Error::not_found("window", name, known.iter().map(|name| &**name))
                .context("in the transition's states"))
        }
        _ => Ok(()),
    }
}

impl Compiler<'_> {
    pub fn machine(&mut self, def: &StateMachineDef, key: NodeKey, name: Arc<str>) -> (Option<Kind>, Vec<Node>) {
        let mut table = Table::new(name);
        let mut inputs = Vec::with_capacity(def.states.len());
        for (name, state) in &def.states {
            self.check(name, check_state_name(&table, &name.value));
            table.add_state(name.value.as_str().into());
            inputs.push(self.node(state, Some(key)));
        }
        if inputs.is_empty() {
            self.fail(&def.name, Error::invalid(format!("machine `{}` needs a state", table.name)));
        }
        table.start = def.start.as_ref().map_or(0, |start| self.state(&table, start));
        let mut fader = Fader::default();
        // Each check of a window visits the machine's nodes.
        let checks_windows = def.transitions.len().saturating_mul(self.index.links.len()) < 10_000_000;
        for transition in &def.transitions {
            let rule = self.rule(&table, transition);
            if let Some(window) = transition.in_window.as_ref().filter(|_| checks_windows && self.has_all_clips()) {
                self.check(window, check_window(&rule, &inputs));
            }
            fader.prepare_for(rule.fade, inputs.len(), self.rig.rest().layout());
            if !self.has_failed() {
                table.add_rule(rule);
            }
        }
        let machine = Machine::new(table);
        if let Some(notes) = &mut self.notes {
            notes.machines.push((def.clone(), machine.table.clone()));
        }
        (Some(Kind::Switch(Box::new(Switch::new(key, Policy::Machine(machine), fader)))), inputs)
    }

    fn state(&mut self, table: &Table, name: &Name) -> usize {
        if self.has_given_up() { 0 } else { self.check(name, table.find_state(&name.value)).unwrap_or(0) }
    }

    pub fn rule(&mut self, table: &Table, def: &Transition) -> Rule {
        let names = match &def.from {
            FromStates::One(name) => std::slice::from_ref(name),
            FromStates::Several(names) | FromStates::AnyExcept(names) => names,
        };
        let mut states: Vec<usize> = names.iter().map(|name| self.state(table, name)).collect();
        states.sort_unstable();
        states.dedup();
        let to = self.state(table, &def.to);
        let mut in_range = |what, number: &Option<At<f64>>, most| {
            number
                .as_ref()
                .map(|number| (self.check(number, check_range(what, number.value, 0.0..=most)), number.value).1)
        };
        let after_passes = in_range("`after_passes`", &def.after_passes, f64::INFINITY);
        let before_passes = in_range("`before_passes`", &def.before_passes, f64::INFINITY);
        let at_phase = in_range("`at_phase`", &def.at_phase, 1.0);
        self.check(&def.fade, def.fade.value.check());
        if let Some((at, &Ok(phase))) = def.start_phase.as_ref().map(|phase| (&phase.0, &phase.0.value)) {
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
            (!from_any && states.is_empty(), "comes from no state"),
        ];
        for (_, fault) in faults.into_iter().filter(|(is_fault, _)| *is_fault) {
            self.fail(&def.to, Error::invalid(format!("the transition to `{}` {fault}", def.to.value)));
        }
        Rule {
            from_any,
            restart: def.restart || (matches!(def.from, FromStates::One(_)) && states == [to]),
            states,
            to,
            when: def.when.as_ref().map(|when| self.expression(when, Type::Flag)),
            after_passes,
            before_passes,
            at_phase,
            in_window: def.in_window.as_ref().map(|window| window.value.as_str().into()),
            fade: def.fade.value,
            start_phase: def.start_phase.as_ref().map_or(Scalar::fixed(0.0), |phase| self.scalar(phase)),
            sync: def.sync,
            interrupt: def.interrupt,
        }
    }

    /// Checks each `in_state` against the machines under these nodes.
    pub fn resolve_probes<'n>(&mut self, tops: impl IntoIterator<Item = &'n Node>) {
        if self.probes.is_empty() {
            return;
        }
        let mut tables = BTreeMap::new();
        let mut note = |node: &Node| {
            tables.extend(node.machine().map(|(_, machine)| (machine.table.name.clone(), machine.table.clone())))
        };
        tops.into_iter().for_each(|top| top.walk(&mut note));
        for probe in std::mem::take(&mut self.probes) {
            if self.has_given_up() {
                break;
            }
            let name = &probe.machine.value;
            let table = tables.get(format!("{}{name}", probe.prefix).as_str()).or(tables.get(name.as_str()));
            let table = table.ok_or_else(|| Error::not_found("state machine", name, tables.keys().map(|name| &**name)));
            let found =
                table.and_then(|table| Ok((table.name.clone(), table.states[table.find_state(&probe.state)?].clone())));
            if let Some((machine, state)) = self.check(&probe.machine, found) {
                Arc::make_mut(&mut self.table).probes.push(Probe { machine, state, slot: probe.slot });
            }
        }
    }
}
