//! Bending root motion, so that a character is on its target as a window closes.
//!
//! Each span compares the target with where the rest of the window would take the character, and makes up its own share
//! of the difference. Shares go by the length of the clip's path, so planted feet stay put, and they add up exactly, so
//! the path is the same at any frame rate.

use std::f64::consts::{PI, TAU};
use std::sync::Arc;

use glam::{DVec3, Vec3};

use super::migration::{Likeness, Migration, Pair};
use super::{
    Behaviour, Compiler, Details, Flow, Kind, Needs, Node, NodeIndex, NodeKind, RecordId, Running, Span, Start, State,
    Step, Tree, state_of, state_or_default,
};
use crate::base::checksum::Checksum;
use crate::base::coder::{Coder, VAST};
use crate::base::error::Error;
use crate::base::timer::Work;
use crate::clip::{Clip, Travel, Window};
use crate::def::WarpDef;
use crate::math::INSTANT;
use crate::param::Vector;
use crate::plan::Plan;
use crate::play::clock::Clock;
use crate::play::motion::Motion;
use crate::play::playback::EventGate;
use crate::rig::Rig;

/// Where a clip stands still, time counts as this many of the rig's sizes of travel a second, and as this many radians.
const CREEP: f64 = 0.02;
const CREEPING_TURN: f64 = 0.5;

#[derive(Clone, Debug)]
pub(crate) struct Warp {
    pub(super) window: Arc<str>,
    pub(super) target: Option<Vector>,
    pub(super) facing: Option<Vector>,
    /// The yaw of the way that the rig faces.
    forward: f64,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct WarpState {
    /// The turn that it has added in this window. The clip's path is not turned with it.
    turned: f64,
    /// Its travel since the window opened, if it has a point that [stands still](is_fixed).
    gone: Travel,
}

/// A point that reads no parameter is not set anew for each step, so it stays where it was as the window opened.
fn is_fixed(point: &Option<Vector>) -> bool {
    point.as_ref().is_some_and(|point| point.0.iter().all(|axis| axis.reads().is_empty()))
}

fn wrapped(radians: f64) -> f64 {
    radians - TAU * ((radians + PI) / TAU).floor()
}

fn yaw_of(direction: DVec3) -> Option<f64> {
    (direction.x.abs() + direction.z.abs() > 1e-9).then(|| libm::atan2(direction.x, direction.z))
}

/// How much of a clip's motion lies between two times, which may be up to a pass outside it: along the ground, up and
/// down, and in turning.
fn progress(clip: &Clip, from: f64, to: f64) -> DVec3 {
    let (from, to, length) = (from.min(to), from.max(to), clip.seconds());
    let passes = [-length, 0.0, length].map(|shift| ((from + shift).max(0.0), (to + shift).min(length)));
    let lengths = passes
        .into_iter()
        .filter(|(from, to)| from < to)
        .filter_map(|(from, to)| Some(clip.motion()?.lengths(clip.start() + from, clip.start() + to)));
    let lengths: DVec3 = lengths.sum();
    let along = lengths.x + CREEP * f64::from(clip.rig().size().max(1e-6)) * (to - from);
    DVec3::new(along, lengths.y + CREEP * along, lengths.z + CREEPING_TURN * (to - from))
}

/// The share of the rest of the window's [progress] that a span has, and the clip's travel after that span. None if the
/// span closes the window.
fn divide(clip: &Clip, clock: &Clock, window: &Window, seconds: f64) -> Option<(DVec3, Travel)> {
    let (way, end) = if clock.backward { (-1.0, window.from) } else { (1.0, window.to) };
    let left = (end - clock.time) * way;
    let left = if left < 0.0 { left + clip.seconds() } else { left };
    let [reached, end] = [clock.rate * seconds, left].map(|gone| clock.time + gone * way);
    (left - clock.rate * seconds > 2.0 * clock.rate * INSTANT).then(|| {
        (progress(clip, clock.time, reached) / progress(clip, clock.time, end), clip.travel_between(reached, end))
    })
}

impl Warp {
    pub(super) fn compile(compiler: &mut Compiler, node: NodeIndex, def: &WarpDef) -> Option<Kind> {
        let [target, facing] =
            [&def.target, &def.facing].map(|point| point.as_ref().map(|point| compiler.vector(point)));
        if target.is_none() && facing.is_none() {
            compiler.fail(&def.window, Error::invalid("a warp needs a `target`, a `facing` or both"));
        }
        compiler.node(&def.input, Some(node));
        if compiler.has_all_clips() {
            let found = compiler.tables.check_window(std::iter::once(node), &def.window.value);
            compiler.check(&def.window, found.map_err(|error| error.context("in the warp's input")));
        }
        if let Some(notes) = &mut compiler.lint_notes {
            notes.warps.push((node, def.window.clone()));
        }
        Some(Kind::Warp(Self::new(&compiler.tables.rig, &def.window.value, target, facing)))
    }

    pub(super) fn new(rig: &Rig, window: &str, target: Option<Vector>, facing: Option<Vector>) -> Self {
        let forward = facing.as_ref().and_then(|_| rig.body()).map_or(Vec3::Z, |body| body.facing);
        Self { window: window.into(), target, facing, forward: yaw_of(forward.as_dvec3()).unwrap_or(0.0) }
    }

    /// The first playback under a node that has the window open.
    fn playback<'a>(&self, id: RecordId, tree: Tree<'a>) -> Option<(RecordId, &'a Window)> {
        match &tree.run[id].state {
            State::Clip(playback) => playback.open_window(tree.clip(id), &self.window).map(|window| (id, window)),
            _ => tree.run.inputs(id).find_map(|input| self.playback(input, tree)),
        }
    }
}

impl Behaviour for Warp {
    const WORK: Work = Work::Mixer;

    fn noun(&self) -> &'static str {
        "a warp"
    }

    fn start(&self, id: RecordId, flow: Flow, at: &Start, step: &mut Step) {
        step.run[id].state = State::Warp(WarpState::default());
        step.start_inputs(id, flow, |_| at);
    }

    fn schedule(&self, id: RecordId, _: EventGate, step: &mut Step) -> Needs {
        let moves = self.playback(id, step.tree()).is_some();
        if !moves {
            step.run[id].state = State::Warp(WarpState::default());
        }
        Needs { moves, ..Needs::default() }
    }

    fn motion(&self, id: RecordId, span: Span, step: &mut Step) -> Motion {
        let (motion, tree, cells) = (step.mix_motion(id, span), step.tree(), step.params.cells());
        let Some((record, window)) = self.playback(id, tree) else { return motion };
        let (node, clock) = (tree.run[id].node, &state_of!(&tree.run[record].state, Clip).clock);
        let divided = divide(tree.clip(record), clock, window, span.seconds);
        let (share, later) = divided.unwrap_or((DVec3::ONE, Travel::default()));
        let between = tree.tables.upward(tree.run[record].node).take_while(|&above| above != node);
        let unbent = motion.travel.then(tree.through_mirrors(between, later));

        let facing = self.facing.as_ref().and_then(|facing| yaw_of(facing.evaluate(cells)));
        let translation = self.target.as_ref().map_or(DVec3::ZERO, |target| target.evaluate(cells));
        let WarpState { turned, gone } = *state_of!(&tree.run[id].state, Warp);
        let given = Travel { translation, yaw: facing.unwrap_or(0.0) - self.forward };
        let mirrored = |travel| tree.through_mirrors(tree.tables.upward(node), travel);
        let seen = |point| if is_fixed(point) { gone.to(mirrored(given)) } else { mirrored(step.travel.to(given)) };
        let goal = Travel { translation: seen(&self.target).translation, yaw: seen(&self.facing).yaw };

        let turn = facing.map_or(0.0, |_| wrapped(goal.yaw - unbent.yaw) * share.z);

        let translation = if self.target.is_some() {
            let [own, whole] = [motion.travel, unbent].map(|travel| Travel::turn(-turned, travel.translation));
            own + (goal.translation - whole) * DVec3::new(share.x, share.y, share.x)
        } else {
            Travel::turn(0.5 * turn, motion.travel.translation)
        };
        let turned = divided.map(|_| wrapped(turned + turn)).filter(|turned| turned.abs() <= TAU).unwrap_or(0.0);
        let travel = Travel { translation, yaw: motion.travel.yaw + turn };
        let gone = divided.filter(|_| is_fixed(&self.target) || is_fixed(&self.facing)).map(|_| gone.then(travel));
        let gone = gone.filter(|gone| gone.numbers().iter().all(|number| number.abs() <= VAST)).unwrap_or_default();
        step.run[id].state = State::Warp(WarpState { turned, gone });
        Motion { travel, weight: 1.0, ..motion }
    }

    fn plan<'a>(&'a self, id: RecordId, weight: f32, tree: Tree<'a>, plan: &mut Plan<'a>) {
        tree.plan_inputs(id, weight, plan);
    }

    fn details<'a>(&'a self, _: NodeIndex, _: Option<RecordId>, _: Tree<'a>) -> Details<'a> {
        NodeKind::Warp.into()
    }

    fn label(&self, _: usize, _: &Node) -> Option<String> {
        Some(self.window.to_string())
    }

    fn code(&self, state: State, coder: &mut impl Coder) -> State {
        let WarpState { turned, gone } = state_or_default!(state, Warp);
        let turned = coder.number("a warp's turn", turned, -TAU..=TAU);
        let [has_gone] = coder.flags([gone != Travel::default()]);
        let gone = if has_gone { gone.code("a warp's travel", coder) } else { Travel::default() };
        State::Warp(WarpState { turned, gone })
    }

    fn likeness(&self) -> Option<Likeness<'_>> {
        Some(Likeness::Within("warp", ""))
    }

    fn take_over(&self, pair: Pair, migration: &mut Migration) -> Option<RecordId> {
        let id = migration.add(pair.node, migration.old.run[pair.old].state);
        migration.add_inputs(id, pair.place);
        Some(id)
    }
}

impl Running for WarpState {
    fn add_to(&self, sum: &mut Checksum) {
        sum.numbers(&[self.turned]);
        sum.numbers(&self.gone.numbers());
    }
}
