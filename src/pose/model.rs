//! Local to model space: the largest cost of a frame.

use fearless_simd::{dispatch, f32x4, f32x8, prelude::*};

use super::{Block, Hierarchy, Pose, RestPose, Selection};
use crate::math::lanes::{LANES, Quats};
use crate::math::{JointMatrix, SimdLevel};

/// Every joint's local matrix, between the two halves of [`local_to_model`]. It stays in the worker's cache.
#[derive(Debug, Default)]
pub(crate) struct LocalMatrices(Vec<[JointMatrix; LANES]>);

/// Writes the model-space matrices of the selected joints, or of all. The pose's rotations may have any length.
pub(crate) fn local_to_model(
    level: SimdLevel,
    pose: &Pose,
    rest: &RestPose,
    hierarchy: &Hierarchy,
    selection: Option<&Selection>,
    locals: &mut LocalMatrices,
    out: &mut [JointMatrix],
) {
    let blocks = pose.parts().0;
    if locals.0.len() < blocks.len() {
        locals.0.resize(blocks.len(), [JointMatrix::IDENTITY; LANES]);
    }
    dispatch!(level.0, simd => kernel(simd, blocks, rest.blocks(), hierarchy, selection, &mut locals.0, out));
}

#[inline(always)]
fn kernel<S: Simd>(
    simd: S,
    blocks: &[Block],
    rest: &[Block],
    hierarchy: &Hierarchy,
    selection: Option<&Selection>,
    locals: &mut [[JointMatrix; LANES]],
    out: &mut [JointMatrix],
) {
    for (index, ((block, rest), locals)) in blocks.iter().zip(rest).zip(locals.iter_mut()).enumerate() {
        if selection.is_some_and(|selection| !selection.blocks()[index]) {
            continue;
        }
        // A crowd's matrices do not fit the cache, and fetching them overlaps with this arithmetic.
        #[cfg(target_arch = "x86_64")]
        if let Some(sse2) = simd.level().as_sse2() {
            x86::prefetch_block(sse2, out.as_ptr().wrapping_add(index * LANES));
        }
        let rows = matrix_rows(simd, block, rest);
        scatter_row(rows[0], 0, locals);
        scatter_row(rows[1], 1, locals);
        scatter_row(rows[2], 2, locals);
    }
    let locals = &mut locals.as_flattened_mut()[..out.len()];
    for &(joint, matrix) in selection.map_or(&[][..], |selection| &selection.resting) {
        locals[joint] = matrix;
    }
    let hierarchy = selection.and_then(|selection| selection.hierarchy.as_ref()).unwrap_or(hierarchy);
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
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = entries[0].token().level().as_avx2() {
        return x86::scatter_row(avx2, [*entries[0], *entries[1], *entries[2], *entries[3]], row, out);
    }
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

/// Moves of data that the portable operations do slowly or not at all. None changes a number.
#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;

    use bytemuck::cast;

    use super::{JointMatrix, LANES};

    fearless_simd::kernel!(
        #[inline(always)]
        pub fn prefetch_block(sse2: Sse2, first: *const JointMatrix) {
            for line in 0..size_of::<[JointMatrix; LANES]>() / 64 {
                _mm_prefetch::<_MM_HINT_T0>(first.cast::<i8>().wrapping_add(64 * line));
            }
        }
    );

    fearless_simd::kernel!(
        /// Transposes both halves at once.
        #[inline(always)]
        pub fn scatter_row(avx2: Avx2, entries: [[f32; LANES]; 4], row: usize, out: &mut [JointMatrix; LANES]) {
            let [a, b, c, d]: [__m256; 4] = cast(entries);
            let low = (_mm256_unpacklo_ps(a, b), _mm256_unpacklo_ps(c, d));
            let high = (_mm256_unpackhi_ps(a, b), _mm256_unpackhi_ps(c, d));
            let pairs = [
                _mm256_shuffle_ps::<0x44>(low.0, low.1),
                _mm256_shuffle_ps::<0xee>(low.0, low.1),
                _mm256_shuffle_ps::<0x44>(high.0, high.1),
                _mm256_shuffle_ps::<0xee>(high.0, high.1),
            ];
            for lane in 0..4 {
                out[lane].rows[row] = cast(_mm256_castps256_ps128(pairs[lane]));
                out[lane + 4].rows[row] = cast(_mm256_extractf128_ps::<1>(pairs[lane]));
            }
        }
    );
}
