//! The simple ways of picking an input: by a number, at random, one after another, and as told.

use std::sync::Arc;

use super::migration::{Likeness, Migration, Pair, Place};
use super::span::Wake;
use super::switch::{Change, Policy, Switch};
use super::{
    Behaviour, Compiler, Details, Flow, Kind, Needs, Node, NodeIndex, NodeKind, Note, RecordId, Room, Running, Span,
    Start, State, Step, Tree, state_of, state_or_default,
};
use crate::base::checksum::Checksum;
use crate::base::coder::{Coder, VAST};
use crate::base::error::Error;
use crate::base::origin::At;
use crate::base::timer::Work;
use crate::def::{Choice, ChoiceOptions, NodeDef};
use crate::math::{Fnv, unit_random};
use crate::param::{CellSet, Scalar, Value};
use crate::plan::Plan;
use crate::play::motion::Motion;
use crate::play::playback::EventGate;
use crate::play::progress::Progress;
use crate::play::sync::Phase;

#[derive(Clone, Debug)]
pub(super) enum Pick {
    /// The input whose index is nearest to the value.
    Select(Scalar),
    /// By the inputs' weights. The number is where this node's own sequence of draws starts.
    Random(u64),
    Sequence,
    /// The motion matcher above it picks, and begins each fade.
    Given,
}

#[derive(Clone, Debug)]
pub(crate) struct Chooser {
    pub(super) pick: Pick,
    pub(super) options: ChoiceOptions,
    pub(super) fade_by: Option<Scalar>,
    pub(super) inputs: usize,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ChooserState {
    pub switch: Switch,
    /// How many times a sequence has started over, or a random choice been made again.
    rounds: f64,
}

impl Chooser {
    pub(super) fn compile(
        compiler: &mut Compiler,
        node: NodeIndex,
        (choice, options): (&Choice, &At<ChoiceOptions>),
        inputs: &[(Value, NodeDef)],
    ) -> Option<Kind> {
        compiler.check_fade(&options.with(options.value.fade));
        let pick = match choice {
            Choice::Select(by) => Pick::Select(compiler.scalar(by)),
            // Sequences of draws start far apart, so that two such nodes do not choose alike.
            Choice::Random => {
                Pick::Random(options.value.seed.map_or(compiler.tables.node_count() as u64, u64::from) << 40)
            }
            Choice::Sequence => Pick::Sequence,
            Choice::Given => Pick::Given,
        };
        if inputs.is_empty() {
            compiler.fail(options, Error::invalid("there are no inputs to choose from"));
        }
        compiler.all_weighted(inputs, node);
        Some(Kind::Chooser(Self { pick, options: options.value, fade_by: None, inputs: inputs.len() }))
    }

    /// The input to show. A sequence, and one that is told, go to the one at `following`.
    #[inline]
    fn pick(&self, node: NodeIndex, following: usize, step: &mut Step) -> usize {
        match &self.pick {
            Pick::Select(by) => self.selected(by, step),
            Pick::Sequence | Pick::Given => following % self.inputs,
            &Pick::Random(first) => self.draw(node, first, step),
        }
    }

    #[inline]
    fn selected(&self, by: &Scalar, step: &Step) -> usize {
        (by.evaluate(step.params.cells()).round() as usize).min(self.inputs - 1)
    }

    fn draw(&self, node: NodeIndex, first: u64, step: &mut Step) -> usize {
        let draws = step.run.notes.bits(node, Note::Draws).unwrap_or(first).wrapping_add(1);
        step.run.notes.set_bits(node, Note::Draws, draws);
        let draw = f64::from(unit_random(Fnv::START.number(step.seed).number(draws).0));
        let weights =
            step.tables[node].inputs.iter().map(|&input| step.tree().weight(input, step.params.cells()).max(0.0));
        let mut left = draw * weights.clone().sum::<f64>();
        let landed = weights.into_iter().position(|weight| {
            left -= weight;
            left < 0.0
        });
        landed.unwrap_or((draw * self.inputs as f64) as usize)
    }

    /// Whether another input follows once the current one has played a pass.
    #[inline]
    fn moves_on(&self, switch: &Switch) -> bool {
        match self.pick {
            Pick::Select(_) | Pick::Given => false,
            Pick::Random(_) => self.options.repeat,
            Pick::Sequence => self.options.repeat || usize::from(switch.current) + 1 < self.inputs,
        }
    }

    #[inline]
    fn reads(&self) -> CellSet {
        if let Pick::Select(by) = &self.pick { by.reads() } else { CellSet::NONE }
    }
}

impl Policy for Chooser {
    fn state_name(&self, _: usize) -> Option<&Arc<str>> {
        None
    }

    fn commanded(&self, _: RecordId, _: &mut Step) -> Option<Change> {
        None
    }

    fn wants_change(&self, id: RecordId, step: &Step) -> bool {
        let (tree, switch) = (step.tree(), step.tree().switch(id));
        if let Pick::Select(by) = &self.pick {
            return self.selected(by, step) != usize::from(switch.current);
        }
        // A pose has played its pass as soon as it starts, so each input is left at most once at an instant.
        self.moves_on(switch)
            && tree.progress(tree.current_part(id)).has_reached(1.0)
            && !step.workspace.taken.contains(&(step.run[id].node, switch.current.into()))
    }

    fn decide(&self, id: RecordId, step: &mut Step) -> Option<Change> {
        if !self.wants_change(id, step) {
            return None;
        }
        let (tree, node) = (step.tree(), step.run[id].node);
        let fade = self.options.fade.lasting(self.fade_by.as_ref(), step.params.cells());
        let current = usize::from(tree.switch(id).current);
        if let Pick::Select(by) = &self.pick {
            let phase = if self.options.sync { tree.phase(tree.current_part(id)) } else { Phase::default() };
            return Some(Change { target: self.selected(by, step), fade, phase });
        }
        step.workspace.taken.push((node, current as u32));
        let target = self.pick(node, current + 1, step);
        state_of!(&mut step.run[id].state, Chooser).rounds += f64::from(target == 0 || self.has_weights());
        Some(Change { target, fade, phase: Phase::default() })
    }
}

impl Behaviour for Chooser {
    const WORK: Work = Work::Machine;

    fn noun(&self) -> &'static str {
        "a choice"
    }

    fn has_weights(&self) -> bool {
        matches!(self.pick, Pick::Random(_))
    }

    fn room(&self, inputs: &[Room]) -> Room {
        Room::with_one(inputs, 0)
    }

    fn start(&self, id: RecordId, flow: Flow, at: &Start, step: &mut Step) {
        let (current, at) = if let Pick::Sequence = self.pick {
            // A sequence's phase runs over all its inputs.
            let passes = at.phase.fraction * self.inputs as f64;
            let place = (passes as usize).min(self.inputs - 1);
            (place, at.at(Phase::at(passes - place as f64)))
        } else {
            (self.pick(step.run[id].node, at.given, step), at.clone())
        };
        step.run[id].state = State::Chooser(ChooserState { switch: Switch::new(current), rounds: 0.0 });
        step.start_switch(self, id, flow, &at);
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
        let switch = step.run[id].state.switch_mut();
        switch.end_instant();
        if gate.is_outgoing() {
            return Needs::default();
        }
        let watches = self.moves_on(switch);
        Needs { reads: self.reads(), follows_inputs: watches, moves: false, watches }
    }

    fn alarm(&self, id: RecordId, tree: Tree) -> f64 {
        tree.progress(tree.current_part(id)).due(1.0)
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

    /// One pass of a sequence is one of each input.
    fn progress(&self, id: RecordId, tree: Tree) -> Progress {
        let ChooserState { switch, rounds } = state_of!(&tree.run[id].state, Chooser);
        let mut inner = tree.progress(tree.current_part(id));
        if self.moves_on(switch) {
            inner = Progress { passes: inner.passes.min(1.0), ends_in: f64::INFINITY, ..inner };
        }
        let is_sequence = matches!(self.pick, Pick::Sequence);
        let (before, parts) = if is_sequence { (switch.current.into(), self.inputs as f64) } else { (0.0, 1.0) };
        let passes = rounds + (before + inner.passes) / parts;
        Progress { passes, passes_a_second: inner.passes_a_second / parts, ..inner }
    }

    fn is_in_window(&self, id: RecordId, name: &str, tree: Tree) -> bool {
        tree.is_in_window(tree.current_part(id), name)
    }

    fn plan<'a>(&'a self, id: RecordId, weight: f32, tree: Tree<'a>, plan: &mut Plan<'a>) {
        tree.plan_switch(id, weight, plan);
    }

    fn details<'a>(&'a self, _: NodeIndex, _: Option<RecordId>, _: Tree<'a>) -> Details<'a> {
        match self.pick {
            Pick::Select(_) | Pick::Given => NodeKind::Select.into(),
            Pick::Random(_) => NodeKind::Random.into(),
            Pick::Sequence => NodeKind::Sequence.into(),
        }
    }

    fn label(&self, place: usize, _: &Node) -> Option<String> {
        Some(place.to_string())
    }

    fn code(&self, state: State, coder: &mut impl Coder) -> State {
        let ChooserState { switch, rounds } = state_or_default!(state, Chooser);
        let switch = switch.code(self.inputs, coder);
        State::Chooser(ChooserState { switch, rounds: coder.number("a choice's rounds", rounds, 0.0..=VAST) })
    }

    fn likeness(&self) -> Option<Likeness<'_>> {
        let pick = match self.pick {
            Pick::Select(_) => "select",
            Pick::Random(_) => "random",
            Pick::Sequence => "sequence",
            Pick::Given => "takes",
        };
        Some(Likeness::Within(pick, ""))
    }

    fn take_over(&self, pair: Pair, migration: &mut Migration) -> Option<RecordId> {
        let old = migration.old.run[pair.old];
        let rounds = state_of!(old.state, Chooser).rounds;
        let (old_tables, tables) = (migration.old.tables, migration.new.tables);
        let renumber = |place: usize| match self.pick {
            Pick::Given => tables.take_like(pair.node, (old_tables, old_tables[old.node].inputs[place])),
            _ => Some(place).filter(|&place| place < self.inputs),
        };
        let id =
            migration.take_over_switch(pair, renumber, |switch| State::Chooser(ChooserState { switch, rounds }))?;
        if let Some(draws) = migration.old.run.notes.take_bits(old.node, Note::Draws) {
            migration.new.run.notes.set_bits(pair.node, Note::Draws, draws);
        }
        Some(id)
    }

    /// Which input it will start with is not known yet, so all start afresh.
    fn start_over(&self, _: NodeIndex, _: Place, _: &mut Migration) -> Option<RecordId> {
        None
    }
}

impl Running for ChooserState {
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
        sum.numbers(&[self.rounds]);
    }
}
