//! The pose that a model's skins were bound in, and the skin that each joint carries.

use std::collections::HashSet;
use std::sync::Arc;

use glam::DVec3;

use crate::math::JointMatrix;
use crate::mesh::{Binding, Mesh, Skin};
use crate::rig::RawJoint;

/// Fills in [`RawJoint::bind`], in the space of the largest skin. Each other skin has a space of its own, and is
/// brought into that one through a joint that they share, or else by the rest pose.
pub(super) fn record(joints: &mut [RawJoint], rest: &[JointMatrix], meshes: &[Mesh]) {
    let (mut skins, mut seen) = (Vec::<&Arc<Skin>>::new(), HashSet::new());
    for mesh in meshes {
        match &mesh.binding {
            Binding::Skin(skin) if seen.insert(Arc::as_ptr(skin)) => skins.push(skin),
            _ => {}
        }
    }
    skins.sort_by_key(|skin| std::cmp::Reverse(skin.joints.len()));
    let mut from_rest = None;
    for skin in skins {
        let bound = || skin.joints.iter().copied().zip(skin.inverse_binds.iter().copied());
        let shared = bound().find_map(|(joint, inverse)| Some(joints[joint].bind? * inverse));
        let by_rest = || bound().next().and_then(|(joint, inverse)| Some(from_rest? * rest[joint] * inverse));
        let space = shared.or_else(by_rest).unwrap_or(JointMatrix::IDENTITY);
        for (joint, inverse) in bound() {
            // An FBX skin may list its own mesh, which says nothing about the skeleton.
            if joints[joint].bind.is_none() && joints[joint].is_bone {
                joints[joint].bind = inverse.inverse().map(|bind| space * bind).filter(JointMatrix::is_finite);
            }
        }
        from_rest = from_rest.or_else(|| bound().find_map(|(j, _)| Some(joints[j].bind? * rest[j].inverse()?)));
    }
}

/// Fills in [`RawJoint::flesh`].
pub(super) fn record_flesh(joints: &mut [RawJoint], meshes: &[Mesh]) {
    let (mut sums, mut seen) = (vec![(DVec3::ZERO, 0.0); joints.len()], HashSet::new());
    for Mesh { geometry, binding, .. } in meshes {
        let (Binding::Skin(skin), true) = (binding, seen.insert(Arc::as_ptr(geometry))) else { continue };
        let each = (geometry.influences.len() / geometry.positions.len().max(1)).max(1);
        for (pulls, &position) in geometry.influences.chunks(each).zip(&geometry.positions) {
            for pull in pulls.iter().filter(|pull| pull.weight > 0.0) {
                let Some(&joint) = skin.joints.get(usize::from(pull.joint)) else { continue };
                let own = skin.inverse_binds[usize::from(pull.joint)].transform_point(position).as_dvec3();
                sums[joint] = (sums[joint].0 + own * f64::from(pull.weight), sums[joint].1 + f64::from(pull.weight));
            }
        }
    }
    for (joint, (sum, weight)) in joints.iter_mut().zip(sums) {
        joint.flesh = Some((sum / weight).as_vec3()).filter(|flesh| flesh.is_finite() && joint.is_bone);
    }
}
