//! A start, a stop or a turn that keeps pace with a character which the game moves itself.
//!
//! The input is a one-shot clip. This only sets its speed, so its events, windows and progress are as any clip's.

use glam::Vec4;

use super::{
    Behaviour, Compiler, Details, Flow, Kind, Needs, NodeIndex, NodeKind, RecordId, Span, Start, State, Step, Tree,
};
use crate::base::error::Error;
use crate::base::limits;
use crate::base::timer::Work;
use crate::clip::Clip;
use crate::def::{Distance, NodeDef};
use crate::math::INSTANT;
use crate::param::{Scalar, Value};
use crate::plan::Plan;
use crate::play::motion::Motion;
use crate::play::playback::EventGate;

/// The clip has come to rest when it is within this share of its whole distance.
const NEARLY_THERE: f32 = 1e-4;

#[derive(Clone, Debug)]
pub(crate) struct MatchDistance {
    pub(super) distance: Distance,
    pub(super) by: Scalar,
}

impl MatchDistance {
    pub(super) fn compile(
        compiler: &mut Compiler,
        node: NodeIndex,
        (distance, by): (Distance, &Value),
        input: &NodeDef,
    ) -> Option<Kind> {
        let own = Self { distance, by: compiler.scalar(by) };
        let input = compiler.node(input, Some(node))?;
        if let Kind::Clip(input) = &compiler.tables[input].kind
            && input.clip.motion().is_none_or(|path| own.between(path.ends()) == 0.0)
        {
            let lack = match (input.clip.motion(), distance) {
                (None, _) => "has no `root_motion`",
                (_, Distance::Travelled | Distance::Remaining) => "has root motion that ends where it begins",
                (_, Distance::Turned | Distance::TurnRemaining) => "has root motion that does not turn",
            };
            let cause = format!("clip `{}` {lack}, so there is no distance to match", input.clip.name());
            compiler.fail(&by.0, Error::invalid(cause));
        }
        Some(Kind::MatchDistance(own))
    }

    /// The distance between two places on a path, whose yaws are in `w`.
    fn between(&self, [from, to]: [Vec4; 2]) -> f32 {
        match self.distance {
            Distance::Travelled | Distance::Remaining => (to - from).truncate().with_y(0.0).length(),
            Distance::Turned | Distance::TurnRemaining => (to.w - from.w).abs().to_degrees(),
        }
    }

    /// The clip's time at the present distance, and whether that is the end of its travel.
    fn wanted(&self, clip: &Clip, cells: &[f64]) -> (f64, bool) {
        let Some(path) = clip.motion() else { return (0.0, true) };
        let ([first, last], by) = (path.ends(), self.by.evaluate(cells) as f32);
        let whole = self.between([first, last]);
        let (time, has_arrived) = if matches!(self.distance, Distance::Remaining | Distance::TurnRemaining) {
            let least = NEARLY_THERE * whole;
            (path.time_when(|at| by.abs().max(least) - self.between([at, last])), by.abs() <= least)
        } else {
            let most = (1.0 - NEARLY_THERE) * whole;
            (path.time_when(|at| self.between([first, at]) - by.abs().min(most)), by.abs() >= most)
        };
        ((time - clip.start()).max(0.0).min(clip.seconds()), has_arrived)
    }

    /// The speed that takes the clip to where it is wanted by the end of the step. It never goes back.
    fn speed(&self, input: RecordId, flow: Flow, step: &Step) -> f64 {
        let State::Clip(playback) = &step.run[input].state else { return flow.speed };
        if flow.is_outgoing || flow.speed <= 0.0 {
            return flow.speed.max(0.0);
        }
        let ((time, has_arrived), left) =
            (self.wanted(step.tree().clip(input), step.params.cells()), step.dt - step.seconds);
        // With no time left it keeps its pace, which is the velocity that an inertial fade takes over.
        let catching_up = if left > INSTANT { (time - playback.clock.time) / left } else { playback.clock.rate };
        catching_up.max(if has_arrived { flow.speed } else { 0.0 }).min(limits::SPEED) + 0.0
    }
}

impl Behaviour for MatchDistance {
    const WORK: Work = Work::Clip;

    fn noun(&self) -> &'static str {
        "a distance match"
    }

    fn start(&self, id: RecordId, flow: Flow, at: &Start, step: &mut Step) {
        step.run[id].state = State::Stateless(());
        step.start_inputs(id, Flow { speed: 1.0, ..flow }, |_| at);
        let input = step.run[id].first_input;
        // After a reload the clip is already under way.
        if let (Kind::Clip(node), State::Clip(playback)) =
            (&step.tables[step.run[input].node].kind, &mut step.run[input].state)
            && playback.begins_pass()
        {
            playback.jump(&node.clip, self.wanted(&node.clip, step.params.cells()).0);
        }
    }

    fn resolve(&self, id: RecordId, flow: Flow, step: &mut Step) {
        let input = step.run[id].first_input;
        if step.run[input].is_waiting() {
            step.start_waiting(input, Flow { speed: 1.0, ..flow });
        }
        step.resolve(input, Flow { speed: self.speed(input, flow, step), ..flow });
    }

    /// Its speed holds for one step.
    fn schedule(&self, _: RecordId, _: EventGate, step: &mut Step) -> Needs {
        step.leaves_dirty = true;
        Needs::default()
    }

    fn motion(&self, _: RecordId, _: Span, _: &mut Step) -> Motion {
        Motion::default()
    }

    fn plan<'a>(&'a self, id: RecordId, weight: f32, tree: Tree<'a>, plan: &mut Plan<'a>) {
        tree.plan_inputs(id, weight, plan);
    }

    fn details<'a>(&'a self, _: NodeIndex, _: Option<RecordId>, _: Tree<'a>) -> Details<'a> {
        NodeKind::MatchDistance.into()
    }
}
