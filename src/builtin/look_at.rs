//! Turning a chain to face a point.

use std::sync::Arc;

use glam::{Quat, Vec3};
use serde::Deserialize;

use super::{full_weight, swing, turn};
use crate::def::NodeDef;
use crate::error::{Error, Result, check_range};
use crate::job::{Job, JobSetup, Number, NumberArg, Point, PointArg, PoseContext};
use crate::math::quat;
use crate::rig::Joint;

/// Turns some joints so that the last of them faces a target. Its kind is `look_at`.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct LookAt {
    /// From the highest joint to the one that looks, each with the most degrees that it may turn. They share the turn
    /// in proportion to those.
    pub joints: Vec<(String, f32)>,
    /// What to face.
    pub target: PointArg,
    /// The way that the last joint faces in the rest pose; +Z by default.
    #[serde(default = "forward")]
    pub forward: [f32; 3],
    /// 1 by default; 0 changes nothing.
    #[serde(default = "full_weight")]
    pub weight: NumberArg,
}

fn forward() -> [f32; 3] {
    Vec3::Z.into()
}

impl LookAt {
    /// With full weight, for a rig that faces +Z.
    pub fn new<'a>(joints: impl IntoIterator<Item = (&'a str, f32)>, target: impl Into<PointArg>) -> Self {
        let joints = joints.into_iter().map(|(name, degrees)| (name.into(), degrees)).collect();
        Self { joints, target: target.into(), forward: forward(), weight: full_weight() }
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
        let forward = setup.rig().rest_matrices()[eye.index()]
            .inverse()
            .and_then(|rest| rest.transform_vector(self.forward.into()).try_normalize());
        let forward = forward.ok_or_else(|| Error::invalid("`forward` needs a direction"))?;
        Ok(Bound {
            joints,
            eye,
            forward,
            target: setup.point(self.target.clone())?,
            weight: setup.number(self.weight.clone())?,
        })
    }
}

#[derive(Clone)]
struct Bound {
    joints: Arc<[(Joint, f32)]>,
    eye: Joint,
    /// In the eye's own space.
    forward: Vec3,
    target: Point,
    weight: Number,
}

impl Job for Bound {
    fn pose(&mut self, pose: &mut PoseContext) {
        let (target, weight) = (pose.point(&self.target), pose.number(&self.weight).clamp(0.0, 1.0));
        let before: smallvec::SmallVec<[Quat; 8]> =
            self.joints.iter().map(|&(joint, _)| pose.local(joint).rotation).collect();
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
            pose.set_local_rotation(joint, quat::nlerp(before, pose.local(joint).rotation, weight));
        }
    }
}
