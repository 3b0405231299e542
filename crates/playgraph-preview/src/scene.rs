//! What is in a picture, and the passes that draw it.

use glam::{Mat3, Mat4, Vec2, Vec3};

use crate::camera::View;
use crate::raster::{Band, Point};
use crate::{Bounds, Camera, Error, Image, shade};

/// Samples held at once. Larger pictures are drawn in bands, which bounds the memory used.
const BAND_SAMPLES: usize = 1 << 22;

/// Triangles of one colour. Both sides are drawn.
#[derive(Clone, Copy, Debug)]
pub struct Mesh<'a> {
    /// Vertices in model space. A triangle with a corner that is not finite is left out.
    pub positions: &'a [Vec3],
    /// One for each position. Without them, triangles are shaded flat.
    pub normals: Option<&'a [Vec3]>,
    /// Three for each triangle.
    pub indices: &'a [u32],
    /// Linear RGB.
    pub color: Vec3,
    /// From model space to world space.
    pub transform: Mat4,
}

impl<'a> Mesh<'a> {
    /// A flat-shaded mesh at the origin.
    pub fn new(positions: &'a [Vec3], indices: &'a [u32], color: Vec3) -> Self {
        Self { positions, normals: None, indices, color, transform: Mat4::IDENTITY }
    }

    /// Shades it smoothly.
    pub fn with_normals(self, normals: &'a [Vec3]) -> Self {
        Self { normals: Some(normals), ..self }
    }

    /// Places it in the world.
    pub fn with_transform(self, transform: Mat4) -> Self {
        Self { transform, ..self }
    }

    fn world_positions(&self) -> impl Iterator<Item = Vec3> {
        self.positions.iter().map(|&position| self.transform.transform_point3(position))
    }

    fn problem(&self) -> Option<String> {
        let count = self.positions.len();
        if let Some(normals) = self.normals.filter(|normals| normals.len() != count) {
            return Some(format!("{} normals for {count} positions; give one each, or none", normals.len()));
        }
        if !self.indices.len().is_multiple_of(3) {
            return Some(format!("{} indices do not make whole triangles", self.indices.len()));
        }
        let index = self.indices.iter().find(|&&index| index as usize >= count)?;
        Some(format!("index {index} is past the end of its {count} positions"))
    }
}

/// A level floor that takes shadows and hides what is under it. It is invisible edge-on and from below.
#[derive(Clone, Copy, Debug)]
pub struct Ground {
    /// World Y of the floor.
    pub height: f32,
    /// Distance between grid lines; zero draws none.
    pub grid_spacing: f32,
    /// World X and Z of one crossing. Move it to put a treadmill under a clip that plays in place.
    pub grid_offset: Vec2,
    /// Linear RGB.
    pub color: Vec3,
}

impl Default for Ground {
    fn default() -> Self {
        Self { height: 0.0, grid_spacing: 0.5, grid_offset: Vec2::ZERO, color: Vec3::new(0.74, 0.76, 0.79) }
    }
}

/// Meshes on a floor. The default is a pale, empty studio.
#[derive(Clone, Debug)]
pub struct Scene<'a> {
    /// What to draw.
    pub meshes: Vec<Mesh<'a>>,
    /// The floor, if any.
    pub ground: Option<Ground>,
    /// Linear RGB.
    pub background: Vec3,
    /// Samples along each side of a pixel, held between 1 and 8. The default is 3.
    pub supersampling: u32,
}

impl Default for Scene<'_> {
    fn default() -> Self {
        let background = Vec3::new(0.86, 0.88, 0.91);
        Self { meshes: Vec::new(), ground: Some(Ground::default()), background, supersampling: 3 }
    }
}

impl Scene<'_> {
    /// The world-space box around every mesh.
    pub fn bounds(&self) -> Bounds {
        Bounds::of(self.meshes.iter().flat_map(Mesh::world_positions))
    }

    /// Draws the scene, `width` by `height` pixels.
    ///
    /// # Errors
    /// [`Error::Size`] if a side is zero or over [`Image::MAX_SIDE`]; [`Error::Mesh`] if a mesh is malformed.
    pub fn render(&self, camera: &Camera, width: u32, height: u32) -> Result<Image, Error> {
        for (index, mesh) in self.meshes.iter().enumerate() {
            if let Some(problem) = mesh.problem() {
                return Err(Error::Mesh { index, problem });
            }
        }
        let mut image = Image::blank(width.into(), height.into())?;
        let (width, height, side) = (width as usize, height as usize, self.supersampling.clamp(1, 8) as usize);
        let view = camera.view(Vec2::new(width as f32, height as f32) * side as f32);
        let band_height = (BAND_SAMPLES / (width * side * side)).max(1);
        for (index, pixels) in image.pixels.chunks_mut(width * band_height).enumerate() {
            let top = index * band_height;
            let band = Band { width: width * side, rows: top * side..(top + pixels.len() / width) * side };
            let mut samples = self.backdrop(&view, &band);
            for mesh in &self.meshes {
                draw(mesh, &view, &band, &mut samples);
            }
            for (i, pixel) in pixels.iter_mut().enumerate() {
                let corner = (i / width * band.width + i % width) * side;
                let rows = (0..side).flat_map(|row| &samples[corner + row * band.width..][..side]);
                *pixel = shade::to_srgb(rows.map(|sample| sample.color).sum::<Vec3>() / (side * side) as f32);
            }
        }
        Ok(image)
    }

    /// The background and the ground, with every mesh flattened onto it as a shadow.
    fn backdrop(&self, view: &View, band: &Band) -> Vec<Sample> {
        let mut samples = vec![Sample { depth: f32::INFINITY, color: self.background }; band.width * band.rows.len()];
        let Some(ground) = &self.ground else { return samples };
        let light = shade::key_light(view);
        let mut shadowed = vec![false; samples.len()];
        for mesh in &self.meshes {
            let flatten = |position: Vec3| {
                let height = position.y - ground.height;
                let position = view.view_position(position - light * (height / light.y));
                (Point { position, normal: Vec3::ZERO }, height > 0.0)
            };
            let points: Vec<_> = mesh.world_positions().map(flatten).collect();
            for corners in triangles(mesh.indices, &points).filter(|corners| corners.iter().any(|corner| corner.1)) {
                band.triangle(view, corners.map(|corner| corner.0), |index, _| shadowed[index] = true);
            }
        }
        for (i, (sample, shadowed)) in samples.iter_mut().zip(shadowed).enumerate() {
            let at = Vec2::new((i % band.width) as f32, (band.rows.start + i / band.width) as f32) + 0.5;
            if let Some((depth, color)) = shade::ground(ground, view, at, shadowed, self.background) {
                *sample = Sample { depth, color };
            }
        }
        samples
    }
}

#[derive(Clone, Copy)]
struct Sample {
    depth: f32,
    color: Vec3,
}

fn triangles<T: Copy>(indices: &[u32], vertices: &[T]) -> impl Iterator<Item = [T; 3]> {
    indices.chunks_exact(3).map(|triangle| std::array::from_fn(|corner| vertices[triangle[corner] as usize]))
}

fn draw(mesh: &Mesh, view: &View, band: &Band, samples: &mut [Sample]) {
    let light = view.axes.transpose() * shade::key_light(view);
    // The cofactor matrix turns normals as the inverse transpose does, and exists even at zero scale.
    let [x, y, z] = [0, 1, 2].map(|axis| mesh.transform.col(axis).truncate());
    let turn = view.axes.transpose() * Mat3::from_cols(y.cross(z), z.cross(x), x.cross(y));
    let point = |(i, position)| Point {
        position: view.view_position(position),
        normal: mesh.normals.map_or(Vec3::ZERO, |normals: &[Vec3]| turn * Vec3::normalize_or_zero(normals[i])),
    };
    let points: Vec<_> = mesh.world_positions().enumerate().map(point).collect();
    for corners in triangles(mesh.indices, &points) {
        let [a, b, c] = corners.map(|corner| corner.position);
        let flat = (b - a).cross(c - a).normalize_or(Vec3::Z);
        let [a, b, c] = [a, b, c].map(|position| view.project(position).0);
        let facing = -(b - a).perp_dot(c - a).signum();
        band.triangle(view, corners, |index, point| {
            let depth = -point.position.z;
            if depth < samples[index].depth {
                let color = shade::surface(mesh.color, point.normal.normalize_or(flat) * facing, light);
                samples[index] = Sample { depth, color };
            }
        });
    }
}
