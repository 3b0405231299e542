//! Telling which instances a camera can see.

use playgraph::glam::{Vec3, Vec4};
use playgraph::{Aabb, JointMatrix};

/// What a camera sees, for leaving the other instances out of a batch.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frustum {
    /// Each is positive on its inner side.
    planes: [Vec4; 6],
}

impl Frustum {
    /// The view of a column-major matrix with wgpu's depth, from 0 to 1. That may be reversed, and have no far plane.
    pub fn new(world_to_clip: [f32; 16]) -> Self {
        let [x, y, z, w] =
            [0, 1, 2, 3].map(|row| Vec4::from_array([0, 4, 8, 12].map(|column| world_to_clip[column + row])));
        Self { planes: [w + x, w - x, w + y, w - y, z, w - z] }
    }

    /// Whether any of a box in model space may show when it is placed by `transform`. A map's
    /// [`bounds`](playgraph::BakedMap::bounds) hold every baked frame, and [`MeshBounds`](playgraph::MeshBounds) any pose.
    #[inline]
    pub fn sees(&self, bounds: &Aabb, transform: &JointMatrix) -> bool {
        let (rows, half_size) = (transform.rows.map(|row| Vec3::from_slice(&row)), bounds.half_size());
        let center = transform.transform_point(bounds.center());
        let reach = Vec3::from_array(rows.map(|row| row.abs().dot(half_size)));
        self.planes
            .iter()
            .all(|plane| plane.truncate().dot(center) + plane.truncate().abs().dot(reach) + plane.w >= 0.0)
    }
}

#[cfg(test)]
mod tests {
    use playgraph::Transform;
    use playgraph::glam::Quat;
    use playgraph::glam::camera::rh::proj::directx;

    use super::*;

    #[test]
    fn a_box_is_seen_until_all_of_it_has_left_the_view() {
        // It looks along -Z, and at 10 m sees 10 m to each side.
        let angle = std::f32::consts::FRAC_PI_2;
        let mut pole = Aabb::EMPTY;
        (pole.min, pole.max) = (Vec3::ZERO, Vec3::new(0.0, 2.0, 0.0));
        for projection in
            [directx::perspective_infinite(angle, 1.0, 0.5), directx::perspective_infinite_reverse(angle, 1.0, 0.5)]
        {
            let sees = |at: [f32; 3], tilt: f32, scale: f32| {
                let transform = Transform::new(at, Quat::from_rotation_z(tilt), [scale; 3]);
                Frustum::new(projection.to_cols_array()).sees(&pole, &transform.into())
            };
            assert!(sees([9.9, 0.0, -10.0], 0.0, 1.0) && !sees([10.1, 0.0, -10.0], 0.0, 1.0));
            assert!(sees([0.0, -11.9, -10.0], 0.0, 1.0) && !sees([0.0, -12.1, -10.0], 0.0, 1.0));
            assert!(sees([13.9, 0.0, -10.0], angle, 2.0) && !sees([14.1, 0.0, -10.0], angle, 2.0));
            assert!(
                sees([0.0, 0.0, -1e6], 0.0, 1.0)
                    && !sees([0.0, 0.0, -0.4], 0.0, 1.0)
                    && !sees([0.0, 0.0, 5.0], 0.0, 1.0)
            );
        }
    }
}
