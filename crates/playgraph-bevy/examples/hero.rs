//! A keyboard-driven hero in a crowd. Save `graphs/hero.ron` while it runs to see the change.
//!
//! `cargo run --release --features window --example hero -- [CROWD SIZE]`
//!
//! W walks, A and D turn, Shift runs, C crouches; Space jumps, J attacks, K rolls, E waves.

use std::f32::consts::TAU;

use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::log::{DEFAULT_FILTER, LogPlugin};
use bevy::prelude::*;
use playgraph_bevy::playgraph::EventKind;
use playgraph_bevy::{Animator, AnimatorGraph, ApplyRootMotion, GraphEvent, NoJointEntities, PlaygraphPlugin, Socket};

#[derive(Resource)]
struct CrowdSize(usize);

#[derive(Component, Default)]
struct Hero {
    /// In metres a second, while in the air.
    rising: f32,
}

/// Walks round the origin.
#[derive(Component)]
struct Walker;

fn main() -> Result<AppExit> {
    let size = std::env::args().nth(1).map_or(Ok(600), |size| size.parse());
    let assets = AssetPlugin { file_path: "../..".into(), ..default() };
    // The asset folder is the whole repository, and the watcher would remark on every build.
    let log = LogPlugin { filter: format!("{DEFAULT_FILTER},notify=warn"), ..default() };
    Ok(App::new()
        // A saved graph may lack a parameter that a system sets, which by default would be a panic.
        .set_error_handler(bevy::ecs::error::warn)
        .add_plugins(DefaultPlugins.set(assets).set(log))
        .add_plugins(PlaygraphPlugin::default())
        .insert_resource(CrowdSize(size.map_err(|_| "the crowd's size has to be a whole number")?))
        .add_systems(Startup, (spawn_stage, spawn_characters))
        .add_systems(Update, (start_walkers, steer_walkers, steer_hero, move_characters, follow_hero).chain())
        .run())
}

fn spawn_stage(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    commands.spawn((Camera3d::default(), Tonemapping::AcesFitted));
    let sun = DirectionalLight { shadow_maps_enabled: true, illuminance: 5000.0, ..default() };
    commands.spawn((sun, Transform::from_xyz(-2.0, 4.0, -3.0).looking_at(Vec3::ZERO, Vec3::Y)));
    let ground = meshes.add(Plane3d::new(Vec3::Y, Vec2::splat(200.0)));
    commands.spawn((Mesh3d(ground), MeshMaterial3d(materials.add(Color::srgb(0.4, 0.5, 0.4)))));
}

fn spawn_characters(mut commands: Commands, assets: Res<AssetServer>, crowd: Res<CrowdSize>) {
    let mannequin = (
        WorldAssetRoot(assets.load("assets/mannequin.glb#Scene0")),
        AnimatorGraph(assets.load("graphs/hero.ron")),
        ApplyRootMotion,
    );
    commands.spawn((Hero::default(), mannequin.clone())).observe(land_blow).observe(take_off);

    let ball = Mesh3d(assets.add(Sphere::new(0.1).into()));
    let gold = MeshMaterial3d(assets.add(StandardMaterial::from(Color::srgb(1.0, 0.7, 0.1))));
    for index in 0..crowd.0 {
        let outward = Quat::from_rotation_y(index as f32 * 0.381_966 * TAU);
        let place = Transform::from_translation(outward * Vec3::X * (6.0 + 1.5 * index as f32).sqrt());
        let mut walker = commands.spawn((Walker, mannequin.clone(), NoJointEntities, place));
        if index % 3 == 0 {
            walker.with_child((Socket::new("hand.R"), ball.clone(), gold.clone()));
        }
    }
}

fn start_walkers(mut walkers: Query<&mut Animator, (With<Walker>, Added<Animator>)>) -> Result {
    for mut walker in &mut walkers {
        let (root, seed) = (walker.root(), walker.seed_fraction());
        walker.set_undamped("speed", 0.8 + 2.7 * seed * seed)?;
        walker.restart(root, seed)?;
    }
    Ok(())
}

fn steer_walkers(mut walkers: Query<&mut Transform, With<Walker>>) {
    for mut walker in &mut walkers {
        walker.rotation = Quat::from_rotation_y(-walker.translation.z.atan2(walker.translation.x));
    }
}

fn steer_hero(
    keys: Res<ButtonInput<KeyCode>>,
    time: Res<Time>,
    hero: Single<(&mut Hero, &mut Animator, &mut Transform)>,
) -> Result {
    let (mut hero, mut animator, mut transform) = hero.into_inner();
    let held = |key| f32::from(keys.pressed(key));
    let pace = if keys.pressed(KeyCode::KeyC) { 1.0 } else { 1.5 + 2.0 * held(KeyCode::ShiftLeft) };
    animator.set("speed", pace * held(KeyCode::KeyW))?;
    animator.set("crouching", keys.pressed(KeyCode::KeyC))?;
    for (key, trigger) in [(KeyCode::Space, "jump"), (KeyCode::KeyJ, "attack"), (KeyCode::KeyK, "roll")] {
        if keys.just_pressed(key) {
            animator.fire(trigger)?;
        }
    }
    if keys.just_pressed(KeyCode::KeyE) {
        animator.play("gesture", "wave")?;
    }
    transform.rotate_y(3.0 * (held(KeyCode::KeyA) - held(KeyCode::KeyD)) * time.delta_secs());
    transform.translation.y = (transform.translation.y + hero.rising * time.delta_secs()).max(0.0);
    hero.rising = if transform.translation.y > 0.0 { hero.rising - 12.0 * time.delta_secs() } else { 0.0 };
    Ok(animator.set("grounded", transform.translation.y == 0.0)?)
}

/// The walks are in place, so the game moves them; a roll moves itself by root motion.
fn move_characters(time: Res<Time>, mut characters: Query<(&Animator, &mut Transform)>) -> Result {
    for (animator, mut transform) in &mut characters {
        if animator.machine("body")?.is_some_and(|body| ["move", "jump", "fall", "land"].contains(&body.state)) {
            // glTF characters face +Z.
            let ahead = transform.local_z() * animator.get::<f32>("speed")?;
            transform.translation += ahead * time.delta_secs();
        }
    }
    Ok(())
}

fn follow_hero(
    hero: Single<&Transform, With<Hero>>,
    mut camera: Single<&mut Transform, (With<Camera>, Without<Hero>)>,
) {
    let feet = hero.translation.with_y(0.0);
    let eye = feet + hero.rotation * Vec3::new(-1.5, 2.6, -4.0);
    **camera = Transform::from_translation(eye).looking_at(feet + Vec3::Y * 1.2, Vec3::Y);
}

fn take_off(event: On<GraphEvent>, mut hero: Single<&mut Hero>) {
    if event.name() == "take_off" {
        hero.rising = 4.5;
    }
}

fn land_blow(
    event: On<GraphEvent>,
    hero: Single<&Transform, With<Hero>>,
    mut walkers: Query<(&mut Animator, &Transform), With<Walker>>,
) -> Result {
    if event.kind() == EventKind::Open && event.name() == "hit" {
        let fist = hero.transform_point(Vec3::Z * 0.8);
        for (mut walker, _) in walkers.iter_mut().filter(|(_, at)| at.translation.distance(fist) < 1.0) {
            walker.set("dead", true)?;
        }
    }
    Ok(())
}
