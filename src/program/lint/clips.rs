//! Clips that do not suit the nodes above them.

use std::collections::HashSet;

use glam::Vec3Swizzles;

use crate::base::error::Error;
use crate::base::origin::At;
use crate::clip::{Clip, Sampler};
use crate::math::{JointMatrix, quat};
use crate::node::{LintNotes, NodeIndex, Tables};
use crate::rig::Rig;

/// A body that ends this fraction of the rig's size from where it began has gone somewhere.
const FAR: f32 = 0.25;
/// No offset that is meant to be added keeps two bones turned by so many radians from first frame to last.
const POSED: f32 = 0.8;

pub(super) fn warnings(notes: &LintNotes, tables: &Tables) -> Vec<Error> {
    let clips_under = |top: NodeIndex| tables.downward(top).filter_map(|node| Some(tables[node].kind.clip()?.0));
    let (mut found, mut seen) = (Vec::new(), HashSet::new());
    for (warp, window) in &notes.warps {
        let has_window = |clip: &&Clip| clip.marks().windows.iter().any(|own| *own.name == *window.value);
        let clips = clips_under(*warp).filter(has_window).filter(|clip| seen.insert(clip.name()));
        found.extend(clips.filter(|clip| !clip.has_root_motion() && travels(clip)).map(|clip| {
            let cause = "travels, and has no `root_motion`, so a warp moves the character as well as the body";
            window.locate(Error::invalid(format!("clip `{}` {cause}", clip.name())))
        }));
    }
    seen.clear();
    for layer @ At { value: input, .. } in &notes.additive {
        let clips = clips_under(*input).filter(|clip| clip.is_absolute() && seen.insert(clip.name()));
        found.extend(clips.filter(|clip| stays_far_from_rest(clip)).map(|clip| {
            let cause = "is a whole pose, which an `Add` layer adds on top of another; give it a `relative_to`";
            layer.locate(Error::invalid(format!("clip `{}` {cause}", clip.name())))
        }));
    }
    found
}

fn bones(rig: &Rig) -> impl Iterator<Item = usize> {
    (0..rig.joint_count()).filter(|&joint| rig.raw_joints()[joint].is_bone)
}

/// Whether most of its bones end far from where they began.
fn travels(clip: &Clip) -> bool {
    let (rig, mut sampler) = (clip.rig(), Sampler::new(clip));
    let [first, last] = [0.0, clip.seconds()].map(|time| sampler.at(time).0.to_vec());
    let way = |joint: usize| first[joint].translation().xz().distance(last[joint].translation().xz());
    2 * bones(rig).filter(|&joint| way(joint) > FAR * rig.size()).count() > bones(rig).count()
}

fn stays_far_from_rest(clip: &Clip) -> bool {
    let (rig, mut sampler) = (clip.rig(), Sampler::new(clip));
    let local = |pose: &[JointMatrix], joint: usize| {
        let rotation = |joint: usize| pose[joint].to_transform().rotation;
        let parent = rig.hierarchy().parent(joint).map(rotation).unwrap_or_default();
        quat::mul(parent.conjugate(), rotation(joint))
    };
    let poses = [0.0, 0.5, 1.0].map(|share| sampler.at(share * clip.seconds()).0.to_vec());
    let is_turned = |&joint: &usize| {
        let rest = local(rig.rest_matrices(), joint);
        poses.iter().all(|pose| quat::dot(local(pose, joint), rest).abs() < libm::cosf(0.5 * POSED))
    };
    bones(rig).filter(is_turned).count() >= 2
}
