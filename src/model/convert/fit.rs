//! Fitting a clip that has been bound by name to the build of the rig that plays it.

use glam::{Quat, Vec3, Vec4};

use crate::clip::{Curve, Curves, Target};
use crate::math::{Transform, quat};
use crate::rig::{Part, Rig};

/// One of the rig's joints, whose parent is also the parent of its namesake in the clip's file.
pub(super) struct Bone {
    pub joint: usize,
    /// That namesake's rest transform, in the rig's terms.
    pub own_rest: Transform,
    /// Its parent is an armature or a root, so its translation is a place and not a bone's length.
    pub is_top: bool,
}

/// Gives the rig's bones their own lengths back, and scales the body's height and travel by `legs`: the rig's length of
/// leg over the file's, if both are humanoids. Returns a warning if the bones' axes differ.
pub(super) fn fit(rig: &Rig, curves: &mut Curves, bones: &[Bone], legs: Option<f32>) -> Option<String> {
    let hips = legs.and_then(|_| rig.body()?.joint(Part::Hips));
    let carriers: Vec<usize> = hips.into_iter().flat_map(|hips| rig.hierarchy().upward(hips)).collect();
    let (mut is_moved, mut askew, mut measured) = (vec![false; rig.joint_count()], Vec::new(), 0);
    for (joint, parent) in rig.hierarchy().parents_first() {
        let has_curve = Target::all_of(joint).iter().any(|target| curves.contains_key(target));
        is_moved[joint] = has_curve || parent.is_some_and(|parent| is_moved[parent]);
    }
    let differs = |bone: &&Bone, by: f32| {
        let rest = rig.raw_joints()[bone.joint].rest.translation;
        // Some files of clips alone have every joint rest on its parent, and the lengths only in their keys.
        bone.own_rest.translation != Vec3::ZERO && bone.own_rest.translation.distance(rest) > by * rest.length()
    };
    // In a file of the same skeleton, the few that differ have been put there by the clip, as a sword is in a hand.
    let is_another_build = 4 * bones.iter().filter(|bone| differs(bone, 0.01)).count() > bones.len();
    for bone @ &Bone { joint, own_rest, is_top } in bones {
        let (raw, parent) = (&rig.raw_joints()[joint], rig.hierarchy().parent(joint));
        let is_carried = hips.is_some() && parent.is_none_or(|parent| carriers[1..].contains(&parent));
        let (rest, curve) = (raw.rest.translation, curves.get_mut(&Target::Translation(joint)));
        if is_top || is_carried {
            if let Some((curve, legs)) = curve.zip(legs.filter(|legs| is_carried && (legs - 1.0).abs() > 0.01)) {
                curve.transform(|translation| translation * legs, Vec4::ZERO);
            }
            continue;
        }
        let is_part = rig.body().is_some_and(|body| body.part_of(joint).is_some());
        let is_length =
            |curve: &&mut Curve| curve.spread(own_rest.translation.extend(0.0)) < 0.2 * own_rest.translation.length();
        if let Some(curve) = curve.filter(is_length).filter(|_| (is_part || is_another_build) && differs(&bone, 1e-4)) {
            curve.transform(|translation| translation, (rest - own_rest.translation).extend(0.0));
        }
        if let Some((own, other)) = own_rest.translation.try_normalize().zip(rest.try_normalize()) {
            measured += 1;
            askew.extend((own.dot(other) < 0.7).then_some(joint));
        }
        // Exporters drop a track that never changes, and leave its value in the node.
        if raw.is_bone && is_moved[joint] && quat::small_angle(own_rest.rotation, raw.rest.rotation) > 0.02 {
            let (target, rotation): (_, Quat) = (Target::Rotation(joint), own_rest.rotation);
            curves.entry(target).or_insert_with(|| Curve::constant(target, rotation.into()));
        }
    }
    (askew.len() >= 3 && 3 * askew.len() > measured).then(|| {
        let (count, example) = (askew.len(), rig.joint_names().name(askew[askew.len() / 2]));
        format!(
            "{count} of its bones, such as `{example}`, have other axes than the rig's, so the pose will be twisted; \
             if both are humanoids, set `retarget: true`"
        )
    })
}
