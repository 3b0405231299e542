//! Joints that take a share of another's roll.

use std::sync::Arc;

use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

use crate::base::error::{Error, Result, check_range};
use crate::base::form::StateForm;
use crate::def::NodeDef;
use crate::job::{Job, JobSetup, PoseContext};
use crate::math::quat;
use crate::rig::Joint;

/// Rolls helper joints by a share of a joint's roll from its rest pose, so that a forearm keeps its volume when the
/// hand turns. Their children do not move. Its kind is `twist`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[must_use]
pub struct Twist {
    source: String,
    joints: Vec<(String, f32)>,
    axis: Option<[f32; 3]>,
}

impl Twist {
    /// About the bone that leads to `source`.
    ///
    /// - `source`: the joint whose roll is measured, such as the hand.
    /// - `joints`: the helpers, highest first, each with its share from -1 to 1.
    pub fn new<'a>(source: &str, joints: impl IntoIterator<Item = (&'a str, f32)>) -> Self {
        Self {
            source: source.into(),
            joints: joints.into_iter().map(|(name, share)| (name.into(), share)).collect(),
            axis: None,
        }
    }

    /// The axis of the roll, in the rest pose. By default it runs from the source's parent to the source.
    pub fn axis(self, axis: impl Into<[f32; 3]>) -> Self {
        Self { axis: Some(axis.into()), ..self }
    }

    /// The node that applies it to `input`.
    pub fn over(self, input: impl Into<NodeDef>) -> NodeDef {
        super::Recipe::Twist(self).over(input)
    }

    pub(crate) fn bind(&self, setup: &mut JobSetup) -> Result<impl Job + use<>> {
        super::MOST_JOINTS.check(self.joints.len(), "it has too many joints")?;
        let (rig, source) = (setup.rig(), setup.joint(&self.source)?);
        let rest = |joint: Joint| rig.rest_matrices()[joint.index()];
        let bone = rig.parent(source).map(|parent| rest(source).translation() - rest(parent).translation());
        let axis = self.axis.map(Vec3::from).or(bone).unwrap_or_default();
        let own_axis = |joint| {
            let own = rest(joint).inverse().and_then(|inverse| inverse.transform_vector(axis).try_normalize());
            own.ok_or_else(|| {
                Error::invalid("it needs an `axis`, as the bone that leads to its source has no direction")
            })
        };
        let helper = |(name, share): &(String, f32)| {
            check_range(&format!("the share of `{name}`"), (*share).into(), -1.0..=1.0)?;
            let joint = setup.joint(name)?;
            let children = rig.joints().filter(|&child| rig.parent(child) == Some(joint)).collect();
            Ok(Helper { joint, share: *share, axis: own_axis(joint)?, children })
        };
        let helpers: Arc<[Helper]> = self.joints.iter().map(helper).collect::<Result<_>>()?;
        let (from_rest, axis) = (rig.raw_joint(source).rest.rotation.conjugate(), own_axis(source)?);
        let moved = helpers.iter().flat_map(|helper| helper.children.iter().chain([&helper.joint]));
        setup.uses_only(moved.copied().chain([source]));
        Ok(Bound { source, from_rest, axis, helpers })
    }
}

struct Helper {
    joint: Joint,
    share: f32,
    axis: Vec3,
    children: Vec<Joint>,
}

#[derive(Clone)]
struct Bound {
    source: Joint,
    from_rest: Quat,
    axis: Vec3,
    helpers: Arc<[Helper]>,
}

impl Job for Bound {
    fn save_state(&self, _: StateForm, _: &mut Vec<u8>) -> Result<()> {
        Ok(())
    }

    fn pose(&mut self, pose: &mut PoseContext) {
        let roll = quat::angle_about(quat::mul(self.from_rest, pose.local_rotation(self.source)), self.axis);
        for helper in self.helpers.iter() {
            let turn = quat::from_axis_angle(helper.axis, roll * helper.share);
            pose.set_local_rotation(helper.joint, quat::mul(pose.local_rotation(helper.joint), turn));
            for &child in &helper.children {
                let local = pose.local(child);
                pose.set_local_translation(child, quat::rotate(turn.conjugate(), local.translation));
                pose.set_local_rotation(child, quat::mul(turn.conjugate(), local.rotation));
            }
        }
    }
}
