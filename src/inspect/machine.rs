//! Why a machine's transitions are not being taken.

use serde::Serialize;

use super::report::Reporter;
use crate::node::RecordId;
use crate::node::machine::{Machine, Rule};

/// A state machine's states and transitions.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct MachineReport {
    /// The states' names, in the order of the node's inputs.
    pub states: Vec<String>,
    /// The state that it starts in.
    pub start: String,
    /// Its current state; None while it is inside a state that is not current.
    pub current: Option<String>,
    /// The passes that the current state has played. Infinite for a pose, or a one-shot clip at its end.
    pub progress: f64,
    /// The incoming share of the fade into it, while that lasts.
    pub fade: Option<f32>,
    /// Its transitions, as written.
    pub transitions: Vec<TransitionReport>,
}

/// A transition, and what stands in its way.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TransitionReport {
    /// Whether it leaves from any state but those of `from`, and not from those.
    pub from_any: bool,
    /// The states that it leaves from, or that are excepted.
    pub from: Vec<String>,
    /// The state that it leads to.
    pub to: String,
    /// Its fade's length.
    pub fade_seconds: f64,
    /// Each part of its `when` that `&&` joins, and then its timing and window.
    pub conditions: Vec<ConditionReport>,
    /// None if the next step would take it, with things as they are.
    pub blocker: Option<TransitionBlocker>,
}

/// One thing that a transition needs.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ConditionReport {
    /// Such as `speed > 0.5` or `after_passes: 0.9`.
    pub text: String,
    /// What it reads, such as `speed = 0.2`. Empty for timing, in a state that is not playing.
    pub values: String,
    /// Whether it holds now.
    pub holds: bool,
}

/// The first reason that a transition is not being taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum TransitionBlocker {
    /// The machine is inside a state that is not current.
    NotRunning,
    /// It does not leave from the current state.
    OtherState,
    /// It leads to the current state, and lacks `restart`.
    AlreadyThere,
    /// One of its conditions does not hold.
    Condition,
    /// The running fade's `interrupt` keeps it from being tried.
    Fade,
    /// The transition of this index holds too, and is tried first.
    Outranked(usize),
}

impl TransitionReport {
    /// Such as `move, land -> jump`.
    pub fn title(&self) -> String {
        let from = self.from.join(", ");
        match (self.from_any, from.is_empty()) {
            (true, true) => format!("* -> {}", self.to),
            (true, false) => format!("* except {from} -> {}", self.to),
            (false, _) => format!("{from} -> {}", self.to),
        }
    }

    /// Its conditions, joined by `&&`.
    pub fn condition_text(&self) -> String {
        let bracketed = |text: &str| self.conditions.len() > 1 && text.contains("||");
        let part =
            |part: &ConditionReport| if bracketed(&part.text) { format!("({})", part.text) } else { part.text.clone() };
        self.conditions.iter().map(part).collect::<Vec<_>>().join(" && ")
    }

    /// Its blocker, in words for people, which may change.
    pub fn why_not(&self) -> String {
        let unmet = |part: &ConditionReport| match part.values.split_once(" = ") {
            Some((name, value)) if name == part.text.trim_start_matches('!') => format!("{name} is {value}"),
            _ if part.values.is_empty() => format!("needs {}", part.text),
            _ => format!("needs {}, but {}", part.text, part.values),
        };
        match self.blocker {
            None => "it holds, and the next step takes it".to_owned(),
            Some(TransitionBlocker::NotRunning) => "the machine is not running".to_owned(),
            Some(TransitionBlocker::OtherState) => "the machine is in another state".to_owned(),
            Some(TransitionBlocker::AlreadyThere) => {
                format!("the machine is already in `{}`, and it has no `restart`", self.to)
            }
            Some(TransitionBlocker::Condition) => {
                self.conditions.iter().filter(|part| !part.holds).map(unmet).collect::<Vec<_>>().join("; ")
            }
            Some(TransitionBlocker::Fade) => {
                "it holds, but the running fade's `interrupt` does not allow it".to_owned()
            }
            Some(TransitionBlocker::Outranked(index)) => {
                format!("it holds, but so does transition {index}, which is tried first")
            }
        }
    }
}

/// `current` is the machine's state, unless it is not running, and `record` its record, if it has started.
pub(super) fn report_machine(
    reporter: Reporter,
    machine: &Machine,
    current: Option<usize>,
    record: Option<RecordId>,
) -> MachineReport {
    let (tree, table, started) = (reporter.tree, &machine.table, record.filter(|_| current.is_some()));
    let tried: Vec<_> = match (started, current) {
        (Some(id), _) => machine.candidates(id, tree).map(|one| (one.index as usize, one.state)).collect(),
        (None, Some(start)) => table.rules_of(start).map(|index| (index, start)).collect(),
        (None, None) => Vec::new(),
    };
    let name = |&state: &usize| table.states[state].to_string();
    let transitions = table.rules().iter().enumerate().map(|(index, rule)| {
        let owner = tried.iter().find(|tried| tried.0 == index).map(|tried| tried.1);
        let state = owner.or(current.filter(|&state| rule.applies_in(state)));
        let playing = started.zip(state).and_then(|(id, state)| tree.part(id, state));
        let conditions = report_conditions(reporter, rule, playing);
        let blocker = match current {
            None => Some(TransitionBlocker::NotRunning),
            _ if state.is_none() => Some(TransitionBlocker::OtherState),
            Some(current) if rule.to == current && !rule.restart => Some(TransitionBlocker::AlreadyThere),
            _ if conditions.iter().any(|part| !part.holds) => Some(TransitionBlocker::Condition),
            _ => owner.is_none().then_some(TransitionBlocker::Fade),
        };
        let (from, to) = (rule.states.iter().map(name).collect(), name(&rule.to));
        TransitionReport {
            from_any: rule.from_any,
            from,
            to,
            fade_seconds: rule.fade.lasting(rule.fade_by.as_ref(), reporter.cells).seconds,
            conditions,
            blocker,
        }
    });
    let mut transitions: Vec<_> = transitions.collect();
    rank(&mut transitions, tried.iter().map(|tried| tried.0));
    MachineReport {
        states: table.states.iter().map(|state| state.to_string()).collect(),
        start: name(&table.start),
        current: current.as_ref().map(name),
        progress: started.map_or(0.0, |id| tree.progress(id).passes),
        fade: started.and_then(|id| tree.run[id].state.switch()?.fade_share()),
        transitions,
    }
}

fn report_conditions(Reporter { tree, cells }: Reporter, rule: &Rule, state: Option<RecordId>) -> Vec<ConditionReport> {
    let table = &tree.tables.params;
    let when = rule.when.iter().flat_map(|when| when.conjuncts()).map(|part| ConditionReport {
        text: table.text(part, true),
        values: table.values_text(part.cells(), cells),
        holds: part.evaluate(cells, &|_| true) != 0.0,
    });
    let progress = state.map(|state| tree.progress(state));
    let values = progress.map_or(String::new(), |progress| match progress.passes {
        f64::INFINITY => "it has ended".to_owned(),
        passes => format!("progress = {passes:.3}"),
    });
    let reached = |passes| progress.map(|progress| progress.has_reached(passes));
    let timing = [
        rule.after_passes.map(|passes| ("after_passes", passes, reached(passes) == Some(true))),
        rule.before_passes.map(|passes| ("before_passes", passes, reached(passes) == Some(false))),
        // Otherwise it holds only for an instant, inside a step.
        rule.at_phase.map(|phase| ("at_phase", phase, reached(f64::INFINITY) == Some(true))),
    ];
    let timing = timing.into_iter().flatten().map(|(field, number, holds)| ConditionReport {
        text: format!("{field}: {}", number as f32),
        values: values.clone(),
        holds,
    });
    let window = rule.in_window.iter().map(|window| {
        let inside = state.map(|state| tree.is_in_window(state, window));
        let values = inside.map_or("", |inside| if inside { "it is open" } else { "it is closed" }).to_owned();
        ConditionReport { text: format!("in_window: {window}"), values, holds: inside == Some(true) }
    });
    when.chain(timing).chain(window).collect()
}

/// Leaves at most one transition unblocked. The first from any state that holds decides among those, even if it is
/// not taken.
fn rank(transitions: &mut [TransitionReport], tried: impl Iterator<Item = usize>) {
    let (mut taken, mut deciding) = (None, None);
    for index in tried {
        let transition = &mut transitions[index];
        if transition.blocker.is_none() && taken != Some(index) {
            transition.blocker = taken.or(deciding.filter(|_| transition.from_any)).map(TransitionBlocker::Outranked);
            taken = taken.or(transition.blocker.is_none().then_some(index));
        }
        if transition.from_any && transition.conditions.iter().all(|part| part.holds) {
            deciding.get_or_insert(index);
        }
    }
}
