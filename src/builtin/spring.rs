//! Bones that trail behind the motion.

use std::f32::consts::TAU;
use std::sync::Arc;

use glam::Vec3;
use serde::Deserialize;

use super::{chain, full_weight, swing, turn};
use crate::def::NodeDef;
use crate::error::{Result, check_range};
use crate::job::{Job, JobSetup, Number, NumberArg, Point, PointArg, PoseContext};
use crate::rig::Joint;

/// Lets a chain, such as hair or a tail, swing on springs round its animated pose. Bone lengths are kept, and nothing
/// collides. Its kind is `spring`.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Spring {
    /// The highest joint that turns.
    pub root: String,
    /// The end of the chain.
    pub tip: String,
    /// Swings a second; 2 by default.
    #[serde(default = "frequency")]
    pub frequency: f32,
    /// 0 swings for ever, and 1 settles without swinging; 0.4 by default.
    #[serde(default = "damping")]
    pub damping: f32,
    /// An acceleration, for gravity and wind.
    pub force: Option<PointArg>,
    /// The character's velocity through the world, in its own frame, so that the chain feels it start and stop.
    pub velocity: Option<PointArg>,
    /// 1 by default; 0 changes nothing.
    #[serde(default = "full_weight")]
    pub weight: NumberArg,
}

fn frequency() -> f32 {
    2.0
}

fn damping() -> f32 {
    0.4
}

impl Spring {
    /// With the default frequency and damping, and no force.
    pub fn new(root: &str, tip: &str) -> Self {
        let (root, tip) = (root.into(), tip.into());
        Self {
            root,
            tip,
            frequency: frequency(),
            damping: damping(),
            force: None,
            velocity: None,
            weight: full_weight(),
        }
    }

    /// The node that applies it to `input`.
    pub fn over(self, input: impl Into<NodeDef>) -> NodeDef {
        NodeDef::job(move |setup| self.bind(setup), [input.into()])
    }

    pub(crate) fn bind(&self, setup: &mut JobSetup) -> Result<impl Job + use<>> {
        check_range("`frequency`", self.frequency.into(), 0.01..=100.0)?;
        check_range("`damping`", self.damping.into(), 0.0..=10.0)?;
        let joints: Arc<[Joint]> = chain(setup, &self.root, &self.tip)?.into();
        let point = |point: &Option<PointArg>| setup.point(point.clone().unwrap_or(Vec3::ZERO.into()));
        Ok(Bound {
            ends: vec![(Vec3::ZERO, Vec3::ZERO); joints.len() - 1],
            joints,
            stiffness: self.frequency * TAU,
            damping: self.damping,
            force: point(&self.force)?,
            velocity: point(&self.velocity)?,
            weight: setup.number(self.weight.clone())?,
            last_velocity: None,
        })
    }
}

struct Bound {
    joints: Arc<[Joint]>,
    /// Radians a second.
    stiffness: f32,
    damping: f32,
    force: Point,
    velocity: Point,
    weight: Number,
    /// The position and velocity of each bone's end.
    ends: Vec<(Vec3, Vec3)>,
    /// None until it has been posed.
    last_velocity: Option<Vec3>,
}

impl Bound {
    fn with(&self, ends: Vec<(Vec3, Vec3)>) -> Self {
        Self { joints: self.joints.clone(), weight: self.weight.clone(), ends, ..*self }
    }
}

// So that snapshots allocate nothing.
impl Clone for Bound {
    fn clone(&self) -> Self {
        self.with(self.ends.clone())
    }

    fn clone_from(&mut self, source: &Self) {
        self.ends.clone_from(&source.ends);
        *self = source.with(std::mem::take(&mut self.ends));
    }
}

impl Job for Bound {
    fn start(&mut self) {
        self.last_velocity = None;
    }

    fn pose(&mut self, pose: &mut PoseContext) {
        // After a long spell unposed, it has settled.
        let dt = pose.dt().min(0.5) as f32;
        let (force, carried, weight) =
            (pose.point(&self.force), pose.point(&self.velocity), pose.number(&self.weight).clamp(0.0, 1.0));
        let jolt = self.last_velocity.replace(carried).map(|last| last - carried);
        let parts = (dt * 240.0).ceil().max(1.0);
        let (h, pull) = (dt / parts, self.stiffness * self.stiffness);
        for (pair, (at, velocity)) in self.joints.windows(2).zip(&mut self.ends) {
            let (pivot, animated) = (pose.model_position(pair[0]), pose.model_position(pair[1]));
            match jolt {
                Some(jolt) if at.is_finite() && velocity.is_finite() => *velocity += jolt,
                _ => (*at, *velocity) = (animated, Vec3::ZERO),
            }
            // Implicit steps are stable at any frequency.
            for _ in 0..parts as u32 {
                *velocity = (*velocity + ((animated - *at) * pull + force) * h)
                    / (1.0 + 2.0 * self.damping * self.stiffness * h + pull * h * h);
                *at += *velocity * h;
            }
            let along = (*at - pivot).try_normalize().unwrap_or((animated - pivot).normalize_or_zero());
            (*at, *velocity) = (pivot + along * animated.distance(pivot), *velocity - along * velocity.dot(along));
            turn(pose, pair[0], swing(pose, pair[0], animated, animated.lerp(*at, weight)));
        }
    }
}
