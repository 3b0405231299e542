//! Angles and curves. Trigonometry goes through `libm`, so it does not vary with the platform.

use glam::{Quat, Vec3};

pub fn sin(degrees: f32) -> f32 {
    libm::sinf(degrees.to_radians())
}

pub fn cos(degrees: f32) -> f32 {
    libm::cosf(degrees.to_radians())
}

/// A cosine with a period of one that is highest at `peak`.
pub fn wave(phase: f32, peak: f32) -> f32 {
    cos((phase - peak) * 360.0)
}

pub fn about(axis: Vec3, degrees: f32) -> Quat {
    Quat::from_vec4((axis * sin(degrees / 2.0)).extend(cos(degrees / 2.0)))
}

/// Degrees of pitch (forward), yaw (to the left) and roll (to the right) as a rotation.
pub fn turn(angles: Vec3) -> Quat {
    about(Vec3::Y, angles.y) * about(Vec3::X, angles.x) * about(Vec3::Z, angles.z)
}

/// Eases from 0 at `from` to 1 at `to`, which may be in either order.
pub fn ramp(from: f32, to: f32, x: f32) -> f32 {
    let t = ((x - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// Eases from 0 at `from` up to 1 at `peak`, and back to 0 at `to`.
pub fn hump(from: f32, peak: f32, to: f32, x: f32) -> f32 {
    ramp(from, peak, x) * ramp(to, peak, x)
}

/// The cubic with the given values and slopes at `t` = 0 and 1.
pub fn hermite(values: [f32; 2], slopes: [f32; 2], t: f32) -> f32 {
    values[0] + (values[1] - values[0]) * ramp(0.0, 1.0, t) + t * (1.0 - t) * (slopes[0] * (1.0 - t) - slopes[1] * t)
}

/// A smooth curve through two or more `(time, value)` keys, level at both ends.
/// It never overshoots, so a value held over two keys, such as a planted foot, stays exactly still.
pub fn curve(keys: &[(f32, f32)], time: f32) -> f32 {
    let secant = |i: usize| (keys[i + 1].1 - keys[i].1) / (keys[i + 1].0 - keys[i].0);
    let slope = |i: usize| {
        if i == 0 || i + 1 == keys.len() {
            return 0.0;
        }
        let (before, after) = (secant(i - 1), secant(i));
        if before * after > 0.0 { 2.0 * before * after / (before + after) } else { 0.0 }
    };
    let i = keys.partition_point(|key| key.0 <= time).clamp(1, keys.len() - 1) - 1;
    let span = keys[i + 1].0 - keys[i].0;
    let t = ((time - keys[i].0) / span).clamp(0.0, 1.0);
    hermite([keys[i].1, keys[i + 1].1], [slope(i) * span, slope(i + 1) * span], t)
}
