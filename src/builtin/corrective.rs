//! A morph driven by a joint's angle.

use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

use crate::base::error::{Error, Result};
use crate::base::form::StateForm;
use crate::def::NodeDef;
use crate::job::{Job, JobSetup, PoseContext};
use crate::math::quat;
use crate::rig::{Channel, Joint};

/// Sets a float channel, such as a bulging biceps, from how far a joint has turned from its rest pose. Its kind is
/// `corrective`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[must_use]
pub struct Corrective {
    joint: String,
    channel: String,
    degrees: (f32, f32),
    axis: Option<[f32; 3]>,
}

impl Corrective {
    /// By the joint's whole angle.
    ///
    /// - `joint`: the joint that is measured.
    /// - `channel`: the channel that is set.
    /// - `degrees`: the angles at which the channel is 0 and 1. It is linear between them, and clamped outside.
    pub fn new(joint: &str, channel: &str, degrees: (f32, f32)) -> Self {
        Self { joint: joint.into(), channel: channel.into(), degrees, axis: None }
    }

    /// Measures the signed angle about this axis of the joint's own. With none, the whole angle.
    pub fn axis(self, axis: impl Into<[f32; 3]>) -> Self {
        Self { axis: Some(axis.into()), ..self }
    }

    /// The node that applies it to `input`.
    pub fn over(self, input: impl Into<NodeDef>) -> NodeDef {
        super::Recipe::Corrective(self).over(input)
    }

    pub(crate) fn bind(&self, setup: &mut JobSetup) -> Result<impl Job + use<>> {
        let (from, span) = (self.degrees.0.to_radians(), (self.degrees.1 - self.degrees.0).to_radians());
        if !span.is_normal() {
            return Err(Error::invalid("`degrees` needs two different, finite angles"));
        }
        let axis = self
            .axis
            .map(|axis| Vec3::from(axis).try_normalize().ok_or_else(|| Error::invalid("`axis` needs a direction")));
        let joint = setup.joint(&self.joint)?;
        setup.uses_only([joint]);
        let from_rest = setup.rig().raw_joint(joint).rest.rotation.conjugate();
        Ok(Bound { joint, channel: setup.channel(&self.channel)?, from_rest, axis: axis.transpose()?, from, span })
    }
}

#[derive(Clone)]
struct Bound {
    joint: Joint,
    channel: Channel,
    from_rest: Quat,
    axis: Option<Vec3>,
    from: f32,
    span: f32,
}

impl Job for Bound {
    fn save_state(&self, _: StateForm, _: &mut Vec<u8>) -> Result<()> {
        Ok(())
    }

    fn pose(&mut self, pose: &mut PoseContext) {
        let turn = quat::mul(self.from_rest, pose.local_rotation(self.joint));
        let angle = self.axis.map_or_else(|| quat::angle(turn), |axis| quat::angle_about(turn, axis));
        pose.set_float(self.channel, ((angle - self.from) / self.span).clamp(0.0, 1.0));
    }
}
