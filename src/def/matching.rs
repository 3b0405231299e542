//! The description of a motion-matching node.

use super::{ClipRef, ClipSource, NodeDef, Shape};
use crate::base::origin::{At, Name};
use crate::matching::Weights;
use crate::param::{Point, Value};

/// Motion matching: plays whichever frames of some raw clips best take the character where the game wants it. It converts
/// into a [`NodeDef`], and `docs/motion-matching.md` says how it works.
///
/// Its points and directions are in the character's frame as a step begins, so the host sets them before each step.
///
/// ```
/// use playgraph::{MatchDef, MatchTag, NodeDef};
///
/// let crouching = MatchTag::new(["Crouch1"]).when("crouch");
/// let moving = NodeDef::from(MatchDef::new("move", ["Walk1", "Run1", "Crouch1"]).velocity("velocity").tag(crouching));
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct MatchDef {
    pub(crate) name: Name,
    pub(crate) clips: Vec<ClipSource>,
    pub(crate) velocity: Option<At<Point>>,
    pub(crate) path: Option<[At<Point>; 3]>,
    pub(crate) facing: Option<At<Point>>,
    pub(crate) follow: Option<At<Point>>,
    pub(crate) tags: Vec<MatchTag>,
    pub(crate) weights: At<Weights>,
    pub(crate) response: Value,
    pub(crate) steer: Value,
    pub(crate) fade_seconds: At<f64>,
    pub(crate) mirror: Option<bool>,
    pub(crate) lock_feet: Option<bool>,
}

/// What a [`MatchDef`] compares, apart from its tags' biases.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MatchFeature {
    /// Where two feet are.
    Feet,
    /// How they move.
    FootVelocities,
    /// How the hips or the trunk move.
    BodyVelocity,
    /// Where the root goes in the next second.
    Path,
    /// The way that it faces there.
    Facing,
}

fn sources<'a>(clips: impl IntoIterator<Item = impl Into<ClipRef<'a>>>) -> Vec<ClipSource> {
    clips.into_iter().map(|clip| clip.into().into()).collect()
}

impl MatchDef {
    /// It needs a [velocity](Self::velocity) or a [path](Self::path).
    pub fn new<'a>(name: impl Into<String>, clips: impl IntoIterator<Item = impl Into<ClipRef<'a>>>) -> Self {
        let (velocity, path, facing, follow, tags, weights, mirror, lock_feet) = Default::default();
        let (name, clips, response, steer, fade_seconds) =
            (At::name(name), sources(clips), 0.16.into(), 1.into(), At::new(0.3));
        Self {
            name,
            clips,
            velocity,
            path,
            facing,
            follow,
            tags,
            weights,
            response,
            steer,
            fade_seconds,
            mirror,
            lock_feet,
        }
    }

    /// The velocity that the character is to reach.
    pub fn velocity(self, velocity: impl Into<Point>) -> Self {
        Self { velocity: Some(At::new(velocity.into())), ..self }
    }

    /// Where it is to be in a third of a second, in two thirds, and in one.
    pub fn path(self, points: [impl Into<Point>; 3]) -> Self {
        Self { path: Some(points.map(|point| At::new(point.into()))), ..self }
    }

    /// The way that it is to face, for strafing. With none, or while it is zero, it faces the way that it goes.
    pub fn facing(self, facing: impl Into<Point>) -> Self {
        Self { facing: Some(At::new(facing.into())), ..self }
    }

    /// Where a capsule that the game moves is. The character is drawn toward it.
    pub fn follow(self, capsule: impl Into<Point>) -> Self {
        Self { follow: Some(At::new(capsule.into())), ..self }
    }

    /// Adds a tag, up to 32.
    pub fn tag(mut self, tag: MatchTag) -> Self {
        self.tags.push(tag);
        self
    }

    /// Multiplies the weight that has been chosen for a feature, by 0 to 100.
    pub fn weight(mut self, feature: MatchFeature, factor: f32) -> Self {
        let weights = &mut self.weights.value;
        *match feature {
            MatchFeature::Feet => &mut weights.feet,
            MatchFeature::FootVelocities => &mut weights.foot_velocities,
            MatchFeature::BodyVelocity => &mut weights.body_velocity,
            MatchFeature::Path => &mut weights.path,
            MatchFeature::Facing => &mut weights.facing,
        } = factor;
        self
    }

    /// The seconds in which it means to make half of a change of velocity or of facing; 0.16 by default.
    pub fn response(self, seconds: impl Into<Value>) -> Self {
        Self { response: seconds.into(), ..self }
    }

    /// How far its clips' speed and root motion are bent toward the goal: 0 for not at all, 1 by default, and up to 10.
    pub fn steer(self, amount: impl Into<Value>) -> Self {
        Self { steer: amount.into(), ..self }
    }

    /// The seconds of the inertial fade at each jump; 0.3 by default.
    pub fn fade(self, seconds: f64) -> Self {
        Self { fade_seconds: At::new(seconds), ..self }
    }

    /// Whether the clips' mirror images are played too. By default they are, if the rig has a left and a right.
    pub fn mirror(self, mirror: bool) -> Self {
        Self { mirror: Some(mirror), ..self }
    }

    /// Whether planted feet are held still. By default a humanoid's are.
    pub fn lock_feet(self, lock_feet: bool) -> Self {
        Self { lock_feet: Some(lock_feet), ..self }
    }
}

impl From<MatchDef> for NodeDef {
    fn from(def: MatchDef) -> Self {
        Shape::Match(Box::new(def)).into()
    }
}

/// Some of a [`MatchDef`]'s frames, which are played only at times, or more or less readily than the others.
#[derive(Clone, Debug)]
#[must_use]
pub struct MatchTag {
    pub(crate) clips: Vec<ClipSource>,
    pub(crate) range: Option<At<(f64, f64)>>,
    pub(crate) when: Option<Name>,
    pub(crate) bias: Option<Value>,
}

impl MatchTag {
    /// For all of these clips, which are among the node's. It needs a [condition](Self::when) or a [bias](Self::bias).
    pub fn new<'a>(clips: impl IntoIterator<Item = impl Into<ClipRef<'a>>>) -> Self {
        Self { clips: sources(clips), range: None, when: None, bias: None }
    }

    /// For only this part of each, in seconds on its file's clock.
    pub fn range(self, from: f64, to: f64) -> Self {
        Self { range: Some(At::new((from, to))), ..self }
    }

    /// While any tag's condition holds, only the frames of such tags are played. At other times, these frames are not.
    pub fn when(self, condition: impl Into<String>) -> Self {
        Self { when: Some(At::name(condition)), ..self }
    }

    /// Is added to its frames' costs. A good match costs about 1, and a negative bias favours them.
    pub fn bias(self, bias: impl Into<Value>) -> Self {
        Self { bias: Some(bias.into()), ..self }
    }
}
