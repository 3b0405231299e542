//! A clip held at a point that a parameter chooses, as for an aim offset.

use super::{
    Behaviour, Compiler, Details, Flow, Kind, Needs, NodeIndex, NodeKind, RecordId, Running, Start, State, Step, Tree,
    state_of, state_or_default,
};
use crate::base::checksum::Checksum;
use crate::base::coder::Coder;
use crate::base::timer::Work;
use crate::clip::Clip;
use crate::def::ClipSource;
use crate::param::{Scalar, Value};
use crate::plan::Plan;
use crate::play::playback::EventGate;

#[derive(Clone, Debug)]
pub(crate) struct Scrub {
    pub(super) clip: Clip,
    /// The fraction of the clip's length.
    pub(super) by: Scalar,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ScrubState {
    seconds: f64,
}

impl Scrub {
    pub(super) fn compile(compiler: &mut Compiler, clip: &ClipSource, by: &Value) -> Option<Kind> {
        compiler.check_fraction("a scrub's `by`", by);
        let (clip, by) = (compiler.clip(clip), compiler.scalar(by));
        Some(Kind::Scrub(Self { clip: clip?, by }))
    }
}

impl Behaviour for Scrub {
    const WORK: Work = Work::Clip;

    fn noun(&self) -> &'static str {
        "a scrub"
    }

    fn start(&self, id: RecordId, _: Flow, _: &Start, step: &mut Step) {
        self.adjust(id, step);
    }

    fn adjust(&self, id: RecordId, step: &mut Step) {
        let seconds = self.by.evaluate(step.params.cells()).clamp(0.0, 1.0) * self.clip.seconds();
        step.run[id].state = State::Scrub(ScrubState { seconds });
    }

    fn schedule(&self, _: RecordId, _: EventGate, _: &mut Step) -> Needs {
        Needs { reads: self.by.reads(), ..Needs::default() }
    }

    fn plan<'a>(&'a self, id: RecordId, weight: f32, tree: Tree<'a>, plan: &mut Plan<'a>) {
        plan.push_clip(&self.clip, state_of!(&tree.run[id].state, Scrub).seconds, weight);
    }

    fn code(&self, state: State, coder: &mut impl Coder) -> State {
        let ScrubState { seconds } = state_or_default!(state, Scrub);
        State::Scrub(ScrubState { seconds: coder.derived("a scrub's time", seconds, 0.0..=self.clip.seconds()) })
    }

    fn details<'a>(&'a self, _: NodeIndex, id: Option<RecordId>, tree: Tree<'a>) -> Details<'a> {
        let seconds = id.map_or(0.0, |id| state_of!(&tree.run[id].state, Scrub).seconds);
        Details { clips: vec![(&self.clip, seconds, 1.0)], ..NodeKind::Scrub.into() }
    }
}

impl Running for ScrubState {
    fn add_to(&self, sum: &mut Checksum) {
        sum.numbers(&[self.seconds]);
    }
}
