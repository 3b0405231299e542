//! Cameras that frame a box, whatever the shape of the picture.

use glam::{BVec3, Mat3, Vec2, Vec3};

/// Spare room around the framed box, as a factor of its size.
const MARGIN: f32 = 1.04;

/// An axis-aligned box in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The lowest corner.
    pub min: Vec3,
    /// The highest corner.
    pub max: Vec3,
}

impl Bounds {
    /// The smallest box around the finite `points`, or a point at the origin if there are none.
    pub fn of(points: impl IntoIterator<Item = Vec3>) -> Self {
        let mut points = points.into_iter().filter(|point| point.is_finite());
        let first = points.next().unwrap_or(Vec3::ZERO);
        let (min, max) = points.fold((first, first), |(min, max), point| (min.min(point), max.max(point)));
        Self { min, max }
    }

    /// The smallest box around both boxes.
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    fn corners(self) -> [Vec3; 8] {
        std::array::from_fn(|i| Vec3::select(BVec3::new(i & 1 != 0, i & 2 != 0, i & 4 != 0), self.max, self.min))
    }
}

/// A view of a box from a direction. The box fits at any aspect ratio.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    bounds: Bounds,
    direction: Vec3,
    /// Tangent of half the vertical field of view; `None` is orthographic.
    spread: Option<f32>,
}

impl Camera {
    /// Frames `bounds` with parallel rays. `direction` points from the box to the camera; zero means +Z.
    pub fn orthographic(bounds: Bounds, direction: Vec3) -> Self {
        Self { bounds, direction: direction.normalize_or(Vec3::Z), spread: None }
    }

    /// Frames `bounds` in perspective. The vertical field of view is held between 1 and 150 degrees.
    pub fn perspective(bounds: Bounds, direction: Vec3, fov_degrees: f32) -> Self {
        let spread = (fov_degrees.clamp(1.0, 150.0).to_radians() / 2.0).tan();
        Self { spread: Some(spread), ..Self::orthographic(bounds, direction) }
    }

    /// Places the camera for a picture of `size` samples.
    pub(crate) fn view(&self, size: Vec2) -> View {
        let right = Vec3::Y.cross(self.direction).normalize_or(Vec3::X);
        let axes = Mat3::from_cols(right, self.direction.cross(right), self.direction);
        let center = (self.bounds.min + self.bounds.max) / 2.0;
        let radius = center.distance(self.bounds.max).max(1e-3);
        let corners = self.bounds.corners().map(|corner| axes.transpose() * (corner - center));
        let half_height = |corner: Vec3| MARGIN * corner.y.abs().max(corner.x.abs() * size.y / size.x);
        let most = |of: &dyn Fn(Vec3) -> f32| corners.into_iter().map(of).fold(radius * 0.01, f32::max);
        let (distance, half) = match self.spread {
            Some(spread) => (most(&|corner| corner.z + half_height(corner) / spread), spread),
            None => (radius * 20.0, most(&half_height)),
        };
        View {
            axes,
            eye: center + self.direction * distance,
            middle: size / 2.0,
            scale: size.y / 2.0 / half,
            near: distance * 0.01,
            perspective: self.spread.is_some(),
            center,
            radius,
        }
    }
}

/// A placed camera. View space has +X right, +Y up and +Z towards the viewer.
pub(crate) struct View {
    pub axes: Mat3,
    pub near: f32,
    /// The sphere around the framed box.
    pub center: Vec3,
    pub radius: f32,
    eye: Vec3,
    middle: Vec2,
    scale: f32,
    perspective: bool,
}

impl View {
    pub fn view_position(&self, world_position: Vec3) -> Vec3 {
        self.axes.transpose() * (world_position - self.eye)
    }

    /// The place in the picture, and the weight that makes interpolation perspective-correct.
    pub fn project(&self, view_position: Vec3) -> (Vec2, f32) {
        let weight = if self.perspective { -1.0 / view_position.z } else { 1.0 };
        (self.middle + Vec2::new(view_position.x, -view_position.y) * self.scale * weight, weight)
    }

    /// The direction from a point to the viewer, in view space and of any length.
    pub fn toward_eye(&self, view_position: Vec3) -> Vec3 {
        if self.perspective { -view_position } else { Vec3::Z }
    }

    /// World origin and direction of the ray through a sample. One step along it is one unit of depth.
    pub fn ray(&self, sample: Vec2) -> (Vec3, Vec3) {
        let offset = (sample - self.middle) / self.scale;
        let across = self.axes * Vec3::new(offset.x, -offset.y, 0.0);
        if self.perspective { (self.eye, across - self.axes.z_axis) } else { (self.eye + across, -self.axes.z_axis) }
    }
}
