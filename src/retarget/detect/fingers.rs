//! Finding fingers: by their names, and the rest by how they lie on the hand.

use glam::Vec3;

use super::Tree;
use crate::retarget::{Mapping, Stance};
use crate::rig::Part::*;

/// No hand has more joints below it. What does is not searched by shape.
const MOST_JOINTS: usize = 64;

pub(super) fn find(tree: &Tree, stance: &Stance, right: bool, found: &mut Mapping) {
    let Some(wrist) = found[LeftHand.on(right)].or(found[LeftLowerArm.on(right)]) else { return };
    let below = tree.below(wrist);
    let mut fingers: [Vec<usize>; 5] = std::array::from_fn(|finger| by_name(tree, &below, right, finger));
    if found[LeftHand.on(right)].is_some() && below.len() <= MOST_JOINTS {
        by_shape(tree, stance, wrist, &below, &mut fingers);
    }
    for (finger, chain) in fingers.iter().enumerate() {
        // A short thumb lacks the joint in the palm, and a short finger the last.
        let skipped = if finger == 0 { 3_usize.saturating_sub(chain.len()) } else { 0 };
        for (knuckle, &joint) in chain.iter().take(3).enumerate() {
            found[LeftThumbProximal.on(right).plus(3 * finger + skipped + knuckle)] = Some(joint);
        }
    }
}

/// A finger's joints. Rigify hangs those that carry the skin from controls, and not from the hand.
fn by_name(tree: &Tree, below: &[usize], right: bool, finger: usize) -> Vec<usize> {
    let own = |joint: &usize| tree.labels[*joint].finger() == Some(finger);
    let next = |&joint: &usize| tree.children[joint].iter().copied().find(own);
    let loose = (0..tree.labels.len()).filter(|&joint| tree.labels[joint].side == Some(right) && tree.has_flesh(joint));
    let loose = loose.filter(|&joint| !tree.labels[joint].is_of_a_foot());
    let first = below.iter().copied().chain(loose).filter(own).find(|joint| next(joint).is_some());
    std::iter::successors(first, next).take(3).collect()
}

/// Gives the chains on the hand that are no finger yet to the fingers that have none, in order from the thumb.
fn by_shape(tree: &Tree, stance: &Stance, wrist: usize, below: &[usize], fingers: &mut [Vec<usize>; 5]) {
    let onward = |joint: usize| tree.children[joint].iter().copied().filter(|&child| tree.is_plain_bone(child));
    let is_fork = |joint: usize| joint == wrist || onward(joint).count() > 1;
    let starts = below
        .iter()
        .copied()
        .filter(|&joint| tree.is_plain_bone(joint) && tree.rig.hierarchy().parent(joint).is_some_and(is_fork));
    let chain = |start| {
        Vec::from_iter(std::iter::successors(Some(start), |&joint| onward(joint).next().filter(|_| !is_fork(joint))))
    };
    let is_free = |chain: &Vec<usize>| {
        chain.len() >= 2
            && !is_fork(chain[chain.len() - 1])
            && !fingers.iter().flatten().any(|joint| chain.contains(joint))
    };
    let mut chains: Vec<Vec<usize>> = starts.map(chain).filter(is_free).collect();
    let named = fingers.iter().filter(|finger| !finger.is_empty()).count();
    // One chain alone may be a sword, and more than five are not fingers.
    let is_mitten = |chain: &Vec<usize>| tree.labels[chain[0]].is_some_finger();
    if chains.is_empty() || chains.len() + named > 5 || (chains.len() + named < 3 && !chains.iter().all(is_mitten)) {
        return;
    }
    let hand = stance.at(wrist);
    for chain in &mut chains {
        // A bone in the palm starts near the wrist, and is the longest.
        let length = |bone: usize| stance.at(chain[bone]).distance(stance.at(chain[bone + 1]));
        if chain.len() >= 4 && length(0) > 1.3 * length(1) && length(0) > stance.at(chain[0]).distance(hand) {
            chain.remove(0);
        }
    }
    let (base, reach) = (|chain: &[usize]| stance.at(chain[0]), |chain: &[usize]| stance.at(chain[0]).distance(hand));
    if fingers[0].is_empty() && chains.len() > 1 {
        chains.sort_by(|a, b| reach(a).total_cmp(&reach(b)));
        if chains.len() + named == 5 || reach(&chains[0]) < 0.8 * reach(&chains[1]) {
            fingers[0] = chains.remove(0);
        }
    }
    // The thumb, or else the index finger, shows which side the others are counted from. With neither, it is the front.
    let knuckles = fingers[1..].iter().chain(&chains).filter(|chain| !chain.is_empty());
    let along = knuckles.map(|chain| base(chain) - hand).sum::<Vec3>().normalize_or_zero();
    let inner = fingers[..2].iter().find_map(|chain| chain.last()).map_or(Vec3::Z, |&tip| stance.at(tip) - hand);
    let inward = |chain: &[usize]| base(chain).dot(inner - along * inner.dot(along));
    chains.sort_by(|a, b| inward(b).total_cmp(&inward(a)));
    fingers[1..].iter_mut().filter(|finger| finger.is_empty()).zip(chains).for_each(|(finger, chain)| *finger = chain);
}
