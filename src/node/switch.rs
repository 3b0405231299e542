//! What state machines and choosers have in common: showing one input at a time, and fading from one to the next.

use std::sync::Arc;

use super::migration::{Migration, Pair, Place};
use super::span::Wake;
use super::step::Spent;
use super::{Flags, Flow, NodeIndex, RecordId, Span, Start, State, Step, Tree};
use crate::base::checksum::Checksum;
use crate::base::coder::Coder;
use crate::plan::Plan;
use crate::play::event::EventKind;
use crate::play::fade::Fade;
use crate::play::fader::Fader;
use crate::play::motion::Motion;
use crate::play::playback::EventGate;
use crate::play::sync::Phase;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Switch {
    pub fader: Fader,
    /// The place of the input that is not outgoing or idle.
    pub current: u16,
    /// The current input has been entered and not yet left.
    pub is_entered: bool,
    /// It has its own reason to look for a change at this instant: it has started, its fade has ended, or it
    /// `has_arrived`.
    must_look: bool,
    /// Progress has just arrived at something that it was waiting for.
    pub has_arrived: bool,
}

/// A change of input that a policy asks for.
pub(super) struct Change {
    pub target: usize,
    pub fade: Fade,
    pub phase: Phase,
}

/// What decides which input a switch shows.
pub(super) trait Policy {
    /// The name of an input, if entering and leaving it are reported.
    fn state_name(&self, place: usize) -> Option<&Arc<str>>;

    /// The next change that the host has asked for.
    fn commanded(&self, id: RecordId, step: &mut Step) -> Option<Change>;

    /// Whether it looks for a change at every instant, whatever the instant is for.
    fn always_looks(&self, _id: RecordId, _tree: Tree) -> bool {
        false
    }

    /// Whether it would [`decide`](Self::decide) on a change now.
    fn wants_change(&self, id: RecordId, step: &Step) -> bool;

    /// The change that it wants now, if any.
    fn decide(&self, id: RecordId, step: &mut Step) -> Option<Change>;
}

impl Switch {
    pub(super) fn new(current: usize) -> Self {
        Self {
            fader: Fader::default(),
            current: current as u16,
            is_entered: false,
            must_look: true,
            has_arrived: false,
        }
    }

    #[inline(always)]
    pub(super) fn tick(&mut self, span: f64, wake: &mut Wake) {
        if self.fader.tick(span) {
            (self.must_look, wake.now) = (true, true);
        }
    }

    pub(super) fn ring(&mut self) {
        (self.must_look, self.has_arrived) = (true, true);
    }

    pub(super) fn end_instant(&mut self) {
        (self.must_look, self.has_arrived) = (false, false);
    }

    /// The incoming share of the fade, while that lasts.
    pub fn fade_share(&self) -> Option<f32> {
        self.fader.is_fading().then(|| self.fader.incoming(0.0))
    }

    /// It has no reason of its own to look for a change, since every switch does at the first instant after a load.
    pub(super) fn code(self, inputs: usize, coder: &mut impl Coder) -> Self {
        let current = coder.index("the current input", self.current.into(), inputs);
        let [is_entered] = coder.flags([self.is_entered]);
        Self { fader: self.fader.code(coder), current: current as u16, is_entered, ..Self::default() }
    }

    pub(super) fn add_to(&self, sum: &mut Checksum) {
        self.fader.add_to(sum);
        sum.word(u32::from(self.current) << 1 | u32::from(self.is_entered));
    }
}

impl State {
    #[inline(always)]
    pub fn switch(&self) -> Option<&Switch> {
        match self {
            Self::Machine(machine) => Some(&machine.switch),
            Self::Chooser(chooser) => Some(&chooser.switch),
            _ => None,
        }
    }

    #[inline(always)]
    pub(super) fn switch_mut(&mut self) -> &mut Switch {
        match self {
            Self::Machine(machine) => &mut machine.switch,
            Self::Chooser(chooser) => &mut chooser.switch,
            _ => unreachable!("a record holds the state of its node's kind"),
        }
    }
}

impl Step<'_> {
    /// Enters the first input of a switch whose record has just been given its state.
    pub(super) fn start_switch(&mut self, policy: &impl Policy, id: RecordId, flow: Flow, at: &Start) {
        // A firing that has started this node, through the one above, is hidden from it.
        for place in 0..self.workspace.spent.len() {
            let spent = self.workspace.spent[place];
            if Some(spent.machine) == at.under {
                self.spend(Spent { machine: self.run[id].node, is_hidden: true, ..spent });
            }
        }
        self.enter(policy, id, flow, at);
    }

    /// Starts the current input, as the incoming part.
    fn enter(&mut self, policy: &impl Policy, id: RecordId, flow: Flow, at: &Start) -> RecordId {
        let (node, switch) = (self.run[id].node, self.run[id].state.switch_mut());
        (switch.is_entered, switch.has_arrived) = (!flow.is_outgoing, false);
        let place = switch.current;
        if !flow.is_outgoing {
            self.report_state(policy, id, EventKind::Enter);
        }
        let tree = self.tree();
        let previous = tree.input_records(id).take_while(|&part| tree.node(part).place < place).last();
        let at = Start { under: Some(node), ..at.clone() };
        let part = self.start_input(id, previous, self.tables[node].inputs[usize::from(place)], flow, &at);
        self.run[part].flags.set(Flags::INCOMING, true);
        part
    }

    fn report_state(&mut self, policy: &impl Policy, id: RecordId, kind: EventKind) {
        if let Some(state) = policy.state_name(self.run[id].state.switch_mut().current.into()) {
            self.report(kind, state).node_name = self.tables[self.run[id].node].name.clone();
        }
    }

    #[inline(always)]
    pub(super) fn resolve_switch(&mut self, policy: &impl Policy, id: RecordId, flow: Flow) {
        self.resolve_fade(id, flow.speed.abs());
        let (transitions, mut parts) = (self.transitions, self.run.cursor(id));
        while let Some(part) = parts.next(self.run) {
            let flags = self.run[part].flags;
            if !flags.has(Flags::EXTRA) {
                self.resolve(part, flow.into_part(flags));
            }
        }
        let has_reason = self.transitions != transitions || self.run[id].state.switch_mut().must_look;
        let looks = || has_reason || self.all_look || !self.commands.is_empty() || policy.always_looks(id, self.tree());
        if !flow.is_outgoing && looks() {
            self.check_transitions(policy, id, flow);
        }
    }

    /// Asks for an instant if the switch wants a change.
    #[inline(always)]
    pub(super) fn adjust_switch(&mut self, policy: &impl Policy, id: RecordId) {
        self.needs_instant |= policy.wants_change(id, self);
        if self.run[id].flags.has(Flags::WATCHES) {
            // The progress that its alarm is set by may have a new rate.
            self.run.quiet_seconds = 0.0;
        }
    }

    #[inline(never)]
    fn check_transitions(&mut self, policy: &impl Policy, id: RecordId, flow: Flow) {
        if self.is_adjusting {
            return self.adjust_switch(policy, id);
        }
        while let Some(change) = policy.commanded(id, self) {
            self.change(policy, id, change, flow);
        }
        while let Some(change) = policy.decide(id, self) {
            self.change(policy, id, change, flow);
        }
    }

    #[inline(never)]
    pub(super) fn change(&mut self, policy: &impl Policy, id: RecordId, change: Change, flow: Flow) {
        let Change { target, fade, phase } = change;
        self.transitions += 1;
        let outgoing = self.capture_outgoing(id, fade);
        self.leave_switch(policy, id);
        self.begin_fade(id, fade, Some(self.tables[self.run[id].node].inputs[target]));
        self.run[id].state.switch_mut().current = target as u16;
        let part = self.enter(policy, id, flow, &Start { phase, ..Start::default() });
        self.resolve(part, flow);
        if let Some(outgoing) = outgoing {
            self.begin_inertia(id, fade, outgoing);
        }
    }

    pub(super) fn leave_switch(&mut self, policy: &impl Policy, id: RecordId) {
        // A reload may have handed on the state and not all that is in it, so that is left even if the state is not.
        self.leave(self.tree().current_part(id));
        if std::mem::take(&mut self.run[id].state.switch_mut().is_entered) {
            self.report_state(policy, id, EventKind::Exit);
        }
    }

    pub(super) fn switch_motion(&mut self, id: RecordId, span: Span) -> Motion {
        let (fader, mut parts) = (self.run[id].state.switch_mut().fader, self.run.cursor(id));
        if !fader.is_fading() {
            return self.part_motion(parts.0, span, fader.rate);
        }
        let (mut motion, incoming) = (Motion::default(), fader.mean_incoming(span.seconds));
        while let Some(part) = parts.next(self.run) {
            motion.add(self.part_motion(part, span, fader.rate), self.run[part].part_share(incoming));
        }
        motion
    }

    /// Follows the tables in removing the input at `place`, which is not showing, from a switch.
    pub fn remove_input(&mut self, node: NodeIndex, place: usize) {
        if let Some(id) = self.run.started(node) {
            let switch = self.run[id].state.switch_mut();
            switch.current -= u16::from(usize::from(switch.current) > place);
            if let State::Machine(machine) = &mut self.run[id].state {
                machine.remove_state(place);
            }
        }
    }
}

impl<'a> Tree<'a> {
    /// The switch of a node that has started one.
    #[inline(always)]
    pub(super) fn switch(self, id: RecordId) -> &'a Switch {
        self.run[id].state.switch().expect("a record holds the state of its node's kind")
    }

    #[inline]
    pub(super) fn current_part(self, id: RecordId) -> RecordId {
        let part = self.run.inputs(id).find(|&part| self.run[part].flags.has(Flags::INCOMING));
        part.expect("a switch always shows its current input")
    }

    /// The record of the input at this place, if it is current or still fading out.
    #[inline]
    pub fn part(self, id: RecordId, place: usize) -> Option<RecordId> {
        self.input_records(id).find(|&part| usize::from(self.node(part).place) == place)
    }

    /// How much of a switch's pose one of its parts has.
    #[inline]
    pub(super) fn switch_share(self, id: RecordId, part: RecordId) -> f32 {
        self.run[part].part_share(self.switch(id).fader.incoming(0.0))
    }

    /// The gate on a part's events, given its switch's own.
    #[inline]
    pub(super) fn part_gate(self, part: RecordId, gate: EventGate) -> EventGate {
        // One that was left before it showed is never heard.
        gate.outgoing_if(self.run[part].flags.has(Flags::OUTGOING)).silent_if(self.run[part].weight == 0.0)
    }

    pub(super) fn plan_switch(self, id: RecordId, weight: f32, plan: &mut Plan<'a>) {
        self.plan_with_offset(id, weight, plan, |weight, plan| {
            let incoming = self.switch(id).fader.incoming(plan.rewind);
            self.input_records(id).for_each(|part| self.plan(part, weight * self.run[part].part_share(incoming), plan));
            self.plan_still(id, weight, incoming, plan);
        });
    }
}

impl Migration<'_> {
    /// Takes over a switch, unless its current input has gone. `renumber` gives an old input's new place, and `state`
    /// makes the new record's state. The fade goes on if all that shows in it still exists.
    pub(super) fn take_over_switch(
        &mut self,
        pair: Pair,
        renumber: impl Fn(usize) -> Option<usize>,
        state: impl FnOnce(Switch) -> State,
    ) -> Option<RecordId> {
        let old = self.old.run[pair.old].state.switch_mut();
        let current = renumber(old.current.into())?;
        let mut switch =
            Switch { fader: old.fader, is_entered: std::mem::take(&mut old.is_entered), ..Switch::new(current) };
        let tree = self.old.tree();
        let parts = tree.input_records(pair.old).map(|part| Some((renumber(tree.node(part).place.into())?, part)));
        let all = parts.collect::<Option<Vec<_>>>().filter(|_| self.can_keep_fade(pair.old));
        let keeps_fade = all.is_some();
        let mut parts = all.unwrap_or_else(|| vec![(current, tree.current_part(pair.old))]);
        parts.sort_by_key(|&(place, _)| place);
        if !keeps_fade {
            self.cut_fade(pair.old, &mut switch.fader);
        }
        let id = self.add(pair.node, state(switch));
        for (place, old_part) in parts {
            let scope = self.old.run[old_part].node;
            let within = Place { scope, is_outgoing: pair.place.is_outgoing || place != current };
            let part = self.add_input(id, self.new.tables[pair.node].inputs[place], within);
            self.take_over_part(old_part, part);
        }
        if keeps_fade {
            self.take_over_captures(pair.old, id);
        }
        Some(id)
    }
}
