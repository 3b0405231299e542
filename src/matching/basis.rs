//! Features as the index holds them: weighted, turned onto the data's principal axes, and in whole numbers.
//!
//! Turning changes no distance, and lets boxes fit the data closely. Whole numbers add up alike in any order.

use super::features::{Features, WIDTH};
use crate::base::error::Result;
use crate::base::stored::{ensure, stored};

pub(super) type Point = [i16; WIDTH];

/// The lowest and the highest corner of the box round some points.
pub(super) fn bounds<'a>(points: impl Iterator<Item = &'a Point>) -> [Point; 2] {
    let mut corners = [[i16::MAX; WIDTH], [i16::MIN; WIDTH]];
    for point in points {
        for (axis, &number) in point.iter().enumerate() {
            (corners[0][axis], corners[1][axis]) = (corners[0][axis].min(number), corners[1][axis].max(number));
        }
    }
    corners
}

/// The farthest from the mean that a frame's point lies, and that a query's does. No difference between two points then
/// overflows an `i16`, nor their squared distance an `i32`.
const FRAME_RADIUS: f32 = 13_000.0;
const QUERY_RADIUS: f32 = 19_000.0;

#[derive(Debug)]
pub(super) struct Basis {
    pub scales: Features,
    /// Of the weighted features.
    mean: Features,
    /// Row `i` is where feature `i` lies along each axis, and `features` is its transpose.
    axes: [[f32; WIDTH]; WIDTH],
    features: [[f32; WIDTH]; WIDTH],
    /// The whole numbers in a weighted unit.
    unit: f32,
}

/// The rows, each times its factor, added up.
fn combine(rows: &[[f32; WIDTH]; WIDTH], factors: [f32; WIDTH]) -> [f32; WIDTH] {
    let mut sum = [0.0; WIDTH];
    for (row, factor) in rows.iter().zip(factors) {
        sum.iter_mut().zip(row).for_each(|(sum, number)| *sum += number * factor);
    }
    sum
}

stored!(struct Basis { scales, mean, axes, features, unit } where Basis::check);

impl Basis {
    fn check(&self) -> Result<()> {
        let is_turn = self.axes.iter().chain(&self.features).flatten().all(|number| number.abs() < 1.01);
        ensure(is_turn && self.unit.is_normal() && self.unit > 0.0, "the axes of its features")
    }

    /// There is at least one frame.
    pub fn new(frames: &[Features], scales: Features) -> Self {
        let (mean, mut covariance, mut radius) =
            (Features::mean(frames).scaled(&scales), [[0.0; WIDTH]; WIDTH], 1.0_f32);
        for frame in frames.iter().map(|frame| frame.scaled(&scales)) {
            let off: [f64; WIDTH] = std::array::from_fn(|feature| (frame.0[feature] - mean.0[feature]).into());
            for (row, factor) in covariance.iter_mut().zip(off) {
                row.iter_mut().zip(off).for_each(|(sum, number)| *sum += number * factor);
            }
            radius = radius.max(frame.squared_distance(&mean, 0..WIDTH).sqrt());
        }
        let features = principal_axes(covariance).map(|axis| axis.map(|number| number as f32));
        let axes = std::array::from_fn(|feature| features.map(|axis| axis[feature]));
        // The floor leaves room for queries that are far from data which hardly varies.
        Self { scales, mean, axes, features, unit: FRAME_RADIUS / radius.max(12.0) }
    }

    pub fn frame(&self, features: &Features) -> Point {
        self.point(features, FRAME_RADIUS)
    }

    pub fn query(&self, features: &Features) -> Point {
        self.point(features, QUERY_RADIUS)
    }

    fn point(&self, features: &Features, radius: f32) -> Point {
        let weighted = features.scaled(&self.scales);
        let length = weighted.squared_distance(&self.mean, 0..WIDTH).sqrt();
        if !length.is_finite() {
            return [0; WIDTH];
        }
        let unit = self.unit.min(radius / length);
        let turned =
            combine(&self.axes, std::array::from_fn(|feature| (weighted.0[feature] - self.mean.0[feature]) * unit));
        // Adding a half and cutting off is rounding, for a positive number, and needs no call.
        turned.map(|number| ((number + 32_768.5) as i32 - 32_768) as i16)
    }

    /// A feature that has no weight comes back as 0.
    pub fn features(&self, point: &Point) -> Features {
        let off = combine(&self.features, point.map(|number| f32::from(number) / self.unit));
        Features(std::array::from_fn(|feature| match self.scales.0[feature] {
            0.0 => 0.0,
            scale => (off[feature] + self.mean.0[feature]) / scale,
        }))
    }

    /// The squared distance between points that a cost of 1 is.
    pub fn cost_unit(&self) -> f32 {
        self.unit * self.unit
    }
}

/// A symmetric matrix's eigenvectors, by Jacobi's rotations, from the one along which the data spreads most.
fn principal_axes(mut matrix: [[f64; WIDTH]; WIDTH]) -> [[f64; WIDTH]; WIDTH] {
    const SWEEPS: usize = 8;
    let mut axes: [[f64; WIDTH]; WIDTH] = std::array::from_fn(|row| std::array::from_fn(|own| (own == row).into()));
    for (p, q) in (0..SWEEPS).flat_map(|_| (0..WIDTH).flat_map(|p| (p + 1..WIDTH).map(move |q| (p, q)))) {
        if matrix[p][q].abs() <= 1e-12 * (matrix[p][p] + matrix[q][q]).abs() {
            continue;
        }
        let (sin, cos) = libm::sincos(0.5 * libm::atan2(2.0 * matrix[p][q], matrix[p][p] - matrix[q][q]));
        let turn = |a: f64, b: f64| (cos * a + sin * b, cos * b - sin * a);
        for rows in [&mut matrix, &mut axes] {
            (0..WIDTH).for_each(|column| (rows[p][column], rows[q][column]) = turn(rows[p][column], rows[q][column]));
        }
        matrix.iter_mut().for_each(|row| (row[p], row[q]) = turn(row[p], row[q]));
    }
    let mut order: [usize; WIDTH] = std::array::from_fn(|axis| axis);
    order.sort_by(|&a, &b| matrix[b][b].total_cmp(&matrix[a][a]));
    order.map(|axis| axes[axis])
}
