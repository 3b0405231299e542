//! Joints without entities, and sockets.

use std::f32::consts::FRAC_PI_2;

use bevy::camera::primitives::Aabb;
use bevy::mesh::skinning::SkinnedMesh;
use bevy::prelude::*;
use playgraph_bevy::{Animator, AnimatorGraph, NoJointEntities, Socket};

use crate::game::{Game, HERO, MANNEQUIN, near};

#[test]
fn a_socket_follows_a_joint_that_has_no_entity() {
    let mut game = Game::new(&[]);
    let place = Transform::from_xyz(1.0, 2.0, 3.0).with_rotation(Quat::from_rotation_y(1.0));
    let full = game.spawn(MANNEQUIN, HERO, place);
    let lean = game.spawn(MANNEQUIN, HERO, (place, NoJointEntities));
    assert_eq!(game.find(lean, "hand.R"), None);
    assert!(game.below(lean).len() < 6);
    let [socket, misspelt] = ["hand.R", "hnad.R"].map(|joint| game.add((Socket::new(joint), ChildOf(lean))));
    [full, lean].into_iter().for_each(|hero| game.animator(hero).fire("attack").unwrap());
    game.step(0.2);
    game.coincide(socket, game.find(full, "hand.R").unwrap(), 1e-4);
    assert_eq!(*game.get::<Transform>(misspelt), Transform::IDENTITY);
}

#[test]
fn a_socket_needs_no_scene() {
    let mut game = Game::new(&[]);
    let ghost = game.add((AnimatorGraph(game.load("puppet.ron")), children![(Socket::new("hand"), Name::new("grip"))]));
    game.wait_for("the graph", |game| game.has::<Animator>(ghost));
    game.step(0.25);
    near(game.position(ghost, "grip"), [0.5, 1.0, 1.0]);
    near(game.animator(ghost).joint_transform("arm").unwrap().translation, [0.5, 1.0, 0.0]);
}

#[test]
fn rigid_parts_stay_and_morph() {
    let mut game = Game::new(&[]);
    let puppet = game.spawn("puppet.gltf", "puppet.ron", NoJointEntities);
    game.step(0.25);
    assert_eq!(game.find(puppet, "hand"), None);
    near(game.position(puppet, "face"), [0.5, 1.0, 0.0]);
    assert!((game.get::<MorphWeights>(game.find(puppet, "face").unwrap()).weights()[0] - 0.25).abs() < 1e-3);
}

#[test]
fn bounds_follow_a_fall_as_bevys_do() {
    let mut game = Game::new(&[]);
    let place = Transform::from_xyz(5.0, 0.0, 0.0).with_rotation(Quat::from_rotation_y(FRAC_PI_2));
    let heroes = [game.spawn(MANNEQUIN, HERO, place), game.spawn(MANNEQUIN, HERO, (place, NoJointEntities))];
    heroes.into_iter().for_each(|hero| game.animator(hero).set("dead", true).unwrap());
    game.step(3.0);
    let [full, lean] = heroes.map(|hero| {
        let mesh = game.below(hero).into_iter().find(|&entity| game.has::<SkinnedMesh>(entity));
        *game.get::<Aabb>(mesh.unwrap())
    });
    assert!(lean.max().y < 1.0, "{lean:?}");
    near(lean.center.into(), full.center.into());
    near(lean.half_extents.into(), full.half_extents.into());
}

#[test]
fn joints_go_and_come_back_while_it_plays() {
    let mut game = Game::new(&[]);
    let puppet = game.spawn("puppet.gltf", "puppet.ron", ());
    game.entity(puppet).insert(NoJointEntities);
    game.step(0.25);
    assert_eq!(game.find(puppet, "hand"), None);
    game.entity(puppet).remove::<NoJointEntities>();
    for x in [1.0, 1.5] {
        game.step(0.25);
        assert!(game.position(puppet, "face").x > x - 0.51);
    }
    near(game.position(puppet, "hand"), [1.5, 1.0, 1.0]);
}
