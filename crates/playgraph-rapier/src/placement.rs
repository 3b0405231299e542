//! Between a character's model space and rapier's world. The two libraries may have different versions of glam.

use playgraph::glam::{Quat, Vec3};
use playgraph::{BodyMotion, Result};
use rapier3d::math::{Pose, Rotation, Vector};

use crate::check::require;

/// Where a character stands in the world.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Placement {
    /// The origin of its model space.
    pub position: Vec3,
    /// Its turn about +Y, in radians.
    pub yaw: f32,
}

impl Placement {
    /// A character at `position`, turned by `yaw` radians about +Y.
    pub fn new(position: impl Into<Vec3>, yaw: f32) -> Self {
        Self { position: position.into(), yaw }
    }

    /// Where a point of model space is in the world.
    pub fn to_world(self, point: Vec3) -> Vec3 {
        self.position + Quat::from_rotation_y(self.yaw) * point
    }

    /// Where a point of the world is in model space.
    pub fn to_model(self, point: Vec3) -> Vec3 {
        Quat::from_rotation_y(-self.yaw) * (point - self.position)
    }

    pub(crate) fn pose(self) -> Result<Pose> {
        require(self.position.is_finite() && self.yaw.is_finite(), "the character's placement is not finite")?;
        Ok(pose(self.position, Quat::from_rotation_y(self.yaw)))
    }
}

pub(crate) fn vector(from: Vec3) -> Vector {
    Vector::from_array(from.to_array())
}

pub(crate) fn pose(position: Vec3, rotation: Quat) -> Pose {
    Pose::from_parts(vector(position), Rotation::from_array(rotation.to_array()).normalize())
}

/// Where a body will be after `seconds`, if it keeps its velocities.
pub(crate) fn pose_after(motion: &BodyMotion, seconds: f32) -> Pose {
    let turn = Quat::from_scaled_axis(motion.angular_velocity * seconds);
    pose(motion.position + motion.velocity * seconds, turn * motion.rotation)
}
