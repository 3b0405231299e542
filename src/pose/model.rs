//! Local to model space for one character: the largest cost of a frame.

use fearless_simd::{dispatch, f32x4, f32x8, prelude::*};

use super::order::local_place;
use super::{Block, Hierarchy, Pose, RestPose, Selection};
use crate::math::lanes::{LANES, Quats, Row, transpose_halves};
use crate::math::{JointMatrix, SimdLevel, prefetch};

/// A block's local matrices, as transposing leaves them: for each of four joints, its three rows, each beside that of
/// the joint four lanes on.
type LocalBlock = [[Row; 3]; LANES / 2];

/// Every joint's local matrix, between the two halves of [`local_to_model`]. It stays in the worker's cache.
#[derive(Debug, Default)]
pub(crate) struct LocalMatrices {
    blocks: Vec<LocalBlock>,
    /// The address of the matrices that will be written next, or 0, and of those that have been fetched.
    coming: usize,
    fetched: usize,
}

impl LocalMatrices {
    /// A crowd's matrices do not fit the cache. Fetching the next character's overlaps with this one's arithmetic.
    #[inline]
    pub fn expect(&mut self, coming: Option<&[JointMatrix]>) {
        self.coming = coming.map_or(0, |matrices| matrices.as_ptr().addr());
    }
}

/// Writes the model-space matrices of the selected joints, or of all. The pose's rotations may have any length.
#[inline]
pub(crate) fn local_to_model(
    level: SimdLevel,
    pose: &Pose,
    rest: &RestPose,
    hierarchy: &Hierarchy,
    selection: Option<&Selection>,
    locals: &mut LocalMatrices,
    out: &mut [JointMatrix],
) {
    if locals.blocks.len() < pose.blocks().len() {
        locals.blocks.resize(pose.blocks().len(), LocalBlock::default());
    }
    dispatch!(level.0, simd => kernel(simd, pose, rest, hierarchy, selection, locals, out));
}

#[inline(always)]
fn kernel<S: Simd>(
    simd: S,
    pose: &Pose,
    rest: &RestPose,
    hierarchy: &Hierarchy,
    selection: Option<&Selection>,
    scratch: &mut LocalMatrices,
    out: &mut [JointMatrix],
) {
    let (locals, coming) = (&mut scratch.blocks[..], std::mem::take(&mut scratch.coming));
    let is_fetched = std::mem::replace(&mut scratch.fetched, coming) == out.as_ptr().addr();
    let order = selection.and_then(|selection| selection.order.as_ref()).unwrap_or(&hierarchy.order);
    let early = if selection.is_some() { 0 } else { order.early };
    let general = pose.moved.with(rest.scaled);
    for (index, (block, rest)) in pose.blocks().iter().zip(rest.blocks()).enumerate() {
        if selection.is_some_and(|selection| !selection.blocks()[index]) {
            continue;
        }
        if !is_fetched {
            (0..6).for_each(|line| prefetch::line(out.as_ptr().addr() + 64 * (6 * index + line)));
        }
        let rows = matrix_rows(simd, block, rest, general.has(index));
        let own = &mut locals[index];
        scatter_row(rows[0], 0, own);
        scatter_row(rows[1], 1, own);
        scatter_row(rows[2], 2, own);
        if index < early {
            if index == 0 {
                order
                    .tops
                    .iter()
                    .take_while(|&&top| usize::from(top) < LANES)
                    .for_each(|&top| copy_top(top, locals, out));
            }
            order.follow(
                index..index + 1,
                bytemuck::cast_slice(locals),
                out,
                #[inline(always)]
                |parent, local| product(simd, parent, local),
            );
        }
    }
    for &(joint, matrix) in selection.map_or(&[][..], |selection| &selection.resting) {
        let rows = &mut bytemuck::cast_slice_mut(locals)[local_place(joint)..][..5];
        [rows[0], rows[2], rows[4]] = matrix.rows;
    }
    for &top in order.tops.iter().filter(|&&top| early == 0 || usize::from(top) >= LANES) {
        copy_top(top, locals, out);
    }
    let locals = bytemuck::cast_slice(locals);
    let mut ahead = if coming == 0 { out.as_ptr().addr() } else { coming };
    order.follow(
        early..order.len(),
        locals,
        out,
        #[inline(always)]
        |parent, local| {
            // Fewer links than joints are left, and a line holds more than a joint.
            prefetch::line(ahead);
            ahead += 56;
            product(simd, parent, local)
        },
    );
}

#[inline(always)]
fn copy_top(top: u16, locals: &[LocalBlock], out: &mut [JointMatrix]) {
    let rows: &[[f32; 4]] = &bytemuck::cast_slice(locals)[local_place(top.into())..][..5];
    let [x, y, z] = &mut out[usize::from(top)].rows;
    (*x, *y, *z) = (rows[0], rows[2], rows[4]);
}

#[inline(always)]
fn product<S: Simd>(simd: S, parent: &JointMatrix, local: &[[f32; 4]; 5]) -> JointMatrix {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = simd.level().as_avx2() {
        return x86::multiply(avx2, parent, local);
    }
    multiply(simd, parent, local)
}

/// The twelve entries of eight local matrices. A block that is not general has scales of 1 and its rest translations,
/// and gets the same bits with less work.
#[inline(always)]
fn matrix_rows<S: Simd>(simd: S, block: &Block, rest: &Block, is_general: bool) -> [[f32x8<S>; 4]; 3] {
    let q = Quats::load(simd, &block.rotation);
    let mut rows = rotation_entries(q, twice_over_square(q));
    let (mut tx, mut ty, mut tz) =
        (rest.translation[0].load(simd), rest.translation[1].load(simd), rest.translation[2].load(simd));
    if is_general {
        (tx, ty, tz) = (
            tx + block.translation[0].load(simd),
            ty + block.translation[1].load(simd),
            tz + block.translation[2].load(simd),
        );
        let sx = rest.scale[0].load(simd) + block.scale[0].load(simd);
        let sy = rest.scale[1].load(simd) + block.scale[1].load(simd);
        let sz = rest.scale[2].load(simd) + block.scale[2].load(simd);
        apply_scale(&mut rows, [sx, sy, sz]);
    }
    let [x, y, z] = rows;
    [[x[0], x[1], x[2], tx], [y[0], y[1], y[2], ty], [z[0], z[1], z[2], tz]]
}

/// The one division that [`rotation_entries`] needs to normalise rotations on the way.
#[inline(always)]
pub(super) fn twice_over_square<S: Simd>(q: Quats<S>) -> f32x8<S> {
    f32x8::splat(q.x.token(), 2.0) / (q.dot(q) + f32::MIN_POSITIVE)
}

/// The rows of eight rotation matrices.
#[inline(always)]
pub(super) fn rotation_entries<S: Simd>(q: Quats<S>, twice_over_square: f32x8<S>) -> [[f32x8<S>; 3]; 3] {
    let one = f32x8::splat(q.x.token(), 1.0);
    let (x2, y2, z2) = (q.x * twice_over_square, q.y * twice_over_square, q.z * twice_over_square);
    let (xx, xy, xz, yy, yz, zz) = (q.x * x2, q.x * y2, q.x * z2, q.y * y2, q.y * z2, q.z * z2);
    let (wx, wy, wz) = (q.w * x2, q.w * y2, q.w * z2);
    [[one - (yy + zz), xy - wz, xz + wy], [xy + wz, one - (xx + zz), yz - wx], [xz - wy, yz + wx, one - (xx + yy)]]
}

#[inline(always)]
pub(super) fn apply_scale<S: Simd>(rows: &mut [[f32x8<S>; 3]; 3], [x, y, z]: [f32x8<S>; 3]) {
    for row in rows {
        *row = [row[0] * x, row[1] * y, row[2] * z];
    }
}

/// Turns one row of eight matrices from joints across lanes to a row for each joint.
#[inline(always)]
fn scatter_row<S: Simd>(entries: [f32x8<S>; 4], row: usize, out: &mut LocalBlock) {
    for (lane, pair) in transpose_halves(entries).into_iter().enumerate() {
        out[lane][row].store(pair);
    }
}

/// Adding this changes no bit, where adding 0 would change the sign of a negative zero.
const NOTHING: f32 = -0.0;

#[inline(always)]
fn multiply<S: Simd>(simd: S, parent: &JointMatrix, local: &[[f32; 4]; 5]) -> JointMatrix {
    let x = f32x4::load_array_ref(simd, &local[0]);
    let y = f32x4::load_array_ref(simd, &local[2]);
    let z = f32x4::load_array_ref(simd, &local[4]);
    let mut product = JointMatrix::IDENTITY;
    for (out, row) in product.rows.iter_mut().zip(&parent.rows) {
        let translation = f32x4::load_array(simd, [NOTHING, NOTHING, NOTHING, row[3]]);
        ((x * row[0] + y * row[1]) + (z * row[2] + translation)).store_array(out);
    }
    product
}

/// What the portable operations do slowly or not at all. The bits are the same.
#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;

    use bytemuck::cast;

    use super::{JointMatrix, NOTHING};

    fearless_simd::kernel!(
        /// [`multiply`](super::multiply), with the same operations on each number, and two rows at once.
        #[inline(always)]
        pub fn multiply(avx2: Avx2, parent: &JointMatrix, local: &[[f32; 4]; 5]) -> JointMatrix {
            let nothing = _mm256_set1_ps(NOTHING);
            let (x, y, z): (__m128, __m128, __m128) = (cast(local[0]), cast(local[2]), cast(local[4]));
            let [first, second, third] = &parent.rows;
            let two: __m256 = cast([*first, *second]);
            let upper = _mm256_add_ps(
                _mm256_add_ps(
                    _mm256_mul_ps(_mm256_set_m128(x, x), _mm256_permute_ps::<0x00>(two)),
                    _mm256_mul_ps(_mm256_set_m128(y, y), _mm256_permute_ps::<0x55>(two)),
                ),
                _mm256_add_ps(
                    _mm256_mul_ps(_mm256_set_m128(z, z), _mm256_permute_ps::<0xaa>(two)),
                    _mm256_blend_ps::<0x88>(nothing, two),
                ),
            );
            let lower = _mm_add_ps(
                _mm_add_ps(_mm_mul_ps(x, _mm_set1_ps(third[0])), _mm_mul_ps(y, _mm_set1_ps(third[1]))),
                _mm_add_ps(
                    _mm_mul_ps(z, _mm_set1_ps(third[2])),
                    _mm_blend_ps::<0x8>(_mm256_castps256_ps128(nothing), cast(*third)),
                ),
            );
            let [first, second]: [[f32; 4]; 2] = cast(upper);
            JointMatrix { rows: [first, second, cast(lower)] }
        }
    );
}
