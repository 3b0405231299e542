//! What an expression asks of the running graph. Each answer is kept in a hidden cell, and refreshed between steps.

use std::fmt;
use std::sync::{Arc, Weak};

use serde::{Deserialize, Serialize};

/// The order here is that in saved state.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Question {
    InState {
        machine: String,
        state: String,
    },
    Phase {
        machine: String,
    },
    Progress {
        machine: String,
    },
    InWindow {
        window: String,
    },
    WindowWeight {
        window: String,
    },
    /// `channel` is the name's index in the rig, once that has been looked up.
    Curve {
        name: String,
        channel: usize,
    },
}

impl Question {
    pub fn is_flag(&self) -> bool {
        matches!(self, Self::InState { .. } | Self::InWindow { .. })
    }

    /// With `prefix` before its machine's name, if that gives one that `exists`.
    pub fn with_prefix(mut self, prefix: &str, exists: impl Fn(&str) -> bool) -> Self {
        if let Self::InState { machine, .. } | Self::Phase { machine } | Self::Progress { machine } = &mut self
            && exists(&format!("{prefix}{machine}"))
        {
            machine.insert_str(0, prefix);
        }
        self
    }

    /// Whether its answer may change in a step that takes no transition.
    pub fn moves_with_time(&self) -> bool {
        !matches!(self, Self::InState { .. })
    }
}

/// As an expression spells it.
impl fmt::Display for Question {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::InState { machine, state } => write!(f, "in_state({machine}, {state})"),
            Self::Phase { machine } => write!(f, "phase({machine})"),
            Self::Progress { machine } => write!(f, "progress({machine})"),
            Self::InWindow { window } => write!(f, "in_window({window})"),
            Self::WindowWeight { window } => write!(f, "window_weight({window})"),
            Self::Curve { name, .. } => write!(f, "curve({name})"),
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Probe {
    pub question: Question,
    pub cell: u32,
    /// Dead once no expression reads the cell.
    pub token: Weak<()>,
}

impl Probe {
    /// With the expression that reads it.
    pub fn new(question: Question, cell: u32) -> (Self, super::Expr) {
        let token = Arc::new(());
        (Self { question, cell, token: Arc::downgrade(&token) }, super::Expr::Probe(cell, token))
    }
}
