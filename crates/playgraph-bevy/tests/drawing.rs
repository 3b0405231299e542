//! What Bevy's renderer is given for joints without entities. It needs a GPU, or Mesa's software one, and no display.

use std::time::{Duration, Instant};

use bevy::camera::RenderTarget;
use bevy::log::LogPlugin;
use bevy::mesh::skinning::SkinnedMesh;
use bevy::pbr::SkinUniforms;
use bevy::prelude::*;
use bevy::render::RenderApp;
use bevy::render::pipelined_rendering::PipelinedRenderingPlugin;
use bevy::render::render_resource::TextureFormat;
use bevy::time::TimeUpdateStrategy;
use bevy::winit::WinitPlugin;
use playgraph_bevy::{Animator, AnimatorGraph, NoJointEntities, PlaygraphPlugin};

fn app() -> App {
    let assets = AssetPlugin { file_path: "../..".into(), watch_for_changes_override: Some(false), ..default() };
    let plugins = DefaultPlugins.set(assets).set(WindowPlugin { primary_window: None, ..default() });
    let mut app = App::new();
    app.add_plugins(plugins.disable::<WinitPlugin>().disable::<PipelinedRenderingPlugin>().disable::<LogPlugin>())
        .add_plugins(PlaygraphPlugin::default())
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::ZERO));
    app.finish();
    app.cleanup();
    app
}

/// The matrices that the GPU will skin each mesh with.
fn palettes(app: &mut App) -> Vec<Vec<Mat4>> {
    let mut skins = app.world_mut().query::<(Entity, &SkinnedMesh)>();
    let uniforms = app.sub_app(RenderApp).world().resource::<SkinUniforms>();
    let palette = |(mesh, skin): (Entity, &SkinnedMesh)| {
        Some(
            uniforms.current_staging_buffer[uniforms.skin_index(mesh.into())? as usize..][..skin.joints.len()].to_vec(),
        )
    };
    skins.iter(app.world()).filter_map(palette).collect()
}

#[test]
fn the_renderer_gets_the_same_matrices_with_and_without_joint_entities() {
    // Bevy panics if it finds no adapter.
    let Ok(mut app) = std::panic::catch_unwind(app) else {
        assert!(std::env::var_os("CI").is_none(), "there is no GPU");
        return std::io::Write::write_all(&mut std::io::stderr(), b"skipped: there is no GPU\n").unwrap();
    };
    let world = app.world_mut();
    let image = Image::new_target_texture(64, 64, TextureFormat::Rgba8UnormSrgb, None);
    let target = RenderTarget::from(world.resource_mut::<Assets<Image>>().add(image));
    let view = (Transform::from_xyz(1.0, 1.0, 6.0), bevy::core_pipeline::tonemapping::Tonemapping::None);
    world.spawn((Camera3d::default(), target, view));
    let assets = world.resource::<AssetServer>();
    let hero = (
        WorldAssetRoot(assets.load("assets/mannequin.glb#Scene0")),
        AnimatorGraph(assets.load("graphs/hero.ron")),
        Transform::from_xyz(1.0, 0.0, -1.0).with_rotation(Quat::from_rotation_y(1.0)),
    );
    let heroes = [world.spawn(hero.clone()).id(), world.spawn((hero, NoJointEntities)).id()];

    let start = Instant::now();
    while app.world().get::<Animator>(heroes[1]).is_none() || palettes(&mut app).len() < 2 {
        assert!(start.elapsed() < Duration::from_secs(300), "the heroes never showed");
        app.update();
    }
    let mut before = palettes(&mut app).remove(0);
    heroes.iter().for_each(|&hero| app.world_mut().get_mut::<Animator>(hero).unwrap().set("speed", 3.0).unwrap());
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(100)));
    for _ in 0..3 {
        app.update();
        let alike = |a: &[Mat4], b: &[Mat4]| a.iter().zip(b).all(|(a, b)| a.abs_diff_eq(*b, 1e-4));
        let palettes = palettes(&mut app);
        assert!(palettes.len() >= 2 && palettes.iter().all(|palette| alike(palette, &palettes[0])));
        assert!(!alike(&palettes[0], &before));
        before.clone_from(&palettes[0]);
    }
}
