//! The nodes of a running character.
//!
//! A step is cut into *spans* at each *instant* where something is due: an event, a timed transition, a fade's end.
//! Within a span every speed is constant. So a long step is the same work as many short ones, and events come out in
//! order with no sorting. An instant is two walks of the tree, `settle` then `depart`; a span is one, `advance`.

pub(crate) mod blend;
pub(crate) mod blend_space;
mod calm;
pub(crate) mod choose;
pub(crate) mod clip;
pub(crate) mod direct;
pub(crate) mod fader;
mod focus;
pub(crate) mod job;
pub(crate) mod layers;
pub(crate) mod machine;
pub(crate) mod mirror;
pub(crate) mod mixer;
mod query;
pub(crate) mod scrub;
pub(crate) mod slots;
pub(crate) mod step;
pub(crate) mod switch;

use crate::base::limits;
use crate::base::timer::Work;
use crate::param::Scalar;
use crate::plan::Plan;
use crate::state::{state, state_as_number, state_of_variants};

pub(crate) use focus::Focus;
use step::{Flow, Motion, Progress, Reports, Start, Step, Voice};

slotmap::new_key_type! {
    pub(crate) struct NodeKey;
}

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub key: NodeKey,
    /// Set until it starts, at this phase, on being reached by a step.
    pub fresh: Option<f32>,
    pub paused: bool,
    /// Whether the blend above it keeps it in step, as of the last instant.
    pub in_step: bool,
    pub speed: Scalar,
    /// Its weight in its parent, where that has weights.
    pub weight: Scalar,
    pub inputs: Vec<Node>,
    pub kind: Kind,
}

#[derive(Clone, Debug)]
pub(crate) enum Kind {
    Clip(clip::Playback),
    Scrub(scrub::Scrub),
    /// With no inputs, the rest pose.
    Mixer(mixer::Mixer),
    Direct(direct::Direct),
    Blend(Box<blend::Blend>),
    Layers(layers::Layers),
    Switch(Box<switch::Switch>),
    Slots(Box<slots::Slots>),
    Job(Box<job::JobNode>),
    Mirror(Box<mirror::MirrorNode>),
}

/// What one kind of node does. The defaults hand everything on to all its inputs.
trait Behaviour {
    /// Starts afresh.
    fn start(&mut self, inputs: &mut [Node], flow: Flow, at: &Start, step: &mut Step) {
        inputs.iter_mut().for_each(|input| input.start(flow, at, step));
    }

    /// Reads the parameters, sets the clocks' rates, and takes transitions, inner machines first.
    fn settle(&mut self, inputs: &mut [Node], flow: Flow, step: &mut Step) {
        inputs.iter_mut().for_each(|input| input.settle(flow, step));
    }

    /// Reports what begins at this instant, and returns the seconds until something is next due.
    fn depart(&mut self, inputs: &mut [Node], voice: Voice, weight: f32, reports: &mut Reports) -> f64;

    /// Moves on by a span in which nothing is due, and reports what its end arrives at.
    fn advance(&mut self, inputs: &mut [Node], span: f64, weight: f32, step: &mut Step) -> Motion;

    /// Closes whatever it has open, as its state is being left. It may play on while it fades out.
    fn leave(&mut self, inputs: &mut [Node], reports: &mut Reports) {
        inputs.iter_mut().for_each(|input| input.leave(reports));
    }

    /// The input whose progress and phase are this node's.
    fn leader<'a>(&self, inputs: &'a [Node]) -> Option<&'a Node> {
        inputs.first()
    }

    fn progress(&self, inputs: &[Node]) -> Progress {
        self.leader(inputs).map_or(Progress::DONE, Node::progress)
    }

    /// Where another node would start to be in step with this one.
    fn phase(&self, inputs: &[Node]) -> Start {
        self.leader(inputs).map(Node::phase).unwrap_or_default()
    }

    /// Adds its pose, by `weight`, to the plan's current sum.
    fn plan<'a>(&'a self, inputs: &'a [Node], weight: f32, plan: &mut Plan<'a>);
}

macro_rules! dispatch {
    ($kind:expr, $node:ident => $call:expr) => {
        match $kind {
            Kind::Clip($node) => $call,
            Kind::Scrub($node) => $call,
            Kind::Mixer($node) => $call,
            Kind::Direct($node) => $call,
            Kind::Blend($node) => $call,
            Kind::Layers($node) => $call,
            Kind::Switch($node) => $call,
            Kind::Slots($node) => $call,
            Kind::Job($node) => $call,
            Kind::Mirror($node) => $call,
        }
    };
}

impl Node {
    pub fn new(key: NodeKey, kind: Kind, inputs: Vec<Node>) -> Self {
        Self {
            key,
            fresh: Some(0.0),
            paused: false,
            in_step: false,
            speed: Scalar::fixed(1.0),
            weight: Scalar::fixed(1.0),
            inputs,
            kind,
        }
    }

    /// Its own speed, as of the last [`inside`](Self::inside).
    fn own_speed(&self) -> f64 {
        if self.paused { 0.0 } else { self.speed.value }
    }

    /// How time flows inside it.
    #[inline]
    fn inside(&mut self, flow: Flow, slots: &[f64]) -> Flow {
        self.speed.refresh(slots);
        match self.own_speed() {
            1.0 => flow,
            speed => Flow { speed: (flow.speed * speed).clamp(-limits::SPEED, limits::SPEED), ..flow },
        }
    }

    fn start(&mut self, flow: Flow, at: &Start, step: &mut Step) {
        if at.is_first && self.fresh.is_none() {
            return;
        }
        // A phase that the host chose for this node outranks the one that its parent hands down.
        let chosen = self.fresh.take().filter(|&phase| at.is_first && phase != 0.0);
        let chosen = chosen.map(|phase| Start { phase: phase.into(), footing: None, is_first: true });
        let flow = self.inside(flow, step.params.slots());
        dispatch!(&mut self.kind, node => node.start(&mut self.inputs, flow, chosen.as_ref().unwrap_or(at), step));
    }

    // Most nodes are clips, for which a call and a look at the profiler would cost as much as the work. So each walk
    // deals with them in their parent's loop.
    #[inline(always)]
    pub fn settle(&mut self, flow: Flow, step: &mut Step) {
        if self.fresh.is_none() && matches!(self.kind, Kind::Clip(_)) && !step.workspace.timer.is_on() {
            let flow = self.inside(flow, step.params.slots());
            if let Kind::Clip(playback) = &mut self.kind {
                return playback.set_rate(flow);
            }
        }
        self.settle_any(flow, step);
    }

    fn settle_any(&mut self, flow: Flow, step: &mut Step) {
        if self.fresh.is_some() {
            self.start(flow, &Start { is_first: true, ..Start::default() }, step);
        }
        let flow = self.inside(flow, step.params.slots());
        let before = self.charge(step);
        dispatch!(&mut self.kind, node => node.settle(&mut self.inputs, flow, step));
        step.workspace.timer.switch(before);
    }

    #[inline(always)]
    pub fn depart(&mut self, voice: Voice, weight: f32, reports: &mut Reports) -> f64 {
        match &mut self.kind {
            Kind::Clip(playback) => playback.depart(&mut [], voice, weight, reports),
            _ => self.depart_any(voice, weight, reports),
        }
    }

    fn depart_any(&mut self, voice: Voice, weight: f32, reports: &mut Reports) -> f64 {
        dispatch!(&mut self.kind, node => node.depart(&mut self.inputs, voice, weight, reports))
    }

    #[inline(always)]
    pub fn advance(&mut self, span: f64, weight: f32, step: &mut Step) -> Motion {
        if self.try_glide(span) { Motion::default() } else { self.advance_any(span, weight, step) }
    }

    #[inline(always)]
    fn try_glide(&mut self, span: f64) -> bool {
        if let Kind::Clip(playback) = &mut self.kind { playback.try_glide(span) } else { false }
    }

    fn advance_any(&mut self, span: f64, weight: f32, step: &mut Step) -> Motion {
        let before = self.charge(step);
        let motion = dispatch!(&mut self.kind, node => node.advance(&mut self.inputs, span, weight, step));
        step.workspace.timer.switch(before);
        motion
    }

    /// Tells the profiler that this kind of node is at work.
    #[inline(always)]
    fn charge(&self, step: &mut Step) -> Work {
        if !step.workspace.timer.is_on() {
            return Work::Other;
        }
        step.workspace.timer.switch(match self.kind {
            Kind::Clip(_) | Kind::Scrub(_) => Work::Clip,
            Kind::Blend(_) => Work::Blend,
            Kind::Layers(_) => Work::Layers,
            Kind::Switch(_) => Work::Machine,
            Kind::Slots(_) => Work::Slots,
            Kind::Job(_) => Work::JobLogic,
            _ => Work::Mixer,
        })
    }

    pub fn leave(&mut self, reports: &mut Reports) {
        dispatch!(&mut self.kind, node => node.leave(&mut self.inputs, reports));
    }

    /// Leaves it, to start afresh when a step next reaches it.
    pub fn stop(&mut self, reports: &mut Reports) {
        if self.fresh.is_none() {
            self.leave(reports);
            self.fresh = Some(0.0);
        }
        self.inputs.iter_mut().for_each(|input| input.stop(reports));
    }

    pub fn progress(&self) -> Progress {
        dispatch!(&self.kind, node => node.progress(&self.inputs))
    }

    fn phase(&self) -> Start {
        dispatch!(&self.kind, node => node.phase(&self.inputs))
    }

    #[inline(always)]
    pub fn plan<'a>(&'a self, weight: f32, plan: &mut Plan<'a>) {
        if weight > 0.0 {
            self.plan_any(weight, plan);
        }
    }

    fn plan_any<'a>(&'a self, weight: f32, plan: &mut Plan<'a>) {
        dispatch!(&self.kind, node => node.plan(&self.inputs, weight, plan));
    }
}

/// The first of the inputs with the greatest weight.
fn heaviest<'a>(inputs: impl IntoIterator<Item = &'a Node>) -> Option<&'a Node> {
    inputs.into_iter().reduce(|best, next| if next.weight.value > best.weight.value.max(0.0) { next } else { best })
}

/// Refreshes the inputs' weights and settles them.
fn settle_weighted(inputs: &mut [Node], flow: Flow, step: &mut Step) {
    for input in inputs {
        input.weight.refresh(step.params.slots());
        input.settle(flow, step);
    }
}

/// Departs inputs that each have a `share` of their parent.
fn depart_weighted(
    inputs: &mut [Node],
    share: impl Fn(&Node) -> f32,
    voice: Voice,
    weight: f32,
    reports: &mut Reports,
) -> f64 {
    let depart = |input: &mut Node| input.depart(voice.under(share(input)), weight * share(input), reports);
    inputs.iter_mut().map(depart).fold(f64::INFINITY, sooner)
}

/// As `f64::min`, in one instruction. The first is never NaN.
#[inline(always)]
fn sooner(seconds: f64, other: f64) -> f64 {
    if other < seconds { other } else { seconds }
}

/// Advances inputs that each have a `share` of their parent, and mixes their motion by it.
#[inline]
fn advance_weighted(
    inputs: &mut [Node],
    share: impl Fn(&Node) -> f32,
    span: f64,
    weight: f32,
    step: &mut Step,
) -> Motion {
    let mut motion = Motion::default();
    for input in inputs {
        if !input.try_glide(span) {
            let share = share(input);
            motion.add(input.advance_any(span, weight * share, step), share);
        }
    }
    motion
}

// Keys say nothing that the tree's shape does not.
state_as_number!(NodeKey => |_| 0);
state_of_variants!(Kind: Clip, Scrub, Mixer, Direct, Blend, Layers, Switch, Slots, Job, Mirror);
state!(Node { logic: fresh, paused, speed, weight, inputs, kind; other: key, in_step });
