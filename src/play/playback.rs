//! A clip being played: its clock, events, windows and root motion. Clip nodes and slots both use it.

use std::sync::Arc;

use super::clock::{Clock, Mode, Track};
use super::event::EventKind;
use super::motion::Motion;
use super::progress::Progress;
use super::sync::{MarkerPosition, Phase};
use crate::base::checksum::Checksum;
use crate::base::coder::Coder;
use crate::clip::{Clip, EventData, Travel, Window};

/// Which of a clip's reports get through to the host. The nodes above the clip decide.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct EventGate(u8);

impl EventGate {
    /// An input above the clip has weight 0. It fires no events and opens no windows.
    const SILENT: u8 = 1;
    /// Another input of its blend fires the events.
    const MUTED: u8 = 2;
    /// It is fading out. It opens no windows, and its events are marked.
    const OUTGOING: u8 = 4;

    fn with(self, bit: u8, is_set: bool) -> Self {
        Self(if is_set { self.0 | bit } else { self.0 })
    }

    pub fn silent_if(self, is_silent: bool) -> Self {
        self.with(Self::SILENT, is_silent)
    }

    pub fn outgoing_if(self, is_outgoing: bool) -> Self {
        self.with(Self::OUTGOING, is_outgoing)
    }

    /// Unlike the other two, this can also open the gate.
    pub fn muted(self, is_muted: bool) -> Self {
        Self(self.0 & !Self::MUTED).with(Self::MUTED, is_muted)
    }

    pub fn is_muted(self) -> bool {
        self.0 & Self::MUTED != 0
    }

    pub fn is_outgoing(self) -> bool {
        self.0 & Self::OUTGOING != 0
    }

    pub fn is_silent(self) -> bool {
        self.0 & Self::SILENT != 0
    }

    fn passes_events(self) -> bool {
        self.0 & (Self::SILENT | Self::MUTED) == 0
    }

    pub fn passes_windows(self) -> bool {
        self.0 & (Self::SILENT | Self::OUTGOING) == 0
    }
}

/// What a playback has yet to report at this instant.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Unreported {
    #[default]
    Nothing,
    /// The events that begin a pass, which fire after the instant's transitions.
    Start,
    /// The stop that the last span ended on.
    Arrival,
    /// The end of a loop, and after the transitions its start, where the clock now is.
    Wrap,
}

/// Takes each of a playback's reports.
pub(crate) type Report<'a> = &'a mut dyn FnMut(EventKind, &Arc<str>, &EventData);

/// The state of a clip that is playing. Its methods are given the clip, which it does not keep.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Playback {
    pub clock: Clock,
    /// One bit for each window that has reported `Open` and not yet `Close`.
    open: u64,
    /// The clock's [stretch](Clock::stretch), by which a blend finds the time between the markers round it.
    stretch: u32,
    pub gate: EventGate,
    unreported: Unreported,
    /// It has reported reaching the end where it now stands.
    has_finished: bool,
    /// The host has moved its clock since the last instant.
    pub was_sought: bool,
}

impl Clip {
    #[inline]
    pub(crate) fn track(&self) -> Track<'_> {
        Track { length: self.seconds(), stops: &self.marks().stops }
    }
}

impl Playback {
    /// Starts at `seconds` if that is given, and otherwise at `phase`.
    pub fn start(clip: &Clip, mode: Mode, speed: f64, phase: &Phase, seconds: Option<f64>) -> Self {
        let track = clip.track();
        let mut clock = Clock::new(mode, speed, phase.fraction, track);
        match seconds.or_else(|| time_at(clip, phase.marker.as_ref()?, clock.backward)) {
            Some(time) => {
                clock = Clock::new(mode, speed, 0.0, track);
                clock.seek(time, track);
            }
            None => clock.snap(track),
        }
        clock.steer(speed, track);
        let (open, gate, has_finished, was_sought) = Default::default();
        let stretch = clock.stretch(track) as u32;
        Self { clock, open, stretch, gate, unreported: Unreported::Start, has_finished, was_sought }
    }

    /// Moves the clock with no events and no root motion.
    pub fn seek(&mut self, clip: &Clip, time: f64) {
        self.clock.seek(time, clip.track());
        self.clock.is_resting &= self.clock.is_held(clip.track());
        self.stretch = self.clock.stretch(clip.track()) as u32;
        (self.unreported, self.was_sought) = (Unreported::Nothing, true);
        self.has_finished = self.clock.is_held(clip.track());
    }

    /// As [`seek`](Self::seek), but the events at that time fire, as they do where a clip starts.
    pub fn jump(&mut self, clip: &Clip, time: f64) {
        self.seek(clip, time);
        self.unreported = Unreported::Start;
    }

    /// Its successor on a new version of its clip. That takes over the open windows that both versions have.
    pub fn hand_over(&mut self, old: &Clip, new: &Clip, mode: Mode) -> Self {
        let mut clock = self.clock.moved_to(old.track(), mode, new.track());
        clock.is_resting &= clock.is_held(new.track());
        let (stretch, has_finished) =
            (clock.stretch(new.track()) as u32, self.has_finished && clock.is_held(new.track()));
        let mut successor = Self { clock, open: 0, stretch, has_finished, was_sought: false, ..*self };
        for (index, window) in old.marks().windows.iter().enumerate() {
            let mut windows = new.marks().windows.iter().enumerate();
            let kept = windows.position(|(own_index, own)| {
                own.name == window.name && successor.open >> own_index & 1 == 0 && own.holds(clock.time, clock.backward)
            });
            if let Some(kept) = kept.filter(|_| self.open >> index & 1 == 1) {
                successor.open |= 1 << kept;
                self.open ^= 1 << index;
            }
        }
        successor
    }

    /// Takes its direction from `speed`.
    pub fn steer(&mut self, clip: &Clip, speed: f64) {
        self.clock.steer(speed, clip.track());
        self.stretch = self.clock.stretch(clip.track()) as u32;
        self.has_finished &= self.clock.is_held(clip.track());
    }

    /// The clip time from the marker behind the clock to the one ahead or, with no markers, the clip's `seconds`.
    /// `lengths` are its clip's [`segment_lengths`](crate::clip::Marks::segment_lengths).
    #[inline(always)]
    pub fn segment_length(&self, lengths: &[f64], seconds: f64) -> f64 {
        lengths.get(self.stretch as usize).copied().unwrap_or(seconds)
    }

    /// Moves on by a span that [gliding](Clock::glide) does not cover. Says whether it has arrived at something that
    /// [`report_arrival`](Self::report_arrival) is to report.
    pub fn sweep(&mut self, clip: &Clip, span: f64) -> bool {
        let track = clip.track();
        let arrival = self.clock.sweep(span, track).arrival.filter(|_| self.clock.reports(track));
        self.stretch = self.clock.stretch(track) as u32;
        if let Some(stop) = arrival {
            self.unreported = if stop == self.clock.time { Unreported::Arrival } else { Unreported::Wrap };
        }
        arrival.is_some()
    }

    #[inline]
    pub fn has_arrived(&self) -> bool {
        matches!(self.unreported, Unreported::Arrival | Unreported::Wrap)
    }

    /// Whether it has wrapped or started, and has yet to [report](Self::report_start) that.
    #[inline]
    pub fn begins_pass(&self) -> bool {
        self.unreported == Unreported::Start
    }

    /// Whether reaching a stop means only its events and a new segment: it has no window to open and no end to rest at.
    #[inline]
    pub fn only_passes_stops(&self, clip: &Clip) -> bool {
        self.clock.mode != Mode::Once && clip.marks().windows.is_empty()
    }

    /// Reports the stop that it [has arrived](Self::has_arrived) at. This comes before the instant's transitions.
    pub fn report_arrival(&mut self, clip: &Clip, report: Report) {
        let has_wrapped = self.unreported == Unreported::Wrap;
        let stop = if has_wrapped { clip.seconds() - self.clock.time } else { self.clock.time };
        self.report_at(clip, stop, true, report);
        self.unreported = if has_wrapped { Unreported::Start } else { Unreported::Nothing };
    }

    /// Takes the gate for the coming spans, and says whether [`report_start`](Self::report_start) may have anything to say.
    #[inline]
    pub fn set_gate(&mut self, clip: &Clip, gate: EventGate) -> bool {
        (self.gate, self.was_sought) = (gate, false);
        self.clock.is_resting = self.clock.is_held(clip.track());
        self.begins_pass() || self.clock.is_resting || !clip.marks().windows.is_empty()
    }

    /// Reports what begins at this instant, after its transitions: a pass, or a change to the open windows.
    pub fn report_start(&mut self, clip: &Clip, report: Report) {
        let begins_pass = std::mem::replace(&mut self.unreported, Unreported::Nothing) == Unreported::Start;
        self.report_at(clip, self.clock.time, begins_pass, report);
    }

    /// Reports what is at `time`: windows that close, the events if it `fires`, windows that open, and the end.
    fn report_at(&mut self, clip: &Clip, time: f64, fires: bool, report: Report) {
        let marks = clip.marks();
        let windows = if self.gate.passes_windows() { &marks.windows[..] } else { &[] };
        // A window through the seam has no other side to reach in a clip that has come to its end.
        let holds = |window: &Window| window.holds(time, self.clock.backward) && !self.clock.is_held(clip.track());
        let holds = windows.iter().map(|window| u64::from(holds(window)));
        let inside = holds.enumerate().fold(0, |bits, (index, holds)| bits | holds << index);
        report_windows(clip, EventKind::Close, self.open & !inside, report);
        if fires && self.gate.passes_events() {
            marks.events_at(time).iter().for_each(|event| report(EventKind::Clip, &event.name, &event.data));
        }
        report_windows(clip, EventKind::Open, inside & !self.open, report);
        self.open = inside;
        if self.clock.mode == Mode::Once && self.clock.is_held(clip.track()) && !self.has_finished {
            self.has_finished = true;
            report(EventKind::Finished, clip.shared_name(), &EventData::new());
        }
    }

    #[inline]
    pub fn has_open_windows(&self) -> bool {
        self.open != 0
    }

    pub fn close_windows(&mut self, clip: &Clip, report: Report) {
        report_windows(clip, EventKind::Close, std::mem::take(&mut self.open), report);
    }

    /// Whether a window of this name has reported `Open`, and not yet `Close`.
    pub fn has_open(&self, clip: &Clip, name: &str) -> bool {
        self.open_window(clip, name).is_some()
    }

    /// The first such window.
    pub fn open_window<'a>(&self, clip: &'a Clip, name: &str) -> Option<&'a Window> {
        let mut windows = clip.marks().windows.iter().enumerate();
        windows.find(|(index, window)| self.open >> index & 1 == 1 && *window.name == *name).map(|(_, window)| window)
    }

    /// Whether the clock is inside a window of this name, whatever the gate.
    pub fn is_in_window(&self, clip: &Clip, name: &str) -> bool {
        let holds = |window: &Window| window.holds(self.clock.time, self.clock.backward) && *window.name == *name;
        clip.marks().windows.iter().any(holds) && !self.clock.is_held(clip.track())
    }

    /// As it will be after `span` more seconds, with nothing reported.
    pub fn ahead(mut self, clip: &Clip, span: f64) -> Self {
        if span > 0.0 {
            self.clock.sweep(span, clip.track());
        }
        self
    }

    /// The root motion of the next `span` seconds.
    pub fn motion(&self, clip: &Clip, span: f64) -> Motion {
        let Some(path) = clip.motion() else { return Motion::default() };
        let at = |time: f64| path.at(clip.start() + time);
        let mut later = self.clock;
        let wraps = later.sweep(span, clip.track()).wraps;
        let mut reached = at(later.time);
        if wraps > 0 {
            let pass = at(clip.seconds());
            let pass = if later.backward { pass.to(Travel::default()) } else { pass };
            reached = pass.repeated(wraps).then(reached);
        }
        Motion { travel: at(self.clock.time).to(reached), weight: 1.0, joint: Some(path.joint as u16) }
    }

    pub fn progress(&self, clip: &Clip) -> Progress {
        self.clock.progress(clip.track())
    }

    pub fn phase(&self, clip: &Clip) -> Phase {
        let (marks, clock) = (clip.marks(), &self.clock);
        let marker = (!marks.markers.is_empty()).then(|| {
            let (passed, into, length) = marks.segment(clock.time, clock.backward, clip.seconds());
            MarkerPosition { clip: clip.clone(), passed, fraction: into / length }
        });
        Phase { fraction: clock.phase(clip.track()).fract(), marker, pose: None }
    }

    /// Between steps, it has reported all but perhaps its start.
    pub fn code(self, clip: &Clip, mode: Mode, coder: &mut impl Coder) -> Self {
        let (gate, windows) = (self.gate, clip.marks().windows.len() as u32);
        let [is_silent, is_muted, is_outgoing, begins_pass, has_finished, was_sought, has_open] = coder.flags([
            gate.is_silent(),
            gate.is_muted(),
            gate.is_outgoing(),
            self.begins_pass(),
            self.has_finished,
            self.was_sought,
            self.has_open_windows(),
        ]);
        let clock = self.clock.code(mode, clip.track(), coder);
        let open = if has_open { coder.any_whole(self.open) } else { 0 };
        coder.require(open.unbounded_shr(windows) == 0, "a window is open that its clip does not have");
        Self {
            clock,
            open,
            stretch: clock.stretch(clip.track()) as u32,
            gate: EventGate::default().silent_if(is_silent).muted(is_muted).outgoing_if(is_outgoing),
            unreported: if begins_pass { Unreported::Start } else { Unreported::Nothing },
            has_finished,
            was_sought,
        }
    }

    pub fn add_to(&self, sum: &mut Checksum) {
        let Self { clock, open, gate, unreported, has_finished, was_sought, stretch: _ } = *self;
        clock.add_to(sum);
        sum.word(open);
        sum.bytes(&[gate.0, unreported as u8, has_finished.into(), was_sought.into()]);
    }
}

fn report_windows(clip: &Clip, kind: EventKind, mut bits: u64, report: Report) {
    while bits != 0 {
        let window = &clip.marks().windows[bits.trailing_zeros() as usize];
        report(kind, &window.name, &window.data);
        bits &= bits - 1;
    }
}

/// The time at which `clip` is at the same point between its markers, if it has such a marker.
fn time_at(clip: &Clip, position: &MarkerPosition, backward: bool) -> Option<f64> {
    let (marks, length) = (clip.marks(), clip.seconds());
    let marker = marks.markers[position.marker_in(clip)?].time;
    let into = position.fraction * marks.segment(marker, backward, length).2;
    let time = if backward { marker - into } else { marker + into }.rem_euclid(length);
    Some(if backward && time == 0.0 { length } else { time })
}
