//! A clip being played: its clock, events, windows and root motion. Slots play clips through this too.

use std::sync::Arc;

use super::step::{Flow, Footing, Motion, Progress, Reports, Start, Step, Voice};
use super::{Behaviour, Node};
use crate::clip::{Clip, Travel};
use crate::plan::{Op, Plan};
use crate::play::clock::{Clock, Mode, Sweep};
use crate::play::event::EventKind;
use crate::state::state;

#[derive(Clone, Debug)]
pub(crate) struct Playback {
    pub clip: Clip,
    pub clock: Clock,
    /// One bit for each open window.
    open: u64,
    voice: Voice,
    /// The events at the clock's time begin a pass, and fire after this instant's transitions.
    starting: bool,
    /// It has reported reaching the end where it now stands.
    finished: bool,
    /// It has been standing at its end, and so has no velocity.
    resting: bool,
    sought: bool,
}

impl Playback {
    pub fn new(clip: Clip, mode: Mode) -> Self {
        let mut clock = Clock::new(mode, clip.seconds());
        clock.place(&clip.timeline().stops);
        Self {
            clip,
            clock,
            open: 0,
            voice: Voice::default(),
            starting: false,
            finished: false,
            resting: false,
            sought: false,
        }
    }

    /// Moves the clock with no events and no root motion.
    pub fn seek(&mut self, time: f64) {
        self.clock.seek(time);
        self.clock.snap(&self.clip.timeline().stops);
        self.place();
        (self.starting, self.finished, self.sought) = (false, self.clock.is_held(), true);
    }

    /// Takes over from the playback of an earlier version of its clip, with the windows that both have.
    pub fn resume(&mut self, old: &mut Self) {
        self.clock.resume(&old.clock);
        if !self.clip.timeline().stops.contains(&self.clock.time) {
            self.clock.snap(&self.clip.timeline().stops);
        }
        self.place();
        (self.voice, self.starting, self.finished, self.resting) = (old.voice, old.starting, old.finished, old.resting);
        for (index, window) in old.clip.timeline().windows.iter().enumerate() {
            let mut own = self.clip.timeline().windows.iter().enumerate();
            let own = own.position(|(index, own)| {
                own.name == window.name
                    && self.open >> index & 1 == 0
                    && own.holds(self.clock.time, self.clock.backward)
            });
            if let Some(own) = own.filter(|_| old.open >> index & 1 == 1) {
                (self.open, old.open) = (self.open | 1 << own, old.open ^ 1 << index);
            }
        }
    }

    pub(super) fn begin(&mut self, speed: f64, at: &Start) {
        let sought = Some(self.clock.time).filter(|_| std::mem::take(&mut self.sought) && at.is_first);
        self.clock.start(speed, at.phase);
        let footed = at.footing.as_ref().and_then(|footing| self.time_at(footing));
        if let Some(time) = sought.or(footed) {
            self.clock.seek(time);
        }
        self.clock.snap(&self.clip.timeline().stops);
        self.clock.turn_over();
        self.place();
        (self.starting, self.finished, self.resting) = (true, false, false);
    }

    fn place(&mut self) {
        self.clock.place(&self.clip.timeline().stops);
    }

    /// Takes its direction from `speed`.
    #[inline]
    pub(super) fn steer(&mut self, speed: f64) {
        self.clock.steer(speed, &self.clip.timeline().stops);
    }

    fn time_at(&self, footing: &Footing) -> Option<f64> {
        let (timeline, backward) = (self.clip.timeline(), self.clock.backward);
        let marker = timeline.markers[footing.marker_in(&self.clip)?].time;
        let into = footing.fraction * timeline.segment(marker, backward, self.clock.length).2;
        let time = if backward { marker - into } else { marker + into }.rem_euclid(self.clock.length);
        Some(if backward && time == 0.0 { self.clock.length } else { time })
    }

    /// The clip time from the marker behind it to the one ahead or, with no markers, its length.
    #[inline]
    pub(super) fn segment_length(&self) -> f64 {
        self.clip.timeline().segment_lengths.get(self.clock.stretch as usize).copied().unwrap_or(self.clock.length)
    }

    #[inline]
    pub(super) fn calm_seconds(&self) -> f64 {
        if self.clip.has_root_motion() || self.clock.is_waiting() { 0.0 } else { self.clock.seconds_to_end() }
    }

    #[inline]
    pub(super) fn catch_up(&mut self, seconds: f64) {
        if self.clock.velocity() != 0.0 {
            self.clock.glide(seconds);
        }
    }

    /// Advances it, and says so, if the span ends well short of anything and moves no root.
    #[inline(always)]
    pub(super) fn try_glide(&mut self, span: f64) -> bool {
        let is_quiet = self.clock.falls_short(span, &self.clip.timeline().stops) && !self.clip.has_root_motion();
        if is_quiet {
            self.clock.glide(span);
        }
        is_quiet
    }

    #[inline(always)]
    pub(super) fn set_rate(&mut self, flow: Flow) {
        self.steer(flow.speed);
        self.clock.rate = flow.beat.map_or(flow.speed.abs(), |beat| beat.segments_a_second * self.segment_length());
        // Reversed on the very end of a pass, it has already fired what is there.
        if self.clock.turn_over() {
            self.place();
        }
        self.finished &= self.clock.is_held();
    }

    fn report(&self, kind: EventKind, name: &Arc<str>, weight: f32, reports: &mut Reports) {
        let event = reports.push(kind, name);
        (event.clip, event.weight, event.outgoing) = (Some(self.clip.clone()), weight, self.voice.outgoing);
    }

    fn windows_at(&self, time: f64) -> u64 {
        let windows = if self.voice.silent || self.voice.outgoing { &[] } else { &self.clip.timeline().windows[..] };
        windows
            .iter()
            .enumerate()
            .fold(0, |bits, (index, window)| bits | u64::from(window.holds(time, self.clock.backward)) << index)
    }

    pub(super) fn is_in_window(&self, name: &str) -> bool {
        let mut windows = self.clip.timeline().windows.iter();
        windows.any(|window| *window.name == *name && window.holds(self.clock.time, self.clock.backward))
    }

    pub fn has_open(&self, name: &str) -> bool {
        let mut windows = self.clip.timeline().windows.iter().enumerate();
        self.open != 0 && windows.any(|(index, window)| self.open >> index & 1 == 1 && *window.name == *name)
    }

    fn report_windows(&self, kind: EventKind, mut bits: u64, weight: f32, reports: &mut Reports) {
        while bits != 0 {
            self.report(kind, &self.clip.timeline().windows[bits.trailing_zeros() as usize].name, weight, reports);
            bits &= bits - 1;
        }
    }

    /// Reports what is at `time`: windows that close, the events if they `fire`, windows that open, and the end.
    fn report_at(&mut self, time: f64, fire: bool, weight: f32, reports: &mut Reports) {
        let timeline = self.clip.timeline();
        if !timeline.stops.is_empty() {
            let inside = self.windows_at(time);
            self.report_windows(EventKind::Close, self.open & !inside, weight, reports);
            if fire && !self.voice.silent && !self.voice.muted {
                timeline
                    .events_at(time)
                    .iter()
                    .for_each(|event| self.report(EventKind::Clip, &event.name, weight, reports));
            }
            self.report_windows(EventKind::Open, inside & !self.open, weight, reports);
            self.open = inside;
        }
        if self.clock.mode == Mode::Once && self.clock.is_held() && !std::mem::replace(&mut self.finished, true) {
            self.report(EventKind::Finished, self.clip.shared_name(), weight, reports);
        }
    }

    #[inline]
    fn motion(&self, sweep: &Sweep) -> Motion {
        let Some(track) = self.clip.motion() else { return Motion::default() };
        let at = |time: f64| track.at(self.clip.start() + time);
        let mut reached = at(self.clock.time);
        if sweep.wraps > 0 {
            let pass = at(self.clock.length);
            let pass = if self.clock.backward { pass.to(Travel::default()) } else { pass };
            reached = pass.repeated(sweep.wraps).then(reached);
        }
        Motion { travel: at(sweep.from).to(reached), weight: 1.0, joint: Some(track.joint as u16) }
    }
}

impl Behaviour for Playback {
    fn start(&mut self, _: &mut [Node], flow: Flow, at: &Start, _: &mut Step) {
        self.begin(flow.speed, at);
    }

    fn settle(&mut self, _: &mut [Node], flow: Flow, _: &mut Step) {
        self.set_rate(flow);
    }

    #[inline(always)]
    fn depart(&mut self, _: &mut [Node], voice: Voice, weight: f32, reports: &mut Reports) -> f64 {
        let starting = std::mem::take(&mut self.starting);
        (self.voice, self.resting, self.sought) = (voice, self.clock.is_held(), false);
        if starting || self.resting || !self.clip.timeline().windows.is_empty() {
            self.report_at(self.clock.time, starting, weight, reports);
        }
        self.clock.due(&self.clip.timeline().stops)
    }

    #[inline]
    fn advance(&mut self, _: &mut [Node], span: f64, weight: f32, step: &mut Step) -> Motion {
        let stops = &self.clip.timeline().stops;
        let sweep = self.clock.sweep(span, stops);
        if let Some(stop) = sweep.arrival.filter(|_| !stops.is_empty() || self.clock.mode == Mode::Once) {
            self.report_at(stop, true, weight, &mut step.reports);
            self.starting = self.clock.time != stop;
            step.stirred = true;
        }
        self.motion(&sweep)
    }

    fn leave(&mut self, _: &mut [Node], reports: &mut Reports) {
        let open = std::mem::take(&mut self.open);
        self.report_windows(EventKind::Close, open, 0.0, reports);
    }

    fn progress(&self, _: &[Node]) -> Progress {
        self.clock.progress()
    }

    fn phase(&self, _: &[Node]) -> Start {
        let (timeline, clock) = (self.clip.timeline(), &self.clock);
        let footing = (!timeline.markers.is_empty()).then(|| {
            let (marker, into, length) = timeline.segment(clock.time, clock.backward, clock.length);
            Footing { clip: self.clip.clone(), marker, fraction: into / length }
        });
        Start { phase: clock.phase().fract(), footing, is_first: false }
    }

    #[inline]
    fn plan<'a>(&'a self, _: &'a [Node], weight: f32, plan: &mut Plan<'a>) {
        let (clip, clock) = (&self.clip, &self.clock);
        if plan.rewind == 0.0 || self.resting {
            let velocity = clock.velocity();
            return plan.push(Op::Clip { clip, time: clock.time + velocity * plan.lag, velocity, weight });
        }
        let (ahead, velocity) = (plan.rewind * if clock.backward { -clock.rate } else { clock.rate }, 0.0);
        if (0.0..=clock.length).contains(&(clock.time - ahead)) {
            plan.push(Op::Clip { clip, time: clock.time - ahead, velocity, weight });
        } else {
            // The pass has no past to look at, so its first moment is mirrored.
            plan.push(Op::Clip { clip, time: clock.time, velocity, weight: 2.0 * weight });
            plan.push(Op::Clip {
                clip,
                time: (clock.time + ahead).clamp(0.0, clock.length),
                velocity,
                weight: -weight,
            });
        }
    }
}

state!(Playback { logic: clip, clock, open, voice, starting, finished, resting, sought; other: });
