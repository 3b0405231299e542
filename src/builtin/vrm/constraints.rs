//! A VRM's node constraints, as `VRMC_node_constraint` defines them.

use glam::Quat;

use crate::job::PoseContext;
use crate::math::quat;
use crate::rig::vrm::{Constraint, ConstraintKind};

pub(super) fn apply(constraint: &Constraint, pose: &mut PoseContext) {
    let rig = pose.rig();
    let [joint, source] = [constraint.joint, constraint.source].map(|joint| rig.joint_at(joint));
    let [rest, source_rest] = [joint, source].map(|joint| rig.raw_joint(joint).rest.rotation);
    // The turn from its rest, along its own resting axes.
    let turn = match constraint.kind {
        ConstraintKind::Rotation => quat::mul(source_rest.conjugate(), pose.local_rotation(source)),
        ConstraintKind::Roll(axis) => {
            let in_parent = quat::mul(pose.local_rotation(source), source_rest.conjugate());
            quat::from_axis_angle(axis, quat::angle_about(in_parent, quat::rotate(rest, axis)))
        }
        ConstraintKind::Aim(axis) => {
            let parent = rig.parent(joint).map_or(Quat::IDENTITY, |parent| pose.model_rotation(parent));
            let way = quat::rotate(
                quat::mul(parent, rest).conjugate(),
                pose.model_position(source) - pose.model_position(joint),
            );
            way.try_normalize().map_or(Quat::IDENTITY, |way| quat::between(axis, way))
        }
    };
    pose.set_local_rotation(joint, quat::slerp(rest, quat::mul(rest, turn), constraint.weight));
}
