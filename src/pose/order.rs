//! The order in which joints go from local to model space.
//!
//! A joint's multiplication has to wait for its parent's, which takes about as long as four that wait for nothing. So
//! the longest chains go first, and other joints fill the waits.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::ops::Range;

use super::Hierarchy;
use crate::math::JointMatrix;
use crate::math::lanes::LANES;

const LATENCY: usize = 4;

/// A joint and its parent, by the bytes at which their matrices lie, and the joint's local one.
#[derive(Clone, Copy, Debug)]
pub(super) struct Link {
    joint: u32,
    parent: u32,
    local: u32,
}

/// Where a joint's local matrix begins, in rows of four numbers. Its next two rows are two and four further on.
pub(super) fn local_place(joint: usize) -> usize {
    joint / LANES * 3 * LANES + joint % 4 * 6 + joint % LANES / 4
}

#[derive(Debug, Default)]
pub(super) struct Order {
    /// In rising order.
    pub tops: Vec<u16>,
    links: Vec<Link>,
    /// The links name no joint beyond this many.
    joints: usize,
    /// Link `n` of the first this many needs only blocks up to `n`, and only the tops of the first. A spine has nothing
    /// to fill its waits but the making of the later blocks' local matrices.
    pub early: usize,
}

impl Order {
    /// Of the joints that are `wanted`, as the ancestors of each such joint are.
    pub fn new(hierarchy: &Hierarchy, wanted: impl Fn(usize) -> bool) -> Self {
        let (mut order, mut children) =
            (Self { joints: hierarchy.len(), ..Self::default() }, vec![Vec::new(); hierarchy.len()]);
        let mut heights = vec![0; hierarchy.len()];
        for (joint, parent) in hierarchy.parents_first().rev().filter(|&(joint, _)| wanted(joint)) {
            match parent {
                Some(parent) => {
                    children[parent].push(joint);
                    heights[parent] = heights[parent].max(heights[joint] + 1);
                }
                None => order.tops.push(joint as u16),
            }
        }
        order.tops.sort_unstable();
        let below = |joint: usize| children[joint].iter().map(|&child| (heights[child], Reverse(child)));
        let link = |joint: usize| Link {
            joint: (joint * size_of::<JointMatrix>()) as u32,
            parent: (hierarchy.parent(joint).unwrap_or(0) * size_of::<JointMatrix>()) as u32,
            local: (local_place(joint) * size_of::<[f32; 4]>()) as u32,
        };
        let (first, later): (Vec<_>, Vec<_>) =
            order.tops.iter().map(|&top| usize::from(top)).partition(|&top| top < LANES);
        let mut ready: BinaryHeap<_> = first.into_iter().flat_map(below).collect();
        while let Some(&(_, Reverse(joint))) = ready.peek()
            && (joint / LANES..hierarchy.len().div_ceil(LANES)).contains(&order.early)
        {
            ready.pop();
            ready.extend(below(joint));
            order.links.push(link(joint));
            order.early += 1;
        }
        ready.extend(later.into_iter().flat_map(below));
        let mut running = VecDeque::new();
        while !(ready.is_empty() && running.is_empty()) {
            match ready.pop() {
                Some((_, Reverse(joint))) => {
                    order.links.push(link(joint));
                    running.push_back(joint);
                }
                None => ready.extend(running.pop_front().into_iter().flat_map(below)),
            }
            if running.len() >= LATENCY {
                ready.extend(running.pop_front().into_iter().flat_map(below));
            }
        }
        order
    }

    pub fn len(&self) -> usize {
        self.links.len()
    }

    /// For each of these links, sets the joint's matrix to what `multiply` makes of its parent's and its local rows.
    /// Checking the bounds once, and not for each link, saves a third of this loop's instructions.
    #[inline(always)]
    pub fn follow(
        &self,
        links: Range<usize>,
        locals: &[[f32; 4]],
        out: &mut [JointMatrix],
        mut multiply: impl FnMut(&JointMatrix, &[[f32; 4]; 5]) -> JointMatrix,
    ) {
        assert!(self.joints <= out.len() && self.joints.div_ceil(LANES) * 3 * LANES <= locals.len());
        let (locals, out) = (locals.as_ptr(), out.as_mut_ptr());
        for link in &self.links[links] {
            #[expect(unsafe_code, reason = "the measured gain above")]
            // SAFETY: only `new` makes links, from joints below `self.joints`, for which both slices have just been found
            // long enough: a joint's five rows end within its block's. The offsets are of whole items, and the parent's
            // borrow ends before the write.
            unsafe {
                let local = &*locals.byte_add(link.local as usize).cast();
                *out.byte_add(link.joint as usize) = multiply(&*out.byte_add(link.parent as usize), local);
            }
        }
    }
}
