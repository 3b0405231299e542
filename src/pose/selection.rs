//! The part of a pose that is computed.

use super::order::Order;
use super::{BlockSet, Hierarchy};
use crate::math::JointMatrix;
use crate::math::lanes::LANES;

#[derive(Debug)]
pub(crate) struct Selection {
    /// For each block, whether it is sampled.
    blocks: Vec<bool>,
    /// The sampled blocks as a set, for a plan.
    pub sampled: BlockSet,
    /// The joints that get matrices, if not all.
    pub(super) order: Option<Order>,
    /// Joints that are not animated, with their local matrices.
    pub(super) resting: Vec<(usize, JointMatrix)>,
}

impl Selection {
    /// `wanted` includes the ancestors of every joint in it.
    pub fn only(hierarchy: &Hierarchy, wanted: &[bool]) -> Self {
        let blocks = wanted.chunks(LANES).map(|block| block.contains(&true)).collect();
        let sampled = BlockSet::of_joints((0..wanted.len()).filter(|&joint| wanted[joint]));
        Self { blocks, sampled, order: Some(Order::new(hierarchy, |joint| wanted[joint])), resting: Vec::new() }
    }

    pub fn resting(resting: &[Option<JointMatrix>]) -> Self {
        let blocks = resting.chunks(LANES).map(|block| block.contains(&None)).collect();
        let sampled = BlockSet::of_joints((0..resting.len()).filter(|&joint| resting[joint].is_none()));
        let resting = resting.iter().enumerate().filter_map(|(joint, matrix)| Some((joint, (*matrix)?))).collect();
        Self { blocks, sampled, order: None, resting }
    }

    pub fn blocks(&self) -> &[bool] {
        &self.blocks
    }
}
