//! Meshes, their skins and their morph targets.

mod equip;
mod raw;
mod stored;

use std::fmt;
use std::sync::{Arc, OnceLock};

use glam::{Vec2, Vec3};
use smallvec::{SmallVec, smallvec};

use crate::base::error::{Error, Result};
use crate::math::JointMatrix;

pub use raw::{RawMesh, RawMorph};

/// The joints that a mesh is bound to, and where they were when it was bound.
#[derive(Clone, Debug, PartialEq)]
pub struct Skin {
    /// Indices in the rig.
    pub(crate) joints: Vec<usize>,
    pub(crate) inverse_binds: Vec<JointMatrix>,
}

impl Skin {
    fn of_one_joint(joint: usize, inverse_bind: JointMatrix) -> Self {
        Self { joints: vec![joint], inverse_binds: vec![inverse_bind] }
    }

    /// For each entry of the palette, its joint's [index](crate::Joint::index) in the rig.
    pub fn joint_indices(&self) -> &[usize] {
        &self.joints
    }

    /// For each entry of the palette, the matrix from the mesh's space to its joint's.
    pub fn inverse_binds(&self) -> &[JointMatrix] {
        &self.inverse_binds
    }
}

/// How many joints may pull on one vertex. The heaviest are kept, and their weights scaled to sum to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum InfluenceLimit {
    /// The heaviest alone.
    One,
    /// At most two.
    Two,
    /// At most four.
    Four,
    /// As many as the mesh has.
    #[default]
    Unlimited,
}

/// What one morph target adds to each vertex at weight 1. A slice is empty where it adds nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MorphTarget<'a> {
    /// Added to the positions.
    pub positions: &'a [Vec3],
    /// Added to the normals.
    pub normals: &'a [Vec3],
    /// Added to the tangents.
    pub tangents: &'a [Vec3],
}

impl MorphTarget<'_> {
    /// What it adds to a vertex's position, normal and tangent, unless that is nothing.
    pub(crate) fn at(&self, vertex: usize) -> Option<[Vec3; 3]> {
        let moves =
            [self.positions, self.normals, self.tangents].map(|all| all.get(vertex).copied().unwrap_or_default());
        (moves != [Vec3::ZERO; 3]).then_some(moves)
    }
}

/// Where a morph target's weight comes from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum MorphWeight {
    Channel(usize),
    /// Equipment's target that the wearer has no channel for.
    Fixed(f32),
}

impl MorphWeight {
    pub fn read(self, floats: &[f32]) -> Result<f32> {
        match self {
            Self::Fixed(weight) => Ok(weight),
            Self::Channel(channel) => floats.get(channel).copied().ok_or_else(|| {
                let count = floats.len();
                Error::handle(format!(
                    "the mesh reads float channel {channel}, and this pose has {count}: it is for another rig"
                ))
            }),
        }
    }
}

/// One joint's pull on one vertex.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Influence {
    /// An index in the skin. It is 0 wherever the weight is.
    pub joint: u16,
    pub weight: f32,
}

/// Vertices and triangles, shared by every node that shows them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Geometry {
    pub positions: Vec<Vec3>,
    pub triangles: Vec<u32>,
    /// The same number for each vertex, with weights that sum to 1. Empty if the geometry is rigid.
    pub influences: Vec<Influence>,
    /// For each morph target, every vertex's displacement, or nothing if it moves none.
    pub morphs: Vec<Vec<Vec3>>,
    pub color: [f32; 4],
    /// These three have an entry for each vertex, or are empty.
    pub normals: Vec<Vec3>,
    pub tangents: Vec<[f32; 4]>,
    pub tex_coords: Vec<Vec2>,
    /// One for each vertex, or none. Bundles leave them out.
    pub colors: Vec<[f32; 4]>,
    /// Like `morphs`, and may be shorter.
    pub morph_normals: Vec<Vec<Vec3>>,
    pub morph_tangents: Vec<Vec<Vec3>>,
    pub material: Option<usize>,
    pub is_double_sided: bool,
    /// Its triangles go the other way round than in its file, since its node reflects it.
    pub is_reversed: bool,
    /// Stands in for `normals` where the file has none.
    pub face_normals: OnceLock<Vec<Vec3>>,
}

impl Geometry {
    /// About the memory that it takes.
    pub fn bytes(&self) -> usize {
        let morphs = [&self.morphs, &self.morph_normals, &self.morph_tangents].into_iter().flatten();
        let lists =
            size_of_val(&self.triangles[..]) + size_of_val(&self.influences[..]) + size_of_val(&self.colors[..]);
        lists + 48 * self.positions.len() + morphs.map(|morph| 24 + size_of_val(&morph[..])).sum::<usize>()
    }

    /// Each vertex's mean of the triangles that use it, by area.
    fn normals_from_faces(&self) -> Vec<Vec3> {
        let mut sums = vec![glam::DVec3::ZERO; self.positions.len()];
        for corners in self.triangles.as_chunks::<3>().0 {
            let [a, b, c] = corners.map(|corner| self.positions[corner as usize].as_dvec3());
            corners.iter().for_each(|&corner| sums[corner as usize] += (b - a).cross(c - a));
        }
        sums.into_iter().map(|sum| sum.normalize_or(glam::DVec3::Y).as_vec3()).collect()
    }
}

/// Scales one vertex's weights to sum to 1. With none, it follows the skin's first joint.
pub(crate) fn normalize_weights(influences: &mut [Influence]) {
    match influences.iter().map(|influence| f64::from(influence.weight)).sum::<f64>() {
        0.0 => influences.iter_mut().take(1).for_each(|first| first.weight = 1.0),
        sum => influences.iter_mut().for_each(|one| one.weight = (f64::from(one.weight) / sum) as f32),
    }
}

/// What moves a mesh.
#[derive(Clone, Debug)]
pub(crate) enum Binding {
    Skin(Arc<Skin>),
    /// Its one joint is the node that holds it.
    Rigid(Arc<Skin>),
    /// Made from arrays, or bound to another rig than its file's. This replaces the mesh's `channels`.
    Worn {
        skin: Arc<Skin>,
        morphs: Arc<[MorphWeight]>,
        skinned: bool,
    },
}

#[cfg(any(feature = "gltf", feature = "fbx"))]
impl Binding {
    pub fn rigid(joint: usize) -> Self {
        Self::Rigid(Arc::new(Skin::of_one_joint(joint, JointMatrix::IDENTITY)))
    }
}

/// Triangles of one material at one node of a model: a glTF primitive. Cloning shares its vertices.
///
/// ```
/// use playgraph::{Character, Model};
///
/// let model = Model::load("assets/mannequin.glb")?;
/// let mut character = Character::looping(&model.clip("wave")?);
/// character.step(0.5)?;
/// let body = &model.meshes()[0];
/// let posed = body.posed_positions(character.joint_matrices(), character.floats())?;
/// assert_eq!(posed.len(), body.positions().len());
/// # Ok::<(), playgraph::Error>(())
/// ```
#[derive(Clone)]
pub struct Mesh {
    pub(crate) name: String,
    pub(crate) file_node: Option<usize>,
    pub(crate) primitive: usize,
    pub(crate) geometry: Arc<Geometry>,
    pub(crate) binding: Binding,
    /// The rig's float channels that hold its morph weights.
    pub(crate) channels: std::ops::Range<usize>,
}

impl Mesh {
    /// The name of its node.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its node's index in the file; None for a mesh from plain arrays.
    pub fn file_node(&self) -> Option<usize> {
        self.file_node
    }

    /// Which of that node's primitives it is.
    pub fn primitive(&self) -> usize {
        self.primitive
    }

    /// The vertices as stored, in the file's order.
    pub fn positions(&self) -> &[Vec3] {
        &self.geometry.positions
    }

    /// A normal for each vertex. Where the file has none, they come from the triangles that share the vertex.
    pub fn normals(&self) -> &[Vec3] {
        match self.geometry.normals.as_slice() {
            [] => self.geometry.face_normals.get_or_init(|| self.geometry.normals_from_faces()),
            stored => stored,
        }
    }

    /// A tangent for each vertex, with the bitangent's sign last, or nothing if the file has none.
    pub fn tangents(&self) -> &[[f32; 4]] {
        &self.geometry.tangents
    }

    /// The first set of texture coordinates, or nothing if the file has none.
    pub fn tex_coords(&self) -> &[Vec2] {
        &self.geometry.tex_coords
    }

    /// A linear RGBA factor of the base colour for each vertex, or nothing if the file has none. A bundle has none.
    pub fn vertex_colors(&self) -> &[[f32; 4]] {
        &self.geometry.colors
    }

    /// Its material's index in the file.
    pub fn material(&self) -> Option<usize> {
        self.geometry.material
    }

    /// Whether its material shows from behind too, as hair and cloth often do.
    pub fn is_double_sided(&self) -> bool {
        self.geometry.is_double_sided
    }

    /// Three vertex indices for each triangle, anticlockwise from outside once it is posed. Points and lines have none.
    pub fn triangles(&self) -> &[u32] {
        &self.geometry.triangles
    }

    /// Its material's base colour, as linear RGBA.
    pub fn color(&self) -> [f32; 4] {
        self.geometry.color
    }

    /// Whether a skin deforms it. If not, it moves rigidly with its node.
    pub fn is_skinned(&self) -> bool {
        matches!(self.binding, Binding::Skin(_) | Binding::Worn { skinned: true, .. })
    }

    /// How many morph targets it has.
    pub fn morph_count(&self) -> usize {
        self.channels.len()
    }

    /// Its morph targets, in the file's order.
    pub fn morphs(&self) -> impl ExactSizeIterator<Item = MorphTarget<'_>> {
        fn of(targets: &[Vec<Vec3>], index: usize) -> &[Vec3] {
            targets.get(index).map_or(&[], Vec::as_slice)
        }
        let geometry = &*self.geometry;
        (0..self.morph_count()).map(|index| MorphTarget {
            positions: of(&geometry.morphs, index),
            normals: of(&geometry.morph_normals, index),
            tangents: of(&geometry.morph_tangents, index),
        })
    }

    /// Its skin, which other meshes may share. A rigid mesh has a skin of one joint, so that all meshes draw alike.
    pub fn skin(&self) -> &Skin {
        self.shared_skin()
    }

    pub(crate) fn shared_skin(&self) -> &Arc<Skin> {
        let (Binding::Skin(skin) | Binding::Rigid(skin) | Binding::Worn { skin, .. }) = &self.binding;
        skin
    }

    /// The palette entries that pull on a vertex, each once and heaviest first, with weights above 0 that sum to 1.
    /// Past the last vertex there are none.
    pub fn influences(
        &self,
        vertex: usize,
        limit: InfluenceLimit,
    ) -> impl ExactSizeIterator<Item = (usize, f32)> + use<> {
        self.pulls(vertex, limit).into_iter().map(|influence| (influence.joint.into(), influence.weight))
    }

    pub(crate) fn pulls(&self, vertex: usize, limit: InfluenceLimit) -> SmallVec<[Influence; 8]> {
        let (all, vertices) = (&self.geometry.influences, self.positions().len());
        if vertex >= vertices {
            return SmallVec::new();
        } else if !self.is_skinned() || all.is_empty() {
            return smallvec![Influence { joint: 0, weight: 1.0 }];
        }
        let each = all.len() / vertices;
        let mut pulls: SmallVec<[Influence; 8]> =
            all[vertex * each..][..each].iter().copied().filter(|influence| influence.weight > 0.0).collect();
        pulls.sort_by_key(|influence| influence.joint);
        pulls.dedup_by(|next, kept| {
            kept.weight += if next.joint == kept.joint { next.weight } else { 0.0 };
            next.joint == kept.joint
        });
        pulls.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        pulls.truncate(match limit {
            InfluenceLimit::One => 1,
            InfluenceLimit::Two => 2,
            InfluenceLimit::Four => 4,
            InfluenceLimit::Unlimited => usize::MAX,
        });
        if pulls.is_empty() {
            pulls.push(Influence::default());
        }
        normalize_weights(&mut pulls);
        pulls
    }

    pub(crate) fn morph_weights(&self) -> Vec<MorphWeight> {
        match &self.binding {
            Binding::Worn { morphs, .. } => morphs.to_vec(),
            _ => self.channels.clone().map(MorphWeight::Channel).collect(),
        }
    }
}

impl fmt::Debug for Mesh {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Mesh")
            .field("name", &self.name)
            .field("vertices", &self.positions().len())
            .finish_non_exhaustive()
    }
}
