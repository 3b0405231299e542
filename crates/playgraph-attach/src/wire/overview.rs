//! As much of a character's report as a panel has room for, however large its graph is.

use std::collections::BTreeSet;

use playgraph::{MachineReport, NodeKind, NodeReport, TransitionBlocker, TransitionReport};
use serde::{Deserialize, Serialize};

/// Of a machine with more states, only the current one and those that it leads to are kept.
const MOST_STATES: usize = 24;
/// Of a graph with more machines, only those that are running are kept.
const MOST_MACHINES: usize = 8;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Overview {
    pub machines: Vec<MachineView>,
    /// The nodes that are running, parents first.
    pub nodes: Vec<NodeLine>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct MachineView {
    pub name: String,
    /// Each with its share of the pose.
    pub states: Vec<(String, f32)>,
    /// How many more it has.
    pub states_left_out: usize,
    pub current: Option<String>,
    pub progress: f64,
    pub transitions: Vec<TransitionView>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct TransitionView {
    /// Whether it leaves from any state but those of `from`.
    pub from_any: bool,
    pub from: Vec<String>,
    pub to: String,
    pub fade_seconds: f64,
    pub conditions: Vec<Condition>,
    pub condition_text: String,
    /// Whether it leaves from where the machine is.
    pub is_tried: bool,
    pub is_blocked: bool,
    pub why_not: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Condition {
    pub text: String,
    pub values: String,
    pub holds: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct NodeLine {
    pub depth: usize,
    pub words: String,
    /// Its clip's clock.
    pub seconds: Option<f64>,
    pub weight: f32,
}

impl Overview {
    pub fn of(report: &NodeReport) -> Self {
        let mut machines = Vec::from_iter(report.nodes().filter_map(|node| Some((node, node.machine.as_ref()?))));
        if machines.len() > MOST_MACHINES {
            machines.retain(|(node, _)| node.is_running);
        }
        let machines = machines.into_iter().map(|(node, machine)| MachineView::of(node, machine)).collect();
        let mut overview = Self { machines, nodes: Vec::new() };
        overview.list(report, 0);
        overview
    }

    fn list(&mut self, node: &NodeReport, depth: usize) {
        let (clip, verb) = (node.clips.last(), if node.kind == NodeKind::Slots { "plays " } else { "" });
        let words = [
            node.label.as_ref().map(|label| format!("{label}:")),
            Some(format!("{:?}", node.kind)),
            node.job.clone(),
            node.name.clone(),
            clip.map(|clip| format!("{verb}{}", clip.name)),
        ];
        let words = Vec::from_iter(words.into_iter().flatten()).join(" ");
        self.nodes.push(NodeLine { depth, words, seconds: clip.map(|clip| clip.seconds), weight: node.weight });
        node.inputs.iter().filter(|input| input.is_running).for_each(|input| self.list(input, depth + 1));
    }
}

fn is_tried(transition: &TransitionReport) -> bool {
    !matches!(transition.blocker, Some(TransitionBlocker::NotRunning | TransitionBlocker::OtherState))
}

impl MachineView {
    fn of(node: &NodeReport, machine: &MachineReport) -> Self {
        let is_small = machine.states.len() <= MOST_STATES;
        let transitions = Vec::from_iter(machine.transitions.iter().filter(|own| is_small || is_tried(own)));
        let targets = transitions.iter().map(|transition| &transition.to).take(MOST_STATES);
        let near = BTreeSet::from_iter(targets.chain(&machine.current));
        let states = machine.states.iter().zip(&node.inputs);
        let states = states.filter(|(state, input)| is_small || input.share > 0.0 || near.contains(state));
        let states = Vec::from_iter(states.map(|(state, input)| (state.clone(), input.share)));
        Self {
            name: node.name.clone().unwrap_or_default(),
            states_left_out: machine.states.len() - states.len(),
            states,
            current: machine.current.clone(),
            progress: machine.progress,
            transitions: transitions.into_iter().map(TransitionView::of).collect(),
        }
    }
}

impl TransitionView {
    pub fn of(report: &TransitionReport) -> Self {
        let conditions = report.conditions.iter();
        Self {
            from_any: report.from_any,
            from: report.from.clone(),
            to: report.to.clone(),
            fade_seconds: report.fade_seconds,
            conditions: conditions
                .map(|own| Condition { text: own.text.clone(), values: own.values.clone(), holds: own.holds })
                .collect(),
            condition_text: report.condition_text(),
            is_tried: is_tried(report),
            is_blocked: report.blocker.is_some(),
            why_not: report.why_not(),
        }
    }
}
