//! A character's meshes as one list of vertices, with one palette and one list of morph weights.

use std::ops::Range;
use std::sync::Arc;

use super::{DualQuaternion, SkinMethod, SkinSettings};
use crate::base::error::{Error, Result};
use crate::math::{Fnv, JointMatrix};
use crate::mesh::{InfluenceLimit, Mesh, MorphWeight, Skin};

/// Where one mesh lies in a [`MeshSet`]. Meshes that share a skin or morph weights have the same range for them.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MeshPart {
    /// The mesh's name.
    pub name: String,
    /// Its vertices, in the set's list.
    pub vertices: Range<usize>,
    /// Its skin's entries, in the set's palette.
    pub palette: Range<usize>,
    /// Its morph weights, in the set's list.
    pub morphs: Range<usize>,
}

/// The meshes that are baked or drawn together: a body, its rigid parts, its equipment. Cloning shares it.
///
/// ```
/// use playgraph::{Character, MeshSet, Model, SkinSettings};
///
/// let model = Model::load("assets/mannequin.glb")?;
/// let meshes = MeshSet::new(model.meshes(), SkinSettings::new());
/// let character = Character::looping(&model.clip("walk")?);
/// let mut upload = vec![[0.0; 4]; meshes.pose_len()];
/// meshes.write_pose(character.joint_matrices(), character.floats(), &mut upload)?;
/// # Ok::<(), playgraph::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct MeshSet(Arc<Data>);

#[derive(Debug)]
struct Data {
    meshes: Vec<Mesh>,
    parts: Vec<MeshPart>,
    /// Every distinct skin, end to end.
    skin: Skin,
    morphs: Vec<MorphWeight>,
    settings: SkinSettings,
}

impl MeshSet {
    /// Lays out meshes of one rig, in this order.
    pub fn new<'a>(meshes: impl IntoIterator<Item = &'a Mesh>, settings: SkinSettings) -> Self {
        let meshes: Vec<Mesh> = meshes.into_iter().cloned().collect();
        let mut all = Skin { joints: Vec::new(), inverse_binds: Vec::new() };
        let (mut skins, mut parts, mut morphs) = (Vec::<(&Skin, usize)>::new(), Vec::<MeshPart>::new(), Vec::new());
        for mesh in &meshes {
            let (skin, weights) = (mesh.skin(), mesh.morph_weights());
            let known = skins.iter().find(|&&(known, _)| std::ptr::eq(known, skin) || known == skin);
            let first_joint = known.map(|&(_, first)| first).unwrap_or_else(|| {
                skins.push((skin, all.joints.len()));
                all.joints.extend(&skin.joints);
                all.inverse_binds.extend(&skin.inverse_binds);
                all.joints.len() - skin.joints.len()
            });
            // A node's primitives come one after another, and share their weights.
            if !morphs.ends_with(&weights) {
                morphs.extend(&weights);
            }
            let first_vertex = parts.last().map_or(0, |part| part.vertices.end);
            parts.push(MeshPart {
                name: mesh.name().to_owned(),
                vertices: first_vertex..first_vertex + mesh.positions().len(),
                palette: first_joint..first_joint + skin.joints.len(),
                morphs: morphs.len() - weights.len()..morphs.len(),
            });
        }
        Self(Arc::new(Data { meshes, parts, skin: all, morphs, settings }))
    }

    /// Its meshes.
    pub fn meshes(&self) -> &[Mesh] {
        &self.0.meshes
    }

    /// Where each of its meshes lies.
    pub fn parts(&self) -> &[MeshPart] {
        &self.0.parts
    }

    /// How it is skinned.
    pub fn settings(&self) -> SkinSettings {
        self.0.settings
    }

    /// The vertices of all its meshes.
    pub fn vertex_count(&self) -> usize {
        self.0.parts.last().map_or(0, |part| part.vertices.end)
    }

    /// The entries of its palette.
    pub fn palette_len(&self) -> usize {
        self.0.skin.joints.len()
    }

    /// How many `vec4` a pose takes: three for each palette entry (five with dual quaternions), then one for every
    /// four morph weights.
    pub fn pose_len(&self) -> usize {
        self.pose_len_as(self.0.settings.method)
    }

    /// Writes all that a shader needs of one character's pose: the palette, then the morph weights.
    ///
    /// # Errors
    /// If the pose is too short to be from the meshes' rig, or `out` is not [`pose_len`](Self::pose_len) long.
    /// Nothing is written then.
    pub fn write_pose(&self, joints: &[JointMatrix], floats: &[f32], out: &mut [[f32; 4]]) -> Result<()> {
        self.write_pose_as(self.0.settings.method, joints, floats, out)
    }

    pub(crate) fn pose_len_as(&self, method: SkinMethod) -> usize {
        self.palette_len() * if method == SkinMethod::Linear { 3 } else { 5 } + self.0.morphs.len().div_ceil(4)
    }

    pub(crate) fn write_pose_as(
        &self,
        method: SkinMethod,
        joints: &[JointMatrix],
        floats: &[f32],
        out: &mut [[f32; 4]],
    ) -> Result<()> {
        let needed = self.pose_len_as(method);
        if out.len() != needed {
            return Err(Error::invalid(format!("a pose takes {needed} vectors, and the buffer has {}", out.len())));
        }
        self.0.morphs.iter().try_for_each(|weight| weight.read(floats).map(drop))?;
        let bytes = match method {
            SkinMethod::Linear => self.0.skin.write_palette::<JointMatrix>(joints, bytemuck::cast_slice_mut(out)),
            SkinMethod::DualQuaternion => {
                self.0.skin.write_palette::<DualQuaternion>(joints, bytemuck::cast_slice_mut(out))
            }
        }?;
        for (index, out) in out[bytes / size_of::<[f32; 4]>()..].as_flattened_mut().iter_mut().enumerate() {
            *out = self.0.morphs.get(index).map_or(Ok(0.0), |weight| weight.read(floats))?;
        }
        Ok(())
    }

    /// A hash of the vertices, their normals, their weights and their skins, which tells a stale map from a current one.
    /// Files hold it, so changing it makes every map stale.
    pub(crate) fn fingerprint(&self) -> u64 {
        let skin = &self.0.skin;
        let mut hash = Fnv::START.floats(bytemuck::cast_slice(&skin.inverse_binds));
        hash = skin.joints.iter().fold(hash, |hash, &joint| hash.number(joint as u64));
        for mesh in self.meshes() {
            let morphs = mesh.morphs().flat_map(|target| [target.positions, target.normals]);
            for list in [mesh.positions(), mesh.normals()].into_iter().chain(morphs) {
                hash = hash.number(list.len() as u64).floats(bytemuck::cast_slice(list));
            }
            let pulls =
                (0..mesh.positions().len()).flat_map(|vertex| mesh.influences(vertex, InfluenceLimit::Unlimited));
            hash = pulls.fold(hash, |hash, (entry, weight)| hash.number(entry as u64).floats(&[weight]));
        }
        hash.0
    }
}
