//! A mask as the layering kernels read it.

use super::model_layer::Route;
use super::{BlockSet, Hierarchy};
use crate::math::lanes::{LANES, Row};

/// A mask's weights in the lanes of a pose.
#[derive(Debug)]
pub(crate) struct MaskRows {
    pub(super) joints: Vec<Row>,
    pub(super) floats: Vec<Row>,
    /// The blocks with a weight above 0, and those with one below 1.
    pub(super) touched: BlockSet,
    pub(super) uncovered: BlockSet,
    pub(super) routes: [Route; 2],
}

impl MaskRows {
    pub fn new(hierarchy: &Hierarchy, joints: &[f32], floats: &[f32]) -> Self {
        let row = |lanes: &[f32], spare| Row(std::array::from_fn(|lane| lanes.get(lane).copied().unwrap_or(spare)));
        Self {
            // A last block counts as covered if all the joints that it has are.
            joints: joints.chunks(LANES).map(|lanes| row(lanes, lanes[0])).collect(),
            floats: floats.chunks(LANES).map(|lanes| row(lanes, 0.0)).collect(),
            touched: BlockSet::of_joints((0..joints.len()).filter(|&joint| joints[joint] > 0.0)),
            uncovered: BlockSet::of_joints((0..joints.len()).filter(|&joint| joints[joint] < 1.0)),
            routes: Route::masked(hierarchy, joints),
        }
    }

    /// Its floats' weights, padded to a whole block.
    pub fn floats(&self) -> &[f32] {
        bytemuck::cast_slice(&self.floats)
    }

    pub fn joint(&self, joint: usize) -> f32 {
        self.joints[joint / LANES].0[joint % LANES]
    }
}
