//! Skinned meshes whose joints have no entities, and their bounds.

use bevy_asset::Assets;
use bevy_camera::primitives::Aabb;
use bevy_ecs::prelude::*;
use bevy_math::{Affine3A, Vec3A};
use bevy_mesh::skinning::{SkinnedMesh, SkinnedMeshInverseBindposes};
use bevy_mesh::{Mesh, Mesh3d};
use bevy_transform::components::GlobalTransform;

use crate::{Animator, convert};

#[derive(Component)]
pub(crate) struct PosedSkin {
    pub animator: Entity,
    pub model: Entity,
    /// For each of the skin's joints, its index in the rig. One that the rig lacks keeps its entity.
    pub joints: Vec<Option<usize>>,
    /// Whether Bevy was fitting the mesh's box to its pose.
    pub has_bounds: bool,
}

impl PosedSkin {
    /// The model-space matrix of one of the skin's joints.
    #[inline]
    pub fn joint(&self, animator: &Animator, entry: usize) -> Option<Affine3A> {
        animator.shown_matrices().get((*self.joints.get(entry)?)?).map(convert::affine)
    }
}

/// Fits each box to the pose, as Bevy does for joints with entities, so that culling does not cut off a fallen body.
pub(crate) fn update_bounds(
    meshes: Option<Res<Assets<Mesh>>>,
    bind_poses: Option<Res<Assets<SkinnedMeshInverseBindposes>>>,
    animators: Query<&Animator>,
    globals: Query<&GlobalTransform>,
    mut skins: Query<(&PosedSkin, &SkinnedMesh, &Mesh3d, &GlobalTransform, &mut Aabb)>,
) {
    let (Some(meshes), Some(bind_poses)) = (meshes, bind_poses) else { return };
    skins.par_iter_mut().for_each(|(posed, skin, mesh, world_from_mesh, mut aabb)| {
        let fit = || {
            let bounds = meshes.get(mesh).filter(|_| posed.has_bounds)?.skinned_mesh_bounds()?;
            let (animator, bind_poses) =
                (animators.get(posed.animator).ok()?, bind_poses.get(&skin.inverse_bindposes)?);
            let mesh_from_world = world_from_mesh.affine().inverse();
            let mesh_from_model = mesh_from_world * globals.get(posed.model).ok()?.affine();
            let (mut low, mut high) = (Vec3A::INFINITY, Vec3A::NEG_INFINITY);
            for (entry, part) in bounds.iter() {
                let entry = usize::from(entry.0);
                let joint = match posed.joint(animator, entry) {
                    Some(joint) => mesh_from_model * joint,
                    None => mesh_from_world * globals.get(*skin.joints.get(entry)?).ok()?.affine(),
                };
                let matrix = joint * Affine3A::from_mat4(*bind_poses.get(entry)?);
                let center = matrix.transform_point3a(part.center.into());
                let reach = matrix.matrix3.abs() * Vec3A::from(part.half_size);
                (low, high) = (low.min(center - reach), high.max(center + reach));
            }
            (low.is_finite() && high.is_finite()).then(|| Aabb::from_min_max(low.into(), high.into()))
        };
        if let Some(fitted) = fit() {
            aabb.set_if_neq(fitted);
        }
    });
}
