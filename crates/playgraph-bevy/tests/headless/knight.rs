//! The manual's graph, on the model that it was written for.

use bevy::prelude::*;
use playgraph_bevy::playgraph::EventKind;
use playgraph_bevy::{Animator, ApplyRootMotion, NoJointEntities};

use crate::game::{Game, shared};

#[test]
fn the_manuals_knight_runs_attacks_and_dodges_with_or_without_joints() {
    let Some(model) = shared("humanoids/kaykit/Knight.glb") else { return };
    let manual = include_str!("../../../../docs/bevy.md");
    let graph = manual.split("```ron").nth(1).and_then(|rest| rest.split("```").next()).unwrap();
    let mut game = Game::new(&[("Knight.glb", &model), ("knight.ron", graph.as_bytes())]);
    let full = game.spawn("Knight.glb", "knight.ron", ApplyRootMotion);
    let lean = game.spawn("Knight.glb", "knight.ron", (ApplyRootMotion, NoJointEntities));
    assert!(game.find(lean, "foot.l").is_none());
    let act = |game: &mut Game, seconds, input: fn(&mut Animator)| {
        [full, lean].into_iter().for_each(|knight| input(&mut game.animator(knight)));
        game.step(seconds);
        for prop in ["1H_Sword", "Round_Shield", "Knight_Helmet"] {
            game.coincide(game.find(lean, prop).unwrap(), game.find(full, prop).unwrap(), 1e-3);
        }
    };

    act(&mut game, 1.0, |knight| knight.set("speed", 4.0).unwrap());
    let heaviest = game.get::<Animator>(full).clip_weights().max_by(|a, b| a.weight.total_cmp(&b.weight));
    assert_eq!(heaviest.unwrap().clip.name(), "Running_A");

    act(&mut game, 0.7, |knight| knight.fire("attack").unwrap());
    assert_eq!(game.state(full), "attack");
    assert!(game.animator(lean).events().iter().any(|event| (event.kind(), event.name()) == (EventKind::Open, "hit")));
    act(&mut game, 1.0, |_| {});
    assert_eq!((game.state(full), game.get::<Transform>(full).translation), ("move", Vec3::ZERO));

    act(&mut game, 1.0, |knight| knight.fire("dodge").unwrap());
    assert!(game.get::<Transform>(lean).translation.z > 0.2);
}
