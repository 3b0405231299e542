//! The weights with which two frames' rotations are mixed, along a straight line or along the arc between them.

use std::ops::{Add, Mul};

use fearless_simd::{f32x8, prelude::*};

use crate::math::lanes::Quats;
use crate::pose::Block;
use crate::pose::mix::add_rotations;

/// One moment of a clip, and the clip's weight.
#[derive(Clone, Copy)]
pub(super) struct Mix<S: Simd> {
    /// For each of the two frames, a series in how far their dot product is below 1.
    series: [[f32x8<S>; 3]; 2],
    pub weight: f32x8<S>,
}

impl<S: Simd> Mix<S> {
    #[inline(always)]
    pub fn new(simd: S, fraction: f32, weight: f32) -> Self {
        let (from, to) = (f32x8::splat(simd, 1.0 - fraction), f32x8::splat(simd, fraction));
        let weight = f32x8::splat(simd, weight);
        Self { series: [arc_series(from, from * weight), arc_series(to, to * weight)], weight }
    }

    #[inline(always)]
    pub fn straight(&self) -> [f32x8<S>; 2] {
        [self.series[0][0], self.series[1][0]]
    }

    /// For rotations whose dot product is `1 - apart`.
    #[inline(always)]
    pub fn along_arc(&self, apart: f32x8<S>) -> [f32x8<S>; 2] {
        let [a, b] = self.series;
        [a[0] + apart * (a[1] + apart * a[2]), b[0] + apart * (b[1] + apart * b[2])]
    }

    #[inline(always)]
    pub fn put<const EMPTY: bool>(&self, sum: &mut Block, weighted: Quats<S>) {
        put::<S, EMPTY>(sum, weighted, self.weight);
    }
}

/// Adds rotations that have been multiplied by `weight`, or puts them in place of the block's.
#[inline(always)]
pub(super) fn put<S: Simd, const EMPTY: bool>(sum: &mut Block, weighted: Quats<S>, weight: f32x8<S>) {
    if EMPTY {
        weighted.store(&mut sum.rotation);
    } else {
        add_rotations(weight.token(), &mut sum.rotation, weighted, weight);
    }
}

/// The first terms of a spherical interpolation's weight, `sin(share * angle) / sin(angle)`, in `1 - cos(angle)`, given
/// the first.
#[inline(always)]
pub(super) fn arc_series<T: Copy + Mul<Output = T> + Mul<f32, Output = T> + Add<f32, Output = T>>(
    share: T,
    first: T,
) -> [T; 3] {
    let square = share * share;
    let second = first * (square * (-1.0 / 3.0) + 1.0 / 3.0);
    [first, second, second * (square * -0.1 + 0.4)]
}

/// The most radians by which a straight line between two rotations strays from their arc, if they are `radians` apart.
pub(super) fn straight_error(radians: f32) -> f32 {
    radians * radians * radians / 230.0
}
