//! One clip's pose at any time, by the kernels that a running graph uses.

use crate::clip::Clip;
use crate::error::{Error, Result};
use crate::limits;
use crate::math::{JointMatrix, SimdLevel};
use crate::pose::{LocalMatrices, Pose, local_to_model};

pub(crate) struct Sampler<'a> {
    clip: &'a Clip,
    pose: Pose,
    locals: LocalMatrices,
    joints: Vec<JointMatrix>,
    floats: Vec<f32>,
}

impl<'a> Sampler<'a> {
    /// Refuses a clip that is too long to go through frame by frame.
    pub fn new(clip: &'a Clip) -> Result<Self> {
        if clip.seconds() > limits::SAMPLED_SECONDS {
            let (name, seconds, limit) = (clip.name(), clip.seconds() as f32, limits::SAMPLED_SECONDS);
            return Err(Error::limit(format!("clip `{name}` lasts {seconds} s; the limit is {limit} s")));
        }
        let (joints, floats) = (clip.rig().rest_matrices().to_vec(), vec![0.0; clip.rig().channel_count()]);
        Ok(Self { clip, pose: Pose::default(), locals: LocalMatrices::default(), joints, floats })
    }

    /// The joint matrices and the floats.
    pub fn at(&mut self, seconds: f64) -> (&[JointMatrix], &[f32]) {
        let (rig, level) = (self.clip.rig(), SimdLevel::best());
        self.pose.clear(rig.rest().layout());
        let sum = crate::clip::Sum { pose: &mut self.pose, empty: true, blocks: None };
        self.clip.add_to(level, sum, seconds.min(self.clip.seconds()), 1.0);
        local_to_model(level, &self.pose, rig.rest(), rig.hierarchy(), None, &mut self.locals, &mut self.joints);
        for (channel, value) in self.floats.iter_mut().enumerate() {
            *value = self.pose.float(rig.rest(), channel);
        }
        (&self.joints, &self.floats)
    }
}
