//! The 3×4 matrices that poses come out as.

use std::ops::Mul;

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Mat4, Quat, Vec3};

use super::{Transform, quat};

/// An affine transform as three rows of four numbers, the translation being the last column.
///
/// A slice of these uploads to a GPU as it is (the type is [`bytemuck::Pod`]), as three `vec4` for each joint.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C, align(16))]
pub struct JointMatrix {
    /// `rows[i]` dotted with `[x, y, z, 1]` is coordinate `i` of the transformed point.
    pub rows: [[f32; 4]; 3],
}

impl JointMatrix {
    /// The matrix that changes nothing.
    pub const IDENTITY: Self = Self { rows: [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0]] };

    fn from_columns(columns: [Vec3; 4]) -> Self {
        Self { rows: [0, 1, 2].map(|row| columns.map(|column| column[row])) }
    }

    /// From 16 numbers, column-major. The bottom row is ignored.
    pub fn from_cols_array(numbers: &[f32; 16]) -> Self {
        Self::from_columns([0, 4, 8, 12].map(|start| Vec3::from_slice(&numbers[start..])))
    }

    /// As 16 numbers, column-major.
    pub fn to_cols_array(&self) -> [f32; 16] {
        std::array::from_fn(|i| if i % 4 == 3 { f32::from(i == 15) } else { self.rows[i % 4][i / 4] })
    }

    fn column(&self, index: usize) -> Vec3 {
        Vec3::from_array(self.rows.map(|row| row[index]))
    }

    /// Where the origin goes: the joint's position.
    pub fn translation(&self) -> Vec3 {
        self.column(3)
    }

    /// The joint's rotation, as [`to_transform`](Self::to_transform) finds it.
    pub fn rotation(&self) -> Quat {
        self.to_transform().rotation
    }

    /// Transforms a direction, without the translation.
    pub fn transform_vector(&self, vector: Vec3) -> Vec3 {
        Vec3::from_array(self.rows.map(|row| row[0] * vector.x + row[1] * vector.y + row[2] * vector.z))
    }

    /// Transforms a point.
    pub fn transform_point(&self, point: Vec3) -> Vec3 {
        self.transform_vector(point) + self.translation()
    }

    pub(crate) fn determinant(&self) -> f32 {
        self.column(0).dot(self.column(1).cross(self.column(2)))
    }

    /// The inverse, unless a scale is 0.
    pub fn inverse(&self) -> Option<Self> {
        let [x, y, z, translation] = [0, 1, 2, 3].map(|index| self.column(index));
        let determinant = self.determinant();
        let rows = [y.cross(z), z.cross(x), x.cross(y)].map(|row| {
            let row = row / determinant;
            [row.x, row.y, row.z, -row.dot(translation)]
        });
        Some(Self { rows }).filter(Self::is_finite)
    }

    /// Whether every number in it is finite.
    pub fn is_finite(&self) -> bool {
        self.rows.as_flattened().iter().all(|number| number.is_finite())
    }

    /// Splits the matrix up. Shear is lost, and a reflection becomes a negative X scale.
    pub fn to_transform(&self) -> Transform {
        let mut scale = Vec3::from_array([0, 1, 2].map(|index| self.column(index).length()));
        if self.determinant() < 0.0 {
            scale.x = -scale.x;
        }
        let axes = [0, 1, 2].map(|index| Some(self.column(index) / scale[index]).filter(|axis| axis.is_finite()));
        // One axis scaled to nothing still leaves the rotation defined by the other two.
        let [x, y, z] = [0, 1, 2].map(|index| {
            let from_others = || Some(axes[(index + 1) % 3]?.cross(axes[(index + 2) % 3]?));
            axes[index].or_else(from_others).unwrap_or(Vec3::AXES[index])
        });
        Transform { translation: self.translation(), rotation: quat::from_axes(x, y, z), scale }
    }
}

impl Default for JointMatrix {
    fn default() -> Self {
        Self::IDENTITY
    }
}

impl Mul for JointMatrix {
    type Output = Self;

    #[inline]
    fn mul(mut self, right: Self) -> Self {
        let [x, y, z] = right.rows;
        for row in &mut self.rows {
            // Adding -0 changes no bit, and lets all four columns be one SIMD operation.
            let translation = [-0.0, -0.0, -0.0, row[3]];
            *row = std::array::from_fn(|i| row[0] * x[i] + row[1] * y[i] + row[2] * z[i] + translation[i]);
        }
        self
    }
}

impl From<Transform> for JointMatrix {
    fn from(transform: Transform) -> Self {
        let [x, y, z] = [0, 1, 2].map(|i| quat::rotate(transform.rotation, Vec3::AXES[i]) * transform.scale[i]);
        Self::from_columns([x, y, z, transform.translation])
    }
}

impl From<JointMatrix> for Mat4 {
    fn from(matrix: JointMatrix) -> Self {
        Mat4::from_cols_array(&matrix.to_cols_array())
    }
}

/// The bottom row is ignored.
impl From<Mat4> for JointMatrix {
    fn from(matrix: Mat4) -> Self {
        Self::from_cols_array(&matrix.to_cols_array())
    }
}

impl From<JointMatrix> for Affine3A {
    fn from(matrix: JointMatrix) -> Self {
        Self::from_cols_array_2d(&[0, 1, 2, 3].map(|index| matrix.column(index).to_array()))
    }
}

impl From<Affine3A> for JointMatrix {
    fn from(affine: Affine3A) -> Self {
        Self::from_columns(affine.to_cols_array_2d().map(Vec3::from))
    }
}
