//! Finding limbs whose names say nothing, in a rig that stands with +Y up.

use glam::Vec3;

use super::Tree;
use crate::retarget::{Mapping, Stance};
use crate::rig::Part::{self, *};

/// A branch from a fork to its furthest bone.
struct Branch {
    joints: Vec<usize>,
    length: f32,
}

/// Legs are the longest pair of like branches that ends below its fork, and arms the longest pair besides.
pub(super) fn limbs(tree: &Tree, stance: &Stance, found: &mut Mapping) {
    // Comparing every pair of branches is for skeletons, not for scenes.
    const MOST_JOINTS: usize = 2048;
    let has =
        |found: &Mapping, part: Part| [part, part.plus(1)].iter().all(|p| found[*p].and(found[p.mirrored()]).is_some());
    if has(found, LeftUpperLeg) && has(found, LeftUpperArm) || tree.labels.len() > MOST_JOINTS {
        return;
    }
    let branches = branches(tree, stance);
    let mut pairs = Vec::new();
    for children in &tree.children {
        let long: Vec<&Branch> = children.iter().map(|&c| &branches[c]).filter(|b| b.joints.len() >= 3).collect();
        for (index, &a) in long.iter().enumerate().take(16) {
            // One hand may hold a prop, so only the way to the end of the limb has to agree.
            let alike = |b: &&&Branch| {
                let [(start, size), (other_start, other_size)] = [a, b].map(|branch| {
                    let limb = limb(stance, branch);
                    let bone = |index: usize| stance.at(limb[index]).distance(stance.at(limb[index + 1]));
                    (branch.joints.len() - limb.len(), bone(0) + bone(1))
                });
                start == other_start && (size - other_size).abs() < 0.1 * size
            };
            pairs.extend(long[..index].iter().filter(alike).map(|&b| [a, b]));
        }
    }
    let height = |pair: &[&Branch; 2]| pair.iter().flat_map(|b| b.joints.last()).map(|&j| stance.at(j).y).sum::<f32>();
    let Some(legs) = pairs.iter().copied().min_by(|a, b| height(a).total_cmp(&height(b))) else { return };
    let in_legs = |joint| legs.iter().any(|leg| tree.is_within(joint, leg.joints[0]));
    let others = pairs.iter().copied().filter(|pair| !pair.iter().any(|branch| in_legs(branch.joints[0])));
    let arms = others.max_by(|a, b| a[0].length.total_cmp(&b[0].length));
    let legs = legs.map(|leg| limb(stance, leg));
    // Toes point forward; without them, a character faces +Z.
    let toes = legs.iter().map(|leg| leg.get(3).map_or(Vec3::ZERO, |&toe| stance.at(toe) - stance.at(leg[2])));
    let left = Vec3::Y.cross(toes.sum()).try_normalize().unwrap_or(Vec3::X);
    for (part, pair) in [(LeftUpperLeg, Some(legs)), (LeftUpperArm, arms.map(|arms| arms.map(|a| limb(stance, a))))] {
        let Some([a, b]) = pair.filter(|_| !has(found, part)) else { continue };
        let a_is_right = tree.labels[a[1]].side.unwrap_or((stance.at(a[0]) - stance.at(b[0])).dot(left) < 0.0);
        for (joints, right) in [(a, a_is_right), (b, !a_is_right)] {
            (0..3).for_each(|step| found[part.on(right).plus(step)] = Some(joints[step]));
        }
    }
}

/// For each joint, the longest run of bones that starts there.
fn branches(tree: &Tree, stance: &Stance) -> Vec<Branch> {
    let mut branches: Vec<Branch> = tree.labels.iter().map(|_| Branch { joints: Vec::new(), length: 0.0 }).collect();
    for (joint, _) in tree.rig.hierarchy().parents_first().rev() {
        let reach = |child: usize| branches[child].length + stance.at(joint).distance(stance.at(child));
        let onward = tree.children[joint].iter().copied().filter(|&child| !branches[child].joints.is_empty());
        let longest = onward.max_by(|&a, &b| reach(a).total_cmp(&reach(b)));
        let mut joints = Vec::from_iter(tree.is_plain_bone(joint).then_some(joint));
        joints.extend(longest.iter().flat_map(|&child| &branches[child].joints));
        branches[joint] = Branch { joints, length: longest.map_or(0.0, reach) };
    }
    branches
}

/// The branch from the start of its two longest neighbouring bones.
fn limb<'a>(stance: &Stance, branch: &'a Branch) -> &'a [usize] {
    let length = |index: usize| stance.at(branch.joints[index]).distance(stance.at(branch.joints[index + 1]));
    let size = |&first: &usize| length(first) * length(first + 1);
    let first = (0..branch.joints.len() - 2).max_by(|a, b| size(a).total_cmp(&size(b)));
    &branch.joints[first.unwrap_or(0)..]
}
