//! Turns one triangle into the samples that it covers.

use std::ops::Range;

use glam::{Vec2, Vec3};

use crate::camera::View;

/// A point of a triangle, in view space.
#[derive(Clone, Copy, Default)]
pub(crate) struct Point {
    pub position: Vec3,
    /// How much of each of the triangle's corners it is.
    pub shares: Vec3,
}

/// The rows of samples being drawn.
pub(crate) struct Band {
    pub width: usize,
    pub rows: Range<usize>,
}

impl Band {
    /// Calls `cover` with the index in the band and the surface point of each sample in the triangle.
    pub fn triangle(&self, view: &View, corners: [Vec3; 3], mut cover: impl FnMut(usize, Point)) {
        let corners = [0, 1, 2].map(|corner| Point { position: corners[corner], shares: Vec3::AXES[corner] });
        // Cutting at the near plane leaves at most four corners.
        let mut kept = [Point::default(); 4];
        let mut count = 0;
        for (a, b) in [(0, 1), (1, 2), (2, 0)].map(|(a, b)| (corners[a], corners[b])) {
            let (past_a, past_b) = (-a.position.z - view.near, -b.position.z - view.near);
            if past_a >= 0.0 {
                kept[count] = a;
                count += 1;
            }
            if (past_a >= 0.0) != (past_b >= 0.0) {
                let t = past_a / (past_a - past_b);
                kept[count] = Point { position: a.position.lerp(b.position, t), shares: a.shares.lerp(b.shares, t) };
                count += 1;
            }
        }
        for last in 2..count {
            self.fill(view, [kept[0], kept[last - 1], kept[last]], &mut cover);
        }
    }

    fn fill(&self, view: &View, corners: [Point; 3], cover: &mut impl FnMut(usize, Point)) {
        let [(a, weight_a), (b, weight_b), (c, weight_c)] = corners.map(|corner| view.project(corner.position));
        let area = (b - a).perp_dot(c - a);
        if !area.is_normal() {
            return;
        }
        let weights = Vec3::new(weight_a, weight_b, weight_c);
        let (min, max) = (a.min(b).min(c), a.max(b).max(c).ceil());
        for y in (min.y as usize).max(self.rows.start)..(max.y as usize).min(self.rows.end) {
            for x in min.x as usize..(max.x as usize).min(self.width) {
                // Measured from the sample, a shared edge gives exactly opposite values on its two sides: no cracks.
                let [a, b, c] = [a, b, c].map(|corner| corner - Vec2::new(x as f32 + 0.5, y as f32 + 0.5));
                let shares = Vec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b)) * area.signum();
                if shares.min_element() >= 0.0 {
                    let shares = shares * weights / shares.dot(weights);
                    let mix = |[a, b, c]: [Vec3; 3]| a * shares.x + b * shares.y + c * shares.z;
                    let (position, shares) = (mix(corners.map(|c| c.position)), mix(corners.map(|c| c.shares)));
                    cover((y - self.rows.start) * self.width + x, Point { position, shares });
                }
            }
        }
    }
}
