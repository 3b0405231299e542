//! Any clip, played over an input on demand.
//!
//! The node's first input record is its input. Its plays follow, oldest first: those that show, and one that has faded
//! out and has yet to reach its end.

use std::sync::Arc;

use super::crossfade::MOST_PARTS;
use super::migration::{Likeness, Migration, Pair};
use super::plays::Play;
use super::run::{Cursor, held_by, held_by_mut};
use super::span::Wake;
use super::{
    Behaviour, Command, Compiler, Details, Flags, Flow, Kind, Needs, NodeIndex, NodeKind, Record, RecordId, Room,
    Running, Span, Start, State, Step, Tree, state_of, state_or_default,
};
use crate::base::checksum::Checksum;
use crate::base::coder::Coder;
use crate::base::limits;
use crate::base::timer::Work;
use crate::clip::Clip;
use crate::def::SlotsDef;
use crate::math::INSTANT;
use crate::param::Scalar;
use crate::plan::{Combine, Op, Plan};
use crate::play::clock::Mode;
use crate::play::event::{EventKind, PlayId};
use crate::play::fade::Fade;
use crate::play::fader::Fader;
use crate::play::motion::Motion;
use crate::play::play_options::PlayOptions;
use crate::play::playback::{EventGate, Playback};
use crate::play::sync::Phase;
use crate::pose::layer::Amount;
use crate::rig::Mask;

#[derive(Clone, Debug)]
pub(crate) struct Slots {
    pub(super) name: Arc<str>,
    /// For plays that have no fades of their own.
    pub(super) fade: Fade,
    pub(super) fade_by: Option<Scalar>,
    pub(super) mask: Option<Mask>,
    pub(super) rig_has_floats: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct SlotsState {
    pub fader: Fader,
}

impl<'a> Tree<'a> {
    /// The plays of some slots, oldest first.
    #[inline]
    pub(super) fn plays(self, id: RecordId) -> impl DoubleEndedIterator<Item = (RecordId, &'a Play)> {
        let node = self.run[id].node;
        self.run
            .plays
            .iter()
            .filter(move |(record, _)| self.run[*record].node == node)
            .map(|(record, play)| (*record, play))
    }

    /// The play that has not been interrupted or reached its end, or is holding its last frame.
    pub fn playing(self, id: RecordId) -> Option<(&'a Play, &'a Playback)> {
        let (record, play) = self.plays(id).next_back().map(|(record, play)| (&self.run[record], play))?;
        let is_on = play.ending.is_none() || (!play.returns && record.flags.has(Flags::INCOMING));
        is_on.then(|| (play, state_of!(&record.state, Clip)))
    }

    /// The play that the slots are fading to, or show alone.
    #[inline]
    fn incoming_play(self, id: RecordId) -> Option<(RecordId, &'a Play)> {
        self.plays(id).rfind(|&(record, _)| self.run[record].flags.has(Flags::INCOMING))
    }

    #[inline(always)]
    fn fader(self, id: RecordId) -> &'a Fader {
        &state_of!(&self.run[id].state, Slots).fader
    }

    /// Whether the slots have nothing but their input.
    #[inline(always)]
    fn is_idle(self, id: RecordId) -> bool {
        self.run[self.run[id].first_input].next == RecordId::NONE
    }

    /// How much of the slots' region all but the input take.
    fn taken(self, id: RecordId, incoming: f32) -> f32 {
        self.run.inputs(id).skip(1).fold(0.0, |total, part| total + self.run[part].part_share(incoming)).min(1.0)
    }

    /// Seconds until the incoming play starts to fade back by itself, with that fade.
    fn returns_in(self, id: RecordId) -> Option<(f64, Fade)> {
        let fader = Some(self.fader(id)).filter(|fader| !fader.is_fading())?;
        let (record, play) = self.incoming_play(id).filter(|(_, play)| play.returns)?;
        let playback =
            Some(state_of!(&self.run[record].state, Clip)).filter(|own| play.repeated(&own.clock).is_none())?;
        let progress = playback.progress(&play.clip);
        let ends_in = if progress.passes.is_infinite() { 0.0 } else { progress.ends_in };
        let lead = if fader.rate > 0.0 { play.fade_out.seconds / fader.rate } else { 0.0 };
        Some((ends_in - lead, play.fade_out))
    }
}

impl Step<'_> {
    /// Reports that a play in these slots is over before its end.
    pub(super) fn report_interrupted(&mut self, slots: NodeIndex, id: PlayId, clip: &Clip) {
        let name = self.tables[slots].name.clone();
        let event = self.report(EventKind::Interrupted, clip.shared_name());
        (event.play, event.node_name, event.clip) = (Some(id), name, Some(clip.clone()));
    }

    /// Interrupts the latest play, unless it has ended.
    fn interrupt(&mut self, id: RecordId) {
        let Some((record, _)) = self.tree().plays(id).next_back().filter(|(_, play)| play.ending.is_none()) else {
            return;
        };
        self.leave(record);
        if let Some(play) = held_by_mut(&mut self.run.plays, record) {
            play.ending = Some(EventKind::Interrupted);
            let (play, clip) = (play.id, play.clip.clone());
            self.report_interrupted(self.run[id].node, play, &clip);
        }
    }

    /// Frees the plays that have ended and no longer show. One that was reversed after its end may be in a window.
    fn drop_ended_plays(&mut self, id: RecordId) {
        let mut inputs = self.run.cursor(id);
        while let Some(input) = inputs.next(self.run) {
            let has_ended = || held_by(&self.run.plays, input).is_some_and(|play| play.ending.is_some());
            if self.run[input].is_play() && !self.run[input].flags.has(Flags::PART) && has_ended() {
                self.leave(input);
                self.discard(Some(id), input);
            }
        }
    }

    /// Gives the slots' plays their rates and directions.
    fn set_play_rates(&mut self, id: RecordId, flow: Flow) {
        let node = self.run[id].node;
        for place in 0..self.run.plays.len() {
            let (record, Play { speed, .. }) = self.run.plays[place];
            if self.run[record].node == node {
                let speed = (flow.speed * speed).clamp(-limits::SPEED, limits::SPEED);
                self.steer(record, speed).clock.rate = speed.abs();
                self.go_round(place);
            }
        }
    }

    /// Adds a play's record after the others.
    fn add_play(&mut self, id: RecordId, playback: Playback, play: Play) -> RecordId {
        let pools = &self.tables.pools;
        let record = self.run.add(Record::new(self.run[id].node, Flags::EXTRA, State::Clip(playback)), pools);
        let previous = self.run.inputs(id).take_while(|&input| !self.run[input].is_capture()).last();
        self.run.insert(Some(id), previous, record);
        pools.plays.push(&mut self.run.plays, (record, play));
        record
    }

    /// Fades to a new play, which leaves the input what its weight is short of 1, or back to the input.
    fn fade_slots(&mut self, id: RecordId, to: Option<(Playback, Play, f32)>, fade: Fade, flow: Flow) {
        let outgoing = self.capture_outgoing(id, fade);
        self.begin_fade(id, fade, None);
        self.drop_ended_plays(id);
        if let Some((playback, play, weight)) = to {
            let record = self.add_play(id, playback, play);
            self.run[record].flags.set(Flags::INCOMING, true);
            self.run[record].weight = weight.into();
            self.set_play_rates(id, flow);
        }
        if let Some(outgoing) = outgoing {
            self.begin_inertia(id, fade, outgoing);
        }
    }
}

impl Slots {
    pub(super) fn compile(compiler: &mut Compiler, node: NodeIndex, def: &SlotsDef) -> Option<Kind> {
        compiler.check_fade(&def.fade);
        let (mask, rig_has_floats) = (compiler.mask(def.mask.as_ref()), compiler.rig_has_floats());
        compiler.node(&def.input, Some(node));
        let name = compiler.tables[node].name.clone().unwrap_or_default();
        Some(Kind::Slots(Self { name, fade: def.fade.value, fade_by: None, mask, rig_has_floats }))
    }

    fn amount(&self, weight: f32) -> Amount<'_> {
        Amount { weight, mask: self.mask.as_ref().map(Mask::rows) }
    }

    fn new_play(id: PlayId, clip: Clip, options: PlayOptions, fade: Fade, flow: Flow) -> (Playback, Play, f32) {
        let mode = if options.looping { Mode::Loop } else { Mode::Once };
        // A loop wraps its start as a clock that runs forward would, whichever way it then plays.
        let wrapped =
            |seconds: f64| if options.looping && clip.seconds() > 0.0 { seconds % clip.seconds() } else { seconds };
        let seconds = options.start_seconds.map(wrapped);
        let playback = Playback::start(&clip, mode, flow.speed * options.speed, &Phase::default(), seconds);
        let (weight, fade_out) = (options.weight.unwrap_or(clip.weight()), options.fade_out.unwrap_or(fade));
        let returns = !options.looping && !options.hold;
        (
            playback,
            Play { id, clip, speed: options.speed, section: options.section, fade_out, returns, ending: None },
            weight,
        )
    }

    /// All that resolving does besides the input.
    #[inline(never)]
    fn resolve_plays(&self, id: RecordId, flow: Flow, step: &mut Step) {
        step.set_play_rates(id, flow);
        while !flow.is_outgoing
            && let Some(command) = step.command_for(step.run[id].node)
        {
            step.interrupt(id);
            match command {
                Command::Play { id: play, clip, options } => {
                    let fade = self.fade.lasting(self.fade_by.as_ref(), step.params.cells());
                    let play = Self::new_play(play, clip, options, fade, flow);
                    step.fade_slots(id, Some(play), options.fade_in.unwrap_or(fade), flow);
                }
                Command::Stop { fade } => {
                    let tree = step.tree();
                    let fade = fade.or(tree.incoming_play(id).map(|(_, play)| play.fade_out));
                    if let Some(fade) = fade.filter(|_| tree.plays(id).next().is_some()) {
                        step.fade_slots(id, None, fade, flow);
                    }
                }
                Command::Enter { .. } => {}
            }
        }
        match step.tree().returns_in(id).filter(|&(seconds, _)| seconds <= INSTANT) {
            Some(_) if step.is_adjusting => step.needs_instant = true,
            Some((_, fade)) => step.fade_slots(id, None, fade, flow),
            None => {}
        }
    }

    fn plan_busy<'a>(&'a self, id: RecordId, weight: f32, tree: Tree<'a>, plan: &mut Plan<'a>) {
        let (input, incoming) = (tree.run[id].first_input, tree.fader(id).incoming(plan.rewind));
        let taken = tree.taken(id, incoming);
        let plan_plays = |weight: f32, plan: &mut Plan<'a>| {
            for (record, play) in tree.plays(id) {
                let weight = weight * tree.run[record].part_share(incoming);
                if weight > 0.0 {
                    state_of!(&tree.run[record].state, Clip).plan(&play.clip, weight, plan);
                }
            }
            tree.plan_still(id, weight, incoming, plan);
        };
        if taken < 1e-12 || (self.mask.is_none() && !self.rig_has_floats) {
            tree.plan(input, weight * (1.0 - taken), plan);
            return plan_plays(weight, plan);
        }
        plan.add_apart(weight, |plan| {
            tree.plan(input, 1.0, plan);
            plan.sum(|plan| plan_plays(1.0 / taken, plan));
            plan.push(Op::Layer { combine: Combine::Replace, amount: self.amount(taken) });
        });
    }
}

impl Behaviour for Slots {
    const WORK: Work = Work::Slots;

    fn noun(&self) -> &'static str {
        "slots"
    }

    fn room(&self, inputs: &[Room]) -> Room {
        let plays = MOST_PARTS + 1;
        Room::with_all(inputs).plus(Room::FADE).plus(Room {
            records: plays,
            plays,
            commands: 2,
            events: 8,
            ..Room::default()
        })
    }

    fn start(&self, id: RecordId, flow: Flow, at: &Start, step: &mut Step) {
        step.run[id].state = State::Slots(SlotsState { fader: Fader::default() });
        step.start_inputs(id, flow, |_| at);
    }

    #[inline(always)]
    fn resolve(&self, id: RecordId, flow: Flow, step: &mut Step) {
        step.resolve_fade(id, flow.speed.abs());
        step.resolve(step.run[id].first_input, flow);
        if !(step.tree().is_idle(id) && step.commands.is_empty()) {
            self.resolve_plays(id, flow, step);
        }
    }

    fn share(&self, id: RecordId, input: RecordId, tree: Tree) -> f32 {
        let incoming = tree.fader(id).incoming(0.0);
        match self.mask {
            _ if input != tree.run[id].first_input => tree.run[input].part_share(incoming),
            Some(_) => 1.0,
            None => 1.0 - tree.taken(id, incoming),
        }
    }

    fn gate(&self, _: RecordId, input: RecordId, gate: EventGate, tree: Tree) -> EventGate {
        let is_cut_short =
            held_by(&tree.run.plays, input).is_some_and(|play| play.ending == Some(EventKind::Interrupted));
        gate.outgoing_if(is_cut_short).silent_if(is_cut_short && tree.run[input].weight == 0.0)
    }

    fn share_at(&self, id: RecordId, input: RecordId, joint: usize, tree: Tree) -> f32 {
        let incoming = tree.fader(id).incoming(0.0);
        match input == tree.run[id].first_input {
            true => 1.0 - self.amount(tree.taken(id, incoming)).joint(joint),
            false => self.amount(tree.run[input].part_share(incoming)).joint(joint),
        }
    }

    fn schedule(&self, id: RecordId, _: EventGate, step: &mut Step) -> Needs {
        if step.tree().is_idle(id) {
            return Needs::default();
        }
        step.drop_ended_plays(id);
        Needs { watches: step.tree().returns_in(id).is_some(), ..Needs::default() }
    }

    fn alarm(&self, id: RecordId, tree: Tree) -> f64 {
        tree.returns_in(id).map_or(f64::INFINITY, |(seconds, _)| seconds)
    }

    fn motion(&self, id: RecordId, span: Span, step: &mut Step) -> Motion {
        let (fader, input) = (*step.tree().fader(id), step.run[id].first_input);
        let (mut motion, incoming) = (step.motion(input, span), fader.mean_incoming(span.seconds));
        if step.tree().is_idle(id) {
            return motion;
        }
        motion = motion.keep(1.0 - motion.amount_under(self.amount(step.tree().taken(id, incoming))));
        let mut parts = Cursor(step.run[input].next);
        while let Some(part) = parts.next(step.run) {
            let moved = step.part_motion(part, span, fader.rate);
            motion.add(moved, moved.amount_under(self.amount(step.run[part].part_share(incoming))));
        }
        motion
    }

    fn leave(&self, id: RecordId, step: &mut Step) {
        step.leave_inputs(id);
        step.interrupt(id);
    }

    fn is_in_window(&self, id: RecordId, name: &str, tree: Tree) -> bool {
        tree.playing(id).is_some_and(|(play, playback)| playback.is_in_window(&play.clip, name))
            || tree.is_in_window(tree.run[id].first_input, name)
    }

    fn plan<'a>(&'a self, id: RecordId, weight: f32, tree: Tree<'a>, plan: &mut Plan<'a>) {
        tree.plan_with_offset(id, weight, plan, |weight, plan| self.plan_busy(id, weight, tree, plan));
    }

    fn details<'a>(&'a self, _: NodeIndex, id: Option<RecordId>, tree: Tree<'a>) -> Details<'a> {
        let clips = id.into_iter().flat_map(|id| {
            tree.plays(id).map(move |(record, play)| {
                (&play.clip, state_of!(&tree.run[record].state, Clip).clock.time, tree.share(id, record))
            })
        });
        Details { clips: clips.collect(), ..NodeKind::Slots.into() }
    }

    fn code(&self, state: State, coder: &mut impl Coder) -> State {
        let SlotsState { fader } = state_or_default!(state, Slots);
        State::Slots(SlotsState { fader: fader.code(coder) })
    }

    fn likeness(&self) -> Option<Likeness<'_>> {
        Some(Likeness::Named("slots", &self.name))
    }

    /// The plays go on if the new graph has a version of each one's clip.
    fn take_over(&self, pair: Pair, migration: &mut Migration) -> Option<RecordId> {
        let old = migration.old.tree();
        let plays = old.plays(pair.old).map(|(record, play)| Some((record, play.clone(), migration.clip(&play.clip)?)));
        let (plays, mut fader) = (plays.collect::<Option<Vec<_>>>(), *old.fader(pair.old));
        let keeps_fade = plays.is_some() && migration.can_keep_fade(pair.old);
        if !keeps_fade {
            migration.cut_fade(pair.old, &mut fader);
        }
        let id = migration.add(pair.node, State::Slots(SlotsState { fader }));
        migration.add_inputs(id, pair.place);
        for (old_record, play, clip) in plays.unwrap_or_default() {
            let old = state_of!(&mut migration.old.run[old_record].state, Clip);
            let playback = old.hand_over(&play.clip, &clip, old.clock.mode);
            let section = clip.marks().section_like(play.clip.marks(), play.section);
            let record = migration.new.add_play(id, playback, Play { clip, section, ..play });
            if keeps_fade || migration.old.run[old_record].flags.has(Flags::INCOMING) {
                migration.take_over_part(old_record, record);
            }
            migration.old.leave(old_record);
            migration.old.discard(Some(pair.old), old_record);
        }
        if keeps_fade {
            migration.take_over_captures(pair.old, id);
        }
        Some(id)
    }
}

impl Running for SlotsState {
    #[inline(always)]
    fn is_timed(&self) -> bool {
        self.fader.is_fading()
    }

    #[inline(always)]
    fn due(&self) -> f64 {
        self.fader.due()
    }

    #[inline(always)]
    fn tick(&mut self, span: f64, wake: &mut Wake) {
        wake.now |= self.fader.tick(span);
    }

    fn add_to(&self, sum: &mut Checksum) {
        self.fader.add_to(sum);
    }
}
