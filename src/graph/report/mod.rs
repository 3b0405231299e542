//! A character's live tree as plain data, for debuggers and editors.

mod diagram;
mod machine;
mod plan;
mod text;

use serde::Serialize;

use super::character::Character;
use super::stepping::refresh_probes;
use super::tree::NodeId;
use crate::node::choose::Pick;
use crate::node::clip::Playback;
use crate::node::switch::Policy;
use crate::node::{Kind, Node};
use crate::param::Scalar;
use crate::plan::Combine;
use crate::play::clock::Mode;

pub use machine::{ConditionReport, MachineReport, TransitionBlocker, TransitionReport};

/// A kind of node, by its name in graph files.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is the node of that name")]
pub enum NodeKind {
    Rest,
    Loop,
    Once,
    PingPong,
    Scrub,
    Mixer,
    Direct,
    Blend1D,
    Blend2D,
    Layers,
    StateMachine,
    Select,
    Random,
    Sequence,
    Slots,
    Job,
    Mirror,
}

/// One node and all below it, as of the end of the last step. It prints as an indented tree.
///
/// It serialises as `playgraph explain --json` shows it: by its fields' names, without `id`. Fields may be added. The
/// wording of its text and the look of its pictures are for people, and may change.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct NodeReport {
    /// Its handle.
    #[serde(skip)]
    pub id: NodeId,
    /// Its kind.
    pub kind: NodeKind,
    /// Its own name.
    pub name: Option<String>,
    /// What it is to its parent: a state's name, a blend's point, or a layer's mode.
    pub label: Option<String>,
    /// Whether steps reach it, which they do not in a state that is neither current nor fading out.
    pub is_running: bool,
    /// Its share of its parent.
    pub share: f32,
    /// The product of the shares from the root down, ignoring masks.
    pub weight: f32,
    /// Its own speed.
    pub speed: f64,
    /// Whether the host has paused it.
    pub is_paused: bool,
    /// A clip node's clip, or those that play in slots, oldest first.
    pub clips: Vec<ClipReport>,
    /// A blend's points.
    pub blend: Option<BlendReport>,
    /// A state machine's states and transitions.
    pub machine: Option<MachineReport>,
    /// A job's type, without its module. It is for people to read.
    pub job: Option<String>,
    /// Its inputs; a machine's are its states.
    pub inputs: Vec<NodeReport>,
}

/// A clip and its clock.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ClipReport {
    /// The clip's name.
    pub name: String,
    /// Its time.
    pub seconds: f64,
    /// Its length.
    pub length_seconds: f64,
    /// Its share of the node: 1, except in slots.
    pub share: f32,
}

/// Where a blend is among its points.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct BlendReport {
    /// One for a 1D blend; `x` and then `y` for a 2D one.
    pub axes: Vec<BlendAxisReport>,
}

/// One axis of a blend.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct BlendAxisReport {
    /// Its expression. One that is a parameter's name can be set directly.
    pub text: String,
    /// That expression's value.
    pub value: f64,
    /// Where each input lies along it.
    pub points: Vec<f64>,
}

impl NodeReport {
    /// This node and every one below it, parents first.
    pub fn nodes(&self) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || pending.pop().inspect(|node| pending.extend(node.inputs.iter().rev())))
    }
}

impl Character {
    /// Its live tree, with weights, clocks, and why each transition is not being taken. Conditions read parameters as
    /// they are now, so a trigger shows between being fired and the next step. This allocates, and is not for crowds.
    ///
    /// ```
    /// # use playgraph::{Character, GraphDef};
    /// let mut hero = Character::new(&GraphDef::load("graphs/hero.ron")?);
    /// hero.step(0.1)?;
    /// let report = hero.report();
    /// let body = report.nodes().find_map(|node| node.machine.as_ref()).unwrap();
    /// let jump = body.transitions.iter().find(|transition| transition.to == "jump").unwrap();
    /// assert_eq!(jump.why_not(), "jump is false");
    /// # Ok::<(), playgraph::Error>(())
    /// ```
    pub fn report(&self) -> NodeReport {
        let mut character = self.clone();
        character.end_calm();
        refresh_probes(&character.tree, &character.table, &mut character.params);
        character.report_node(&character.tree.root, true, 1.0)
    }

    fn report_node(&self, node: &Node, is_running: bool, weight: f32) -> NodeReport {
        let Character { tree, jobs, table, .. } = self;
        let inputs = node.inputs.iter().enumerate().map(|(index, input)| {
            let picked = !matches!(&node.kind, Kind::Switch(switch) if !switch.uses(index));
            let share = if is_running { node.share_of(index) } else { 0.0 };
            NodeReport {
                share,
                label: label(node, index),
                ..self.report_node(input, is_running && picked, weight * share)
            }
        });
        let mut report = NodeReport {
            id: tree.id(node.key),
            kind: kind(node),
            name: tree.index.links[node.key].name.as_deref().map(str::to_owned),
            label: None,
            is_running,
            share: 1.0,
            weight,
            speed: node.speed.evaluate(self.params.slots()),
            is_paused: node.paused,
            clips: Vec::new(),
            blend: None,
            machine: node.machine().map(|(switch, machine)| self.report_machine(node, switch, &machine.table)),
            job: None,
            inputs: inputs.collect(),
        };
        let played = |(playback, share): (&Playback, f32)| {
            let (name, clock) = (playback.clip.name().to_owned(), &playback.clock);
            ClipReport { name, seconds: clock.time, length_seconds: clock.length, share }
        };
        match &node.kind {
            Kind::Clip(playback) => report.clips.push(played((playback, 1.0))),
            Kind::Slots(slots) => report.clips.extend(slots.plays().map(played)),
            Kind::Scrub(scrub) => {
                let (name, length_seconds) = (scrub.clip.name().to_owned(), scrub.clip.seconds());
                report.clips.push(ClipReport { name, seconds: scrub.seconds(), length_seconds, share: 1.0 });
            }
            Kind::Blend(blend) => {
                let axis = |(index, axis): (usize, &Scalar)| BlendAxisReport {
                    text: axis.expr().map_or(axis.value.to_string(), |expr| table.text(expr, false)),
                    value: axis.evaluate(self.params.slots()),
                    points: blend.space.points().iter().map(|point| point[index]).collect(),
                };
                let axes = blend.position.iter().take(if blend.space.is_line() { 1 } else { 2 });
                report.blend = Some(BlendReport { axes: axes.enumerate().map(axis).collect() });
            }
            Kind::Job(job) => report.job = Some(short_name(jobs.type_name(job.job)).to_owned()),
            _ => {}
        }
        report
    }
}

fn short_name(type_name: &str) -> &str {
    type_name.split('<').next().and_then(|path| path.rsplit("::").next()).unwrap_or(type_name)
}

fn kind(node: &Node) -> NodeKind {
    match &node.kind {
        Kind::Clip(playback) => match playback.clock.mode {
            Mode::Loop => NodeKind::Loop,
            Mode::Once => NodeKind::Once,
            Mode::PingPong => NodeKind::PingPong,
        },
        Kind::Scrub(_) => NodeKind::Scrub,
        Kind::Mixer(_) if node.inputs.is_empty() => NodeKind::Rest,
        Kind::Mixer(_) => NodeKind::Mixer,
        Kind::Direct(_) => NodeKind::Direct,
        Kind::Blend(blend) if blend.space.is_line() => NodeKind::Blend1D,
        Kind::Blend(_) => NodeKind::Blend2D,
        Kind::Layers(_) => NodeKind::Layers,
        Kind::Switch(switch) => match &switch.policy {
            Policy::Machine(_) => NodeKind::StateMachine,
            Policy::Chooser(chooser) => match chooser.pick {
                Pick::Select(_) => NodeKind::Select,
                Pick::Random(_) => NodeKind::Random,
                Pick::Sequence => NodeKind::Sequence,
            },
        },
        Kind::Slots(_) => NodeKind::Slots,
        Kind::Job(_) => NodeKind::Job,
        Kind::Mirror(_) => NodeKind::Mirror,
    }
}

fn label(parent: &Node, index: usize) -> Option<String> {
    match &parent.kind {
        Kind::Switch(switch) => {
            Some(switch.machine().map_or(index.to_string(), |machine| machine.table.states[index].to_string()))
        }
        Kind::Blend(blend) => {
            let [x, y] = blend.space.points()[index].as_vec2().to_array();
            Some(if blend.space.is_line() { x.to_string() } else { format!("({x}, {y})") })
        }
        Kind::Layers(layers) => {
            let style = &layers.styles[index];
            Some(format!("{}{}", mode_name(style.combine), if style.mask.is_some() { ", masked" } else { "" }))
        }
        _ => None,
    }
}

fn mode_name(combine: Combine) -> &'static str {
    match combine {
        Combine::Replace => "override",
        Combine::ReplaceInModelSpace => "override in model space",
        Combine::Add => "add",
    }
}
