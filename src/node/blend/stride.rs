//! `match_speed`: the pace at which a blend's feet do not slide.
//!
//! Mixing gaits in step mixes their strides. So the blend takes one mixed stride in the time that the character takes to
//! go that far, wherever its points were put, and past the last of them too. The mixed stride is the weighted
//! sum of the clips' own, corrected by what neighbouring clips were measured to do when mixed evenly.

use std::sync::Arc;

use glam::DVec3;

use super::Blend;
use crate::base::error::Error;
use crate::clip::{Clip, Gait};
use crate::node::{Compiler, Flags, Kind, NodeIndex, Record, RecordId, State, Step, Tables, Tree};

/// The most times its own pace that a blend is made to run at.
const FASTEST: f64 = 4.0;
/// The most pairs of clips that are measured together.
const MOST_PAIRS: usize = 48;

/// Two inputs, and what their even mix adds to the mean of their strides, in a segment.
#[derive(Clone, Copy, Debug)]
pub(in crate::node) struct Pair([usize; 2], DVec3);

/// Measures the pairs of clips in step that are nearest in velocity. A clip with root motion is left out, since that mixes
/// linearly whatever the feet do.
pub(super) fn pairs(tables: &Tables, node: NodeIndex, in_step: &[bool], marked: Option<&Clip>) -> Arc<[Pair]> {
    let clips = tables[node].inputs.iter().enumerate().filter_map(|(place, &input)| match &tables[input].kind {
        Kind::Clip(own) if in_step[place] && own.clip.motion().is_none() => Some((place, &own.clip)),
        _ => None,
    });
    let gaits = Vec::from_iter(
        clips.take(MOST_PAIRS).map(|(place, clip)| (place, clip.ground_velocity(), Gait::new(clip, marked))),
    );
    let pairs = gaits.iter().enumerate().flat_map(|(index, one)| gaits[..index].iter().map(move |other| (one, other)));
    // Clips that go opposite ways are never mixed much.
    let mut pairs = Vec::from_iter(pairs.filter(|(one, other)| one.1.normalize().dot(other.1.normalize()) > -0.9));
    pairs.sort_by(|a, b| a.0.1.distance(a.1.1).total_cmp(&b.0.1.distance(b.1.1)));
    let segments = marked.map_or(1, |clip| clip.marks().cycle) as f64;
    let measured = pairs.into_iter().take(MOST_PAIRS).filter_map(|(one, other)| {
        Some(Pair([one.0, other.0], one.2.stride_gained_with(&other.2)?.as_dvec3() / segments))
    });
    measured.collect()
}

/// Whether a node is a clip whose feet do not pass over the ground.
pub(super) fn stands(tables: &Tables, node: NodeIndex) -> bool {
    match &tables[node].kind {
        Kind::Clip(own) => own.clip.ground_velocity() == glam::Vec3::ZERO,
        // Every clip is measured now, so that no step has to do it.
        Kind::Blend(_) => tables[node].inputs.iter().fold(true, |all, &input| stands(tables, input) & all),
        _ => false,
    }
}

/// How far a node that is in step goes in its present segment.
fn stride(id: RecordId, tree: Tree) -> DVec3 {
    if let (Kind::Clip(own), State::Clip(playback)) = (&tree.node(id).kind, &tree.run[id].state) {
        let way = if playback.clock.backward { -1.0 } else { 1.0 };
        return own.clip.ground_velocity().as_dvec3() * (way * own.segment_length(playback));
    }
    let in_step = tree.run.inputs(id).filter(|&input| tree.run[input].flags.has(Flags::IN_STEP));
    let linear: DVec3 = in_step.map(|input| stride(input, tree) * tree.run[input].weight).sum();
    let Kind::Blend(blend) = &tree.node(id).kind else { return linear };
    // A clip that plays backward is not in the step that was measured.
    let weight = |place: usize| match tree.run.inputs(id).nth(place).map(|input| &tree.run[input]) {
        Some(Record { state: State::Clip(own), weight, flags, .. })
            if flags.has(Flags::IN_STEP) && !own.clock.backward =>
        {
            *weight
        }
        _ => 0.0,
    };
    blend.pairs.iter().fold(linear, |sum, &Pair([a, b], gained)| sum + gained * (4.0 * weight(a) * weight(b)))
}

impl Blend {
    /// Compiles the blend again with `match_speed`, and warns of any input that it cannot measure.
    pub(in crate::node) fn matching_speed(self, compiler: &mut Compiler, node: NodeIndex) -> Option<Self> {
        let (blend, at) = (Self::new(self.space, (self.position, true), compiler.tables, node), compiler.here());
        let blend = compiler.check(&at, blend)?;
        let inputs = &compiler.tables[node].inputs;
        let left_out =
            (0..inputs.len()).find(|&place| !blend.can_keep_step[place] && !stands(compiler.tables, inputs[place]));
        if !blend.can_keep_step.contains(&true) && compiler.has_all_clips() {
            compiler.fail(
                &at,
                Error::invalid("`match_speed` needs a clip in step whose root or feet move over the ground"),
            );
        } else if let Some(place) = left_out.filter(|_| compiler.has_all_clips()) {
            let cause = "it is not a clip or a blend, has `sync: false`, or lacks the others' markers";
            compiler.warn(&at, format!("`match_speed` takes point {} to be standing, since {cause}", place + 1));
        }
        Some(blend)
    }

    /// The seconds that its present segment is to take, given those that it would.
    #[inline(never)]
    pub(super) fn matched(&self, id: RecordId, seconds: f64, step: &Step) -> f64 {
        let (stride, speed) = (stride(id, step.tree()).length(), self.position(step.params.cells()).length());
        if stride > 0.0 { (stride / speed).max(seconds / FASTEST) } else { seconds }
    }
}
