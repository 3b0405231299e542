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
    /// As in the clip's marks.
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
        let marks = node.clip.marks();
        Some(Self {
            segment_lengths: marks.segment_lengths[..].into(),
            seconds: node.clip.seconds(),
            is_in_step: can_keep_step,
            has_events: !marks.events.is_empty(),
            has_windows: !marks.windows.is_empty(),
        })
    }

    #[inline(always)]
    fn segment_length(&self, playback: &Playback) -> f64 {
        playback.segment_length(&self.segment_lengths, self.seconds)
    }
}

/// What the clips that have weight come to. A sum of two is the same in either order.
#[derive(Default)]
struct Tally {
    count: u16,
    /// Over those in step, the sums of their weighted segments and of their weights.
    seconds: f64,
    weight: f64,
    /// Of those in step that have events, the weight of the one that fires them, and of the heaviest other.
    speaker: f64,
    rival: f64,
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
            if clip.has_events {
                // Which is which cannot be predicted, so it is worked out and not branched on.
                let own = weight * f64::from(record.flags.has(Flags::SPEAKS));
                (self.speaker, self.rival) =
                    (self.speaker + own, if self.rival < weight - own { weight - own } else { self.rival });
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
                Some([left, right]) => tally.give(left, records, clips) && tally.give(right, records, clips),
                None => {
                    let weights = self.weights_at(position, &mut step.workspace.weights);
                    weights.iter().copied().enumerate().all(|weighted| tally.give(weighted, records, clips))
                }
            };
        if !are_given || tally.count != own.weighted || (tally.rival > 0.0 && tally.rival >= tally.speaker) {
            return false;
        }
        // While none of those in step has weight, their rates depend only on the markers that they are between.
        if tally.weight == 0.0 {
            return self.marked.is_none();
        }
        // Mostly all the weight is in step, which spares a division.
        let speed = own.speed.abs();
        let rate = if tally.weight == 1.0 { speed / tally.seconds } else { speed / (tally.seconds / tally.weight) };
        own.passes_a_second = rate * self.passes_a_segment;
        for (record, clip) in records.iter_mut().zip(clips).filter(|(_, clip)| clip.is_in_step) {
            if let State::Clip(playback) = &mut record.state {
                playback.clock.rate = rate * clip.segment_length(playback);
            }
        }
        true
    }
}
