//! One clip's pose at any time, by the kernels that a running graph uses.

use super::{Clip, Sum};
use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::math::{JointMatrix, SimdLevel};
use crate::pose::{BlockSet, LocalMatrices, Pose, local_to_model};
use crate::rig::Rig;

pub(crate) struct Sampler<'a> {
    clip: &'a Clip,
    pose: Pose,
    locals: LocalMatrices,
    joints: Vec<JointMatrix>,
    floats: Vec<f32>,
}

impl<'a> Sampler<'a> {
    pub fn new(clip: &'a Clip) -> Self {
        let (joints, floats) = (clip.rig().rest_matrices().to_vec(), vec![0.0; clip.rig().channel_count()]);
        Self { clip, pose: Pose::default(), locals: LocalMatrices::default(), joints, floats }
    }

    /// For going through the whole clip frame by frame, which one that is too long cannot be.
    pub fn for_every_frame(clip: &'a Clip) -> Result<Self> {
        if clip.seconds() > limits::SAMPLED_SECONDS {
            let (name, seconds, limit) = (clip.name(), clip.seconds() as f32, limits::SAMPLED_SECONDS);
            return Err(Error::limit(format!("clip `{name}` lasts {seconds} s; the limit is {limit} s")));
        }
        Ok(Self::new(clip))
    }

    /// The joint matrices and the floats.
    pub fn at(&mut self, seconds: f64) -> (&[JointMatrix], &[f32]) {
        self.clip.sample(self.clip.rig(), seconds, &mut self.pose);
        self.output()
    }

    /// The matrices and the floats of an even mix with another clip, at a time in each.
    pub fn mixed_at(&mut self, seconds: f64, (other, other_seconds): (&Clip, f64)) -> (&[JointMatrix], &[f32]) {
        sample_mix(self.clip.rig(), [(self.clip, seconds), (other, other_seconds)], &mut self.pose);
        self.output()
    }

    fn output(&mut self) -> (&[JointMatrix], &[f32]) {
        let (rig, level) = (self.clip.rig(), SimdLevel::best());
        local_to_model(level, &self.pose, rig.rest(), rig.hierarchy(), None, &mut self.locals, &mut self.joints);
        self.pose.write_floats(rig.rest(), &mut self.floats);
        (&self.joints, &self.floats)
    }
}

impl Clip {
    /// Makes `pose` this clip alone, held at either end. `rig` must accept the clip's.
    pub(super) fn sample(&self, rig: &Rig, seconds: f64, pose: &mut Pose) {
        sample_mix(rig, [(self, seconds)], pose);
        self.hold_back(seconds.clamp(0.0, self.seconds()), pose, rig.rest(), BlockSet::ALL);
    }
}

/// Makes `pose` an even mix of these clips, each at its time.
fn sample_mix<const N: usize>(rig: &Rig, clips: [(&Clip, f64); N], pose: &mut Pose) {
    pose.clear(rig.rest().layout());
    let mut empty = true;
    for (clip, seconds) in clips {
        clip.for_each_part(seconds.clamp(0.0, clip.seconds()), 1.0 / N as f32, |clip, time, weight| {
            let sum = Sum { pose, empty: std::mem::take(&mut empty), blocks: BlockSet::ALL };
            fearless_simd::dispatch!(SimdLevel::best().0, simd => clip.add_to(simd, sum, (time, clip.locate(time)), weight));
        });
    }
}
