//! What a node that fades does to its records. State machines, choosers and slots share it.
//!
//! Each input or play that shows is a *part*, flagged as incoming or outgoing. After the parts come up to two extra
//! records: a still pose, for what could not play on, and the offset of an inertial fade.

use super::run::{held_by, held_by_mut};
use super::span::Wake;
use super::{Flags, NodeIndex, Record, RecordId, Running, Span, State, Step, Tree, state_of};
use crate::base::checksum::Checksum;
use crate::base::coder::{Coder, NOT_NEGATIVE, VAST};
use crate::math::INSTANT;
use crate::plan::{Op, Plan};
use crate::play::fade::{Ease, Fade};
use crate::play::fader::Fader;
use crate::play::motion::Motion;
use crate::pose::inertia::{MOMENT, Offset};
use crate::pose::{Pose, mix};

/// The most parts that play on. When one more comes in, the oldest becomes a still pose.
pub(super) const MOST_PARTS: usize = 5;

/// Parts that could not play on, mixed into one pose. It fades out as an outgoing part does.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Still {
    /// Their root motion in one of the fading node's seconds.
    pub velocity: Motion,
}

impl Running for Still {
    fn add_to(&self, sum: &mut Checksum) {
        self.velocity.add_to(sum);
    }
}

/// The offset of an inertial fade as it dies away. It outlasts a cross-fade that interrupts it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Inertia {
    elapsed: f64,
    seconds: f64,
    /// The magnitude of the fading node's speed.
    rate: f64,
}

impl Inertia {
    pub(super) fn code(self, coder: &mut impl Coder) -> Self {
        Self {
            elapsed: coder.number("an inertial fade's time", self.elapsed, NOT_NEGATIVE),
            seconds: coder.number("an inertial fade's length", self.seconds, NOT_NEGATIVE),
            rate: coder.derived("an inertial fade's rate", self.rate, 0.0..=VAST),
        }
    }

    fn is_spent(&self) -> bool {
        self.elapsed >= self.seconds
    }
}

impl Running for Inertia {
    #[inline(always)]
    fn is_timed(&self) -> bool {
        true
    }

    #[inline(always)]
    fn tick(&mut self, span: f64, wake: &mut Wake) {
        self.elapsed += span * self.rate;
        wake.next_step |= self.is_spent();
    }

    fn add_to(&self, sum: &mut Checksum) {
        sum.numbers(&[self.elapsed, self.seconds]);
    }
}

impl Record {
    /// A part's share, when the incoming one has `incoming`. Other records have none.
    #[inline(always)]
    pub(super) fn part_share(&self, incoming: f32) -> f32 {
        match (self.flags.has(Flags::INCOMING), self.flags.has(Flags::OUTGOING)) {
            (true, _) => self.weight as f32 * incoming,
            (false, true) => self.weight as f32 * (1.0 - incoming),
            (false, false) => 0.0,
        }
    }

    fn is_still(&self) -> bool {
        matches!(self.state, State::Still(_))
    }

    fn is_inertia(&self) -> bool {
        matches!(self.state, State::Inertia(_))
    }

    /// Whether both are still poses of one node, or its offsets for fades of one length.
    pub(super) fn is_capture_like(&self, other: &Self) -> bool {
        match (&self.state, &other.state) {
            _ if self.node != other.node => false,
            (State::Inertia(own), State::Inertia(other)) => own.seconds == other.seconds,
            _ => self.is_still() && other.is_still(),
        }
    }

    /// Whether it is a still pose or an offset, and so not something that plays.
    #[inline(always)]
    pub(super) fn is_capture(&self) -> bool {
        self.flags.has(Flags::EXTRA) && !matches!(self.state, State::Clip(_))
    }
}

impl State {
    /// The fader of a node that has one.
    fn fader_mut(&mut self) -> &mut Fader {
        match self {
            Self::Slots(slots) => &mut slots.fader,
            state => &mut state.switch_mut().fader,
        }
    }
}

impl Step<'_> {
    /// Ends a fade whose time is up, and has the node's fade and offset run at `rate` from now on.
    pub(super) fn resolve_fade(&mut self, id: RecordId, rate: f64) {
        let fader = self.run[id].state.fader_mut();
        let ended = fader.finish();
        fader.rate = rate;
        let mut inputs = self.run.cursor(id);
        while let Some(input) = inputs.next(self.run) {
            let record = &mut self.run[input];
            let is_over = match &mut record.state {
                State::Inertia(inertia) => {
                    inertia.rate = rate;
                    inertia.is_spent() || ended == Some(Ease::Inertial)
                }
                _ => ended.is_some() && record.flags.has(Flags::OUTGOING),
            };
            if is_over {
                self.drop_part(id, input);
            }
        }
    }

    /// A play that has faded out may have yet to reach its end, so its slots decide when it goes.
    fn drop_part(&mut self, id: RecordId, part: RecordId) {
        if self.run[part].is_play() {
            self.run[part].flags.set(Flags::PART, false);
            self.run.velocities.retain(|(holder, _)| *holder != part);
        } else {
            self.discard(Some(id), part);
        }
    }

    /// Begins a fade, which makes all that shows outgoing. The caller then adds the incoming part, if there is one.
    /// If that is an input that is showing, it is `restarted`, and cannot play on.
    pub(super) fn begin_fade(&mut self, id: RecordId, fade: Fade, restarted: Option<NodeIndex>) {
        let fader = self.run[id].state.fader_mut();
        let incoming = fader.incoming(0.0);
        fader.begin(fade);
        let (mut inputs, mut parts, mut oldest, mut again) = (self.run.cursor(id), 0, None, None);
        while let Some(input) = inputs.next(self.run) {
            let record = &mut self.run[input];
            if !fade.crosses() && (record.flags.has(Flags::PART) || record.is_inertia()) {
                self.drop_part(id, input);
            } else if record.flags.has(Flags::PART) {
                record.weight = record.part_share(incoming).into();
                record.flags.set(Flags::INCOMING, false);
                record.flags.set(Flags::OUTGOING, true);
                if !record.is_still() {
                    (record.age, parts) = (record.age.saturating_add(1), parts + 1);
                    oldest = oldest.filter(|&(_, age)| age > record.age).or(Some((input, record.age)));
                    again = again.or((Some(record.node) == restarted).then_some(input));
                }
            }
        }
        if let Some(part) = again.or(oldest.filter(|_| parts >= MOST_PARTS).map(|(part, _)| part)) {
            self.freeze(id, part);
            self.drop_part(id, part);
        }
    }

    /// Mixes a part into the node's still pose.
    fn freeze(&mut self, id: RecordId, part: RecordId) {
        let (share, pools) = (self.run[part].weight as f32, &self.tables.pools);
        if share <= 0.0 {
            return;
        }
        let velocity = held_by(&self.run.velocities, part).copied().unwrap_or_default();
        self.capture(part, 0.0, false);
        let found = self.run.inputs(id).find(|&input| self.run[input].is_still());
        let still = found.unwrap_or_else(|| {
            let record = Record::new(self.run[id].node, Flags::EXTRA, State::Still(Still::default()));
            let still = self.run.add(Record { weight: 0.0, ..record }, pools);
            self.run[still].flags.set(Flags::OUTGOING, true);
            self.run.append(Some(id), still);
            still
        });
        let total = share + self.run[still].weight as f32;
        let (own, level) = (share / total, self.workspace.poser.scratch.level);
        let pose = &*self.workspace.poser.runner.top();
        match held_by_mut(&mut self.run.poses, still) {
            Some(sum) => mix::add_pose(level, sum, 1.0 - own, pose, own),
            None => pools.pose_lists.push(&mut self.run.poses, (still, pools.copy_of(pose))),
        }
        self.run[still].weight = total.into();
        let sum = &mut state_of!(&mut self.run[still].state, Still).velocity;
        *sum = sum.keep(1.0 - own);
        sum.add(velocity, own);
    }

    /// If this is a still pose that came with no pose, gives it that of its node's first input, so that the shares add up.
    pub(super) fn fill_still(&mut self, id: RecordId) {
        if self.run[id].is_still()
            && held_by(&self.run.poses, id).is_none()
            && let Some(parent) = self.run.find(self.run[id].node)
        {
            let pools = &self.tables.pools;
            let pose = pools.copy_of(self.capture(self.run[parent].first_input, 0.0, false));
            pools.pose_lists.push(&mut self.run.poses, (id, pose));
        }
    }

    /// The seconds that [`MOMENT`] takes for this node.
    fn moment(&mut self, id: RecordId) -> f64 {
        let rate = self.run[id].state.fader_mut().rate;
        if rate > 0.0 { MOMENT / rate } else { 0.0 }
    }

    /// For an inertial fade that is about to begin: the node's pose now and a moment ago, lent by the pool.
    pub(super) fn capture_outgoing(&mut self, id: RecordId, fade: Fade) -> Option<Offset<Pose>> {
        fade.is_inertial().then(|| {
            let (pools, moment) = (&self.tables.pools, self.moment(id));
            let [start, drift] = [0.0, moment].map(|rewind| pools.copy_of(self.capture(id, rewind, true)));
            Offset { start, drift }
        })
    }

    /// Once the incoming side has started: takes it away from the outgoing one, and lets the difference die away.
    pub(super) fn begin_inertia(&mut self, id: RecordId, fade: Fade, mut offset: Offset<Pose>) {
        let (pools, moment) = (&self.tables.pools, self.moment(id));
        self.capture(id, 0.0, true);
        self.workspace.incoming.clone_from(self.workspace.poser.runner.top());
        self.capture(id, moment, true);
        let (poser, moments) = (&mut self.workspace.poser, (fade.seconds / MOMENT).min(1e6) as f32);
        offset.subtract(poser.scratch.level, &self.workspace.incoming, poser.runner.top(), moments);
        let inertia = Inertia { elapsed: 0.0, seconds: fade.seconds, rate: self.run[id].state.fader_mut().rate };
        let record = self.run.add(Record::new(self.run[id].node, Flags::EXTRA, State::Inertia(inertia)), pools);
        self.run.append(Some(id), record);
        pools.pose_lists.push(&mut self.run.poses, (record, offset.start));
        pools.pose_lists.push(&mut self.run.poses, (record, offset.drift));
    }

    /// The root motion of a part or a still pose, before its share is taken. A part's is noted, in case it has to go
    /// on as a still pose. `rate` is that of the fading node.
    pub(super) fn part_motion(&mut self, part: RecordId, span: Span, rate: f64) -> Motion {
        let seconds = span.seconds * rate;
        if let State::Still(still) = &self.run[part].state {
            return still.velocity.scaled(seconds);
        }
        let motion = self.motion(part, span);
        if seconds > INSTANT && self.run[part].flags.has(Flags::PART) {
            let velocities = &mut self.run.velocities;
            match held_by_mut(velocities, part) {
                _ if motion.is_none() => velocities.retain(|(holder, _)| *holder != part),
                Some(velocity) => *velocity = motion.scaled(1.0 / seconds),
                None => self.tables.pools.velocities.push(velocities, (part, motion.scaled(1.0 / seconds))),
            }
        }
        motion
    }
}

impl<'a> Tree<'a> {
    /// For a node that fades: its input, if that is all that it has and no fade is running.
    #[inline(always)]
    pub(super) fn only_part(self, id: RecordId) -> Option<RecordId> {
        let record = &self.run[id];
        let fader = match &record.state {
            State::Slots(slots) => &slots.fader,
            state => &state.switch()?.fader,
        };
        Some(record.first_input).filter(|&part| !fader.is_fading() && self.run[part].next == RecordId::NONE)
    }

    /// The node's inertial offset, unless it has none or that has died away.
    #[inline]
    pub(super) fn inertia(self, id: RecordId) -> Option<(RecordId, &'a Inertia)> {
        if self.run.poses.is_empty() {
            return None;
        }
        self.run.inputs(id).find_map(|input| match &self.run[input].state {
            State::Inertia(inertia) if !inertia.is_spent() => Some((input, inertia)),
            _ => None,
        })
    }

    /// Adds the node's still pose, by its share of `weight`.
    pub(super) fn plan_still(self, id: RecordId, weight: f32, incoming: f32, plan: &mut Plan<'a>) {
        for still in self.run.inputs(id).filter(|&input| self.run[input].is_still()) {
            let weight = weight * self.run[still].part_share(incoming);
            if let Some(pose) = held_by(&self.run.poses, still).filter(|_| weight > 0.0) {
                plan.push(Op::Still { pose, weight });
            }
        }
    }

    /// Adds what `write` adds by a weight, with what is left of the node's inertial offset.
    #[inline]
    pub(super) fn plan_with_offset(
        self,
        id: RecordId,
        weight: f32,
        plan: &mut Plan<'a>,
        write: impl FnOnce(f32, &mut Plan<'a>),
    ) {
        let Some((record, inertia)) = self.inertia(id).filter(|_| !plan.is_for_logic) else {
            return write(weight, plan);
        };
        plan.add_apart(weight, |plan| {
            write(1.0, plan);
            let mut poses = self.run.poses.iter().filter(|(holder, _)| *holder == record).map(|(_, pose)| pose);
            if let Some((start, drift)) = poses.next().zip(poses.next()) {
                let progress = ((inertia.elapsed - plan.rewind * inertia.rate) / inertia.seconds).max(-1.0) as f32;
                plan.push(Op::Inertia { offset: Offset { start, drift }, progress });
            }
        });
    }
}
