//! The description of a node.

use std::fmt;
use std::sync::Arc;

use super::{ChoiceOptions, ClipRef, ClipSource, Distance, LayerDef, MatchDef, SlotsDef, StateMachineDef, WarpDef};
use crate::base::error::Result;
use crate::base::origin::{At, Name};
use crate::job::{AnyJob, BatchJob, Batched, Job, JobSetup, LogicNode, Steerer};
use crate::param::Value;
use crate::play::blend_space::Blend2dKind;
use crate::play::clock::Mode;

/// A node and all below it, as a recipe. Names in it are looked up, and mistakes reported, when it is given to
/// [`GraphBuilder::build`](crate::GraphBuilder::build) or [`Character::add`](crate::Character::add).
///
/// Each constructor is one node of a graph file; `docs/graph-files.md` says what they do. A [`StateMachineDef`] and a
/// [`SlotsDef`] convert into one.
#[derive(Clone, Debug)]
#[must_use]
pub struct NodeDef(pub(crate) Box<Shape>);

#[derive(Clone, Debug)]
pub(crate) enum Shape {
    Clip(ClipSource, Mode),
    Scrub(ClipSource, Value),
    Mixer(Vec<(Value, NodeDef)>),
    Direct(Vec<(Value, NodeDef)>),
    Blend { position: [Value; 2], kind: Option<Blend2dKind>, points: Vec<(At<[f64; 2]>, NodeDef)> },
    Layers(Vec<LayerDef>),
    Machine(StateMachineDef),
    Choice { choice: Choice, options: At<ChoiceOptions>, inputs: Vec<(Value, NodeDef)> },
    Slots(SlotsDef),
    Job { factory: At<JobFactory>, inputs: Vec<NodeDef> },
    Mirror { by: Name, fade_seconds: At<f64>, input: NodeDef },
    Warp(WarpDef),
    Match(Box<MatchDef>),
    MatchDistance { distance: Distance, by: Value, input: NodeDef },
    Sync { group: Name, leads: bool, input: NodeDef },
    Cache { name: Name, pose: NodeDef, input: NodeDef },
    Cached(Name),
    Use(Name),
    // The rest make no node of their own.
    FadeBy(Value, NodeDef),
    MatchSpeed(NodeDef),
    Speed(Value, NodeDef),
    Named(Name, NodeDef),
    Prefixed(Name, NodeDef),
}

#[derive(Clone, Debug)]
pub(crate) enum Choice {
    Select(Value),
    Random,
    Sequence,
    /// By the motion matcher above it.
    Given,
}

type MakeJob = dyn Fn(&mut JobSetup) -> Result<Box<dyn AnyJob>> + Send + Sync;

#[derive(Clone)]
pub(crate) struct JobFactory {
    pub make: Arc<MakeJob>,
    pub origin: JobOrigin,
    /// What reports and errors call a built-in job. Any other goes by its type.
    pub builtin_kind: Option<&'static str>,
}

/// What it takes to make a job again.
#[derive(Clone)]
pub(crate) enum JobOrigin {
    /// A closure of the host's, which cannot be stored.
    Code,
    /// A built-in job that was made in code: its kind and arguments, as bytes.
    BuiltIn(Arc<[u8]>),
    /// One that a file names, as the loader describes it.
    Named(Arc<dyn std::any::Any + Send + Sync>),
}

impl JobFactory {
    pub fn new<J: AnyJob>(make: impl Fn(&mut JobSetup) -> Result<J> + Send + Sync + 'static) -> Self {
        Self { make: Arc::new(move |setup| Ok(Box::new(make(setup)?))), origin: JobOrigin::Code, builtin_kind: None }
    }
}

impl fmt::Debug for JobFactory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JobFactory")
    }
}

impl From<Shape> for NodeDef {
    fn from(shape: Shape) -> Self {
        Self(Box::new(shape))
    }
}

fn weighted<V: Into<Value>>(inputs: impl IntoIterator<Item = (V, NodeDef)>) -> Vec<(Value, NodeDef)> {
    inputs.into_iter().map(|(weight, input)| (weight.into(), input)).collect()
}

impl NodeDef {
    /// It and all below it, in a fixed order. Subgraphs that it uses are not looked into.
    pub(crate) fn shapes(&self) -> impl Iterator<Item = &Shape> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let shape = &*pending.pop()?.0;
            match shape {
                Shape::Clip(..) | Shape::Scrub(..) | Shape::Cached(_) | Shape::Use(_) | Shape::Match(_) => {}
                Shape::Cache { pose, input, .. } => pending.extend([pose, input]),
                Shape::Mixer(inputs) | Shape::Direct(inputs) | Shape::Choice { inputs, .. } => {
                    pending.extend(inputs.iter().map(|(_, input)| input))
                }
                Shape::Blend { points, .. } => pending.extend(points.iter().map(|(_, input)| input)),
                Shape::Layers(layers) => pending.extend(layers.iter().map(|layer| &layer.input)),
                Shape::Machine(machine) => pending.extend(machine.states.iter().map(|(_, state)| state)),
                Shape::Job { inputs, .. } => pending.extend(inputs),
                Shape::Slots(SlotsDef { input, .. })
                | Shape::Mirror { input, .. }
                | Shape::Warp(WarpDef { input, .. })
                | Shape::MatchDistance { input, .. }
                | Shape::Sync { input, .. }
                | Shape::FadeBy(_, input)
                | Shape::MatchSpeed(input)
                | Shape::Speed(_, input)
                | Shape::Named(_, input)
                | Shape::Prefixed(_, input) => pending.push(input),
            }
            Some(shape)
        })
    }

    /// The factories of its jobs, in the order of [`shapes`](Self::shapes).
    pub(crate) fn jobs(&self) -> Vec<JobFactory> {
        let factory = |shape: &Shape| match shape {
            Shape::Job { factory, .. } => Some(factory.value.clone()),
            _ => None,
        };
        self.shapes().filter_map(factory).collect()
    }

    /// The rest pose.
    pub fn rest() -> Self {
        Shape::Mixer(Vec::new()).into()
    }

    /// A clip that loops.
    pub fn looping<'a>(clip: impl Into<ClipRef<'a>>) -> Self {
        Shape::Clip(clip.into().into(), Mode::Loop).into()
    }

    /// A clip that plays once and holds its last frame.
    pub fn once<'a>(clip: impl Into<ClipRef<'a>>) -> Self {
        Shape::Clip(clip.into().into(), Mode::Once).into()
    }

    /// A clip that turns round at each end.
    pub fn ping_pong<'a>(clip: impl Into<ClipRef<'a>>) -> Self {
        Shape::Clip(clip.into().into(), Mode::PingPong).into()
    }

    /// A clip held at the fraction `by` of its length. It reports no events and no root motion.
    pub fn scrub<'a>(clip: impl Into<ClipRef<'a>>, by: impl Into<Value>) -> Self {
        Shape::Scrub(clip.into().into(), by.into()).into()
    }

    /// A weighted mix. Weights that sum to over 1 are scaled down; under 1, the rest pose makes up the remainder.
    pub fn mixer<V: Into<Value>>(inputs: impl IntoIterator<Item = (V, NodeDef)>) -> Self {
        Shape::Mixer(weighted(inputs)).into()
    }

    /// A mixer with no inputs yet, for [`Character::connect`](crate::Character::connect).
    pub fn empty_mixer() -> Self {
        Self::rest()
    }

    /// Each input's difference from the rest pose, added by its own weight.
    pub fn direct<V: Into<Value>>(inputs: impl IntoIterator<Item = (V, NodeDef)>) -> Self {
        Shape::Direct(weighted(inputs)).into()
    }

    /// Inputs at points on a line, kept in step, and mixed by where `by` is among them.
    pub fn blend_1d(by: impl Into<Value>, points: impl IntoIterator<Item = (f32, NodeDef)>) -> Self {
        let points = points.into_iter().map(|(x, input)| (At::new([x.into(), 0.0]), input)).collect();
        Shape::Blend { position: [by.into(), 0.into()], kind: None, points }.into()
    }

    /// Inputs at points on a plane, kept in step, and mixed by where `(x, y)` is among them.
    pub fn blend_2d(
        x: impl Into<Value>,
        y: impl Into<Value>,
        kind: Blend2dKind,
        points: impl IntoIterator<Item = ([f32; 2], NodeDef)>,
    ) -> Self {
        let points = points.into_iter().map(|(point, input)| (At::new(point.map(f64::from)), input)).collect();
        Shape::Blend { position: [x.into(), y.into()], kind: Some(kind), points }.into()
    }

    /// Layers, applied in order over the rest pose.
    pub fn layers(layers: impl IntoIterator<Item = LayerDef>) -> Self {
        Shape::Layers(layers.into_iter().collect()).into()
    }

    /// The input whose index is nearest to `by`, with a fade when that changes.
    pub fn select(by: impl Into<Value>, options: ChoiceOptions, inputs: impl IntoIterator<Item = NodeDef>) -> Self {
        Self::choice(Choice::Select(by.into()), options, inputs.into_iter().map(|input| (1, input)))
    }

    /// An input drawn by weight, from the character's seed, each time the node starts.
    pub fn random<V: Into<Value>>(options: ChoiceOptions, inputs: impl IntoIterator<Item = (V, NodeDef)>) -> Self {
        Self::choice(Choice::Random, options, inputs)
    }

    /// One pass of each input in turn.
    pub fn sequence(options: ChoiceOptions, inputs: impl IntoIterator<Item = NodeDef>) -> Self {
        Self::choice(Choice::Sequence, options, inputs.into_iter().map(|input| (1, input)))
    }

    fn choice<V: Into<Value>>(
        choice: Choice,
        options: ChoiceOptions,
        inputs: impl IntoIterator<Item = (V, NodeDef)>,
    ) -> Self {
        Shape::Choice { choice, options: At::new(options), inputs: weighted(inputs) }.into()
    }

    /// A job over any number of inputs. `make` is called when the node is built, to bind its handles.
    pub fn job<J: Job>(
        make: impl Fn(&mut JobSetup) -> Result<J> + Send + Sync + 'static,
        inputs: impl IntoIterator<Item = NodeDef>,
    ) -> Self {
        Shape::Job { factory: At::new(JobFactory::new(make)), inputs: inputs.into_iter().collect() }.into()
    }

    /// A batch job over one input. `make` is called when the node is built, and its result shared by all characters.
    pub fn batch_job<J: BatchJob>(
        make: impl Fn(&mut JobSetup) -> Result<J> + Send + Sync + 'static,
        input: impl Into<NodeDef>,
    ) -> Self {
        let factory = JobFactory::new(move |setup| make(setup).map(Batched::new));
        Shape::Job { factory: At::new(factory), inputs: vec![input.into()] }.into()
    }

    /// A node that mixes its inputs as your own code decides. `make` is called when the node is built.
    pub fn logic<L: LogicNode>(
        make: impl Fn(&mut JobSetup) -> Result<L> + Send + Sync + 'static,
        inputs: impl IntoIterator<Item = NodeDef>,
    ) -> Self {
        Self::steered(At::new(JobFactory::new(move |setup| make(setup).map(Steerer))), inputs)
    }

    /// A logic node is a job over a mixer, whose weights and speeds it sets.
    pub(crate) fn steered(factory: At<JobFactory>, inputs: impl IntoIterator<Item = NodeDef>) -> Self {
        let weights = std::iter::once(1).chain(std::iter::repeat(0));
        Shape::Job { factory, inputs: vec![Self::mixer(weights.zip(inputs))] }.into()
    }

    /// A clip with root motion, played once at whatever pace keeps it at the distance `by`, for a start, a stop or a
    /// turn that the game itself moves the character through. It reports no root motion.
    pub fn match_distance<'a>(clip: impl Into<ClipRef<'a>>, distance: Distance, by: impl Into<Value>) -> Self {
        Shape::MatchDistance { distance, by: by.into(), input: Self::once(clip) }.into()
    }

    /// Runs and poses `pose` once, for every [`cached`](Self::cached) of this name within `input`, which it shows.
    pub fn cache(name: impl Into<String>, pose: impl Into<NodeDef>, input: impl Into<NodeDef>) -> Self {
        Shape::Cache { name: At::name(name), pose: pose.into(), input: input.into() }.into()
    }

    /// The pose, root motion and progress of the nearest [`cache`](Self::cache) of this name above it.
    pub fn cached(name: impl Into<String>) -> Self {
        Shape::Cached(At::name(name)).into()
    }

    /// Keeps its gait in step with the group's others, wherever they are in the graph. The heaviest sets the pace.
    pub fn synced(self, group: impl Into<String>) -> Self {
        Shape::Sync { group: At::name(group), leads: false, input: self }.into()
    }

    /// As [`synced`](Self::synced), but it sets the pace whenever it has any weight.
    pub fn leading(self, group: impl Into<String>) -> Self {
        Shape::Sync { group: At::name(group), leads: true, input: self }.into()
    }

    /// Has a blend run at the pace at which its feet pass over the ground at the speed that its position says.
    pub fn match_speed(self) -> Self {
        Shape::MatchSpeed(self).into()
    }

    /// Has a choice or slots take each fade's length from an expression, as the fade begins.
    pub fn fade_by(self, seconds: impl Into<Value>) -> Self {
        Shape::FadeBy(seconds.into(), self).into()
    }

    /// A copy of one of the graph's [subgraphs](crate::GraphBuilder::subgraph).
    pub fn subgraph(name: impl Into<String>) -> Self {
        Shape::Use(At::name(name)).into()
    }

    /// Exchanges left and right in its pose and root motion while the expression `by` is true, changing over in
    /// `fade_seconds`.
    pub fn mirrored(self, by: impl Into<String>, fade_seconds: f64) -> Self {
        Shape::Mirror { by: At::name(by), fade_seconds: At::new(fade_seconds), input: self }.into()
    }

    /// Multiplies its speed. A negative one plays it backward.
    pub fn speed(self, by: impl Into<Value>) -> Self {
        Shape::Speed(by.into(), self).into()
    }

    /// Gives it a name by which the host can find it. Names are unique in a character.
    pub fn named(self, name: impl Into<String>) -> Self {
        Shape::Named(At::name(name), self).into()
    }

    /// Puts `prefix` before the name of every node in it. A parameter, clip, mask or machine that it mentions is
    /// looked for with the prefix first, and then without. So one subgraph can serve a left and a right hand.
    pub fn prefixed(self, prefix: impl Into<String>) -> Self {
        Shape::Prefixed(At::name(prefix), self).into()
    }
}
