//! The skinned mesh, and the tools that its parts are built with.

mod figure;
mod head;

use glam::{Vec3, vec3};

use crate::math::{cos, sin};
use crate::rig::{self, Pose, RIGHT};

pub const MORPHS: [&str; 3] = ["smile", "blink", "mouth_open"];

/// Names and linear colours.
pub const MATERIALS: [(&str, Vec3); 3] =
    [("shell", vec3(0.87, 0.72, 0.55)), ("jersey", vec3(0.88, 0.21, 0.05)), ("trim", vec3(0.025, 0.045, 0.095))];
const SHELL: usize = 0;
const JERSEY: usize = 1;
const TRIM: usize = 2;

#[derive(Clone, Copy, Default)]
pub struct Vertex {
    pub position: Vec3,
    pub normal: Vec3,
    /// Heaviest first. Unused places hold joint 0 and weight 0.
    pub joints: [usize; 4],
    pub weights: [f32; 4],
    /// The move under each of `MORPHS`.
    pub morphs: [Vec3; 3],
}

/// Joints and their weights, which need not add up to one.
type Weights = Vec<(usize, f32)>;

#[derive(Default)]
pub struct Body {
    pub vertices: Vec<Vertex>,
    /// Triangles for each of `MATERIALS`.
    pub indices: [Vec<u32>; 3],
}

impl Body {
    pub fn build() -> Self {
        let mut body = Self::default();
        figure::left_limbs(&mut body);
        head::left_features(&mut body);
        body.add_mirror_image();
        figure::torso(&mut body);
        head::head(&mut body);
        body.smooth_normals();
        body
    }

    /// Positions and normals in `pose`.
    pub fn skin(&self, pose: &Pose) -> (Vec<Vec3>, Vec<Vec3>) {
        let transforms = pose.skin_transforms();
        let skin = |vertex: &Vertex| {
            let morphed = vertex.position + (0..MORPHS.len()).map(|i| vertex.morphs[i] * pose.morphs[i]).sum::<Vec3>();
            let (mut position, mut normal) = (Vec3::ZERO, Vec3::ZERO);
            for (joint, weight) in vertex.joints.into_iter().zip(vertex.weights) {
                position += transforms[joint].transform_point3(morphed) * weight;
                normal += transforms[joint].transform_vector3(vertex.normal) * weight;
            }
            (position, normal)
        };
        self.vertices.iter().map(skin).unzip()
    }

    fn add_vertex(&mut self, position: Vec3, mut weights: Weights) -> u32 {
        weights.retain(|influence| influence.1 > 0.004);
        weights.sort_by(|a, b| b.1.total_cmp(&a.1));
        weights.truncate(4);
        let total: f32 = weights.iter().map(|influence| influence.1).sum();
        let mut vertex = Vertex { position, ..Vertex::default() };
        for (i, (joint, weight)) in weights.into_iter().enumerate() {
            (vertex.joints[i], vertex.weights[i]) = (joint, weight / total);
        }
        self.vertices.push(vertex);
        self.vertices.len() as u32 - 1
    }

    /// Joins rings of points into a surface. Each ring has the material of the band that leads up to it, and winds
    /// counter-clockwise seen from the rings after it. A ring of one point closes an end.
    fn loft(&mut self, rings: &[(usize, Vec<Vec3>)], weigh: impl Fn(Vec3) -> Weights) {
        let mut before: Vec<u32> = Vec::new();
        for (material, points) in rings {
            let ring: Vec<u32> = points.iter().map(|&point| self.add_vertex(point, weigh(point))).collect();
            let sides = if before.is_empty() { 0 } else { ring.len().max(before.len()) };
            for i in 0..sides {
                let [a, b] = [i, i + 1].map(|i| before[i % before.len()]);
                let [d, c] = [i, i + 1].map(|i| ring[i % ring.len()]);
                for (triangle, has_area) in [([a, b, c], a != b), ([a, c, d], c != d)] {
                    if has_area {
                        self.indices[*material].extend(triangle);
                    }
                }
            }
            before = ring;
        }
    }

    fn add_mirror_image(&mut self) {
        let count = self.vertices.len();
        let flip = |vector| rig::mirror(RIGHT, vector);
        for i in 0..count {
            let left = self.vertices[i];
            let joints = left.joints.map(|joint| rig::on(RIGHT, joint));
            self.vertices.push(Vertex { position: flip(left.position), joints, morphs: left.morphs.map(flip), ..left });
        }
        for indices in &mut self.indices {
            let reversed: Vec<u32> = indices.iter().rev().map(|index| index + count as u32).collect();
            indices.extend(reversed);
        }
    }

    fn smooth_normals(&mut self) {
        for triangle in self.indices.iter().flat_map(|indices| indices.chunks(3)) {
            for corner in 0..3 {
                let [a, b, c] = [0, 1, 2].map(|i| self.vertices[triangle[(corner + i) % 3] as usize].position);
                // Weighting by angle keeps the way a quad was split from showing in the shading.
                let area = (b - a).cross(c - a);
                let angle = libm::atan2f(area.length(), (b - a).dot(c - a));
                self.vertices[triangle[corner] as usize].normal += area.normalize_or_zero() * angle;
            }
        }
        for vertex in &mut self.vertices {
            vertex.normal = vertex.normal.normalize();
        }
    }
}

/// An ellipse from half-axis `u` round towards half-axis `v`, or just its centre if it has no size.
fn ellipse(center: Vec3, u: Vec3, v: Vec3, sides: usize) -> Vec<Vec3> {
    let count = if u == Vec3::ZERO { 1 } else { sides };
    (0..count).map(|i| 360.0 * i as f32 / sides as f32).map(|angle| center + u * cos(angle) + v * sin(angle)).collect()
}

/// Weights down a chain of joints. Each link's number is how far it has taken over from those before it.
fn chain(first: usize, links: &[(usize, f32)]) -> Weights {
    let mut weights = vec![(first, 1.0)];
    for &(joint, share) in links {
        weights.iter_mut().for_each(|influence| influence.1 *= 1.0 - share);
        weights.push((joint, share));
    }
    weights
}
