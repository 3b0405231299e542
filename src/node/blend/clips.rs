//! Resolving a blend whose inputs are all clips, when only its weights and their rates change.
//!
//! That is what a played character's blends do on nearly every step. The clips' records then lie side by side after the
//! blend's own, so two short loops do what [`measure`](super::Behaviour::measure) and `drive` would, to the same bits.

use super::Blend;
use crate::node::{Flags, Flow, Kind, NodeIndex, Record, RecordId, State, Step, Tables, state_of};
use crate::play::playback::Playback;

/// What a blend keeps of an input that is a clip.
#[derive(Debug)]
pub(super) struct ClipInput {
    /// As in the clip's timeline.
    segment_lengths: Box<[f64]>,
    seconds: f64,
    /// [`Flags::IN_STEP`], if it can keep step.
    flags: Flags,
    has_events: bool,
}

impl ClipInput {
    /// None unless the node is a clip.
    pub fn new(tables: &Tables, input: NodeIndex, can_keep_step: bool) -> Option<Self> {
        let Kind::Clip(node) = &tables[input].kind else { return None };
        let timeline = node.clip.timeline();
        Some(Self {
            segment_lengths: timeline.segment_lengths[..].into(),
            seconds: node.clip.seconds(),
            flags: if can_keep_step { Flags::IN_STEP } else { Flags::NONE },
            has_events: !timeline.events.is_empty(),
        })
    }

    #[inline(always)]
    fn segment_length(&self, playback: &Playback) -> f64 {
        playback.segment_length(&self.segment_lengths, self.seconds)
    }
}

impl Blend {
    /// Resolves it, unless it finds more to do than setting numbers. It then returns false, to be resolved in full.
    #[inline(always)]
    pub(super) fn resolve_clips(&self, id: RecordId, flow: Flow, step: &mut Step) -> bool {
        let Some(clips) = self.clips.as_deref() else { return false };
        let position = self.position(step.params.cells());
        let Some((own, records)) = step.run.with_next(id, clips.len()) else { return false };
        let own = state_of!(&mut own.state, Blend);
        // The weights are for no position until all have been set.
        own.weighed_at.x = f64::NAN;
        let rate = match self.space.neighbours(position.x) {
            Some([left, right]) => set_weights(clips, records, flow, |place| match place {
                _ if place == left.0 => left.1,
                _ if place == right.0 => right.1,
                _ => 0.0,
            }),
            None => {
                let weights = self.weights_at(position, &mut step.workspace.weights);
                set_weights(clips, records, flow, |place| weights[place])
            }
        };
        let Some(rate) = rate else { return false };
        (own.weighed_at, own.passes_a_second) = (position, rate / self.segments);
        for (record, clip) in records.iter_mut().zip(clips) {
            if let State::Clip(playback) = &mut record.state {
                let is_in_step = clip.flags.has(Flags::IN_STEP);
                playback.clock.rate = if is_in_step { rate * clip.segment_length(playback) } else { flow.speed.abs() };
            }
        }
        true
    }
}

/// Gives each clip its weight, and returns the segments that those in step go through in a second. It gives up where
/// the nodes would have to be scheduled: a clip starts, turns, has a speed, or begins or ceases to be heard.
#[inline(always)]
fn set_weights(
    clips: &[ClipInput],
    records: &mut [Record],
    flow: Flow,
    weight_of: impl Fn(usize) -> f64,
) -> Option<f64> {
    let (mut weighted, mut weights, mut plain, mut count) = (0.0, 0.0, 0.0, 0.0);
    // The weight of the heaviest clip in step that has events, whether that one speaks, and whether any does.
    let (mut most, mut heaviest_speaks, mut any_speaks) = (0.0, false, false);
    for (place, (record, clip)) in records.iter_mut().zip(clips).enumerate() {
        let State::Clip(playback) = &record.state else { return None };
        let weight = weight_of(place);
        if record.flags.among(Flags::IN_STEP.and(Flags::HAS_SPEED)) != clip.flags
            || (weight as f32 > 0.0) != (record.weight as f32 > 0.0)
            || (flow.is_new && playback.clock.needs_steering(flow.speed))
        {
            return None;
        }
        record.weight = weight;
        if clip.flags.has(Flags::IN_STEP) {
            let seconds = clip.segment_length(playback);
            (weighted, weights, plain, count) =
                (weighted + seconds * weight, weights + weight, plain + seconds, count + 1.0);
            if clip.has_events {
                any_speaks |= record.flags.has(Flags::SPEAKS);
                if weight > most {
                    (most, heaviest_speaks) = (weight, record.flags.has(Flags::SPEAKS));
                }
            }
        }
    }
    let keeps_speaker = if most > 0.0 { heaviest_speaks } else { !any_speaks };
    let rate =
        || if count > 0.0 { flow.speed.abs() / super::mean_seconds((weighted, weights), (plain, count)) } else { 0.0 };
    keeps_speaker.then(rate)
}
