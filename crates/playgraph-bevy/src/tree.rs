//! A rig's joints from the top of the tree down.

use std::iter::successors;

use playgraph::{Joint, Rig};

pub(crate) fn parents_first(rig: &Rig) -> Vec<Joint> {
    let mut order: Vec<_> = rig.joints().collect();
    // A model file's own order will do, and reads memory from front to back.
    if order.iter().any(|&joint| rig.parent(joint).is_some_and(|parent| parent.index() > joint.index())) {
        order.sort_by_cached_key(|&joint| depth(rig, joint));
    }
    order
}

pub(crate) fn depth(rig: &Rig, joint: Joint) -> usize {
    successors(rig.parent(joint), |&joint| rig.parent(joint)).count()
}
