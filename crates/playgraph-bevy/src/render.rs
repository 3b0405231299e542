//! Handing Bevy's renderer the matrices of joints that have no entities.

use bevy_app::App;
use bevy_asset::Assets;
use bevy_ecs::prelude::*;
use bevy_math::Mat4;
use bevy_mesh::skinning::{SkinnedMesh, SkinnedMeshInverseBindposes};
use bevy_pbr::{MeshRenderPlugin, SkinUniforms, extract_skins};
use bevy_render::{Extract, ExtractSchedule, RenderApp};
use bevy_transform::components::GlobalTransform;

use crate::Animator;
use crate::skin::PosedSkin;

pub(crate) fn install(app: &mut App) {
    if app.is_plugin_added::<MeshRenderPlugin>()
        && let Some(render) = app.get_sub_app_mut(RenderApp)
    {
        render.add_systems(ExtractSchedule, extract_posed_skins.after(extract_skins));
    }
}

/// Fills the room that Bevy has made for each visible skin. Materials, shadows and motion vectors all read from there.
fn extract_posed_skins(
    uniforms: Option<ResMut<SkinUniforms>>,
    skins: Extract<Query<(Entity, &PosedSkin, &SkinnedMesh)>>,
    animators: Extract<Query<&Animator>>,
    globals: Extract<Query<&GlobalTransform>>,
    bind_poses: Extract<Res<Assets<SkinnedMeshInverseBindposes>>>,
) {
    let Some(mut uniforms) = uniforms else { return };
    for (entity, posed, skin) in &skins {
        if let Some(first) = uniforms.skin_index(entity.into())
            && let Some(palette) = uniforms.current_staging_buffer.get_mut(first as usize..)
            && let Some(bind_poses) = bind_poses.get(&skin.inverse_bindposes)
            && let Ok(animator) = animators.get(posed.animator)
            && let Ok(model) = globals.get(posed.model)
        {
            for (entry, (matrix, bind_pose)) in
                palette.iter_mut().zip(bind_poses.iter()).enumerate().take(skin.joints.len())
            {
                if let Some(joint) = posed.joint(animator, entry) {
                    *matrix = Mat4::from(model.affine() * joint) * *bind_pose;
                }
            }
        }
    }
}
