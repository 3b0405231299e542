//! Parameters, slots, events, time and root motion.

use std::f32::consts::FRAC_PI_2;

use bevy::gltf::GltfPlugin;
use bevy::gltf::convert_coordinates::GltfConvertCoordinates;
use bevy::prelude::*;
use playgraph_bevy::playgraph::{self, EventKind};
use playgraph_bevy::{Animator, ApplyRootMotion, GraphEvent, PlaygraphPlugin, RootMotion, Socket};

use crate::game::{Game, HERO, MANNEQUIN, near};

const TRAVELLING: (&str, &[u8]) =
    ("travel.ron", br#"Graph(rig: "puppet.gltf", root_motion: (joint: "arm"), root: Loop("slide"))"#);

#[derive(Resource, Default)]
struct Heard {
    observed: Vec<GraphEvent>,
    read: Vec<GraphEvent>,
}

#[test]
fn events_reach_the_entitys_observers_and_message_readers() {
    let mut game = Game::new(&[]);
    let [hero, other] = [(); 2].map(|()| game.spawn(MANNEQUIN, HERO, ()));
    game.app.init_resource::<Heard>().add_systems(
        Last,
        |mut events: MessageReader<GraphEvent>, mut heard: ResMut<Heard>| {
            heard.read.extend(events.read().cloned());
        },
    );
    game.step(0.0);
    game.app.insert_resource(Heard::default());
    game.entity(hero)
        .observe(|event: On<GraphEvent>, mut heard: ResMut<Heard>| heard.observed.push(event.event().clone()));

    game.animator(hero).fire("attack").unwrap();
    let wave = game.animator(other).play("gesture", "wave").unwrap();
    game.step(0.2);
    assert_eq!(game.state(hero), "jab");
    let observed = &game.app.world().resource::<Heard>().observed;
    let said: Vec<_> = observed.iter().map(|event| (event.kind(), event.name())).collect();
    assert_eq!(said, [(EventKind::Exit, "move"), (EventKind::Enter, "jab"), (EventKind::Open, "hit")]);

    game.step(5.0);
    let Heard { observed, read } = game.app.world().resource();
    assert!(read.iter().filter(|event| event.entity == hero).eq(observed));
    let ends: Vec<_> =
        read.iter().filter(|event| event.play() == Some(wave)).map(|end| (end.entity, end.kind())).collect();
    assert_eq!(ends, [(other, EventKind::Finished)]);
}

#[test]
fn an_added_animator_can_be_set_up_before_its_first_step() {
    let mut game = Game::new(&[]);
    game.app.add_systems(Update, |mut added: Query<&mut Animator, Added<Animator>>| {
        added.iter_mut().for_each(|mut animator| animator.set("dead", true).unwrap());
    });
    let [a, b] = [(); 2].map(|()| game.spawn(MANNEQUIN, HERO, ()));
    assert_eq!(game.state(b), "dead");
    assert_ne!(game.get::<Animator>(a).seed_fraction(), game.get::<Animator>(b).seed_fraction());
}

#[test]
fn virtual_time_and_the_time_scale_multiply() {
    let mut game = Game::new(&[]);
    let puppet = game.spawn("puppet.gltf", "puppet.ron", ());
    game.app.world_mut().resource_mut::<Time<Virtual>>().set_relative_speed(0.5);
    game.animator(puppet).set_time_scale(3.0).unwrap();
    assert!([-1.0, f32::NAN].iter().all(|&scale| game.animator(puppet).set_time_scale(scale).is_err()));
    game.step(0.2);
    game.app.world_mut().resource_mut::<Time<Virtual>>().pause();
    game.step(0.2);
    near(game.position(puppet, "arm"), [0.6, 1.0, 0.0]);
}

#[test]
fn root_motion_is_reported_and_moves_only_those_who_ask() {
    let mut game = Game::new(&[TRAVELLING]);
    let turned = Transform::from_rotation(Quat::from_rotation_y(FRAC_PI_2)).with_scale(Vec3::splat(2.0));
    let mover = game.spawn("puppet.gltf", "travel.ron", (turned, ApplyRootMotion));
    let stayer = game.spawn("puppet.gltf", "travel.ron", turned);
    (0..5).for_each(|_| game.step(0.25));
    near(game.get::<RootMotion>(stayer).translation, [0.5, 0.0, 0.0]);
    near(game.position(stayer, "arm"), [0.0, 2.0, 0.0]);
    near(game.position(mover, "arm"), [0.0, 2.0, -5.0]);
}

#[test]
fn root_motion_and_sockets_follow_a_scene_that_bevy_turned_round() {
    let convert_coordinates = GltfConvertCoordinates { rotate_scene_entity: true, ..default() };
    let mut game =
        Game::with(&[TRAVELLING], PlaygraphPlugin::default(), GltfPlugin { convert_coordinates, ..default() });
    let mover = game.spawn("puppet.gltf", "travel.ron", ApplyRootMotion);
    let socket = game.add((Socket::new("hand"), ChildOf(mover)));
    game.step(0.25);
    near(game.position(mover, "hand"), [-0.5, 1.0, -1.0]);
    game.coincide(socket, game.find(mover, "hand").unwrap(), 1e-5);
}

#[test]
fn a_graph_file_can_use_the_games_own_job() {
    let loader = playgraph::Loader::new().job("lift", |height: std::collections::HashMap<String, f32>, setup| {
        Ok(Lift(setup.rig().joint("arm")?, height["by"]))
    });
    let graph = br#"Graph(rig: "puppet.gltf", root: Job(kind: "lift", args: { "by": 3 }, inputs: [Rest]))"#;
    let mut game =
        Game::with(&[("lift.ron", graph)], PlaygraphPlugin::default().with_loader(loader), GltfPlugin::default());
    let puppet = game.spawn("puppet.gltf", "lift.ron", ());
    near(game.position(puppet, "arm"), [0.0, 4.0, 0.0]);
}

#[derive(Clone)]
struct Lift(playgraph::Joint, f32);

impl playgraph::Job for Lift {
    fn pose(&mut self, context: &mut playgraph::PoseContext) {
        context.set_local_translation(self.0, playgraph::glam::Vec3::Y * self.1);
    }
}
