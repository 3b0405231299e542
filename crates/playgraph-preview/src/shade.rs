//! The colour of a sample: studio lighting on meshes, and the grid on the ground.

use glam::{Vec2, Vec3, Vec3Swizzles};

use crate::{Ground, camera::View};

const GROUND_COLOR: Vec3 = Vec3::new(0.74, 0.76, 0.79);

/// Towards the key light in world space. It follows the camera round, so every view is lit from the upper left.
pub(crate) fn key_light(view: &View) -> Vec3 {
    let right = view.axes.x_axis;
    (Vec3::Y - right * 0.45 + right.cross(Vec3::Y) * 0.6).normalize()
}

/// Lights a surface. `normal` and `light` are unit vectors in view space.
pub(crate) fn surface(color: Vec3, normal: Vec3, light: Vec3) -> Vec3 {
    let ambient = Vec3::new(0.24, 0.21, 0.20).lerp(Vec3::new(0.30, 0.33, 0.40), normal.y * 0.5 + 0.5);
    let key = Vec3::new(0.72, 0.68, 0.60) * ((normal.dot(light) + 0.2) / 1.2).max(0.0);
    let fill = 0.18 * normal.z.max(0.0);
    let gloss = 0.05 * normal.dot((light + Vec3::Z).normalize_or_zero()).max(0.0).powi(24);
    let rim = 0.12 * (1.0 - normal.z.abs()).powi(3);
    color * (ambient + key + fill) + gloss + rim
}

/// The depth and colour of the ground under a sample, if it is in sight there.
pub(crate) fn ground(
    ground: &Ground,
    view: &View,
    sample: Vec2,
    shadowed: bool,
    background: Vec3,
) -> Option<(f32, Vec3)> {
    let hit = |sample| {
        let (origin, direction) = view.ray(sample);
        let depth = (ground.height - origin.y) / direction.y;
        (direction.y < -1e-6 && depth > 0.0).then(|| (depth, (origin + direction * depth).xz()))
    };
    let (depth, at) = hit(sample)?;
    let mut color = GROUND_COLOR;
    if ground.grid_spacing > 0.0 {
        // Lines keep their width in the picture, and fade where they would crowd together.
        let footprint = (hit(sample + Vec2::X)?.1 - at).abs() + (hit(sample + Vec2::Y)?.1 - at).abs();
        let footprint = (footprint / ground.grid_spacing).max(Vec2::splat(1e-6));
        let cell = (at - ground.grid_offset) / ground.grid_spacing;
        let line = (1.8 - (cell - cell.round()).abs() / footprint).clamp(Vec2::ZERO, Vec2::ONE);
        color *= 1.0 - 0.25 * (line * (1.0 - footprint * 6.0).max(Vec2::ZERO)).max_element();
    }
    if shadowed {
        color *= Vec3::new(0.55, 0.57, 0.63);
    }
    let haze = (at.distance(view.center.xz()) / view.radius / 2.0 - 0.5).clamp(0.0, 1.0);
    Some((depth, color.lerp(background, haze * haze * (3.0 - 2.0 * haze))))
}

pub(crate) fn to_srgb(linear: Vec3) -> [u8; 3] {
    linear.to_array().map(|c| {
        let encoded = if c <= 0.003_130_8 { c * 12.92 } else { 1.055 * c.powf(1.0 / 2.4) - 0.055 };
        (encoded * 255.0).round() as u8
    })
}
