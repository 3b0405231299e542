//! Joints and morphs with entities.

use bevy::app::AnimationSystems;
use bevy::prelude::*;
use playgraph_bevy::playgraph::{Character, GraphDef, PoseRate};
use playgraph_bevy::{Animator, AnimatorGraph, GraphAsset};

use crate::game::{Game, HERO, MANNEQUIN, near, shared};

#[test]
fn joints_and_morphs_follow_the_clip() {
    let mut game = Game::new(&[]);
    let puppet = game.spawn("puppet.gltf", "puppet.ron", Transform::from_xyz(10.0, 0.0, 0.0));
    game.step(0.25);
    near(game.position(puppet, "hand"), [10.5, 1.0, 1.0]);
    near(game.get::<Transform>(game.find(puppet, "arm").unwrap()).translation, [0.5, 0.0, 0.0]);
    let weights = game.get::<MorphWeights>(game.find(puppet, "face").unwrap()).weights();
    near(Vec3::new(weights[0], weights[1], 0.0), [0.25, 0.0, 0.0]);
}

#[test]
fn what_the_graph_leaves_at_rest_is_the_games() {
    let mut game = Game::new(&[]);
    let puppet = game.spawn("puppet.gltf", "puppet.ron", ());
    let [hand, face] = ["hand", "face"].map(|name| game.find(puppet, name).unwrap());
    game.entity(hand).insert(Transform::from_xyz(0.0, 0.0, 3.0));
    game.entity(face).get_mut::<MorphWeights>().unwrap().weights_mut()[1] = 0.7;
    game.step(0.25);
    near(game.position(puppet, "hand"), [0.5, 1.0, 3.0]);
    assert_eq!(game.get::<MorphWeights>(face).weights()[1], 0.7);
}

#[test]
fn a_job_moves_a_node_that_no_clip_does() {
    let graph = br#"Graph(rig: "puppet.gltf", root: Job(kind: "look_at", inputs: [Rest],
        args: { "joints": [("hand", 180)], "target": (5, 1, 1), "forward": (0, 0, 1) }))"#;
    let mut game = Game::new(&[("look.ron", graph)]);
    let puppet = game.spawn("puppet.gltf", "look.ron", ());
    game.step(0.1);
    near(game.get::<GlobalTransform>(game.find(puppet, "hand").unwrap()).rotation() * Vec3::Z, [1.0, 0.0, 0.0]);
}

#[test]
fn a_system_after_animation_can_change_a_joint_and_children_follow() {
    let mut game = Game::new(&[]);
    let raise = |mut joints: Query<(&Name, &mut Transform)>| {
        joints.iter_mut().filter(|(name, _)| name.as_str() == "arm").for_each(|(_, mut arm)| arm.translation.y += 2.0);
    };
    let puppet = game.spawn("puppet.gltf", "puppet.ron", ());
    game.app.add_systems(PostUpdate, raise.after(AnimationSystems).before(TransformSystems::Propagate));
    let hand = game.find(puppet, "hand").unwrap();
    game.add((Name::new("sword"), Transform::from_xyz(0.0, 0.0, 0.5), ChildOf(hand)));
    for x in [0.5, 1.0] {
        game.step(0.25);
        near(game.position(puppet, "sword"), [x, 3.0, 1.5]);
    }
}

#[derive(Resource, Default)]
struct Seen(Vec<String>);

#[test]
fn change_detection_sees_each_move_of_a_joint_once() {
    let mut game = Game::new(&[]);
    let puppet = game.spawn("puppet.gltf", "puppet.ron", ());
    let note = |changed: Query<&Name, Changed<Transform>>, mut seen: ResMut<Seen>| {
        seen.0.extend(changed.iter().map(Name::to_string).filter(|name| name == "arm" || name == "hand"));
    };
    game.app.init_resource::<Seen>().add_systems(Update, note);
    game.app.add_systems(PostUpdate, note.after(TransformSystems::Propagate));
    let seen = [0.0, 0.25, 0.0, 0.0].map(|seconds| {
        game.step(seconds);
        std::mem::take(&mut game.app.world_mut().resource_mut::<Seen>().0)
    });
    // After propagation in the same frame, and then in the next frame's `Update`.
    assert_eq!(seen[1..], [vec!["arm"], vec!["arm"], vec![]]);
    assert!(!game.has::<bevy::animation::AnimatedBy>(game.find(puppet, "arm").unwrap()));
}

#[test]
fn a_joint_that_is_given_another_parent_goes_on_moving() {
    let mut game = Game::new(&[]);
    let puppet = game.spawn("puppet.gltf", "puppet.ron", ());
    let (shelf, arm) = (game.add(Transform::from_xyz(0.0, 5.0, 0.0)), game.find(puppet, "arm").unwrap());
    game.entity(arm).insert(ChildOf(shelf));
    (0..3).for_each(|_| game.step(0.25));
    near(game.position(shelf, "hand"), [1.5, 5.0, 1.0]);
}

#[test]
fn the_scene_may_arrive_later_and_on_a_child() {
    let mut game = Game::new(&[]);
    let capsule = game.add(AnimatorGraph(game.load("puppet.ron")));
    let pivot = game.add((Transform::from_xyz(0.0, -1.0, 0.0), ChildOf(capsule)));
    game.wait_for("the graph", |game| game.has::<Animator>(capsule));
    game.step(0.5);
    let scene = game.scene("puppet.gltf");
    game.entity(pivot).insert(scene);
    game.wait_for("the scene", |game| game.find(capsule, "hand").is_some());
    near(game.position(capsule, "hand"), [1.0, 0.0, 1.0]);
}

#[test]
fn a_rider_keeps_its_own_joints() {
    let mut game = Game::new(&[]);
    let horse = game.add(AnimatorGraph(game.load("puppet.ron")));
    let rider = game.spawn("puppet.gltf", "puppet.ron", ChildOf(horse));
    game.animator(rider).set_time_scale(0.5).unwrap();
    let body = game.add((game.scene("puppet.gltf"), ChildOf(horse)));
    game.step(0.5);
    near(game.position(rider, "arm"), [0.5, 1.0, 0.0]);
    near(game.position(body, "arm"), [1.0, 1.0, 0.0]);
}

#[test]
fn another_models_scene_is_left_alone() {
    let mut game = Game::new(&[]);
    let puppet = game.spawn("puppet.gltf", HERO, playgraph_bevy::NoJointEntities);
    game.step(0.5);
    near(game.position(puppet, "hand"), [0.0, 1.0, 1.0]);
}

#[test]
fn removing_the_graph_stops_the_joints() {
    let mut game = Game::new(&[]);
    let puppet = game.spawn("puppet.gltf", "puppet.ron", ());
    game.step(0.25);
    game.entity(puppet).remove::<AnimatorGraph>();
    game.step(0.25);
    assert!(!game.has::<Animator>(puppet));
    near(game.position(puppet, "arm"), [0.5, 1.0, 0.0]);
}

#[test]
fn a_crowd_on_threads_has_the_bits_of_characters_stepped_alone() {
    let mut game = Game::new(&[]);
    let def = GraphDef::load(concat!(env!("CARGO_MANIFEST_DIR"), "/../../graphs/hero.ron")).unwrap();
    let graph = game.app.world_mut().resource_mut::<Assets<GraphAsset>>().add(GraphAsset::new(def));
    let crowd: Vec<_> = (0..50).map(|_| game.add((game.scene(MANNEQUIN), AnimatorGraph(graph.clone())))).collect();
    game.wait_for("the scenes", |game| crowd.iter().all(|&hero| game.has::<Children>(hero)));
    let mut alone: Vec<Character> = Vec::new();
    for (index, &hero) in crowd.iter().enumerate() {
        game.animator(hero).set("speed", 0.07 * index as f32).unwrap();
        alone.push((*game.animator(hero)).clone());
    }
    for _ in 0..5 {
        game.step(0.125);
        alone.iter_mut().for_each(|character| character.step(0.125).unwrap());
    }
    for (&hero, alone) in crowd.iter().zip(&alone) {
        assert_eq!(game.animator(hero).pose_hash(), alone.pose_hash());
        let foot = alone.joint_matrix(alone.rig().joint("foot.L").unwrap()).translation();
        near(game.position(hero, "foot.L"), foot.to_array());
    }
}

#[test]
fn a_low_pose_rate_takes_turns() {
    let mut game = Game::new(&[]);
    let crowd = [(); 4].map(|()| game.spawn("puppet.gltf", "puppet.ron", ()));
    crowd.iter().for_each(|&puppet| game.animator(puppet).set_pose_rate(PoseRate::Every(4)).unwrap());
    (0..8).for_each(|_| game.step(0.05));
    let mut reached = crowd.map(|puppet| (game.position(puppet, "arm").x * 10.0).round() as i32);
    reached.sort();
    assert_eq!(reached, [5, 6, 7, 8]);
}

/// Repeated and missing names, scaled armatures, props, several skins, no skin, and morphs.
#[test]
fn every_entity_is_where_bevy_animation_puts_it() {
    let models = [
        ("humanoids/kaykit/Knight.glb", 0),
        ("humanoids/quaternius/Robot.glb", 0),
        ("humanoids/quaternius/CyberpunkCharacter.glb", 1),
        ("humanoids/kenney/platformer-character.glb", 2),
        ("khronos/RiggedFigure.glb", 0),
        ("khronos/Fox.glb", 1),
        ("khronos/BoxAnimated.glb", 0),
        ("khronos/AnimatedMorphCube.glb", 0),
    ];
    for (model, clip) in models {
        let Some(bytes) = shared(model) else { return };
        let graph = format!(r##"Graph(rig: "m.glb", clips: {{ "it": (clip: "#{clip}") }}, root: Loop("it"))"##);
        let mut game = Game::new(&[("m.glb", &bytes), ("m.ron", graph.as_bytes())]);
        let ours = game.spawn("m.glb", "m.ron", ());
        let (graph, node) = AnimationGraph::from_clip(game.load(&format!("m.glb#Animation{clip}")));
        let graph = game.app.world_mut().resource_mut::<Assets<AnimationGraph>>().add(graph);
        let [theirs, resting] = [(); 2].map(|()| game.add(game.scene("m.glb")));
        game.wait_for("the clip", |game| !game.app.world().resource::<Assets<AnimationClip>>().is_empty());
        (0..3).for_each(|_| game.step(0.0));
        for entity in game.below(theirs) {
            if let Some(mut player) = game.entity(entity).get_mut::<AnimationPlayer>() {
                player.play(node).repeat();
                game.entity(entity).insert(AnimationGraphHandle(graph.clone()));
            }
        }
        game.step(0.41);

        let weights = |entity| game.app.world().get::<MorphWeights>(entity).map_or(&[][..], MorphWeights::weights);
        let mut has_moved = false;
        assert_eq!(game.below(ours).len(), game.below(theirs).len());
        for ((ours, theirs), resting) in game.below(ours).into_iter().zip(game.below(theirs)).zip(game.below(resting)) {
            game.coincide(ours, theirs, if model.contains("Fox") { 0.1 } else { 0.005 });
            assert!(weights(ours).iter().zip(weights(theirs)).all(|(a, b)| (a - b).abs() < 1e-3), "{model}");
            has_moved |= game.get::<Transform>(theirs) != game.get(resting) || weights(theirs) != weights(resting);
        }
        assert!(has_moved, "{model}");
    }
}
