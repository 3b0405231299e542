//! The part of a pose that is computed.

use super::Hierarchy;
use crate::math::JointMatrix;
use crate::math::lanes::LANES;

#[derive(Debug)]
pub(crate) struct Selection {
    /// For each block, whether it is sampled.
    blocks: Vec<bool>,
    /// The joints that get matrices, if not all.
    pub(super) hierarchy: Option<Hierarchy>,
    /// Joints that are not animated, with their local matrices.
    pub(super) resting: Vec<(usize, JointMatrix)>,
}

impl Selection {
    /// `wanted` includes the ancestors of every joint in it.
    pub fn only(hierarchy: &Hierarchy, wanted: &[bool]) -> Self {
        let blocks = wanted.chunks(LANES).map(|block| block.contains(&true)).collect();
        Self { blocks, hierarchy: Some(hierarchy.only(wanted)), resting: Vec::new() }
    }

    pub fn resting(resting: &[Option<JointMatrix>]) -> Self {
        let blocks = resting.chunks(LANES).map(|block| block.contains(&None)).collect();
        let resting = resting.iter().enumerate().filter_map(|(joint, matrix)| Some((joint, (*matrix)?))).collect();
        Self { blocks, hierarchy: None, resting }
    }

    pub fn blocks(&self) -> &[bool] {
        &self.blocks
    }
}
