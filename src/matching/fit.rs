//! Starting a clip at the frame that best fits the pose of another. Only clips are compared, never what is shown, so a
//! character that is not posed starts at the same one.

use glam::Vec3;

use super::anatomy::{Anatomy, bones};
use super::{Database, Features};
use crate::base::error::Result;
use crate::base::limits::Limit;
use crate::clip::{Clip, Sampler};
use crate::play::sync::ClipPose;
use crate::rig::Rig;

/// The joints that are compared.
const JOINTS: usize = 5;
const FRAMES_A_SECOND: f64 = 30.0;
const MOST_FRAMES: Limit = Limit::ceiling(1 << 16);
/// Poses are compared now and this many seconds on, so that a leg that swings forward does not match one that swings back.
const LATER: f64 = 0.1;
/// A clip that plays once is entered within this share of its length, since it would otherwise end at once.
const MOST_SKIPPED: f64 = 0.5;

impl Database {
    /// The features of any clip's pose. `velocity` is the character's, which the pose's own motion is added to.
    pub fn features_of(&self, pose: &ClipPose, velocity: Vec3) -> Features {
        const MOMENT: f64 = 1.0 / 60.0;
        let [left, right] = self.anatomy.feet;
        let [before, now, after] =
            [-MOMENT, 0.0, MOMENT].map(|later| pose.places([left, right, self.anatomy.body], later));
        let moving = |joint: usize| (after[joint] - before[joint]) / (2.0 * MOMENT) as f32 + velocity;
        Features::of_pose([now[0], now[1]], [moving(0), moving(1)], moving(2))
    }
}

type Sketch = [[Vec3; JOINTS]; 2];

/// The frames at which a state can be entered, each as the places of a few joints.
#[derive(Debug)]
pub(crate) struct Sketches {
    joints: [usize; JOINTS],
    clips: Vec<(Clip, Vec<Sketch>)>,
}

/// A humanoid's hips, feet and hands, or else bones that rest far apart.
fn telling_joints(rig: &Rig) -> [usize; JOINTS] {
    if let Some(Anatomy { body, feet, humanoid: Some(humanoid), .. }) = Anatomy::of_humanoid(rig) {
        return [body, feet[0], feet[1], humanoid.hands[0], humanoid.hands[1]];
    }
    let (mut joints, at) =
        ([bones(rig).next().unwrap_or(0); JOINTS], |joint: usize| rig.rest_matrices()[joint].translation());
    for place in 0..JOINTS {
        let apart = |joint: usize| joints.iter().map(|&known| at(known).distance(at(joint))).fold(f32::MAX, f32::min);
        joints[place] = bones(rig).max_by(|&a, &b| apart(a).total_cmp(&apart(b))).unwrap_or(0);
    }
    joints
}

impl Sketches {
    /// Of clips that each loop, or play once.
    pub fn new(rig: &Rig, clips: &[(&Clip, bool)]) -> Result<Self> {
        let clips = if rig.joint_count() == 0 { &[] } else { clips };
        let frames = |&(clip, is_loop): &(&Clip, bool)| {
            ((clip.seconds() * if is_loop { 1.0 } else { MOST_SKIPPED } * FRAMES_A_SECOND).ceil() as usize).max(1)
        };
        let total = clips.iter().map(frames).fold(0, usize::saturating_add);
        MOST_FRAMES.check(
            total.saturating_mul(rig.joint_count().div_ceil(256)),
            "`match_pose` has too many frames to compare",
        )?;
        let joints = telling_joints(rig);
        let sketches = |one @ &(clip, is_loop): &(&Clip, bool)| {
            let mut sampler = Sampler::new(clip);
            let mut places = |seconds: f64| {
                let matrices = sampler.at(if is_loop { clip.unwrap(seconds).1 } else { seconds }).0;
                joints.map(|joint| matrices[joint].translation())
            };
            let sketch = |frame: usize| [0.0, LATER].map(|later| places(frame as f64 / FRAMES_A_SECOND + later));
            (clip.clone(), (0..frames(one)).map(sketch).collect())
        };
        Ok(Self { joints, clips: clips.iter().map(sketches).collect() })
    }

    /// The clip and the time that are most like a pose.
    pub fn nearest(&self, pose: &ClipPose) -> Option<(&Clip, f64)> {
        self.clips.first()?;
        let wanted = [0.0, LATER].map(|later| pose.places(self.joints, later));
        let cost = |sketch: &Sketch| {
            sketch.as_flattened().iter().zip(wanted.as_flattened()).map(|(a, b)| a.distance_squared(*b)).sum::<f32>()
        };
        let all = self.clips.iter().flat_map(|(clip, sketches)| {
            sketches.iter().enumerate().map(move |(frame, sketch)| (cost(sketch), clip, frame as f64 / FRAMES_A_SECOND))
        });
        all.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, clip, seconds)| (clip, seconds))
    }
}
