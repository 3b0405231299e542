//! Skinning one mesh on the CPU: checking a call, and sharing its chunks out.

use std::cell::Cell;
use std::fmt;
use std::sync::Arc;

use glam::Vec3;

use super::blocks::{CHUNK, Chunk};
use super::kernel::Bound;
use super::{DualQuaternion, SkinMethod, SkinSettings, SkinnedVertices, kernel, palette};
use crate::base::error::{Error, Result};
use crate::math::JointMatrix;
use crate::mesh::{Mesh, MorphWeight, Skin};

/// One mesh, laid out for morphing and skinning on the CPU. Make it once, and share it among characters and threads.
///
/// ```
/// use playgraph::{Model, SkinSettings, Skinner, SkinnedVertices, glam::Vec3};
///
/// let model = Model::load("assets/mannequin.glb")?;
/// let skinner = Skinner::new(&model.meshes()[0], SkinSettings::new());
/// let mut positions = vec![Vec3::ZERO; skinner.vertex_count()];
/// let mut normals = positions.clone();
/// let (joints, floats) = (model.rig().rest_matrices(), [0.0; 3]);
/// skinner.skin(joints, &floats, SkinnedVertices::new(&mut positions).normals(&mut normals))?;
/// # Ok::<(), playgraph::Error>(())
/// ```
#[derive(Clone)]
pub struct Skinner {
    name: String,
    skin: Arc<Skin>,
    morphs: Vec<MorphWeight>,
    chunks: Arc<[Chunk]>,
    vertices: usize,
    has_tangents: bool,
    settings: SkinSettings,
}

thread_local! {
    static SPARE: Cell<Bound> = Cell::default();
}

impl Skinner {
    /// Lays a mesh out. This sorts its vertices by the joints that they follow, so it is work for load time.
    pub fn new(mesh: &Mesh, settings: SkinSettings) -> Self {
        let vertices = mesh.positions().len();
        let chunk = |start: usize| Chunk::new(mesh, start..vertices.min(start + CHUNK), settings.influences);
        Self {
            name: mesh.name.clone(),
            skin: mesh.shared_skin().clone(),
            morphs: mesh.morph_weights(),
            chunks: (0..vertices).step_by(CHUNK).map(chunk).collect(),
            has_tangents: mesh.tangents().len() == vertices,
            vertices,
            settings,
        }
    }

    /// The length that each of the [`SkinnedVertices`]' buffers must have.
    pub fn vertex_count(&self) -> usize {
        self.vertices
    }

    /// Morphs and skins the mesh on this thread, given a character's joint matrices and floats. Once a thread has
    /// skinned its largest skin, this allocates nothing.
    ///
    /// # Errors
    /// If the pose is too short to be from the mesh's rig, a buffer has the wrong length, or tangents are asked of
    /// a mesh that has none. Nothing is written then.
    pub fn skin(&self, joints: &[JointMatrix], floats: &[f32], out: SkinnedVertices) -> Result<()> {
        self.run(joints, floats, out, false)
    }

    /// As [`skin`](Self::skin), with the same bits, but spread over the current rayon pool. It pays for one mesh of many thousands of
    /// vertices. For a crowd, call [`skin`](Self::skin) for each character from your own parallel loop.
    ///
    /// # Errors
    /// As for [`skin`](Self::skin).
    pub fn skin_parallel(&self, joints: &[JointMatrix], floats: &[f32], out: SkinnedVertices) -> Result<()> {
        self.run(joints, floats, out, true)
    }

    fn run(&self, joints: &[JointMatrix], floats: &[f32], out: SkinnedVertices, parallel: bool) -> Result<()> {
        let mut bound = SPARE.take();
        let ready = self.check(&out).and_then(|()| self.bind(joints, floats, &mut bound));
        if ready.is_ok() {
            if out.normals.is_some() && !bound.matrices.iter().all(palette::keeps_angles) {
                bound.normal_matrices.extend(bound.matrices.iter().map(palette::normal_matrix));
            }
            self.spread(&self.chunks, &bound, out, parallel);
        }
        SPARE.set(bound);
        ready.map_err(|error| error.context(format_args!("mesh `{}`", self.name)))
    }

    fn check(&self, out: &SkinnedVertices) -> Result<()> {
        if out.tangents.is_some() && !self.has_tangents {
            return Err(Error::invalid("it has no tangents to skin; export it with them"));
        }
        let lengths = [
            ("positions", Some(out.positions.len())),
            ("normals", out.normals.as_ref().map(|normals| normals.len())),
            ("tangents", out.tangents.as_ref().map(|tangents| tangents.len())),
        ];
        match lengths.into_iter().find_map(|(what, length)| Some((what, length.filter(|&n| n != self.vertices)?))) {
            Some((what, length)) => {
                Err(Error::invalid(format!("it has {} vertices, and the buffer of {what} {length}", self.vertices)))
            }
            None => Ok(()),
        }
    }

    fn bind(&self, joints: &[JointMatrix], floats: &[f32], bound: &mut Bound) -> Result<()> {
        let palette = self.skin.palette(joints)?;
        bound.matrices.clear();
        bound.normal_matrices.clear();
        bound.duals.clear();
        bound.weights.clear();
        match self.settings.method {
            SkinMethod::Linear => bound.matrices.extend(palette),
            SkinMethod::DualQuaternion => bound.duals.extend(palette.map(DualQuaternion::from)),
        }
        self.morphs.iter().try_for_each(|weight| weight.read(floats).map(|weight| bound.weights.push(weight)))
    }

    fn spread(&self, chunks: &[Chunk], bound: &Bound, out: SkinnedVertices, parallel: bool) {
        match chunks {
            [] => {}
            [chunk] => kernel::skin(self.settings, chunk, bound, out),
            _ => {
                let (first, second) = chunks.split_at(chunks.len() / 2);
                let (first_out, second_out) = out.split(first.len() * CHUNK);
                let first = || self.spread(first, bound, first_out, parallel);
                let second = || self.spread(second, bound, second_out, parallel);
                // A few chunks are over before another thread wakes.
                if parallel && chunks.len() > 8 {
                    crate::base::threads::join(first, second);
                } else {
                    first();
                    second();
                }
            }
        }
    }
}

impl fmt::Debug for Skinner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Skinner").field("mesh", &self.name).field("settings", &self.settings).finish_non_exhaustive()
    }
}

impl Mesh {
    /// The vertices in model space, morphed and skinned, given a character's joint matrices and floats.
    ///
    /// This lays the mesh out anew on each call. To skin it on every frame, keep a [`Skinner`].
    ///
    /// # Errors
    /// If either slice is too short to be from this mesh's rig.
    pub fn posed_positions(&self, joints: &[JointMatrix], floats: &[f32]) -> Result<Vec<Vec3>> {
        let mut positions = vec![Vec3::ZERO; self.positions().len()];
        Skinner::new(self, SkinSettings::new()).skin(joints, floats, SkinnedVertices::new(&mut positions))?;
        Ok(positions)
    }
}
