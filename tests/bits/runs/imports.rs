//! Runs that read a model, and play each of its clips.

use playgraph::{BundleSettings, Character, ClipSettings, Graph, Model, Result, Scheduler, Storage};

use super::{Run, Sums, files};

pub fn runs() -> Vec<Run> {
    vec![
        Run::new("gltf", |with| {
            let model = files::loader().load_model("mannequin.glb")?;
            played("gltf", &model, if with { usize::MAX } else { 0 }, &ClipSettings::new())
        }),
        Run::new("loose_tolerance", |with| {
            let model = files::loader().load_model("mannequin.glb")?;
            played(
                "loose_tolerance",
                &model,
                usize::MAX,
                &ClipSettings::new().tolerance(if with { 0.01 } else { 0.001 }),
            )
        }),
        Run::new("compact", |with| {
            let (model, storage) =
                (files::loader().load_model("mannequin.glb")?, if with { Storage::Compact } else { Storage::Fast });
            played("compact", &model, usize::MAX, &ClipSettings::new().storage(storage))
        }),
        Run::new("bundle", |with| {
            let written = files::loader().bundle("state-v1.ron", &BundleSettings::new().meshes(with))?.bytes;
            let kept =
                files::loader().open_bundle_bytes(include_bytes!("../../samples/bundle-v1.playgraph"))?.graph()?;
            Sums::at_every_level("bundle", |level, sums| {
                sums.floats(&Vec::from_iter(written.iter().map(|&byte| f32::from(byte))));
                let mut scheduler = Scheduler::new().with_simd(level);
                let graph = scheduler.add(Graph::new());
                scheduler[graph].spawn(&kept);
                for _ in 0..24 {
                    scheduler.update(0.043)?;
                    sums.character(&scheduler[graph].characters()[0]);
                }
                Ok(())
            })
        }),
        import("gltf_spline", |with| files::arm_glb(if with { "CUBICSPLINE" } else { "LINEAR" })),
        import("bvh_euler_angles", |with| {
            files::stride_bvh(if with { "Zrotation Xrotation Yrotation" } else { "Xrotation Zrotation Yrotation" })
                .into_bytes()
        }),
        #[cfg(feature = "fbx")]
        import("fbx_euler_angles", |with| files::arm_fbx(if with { 4 } else { 0 }).into_bytes()),
    ]
}

fn import(name: &'static str, file: fn(bool) -> Vec<u8>) -> Run {
    Run::new(name, move |with| played(name, &Model::from_bytes(&file(with))?, 1, &ClipSettings::new()))
}

/// All that was read, and the first `clips` clips as they play.
fn played(name: &str, model: &Model, clips: usize, settings: &ClipSettings) -> Result<Sums> {
    let clips = model.raw_clips().iter().take(clips).map(|raw| model.clip_for(model.rig(), &raw.name, settings));
    let clips = clips.collect::<Result<Vec<_>>>()?;
    Sums::at_every_level(name, |level, sums| {
        sums.matrices(model.rig().rest_matrices());
        for track in model.raw_clips().iter().flat_map(|clip| &clip.tracks) {
            sums.floats(&track.times);
            sums.floats(&track.values);
        }
        for mesh in model.meshes() {
            mesh.positions().iter().chain(mesh.normals()).for_each(|vector| sums.floats(&vector.to_array()));
            sums.matrices(mesh.skin().inverse_binds());
        }
        let mut scheduler = Scheduler::new().with_simd(level);
        let graph = scheduler.add(Graph::new());
        clips.iter().for_each(|clip| _ = scheduler[graph].insert(Character::looping(clip)));
        for _ in 0..24 {
            scheduler.update(0.043)?;
            scheduler[graph].characters().iter().for_each(|character| sums.character(character));
        }
        Ok(())
    })
}
