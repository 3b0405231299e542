//! Morphing and skinning eight vertices at a time.

use std::cell::Cell;
use std::ops::{Add, Mul, Range, Sub};

use fearless_simd::{dispatch, f32x8, f64x4, prelude::*};
use glam::Vec3;

use super::blocks::{CHUNK, Chunk};
use super::{DualQuaternion, SkinMethod, SkinSettings, SkinnedVertices};
use crate::math::JointMatrix;
use crate::math::lanes::{LANES, Quats, Row};

/// A pose as one mesh sees it. Only the palette for the method in use is filled.
#[derive(Default)]
pub(super) struct Bound {
    pub(super) matrices: Vec<JointMatrix>,
    /// Empty unless normals are wanted and some joint is scaled unevenly. Otherwise `matrices` turns them too.
    pub(super) normal_matrices: Vec<JointMatrix>,
    pub(super) duals: Vec<DualQuaternion>,
    pub(super) weights: Vec<f32>,
}

/// A chunk's positions, normals and tangents in the order of its blocks, with four numbers for each vertex.
#[repr(align(64))]
struct Results([[[Row; 4]; CHUNK / LANES]; 3]);

thread_local! {
    static RESULTS: Cell<Option<Box<Results>>> = const { Cell::new(None) };
}

pub(super) fn skin(settings: SkinSettings, chunk: &Chunk, bound: &Bound, out: SkinnedVertices) {
    let mut results = RESULTS.take().unwrap_or_else(|| Box::new(Results(bytemuck::Zeroable::zeroed())));
    let job =
        Job { chunk, bound, method: settings.method, normals: out.normals.is_some(), tangents: out.tangents.is_some() };
    // Nearly every call is of the first kind, and a loop with nothing else in it keeps its matrix in registers.
    if job.method == SkinMethod::Linear && bound.normal_matrices.is_empty() && !job.tangents {
        dispatch!(settings.simd.0, simd => kernel::<_, true>(simd, job, &mut results));
    } else {
        dispatch!(settings.simd.0, simd => kernel::<_, false>(simd, job, &mut results));
    }
    let [positions, normals, tangents] = &results.0;
    match out.normals {
        Some(out_normals) => gather(&chunk.places, [positions, normals], [out.positions, out_normals]),
        None => gather(&chunk.places, [positions], [out.positions]),
    }
    for (out, &place) in out.tangents.into_iter().flatten().zip(&chunk.places) {
        *out = result(tangents, place);
    }
    RESULTS.set(Some(results));
}

#[inline(always)]
fn result(results: &[[Row; 4]; CHUNK / LANES], place: u16) -> [f32; 4] {
    // The mask changes nothing, and spares a bounds check.
    bytemuck::pod_read_unaligned(&bytemuck::bytes_of(results)[usize::from(place) & (16 * (CHUNK - 1))..][..16])
}

/// Copies results out in the mesh's order. Each is stored as four numbers, whose last the next one overwrites.
#[inline(always)]
fn gather<const N: usize>(places: &[u16], results: [&[[Row; 4]; CHUNK / LANES]; N], mut out: [&mut [Vec3]; N]) {
    let (whole, rest) = places.as_chunks::<LANES>();
    for (index, places) in whole.iter().enumerate() {
        for (results, out) in results.iter().zip(&mut out) {
            let out: &mut [f32] = bytemuck::cast_slice_mut(&mut out[index * LANES..][..LANES]);
            for lane in 0..LANES - 1 {
                out[3 * lane..][..4].copy_from_slice(&result(results, places[lane]));
            }
            out[3 * (LANES - 1)..].copy_from_slice(&result(results, places[LANES - 1])[..3]);
        }
    }
    for (results, out) in results.iter().zip(out) {
        for (out, &place) in out[whole.len() * LANES..].iter_mut().zip(rest) {
            *out = Vec3::from_slice(&result(results, place));
        }
    }
}

#[derive(Clone, Copy)]
struct Job<'a> {
    chunk: &'a Chunk,
    bound: &'a Bound,
    method: SkinMethod,
    normals: bool,
    tangents: bool,
}

#[inline(always)]
fn kernel<S: Simd, const PLAIN: bool>(simd: S, job: Job, results: &mut Results) {
    let (Job { chunk, bound, .. }, [positions, normals, tangents]) = (job, &mut results.0);
    let (mut all_joints, mut all_weights) = (chunk.joints.as_slice(), &chunk.weights[..chunk.joints.len()]);
    let (palette, mut next_morph) = (bound.matrices.as_slice(), 0);
    let is_dual = !PLAIN && job.method == SkinMethod::DualQuaternion;
    for (index, block) in chunk.blocks[..chunk.blocks.len().min(CHUNK / LANES)].iter().enumerate() {
        let (joints, weights);
        (joints, all_joints) = all_joints.split_at(block.joints as usize);
        (weights, all_weights) = all_weights.split_at(joints.len());
        let morphs = next_morph..next_morph + block.morphs as usize;
        let mut morphed;
        let mut rest = &block.rest;
        if block.morphs > 0 {
            (morphed, next_morph) = (block.rest, morphs.end);
            morph(simd, &mut morphed[0], 0, chunk, morphs.clone(), &bound.weights);
            morph(simd, &mut morphed[1], 1, chunk, morphs.clone(), &bound.weights);
            rest = &morphed;
        }
        let matrix = if is_dual {
            blend_duals(simd, &bound.duals, &chunk.pivots[index], joints, weights)
        } else {
            blend_matrices(simd, palette, joints, weights)
        };
        let position = matrix.turn(Vectors::load(simd, &rest[0])) + matrix.translation;
        position.transpose(position.z, &mut positions[index]);
        if job.normals {
            let rest = Vectors::load(simd, &rest[1]);
            let normal = if is_dual {
                matrix.turn_normals(rest)
            } else if PLAIN || bound.normal_matrices.is_empty() {
                matrix.turn(rest)
            } else {
                blend_matrices(simd, &bound.normal_matrices, joints, weights).turn(rest)
            };
            normal.store(&mut normals[index]);
        }
        if !PLAIN && job.tangents {
            let [mut rest @ .., sign] = chunk.tangents[index];
            morph(simd, &mut rest, 2, chunk, morphs, &bound.weights);
            let tangent = matrix.turn(Vectors::load(simd, &rest)).unit();
            tangent.transpose(sign.load(simd) * matrix.side(), &mut tangents[index]);
        }
    }
    // In a loop of their own, the square roots overlap each other.
    for rows in normals.iter_mut().take(if job.normals { chunk.blocks.len() } else { 0 }) {
        let normal = Vectors { x: rows[0].load(simd), y: rows[1].load(simd), z: rows[2].load(simd) }.unit();
        normal.transpose(normal.z, rows);
    }
}

/// Adds some of a chunk's morph targets to one attribute of a block.
#[inline(always)]
fn morph<S: Simd>(
    simd: S,
    rows: &mut [Row; 3],
    attribute: usize,
    chunk: &Chunk,
    morphs: Range<usize>,
    weights: &[f32],
) {
    for (&target, moves) in chunk.morphs[morphs.clone()].iter().zip(&chunk.moves[morphs]) {
        let weight = weights[target as usize];
        if weight != 0.0 {
            for (row, by) in rows.iter_mut().zip(&moves[attribute]) {
                row.store(row.load(simd) + by.load(simd) * weight);
            }
        }
    }
}

#[inline(always)]
fn blend_matrices<S: Simd>(simd: S, palette: &[JointMatrix], joints: &[u16], weights: &[Row]) -> Matrices<S> {
    // A lone joint's weight is exactly 1, and these multiplications compile to nothing.
    if let [joint] = *joints {
        return Matrices::weighted(&palette[usize::from(joint)], f32x8::splat(simd, 1.0));
    }
    let mut sum = Matrices::weighted(&palette[usize::from(joints[0])], weights[0].load(simd));
    for (&joint, weight) in joints[1..].iter().zip(&weights[1..]) {
        sum = sum.plus(Matrices::weighted(&palette[usize::from(joint)], weight.load(simd)));
    }
    sum
}

#[inline(always)]
fn blend_duals<S: Simd>(
    simd: S,
    palette: &[DualQuaternion],
    pivots: &[u16; LANES],
    joints: &[u16],
    weights: &[Row],
) -> Matrices<S> {
    let mut pivot = [Row::ZERO; 4];
    for (lane, &entry) in pivots.iter().enumerate() {
        for (row, number) in pivot.iter_mut().zip(palette[usize::from(entry)].real) {
            row.0[lane] = number;
        }
    }
    let (pivot, zero) = (Quats::load(simd, &pivot), f32x8::splat(simd, 0.0));
    let (mut real, mut dual) = (splat(simd, [0.0; 4]), splat(simd, [0.0; 4]));
    let mut stretch = Matrices::weighted(&JointMatrix::IDENTITY, zero);
    for (&joint, weight) in joints.iter().zip(weights) {
        let (entry, weight) = (&palette[usize::from(joint)], weight.load(simd));
        let rotation = splat(simd, entry.real);
        let signed = rotation.dot(pivot).simd_lt(zero).select(-weight, weight);
        real = real.plus(rotation.scale(signed));
        dual = dual.plus(splat(simd, entry.dual).scale(signed));
        stretch = stretch.plus(Matrices::weighted(&entry.stretch, weight));
    }
    let twice = f32x8::splat(simd, 2.0) / (real.dot(real) + f32::MIN_POSITIVE);
    let travel = dual.times(real.conjugate()).scale(twice);
    Matrices {
        x: stretch.x.rotated(real, twice),
        y: stretch.y.rotated(real, twice),
        z: stretch.z.rotated(real, twice),
        translation: Vectors { x: travel.x, y: travel.y, z: travel.z },
    }
}

#[inline(always)]
fn splat<S: Simd>(simd: S, [x, y, z, w]: [f32; 4]) -> Quats<S> {
    Quats { x: f32x8::splat(simd, x), y: f32x8::splat(simd, y), z: f32x8::splat(simd, z), w: f32x8::splat(simd, w) }
}

/// Eight affine matrices, by columns.
#[derive(Clone, Copy)]
struct Matrices<S: Simd> {
    x: Vectors<S>,
    y: Vectors<S>,
    z: Vectors<S>,
    translation: Vectors<S>,
}

impl<S: Simd> Matrices<S> {
    #[inline(always)]
    fn weighted(matrix: &JointMatrix, weight: f32x8<S>) -> Self {
        let [a, b, c] = &matrix.rows;
        Self {
            x: Vectors { x: weight * a[0], y: weight * b[0], z: weight * c[0] },
            y: Vectors { x: weight * a[1], y: weight * b[1], z: weight * c[1] },
            z: Vectors { x: weight * a[2], y: weight * b[2], z: weight * c[2] },
            translation: Vectors { x: weight * a[3], y: weight * b[3], z: weight * c[3] },
        }
    }

    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        let translation = self.translation + other.translation;
        Self { x: self.x + other.x, y: self.y + other.y, z: self.z + other.z, translation }
    }

    #[inline(always)]
    fn turn(self, vectors: Vectors<S>) -> Vectors<S> {
        self.x * vectors.x + self.y * vectors.y + self.z * vectors.z
    }

    /// -1 where it mirrors, and otherwise 1.
    #[inline(always)]
    fn side(self) -> f32x8<S> {
        f32x8::splat(self.x.x.token(), 1.0).copysign(self.x.cross(self.y).dot(self.z) + 0.0)
    }

    /// By the cofactors, which point as the inverse transpose does and need no division.
    #[inline(always)]
    fn turn_normals(self, n: Vectors<S>) -> Vectors<S> {
        ((self.y * n.x - self.x * n.y).cross(self.z) + self.x.cross(self.y) * n.z) * self.side()
    }
}

/// Eight vectors.
#[derive(Clone, Copy)]
struct Vectors<S: Simd> {
    x: f32x8<S>,
    y: f32x8<S>,
    z: f32x8<S>,
}

impl<S: Simd> Vectors<S> {
    #[inline(always)]
    fn load(simd: S, rows: &[Row; 3]) -> Self {
        Self { x: rows[0].load(simd), y: rows[1].load(simd), z: rows[2].load(simd) }
    }

    #[inline(always)]
    fn dot(self, other: Self) -> f32x8<S> {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    #[inline(always)]
    fn cross(self, b: Self) -> Self {
        let a = self;
        Self { x: a.y * b.z - a.z * b.y, y: a.z * b.x - a.x * b.z, z: a.x * b.y - a.y * b.x }
    }

    /// A vector of length 0 stays 0.
    #[inline(always)]
    fn unit(self) -> Self {
        self * (f32x8::splat(self.x.token(), 1.0) / (self.dot(self) + f32::MIN_POSITIVE).sqrt())
    }

    /// Turned by quaternions of any length. `twice` is 2 over their squared length.
    #[inline(always)]
    fn rotated(self, by: Quats<S>, twice: f32x8<S>) -> Self {
        let axis = Self { x: by.x, y: by.y, z: by.z };
        let across = axis.cross(self) * twice;
        self + across * by.w + axis.cross(across)
    }

    #[inline(always)]
    fn store(self, rows: &mut [Row; 4]) {
        rows[0].store(self.x);
        rows[1].store(self.y);
        rows[2].store(self.z);
    }

    /// Row `i` becomes lanes `i` and `i + 4`, as `x, y, z, w`. No number crosses between the halves, which is slow.
    #[inline(always)]
    fn transpose(self, w: f32x8<S>, rows: &mut [Row; 4]) {
        let (xy, zw) = (interleave_halves(self.x, self.y), interleave_halves(self.z, w));
        let (first, second) = (interleave_pairs(xy.0, zw.0), interleave_pairs(xy.1, zw.1));
        rows[0].store(first.0);
        rows[1].store(first.1);
        rows[2].store(second.0);
        rows[3].store(second.1);
    }
}

#[inline(always)]
fn interleave_halves<S: Simd>(a: f32x8<S>, b: f32x8<S>) -> (f32x8<S>, f32x8<S>) {
    let (a, b) = (a.split(), b.split());
    let (low, high) = (a.0.interleave(b.0), a.1.interleave(b.1));
    (low.0.combine(high.0), low.1.combine(high.1))
}

#[inline(always)]
fn interleave_pairs<S: Simd>(a: f32x8<S>, b: f32x8<S>) -> (f32x8<S>, f32x8<S>) {
    let (a, b) = (a.bitcast::<f64x4<S>>().split(), b.bitcast::<f64x4<S>>().split());
    let (low, high) = (a.0.interleave(b.0), a.1.interleave(b.1));
    (low.0.combine(high.0).bitcast(), low.1.combine(high.1).bitcast())
}

impl<S: Simd> Add for Vectors<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y, z: self.z + other.z }
    }
}

impl<S: Simd> Sub for Vectors<S> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y, z: self.z - other.z }
    }
}

impl<S: Simd> Mul<f32x8<S>> for Vectors<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, by: f32x8<S>) -> Self {
        Self { x: self.x * by, y: self.y * by, z: self.z * by }
    }
}
