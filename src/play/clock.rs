//! The one routine that moves a clip's time: looping, turning round, reversing and halting at stops.

use serde::{Deserialize, Serialize};

use super::progress::Progress;
use crate::base::checksum::Checksum;
use crate::base::coder::{Coder, VAST};
use crate::math::{INSTANT, count_leading};

/// The order here is that in saved state and in bundles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Mode {
    #[default]
    Loop,
    Once,
    PingPong,
}

/// What a clock runs along. A clock does not keep this, so that it stays small and plain.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Track<'a> {
    pub length: f64,
    /// The times at which something is reported, in order. If there are any, both ends are among them.
    pub stops: &'a [f64],
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Clock {
    pub time: f64,
    /// Clip seconds in a second; never negative.
    pub rate: f64,
    /// The nearest stop ahead, or else the end of the pass.
    next_stop: f64,
    /// Its progress in passes, less the phase of the present pass. It changes only at turns, so no rounding error
    /// builds up in between, and a loop that has played two passes has done so exactly, at any frame rate.
    laps: f64,
    /// A clock within an instant of a stop is put exactly on it. This is the distance that it was then owed, which is
    /// paid in the next span.
    owed: f32,
    pub mode: Mode,
    /// The way it moves, or last moved.
    pub backward: bool,
    /// Whether its speed was last negative. A ping-pong clock also goes backward on every other pass.
    reversed: bool,
    /// It was [held](Self::is_held) at the last instant, so spans can pass it over.
    pub is_resting: bool,
}

/// What a span did to a clock.
pub(crate) struct Sweep {
    /// How many times a loop started over.
    pub wraps: u64,
    /// The stop that it ended exactly on, before any wrap.
    pub arrival: Option<f64>,
}

impl Clock {
    /// A clock at `phase` of a pass, counted from the end if `speed` is negative. Its rate is 0.
    pub fn new(mode: Mode, speed: f64, phase: f64, track: Track) -> Self {
        let backward = speed < 0.0;
        let time = if backward { 1.0 - phase } else { phase } * track.length;
        let (rate, next_stop, laps, owed, is_resting) = Default::default();
        let mut clock = Self { time, rate, next_stop, laps, owed, mode, backward, reversed: backward, is_resting };
        clock.find_next_stop(track);
        clock
    }

    /// This clock on a new version of its clip, at the same fraction of a pass.
    pub fn moved_to(mut self, old: Track, mode: Mode, track: Track) -> Self {
        let passes = self.passes(old);
        if track.length != old.length {
            self.time = if old.length > 0.0 { self.time / old.length * track.length } else { 0.0 };
        }
        self.mode = mode;
        if mode != Mode::PingPong && self.backward != self.reversed {
            self.backward = self.reversed;
            self.laps += passes - self.passes(track);
        }
        if !track.stops.contains(&self.time) {
            self.snap(track);
        }
        self.find_next_stop(track);
        self
    }

    /// Puts the clock at `time` in its present pass. A loop wraps the time; other clips clamp it.
    pub fn seek(&mut self, time: f64, track: Track) {
        // On the boundary between two passes, a clock that goes on is in the later, and one that is held in the earlier.
        let (passes, slack) = (self.passes(track), 1e-9 + 2.0 * INSTANT * self.rate / track.length.max(INSTANT));
        self.laps = if self.is_held(track) { (passes - slack).floor().max(0.0) } else { (passes + slack).floor() };
        let wraps = self.mode == Mode::Loop && track.length > 0.0 && !(self.backward && time == track.length);
        self.time = if wraps { time.rem_euclid(track.length) } else { time.clamp(0.0, track.length) };
        self.owed = 0.0;
        self.snap(track);
    }

    /// Moves the clock onto a stop that it is only a rounding error away from.
    pub fn snap(&mut self, track: Track) {
        let next = track.stops.partition_point(|&stop| stop < self.time - INSTANT);
        if let Some(&stop) = track.stops.get(next).filter(|&&stop| stop <= self.time + INSTANT) {
            self.owed = (if self.backward { stop - self.time } else { self.time - stop }) as f32;
            self.time = stop;
        }
        self.find_next_stop(track);
    }

    /// Whether [`steer`](Self::steer) has anything to do.
    #[inline(always)]
    pub fn needs_steering(&self, speed: f64) -> bool {
        self.is_reversed_by(speed) || (self.time == self.next_stop && !self.is_resting)
    }

    #[inline(always)]
    fn is_reversed_by(&self, speed: f64) -> bool {
        if self.reversed { speed > 0.0 } else { speed < 0.0 }
    }

    /// Takes the direction from `speed`; 0 keeps it. A clock that this leaves on the end of a pass begins the next.
    pub fn steer(&mut self, speed: f64, track: Track) {
        if self.is_reversed_by(speed) {
            // Progress counts upward whichever way the clock runs.
            let passes = self.passes(track);
            (self.reversed, self.backward, self.owed) = (!self.reversed, !self.backward, -self.owed);
            self.laps += passes - self.passes(track);
        }
        self.turn_over(track);
        self.find_next_stop(track);
    }

    /// The fraction of this pass that lies behind it.
    pub fn phase(&self, track: Track) -> f64 {
        if track.length > 0.0 { (track.length - self.to_end(track)) / track.length } else { 0.0 }
    }

    fn passes(&self, track: Track) -> f64 {
        if track.length > 0.0 {
            self.laps + (track.length - self.to_end(track) + f64::from(self.owed)) / track.length
        } else {
            self.laps
        }
    }

    #[inline]
    fn end(&self, track: Track) -> f64 {
        if self.backward { 0.0 } else { track.length }
    }

    /// Clip seconds to the end of this pass.
    #[inline]
    fn to_end(self, track: Track) -> f64 {
        (self.end(track) - self.time).abs()
    }

    /// Whether it has nowhere left to go: it is a pose, or a one-shot clip at its end.
    #[inline]
    pub fn is_held(&self, track: Track) -> bool {
        self.time == self.end(track) && (self.mode == Mode::Once || track.length == 0.0)
    }

    /// If a repeating clip stands at the end of a pass, begins the next, and says so.
    fn turn_over(&mut self, track: Track) -> bool {
        let turns = self.time == self.end(track) && !self.is_held(track);
        if turns {
            self.laps += 1.0;
            match self.mode {
                Mode::Loop => self.time = track.length - self.time,
                Mode::PingPong | Mode::Once => self.backward = !self.backward,
            }
        }
        turns
    }

    /// How many stops lie before the stretch that it is moving through.
    pub fn stretch(&self, track: Track) -> usize {
        count_leading(track.stops, |&stop| if self.backward { stop < self.time } else { stop <= self.time })
    }

    fn find_next_stop(&mut self, track: Track) {
        let ahead = self.stretch(track).wrapping_sub(self.backward.into());
        self.next_stop = track.stops.get(ahead).copied().unwrap_or(self.end(track));
    }

    fn seconds_to(&self, time: f64, track: Track) -> f64 {
        if self.is_held(track) || self.rate == 0.0 {
            f64::INFINITY
        } else {
            ((time - self.time).abs() - f64::from(self.owed)).max(0.0) / self.rate
        }
    }

    /// Whether `span` seconds would leave it well short of every stop and end, so that it can [`glide`](Self::glide).
    #[inline(always)]
    pub fn falls_short(&self, span: f64) -> bool {
        (self.rate * (span + 4.0 * INSTANT) < (self.next_stop - self.time).abs()) & (self.owed == 0.0)
    }

    /// Moves on by a span in which it [falls short](Self::falls_short), to the time that a sweep would.
    #[inline(always)]
    pub fn glide(&mut self, span: f64) {
        self.time += (self.rate * span).copysign(self.next_stop - self.time);
    }

    /// Whether arriving at a stop or an end is reported. A plain loop just goes round.
    pub fn reports(&self, track: Track) -> bool {
        !track.stops.is_empty() || self.mode == Mode::Once
    }

    /// Seconds until it next arrives at something that is reported.
    pub fn due(&self, track: Track) -> f64 {
        if self.reports(track) { self.seconds_to(self.next_stop, track) } else { f64::INFINITY }
    }

    pub fn progress(&self, track: Track) -> Progress {
        if self.is_held(track) {
            return Progress::DONE;
        }
        let ends_in = if self.mode == Mode::Once { self.seconds_to(self.end(track), track) } else { f64::INFINITY };
        Progress { passes: self.passes(track), passes_a_second: self.rate / track.length, ends_in }
    }

    /// Moves on by `span` seconds. Stops that it flies past are not reported: callers cut spans at [`due`](Self::due).
    pub fn sweep(&mut self, span: f64, track: Track) -> Sweep {
        let mut sweep = Sweep { wraps: 0, arrival: None };
        if self.rate == 0.0 || self.is_held(track) {
            return sweep;
        }
        let (mut distance, slack) = (self.rate * span + f64::from(self.owed), self.rate * INSTANT);
        let mut stop = self.next_stop;
        if distance > (stop - self.time).abs() + 2.0 * slack {
            distance = self.skip_passes(distance, slack, track, &mut sweep);
            stop = self.end(track);
        }
        let gap = (stop - self.time).abs();
        if distance >= gap - slack {
            (self.time, sweep.arrival) = (stop, Some(stop));
            self.owed = (distance - gap).min(2.0 * slack) as f32;
            sweep.wraps += u64::from(self.turn_over(track) && self.mode == Mode::Loop);
        } else if distance < 0.0 {
            // It was put on a stop early, at a much higher rate than it now has, and waits there.
            self.owed = distance as f32;
        } else {
            self.owed = 0.0;
            self.time += if self.backward { -distance } else { distance };
        }
        self.find_next_stop(track);
        sweep
    }

    /// Goes to the start of the pass in which `distance` runs out, and returns what is left of it.
    fn skip_passes(&mut self, distance: f64, slack: f64, track: Track, sweep: &mut Sweep) -> f64 {
        let beyond = distance - self.to_end(track);
        if self.mode == Mode::Once || beyond <= slack.min(0.25 * track.length) {
            return distance;
        }
        let whole = if beyond < track.length { 0.0 } else { (beyond / track.length).floor() };
        self.time = self.end(track);
        self.turn_over(track);
        self.laps += whole;
        if self.mode == Mode::Loop {
            sweep.wraps = (whole as u64).saturating_add(1).min(u64::MAX - 1);
        } else if whole % 2.0 == 1.0 {
            (self.time, self.backward) = (self.end(track), !self.backward);
        }
        (beyond - whole * track.length).clamp(0.0, track.length)
    }

    pub fn code(self, mode: Mode, track: Track, coder: &mut impl Coder) -> Self {
        let [backward, reversed, is_resting, owes] =
            coder.flags([self.backward, self.reversed, self.is_resting, self.owed.to_bits() != 0]);
        coder.require(backward == reversed || mode == Mode::PingPong, "a clip runs against its speed");
        let mut clock = Self {
            time: coder.number("a clip's time", self.time, 0.0..=track.length),
            laps: coder.number("a clip's passes", self.laps, -VAST..=VAST),
            owed: if owes { coder.single("a clip's rounding error", self.owed) } else { 0.0 },
            rate: coder.derived("a clip's rate", self.rate, 0.0..=VAST),
            next_stop: 0.0,
            mode,
            backward,
            reversed,
            is_resting,
        };
        clock.is_resting &= clock.is_held(track);
        clock.find_next_stop(track);
        clock
    }

    pub fn add_to(&self, sum: &mut Checksum) {
        let Self { time, rate, laps, owed, mode, backward, reversed, next_stop: _, is_resting: _ } = *self;
        sum.numbers(&[time, rate, laps, owed.into()]);
        sum.bytes(&[mode as u8, backward.into(), reversed.into()]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PLAIN: Track = Track { length: 2.0, stops: &[] };
    const MARKED: Track = Track { length: 2.0, stops: &[0.0, 0.5, 2.0] };

    fn running(mode: Mode, speed: f64, track: Track) -> Clock {
        Clock { rate: speed.abs(), ..Clock::new(mode, speed, 0.0, track) }
    }

    /// Moves on as a step does.
    fn run(clock: &mut Clock, steps: usize, span: f64, track: Track) {
        for _ in 0..steps {
            if clock.falls_short(span) {
                clock.glide(span);
            } else {
                clock.sweep(span, track);
            }
        }
    }

    #[test]
    fn each_mode_is_where_it_should_be_after_a_long_span() {
        for (mode, speed, time, passes) in [
            (Mode::Loop, 1.0, 1.5, 3.75),
            (Mode::Loop, -1.0, 0.5, 3.75),
            (Mode::PingPong, 1.0, 0.5, 3.75),
            (Mode::PingPong, -2.0, 1.0, 7.5),
            (Mode::Once, 1.0, 2.0, f64::INFINITY),
            (Mode::Once, -1.0, 0.0, f64::INFINITY),
        ] {
            let mut clock = running(mode, speed, PLAIN);
            clock.sweep(7.5, PLAIN);
            assert_eq!((clock.time, clock.progress(PLAIN).passes), (time, passes), "{mode:?} at {speed}");
        }
    }

    #[test]
    fn gliding_gives_the_bits_of_sweeping() {
        for speed in [0.7, -0.7] {
            let [mut glided, mut swept] = [running(Mode::Loop, speed, PLAIN); 2];
            for _ in 0..1000 {
                run(&mut glided, 1, 0.013, PLAIN);
                swept.sweep(0.013, PLAIN);
                assert_eq!(glided.time, swept.time);
            }
        }
    }

    #[test]
    fn a_clock_within_an_instant_of_a_stop_lands_on_it_and_makes_up_the_difference() {
        let mut clock = running(Mode::Loop, 1.0, MARKED);
        assert_eq!(clock.due(MARKED), 0.5);
        assert_eq!(clock.sweep(0.5 - 4e-7, MARKED).arrival, Some(0.5));
        assert_eq!(clock.time, 0.5);
        run(&mut clock, 1, 0.25, MARKED);
        assert!((clock.time - (0.75 - 4e-7)).abs() < 1e-12, "{}", clock.time);
    }

    #[test]
    fn reversing_goes_back_from_where_it_is_while_progress_goes_on_rising() {
        let mut clock = running(Mode::Loop, 1.0, PLAIN);
        run(&mut clock, 3, 0.5, PLAIN);
        assert!(clock.needs_steering(-1.0) && !clock.needs_steering(0.0));
        clock.steer(-1.0, PLAIN);
        run(&mut clock, 1, 1.0, PLAIN);
        assert_eq!((clock.time, clock.progress(PLAIN).passes), (0.5, 1.25));
    }

    #[test]
    fn a_seek_at_the_end_of_a_pass_leaves_the_same_progress_at_any_frame_rate() {
        for rate in [7, 10, 24, 30, 50, 60, 120, 144] {
            for (mode, want) in [(Mode::Loop, 1.25), (Mode::PingPong, 1.75), (Mode::Once, 0.25)] {
                let mut clock = running(mode, 1.0, PLAIN);
                run(&mut clock, 2 * rate, 1.0 / rate as f64, PLAIN);
                clock.seek(0.5, PLAIN);
                assert_eq!(clock.progress(PLAIN).passes, want, "{mode:?} at {rate} Hz");
            }
        }
    }

    #[test]
    fn a_day_of_frames_leaves_a_loop_within_a_microsecond() {
        let mut clock = running(Mode::Loop, 1.0, PLAIN);
        run(&mut clock, 86_400 * 60 + 30, 1.0 / 60.0, PLAIN);
        assert!((clock.time - 0.5).abs() < 1e-6 && (clock.progress(PLAIN).passes - 43_200.25).abs() < 1e-6);
    }

    #[test]
    fn a_pose_never_moves_and_has_played_every_pass() {
        let pose = Track { length: 0.0, stops: &[] };
        let mut clock = running(Mode::Loop, 1.0, pose);
        run(&mut clock, 3, 0.1, pose);
        assert_eq!((clock.time, clock.due(pose), clock.progress(pose).passes), (0.0, f64::INFINITY, f64::INFINITY));
    }
}
