//! A 1D or 2D blend: weights from parameters, and inputs kept in step.
//!
//! The shared phase is not stored. Each input runs at the rate that takes it through its own *segment* (a pass, or the
//! stretch between two markers) in the same time as the others, so one that pauses or reverses never jumps.

mod clips;
mod stride;

use std::sync::Arc;

use glam::DVec2;

use super::lifecycle::Waiting;
use super::migration::{Likeness, Migration, Pair, Place};
use super::span::Wake;
use super::{
    Behaviour, Compiler, Cycle, Details, Flags, Flow, Kind, Needs, Node, NodeIndex, NodeKind, RecordId, Running,
    Segment, Start, State, Step, Tables, Tree, of_kind, state_of, state_or_default,
};
use crate::base::checksum::Checksum;
use crate::base::coder::{Coder, VAST};
use crate::base::error::{Error, Result, check_range};
use crate::base::limits;
use crate::base::origin::At;
use crate::base::timer::Work;
use crate::clip::Clip;
use crate::def::NodeDef;
use crate::param::{CellSet, Scalar, Value};
use crate::plan::Plan;
use crate::play::blend_space::{Blend2dKind, BlendSpace};
use crate::play::playback::EventGate;
use crate::play::progress::{Passes, Progress};
use crate::play::sync::{MarkerPosition, Phase};
use clips::ClipInput;

/// Inputs whose weights sum to no more than this have too little to take a mean by.
const LEAST_WEIGHT: f64 = 1e-30;

#[derive(Clone, Debug)]
pub(crate) struct Blend {
    pub(super) space: Arc<BlendSpace>,
    pub(super) position: [Scalar; 2],
    /// Its pace is that at which its feet pass over the ground at the speed that its position says.
    pub(super) matches_speed: bool,
    pairs: Arc<[stride::Pair]>,
    /// For each input, whether it has a cycle like the blend's own: with markers if any input has them.
    pub(super) can_keep_step: Arc<[bool]>,
    /// Its inputs, if all are clips.
    clips: Option<Arc<[ClipInput]>>,
    /// The first clip under it with markers, whose cycle all share.
    marked: Option<Clip>,
    /// The segments in one pass, and 1 over that.
    segments: f64,
    passes_a_segment: f64,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct BlendState {
    passes: Passes,
    passes_a_second: f64,
    /// The speed that it was last resolved at, and the gate that it was last scheduled with.
    speed: f64,
    gate: EventGate,
    /// How many inputs have a weight other than 0.
    weighted: u16,
    /// Whether any input is in step.
    has_cycle: bool,
    /// Its inputs are all clips with no speeds of their own, so it can be adjusted without resolving them.
    is_plain: bool,
}

pub(super) fn cycle_of(tables: &Tables, node: NodeIndex) -> Option<Cycle<'_>> {
    of_kind!(&tables[node].kind, kind => kind.cycle())
}

impl Blend {
    pub(super) fn compile(
        compiler: &mut Compiler,
        node: NodeIndex,
        (position, kind): (&[Value; 2], Option<Blend2dKind>),
        points: &[(At<[f64; 2]>, NodeDef)],
    ) -> Option<Kind> {
        let scalars = position.each_ref().map(|value| compiler.scalar(value));
        points.iter().for_each(|(_, input)| _ = compiler.node(input, Some(node)));
        let Some((first, _)) = points.first() else {
            compiler.fail(&position[0].0, Error::invalid("a blend needs a point"));
            return None;
        };
        for (point, _) in points {
            if let Err(error) = Self::check_point(point.value) {
                compiler.fail(point, error);
                return None;
            }
        }
        let space = BlendSpace::new(points.iter().map(|(point, _)| DVec2::from(point.value)).collect(), kind);
        let space = space.map_err(|(index, error)| compiler.fail(&points[index].0, error)).ok()?;
        let warning = space.warning();
        let blend = Self::new(Arc::new(space), (scalars, false), compiler.tables, node)
            .map_err(|error| compiler.fail(first, error))
            .ok()?;
        warning.into_iter().for_each(|warning| compiler.warn(first, warning));
        Some(Kind::Blend(blend))
    }

    pub(super) fn check_point(point: [f64; 2]) -> Result<()> {
        point.into_iter().try_for_each(|number| check_range("a blend's point", number, -1e9..=1e9))
    }

    pub(super) fn new(
        space: Arc<BlendSpace>,
        (position, matches_speed): ([Scalar; 2], bool),
        tables: &Tables,
        node: NodeIndex,
    ) -> Result<Self> {
        let cycles = || tables[node].inputs.iter().map(|&input| cycle_of(tables, input));
        let mut all_marked = cycles().filter_map(|cycle| cycle?.marked);
        let marked = all_marked.next();
        if let Some(first) = marked
            && let Some(other) = all_marked.find(|other| first.marks().shift_to(other.marks()).is_none())
        {
            let [first, other] = [first, other].map(|clip| {
                let names = clip.marks().markers[..clip.marks().cycle].iter().map(|marker| &*marker.name);
                format!("`{}` has {}", clip.name(), names.collect::<Vec<_>>().join(", "))
            });
            return Err(Error::invalid(format!(
                "a blend's clips need the same cycle of markers: {first}, and {other}"
            )));
        }
        let fits = |cycle: Option<Cycle>| cycle.is_some_and(|cycle| cycle.marked.is_some() == marked.is_some());
        // A clip that stands keeps its own pace, whatever the speed.
        let moves = |&input: &NodeIndex| !matches_speed || !stride::stands(tables, input);
        let can_keep_step: Arc<[bool]> =
            cycles().zip(&tables[node].inputs).map(|(cycle, input)| fits(cycle) && moves(input)).collect();
        let inputs = tables[node].inputs.iter().zip(&*can_keep_step);
        let segments = marked.map_or(1, |clip| clip.marks().cycle) as f64;
        Ok(Self {
            space,
            position,
            matches_speed,
            pairs: if matches_speed { stride::pairs(tables, node, &can_keep_step, marked) } else { Arc::default() },
            clips: inputs
                .map(|(&input, &in_step)| ClipInput::new(tables, input, in_step).filter(|_| !matches_speed))
                .collect(),
            can_keep_step,
            segments,
            passes_a_segment: 1.0 / segments,
            marked: marked.cloned(),
        })
    }

    #[inline(always)]
    fn position(&self, cells: &[f64]) -> DVec2 {
        DVec2::new(self.position[0].evaluate(cells), self.position[1].evaluate(cells))
    }

    /// The inputs' weights, in scratch memory.
    fn weights_at<'a>(&self, position: DVec2, scratch: &'a mut Vec<f64>) -> &'a [f64] {
        let count = self.can_keep_step.len();
        if scratch.len() < count {
            scratch.resize(count, 0.0);
        }
        self.space.weigh(position, &mut scratch[..count]);
        &scratch[..count]
    }

    /// For when other inputs come to be heard. Only a window makes that matter to any other node.
    #[inline(never)]
    fn adjust_in_full(&self, id: RecordId, step: &mut Step) {
        let BlendState { speed, gate, is_plain, .. } = *state_of!(&step.run[id].state, Blend);
        if !is_plain || self.clips.as_deref().is_some_and(|clips| clips.iter().any(|clip| clip.has_windows)) {
            return step.adjust_subtree(id);
        }
        let needed_instant = step.needs_instant;
        self.resolve(id, Flow { speed, is_outgoing: gate.is_outgoing() }, step);
        step.needs_instant = needed_instant;
        let mut inputs = step.run.cursor(id);
        while let Some(input) = inputs.next(step.run) {
            let gate = self.gate(id, input, gate, step.tree());
            state_of!(&mut step.run[input].state, Clip).gate = gate;
        }
    }

    /// Gives the inputs their weights.
    #[inline(always)]
    fn weigh(&self, id: RecordId, step: &mut Step) {
        let weights = self.weights_at(self.position(step.params.cells()), &mut step.workspace.weights);
        let weighted = weights.iter().filter(|&&weight| weight != 0.0).count();
        state_of!(&mut step.run[id].state, Blend).weighted = weighted as u16;
        let (mut inputs, mut place) = (step.run.cursor(id), 0);
        while let Some(input) = inputs.next(step.run) {
            step.set_share(input, step.workspace.weights[place]);
            place += 1;
        }
    }

    /// Gives the inputs that are in step this rate, if there is one, and resolves the others as they are.
    #[inline(always)]
    fn drive(&self, id: RecordId, flow: Flow, segments_a_second: Option<f64>, step: &mut Step) {
        let rate = segments_a_second.unwrap_or(0.0);
        state_of!(&mut step.run[id].state, Blend).passes_a_second = rate * self.passes_a_segment;
        let mut inputs = step.run.cursor(id);
        while let Some(input) = inputs.next(step.run) {
            if !step.run[input].flags.has(Flags::IN_STEP) {
                step.resolve(input, flow);
                continue;
            }
            match &step.tables[step.run[input].node].kind {
                Kind::Clip(clip) => clip.keep_step(input, flow, rate, step),
                kind => keep_step(kind, input, step.flow_inside(input, flow).0, rate, step),
            }
        }
    }

    /// Whether a clip goes on from its own time after a reload. One that has just come into the blend, or whose
    /// markers have changed, starts at the blend's phase instead.
    fn stays_in_step(input: NodeIndex, place: Place, is_resumed: bool, migration: &Migration) -> bool {
        let Kind::Clip(new) = &migration.new.tables[input].kind else { return true };
        let marks = |clip: &Clip| (clip.syncs(), clip.marks().marker_hash);
        let old = migration.predecessor(input, place).map(|old| migration.old.tree().clip(old));
        !new.clip.syncs() || (is_resumed && old.is_some_and(|old| marks(old) == marks(&new.clip)))
    }

    /// A blend has to start after a reload, to bring its new inputs into step. This leaves it waiting with its
    /// `passes`, if it had any, and leaves the inputs that go on as loose subtrees for it to take up.
    fn restart_after_reload(
        node: NodeIndex,
        place: Place,
        passes: Option<Passes>,
        migration: &mut Migration,
    ) -> Option<RecordId> {
        let inputs = &migration.new.tables[node].inputs;
        for &input in inputs {
            if Self::stays_in_step(input, place, passes.is_some(), migration) {
                migration.carry_loose(input, place);
            }
        }
        // A new blend goes on from the phase of a node that has become one of its inputs.
        let first_old = || inputs.iter().find_map(|&input| migration.predecessor(input, place));
        let passes = passes.or_else(|| Some(Passes::new(migration.old.tree().phase(first_old()?).fraction)))?;
        Some(migration.add(node, State::Waiting(Waiting { resumed: Some(passes) })))
    }
}

pub(super) fn measure(kind: &Kind, id: RecordId, flow: Flow, step: &mut Step) -> Option<Segment> {
    of_kind!(kind, node => node.measure(id, flow, step))
}

pub(super) fn keep_step(kind: &Kind, id: RecordId, flow: Flow, segments_a_second: f64, step: &mut Step) {
    of_kind!(kind, node => node.keep_step(id, flow, segments_a_second, step));
}

impl Behaviour for Blend {
    const WORK: Work = Work::Blend;

    fn noun(&self) -> &'static str {
        "a blend"
    }

    fn start(&self, id: RecordId, flow: Flow, at: &Start, step: &mut Step) {
        let resumed = state_of!(&step.run[id].state, Waiting).resumed.filter(|_| at.is_first);
        let mut phase = resumed.map_or_else(|| at.phase.clone(), |passes| Phase::at(passes.phase()));
        phase.marker = self.marked.as_ref().map(|clip| {
            let (cycle, segments) = (clip.marks().cycle, phase.fraction * self.segments);
            let given = phase.marker.as_ref().and_then(|given| Some((given.marker_in(clip)? % cycle, given.fraction)));
            let (passed, fraction) = given.unwrap_or((segments as usize % cycle, segments.fract()));
            if given.is_some() {
                phase.fraction = (passed as f64 + fraction) / self.segments;
            }
            MarkerPosition { clip: clip.clone(), passed, fraction }
        });
        let passes = resumed.unwrap_or(Passes::new(phase.fraction));
        step.run[id].state = State::Blend(BlendState { passes, ..BlendState::default() });
        let (unmarked, marked) = (at.at(Phase::at(phase.fraction)), at.at(phase));
        step.start_inputs(id, flow, |place| if self.can_keep_step[place] { &marked } else { &unmarked });
    }

    #[inline(always)]
    fn resolve(&self, id: RecordId, flow: Flow, step: &mut Step) {
        state_of!(&mut step.run[id].state, Blend).speed = flow.speed;
        let segment = self.measure(id, flow, step);
        let seconds =
            segment.map(|own| if self.matches_speed { self.matched(id, own.seconds, step) } else { own.seconds });
        self.drive(id, flow, seconds.map(|seconds| flow.speed.abs() / seconds), step);
    }

    #[inline(always)]
    fn adjust(&self, id: RecordId, step: &mut Step) {
        if !self.adjust_clips(id, step) {
            self.adjust_in_full(id, step);
        }
    }

    fn gate(&self, _: RecordId, input: RecordId, gate: EventGate, tree: Tree) -> EventGate {
        let input = &tree.run[input];
        let is_muted = input.flags.has(Flags::IN_STEP) && (gate.is_muted() || !input.flags.has(Flags::SPEAKS));
        gate.silent_if(input.weight as f32 <= 0.0).muted(is_muted)
    }

    /// It takes over the reads of the inputs that it may keep in step, whose rates only it can work out.
    fn schedule(&self, id: RecordId, gate: EventGate, step: &mut Step) -> Needs {
        let mut reads = self.position[0].reads() | self.position[1].reads();
        if self.marked.is_some() {
            reads |= CellSet::MARKERS;
        }
        let (mut is_plain, mut inputs) = (self.clips.is_some(), step.run.cursor(id));
        for &can_keep_step in self.can_keep_step.iter() {
            let Some(input) = inputs.next(step.run).map(|input| &mut step.run[input]) else { break };
            is_plain &= !input.flags.has(Flags::HAS_SPEED);
            if can_keep_step {
                reads |= std::mem::take(&mut input.reads);
            }
        }
        let state = state_of!(&mut step.run[id].state, Blend);
        (state.gate, state.is_plain) = (gate, is_plain);
        Needs { reads, ..Needs::default() }
    }

    fn progress(&self, id: RecordId, tree: Tree) -> Progress {
        let state = state_of!(&tree.run[id].state, Blend);
        if !state.has_cycle {
            return tree.heaviest(tree.run.inputs(id)).map_or(Progress::DONE, |input| tree.progress(input));
        }
        Progress { passes: state.passes.total(), passes_a_second: state.passes_a_second, ends_in: f64::INFINITY }
    }

    fn phase(&self, id: RecordId, tree: Tree) -> Phase {
        let in_step = tree.run.inputs(id).filter(|&input| tree.run[input].flags.has(Flags::IN_STEP));
        match tree.heaviest(in_step) {
            Some(leader) if self.marked.is_some() => {
                Phase { fraction: state_of!(&tree.run[id].state, Blend).passes.phase(), ..tree.phase(leader) }
            }
            Some(leader) => tree.phase(leader),
            None => tree.heaviest(tree.run.inputs(id)).map(|input| tree.phase(input)).unwrap_or_default(),
        }
    }

    fn cycle(&self) -> Option<Cycle<'_>> {
        Some(Cycle { marked: self.marked.as_ref() })
    }

    /// The weighted mean of its inputs' segments, each divided by the input's own speed.
    #[inline(always)]
    fn measure(&self, id: RecordId, flow: Flow, step: &mut Step) -> Option<Segment> {
        self.weigh(id, step);
        let (mut weighted, mut weights, mut plain, mut count) = (0.0, 0.0, 0.0, 0.0);
        // The heaviest input in step that has events, with its weight, and the one that was.
        let (mut speaker, mut most, mut last_speaker) = (RecordId::NONE, 0.0, RecordId::NONE);
        let mut inputs = step.run.cursor(id);
        for &can_keep_step in self.can_keep_step.iter() {
            let Some(input) = inputs.next(step.run).filter(|_| can_keep_step) else { continue };
            if step.run[input].is_waiting() {
                step.start_waiting(input, flow);
            }
            let (flow, speed) = step.flow_inside(input, flow);
            let segment = match &step.tables[step.run[input].node].kind {
                _ if speed == 0.0 => None,
                Kind::Clip(clip) => clip.measure(input, flow, step),
                kind => measure(kind, input, flow, step),
            };
            let record = &mut step.run[input];
            step.needs_instant |= record.flags.has(Flags::IN_STEP) != segment.is_some();
            record.flags.set(Flags::IN_STEP, segment.is_some());
            if record.flags.has(Flags::SPEAKS) {
                last_speaker = input;
            }
            let Some(Segment { seconds, has_events }) = segment else { continue };
            let seconds = if speed == 1.0 { seconds } else { seconds / speed.abs().clamp(1e-12, limits::SPEED) };
            (weighted, weights) = (weighted + seconds * record.weight, weights + record.weight);
            (plain, count) = (plain + seconds, count + 1.0);
            if has_events && record.weight > most {
                (speaker, most) = (input, record.weight);
            }
        }
        if speaker != last_speaker {
            for (input, speaks) in [(last_speaker, false), (speaker, true)] {
                if input != RecordId::NONE {
                    step.run[input].flags.set(Flags::SPEAKS, speaks);
                }
            }
            step.needs_instant = true;
        }
        state_of!(&mut step.run[id].state, Blend).has_cycle = count > 0.0;
        // While none of the inputs in step has weight, their plain mean keeps them moving.
        let seconds = || if weights > LEAST_WEIGHT { weighted / weights } else { plain / count };
        (count > 0.0).then(|| Segment { seconds: seconds(), has_events: speaker != RecordId::NONE })
    }

    fn keep_step(&self, id: RecordId, flow: Flow, segments_a_second: f64, step: &mut Step) {
        self.drive(id, flow, Some(segments_a_second), step);
    }

    fn plan<'a>(&'a self, id: RecordId, weight: f32, tree: Tree<'a>, plan: &mut Plan<'a>) {
        tree.plan_inputs(id, weight, plan);
    }

    fn details<'a>(&'a self, _: NodeIndex, _: Option<RecordId>, _: Tree<'a>) -> Details<'a> {
        let kind = if self.space.is_line() { NodeKind::Blend1D } else { NodeKind::Blend2D };
        Details { blend: Some((&self.space, &self.position)), ..kind.into() }
    }

    fn label(&self, place: usize, _: &Node) -> Option<String> {
        let [x, y] = self.space.points()[place].as_vec2().to_array();
        Some(if self.space.is_line() { x.to_string() } else { format!("({x}, {y})") })
    }

    fn code(&self, state: State, coder: &mut impl Coder) -> State {
        let BlendState { passes, passes_a_second, has_cycle, .. } = state_or_default!(state, Blend);
        State::Blend(BlendState {
            passes: passes.code(coder),
            passes_a_second: coder.derived("a blend's rate", passes_a_second, 0.0..=VAST),
            has_cycle: !coder.is_settled() && coder.flags([has_cycle]) == [true],
            ..BlendState::default()
        })
    }

    fn likeness(&self) -> Option<Likeness<'_>> {
        Some(Likeness::Within("blend", ""))
    }

    fn take_over(&self, pair: Pair, migration: &mut Migration) -> Option<RecordId> {
        let passes = match migration.old.run[pair.old].state {
            State::Waiting(waiting) => waiting.resumed,
            state => Some(state_of!(state, Blend).passes),
        };
        Self::restart_after_reload(pair.node, pair.place, passes, migration)
    }

    fn start_over(&self, node: NodeIndex, place: Place, migration: &mut Migration) -> Option<RecordId> {
        Self::restart_after_reload(node, place, None, migration)
    }
}

impl Running for BlendState {
    #[inline(always)]
    fn is_timed(&self) -> bool {
        true
    }

    #[inline(always)]
    fn tick(&mut self, span: f64, _: &mut Wake) {
        self.passes.add(span * self.passes_a_second);
    }

    fn add_to(&self, sum: &mut Checksum) {
        self.passes.add_to(sum);
        sum.numbers(&[self.passes_a_second]);
    }
}
