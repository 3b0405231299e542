//! What could not be carried over to a changed graph.

use std::fmt;

/// One part of saved state that the graph it was loaded into has no place for. It prints as a sentence.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Loss {
    kind: LossKind,
    name: String,
    message: String,
}

/// What a [`Loss`] is of, and so what its name is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LossKind {
    /// The value of the parameter of that name.
    Param,
    /// The state that the machine of that name was in.
    State,
    /// The time of the clip of that name.
    Clip,
    /// The phase, choice or share of another node. The name is the node's, if it has one, as it is for the next four.
    Node,
    /// A fade that was running in a node, which has been cut short.
    Fade,
    /// A `stop` or `fade_to` that was waiting for the next step.
    Command,
    /// A pause, speed, weight or starting point that the host gave a node, or its place in its random draws.
    Setting,
    /// What a job kept.
    Job,
    /// A slot's play of the clip of that name. The next step reports it as interrupted.
    Play,
    /// All of a character's live edits.
    Edits,
    /// Whom a character followed.
    Leader,
}

impl Loss {
    pub(crate) fn new(kind: LossKind, name: Option<&str>, message: impl Into<String>) -> Self {
        Self { kind, name: name.unwrap_or_default().to_owned(), message: message.into() }
    }

    /// What it is of.
    pub fn kind(&self) -> LossKind {
        self.kind
    }

    /// The name that its kind says, or an empty one.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Puts `context: ` before its sentence.
    pub(crate) fn context(self, context: impl fmt::Display) -> Self {
        Self { message: format!("{context}: {}", self.message), ..self }
    }
}

impl fmt::Display for Loss {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}
