//! A clip that is another with different root motion. It shares the other's frames, and takes its travel out of each
//! pose as that is sampled, so giving a long take a root costs no memory for poses.

use std::sync::Arc;

use glam::{Quat, Vec3, Vec4};

use super::extraction::tops_of_moving_branches;
use super::raw::{Curve, Target};
use super::{Clip, MotionTrack, Sampler, Travel};
use crate::base::error::Result;
use crate::base::stored::{ensure, stored};
use crate::math::lanes::LANES;
use crate::math::{JointMatrix, quat};
use crate::pose::{BlockSet, Pose, RestPose};

/// The poses that are looked at to find which joints move.
const GLANCES: usize = 31;

pub(super) struct Carried {
    pub source: Clip,
    /// Where its root starts, as the source's root motion is measured.
    origin: Travel,
    /// The joints that the travel is taken out of. With none, the source's poses show as they are.
    tops: Vec<Top>,
}

/// The top of a branch that moves. Its parent stands still.
struct Top {
    joint: usize,
    parent: JointMatrix,
    to_parent: JointMatrix,
    /// The axis in the parent's space that turns about +Y are about.
    up: Vec3,
}

/// The highest joint above `body` that moves, and those beside it, such as feet that are not children of the hips.
fn tops(clip: &Clip, body: usize) -> Vec<Top> {
    let (rig, mut sampler) = (clip.rig(), Sampler::new(clip));
    let (last, mut moves) = (sampler.at(clip.seconds()).0.to_vec(), vec![false; rig.joint_count()]);
    let probes = [Vec3::ZERO, Vec3::X, Vec3::Z].map(|probe| probe * rig.size());
    for glance in 0..GLANCES {
        let now = sampler.at(clip.seconds() * glance as f64 / GLANCES as f64).0;
        for (moves, (now, last)) in moves.iter_mut().zip(now.iter().zip(&last)) {
            let is_off =
                |probe: &Vec3| now.transform_point(*probe).distance(last.transform_point(*probe)) > 1e-4 * rig.size();
            *moves |= probes.iter().any(is_off);
        }
    }
    let top = |joint: usize| {
        let parent = rig.hierarchy().parent(joint).map_or(JointMatrix::IDENTITY, |parent| last[parent]);
        let to_parent = parent.inverse()?;
        let up = to_parent.transform_vector(Vec3::Y).normalize_or_zero() * parent.determinant().signum();
        Some(Top { joint, parent, to_parent, up })
    };
    let chain = Vec::from_iter(rig.hierarchy().upward(body));
    tops_of_moving_branches(rig, &chain, moves).into_iter().filter_map(top).collect()
}

stored!(struct Carried { source, origin, tops } where Carried::check);
stored!(struct Top { joint, parent, to_parent, up });

impl Carried {
    fn check(&self) -> Result<()> {
        let has_joints = self.tops.iter().all(|top| top.joint < self.source.rig().joint_count());
        ensure(has_joints && self.source.0.carried.is_none(), "a motion matcher's take")
    }
}

impl Clip {
    /// Its poses as they are, with root motion that goes evenly to `end`.
    pub(crate) fn carried_along(&self, body: usize, end: Travel) -> Self {
        self.carried(body, vec![Travel::default(), end], Vec::new())
    }

    /// With a root that goes through these places at even times, from its start to its end. They are measured as its
    /// own root motion is, and there are at least two. The body moves through the world as it did.
    pub(crate) fn rooted_at(&self, body: usize, path: impl Iterator<Item = Travel>) -> Self {
        self.carried(body, path.collect(), tops(self, body))
    }

    fn carried(&self, joint: usize, path: Vec<Travel>, tops: Vec<Top>) -> Self {
        let (origin, last) = (path[0], if self.seconds() > 0.0 { path.len() - 1 } else { 0 });
        let times = (0..=last).map(|key| self.start() + self.seconds() * key as f64 / last.max(1) as f64).collect();
        let key = |place: &Travel| -> Vec4 {
            origin.to(*place).translation.as_vec3().extend((place.yaw - origin.yaw) as f32)
        };
        let path = Curve::linear(Target::Translation(joint), times, path[..=last].iter().map(key).collect());
        let mut clip = Self::stand_in(self.rig(), self.name(), self.seconds(), self.syncs(), self.marks().clone());
        let data = Arc::get_mut(&mut clip.0).expect("it has just been made");
        (data.start, data.weight, data.meta) = (self.start(), self.weight(), self.0.meta.clone());
        data.motion = Some(MotionTrack { joint, path, pivot: glam::DVec3::ZERO });
        data.carried = Some(Box::new(Carried { source: self.clone(), origin, tops }));
        clip
    }

    /// The clip whose poses it has: its source's, or else its own.
    pub(crate) fn source(&self) -> &Self {
        self.0.carried.as_ref().map_or(self, |carried| carried.source.source())
    }

    /// Whether its source's poses have to be [held back](Self::hold_back).
    pub(crate) fn holds_back(&self) -> bool {
        self.0.carried.as_ref().is_some_and(|carried| !carried.tops.is_empty() || carried.source.holds_back())
    }

    /// Takes its travel out of its source's pose at a time, within these blocks.
    pub(crate) fn hold_back(&self, seconds: f64, pose: &mut Pose, rest: &RestPose, blocks: BlockSet) {
        let (Some(Carried { source, origin, tops }), Some(motion)) = (self.0.carried.as_deref(), self.motion()) else {
            return;
        };
        source.hold_back(seconds, pose, rest, blocks);
        let own = source.motion().map(|own| own.at(self.start() + seconds)).unwrap_or_default();
        let (start, root) = (origin.to(own), motion.path.sample(self.start() + seconds));
        let (sin, cos) = libm::sincosf(0.5 * (start.yaw as f32 - root.w));
        let turn = Quat::from_xyzw(0.0, sin, 0.0, cos);
        let shift = Travel::turn(-f64::from(root.w), start.translation - root.truncate().as_dvec3()).as_vec3();
        for top in tops.iter().filter(|top| blocks.has(top.joint / LANES)) {
            let local = pose.local(rest, top.joint);
            let held = shift + quat::rotate(turn, top.parent.transform_point(local.translation));
            pose.set_translation(rest, top.joint, top.to_parent.transform_point(held));
            pose.set_rotation(top.joint, quat::mul(Quat::from_vec4((top.up * sin).extend(cos)), local.rotation));
        }
    }
}
