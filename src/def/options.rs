//! The descriptions of choices, layers and slots, which have options.

use super::{NodeDef, Shape};
use crate::base::origin::{At, Name};
use crate::param::Value;
use crate::plan::Combine;
use crate::play::fade::Fade;

/// How [`select`](NodeDef::select), [`random`](NodeDef::random) and [`sequence`](NodeDef::sequence) change input.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[must_use]
pub struct ChoiceOptions {
    pub(crate) fade: Fade,
    pub(crate) sync: bool,
    pub(crate) repeat: bool,
    pub(crate) seed: Option<u16>,
}

impl ChoiceOptions {
    /// A linear fade of 0.2 s, and neither `sync` nor `repeat`.
    pub fn new() -> Self {
        Self::default()
    }

    /// The fade from one input to the next.
    pub fn fade(self, fade: impl Into<Fade>) -> Self {
        Self { fade: fade.into(), ..self }
    }

    /// For `select`: starts the new input at the old one's phase, by markers where both have them.
    pub fn sync(self) -> Self {
        Self { sync: true, ..self }
    }

    /// For `random`: draws again after each pass. For `sequence`: starts over after the last input.
    pub fn repeat(self) -> Self {
        Self { repeat: true, ..self }
    }

    /// For `random`: chooses its sequence of draws, together with the character's seed. By default that is the node's
    /// number in its graph, which changes when nodes are added before it. Two nodes with one seed draw alike.
    pub fn seed(self, seed: u16) -> Self {
        Self { seed: Some(seed), ..self }
    }
}

/// One layer. By default it overrides the whole body, in local space, with weight 1.
#[derive(Clone, Debug)]
#[must_use]
pub struct LayerDef {
    pub(crate) input: NodeDef,
    pub(crate) weight: Value,
    pub(crate) mask: Option<Name>,
    pub(crate) combine: Combine,
}

impl LayerDef {
    /// A layer that shows `input`.
    pub fn new(input: impl Into<NodeDef>) -> Self {
        Self { input: input.into(), weight: 1.into(), mask: None, combine: Combine::Replace }
    }

    /// Its weight, which is clamped to `0..=1`.
    pub fn weight(self, weight: impl Into<Value>) -> Self {
        Self { weight: weight.into(), ..self }
    }

    /// Limits it by one of the graph's masks.
    pub fn mask(self, name: impl Into<String>) -> Self {
        Self { mask: Some(At::name(name)), ..self }
    }

    /// Adds its difference from the rest pose, in place of overriding.
    pub fn additive(self) -> Self {
        Self { combine: Combine::Add, ..self }
    }

    /// Overrides with rotations mixed in model space, so that an aim stays true over a leaning run.
    pub fn model_space(self) -> Self {
        Self { combine: Combine::ReplaceInModelSpace, ..self }
    }
}

/// Slots, in which [`Character::play`](crate::Character::play) plays any clip over an input. It converts into a
/// [`NodeDef`].
///
/// ```
/// use playgraph::{NodeDef, SlotsDef};
///
/// let node = NodeDef::from(SlotsDef::new("gesture", NodeDef::looping("idle")).mask("upper").fade(0.3));
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct SlotsDef {
    pub(crate) name: Name,
    pub(crate) fade: At<Fade>,
    pub(crate) mask: Option<Name>,
    pub(crate) input: NodeDef,
}

impl SlotsDef {
    /// Slots for the whole body. The name is unique in a character.
    pub fn new(name: impl Into<String>, input: impl Into<NodeDef>) -> Self {
        Self { name: At::name(name), fade: At::default(), mask: None, input: input.into() }
    }

    /// The fade of plays that have none of their own; 0.2 s and linear by default.
    pub fn fade(self, fade: impl Into<Fade>) -> Self {
        Self { fade: At::new(fade.into()), ..self }
    }

    /// Limits the plays by one of the graph's masks.
    pub fn mask(self, name: impl Into<String>) -> Self {
        Self { mask: Some(At::name(name)), ..self }
    }
}

impl From<SlotsDef> for NodeDef {
    fn from(slots: SlotsDef) -> Self {
        Shape::Slots(slots).into()
    }
}
