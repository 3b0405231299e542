//! Bones that trail behind the motion.

use std::f32::consts::TAU;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::keeping::Keeping;
use super::{chain, full_weight, never, swing, turn};
use crate::base::coder::{Coder, Reader, Writer};
use crate::base::error::{Result, check_range};
use crate::base::form::StateForm;
use crate::def::NodeDef;
use crate::job::{BoundPoint, BoundValue, Job, JobSetup, PoseContext};
use crate::param::{Point, Value};
use crate::rig::Joint;

/// Lets a chain, such as hair or a tail, swing on springs round its animated pose. Bone lengths are kept, and nothing
/// collides. Its kind is `spring`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[must_use]
pub struct Spring {
    root: String,
    tip: String,
    #[serde(default = "frequency")]
    frequency: f32,
    #[serde(default = "damping")]
    damping: f32,
    force: Option<Point>,
    velocity: Option<Point>,
    #[serde(default = "never")]
    reset: Value,
    #[serde(default = "full_weight")]
    weight: Value,
}

fn frequency() -> f32 {
    2.0
}

fn damping() -> f32 {
    0.4
}

impl Spring {
    /// With the default frequency and damping, and no force.
    ///
    /// - `root`: the highest joint that turns.
    /// - `tip`: the end of the chain.
    pub fn new(root: &str, tip: &str) -> Self {
        let (root, tip) = (root.into(), tip.into());
        Self {
            root,
            tip,
            frequency: frequency(),
            damping: damping(),
            force: None,
            velocity: None,
            reset: never(),
            weight: full_weight(),
        }
    }

    /// Swings a second; 2 by default.
    pub fn frequency(self, frequency: f32) -> Self {
        Self { frequency, ..self }
    }

    /// 0 swings for ever, and 1 settles without swinging; 0.4 by default.
    pub fn damping(self, damping: f32) -> Self {
        Self { damping, ..self }
    }

    /// An acceleration, for gravity and wind.
    pub fn force(self, force: impl Into<Point>) -> Self {
        Self { force: Some(force.into()), ..self }
    }

    /// The character's velocity through the world, in its own frame, so that the chain feels it start and stop.
    pub fn velocity(self, velocity: impl Into<Point>) -> Self {
        Self { velocity: Some(velocity.into()), ..self }
    }

    /// The chain starts afresh whenever this changes. Give it a count of the character's teleports.
    pub fn reset(self, count: impl Into<Value>) -> Self {
        Self { reset: count.into(), ..self }
    }

    /// How much of it shows, from 0 to 1. The default is 1.
    pub fn weight(self, weight: impl Into<Value>) -> Self {
        Self { weight: weight.into(), ..self }
    }

    /// The node that applies it to `input`.
    pub fn over(self, input: impl Into<NodeDef>) -> NodeDef {
        super::Recipe::Spring(self).over(input)
    }

    pub(crate) fn bind(&self, setup: &mut JobSetup) -> Result<impl Job + use<>> {
        check_range("`frequency`", self.frequency.into(), 0.01..=100.0)?;
        check_range("`damping`", self.damping.into(), 0.0..=10.0)?;
        let joints = chain(setup, &self.root, &self.tip)?;
        setup.uses_only(joints.iter().copied());
        let length = joints.len() - 1;
        let point = |point: &Option<Point>| setup.point(point.clone().unwrap_or(Vec3::ZERO.into()));
        let job = Bound {
            joints,
            stiffness: self.frequency * TAU,
            damping: self.damping,
            force: point(&self.force)?,
            velocity: point(&self.velocity)?,
            reset: setup.value(&self.reset)?,
            weight: setup.value(&self.weight)?,
        };
        Ok(Keeping::<_, Option<End>>::new(job, length))
    }
}

struct Bound {
    joints: Vec<Joint>,
    /// Radians a second.
    stiffness: f32,
    damping: f32,
    force: BoundPoint,
    velocity: BoundPoint,
    reset: BoundValue,
    weight: BoundValue,
}

/// The end of a bone, once it has been posed.
#[derive(Clone, Copy, Default)]
struct End {
    at: Vec3,
    velocity: Vec3,
    /// The character's velocity at the time, the animated end, and the value of `reset`.
    carried: Vec3,
    animated: Vec3,
    resets: f32,
}

impl End {
    /// One that has overflowed starts afresh at the next pose, as one that has never been posed does.
    fn code(end: Option<Self>, coder: &mut impl Coder) -> Option<Self> {
        let end = end.filter(Self::is_finite);
        let ([is_posed], Self { at, velocity, carried, animated, resets }) =
            (coder.flags([end.is_some()]), end.unwrap_or_default());
        is_posed.then(|| {
            let code = |vector: Vec3| vector.to_array().map(|axis| coder.single("a spring's state", axis)).into();
            let [at, velocity, carried, animated] = [at, velocity, carried, animated].map(code);
            Self { at, velocity, carried, animated, resets: coder.single("a spring's count of resets", resets) }
        })
    }

    fn is_finite(&self) -> bool {
        self.at.is_finite() && self.velocity.is_finite() && self.animated.is_finite()
    }
}

impl Job for Keeping<Bound, Option<End>> {
    fn save_state(&self, form: StateForm, bytes: &mut Vec<u8>) -> Result<()> {
        Writer::append(bytes, |writer| {
            if form == StateForm::Full {
                self.list.iter().for_each(|&end| _ = End::code(end, writer));
            }
        })
    }

    fn load_state(&mut self, form: StateForm, bytes: &[u8]) -> Result<()> {
        Reader::whole(bytes, |reader| {
            if form == StateForm::Full {
                self.list.fill_with(|| End::code(None, reader));
            }
        })
    }

    fn start(&mut self) {
        self.list.fill(None);
    }

    fn pose(&mut self, pose: &mut PoseContext) {
        // After a long spell unposed, it has settled.
        let dt = pose.dt().min(0.5) as f32;
        let (force, carried, weight) =
            (pose.point(&self.job.force), pose.point(&self.job.velocity), pose.value(&self.job.weight).clamp(0.0, 1.0));

        let parts = (dt * 240.0 - 0.01).ceil().max(1.0);
        let resets = pose.value(&self.job.reset);
        let (h, pull) = (dt / parts, self.job.stiffness * self.job.stiffness);
        for (pair, end) in self.job.joints.windows(2).zip(&mut self.list) {
            let (pivot, animated) = (pose.model_position(pair[0]), pose.model_position(pair[1]));
            let last = end.filter(|last| last.is_finite() && last.resets == resets);
            let jolted = last.map(|last| End { velocity: last.velocity + (last.carried - carried), carried, ..last });
            let End { at, velocity, animated: before, .. } =
                end.insert(jolted.unwrap_or(End { at: animated, velocity: Vec3::ZERO, carried, animated, resets }));
            let before = std::mem::replace(before, animated);
            // Damping acts on the swing alone, so a stiff chain does not trail a steady move.
            let (moved, drag) = ((animated - before) / parts, 2.0 * self.job.damping * self.job.stiffness);
            let moved = if dt > 0.0 { moved } else { Vec3::ZERO };
            // Implicit steps are stable at any frequency. The animation moves evenly through them, at any frame rate.
            for part in 1..=parts as u32 {
                let goal = before + (animated - before) * (part as f32 / parts);
                *velocity =
                    (*velocity + ((goal - *at) * pull + force) * h + moved * drag) / (1.0 + drag * h + pull * h * h);
                *at += *velocity * h;
            }
            let along = (*at - pivot).try_normalize().unwrap_or((animated - pivot).normalize_or_zero());
            (*at, *velocity) = (pivot + along * animated.distance(pivot), *velocity - along * velocity.dot(along));
            turn(pose, pair[0], swing(pose, pair[0], animated, animated.lerp(*at, weight)));
        }
    }
}
