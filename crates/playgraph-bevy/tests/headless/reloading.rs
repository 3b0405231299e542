//! Saving files under a running game, through Bevy's own file watcher.

use bevy::prelude::*;
use playgraph_bevy::{Animator, AnimatorGraph, NoJointEntities, Socket};

use crate::game::{Game, HERO, MANNEQUIN, near, puppet, puppet_buffer};

fn has_param(game: &Game, entity: Entity, name: &str) -> bool {
    game.get::<Animator>(entity).param::<f32>(name).is_ok()
}

fn including(file: &str, param: &str) -> String {
    format!(r#"Graph(include: ["{file}"], params: {{ "{param}": Float(0) }})"#)
}

#[test]
fn saving_the_graph_keeps_parameters_state_and_pose() {
    let mut game = Game::new(&[("mine.ron", including(HERO, "first").as_bytes())]);
    let hero = game.spawn(MANNEQUIN, "mine.ron", ());
    game.animator(hero).set("aim_pitch", 12.0).unwrap();
    game.animator(hero).fire("roll").unwrap();
    game.step(0.4);
    let head = game.position(hero, "head");
    game.save("mine.ron", including(HERO, "second"));
    game.wait_for("the new graph", |game| {
        near(game.position(hero, "head"), head.into());
        has_param(game, hero, "second")
    });
    assert_eq!((game.state(hero), game.get::<Animator>(hero).get::<f32>("aim_pitch").unwrap()), ("roll", 12.0));
}

#[test]
fn saving_an_included_file_reloads() {
    let (outer, inner) = (including("../b/inner.ron", "outer"), including("./../puppet.ron", "first"));
    let mut game = Game::new(&[("a/outer.ron", outer.as_bytes()), ("b/inner.ron", inner.as_bytes())]);
    let puppet = game.spawn("puppet.gltf", "a/outer.ron", ());
    game.save("b/inner.ron", including("../puppet.ron", "second"));
    game.wait_for("the new include", |game| has_param(game, puppet, "second"));
}

#[test]
fn saving_a_buffer_reloads_the_clips() {
    let mut game = Game::new(&[]);
    let puppet = game.spawn("puppet.gltf", "puppet.ron", ());
    game.step(0.5);
    game.save("puppet.bin", puppet_buffer(8.0));
    game.wait_for("the new clip", |game| game.position(puppet, "arm").x > 1.1);
    near(game.position(puppet, "arm"), [4.0, 1.0, 0.0]);
}

#[test]
fn saving_a_model_with_other_joints_binds_again() {
    let mut game = Game::new(&[]);
    let full = game.spawn("puppet.gltf", "puppet.ron", ());
    let lean = game.spawn("puppet.gltf", "puppet.ron", NoJointEntities);
    game.add((Socket::new("hand"), Name::new("grip"), ChildOf(lean)));
    game.step(0.25);
    game.save("puppet.gltf", puppet(true));
    game.wait_for("the tail", |game| {
        [full, lean].into_iter().for_each(|puppet| near(game.position(puppet, "face"), [0.5, 1.0, 0.0]));
        game.find(full, "tail").is_some() && game.get::<Animator>(lean).rig().joint("tail").is_ok()
    });
    game.step(0.25);
    near(game.position(full, "hand"), [1.0, 1.0, 1.0]);
    near(game.position(lean, "grip"), [1.0, 1.0, 1.0]);
    near(game.position(lean, "face"), [1.0, 1.0, 0.0]);
    assert_eq!(game.find(lean, "tail"), None);
}

#[test]
fn a_broken_file_leaves_the_old_graph_running_and_spawning() {
    let mut game = Game::new(&[]);
    let old = game.spawn("puppet.gltf", "puppet.ron", ());
    game.save("puppet.ron", "Graph(rig: \"puppet.gltf\",\n  root: Loop(\"slied\"))");
    game.wait_for_failure("puppet.ron:2:14: no clip `slied`");
    let graph = game.get::<AnimatorGraph>(old).clone();
    let new = game.add((game.scene("puppet.gltf"), graph));
    game.step(0.25);
    [old, new].into_iter().for_each(|puppet| near(game.position(puppet, "arm"), [0.5, 1.0, 0.0]));

    game.save("puppet.ron", r#"Graph(rig: "puppet.gltf", params: { "mended": Float(0) }, root: Loop("slide"))"#);
    game.wait_for("the mended graph", |game| has_param(game, old, "mended"));
}

#[test]
fn mending_an_included_file_retries_a_graph_that_never_loaded() {
    let mut game = Game::new(&[("outer.ron", including("inner.ron", "outer").as_bytes()), ("inner.ron", b"Graph(")]);
    let puppet = game.add(AnimatorGraph(game.load("outer.ron")));
    game.wait_for_failure("inner.ron:1:");
    // The watch begins a moment after the failure, and a save within that moment would go unseen.
    let mut frames = 0..;
    game.wait_for("the mended graph", |game| {
        if frames.next().is_some_and(|frame| frame % 200 == 20) {
            game.save("inner.ron", including("puppet.ron", "inner"));
        }
        game.has::<Animator>(puppet)
    });
}

#[test]
fn a_file_that_is_missing_or_outside_the_folder_is_named() {
    let graph = |rig: &str| format!(r#"Graph(rig: "{rig}", root: Rest)"#);
    let mut game = Game::new(&[("a.ron", graph("gone.glb").as_bytes()), ("b.ron", graph("../out.glb").as_bytes())]);
    for name in ["a.ron", "b.ron"] {
        game.add(AnimatorGraph(game.load(name)));
    }
    game.wait_for_failure("gone.glb: cannot be read");
    game.wait_for_failure("../out.glb: cannot be read: it lies outside the asset folder");
}

#[test]
fn changing_the_handle_keeps_the_phase() {
    let mut game = Game::new(&[("other.ron", including("puppet.ron", "other").as_bytes())]);
    let puppet = game.spawn("puppet.gltf", "puppet.ron", NoJointEntities);
    game.step(0.25);
    let (face, other) = (game.find(puppet, "face"), AnimatorGraph(game.load("other.ron")));
    game.entity(puppet).insert(other);
    game.wait_for("the other graph", |game| has_param(game, puppet, "other"));
    game.step(0.25);
    near(game.position(puppet, "face"), [1.0, 1.0, 0.0]);
    assert_eq!(game.find(puppet, "face"), face, "the same rig needs no new scene");
}

#[test]
fn a_bundle_loads_as_a_graph_and_reloads_when_it_is_saved() {
    let bundle = |name: &str| {
        let graph = format!("{}/../../graphs/{name}.ron", env!("CARGO_MANIFEST_DIR"));
        playgraph::Loader::new().bundle(graph, &playgraph::BundleSettings::new().meshes(false)).unwrap().bytes
    };
    let mut game = Game::new(&[("mine.playgraph", &bundle("talker"))]);
    let hero = game.spawn(MANNEQUIN, "mine.playgraph", ());
    game.step(0.1);
    assert_eq!(game.state(hero), "idle");
    game.save("mine.playgraph", bundle("hero"));
    game.wait_for("the new bundle", |game| has_param(game, hero, "aim_pitch"));
}

#[test]
fn a_clip_pack_loads_plays_and_is_tried_again_once_it_is_mended() {
    use playgraph_bevy::PackAsset;

    let pack = br#"Graph(rig: "assets/mannequin.glb", include: ["emotes.ron"])"#;
    let mut game =
        Game::new(&[("dance.pack.ron", pack), ("emotes.ron", br#"Graph(clips: { "bow": (clip: "wvae") })"#)]);
    let (hero, pack) = (game.spawn(MANNEQUIN, HERO, ()), game.load::<PackAsset>("dance.pack.ron"));
    game.wait_for("the failure", |game| game.app.world().resource::<AssetServer>().load_state(&pack).is_failed());
    let clips = |game: &Game| Some(game.app.world().resource::<Assets<PackAsset>>().get(&pack)?.clips().clone());
    let mut polls = 0;
    game.wait_for("the pack", |game| {
        // The first save may come before the failed load's files are watched.
        if polls % 100 == 20 {
            game.save("emotes.ron", r#"Graph(clips: { "bow": (clip: "wave") })"#);
        }
        polls += 1;
        clips(game).is_some()
    });
    let clips = clips(&game).unwrap();
    game.animator(hero).play("gesture", clips.get("bow").unwrap()).unwrap();
    game.step(0.1);
    assert_eq!(game.animator(hero).playing_in("gesture").unwrap().unwrap().clip.name(), "bow");
}
