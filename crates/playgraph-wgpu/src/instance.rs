//! What a batch is told about each character.

use playgraph::{BakedFrame, Character, Error, FrameMix, JointMatrix, MeshSet, Result};

use crate::GpuModel;
use crate::records::InstanceRecord;

/// Where one character stands, and how it looks.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[must_use]
pub struct Instance {
    /// From model space to the world.
    pub transform: JointMatrix,
    /// Multiplies the materials' colours, as linear RGBA.
    pub tint: [f32; 4],
    /// Passed on to your shader as it is: an id for picking, a texture layer.
    pub user: [u32; 2],
}

impl Instance {
    /// An untinted instance, placed by a [`Transform`](playgraph::Transform) or a matrix.
    #[inline]
    pub fn new(transform: impl Into<JointMatrix>) -> Self {
        Self { transform: transform.into(), tint: [1.0; 4], user: [0; 2] }
    }

    /// Sets its tint.
    #[inline]
    pub fn tint(self, tint: [f32; 4]) -> Self {
        Self { tint, ..self }
    }

    /// Sets what is passed on to your shader.
    #[inline]
    pub fn user(self, user: [u32; 2]) -> Self {
        Self { user, ..self }
    }
}

impl Default for Instance {
    fn default() -> Self {
        Self::new(JointMatrix::IDENTITY)
    }
}

/// The pose that a live instance is morphed and skinned by. A `&Character` converts to its last one.
#[derive(Clone, Copy, Debug)]
pub struct LivePose<'a> {
    joints: &'a [JointMatrix],
    floats: &'a [f32],
}

impl<'a> LivePose<'a> {
    /// A pose laid out as [`Character::joint_matrices`] and [`Character::floats`] are.
    #[inline]
    pub fn new(joints: &'a [JointMatrix], floats: &'a [f32]) -> Self {
        Self { joints, floats }
    }
}

impl<'a> From<&'a Character> for LivePose<'a> {
    #[inline]
    fn from(character: &'a Character) -> Self {
        Self::new(character.joint_matrices(), character.floats())
    }
}

/// An [`Instance`] with the baked frames or the live pose that it shows, for
/// [`Batch::upload_all`](crate::Batch::upload_all).
#[derive(Clone, Copy, Debug)]
pub struct AnimatedInstance<'a> {
    instance: Instance,
    frames: FrameMix,
    pose: LivePose<'a>,
    live_share: f32,
}

impl<'a> AnimatedInstance<'a> {
    /// An instance that plays the model's map, as [`Batch::push_baked`](crate::Batch::push_baked) adds.
    #[inline]
    pub fn baked(instance: Instance, frames: impl Into<FrameMix>) -> Self {
        Self::mixed(instance, frames, LivePose::new(&[], &[]), 0.0)
    }

    /// An instance that is morphed and skinned by a pose, as [`Batch::push_live`](crate::Batch::push_live) adds.
    #[inline]
    pub fn live(instance: Instance, pose: impl Into<LivePose<'a>>) -> Self {
        Self::mixed(instance, FrameMix::new(), pose, 1.0)
    }

    /// An instance that is `live_share` of the way from baked frames to a pose, as
    /// [`Batch::push_mixed`](crate::Batch::push_mixed) adds.
    #[inline]
    pub fn mixed(
        instance: Instance,
        frames: impl Into<FrameMix>,
        pose: impl Into<LivePose<'a>>,
        live_share: f32,
    ) -> Self {
        Self { instance, frames: frames.into(), pose: pose.into(), live_share }
    }

    #[inline]
    pub(crate) fn is_live(&self) -> bool {
        self.live_share > 0.0
    }

    #[inline]
    pub(crate) fn check(&self, model: &GpuModel) -> Result<()> {
        let no_map = || Error::invalid("the model has no baked map; make it with `GpuModel::baked`");
        match self.live_share {
            1.0 => Ok(()),
            0.0..1.0 => model.map().ok_or_else(no_map)?.check_mix(&self.frames),
            share => Err(Error::invalid(format!("the live share is {share}; it must be from 0 to 1"))),
        }
    }

    #[inline]
    pub(crate) fn write_pose(&self, meshes: &MeshSet, out: &mut [[f32; 4]]) -> Result<()> {
        meshes.write_pose(self.pose.joints, self.pose.floats, out)
    }

    /// `pose` is the index at which its live pose starts in the batch's buffer of poses.
    #[inline]
    pub(crate) fn record(&self, pose: usize) -> InstanceRecord {
        let Self { instance: Instance { transform, tint, user }, frames, live_share, .. } = *self;
        let (frame_bits, weights) = (frames.frames::<4>().map(BakedFrame::bits), frames.weights());
        InstanceRecord { transform, tint, frame_bits, weights, pose: pose as u32, live_share, user }
    }
}
