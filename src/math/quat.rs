//! Quaternion arithmetic in a fixed order of operations.

use glam::{Quat, Vec3, Vec4, Vec4Swizzles};

#[inline]
pub(crate) fn dot(a: Quat, b: Quat) -> f32 {
    a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w
}

/// The rotation `b`, then `a`.
#[inline]
pub(crate) fn mul(a: Quat, b: Quat) -> Quat {
    let (a, b) = (Vec4::from(a), Vec4::from(b));
    let by_x = b.wzyx() * Vec4::new(1.0, -1.0, 1.0, -1.0);
    let by_y = b.zwxy() * Vec4::new(1.0, 1.0, -1.0, -1.0);
    let by_z = b.yxwz() * Vec4::new(-1.0, 1.0, 1.0, -1.0);
    Quat::from_vec4(a.wwww() * b + a.xxxx() * by_x + a.yyyy() * by_y + a.zzzz() * by_z)
}

pub(crate) fn rotate(q: Quat, v: Vec3) -> Vec3 {
    let twice = q.xyz().cross(v) * 2.0;
    v + twice * q.w + q.xyz().cross(twice)
}

/// The identity for a quaternion too small or too large to have a direction.
pub(crate) fn normalize(q: Quat) -> Quat {
    let length = dot(q, q).sqrt();
    if length > 1e-15 && length.is_finite() { q / length } else { Quat::IDENTITY }
}

/// `q` or `-q`, whichever lies on the side of `reference`.
pub(crate) fn toward(reference: Quat, q: Quat) -> Quat {
    if dot(reference, q) < 0.0 { -q } else { q }
}

pub(crate) fn nlerp(a: Quat, b: Quat, t: f32) -> Quat {
    normalize(a * (1.0 - t) + toward(a, b) * t)
}

pub(crate) fn slerp(a: Quat, b: Quat, t: f32) -> Quat {
    let b = toward(a, b);
    // The chord is well conditioned where the dot product, being near 1, is not.
    let chord = dot(a - b, a - b).sqrt();
    if chord < 0.01 {
        return nlerp(a, b, t);
    }
    let angle = 2.0 * libm::asinf(chord * 0.5);
    normalize(a * libm::sinf((1.0 - t) * angle) + b * libm::sinf(t * angle))
}

/// The angle between two unit rotations in radians; accurate for small angles only.
pub(crate) fn small_angle(a: Quat, b: Quat) -> f32 {
    let difference = a - toward(a, b);
    2.0 * dot(difference, difference).sqrt()
}

/// A turn about a unit `axis`.
pub(crate) fn from_axis_angle(axis: Vec3, radians: f32) -> Quat {
    let (sin, cos) = libm::sincosf(radians * 0.5);
    Quat::from_xyzw(axis.x * sin, axis.y * sin, axis.z * sin, cos)
}

/// The rotation whose columns are these unit, right-handed axes.
pub(crate) fn from_axes(x: Vec3, y: Vec3, z: Vec3) -> Quat {
    // Each candidate is the answer times one of its own components; the largest is the best conditioned.
    let candidates = [
        [1.0 + x.x - y.y - z.z, x.y + y.x, x.z + z.x, y.z - z.y],
        [x.y + y.x, 1.0 - x.x + y.y - z.z, y.z + z.y, z.x - x.z],
        [x.z + z.x, y.z + z.y, 1.0 - x.x - y.y + z.z, x.y - y.x],
        [y.z - z.y, z.x - x.z, x.y - y.x, 1.0 + x.x + y.y + z.z],
    ];
    let best = (0..3).fold(3, |best, i| if candidates[i][i] > candidates[best][best] { i } else { best });
    normalize(Quat::from_array(candidates[best]))
}

/// The shortest turn from one unit vector to another.
pub(crate) fn between(from: Vec3, to: Vec3) -> Quat {
    let half = from + to;
    if half.length_squared() < 1e-9 {
        return Quat::from_vec4(from.any_orthonormal_vector().extend(0.0));
    }
    normalize(Quat::from_vec4(from.cross(half).extend(0.5 * half.length_squared())))
}

/// A rotation's angle, from 0 to π.
pub(crate) fn angle(q: Quat) -> f32 {
    2.0 * libm::atan2f(q.xyz().length(), q.w.abs())
}

/// The part of a rotation that is about a unit `axis`, from -π to π.
pub(crate) fn angle_about(q: Quat, axis: Vec3) -> f32 {
    let q = toward(Quat::IDENTITY, q);
    2.0 * libm::atan2f(q.xyz().dot(axis), q.w.abs())
}

/// The shorter turn from one rotation to another, in their parent's space, as its axis times its angle.
pub(crate) fn turn_between(from: Quat, to: Quat) -> Vec3 {
    let turn = toward(Quat::IDENTITY, mul(to, from.conjugate()));
    turn.xyz().normalize_or_zero() * angle(turn)
}

/// Chooses each rotation's sign so that it is near the one before, and the first near the identity.
pub(crate) fn make_continuous(rotations: &mut [Quat]) {
    let mut latest = Quat::IDENTITY;
    for rotation in rotations {
        latest = toward(latest, *rotation);
        *rotation = latest;
    }
}
