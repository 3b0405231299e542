//! Clips baked into a texture, for a vertex shader to play. `docs/baked-maps.md` gives the layout.

mod build;
mod file;
mod frame;
mod handover;
mod layout;

use std::fmt;
use std::sync::Arc;

use glam::Vec3;
use half::f16;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::math::JointMatrix;
use crate::skin::{Aabb, MeshPart, MeshSet};

pub use build::BakeSettings;
pub use frame::{BakedClip, Frame, FrameMix};
pub use handover::Handover;
pub use layout::MapLayout;

/// What a frame of a map holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum MapKind {
    /// Every vertex's position, then every vertex's normal, as RGBA16F. It is the cheapest to play.
    #[default]
    Vertices,
    /// The palette's matrices, then the morph weights, as RGBA32F. It is far smaller, and the shader skins with it.
    Joints,
}

impl MapKind {
    /// The size of one texel.
    pub fn texel_bytes(self) -> usize {
        match self {
            Self::Vertices => 8,
            Self::Joints => 16,
        }
    }
}

/// Many clips of one [`MeshSet`], frame by frame, as the texels of a 2D array texture. Cloning shares it.
///
/// ```
/// use playgraph::{BakeSettings, BakedMap, MapKind, MeshSet, Model, SkinSettings};
///
/// let model = Model::load("assets/mannequin.glb")?;
/// let meshes = MeshSet::new(model.meshes(), SkinSettings::new());
/// let clips = [model.clip("walk")?, model.clip("run")?];
/// let map = BakedMap::bake(&meshes, &clips, &BakeSettings::new(MapKind::Vertices))?;
/// assert!(map.error_at_frames() < 0.002);
/// let frame = map.clip("run")?.looped(12.34);
/// # Ok::<(), playgraph::Error>(())
/// ```
#[derive(Clone)]
pub struct BakedMap(Arc<Data>);

struct Data {
    description: Description,
    /// Little-endian.
    texels: Vec<u8>,
    /// Each clip's index with a hash of its name, sorted by that.
    by_name: Vec<(u32, u32)>,
}

/// All but the texels, as the file spells it.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Description {
    version: u32,
    kind: MapKind,
    layout: MapLayout,
    bounds_min: [f32; 3],
    bounds_max: [f32; 3],
    clips: Vec<BakedClip>,
    parts: Vec<MeshPart>,
    fingerprint: String,
}

/// Cheap, since every far character looks up its clips on every frame.
fn name_hash(name: &str) -> u32 {
    name.bytes().fold(0, |hash: u32, byte| hash.wrapping_mul(33) ^ u32::from(byte))
}

fn fingerprint(set: &MeshSet) -> String {
    format!("{:016x}", set.fingerprint())
}

impl BakedMap {
    fn assemble(description: Description, texels: Vec<u8>) -> Self {
        let mut by_name: Vec<_> = description.clips.iter().map(|clip| name_hash(&clip.name)).zip(0..).collect();
        by_name.sort_unstable();
        Self(Arc::new(Data { description, texels, by_name }))
    }

    /// What its frames hold.
    pub fn kind(&self) -> MapKind {
        self.0.description.kind
    }

    /// The texture's size, and where a frame lies in it.
    pub fn layout(&self) -> MapLayout {
        self.0.description.layout
    }

    /// The texture's contents, ready to upload: layer by layer, row by row, with no padding.
    pub fn texels(&self) -> &[u8] {
        &self.0.texels
    }

    /// The box round every vertex of every frame. A vertex map's positions run from -1 to 1 across it.
    pub fn bounds(&self) -> Aabb {
        Aabb { min: self.0.description.bounds_min.into(), max: self.0.description.bounds_max.into() }
    }

    /// Its clips, in the order that they were given.
    pub fn clips(&self) -> &[BakedClip] {
        &self.0.description.clips
    }

    /// The clip with this name.
    ///
    /// # Errors
    /// If there is none; the message has the nearest name.
    pub fn clip(&self, name: &str) -> Result<&BakedClip> {
        let (hash, all) = (name_hash(name), &self.0.by_name);
        let alike = all[all.partition_point(|entry| entry.0 < hash)..].iter().take_while(|entry| entry.0 == hash);
        let found = alike.map(|entry| &self.clips()[entry.1 as usize]).find(|clip| clip.name == name);
        found.ok_or_else(|| Error::not_found("baked clip", name, self.clips().iter().map(|clip| &*clip.name)))
    }

    /// The furthest that any vertex is from its live position at a baked frame, in the model's units.
    pub fn error_at_frames(&self) -> f32 {
        self.clips().iter().map(|clip| clip.error_at_frames).fold(0.0, f32::max)
    }

    /// The same, halfway between frames. A higher frame rate lowers it.
    pub fn error_between_frames(&self) -> f32 {
        self.clips().iter().map(|clip| clip.error_between_frames).fold(0.0, f32::max)
    }

    /// Checks that it was baked for these meshes, as they are now.
    ///
    /// # Errors
    /// If their vertices, weights, skins, morph targets or order differ.
    pub fn check_fits(&self, set: &MeshSet) -> Result<()> {
        let description = &self.0.description;
        if description.fingerprint == fingerprint(set)
            && self.layout().columns as usize == build::columns(self.kind(), set)
        {
            return Ok(());
        }
        let baked = description.parts.last().map_or(0, |part| part.vertices.end);
        let counts = format!("it has {baked} vertices, and they have {}", set.vertex_count());
        Err(Error::handle(format!(
            "the map was baked for other meshes, or before these changed ({counts}); bake it again"
        )))
    }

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
        if mix.frames().iter().all(|frame| frame.bits() <= Frame::new(frames - 1, 0.0).bits()) {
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

    fn play(&self, set: &MeshSet, mix: &FrameMix) -> Vec<Vec3> {
        let columns =
            if self.kind() == MapKind::Vertices { set.vertex_count() } else { self.layout().columns as usize };
        let mut row = vec![[0.0; 4]; columns];
        for (frame, weight) in mix.frames().into_iter().zip(mix.weights()) {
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

impl fmt::Debug for BakedMap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BakedMap").field("kind", &self.kind()).field("layout", &self.layout()).finish_non_exhaustive()
    }
}
