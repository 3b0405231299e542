//! The two-clip crowd against bevy_animation: whole frames of a headless app, with transform propagation.
//!
//! `cargo bench --bench crowd -- MODEL CLIP CLIP [--moving]`. With `--moving`, every character's own transform changes
//! on every frame. Bevy gets a compute thread for each processor that the process may use.

use std::path::Path;
use std::time::{Duration, Instant};

use bevy::gltf::GltfPlugin;
use bevy::mesh::MeshPlugin;
use bevy::prelude::*;
use bevy::tasks::{ComputeTaskPool, TaskPoolBuilder};
use bevy::time::{TimePlugin, TimeUpdateStrategy};
use bevy::world_serialization::WorldSerializationPlugin;
use playgraph_bevy::playgraph::{GraphDef, Model, NodeDef, Rig};
use playgraph_bevy::{Animator, AnimatorGraph, GraphAsset, NoJointEntities, PlaygraphPlugin};

const CHARACTERS: usize = 600;
const WARM_UP: usize = 30;
const ROUNDS: usize = 20;
const FRAMES_IN_A_ROUND: usize = 10;
/// In metres, between any two contenders' joints.
const AGREEMENT: f32 = 0.005;

#[derive(Clone, Copy, PartialEq)]
enum Contender {
    Bevy,
    WithEntities,
    WithoutEntities,
}

struct Crowd {
    app: App,
    characters: Vec<Entity>,
    frame_seconds: Vec<f64>,
}

struct Setup<'a> {
    path: &'a Path,
    clips: [&'a str; 2],
    seconds: [f32; 2],
    def: GraphDef,
    is_moving: bool,
}

fn main() -> Result {
    let (flags, args): (Vec<_>, Vec<_>) = std::env::args().skip(1).partition(|arg| arg.starts_with("--"));
    let [path, first, second] = &args[..] else { return Err("usage: crowd MODEL CLIP CLIP [--moving]".into()) };
    let model = Model::load(path)?;
    let input = |clip: &str| Ok::<_, BevyError>((0.5, NodeDef::looping(&model.clip(clip)?).named(clip)));
    let def = GraphDef::builder(model.rig()).build(NodeDef::mixer([input(first)?, input(second)?]))?;
    let seconds = [model.clip(first)?.seconds() as f32, model.clip(second)?.seconds() as f32];
    let is_moving = flags.iter().any(|flag| flag == "--moving");
    let setup = Setup { path: &Path::new(path).canonicalize()?, clips: [first, second], seconds, def, is_moving };
    let threads = std::thread::available_parallelism()?.get();
    ComputeTaskPool::get_or_init(|| TaskPoolBuilder::new().num_threads(threads).build());

    let mut crowds = Vec::new();
    for contender in [Contender::Bevy, Contender::WithEntities, Contender::WithoutEntities] {
        crowds.push(Crowd::new(contender, &setup)?);
    }
    crowds.iter_mut().for_each(|crowd| (0..WARM_UP).for_each(|_| crowd.app.update()));
    for _ in 0..ROUNDS {
        crowds.iter_mut().for_each(|crowd| (0..FRAMES_IN_A_ROUND).for_each(|_| crowd.time_frame()));
    }

    let rig = model.rig();
    let bones = rig.joints().filter(|&joint| rig.raw_joint(joint).is_bone).count();
    println!("{CHARACTERS} characters of {bones} joints, {threads} threads, moving: {is_moving}");
    let (peer, expected) = (crowds[0].median_seconds(), crowds[0].positions(rig)?);
    for (crowd, name) in crowds.iter_mut().zip(["bevy_animation", "with entities", "without entities"]) {
        let apart = crowd.positions(rig)?.iter().zip(&expected).map(|(a, b)| a.distance(*b)).max_by(f32::total_cmp);
        let (apart, seconds) = (apart.unwrap_or(f32::NAN), crowd.median_seconds());
        let (ms, ns, ratio) = (seconds * 1e3, seconds * 1e9 / (CHARACTERS * bones) as f64, peer / seconds);
        println!("{name:17} {ms:7.2} ms {ns:7.1} ns a joint {ratio:6.1} times  within {:.2} mm", apart * 1e3);
        assert!(apart < AGREEMENT, "the poses disagree");
    }
    Ok(())
}

/// Evenly spread, and unrelated between the clips.
fn phase(character: usize, clip: usize) -> f32 {
    (character as f32 * [0.618_034, 0.414_214][clip]).fract()
}

impl Crowd {
    /// Every app has Bevy's animation plugin, as a game with `DefaultPlugins` does.
    fn new(contender: Contender, setup: &Setup) -> Result<Self> {
        let file_path = setup.path.parent().ok_or("the model has no folder")?.to_string_lossy().into_owned();
        let file = setup.path.file_name().ok_or("the model has no name")?.to_string_lossy().into_owned();
        let assets = AssetPlugin { file_path, watch_for_changes_override: Some(false), ..default() };
        let mut app = App::new();
        app.add_plugins((TaskPoolPlugin::default(), TimePlugin, TransformPlugin, assets, WorldSerializationPlugin))
            .add_plugins((ImagePlugin::default(), MeshPlugin, GltfPlugin::default(), AnimationPlugin))
            .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::ZERO));
        if contender != Contender::Bevy {
            app.add_plugins(PlaygraphPlugin::default());
        }
        app.finish();
        app.cleanup();

        let server = app.world().resource::<AssetServer>().clone();
        let gltf: Handle<Gltf> = server.load(file);
        while !app.world().resource::<Assets<Gltf>>().contains(&gltf) {
            if let bevy::asset::LoadState::Failed(error) = server.load_state(&gltf) {
                return Err(error.into());
            }
            std::thread::sleep(Duration::from_millis(10));
            app.update();
        }
        let loaded = app.world().resource::<Assets<Gltf>>().get(&gltf).ok_or("the model has gone")?;
        let (scene, clips) = (loaded.scenes[0].clone(), setup.clips.map(|name| loaded.named_animations[name].clone()));
        let place = |index: usize| Transform::from_xyz((index % 25) as f32, 0.0, (index / 25) as f32);
        let characters =
            (0..CHARACTERS).map(|index| app.world_mut().spawn((WorldAssetRoot(scene.clone()), place(index))).id());
        let mut crowd = Self { characters: characters.collect(), app, frame_seconds: Vec::new() };
        crowd.app.update();
        if contender == Contender::Bevy {
            crowd.play_in_bevy(setup, clips);
        } else {
            crowd.play_in_playgraph(setup, contender == Contender::WithoutEntities)?;
        }
        (0..3).for_each(|_| crowd.app.update());
        if setup.is_moving {
            crowd.app.add_systems(Update, |mut walkers: Query<&mut Transform, With<WorldAssetRoot>>| {
                walkers.iter_mut().for_each(|mut walker| walker.translation.z += 0.02);
            });
        }
        crowd.app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f64(1.0 / 60.0)));
        Ok(crowd)
    }

    fn play_in_bevy(&mut self, setup: &Setup, clips: [Handle<AnimationClip>; 2]) {
        let (graph, nodes) = AnimationGraph::from_clips(clips);
        let graph = self.app.world_mut().resource_mut::<Assets<AnimationGraph>>().add(graph);
        for (index, &character) in self.characters.iter().enumerate() {
            for entity in below(self.app.world(), character) {
                let mut entity = self.app.world_mut().entity_mut(entity);
                let Some(mut player) = entity.get_mut::<AnimationPlayer>() else { continue };
                for (clip, &node) in nodes.iter().enumerate() {
                    let seconds = phase(index, clip) * setup.seconds[clip];
                    player.play(node).repeat().set_weight(0.5).set_seek_time(seconds);
                }
                entity.insert(AnimationGraphHandle(graph.clone()));
            }
        }
    }

    fn play_in_playgraph(&mut self, setup: &Setup, prune: bool) -> Result {
        let graph = self.app.world_mut().resource_mut::<Assets<GraphAsset>>().add(GraphAsset::new(setup.def.clone()));
        for &character in &self.characters {
            let mut character = self.app.world_mut().entity_mut(character);
            character.insert(AnimatorGraph(graph.clone()));
            if prune {
                character.insert(NoJointEntities);
            }
        }
        self.app.update();
        for (index, &character) in self.characters.iter().enumerate() {
            let mut animator = self.app.world_mut().get_mut::<Animator>(character).ok_or("no animator")?;
            for (clip, name) in setup.clips.into_iter().enumerate() {
                animator.seek(name, phase(index, clip) * setup.seconds[clip])?;
            }
        }
        Ok(())
    }

    fn time_frame(&mut self) {
        let start = Instant::now();
        self.app.update();
        self.frame_seconds.push(start.elapsed().as_secs_f64());
    }

    fn median_seconds(&mut self) -> f64 {
        self.frame_seconds.sort_by(f64::total_cmp);
        self.frame_seconds[self.frame_seconds.len() / 2]
    }

    /// Every bone of every character in the world: from its entity or, in a crowd without those, from the pose.
    fn positions(&self, rig: &Rig) -> Result<Vec<Vec3>> {
        let (world, mut positions) = (self.app.world(), Vec::new());
        for &character in &self.characters {
            let (entities, character) = (below(world, character), world.entity(character));
            for joint in rig.joints().filter(|&joint| rig.raw_joint(joint).is_bone) {
                let name = rig.joint_name(joint);
                let (entity, offset) = match character.get::<Animator>() {
                    Some(animator) if character.contains::<NoJointEntities>() => {
                        (character.id(), animator.joint_transform(name)?.translation)
                    }
                    _ => {
                        let is_it =
                            |&&entity: &&Entity| world.get::<Name>(entity).is_some_and(|own| own.as_str() == name);
                        (
                            *entities.iter().find(is_it).ok_or_else(|| format!("no entity is named `{name}`"))?,
                            Vec3::ZERO,
                        )
                    }
                };
                positions.push(world.get::<GlobalTransform>(entity).ok_or("no transform")?.transform_point(offset));
            }
        }
        Ok(positions)
    }
}

fn below(world: &World, entity: Entity) -> Vec<Entity> {
    let children = world.get::<Children>(entity).map_or(&[][..], |children| children);
    children.iter().flat_map(|&child| [vec![child], below(world, child)].concat()).collect()
}
