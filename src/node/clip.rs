//! The node that plays one clip, and what the step does for every playback, a play's too.

use super::migration::{Likeness, Migration, Pair};
use super::plays::Play;
use super::run::{Held, held_by, held_by_mut};
use super::{
    Behaviour, Compiler, Cycle, Details, Flow, Kind, NodeIndex, NodeKind, Note, RecordId, Room, Running, Segment,
    Start, State, Step, Tables, Tree, state_of, state_or_default,
};
use crate::base::checksum::Checksum;
use crate::base::coder::Coder;
use crate::base::timer::Work;
use crate::clip::Clip;
use crate::def::ClipSource;
use crate::plan::Plan;
use crate::play::clock::Mode;
use crate::play::event::{Event, EventKind};
use crate::play::playback::{EventGate, Playback, Report};
use crate::play::progress::Progress;
use crate::play::sync::Phase;

#[derive(Clone, Debug)]
pub(crate) struct ClipNode {
    pub clip: Clip,
    pub mode: Mode,
}

impl ClipNode {
    pub(super) fn compile(compiler: &mut Compiler, source: &ClipSource, mode: Mode) -> Option<Kind> {
        let clip = compiler.clip(source)?;
        compiler.note_playing(&clip, mode);
        if let Some(window) = clip.marks().windows.iter().find(|window| mode == Mode::Once && window.spans_seam()) {
            let (window, name) = (&window.name, clip.name());
            let cause = format!(
                "window `{window}` of clip `{name}` ends before it begins, as only a loop's can, and the clip plays once"
            );
            compiler.warn(&compiler.here(), cause);
        }
        Some(Kind::Clip(Self { clip, mode }))
    }

    #[inline(always)]
    pub(super) fn segment_length(&self, playback: &Playback) -> f64 {
        playback.segment_length(&self.clip.marks().segment_lengths, self.clip.seconds())
    }
}

impl Behaviour for ClipNode {
    const WORK: Work = Work::Clip;

    fn noun(&self) -> &'static str {
        "a clip"
    }

    fn room(&self, _: &[Room]) -> Room {
        let marks = self.clip.marks();
        let events = 2 * (marks.events.len() + marks.windows.len()) + usize::from(self.mode == Mode::Once);
        Room { events, ..Room::with_all(&[]) }
    }

    fn start(&self, id: RecordId, flow: Flow, at: &Start, step: &mut Step) {
        let sought = step.run.notes.take(step.run[id].node, Note::StartSeconds).filter(|_| at.is_first);
        step.run[id].state = State::Clip(Playback::start(&self.clip, self.mode, flow.speed, &at.phase, sought));
    }

    #[inline(always)]
    fn resolve(&self, id: RecordId, flow: Flow, step: &mut Step) {
        step.steer(id, flow.speed).clock.rate = flow.speed.abs();
    }

    fn progress(&self, id: RecordId, tree: Tree) -> Progress {
        state_of!(&tree.run[id].state, Clip).progress(&self.clip)
    }

    fn phase(&self, id: RecordId, tree: Tree) -> Phase {
        state_of!(&tree.run[id].state, Clip).phase(&self.clip)
    }

    fn is_in_window(&self, id: RecordId, name: &str, tree: Tree) -> bool {
        state_of!(&tree.run[id].state, Clip).is_in_window(&self.clip, name)
    }

    fn cycle(&self) -> Option<Cycle<'_>> {
        let marked = Some(&self.clip).filter(|clip| !clip.marks().markers.is_empty());
        (self.clip.syncs() && self.clip.seconds() > 0.0).then_some(Cycle { marked })
    }

    #[inline(always)]
    fn measure(&self, id: RecordId, flow: Flow, step: &mut Step) -> Option<Segment> {
        let seconds = self.segment_length(step.steer(id, flow.speed));
        Some(Segment { seconds, has_events: !self.clip.marks().events.is_empty() })
    }

    #[inline(always)]
    fn keep_step(&self, id: RecordId, _: Flow, segments_a_second: f64, step: &mut Step) {
        let playback = state_of!(&mut step.run[id].state, Clip);
        playback.clock.rate = segments_a_second * self.segment_length(playback);
    }

    fn plan<'a>(&'a self, id: RecordId, weight: f32, tree: Tree<'a>, plan: &mut Plan<'a>) {
        state_of!(&tree.run[id].state, Clip).plan(&self.clip, weight, plan);
    }

    fn details<'a>(&'a self, node: NodeIndex, _: Option<RecordId>, tree: Tree<'a>) -> Details<'a> {
        let kind = match self.mode {
            Mode::Loop => NodeKind::Loop,
            Mode::Once => NodeKind::Once,
            Mode::PingPong => NodeKind::PingPong,
        };
        Details { clips: vec![(&self.clip, tree.seconds(node), 1.0)], ..kind.into() }
    }

    fn code(&self, state: State, coder: &mut impl Coder) -> State {
        let playback: Playback = state_or_default!(state, Clip);
        State::Clip(playback.code(&self.clip, self.mode, coder))
    }

    fn likeness(&self) -> Option<Likeness<'_>> {
        Some(Likeness::Within("clip", self.clip.name()))
    }

    fn take_over(&self, pair: Pair, migration: &mut Migration) -> Option<RecordId> {
        let old = migration.old.tree().clip(pair.old).clone();
        let playback = state_of!(&mut migration.old.run[pair.old].state, Clip).hand_over(&old, &self.clip, self.mode);
        Some(migration.add(pair.node, State::Clip(playback)))
    }
}

impl Playback {
    /// Adds the clip's pose at the moment that the plan describes.
    #[inline(always)]
    pub(super) fn plan<'a>(&self, clip: &'a Clip, weight: f32, plan: &mut Plan<'a>) {
        if plan.rewind == 0.0 || self.clock.is_resting {
            plan.push_clip(clip, self.clock.time, weight);
        } else {
            self.plan_earlier(clip, weight, plan);
        }
    }

    fn plan_earlier<'a>(&self, clip: &'a Clip, weight: f32, plan: &mut Plan<'a>) {
        if plan.rewind < 0.0 {
            return plan.push_clip(clip, self.ahead(clip, -plan.rewind).clock.time, weight);
        }
        let (time, length) = (self.clock.time, clip.seconds());
        let since = plan.rewind * if self.clock.backward { -self.clock.rate } else { self.clock.rate };
        if (0.0..=length).contains(&(time - since)) {
            plan.push_clip(clip, time - since, weight);
        } else {
            // The pass has no past to look at, so its first moment is mirrored.
            plan.push_clip(clip, time, 2.0 * weight);
            plan.push_clip(clip, (time + since).clamp(0.0, length), -weight);
        }
    }
}

/// Spans move a playback themselves, since it needs its clip.
impl Running for Playback {
    fn add_to(&self, sum: &mut Checksum) {
        Playback::add_to(self, sum);
    }
}

impl Tables {
    /// The clip that a playback's record plays: its node's, or else its play's.
    #[inline(always)]
    pub(super) fn clip_of<'a>(&'a self, node: NodeIndex, id: RecordId, plays: &'a Held<Play>) -> &'a Clip {
        match &self[node].kind {
            Kind::Clip(node) => &node.clip,
            _ => &held_by(plays, id).expect("a playback is a clip node's or a play's").clip,
        }
    }
}

impl Step<'_> {
    /// Gives a playback its direction from `speed`.
    #[inline(always)]
    pub(super) fn steer(&mut self, id: RecordId, speed: f64) -> &mut Playback {
        let record = &mut self.run.records[id.0 as usize];
        let playback = state_of!(&mut record.state, Clip);
        if playback.clock.needs_steering(speed) {
            playback.steer(self.tables.clip_of(record.node, id, &self.run.plays), speed);
            self.needs_instant = true;
        }
        playback
    }

    /// Gives a playback its gate, reports what it begins at this instant, and says whether it has root motion.
    #[inline(always)]
    pub(super) fn schedule_playback(
        &mut self,
        id: RecordId,
        gate: EventGate,
        weight: impl FnOnce(Tree) -> f32,
    ) -> bool {
        let record = &mut self.run.records[id.0 as usize];
        let clip = self.tables.clip_of(record.node, id, &self.run.plays);
        let moves = clip.has_root_motion();
        if state_of!(&mut record.state, Clip).set_gate(clip, gate) {
            self.with_reports(id, weight(self.tree()), Playback::report_start);
        }
        moves
    }

    /// Turns what a playback reports into events with this weight. A play's are marked as its own, and only its first
    /// ending gets through.
    #[inline(never)]
    pub(super) fn with_reports(&mut self, id: RecordId, weight: f32, work: impl FnOnce(&mut Playback, &Clip, Report)) {
        let record = &mut self.run.records[id.0 as usize];
        let (node, playback) = (&self.tables[record.node], state_of!(&mut record.state, Clip));
        // A section may end where its clip does.
        let repeats = held_by(&self.run.plays, id).is_some_and(|play| play.repeated(&playback.clock).is_some());
        let (clip, mut play) = match (&node.kind, held_by_mut(&mut self.run.plays, id)) {
            (_, Some(Play { clip, id, ending, .. })) => (&*clip, Some((*id, ending))),
            (Kind::Clip(node), None) => (&node.clip, None),
            (_, None) => return,
        };
        let outgoing = playback.gate.is_outgoing();
        work(playback, clip, &mut |kind, name, data| {
            let mut event = Event { weight, outgoing, data: data.clone(), ..Event::new(kind, name, self.seconds) };
            if let Some((id, ending)) = &mut play {
                if kind == EventKind::Finished {
                    if ending.is_some() || repeats {
                        return;
                    }
                    **ending = Some(kind);
                }
                (event.play, event.node_name) = (Some(*id), node.name.clone());
            }
            self.tables.pools.events.push(self.events, Event { clip: Some(clip.clone()), ..event });
        });
    }
}
