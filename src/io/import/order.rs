//! The order that a file's nodes get in a rig.

/// A joint with this many children, and no longer chains than this below it, is a hand or a face.
const FAN: usize = 4;
const FINGER: usize = 5;

/// Takes nodes depth first, and moves what lies below hands and faces to the end. Those joints often stand still, and
/// need less precision than the body's, so the blocks of a pose that hold only them cost little to store and sample.
pub(super) fn fingers_last(depth_first: Vec<usize>, parents: &[Option<usize>]) -> Vec<usize> {
    let (mut children, mut height) = (vec![0; parents.len()], vec![0; parents.len()]);
    for &node in depth_first.iter().rev() {
        if let Some(parent) = parents[node] {
            (children[parent], height[parent]) = (children[parent] + 1, height[parent].max(height[node] + 1));
        }
    }
    let mut is_fine = vec![false; parents.len()];
    for &node in &depth_first {
        let fans_out = |parent: usize| children[parent] >= FAN && height[parent] <= FINGER;
        is_fine[node] = parents[node].is_some_and(|parent| is_fine[parent] || fans_out(parent));
    }
    let mut order = depth_first;
    order.sort_by_key(|&node| is_fine[node]);
    order
}
