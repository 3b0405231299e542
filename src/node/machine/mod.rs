//! A state machine: named inputs, and transitions between them.

mod compile;
mod entry;
mod judge;
mod table;
mod waiting;

use std::sync::Arc;

use super::migration::{Likeness, Migration, Pair, Place};
use super::span::Wake;
use super::switch::{Change, Policy, Switch};
use super::{
    Behaviour, Command, Details, Flow, Needs, Node, NodeIndex, NodeKind, RecordId, Room, Running, Span, Start, State,
    Step, Tree, state_of, state_or_default,
};
use crate::base::checksum::Checksum;
use crate::base::coder::Coder;
use crate::base::timer::Work;
use crate::def::Interrupt;
use crate::plan::Plan;
use crate::play::motion::Motion;
use crate::play::playback::EventGate;
use crate::play::sync::Phase;

pub(crate) use compile::{check_state_name, check_window};
use table::Watch;
pub(crate) use table::{Rule, Table};

#[derive(Clone, Debug)]
pub(crate) struct Machine {
    pub table: Arc<Table>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct MachineState {
    pub switch: Switch,
    last: LastTransition,
}

/// The transition last taken. While its fade runs, it says whose transitions may interrupt.
#[derive(Clone, Copy, Debug, Default)]
struct LastTransition {
    rule: u32,
    /// The state that it left, if it `has_source`.
    source: u16,
    has_source: bool,
    interrupt: Interrupt,
}

impl LastTransition {
    fn source(self) -> Option<usize> {
        self.has_source.then_some(self.source.into())
    }

    fn with_source(self, source: Option<usize>) -> Self {
        Self { source: source.unwrap_or(0) as u16, has_source: source.is_some(), ..self }
    }
}

impl MachineState {
    /// The state that the running fade comes from.
    pub(super) fn fade_source(&self) -> Option<usize> {
        self.last.source().filter(|_| self.switch.fader.is_fading())
    }

    /// Follows the table in removing a state.
    pub(super) fn remove_state(&mut self, removed: usize) {
        let source = self.last.source().filter(|&source| source != removed);
        self.last = self.last.with_source(source.map(|source| source - usize::from(source > removed)));
    }
}

impl Step<'_> {
    /// Follows a machine's table in removing transitions. `kept` says which of those that it had remain.
    pub fn keep_transitions(&mut self, machine: NodeIndex, kept: &[bool]) {
        if let Some(id) = self.run.started(machine) {
            let last = &mut state_of!(&mut self.run[id].state, Machine).last;
            last.rule = kept.iter().take(last.rule as usize).filter(|&&kept| kept).count() as u32;
        }
    }
}

impl Policy for Machine {
    fn state_name(&self, place: usize) -> Option<&Arc<str>> {
        Some(&self.table.states[place])
    }

    fn commanded(&self, id: RecordId, step: &mut Step) -> Option<Change> {
        let Command::Enter { state, fade } = step.command_for(step.run[id].node)? else { return None };
        state_of!(&mut step.run[id].state, Machine).last = LastTransition::default();
        Some(Change { target: step.tables[state].place.into(), fade, phase: Phase::default() })
    }

    /// A window's edge is an instant of its clip's, which the machine is not told of.
    #[inline(always)]
    fn always_looks(&self, id: RecordId, tree: Tree) -> bool {
        self.watch(state_of!(&tree.run[id].state, Machine)).has_windows
    }

    fn wants_change(&self, id: RecordId, step: &Step) -> bool {
        self.find_transition(id, step).is_some()
    }

    fn decide(&self, id: RecordId, step: &mut Step) -> Option<Change> {
        self.take_transition(id, step)
    }
}

impl Behaviour for Machine {
    const WORK: Work = Work::Machine;

    fn noun(&self) -> &'static str {
        "a state machine"
    }

    fn room(&self, inputs: &[Room]) -> Room {
        Room::with_one(inputs, self.table.start).plus(Room { commands: 1, events: 6, ..Room::default() })
    }

    fn start(&self, id: RecordId, flow: Flow, at: &Start, step: &mut Step) {
        let state = MachineState { switch: Switch::new(self.table.start), last: LastTransition::default() };
        step.run[id].state = State::Machine(state);
        step.start_switch(self, id, flow, at);
    }

    #[inline(always)]
    fn resolve(&self, id: RecordId, flow: Flow, step: &mut Step) {
        step.resolve_switch(self, id, flow);
    }

    fn adjust(&self, id: RecordId, step: &mut Step) {
        step.adjust_switch(self, id);
    }

    fn share(&self, id: RecordId, input: RecordId, tree: Tree) -> f32 {
        tree.switch_share(id, input)
    }

    fn gate(&self, _: RecordId, input: RecordId, gate: EventGate, tree: Tree) -> EventGate {
        tree.part_gate(input, gate)
    }

    fn schedule(&self, id: RecordId, gate: EventGate, step: &mut Step) -> Needs {
        let state = state_of!(&mut step.run[id].state, Machine);
        state.switch.end_instant();
        if gate.is_outgoing() {
            return Needs::default();
        }
        let Watch { reads, is_timed, has_windows } = self.watch(state);
        Needs { reads, follows_inputs: is_timed || has_windows, moves: false, watches: is_timed }
    }

    fn alarm(&self, id: RecordId, tree: Tree) -> f64 {
        self.next_timed(id, tree)
    }

    fn motion(&self, id: RecordId, span: Span, step: &mut Step) -> Motion {
        step.switch_motion(id, span)
    }

    fn leave(&self, id: RecordId, step: &mut Step) {
        step.leave_switch(self, id);
    }

    fn leader(&self, id: RecordId, tree: Tree) -> Option<RecordId> {
        Some(tree.current_part(id))
    }

    fn is_in_window(&self, id: RecordId, name: &str, tree: Tree) -> bool {
        tree.is_in_window(tree.current_part(id), name)
    }

    fn plan<'a>(&'a self, id: RecordId, weight: f32, tree: Tree<'a>, plan: &mut Plan<'a>) {
        tree.plan_switch(id, weight, plan);
    }

    fn details<'a>(&'a self, _: NodeIndex, _: Option<RecordId>, _: Tree<'a>) -> Details<'a> {
        NodeKind::StateMachine.into()
    }

    fn label(&self, place: usize, _: &Node) -> Option<String> {
        Some(self.table.states[place].to_string())
    }

    fn code(&self, state: State, coder: &mut impl Coder) -> State {
        use Interrupt::*;
        let (MachineState { switch, last }, states) = (state_or_default!(state, Machine), self.table.states.len());
        let switch = switch.code(states, coder);
        let last = switch.fader.is_fading().then(|| {
            let source = coder.index("a fade's source", last.source().map_or(0, |source| source + 1), states + 1);
            let rule = coder.index("a fade's transition", last.rule as usize, u32::MAX as usize) as u32;
            let all = [Target, Never, Source, SourceThenTarget, TargetThenSource];
            let interrupt = coder.choice("who may interrupt", last.interrupt, &all);
            LastTransition { rule, interrupt, ..last }.with_source(source.checked_sub(1))
        });
        State::Machine(MachineState { switch, last: last.unwrap_or_default() })
    }

    fn likeness(&self) -> Option<Likeness<'_>> {
        Some(Likeness::Named("machine", &self.table.name))
    }

    /// The running transition's new index is that of the first between the same two states.
    fn take_over(&self, pair: Pair, migration: &mut Migration) -> Option<RecordId> {
        let record = migration.old.run[pair.old];
        let old = &migration.old.tables[record.node].kind.machine()?.table;
        let MachineState { switch, last } = state_of!(record.state, Machine);
        let renumber = |state: usize| self.table.state(&old.states[state]);
        let (source, to) = (last.source().and_then(renumber), renumber(switch.current.into()));
        let is_it = |rule: &Rule| Some(rule.to) == to && source.is_some_and(|source| rule.applies_in(source));
        let rule = self.table.rules().iter().position(is_it).unwrap_or(0) as u32;
        let last = LastTransition { rule, ..last.with_source(source) };
        migration.take_over_switch(pair, renumber, |switch| State::Machine(MachineState { switch, last }))
    }

    /// The state that it will start in may be what used to be in its place.
    fn start_over(&self, node: NodeIndex, place: Place, migration: &mut Migration) -> Option<RecordId> {
        migration.carry_loose(migration.new.tables[node].inputs[self.table.start], place);
        None
    }
}

impl Running for MachineState {
    #[inline(always)]
    fn is_timed(&self) -> bool {
        self.switch.fader.is_fading()
    }

    #[inline(always)]
    fn due(&self) -> f64 {
        self.switch.fader.due()
    }

    #[inline(always)]
    fn tick(&mut self, span: f64, wake: &mut Wake) {
        self.switch.tick(span, wake);
    }

    fn ring(&mut self) {
        self.switch.ring();
    }

    fn add_to(&self, sum: &mut Checksum) {
        self.switch.add_to(sum);
        if self.switch.fader.is_fading() {
            let LastTransition { rule, source, has_source, interrupt } = self.last;
            sum.word(u64::from(rule) << 32 | u64::from(source) << 16 | u64::from(has_source) << 8 | interrupt as u64);
        }
    }
}
