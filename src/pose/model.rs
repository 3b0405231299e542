//! Local to model space: the largest cost of a frame.

use fearless_simd::{dispatch, f32x4, f32x8, prelude::*};

use super::{Block, Hierarchy, Pose, RestPose};
use crate::math::lanes::{LANES, Quats};
use crate::math::{JointMatrix, SimdLevel};

/// Every joint's local matrix, between the two halves of [`local_to_model`]. It stays in the worker's cache.
#[derive(Debug, Default)]
pub(crate) struct LocalMatrices(Vec<[JointMatrix; LANES]>);

/// Writes every joint's model-space matrix. The pose's rotations may have any length.
pub(crate) fn local_to_model(
    level: SimdLevel,
    pose: &Pose,
    rest: &RestPose,
    hierarchy: &Hierarchy,
    locals: &mut LocalMatrices,
    out: &mut [JointMatrix],
) {
    let blocks = pose.parts().0;
    if locals.0.len() < blocks.len() {
        locals.0.resize(blocks.len(), [JointMatrix::IDENTITY; LANES]);
    }
    dispatch!(level.0, simd => kernel(simd, blocks, rest.blocks(), hierarchy, &mut locals.0, out));
}

#[inline(always)]
fn kernel<S: Simd>(
    simd: S,
    blocks: &[Block],
    rest: &[Block],
    hierarchy: &Hierarchy,
    locals: &mut [[JointMatrix; LANES]],
    out: &mut [JointMatrix],
) {
    for ((block, rest), locals) in blocks.iter().zip(rest).zip(locals.iter_mut()) {
        let rows = matrix_rows(simd, block, rest);
        scatter_row(rows[0], 0, locals);
        scatter_row(rows[1], 1, locals);
        scatter_row(rows[2], 2, locals);
    }
    let locals = &locals.as_flattened()[..out.len()];
    for &top in &hierarchy.tops {
        out[usize::from(top)] = locals[usize::from(top)];
    }
    for link in &hierarchy.links {
        let joint = usize::from(link.joint);
        out[joint] = multiply(simd, &out[usize::from(link.parent)], &locals[joint]);
    }
}

/// The twelve entries of eight local matrices. One division normalises the rotations on the way.
#[inline(always)]
fn matrix_rows<S: Simd>(simd: S, block: &Block, rest: &Block) -> [[f32x8<S>; 4]; 3] {
    let one = f32x8::splat(simd, 1.0);
    let q = Quats::load(simd, &block.rotation);
    let twice = f32x8::splat(simd, 2.0) / (q.dot(q) + f32::MIN_POSITIVE);
    let (x2, y2, z2) = (q.x * twice, q.y * twice, q.z * twice);
    let (xx, xy, xz, yy, yz, zz) = (q.x * x2, q.x * y2, q.x * z2, q.y * y2, q.y * z2, q.z * z2);
    let (wx, wy, wz) = (q.w * x2, q.w * y2, q.w * z2);
    let sx = rest.scale[0].load(simd) + block.scale[0].load(simd);
    let sy = rest.scale[1].load(simd) + block.scale[1].load(simd);
    let sz = rest.scale[2].load(simd) + block.scale[2].load(simd);
    let tx = rest.translation[0].load(simd) + block.translation[0].load(simd);
    let ty = rest.translation[1].load(simd) + block.translation[1].load(simd);
    let tz = rest.translation[2].load(simd) + block.translation[2].load(simd);
    [
        [(one - (yy + zz)) * sx, (xy - wz) * sy, (xz + wy) * sz, tx],
        [(xy + wz) * sx, (one - (xx + zz)) * sy, (yz - wx) * sz, ty],
        [(xz - wy) * sx, (yz + wx) * sy, (one - (xx + yy)) * sz, tz],
    ]
}

/// Turns one row of eight matrices from joints across lanes to a row for each joint.
#[inline(always)]
fn scatter_row<S: Simd>(entries: [f32x8<S>; 4], row: usize, out: &mut [JointMatrix; LANES]) {
    let (a, b, c, d) = (entries[0].split(), entries[1].split(), entries[2].split(), entries[3].split());
    let mut rows = [[0.0; 4]; LANES];
    f32x4::store_four_interleaved([a.0, b.0, c.0, d.0], rows[..4].as_flattened_mut());
    f32x4::store_four_interleaved([a.1, b.1, c.1, d.1], rows[4..].as_flattened_mut());
    for lane in 0..LANES {
        out[lane].rows[row] = rows[lane];
    }
}

#[inline(always)]
fn multiply<S: Simd>(simd: S, parent: &JointMatrix, local: &JointMatrix) -> JointMatrix {
    let x = f32x4::load_array_ref(simd, &local.rows[0]);
    let y = f32x4::load_array_ref(simd, &local.rows[1]);
    let z = f32x4::load_array_ref(simd, &local.rows[2]);
    let mut product = JointMatrix::IDENTITY;
    for (out, row) in product.rows.iter_mut().zip(&parent.rows) {
        let translation = f32x4::from_bits(
            f32x4::load_array_ref(simd, row).to_bits() & fearless_simd::u32x4::load_array(simd, [0, 0, 0, !0]),
        );
        ((x * row[0] + y * row[1]) + (z * row[2] + translation)).store_array(out);
    }
    product
}
