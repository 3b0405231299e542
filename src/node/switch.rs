//! A node that shows one input at a time and fades between them. A policy says which, and when.

use std::mem::discriminant;

use super::choose::{Chooser, Pick};
use super::fader::Fader;
use super::machine::Machine;
use super::step::{Command, Flow, Motion, Progress, Reports, Spent, Start, Step, Voice};
use super::{Behaviour, Node, NodeKey};
use crate::math::INSTANT;
use crate::param::SlotSet;
use crate::plan::Plan;
use crate::play::event::EventKind;
use crate::play::fade::Fade;
use crate::state::{state, state_of_variants};

#[derive(Clone, Debug)]
pub(crate) enum Policy {
    Machine(Machine),
    Chooser(Chooser),
}

/// A change of input that a policy asks for.
pub(super) struct Change {
    pub target: usize,
    pub fade: Fade,
    pub at: Start,
}

/// What a policy may look at.
pub(super) struct View<'a> {
    pub key: NodeKey,
    pub inputs: &'a [Node],
    pub current: usize,
    pub fader: &'a Fader,
    /// Whether progress has just arrived at something that the policy was waiting for.
    pub arrived: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Switch {
    key: NodeKey,
    pub policy: Policy,
    pub fader: Fader,
    pub current: usize,
    /// The current input has been entered and not yet left.
    entered: bool,
    /// It has its own reason to look for a change at this instant.
    looks: bool,
    arrived: bool,
    /// Seconds until progress arrives at something that the policy waits for.
    due: f64,
}

impl Switch {
    pub fn new(key: NodeKey, policy: Policy, fader: Fader) -> Self {
        let current = if let Policy::Machine(machine) = &policy { machine.table.start } else { 0 };
        Self { key, policy, fader, current, entered: false, looks: false, arrived: false, due: f64::INFINITY }
    }

    pub fn machine(&self) -> Option<&Machine> {
        if let Policy::Machine(machine) = &self.policy { Some(machine) } else { None }
    }

    /// Whether the input is current or still fading out.
    pub fn uses(&self, input: usize) -> bool {
        self.current == input || self.fader.shows(input)
    }

    /// The fraction of the present fade that has passed, by weight.
    pub fn fade_share(&self) -> Option<f32> {
        self.fader.is_fading().then(|| self.fader.risen(0.0))
    }

    pub fn input_removed(&mut self, removed: usize) {
        if self.uses(removed) {
            // Nothing shows, and the node will start afresh.
            self.current = 0;
            return self.fader.cut_to(None);
        }
        self.current -= usize::from(self.current > removed);
        self.fader.source_removed(removed);
    }

    /// The share of the pose that an input has.
    pub fn share_of(&self, input: usize) -> f32 {
        let part = self.fader.parts.iter().find(|part| part.source == input);
        part.map_or(0.0, |part| self.fader.share(part, self.fader.risen(0.0)))
    }

    /// Lets calm seconds go by, and returns the input that runs in them.
    pub(super) fn catch_up(&mut self, seconds: f64) -> usize {
        self.due -= seconds;
        self.current
    }

    /// The slots by which its policy may want another input; all, if time may make it.
    #[inline]
    pub(super) fn reads(&self) -> SlotSet {
        match &self.policy {
            Policy::Machine(machine) => machine.reads(self.current, &self.fader),
            Policy::Chooser(Chooser { pick: Pick::Select(by), .. }) => by.reads(),
            Policy::Chooser(_) => SlotSet::ALL,
        }
    }

    /// Whether it could be a new version of `old`.
    pub fn is_like(&self, old: &Self) -> bool {
        match (&self.policy, &old.policy) {
            (Policy::Machine(new), Policy::Machine(old)) => new.table.name == old.table.name,
            (Policy::Chooser(new), Policy::Chooser(old)) => discriminant(&new.pick) == discriminant(&old.pick),
            _ => false,
        }
    }

    /// Takes over from an earlier version, unless the current input has gone. Returns the inputs that show, each with
    /// its number there.
    pub fn resume(&mut self, old: &mut Self, inputs: usize, same_rig: bool) -> Option<Vec<(usize, usize)>> {
        let tables = self.machine().zip(old.machine()).map(|(new, old)| (new.table.clone(), old.table.clone()));
        let renumber = |input: usize| match &tables {
            Some((new, old)) => new.state(&old.states[input]),
            None => Some(input).filter(|&input| input < inputs),
        };
        self.current = renumber(old.current)?;
        (self.entered, self.looks) = (std::mem::take(&mut old.entered), true);
        if !self.fader.resume(&old.fader, renumber, same_rig) {
            self.fader.cut_to(Some(self.current));
        }
        match (&mut self.policy, &old.policy) {
            (Policy::Machine(new), Policy::Machine(old)) => new.resume(old, renumber),
            (Policy::Chooser(new), Policy::Chooser(old)) => new.resume(old),
            _ => {}
        }
        let pairs = old.fader.parts.iter().filter_map(|part| Some((renumber(part.source)?, part.source)));
        Some(pairs.filter(|&(input, _)| self.fader.shows(input)).collect())
    }

    /// The rules that a machine would try now, in order, each with the state whose progress it reads.
    pub fn rules_tried(&self) -> Vec<(usize, usize)> {
        let view = View { key: self.key, inputs: &[], current: self.current, fader: &self.fader, arrived: false };
        let rules = self.machine().into_iter().flat_map(|machine| machine.rules(&view));
        rules.map(|(index, _, state)| (index as usize, state)).collect()
    }

    fn flow_into(&self, input: usize, flow: Flow) -> Flow {
        Flow { outgoing: flow.outgoing || input != self.current, machine: Some(self.key), ..flow }
    }

    fn report(&self, kind: EventKind, reports: &mut Reports) {
        if let Some(Machine { table, .. }) = self.machine() {
            reports.push(kind, &table.states[self.current]).node_name = Some(table.name.clone());
        }
    }

    fn enter(&mut self, inputs: &mut [Node], flow: Flow, at: &Start, step: &mut Step) {
        (self.entered, self.arrived) = (!flow.outgoing, false);
        if self.entered {
            self.report(EventKind::Enter, &mut step.reports);
        }
        inputs[self.current].start(self.flow_into(self.current, flow), at, step);
    }

    fn change(&mut self, inputs: &mut [Node], change: Change, flow: Flow, step: &mut Step) {
        step.transitions += 1;
        if change.fade.is_inertial() {
            self.fader.catch(step, |plan| self.plan(inputs, 1.0, plan));
            self.fader.hold(step);
        }
        self.leave(inputs, &mut step.reports);
        let showing = &*inputs;
        self.fader.begin(
            Some(change.target),
            change.fade,
            step,
            |_| 1.0,
            |input, weight, plan| showing[input].plan(weight, plan),
        );
        self.current = change.target;
        self.enter(inputs, flow, &change.at, step);
        inputs[self.current].settle(self.flow_into(self.current, flow), step);
        if change.fade.is_inertial() {
            self.fader.catch(step, |plan| inputs[self.current].plan(1.0, plan));
            self.fader.release(step);
        }
    }

    fn obey(&mut self, inputs: &mut [Node], flow: Flow, step: &mut Step) {
        while let Some(command) = step.command_for(self.key) {
            if let (Command::Enter { state, fade }, Policy::Machine(machine)) = (command, &mut self.policy)
                && let Some(target) = machine.table.state(&state)
            {
                machine.running = None;
                self.change(inputs, Change { target, fade, at: Start::default() }, flow, step);
            }
        }
    }
}

impl Behaviour for Switch {
    fn start(&mut self, inputs: &mut [Node], flow: Flow, at: &Start, step: &mut Step) {
        for index in 0..step.spent.len() {
            if Some(step.spent[index].machine) == flow.machine {
                let hidden = Spent { machine: self.key, hidden: true, ..step.spent[index] };
                step.spend(hidden);
            }
        }
        let (current, at) = match &mut self.policy {
            Policy::Machine(machine) => (machine.start(), at.clone()),
            Policy::Chooser(chooser) => chooser.start(inputs, at, step),
        };
        (self.current, self.looks) = (current, true);
        self.fader.cut_to(Some(current));
        self.enter(inputs, flow, &at, step);
    }

    fn settle(&mut self, inputs: &mut [Node], flow: Flow, step: &mut Step) {
        self.fader.rate = flow.speed.abs();
        let before = step.transitions;
        for part in self.fader.parts.iter() {
            inputs[part.source].settle(self.flow_into(part.source, flow), step);
        }
        if flow.outgoing {
            return;
        }
        self.obey(inputs, flow, step);
        let view = View { key: self.key, inputs, current: self.current, fader: &self.fader, arrived: false };
        let watches_windows = || self.machine().is_some_and(|machine| machine.watches_windows(&view));
        if !(self.looks || step.changed.affects(self.reads()) || step.transitions != before || watches_windows()) {
            return;
        }
        loop {
            let view = View { key: self.key, inputs, current: self.current, fader: &self.fader, arrived: self.arrived };
            let change = match &mut self.policy {
                Policy::Machine(machine) => machine.decide(&view, step),
                Policy::Chooser(chooser) => chooser.decide(&view, step),
            };
            let Some(change) = change else { return };
            self.change(inputs, change, flow, step);
        }
    }

    fn depart(&mut self, inputs: &mut [Node], voice: Voice, weight: f32, reports: &mut Reports) -> f64 {
        let view = View { key: self.key, inputs, current: self.current, fader: &self.fader, arrived: false };
        self.due = match &self.policy {
            _ if voice.outgoing => f64::INFINITY,
            Policy::Machine(machine) => machine.due(&view),
            Policy::Chooser(chooser) => chooser.due(&view),
        };
        (self.looks, self.arrived) = (false, false);
        let risen = self.fader.risen(0.0);
        let dues = self.fader.parts.iter().map(|part| {
            let voice = Voice { outgoing: voice.outgoing || part.source != self.current, ..voice };
            inputs[part.source].depart(voice, weight * self.fader.share(part, risen), reports)
        });
        dues.fold(self.due.min(self.fader.due()), f64::min)
    }

    fn advance(&mut self, inputs: &mut [Node], span: f64, weight: f32, step: &mut Step) -> Motion {
        let risen = self.fader.advance(span);
        let mut motion = Motion::default();
        if self.fader.is_fading() {
            for index in 0..self.fader.parts.len() {
                let part = &self.fader.parts[index];
                let moved = inputs[part.source].advance(span, weight * self.fader.share(part, risen.end), step);
                motion.add(moved, self.fader.share(part, risen.mean));
                self.fader.note(index, moved, risen.seconds);
            }
            motion.add(self.fader.still_motion(risen), self.fader.still_share(risen.mean));
        } else if !self.fader.parts.is_empty() {
            motion = inputs[self.current].advance(span, weight, step);
            self.fader.note(0, motion, risen.seconds);
        }
        self.due -= span;
        self.arrived = self.due <= INSTANT;
        self.looks = self.fader.finish() || self.arrived;
        step.stirred |= self.looks;
        motion
    }

    fn leave(&mut self, inputs: &mut [Node], reports: &mut Reports) {
        if std::mem::take(&mut self.entered) {
            inputs[self.current].leave(reports);
            self.report(EventKind::Exit, reports);
        }
    }

    fn leader<'a>(&self, inputs: &'a [Node]) -> Option<&'a Node> {
        Some(&inputs[self.current])
    }

    fn progress(&self, inputs: &[Node]) -> Progress {
        let progress = inputs[self.current].progress();
        match &self.policy {
            Policy::Machine(_) => progress,
            Policy::Chooser(chooser) => chooser.progress(progress, self.current, inputs.len()),
        }
    }

    fn plan<'a>(&'a self, inputs: &'a [Node], weight: f32, plan: &mut Plan<'a>) {
        if self.fader.is_calm() && !self.fader.parts.is_empty() {
            return inputs[self.current].plan(weight, plan);
        }
        self.fader.plan_with_offset(weight, plan, |weight, plan| {
            let risen = self.fader.risen(plan.rewind);
            for part in self.fader.parts.iter() {
                inputs[part.source].plan(weight * self.fader.share(part, risen), plan);
            }
            self.fader.plan_still(weight, plan);
        });
    }
}

state_of_variants!(Policy: Machine, Chooser);
state!(Switch { logic: policy, fader, current, entered, looks, arrived, due; other: key });
