//! Showing characters between the steps of `FixedUpdate`.

use bevy_ecs::prelude::*;
use bevy_time::{Fixed, Time};

use crate::Animator;
use crate::joint_pose::{JointPose, part_way};

/// Keeps the last step's pose, to glide from.
pub(crate) fn begin_step(mut animators: Query<(&mut Animator, &mut JointPose)>) {
    animators.par_iter_mut().for_each(|(animator, pose)| {
        animator.into_inner().keep_matrices();
        let JointPose { transforms, fixed_steps: [earlier, latest], .. } = pose.into_inner();
        if !latest.is_empty() {
            transforms.clone_from(latest);
        }
        earlier.clone_from(transforms);
    });
}

pub(crate) fn end_step(mut poses: Query<&mut JointPose>) {
    poses.par_iter_mut().for_each(|pose| {
        let JointPose { transforms, fixed_steps: [_, latest], .. } = pose.into_inner();
        latest.clone_from(transforms);
    });
}

pub(crate) fn glide(time: Res<Time<Fixed>>, mut animators: Query<(&mut Animator, &mut JointPose)>) {
    let share = time.overstep_fraction().min(1.0);
    animators.par_iter_mut().for_each(|(mut animator, pose)| {
        animator.bypass_change_detection().glide_matrices(share);
        let JointPose { transforms, fixed_steps: [earlier, latest], has_changed, .. } = pose.into_inner();
        for (shown, (from, to)) in transforms.iter_mut().zip(earlier.iter().zip(&*latest)) {
            *shown = part_way(from, to, share);
        }
        *has_changed = true;
    });
}
