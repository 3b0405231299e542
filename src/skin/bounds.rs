//! Boxes that hold a posed mesh, found without touching a vertex.

use std::collections::BTreeMap;

use glam::Vec3;

use super::palette::missing_joint;
use super::{Aabb, DualQuaternion, MeshSet, SkinMethod};
use crate::base::error::{Error, Result};
use crate::clip::{Clip, Sampler};
use crate::math::JointMatrix;
use crate::mesh::{InfluenceLimit, Mesh, MorphWeight};

/// Bounds for a set of meshes in any pose, from a box of vertices for each joint. The cost goes with the joints.
///
/// ```
/// use playgraph::{MeshBounds, MeshSet, Model, SkinSettings};
///
/// let model = Model::load("assets/mannequin.glb")?;
/// let bounds = MeshBounds::new(&MeshSet::new(model.meshes(), SkinSettings::new()));
/// assert!(bounds.of_clip(&model.clip("walk")?)?.max.y > 1.5);
/// # Ok::<(), playgraph::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct MeshBounds {
    regions: Vec<Region>,
    method: SkinMethod,
}

/// The vertices that one joint moves: all that it pulls on, or with dual quaternions those that it is heaviest on.
#[derive(Clone, Debug)]
struct Region {
    entry: Entry,
    rest: Aabb,
    /// How far each morph target moves any of them.
    morphs: Vec<(MorphWeight, Vec3)>,
    /// With dual quaternions: the other joints, each with the box of these vertices that it pulls on, and the
    /// largest ratio of the others' weight to this joint's.
    others: Vec<(Entry, Aabb)>,
    ratio: f32,
}

/// Of a palette.
#[derive(Clone, Copy, Debug)]
struct Entry {
    joint: usize,
    inverse_bind: JointMatrix,
}

impl Entry {
    fn matrix(&self, joints: &[JointMatrix]) -> Result<JointMatrix> {
        Ok(*joints.get(self.joint).ok_or_else(|| missing_joint(self.joint, joints.len()))? * self.inverse_bind)
    }
}

impl MeshBounds {
    /// Measures the meshes, for the set's skinning method.
    pub fn new(set: &MeshSet) -> Self {
        let settings = set.settings();
        let regions = set.meshes().iter().flat_map(|mesh| regions(mesh, settings.method, settings.influences));
        Self { regions: regions.collect(), method: settings.method }
    }

    /// A box in model space that holds every vertex in this pose, whatever the joints' scales and the morph weights.
    ///
    /// # Errors
    /// If the pose is too short to be from the meshes' rig.
    pub fn of_pose(&self, joints: &[JointMatrix], floats: &[f32]) -> Result<Aabb> {
        let (mut all, mut magnitude) = (Aabb::EMPTY, 0.0f32);
        for region in &self.regions {
            let reach =
                |sum, (weight, reach): &(MorphWeight, Vec3)| Ok::<_, Error>(sum + *reach * weight.read(floats)?.abs());
            let (morphed, matrix) = (region.morphs.iter().try_fold(Vec3::ZERO, reach)?, region.entry.matrix(joints)?);
            magnitude = magnitude.max(matrix.translation().abs().max_element());
            all = all.union(match self.method {
                // A vertex is a weighted mean of points that each lie in one joint's box.
                SkinMethod::Linear => region.rest.grown(morphed).transformed(&matrix),
                SkinMethod::DualQuaternion => region.bulging(matrix.into(), morphed, joints)?,
            });
        }
        // Room for the rounding of this and of the skinning.
        let rounding = 4e-6 * all.min.abs().max(all.max.abs()).max_element().max(magnitude);
        Ok(if all.is_empty() { all } else { all.grown(Vec3::splat(rounding)) })
    }

    /// A box that holds the meshes throughout a clip, without its root motion if that is extracted.
    ///
    /// The clip is sampled 240 times a second, and each box is grown by half of its change from those beside it.
    ///
    /// # Errors
    /// If the clip's rig is too small to be the meshes', or it lasts over an hour.
    pub fn of_clip(&self, clip: &Clip) -> Result<Aabb> {
        let mut sampler = Sampler::for_every_frame(clip)?;
        let steps = ((clip.seconds() * 240.0).round() as usize).max(2);
        let (mut all, mut before) = (Aabb::EMPTY, None::<Aabb>);
        for step in 0..=steps {
            let (joints, floats) = sampler.at(clip.seconds() * step as f64 / steps as f64);
            let now = self.of_pose(joints, floats)?;
            if let Some(before) = before.replace(now).filter(|before| !before.is_empty()) {
                let change = (now.min - before.min).abs().max((now.max - before.max).abs());
                all = all.union(now.union(before).grown(change * 0.5));
            }
        }
        Ok(all)
    }
}

impl Region {
    /// A dual quaternion blend can leave the hull of the points `yⱼ` that each joint alone would give. It stays within
    /// `Σ wⱼ |yⱼ − y₀| / |q|` of the heaviest joint's `y₀`, and the summed rotation `q` is no shorter than `w₀`.
    fn bulging(&self, own: DualQuaternion, morphed: Vec3, joints: &[JointMatrix]) -> Result<Aabb> {
        let others = self.others.iter().map(|(entry, _)| entry.matrix(joints).map(DualQuaternion::from));
        let others = others.collect::<Result<smallvec::SmallVec<[_; 16]>>>()?;
        let stretched = |rest: Aabb| {
            let each = others.iter().chain([&own]).map(|entry| rest.grown(morphed).transformed(&entry.stretch));
            each.fold(Aabb::EMPTY, Aabb::union)
        };
        let (rigid, mut apart) = (own.rigid(), 0.0f32);
        for (other, (_, shared)) in others.iter().map(DualQuaternion::rigid).zip(&self.others) {
            let gaps =
                stretched(*shared).corners().map(|at| other.transform_point(at).distance(rigid.transform_point(at)));
            apart = gaps.into_iter().fold(apart, f32::max);
        }
        Ok(stretched(self.rest).transformed(&rigid).grown(Vec3::splat(apart * self.ratio)))
    }
}

fn regions(mesh: &Mesh, method: SkinMethod, limit: InfluenceLimit) -> Vec<Region> {
    #[derive(Default)]
    struct Found {
        boxes: BTreeMap<u16, Aabb>,
        morphs: BTreeMap<usize, Vec3>,
        ratio: f32,
    }
    let mut found = BTreeMap::<u16, Found>::new();
    for (vertex, &position) in mesh.positions().iter().enumerate() {
        let pulls = mesh.pulls(vertex, limit);
        // Each group is a region's joint, then the others that it must know of.
        for group in pulls.chunks(if method == SkinMethod::Linear { 1 } else { pulls.len() }) {
            let region = found.entry(group[0].joint).or_default();
            region.ratio = region.ratio.max(group[1..].iter().map(|pull| pull.weight).sum::<f32>() / group[0].weight);
            for pull in group {
                let grown = region.boxes.entry(pull.joint).or_insert(Aabb::EMPTY);
                *grown = grown.with(position);
            }
            for (index, target) in mesh.morphs().enumerate() {
                if let Some([by, ..]) = target.at(vertex) {
                    let reach = region.morphs.entry(index).or_default();
                    *reach = reach.max(by.abs());
                }
            }
        }
    }
    let (skin, weights) = (mesh.skin(), mesh.morph_weights());
    let entry_at = |entry: u16| Entry {
        joint: skin.joints[usize::from(entry)],
        inverse_bind: skin.inverse_binds[usize::from(entry)],
    };
    let region = |(entry, mut found): (u16, Found)| Region {
        entry: entry_at(entry),
        rest: found.boxes.remove(&entry).unwrap_or(Aabb::EMPTY),
        morphs: found.morphs.into_iter().map(|(index, reach)| (weights[index], reach)).collect(),
        others: found.boxes.into_iter().map(|(other, shared)| (entry_at(other), shared)).collect(),
        ratio: found.ratio,
    };
    found.into_iter().map(region).collect()
}
