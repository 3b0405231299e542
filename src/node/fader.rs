//! The one routine that fades, which state machines, selectors and slots share.

use super::step::{Motion, Step};
use crate::math::INSTANT;
use crate::plan::{Op, Plan};
use crate::play::fade::{Ease, Fade};
use crate::pose::inertia::Offset;
use crate::pose::{Layout, Pose, mix};
use crate::reserved::Reserved;
use crate::state::{Assign, Checksum, Logic, state};

/// The most sources that play on while they fade out. Older ones become a still pose.
const MOST_OUTGOING: usize = 4;
/// The interval, in the fading node's seconds, over which an inertial fade measures velocity.
const MOMENT: f64 = 1.0 / 240.0;

/// Something that is showing.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Part {
    /// The owner's number for it.
    pub source: usize,
    /// Its share when the present fade began.
    share: f32,
    /// How many fades have begun since it came in.
    age: u32,
    /// Its root motion in one of the fading node's seconds, as last seen.
    velocity: Motion,
}

/// How far the fade is at the end of a span, and on average over it.
#[derive(Clone, Copy)]
pub(super) struct Risen {
    pub end: f32,
    pub mean: f32,
    /// The span in the fading node's seconds.
    pub seconds: f64,
}

/// The shares of whatever a node is showing. Under slots they sum to less than 1, and the input has the rest.
#[derive(Clone, Debug)]
pub(crate) struct Fader {
    /// In order of source.
    pub(super) parts: Reserved<Part>,
    pub(super) incoming: Option<usize>,
    /// The magnitude of the node's speed.
    pub(super) rate: f64,
    fade: Fade,
    elapsed: f64,
    /// Everything that could not play on, mixed into one pose.
    still: Pose,
    still_part: Part,
    offset: Offset,
    /// Seconds passed and in all, while the offset dies away. It outlasts a crossfade that interrupts it.
    decay: Option<(f64, f64)>,
}

impl Default for Fader {
    fn default() -> Self {
        let (still, still_part, offset, decay) = Default::default();
        Self {
            parts: Reserved::new(1),
            incoming: None,
            rate: 0.0,
            fade: Fade::NONE,
            elapsed: 0.0,
            still,
            still_part,
            offset,
            decay,
        }
    }
}

impl Fader {
    /// Sets aside the memory that such a fade among so many sources may need, so that taking it allocates nothing.
    pub fn prepare_for(&mut self, fade: Fade, sources: usize, layout: Layout) {
        if fade.crosses() {
            self.parts.make_room_for(sources.min(MOST_OUTGOING + 1));
            self.still.reserve(layout);
        } else if fade.is_inertial() {
            self.offset.start.reserve(layout);
            self.offset.drift.reserve(layout);
        }
    }

    /// Undoes that, before it has run.
    pub fn release_reserve(&mut self) {
        *self = Self::default();
    }

    /// Shows `source` alone, at once.
    pub(super) fn cut_to(&mut self, source: Option<usize>) {
        self.parts.clear();
        self.parts.extend(source.map(|source| Part { source, ..Part::default() }));
        (self.incoming, self.fade, self.still_part.share, self.decay) = (source, Fade::NONE, 0.0, None);
    }

    pub(super) fn is_fading(&self) -> bool {
        !self.fade.is_cut()
    }

    pub(super) fn is_calm(&self) -> bool {
        !self.is_fading() && self.decay.is_none()
    }

    pub(super) fn shows(&self, source: usize) -> bool {
        self.parts.iter().any(|part| part.source == source)
    }

    #[inline]
    fn risen_at(&self, elapsed: f64) -> f32 {
        if !self.fade.crosses() {
            return 1.0;
        }
        let u = (elapsed / self.fade.seconds).clamp(0.0, 1.0);
        (if self.fade.ease == Ease::Smooth { u * u * (3.0 - 2.0 * u) } else { u }) as f32
    }

    /// The incoming share, `rewind` seconds ago.
    #[inline]
    pub(super) fn risen(&self, rewind: f64) -> f32 {
        self.risen_at(self.elapsed - rewind * self.rate)
    }

    #[inline]
    pub(super) fn share(&self, part: &Part, risen: f32) -> f32 {
        if self.incoming == Some(part.source) { risen } else { part.share * (1.0 - risen) }
    }

    pub(super) fn still_share(&self, risen: f32) -> f32 {
        self.still_part.share * (1.0 - risen)
    }

    /// Begins a fade to `target`, which is about to start afresh. `plan_part` adds a source's pose by a weight, and
    /// `strength` is how much of its share a source takes. An inertial fade also needs [`catch`](Self::catch) before
    /// this and [`release`](Self::release) after it.
    pub(super) fn begin<'p>(
        &mut self,
        target: Option<usize>,
        fade: Fade,
        step: &mut Step,
        strength: impl Fn(usize) -> f32,
        plan_part: impl Fn(usize, f32, &mut Plan<'p>),
    ) {
        if !fade.crosses() {
            self.cut_to(target);
            (self.fade, self.elapsed) = (fade, 0.0);
            return;
        }
        let risen = self.risen(0.0);
        self.still_part.share = self.still_share(risen);
        for index in 0..self.parts.len() {
            let part = self.parts[index];
            self.parts[index] = Part { share: self.share(&part, risen), age: part.age.saturating_add(1), ..part };
        }
        let restarted = self.parts.iter().position(|part| Some(part.source) == target);
        let oldest = || (0..self.parts.len()).max_by_key(|&index| self.parts[index].age);
        if let Some(index) = restarted.or_else(|| oldest().filter(|_| self.parts.len() > MOST_OUTGOING)) {
            let part = self.parts.remove(index);
            let share = part.share * strength(part.source);
            self.freeze(Part { share, ..part }, step, |plan| plan_part(part.source, 1.0, plan));
        }
        if let Some(source) = target {
            let index = self.parts.partition_point(|part| part.source < source);
            self.parts.insert(index, Part { source, ..Part::default() });
        }
        (self.incoming, self.fade, self.elapsed) = (target, fade, 0.0);
    }

    /// Mixes a part into the still pose.
    fn freeze<'p>(&mut self, part: Part, step: &mut Step, write: impl FnOnce(&mut Plan<'p>)) {
        if part.share <= 0.0 {
            return;
        }
        let (level, total) = (step.workspace.level, part.share + self.still_part.share);
        let (pose, own) = (step.capture(0.0, write), part.share / total);
        if self.still_part.share > 0.0 {
            mix::add_pose(level, &mut self.still, 1.0 - own, pose, own);
        } else {
            self.still.clone_from(pose);
        }
        self.still_part.velocity = self.still_part.velocity.keep(1.0 - own);
        self.still_part.velocity.add(part.velocity, own);
        self.still_part.share = total;
    }

    /// Captures the node's whole pose, now and a moment ago, into the workspace.
    pub(super) fn catch<'p>(&self, step: &mut Step, write: impl Fn(&mut Plan<'p>)) {
        let moment = if self.rate > 0.0 { MOMENT / self.rate } else { 0.0 };
        for (index, rewind) in [0.0, moment].into_iter().enumerate() {
            step.capture(rewind, |plan| {
                write(plan);
                plan.push(Op::Normalize);
            });
            step.workspace.captured[index].clone_from(step.workspace.runner.top());
        }
    }

    /// Keeps what was last caught as the outgoing side of an inertial fade.
    pub(super) fn hold(&mut self, step: &mut Step) {
        self.offset.start.clone_from(&step.workspace.captured[0]);
        self.offset.drift.clone_from(&step.workspace.captured[1]);
    }

    /// Takes what was last caught as the incoming side, and lets the difference begin to die away.
    pub(super) fn release(&mut self, step: &mut Step) {
        let [now, before] = &step.workspace.captured;
        self.offset.subtract(step.workspace.level, now, before, (self.fade.seconds / MOMENT).min(1e6) as f32);
        self.decay = Some((0.0, self.fade.seconds));
    }

    /// Seconds until the fade ends.
    pub(super) fn due(&self) -> f64 {
        if self.is_fading() { (self.fade.seconds - self.elapsed) / self.rate } else { f64::INFINITY }
    }

    /// Moves the fade on. The parts are to be advanced next, and then [`finish`](Self::finish) called.
    #[inline]
    pub(super) fn advance(&mut self, span: f64) -> Risen {
        let (from, seconds) = (self.elapsed, span * self.rate);
        self.decay = self.decay.map(|(passed, all)| (passed + seconds, all)).filter(|(passed, all)| passed < all);
        if !self.is_fading() {
            return Risen { end: 1.0, mean: 1.0, seconds };
        }
        self.elapsed += seconds;
        let [start, middle, end] = [from, from + 0.5 * seconds, self.elapsed].map(|elapsed| self.risen_at(elapsed));
        // Simpson's rule is exact for both eases.
        Risen { end, mean: (start + 4.0 * middle + end) / 6.0, seconds }
    }

    /// Notes a part's root motion over the span, in case it has to go on as a still pose.
    #[inline]
    pub(super) fn note(&mut self, index: usize, motion: Motion, seconds: f64) {
        if seconds > INSTANT {
            self.parts[index].velocity = if motion.is_none() { motion } else { motion.scaled(1.0 / seconds) };
        }
    }

    /// The still pose's root motion over the span.
    pub(super) fn still_motion(&self, risen: Risen) -> Motion {
        self.still_part.velocity.scaled(risen.seconds)
    }

    /// Ends the fade if its time is up, and says so.
    #[inline]
    pub(super) fn finish(&mut self) -> bool {
        let over = self.is_fading() && self.elapsed >= self.fade.seconds - INSTANT * self.rate;
        if over {
            let incoming = self.incoming;
            self.parts.retain(|part| Some(part.source) == incoming);
            self.decay = self.decay.filter(|_| self.fade.crosses());
            (self.fade, self.still_part.share) = (Fade::NONE, 0.0);
        }
        over
    }

    /// Adds the still pose, by its share of `weight`.
    pub(super) fn plan_still<'a>(&'a self, weight: f32, plan: &mut Plan<'a>) {
        let weight = weight * self.still_share(self.risen(plan.rewind));
        if weight > 0.0 {
            plan.push(Op::Still { pose: &self.still, weight });
        }
    }

    /// Adds what `write` adds by a weight, with what is left of an inertial fade's offset.
    #[inline]
    pub(super) fn plan_with_offset<'a>(
        &'a self,
        weight: f32,
        plan: &mut Plan<'a>,
        write: impl FnOnce(f32, &mut Plan<'a>),
    ) {
        let Some((passed, all)) = self.decay else { return write(weight, plan) };
        plan.sum(|plan| write(1.0, plan));
        plan.push(Op::Inertia {
            offset: &self.offset,
            progress: ((passed - plan.rewind * self.rate) / all).max(-1.0) as f32,
        });
        plan.push(Op::Fold { weight });
    }

    /// Takes over the fade of an earlier version of its node, and says so, if all that shows in it still exists.
    /// Captured poses are of no use on another rig.
    pub(super) fn resume(&mut self, old: &Self, renumber: impl Fn(usize) -> Option<usize>, same_rig: bool) -> bool {
        let mut sources = old.parts.iter().map(|part| part.source).chain(old.incoming);
        if sources.any(|source| renumber(source).is_none()) || (old.still_part.share > 0.0 && !same_rig) {
            return false;
        }
        self.parts.clear();
        self.parts.extend(old.parts.iter().filter_map(|part| Some(Part { source: renumber(part.source)?, ..*part })));
        self.parts.sort_by_key(|part| part.source);
        self.still.clone_from(&old.still);
        self.offset.start.clone_from(&old.offset.start);
        self.offset.drift.clone_from(&old.offset.drift);
        (self.incoming, self.rate, self.fade) = (old.incoming.and_then(renumber), old.rate, old.fade);
        (self.elapsed, self.still_part, self.decay) = (old.elapsed, old.still_part, old.decay.filter(|_| same_rig));
        true
    }

    /// Renumbers the sources after one that was not showing has been removed.
    pub(super) fn source_removed(&mut self, removed: usize) {
        let sources = self.parts.iter_mut().map(|part| &mut part.source).chain(&mut self.incoming);
        sources.for_each(|source| *source -= usize::from(*source > removed));
    }
}

state!(Part { logic: source, share, age, velocity; other: });

impl Assign for Fader {
    #[inline]
    fn assign(&mut self, source: &Self) {
        let Self { parts, incoming, rate, fade, elapsed, still, still_part, offset, decay } = source;
        self.parts.assign(parts);
        (self.incoming, self.rate, self.fade, self.elapsed) = (*incoming, *rate, *fade, *elapsed);
        (self.still_part, self.decay) = (*still_part, *decay);
        // Poses that are not showing are written before they are next read.
        if still_part.share > 0.0 {
            self.still.clone_from(still);
        }
        if decay.is_some() {
            self.offset.start.clone_from(&offset.start);
            self.offset.drift.clone_from(&offset.drift);
        }
    }
}

/// Captured poses are left out, as springs under them depend on the level of detail.
impl Logic for Fader {
    fn add_to(&self, sum: &mut Checksum) {
        self.parts.add_to(sum);
        ((self.incoming, self.rate), ((self.fade, self.elapsed), (self.still_part, self.decay))).add_to(sum);
    }
}
