//! Runs that turn the mannequin's pose into palettes, vertices, bounds, baked maps and muscles.

use playgraph::glam::Vec3;
use playgraph::{
    Avatar, BakeSettings, BakedMap, Character, DualQuaternion, JointMatrix, MapKind, MeshBounds, MeshSet, Model,
    Result, SkinMethod, SkinSettings, SkinnedVertices, Skinner,
};

use super::files::loader;
use super::{Run, Sums};

pub fn runs() -> Vec<Run> {
    vec![
        posed("palette_matrices", |model, character, _, sums| {
            let mut bytes = vec![0; 4096];
            let length =
                model.meshes()[0].skin().write_palette::<JointMatrix>(character.joint_matrices(), &mut bytes)?;
            sums.bytes(&bytes[..length]);
            Ok(())
        }),
        posed("palette_duals", |model, character, _, sums| {
            let mut bytes = vec![0; 4096];
            let length =
                model.meshes()[0].skin().write_palette::<DualQuaternion>(character.joint_matrices(), &mut bytes)?;
            sums.bytes(&bytes[..length]);
            Ok(())
        }),
        posed("skinning_linear", vertices),
        posed("skinning_duals", |model, character, settings, sums| {
            vertices(model, character, settings.method(SkinMethod::DualQuaternion), sums)
        }),
        posed("bounds", |model, character, settings, sums| {
            let bounds = MeshBounds::new(&MeshSet::new(model.meshes(), settings.method(SkinMethod::DualQuaternion)));
            let bounds = bounds.of_pose(character.joint_matrices(), character.floats())?;
            sums.floats([bounds.min.to_array(), bounds.max.to_array()].as_flattened());
            Ok(())
        }),
        posed("muscles", |model, character, _, sums| {
            let avatar = Avatar::new(model.rig())?;
            let mut locals = avatar.rest_pose();
            avatar.write_pose(&avatar.read_matrices(character.joint_matrices())?, &mut locals)?;
            locals.iter().for_each(|&local| sums.matrices(&[local.into()]));
            Ok(())
        }),
        Run::new("baked_maps", |with| {
            let model = loader().load_model("mannequin.glb")?;
            let clips = [model.clip(if with { "punch" } else { "hit" })?, model.clip("run")?];
            Sums::at_every_level("baked_maps", |level, sums| {
                let set = MeshSet::new(model.meshes(), SkinSettings::new().simd(level));
                [MapKind::Vertices, MapKind::Joints].into_iter().try_for_each(|kind| {
                    let map = BakedMap::bake(&set, &clips, &BakeSettings::new(kind).frames_per_second(5.0))?;
                    sums.bytes(&map.to_ktx2());
                    Ok(())
                })
            })
        }),
    ]
}

/// Hashes only what `read` makes of a few poses with morphs. In the control, the character stays at its first pose.
fn posed(name: &'static str, read: fn(&Model, &Character, SkinSettings, &mut Sums) -> Result<()>) -> Run {
    Run::new(name, move |with| {
        let model = loader().load_model("mannequin.glb")?;
        let clip = model.clip("wave")?;
        Sums::at_every_level(name, |level, sums| {
            let mut character = Character::looping(&clip);
            (0..4).try_for_each(|_| {
                character.step(if with { 0.37 } else { 0.0 })?;
                read(&model, &character, SkinSettings::new().simd(level), sums)
            })
        })
    })
}

fn vertices(model: &Model, character: &Character, settings: SkinSettings, sums: &mut Sums) -> Result<()> {
    for mesh in model.meshes() {
        let [mut positions, mut normals] = [(); 2].map(|()| vec![Vec3::ZERO; mesh.positions().len()]);
        let out = SkinnedVertices::new(&mut positions).normals(&mut normals);
        Skinner::new(mesh, settings).skin_parallel(character.joint_matrices(), character.floats(), out)?;
        positions.iter().chain(&normals).for_each(|vector| sums.floats(&vector.to_array()));
    }
    Ok(())
}
