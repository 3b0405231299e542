//! Turning a chain to face a point.

use std::sync::Arc;

use glam::{Quat, Vec3};
use serde::Deserialize;

use super::{full_weight, swing, turn};
use crate::base::error::{Error, Result, check_range};
use crate::def::NodeDef;
use crate::job::{BoundPoint, BoundValue, Job, JobSetup, PoseContext};
use crate::math::quat;
use crate::param::{Point, Value};
use crate::rig::Joint;

/// Turns some joints so that the last of them faces a target. Its kind is `look_at`.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[must_use]
pub struct LookAt {
    joints: Vec<(String, f32)>,
    target: Point,
    #[serde(default = "forward")]
    forward: [f32; 3],
    #[serde(default = "full_weight")]
    weight: Value,
}

fn forward() -> [f32; 3] {
    Vec3::Z.into()
}

impl LookAt {
    /// With full weight, for a rig that faces +Z.
    ///
    /// - `joints`: from the highest joint to the one that looks, each with the most degrees that it may turn. They
    ///   share the turn in proportion to those.
    /// - `target`: what to face.
    pub fn new<'a>(joints: impl IntoIterator<Item = (&'a str, f32)>, target: impl Into<Point>) -> Self {
        let joints = joints.into_iter().map(|(name, degrees)| (name.into(), degrees)).collect();
        Self { joints, target: target.into(), forward: forward(), weight: full_weight() }
    }

    /// The way that the last joint faces in the rest pose; +Z by default.
    pub fn forward(self, forward: impl Into<[f32; 3]>) -> Self {
        Self { forward: forward.into(), ..self }
    }

    /// How much of it shows, from 0 to 1. The default is 1.
    pub fn weight(self, weight: impl Into<Value>) -> Self {
        Self { weight: weight.into(), ..self }
    }

    /// The node that applies it to `input`.
    pub fn over(self, input: impl Into<NodeDef>) -> NodeDef {
        NodeDef::job(move |setup| self.bind(setup), [input.into()])
    }

    pub(crate) fn bind(&self, setup: &mut JobSetup) -> Result<impl Job + use<>> {
        for pair in self.joints.windows(2) {
            super::chain(setup, &pair[0].0, &pair[1].0)?;
        }
        let joint = |(name, degrees): &(String, f32)| {
            check_range(&format!("the limit of `{name}`"), (*degrees).into(), 0.0..=180.0)?;
            Ok((setup.joint(name)?, degrees.to_radians()))
        };
        let joints: Arc<[_]> = self.joints.iter().map(joint).collect::<Result<_>>()?;
        let &(eye, _) = joints.last().ok_or_else(|| Error::invalid("it needs a joint"))?;
        setup.uses_only([eye]);
        let forward = setup.rig().rest_matrices()[eye.index()]
            .inverse()
            .and_then(|rest| rest.transform_vector(self.forward.into()).try_normalize());
        let forward = forward.ok_or_else(|| Error::invalid("`forward` needs a direction"))?;
        Ok(Bound { joints, eye, forward, target: setup.point(&self.target)?, weight: setup.value(&self.weight)? })
    }
}

#[derive(Clone)]
struct Bound {
    joints: Arc<[(Joint, f32)]>,
    eye: Joint,
    /// In the eye's own space.
    forward: Vec3,
    target: BoundPoint,
    weight: BoundValue,
}

impl Job for Bound {
    fn pose(&mut self, pose: &mut PoseContext) {
        let (target, weight) = (pose.point(&self.target), pose.value(&self.weight).clamp(0.0, 1.0));
        let before: smallvec::SmallVec<[Quat; 8]> =
            self.joints.iter().map(|&(joint, _)| pose.local_rotation(joint)).collect();
        for (index, &(joint, limit)) in
            self.joints.iter().enumerate().filter(|(_, (_, limit))| *limit > 0.0 && weight > 0.0)
        {
            let (eye, pivot) = (pose.model(self.eye), pose.model_position(joint));
            let whole =
                swing(pose, joint, pivot + eye.transform_vector(self.forward), pivot + (target - eye.translation()));
            let share = limit / self.joints[index..].iter().map(|(_, limit)| limit).sum::<f32>();
            if let Some(axis) = whole.xyz().try_normalize() {
                turn(pose, joint, quat::from_axis_angle(axis, (quat::angle(whole) * share).min(limit)));
            }
        }
        for (&(joint, _), before) in self.joints.iter().zip(before).filter(|_| weight < 1.0) {
            pose.set_local_rotation(joint, quat::nlerp(before, pose.local_rotation(joint), weight));
        }
    }
}
