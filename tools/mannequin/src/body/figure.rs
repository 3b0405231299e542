//! The body from the neck down, as tables of cross-sections.

use glam::{Vec3, vec3};

use super::{Body, JERSEY, SHELL, TRIM, chain, ellipse};
use crate::math::ramp;
use crate::rig::*;

/// Material, place along the part, offset of the centre, and two half-widths.
type Section = (usize, f32, f32, f32, f32);

/// Upwards: y, centre z, half-width, half-depth.
const TORSO: &[Section] = &[
    (TRIM, 0.825, 0.0, 0.0, 0.0),
    (TRIM, 0.85, -0.008, 0.07, 0.062),
    (TRIM, 0.91, -0.014, 0.15, 0.102),
    (TRIM, 0.995, -0.006, 0.158, 0.108),
    (JERSEY, 0.99, -0.005, 0.170, 0.118),
    (JERSEY, 1.02, -0.003, 0.164, 0.114),
    (JERSEY, 1.10, 0.003, 0.146, 0.104),
    (JERSEY, 1.18, 0.005, 0.152, 0.110),
    (JERSEY, 1.26, 0.006, 0.168, 0.121),
    (SHELL, 1.31, 0.005, 0.177, 0.124),
    (JERSEY, 1.38, 0.0, 0.19, 0.115),
    (JERSEY, 1.435, -0.008, 0.198, 0.094),
    (JERSEY, 1.468, -0.011, 0.165, 0.075),
    (JERSEY, 1.498, -0.01, 0.068, 0.062),
    (TRIM, 1.514, -0.008, 0.058, 0.057),
    (TRIM, 1.512, -0.008, 0.046, 0.046),
    (SHELL, 1.52, -0.007, 0.045, 0.046),
    (SHELL, 1.59, 0.0, 0.044, 0.046),
];

/// Upwards: y, centre z, half-width, half-depth.
const LEG: &[Section] = &[
    (TRIM, 0.07, 0.0, 0.032, 0.038),
    (TRIM, 0.115, 0.0, 0.036, 0.042),
    (TRIM, 0.15, 0.0, 0.043, 0.047),
    (TRIM, 0.23, 0.0, 0.048, 0.052),
    (TRIM, 0.36, 0.002, 0.060, 0.067),
    (TRIM, 0.45, 0.014, 0.057, 0.062),
    (TRIM, 0.505, 0.02, 0.059, 0.066),
    (TRIM, 0.56, 0.018, 0.063, 0.068),
    (TRIM, 0.68, 0.012, 0.075, 0.084),
    (TRIM, 0.80, 0.002, 0.085, 0.096),
    (TRIM, 0.88, -0.008, 0.084, 0.102),
    (TRIM, 0.95, -0.008, 0.07, 0.088),
    (TRIM, 1.0, 0.0, 0.0, 0.0),
];

/// Outwards: x, centre z, half-height, half-depth.
const ARM: &[Section] = &[
    (JERSEY, 0.125, -0.01, 0.0, 0.0),
    (JERSEY, 0.14, -0.01, 0.036, 0.042),
    (JERSEY, 0.168, -0.01, 0.055, 0.061),
    (JERSEY, 0.205, -0.01, 0.061, 0.066),
    (JERSEY, 0.26, -0.012, 0.059, 0.062),
    (JERSEY, 0.34, -0.016, 0.051, 0.055),
    (JERSEY, 0.42, -0.02, 0.045, 0.047),
    (JERSEY, 0.465, -0.022, 0.045, 0.048),
    (JERSEY, 0.51, -0.02, 0.046, 0.047),
    (JERSEY, 0.58, -0.016, 0.044, 0.046),
    (JERSEY, 0.665, -0.012, 0.036, 0.038),
    (TRIM, 0.695, -0.011, 0.033, 0.035),
    (TRIM, 0.697, -0.011, 0.0, 0.0),
];

/// Outwards: x, centre y, half-thickness, half-width.
const MITTEN: &[Section] = &[
    (SHELL, 0.68, 1.41, 0.025, 0.028),
    (SHELL, 0.72, 1.41, 0.023, 0.029),
    (SHELL, 0.75, 1.407, 0.030, 0.044),
    (SHELL, 0.785, 1.408, 0.030, 0.050),
    (SHELL, 0.81, 1.409, 0.028, 0.051),
    (SHELL, 0.835, 1.408, 0.026, 0.050),
    (SHELL, 0.865, 1.405, 0.022, 0.045),
    (SHELL, 0.89, 1.401, 0.013, 0.032),
    (SHELL, 0.899, 1.399, 0.0, 0.0),
];

/// Upwards from the sole: y, centre z, half-width, half-length.
const SHOE: &[Section] = &[
    (SHELL, 0.0, 0.07, 0.0, 0.0),
    (SHELL, 0.0, 0.07, 0.052, 0.132),
    (SHELL, 0.024, 0.07, 0.056, 0.138),
    (JERSEY, 0.054, 0.06, 0.050, 0.126),
    (JERSEY, 0.078, 0.022, 0.046, 0.084),
    (JERSEY, 0.112, 0.0, 0.041, 0.052),
    (TRIM, 0.10, 0.0, 0.0, 0.0),
];

fn rings(sections: &[Section], ring: impl Fn(f32, f32, f32, f32) -> Vec<Vec3>) -> Vec<(usize, Vec<Vec3>)> {
    sections.iter().map(|&(material, along, offset, a, b)| (material, ring(along, offset, a, b))).collect()
}

fn upright(x: f32, sides: usize) -> impl Fn(f32, f32, f32, f32) -> Vec<Vec3> {
    move |y, z, width, depth| ellipse(vec3(x, y, z), Vec3::Z * depth, Vec3::X * width, sides)
}

pub fn torso(body: &mut Body) {
    body.loft(&rings(TORSO, upright(0.0, 14)), |p| {
        let side = if p.x > 0.0 { LEFT } else { RIGHT };
        let links = [
            (on(side, THIGH), 0.7 * ramp(1.0, 0.85, p.y) * ramp(0.0, 0.09, p.x.abs())),
            (SPINE, ramp(1.0, 1.16, p.y)),
            (CHEST, ramp(1.13, 1.33, p.y)),
            (on(side, SHOULDER), 0.8 * ramp(1.28, 1.44, p.y) * ramp(0.06, 0.18, p.x.abs())),
            (NECK, ramp(1.48, 1.54, p.y)),
            (HEAD, ramp(1.53, 1.6, p.y)),
        ];
        chain(HIPS, &links)
    });
}

pub fn left_limbs(body: &mut Body) {
    let leg_x = rest_position(THIGH).x;
    body.loft(&rings(LEG, upright(leg_x, 10)), |p| {
        chain(HIPS, &[(THIGH, ramp(1.04, 0.84, p.y)), (SHIN, ramp(0.58, 0.43, p.y)), (FOOT, ramp(0.14, 0.07, p.y))])
    });
    let sole = |y, z, width: f32, length: f32| {
        // Squarer than an ellipse, and wider at the ball than at the heel.
        let outline = if width > 0.0 { ellipse(Vec3::ZERO, Vec3::Z, Vec3::X, 12) } else { vec![Vec3::ZERO] };
        let spread = |p: Vec3| p.x * (1.35 - 0.35 * p.x * p.x) * (1.0 + 0.1 * p.z);
        outline.into_iter().map(|p| vec3(leg_x + spread(p) * width, y, z + p.z * length)).collect()
    };
    body.loft(&rings(SHOE, sole), |p| chain(FOOT, &[(TOE, ramp(0.09, 0.145, p.z))]));

    let wrist = rest_position(HAND);
    let sleeve = |x, z, height, depth| ellipse(vec3(x, wrist.y, z), Vec3::Y * height, Vec3::Z * depth, 10);
    body.loft(&rings(ARM, sleeve), |p| {
        chain(SHOULDER, &[(UPPER_ARM, ramp(0.03, 0.21, p.x)), (FOREARM, ramp(0.405, 0.525, p.x))])
    });
    let mitten = |x, y, thickness, width| ellipse(vec3(x, y, wrist.z), Vec3::Y * thickness, Vec3::Z * width, 8);
    body.loft(&rings(MITTEN, mitten), |p| {
        chain(FOREARM, &[(HAND, ramp(0.68, 0.74, p.x)), (FINGERS, ramp(0.78, 0.84, p.x))])
    });

    let (base, along) = (rest_position(THUMB), vec3(0.66, -0.1, 0.74).normalize());
    let across = along.cross(Vec3::Y).normalize();
    let thumb = [(-0.012, 0.017), (0.03, 0.019), (0.066, 0.015), (0.08, 0.0)]
        .map(|(at, radius)| (SHELL, ellipse(base + along * at, across.cross(along) * radius, across * radius, 6)));
    body.loft(&thumb, |p| chain(HAND, &[(THUMB, ramp(-0.02, 0.03, (p - base).dot(along)))]));
}
