//! Clips baked into a texture, for a vertex shader to play. `docs/baked-maps.md` gives the layout.

mod build;
mod description;
#[cfg(not(bundles_only))]
mod file;
mod frame;
mod handover;
mod layout;
mod play;

use std::fmt;
use std::sync::Arc;

use crate::base::error::{Error, Result};
use crate::skin::{Aabb, MeshSet};

pub use build::BakeSettings;
pub use frame::{BakedClip, BakedFrame, FrameMix};
pub use handover::Handover;
pub use layout::MapLayout;

use description::Description;

/// What a frame of a map holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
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

    /// The furthest that any vertex is from its live position halfway between frames. A higher frame rate lowers it.
    pub fn error_between_frames(&self) -> f32 {
        self.clips().iter().map(|clip| clip.error_between_frames).fold(0.0, f32::max)
    }

    /// Checks that it was baked for these meshes, as they are now.
    ///
    /// # Errors
    /// If their vertices, normals, weights, skins, morph targets or order differ.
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
}

impl fmt::Debug for BakedMap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BakedMap").field("kind", &self.kind()).field("layout", &self.layout()).finish_non_exhaustive()
    }
}
