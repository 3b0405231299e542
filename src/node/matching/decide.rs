//! One search: reading the goal, choosing what plays until the next, and how that is steered.

use glam::{DVec3, Vec2, Vec3Swizzles};

use super::{Controls, MatchState, Parts};
use crate::clip::Travel;
use crate::matching::{AHEAD, Features, Filter, Goal, INTERVAL, Moment, Request, Spot, Turn, Wish, raised};
use crate::math::{Fnv, unit_random};
use crate::node::switch::Change;
use crate::node::{Flow, Kind, NodeIndex, RecordId, Start, State, Step, Tree, state_of};
use crate::param::Scalar;
use crate::play::fade::{Ease, Fade};
use crate::play::sync::Phase;

/// The seconds over which a take's velocity at one moment is measured.
const MOMENT: f64 = 1.0 / 60.0;

/// What a search starts from.
pub(crate) struct Search {
    pub now: Moment,
    /// The features of that moment, and those that are looked for.
    pub own: Features,
    pub query: Features,
    pub wish: Wish,
    pub filter: Filter,
}

/// How to read the parameters at some point of a step.
#[derive(Clone, Copy)]
struct Inputs<'a> {
    tree: Tree<'a>,
    node: NodeIndex,
    cells: &'a [f64],
    /// The character's travel since the step began.
    travel: Travel,
}

impl<'a> Inputs<'a> {
    fn of(id: RecordId, step: &'a Step) -> Self {
        Self { tree: step.tree(), node: step.run[id].node, cells: step.params.cells(), travel: step.travel }
    }

    /// In the character's present frame, and as the mirrors above have it. A direction is not moved by the travel.
    fn vector(self, axes: &[Scalar; 3], is_direction: bool) -> Vec2 {
        let given = DVec3::from(axes.each_ref().map(|axis| axis.evaluate(self.cells)));
        let offset = if is_direction { given } else { given - self.travel.translation };
        let now = Travel { translation: Travel::turn(-self.travel.yaw, offset), yaw: 0.0 };
        let level = self.tree.through_mirrors(self.tree.tables.upward(self.node), now).translation.as_vec3().xz();
        if level.is_finite() { level.clamp(Vec2::splat(-1e15), Vec2::splat(1e15)) } else { Vec2::ZERO }
    }
}

impl Parts {
    fn request(&self, inputs: Inputs) -> Request {
        let Controls { goal, facing, follow, response, .. } = &self.controls;
        Request {
            goal: match &goal[..] {
                [a, b, c] => Goal::Path([a, b, c].map(|point| inputs.vector(point, false))),
                velocity => Goal::Velocity(inputs.vector(&velocity[0], true)),
            },
            facing: facing.as_ref().map_or(Vec2::ZERO, |facing| inputs.vector(facing, true)),
            capsule: follow.as_ref().map_or(Vec2::ZERO, |capsule| inputs.vector(capsule, false)),
            half_life: response.evaluate(inputs.cells).clamp(0.01, 10.0) as f32,
            filter: self.filter(inputs.cells),
        }
    }

    fn filter(&self, cells: &[f64]) -> Filter {
        let mut filter = Filter::default();
        for (tag, [when, bias]) in self.controls.tags.iter().enumerate() {
            filter.holding |= u32::from(when.evaluate(cells) != 0.0) << tag;
            filter.biases[tag] = bias.evaluate(cells).clamp(-100.0, 100.0) as f32;
        }
        filter
    }

    fn phase(&self, moment: Moment) -> Phase {
        let seconds = self.data.takes[moment.take].clip.seconds();
        Phase::at(if moment.seconds < seconds { moment.seconds / seconds } else { 0.0 })
    }

    /// Its state as it starts, and where its takes start: in the pose that it is handed, or else already under way.
    pub(super) fn first(&self, id: RecordId, at: &Start, step: &Step) -> (MatchState, Start) {
        let (data, inputs, level) = (&*self.data, Inputs::of(id, step), step.workspace.poser.scratch.level);
        let request @ Request { goal, filter, .. } = self.request(inputs);
        let wanted = if let Goal::Velocity(velocity) = goal { velocity } else { Vec2::ZERO };
        let velocity = at.phase.pose.as_ref().and_then(|pose| pose.velocity()).unwrap_or(wanted);
        let wish = data.wish(&request, velocity, 0.0);
        let best = |pose: Features| data.best(level, (&data.query(pose, &wish), &filter));
        let first = best(match &at.phase.pose {
            Some(pose) => data.features_of(pose, raised(wish.velocity, 0.0)),
            None => data.features(best(data.mean())),
        });
        // Each character searches at its own times, so that a crowd's searches are spread over the frames.
        let share = 1.0 - 0.99 * f64::from(unit_random(Fnv::START.number(step.seed).0));
        let state = MatchState { until: INTERVAL * share, velocity: wish.velocity, ..MatchState::default() };
        (state, Start { given: self.place(first), ..at.at(self.phase(first)) })
    }

    fn search(&self, inputs: Inputs, state: &MatchState, now: Moment) -> Search {
        let (request, own) = (self.request(inputs), self.data.features(now));
        let speed = own.path()[0][0].length() / AHEAD[0];
        let wish = self.data.wish(&request, Turn::by(-state.turned).level(state.velocity), speed);
        Search { now, own, query: self.data.query(own, &wish), wish, filter: request.filter }
    }

    /// The search that it would make between two steps.
    pub fn search_now(&self, id: RecordId, tree: Tree, cells: &[f64]) -> Option<Search> {
        let (State::Match(state), (_, now)) = (&tree.run[id].state, self.playing(id, tree)?) else { return None };
        Some(self.search(Inputs { tree, node: tree.run[id].node, cells, travel: Travel::default() }, state, now))
    }

    pub(super) fn decide(&self, id: RecordId, flow: Flow, step: &mut Step) {
        let Some((choice, now)) = self.playing(id, step.tree()) else { return };
        let (data, mut state, inputs) = (&*self.data, *state_of!(&step.run[id].state, Match), Inputs::of(id, step));
        let Search { own, query, wish, filter, .. } = self.search(inputs, &state, now);
        let jump = data.next(step.workspace.poser.scratch.level, (now, &own), (&query, &filter));
        let (next, path) = jump.map_or((now, own.path()), |next| (next, data.features(next).path()));
        let amount = self.controls.steer.evaluate(inputs.cells).clamp(0.0, 10.0) as f32;
        let (tempo, steering) = data.steer((next, path), &wish, state.tempo, amount);

        // Steering starts by making up for the jump in the root's velocity.
        let mut from = Spot { at: Turn::by(-state.turned).level(state.steering[1].at), ..state.steering[1] };
        if jump.is_some() && amount > 0.0 {
            let [old, new] = [(now, state.tempo), (next, tempo)]
                .map(|(moment, tempo)| data.travel(moment, MOMENT).scaled(tempo / MOMENT as f32));
            from = Spot { at: from.at + old.at - new.at, yaw: from.yaw + old.yaw - new.yaw };
        }
        (state.tempo, state.velocity, state.steering) = (tempo, wish.velocity, [from, steering]);
        step.run[id].state = State::Match(state);
        if let (Some(next), Kind::Chooser(chooser)) = (jump, &step.tables[self.choice].kind) {
            let fade = Fade::new(self.controls.fade_seconds, Ease::Inertial);
            let change = Change { target: self.place(next), fade, phase: self.phase(next) };
            step.change(chooser, choice, change, state.flow_below(flow));
        }
    }
}
