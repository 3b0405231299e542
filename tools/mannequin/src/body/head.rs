//! The head. Eyes, brows and mouth are patches that float just off it, and they carry the morph targets.

use glam::{Vec2, Vec3, vec2, vec3};

use super::{Body, SHELL, TRIM, Weights, ellipse};
use crate::math::{about, cos, ramp, sin};
use crate::rig::HEAD;

const CENTER: Vec3 = vec3(0.0, 1.655, 0.012);
const RADII: Vec3 = vec3(0.106, 0.128, 0.114);
const HEIGHT: f32 = 1.8;

fn rigid(_: Vec3) -> Weights {
    vec![(HEAD, 1.0)]
}

/// The point of the face at `at`, which is measured from the centre of the head as seen from the front.
fn on_face(at: Vec2) -> Vec3 {
    let depth = (1.0 - (at / RADII.truncate()).length_squared()).sqrt();
    CENTER + at.extend(depth * RADII.z + 0.001)
}

fn ellipsoid(body: &mut Body, center: Vec3, radii: Vec3, sides: usize, bands: usize) {
    let ring = |band| {
        let angle = 180.0 * band as f32 / bands as f32;
        let size = if band == bands { Vec3::ZERO } else { radii * sin(angle) };
        (SHELL, ellipse(center - Vec3::Y * radii.y * cos(angle), Vec3::Z * size.z, Vec3::X * size.x, sides))
    };
    body.loft(&(0..=bands).map(ring).collect::<Vec<_>>(), rigid);
}

/// An oval patch. `shape` takes a point of the unit disc and the morph weights to a place on the face.
fn patch(body: &mut Body, sides: usize, shape: impl Fn(Vec2, Vec3) -> Vec2) {
    let first = body.vertices.len();
    body.loft(&[(TRIM, ellipse(Vec3::ZERO, Vec3::X, Vec3::Y, sides)), (TRIM, vec![Vec3::ZERO])], rigid);
    for vertex in &mut body.vertices[first..] {
        let disc = vertex.position.truncate();
        // The centre stands proud so that the flat fan clears the curve of the head.
        let place = |morphs| on_face(shape(disc, morphs)) + Vec3::Z * 0.002 * (1.0 - disc.length());
        vertex.position = place(Vec3::ZERO);
        vertex.morphs = Vec3::AXES.map(|morph| place(morph) - place(Vec3::ZERO));
    }
}

pub fn left_features(body: &mut Body) {
    patch(body, 12, |disc, Vec3 { x: smile, y: blink, .. }| {
        let height = 0.019 - 0.0165 * blink - 0.002 * smile;
        vec2(0.041 + disc.x * (0.012 + 0.004 * blink), 0.002 + disc.y * height + 0.003 * smile - 0.005 * blink)
    });
    patch(body, 8, |disc, Vec3 { x: smile, y: blink, z: open }| {
        let raise = 0.005 * smile - 0.005 * blink + 0.005 * open;
        vec2(0.043 + disc.x * 0.019, 0.038 + disc.y * 0.004 - 0.004 * disc.x * disc.x - 0.001 * disc.x + raise)
    });
    ellipsoid(body, CENTER + vec3(0.103, -0.012, -0.004), vec3(0.013, 0.026, 0.018), 6, 4);
}

pub fn head(body: &mut Body) {
    ellipsoid(body, CENTER, RADII, 16, 12);
    ellipsoid(body, on_face(vec2(0.0, -0.024)), vec3(0.013, 0.014, 0.013), 6, 4);
    patch(body, 16, |disc, Vec3 { x: smile, z: open, .. }| {
        let corners = (disc.x * disc.x - 0.4) * (0.005 + 0.015 * smile);
        let height = 0.003 + 0.004 * smile + 0.014 * open;
        vec2(disc.x * (0.025 + 0.014 * smile - 0.003 * open), -0.06 + disc.y * height + corners - 0.008 * open)
    });
    hair(body);
}

/// A cap tipped back on the skull, swept up at the front.
fn hair(body: &mut Body) {
    let first = body.vertices.len();
    let ring = |(angle, size): (f32, f32)| {
        let circle = ellipse(Vec3::Y * cos(angle), Vec3::Z * sin(angle), Vec3::X * sin(angle), 16);
        let place = |point: Vec3| {
            let point = about(Vec3::X, -36.0) * point;
            let quiff = ramp(0.5, 1.05, point.dot(vec3(0.25, 0.62, 0.74))) * (size - 0.95);
            CENTER + point * RADII * (size + quiff)
        };
        (TRIM, circle.into_iter().map(place).collect())
    };
    let rings =
        [(97.0, 0.95), (93.0, 1.08), (80.0, 1.11), (65.0, 1.11), (49.0, 1.11), (33.0, 1.11), (16.0, 1.1), (0.0, 1.1)];
    body.loft(&rings.map(ring), rigid);

    let hair = &mut body.vertices[first..];
    let top = hair.iter().map(|vertex| vertex.position.y).fold(0.0, f32::max);
    for vertex in hair {
        vertex.position.y += (HEIGHT - top) * ((vertex.position.y - CENTER.y) / (top - CENTER.y)).max(0.0);
    }
}
