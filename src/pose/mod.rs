//! Local poses with joints across SIMD lanes, and the kernels that combine them. Nothing here knows of time.
//!
//! A pose holds translations, scales and floats as *differences from the rest pose*. A mix then starts from zero,
//! and a clip spends nothing on what it leaves at rest. Rotations are whole, and stay unnormalised while they are
//! being summed.

mod block_set;
mod hierarchy;
pub(crate) mod inertia;
pub(crate) mod layer;
mod mask_rows;
pub(crate) mod mix;
mod model;
mod model_lanes;
pub(crate) mod model_layer;
mod order;
mod saving;
mod selection;

use bytemuck::{Pod, Zeroable};
use glam::{Quat, Vec3};

use crate::math::lanes::{LANES, Row};
use crate::math::{Transform, quat};

pub(crate) use block_set::BlockSet;
pub(crate) use hierarchy::Hierarchy;
pub(crate) use mask_rows::MaskRows;
pub(crate) use model::{LocalMatrices, local_to_model};
pub(crate) use model_lanes::{LaneMatrices, local_to_model_in_lanes};
pub(crate) use selection::Selection;

/// Eight joints.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Block {
    pub rotation: [Row; 4],
    pub translation: [Row; 3],
    pub scale: [Row; 3],
}

/// Eight float channels.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Floats {
    pub value: Row,
    /// The share of the mix that animates each channel. A layer leaves the remainder to what lies under it.
    pub coverage: Row,
}

const BLOCK_ROWS: usize = size_of::<Block>() / size_of::<Row>();
const FLOATS_ROWS: usize = size_of::<Floats>() / size_of::<Row>();

/// How many blocks a rig's poses have, and where each number lies. Floats come last, so that a rig with more
/// curves has the same places for everything else.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Layout {
    pub blocks: usize,
    pub float_blocks: usize,
}

impl Layout {
    /// Whether a pose has this row, and it is no rotation's.
    pub fn mixes_linearly(self, row: usize) -> bool {
        row < self.rows() && (row >= self.blocks * BLOCK_ROWS || row % BLOCK_ROWS >= Pose::TRANSLATION)
    }

    pub fn rows(self) -> usize {
        self.blocks * BLOCK_ROWS + self.float_blocks * FLOATS_ROWS
    }

    fn joint_cell(joint: usize, row: usize) -> usize {
        (joint / LANES * BLOCK_ROWS + row) * LANES + joint % LANES
    }

    pub fn translation_cell(joint: usize, axis: usize) -> usize {
        Self::joint_cell(joint, 4 + axis)
    }

    pub fn scale_cell(joint: usize, axis: usize) -> usize {
        Self::joint_cell(joint, 7 + axis)
    }

    pub fn float_cell(self, channel: usize) -> usize {
        (self.blocks * BLOCK_ROWS + channel / LANES * FLOATS_ROWS) * LANES + channel % LANES
    }

    pub fn coverage_cell(self, channel: usize) -> usize {
        self.float_cell(channel) + LANES
    }
}

/// A local pose, or a sum of them in the making.
#[derive(Debug, Default)]
pub(crate) struct Pose {
    rows: Vec<Row>,
    /// It is narrow so that the compiler can drop the checks in taking the rows as blocks.
    blocks: u16,
    /// The blocks whose translations or scales may differ from rest. Most clips move only the hips', and the others
    /// then need neither clearing nor reading.
    moved: BlockSet,
}

impl Pose {
    /// Where a joint's rotation and translation begin among its numbers.
    pub const ROTATION: usize = 0;
    pub const TRANSLATION: usize = 4;

    /// One that can take this layout without allocating.
    pub fn with_room_for(layout: Layout) -> Self {
        Self { rows: Vec::with_capacity(layout.rows()), ..Self::default() }
    }

    /// Fills it with NaN, so that reading what has not been written shows in the result.
    pub fn poison(&mut self) {
        self.rows_within(BlockSet::ALL).fill(Row([f32::NAN; LANES]));
    }

    /// Makes this the empty sum.
    pub fn clear(&mut self, layout: Layout) {
        self.rows.clear();
        self.set_layout(layout);
        self.moved = BlockSet::default();
    }

    /// Leaves it with any numbers.
    #[inline]
    pub fn set_layout(&mut self, layout: Layout) {
        if (self.rows.len(), self.blocks.into()) != (layout.rows(), layout.blocks) {
            self.rows.resize(layout.rows(), Row::ZERO);
            (self.blocks, self.moved) = (layout.blocks as u16, BlockSet::ALL);
        }
    }

    /// Puts its translations, scales and floats at rest.
    #[inline(always)]
    pub fn clear_linear(&mut self) {
        let (moved, (blocks, floats)) = (self.moved, self.parts_mut());
        moved.for_each_below(
            blocks.len(),
            #[inline(always)]
            |index| (blocks[index].translation, blocks[index].scale) = ([Row::ZERO; 3], [Row::ZERO; 3]),
        );
        floats.iter_mut().for_each(|floats| *floats = Zeroable::zeroed());
        self.moved = BlockSet::default();
    }

    /// Its rows, for one who changes the translations and scales of these blocks at most.
    #[inline(always)]
    pub fn rows_within(&mut self, moved: BlockSet) -> &mut [Row] {
        self.moved = self.moved.with(moved);
        &mut self.rows
    }

    /// Its parts, likewise.
    #[inline(always)]
    pub fn parts_within(&mut self, moved: BlockSet) -> (&mut [Block], &mut [Floats]) {
        let rows = self.joint_rows();
        let (blocks, floats) = self.rows_within(moved).split_at_mut(rows);
        (bytemuck::cast_slice_mut(blocks), bytemuck::cast_slice_mut(floats))
    }

    /// Its blocks, for one who changes only rotations.
    #[inline(always)]
    pub fn rotations_mut(&mut self) -> &mut [Block] {
        let rows = self.joint_rows();
        bytemuck::cast_slice_mut(&mut self.rows[..rows])
    }

    /// Every number, at the places that [`Layout`] gives.
    pub fn cells_mut(&mut self) -> &mut [f32] {
        bytemuck::cast_slice_mut(self.rows_within(BlockSet::ALL))
    }

    /// As [`cells_mut`](Self::cells_mut), for one who changes only floats.
    pub fn float_cells_mut(&mut self) -> &mut [f32] {
        bytemuck::cast_slice_mut(&mut self.rows)
    }

    #[inline(always)]
    pub fn parts(&self) -> (&[Block], &[Floats]) {
        (self.blocks(), bytemuck::cast_slice(&self.rows[self.joint_rows()..]))
    }

    #[inline(always)]
    pub fn blocks(&self) -> &[Block] {
        bytemuck::cast_slice(&self.rows[..self.joint_rows()])
    }

    #[inline(always)]
    fn joint_rows(&self) -> usize {
        usize::from(self.blocks) * BLOCK_ROWS
    }

    #[inline(always)]
    pub fn parts_mut(&mut self) -> (&mut [Block], &mut [Floats]) {
        self.parts_within(BlockSet::ALL)
    }

    /// Takes the float channels of a pose with the same joints, in place of its own.
    pub fn take_floats(&mut self, other: &Self) {
        let joint_rows = usize::from(self.blocks) * BLOCK_ROWS;
        self.rows.truncate(joint_rows);
        self.rows.extend_from_slice(&other.rows[joint_rows..]);
    }

    /// Some of a joint's numbers, as they are stored.
    #[inline(always)]
    pub fn read<const N: usize>(&self, joint: usize, first_row: usize) -> [f32; N] {
        let rows = &self.rows[joint / LANES * BLOCK_ROWS + first_row..][..N];
        std::array::from_fn(|index| rows[index].0[joint % LANES])
    }

    #[inline(always)]
    pub fn write<const N: usize>(&mut self, joint: usize, first_row: usize, values: [f32; N]) {
        let row = joint / LANES * BLOCK_ROWS + first_row;
        let moved = if first_row < Self::TRANSLATION { BlockSet::default() } else { BlockSet::of_row(row) };
        let rows = &mut self.rows_within(moved)[row..][..N];
        rows.iter_mut().zip(values).for_each(|(row, value)| row.0[joint % LANES] = value);
    }

    /// The block that a joint lies in.
    #[inline(always)]
    pub fn block_of(&self, joint: usize) -> &Block {
        &bytemuck::cast_slice(&self.rows[joint / LANES * BLOCK_ROWS..][..BLOCK_ROWS])[0]
    }

    /// False if the joint's translation and scale are surely at rest.
    #[inline(always)]
    pub fn may_have_moved(&self, joint: usize) -> bool {
        self.moved.has(joint / LANES)
    }

    /// Whether the joint's translation and scale are exactly at rest.
    #[inline]
    pub fn is_in_place(&self, joint: usize) -> bool {
        !self.may_have_moved(joint) || self.read::<6>(joint, Self::TRANSLATION) == [0.0; 6]
    }

    /// The stored sum, which need not have unit length.
    #[inline]
    pub fn rotation(&self, joint: usize) -> Quat {
        Quat::from_array(self.read(joint, 0))
    }

    #[inline]
    pub fn set_rotation(&mut self, joint: usize, rotation: Quat) {
        self.write(joint, 0, rotation.to_array());
    }

    pub fn set_translation(&mut self, rest: &RestPose, joint: usize, translation: Vec3) {
        self.write(joint, 4, (translation - Vec3::from(rest.pose.read::<3>(joint, 4))).to_array());
    }

    pub fn set_scale(&mut self, rest: &RestPose, joint: usize, scale: Vec3) {
        self.write(joint, 7, (scale - Vec3::from(rest.pose.read::<3>(joint, 7))).to_array());
    }

    pub fn local(&self, rest: &RestPose, joint: usize) -> Transform {
        let whole = |row| Vec3::from(rest.pose.read::<3>(joint, row)) + Vec3::from(self.read::<3>(joint, row));
        Transform { translation: whole(4), rotation: quat::normalize(self.rotation(joint)), scale: whole(7) }
    }

    pub fn float(&self, rest: &RestPose, channel: usize) -> f32 {
        let value = |pose: &Pose| pose.parts().1[channel / LANES].value.0[channel % LANES];
        value(&rest.pose) + value(self)
    }

    #[inline]
    pub fn write_floats(&self, rest: &RestPose, out: &mut [f32]) {
        if out.is_empty() {
            return;
        }
        for (out, (own, rest)) in out.chunks_mut(LANES).zip(self.parts().1.iter().zip(rest.pose.parts().1)) {
            out.iter_mut().zip(own.value.0.iter().zip(rest.value.0)).for_each(|(out, (own, rest))| *out = rest + own);
        }
    }

    pub fn set_float(&mut self, rest: &RestPose, channel: usize, value: f32) {
        let (block, lane) = (channel / LANES, channel % LANES);
        let floats = &mut self.parts_mut().1[block];
        floats.value.0[lane] = value - rest.pose.parts().1[block].value.0[lane];
        floats.coverage.0[lane] = 1.0;
    }
}

impl Clone for Pose {
    fn clone(&self) -> Self {
        Self { rows: self.rows.clone(), ..*self }
    }

    fn clone_from(&mut self, source: &Self) {
        self.rows.clone_from(&source.rows);
        (self.blocks, self.moved) = (source.blocks, source.moved);
    }
}

/// The whole values that poses are differences from. Lanes past the last joint hold the identity.
#[derive(Debug)]
pub(crate) struct RestPose {
    pose: Pose,
    /// The blocks with a scale other than 1.
    scaled: BlockSet,
}

impl RestPose {
    pub fn new(joints: impl ExactSizeIterator<Item = Transform>, floats: impl ExactSizeIterator<Item = f32>) -> Self {
        let layout = Layout { blocks: joints.len().div_ceil(LANES), float_blocks: floats.len().div_ceil(LANES) };
        let mut pose = Pose::default();
        pose.clear(layout);
        let padded = joints.chain(std::iter::repeat(Transform::IDENTITY)).take(layout.blocks * LANES);
        let mut scaled = BlockSet::default();
        for (joint, rest) in padded.enumerate() {
            // Exporters leave rounding errors in scales of 1.
            let scale = rest.scale.to_array().map(|scale| if (scale - 1.0).abs() <= 5e-7 { 1.0 } else { scale });
            if scale != [1.0; 3] {
                scaled = scaled.with(BlockSet::of_row(joint / LANES * BLOCK_ROWS));
            }
            pose.write(joint, 0, rest.rotation.to_array());
            // Adding 0 turns -0 into 0, as adding a pose at rest would.
            pose.write(joint, 4, (rest.translation + 0.0).to_array());
            pose.write(joint, 7, scale);
        }
        for (channel, rest) in floats.enumerate() {
            pose.cells_mut()[layout.float_cell(channel)] = rest;
        }
        Self { pose, scaled }
    }

    #[inline(always)]
    pub fn blocks(&self) -> &[Block] {
        self.pose.blocks()
    }

    #[inline]
    pub fn layout(&self) -> Layout {
        Layout {
            blocks: self.pose.blocks.into(),
            float_blocks: (self.pose.rows.len() - self.pose.joint_rows()) / FLOATS_ROWS,
        }
    }
}
