//! Adjusting a blend whose inputs are all clips, when only its weights and their rates change.
//!
//! That is what a played character's blends do on nearly every step. The clips' records lie side by side, so two short
//! loops do what [`measure`](super::Behaviour::measure) and `drive` would, to the same bits.

use super::{Blend, LEAST_WEIGHT};
use crate::node::{Flags, Kind, NodeIndex, Record, RecordId, State, Step, Tables, state_of};
use crate::play::playback::Playback;

/// What a blend keeps of an input that is a clip.
#[derive(Debug)]
pub(super) struct ClipInput {
    /// As in the clip's timeline.
    segment_lengths: Box<[f64]>,
    seconds: f64,
    is_in_step: bool,
    has_events: bool,
    pub has_windows: bool,
}

impl ClipInput {
    /// None unless the node is a clip.
    pub fn new(tables: &Tables, input: NodeIndex, can_keep_step: bool) -> Option<Self> {
        let Kind::Clip(node) = &tables[input].kind else { return None };
        let timeline = node.clip.timeline();
        Some(Self {
            segment_lengths: timeline.segment_lengths[..].into(),
            seconds: node.clip.seconds(),
            is_in_step: can_keep_step,
            has_events: !timeline.events.is_empty(),
            has_windows: !timeline.windows.is_empty(),
        })
    }

    #[inline(always)]
    fn segment_length(&self, playback: &Playback) -> f64 {
        playback.segment_length(&self.segment_lengths, self.seconds)
    }
}

/// What the clips that have weight come to, taken in the order of the inputs.
#[derive(Default)]
struct Tally {
    count: u16,
    /// Over those in step, the sums of their weighted segments and of their weights.
    seconds: f64,
    weight: f64,
    /// The weight of the heaviest in step that has events, and whether another has been firing them.
    heaviest: f64,
    changes_speaker: bool,
}

impl Tally {
    /// Gives the clip at `place` its weight, unless that is 0. It fails for one that was not heard until now, or that
    /// has too little weight to tell.
    #[inline(always)]
    fn give(&mut self, (place, weight): (usize, f64), records: &mut [Record], clips: &[ClipInput]) -> bool {
        let (record, clip) = (&mut records[place], &clips[place]);
        let State::Clip(playback) = &record.state else { return false };
        if weight <= LEAST_WEIGHT || record.weight <= LEAST_WEIGHT {
            return weight == 0.0;
        }
        (record.weight, self.count) = (weight, self.count + 1);
        if clip.is_in_step {
            (self.seconds, self.weight) = (self.seconds + clip.segment_length(playback) * weight, self.weight + weight);
            if clip.has_events && weight > self.heaviest {
                (self.heaviest, self.changes_speaker) = (weight, !record.flags.has(Flags::SPEAKS));
            }
        }
        true
    }
}

impl Blend {
    /// Adjusts a [plain](super::BlendState::is_plain) blend whose clips go on being heard as they were. Otherwise it
    /// returns false, and may have set some of the weights.
    #[inline(always)]
    pub(super) fn adjust_clips(&self, id: RecordId, step: &mut Step) -> bool {
        let Some(clips) = self.clips.as_deref() else { return false };
        let position = self.position(step.params.cells());
        let (own, records) = step.run.with_playbacks(id, clips.len());
        let own = state_of!(&mut own.state, Blend);
        let mut tally = Tally::default();
        let are_given = own.is_plain
            && match self.space.neighbours(position.x) {
                Some([left, right]) => {
                    let [first, second] = if left.0 <= right.0 { [left, right] } else { [right, left] };
                    tally.give(first, records, clips) && tally.give(second, records, clips)
                }
                None => {
                    let weights = self.weights_at(position, &mut step.workspace.weights);
                    weights.iter().copied().enumerate().all(|weighted| tally.give(weighted, records, clips))
                }
            };
        if !are_given || tally.count != own.weighted || tally.changes_speaker {
            return false;
        }
        // While none of those in step has weight, their rates do not depend on the position.
        if tally.weight > 0.0 {
            // Mostly all the weight is in step, which spares a division.
            let speed = own.speed.abs();
            let rate = if tally.weight == 1.0 { speed / tally.seconds } else { speed / (tally.seconds / tally.weight) };
            own.passes_a_second = rate * self.passes_a_segment;
            for (record, clip) in records.iter_mut().zip(clips).filter(|(_, clip)| clip.is_in_step) {
                if let State::Clip(playback) = &mut record.state {
                    playback.clock.rate = rate * clip.segment_length(playback);
                }
            }
        }
        true
    }
}
