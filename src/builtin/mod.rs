//! The jobs that come with the engine.
//!
//! Each is a struct of arguments, which a graph file spells as `Job(kind: .., args: ..)` and which `over` turns into a
//! node. Points and directions are in model space, and angles in degrees.

mod chain_ik;
mod contacts;
mod corrective;
mod feet;
mod keeping;
mod look_at;
mod ragdoll;
mod recipe;
mod solver;
mod spring;
mod stride;
mod twist;
mod two_bone;
mod vrm;

use glam::{Quat, Vec3};

use crate::base::error::{Error, Result};
use crate::base::limits::{self, Limit};
use crate::job::{Batch, JobSetup, LaneVec3, Lanes, PoseContext};
use crate::math::quat;
use crate::param::Value;
use crate::rig::Joint;

pub use chain_ik::ChainIk;
pub(crate) use contacts::{Contacts, LockFeet};
pub use corrective::Corrective;
pub use feet::{FeetState, Foot, PlantFeet, SureFeetState};
pub use look_at::LookAt;
pub use ragdoll::{BodyMotion, GetUp, Ragdoll, RagdollBody, RagdollDef, RagdollJoint, RagdollState};
pub(crate) use recipe::Recipe;
pub use solver::{TwoBoneTurns, TwoBones};
pub use spring::Spring;
pub use stride::Stride;
pub use twist::Twist;
pub use two_bone::{IkState, TwoBoneIk};
pub use vrm::Vrm;

const MOST_JOINTS: Limit = Limit::ceiling(limits::JOINTS_IN_A_JOB);

fn full_weight() -> Value {
    1.into()
}

/// A count of resets that stays as it is, or no turn.
fn never() -> Value {
    0.into()
}

/// The joints from `top` down to `bottom`, which must lie below it.
fn chain(setup: &JobSetup, top: &str, bottom: &str) -> Result<Vec<Joint>> {
    let first = setup.joint(top)?;
    let mut chain = ancestry(setup, setup.joint(bottom)?);
    MOST_JOINTS.check(chain.len(), format_args!("too many joints lie above `{bottom}`"))?;
    match chain.iter().position(|&joint| joint == first) {
        Some(start) if start + 1 < chain.len() => Ok(chain.split_off(start)),
        _ => Err(Error::invalid(format!("joint `{bottom}` is not below `{top}`"))),
    }
}

/// The joints from the top of the rig down to this one.
fn ancestry(setup: &JobSetup, joint: Joint) -> Vec<Joint> {
    let mut joints: Vec<Joint> = std::iter::successors(Some(joint), |&joint| setup.rig().parent(joint)).collect();
    joints.reverse();
    joints
}

/// The model-space position of the last of these joints, which come with their ancestors.
fn model_position<S>(batch: &mut Batch<S>, ancestry: &[Joint]) -> LaneVec3 {
    ancestry.iter().rev().fold(LaneVec3::default(), |point, &joint| batch.recall(joint).apply(point))
}

/// Moves the last of these joints up in model space.
fn raise<S>(batch: &mut Batch<S>, ancestry: &[Joint], by: Lanes) {
    let Some((&joint, ancestors)) = ancestry.split_last() else { return };
    let raised = model_position(batch, ancestry) + LaneVec3::from(Vec3::Y).scale(by);
    let local = ancestors.iter().fold(raised, |point, &joint| batch.recall(joint).undo(point));
    batch.set_local_translation(joint, local);
}

/// The turn of `joint`, in its parent's space, that swings the model-space point `from` to the side of `to`.
/// Working there holds under any scale above the joint.
fn swing(pose: &PoseContext, joint: Joint, from: Vec3, to: Vec3) -> Quat {
    let parent = pose.rig().parent(joint).map(|parent| pose.model(parent)).unwrap_or_default();
    let (Some(inverse), pivot) = (parent.inverse(), pose.local(joint).translation) else { return Quat::IDENTITY };
    let [from, to] = [from, to].map(|point| (inverse.transform_point(point) - pivot).try_normalize());
    from.zip(to).map_or(Quat::IDENTITY, |(from, to)| quat::between(from, to))
}

/// Turns a joint in its parent's space.
fn turn(pose: &mut PoseContext, joint: Joint, by: Quat) {
    pose.set_local_rotation(joint, quat::mul(by, pose.local_rotation(joint)));
}
