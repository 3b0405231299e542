//! Warnings about a graph that is valid, and probably not what its author meant.

mod clips;
mod loops;
mod rings;
mod shadows;

use std::collections::{BTreeMap, HashSet};

use crate::base::error::{Error, MAX_DIAGNOSTICS};
use crate::base::origin::{At, Name};
use crate::def::StateMachineDef;
use crate::node::machine::Table;
use crate::node::{LintNotes, Tables};
use crate::param::{ParamDef, ParamTable};

/// The checks that compare transitions with each other stop after this many comparisons.
const EFFORT: usize = 200_000;

/// For a graph that compiled with no errors.
pub(super) fn warnings(notes: &LintNotes, declared: &[(Name, ParamDef)], tables: &Tables) -> Vec<Error> {
    let (params, rig) = (&*tables.params, &tables.rig);
    let is_unused = |name: &&Name| params.find(&name.value).is_some_and(|entry| !notes.read.contains(&entry.cell));
    let unused = declared.iter().map(|(name, _)| name).filter(is_unused);
    let unused = unused.map(|name| name.locate(Error::invalid(format!("nothing reads parameter `{}`", name.value))));
    let machines = notes.machines.iter().flat_map(|(def, table)| machine_warnings(def, table, params));
    let mut seen = HashSet::new();
    let loops = notes.loops.iter().filter(|clip| seen.insert(clip.value.name()));
    let loops = loops.filter_map(|clip| Some(clip.locate(Error::invalid(loops::loop_warning(rig, &clip.value)?))));
    let others = lone_members(&notes.groups).chain(clips::warnings(notes, tables));
    unused.chain(machines).chain(loops).chain(others).take(MAX_DIAGNOSTICS).collect()
}

/// `members` has each `Sync` node's group.
fn lone_members(members: &[Name]) -> impl Iterator<Item = Error> {
    let mut counts = BTreeMap::<&str, usize>::new();
    members.iter().for_each(|group| *counts.entry(&group.value).or_default() += 1);
    members.iter().filter(move |group| counts[&*group.value] == 1).map(|group| {
        group.locate(Error::invalid(format!("sync group `{}` has no other member to keep in step with", group.value)))
    })
}

/// `table` was compiled from `def`, with a rule for each transition.
fn machine_warnings(def: &StateMachineDef, table: &Table, params: &ParamTable) -> Vec<Error> {
    let warn = |at: &At<String>, message: String| at.locate(Error::invalid(message));
    let states = unreachable(table).map(|state| {
        let (name, machine) = (&def.states[state].0, &table.name);
        warn(name, format!("no transition leads from the start of machine `{machine}` to state `{}`", name.value))
    });
    let transitions = shadows::shadowed(table).into_iter().chain(rings::rings(table, params));
    let transitions = transitions.map(|(rule, message)| warn(&def.transitions[rule].to, message));
    states.chain(transitions).take(MAX_DIAGNOSTICS).collect()
}

/// A machine with no transitions is driven by the host, so it has none.
fn unreachable(table: &Table) -> impl Iterator<Item = usize> {
    let mut reached = vec![table.rules().is_empty(); table.states.len()];
    let (mut pending, mut effort) = (vec![table.start], 0..10 * EFFORT);
    while let Some(state) = pending.pop() {
        if !std::mem::replace(&mut reached[state], true) {
            pending.extend(table.rules_of(state).map(|rule| table.rules()[rule].to));
            if effort.nth(table.rules_of(state).count()).is_none() {
                reached.fill(true);
            }
        }
    }
    (0..reached.len()).filter(move |&state| !reached[state])
}

/// The warnings of clips that only motion matchers play. Those leave T-poses out, and centre the body, by themselves.
pub(super) fn mended_by_matching(notes: &LintNotes) -> std::collections::BTreeSet<String> {
    let warned = notes.matched.iter().filter(|clip| !clip.warnings().is_empty() && !notes.played.contains(clip));
    warned.flat_map(|clip| clip.warnings().iter().map(|warning| format!("clip `{}`: {warning}", clip.name()))).collect()
}
