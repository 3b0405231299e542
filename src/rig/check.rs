//! Refusing joints and channels that no pose could be made of.

use super::{RawChannel, RawJoint};
use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::math::Transform;

pub(super) fn in_range(numbers: &[f32]) -> bool {
    numbers.iter().all(|number| number.abs() <= limits::POSE_NUMBER)
}

pub(super) fn check_count(what: &str, count: usize, limit: usize) -> Result<()> {
    if count > limit {
        return Err(Error::limit(format!("the rig has {count} {what}; the limit is {limit}")));
    }
    Ok(())
}

pub(super) fn check(joints: &[RawJoint], channels: &[RawChannel]) -> Result<()> {
    check_count("joints", joints.len(), limits::JOINTS)?;
    check_count("float channels", channels.len(), limits::FLOAT_CHANNELS)?;
    let missing = |joint: Option<usize>| joint.is_some_and(|joint| joint >= joints.len());
    let fault = |what: &str, name: &str, fault: &str| Err(Error::invalid(format!("{what} `{name}` {fault}")));
    for joint in joints {
        limits::check_name(&joint.name)?;
        let Transform { translation, rotation, scale } = joint.rest;
        if missing(joint.parent) {
            return fault("joint", &joint.name, "has a parent that is not in the rig");
        } else if !joint.rest.is_finite() {
            return fault("joint", &joint.name, "has a rest pose that is not finite");
        } else if !in_range(
            [translation.extend(0.0), rotation.into(), scale.extend(0.0)]
                .map(|part: glam::Vec4| part.to_array())
                .as_flattened(),
        ) {
            return fault("joint", &joint.name, "is moved or scaled out of range at rest");
        } else if joint.bind.is_some_and(|bind| !bind.is_finite()) {
            return fault("joint", &joint.name, "has a bind pose that is not finite");
        }
    }
    for channel in channels {
        limits::check_name(&channel.name)?;
        if missing(channel.joint) {
            return fault("channel", &channel.name, "belongs to a joint that is not in the rig");
        } else if !channel.rest.is_finite() {
            return fault("channel", &channel.name, "has a rest value that is not finite");
        } else if !in_range(&[channel.rest]) {
            return fault("channel", &channel.name, "has a rest value that is out of range");
        }
    }
    Ok(())
}
