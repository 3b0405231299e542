//! What a job's pose hook sees.

use glam::{Quat, Vec3};

use super::{BoundPoint, BoundValue, JobEnv, index_within};
use crate::math::{JointMatrix, SimdLevel, Transform, quat};
use crate::param::{Param, ParamValue, Vector};
use crate::pose::layer::{self, Amount};
use crate::pose::{BlockSet, Pose, mix};
use crate::rig::{Channel, Joint, Mask, Rig};

/// One of a job's input poses, to read. Its methods panic on a handle from another rig.
#[derive(Clone, Copy)]
pub struct PoseView<'a> {
    pub(super) rig: &'a Rig,
    pub(super) pose: &'a Pose,
    pub(super) blocks: BlockSet,
}

impl PoseView<'_> {
    /// The joint's transform relative to its parent.
    pub fn local(&self, joint: Joint) -> Transform {
        self.pose.local(self.rig.rest(), self.index(joint))
    }

    /// The joint's rotation relative to its parent.
    pub fn local_rotation(&self, joint: Joint) -> Quat {
        quat::normalize(self.pose.rotation(self.index(joint)))
    }

    /// The joint's translation relative to its parent.
    pub fn local_translation(&self, joint: Joint) -> Vec3 {
        self.local(joint).translation
    }

    /// The joint's model-space matrix. It costs one multiplication for each ancestor.
    pub fn model(&self, joint: Joint) -> JointMatrix {
        self.model_of(Some(self.index(joint)))
    }

    /// The joint's position in model space.
    pub fn model_position(&self, joint: Joint) -> Vec3 {
        self.upward(Some(self.index(joint))).fold(Vec3::ZERO, |point, joint| {
            let local = self.pose.local(self.rig.rest(), joint);
            local.translation + quat::rotate(local.rotation, local.scale * point)
        })
    }

    /// The joint's rotation in model space: the product of its ancestors' rotations and its own.
    pub fn model_rotation(&self, joint: Joint) -> Quat {
        self.rotation_of(Some(self.index(joint)))
    }

    /// A float channel's value.
    pub fn float(&self, channel: Channel) -> f32 {
        self.pose.float(self.rig.rest(), self.rig.channel_index(channel))
    }

    #[track_caller]
    fn index(&self, joint: Joint) -> usize {
        index_within(self.rig, self.blocks, joint)
    }

    fn upward(&self, joint: Option<usize>) -> impl Iterator<Item = usize> {
        joint.into_iter().flat_map(|joint| self.rig.hierarchy().upward(joint))
    }

    fn model_of(&self, joint: Option<usize>) -> JointMatrix {
        let locals = self.upward(joint).map(|joint| JointMatrix::from(self.pose.local(self.rig.rest(), joint)));
        locals.reduce(|below, local| local * below).unwrap_or_default()
    }

    fn rotation_of(&self, joint: Option<usize>) -> Quat {
        quat::normalize(
            self.upward(joint)
                .fold(Quat::IDENTITY, |below, joint| quat::mul(quat::normalize(self.pose.rotation(joint)), below)),
        )
    }
}

/// The pose that a job is making, which starts as its first input's (or the rest pose), and its other inputs' poses.
///
/// Methods panic on a handle from another rig and on a value that is not finite, which switches the job off.
pub struct PoseContext<'a> {
    pub(super) env: JobEnv<'a>,
    pub(super) inputs: &'a mut [Pose],
    pub(super) points: &'a [Vector],
    pub(super) level: SimdLevel,
    pub(super) blocks: BlockSet,
}

impl PoseContext<'_> {
    /// The seconds since the character was last posed; 0 when a fade is capturing the pose.
    pub fn dt(&self) -> f64 {
        self.env.dt
    }

    /// The character's rig.
    pub fn rig(&self) -> &Rig {
        self.env.rig
    }

    /// A parameter's value.
    pub fn get<T: ParamValue>(&self, param: Param<T>) -> T {
        self.env.get(param)
    }

    /// The value of a number or an expression.
    pub fn value(&self, value: &BoundValue) -> f32 {
        self.env.value(value)
    }

    /// The value of a point. One on a joint is where the pose being made now has it.
    pub fn point(&self, point: &BoundPoint) -> Vec3 {
        self.env.point(point, self.points, Some(self.input(0)))
    }

    /// How many input poses there are; at least 1.
    pub fn input_count(&self) -> usize {
        self.inputs.len()
    }

    /// An input's pose. Input 0 is the pose being made.
    pub fn input(&self, index: usize) -> PoseView<'_> {
        PoseView { rig: self.env.rig, pose: &self.inputs[index], blocks: self.blocks }
    }

    /// See [`PoseView::local`].
    pub fn local(&self, joint: Joint) -> Transform {
        self.input(0).local(joint)
    }

    /// See [`PoseView::local_rotation`].
    pub fn local_rotation(&self, joint: Joint) -> Quat {
        self.input(0).local_rotation(joint)
    }

    /// See [`PoseView::local_translation`].
    pub fn local_translation(&self, joint: Joint) -> Vec3 {
        self.input(0).local_translation(joint)
    }

    /// See [`PoseView::model`].
    pub fn model(&self, joint: Joint) -> JointMatrix {
        self.input(0).model(joint)
    }

    /// See [`PoseView::model_position`].
    pub fn model_position(&self, joint: Joint) -> Vec3 {
        self.input(0).model_position(joint)
    }

    /// See [`PoseView::model_rotation`].
    pub fn model_rotation(&self, joint: Joint) -> Quat {
        self.input(0).model_rotation(joint)
    }

    /// See [`PoseView::float`].
    pub fn float(&self, channel: Channel) -> f32 {
        self.input(0).float(channel)
    }

    /// Sets the joint's transform relative to its parent.
    pub fn set_local(&mut self, joint: Joint, local: Transform) {
        assert!(local.is_finite(), "the transform is not finite");
        self.set_local_translation(joint, local.translation);
        self.set_local_rotation(joint, local.rotation);
        self.inputs[0].set_scale(self.env.rig.rest(), joint.index(), local.scale);
    }

    /// Sets the joint's translation relative to its parent.
    pub fn set_local_translation(&mut self, joint: Joint, translation: Vec3) {
        assert!(translation.is_finite(), "the translation is not finite");
        let index = self.input(0).index(joint);
        self.inputs[0].set_translation(self.env.rig.rest(), index, translation);
    }

    /// Sets the joint's rotation relative to its parent.
    pub fn set_local_rotation(&mut self, joint: Joint, rotation: Quat) {
        assert!(rotation.is_finite(), "the rotation is not finite");
        let index = self.input(0).index(joint);
        self.inputs[0].set_rotation(index, quat::normalize(rotation));
    }

    /// Moves the joint, and its descendants with it, to a model-space position. Under a scale of 0 it stays put.
    pub fn set_model_position(&mut self, joint: Joint, position: Vec3) {
        if let Some(inverse) = self.input(0).model_of(self.parent_of(joint)).inverse() {
            self.set_local_translation(joint, inverse.transform_point(position));
        }
    }

    /// Turns the joint, and its descendants with it, to a model-space rotation.
    pub fn set_model_rotation(&mut self, joint: Joint, rotation: Quat) {
        let above = self.input(0).rotation_of(self.parent_of(joint));
        self.set_local_rotation(joint, quat::mul(above.conjugate(), rotation));
    }

    /// Sets a float channel's value.
    pub fn set_float(&mut self, channel: Channel, value: f32) {
        assert!(value.is_finite(), "the value is not finite");
        self.inputs[0].set_float(self.env.rig.rest(), self.env.rig.channel_index(channel), value);
    }

    /// Mixes another input into the pose being made, as an override layer would.
    pub fn mix_in(&mut self, input: usize, weight: f32, mask: Option<&Mask>) {
        assert!(weight.is_finite(), "the weight is not finite");
        assert!(mask.is_none_or(|mask| self.env.rig.accepts(mask.rig())), "the mask belongs to another rig");
        if let ([base, ..], [over, ..]) = self.inputs.split_at_mut(input) {
            mix::normalize(self.level, base, BlockSet::ALL);
            mix::normalize(self.level, over, BlockSet::ALL);
            layer::replace(
                self.level,
                base,
                over,
                Amount { weight: weight.clamp(0.0, 1.0), mask: mask.map(Mask::rows) },
            );
        }
    }

    fn parent_of(&self, joint: Joint) -> Option<usize> {
        self.env.rig.hierarchy().parent(self.input(0).index(joint))
    }
}
