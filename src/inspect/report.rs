//! A character's live tree as plain data, for debuggers and editors.

use serde::Serialize;

use super::machine::report_machine;
use super::matching::report_match;
use super::{MachineReport, MatchReport};
use crate::character::Character;
use crate::node::{NodeIndex, NodeKind, RecordId, Tree};
use crate::param::Scalar;
use crate::program::NodeId;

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
    /// A motion matcher's data, paths and candidates. Only that kind of node serialises it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub matching: Option<Box<MatchReport>>,
    /// A built-in job's kind, or any other's type without its module. It is for people to read.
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
        let mut logic = self.logic.clone();
        logic.instance.refresh_probes(&logic.program.tables);
        let tree = logic.tree();
        let reporter = Reporter { tree, cells: logic.instance.params.cells() };
        reporter.node(
            tree.tables.root,
            Some(tree.run.root),
            Standing { is_running: true, is_current: true, weight: 1.0 },
        )
    }
}

/// A character's nodes and parameters, as a report reads them.
#[derive(Clone, Copy)]
pub(super) struct Reporter<'a> {
    pub tree: Tree<'a>,
    pub cells: &'a [f64],
}

/// What the nodes above one make of it.
#[derive(Clone, Copy)]
struct Standing {
    is_running: bool,
    /// It is running, and not in a state that is fading out.
    is_current: bool,
    weight: f32,
}

impl Reporter<'_> {
    fn node(self, index: NodeIndex, record: Option<RecordId>, standing: Standing) -> NodeReport {
        let (tree, node) = (self.tree, &self.tree.tables[index]);
        let started = record.filter(|&id| !tree.run[id].is_waiting());
        let current =
            started.and_then(|id| Some(tree.run[id].state.switch()?.current.into())).or(node.kind.first_choice());
        let mut records = started.into_iter().flat_map(|id| tree.input_records(id)).peekable();
        let inputs = node.inputs.iter().enumerate().map(|(place, &input)| {
            let listed = records.next_if(|&id| tree.run[id].node == input);
            let share = started.zip(listed).map_or(0.0, |(id, input)| tree.share(id, input));
            let is_picked = current.is_none_or(|current| current == place);
            let standing = Standing {
                is_running: standing.is_running && (is_picked || listed.is_some()),
                is_current: standing.is_current && is_picked,
                weight: standing.weight * share,
            };
            // A node that is about to start may have a running one waiting to be taken up.
            let record = listed.or_else(|| tree.run.loose_record(input));
            NodeReport {
                share,
                label: node.kind.label(place, &tree.tables[input]),
                ..self.node(input, record, standing)
            }
        });
        let details = tree.details(index, record);
        let clips = details.clips.iter().map(|&(clip, seconds, share)| ClipReport {
            name: clip.name().to_owned(),
            seconds,
            length_seconds: clip.seconds(),
            share,
        });
        let blend = details.blend.map(|(space, position)| {
            let axis = |(index, axis): (usize, &Scalar)| {
                let value = axis.evaluate(self.cells);
                let text = axis.expr().map_or(value.to_string(), |expr| tree.tables.params.text(expr, false));
                BlendAxisReport { text, value, points: space.points().iter().map(|point| point[index]).collect() }
            };
            BlendReport {
                axes: position.iter().take(if space.is_line() { 1 } else { 2 }).enumerate().map(axis).collect(),
            }
        });
        let current = current.filter(|_| standing.is_current);
        NodeReport {
            id: NodeId::of(tree.tables, index),
            kind: details.kind,
            name: node.name.as_deref().map(str::to_owned),
            label: None,
            is_running: standing.is_running,
            share: 1.0,
            weight: standing.weight,
            speed: tree.speed(index, self.cells),
            is_paused: tree.is_paused(index),
            clips: clips.collect(),
            blend,
            machine: node.kind.machine().map(|machine| report_machine(self, machine, current, started)),
            matching: node.kind.matcher().map(|parts| Box::new(report_match(self, parts, started))),
            job: details.job.map(|job| short_name(job).to_owned()),
            inputs: inputs.collect(),
        }
    }
}

/// A type's name without its module and its parameters.
pub(super) fn short_name(type_name: &str) -> &str {
    type_name.split('<').next().and_then(|path| path.rsplit("::").next()).unwrap_or(type_name)
}
