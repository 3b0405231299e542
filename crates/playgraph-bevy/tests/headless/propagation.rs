//! The plugin works out joints' `GlobalTransform`s itself. Whatever the game does, they have to be Bevy's.

use bevy::app::AnimationSystems;
use bevy::ecs::entity::{EntityHashMap, EntityHashSet};
use bevy::prelude::*;
use playgraph_bevy::playgraph::PoseRate;

use crate::game::{Game, HERO, MANNEQUIN};

#[derive(Resource, Default)]
struct Meddling {
    /// Moved between animation and propagation.
    late: Vec<Entity>,
    reported: EntityHashSet,
}

fn meddle(meddling: Res<Meddling>, mut transforms: Query<&mut Transform>) {
    for &entity in &meddling.late {
        transforms.get_mut(entity).unwrap().translation.y += 0.1;
    }
}

fn note(mut meddling: ResMut<Meddling>, changed: Query<Entity, Changed<GlobalTransform>>) {
    meddling.reported = changed.iter().collect();
}

pub fn propagated(world: &World, entity: Entity) -> GlobalTransform {
    let local = *world.get::<Transform>(entity).unwrap();
    world.get::<ChildOf>(entity).map_or(local.into(), |of| propagated(world, of.parent()).mul_transform(local))
}

#[test]
fn globals_are_bevys_and_their_changes_are_reported_whatever_the_game_does() {
    let mut game = Game::new(&[]);
    let [cart, shelf] = [(); 2].map(|()| game.add(Transform::from_rotation(Quat::from_rotation_y(0.3))));
    let hero = game.spawn(MANNEQUIN, HERO, ChildOf(cart));
    game.app.init_resource::<Meddling>().add_systems(Last, note);
    game.app.add_systems(PostUpdate, meddle.after(AnimationSystems).before(TransformSystems::Propagate));
    game.animator(hero).set("speed", 2.0).unwrap();
    let joints = game.below(hero);
    let everything = [&[cart, shelf, hero], &joints[..]].concat();

    let mut dice = 1u64;
    let mut roll = |sides: usize| {
        dice = dice.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (dice >> 33) as usize % sides
    };
    let mut before = EntityHashMap::new();
    for frame in 0..400 {
        let (joint, any) = (joints[roll(joints.len())], everything[roll(everything.len())]);
        game.app.world_mut().resource_mut::<Meddling>().late.clear();
        match roll(20) {
            0..4 => game.entity([cart, hero][roll(2)]).get_mut::<Transform>().unwrap().rotate_x(0.1),
            4 | 5 => game.entity(any).get_mut::<Transform>().unwrap().translation.x += 0.1,
            6..9 => game.app.world_mut().resource_mut::<Meddling>().late.push(any),
            9 if frame > 100 => _ = game.add((Transform::from_xyz(0.0, 1.0, 0.0), ChildOf(joint))),
            10 if frame > 200 && any != joint && !game.below(joint).contains(&any) => {
                game.entity(joint).insert(ChildOf(any));
            }
            11 if frame > 300 => _ = game.entity(joint).remove::<ChildOf>(),
            12 => game.animator(hero).set_pose_rate([PoseRate::Every(1), PoseRate::Every(3)][roll(2)]).unwrap(),
            _ => {}
        }
        game.step(if roll(4) == 0 { 0.0 } else { 0.02 });

        let mut globals = game.app.world_mut().query::<(Entity, &GlobalTransform)>();
        let world = game.app.world();
        for (entity, &global) in globals.iter(world) {
            let name = world.get::<Name>(entity);
            assert_eq!(global, propagated(world, entity), "{name:?} in frame {frame}");
            let has_moved = before.insert(entity, global) != Some(global);
            assert!(!has_moved || world.resource::<Meddling>().reported.contains(&entity), "{name:?} in frame {frame}");
        }
    }
}
