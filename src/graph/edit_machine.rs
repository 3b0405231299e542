//! Adding and removing the states and transitions of a running character.

use std::sync::Arc;

use super::character::Character;
use super::compile::Compiler;
use super::compile_machine::{check_state_name, check_window};
use super::tree::{NodeId, NodeRef};
use crate::base::error::{Error, ErrorKind, Result};
use crate::def::{NodeDef, Transition};
use crate::node::machine::{Machine, Rule, Table};
use crate::node::switch::Policy;
use crate::node::{Kind, Node, NodeKey};

impl Character {
    pub(super) fn machine_node(&self, machine: NodeRef) -> Result<(NodeKey, &Node)> {
        let key = self.machine_table(machine)?.0;
        Ok((key, self.tree.node(key)))
    }

    pub(super) fn machine_table(&self, machine: NodeRef) -> Result<(NodeKey, &Arc<Table>)> {
        let key = self.tree.key(machine)?;
        let found = self.tree.node(key).machine().map(|(_, machine)| (key, &machine.table));
        found.ok_or_else(|| self.tree.wrong_kind(key, "a state machine"))
    }

    fn edit_machine(&mut self, key: NodeKey, edit: impl FnOnce(&mut Machine)) {
        if let Kind::Switch(switch) = &mut self.tree.node_mut(key).kind
            && let Policy::Machine(machine) = &mut switch.policy
        {
            edit(machine);
        }
        self.stir();
        self.probes_stale = true;
        self.recorder.note_change();
    }

    /// Adds a state to one of this character's machines, and returns its node. Transitions from any state apply to it.
    ///
    /// # Errors
    /// If there is no such machine, the name is taken, or with every mistake in the description.
    pub fn add_state<'a>(
        &mut self,
        machine: impl Into<NodeRef<'a>>,
        name: &str,
        node: impl Into<NodeDef>,
    ) -> Result<NodeId> {
        let (def, (key, table)) = (node.into(), self.machine_table(machine.into())?);
        check_state_name(table, name)?;
        let compile = |compiler: &mut Compiler| compiler.node(&def, Some(key));
        let node = self.compile(self.own_names(), Some(key), compile, |node| Some(node))?;
        let added = node.key;
        self.tree.node_mut(key).inputs.push(node);
        self.edit_machine(key, |machine| Arc::make_mut(&mut machine.table).add_state(name.into()));
        self.make_room_for(added);
        Ok(self.tree.id(added))
    }

    /// Removes a state, with the transitions to and from it.
    ///
    /// # Errors
    /// If there is no such machine or state, or it is the start state, current or still fading out.
    pub fn remove_state<'a>(&mut self, machine: impl Into<NodeRef<'a>>, name: &str) -> Result<()> {
        let (key, table) = self.machine_table(machine.into())?;
        let state = table.find_state(name)?;
        if state == table.start {
            return Err(Error::invalid(format!("`{name}` is the start state of machine `{}`", table.name)));
        }
        let is_showing = self.tree.is_showing(key);
        let Node { kind: Kind::Switch(switch), inputs, .. } = self.tree.node_mut(key) else { return Ok(()) };
        if is_showing && switch.uses(state) {
            return Err(Error::invalid(format!(
                "state `{name}` is showing; fade to another, and remove it after that"
            )));
        }
        switch.input_removed(state);
        let node = inputs.remove(state);
        self.discard(node);
        self.edit_machine(key, |machine| machine.remove_state(state));
        Ok(())
    }

    /// Adds a transition to one of this character's machines, after its others.
    ///
    /// # Errors
    /// If there is no such machine, or with every mistake in the transition.
    pub fn add_transition<'a>(&mut self, machine: impl Into<NodeRef<'a>>, transition: Transition) -> Result<()> {
        let (key, table) = self.machine_table(machine.into()).map(|(key, table)| (key, table.clone()))?;
        let states = transition.in_window.as_ref().map(|_| self.tree.node(key).inputs.clone()).unwrap_or_default();
        let compile = move |compiler: &mut Compiler| {
            let rule = compiler.rule(&table, &transition);
            compiler.check(&transition.to, check_window(&rule, &states));
            rule
        };
        let rule = self.compile(self.own_names(), None, compile, |_| None)?;
        if let Node { kind: Kind::Switch(switch), inputs, .. } = self.tree.node_mut(key) {
            switch.fader.prepare_for(rule.fade, inputs.len(), self.rig.rest().layout());
        }
        self.edit_machine(key, |machine| Arc::make_mut(&mut machine.table).add_rule(rule));
        Ok(())
    }

    /// Removes every transition from one state, or from `"*"`, to another. A fade that is running goes on.
    ///
    /// # Errors
    /// If there is no such machine, state or transition.
    pub fn remove_transitions<'a>(&mut self, machine: impl Into<NodeRef<'a>>, from: &str, to: &str) -> Result<()> {
        let (key, table) = self.machine_table(machine.into())?;
        let (source, target) = ((from != "*").then(|| table.find_state(from)).transpose()?, table.find_state(to)?);
        let matches = |rule: &Rule| {
            rule.to == target && source.map_or(rule.from_any, |source| !rule.from_any && rule.states.contains(&source))
        };
        if !table.rules().iter().any(matches) {
            return Err(Error::new(ErrorKind::NotFound, format!("no transition from `{from}` to `{to}`")));
        }
        self.edit_machine(key, |machine| {
            machine.edit_rules(|rule| {
                let matches = matches(rule);
                rule.states.retain(|&state| !matches || Some(state) != source);
                !(matches && rule.from_any)
            });
        });
        Ok(())
    }
}
