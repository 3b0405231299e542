//! Eight numbers at a time: how they are stored, and the SIMD levels that work on them.
//!
//! Kernels use only operations that IEEE 754 defines exactly, lane by lane, so the level never changes a bit.

use std::fmt;
use std::str::FromStr;

use bytemuck::{Pod, Zeroable};
use fearless_simd::{Level, f32x4, f32x8, prelude::*};
use glam::Quat;

use crate::base::error::Error;

/// Joints in a block. Stored data has this width whatever the processor's is.
pub(crate) const LANES: usize = 8;

/// One number for each joint of a block.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C, align(32))]
pub(crate) struct Row(pub [f32; LANES]);

impl Row {
    pub const ZERO: Self = Self([0.0; LANES]);

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> f32x8<S> {
        f32x8::load_array_ref(simd, &self.0)
    }

    /// The first four numbers, or with a `half` of 1 the last four.
    #[inline(always)]
    pub fn load_half<S: Simd>(&self, simd: S, half: usize) -> f32x4<S> {
        f32x4::load_array_ref(simd, &self.0.as_chunks().0[half])
    }

    #[inline(always)]
    pub fn store<S: Simd>(&mut self, value: f32x8<S>) {
        value.store_array(&mut self.0);
    }
}

/// Has the calling kernel's stack aligned for rows. The compiler does not do that for the registers that it spills, and
/// one that lies across two cache lines stalls whatever reads it back.
#[inline(always)]
pub(crate) fn align_stack() {
    let row = std::mem::MaybeUninit::<Row>::uninit();
    std::hint::black_box(&row);
}

/// Transposes the first halves of four rows as one 4×4 matrix, and their second halves as another.
#[inline(always)]
pub(crate) fn transpose_halves<S: Simd>(rows: [f32x8<S>; 4]) -> [f32x8<S>; 4] {
    let ([a, b, c, d], simd) = (rows, rows[0].token());
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = simd.level().as_avx2() {
        let [a, b, c, d] = transpose_halves_on_x86(avx2, [*a, *b, *c, *d]);
        return [a.simd_into(simd), b.simd_into(simd), c.simd_into(simd), d.simd_into(simd)];
    }
    #[inline(always)]
    fn transpose<S: Simd>([a, b, c, d]: [f32x4<S>; 4]) -> [f32x4<S>; 4] {
        let ((ac_low, ac_high), (bd_low, bd_high)) = (a.interleave(c), b.interleave(d));
        let ((first, second), (third, fourth)) = (ac_low.interleave(bd_low), ac_high.interleave(bd_high));
        [first, second, third, fourth]
    }
    let (a, b, c, d) = (simd.split_f32x8(a), b.split(), c.split(), d.split());
    let (low, high) = (transpose([a.0, b.0, c.0, d.0]), transpose([a.1, b.1, c.1, d.1]));
    [low[0].combine(high[0]), low[1].combine(high[1]), low[2].combine(high[2]), low[3].combine(high[3])]
}

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    /// The portable operations cannot shuffle both halves at once.
    #[inline(always)]
    fn transpose_halves_on_x86(avx2: Avx2, rows: [[f32; LANES]; 4]) -> [[f32; LANES]; 4] {
        use std::arch::x86_64::{__m256, _mm256_shuffle_ps, _mm256_unpackhi_ps, _mm256_unpacklo_ps};
        let [a, b, c, d]: [__m256; 4] = bytemuck::cast(rows);
        let low = (_mm256_unpacklo_ps(a, b), _mm256_unpacklo_ps(c, d));
        let high = (_mm256_unpackhi_ps(a, b), _mm256_unpackhi_ps(c, d));
        bytemuck::cast([
            _mm256_shuffle_ps::<0x44>(low.0, low.1),
            _mm256_shuffle_ps::<0xee>(low.0, low.1),
            _mm256_shuffle_ps::<0x44>(high.0, high.1),
            _mm256_shuffle_ps::<0xee>(high.0, high.1),
        ])
    }
);

/// Eight quaternions.
#[derive(Clone, Copy)]
pub(crate) struct Quats<S: Simd> {
    pub x: f32x8<S>,
    pub y: f32x8<S>,
    pub z: f32x8<S>,
    pub w: f32x8<S>,
}

impl<S: Simd> Quats<S> {
    #[inline(always)]
    pub fn load(simd: S, rows: &[Row; 4]) -> Self {
        Self { x: rows[0].load(simd), y: rows[1].load(simd), z: rows[2].load(simd), w: rows[3].load(simd) }
    }

    #[inline(always)]
    pub fn store(self, rows: &mut [Row; 4]) {
        rows[0].store(self.x);
        rows[1].store(self.y);
        rows[2].store(self.z);
        rows[3].store(self.w);
    }

    /// From the quaternion that `of_lane` gives for each lane.
    #[inline(always)]
    pub fn gather(simd: S, of_lane: impl Fn(usize) -> Quat) -> Self {
        let mut pairs = [f32x8::splat(simd, 0.0); 4];
        for (lane, pair) in pairs.iter_mut().enumerate() {
            let low = f32x4::load_array(simd, of_lane(lane).to_array());
            *pair = low.combine(f32x4::load_array(simd, of_lane(lane + 4).to_array()));
        }
        let [x, y, z, w] = transpose_halves(pairs);
        Self { x, y, z, w }
    }

    /// Writes each lane's quaternion.
    #[inline(always)]
    pub fn scatter(self, out: &mut [Quat; LANES]) {
        for (lane, pair) in transpose_halves([self.x, self.y, self.z, self.w]).into_iter().enumerate() {
            let (low, high) = pair.split();
            (out[lane], out[lane + 4]) = (Quat::from_array(*low), Quat::from_array(*high));
        }
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> f32x8<S> {
        (self.x * other.x + self.y * other.y) + (self.z * other.z + self.w * other.w)
    }

    #[inline(always)]
    pub fn scale(self, by: f32x8<S>) -> Self {
        Self { x: self.x * by, y: self.y * by, z: self.z * by, w: self.w * by }
    }

    #[inline(always)]
    pub fn plus(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y, z: self.z + other.z, w: self.w + other.w }
    }

    #[inline(always)]
    pub fn minus(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y, z: self.z - other.z, w: self.w - other.w }
    }

    /// Multiplies number by number, and not as rotations.
    #[inline(always)]
    pub fn each_times(self, other: Self) -> Self {
        Self { x: self.x * other.x, y: self.y * other.y, z: self.z * other.z, w: self.w * other.w }
    }

    /// Negates the lanes in which `sign` is negative.
    #[inline(always)]
    pub fn flip_by(self, sign: f32x8<S>) -> Self {
        let sign = sign.to_bits() & 0x8000_0000;
        Self {
            x: f32x8::from_bits(self.x.to_bits() ^ sign),
            y: f32x8::from_bits(self.y.to_bits() ^ sign),
            z: f32x8::from_bits(self.z.to_bits() ^ sign),
            w: f32x8::from_bits(self.w.to_bits() ^ sign),
        }
    }

    /// Each quaternion turned to the side of its lane of `reference`.
    #[inline(always)]
    pub fn toward(self, reference: Self) -> Self {
        self.flip_by(self.dot(reference))
    }

    #[inline(always)]
    pub fn normalize(self) -> Self {
        self.scale(f32x8::splat(self.x.token(), 1.0) / (self.dot(self) + f32::MIN_POSITIVE).sqrt())
    }

    #[inline(always)]
    pub fn conjugate(self) -> Self {
        Self { x: -self.x, y: -self.y, z: -self.z, w: self.w }
    }

    /// The rotation `b`, then `self`.
    #[inline(always)]
    pub fn times(self, b: Self) -> Self {
        let a = self;
        Self {
            x: a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y,
            y: a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
            z: a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w,
            w: a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z,
        }
    }
}

/// An instruction set that this processor has. Every level gives the same bits; the default is the fastest.
#[derive(Clone, Copy, Debug)]
pub struct SimdLevel(pub(crate) Level);

impl SimdLevel {
    /// The fastest level here.
    pub fn best() -> Self {
        Self(Level::new())
    }

    /// The level that the program was compiled to assume: SSE2 on x86-64 and NEON on AArch64, by default.
    pub fn baseline() -> Self {
        Self(Level::baseline())
    }

    /// Every level here, slowest first.
    pub fn available() -> Vec<Self> {
        let mut levels = vec![Self::baseline()];
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        levels.extend(Level::new().as_sse4_2().map(|simd| Self(simd.level())));
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        levels.extend(Level::new().as_avx2().map(|simd| Self(simd.level())));
        levels.push(Self::best());
        levels.dedup_by_key(|level| level.name());
        levels
    }

    /// `sse2`, `sse4.2`, `avx2`, `avx512`, `neon`, `simd128` or `scalar`.
    pub fn name(self) -> &'static str {
        match self.0 {
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Sse2(_) => "sse2",
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Sse4_2(_) => "sse4.2",
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Avx2(_) => "avx2",
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Avx512(_) => "avx512",
            #[cfg(target_arch = "aarch64")]
            Level::Neon(_) => "neon",
            #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
            Level::WasmSimd128(_) => "simd128",
            _ => "scalar",
        }
    }
}

impl PartialEq for SimdLevel {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name()
    }
}

impl Eq for SimdLevel {}

impl Default for SimdLevel {
    fn default() -> Self {
        Self::best()
    }
}

impl fmt::Display for SimdLevel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// Reads `best`, `baseline`, or the [name](SimdLevel::name) of an available level.
impl FromStr for SimdLevel {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let mut known = vec![("best", Self::best()), ("baseline", Self::baseline())];
        known.extend(Self::available().into_iter().map(|level| (level.name(), level)));
        let found = known.iter().find(|(known, _)| *known == name).map(|(_, level)| *level);
        found.ok_or_else(|| Error::not_found("available SIMD level", name, known.iter().map(|(name, _)| *name)))
    }
}
