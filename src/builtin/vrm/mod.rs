//! All that a VRM avatar does by itself, in the specification's order: gaze, expressions, constraints, spring bones.

mod constraints;
mod face;
mod springs;

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::keeping::Keeping;
use super::{full_weight, never};
use crate::base::coder::{Reader, Writer};
use crate::base::error::{Error, Result};
use crate::base::form::StateForm;
use crate::def::NodeDef;
use crate::job::{BoundPoint, BoundValue, Job, JobSetup, PoseContext};
use crate::param::{Point, Value};
use crate::rig::vrm::VrmParts;
use springs::{Air, Swinging};

/// Plays a VRM avatar's own gaze, expressions, node constraints and spring bones, as its file sets them up. Its kind is
/// `vrm`, and it goes last, over any IK.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[must_use]
pub struct Vrm {
    expressions: BTreeMap<String, Value>,
    gaze: Option<Point>,
    velocity: Option<Point>,
    wind: Option<Point>,
    springs: Value,
    reset: Value,
}

impl Default for Vrm {
    fn default() -> Self {
        let (expressions, gaze, velocity, wind) = Default::default();
        Self { expressions, gaze, velocity, wind, springs: full_weight(), reset: never() }
    }
}

impl Vrm {
    /// With the expressions and the gaze that clips give it.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds to the weight of an expression, such as `happy` or `blink`.
    pub fn expression(mut self, name: &str, weight: impl Into<Value>) -> Self {
        self.expressions.insert(name.to_owned(), weight.into());
        self
    }

    /// A point for the eyes to follow, in place of the clips' gaze.
    pub fn gaze(self, target: impl Into<Point>) -> Self {
        Self { gaze: Some(target.into()), ..self }
    }

    /// The character's velocity through the world, in its own frame, so that hair and cloth trail behind it.
    pub fn velocity(self, velocity: impl Into<Point>) -> Self {
        Self { velocity: Some(velocity.into()), ..self }
    }

    /// Added to every spring bone's gravity.
    pub fn wind(self, wind: impl Into<Point>) -> Self {
        Self { wind: Some(wind.into()), ..self }
    }

    /// How much the spring bones show, from 0 to 1. The default is 1, and at 0 they cost nothing.
    pub fn springs(self, weight: impl Into<Value>) -> Self {
        Self { springs: weight.into(), ..self }
    }

    /// The spring bones start afresh whenever this changes. Give it a count of the character's teleports.
    pub fn reset(self, count: impl Into<Value>) -> Self {
        Self { reset: count.into(), ..self }
    }

    /// The node that applies it to `input`.
    pub fn over(self, input: impl Into<NodeDef>) -> NodeDef {
        super::Recipe::Vrm(self).over(input)
    }

    pub(crate) fn bind(&self, setup: &mut JobSetup) -> Result<impl Job + use<>> {
        let parts = setup.rig().vrm().cloned();
        let parts = parts
            .ok_or_else(|| Error::invalid("the rig is not a VRM with expressions, constraints or spring bones"))?;
        let (names, mut added) =
            (|| parts.expressions.iter().map(|own| &*own.name), vec![None; parts.expressions.len()]);
        for (name, weight) in &self.expressions {
            let place =
                names().position(|own| own == name).ok_or_else(|| Error::not_found("expression", name, names()))?;
            added[place] = Some(setup.value(weight)?);
        }
        if self.gaze.is_some() && parts.gaze.is_none() {
            return Err(Error::invalid("`gaze` needs an avatar with a `lookAt`, and with eye bones if that uses them"));
        }
        let gaze = parts.gaze.iter().flat_map(|gaze| gaze.eyes.into_iter().flatten().chain([gaze.head]));
        let constrained = parts.constraints.iter().flat_map(|own| [own.joint, own.source]);
        let swinging = parts.springs.iter().flat_map(|bone| [bone.tail.0].into_iter().chain(bone.center));
        let joints = gaze.chain(constrained).chain(swinging).chain(parts.colliders.iter().map(|own| own.joint));
        setup.uses_only(Vec::from_iter(joints.map(|joint| setup.rig().joint_at(joint))));
        let point = |point: &Option<Point>| setup.point(point.clone().unwrap_or(Vec3::ZERO.into()));
        let count = parts.springs.len() + parts.colliders.len();
        let job = Bound {
            parts,
            added,
            gaze: self.gaze.as_ref().map(|target| setup.point(target)).transpose()?,
            velocity: point(&self.velocity)?,
            wind: point(&self.wind)?,
            springs: setup.value(&self.springs)?,
            reset: setup.value(&self.reset)?,
        };
        Ok(Keeping::<_, Swinging>::new(job, count))
    }
}

struct Bound {
    parts: Arc<VrmParts>,
    /// What the graph adds to each expression.
    added: Vec<Option<BoundValue>>,
    gaze: Option<BoundPoint>,
    velocity: BoundPoint,
    wind: BoundPoint,
    springs: BoundValue,
    reset: BoundValue,
}

/// The list has the spring bones, and then the colliders.
impl Job for Keeping<Bound, Swinging> {
    fn save_state(&self, form: StateForm, bytes: &mut Vec<u8>) -> Result<()> {
        Writer::append(bytes, |writer| {
            self.list.iter().filter(|_| form == StateForm::Full).for_each(|own| _ = own.code(writer))
        })
    }

    fn load_state(&mut self, form: StateForm, bytes: &[u8]) -> Result<()> {
        Reader::whole(bytes, |reader| {
            if form == StateForm::Full {
                self.list.fill_with(|| Swinging::default().code(reader));
            }
        })
    }

    fn start(&mut self) {
        self.list.fill(Swinging::default());
    }

    fn pose(&mut self, pose: &mut PoseContext) {
        let Bound { parts, added, gaze, velocity, wind, springs, reset } = &*self.job;
        face::look(parts, gaze.as_ref().map(|target| pose.point(target)), pose);
        face::express(&parts.expressions, added, pose);
        parts.constraints.iter().for_each(|constraint| constraints::apply(constraint, pose));
        let weight = pose.value(springs).clamp(0.0, 1.0);
        if weight > 0.0 {
            let air = Air { velocity: pose.point(velocity), wind: pose.point(wind), resets: pose.value(reset) };
            springs::swing(parts, &mut self.list, air, weight, pose);
        } else {
            self.start();
        }
    }
}
