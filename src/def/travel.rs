//! The descriptions of nodes that fit a clip's travel to the game's.

use serde::{Deserialize, Serialize};

use super::{NodeDef, Shape};
use crate::base::origin::{At, Name};
use crate::param::Point;

/// Bends root motion so that the character is on its target as a window closes. It converts into a [`NodeDef`].
///
/// The target and the facing are in the character's frame as the step begins, so the host sets them before each step.
/// One that reads no parameter is in its frame as the window opens.
///
/// ```
/// use playgraph::{NodeDef, WarpDef};
///
/// let lunge = NodeDef::from(WarpDef::new("close_in", NodeDef::once("lunge")).target("enemy").facing("enemy"));
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct WarpDef {
    pub(crate) window: Name,
    pub(crate) target: Option<At<Point>>,
    pub(crate) facing: Option<At<Point>>,
    pub(crate) input: NodeDef,
}

impl WarpDef {
    /// It works while any clip in `input`, or any play in its slots, has this window open. It needs a target, a facing or
    /// both.
    pub fn new(window: impl Into<String>, input: impl Into<NodeDef>) -> Self {
        Self { window: At::name(window), target: None, facing: None, input: input.into() }
    }

    /// Where the character is to stand.
    pub fn target(self, target: impl Into<Point>) -> Self {
        Self { target: Some(At::new(target.into())), ..self }
    }

    /// The way that it is to face. One that is zero or straight up leaves it to turn as its clip does.
    pub fn facing(self, facing: impl Into<Point>) -> Self {
        Self { facing: Some(At::new(facing.into())), ..self }
    }
}

impl From<WarpDef> for NodeDef {
    fn from(warp: WarpDef) -> Self {
        Shape::Warp(warp).into()
    }
}

/// What [`NodeDef::match_distance`] measures. Distances are straight lines over the ground.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Distance {
    /// From where the clip starts.
    Travelled,
    /// To where it comes to rest.
    Remaining,
    /// The degrees that it has turned, either way.
    Turned,
    /// The degrees that it has yet to turn.
    TurnRemaining,
}
