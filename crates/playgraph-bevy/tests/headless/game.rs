//! A headless game with an asset folder of its own.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use bevy::asset::AssetLoadFailedEvent;
use bevy::camera::visibility::VisibilityPlugin;
use bevy::gltf::GltfPlugin;
use bevy::mesh::MeshPlugin;
use bevy::prelude::*;
use bevy::time::{TimePlugin, TimeUpdateStrategy};
use bevy::world_serialization::WorldSerializationPlugin;
use playgraph_bevy::{Animator, AnimatorGraph, GraphAsset, PlaygraphPlugin};
use serde_json::json;

const REPOSITORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
pub const MANNEQUIN: &str = "assets/mannequin.glb";
pub const HERO: &str = "graphs/hero.ron";

/// A file of the third-party test assets. Without it a test says that it skipped. In CI, it fails if `../shared` is there.
pub fn shared(name: &str) -> Option<Vec<u8>> {
    let path = PathBuf::from(REPOSITORY).join("../shared/assets").join(name);
    let bytes = std::fs::read(&path).ok();
    if bytes.is_none() {
        let has_folder = PathBuf::from(REPOSITORY).join("../shared").exists();
        assert!(std::env::var_os("CI").is_none() || !has_folder, "{} is missing", path.display());
        // The test runner hides what `eprintln!` prints for a test that passes.
        let notice = format!("skipped: {} is missing\n", path.display());
        std::io::Write::write_all(&mut std::io::stderr(), notice.as_bytes()).ok();
    }
    bytes
}

#[derive(Resource, Default)]
struct Failures(Vec<String>);

pub struct Game {
    pub app: App,
    folder: tempfile::TempDir,
}

impl Game {
    /// The folder has these files, the hero with its mannequin, and the [`puppet`].
    pub fn new(files: &[(&str, &[u8])]) -> Self {
        Self::with(files, PlaygraphPlugin::default(), GltfPlugin::default())
    }

    pub fn with(files: &[(&str, &[u8])], plugin: PlaygraphPlugin, gltf: GltfPlugin) -> Self {
        Self::with_more(files, plugin, gltf, |_| {})
    }

    /// `more` adds the game's other plugins.
    pub fn with_more(
        files: &[(&str, &[u8])],
        plugin: PlaygraphPlugin,
        gltf: GltfPlugin,
        more: impl FnOnce(&mut App),
    ) -> Self {
        let mut game = Self { app: App::new(), folder: tempfile::tempdir().unwrap() };
        for name in [MANNEQUIN, HERO] {
            game.save(name, std::fs::read(Path::new(REPOSITORY).join(name)).unwrap());
        }
        game.save("puppet.gltf", puppet(false));
        game.save("puppet.bin", puppet_buffer(2.0));
        game.save("puppet.ron", r#"Graph(rig: "puppet.gltf", root: Loop("slide"))"#);
        files.iter().for_each(|(name, bytes)| game.save(name, bytes));

        let file_path = game.folder.path().canonicalize().unwrap().to_str().unwrap().to_owned();
        let assets = AssetPlugin { file_path, watch_for_changes_override: Some(true), ..default() };
        let note = |mut failed: MessageReader<AssetLoadFailedEvent<GraphAsset>>, mut failures: ResMut<Failures>| {
            failures.0.extend(failed.read().map(|failure| failure.error.to_string()));
        };
        game.app
            .add_plugins((TaskPoolPlugin::default(), TimePlugin, TransformPlugin, assets, WorldSerializationPlugin))
            .add_plugins((ImagePlugin::default(), MeshPlugin, VisibilityPlugin, gltf, AnimationPlugin, plugin))
            .init_resource::<Failures>()
            .add_systems(Update, note);
        game.app.world_mut().resource_mut::<Time<Virtual>>().set_max_delta(Duration::from_secs(10));
        more(&mut game.app);
        game.app.finish();
        game.app.cleanup();
        game.step(0.0);
        game
    }

    pub fn save(&self, name: &str, bytes: impl AsRef<[u8]>) {
        let path = self.folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }

    pub fn load<A: Asset>(&self, path: &str) -> Handle<A> {
        self.app.world().resource::<AssetServer>().load(path.to_owned())
    }

    pub fn scene(&self, model: &str) -> WorldAssetRoot {
        WorldAssetRoot(self.load(&format!("{model}#Scene0")))
    }

    pub fn add(&mut self, bundle: impl Bundle) -> Entity {
        self.app.world_mut().spawn(bundle).id()
    }

    /// Spawns a character, and waits for its scene and graph with the clock stopped.
    pub fn spawn(&mut self, model: &str, graph: &str, extra: impl Bundle) -> Entity {
        let entity = self.add((self.scene(model), AnimatorGraph(self.load(graph)), extra));
        self.wait_for("the character", |game| game.has::<Animator>(entity) && game.has::<Children>(entity));
        entity
    }

    pub fn step(&mut self, seconds: f64) {
        self.app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f64(seconds))).update();
    }

    /// Runs frames of no length until something has loaded. The limit only keeps a failure from hanging.
    #[track_caller]
    pub fn wait_for(&mut self, what: &str, mut is_done: impl FnMut(&mut Self) -> bool) {
        let start = Instant::now();
        while !is_done(self) {
            let failures = &self.app.world().resource::<Failures>().0;
            assert!(start.elapsed() < Duration::from_secs(120), "{what} never came; failures: {failures:?}");
            std::thread::sleep(Duration::from_millis(10));
            self.step(0.0);
        }
    }

    #[track_caller]
    pub fn wait_for_failure(&mut self, with: &str) {
        self.wait_for(with, |game| game.app.world().resource::<Failures>().0.iter().any(|error| error.contains(with)));
    }

    pub fn has<C: Component>(&self, entity: Entity) -> bool {
        self.app.world().get::<C>(entity).is_some()
    }

    #[track_caller]
    pub fn get<C: Component>(&self, entity: Entity) -> &C {
        self.app.world().get(entity).unwrap()
    }

    pub fn entity(&mut self, entity: Entity) -> EntityWorldMut<'_> {
        self.app.world_mut().entity_mut(entity)
    }

    pub fn animator(&mut self, entity: Entity) -> Mut<'_, Animator> {
        self.app.world_mut().get_mut(entity).unwrap()
    }

    pub fn state(&self, entity: Entity) -> &str {
        self.get::<Animator>(entity).machine("body").unwrap().unwrap().state
    }

    /// Depth first.
    pub fn below(&self, entity: Entity) -> Vec<Entity> {
        let children = self.app.world().get::<Children>(entity).map_or(&[][..], |children| children);
        children.iter().flat_map(|&child| [vec![child], self.below(child)].concat()).collect()
    }

    pub fn find(&self, root: Entity, name: &str) -> Option<Entity> {
        let is_named = |&entity: &Entity| self.app.world().get::<Name>(entity).is_some_and(|own| own.as_str() == name);
        self.below(root).into_iter().find(is_named)
    }

    #[track_caller]
    pub fn position(&self, root: Entity, name: &str) -> Vec3 {
        self.get::<GlobalTransform>(self.find(root, name).unwrap()).translation()
    }

    /// Checks that two entities are in the same place, the same way round.
    #[track_caller]
    pub fn coincide(&self, a: Entity, b: Entity, within: f32) {
        let [at_a, at_b] = [a, b].map(|entity| self.get::<GlobalTransform>(entity).affine());
        let size = at_b.matrix3.x_axis.length().max(1.0);
        assert!(at_a.abs_diff_eq(at_b, within * size), "{:?}: {at_a} is not {at_b}", self.app.world().get::<Name>(a));
    }
}

#[track_caller]
pub fn near(got: Vec3, want: [f32; 3]) {
    assert!(got.abs_diff_eq(want.into(), 2e-3), "{got} is not {want:?}");
}

/// An unnamed node at a height of 1, over an `arm` with a `hand` 1 along Z and a `face`. In its one clip, `slide`, the
/// arm moves along X and the face's first morph goes to 1, over a second. `with_tail` adds a joint before the arm.
pub fn puppet(with_tail: bool) -> String {
    let accessor = |offset: usize, count: usize, kind: &str, max: &[f32]| {
        json!({"bufferView": 0, "byteOffset": 4 * offset, "componentType": 5126, "count": count, "type": kind,
            "min": vec![0.0; max.len()], "max": max})
    };
    let mut nodes = vec![
        json!({"translation": [0, 1, 0], "children": if with_tail { vec![4, 1] } else { vec![1] }}),
        json!({"name": "arm", "children": [2, 3]}),
        json!({"name": "hand", "translation": [0, 0, 1]}),
        json!({"name": "face", "mesh": 0}),
    ];
    nodes.extend(with_tail.then(|| json!({"name": "tail", "translation": [0, 0, -1]})));
    json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": nodes,
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "NORMAL": 0}, "targets": [{"POSITION": 0}, {"POSITION": 0}]}]}],
        "animations": [{
            "name": "slide",
            "samplers": [{"input": 1, "output": 2}, {"input": 1, "output": 3}],
            "channels": [
                {"sampler": 0, "target": {"node": 1, "path": "translation"}},
                {"sampler": 1, "target": {"node": 3, "path": "weights"}},
            ],
        }],
        "accessors": [
            accessor(0, 3, "VEC3", &[1.0; 3]),
            accessor(9, 2, "SCALAR", &[1.0]),
            accessor(11, 2, "VEC3", &[9.0; 3]),
            accessor(17, 4, "SCALAR", &[1.0]),
        ],
        "bufferViews": [{"buffer": 0, "byteLength": 84}],
        "buffers": [{"uri": "puppet.bin", "byteLength": 84}],
    })
    .to_string()
}

pub fn puppet_buffer(reach: f32) -> Vec<u8> {
    let triangle = [1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0];
    let numbers = [&triangle[..], &[0.0, 1.0], &[0.0, 0.0, 0.0, reach, 0.0, 0.0], &[0.0, 0.0, 1.0, 0.0]].concat();
    numbers.into_iter().flat_map(f32::to_le_bytes).collect()
}
