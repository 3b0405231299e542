//! The floor that meshes stand on.

use glam::Vec2;

/// A level floor that takes shadows and hides what is under it. It is invisible edge-on and from below.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Ground {
    pub(crate) height: f32,
    pub(crate) grid_spacing: f32,
    pub(crate) grid_offset: Vec2,
}

impl Ground {
    /// A floor at a height of 0, with grid lines 0.5 apart.
    pub fn new() -> Self {
        Self { height: 0.0, grid_spacing: 0.5, grid_offset: Vec2::ZERO }
    }

    /// Sets its world Y.
    pub fn with_height(self, height: f32) -> Self {
        Self { height, ..self }
    }

    /// Sets the distance between grid lines; 0 draws none.
    pub fn with_grid_spacing(self, grid_spacing: f32) -> Self {
        Self { grid_spacing, ..self }
    }

    /// Sets the world X and Z of one crossing. Move it to put a treadmill under a clip that plays in place.
    pub fn with_grid_offset(self, grid_offset: Vec2) -> Self {
        Self { grid_offset, ..self }
    }
}

impl Default for Ground {
    fn default() -> Self {
        Self::new()
    }
}
