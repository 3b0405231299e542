//! Asking a character for its local pose and its joints' velocities.

use std::cell::RefCell;

use glam::Vec3;

use super::Character;
use crate::base::error::Result;
use crate::math::{JointMatrix, SimdLevel, Transform, quat};
use crate::node::Workspace;
use crate::pose::inertia::MOMENT;
use crate::pose::local_to_model;

/// How fast a joint moves, in model space and so without root motion.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct JointVelocity {
    /// In model units a second.
    pub velocity: Vec3,
    /// Along the axis that it turns about, in radians a second.
    pub angular_velocity: Vec3,
}

thread_local! {
    static MATRICES: RefCell<[Vec<JointMatrix>; 2]> = RefCell::default();
}

impl Character {
    /// Fills `locals` with every joint's transform relative to its parent, as of the last step and whatever its
    /// [output](Self::set_output) or rate. It costs a pose, in which no time passes for jobs.
    ///
    /// # Errors
    /// If a job panicked.
    pub fn local_transforms(&mut self, locals: &mut Vec<Transform>) -> Result<()> {
        Workspace::with(SimdLevel::best(), |workspace| {
            let (pose, rig) = (self.capture(0.0, workspace), self.rig());
            locals.clear();
            locals.extend((0..rig.joint_count()).map(|joint| pose.local(rig.rest(), joint)));
        });
        self.take_failure()
    }

    /// Fills `velocities` with every joint's, as its clips and fades now move it. They need no earlier pose, and a cut
    /// makes no spike. It costs two poses, in which no time passes for jobs.
    ///
    /// # Errors
    /// If a job panicked.
    pub fn joint_velocities(&mut self, velocities: &mut Vec<JointVelocity>) -> Result<()> {
        // A job may ask the same of another character.
        let mut both = MATRICES.take();
        Workspace::with(SimdLevel::best(), |workspace| {
            for (rewind, matrices) in [0.0, MOMENT].into_iter().zip(&mut both) {
                self.capture(rewind, workspace);
                let (rig, poser) = (self.rig(), &mut workspace.poser);
                matrices.resize(rig.joint_count(), JointMatrix::IDENTITY);
                let (level, pose) = (poser.scratch.level, poser.runner.top());
                local_to_model(level, pose, rig.rest(), rig.hierarchy(), None, &mut poser.locals, matrices);
            }
        });
        velocities.clear();
        velocities.extend(both[0].iter().zip(&both[1]).map(|(now, before)| JointVelocity {
            velocity: (now.translation() - before.translation()) / MOMENT as f32,
            angular_velocity: quat::turn_between(before.rotation(), now.rotation()) / MOMENT as f32,
        }));
        MATRICES.set(both);
        self.take_failure()
    }
}
