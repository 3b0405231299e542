//! The one routine that moves a clip's time: looping, turning round, reversing and stopping at marks.

use crate::math::{INSTANT, count_leading};
use crate::node::step::{Passes, Progress};
use crate::state::{state, state_as_number};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    Loop,
    Once,
    PingPong,
}

#[derive(Clone, Debug)]
pub(crate) struct Clock {
    pub mode: Mode,
    pub length: f64,
    pub time: f64,
    /// A clock within an instant of a stop is put exactly on it. This is what it was then owed along its way, and is
    /// paid in the next span, so that no error builds up.
    owed: f64,
    /// Clip seconds in a second; never negative.
    pub rate: f64,
    /// The way it moves, or last moved.
    pub backward: bool,
    /// Whether its speed was last negative.
    reversed: bool,
    passes: Passes,
    /// How many of the clip's stops lie before the stretch that it is moving through. Whoever moves or turns the
    /// clock, other than by [`glide`](Self::glide) or [`sweep`](Self::sweep), calls [`place`](Self::place).
    pub stretch: u32,
}

/// What a span did to a clock.
pub(crate) struct Sweep {
    pub from: f64,
    /// How many times a loop started over.
    pub wraps: u64,
    /// The stop that it ended exactly on, before any wrap.
    pub arrival: Option<f64>,
}

impl Clock {
    pub fn new(mode: Mode, length: f64) -> Self {
        Self {
            mode,
            length,
            time: 0.0,
            owed: 0.0,
            rate: 0.0,
            backward: false,
            reversed: false,
            passes: Passes::default(),
            stretch: 0,
        }
    }

    /// Starts at `phase` of a pass, counted from the end if `speed` is negative.
    pub fn start(&mut self, speed: f64, phase: f64) {
        let backward = speed < 0.0;
        *self = Self { backward, reversed: backward, passes: Passes::new(phase), ..Self::new(self.mode, self.length) };
        self.time = if backward { 1.0 - phase } else { phase } * self.length;
    }

    /// Goes on from the same fraction of a pass as a clock of another length or mode.
    pub fn resume(&mut self, old: &Self) {
        *self = Self { mode: self.mode, length: self.length, ..*old };
        if self.length != old.length {
            self.time = if old.length > 0.0 { old.time / old.length * self.length } else { 0.0 };
        }
        if self.mode != Mode::PingPong {
            self.backward = self.reversed;
        }
    }

    /// Puts the clock at `time`. A loop wraps it; other clips clamp it.
    pub fn seek(&mut self, time: f64) {
        let wraps = self.mode == Mode::Loop && self.length > 0.0 && !(self.backward && time == self.length);
        self.time = if wraps { time.rem_euclid(self.length) } else { time.clamp(0.0, self.length) };
        self.owed = 0.0;
        self.passes.set_part(self.phase());
    }

    /// Moves the clock onto a stop that it is only a rounding error away from.
    pub fn snap(&mut self, stops: &[f64]) {
        let next = stops.partition_point(|&stop| stop < self.time - INSTANT);
        if let Some(&stop) = stops.get(next).filter(|&&stop| stop <= self.time + INSTANT) {
            self.owed = if self.backward { stop - self.time } else { self.time - stop };
            self.time = stop;
        }
    }

    /// Takes the direction from `speed`; 0 keeps it.
    #[inline]
    pub fn steer(&mut self, speed: f64, stops: &[f64]) {
        if speed != 0.0 && (speed < 0.0) != self.reversed {
            (self.reversed, self.backward, self.owed) = (!self.reversed, !self.backward, -self.owed);
            self.place(stops);
        }
    }

    /// The fraction of this pass that lies behind it.
    pub fn phase(&self) -> f64 {
        if self.length > 0.0 { (self.length - self.to_end()) / self.length } else { 0.0 }
    }

    #[inline]
    fn end(&self) -> f64 {
        if self.backward { 0.0 } else { self.length }
    }

    /// Clip seconds to the end of this pass.
    #[inline]
    pub fn to_end(&self) -> f64 {
        (self.end() - self.time).abs()
    }

    /// Whether it has nowhere left to go.
    #[inline]
    pub fn is_held(&self) -> bool {
        self.time == self.end() && (self.mode == Mode::Once || self.length == 0.0)
    }

    /// Whether it has to stand for a while: it was put on a stop early, at a much higher rate than it now has.
    #[inline]
    pub fn is_waiting(&self) -> bool {
        self.rate > 0.0 && -self.owed > 2.0 * INSTANT * self.rate
    }

    /// If a repeating clip stands at the end of a pass, begins the next.
    #[inline]
    pub fn turn_over(&mut self) -> bool {
        let turns = self.time == self.end() && !self.is_held();
        match self.mode {
            Mode::Loop if turns => self.time = self.length - self.time,
            Mode::PingPong if turns => self.backward = !self.backward,
            _ => {}
        }
        turns
    }

    pub fn place(&mut self, stops: &[f64]) {
        self.stretch = self.find_stretch(stops);
    }

    fn find_stretch(&self, stops: &[f64]) -> u32 {
        count_leading(stops, |&stop| if self.backward { stop < self.time } else { stop <= self.time }) as u32
    }

    /// The nearest of `stops` ahead, or else the end of the pass.
    #[inline]
    fn next_stop(&self, stops: &[f64]) -> f64 {
        debug_assert_eq!(self.stretch, self.find_stretch(stops), "{self:?} among {stops:?}");
        stops.get((self.stretch as usize).wrapping_sub(self.backward.into())).copied().unwrap_or(self.end())
    }

    #[inline]
    fn seconds_to(&self, time: f64) -> f64 {
        if self.is_held() || self.rate == 0.0 {
            f64::INFINITY
        } else {
            ((time - self.time).abs() - self.owed).max(0.0) / self.rate
        }
    }

    #[inline]
    pub fn seconds_to_end(&self) -> f64 {
        self.seconds_to(self.end())
    }

    /// Clip seconds in a second, with their sign.
    #[inline]
    pub fn velocity(&self) -> f64 {
        match (self.is_held(), self.backward) {
            (true, _) => 0.0,
            (false, true) => -self.rate,
            (false, false) => self.rate,
        }
    }

    #[inline(always)]
    pub fn falls_short(&self, span: f64, stops: &[f64]) -> bool {
        self.rate * (span + 4.0 * INSTANT) + self.owed < (self.next_stop(stops) - self.time).abs()
            && self.owed.abs() < 1e-12
    }

    /// Moves on by seconds in which it arrives at no stop and no end. It is not held.
    #[inline]
    pub fn glide(&mut self, seconds: f64) {
        let distance = self.rate * seconds;
        self.passes.add(distance / self.length);
        self.time += if self.backward { -distance } else { distance };
    }

    /// Seconds until it next arrives at something that is reported.
    #[inline]
    pub fn due(&self, stops: &[f64]) -> f64 {
        if stops.is_empty() && self.mode != Mode::Once { f64::INFINITY } else { self.seconds_to(self.next_stop(stops)) }
    }

    pub fn progress(&self) -> Progress {
        if self.is_held() {
            return Progress::DONE;
        }
        let ends_in = if self.mode == Mode::Once { self.seconds_to_end() } else { f64::INFINITY };
        Progress { passes: self.passes.total(), passes_a_second: self.rate / self.length, ends_in }
    }

    /// Moves on by `span` seconds. Stops that it flies past are not reported: callers cut spans at [`due`](Self::due).
    #[inline]
    pub(crate) fn sweep(&mut self, span: f64, stops: &[f64]) -> Sweep {
        let mut sweep = Sweep { from: self.time, wraps: 0, arrival: None };
        if self.rate == 0.0 || self.is_held() {
            return sweep;
        }
        self.passes.add(self.rate * span / self.length);
        let (mut distance, slack) = (self.rate * span + self.owed, self.rate * INSTANT);
        let mut stop = self.next_stop(stops);
        if distance > (stop - self.time).abs() + 2.0 * slack {
            distance = self.skip_passes(distance, slack, &mut sweep);
            stop = self.end();
        }
        let gap = (stop - self.time).abs();
        if distance >= gap - slack {
            (self.time, sweep.arrival) = (stop, Some(stop));
            self.owed = (distance - gap).min(2.0 * slack);
            sweep.wraps += u64::from(self.turn_over() && self.mode == Mode::Loop);
        } else {
            self.owed = if distance < 0.0 { distance } else { 0.0 };
            self.time += if self.backward { self.owed - distance } else { distance - self.owed };
        }
        self.place(stops);
        sweep
    }

    /// Goes to the start of the pass in which `distance` runs out, and returns what is left of it.
    fn skip_passes(&mut self, distance: f64, slack: f64, sweep: &mut Sweep) -> f64 {
        let beyond = distance - self.to_end();
        if self.mode == Mode::Once || beyond <= slack.min(0.25 * self.length) {
            return distance;
        }
        let whole = (beyond / self.length).floor();
        self.time = self.end();
        self.turn_over();
        if self.mode == Mode::Loop {
            sweep.wraps = (whole as u64).saturating_add(1).min(u64::MAX - 1);
        } else if whole % 2.0 == 1.0 {
            self.time = self.end();
            self.turn_over();
        }
        (beyond - whole * self.length).clamp(0.0, self.length)
    }
}

state_as_number!(Mode => |mode| mode as u64);
state!(Clock { logic: mode, length, time, owed, rate, backward, reversed, passes; other: stretch });
