//! Playing a map on the CPU, as a shader would.

use glam::Vec3;
use half::f16;

use super::frame::KEPT;
use super::{BakedFrame, BakedMap, FrameMix, MapKind};
use crate::base::error::{Error, Result};
use crate::math::JointMatrix;
use crate::skin::MeshSet;

impl BakedMap {
    /// The positions that a shader gets for a mix of frames, worked out on the CPU. It is for tools and tests.
    ///
    /// # Errors
    /// If the map was baked for other meshes, or a frame is not one of this map's.
    pub fn positions(&self, set: &MeshSet, mix: impl Into<FrameMix>) -> Result<Vec<Vec3>> {
        let mix = mix.into();
        self.check_fits(set)?;
        self.check_mix(&mix)?;
        Ok(self.play(set, &mix))
    }

    /// Checks that a mix reads only frames that the map has.
    ///
    /// # Errors
    /// If one lies past its end, and so came from another map.
    pub fn check_mix(&self, mix: &FrameMix) -> Result<()> {
        let frames = self.layout().frames;
        if mix.frames::<KEPT>().iter().all(|frame| frame.bits() <= BakedFrame::new(frames - 1, 0.0).bits()) {
            return Ok(());
        }
        Err(Error::handle(format!("a frame is past the last of the map's {frames}: it is another map's")))
    }

    fn texel(&self, frame: u32, column: usize) -> [f32; 4] {
        let size = self.kind().texel_bytes();
        let bytes = &self.0.texels[(frame as usize * self.layout().frame_texels() + column) * size..][..size];
        std::array::from_fn(|i| match self.kind() {
            MapKind::Vertices => f16::from_le_bytes(bytes.as_chunks().0[i]).to_f32(),
            MapKind::Joints => f32::from_le_bytes(bytes.as_chunks().0[i]),
        })
    }

    pub(super) fn play(&self, set: &MeshSet, mix: &FrameMix) -> Vec<Vec3> {
        let columns =
            if self.kind() == MapKind::Vertices { set.vertex_count() } else { self.layout().columns as usize };
        let mut row = vec![[0.0; 4]; columns];
        for (frame, weight) in mix.frames::<KEPT>().into_iter().zip(mix.weights::<KEPT>()) {
            let both = [(frame.index(), 1.0 - frame.fraction()), (frame.index() + 1, frame.fraction())];
            for (frame, share) in both.into_iter().filter(|(_, share)| share * weight > 0.0) {
                for (column, sum) in row.iter_mut().enumerate() {
                    sum.iter_mut()
                        .zip(self.texel(frame, column))
                        .for_each(|(sum, number)| *sum += number * share * weight);
                }
            }
        }
        if self.kind() == MapKind::Vertices {
            let (center, half_size) = (self.bounds().center(), self.bounds().half_size());
            return row.iter().map(|texel| center + Vec3::from_slice(texel) * half_size).collect();
        }
        let (palette, weights) = row.split_at(3 * set.palette_len());
        let mut positions = Vec::with_capacity(set.vertex_count());
        for (mesh, part) in set.meshes().iter().zip(set.parts()) {
            let (palette, weights) =
                (&palette.as_chunks().0[part.palette.clone()], &weights.as_flattened()[part.morphs.clone()]);
            let mut morphed = mesh.positions().to_vec();
            for (target, &weight) in mesh.morphs().zip(weights).filter(|(_, weight)| **weight != 0.0) {
                morphed.iter_mut().zip(target.positions).for_each(|(position, by)| *position += *by * weight);
            }
            positions.extend(morphed.into_iter().enumerate().map(|(vertex, position)| {
                let pull = |(entry, weight): (usize, f32)| {
                    JointMatrix { rows: palette[entry] }.transform_point(position) * weight
                };
                mesh.influences(vertex, set.settings().influences).map(pull).sum::<Vec3>()
            }));
        }
        positions
    }
}
