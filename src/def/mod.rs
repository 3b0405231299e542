//! Descriptions of nodes, with things still referred to by name. Files, builders and live edits all make these.

mod machine;
mod node;
mod origin;

use crate::clip::Clip;

pub(crate) use machine::From as FromStates;
pub use machine::{StateMachineDef, Transition};
pub(crate) use node::{Choice, JobFactory, Shape};
pub use node::{ChoiceOptions, LayerDef, NodeDef};
pub(crate) use origin::{At, Name, Origin, Source};

/// A number, or an expression such as `"1 - speed / 3"`. It converts from `f32`, `f64`, `i32` and strings.
#[derive(Clone, Debug)]
pub struct Value(pub(crate) At<Result<f64, String>>);

macro_rules! value_from {
    ($wrap:ident: $($type:ty),*) => {
        $(impl From<$type> for Value {
            fn from(value: $type) -> Self {
                Self(At::new($wrap(value.into())))
            }
        })*
    };
}

value_from!(Ok: f32, f64, i32);
value_from!(Err: &str, String);

/// A clip, or the name that a graph knows it by. It converts from either.
#[derive(Clone, Copy, Debug)]
pub struct ClipRef<'a>(pub(crate) Result<&'a Clip, &'a str>);

impl<'a> From<&'a Clip> for ClipRef<'a> {
    fn from(clip: &'a Clip) -> Self {
        Self(Ok(clip))
    }
}

impl<'a> From<&'a str> for ClipRef<'a> {
    fn from(name: &'a str) -> Self {
        Self(Err(name))
    }
}

/// A [`ClipRef`] that can be kept.
#[derive(Clone, Debug)]
pub(crate) enum ClipSource {
    Clip(Clip),
    Named(Name),
}

impl From<ClipRef<'_>> for ClipSource {
    fn from(clip: ClipRef) -> Self {
        clip.0.map_or_else(|name| Self::Named(At::name(name)), |clip| Self::Clip(clip.clone()))
    }
}
