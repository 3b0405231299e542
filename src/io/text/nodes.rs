//! A file's nodes to descriptions.

use super::reader::{Reader, is_text};
use super::syntax::{self, Leaf, Node};
use crate::base::error::Error;
use crate::base::origin::At;
use crate::builtin::TwoBoneIk;
use crate::def::Interrupt;
use crate::def::{
    Choice, ChoiceOptions, ClipSource, Distance, FromStates, LayerDef, MatchDef, NodeDef, Shape, SlotsDef,
    StateMachineDef, Transition, WarpDef,
};
use crate::io::expansion::Extent;
use crate::io::jobs::{JobKinds, Role};
use crate::param::Value;
use crate::plan::Combine;
use crate::play::blend_space::Blend2dKind;
use crate::play::clock::Mode;
use crate::play::fade::{Ease, Fade};

pub(super) struct NodeReader<'r, 'a> {
    pub reader: &'r mut Reader<'a>,
    pub jobs: &'r JobKinds,
    /// The subgraphs that the tree being read uses.
    pub uses: Vec<String>,
}

impl<'a> NodeReader<'_, 'a> {
    pub fn tree(&mut self, top: &Node<'a>) -> (NodeDef, Extent) {
        let before = self.reader.bytes;
        (self.node(top), Extent { bytes: self.reader.bytes - before, uses: std::mem::take(&mut self.uses) })
    }

    /// With the wrappers that some of its fields stand for.
    fn node(&mut self, node: &Node<'a>) -> NodeDef {
        let plain = self.plain(node);
        match *node {
            Node::Blend1D { match_speed: true, .. } | Node::Blend2D { match_speed: true, .. } => plain.match_speed(),
            Node::Select { fade, .. }
            | Node::Random { fade, .. }
            | Node::Sequence { fade, .. }
            | Node::Slots { fade, .. } => self.fade_by(fade).into_iter().fold(plain, NodeDef::fade_by),
            _ => plain,
        }
    }

    fn plain(&mut self, node: &Node<'a>) -> NodeDef {
        let reader = &mut *self.reader;
        reader.bytes += "Rest".len();
        let shape = match node {
            Node::Rest => return NodeDef::rest(),
            Node::Loop(clip) => Shape::Clip(ClipSource::Named(reader.name(clip)), Mode::Loop),
            Node::Once(clip) => Shape::Clip(ClipSource::Named(reader.name(clip)), Mode::Once),
            Node::PingPong(clip) => Shape::Clip(ClipSource::Named(reader.name(clip)), Mode::PingPong),
            Node::Scrub { clip, by } => Shape::Scrub(ClipSource::Named(reader.name(clip)), reader.value(by)),
            Node::Speed { by, input } => Shape::Speed(reader.value(by), self.node(input)),
            Node::Named { name, input } => Shape::Named(reader.name(name), self.node(input)),
            Node::Prefixed { by, input } => Shape::Prefixed(reader.name(by), self.node(input)),
            Node::Mirror { by, fade, input } => Shape::Mirror {
                by: reader.name(by),
                fade_seconds: fade.map_or(At::new(0.0), |fade| reader.get(fade)),
                input: self.node(input),
            },
            Node::Warp { window, target, facing, input } => {
                let [target, facing] = [target, facing].map(|point| reader.point(*point));
                Shape::Warp(WarpDef { window: reader.name(window), target, facing, input: self.node(input) })
            }
            Node::Match {
                name,
                clips,
                velocity,
                path,
                facing,
                follow,
                tags,
                weights,
                response,
                steer,
                fade,
                mirror,
                lock_feet,
            } => {
                let def = reader.match_def(name, clips, path.as_deref(), tags);
                Shape::Match(Box::new(MatchDef {
                    velocity: reader.point(*velocity),
                    facing: reader.point(*facing),
                    follow: reader.point(*follow),
                    weights: weights.map_or(def.weights, |weights| reader.get(weights)),
                    response: response.map_or(def.response, |response| reader.value(response)),
                    steer: steer.map_or(def.steer, |steer| reader.value(steer)),
                    fade_seconds: fade.map_or(def.fade_seconds, |fade| reader.get(fade)),
                    mirror: *mirror,
                    lock_feet: *lock_feet,
                    ..def
                }))
            }
            Node::MatchDistance { clip, travelled, remaining, turning } => {
                let (clip, by) = (reader.name(clip), travelled.xor(*remaining));
                if by.is_none() {
                    reader.fail(&clip, Error::invalid("it needs `travelled` or `remaining`, and not both"));
                }
                let distance = match (turning, travelled.is_some()) {
                    (false, true) => Distance::Travelled,
                    (false, false) => Distance::Remaining,
                    (true, true) => Distance::Turned,
                    (true, false) => Distance::TurnRemaining,
                };
                let input = Shape::Clip(ClipSource::Named(clip), Mode::Once).into();
                Shape::MatchDistance { distance, by: by.map_or(0.into(), |by| reader.value(by)), input }
            }
            Node::Sync { group, leads, input } => {
                Shape::Sync { group: reader.name(group), leads: *leads, input: self.node(input) }
            }
            Node::Cache { name, pose, input } => {
                Shape::Cache { name: reader.name(name), pose: self.node(pose), input: self.node(input) }
            }
            Node::Cached(name) => Shape::Cached(reader.name(name)),
            Node::Use(name) => {
                let name = reader.name(name);
                self.uses.push(name.value.clone());
                Shape::Use(name)
            }
            Node::Mixer(inputs) => Shape::Mixer(self.weighted(inputs)),
            Node::Direct(inputs) => Shape::Direct(self.weighted(inputs)),
            Node::Blend1D { by, points, .. } => {
                let position = [reader.value(by), 0.into()];
                Shape::Blend {
                    position,
                    kind: None,
                    points: points.iter().map(|(x, input)| self.point(x, None, input)).collect(),
                }
            }
            Node::Blend2D { x, y, kind, points, .. } => Shape::Blend {
                position: [reader.value(x), reader.value(y)],
                kind: Some(match kind {
                    syntax::Blend2dKind::SimpleDirectional => Blend2dKind::SimpleDirectional,
                    syntax::Blend2dKind::FreeformDirectional => Blend2dKind::FreeformDirectional,
                    syntax::Blend2dKind::FreeformCartesian => Blend2dKind::FreeformCartesian,
                }),
                points: points.iter().map(|((x, y), input)| self.point(x, Some(y), input)).collect(),
            },
            Node::Layers(layers) => Shape::Layers(layers.iter().map(|layer| self.layer(layer)).collect()),
            Node::StateMachine { name, start, states, transitions } => Shape::Machine(StateMachineDef {
                name: reader.name(name),
                start: start.map(|start| reader.name(start)),
                states: reader
                    .table("state", states)
                    .into_iter()
                    .map(|(name, state)| (name, self.node(state)))
                    .collect(),
                transitions: transitions.iter().map(|transition| self.transition(transition)).collect(),
            }),
            Node::Select { by, fade, ease, sync, inputs } => Shape::Choice {
                choice: Choice::Select(reader.value(by)),
                options: self.options(*fade, *ease, *sync, None),
                inputs: self.unweighted(inputs),
            },
            Node::Random { fade, ease, repeat, seed, inputs } => {
                let mut options = self.options(*fade, *ease, None, *repeat);
                options.value.seed = *seed;
                Shape::Choice { choice: Choice::Random, options, inputs: self.weighted(inputs) }
            }
            Node::Sequence { fade, ease, repeat, inputs } => Shape::Choice {
                choice: Choice::Sequence,
                options: self.options(*fade, *ease, None, *repeat),
                inputs: self.unweighted(inputs),
            },
            Node::Slots { name, fade, ease, mask, input } => Shape::Slots(SlotsDef {
                name: reader.name(name),
                mask: mask.map(|mask| reader.name(mask)),
                fade: self.fade(*fade, *ease),
                input: self.node(input),
            }),
            Node::TwoBoneIk { name, root, mid, tip, target, pole, rotation, soft, weight, input } => {
                let (name, [root, mid, tip]) =
                    (name.map(|name| reader.name(name)), [root, mid, tip].map(|joint| reader.name(joint)));
                // These keep no slice of the text, and are about as long when printed.
                reader.bytes += format!("{target:?}{pole:?}{rotation:?}{weight:?}").len();
                let ik = TwoBoneIk::new(&root.value, &mid.value, &tip.value, target);
                let ik = rotation.iter().fold(pole.iter().fold(ik, TwoBoneIk::pole), TwoBoneIk::rotation);
                let ik = weight.iter().fold(ik.soft(soft.unwrap_or(0.0)), TwoBoneIk::weight);
                let mut job = *ik.over(self.node(input)).0;
                if let Shape::Job { factory, .. } = &mut job {
                    factory.origin = root.origin;
                }
                name.into_iter().fold(job, |job, name| Shape::Named(name, job.into()))
            }
            Node::Job { kind, name, args, inputs } => {
                let (name, factory) =
                    (name.map(|name| reader.name(name)), reader.job(self.jobs, (kind, Role::Job), *args));
                let job = Shape::Job { factory, inputs: inputs.iter().map(|input| self.node(input)).collect() };
                name.into_iter().fold(job, |job, name| Shape::Named(name, job.into()))
            }
            Node::Logic { kind, name, args, inputs } => {
                let (name, factory) =
                    (name.map(|name| reader.name(name)), reader.job(self.jobs, (kind, Role::Logic), *args));
                let logic = *NodeDef::steered(factory, inputs.iter().map(|input| self.node(input))).0;
                name.into_iter().fold(logic, |logic, name| Shape::Named(name, logic.into()))
            }
        };
        shape.into()
    }

    fn weighted(&mut self, inputs: &[(Leaf<'a>, Node<'a>)]) -> Vec<(Value, NodeDef)> {
        inputs.iter().map(|(weight, input)| (self.reader.value(weight), self.node(input))).collect()
    }

    fn unweighted(&mut self, inputs: &[Node<'a>]) -> Vec<(Value, NodeDef)> {
        inputs.iter().map(|input| (1.into(), self.node(input))).collect()
    }

    fn point(&mut self, x: Leaf<'a>, y: Option<Leaf<'a>>, input: &Node<'a>) -> (At<[f64; 2]>, NodeDef) {
        // Points are compared with parameters, which are `f32`.
        let (x, y) = (self.reader.get::<f32>(x), y.map_or(0.0, |y| self.reader.get::<f32>(y).value));
        (x.with([x.value.into(), y.into()]), self.node(input))
    }

    /// A fade's length, if that is an expression.
    fn fade_by(&mut self, seconds: Option<Leaf<'a>>) -> Option<Value> {
        seconds.filter(|seconds| is_text(seconds)).map(|seconds| self.reader.value(seconds))
    }

    fn fade(&mut self, seconds: Option<Leaf<'a>>, ease: Option<syntax::Ease>) -> At<Fade> {
        let seconds = seconds.filter(|seconds| !is_text(seconds));
        let seconds = seconds.map_or(At::new(Fade::default().seconds), |seconds| self.reader.get(seconds));
        let ease = match ease {
            None | Some(syntax::Ease::Linear) => Ease::Linear,
            Some(syntax::Ease::Smooth) => Ease::Smooth,
            Some(syntax::Ease::Inertial) => Ease::Inertial,
        };
        seconds.with(Fade::new(seconds.value, ease))
    }

    fn options(
        &mut self,
        fade: Option<Leaf<'a>>,
        ease: Option<syntax::Ease>,
        sync: Option<bool>,
        repeat: Option<bool>,
    ) -> At<ChoiceOptions> {
        let fade = self.fade(fade, ease);
        fade.with(ChoiceOptions {
            fade: fade.value,
            sync: sync == Some(true),
            repeat: repeat == Some(true),
            seed: None,
        })
    }

    fn layer(&mut self, layer: &syntax::Layer<'a>) -> LayerDef {
        let space = layer.space.map(|space| self.reader.get(space)).unwrap_or_default();
        let combine = match (layer.mode, space.value) {
            (Some(syntax::LayerMode::Add), syntax::Space::Model) => {
                self.reader
                    .fail(&space, Error::invalid("`space: Model` is for override layers; `Add` is always local"));
                Combine::Add
            }
            (Some(syntax::LayerMode::Add), syntax::Space::Local) => Combine::Add,
            (_, syntax::Space::Model) => Combine::ReplaceInModelSpace,
            (_, syntax::Space::Local) => Combine::Replace,
        };
        LayerDef {
            weight: layer.weight.map_or(1.into(), |weight| self.reader.value(weight)),
            mask: layer.mask.map(|mask| self.reader.name(mask)),
            input: self.node(&layer.input),
            combine,
        }
    }

    fn transition(&mut self, written: &syntax::Transition<'a>) -> Transition {
        let (fade, fade_by, reader) =
            (self.fade(written.fade, written.ease), self.fade_by(written.fade), &mut *self.reader);
        reader.bytes += "(from:,to:,when:)".len();
        let except: Vec<_> = written.except.iter().map(|state| reader.name(state)).collect();
        let from = if written.from.trim().get_ron().starts_with('[') {
            let states = reader.get::<Vec<Leaf>>(written.from).value;
            FromStates::Several(states.into_iter().map(|state| reader.name(state)).collect())
        } else {
            Some(reader.name(written.from))
                .filter(|from| from.value != "*")
                .map_or(FromStates::AnyExcept(except.clone()), FromStates::One)
        };
        if let Some(first) = except.first().filter(|_| !matches!(from, FromStates::AnyExcept(_))) {
            reader.fail(first, Error::invalid("`except` goes only with `from: \"*\"`"));
        }
        Transition {
            from,
            to: reader.name(written.to),
            when: written.when.map(|when| reader.name(when)),
            in_window: written.in_window.map(|window| reader.name(window)),
            after_passes: written.after_passes.map(|passes| reader.get(passes)),
            before_passes: written.before_passes.map(|passes| reader.get(passes)),
            at_phase: written.at_phase.map(|phase| reader.get(phase)),
            fade,
            fade_by,
            start_phase: written.start_phase.map(|phase| reader.value(phase)),
            sync: written.sync == Some(true),
            match_pose: written.match_pose == Some(true),
            interrupt: match written.interrupt {
                None | Some(syntax::Interrupt::Target) => Interrupt::Target,
                Some(syntax::Interrupt::Never) => Interrupt::Never,
                Some(syntax::Interrupt::Source) => Interrupt::Source,
                Some(syntax::Interrupt::SourceThenTarget) => Interrupt::SourceThenTarget,
                Some(syntax::Interrupt::TargetThenSource) => Interrupt::TargetThenSource,
            },
            restart: written.restart == Some(true),
        }
    }
}
