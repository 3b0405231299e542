//! A tree of joints.

use super::model_lanes::{Visit, depth_first};
use super::model_layer::Route;
use super::order::Order;

#[derive(Debug, Default)]
pub(crate) struct Hierarchy {
    parents: Vec<Option<usize>>,
    by_depth: Vec<usize>,
    pub(super) order: Order,
    /// The order for eight characters at once, and how many slots that needs.
    pub(super) visits: Vec<Visit>,
    pub(super) slots: usize,
    /// For a layer in model space that has no mask.
    pub(super) route: Route,
}

impl Hierarchy {
    /// Takes at most 65,535 joints, whose parents are in range. The error is a joint in or under a cycle.
    pub fn new(parents: Vec<Option<usize>>) -> Result<Self, usize> {
        let mut children = vec![Vec::new(); parents.len()];
        let mut by_depth = Vec::with_capacity(parents.len());
        for (joint, parent) in parents.iter().enumerate() {
            parent.map_or(&mut by_depth, |parent| &mut children[parent]).push(joint);
        }
        let mut next = 0;
        while let Some(&parent) = by_depth.get(next) {
            by_depth.append(&mut children[parent]);
            next += 1;
        }
        if let Some(&unreached) = children.iter().flatten().next() {
            return Err(unreached);
        }
        let hierarchy = Self { parents, by_depth, ..Self::default() };
        let visits = depth_first(&hierarchy);
        let slots = visits.iter().map(|visit| usize::from(visit.slot) + 1).max().unwrap_or(0);
        Ok(Self {
            order: Order::new(&hierarchy, |_| true),
            visits,
            slots,
            route: Route::unmasked(&hierarchy),
            ..hierarchy
        })
    }

    pub fn len(&self) -> usize {
        self.parents.len()
    }

    #[inline]
    pub fn parent(&self, joint: usize) -> Option<usize> {
        self.parents[joint]
    }

    /// The joint, then its parent, and so on to the top.
    pub fn upward(&self, joint: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(joint), |&joint| self.parents[joint])
    }

    /// Every joint with its parent, in order of depth.
    pub fn parents_first(&self) -> impl DoubleEndedIterator<Item = (usize, Option<usize>)> + Clone {
        self.by_depth.iter().map(|&joint| (joint, self.parents[joint]))
    }
}
