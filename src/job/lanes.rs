//! The numbers of a batch job: one for each character, worked on together.
//!
//! They use the SIMD that the program is compiled for, so that a job is ordinary code: not generic, and compiled once.
//! Every operation is exact by IEEE 754, so neither the width nor another lane changes a bit.

use std::ops::{Add, Div, Mul, Neg, Sub};

use glam::Vec3;
use wide::f32x8;

/// One number for each character of a batch. Operators take another, or an `f32`, on the right.
#[derive(Clone, Copy, Debug, Default)]
pub struct Lanes(pub(super) f32x8);

impl From<f32> for Lanes {
    #[inline(always)]
    fn from(value: f32) -> Self {
        Self(f32x8::splat(value))
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident),*) => {
        $(impl<T: Into<Lanes>> $trait<T> for Lanes {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: T) -> Self {
                let other: Self = other.into();
                Self($trait::$method(self.0, other.0))
            }
        })*
    };
}

operators!(Add add, Sub sub, Mul mul, Div div);

impl Neg for Lanes {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        self * -1.0
    }
}

impl Lanes {
    #[cfg(test)]
    pub(crate) fn first(self) -> f32 {
        self.0.to_array()[0]
    }

    #[inline(always)]
    pub(crate) fn to_array(self) -> [f32; 8] {
        self.0.to_array()
    }

    /// The square root.
    #[inline(always)]
    pub fn sqrt(self) -> Self {
        Self(self.0.sqrt())
    }

    /// The magnitude.
    #[inline(always)]
    pub fn abs(self) -> Self {
        Self(self.0.abs())
    }

    /// The lesser; `other` where this is NaN.
    #[inline(always)]
    pub fn min(self, other: impl Into<Self>) -> Self {
        let other = other.into();
        self.less_than(other).select(self, other)
    }

    /// The greater; `other` where this is NaN.
    #[inline(always)]
    pub fn max(self, other: impl Into<Self>) -> Self {
        let other = other.into();
        other.less_than(self).select(self, other)
    }

    /// Where this is less than `other`.
    #[inline(always)]
    pub fn less_than(self, other: impl Into<Self>) -> LaneMask {
        LaneMask(self.0.simd_lt(other.into().0))
    }
}

/// A comparison's result in each lane, which takes the place of a branch.
#[derive(Clone, Copy, Debug)]
pub struct LaneMask(f32x8);

impl LaneMask {
    #[inline(always)]
    pub(crate) fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    #[inline(always)]
    pub(crate) fn any(self) -> bool {
        self.0.any()
    }

    /// `yes` where it holds, and `no` elsewhere.
    #[inline(always)]
    pub fn select(self, yes: impl Into<Lanes>, no: impl Into<Lanes>) -> Lanes {
        Lanes((self.0 & yes.into().0) | (!self.0 & no.into().0))
    }

    /// As [`select`](Self::select), for vectors.
    #[inline(always)]
    pub fn select_vec3(self, yes: LaneVec3, no: LaneVec3) -> LaneVec3 {
        LaneVec3 { x: self.select(yes.x, no.x), y: self.select(yes.y, no.y), z: self.select(yes.z, no.z) }
    }

    /// As [`select`](Self::select), for rotations.
    #[inline(always)]
    pub fn select_quat(self, yes: LaneQuat, no: LaneQuat) -> LaneQuat {
        LaneQuat { xyz: self.select_vec3(yes.xyz, no.xyz), w: self.select(yes.w, no.w) }
    }
}

/// One vector for each character of a batch.
#[derive(Clone, Copy, Debug, Default)]
#[expect(missing_docs, reason = "the axes")]
pub struct LaneVec3 {
    pub x: Lanes,
    pub y: Lanes,
    pub z: Lanes,
}

impl From<Vec3> for LaneVec3 {
    #[inline(always)]
    fn from(vector: Vec3) -> Self {
        Self { x: vector.x.into(), y: vector.y.into(), z: vector.z.into() }
    }
}

macro_rules! vector_operators {
    ($($trait:ident $method:ident),*) => {
        $(impl $trait for LaneVec3 {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self { x: self.x.$method(other.x), y: self.y.$method(other.y), z: self.z.$method(other.z) }
            }
        })*
    };
}

vector_operators!(Add add, Sub sub, Mul mul, Div div);

impl LaneVec3 {
    /// Multiplied by a number.
    #[inline(always)]
    pub fn scale(self, by: impl Into<Lanes>) -> Self {
        let by = by.into();
        Self { x: self.x * by, y: self.y * by, z: self.z * by }
    }

    /// The dot product.
    #[inline(always)]
    pub fn dot(self, other: Self) -> Lanes {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    /// The cross product.
    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        let (a, b) = (self, other);
        Self { x: a.y * b.z - a.z * b.y, y: a.z * b.x - a.x * b.z, z: a.x * b.y - a.y * b.x }
    }

    /// The length.
    #[inline(always)]
    pub fn length(self) -> Lanes {
        self.dot(self).sqrt()
    }

    /// Its direction where it is longer than `least`, and `otherwise` elsewhere.
    #[inline(always)]
    pub fn normalize_or(self, least: impl Into<Lanes>, otherwise: Self) -> Self {
        let length = self.length();
        least.into().less_than(length).select_vec3(self.scale(Lanes::from(1.0) / length), otherwise)
    }
}

/// One rotation for each character of a batch. `a * b` is `b`, then `a`.
#[derive(Clone, Copy, Debug)]
pub struct LaneQuat {
    /// The vector part.
    pub xyz: LaneVec3,
    /// The scalar part.
    pub w: Lanes,
}

impl Mul for LaneQuat {
    type Output = Self;

    #[inline]
    fn mul(self, b: Self) -> Self {
        Self {
            xyz: b.xyz.scale(self.w) + self.xyz.scale(b.w) + self.xyz.cross(b.xyz),
            w: self.w * b.w - self.xyz.dot(b.xyz),
        }
    }
}

impl LaneQuat {
    /// No rotation.
    pub const IDENTITY: Self = {
        let zero = Lanes(f32x8::ZERO);
        Self { xyz: LaneVec3 { x: zero, y: zero, z: zero }, w: Lanes(f32x8::ONE) }
    };

    /// The shortest turn from one unit vector to another; half a turn about `axis` where they are opposite.
    #[inline]
    pub fn between(from: LaneVec3, to: LaneVec3, axis: LaneVec3) -> Self {
        // The halfway vector stays precise near half a turn, where `1 + dot` does not.
        let half = from + to;
        let turn = Self { xyz: from.cross(half), w: half.dot(half) * 0.5 };
        turn.w.less_than(1e-9).select_quat(Self { xyz: axis, w: 0.0.into() }, turn).normalize()
    }

    /// The opposite turn, of a unit rotation.
    #[inline]
    pub fn inverse(self) -> Self {
        Self { xyz: self.xyz, w: -self.w }
    }

    /// Turns a vector.
    #[inline]
    pub fn rotate(self, vector: LaneVec3) -> LaneVec3 {
        let twice = self.xyz.cross(vector).scale(2.0);
        vector + twice.scale(self.w) + self.xyz.cross(twice)
    }

    /// With unit length; the identity where it has none.
    #[inline]
    pub fn normalize(self) -> Self {
        let squared = self.xyz.dot(self.xyz) + self.w * self.w;
        let by = Lanes::from(1.0) / squared.sqrt();
        Lanes::from(1e-30)
            .less_than(squared)
            .select_quat(Self { xyz: self.xyz.scale(by), w: self.w * by }, Self::IDENTITY)
    }

    /// The fraction `share` of the way to `other`, by the shorter arc. It is not normalised.
    #[inline]
    pub fn lerp(self, other: Self, share: Lanes) -> Self {
        let (keep, opposed) = (Lanes::from(1.0) - share, (self.xyz.dot(other.xyz) + self.w * other.w).less_than(0.0));
        let take = opposed.select(-share, share);
        Self { xyz: self.xyz.scale(keep) + other.xyz.scale(take), w: self.w * keep + other.w * take }
    }
}

/// One local transform for each character of a batch.
#[derive(Clone, Copy, Debug)]
pub struct LaneTransform {
    /// In the parent's space.
    pub translation: LaneVec3,
    /// With unit length.
    pub rotation: LaneQuat,
    /// Along the joint's own axes.
    pub scale: LaneVec3,
}

impl LaneTransform {
    /// Takes a point from the joint's space to its parent's.
    #[inline]
    pub fn apply(&self, point: LaneVec3) -> LaneVec3 {
        self.translation + self.rotation.rotate(self.scale * point)
    }

    /// Takes a point from the parent's space to the joint's. It is not finite under a scale of 0.
    #[inline]
    pub fn undo(&self, point: LaneVec3) -> LaneVec3 {
        self.rotation.inverse().rotate(point - self.translation) / self.scale
    }
}
