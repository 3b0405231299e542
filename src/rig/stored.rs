//! A rig in a bundle.

use std::sync::Arc;

use glam::Vec3;

use super::check::check;
use super::vrm::{Collider, Constraint, ConstraintKind, Expression, Gaze, Override, PROCEDURAL, SpringBone, VrmParts};
use super::{AvatarSettings, Part, RawChannel, RawJoint, Rig};
use crate::base::cache::shared;
use crate::base::error::Result;
use crate::base::limits;
use crate::base::stored::{Reader, Stored, Writer, ensure, malformed, stored};
use crate::math::{JointMatrix, Transform, quat};

shared!(Rig);
stored!(struct Transform { translation, rotation, scale });
stored!(struct JointMatrix { rows });
stored!(struct RawJoint { name, parent, rest, is_bone, file_node, bind, part, flesh });
stored!(struct RawChannel { name, rest, joint, former_name });
stored!(struct AvatarSettings { joints, root, facing, ranges, clamp });
stored!(struct VrmParts { expressions, gaze, constraints, springs, colliders });
stored!(struct Expression { name, channel, is_binary, morphs, overrides, group });
stored!(enum Override { 0 => None, 1 => Block, 2 => Blend });
stored!(struct Gaze { head, offset, forward, eyes, ranges, channels });
stored!(struct Constraint { joint, source, kind, weight });
stored!(enum ConstraintKind { 0 => Roll(axis), 1 => Aim(axis), 2 => Rotation });
stored!(struct SpringBone { joint, tail, parent, center, stiffness, gravity, drag, radius, colliders });
stored!(struct Collider { joint, ends, radius });

impl Stored for Part {
    fn write(&self, to: &mut Writer) {
        to.plain(self.name());
    }

    fn read(from: &mut Reader) -> Result<Self> {
        let name: &str = from.plain()?;
        Self::all().find(|part| part.name() == name).ok_or_else(|| malformed("a part of the body"))
    }
}

impl Stored for Rig {
    fn write(&self, to: &mut Writer) {
        self.0.joints.write(to);
        self.0.channels.write(to);
        self.0.avatar.write(to);
        self.0.vrm.is_some().write(to);
        self.0.vrm.iter().for_each(|vrm| vrm.write(to));
    }

    /// [`Rig::new`] would normalise its rotations again, which may change their last bits.
    fn read(from: &mut Reader) -> Result<Self> {
        let (joints, channels): (Vec<RawJoint>, Vec<RawChannel>) = from.get()?;
        from.spend((joints.len() + channels.len()) * limits::BYTES_IN_A_JOINT)?;
        let (avatar, vrm): (_, Option<VrmParts>) = from.get()?;
        check(&joints, &channels)?;
        let is_sound = |RawJoint { rest, name, .. }: &RawJoint| {
            let is_scale = |by: &f32| *by == 0.0 || by.abs() >= *limits::REST_SCALES.start();
            let is_unit = (quat::dot(rest.rotation, rest.rotation) - 1.0).abs() < 1e-3;
            is_unit && rest.scale.to_array().iter().all(is_scale) && !name.is_empty()
        };
        ensure(joints.iter().all(is_sound), "a joint")?;
        ensure(
            vrm.as_ref().is_none_or(|vrm| vrm.fits(joints.len(), channels.len()) && vrm.is_in_range()),
            "the parts of its VRM",
        )?;
        Self::assemble(joints, channels, avatar, vrm.map(Arc::new))
    }
}

impl VrmParts {
    /// Whether its numbers are such as the importer gives.
    fn is_in_range(&self) -> bool {
        let is_near = |point: &Vec3| point.abs().max_element() <= limits::POSE_NUMBER;
        let (is_way, is_share) = (|way: Vec3| way.length() < 1.01, |share: f32| (0.0..=1.0).contains(&share));
        let is_gaze = |Gaze { offset, forward, ranges, .. }: &Gaze| {
            is_near(offset) && is_way(*forward) && ranges.iter().all(|&(most, by)| most >= 1e-3 && by.abs() <= 1e6)
        };
        let is_constraint = |&Constraint { kind, weight, .. }: &Constraint| match kind {
            ConstraintKind::Roll(axis) | ConstraintKind::Aim(axis) => is_way(axis) && is_share(weight),
            ConstraintKind::Rotation => is_share(weight),
        };
        let is_bone = |SpringBone { tail, stiffness, gravity, drag, radius, .. }: &SpringBone| {
            [tail.1, *gravity, Vec3::new(*stiffness, *radius, 0.0)].iter().all(is_near) && is_share(*drag)
        };
        self.gaze.iter().all(is_gaze)
            && self.constraints.iter().all(is_constraint)
            && self.springs.iter().all(is_bone)
            && self.colliders.iter().all(|own| [own.ends[0], own.ends[1], Vec3::splat(own.radius)].iter().all(is_near))
    }

    fn fits(&self, joint_count: usize, channel_count: usize) -> bool {
        let Self { expressions, gaze, constraints, springs, colliders } = self;
        let of_gaze = gaze.iter().flat_map(|gaze| gaze.eyes.into_iter().flatten().chain([gaze.head]));
        let of_constraints = constraints.iter().flat_map(|constraint| [constraint.joint, constraint.source]);
        let of_springs = springs.iter().flat_map(|bone| [bone.joint, bone.tail.0].into_iter().chain(bone.center));
        let mut joints = of_gaze.chain(of_constraints).chain(of_springs).chain(colliders.iter().map(|own| own.joint));
        let morphs = expressions.iter().flat_map(|own| own.morphs.iter().map(|morph| morph.0).chain([own.channel]));
        let mut channels = morphs.chain(gaze.iter().flat_map(|gaze| gaze.channels));
        let is_linked = |(place, bone): (usize, &SpringBone)| {
            bone.parent.is_none_or(|parent| parent < place) && bone.colliders.iter().all(|&own| own < colliders.len())
        };
        joints.all(|joint| joint < joint_count)
            && channels.all(|channel| channel < channel_count)
            && expressions.iter().all(|own| own.group.is_none_or(|group| group < PROCEDURAL.len()))
            && springs.iter().enumerate().all(is_linked)
    }
}
