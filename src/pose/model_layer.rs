//! Putting one pose over another, with the rotations mixed in model space.
//!
//! The two spaces agree where a joint and its parent both take all of the layer, or both none. So the layer is mixed in
//! local space, and only the other joints are then corrected. Their rotations go to model space one by one, as each needs
//! its parent's; they are mixed and brought back in lanes.

use fearless_simd::{dispatch, f32x8, prelude::*};
use glam::Quat;

use super::layer::{Amount, replace};
use super::mix::normalize;
use super::{BlockSet, Hierarchy, Pose};
use crate::math::lanes::{LANES, Quats, Row};
use crate::math::{SimdLevel, quat};

/// The joints whose model-space rotations a layer needs.
#[derive(Debug, Default)]
pub(super) struct Route {
    /// Each of the joints that has a parent, with that parent. Parents are listed before their children.
    links: Vec<(u16, u16)>,
    /// The blocks that they and their parents lie in.
    stops: Vec<Stop>,
    blocks: BlockSet,
}

#[derive(Debug)]
struct Stop {
    block: usize,
    /// 1 for the joints to which mixing in local space would give another rotation, and 0 for the others.
    differs: Row,
    /// The parents of the joints that differ. The others stand for their own.
    parents: [u16; LANES],
}

impl Route {
    /// For the joints that `differ`, given each with its parent.
    fn new(hierarchy: &Hierarchy, differs: impl Fn(usize, usize) -> bool) -> Self {
        let (mut is_needed, mut links) = (vec![false; hierarchy.len().next_multiple_of(LANES)], Vec::new());
        for (joint, parent) in hierarchy.parents_first().rev() {
            if let Some(parent) = parent.filter(|&parent| is_needed[joint] || differs(joint, parent)) {
                (is_needed[joint], is_needed[parent]) = (true, true);
                links.push((joint as u16, parent as u16));
            }
        }
        links.reverse();
        let stop = |block: usize| {
            let joints: [usize; LANES] = std::array::from_fn(|lane| block * LANES + lane);
            let parent = |joint| hierarchy.parent(joint).filter(|&parent| differs(joint, parent));
            let parents = joints.map(|joint| if is_needed[joint] { parent(joint) } else { None });
            let differs = Row(parents.map(|parent| parent.is_some().into()));
            Stop { block, differs, parents: std::array::from_fn(|lane| parents[lane].unwrap_or(joints[lane]) as u16) }
        };
        let needed = is_needed.chunks(LANES).enumerate().filter(|(_, joints)| joints.contains(&true));
        let stops: Vec<_> = needed.map(|(block, _)| stop(block)).collect();
        Self { links, blocks: BlockSet::of_joints(stops.iter().map(|stop| stop.block * LANES)), stops }
    }

    /// For a layer with no mask and some of its weight.
    pub fn unmasked(hierarchy: &Hierarchy) -> Self {
        Self::new(hierarchy, |_, _| true)
    }

    /// A mask's routes: under a layer with some of its weight, and under one with all.
    pub fn masked(hierarchy: &Hierarchy, mask: &[f32]) -> [Self; 2] {
        [false, true].map(|is_full| {
            let is_whole = |joint: usize| mask[joint] == 0.0 || (is_full && mask[joint] == 1.0);
            Self::new(hierarchy, |joint, parent| mask[joint] != mask[parent] || !is_whole(joint))
        })
    }
}

/// The blocks of both poses that [`replace_in_model_space`] reads, besides those that [`replace`] does.
pub(crate) fn blocks_on_route(amount: Amount) -> BlockSet {
    let is_full = amount.weight == 1.0;
    let unmasked = if is_full { BlockSet::default() } else { BlockSet::ALL };
    amount.mask.map_or(unmasked, |mask| mask.routes[usize::from(is_full)].blocks)
}

/// Scratch memory: the rotations of the joints on a route, by block.
#[derive(Default)]
pub(crate) struct ModelRotations {
    under: Vec<[Quat; LANES]>,
    over: Vec<[Quat; LANES]>,
}

/// As [`replace`], with the rotations mixed in model space. Both poses have unit rotations, and so has the result.
pub(crate) fn replace_in_model_space(
    level: SimdLevel,
    base: &mut Pose,
    layer: &Pose,
    hierarchy: &Hierarchy,
    amount: Amount,
    scratch: &mut ModelRotations,
) {
    let (is_full, blocks) = (amount.weight == 1.0, base.blocks().len());
    let route = match amount.mask {
        Some(mask) => &mask.routes[usize::from(is_full)],
        None if is_full => return replace(level, base, layer, amount),
        None => &hierarchy.route,
    };
    if scratch.under.len() < blocks {
        scratch.under.resize(blocks, [Quat::IDENTITY; LANES]);
        scratch.over.resize(blocks, [Quat::IDENTITY; LANES]);
    }
    dispatch!(level.0, simd => mix_in_model_space(simd, route, (base, layer), amount, scratch));
    replace(level, base, layer, amount);
    dispatch!(level.0, simd => correct(simd, route, base, scratch.under.as_flattened()));
    normalize(level, base, route.blocks.with(amount.mixed()));
}

/// Leaves the mixed rotations in the scratch memory's `under`. They are not of unit length.
#[inline(always)]
fn mix_in_model_space<S: Simd>(
    simd: S,
    route: &Route,
    (base, layer): (&Pose, &Pose),
    amount: Amount,
    ModelRotations { under, over }: &mut ModelRotations,
) {
    for &Stop { block, .. } in &route.stops {
        Quats::load(simd, &base.blocks()[block].rotation).scatter(&mut under[block]);
        Quats::load(simd, &layer.blocks()[block].rotation).scatter(&mut over[block]);
    }
    let (all_under, all_over) = (under.as_flattened_mut(), over.as_flattened_mut());
    for &(joint, parent) in &route.links {
        let (joint, parent) = (usize::from(joint), usize::from(parent));
        all_under[joint] = quat::mul(all_under[parent], all_under[joint]);
        all_over[joint] = quat::mul(all_over[parent], all_over[joint]);
    }
    for &Stop { block, .. } in &route.stops {
        let (own_under, own_over) = (&mut under[block], &over[block]);
        let (from, to) = (Quats::gather(simd, |lane| own_under[lane]), Quats::gather(simd, |lane| own_over[lane]));
        let take = amount.joints(simd, block).unwrap_or(f32x8::splat(simd, 0.0));
        from.scale(f32x8::splat(simd, 1.0) - take).plus(to.toward(from).scale(take)).scatter(own_under);
    }
}

/// Gives the joints that differ the local rotations that lead to their `mixed` ones.
#[inline(always)]
fn correct<S: Simd>(simd: S, route: &Route, pose: &mut Pose, mixed: &[Quat]) {
    for Stop { block, differs, parents } in &route.stops {
        let (rows, own) = (&mut pose.rotations_mut()[*block].rotation, &mixed[block * LANES..][..LANES]);
        let parents = Quats::gather(simd, |lane| mixed[usize::from(parents[lane])]);
        let local = parents.conjugate().times(Quats::gather(simd, |lane| own[lane]));
        // Selecting would compile to masked stores, which are slow on AMD's processors.
        let (take, keep) = (differs.load(simd), f32x8::splat(simd, 1.0) - differs.load(simd));
        local.scale(take).plus(Quats::load(simd, rows).scale(keep)).store(rows);
    }
}
