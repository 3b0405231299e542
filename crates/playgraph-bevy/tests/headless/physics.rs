//! Beside the physics plugins that games use, each with its default set-up.

use bevy::gltf::GltfPlugin;
use bevy::prelude::*;
use playgraph_bevy::PlaygraphPlugin;

use crate::game::{Game, HERO, MANNEQUIN};
use crate::propagation::propagated;

#[derive(Resource, Default)]
struct Moved(Vec<Entity>);

/// A running hero falls as a rigid body, with a collider in its hand.
fn falls_with_its_joints<B: Bundle, C: Bundle>(
    physics: impl Fn(&mut App),
    body: impl Fn() -> B,
    collider: impl Fn() -> C,
) {
    for plugin in [PlaygraphPlugin::default(), PlaygraphPlugin::default().in_fixed_update()] {
        let mut game = Game::with_more(&[], plugin, GltfPlugin::default(), &physics);
        let note = |mut moved: ResMut<Moved>, changed: Query<Entity, Changed<GlobalTransform>>| {
            moved.0 = changed.iter().collect()
        };
        game.app.init_resource::<Moved>().add_systems(PostUpdate, note.after(TransformSystems::Propagate));
        let hero = game.spawn(MANNEQUIN, HERO, ());
        let hand = game.find(hero, "hand.R").unwrap();
        game.entity(hero).insert((body(), collider()));
        game.add((Transform::from_xyz(0.0, 0.1, 0.0), collider(), ChildOf(hand)));
        game.animator(hero).set("speed", 3.5).unwrap();
        let mut turns = Vec::new();
        for frame in 0..40 {
            game.step(1.0 / 50.0);
            for entity in game.below(hero) {
                let (got, want) = (game.get::<GlobalTransform>(entity), propagated(game.app.world(), entity));
                assert!(
                    got.affine().abs_diff_eq(want.affine(), 1e-4),
                    "frame {frame}, {:?}",
                    game.app.world().get::<Name>(entity)
                );
            }
            assert!(frame < 2 || game.app.world().resource::<Moved>().0.contains(&hand), "frame {frame}");
            turns.push(game.get::<Transform>(game.find(hero, "thigh.L").unwrap()).rotation);
        }
        assert!(game.get::<Transform>(hero).translation.y < -1.0);
        assert!(turns.iter().any(|turn| turn.angle_between(turns[0]) > 0.3));
    }
}

#[test]
fn it_runs_beside_bevy_rapier() {
    use bevy_rapier3d::prelude::*;
    let physics = |app: &mut App| _ = app.add_plugins(RapierPhysicsPlugin::<NoUserData>::default());
    falls_with_its_joints(physics, || RigidBody::Dynamic, || Collider::ball(0.1));
}

#[test]
fn it_runs_beside_avian() {
    use avian3d::prelude::*;
    falls_with_its_joints(
        |app| _ = app.add_plugins(PhysicsPlugins::default()),
        || RigidBody::Dynamic,
        || Collider::sphere(0.1),
    );
}
