//! How the index lays out its boxes and points, and the squared distances from a query to eight of them at a time.
//!
//! Numbers lie in pairs of axes, since processors multiply neighbouring 16-bit numbers and add the products at once.

use bytemuck::{Pod, Zeroable, cast};
use wide::{i16x16, i32x8, u8x16};

use super::basis::{Point, bounds};
use super::features::WIDTH;

/// The points in a leaf.
pub(super) const LEAF: usize = 32;
const PAIRS: usize = WIDTH / 2;
const EIGHTS: usize = LEAF / 8;

/// Eight boxes: for each pair of axes, their lowest corners and then their highest.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(64))]
pub(super) struct Branch([[[[i16; 2]; 8]; 2]; PAIRS]);

/// Points, each of whose numbers is the leaf's `corner` and a byte's worth of `step`s.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(64))]
pub(super) struct Leaf {
    corner: Point,
    /// It is repeated, to fill a cache line.
    step: [i16; 4],
    bytes: [[[[u8; 2]; 8]; EIGHTS]; PAIRS],
}

impl Branch {
    pub fn new(boxes: impl Iterator<Item = [Point; 2]>) -> Self {
        let mut branch = Self::zeroed();
        for (place, corners) in boxes.enumerate() {
            for (axis, corner) in (0..WIDTH).flat_map(|axis| [(axis, 0), (axis, 1)]) {
                branch.0[axis / 2][corner][place][axis % 2] = corners[corner][axis];
            }
        }
        branch
    }
}

impl Leaf {
    pub fn new(points: [&Point; LEAF]) -> Self {
        let [corner, highest] = bounds(points.into_iter());
        let step = (0..WIDTH).map(|axis| highest[axis] - corner[axis]).max().unwrap_or(0) / 255 + 1;
        let mut leaf = Self { corner, step: [step; 4], ..Self::zeroed() };
        for (place, point) in points.into_iter().enumerate() {
            for axis in 0..WIDTH {
                let steps = (point[axis] - corner[axis] + step / 2) / step;
                leaf.bytes[axis / 2][place / 8][place % 8][axis % 2] = steps as u8;
            }
        }
        leaf
    }

    pub fn point(&self, place: usize) -> Point {
        let steps = |axis: usize| i16::from(self.bytes[axis / 2][place / 8][place % 8][axis % 2]);
        std::array::from_fn(|axis| self.corner[axis].wrapping_add(self.step[0].wrapping_mul(steps(axis))))
    }

    /// A query's pairs of numbers, from its corner.
    #[inline(always)]
    fn relative(&self, query: &Point) -> [i32; PAIRS] {
        cast::<Point, _>(std::array::from_fn(|axis| query[axis].wrapping_sub(self.corner[axis])))
    }
}

/// Each returns the squared distances, and a bit for each that is below `limit`.
pub(super) trait Kernels: Copy {
    fn to_boxes(self, branch: &Branch, query: &Point, limit: i32) -> ([i32; 8], u32);
    fn to_points(self, leaf: &Leaf, query: &Point, limit: i32) -> ([i32; LEAF], u32);
}

/// In the SIMD that the program is compiled for.
#[derive(Clone, Copy)]
pub(super) struct Portable;

fn below(sums: i32x8, limit: i32) -> u32 {
    sums.simd_lt(i32x8::splat(limit)).to_bitmask()
}

impl Kernels for Portable {
    #[inline(always)]
    fn to_boxes(self, branch: &Branch, query: &Point, limit: i32) -> ([i32; 8], u32) {
        let mut sums = i32x8::ZERO;
        for (corners, pair) in branch.0.iter().zip(cast::<_, [i32; PAIRS]>(*query)) {
            let ([low, high], query): ([i16x16; 2], i16x16) = (cast(*corners), cast(i32x8::splat(pair)));
            let off = query.max(low).min(high) - query;
            sums += off.dot(off);
        }
        (cast(sums), below(sums, limit))
    }

    #[inline(always)]
    fn to_points(self, leaf: &Leaf, query: &Point, limit: i32) -> ([i32; LEAF], u32) {
        let (mut sums, step) = ([i32x8::ZERO; EIGHTS], i16x16::splat(leaf.step[0]));
        for (eights, pair) in leaf.bytes.iter().zip(leaf.relative(query)) {
            for (sum, &bytes) in sums.iter_mut().zip(eights) {
                let off = i16x16::from(cast::<_, u8x16>(bytes)) * step - cast::<_, i16x16>(i32x8::splat(pair));
                *sum += off.dot(off);
            }
        }
        (cast(sums), sums.iter().rev().fold(0, |bits, &sum| bits << 8 | below(sum, limit)))
    }
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::*;

    use fearless_simd::{Avx2, kernel};

    use super::*;

    kernel!(
        #[inline(always)]
        fn to_boxes(avx2: Avx2, branch: &Branch, query: &Point, limit: i32) -> ([i32; 8], u32) {
            let mut sums = _mm256_setzero_si256();
            for (corners, pair) in branch.0.iter().zip(cast::<_, [i32; PAIRS]>(*query)) {
                let ([low, high], query): ([__m256i; 2], _) = (cast(*corners), _mm256_set1_epi32(pair));
                let off = _mm256_sub_epi16(_mm256_min_epi16(_mm256_max_epi16(query, low), high), query);
                sums = _mm256_add_epi32(sums, _mm256_madd_epi16(off, off));
            }
            (cast(sums), _mm256_movemask_ps(cast(_mm256_cmpgt_epi32(_mm256_set1_epi32(limit), sums))) as u32)
        }
    );

    kernel!(
        #[inline(always)]
        fn to_points(avx2: Avx2, leaf: &Leaf, query: &Point, limit: i32) -> ([i32; LEAF], u32) {
            let (mut sums, step, mut bits) = ([_mm256_setzero_si256(); EIGHTS], _mm256_set1_epi16(leaf.step[0]), 0);
            for (eights, pair) in leaf.bytes.iter().zip(leaf.relative(query)) {
                for (sum, &bytes) in sums.iter_mut().zip(eights) {
                    let numbers = _mm256_mullo_epi16(_mm256_cvtepu8_epi16(cast(bytes)), step);
                    let off = _mm256_sub_epi16(numbers, _mm256_set1_epi32(pair));
                    *sum = _mm256_add_epi32(*sum, _mm256_madd_epi16(off, off));
                }
            }
            for &sum in sums.iter().rev() {
                bits = bits << 8 | _mm256_movemask_ps(cast(_mm256_cmpgt_epi32(_mm256_set1_epi32(limit), sum))) as u32;
            }
            (cast(sums), bits)
        }
    );

    impl Kernels for Avx2 {
        #[inline(always)]
        fn to_boxes(self, branch: &Branch, query: &Point, limit: i32) -> ([i32; 8], u32) {
            to_boxes(self, branch, query, limit)
        }

        #[inline(always)]
        fn to_points(self, leaf: &Leaf, query: &Point, limit: i32) -> ([i32; LEAF], u32) {
            to_points(self, leaf, query, limit)
        }
    }
}
