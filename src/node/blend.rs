//! A 1D or 2D blend: weights from parameters, and inputs kept in step.
//!
//! The shared phase is not stored. Each input runs at the rate that takes it through its own segment (a pass, or the
//! stretch between two markers) in the same time as the others, so one that pauses or reverses never jumps.

use std::sync::Arc;

use glam::DVec2;

use super::blend_space::BlendSpace;
use super::step::{Beat, Flow, Footing, Motion, Passes, Progress, Reports, Start, Step, Voice};
use super::{Behaviour, Kind, Node, advance_weighted, heaviest, sooner};
use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::clip::Clip;
use crate::param::{Scalar, SlotSet};
use crate::plan::Plan;
use crate::state::{assign_by_clone, state};

#[derive(Clone, Debug)]
pub(crate) struct Blend {
    pub space: Arc<BlendSpace>,
    pub position: [Scalar; 2],
    /// The position that the inputs' weights are for.
    weighed_at: Option<DVec2>,
    /// The first clip under it with markers, whose cycle all share.
    marked: Option<Clip>,
    /// Seconds that the present segment takes at speed 1. None if no input is in step.
    segment_seconds: Option<f64>,
    passes: Passes,
    passes_a_second: f64,
    /// `passes` comes from an earlier version of the graph, and is where it starts.
    resumed: bool,
}

fn share(input: &Node) -> f32 {
    input.weight.value as f32
}

fn marked_clip(input: &Node) -> Option<&Clip> {
    match &input.kind {
        Kind::Clip(playback) => Some(&playback.clip).filter(|clip| clip.syncs() && !clip.timeline().markers.is_empty()),
        Kind::Blend(blend) => blend.marked.as_ref(),
        _ => None,
    }
}

impl Blend {
    pub fn new(space: BlendSpace, position: [Scalar; 2], inputs: &[Node]) -> Result<Self> {
        let mut all_marked = inputs.iter().filter_map(marked_clip);
        let marked = all_marked.next().cloned();
        let differs = |first: &Clip| all_marked.find(|other| first.timeline().shift_to(other.timeline()).is_none());
        if let Some((first, other)) = marked.as_ref().zip(marked.as_ref().and_then(differs)) {
            let cycle = |clip: &Clip| {
                let names = clip.timeline().markers[..clip.timeline().cycle].iter().map(|marker| &*marker.name);
                format!("`{}` has {}", clip.name(), names.collect::<Vec<_>>().join(", "))
            };
            let (first, other) = (cycle(first), cycle(other));
            return Err(Error::invalid(format!(
                "a blend's clips need the same cycle of markers: {first}, and {other}"
            )));
        }
        let (weighed_at, segment_seconds, passes, passes_a_second, resumed) = Default::default();
        let space = Arc::new(space);
        Ok(Self { space, position, weighed_at, marked, segment_seconds, passes, passes_a_second, resumed })
    }

    pub fn resume(&mut self, old: &Self) {
        (self.passes, self.resumed) = (old.passes, true);
    }

    /// Goes on from the phase of a node that has become one of its inputs.
    pub fn resume_from(&mut self, old: &Node) {
        (self.passes, self.resumed) = (Passes::new(old.phase().phase), true);
    }

    pub(super) fn catch_up(&mut self, seconds: f64) {
        self.passes.add(seconds * self.passes_a_second);
    }

    /// The slots that it reads, if time does not move it.
    pub(super) fn reads_at_rest(&self) -> Option<SlotSet> {
        (self.passes_a_second == 0.0).then(|| self.position.iter().map(Scalar::reads).collect())
    }

    pub fn is_resumed(&self) -> bool {
        self.resumed
    }

    /// Seconds that an input's segment takes at its own speed, if it is one that this blend keeps in step.
    #[inline(always)]
    fn pace(&self, input: &Node) -> Option<f64> {
        let seconds = match &input.kind {
            _ if input.own_speed() == 0.0 || marked_clip(input).is_some() != self.marked.is_some() => None,
            Kind::Clip(playback) if playback.clip.syncs() => {
                Some(playback.segment_length()).filter(|&length| length > 0.0)
            }
            Kind::Blend(blend) => blend.segment_seconds,
            _ => None,
        };
        let speed = input.own_speed().abs();
        seconds.map(|seconds| if speed == 1.0 { seconds } else { seconds / speed.clamp(1e-12, limits::SPEED) })
    }

    fn weigh(&mut self, inputs: &mut [Node], slots: &[f64]) {
        let position = DVec2::new(self.position[0].refresh(slots), self.position[1].refresh(slots));
        if self.weighed_at.replace(position) == Some(position) {
            return;
        }
        inputs.iter_mut().for_each(|input| input.weight.value = 0.0);
        self.space.weigh(position, |index, weight| inputs[index].weight.value = weight);
        let total: f64 = inputs.iter().map(|input| input.weight.value).sum();
        if total > 0.0 {
            inputs.iter_mut().for_each(|input| input.weight.value /= total);
        } else {
            inputs[self.space.nearest(position)].weight.value = 1.0;
        }
    }

    /// Finds the weights and the segment's length, here and in nested blends.
    fn tune(&mut self, inputs: &mut [Node], flow: Flow, slots: &[f64]) {
        self.weigh(inputs, slots);
        let (mut weighted, mut weights, mut plain, mut count) = (0.0, 0.0, 0.0, 0.0);
        for input in inputs {
            let flow = input.inside(flow, slots);
            match &mut input.kind {
                Kind::Clip(playback) => playback.steer(flow.speed),
                Kind::Blend(blend) => blend.tune(&mut input.inputs, flow, slots),
                _ => {}
            }
            let pace = self.pace(input);
            input.in_step = pace.is_some();
            if let Some(seconds) = pace {
                (weighted, weights) = (weighted + seconds * input.weight.value, weights + input.weight.value);
                (plain, count) = (plain + seconds, count + 1.0);
            }
        }
        self.segment_seconds = (count > 0.0).then(|| if weights > 1e-30 { weighted / weights } else { plain / count });
    }

    /// Whether an input in step would fire events if it were let.
    fn has_events(input: &Node) -> bool {
        match &input.kind {
            Kind::Clip(playback) => !playback.clip.timeline().events.is_empty(),
            Kind::Blend(_) => Self::speaker(&input.inputs).is_some(),
            _ => false,
        }
    }

    /// The one input in step that fires events.
    fn speaker(inputs: &[Node]) -> Option<&Node> {
        heaviest(inputs.iter().filter(|input| share(input) > 0.0 && input.in_step && Self::has_events(input)))
    }
}

impl Behaviour for Blend {
    fn start(&mut self, inputs: &mut [Node], flow: Flow, at: &Start, step: &mut Step) {
        let resumed = std::mem::take(&mut self.resumed) && at.is_first;
        let mut at = if resumed { Start { phase: self.passes.phase(), footing: None, ..*at } } else { at.clone() };
        if let Some(clip) = &self.marked {
            let cycle = clip.timeline().cycle;
            let given =
                at.footing.as_ref().and_then(|footing| Some((footing.marker_in(clip)? % cycle, footing.fraction)));
            let segments = at.phase * cycle as f64;
            let (marker, fraction) = given.unwrap_or((segments as usize % cycle, segments.fract()));
            if given.is_some() {
                at.phase = (marker as f64 + fraction) / cycle as f64;
            }
            at.footing = Some(Footing { clip: clip.clone(), marker, fraction });
        } else {
            at.footing = None;
        }
        self.passes = if resumed { self.passes } else { Passes::new(at.phase) };
        let unmarked = Start { footing: None, ..at.clone() };
        for input in inputs {
            let at = if marked_clip(input).is_some() { &at } else { &unmarked };
            input.start(Flow { beat: None, ..flow }, at, step);
        }
    }

    fn settle(&mut self, inputs: &mut [Node], flow: Flow, step: &mut Step) {
        // A blend that is given a beat has been tuned by the one that gives it.
        if flow.beat.is_none() {
            self.tune(inputs, flow, step.params.slots());
        }
        let own = self.segment_seconds.map(|seconds| Beat { segments_a_second: flow.speed.abs() / seconds });
        let beat = flow.beat.or(own);
        let cycle = self.marked.as_ref().map_or(1, |clip| clip.timeline().cycle);
        self.passes_a_second = beat.map_or(0.0, |beat| beat.segments_a_second / cycle as f64);
        for input in inputs {
            let beat = beat.filter(|_| input.in_step);
            input.settle(Flow { beat, ..flow }, step);
        }
    }

    fn depart(&mut self, inputs: &mut [Node], voice: Voice, weight: f32, reports: &mut Reports) -> f64 {
        let speaker = Self::speaker(inputs).map(|speaker| speaker.key);
        let mut due = f64::INFINITY;
        for input in inputs {
            let muted = (voice.muted || speaker != Some(input.key)) && input.in_step;
            let voice = Voice { muted, ..voice.under(share(input)) };
            due = sooner(due, input.depart(voice, weight * share(input), reports));
        }
        due
    }

    fn advance(&mut self, inputs: &mut [Node], span: f64, weight: f32, step: &mut Step) -> Motion {
        self.catch_up(span);
        advance_weighted(inputs, share, span, weight, step)
    }

    fn progress(&self, inputs: &[Node]) -> Progress {
        if self.segment_seconds.is_none() {
            return heaviest(inputs).map_or(Progress::DONE, Node::progress);
        }
        Progress { passes: self.passes.total(), passes_a_second: self.passes_a_second, ends_in: f64::INFINITY }
    }

    fn phase(&self, inputs: &[Node]) -> Start {
        match heaviest(inputs.iter().filter(|input| input.in_step)) {
            Some(leader) if self.marked.is_some() => Start { phase: self.passes.phase(), ..leader.phase() },
            Some(leader) => leader.phase(),
            None => heaviest(inputs).map(Node::phase).unwrap_or_default(),
        }
    }

    fn plan<'a>(&'a self, inputs: &'a [Node], weight: f32, plan: &mut Plan<'a>) {
        inputs.iter().for_each(|input| input.plan(weight * share(input), plan));
    }
}

assign_by_clone!(DVec2);
state!(Blend { logic: segment_seconds, passes, passes_a_second, resumed; other: space, position, weighed_at, marked });
