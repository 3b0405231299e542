//! The node that exchanges its input's left and right.

use std::sync::Arc;

use super::migration::{Likeness, Migration, Pair};
use super::span::Wake;
use super::{
    Behaviour, Compiler, Details, Flow, Kind, Needs, NodeIndex, NodeKind, RecordId, Running, Span, Start, State, Step,
    Tree, state_of, state_or_default,
};
use crate::base::checksum::Checksum;
use crate::base::coder::{Coder, VAST};
use crate::base::error::{Result, check_range};
use crate::base::limits;
use crate::base::origin::{At, Name};
use crate::base::timer::Work;
use crate::clip::Travel;
use crate::def::NodeDef;
use crate::math::INSTANT;
use crate::param::{Scalar, Type};
use crate::plan::{Op, Plan};
use crate::play::motion::Motion;
use crate::play::playback::EventGate;
use crate::retarget::Mirror;

#[derive(Clone, Debug)]
pub(crate) struct MirrorNode {
    pub(super) mirror: Arc<Mirror>,
    pub(super) by: Scalar,
    pub(super) fade_seconds: f64,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct MirrorState {
    /// How much of the mirror image shows, how fast that is changing, and what it is going to: 0 or 1.
    share: f64,
    rate: f64,
    goal: f64,
}

impl MirrorState {
    /// Whether it shows its image, or is about to.
    pub(super) fn shows_image(&self) -> bool {
        self.goal > 0.5
    }

    fn finish_if_due(&mut self) {
        if self.due() <= INSTANT {
            (self.share, self.rate) = (self.goal, 0.0);
        }
    }
}

impl MirrorNode {
    pub(super) fn compile(
        compiler: &mut Compiler,
        node: NodeIndex,
        (by, fade_seconds): (&Name, &At<f64>),
        input: &NodeDef,
    ) -> Option<Kind> {
        compiler.check(fade_seconds, Self::check_fade(fade_seconds.value));
        let rig = &compiler.tables.rig;
        let mirror = compiler.mirror.get_or_insert_with(|| Arc::new(Mirror::new(rig))).clone();
        let by = Scalar::new(compiler.expression(by, Type::Flag));
        compiler.node(input, Some(node));
        Some(Kind::Mirror(Self { mirror, by, fade_seconds: fade_seconds.value }))
    }

    pub(super) fn check_fade(seconds: f64) -> Result<()> {
        check_range("`fade`", seconds, 0.0..=limits::STEP_SECONDS)
    }

    /// `twice` is twice the share of the image: a reflection takes away the sideways part two times over.
    fn reflect(&self, Travel { translation, yaw }: Travel, twice: f64) -> Travel {
        let normal = self.mirror.normal.as_dvec3();
        Travel { translation: translation - normal * (twice * translation.dot(normal)), yaw: yaw * (1.0 - twice) }
    }

    fn goal(&self, step: &Step) -> f64 {
        f64::from(self.by.evaluate(step.params.cells()) != 0.0)
    }
}

impl Tree<'_> {
    /// A travel as reflected by those of these nodes that are mirrors, and show their images or are about to.
    pub(super) fn through_mirrors(self, nodes: impl Iterator<Item = NodeIndex>, travel: Travel) -> Travel {
        nodes.fold(travel, |travel, node| match &self.tables[node].kind {
            Kind::Mirror(mirror) => match self.run.find(node).map(|id| &self.run[id].state) {
                Some(State::Mirror(state)) if state.shows_image() => mirror.reflect(travel, 2.0),
                _ => travel,
            },
            _ => travel,
        })
    }
}

impl Behaviour for MirrorNode {
    const WORK: Work = Work::Mirror;

    fn noun(&self) -> &'static str {
        "a mirror"
    }

    fn start(&self, id: RecordId, flow: Flow, at: &Start, step: &mut Step) {
        let goal = self.goal(step);
        step.run[id].state = State::Mirror(MirrorState { share: goal, rate: 0.0, goal });
        step.start_inputs(id, flow, |_| at);
    }

    fn resolve(&self, id: RecordId, flow: Flow, step: &mut Step) {
        let goal = self.goal(step);
        let state = state_of!(&mut step.run[id].state, Mirror);
        *state = if self.fade_seconds == 0.0 {
            MirrorState { share: goal, rate: 0.0, goal }
        } else {
            let rate = (flow.speed / self.fade_seconds.max(INSTANT)).copysign(goal - state.share);
            MirrorState { rate, goal, ..*state }
        };
        state.finish_if_due();
        step.resolve_inputs(id, flow);
    }

    fn adjust(&self, id: RecordId, step: &mut Step) {
        step.adjust_subtree(id);
    }

    fn schedule(&self, _: RecordId, _: EventGate, _: &mut Step) -> Needs {
        Needs { reads: self.by.reads(), ..Needs::default() }
    }

    fn motion(&self, id: RecordId, span: Span, step: &mut Step) -> Motion {
        let motion = step.mix_motion(id, span);
        let before = *state_of!(&step.run[id].state, Mirror);
        let mut after = before;
        after.tick(span.seconds, &mut Wake::default());
        Motion { travel: self.reflect(motion.travel, before.share + after.share), ..motion }
    }

    fn plan<'a>(&'a self, id: RecordId, weight: f32, tree: Tree<'a>, plan: &mut Plan<'a>) {
        let (state, input) = (state_of!(&tree.run[id].state, Mirror), tree.run[id].first_input);
        let share = (state.share - state.rate * plan.rewind).clamp(0.0, 1.0) as f32;
        if share == 0.0 {
            return tree.plan(input, weight, plan);
        }
        plan.add_apart(weight, |plan| {
            tree.plan(input, 1.0, plan);
            plan.push(Op::Normalize);
            plan.push(Op::Mirror { mirror: &self.mirror, share });
        });
    }

    fn details<'a>(&'a self, _: NodeIndex, _: Option<RecordId>, _: Tree<'a>) -> Details<'a> {
        NodeKind::Mirror.into()
    }

    fn code(&self, state: State, coder: &mut impl Coder) -> State {
        let MirrorState { share, rate, goal } = state_or_default!(state, Mirror);
        State::Mirror(MirrorState {
            share: coder.number("a mirror's share", share, 0.0..=1.0),
            rate: coder.derived("a mirror's rate", rate, -VAST..=VAST),
            goal: coder.derived("a mirror's goal", goal, 0.0..=1.0),
        })
    }

    fn likeness(&self) -> Option<Likeness<'_>> {
        Some(Likeness::Within("mirror", ""))
    }

    fn take_over(&self, pair: Pair, migration: &mut Migration) -> Option<RecordId> {
        let id = migration.add(pair.node, migration.old.run[pair.old].state);
        migration.add_inputs(id, pair.place);
        Some(id)
    }
}

impl Running for MirrorState {
    #[inline(always)]
    fn is_timed(&self) -> bool {
        true
    }

    #[inline(always)]
    fn due(&self) -> f64 {
        if self.rate == 0.0 { f64::INFINITY } else { (self.goal - self.share) / self.rate }
    }

    #[inline(always)]
    fn tick(&mut self, span: f64, _: &mut Wake) {
        if self.rate != 0.0 {
            self.share = (self.share + self.rate * span).clamp(0.0, 1.0);
            self.finish_if_due();
        }
    }

    fn add_to(&self, sum: &mut Checksum) {
        sum.numbers(&[self.share, self.rate, self.goal]);
    }
}
