//! Adding and removing the states and transitions of a running character.

use std::sync::Arc;

use super::Character;
use crate::base::error::{Error, ErrorKind, Result};
use crate::def::{NodeDef, Transition};
use crate::node::machine::{Rule, Table, check_state_name, check_window};
use crate::node::{Kind, NodeIndex};
use crate::program::{NodeId, NodeRef};

impl Character {
    pub(super) fn machine_table(&self, machine: NodeRef) -> Result<(NodeIndex, &Arc<Table>)> {
        let node = self.find(machine)?;
        let found = self.tables()[node].kind.machine().map(|machine| (node, &machine.table));
        found.ok_or_else(|| self.tables().wrong_kind(node, "a state machine"))
    }

    /// Its own copy of the table of a node that is known to be a machine. `what` goes into its checksum.
    fn edit_machine(&mut self, what: &str, machine: NodeIndex) -> &mut Table {
        let Kind::Machine(machine) = &mut self.edit_tables(what, machine)[machine].kind else {
            unreachable!("the caller has found its table");
        };
        Arc::make_mut(&mut machine.table)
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
        let (def, (machine, table)) = (node.into(), self.machine_table(machine.into())?);
        check_state_name(table, name)?;
        let state = self.compile(&self.def.clone(), Some(machine), |compiler| compiler.node(&def, None))?;
        self.edit_tables("add state", machine).attach(machine, state);
        self.edit_machine(name, machine).add_state(name.into());
        Ok(self.added(state))
    }

    /// Removes a state, with the transitions to and from it.
    ///
    /// # Errors
    /// If there is no such machine or state, or it is the start state, current or still fading out.
    pub fn remove_state<'a>(&mut self, machine: impl Into<NodeRef<'a>>, name: &str) -> Result<()> {
        let ((machine, table), tree) = (self.machine_table(machine.into())?, self.logic.tree());
        let state = table.find_state(name)?;
        if state == table.start {
            return Err(Error::invalid(format!("`{name}` is the start state of machine `{}`", table.name)));
        }
        if tree.run.started(machine).is_some_and(|id| tree.part(id, state).is_some()) {
            return Err(Error::invalid(format!(
                "state `{name}` is showing; fade to another, and remove it after that"
            )));
        }
        self.discard(self.tables()[machine].inputs[state]);
        let kept = self.edit_machine(name, machine).remove_state(state);
        self.change(|step| {
            step.remove_input(machine, state);
            step.keep_transitions(machine, &kept);
        });
        Ok(())
    }

    /// Adds a transition to one of this character's machines, after its others.
    ///
    /// # Errors
    /// If there is no such machine, or with every mistake in the transition.
    pub fn add_transition<'a>(&mut self, machine: impl Into<NodeRef<'a>>, transition: Transition) -> Result<()> {
        let (machine, table) = self.machine_table(machine.into()).map(|(machine, table)| (machine, table.clone()))?;
        let rule = self.compile(&self.def.clone(), None, move |compiler| {
            let rule = compiler.rule(machine, &table, &transition);
            compiler.check(&transition.to, check_window(&rule, compiler.tables, machine));
            Some(rule)
        })?;
        self.edit_machine("add transition", machine).add_rule(rule);
        Ok(())
    }

    /// Removes every transition from one state, or from `"*"`, to another. A fade that is running goes on.
    ///
    /// # Errors
    /// If there is no such machine, state or transition.
    pub fn remove_transitions<'a>(&mut self, machine: impl Into<NodeRef<'a>>, from: &str, to: &str) -> Result<()> {
        let (machine, table) = self.machine_table(machine.into())?;
        let (source, target) = ((from != "*").then(|| table.find_state(from)).transpose()?, table.find_state(to)?);
        let matches = |rule: &Rule| {
            rule.to == target && source.map_or(rule.from_any, |source| !rule.from_any && rule.states.contains(&source))
        };
        if !table.rules().iter().any(matches) {
            return Err(Error::new(ErrorKind::NotFound, format!("no transition from `{from}` to `{to}`")));
        }
        let kept = self.edit_machine("remove transitions", machine).edit_rules(|rule| {
            let matches = matches(rule);
            rule.states.retain(|&state| !matches || Some(state) != source);
            !(matches && rule.from_any)
        });
        self.change(|step| step.keep_transitions(machine, &kept));
        Ok(())
    }
}
