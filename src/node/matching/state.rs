//! What a motion matcher keeps from one search to the next, and how that bends its root motion.

use glam::{DVec3, Vec2};

use crate::base::checksum::Checksum;
use crate::base::coder::Coder;
use crate::base::limits;
use crate::clip::Travel;
use crate::matching::{INTERVAL, Spot};
use crate::math::INSTANT;
use crate::node::span::Wake;
use crate::node::{Flow, Running};

/// Far above any that can arise, and low enough that their squares stay finite.
const GREATEST: f64 = 1e17;

/// Its vectors are in the character's frame as of the last search. It is packed, to fit a record.
#[derive(Clone, Copy, Debug)]
#[repr(Rust, packed(4))]
pub(crate) struct MatchState {
    /// Its own seconds until the next search.
    pub until: f64,
    /// The magnitude of its speed, and the speed that it gives its takes.
    pub rate: f32,
    pub tempo: f32,
    /// How far the character has turned since the last search.
    pub turned: f32,
    /// The velocity that it means to have at the next.
    pub velocity: Vec2,
    /// What is added to its root's velocity and rate of turn at the last search, and at the next.
    pub steering: [Spot; 2],
}

impl Default for MatchState {
    fn default() -> Self {
        let (rate, turned, velocity, steering) = Default::default();
        Self { until: INTERVAL, rate, tempo: 1.0, turned, velocity, steering }
    }
}

impl MatchState {
    /// Takes play forward, whichever way time goes above them.
    pub(in crate::node) fn flow_below(&self, flow: Flow) -> Flow {
        Flow { speed: flow.speed.abs() * f64::from(self.tempo), ..flow }
    }

    pub(super) fn is_due(&self) -> bool {
        self.rate > 0.0 && self.due() <= INSTANT
    }

    /// A step that has met its limits may have gone past several searches, which are then left out.
    pub(super) fn begin_interval(&mut self) {
        (self.until, self.turned) = (INTERVAL + self.until.clamp(-0.5 * INTERVAL, 0.5 * INTERVAL), 0.0);
    }

    /// All that steering has added by so many seconds after the last search.
    fn added(&self, seconds: f64) -> Travel {
        let ([from, to], seconds) = (self.steering.map(Travel::from), seconds.clamp(0.0, INTERVAL));
        let late = 0.5 * seconds * seconds / INTERVAL;
        let early = seconds - late;
        Travel { translation: from.translation * early + to.translation * late, yaw: from.yaw * early + to.yaw * late }
    }

    /// The travel of the next so many of its own seconds, given its take's.
    pub(super) fn steered(&mut self, own: Travel, seconds: f64) -> Travel {
        let [before, after] = [0.0, seconds].map(|later| self.added(INTERVAL - self.until + later));
        let added: DVec3 = Travel::turn(-f64::from(self.turned), after.translation - before.translation);
        let yaw = own.yaw + after.yaw - before.yaw;
        self.turned = (f64::from(self.turned) + yaw).clamp(-1e6, 1e6) as f32;
        Travel { translation: Travel::turn(-before.yaw, own.translation) + added, yaw }
    }

    fn numbers(&self) -> [f32; 9] {
        let Self { turned, velocity, steering: [from, to], .. } = *self;
        [turned, velocity.x, velocity.y, from.at.x, from.at.y, from.yaw, to.at.x, to.at.y, to.yaw]
    }

    pub(super) fn code(self, coder: &mut impl Coder) -> Self {
        let until = coder.number("the time until a search", self.until, -INTERVAL..=2.0 * INTERVAL);
        let rate = coder.derived("a motion matcher's rate", self.rate.into(), 0.0..=limits::SPEED) as f32;
        let tempo = coder.number("a motion matcher's tempo", self.tempo.into(), 0.5..=1.5) as f32;
        let [turned, x, z, steering @ ..] = self
            .numbers()
            .map(|number| coder.number("a motion matcher's steering", number.into(), -GREATEST..=GREATEST) as f32);
        let steering = [0, 3].map(|first| Spot { at: Vec2::from_slice(&steering[first..]), yaw: steering[first + 2] });
        Self { until, rate, tempo, turned, velocity: Vec2::new(x, z), steering }
    }
}

impl Running for MatchState {
    #[inline(always)]
    fn is_timed(&self) -> bool {
        true
    }

    #[inline(always)]
    fn due(&self) -> f64 {
        if self.rate > 0.0 { self.until / f64::from(self.rate) } else { f64::INFINITY }
    }

    #[inline(always)]
    fn tick(&mut self, span: f64, wake: &mut Wake) {
        self.until = (self.until - span * f64::from(self.rate)).max(-INTERVAL);
        wake.now |= self.until <= INSTANT * f64::from(self.rate) && self.rate > 0.0;
    }

    fn add_to(&self, sum: &mut Checksum) {
        sum.numbers(&[self.until, self.tempo.into()]);
        sum.numbers(&self.numbers().map(f64::from));
    }
}
