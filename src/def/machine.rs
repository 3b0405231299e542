//! The description of a state machine.

use serde::{Deserialize, Serialize};

use super::{NodeDef, Shape};
use crate::base::origin::{At, Name};
use crate::param::Value;
use crate::play::fade::Fade;

/// States, and the transitions between them. It converts into a [`NodeDef`].
///
/// ```
/// use playgraph::{NodeDef, StateMachineDef, Transition};
///
/// let body = StateMachineDef::new("body")
///     .state("stand", NodeDef::looping("idle"))
///     .state("air", NodeDef::once("jump"))
///     .transition(Transition::new("stand", "air").when("jump").fade(0.1))
///     .transition(Transition::new("air", "stand").after_passes(0.9));
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct StateMachineDef {
    pub(crate) name: Name,
    pub(crate) start: Option<Name>,
    pub(crate) states: Vec<(Name, NodeDef)>,
    pub(crate) transitions: Vec<Transition>,
}

impl StateMachineDef {
    /// A machine with no states yet. Its name is unique in a character.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: At::name(name), start: None, states: Vec::new(), transitions: Vec::new() }
    }

    /// Adds a state, which may be any node.
    pub fn state(mut self, name: impl Into<String>, node: impl Into<NodeDef>) -> Self {
        self.states.push((At::name(name), node.into()));
        self
    }

    /// The state to start in, in place of the first.
    pub fn start(self, state: impl Into<String>) -> Self {
        Self { start: Some(At::name(state)), ..self }
    }

    /// Adds a transition. Those from any state are tried first, and each kind in the order added.
    pub fn transition(mut self, transition: Transition) -> Self {
        self.transitions.push(transition);
        self
    }
}

impl From<StateMachineDef> for NodeDef {
    fn from(machine: StateMachineDef) -> Self {
        Shape::Machine(machine).into()
    }
}

/// Whose transitions may interrupt a transition's fade. Those from any state always may.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Interrupt {
    /// The target state's transitions may interrupt.
    #[default]
    Target,
    /// No state's own transition may interrupt.
    Never,
    /// The source state's transitions may interrupt, if they are written before this one.
    Source,
    /// Both states' transitions may interrupt, and the source's are tried first.
    SourceThenTarget,
    /// Both states' transitions may interrupt, and the target's are tried first.
    TargetThenSource,
}

#[derive(Clone, Debug)]
pub(crate) enum FromStates {
    One(Name),
    Several(Vec<Name>),
    AnyExcept(Vec<Name>),
}

/// A way from one state to another. It is taken when all its conditions hold, and needs at least one.
#[derive(Clone, Debug)]
#[must_use]
pub struct Transition {
    pub(crate) from: FromStates,
    pub(crate) to: Name,
    pub(crate) when: Option<Name>,
    pub(crate) after_passes: Option<At<f64>>,
    pub(crate) before_passes: Option<At<f64>>,
    pub(crate) at_phase: Option<At<f64>>,
    pub(crate) in_window: Option<Name>,
    pub(crate) fade: At<Fade>,
    pub(crate) fade_by: Option<Value>,
    pub(crate) start_phase: Option<Value>,
    pub(crate) sync: bool,
    pub(crate) match_pose: bool,
    pub(crate) interrupt: Interrupt,
    pub(crate) restart: bool,
}

impl Transition {
    pub(crate) fn between(from: FromStates, to: Name) -> Self {
        let (when, after_passes, before_passes, at_phase, in_window, fade, start_phase, interrupt) = Default::default();
        Self {
            from,
            to,
            when,
            after_passes,
            before_passes,
            at_phase,
            in_window,
            fade,
            fade_by: None,
            start_phase,
            sync: false,
            match_pose: false,
            interrupt,
            restart: false,
        }
    }

    /// From one state. If both are the same, it restarts that state.
    pub fn new(from: impl Into<String>, to: impl Into<String>) -> Self {
        Self::between(FromStates::One(At::name(from)), At::name(to))
    }

    /// From each of these states, apart from `to` itself.
    pub fn from_states(from: impl IntoIterator<Item = impl Into<String>>, to: impl Into<String>) -> Self {
        Self::between(FromStates::Several(from.into_iter().map(At::name).collect()), At::name(to))
    }

    /// From any state. It interrupts any fade.
    pub fn from_any(to: impl Into<String>) -> Self {
        Self::between(FromStates::AnyExcept(Vec::new()), At::name(to))
    }

    /// From any state but these. It interrupts any fade.
    pub fn from_any_except(except: impl IntoIterator<Item = impl Into<String>>, to: impl Into<String>) -> Self {
        Self::between(FromStates::AnyExcept(except.into_iter().map(At::name).collect()), At::name(to))
    }

    /// Holds while this expression is true.
    pub fn when(self, expression: impl Into<String>) -> Self {
        Self { when: Some(At::name(expression)), ..self }
    }

    /// Holds once the state has played this many passes.
    pub fn after_passes(self, passes: f64) -> Self {
        Self { after_passes: Some(At::new(passes)), ..self }
    }

    /// Holds until the state has played this many passes.
    pub fn before_passes(self, passes: f64) -> Self {
        Self { before_passes: Some(At::new(passes)), ..self }
    }

    /// Holds only at the instants that the state arrives at this fraction of a pass.
    pub fn at_phase(self, phase: f64) -> Self {
        Self { at_phase: Some(At::new(phase)), ..self }
    }

    /// Holds while a clip of the state is inside a window of this name, as for cancelling an attack.
    pub fn in_window(self, window: impl Into<String>) -> Self {
        Self { in_window: Some(At::name(window)), ..self }
    }

    /// Its fade; 0.2 s and linear by default.
    pub fn fade(self, fade: impl Into<Fade>) -> Self {
        Self { fade: At::new(fade.into()), ..self }
    }

    /// Takes its fade's length from an expression, as it is taken.
    pub fn fade_by(self, seconds: impl Into<Value>) -> Self {
        Self { fade_by: Some(seconds.into()), ..self }
    }

    /// Starts the target at this fraction of a pass.
    pub fn start_phase(self, phase: impl Into<Value>) -> Self {
        Self { start_phase: Some(phase.into()), ..self }
    }

    /// Starts the target at the source's phase, by markers where both have them.
    pub fn sync(self) -> Self {
        Self { sync: true, ..self }
    }

    /// Starts the target at the frame that best fits the pose of the source's leading clip.
    pub fn match_pose(self) -> Self {
        Self { match_pose: true, ..self }
    }

    /// Whose transitions may interrupt its fade.
    pub fn interrupt(self, interrupt: Interrupt) -> Self {
        Self { interrupt, ..self }
    }

    /// Lets it be taken when its target is already the current state, which then starts afresh.
    pub fn restart(self) -> Self {
        Self { restart: true, ..self }
    }
}
