//! What is in a picture, and the passes that draw it.

use glam::{Mat3, Vec2, Vec3};

use crate::camera::View;
use crate::raster::Band;
use crate::surface::Patch;
use crate::{Alpha, Bounds, Camera, Error, Ground, Image, Mesh, shade};

/// Samples held at once. Larger pictures are drawn in bands, which bounds the memory used.
const BAND_SAMPLES: usize = 1 << 22;

/// Meshes on a floor.
#[derive(Clone, Debug)]
#[must_use]
pub struct Scene<'a> {
    meshes: Vec<Mesh<'a>>,
    ground: Option<Ground>,
    background: Vec3,
    supersampling: u32,
}

impl Default for Scene<'_> {
    fn default() -> Self {
        Self::new([])
    }
}

impl<'a> Scene<'a> {
    /// These meshes in a pale studio, on the default [`Ground`].
    pub fn new(meshes: impl IntoIterator<Item = Mesh<'a>>) -> Self {
        let (meshes, background) = (meshes.into_iter().collect(), Vec3::new(0.86, 0.88, 0.91));
        Self { meshes, ground: Some(Ground::new()), background, supersampling: 3 }
    }

    /// Adds a mesh.
    pub fn push(&mut self, mesh: Mesh<'a>) {
        self.meshes.push(mesh);
    }

    /// Sets the floor, or takes it away.
    pub fn with_ground(self, ground: Option<Ground>) -> Self {
        Self { ground, ..self }
    }

    /// Sets the colour behind everything.
    pub fn with_background(self, background: Vec3) -> Self {
        Self { background, ..self }
    }

    /// Sets the samples along each side of a pixel, held between 1 and 8. The default is 3.
    pub fn with_supersampling(self, samples: u32) -> Self {
        Self { supersampling: samples.clamp(1, 8), ..self }
    }

    /// The world-space box around every mesh.
    pub fn bounds(&self) -> Bounds {
        Bounds::of(self.meshes.iter().flat_map(Mesh::world_positions))
    }

    /// Draws the scene, `width` by `height` pixels.
    ///
    /// # Errors
    /// If a side is 0 or over [`Image::MAX_SIDE`], or a mesh's lists do not fit its positions.
    pub fn render(&self, camera: &Camera, width: u32, height: u32) -> Result<Image, Error> {
        for (index, mesh) in self.meshes.iter().enumerate() {
            if let Some(problem) = mesh.problem() {
                return Err(Error(format!("mesh {index}: {problem}")));
            }
        }
        let mut image = Image::blank(width.into(), height.into())?;
        let (width, height, side) = (width as usize, height as usize, self.supersampling as usize);
        let view = camera.view(Vec2::new(width as f32, height as f32) * side as f32);
        let band_height = (BAND_SAMPLES / (width * side * side)).max(1);
        for (index, pixels) in image.pixels.chunks_mut(width * band_height).enumerate() {
            let top = index * band_height;
            let band = Band { width: width * side, rows: top * side..(top + pixels.len() / width) * side };
            let mut samples = self.backdrop(&view, &band);
            self.draw(&view, &band, &mut samples);
            for (i, pixel) in pixels.iter_mut().enumerate() {
                let corner = (i / width * band.width + i % width) * side;
                let rows = (0..side).flat_map(|row| &samples[corner + row * band.width..][..side]);
                *pixel = shade::to_srgb(rows.map(|sample| sample.color).sum::<Vec3>() / (side * side) as f32);
            }
        }
        Ok(image)
    }

    /// Draws the opaque and masked faces, and then the blended ones from back to front.
    fn draw(&self, view: &View, band: &Band, samples: &mut [Sample]) {
        let (light, mut clear) = (view.axes.transpose() * shade::key_light(view), Vec::new());
        for mesh in &self.meshes {
            for face in faces(mesh, view) {
                if mesh.surface.alpha == Alpha::Blend {
                    clear.push(face);
                } else {
                    face.draw(view, light, band, samples);
                }
            }
        }
        let nearness = |face: &Face| face.positions.iter().map(|position| position.z).sum::<f32>();
        clear.sort_by(|a, b| nearness(a).total_cmp(&nearness(b)));
        clear.iter().for_each(|face| face.draw(view, light, band, samples));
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
                (position, height > 0.0)
            };
            let points: Vec<_> = mesh.world_positions().map(flatten).collect();
            for vertices in mesh.triangles().filter(|vertices| vertices.iter().any(|&vertex| points[vertex].1)) {
                let corners = vertices.map(|vertex| points[vertex].0);
                let patch = (mesh.surface.alpha != Alpha::Opaque).then(|| Patch::new(&mesh.surface, vertices, corners));
                let is_solid =
                    |shares| patch.as_ref().is_none_or(|patch| patch.color(shares).is_some_and(|own| own.w > 0.5));
                band.triangle(view, corners, |index, point| shadowed[index] |= is_solid(point.shares));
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

/// A triangle in view space.
struct Face<'a> {
    mesh: &'a Mesh<'a>,
    vertices: [usize; 3],
    positions: [Vec3; 3],
    /// Zero on a mesh that is shaded flat.
    normals: [Vec3; 3],
}

fn faces<'a>(mesh: &'a Mesh, view: &View) -> impl Iterator<Item = Face<'a>> {
    // The cofactor matrix turns normals as the inverse transpose does, and exists even at zero scale.
    let [x, y, z] = [0, 1, 2].map(|axis| mesh.transform.col(axis).truncate());
    let turn = view.axes.transpose() * Mat3::from_cols(y.cross(z), z.cross(x), x.cross(y));
    let normal = move |vertex: usize| mesh.normals.map_or(Vec3::ZERO, |all| turn * all[vertex].normalize_or_zero());
    let positions: Vec<_> = mesh.world_positions().map(|position| view.view_position(position)).collect();
    mesh.triangles().map(move |vertices| Face {
        mesh,
        vertices,
        positions: vertices.map(|vertex| positions[vertex]),
        normals: vertices.map(normal),
    })
}

impl Face<'_> {
    fn draw(&self, view: &View, light: Vec3, band: &Band, samples: &mut [Sample]) {
        let (surface, [a, b, c]) = (&self.mesh.surface, self.positions);
        let across = (b - a).cross(c - a);
        let flat = across.normalize_or(Vec3::Z);
        // The winding in the picture would be reversed by a corner that lies behind the camera.
        let facing = across.dot(view.toward_eye(a)).signum();
        if facing < 0.0 && !surface.is_double_sided {
            return;
        }
        let (patch, [x, y, z]) = (Patch::new(surface, self.vertices, self.positions), self.normals);
        band.triangle(view, self.positions, |index, point| {
            let (sample, depth) = (&mut samples[index], -point.position.z);
            let Some(factor) = (depth < sample.depth).then(|| patch.color(point.shares)).flatten() else { return };
            let normal = (Mat3::from_cols(x, y, z) * point.shares).normalize_or(flat);
            let (color, normal) = (self.mesh.color * factor.truncate(), patch.tilt(normal, point.shares) * facing);
            let color = if surface.is_unlit { color } else { shade::surface(color, normal, light) };
            // Hair and lashes are often marked as blending, and are solid but for their edges.
            let depth = if factor.w > 0.99 { depth } else { sample.depth };
            *sample = Sample { depth, color: sample.color.lerp(color, factor.w) };
        });
    }
}
