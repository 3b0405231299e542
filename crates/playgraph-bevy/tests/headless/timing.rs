//! Fixed steps, gliding between poses, and the frame budget.

use std::time::Duration;

use bevy::gltf::GltfPlugin;
use bevy::prelude::*;
use playgraph_bevy::playgraph::PoseRate;
use playgraph_bevy::{Animator, ApplyRootMotion, FrameBudget, GraphEvent, NoJointEntities, PlaygraphPlugin, Socket};

use crate::game::{Game, HERO, MANNEQUIN, near};

fn fixed_game() -> Game {
    let mut game = Game::with(&[], PlaygraphPlugin::default().in_fixed_update(), GltfPlugin::default());
    game.app.insert_resource(Time::<Fixed>::from_hz(8.0));
    game
}

#[test]
fn fixed_steps_give_one_game_at_any_frame_rate() {
    #[derive(Resource, Default)]
    struct Heard(Vec<String>);

    let played = |frames: u32| {
        let mut game = fixed_game();
        let hear = |event: On<GraphEvent>, mut heard: ResMut<Heard>| heard.0.push(event.to_string());
        game.app.init_resource::<Heard>().add_observer(hear);
        let hero = game.spawn(MANNEQUIN, HERO, ApplyRootMotion);
        game.animator(hero).fire("roll").unwrap();
        (0..frames).for_each(|_| game.step(2.0 / f64::from(frames)));
        let heard = game.app.world().resource::<Heard>().0.clone();
        (game.get::<Transform>(hero).translation, game.get::<Animator>(hero).pose_hash(), heard)
    };
    let (slow, quick) = (played(4), played(64));
    assert_eq!(slow, quick);
    assert!(slow.0.z > 1.0 && slow.2.len() > 3, "{slow:?}");
}

// The puppet's arm moves 2 along X in a second.
#[test]
fn what_shows_glides_one_fixed_step_behind() {
    let mut game = fixed_game();
    let puppets =
        [game.spawn("puppet.gltf", "puppet.ron", ()), game.spawn("puppet.gltf", "puppet.ron", NoJointEntities)];
    let sockets = puppets.map(|puppet| game.add((Socket::new("hand"), ChildOf(puppet))));
    game.step(0.125);
    for frame in 1..20 {
        game.step(0.031_25);
        let x = 0.0625 * frame as f32;
        near(game.position(puppets[0], "hand"), [x, 1.0, 1.0]);
        near(game.position(puppets[1], "face"), [x, 1.0, 0.0]);
        sockets.iter().for_each(|&socket| near(game.get::<GlobalTransform>(socket).translation(), [x, 1.0, 1.0]));
    }
}

#[test]
fn joint_entities_glide_with_the_sockets_at_a_low_rate() {
    let mut game = Game::new(&[]);
    let puppet = game.spawn("puppet.gltf", "puppet.ron", ());
    let (socket, hand) = (game.add((Socket::new("hand"), ChildOf(puppet))), game.find(puppet, "hand").unwrap());
    game.animator(puppet).set_interpolation(true);
    game.animator(puppet).set_pose_rate(PoseRate::Every(4)).unwrap();
    let mut before = 0.0;
    for frame in 0..24 {
        game.step(0.031_25);
        game.coincide(hand, socket, 1e-4);
        let x = game.position(puppet, "hand").x;
        assert!(frame < 8 || (x - before - 0.0625).abs() < 1e-3, "frame {frame}: from {before} to {x}");
        before = x;
    }
}

#[test]
fn a_budget_that_cannot_be_met_spares_only_the_player() {
    let mut game = Game::new(&[]);
    let [player, extra] = [(); 2].map(|()| game.spawn("puppet.gltf", "puppet.ron", ()));
    game.animator(player).set_importance(f32::INFINITY).unwrap();
    let mut poses = |budget: FrameBudget, frames| {
        game.app.insert_resource(budget);
        (0..frames).fold([0; 2], |[a, b], _| {
            game.step(0.01);
            [(player, a), (extra, b)].map(|(one, count)| count + u32::from(game.get::<Animator>(one).was_posed()))
        })
    };
    let no_time = FrameBudget::new(Duration::ZERO);
    poses(no_time, 60);
    assert_eq!([poses(no_time, 16), poses(FrameBudget::default(), 16)], [[16, 2], [16, 16]]);
}
