//! Descriptions of nodes, with things still referred to by name. Files, builders and live edits all make these.

mod machine;
mod matching;
mod node;
mod options;
mod stored;
mod travel;

use crate::base::lookup::Lookup;
use crate::base::origin::{At, Name};
use crate::clip::Clip;

pub(crate) use machine::FromStates;
pub use machine::{Interrupt, StateMachineDef, Transition};
pub use matching::{MatchDef, MatchFeature, MatchTag};
pub use node::NodeDef;
pub(crate) use node::{Choice, JobFactory, JobOrigin, Shape};
pub use options::{ChoiceOptions, LayerDef, SlotsDef};
pub use travel::{Distance, WarpDef};

/// A clip, or the name that a graph knows it by. It converts from either.
#[derive(Clone, Copy, Debug)]
pub struct ClipRef<'a>(pub(crate) Lookup<'a, &'a Clip>);

impl<'a> From<&'a Clip> for ClipRef<'a> {
    fn from(clip: &'a Clip) -> Self {
        Self(Lookup::Handle(clip))
    }
}

impl<'a> From<&'a str> for ClipRef<'a> {
    fn from(name: &'a str) -> Self {
        Self(Lookup::Name(name))
    }
}

impl<'a> From<&'a String> for ClipRef<'a> {
    fn from(name: &'a String) -> Self {
        Self(Lookup::Name(name))
    }
}

/// A [`ClipRef`] that can be kept.
#[derive(Clone, Debug)]
pub(crate) enum ClipSource {
    Clip(Clip),
    Named(Name),
}

impl ClipSource {
    pub fn name(&self) -> &str {
        match self {
            Self::Clip(clip) => clip.name(),
            Self::Named(name) => &name.value,
        }
    }
}

impl From<ClipRef<'_>> for ClipSource {
    fn from(clip: ClipRef) -> Self {
        match clip.0 {
            Lookup::Handle(clip) => Self::Clip(clip.clone()),
            Lookup::Name(name) => Self::Named(At::name(name)),
        }
    }
}
