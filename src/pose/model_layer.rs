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
    let is_full = amount.weight == 1.0;
    let masked = amount.mask.map_or(&[][..], |mask| &mask.routes.0[usize::from(is_full)].0);
    let all = hierarchy.parents_first().take(if amount.mask.is_none() && !is_full { usize::MAX } else { 0 });
    let stops = masked.iter().copied().chain(all.map(|(joint, _)| Stop { joint: joint as u16, differs: true }));
    scratch.resize(scratch.len().max(hierarchy.len()), InModelSpace::default());
    stops.clone().for_each(|stop| {
        let joint = usize::from(stop.joint);
        let above = hierarchy.parent(joint).map(|parent| scratch[parent]).unwrap_or_default();
        let (under, over) =
            (quat::mul(above.under, base.rotation(joint)), quat::mul(above.over, layer.rotation(joint)));
        scratch[joint] = InModelSpace { under, over, mixed: quat::nlerp(under, over, amount.joint(joint)) };
    });
    replace(level, base, layer, amount);
    stops.filter(|stop| stop.differs).for_each(|stop| {
        let joint = usize::from(stop.joint);
        if let Some(parent) = hierarchy.parent(joint) {
            base.set_rotation(joint, quat::mul(scratch[parent].mixed.conjugate(), scratch[joint].mixed));
        }
    });
    normalize(level, base, BlockSet::ALL);
}
