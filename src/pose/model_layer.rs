//! Putting one pose over another, with the rotations mixed in model space.
//!
//! The two spaces agree where a joint and its parent both take all of the layer, or both none. So the layer is mixed in
//! local space, and only the other joints are then corrected, one by one.

use glam::Quat;

use super::layer::{Amount, replace};
use super::mix::normalize;
use super::{BlockSet, Hierarchy, Pose};
use crate::math::{SimdLevel, quat};

/// A joint whose model-space rotations are needed.
#[derive(Clone, Copy, Debug)]
struct Stop {
    joint: u16,
    /// Mixing in local space would give it another rotation.
    differs: bool,
}

/// A mask's stops, parents first: under a layer with some of its weight, and under one with all.
#[derive(Debug)]
pub(super) struct Routes([(Vec<Stop>, BlockSet); 2]);

impl Routes {
    pub fn new(hierarchy: &Hierarchy, mask: &[f32]) -> Self {
        Self([false, true].map(|is_full| {
            let is_whole = |joint: usize| mask[joint] == 0.0 || (is_full && mask[joint] == 1.0);
            let (mut is_needed, mut stops) = (vec![false; mask.len()], Vec::new());
            for (joint, parent) in hierarchy.parents_first().rev() {
                let differs = parent.is_some_and(|parent| mask[joint] != mask[parent] || !is_whole(joint));
                if differs || is_needed[joint] {
                    stops.push(Stop { joint: joint as u16, differs });
                    parent.inspect(|&parent| is_needed[parent] = true);
                }
            }
            stops.reverse();
            let blocks = BlockSet::of_joints(stops.iter().map(|stop| stop.joint.into()));
            (stops, blocks)
        }))
    }
}

/// The blocks of both poses that [`replace_in_model_space`] reads, besides those that [`replace`] does.
pub(crate) fn blocks_on_route(amount: Amount) -> BlockSet {
    let is_full = amount.weight == 1.0;
    let unmasked = if is_full { BlockSet::default() } else { BlockSet::ALL };
    amount.mask.map_or(unmasked, |mask| mask.routes.0[usize::from(is_full)].1)
}

/// One joint's model-space rotations.
#[derive(Clone, Copy, Default)]
pub(crate) struct InModelSpace {
    under: Quat,
    over: Quat,
    /// Not of unit length: the local rotations that are made from these are normalised in lanes, at the end.
    mixed: Quat,
}

/// As [`replace`], with the rotations mixed in model space. Both poses have unit rotations, and so has the result.
pub(crate) fn replace_in_model_space(
    level: SimdLevel,
    base: &mut Pose,
    layer: &Pose,
    hierarchy: &Hierarchy,
    amount: Amount,
    scratch: &mut Vec<InModelSpace>,
) {
    scratch.resize(scratch.len().max(hierarchy.len()), InModelSpace::default());
    let is_full = amount.weight == 1.0;
    match amount.mask {
        Some(mask) => {
            let stops = mask.routes.0[usize::from(is_full)].0.iter().copied();
            replace_along(stops, level, (base, layer), hierarchy, amount, scratch);
        }
        None if is_full => replace(level, base, layer, amount),
        None => {
            let stops = hierarchy.parents_first().map(|(joint, _)| Stop { joint: joint as u16, differs: true });
            replace_along(stops, level, (base, layer), hierarchy, amount, scratch);
        }
    }
    normalize(level, base, BlockSet::ALL);
}

#[inline(always)]
fn replace_along(
    stops: impl Iterator<Item = Stop> + Clone,
    level: SimdLevel,
    (base, layer): (&mut Pose, &Pose),
    hierarchy: &Hierarchy,
    amount: Amount,
    scratch: &mut [InModelSpace],
) {
    for stop in stops.clone() {
        let joint = usize::from(stop.joint);
        let (mut under, mut over) = (base.rotation(joint), layer.rotation(joint));
        if let Some(parent) = hierarchy.parent(joint) {
            (under, over) = (quat::mul(scratch[parent].under, under), quat::mul(scratch[parent].over, over));
        }
        let take = amount.joint(joint);
        let mixed = under * (1.0 - take) + over * take.copysign(quat::dot(under, over));
        scratch[joint] = InModelSpace { under, over, mixed };
    }
    replace(level, base, layer, amount);
    for stop in stops {
        let joint = usize::from(stop.joint);
        if let Some(parent) = hierarchy.parent(joint).filter(|_| stop.differs) {
            base.set_rotation(joint, quat::mul(scratch[parent].mixed.conjugate(), scratch[joint].mixed));
        }
    }
}
