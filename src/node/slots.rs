//! Any clip, played over an input on demand.

use std::sync::Arc;

use super::clip::Playback;
use super::fader::{Fader, Part};
use super::step::{Command, Flow, Motion, Reports, Start, Step, Voice};
use super::{Behaviour, Node, NodeKey};
use crate::base::limits;
use crate::clip::Clip;
use crate::math::INSTANT;
use crate::plan::{Combine, Op, Plan};
use crate::play::clock::Mode;
use crate::play::event::{EventKind, PlayId};
use crate::play::fade::Fade;
use crate::pose::Layout;
use crate::pose::layer::Amount;
use crate::reserved::Reserved;
use crate::rig::Mask;
use crate::state::{state, state_as_number};

#[derive(Clone, Debug)]
struct Play {
    id: PlayId,
    playback: Playback,
    speed: f64,
    weight: f32,
    fade_out: Fade,
    /// Whether it fades back by itself.
    returns: bool,
    /// Its one report, once made.
    ending: Option<EventKind>,
}

impl Play {
    fn source(&self) -> usize {
        self.id.0.get() as usize
    }

    fn set_rate(&mut self, flow: Flow) {
        self.playback.set_rate(Flow { speed: (flow.speed * self.speed).clamp(-limits::SPEED, limits::SPEED), ..flow });
    }

    /// Marks the events since `first` as this play's, and lets only one ending through.
    #[inline]
    fn claim(&mut self, slots: &Arc<str>, first: usize, reports: &mut Reports) {
        if reports.events.len() > first {
            self.claim_some(slots, first, reports);
        }
    }

    fn claim_some(&mut self, slots: &Arc<str>, first: usize, reports: &mut Reports) {
        if reports.events.last().is_some_and(|event| event.kind == EventKind::Finished) {
            match self.ending {
                None => self.ending = Some(EventKind::Finished),
                Some(_) => drop(reports.events.pop()),
            }
        }
        for event in &mut reports.events[first..] {
            (event.play, event.node_name) = (Some(self.id), Some(slots.clone()));
        }
    }
}

/// Reports that a play is over before its end.
pub(crate) fn report_interrupted(id: PlayId, slots: &Arc<str>, clip: &Clip, reports: &mut Reports) {
    let event = reports.push(EventKind::Interrupted, clip.shared_name());
    (event.play, event.node_name, event.clip) = (Some(id), Some(slots.clone()), Some(clip.clone()));
}

#[derive(Clone, Debug)]
pub(crate) struct Slots {
    key: NodeKey,
    pub name: Arc<str>,
    fade: Fade,
    mask: Option<Mask>,
    rig_has_floats: bool,
    fader: Fader,
    /// Oldest first: those that show, and one that has faded out and is yet to reach its end.
    plays: Reserved<Play>,
}

impl Slots {
    const MOST_PLAYS: usize = 6;

    pub fn new(key: NodeKey, name: Arc<str>, fade: Fade, mask: Option<Mask>, layout: Layout) -> Self {
        let (fader, plays) = (Fader::default(), Reserved::new(Self::MOST_PLAYS));
        let mut slots = Self { key, name, fade, mask, rig_has_floats: layout.float_blocks > 0, fader, plays };
        slots.fader.prepare_for(fade, Self::MOST_PLAYS, layout);
        slots
    }

    pub fn release_reserve(&mut self) {
        self.fader.release_reserve();
        self.plays.release();
    }

    /// The play that has not been interrupted or reached its end, or is holding its last frame.
    pub fn playing(&self) -> Option<(PlayId, &Playback)> {
        let is_on =
            |play: &&Play| play.ending.is_none() || (!play.returns && self.fader.incoming == Some(play.source()));
        self.plays.last().filter(is_on).map(|play| (play.id, &play.playback))
    }

    /// Every play, oldest first, with how much of the slots' region it takes.
    pub fn plays(&self) -> impl Iterator<Item = (&Playback, f32)> {
        self.plays.iter().enumerate().map(|(index, play)| (&play.playback, self.share(index, self.fader.risen(0.0))))
    }

    /// The share of the whole pose that the input keeps.
    pub fn input_share(&self) -> f32 {
        self.kept(self.fader.risen(0.0))
    }

    /// Whether it shows its input alone, and will until it is asked to play.
    #[inline]
    pub(super) fn is_idle(&self) -> bool {
        self.plays.is_empty() && self.fader.is_calm()
    }

    pub(super) fn calm_seconds(&self) -> f64 {
        let own = if self.fader.is_calm() { f64::INFINITY } else { 0.0 };
        self.plays.iter().map(|play| play.playback.calm_seconds()).fold(own, f64::min)
    }

    pub(super) fn catch_up(&mut self, seconds: f64) {
        self.plays.iter_mut().for_each(|play| play.playback.catch_up(seconds));
    }

    fn kept(&self, risen: f32) -> f32 {
        if self.mask.is_some() { 1.0 } else { 1.0 - self.total(risen) }
    }

    /// Takes over the [plays](Self::plays) of an earlier version, with these clips.
    pub fn resume(&mut self, old: &mut Self, clips: Vec<Clip>, same_rig: bool, reports: &mut Reports) {
        if !self.fader.resume(&old.fader, Some, same_rig) {
            self.fader.cut_to(old.fader.incoming);
        }
        for (play, clip) in old.plays.iter_mut().zip(clips) {
            let mut playback = Playback::new(clip, play.playback.clock.mode);
            playback.resume(&mut play.playback);
            self.plays.push(Play { playback, ..*play });
            let first = reports.events.len();
            play.playback.leave(&mut [], reports);
            play.claim(&old.name, first, reports);
        }
        old.plays.clear();
    }

    fn current(&self) -> Option<&Play> {
        self.plays.last().filter(|play| self.fader.incoming == Some(play.source()))
    }

    /// A play's place among the fader's parts, which is mostly its place among the plays.
    #[inline]
    fn part_of(&self, index: usize) -> Option<usize> {
        let is_it = |part: &Part| part.source == self.plays[index].source();
        if self.fader.parts.get(index).is_some_and(is_it) {
            Some(index)
        } else {
            self.fader.parts.iter().position(is_it)
        }
    }

    /// How much of the slots' region a play takes.
    #[inline]
    fn share(&self, index: usize, risen: f32) -> f32 {
        self.part_of(index)
            .map_or(0.0, |part| self.fader.share(&self.fader.parts[part], risen) * self.plays[index].weight)
    }

    fn total(&self, risen: f32) -> f32 {
        (0..self.plays.len())
            .fold(self.fader.still_share(risen), |total, play| total + self.share(play, risen))
            .min(1.0)
    }

    fn interrupt(&mut self, reports: &mut Reports) {
        if let Some(play) = self.plays.last_mut().filter(|play| play.ending.is_none()) {
            let first = reports.events.len();
            play.playback.leave(&mut [], reports);
            play.claim(&self.name, first, reports);
            report_interrupted(play.id, &self.name, &play.playback.clip, reports);
            play.ending = Some(EventKind::Interrupted);
        }
    }

    /// Fades to a new play, or back to the input.
    fn fade_to(&mut self, inputs: &[Node], play: Option<Play>, fade: Fade, step: &mut Step) {
        if fade.is_inertial() {
            self.fader.catch(step, |plan| self.plan(inputs, 1.0, plan));
            self.fader.hold(step);
        }
        let find = |source| self.plays.iter().find(move |play| play.source() == source);
        let strength = |source| find(source).map_or(0.0, |play| play.weight);
        self.fader.begin(play.as_ref().map(Play::source), fade, step, strength, |source, weight, plan| {
            find(source).inspect(|play| play.playback.plan(&[], weight, plan));
        });
        self.forget_the_gone();
        self.plays.extend(play);
        if fade.is_inertial() {
            self.fader.catch(step, |plan| self.plan(inputs, 1.0, plan));
            self.fader.release(step);
        }
    }

    fn forget_the_gone(&mut self) {
        // Every part is a play's.
        if self.plays.len() > self.fader.parts.len() {
            self.plays.retain(|play| play.ending.is_none() || self.fader.shows(play.source()));
        }
    }

    fn obey(&mut self, inputs: &[Node], command: Command, flow: Flow, step: &mut Step) {
        self.interrupt(&mut step.reports);
        match command {
            Command::Play { id, clip, options, .. } => {
                let weight = options.weight.unwrap_or(clip.weight());
                let mut playback = Playback::new(clip, if options.looping { Mode::Loop } else { Mode::Once });
                options.start_seconds.inspect(|&seconds| playback.seek(seconds));
                playback.begin(flow.speed * options.speed, &Start { is_first: true, ..Start::default() });
                let (fade_out, returns) = (options.fade_out.unwrap_or(self.fade), !options.looping && !options.hold);
                let mut play = Play { id, playback, speed: options.speed, weight, fade_out, returns, ending: None };
                play.set_rate(flow);
                self.fade_to(inputs, Some(play), options.fade_in.unwrap_or(self.fade), step);
            }
            Command::Stop { fade } => match fade.or(self.current().map(|play| play.fade_out)) {
                Some(fade) if !self.plays.is_empty() => self.fade_to(inputs, None, fade, step),
                _ => {}
            },
            Command::Enter { .. } => {}
        }
    }

    /// Seconds until the current play starts to fade back by itself, with that fade.
    fn returns_in(&self) -> Option<(f64, Fade)> {
        let play = self.current().filter(|play| play.returns && !self.fader.is_fading())?;
        let clock = &play.playback.clock;
        let ends_in = if clock.is_held() { 0.0 } else { clock.progress().ends_in };
        let lead = if self.fader.rate > 0.0 { play.fade_out.seconds / self.fader.rate } else { 0.0 };
        Some((ends_in - lead, play.fade_out))
    }

    fn amount(&self, weight: f32) -> Amount<'_> {
        Amount { weight, mask: self.mask.as_ref().map(Mask::rows) }
    }
}

impl Behaviour for Slots {
    fn start(&mut self, inputs: &mut [Node], flow: Flow, at: &Start, step: &mut Step) {
        self.plays.clear();
        self.fader.cut_to(None);
        inputs[0].start(flow, at, step);
    }

    fn settle(&mut self, inputs: &mut [Node], flow: Flow, step: &mut Step) {
        inputs[0].settle(flow, step);
        self.fader.rate = flow.speed.abs();
        self.plays.iter_mut().for_each(|play| play.set_rate(flow));
        while !flow.outgoing
            && let Some(command) = step.command_for(self.key)
        {
            self.obey(inputs, command, flow, step);
        }
        if let Some((_, fade)) = self.returns_in().filter(|&(seconds, _)| seconds <= INSTANT) {
            self.fade_to(inputs, None, fade, step);
        }
    }

    fn depart(&mut self, inputs: &mut [Node], voice: Voice, weight: f32, reports: &mut Reports) -> f64 {
        if self.is_idle() {
            return inputs[0].depart(voice, weight, reports);
        }
        let risen = self.fader.risen(0.0);
        let mut due = inputs[0].depart(voice, weight * self.kept(risen), reports);
        for index in 0..self.plays.len() {
            let (share, first) = (self.share(index, risen), reports.events.len());
            let play = &mut self.plays[index];
            let outgoing = voice.outgoing || play.ending == Some(EventKind::Interrupted);
            due = due.min(play.playback.depart(&mut [], Voice { outgoing, ..voice }, weight * share, reports));
            play.claim(&self.name, first, reports);
        }
        self.forget_the_gone();
        due.min(self.fader.due()).min(self.returns_in().map_or(f64::INFINITY, |(seconds, _)| seconds))
    }

    fn advance(&mut self, inputs: &mut [Node], span: f64, weight: f32, step: &mut Step) -> Motion {
        let risen = self.fader.advance(span);
        let under = inputs[0].advance(span, weight * self.kept(risen.end), step);
        if self.plays.is_empty() && !self.fader.is_fading() {
            return under;
        }
        let kept = || 1.0 - under.amount_under(self.amount(self.total(risen.mean)));
        let mut motion = if under.is_none() { under } else { under.keep(kept()) };
        for index in 0..self.plays.len() {
            // A play that glides has no root motion, now or before.
            if self.plays[index].playback.try_glide(span) {
                continue;
            }
            let [end, mean] = [risen.end, risen.mean].map(|risen| self.share(index, risen));
            let (play, first) = (&mut self.plays[index], step.reports.events.len());
            let moved = play.playback.advance(&mut [], span, weight * end, step);
            play.claim(&self.name, first, &mut step.reports);
            if let Some(part) = self.part_of(index) {
                self.fader.note(part, moved, risen.seconds);
            }
            motion.add(moved, moved.amount_under(self.amount(mean)));
        }
        let still = self.fader.still_motion(risen);
        motion.add(still, still.amount_under(self.amount(self.fader.still_share(risen.mean))));
        step.stirred |= self.fader.finish();
        motion
    }

    fn leave(&mut self, inputs: &mut [Node], reports: &mut Reports) {
        inputs[0].leave(reports);
        self.interrupt(reports);
    }

    fn plan<'a>(&'a self, inputs: &'a [Node], weight: f32, plan: &mut Plan<'a>) {
        if self.is_idle() {
            return inputs[0].plan(weight, plan);
        }
        self.fader.plan_with_offset(weight, plan, |weight, plan| {
            let risen = self.fader.risen(plan.rewind);
            let total = self.total(risen);
            let plan_plays = |weight: f32, plan: &mut Plan<'a>| {
                for (index, play) in self.plays.iter().enumerate() {
                    let share = self.share(index, risen);
                    if share > 0.0 {
                        play.playback.plan(&[], weight * share, plan);
                    }
                }
                self.fader.plan_still(weight, plan);
            };
            if total < 1e-12 || (self.mask.is_none() && !self.rig_has_floats) {
                inputs[0].plan(weight * (1.0 - total), plan);
                return plan_plays(weight, plan);
            }
            plan.sum(|plan| inputs[0].plan(1.0, plan));
            plan.sum(|plan| plan_plays(1.0 / total, plan));
            plan.push(Op::Layer { combine: Combine::Replace, amount: self.amount(total) });
            plan.push(Op::Fold { weight });
        });
    }
}

state_as_number!(PlayId => |id| id.0.get(), EventKind => |kind| kind as u64);
state!(Play { logic: id, playback, speed, weight, fade_out, returns, ending; other: });
state!(Slots { logic: fader, plays; other: key, name, fade, mask, rig_has_floats });
