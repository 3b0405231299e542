//! Muscles, for a job's pose hook.

use super::{PoseContext, PoseView};
use crate::retarget::{Avatar, HumanPose};

impl PoseView<'_> {
    /// The pose in the standard body's terms. Make the avatar when the job is set up.
    pub fn human_pose(&self, avatar: &Avatar) -> HumanPose {
        avatar.read(|joint| self.local(avatar.rig().joint_at(joint)))
    }
}

impl PoseContext<'_> {
    /// See [`PoseView::human_pose`].
    pub fn human_pose(&self, avatar: &Avatar) -> HumanPose {
        self.input(0).human_pose(avatar)
    }

    /// Poses the parts of the body. Other joints, and parts that the pose's own rig lacked, stay as they are.
    pub fn set_human_pose(&mut self, avatar: &Avatar, pose: &HumanPose) {
        let handle = |joint| avatar.rig().joint_at(joint);
        avatar.write(
            pose,
            self,
            |own, joint| own.local(handle(joint)),
            |own, joint, to| own.set_local(handle(joint), to),
        );
    }
}
