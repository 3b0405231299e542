//! What nodes share while a character takes a step, and what they pass up and down the tree.

use std::sync::Arc;

use smallvec::SmallVec;

use super::NodeKey;
use crate::clip::{Clip, Travel};
use crate::job::{JobEnv, Jobs};
use crate::param::{ParamTable, ParamValues, SlotSet};
use crate::plan::Plan;
use crate::plan::workspace::Workspace;
use crate::play::event::{Event, EventKind, PlayId};
use crate::play::fade::Fade;
use crate::play::play_options::PlayOptions;
use crate::pose::Pose;
use crate::pose::layer::Amount;
use crate::rig::Rig;
use crate::state::{Checksum, Logic, assign_by_clone, state, state_as_number};

/// What the host asked of a node since the last step.
#[derive(Clone, Debug)]
pub(crate) enum Command {
    Play { id: PlayId, slots: Arc<str>, clip: Clip, options: PlayOptions },
    Stop { fade: Option<Fade> },
    Enter { state: Arc<str>, fade: Fade },
}

/// Where events go, with the moment that they are stamped with.
pub(crate) struct Reports<'a> {
    pub events: &'a mut Vec<Event>,
    pub seconds: f64,
}

impl Reports<'_> {
    pub fn push(&mut self, kind: EventKind, name: &Arc<str>) -> &mut Event {
        let (name, seconds, index) = (name.clone(), self.seconds, self.events.len());
        self.events.push(Event {
            kind,
            name,
            node_name: None,
            clip: None,
            play: None,
            seconds,
            weight: 0.0,
            outgoing: false,
        });
        &mut self.events[index]
    }
}

/// A firing that one machine can no longer act on.
#[derive(Clone, Copy)]
pub(crate) struct Spent {
    pub machine: NodeKey,
    pub slot: u32,
    /// The firing started the machine, which does not see it at all.
    pub hidden: bool,
}

pub(crate) struct Step<'a> {
    pub rig: &'a Rig,
    pub table: &'a ParamTable,
    pub params: &'a mut ParamValues,
    pub jobs: &'a mut Jobs,
    pub commands: &'a mut Vec<(NodeKey, Command)>,
    pub workspace: &'a mut Workspace,
    pub reports: Reports<'a>,
    pub seed: u64,
    /// Whether the span being advanced ends the step.
    pub last_span: bool,
    /// What has changed at this instant. Machines that read it look for a transition, as do those with something due.
    pub changed: SlotSet,
    /// Whether something came due in the span just advanced.
    pub stirred: bool,
    /// How many transitions the step has taken.
    pub transitions: usize,
    /// The transitions taken at this instant.
    pub taken: SmallVec<[(NodeKey, u32); 16]>,
    pub spent: SmallVec<[Spent; 16]>,
}

impl Step<'_> {
    /// The next thing that the host asked of this node.
    #[inline]
    pub fn command_for(&mut self, node: NodeKey) -> Option<Command> {
        let index = self.commands.iter().position(|(key, _)| *key == node)?;
        Some(self.commands.remove(index).1)
    }

    /// Notes that a machine is done with a firing. One that a transition used ends with this instant.
    pub fn spend(&mut self, spent: Spent) {
        match self.spent.iter_mut().find(|known| (known.machine, known.slot) == (spent.machine, spent.slot)) {
            Some(known) => known.hidden |= spent.hidden,
            None => self.spent.push(spent),
        }
        self.params.use_up(spent.slot);
    }

    /// Poses a part of the graph at this instant, whatever the character's level of detail.
    pub fn capture<'p>(&mut self, rewind: f64, write: impl FnOnce(&mut Plan<'p>)) -> &mut Pose {
        let env = JobEnv { rig: self.rig, table: self.table, params: self.params, dt: 0.0 };
        self.workspace.evaluate(self.jobs, env, None, rewind, write);
        self.workspace.runner.top()
    }
}

/// How time reaches a node.
#[derive(Clone, Copy)]
pub(crate) struct Flow {
    /// The product of the speeds above it and, once inside it, its own.
    pub speed: f64,
    /// Set by a blend that keeps it in step.
    pub beat: Option<Beat>,
    /// Its state has been left.
    pub outgoing: bool,
    /// The nearest machine above it.
    pub machine: Option<NodeKey>,
}

#[derive(Clone, Copy)]
pub(crate) struct Beat {
    /// Segments between markers, or whole passes where there are none.
    pub segments_a_second: f64,
}

impl Flow {
    pub const ROOT: Self = Self { speed: 1.0, beat: None, outgoing: false, machine: None };
}

/// Whether a node's clips are heard.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Voice {
    /// An input above it has weight 0.
    pub silent: bool,
    /// Another input of its blend fires the events.
    pub muted: bool,
    pub outgoing: bool,
}

impl Voice {
    /// The voice of an input with this weight.
    pub fn under(self, weight: f32) -> Self {
        Self { silent: self.silent || weight <= 0.0, ..self }
    }
}

/// Where a node starts.
#[derive(Clone, Default)]
pub(crate) struct Start {
    /// The fraction of a pass.
    pub phase: f64,
    /// Counts instead, where the node has such a marker.
    pub footing: Option<Footing>,
    /// No transition caused this. So a seek by the host still stands, and a running node that has been moved under a
    /// new one goes on as it is.
    pub is_first: bool,
}

/// A point between two markers.
#[derive(Clone)]
pub(crate) struct Footing {
    pub clip: Clip,
    /// The one last passed.
    pub marker: usize,
    pub fraction: f64,
}

impl Footing {
    /// The marker of `clip` that corresponds to this one.
    pub fn marker_in(&self, clip: &Clip) -> Option<usize> {
        let (own, other) = (self.clip.timeline(), clip.timeline());
        match own.shift_to(other) {
            Some(_) if self.clip == *clip => Some(self.marker),
            Some(shift) => Some((self.marker + shift) % own.cycle),
            None => other.markers.iter().position(|marker| marker.name == own.markers[self.marker].name),
        }
    }
}

/// How far a node has played.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Progress {
    /// Infinite for a pose, or a one-shot clip at its end.
    pub passes: f64,
    pub passes_a_second: f64,
    /// Seconds until `passes` becomes infinite.
    pub ends_in: f64,
}

impl Progress {
    pub const DONE: Self = Self { passes: f64::INFINITY, passes_a_second: 0.0, ends_in: f64::INFINITY };

    /// The passes that one instant covers.
    pub fn slack(self) -> f64 {
        self.passes_a_second * crate::math::INSTANT + 1e-12 * self.passes.clamp(1.0, 1e9)
    }

    pub fn has_reached(self, passes: f64) -> bool {
        self.passes + self.slack() >= passes
    }

    /// Seconds until it comes to have reached `passes`; never, if it already has.
    pub fn due(self, passes: f64) -> f64 {
        if self.has_reached(passes) {
            f64::INFINITY
        } else {
            ((passes - self.passes) / self.passes_a_second).min(self.ends_in)
        }
    }
}

/// A count of passes that stays as precise after a week as after a second.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Passes {
    whole: f64,
    part: f64,
}

impl Passes {
    pub fn new(passes: f64) -> Self {
        Self { whole: 0.0, part: passes }
    }

    #[inline]
    pub fn add(&mut self, passes: f64) {
        self.part += passes;
        if self.part >= 1.0 {
            self.whole += self.part.floor();
            self.part = self.part.fract();
        }
    }

    pub fn total(self) -> f64 {
        self.whole + self.part
    }

    /// The fraction of this pass. A rounding error short of its end is the start of the next.
    pub fn phase(self) -> f64 {
        if self.part < 1.0 - 1e-9 { self.part } else { 0.0 }
    }

    pub fn set_part(&mut self, part: f64) {
        self.part = part;
    }
}

/// The root motion of one span.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Motion {
    pub travel: Travel,
    /// The share of the mix that has root motion.
    pub weight: f32,
    /// The joint that it was taken from, which masks are asked about.
    pub joint: Option<u16>,
}

impl Motion {
    #[inline]
    pub fn is_none(&self) -> bool {
        self.weight == 0.0 && self.travel == Travel::default()
    }
    #[inline]
    pub fn scaled(self, by: f64) -> Self {
        Self { travel: Travel { translation: self.travel.translation * by, yaw: self.travel.yaw * by }, ..self }
    }

    /// `self += weight * other`.
    #[inline]
    pub fn add(&mut self, other: Self, weight: f32) {
        if other.is_none() {
            return;
        }
        let Travel { translation, yaw } = other.scaled(weight.into()).travel;
        self.travel = Travel { translation: self.travel.translation + translation, yaw: self.travel.yaw + yaw };
        self.weight = (self.weight + other.weight * weight).min(1.0);
        self.joint = self.joint.or(other.joint);
    }

    /// How much a layer takes of the joint that this came from.
    pub fn amount_under(self, amount: Amount) -> f32 {
        self.joint.map_or(amount.weight, |joint| amount.joint(joint.into()))
    }

    /// Shrinks this to make way for a layer that takes `share` of the joint.
    pub fn keep(self, share: f32) -> Self {
        Self { weight: self.weight * share, ..self.scaled(share.into()) }
    }
}

assign_by_clone!(Command, Motion);
state_as_number!(Voice => |voice| u64::from(voice.silent) + 2 * u64::from(voice.muted) + 4 * u64::from(voice.outgoing));
state!(Passes { logic: whole, part; other: });

impl Logic for Motion {
    fn add_to(&self, sum: &mut Checksum) {
        let Travel { translation, yaw } = self.travel;
        [translation.x, translation.y, translation.z, yaw, self.weight.into()].add_to(sum);
    }
}

impl Logic for Command {
    fn add_to(&self, sum: &mut Checksum) {
        match self {
            Self::Play { clip, options, .. } => (clip.clone(), *options).add_to(sum),
            Self::Stop { fade } => fade.add_to(sum),
            Self::Enter { state, fade } => {
                state.add_to(sum);
                fade.add_to(sum);
            }
        }
    }
}
