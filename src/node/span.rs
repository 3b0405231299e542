//! A span: finding how long it can be, taking its root motion, and moving every clock and fade on by it.

use super::step::NEARLY_DUE;
use super::{Behaviour, Flags, RecordId, Running, Span, State, Step, Tree, of_kind, of_state};
use crate::base::timer::Work;
use crate::clip::Clip;
use crate::math::INSTANT;
use crate::play::motion::Motion;
use crate::play::playback::{Playback, Report};

/// The most seconds for which nodes go unasked, so that counting those down stays far more exact than [`NEARLY_DUE`].
const LONGEST_QUIET: f64 = 60.0;

/// What ticking has left to be done.
#[derive(Default)]
pub(super) struct Wake {
    /// Something has ended, so an instant follows the span.
    pub now: bool,
    /// Something can be tidied away, which is left to the next step.
    pub next_step: bool,
}

/// What lies ahead of a span, up to some horizon.
#[derive(Clone, Copy)]
pub(super) struct Outlook {
    /// The seconds until something is due, or anything above the horizon if nothing is by then.
    pub due: f64,
    /// As `due`, leaving out the clips' stops.
    pub nodes_due: f64,
    /// Every clock falls short of its next stop, and so need not be asked again.
    pub all_glide: bool,
}

/// What a span has ended on, from the least to do to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Arrival {
    Nothing,
    /// Stops that clips [only pass](Playback::only_passes_stops), such as footsteps.
    PassedStops,
    /// Something that needs an instant.
    Instant,
}

/// As `f64::min`, in one instruction. The first is never NaN.
#[inline(always)]
fn sooner(seconds: f64, other: f64) -> f64 {
    if other < seconds { other } else { seconds }
}

impl Step<'_> {
    /// Looks `horizon` seconds ahead. Whatever is due by then is worked out afresh, so that it does not depend on what
    /// earlier steps skipped.
    #[inline(always)]
    pub(super) fn next_due(&mut self, horizon: f64) -> Outlook {
        let (tree, mut clips_due, mut all_glide) = (self.tree(), f64::INFINITY, true);
        for (id, record) in tree.run.playbacks() {
            let State::Clip(Playback { clock, .. }) = &record.state else { continue };
            if !clock.falls_short(horizon) {
                all_glide = false;
                if !clock.is_resting {
                    clips_due = sooner(clips_due, clock.due(tree.clip(id).track()));
                }
            }
        }
        let mut nodes_due = if self.params.has_firings() { self.firings_due() } else { f64::INFINITY };
        self.workspace.alarms.clear();
        if self.run.quiet_seconds < horizon + 2.0 * NEARLY_DUE {
            nodes_due = sooner(nodes_due, self.timed_due());
        }
        Outlook { due: sooner(clips_due, nodes_due), nodes_due, all_glide }
    }

    /// Sets the alarms, and returns the seconds until one of those or anything else but a clip is due.
    #[inline(never)]
    fn timed_due(&mut self) -> f64 {
        let (tree, mut due) = (Tree { tables: self.tables, run: self.run }, f64::INFINITY);
        for (id, record) in tree.run.timed() {
            due = sooner(due, of_state!(&record.state, state => Running::due(state)));
            if record.flags.has(Flags::WATCHES) {
                let alarm = of_kind!(&tree.node(id).kind, node => node.alarm(id, tree));
                self.workspace.alarms.push((id, alarm));
                due = sooner(due, alarm);
            }
        }
        self.run.quiet_seconds = sooner(LONGEST_QUIET, due);
        due
    }

    /// Moves every record on, and reports what the clips have arrived at.
    #[inline(always)]
    pub(super) fn tick(&mut self, span: f64, all_glide: bool) -> Arrival {
        let before = self.workspace.poser.timer.switch(Work::Clip);
        self.run.quiet_seconds -= span;
        let (playbacks, timed) = self.run.playbacks_and_timed_mut();
        let mut wake = Wake::default();
        timed
            .iter_mut()
            .for_each(|record| of_state!(&mut record.state, state => Running::tick(state, span, &mut wake)));
        let arrival = if all_glide {
            for record in playbacks {
                if let State::Clip(playback) = &mut record.state {
                    playback.clock.glide(span);
                }
            }
            Arrival::Nothing
        } else {
            self.sweep_playbacks(span)
        };
        for &(id, _) in self.workspace.alarms.iter().filter(|(_, alarm)| alarm - span <= INSTANT) {
            of_state!(&mut self.run[id].state, state => Running::ring(state));
        }
        if arrival != Arrival::Nothing {
            self.report_each(self.run.root, 1.0, Playback::has_arrived, Playback::report_arrival);
        }
        self.leaves_dirty |= wake.next_step;
        self.workspace.poser.timer.switch(before);
        if wake.now { Arrival::Instant } else { arrival }
    }

    /// Moves the playbacks on by a span in which some may reach a stop.
    #[inline(never)]
    fn sweep_playbacks(&mut self, span: f64) -> Arrival {
        let (count, mut arrival) = (self.run.playbacks().len(), Arrival::Nothing);
        for (record, id) in self.run.records[..count].iter_mut().zip((0..).map(RecordId)) {
            let State::Clip(playback) = &mut record.state else { continue };
            if playback.clock.falls_short(span) {
                playback.clock.glide(span);
            } else if !playback.clock.is_resting {
                let clip = self.tables.clip_of(record.node, id, &self.run.plays);
                if playback.sweep(clip, span) {
                    arrival = arrival.max(if playback.only_passes_stops(clip) {
                        Arrival::PassedStops
                    } else {
                        Arrival::Instant
                    });
                }
            }
        }
        arrival
    }

    /// Has the playbacks that `has_news` picks `report`, in tree order. `weight` is the product of the shares from the
    /// root down.
    pub(super) fn report_each(
        &mut self,
        id: RecordId,
        weight: f32,
        has_news: impl Fn(&Playback) -> bool + Copy,
        report: impl Fn(&mut Playback, &Clip, Report) + Copy,
    ) {
        if let State::Clip(playback) = &self.run[id].state {
            if has_news(playback) {
                self.with_reports(id, weight, report);
            }
            return;
        }
        let mut inputs = self.run.cursor(id);
        while let Some(input) = inputs.next(self.run) {
            if !matches!(&self.run[input].state, State::Clip(playback) if !has_news(playback)) {
                self.report_each(input, weight * self.tree().share(id, input), has_news, report);
            }
        }
    }

    /// A node's root motion over a span that is about to pass. Subtrees that have none are not visited.
    #[inline(always)]
    pub(super) fn motion(&mut self, id: RecordId, span: Span) -> Motion {
        if self.run[id].flags.has(Flags::MOVES) { self.motion_now(id, span) } else { Motion::default() }
    }

    fn motion_now(&mut self, id: RecordId, span: Span) -> Motion {
        if let State::Clip(playback) = &self.run[id].state {
            return playback.motion(self.tree().clip(id), span.seconds);
        }
        let kind = &self.tables[self.run[id].node].kind;
        let before = self.workspace.poser.timer.switch(kind.work());
        let motion = of_kind!(kind, node => node.motion(id, span, self));
        self.workspace.poser.timer.switch(before);
        motion
    }

    /// The inputs' motion, mixed by their shares.
    pub(super) fn mix_motion(&mut self, id: RecordId, span: Span) -> Motion {
        let (mut motion, mut inputs) = (Motion::default(), self.run.cursor(id));
        while let Some(input) = inputs.next(self.run) {
            // A clip with no share adds nothing. Other nodes are still asked, since hooks and fades under them listen.
            let share = self.run[input].weight as f32;
            if share > 0.0 || !matches!(self.run[input].state, State::Clip(_)) {
                motion.add(self.motion(input, span), share);
            }
        }
        motion
    }
}
